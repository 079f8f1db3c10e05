"""How far vectors stay comparable over ten nightly retrainings, and what `firth diff` finds.

Each night a collection gains 2% more of its documents. Every night's vectors of the queries are
compared with the first night's, and searched by cosine against the first night's vectors of the
documents. Then twenty words change places in the text, and `diff` should find them. It needs what
relevance.py needs.
"""

import json
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import numpy.typing as npt

from measure import output_of, parser_for, print_table
from relevance import Collection

Floats = npt.NDArray[np.float64]
NIGHTS = 10


class Nightly:
    def __init__(self, firth: Path, folder: Path, model: str) -> None:
        self.firth, self.folder, self.model = firth, folder, model

    def run(self, *arguments: object) -> str:
        return output_of(self.firth, *arguments, "--store", self.folder / self.model)

    def train(self, documents: dict[str, str], seed: int) -> str:
        records = (json.dumps({"id": name, "text": text}) for name, text in documents.items())
        (self.folder / "docs.jsonl").write_text("\n".join(records))
        flags = ["--name", "s", "--model", self.model, "--seed", seed]
        return self.run("train", self.folder / "docs.jsonl", *flags).strip()

    def embed(self, space: str, texts: list[str]) -> Floats:
        # Every version knows "the", so no text is left without a vector.
        (self.folder / "texts").write_text("\n".join(f"{text} the" for text in texts))
        return np.loadtxt(self.run("embed", space, "--file", self.folder / "texts").splitlines())


def drift(nightly: Nightly, collection: Collection) -> list[str]:
    names = random.Random(1).sample(list(collection.documents), len(collection.documents))
    texts = list(collection.queries.values())

    def train(night: int) -> str:
        count = round(len(names) / 1.02 ** (NIGHTS - night))
        return nightly.train({name: collection.documents[name] for name in names[:count]}, 1)

    first = train(0)
    kept = names[: round(len(names) / 1.02**NIGHTS)]
    documents = nightly.embed(first, [collection.documents[name] for name in kept])
    asked = nightly.embed(first, texts)

    def ndcg(queries: Floats) -> float:
        scores = dict(zip(texts, queries @ documents.T, strict=True))
        return collection.ndcg(
            lambda text: {kept[i]: scores[text][i] for i in np.argsort(-scores[text])[:10]}
        )

    cells = []
    for night in range(1, NIGHTS + 1):
        space = train(night)
        if night in (1, NIGHTS):
            queries = nightly.embed(space, texts)
            cosine = (queries * asked).sum(axis=1).mean()
            cells += [f"{cosine:.3f}", f"{100 * ndcg(queries) / ndcg(asked):.1f}%"]
    return cells


def swaps_found(nightly: Nightly, collection: Collection) -> list[str]:
    documents = {name: text.lower() for name, text in collection.documents.items()}
    counts = Counter(word for text in documents.values() for word in re.findall("[a-z]+", text))
    nightly.train(documents, 1)
    nightly.train(documents, 2)
    noise = json.loads(nightly.run("diff", "s", "--json"))
    # A word changes its meaning only if the space has it under that spelling, and for most uses.
    listed = dict(line.split("\t") for line in nightly.run("words", "s").splitlines()[100:1500])
    suitable = [word for word, count in listed.items() if counts[word] > 0.8 * int(count)]
    words = random.Random(2).sample(suitable, 20)
    partners = dict(zip(words, reversed(words), strict=True))
    swapped = {
        name: re.sub("[a-z]+", lambda match: partners.get(match[0], match[0]), text)
        for name, text in documents.items()
    }
    nightly.train(swapped, 3)
    top = json.loads(nightly.run("diff", "s", "--top", 30, "--json"))["changes"]
    found = sum(change["word"] in partners for change in top)
    return [f"{noise['words_moved']} of {noise['words_compared']}", f"{found} of 20"]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("collection", type=Path)
    parser.add_argument("--models", nargs="+", default=["search", "blend", "skipgram", "lsa"])
    args = parser.parse_args()
    collection = Collection(args.collection)
    with tempfile.TemporaryDirectory() as folder:
        runs = [Nightly(args.firth, Path(folder), model) for model in args.models]
        rows = [[run.model, *drift(run, collection), *swaps_found(run, collection)] for run in runs]
    nights = ["Cosine, night 1", "nDCG kept", f"Cosine, night {NIGHTS}", "nDCG kept"]
    print_table(["Model", *nights, "Moved on the same text", "Swapped words in the top 30"], rows)
    print("Targets: a cosine of 0.9, 95% of the nDCG, and 18 of 20")


if __name__ == "__main__":
    main()
