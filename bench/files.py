"""Imports and exports word2vec files with firth and with gensim.

firth is timed as a whole process, its store included. gensim is timed inside Python, after its
start. Only firth's import syncs anything to the disk.
"""

import os
import tempfile
import time
from pathlib import Path

from gensim.models import KeyedVectors

from measure import Step, parser_for, print_table, run, verdict


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("vectors", type=Path, help="a word2vec binary file")
    args = parser.parse_args()
    table = []
    with tempfile.TemporaryDirectory() as scratch:

        def firth(*words: object) -> float:
            os.sync()
            return run([Step([args.firth, *words, "--store", f"{scratch}/store"])]).seconds

        firth("import", args.vectors, "--name", "real")
        for name in ("word2vec-binary", "word2vec"):
            file, binary = f"{scratch}/{name}", name.endswith("binary")
            ours = [
                firth("export", "real", file, "--format", name),
                firth("import", file, "--name", "copy"),
            ]
            start = time.perf_counter()
            vectors = KeyedVectors.load_word2vec_format(file, binary=binary)
            loaded = time.perf_counter()
            vectors.save_word2vec_format(f"{file}.gensim", binary=binary)
            theirs = [time.perf_counter() - loaded, loaded - start]
            for step, mine, peer in zip(("export", "import"), ours, theirs, strict=True):
                table.append([name, step, f"{mine:.2f}", f"{peer:.2f}", verdict(peer / mine, 5)])
        copy = run([Step(["dd", f"of={scratch}/copy", "bs=1M", "conv=fsync"], args.vectors)])
    print(f"Only copying and syncing the binary file takes {copy.seconds:.2f} s.")
    print_table(["Format", "Step", "firth s", "gensim s", "Lead"], table)


if __name__ == "__main__":
    main()
