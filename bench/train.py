"""Trains the same model with firth and with its peers, and compares time, memory and quality.

Every trainer is timed as a whole process, from text to stored vectors, and scored by gensim.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gensim.models import KeyedVectors

from measure import Record, Step, append_record, parser_for, print_table, read_records, run, verdict


@dataclass(frozen=True)
class Case:
    model: str
    dim: int
    epochs: int
    # The peers to run, each with the speed-up that firth aims for.
    targets: dict[str, float]
    hierarchical: bool = False
    subwords: bool = False


CASES = {
    # firth with no options, against the time of gensim's smallest usual skip-gram.
    "default": Case("blend", 100, 5, {"gensim": 1}),
    "subwords-100": Case("skipgram", 100, 5, {"fasttext": 15}, subwords=True),
    "subwords-300": Case("skipgram", 300, 5, {"fasttext": 15}, subwords=True),
    "skipgram-100": Case("skipgram", 100, 5, {"pword2vec": 3, "gensim": 18}),
    "skipgram-300": Case("skipgram", 300, 5, {"pword2vec": 3, "gensim": 18}),
    "cbow-100": Case("cbow", 100, 5, {"gensim": 5}),
    "skipgram-hs-100": Case("skipgram", 100, 1, {"gensim": 3}, hierarchical=True),
    "cbow-hs-100": Case("cbow", 100, 3, {"gensim": 3}, hierarchical=True),
    "glove-100": Case("glove", 100, 15, {"stanford": 20}),
    "lsa-300": Case("lsa", 300, 1, {"gensim": 5}),
}


@dataclass(frozen=True)
class Job:
    case: Case
    args: argparse.Namespace
    scratch: Path

    @property
    def vectors(self) -> Path:
        return self.scratch / "vectors.txt"


def firth_steps(job: Job) -> list[Step]:
    case = job.case
    command = [job.args.firth, "train", job.args.corpus, "--store", job.scratch / "store"]
    command += ["--name", "bench", "--tokenizer", "whitespace", "--model", case.model]
    command += ["--threads", job.args.threads]
    if case.model == "blend":
        return [Step(command)]
    command += ["--dim", case.dim, "--min-count", 5, *["--subwords"] * case.subwords]
    if case.model == "glove":
        # Its default; it reaches Stanford's quality in more, cheaper passes.
        command += ["--epochs", 25, "--window", 10, "--x-max", 10]
    elif case.model != "lsa":
        command += ["--epochs", case.epochs, "--window", 5, "--sample", 1e-4]
        command += ["--objective", "hierarchical"] if case.hierarchical else ["--negative", 5]
    return [Step(command)]


def gensim_steps(job: Job) -> list[Step]:
    case = job.case
    command: list[object] = [sys.executable, Path(__file__).with_name("gensim_train.py")]
    model = "skipgram" if case.model == "blend" else case.model
    command += [job.args.corpus, job.vectors, "--model", model, "--dim", case.dim]
    command += ["--epochs", case.epochs, "--threads", job.args.threads]
    return [Step(command + ["--hierarchical"] * case.hierarchical)]


def fasttext_steps(job: Job) -> list[Step]:
    output = job.scratch / "model"
    command = ["fasttext", job.case.model, "-input", job.args.corpus, "-output", output]
    command += ["-dim", job.case.dim, "-epoch", job.case.epochs, "-thread", job.args.threads]
    return [Step(command), Step(["mv", output.with_suffix(".vec"), job.vectors])]


def pword2vec_steps(job: Job) -> list[Step]:
    command = [job.args.pword2vec, "-train", job.args.corpus, "-output", job.vectors]
    command += ["-size", job.case.dim, "-iter", job.case.epochs, "-threads", job.args.threads]
    command += ["-window", 5, "-negative", 5, "-sample", 1e-4, "-min-count", 5, "-alpha", 0.025]
    return [Step([*command, "-binary", 1, "-debug", 0])]


def stanford_steps(job: Job) -> list[Step]:
    programs, corpus = job.args.stanford, job.args.corpus
    vocab, counts, shuffled = (job.scratch / name for name in ("vocab", "counts", "shuffled"))
    count = [programs / "cooccur", "-vocab-file", vocab, "-window-size", 10, "-memory", 4]
    fit = [programs / "glove", "-input-file", shuffled, "-vocab-file", vocab, "-x-max", 10]
    fit += ["-save-file", job.vectors.with_suffix(""), "-binary", 0, "-write-header", 1]
    fit += ["-vector-size", job.case.dim, "-iter", job.case.epochs, "-threads", job.args.threads]
    shuffle = [programs / "shuffle", "-memory", 4, "-temp-file", job.scratch / "temp"]
    return [
        Step([programs / "vocab_count", "-min-count", 5], corpus, vocab),
        Step([*count, "-overflow-file", job.scratch / "overflow"], corpus, counts),
        Step(shuffle, counts, shuffled),
        Step(fit),
    ]


TRAINERS: dict[str, Callable[[Job], list[Step]]] = {
    "firth": firth_steps,
    "fasttext": fasttext_steps,
    "gensim": gensim_steps,
    "pword2vec": pword2vec_steps,
    "stanford": stanford_steps,
}


def score(vectors: KeyedVectors, sets: Path) -> Record:
    def spearman(name: str) -> float:
        return float(vectors.evaluate_word_pairs(sets / "similarity" / name)[1][0])

    questions = sets / "analogy" / "google-words.txt"
    return {
        "analogy": vectors.evaluate_word_analogies(questions, restrict_vocab=30_000)[0],
        "ws353": spearman("ws353.tsv"),
        "simlex": spearman("simlex999.txt"),
    }


def measure(name: str, trainer: str, args: argparse.Namespace) -> Record:
    with tempfile.TemporaryDirectory() as scratch:
        job = Job(CASES[name], args, Path(scratch))
        cost = run(TRAINERS[trainer](job))
        if trainer == "firth":
            export = [args.firth, "export", "bench", job.vectors, "--format", "word2vec-binary"]
            run([Step([*export, "--store", job.scratch / "store"])])
        vectors = KeyedVectors.load_word2vec_format(
            job.vectors, binary=trainer not in ("fasttext", "stanford"), unicode_errors="replace"
        )
    return {"case": name, "trainer": trainer, **vars(cost), **score(vectors, args.eval)}


def report(records: list[Record]) -> None:
    latest = {(record["case"], record["trainer"]): record for record in records}
    rows = []
    for name, case in CASES.items():
        ours = latest.get((name, "firth"))
        for trainer in ["firth", *case.targets]:
            if record := latest.get((name, trainer)):
                lead = ""
                if ours and trainer != "firth":
                    lead = verdict(record["seconds"] / ours["seconds"], case.targets[trainer])
                cost = [f"{record['seconds']:.1f}", f"{record['peak_mb']:.0f}"]
                quality = [f"{100 * record['analogy']:.1f}", f"{record['ws353']:.3f}"]
                rows.append([name, trainer, *cost, *quality, f"{record['simlex']:.3f}", lead])
    header = ["Case", "Trainer", "Seconds", "Peak MB", "Analogy %", "WS-353", "SimLex"]
    print_table([*header, "firth's lead"], rows)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("corpus", type=Path, help="prepared text, not compressed")
    parser.add_argument("--eval", type=Path, required=True, help="folder of evaluation sets")
    parser.add_argument("--pword2vec", type=Path, help="the pWord2Vec executable")
    parser.add_argument("--stanford", type=Path, help="folder of Stanford GloVe's four programs")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--trainers", nargs="+", choices=TRAINERS, default=list(TRAINERS))
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--results", type=Path, default=Path("build/train-results.jsonl"))
    args = parser.parse_args()
    for name in args.cases:
        for trainer in ["firth", *CASES[name].targets]:
            if trainer in args.trainers and getattr(args, trainer, True):
                append_record(args.results, measure(name, trainer, args))
    report(read_records(args.results))


if __name__ == "__main__":
    main()
