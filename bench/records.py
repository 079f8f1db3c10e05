"""Reads the same documents in each format, against plain text.

Each run counts words with a window of one and two words kept, so nearly all its time is reading and
tokenising. The speed is that of the file's own bytes, and the ratio is plain text's time over the
format's. With --gigabytes, the documents are repeated up to that size to show the peak of memory.
"""

import csv
import html
import itertools
import json
import lzma
import os
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from measure import Cost, Step, parser_for, print_table, run, verdict

COUNTING = "--model count --window 1 --max-words 2 --memory 10"
Documents = Iterable[tuple[int, str]]


def write_text(path: Path, documents: Documents) -> None:
    with path.open("w") as out:
        out.writelines(" ".join(text.split()) + "\n" for _, text in documents)


def write_csv(path: Path, documents: Documents) -> None:
    with path.open("w", newline="") as out:
        csv.writer(out).writerows(itertools.chain([("id", "text")], documents))


def write_json_lines(path: Path, documents: Documents) -> None:
    with path.open("w") as out:
        out.writelines(json.dumps({"id": key, "text": text}) + "\n" for key, text in documents)


def write_json(path: Path, documents: Documents) -> None:
    with path.open("w") as out:
        for key, text in documents:
            out.write(("," if key else "[") + json.dumps({"id": key, "text": text}))
        out.write("]")


def write_html(path: Path, documents: Documents) -> None:
    path.mkdir()
    for key, text in documents:
        body = "".join(f"<p>{html.escape(line)}</p>\n" for line in text.splitlines() if line)
        (path / f"{key}.html").write_text(f"<!DOCTYPE html><title>Page</title><main>{body}</main>")


def write_markdown(path: Path, documents: Documents) -> None:
    path.mkdir()
    for key, text in documents:
        (path / f"{key}.md").write_text(f"# Page\n\n{text}\n")


def write_mediawiki(path: Path, documents: Documents) -> None:
    with path.open("w") as out:
        out.write("<mediawiki>\n")
        for key, text in documents:
            revision = f"<revision><text>{html.escape(text, quote=False)}</text></revision>"
            out.write(f"<page><title>Page</title><ns>0</ns><id>{key}</id>{revision}</page>\n")
        out.write("</mediawiki>\n")


def write_extracted(path: Path, documents: Documents) -> None:
    with path.open("w") as out:
        for key, text in documents:
            body = html.escape(text, quote=False)
            out.write(f'<doc id="{key}" url="" title="Page">\nPage\n\n{body}\n</doc>\n')


WRITERS: dict[str, Callable[[Path, Documents], None]] = {
    "text": write_text,
    "csv": write_csv,
    "jsonl": write_json_lines,
    "json": write_json,
    "html": write_html,
    "markdown": write_markdown,
    "mediawiki": write_mediawiki,
    "wikiextractor": write_extracted,
}


def size_of(path: Path) -> int:
    return sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("documents", type=Path, help="JSON Lines with a field text, in xz")
    parser.add_argument("--gigabytes", type=float, default=0.1, help="of text")
    parser.add_argument("--formats", nargs="+", choices=WRITERS, default=list(WRITERS))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=3, help="the fastest counts")
    args = parser.parse_args()
    with lzma.open(args.documents, "rt") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    count = round(args.gigabytes * 1e9 * len(texts) / sum(len(text.encode()) for text in texts))
    costs: dict[str, Cost] = {}
    table = []
    for name in args.formats:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, f"documents.{name}")
            WRITERS[name](path, zip(range(count), itertools.cycle(texts)))
            os.sync()
            flags = [*COUNTING.split(), "--threads", args.threads]
            train = Step(
                [args.firth, "train", path, "--name", "s", "--store", f"{scratch}/s", *flags]
            )
            cost = costs[name] = min(
                (run([train]) for _ in range(args.runs)), key=lambda c: c.seconds
            )
            ratio = verdict(costs["text"].seconds / cost.seconds, 0.5) if "text" in costs else ""
            speed = size_of(path) / 1e6 / cost.seconds
            table.append(
                [name, f"{cost.seconds:.2f}", f"{speed:.0f}", f"{cost.peak_mb:.0f}", ratio]
            )
    print_table(["Format", "Seconds", "MB/s", "Peak MB", "Against plain text"], table)


if __name__ == "__main__":
    main()
