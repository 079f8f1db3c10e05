"""Overloads a server with h2load: first with the worst calls that are legal, then with five times
the searches that it can answer.

Run it with client/python on PYTHONPATH. STORE needs a large dense space, and one of the default
model, which composes words.
"""

import argparse
import json
import random
import re
import string
import struct
import subprocess
import tempfile
import time
import urllib.request
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from google.protobuf.json_format import ParseDict

from firth._messages import SERVICE, message_class
from measure import Record, Server, output_of, parser_for, print_table, serving, verdict

PROBE_TARGET_MS = 50


def metrics_of(server: Server) -> str:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://{server.http}/metrics") as reply:
        return str(reply.read().decode())


def outcomes(server: Server) -> Counter[tuple[str, str]]:
    """Calls so far, by method and code. h2load cannot see gRPC's status."""
    lines = re.findall(r'grpc_code="(\w+)",grpc_method="(\w+)".*} (\S+)', metrics_of(server))
    return Counter({(method, code): round(float(count)) for code, method, count in lines})


class Load:
    """Makes h2load's commands for one server."""

    def __init__(self, server: Server, folder: Path, seconds: int) -> None:
        self.server, self.folder, self.seconds = server, folder, seconds

    def file(self, contents: bytes = b"") -> Path:
        with tempfile.NamedTemporaryFile(dir=self.folder, delete=False) as file:
            file.write(contents)
        return Path(file.name)

    def raw_grpc(self, path: str, message: bytes, *flags: object) -> list[object]:
        body = self.file(struct.pack(">BI", 0, len(message)) + message)
        headers = ["-H", "content-type: application/grpc", "-H", "te: trailers"]
        url = f"http://{self.server.address}/{path}"
        return ["h2load", "-D", self.seconds, "-d", body, *headers, *flags, url]

    def grpc(self, method: str, request: Record, *flags: object) -> list[object]:
        message = ParseDict(request, message_class(f"{method}Request")())
        return self.raw_grpc(f"{SERVICE}/{method}", message.SerializeToString(), *flags)

    def get(self, path: str, *flags: object) -> list[object]:
        return ["h2load", "--h1", "-D", self.seconds, *flags, f"http://{self.server.http}/{path}"]

    def json(self, method: str, request: Record, *flags: object) -> list[object]:
        body = self.file(json.dumps(request).encode())
        return self.get(f"v1/{method}", "-d", body, "-H", "content-type: application/json", *flags)


@contextmanager
def running(commands: Sequence[Sequence[object]]) -> Iterator[None]:
    """Ends them afterwards: over HTTP/1.1, h2load runs past its time if it has to reconnect."""
    with ExitStack() as stack:
        for command in commands:
            process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
        yield


def worst_calls(load: Load, args: argparse.Namespace, words: list[str]) -> list[list[object]]:
    draw = random.Random(1)

    def made_up(count: int) -> list[str]:
        return ["".join(draw.choices(string.ascii_lowercase, k=7)) for _ in range(count)]

    dense, composing = {"space": args.space}, {"space": args.composing}
    vectors = {**dense, "words": words}
    long_texts = {**dense, "texts": [" ".join(draw.choices(words, k=200_000))[:999_000]] * 28}
    combination = {"combination": {"positive": [{"word": word} for word in made_up(1000)]}}
    products = [
        dict(zip("abc", draw.sample(words, 3), strict=True), method="METHOD_MULTIPLY")
        for _ in range(10_000)
    ]
    deep = [{"word": word, "k": 10_000} for word in words[:100]]
    tsne = {**dense, "most_frequent": 5000, "projection": "PROJECTION_TSNE"}
    return [
        load.grpc("GetVectors", vectors, "-c", 10, "-m", 10),
        # These read their replies a byte at a time.
        load.grpc("GetVectors", vectors, "-c", 10, "-w", 1),
        load.json("GetVectors", vectors, "-c", 20),
        load.grpc("Embed", long_texts, "-c", 32),
        load.json("Embed", long_texts, "-c", 4),
        load.grpc("Embed", {**composing, "texts": [" ".join(made_up(124_000))]}, "-c", 2),
        load.grpc("BatchNeighbors", {**composing, "requests": [combination] * 250}, "-c", 2),
        load.grpc("BatchNeighbors", {**dense, "requests": deep}, "-c", 2),
        # Sixteen million empty items.
        load.raw_grpc(f"{SERVICE}/BatchNeighbors", b"\x12\x00" * 16_000_000, "-c", 1),
        load.grpc("BatchAnalogy", {**dense, "requests": products}, "-c", 2),
        load.grpc("Analogy", {**dense, **products[0]}, "-c", 2, "-m", 100),
        load.grpc("SimilarityMatrix", {**dense, "rows": words[:1000]}, "-c", 4),
        load.grpc("Cluster", {**dense, "clusters": 2000}, "-c", 2),
        load.grpc("Project", tsne, "-c", 2),
    ]


def worst_mix(args: argparse.Namespace, folder: Path, words: list[str]) -> None:
    with serving(args.firth, args.store, "--precompute", 0, *args.flag) as server:
        load = Load(server, folder, args.seconds)
        pair = {"space": args.space, "a": words[0], "b": words[1]}
        probes = {
            "Similarity, gRPC": load.grpc("Similarity", pair),
            "Similarity, HTTP": load.json("Similarity", pair),
            "health, gRPC": load.raw_grpc("grpc.health.v1.Health/Check", b""),
            "health, HTTP": load.get("healthz"),
        }
        logs = {name: load.file() for name in probes}
        commands = [[*probes[name], "--rps", 50, "--log-file", logs[name]] for name in probes]
        # The senders stand for other machines, and so should not take this one's cores.
        commands += [["nice", *command] for command in worst_calls(load, args, words)]
        budget = re.findall(r"^firth_memory_budget_bytes (\S+)", metrics_of(server), re.MULTILINE)
        # Mapped versions are the page cache's, so only anonymous memory counts.
        idle = peak = server.memory_mb("RssAnon")
        with running(commands):
            end = time.monotonic() + args.seconds + 2  # For the probes to write their logs.
            while time.monotonic() < end:
                peak = max(peak, server.memory_mb("RssAnon"))
                time.sleep(0.01)
        time.sleep(8)
        after = server.memory_mb("RssAnon")
        counts = +outcomes(server)
    print_table(["Method", "Code", "Calls"], [[*key, counts[key]] for key in sorted(counts)])
    allowed = idle + float(budget[0]) / 1e6
    print(
        f"Memory: {idle:.0f} MB idle, {peak:.0f} at the peak and {after:.0f} afterwards "
        f"(target at most {allowed:.0f}: {'met' if peak <= allowed else 'MISSED'})"
    )
    rows = []
    for name, log in logs.items():
        calls = [line.split() for line in log.read_text().splitlines()]
        times = sorted(int(call[2]) / 1000 for call in calls)
        failed = sum(call[1] != "200" for call in calls)
        p50, p99 = times[len(times) // 2], times[len(times) * 99 // 100]
        met = "met" if p99 < PROBE_TARGET_MS and failed == 0 else "MISSED"
        rows.append([name, len(calls), failed, f"{p50:.1f}", f"{p99:.1f}", met])
    print_table(["Another client's", "Calls", "Failed", "p50 ms", "p99 ms", "Under 50 ms"], rows)


def five_times(args: argparse.Namespace, folder: Path, words: list[str]) -> None:
    """The server has one core and h2load another."""
    with serving(args.firth, args.store, "--precompute", 0, core=0) as server:
        load = Load(server, folder, args.seconds // 3)
        analogy = {"space": args.space, **dict(zip("abc", words[100:], strict=False))}

        def rates(*flags: object) -> tuple[float, float]:
            """Calls answered and refused each second."""
            before = outcomes(server)
            output_of("taskset", "-c", 1, *load.grpc("Analogy", analogy, *flags))
            calls = outcomes(server) - before
            time.sleep(1)
            answered, refused = calls["Analogy", "OK"], calls["Analogy", "ResourceExhausted"]
            return answered / load.seconds, refused / load.seconds

        peak = max(rates("-c", 4, "-m", streams)[0] for streams in (16, 64))
        answered, refused = rates("-c", 16, "-m", 4096, "--rps", 5 * peak / 16)
    print(f"Analogies a second: {peak:.0f} at the peak; {answered:.0f}, with {refused:.0f} refused")
    print(f"Useful throughput at 5x overload: {verdict(answered / peak, 0.9)}")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("store", type=Path, metavar="STORE")
    parser.add_argument("--space", default="real")
    parser.add_argument("--composing", default="wiki")
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--flag", action="append", default=[], help="for the server of the mix")
    parts = {"mix": worst_mix, "overload": five_times}
    parser.add_argument("--only", choices=parts)
    args = parser.parse_args()
    listing = output_of(args.firth, "words", args.space, "-k", 10_000, "--store", args.store)
    words = [line.split("\t")[0] for line in listing.splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        for name, part in parts.items():
            if args.only in (None, name):
                part(args, Path(folder), words)


if __name__ == "__main__":
    main()
