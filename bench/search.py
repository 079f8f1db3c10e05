"""Top-10 search by cosine on one core, in-process: firth beside FAISS and hnswlib.

The queries are 1,000 stored vectors drawn uniformly, and 1,000 analogy vectors. Every answer is
checked against a plain float64 search. An exact search's rate is the best of three runs.
"""

import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import faiss
import hnswlib
import numpy as np
import numpy.typing as npt
from gensim.models import KeyedVectors
from threadpoolctl import threadpool_limits

from measure import Record, output_of, parser_for, print_table, verdict

Array = npt.NDArray[Any]
TOP = 10
CORES = len(os.sched_getaffinity(0))


class Queries:
    def __init__(self, name: str, vectors: Array, units: Array) -> None:
        self.name, self.units = name, units
        self.vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        exact = self.vectors.astype(np.float64)
        best = [
            np.partition(exact @ part.T.astype(np.float64), -TOP)[:, -TOP:].copy()
            for part in np.array_split(units, 20)
        ]
        self.tenth = np.sort(np.hstack(best))[:, -TOP]

    def record(self, index: str, mode: str, rate: float, rows: Array) -> Record:
        count = len(rows)
        scores = np.einsum("qkd,qd->qk", self.units[rows], self.vectors[:count], dtype=np.float64)
        # A row that ties with the tenth within float rounding is as good.
        recall = np.mean((scores >= self.tenth[:count, None] - 1e-6) & (rows >= 0))
        return {"queries": self.name, "index": index, "mode": mode, "rate": rate, "recall": recall}

    def time(self, index: str, mode: str, search: Callable[[Array], Array], count: int) -> Record:
        start = time.perf_counter()
        rows = search(self.vectors[:count])
        return self.record(index, mode, count / (time.perf_counter() - start), rows.astype(int))


def make_queries(path: Path, questions: Path) -> list[Queries]:
    vectors = KeyedVectors.load_word2vec_format(path, binary=True)
    units = vectors.get_normed_vectors()
    random = np.random.default_rng(1)
    rows = np.array(
        [
            [vectors.key_to_index[word] for word in words[:3]]
            for words in map(str.split, questions.read_text().lower().splitlines())
            if len(words) == 4 and all(word in vectors for word in words)
        ]
    )
    a, b, c = rows[random.choice(len(rows), 1000, replace=False)].T
    return [
        Queries("words", units[random.choice(len(units), 1000, replace=False)], units),
        Queries("analogies", units[b] - units[a] + units[c], units),
    ]


def run_firth(program: Path, path: Path, kind: str, sets: list[Queries]) -> Iterator[Record]:
    with tempfile.TemporaryDirectory() as folder:
        files = {f"{folder}/{queries.name}": queries for queries in sets}
        for file, queries in files.items():
            saved = KeyedVectors(queries.vectors.shape[1])
            saved.add_vectors(list(map(str, range(len(queries.vectors)))), queries.vectors)
            saved.save_word2vec_format(file, binary=True)
        for line in map(json.loads, output_of(program, path, kind, *files).splitlines()):
            rows = np.reshape(line["rows"], (-1, TOP))
            yield files[line["file"]].record("firth", line["mode"], line["rate"], rows)


def build_faiss(recipe: str, units: Array) -> Any:
    threadpool_limits(CORES)
    start = time.perf_counter()
    index = faiss.index_factory(units.shape[1], recipe, faiss.METRIC_INNER_PRODUCT)
    index.train(units[::4])
    index.add(units)
    print(f"FAISS {recipe}: built in {time.perf_counter() - start:.1f} s", flush=True)
    threadpool_limits(1)  # OpenMP and BLAS alike.
    return index


def rows_from(index: Any, vectors: Array) -> Array:
    return np.asarray(index.search(vectors, TOP)[1])


def one_at_a_time(index: Any, vectors: Array) -> Array:
    return np.vstack([rows_from(index, vector[None]) for vector in vectors])


def compare_exact(ours: list[Record], sets: list[Queries]) -> None:
    flat = build_faiss("Flat", sets[0].units)
    table = []
    for record in ours:
        queries = next(queries for queries in sets if queries.name == record["queries"])
        single = record["mode"] == "single"
        search = partial(one_at_a_time if single else rows_from, flat)
        runs = [queries.time("FAISS", "", search, 30 if single else 1000) for _ in range(3)]
        peer = max(runs, key=lambda run: run["rate"])
        lead = verdict(record["rate"] / peer["rate"], 4 if single else 2)
        rates = [f"{side['rate']:.0f}" for side in (record, peer)]
        table.append([queries.name, record["mode"], *rates, lead, f"{record['recall']:.4f}"])
    print_table(["Queries", "Mode", "firth/s", "FAISS/s", "Lead", "Agreement with float64"], table)


def sweep(
    name: str, tune: Callable[[int], Any], search: Callable[[Array], Array], sets: list[Queries]
) -> Iterator[Record]:
    """Raises an index's effort until it passes recall 0.99, or is slower than an exact search."""
    for queries in sets:
        for effort in np.unique(np.geomspace(8, 2048, 17).astype(int)):
            tune(int(effort))
            record = queries.time(name, f"effort {effort}", search, 1000)
            yield record
            if record["recall"] >= 0.99 or record["rate"] < 600:
                break


def run_approximate_peers(sets: list[Queries], graphs: bool) -> Iterator[Record]:
    units = sets[0].units
    recipe = f"IVF1024,PQ{units.shape[1] // 2}x4fs,RFlat"
    lists = build_faiss(recipe, units)
    tune = partial(setattr, faiss.downcast_index(lists.base_index), "nprobe")
    for rescored in (5, 20):
        lists.k_factor = rescored
        yield from sweep(f"FAISS {recipe}", tune, partial(rows_from, lists), sets)
    if not graphs:
        return
    other = hnswlib.Index("ip", units.shape[1])
    other.init_index(len(units), M=32, ef_construction=40)
    other.add_items(units, num_threads=CORES)
    yield from sweep(
        "hnswlib", other.set_ef, lambda vectors: other.knn_query(vectors, TOP, 1)[0], sets
    )
    graph = build_faiss("HNSW32", units)
    yield from sweep(
        "FAISS HNSW32", partial(setattr, graph.hnsw, "efSearch"), partial(rows_from, graph), sets
    )


def compare_approximate(ours: list[Record], peers: list[Record]) -> None:
    def fastest(records: list[Record], queries: str, recall: float) -> Record:
        enough = [r for r in records if r["queries"] == queries and r["recall"] >= recall]
        return max(enough, key=lambda r: r["rate"], default={"rate": np.nan, "index": "none"})

    table = []
    for queries in ("words", "analogies"):
        for recall in (0.95, 0.98, 0.99):
            mine, peer = (fastest(records, queries, recall) for records in (ours, peers))
            rates = [f"{side['rate']:.0f}" for side in (mine, peer)]
            table.append(
                [queries, recall, *rates, peer["index"], verdict(mine["rate"] / peer["rate"], 2)]
            )
    print_table(["Queries", "Recall", "firth/s", "Peer/s", "Best peer", "Lead"], table)
    print_calibrated(ours)


def print_calibrated(ours: list[Record]) -> None:
    asked = [r for r in ours if r["mode"].startswith("asked")]
    rows = [[r["queries"], r["mode"], f"{r['recall']:.3f}", f"{r['rate']:.0f}"] for r in asked]
    print_table(["Queries", "Calibrated", "Recall", "firth/s"], rows)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("vectors", type=Path, help="a word2vec binary file")
    parser.add_argument("questions", type=Path, help="Google's analogy questions")
    parser.add_argument("kinds", nargs="+", help="exact, approximate, or a FAISS factory string")
    parser.add_argument(
        "--no-graphs", action="store_true", help="skip the slow-building HNSW peers"
    )
    args = parser.parse_args()
    print(f"FAISS {faiss.__version__} ({faiss.get_compile_options()})")
    sets = make_queries(args.vectors, args.questions)
    for kind in args.kinds:
        index = "graph" if kind == "approximate" else kind
        ours = list(run_firth(args.firth.parent / "bench/search_bench", args.vectors, index, sets))
        if kind == "exact":
            compare_exact(ours, sets)
        elif kind == "approximate":
            compare_approximate(ours, list(run_approximate_peers(sets, not args.no_graphs)))
        else:
            print_calibrated(ours)


if __name__ == "__main__":
    main()
