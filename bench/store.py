"""Measures what reading a version in place costs and saves, beside an earlier firth and gensim.

`prepare` fills FOLDER with a store for each firth and with gensim's files. The other parts read it.
"""

import argparse
import json
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

from measure import Server, Step, output_of, parser_for, print_table, run, serving, verdict
from page_cache import cached_mb, evict, held_to

GENSIM_SIMILARITY = """
import sys
from gensim.models import KeyedVectors
print(KeyedVectors.load(sys.argv[1], mmap="r").similarity("king", "queen"))
"""
NO_TABLE = ("--precompute", 0, "--neighbor-memory", 0)
SCANS = {
    "analogies, one client": ("--call", "analogy", "--clients", 1),
    "analogies": ("--call", "analogy"),
    "vectors": ("--call", "vector"),
    "words, searched": (),
    "similarities": ("--call", "similarity"),
}


def enlarged(real: KeyedVectors, rows: int) -> KeyedVectors:
    """The real vectors, then sums of one and half of another, which keep their kind of spread."""
    values = np.resize(real.vectors, (rows, real.vector_size))
    random = np.random.default_rng(1)
    for first in range(len(real), rows, 100_000):
        block = values[first : first + 100_000]
        block += 0.5 * real.vectors[random.integers(len(real), size=len(block))]
    large = KeyedVectors(real.vector_size)
    large.index_to_key = real.index_to_key + [f"word_{i}" for i in range(len(real), rows)]
    large.key_to_index = {word: i for i, word in enumerate(large.index_to_key)}
    large.vectors = values
    return large


def folder_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


class Benchmark:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.new = (args.firth, args.folder / "new")
        self.old = (args.earlier, args.folder / "earlier")

    @staticmethod
    def step(firth: tuple[Path, Path], *words: object) -> Step:
        return Step([firth[0], *words, "--store", firth[1]])

    def prepare(self) -> None:
        folder: Path = self.args.folder
        folder.mkdir(parents=True, exist_ok=True)
        real = KeyedVectors.load_word2vec_format(self.args.vectors, binary=True)
        pair = real.vectors_for_all(["king", "queen"])
        for name, vectors in (
            ("pair", pair),
            ("real", real),
            ("large", enlarged(real, self.args.rows)),
        ):
            vectors.save(str(folder / f"{name}.kv"), separately=["vectors"])
            vectors.save_word2vec_format(str(folder / "vectors.bin"), binary=True)
            for firth in self.new, self.old:
                run([self.step(firth, "import", folder / "vectors.bin", "--name", name)])
        (folder / "vectors.bin").unlink()
        for firth in self.new, self.old:
            for name in "real", "large":
                run([self.step(firth, "precompute", name, "--words", self.args.words)])

    def matrix_mb(self, space: str) -> float:
        words, dimension = output_of(*self.step(self.new, "spaces", space).command).split()[2:4]
        return 4 * int(words) * int(dimension) / 1e6

    def opening(self) -> None:
        def seconds(step: Step, runs: int) -> float:
            run([step])
            return statistics.median(run([step]).seconds for _ in range(runs))

        def similarity(firth: tuple[Path, Path], space: str) -> Step:
            return self.step(firth, "similarity", space, "king", "queen")

        pair = seconds(similarity(self.new, "pair"), 11)
        rows = []
        for space in self.args.spaces:
            evict(self.new[1] / space)
            cold = run([similarity(self.new, space)]).seconds
            ours = seconds(similarity(self.new, space), 11)
            earlier = seconds(similarity(self.old, space), 3)
            saved = self.args.folder / f"{space}.kv"
            gensim = seconds(Step([sys.executable, "-c", GENSIM_SIMILARITY, saved]), 3)
            times = [f"{1000 * value:.0f}" for value in (pair, ours, cold, earlier, gensim)]
            rows.append([space, *times, f"{ours / pair:.2f}x", verdict(gensim / ours, 10)])
        header = ["Two words, ms", "Warm", "Cold", "Earlier", "gensim", "Of two words", "Lead"]
        print_table(["similarity", *header], rows)

    @contextmanager
    def server(self, firth: tuple[Path, Path], space: str, *flags: object) -> Iterator[Server]:
        """On one core, and with its version loaded."""
        with serving(*firth, "--spaces", space, *flags, core=0) as server:
            output_of(self.args.firth, "neighbors", space, "king", "--server", server.address)
            yield server

    def rate(self, server: Server, space: str, *flags: object) -> float:
        load = ["taskset", "-c", 1, self.args.firth, "bench", space, "--json", *flags]
        figures = output_of(*load, "--server", server.address, "--seconds", self.args.seconds)
        return float(json.loads(figures)["per_second"])

    def warm(self) -> None:
        for space in self.args.spaces:
            rows: list[list[object]] = []
            on_disk = folder_bytes(self.new[1] / space)
            lookups = {"words, Zipf, with the table": ("--zipf",)}
            for server_flags, loads in (NO_TABLE, SCANS), (("--precompute", 0), lookups):
                with ExitStack() as stack:
                    old = stack.enter_context(self.server(self.old, space, *server_flags))
                    evict(self.old[1] / space)  # It has its copy, and the cache is needed.
                    new = stack.enter_context(self.server(self.new, space, *server_flags))
                    for name, flags in loads.items():
                        # In turns, so that a drift of the machine meets both.
                        turns = [
                            [self.rate(server, space, *flags) for server in (new, old)]
                            for _ in range(self.args.turns)
                        ]
                        ours, earlier = np.median(turns, axis=0)
                        shares = [
                            s.memory_mb("RssAnon") / self.matrix_mb(space) for s in (new, old)
                        ]
                        rates = [f"{ours:.0f}", f"{earlier:.0f}", verdict(ours / earlier, 0.9)]
                        shares.append(cached_mb(self.new[1] / space) * 1e6 / on_disk)
                        rows.append([name, *rates, *(f"{share:.3f}" for share in shares)])
            header = ["Calls/s", "Earlier", "Ratio", "Private memory / matrix", "Earlier", "Cached"]
            print_table([space, *header], rows)

    def cold(self) -> None:
        for space in self.args.spaces:
            files = self.new[1] / space
            evict(files)
            start = time.perf_counter()
            with self.server(self.new, space, *NO_TABLE) as server:
                print(
                    f"{space}: first answer from cold pages in {time.perf_counter() - start:.2f} s"
                )
                rows = []
                for name in "analogies", "words, searched", "similarities":
                    warm = self.rate(server, space, *SCANS[name])
                    rows.append([name, f"{warm:.0f}"])
                for row in rows:
                    evict(files, server.pid)
                    row.append(f"{self.rate(server, space, *SCANS[row[0]]):.0f}")
                with held_to(
                    self.matrix_mb(space) / 2 - server.memory_mb("RssAnon"), files, server.pid
                ):
                    for row in rows:
                        row.append(f"{self.rate(server, space, *SCANS[row[0]]):.0f}")
            print_table([space, "Warm, calls/s", "From cold pages", "In half the matrix"], rows)

    def disk(self) -> None:
        """A default model that the earlier firth stored, and the same trained a little further."""
        store, name = self.args.model.parent, self.args.model.name
        firth = (self.args.firth, self.args.folder / "disk")
        (firth[1] / name).mkdir(parents=True)
        (firth[1] / name / "1").symlink_to((store / name / "1").resolve())
        text = firth[1] / "text"
        text.write_text("the king and the queen\n")
        run([self.step(firth, "train", text, "--from", name, "--name", "further")])
        earlier, whole = folder_bytes(store / name / "1"), folder_bytes(firth[1] / "further")
        run([self.step(firth, "prune", "further", "--keep-training", 0)])
        sizes = {"earlier": earlier, "now": whole, "pruned": folder_bytes(firth[1] / "further")}
        rows = [[key, f"{size / 1e6:.0f}", f"{size / earlier:.3f}"] for key, size in sizes.items()]
        print_table(["Default model", "MB", "Share"], rows)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="+", choices=["prepare", "opening", "warm", "cold", "disk"])
    parser.add_argument("--earlier", type=Path, required=True, help="a firth of store format 1")
    parser.add_argument("--vectors", type=Path, help="for prepare: a word2vec binary file")
    parser.add_argument("--rows", type=int, default=3_000_000, help="of the large space")
    parser.add_argument("--words", type=int, default=10_000, help="to precompute")
    parser.add_argument("--model", type=Path, help="for disk: STORE/NAME of the earlier firth")
    parser.add_argument("--spaces", nargs="+", default=["real", "large"])
    parser.add_argument("--seconds", type=float, default=2, help="for each load")
    parser.add_argument("--turns", type=int, default=3, help="of each warm load")
    args = parser.parse_args()
    for part in args.parts:
        getattr(Benchmark(args), part)()


if __name__ == "__main__":
    main()
