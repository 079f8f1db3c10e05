"""Times training on a corpus in other forms, and at ten times its size and its vocabulary.

A form's yardstick is its own decompressor. A size's is ten times the corpus's own time.
"""

import os
import tempfile
from pathlib import Path

from measure import Step, parser_for, print_table, run

COPIES = 10
# As near as a run comes to only reading.
READING = "--model cbow --dim 1 --epochs 1 --sample 1e-9"
MODELS = {
    "Skip-gram, 1 epoch": "--model skipgram --epochs 1",
    "PPMI with SVD to 100": "--model svd --dim 100",
}


def train(firth: Path, paths: list[Path], flags: str) -> str:
    with tempfile.TemporaryDirectory() as store:
        cost = run(
            [Step([firth, "train", *paths, "--name", "s", "--store", store, *flags.split()])]
        )
    return f"{cost.seconds:.1f} s, {cost.peak_mb:.0f} MB"


def time_forms(firth: Path, corpus: Path, raw: Path, scratch: Path) -> None:
    table = [["Plain", train(firth, [corpus], READING), ""]]
    for tool in ("gzip", "zstd"):
        run([Step([tool, "-1"], corpus, scratch / tool)])
    packed = {"gzip": ("gzip", scratch / "gzip"), "zstd": ("zstd", scratch / "zstd")}
    for name, (tool, path) in {**packed, "Raw JSON Lines, xz": ("xz", raw)}.items():
        alone = run([Step([tool, "-d"], path, Path(os.devnull))])
        table.append([name, train(firth, [path], READING), f"{alone.seconds:.1f} s"])
    run([Step(["xz", "-d"], raw, scratch / "raw.jsonl")])
    table.append(["Raw JSON Lines", train(firth, [scratch / "raw.jsonl"], READING), ""])
    print_table(["Form", "Reading it", "Its decompressor alone"], table)


def time_sizes(firth: Path, corpus: Path, scratch: Path) -> None:
    text = corpus.read_bytes()
    dialects = [scratch / f"dialect{i}" for i in range(COPIES)]
    for i, path in enumerate(dialects):
        path.write_bytes(text.replace(b" ", b"%c " % (ord("a") + i)))
    del text
    sizes = {
        "The corpus": ([corpus], 5),
        "Ten times the text": ([corpus] * COPIES, 5 * COPIES),
        "Ten times the text and the words": (dialects, 5),
    }
    table = [
        [name, *(train(firth, paths, f"{flags} --min-count {least}") for flags in MODELS.values())]
        for name, (paths, least) in sizes.items()
    ]
    print_table(["Size", *MODELS], table)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("corpus", type=Path, help="prepared text, not compressed")
    parser.add_argument("raw", type=Path, help="unprepared text, as JSON Lines in xz")
    parser.add_argument("parts", nargs="+", choices=["forms", "sizes"])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if "forms" in args.parts:
            time_forms(args.firth, args.corpus, args.raw, Path(scratch))
        if "sizes" in args.parts:
            time_sizes(args.firth, args.corpus, Path(scratch))


if __name__ == "__main__":
    main()
