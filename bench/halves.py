"""Scores stored spaces on each half of the evaluation sets, and on the whole.

The default model's settings were chosen on the first half: every other item, from the first.
"""

import json
import tempfile
from pathlib import Path

from measure import output_of, parser_for, print_table

RATINGS = {"WS-353": "ws353.tsv", "SimLex": "simlex999.txt", "MEN": "men.txt", "RW": "rw.txt"}
HALVES = {"first": slice(0, None, 2), "second": slice(1, None, 2), "whole": slice(None)}


def items_of(sets: Path, half: slice) -> dict[str, list[str]]:
    sections = (sets / "analogy" / "google-words.txt").read_text().split(": ")[1:]
    questions = [section.splitlines()[1:][half] for section in sections]
    semantic = [name for name, section in enumerate(sections) if not section.startswith("gram")]
    items = {
        "Analogy": [line for section in questions for line in section],
        "Semantic": [line for section in semantic for line in questions[section]],
    }
    for name, file in RATINGS.items():
        lines = (sets / "similarity" / file).read_text().splitlines()
        items[name] = [line for line in lines if not line.startswith("#")][half]
    return items


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("sets", type=Path, help="folder of evaluation sets")
    parser.add_argument("spaces", nargs="+", help="in the store that FIRTH_STORE names")
    args = parser.parse_args()
    table = []
    for space in args.spaces:
        for half, chosen in HALVES.items():
            table.append([space, half])
            for lines in items_of(args.sets, chosen).values():
                with tempfile.NamedTemporaryFile("w") as file:
                    print(*lines, sep="\n", file=file, flush=True)
                    flags = ["--analogy-most-frequent", 30_000, "--no-cosmul", "--json"]
                    reply = output_of(args.firth, "eval", space, file.name, *flags)
                table[-1].append(f"{json.loads(reply)['scores'][0]['value']:.3f}")
    print_table(["Space", "Half", "Analogy", "Semantic", *RATINGS], table)
    print("Targets for the default: 0.83, 0.75, 0.72, 0.38 and 0.75.")


if __name__ == "__main__":
    main()
