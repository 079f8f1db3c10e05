"""Trains skip-gram with one thread to a rank, and compares accuracy, time and bytes exchanged.

Times mean something only while the ranks have a core each. The last line is an estimate.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from measure import output_of, parser_for, print_table

MACHINES, BYTES_PER_SECOND = 32, 10e9 / 8
TRAIN = "train --name m --model skipgram --tokenizer whitespace --threads 1"
EVAL = "--analogy-most-frequent 30000 --no-cosmul --json"


@dataclass(frozen=True)
class Outcome:
    seconds: float
    accuracy: float
    summed_bytes: int
    rounds: int


def train(ranks: int, args: argparse.Namespace) -> Outcome:
    launch = ["mpirun", "-n", ranks, "--oversubscribe", *shlex.split(args.mpirun)]
    launch += ["--allow-run-as-root"] * (os.geteuid() == 0)
    with tempfile.TemporaryDirectory() as store:
        firth = [args.firth, "--store", store]
        command = list(map(str, [*launch, *firth, *TRAIN.split(), args.corpus]))
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        seconds = time.perf_counter() - start
        reply = json.loads(output_of(*firth, "eval", "m", args.questions, *EVAL.split()))
    found = re.search(r"exchanged (\d+) bytes in (\d+) rounds", done.stderr)
    summed, rounds = map(int, found.groups()) if found else (0, 0)
    return Outcome(seconds, reply["scores"][0]["value"], summed, rounds)


def print_estimate(alone: Outcome, ranks: int, several: Outcome, tasks_per_round: int) -> None:
    # Many machines take one block each in a round, and a round's message does not grow with them.
    rounds = several.rounds * max(ranks, tasks_per_round) / MACHINES
    # A ring all-reduce sends 2 (n - 1) / n times its message from each rank.
    sent = 2 * (MACHINES - 1) / MACHINES * several.summed_bytes / several.rounds * rounds
    computing, sending = alone.seconds / MACHINES, sent / BYTES_PER_SECOND
    print(
        f"Estimate for {MACHINES} one-thread machines at 10 Gbit/s: {computing:.1f} s computing, "
        f"{sending:.1f} s sending, {alone.seconds / (computing + sending):.0f}x one machine."
    )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("corpus", type=Path, help="prepared text")
    parser.add_argument("questions", type=Path, help="Google's analogy questions")
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2, 4, 8])
    parser.add_argument("--mpirun", default="", help="more flags for mpirun")
    args = parser.parse_args()
    outcomes = {ranks: train(ranks, args) for ranks in args.ranks}
    table = [
        [ranks, f"{run.seconds:.1f}", f"{100 * run.accuracy:.1f}", f"{run.summed_bytes / 1e9:.1f}"]
        for ranks, run in outcomes.items()
    ]
    print_table(["Ranks", "Seconds", "Analogy %", "GB summed by each rank"], table)
    print("Targets: within 1.5 points of one rank, and two ranks 1.7x as fast.")
    most = max(outcomes)
    if 1 in outcomes and most > 1:
        print_estimate(outcomes[1], most, outcomes[most], tasks_per_round=16)


if __name__ == "__main__":
    main()
