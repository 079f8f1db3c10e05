"""Trains skip-gram with one thread to a rank, and compares accuracy, time and bytes exchanged.

Times mean something only while the ranks have a core each. The last line is an estimate.
"""

import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

from measure import output_of, parser_for, print_table

MACHINES, BYTES_PER_SECOND = 32, 10e9 / 8


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("corpus", type=Path, help="prepared text")
    parser.add_argument("questions", type=Path, help="Google's analogy questions")
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2, 4, 8])
    args = parser.parse_args()
    table = []
    for ranks in args.ranks:
        with tempfile.TemporaryDirectory() as store:
            firth = [args.firth, "--store", store]
            launch = [
                "mpirun",
                "-n",
                ranks,
                "--oversubscribe",
                *["--allow-run-as-root"] * (os.geteuid() == 0),
            ]
            train = [
                "train",
                args.corpus,
                "--name",
                "m",
                "--model",
                "skipgram",
                "--tokenizer",
                "whitespace",
                "--threads",
                1,
            ]
            start = time.perf_counter()
            done = subprocess.run(
                list(map(str, launch + firth + train)), capture_output=True, text=True, check=True
            )
            seconds = time.perf_counter() - start
            reply = output_of(
                *firth,
                "eval",
                "m",
                args.questions,
                "--most-frequent",
                30_000,
                "--no-cosmul",
                "--json",
            )
        summed = sum(map(int, re.findall(r"exchanged (\d+) bytes", done.stderr)))
        accuracy = 100 * json.loads(reply)["scores"][0]["value"]
        table.append([ranks, f"{seconds:.1f}", f"{accuracy:.1f}", f"{summed / 1e9:.1f}"])
    print_table(["Ranks", "Seconds", "Analogy %", "GB summed by each rank"], table)
    # A ring all-reduce sends 2 (n - 1) / n times its message from each rank.
    wire = 2 * (MACHINES - 1) / MACHINES * summed / BYTES_PER_SECOND
    print(f"Estimate: at 10 Gbit/s, {MACHINES} machines would spend {wire:.0f} s sending as much.")


if __name__ == "__main__":
    main()
