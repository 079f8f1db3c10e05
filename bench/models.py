"""Trains every model on one corpus and prints a table of their scores, times and peak memory."""

import json
import tempfile
from pathlib import Path

from measure import Step, output_of, parser_for, print_table, run

# As in the published table, the plain SVDs keep the columns of the 10,000 most frequent words.
PLAIN_SVD = "--model count --reduction svd --max-contexts 10000 --singular-exponent 0.5 --dim 100"

# Each with its analogy accuracy on six billion tokens (Pennington, Socher and Manning 2014).
MODELS = {
    "SVD of raw counts": (PLAIN_SVD, "7.3"),
    "SVD of log(1 + f)": (f"{PLAIN_SVD} --weighting log", "60.1"),
    "PPMI": ("--model ppmi --context-smoothing 0.75", ""),
    "PPMI with SVD": ("--model svd --dim 100 --context-smoothing 0.75", ""),
    "LSA": ("--model lsa", ""),
    "HAL": ("--model hal --dim 1000", ""),
    "CBOW": ("--model cbow", "65.7"),
    "Skip-gram": ("--model skipgram", "69.1"),
    "GloVe": ("--model glove", "71.7"),
}
SETS = {
    "Analogy": "analogy/google-words.txt",
    "WS-353": "similarity/ws353.tsv",
    "SimLex": "similarity/simlex999.txt",
    "MEN": "similarity/men.txt",
    "Synonyms": "synonyms/wordnet-choice.tsv",
    "Purity": "categories/ap.csv",
}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("corpus", type=Path, help="prepared text")
    parser.add_argument("--eval", type=Path, required=True, help="folder of evaluation sets")
    args = parser.parse_args()
    print_table(["Model", *SETS, "Seconds", "Peak MB", "Published analogy %"], [])
    for name, (flags, published) in MODELS.items():
        with tempfile.TemporaryDirectory() as store:
            firth = [args.firth, "--store", store]
            cost = run(
                [
                    Step(
                        [
                            *firth,
                            "train",
                            args.corpus,
                            "--name",
                            "m",
                            "--tokenizer",
                            "whitespace",
                            *flags.split(),
                        ]
                    )
                ]
            )
            files = [args.eval / file for file in SETS.values()]
            reply = output_of(
                *firth,
                "eval",
                "m",
                *files,
                "--analogy-most-frequent",
                30_000,
                "--no-cosmul",
                "--json",
            )
        scores = [f"{s['value']:.3f}" for s in json.loads(reply)["scores"] if not s["section"]]
        cells = [name, *scores, f"{cost.seconds:.0f}", f"{cost.peak_mb:.0f}", published]
        print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
