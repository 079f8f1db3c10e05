"""Times every kind of call on spaces of other shapes, through gRPC, HTTP and the command line.

Dense spaces are random points in loose clusters. The sparse one is the corpus's PPMI matrix. The
yardstick is one NumPy product of the matrix with a vector, the least that gensim needs.
Run it with client/python on PYTHONPATH.
"""

import http.client
import json
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import firth
from interfaces import median_seconds, post
from measure import Record, Server, Step, output_of, parser_for, print_table, run, serving

SHAPES = [(2_000, 50), (3_000_000, 50), (300_000, 200), (100_000, 768)]
REPEATS = 3


def write_random(path: Path, rows: int, dim: int) -> float:
    """Writes word2vec's binary format, and returns the yardstick in seconds."""
    random = np.random.default_rng(dim)
    centers = random.standard_normal((int(rows**0.5), dim), np.float32)
    matrix = centers[random.integers(len(centers), size=rows)]
    matrix += random.standard_normal(matrix.shape, np.float32)
    with path.open("wb") as file:
        file.write(b"%d %d\n" % matrix.shape)
        file.writelines(b"w%d %s" % (i, row.tobytes()) for i, row in enumerate(matrix))
    return median_seconds(lambda: matrix @ matrix[0], REPEATS)


def cases(vectors: firth.KeyedVectors) -> dict[str, tuple[str, Record, str]]:
    """By name: the method, its fields, and the same as a command."""
    words = vectors.words(limit=2000)
    a, b, c = words[500], words[900], words[1300]
    hundredth = vectors.most_similar(a, topn=100)[-1][0]
    analogy = {"a": a, "b": b, "c": c}
    few, many, text = words[1000:1100], words[:1000], " ".join(words[1500:1508])
    return {
        "similarity": ("Similarity", {"a": a, "b": b}, f"similarity s {a} {b}"),
        "analogy": ("Analogy", analogy, f"analogy s {a} {b} {c}"),
        "k = 1,000": ("Analogy", {**analogy, "k": 1000}, f"analogy s {a} {b} {c} -k 1000"),
        "3CosMul": ("Analogy", {**analogy, "method": "METHOD_MULTIPLY"}, ""),
        "Euclidean": ("Analogy", {**analogy, "metric": "METRIC_EUCLIDEAN"}, ""),
        "among 100 words": ("Analogy", {**analogy, "filter": {"among": {"words": few}}}, ""),
        "without 1,000 words": ("Analogy", {**analogy, "filter": {"exclude": many}}, ""),
        "score under 0.1": ("Analogy", {**analogy, "filter": {"max_score": 0.1}}, ""),
        "farthest": ("Neighbors", {"word": a, "farthest": True}, f"neighbors s {a} --farthest"),
        "100 analogies": ("BatchAnalogy", {"requests": [{**analogy, "c": w} for w in few]}, ""),
        "rank of the 100th": ("Rank", {"a": a, "b": hundredth}, ""),
        "rank of any word": ("Rank", {"a": a, "b": b}, f"rank s {a} {b}"),
        "odd one of 100": ("OddOneOut", {"words": few}, ""),
        "100 by 1,000 scores": ("SimilarityMatrix", {"rows": few, "columns": many}, ""),
        "1,000 words in 20 clusters": ("Cluster", {"most_frequent": 1000, "clusters": 20}, ""),
        "MDS of 1,000": ("Project", {"most_frequent": 1000}, "project s --most-frequent 1000"),
        "words by prefix": ("ListWords", {"prefix": a[:3], "page_size": 10}, ""),
        "rank 1,000 texts": ("RankTexts", {"query": a, "candidates": [text] * 1000}, ""),
        "expansion": ("ExpandQuery", {"query": text}, ""),
        "synonyms of 100": ("Synonyms", {"words": few}, ""),
    }


def time_calls(server: Server, executable: Path) -> dict[str, str]:
    vectors = firth.KeyedVectors(server.address, "s")
    cells = {}
    for name, (method, fields, command) in cases(vectors).items():
        send = partial(post, http.client.HTTPConnection(server.http))
        calls: list[Callable[[], object]] = [
            partial(vectors.call, method, **fields),
            partial(send, method, json.dumps({"space": "s", **fields}).encode(), "json"),
        ]
        if command:
            calls.append(
                partial(output_of, executable, *command.split(), "--server", server.address)
            )
        try:
            cells[name] = " / ".join(f"{1000 * median_seconds(c, REPEATS):.1f}" for c in calls)
        except firth.Error as error:
            cells[name] = f"refused: {error}"
    return cells


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("corpus", type=Path)
    args = parser.parse_args()
    columns = {}
    for shape in [*SHAPES, None]:
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "vectors.bin")
            yardstick = f"{1000 * write_random(file, *shape):.1f}" if shape else ""
            make = ["import", file] if shape else ["train", args.corpus, "--model", "ppmi"]
            run([Step([args.firth, *make, "--name", "s", "--store", f"{scratch}/store"])])
            with serving(args.firth, Path(scratch, "store"), "--precompute", 0) as server:
                name = f"{shape[0]:,} by {shape[1]}" if shape else "PPMI"
                columns[name] = {"NumPy's product": yardstick, **time_calls(server, args.firth)}
    rows = [[name, *(cells[name] for cells in columns.values())] for name in columns["PPMI"]]
    print_table(["ms: Python / HTTP / command", *columns], rows)


if __name__ == "__main__":
    main()
