"""Loads a server through gRPC with `firth bench`, and measures its start, memory and overload.

The peers' figures are those that search.py has just printed on the same machine.
"""

import argparse
import json
import struct
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from measure import Record, Server, Step, output_of, parser_for, print_table, run, serving, verdict

GENSIM_FIRST_ANSWER = """
import sys
from gensim.models import KeyedVectors
KeyedVectors.load_word2vec_format(sys.argv[1], binary=True).most_similar("king")
"""


class Benchmark:
    def __init__(self, args: argparse.Namespace, store: Path) -> None:
        self.args, self.store = args, store
        self.rows: list[list[object]] = []

    def firth(self, *words: object) -> Step:
        return Step([self.args.firth, *words, "--store", self.store])

    def load(self, server: Server, name: str, *flags: object, pinned: bool = False) -> Record:
        command = ["taskset", "-c", 1] * pinned + [self.args.firth, "bench", "real", "--json"]
        figures: Record = json.loads(
            output_of(*command, "--server", server.address, "--seconds", self.args.seconds, *flags)
        )
        shown = [
            f"{figures[key]:.{digits}f}"
            for key, digits in (("per_second", 0), ("p50_ms", 1), ("p99_ms", 1), ("failed", 0))
        ]
        self.rows.append([name, *shown, f"{server.memory_mb('VmRSS'):.0f}"])
        return figures

    def first_answer(self) -> None:
        start = time.perf_counter()
        with serving(self.args.firth, self.store) as server:
            output_of(self.args.firth, "neighbors", "real", "king", "--server", server.address)
            ours = time.perf_counter() - start
        theirs = run([Step([sys.executable, "-c", GENSIM_FIRST_ANSWER, self.args.vectors])]).seconds
        print(f"First answer: {ours:.2f} s, gensim {theirs:.2f} s: {verdict(theirs / ours, 4)}")

    def scans(self) -> None:
        """The server has one core and the load another, so that the figures are core for core."""
        flags = ("--precompute", 0, "--neighbor-memory", 0)
        with serving(self.args.firth, self.store, *flags, core=0) as server:
            self.load(
                server,
                "one core: a lone client, analogies",
                "--call",
                "analogy",
                "--clients",
                1,
                pinned=True,
            )
            for call in ("vector", "analogy"):
                peak = self.load(server, f"one core: {call}", "--call", call, pinned=True)[
                    "per_second"
                ]
                print(f"{call} against FAISS flat: {verdict(peak / self.args.flat_rate, 20)}")
            flood = ("--call", "analogy", "--rate", round(5 * peak))
            useful = self.load(server, "one core: 5x overload", *flood, pinned=True)["per_second"]
            print(f"Useful throughput at 5x overload: {verdict(useful / peak, 0.9)}")
            self.load(server, "one core: just after it", "--call", "analogy", pinned=True)

    def words(self) -> None:
        draws = {"uniform": [], "Zipf": ["--zipf"]}
        with serving(
            self.args.firth, self.store, "--precompute", 0, "--neighbor-memory", 0
        ) as server:
            for name, flags in draws.items():
                self.load(server, f"words, {name}, cold (every call a search)", *flags)
        table = run([self.firth("precompute", "real")]).seconds
        builds = table / self.args.hnsw_seconds
        print(f"Whole table: {table:.0f} s, {builds:.2f}x HNSW32's build (target at most 3x)")
        with serving(self.args.firth, self.store) as server:
            empty = self.load(server, "empty call", "--call", "empty")["per_second"]
            for name, flags in draws.items():
                warm = self.load(server, f"words, {name}, warm", *flags)["per_second"]
                print(f"Warm, {name}: {verdict(warm / self.args.recall_rate, 10)} the best FAISS")
                print(f"Warm, {name}: {verdict(warm / empty, 0.7)} an empty call")
            words, dimension = output_of(*self.firth("spaces").command).split()[2:4]
            ratio = server.memory_mb() * 1e6 / (4 * int(words) * int(dimension))
            print(f"Peak memory: {ratio:.2f}x the matrix (target at most 1.5x)")

    def large(self) -> None:
        """Three million random vectors, the shape of the GoogleNews set."""
        rows, dimension, part = 3_000_000, 300, 10_000
        block = np.random.default_rng(1).standard_normal(
            (part + rows // part, dimension), np.float32
        )
        with (self.store / "large.bin").open("wb") as file:
            file.write(f"{rows} {dimension}\n".encode())
            for first in range(0, rows, part):
                values = block[:part] + block[part + first // part]
                file.write(
                    b"".join(
                        b"word_%d %b" % (first + i, row.tobytes()) for i, row in enumerate(values)
                    )
                )
        matrix_mb = rows * dimension * struct.calcsize("f") / 1e6
        cost = run([self.firth("import", self.store / "large.bin", "--name", "large")])
        with serving(self.args.firth, self.store, "--spaces", "large") as server:
            output_of(self.args.firth, "bench", "large", "--server", server.address, "--seconds", 2)
            ratios = f"{cost.peak_mb / matrix_mb:.2f}x and {server.memory_mb() / matrix_mb:.2f}x"
        print(
            f"3M x 300: read in {cost.seconds:.0f} s; import and serving take {ratios} the matrix"
        )


def main() -> None:
    parts = ["first_answer", "scans", "words", "large"]
    parser = parser_for(__doc__)
    parser.add_argument("vectors", type=Path, help="a word2vec binary file")
    parser.add_argument("--flat-rate", type=float, required=True, help="FAISS flat, singly")
    parser.add_argument("--recall-rate", type=float, required=True, help="FAISS at recall 0.98")
    parser.add_argument("--hnsw-seconds", type=float, required=True, help="HNSW32's build")
    parser.add_argument("--seconds", type=float, default=5, help="for each load")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as store:
        benchmark = Benchmark(args, Path(store))
        run([benchmark.firth("import", args.vectors, "--name", "real")])
        for part in args.parts:
            getattr(benchmark, part)()
        print_table(["Load", "Calls/s", "p50 ms", "p99 ms", "Refused", "Server MB"], benchmark.rows)


if __name__ == "__main__":
    main()
