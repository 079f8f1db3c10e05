"""Mean average precision of BM25, of BM25 with firth's query expansion, and of LSA.

BM25 is SQLite's, through the FTS5 example. Each collection is a folder with docs.jsonl,
queries.tsv and qrels.txt, and gets spaces trained on its own documents with the same settings.
Run it with client/python and client/python/examples on PYTHONPATH.
"""

import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

import firth
from fts5_search import build_index, search
from measure import Step, parser_for, print_table, run, serving

SHARED = "--min-count 2 --text-field title,text --threads 1"
SPACES = {
    "words": "--model skipgram --window 15 --epochs 20 --sample 1e-3",
    "default": "",
    "documents": "--model lsa --dim 100",
}
DEPTH = 2000


def average_precision(ranking: list[tuple[str, float]], relevant: set[str]) -> float:
    ranks = [rank for rank, (document, _) in enumerate(ranking, 1) if document in relevant]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / len(relevant)


def score_collection(folder: Path, address: str) -> list[float]:
    words, default, documents = (firth.KeyedVectors(address, name) for name in SPACES)
    relevant = defaultdict(set)
    for query, _, document, grade in map(
        str.split, (folder / "qrels.txt").read_text().splitlines()
    ):
        if int(grade) > 0:
            relevant[query].add(document)
    database = build_index(folder / "docs.jsonl")
    precisions = []
    for line in (folder / "queries.tsv").read_text().splitlines():
        query, text = line.split("\t")
        if query in relevant:
            rankings = [
                search(database, text, [], DEPTH),
                search(database, text, words.expand_query(text), DEPTH),
                search(database, text, default.expand_query(text), DEPTH),
                documents.search_documents(text, DEPTH),
            ]
            precisions.append([average_precision(found, relevant[query]) for found in rankings])
    return [mean(column) for column in zip(*precisions, strict=True)]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("collections", type=Path, nargs="+")
    args = parser.parse_args()
    table, gains = [], []
    for folder in args.collections:
        with tempfile.TemporaryDirectory() as store:
            for name, flags in SPACES.items():
                train = [
                    args.firth,
                    "train",
                    folder / "docs.jsonl",
                    "--store",
                    store,
                    "--name",
                    name,
                ]
                run([Step([*train, *SHARED.split(), *flags.split()])])
            with serving(args.firth, Path(store)) as server:
                plain, *others = score_collection(folder, server.address)
        gains.append([score / plain - 1 for score in others])
        table.append(
            [folder.name, f"{plain:.3f}", *(f"{s:.3f} ({s / plain - 1:+.1%})" for s in others)]
        )
    table.append(
        ["mean gain", "", *(f"{mean(column):+.1%}" for column in zip(*gains, strict=True))]
    )
    print_table(
        ["Collection", "BM25", "With skip-gram expansion", "With the default's", "LSA"], table
    )
    print("Target: +10% on average, and no collection worse; the default no worse than skip-gram.")


if __name__ == "__main__":
    main()
