"""Times whole processes and keeps the results of a benchmark."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Record = dict[str, Any]


@dataclass(frozen=True)
class Step:
    """One process, with the files that stand in for its standard input and output."""

    command: Sequence[object]
    stdin: Path | None = None
    stdout: Path | None = None


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float


def run(steps: Sequence[Step]) -> Cost:
    """Runs the steps in order: their total wall time and the largest peak of resident memory."""
    seconds = peak_mb = 0.0
    for step in steps:
        with (
            tempfile.NamedTemporaryFile("r") as usage,
            (step.stdin or Path("/dev/null")).open("rb") as stdin,
            (step.stdout or Path("/dev/null")).open("wb") as stdout,
        ):
            # GNU time is a small parent, so the peak does not include this interpreter's pages.
            command = ["/usr/bin/time", "-f", "%M", "-o", usage.name, *map(str, step.command)]
            start = time.perf_counter()
            done = subprocess.run(
                command, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE, check=False
            )
            seconds += time.perf_counter() - start
            if done.returncode != 0:
                sys.exit(
                    f"{step.command[0]} failed:\n{done.stderr[-2000:].decode(errors='replace')}"
                )
            peak_mb = max(peak_mb, int(usage.read()) * 1024 / 1e6)
    return Cost(seconds, peak_mb)


def output_of(*command: object) -> str:
    return subprocess.run(
        list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def append_record(path: Path, record: Record) -> None:
    with path.open("a") as results:
        results.write(json.dumps(record) + "\n")


def read_records(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Prints a Markdown table."""
    for cells in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def verdict(ratio: float, target: float) -> str:
    return f"{ratio:.2f}x (target {target:g}x: {'met' if ratio >= target else 'MISSED'})"


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--firth", type=Path, default=Path("build/firth"))
    return parser


@dataclass(frozen=True)
class Server:
    address: str
    http: str
    pid: int

    def memory_mb(self, field: str = "VmHWM") -> float:
        """The peak of resident memory, or with "VmRSS" its size now."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6


@contextmanager
def serving(firth: Path, store: Path, *flags: object, core: int | None = None) -> Iterator[Server]:
    """A server on loopback, held to one `core` if that is given."""
    pinned = [] if core is None else ["taskset", "-c", core]
    command = [*pinned, firth, "serve", "--store", store, "--listen", ":0", "--http", ":0", *flags]
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as process:
        try:
            events = map(json.loads, process.stderr or [])
            event = next(event for event in events if event["event"] == "listening")
            yield Server(event["address"], event["http"], process.pid)
        finally:
            process.kill()
