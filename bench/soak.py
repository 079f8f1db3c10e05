"""Keeps a server under mixed calls, vanishing clients, new versions and rotating tokens.

Every answer is checked against NumPy, for the version that the reply names. Run it with
client/python on PYTHONPATH. It fails if an answer was wrong, or if something was not given back.
"""

import contextlib
import functools
import http.client
import json
import random
import socket
import struct
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import grpc
import numpy as np
from google.protobuf.json_format import MessageToDict, ParseDict
from numpy.typing import NDArray

from firth._messages import SERVICE, message_class
from measure import Record, Server, output_of, parser_for, print_table, serving

WORDS, DIMENSION = 10_000, 48
TOKENS_AT_ONCE = 3
# Sends a method's request with a token, and gives the status's name and the reply as JSON has it.
Transport = Callable[[str, Record, str], tuple[str, Record]]
# A method, its request, and the check of its reply against a version's vectors.
Question = tuple[str, Record, Callable[[Record, NDArray[np.float32]], bool]]


@functools.lru_cache(maxsize=8)
def vectors_of(version: int) -> NDArray[np.float32]:
    vectors = np.random.default_rng(version).standard_normal((WORDS, DIMENSION), np.float32)
    unit: NDArray[np.float32] = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return unit


def neighbors_are_right(reply: Record, row: int, vectors: NDArray[np.float32]) -> bool:
    scores = np.einsum("ij,j", vectors, vectors[row])
    found = [int(scored["word"][1:]) for scored in reply["neighbors"]]
    stated = [scored["score"] for scored in reply["neighbors"]]
    best = np.sort(scores)[-2:-12:-1]
    return len(set(found)) == 10 and np.allclose([scores[found], stated], best, atol=1e-5)


def question(chooser: random.Random) -> Question:
    rows = chooser.sample(range(WORDS), chooser.choice([5, 50, 500]))
    words = [f"w{row}" for row in rows]
    kinds: list[Question] = [
        (
            "Similarity",
            {"a": words[0], "b": words[1]},
            lambda reply, v: bool(abs(reply["score"] - v[rows[0]] @ v[rows[1]]) < 1e-5),
        ),
        ("Neighbors", {"word": words[0]}, lambda reply, v: neighbors_are_right(reply, rows[0], v)),
        (
            "BatchNeighbors",
            {"requests": [{"word": word} for word in words[:20]]},
            lambda reply, v: all(
                neighbors_are_right(result["response"], row, v)
                for result, row in zip(reply["results"], rows[:20], strict=True)
            ),
        ),
        (
            "GetVectors",
            {"words": words},
            lambda reply, v: np.allclose(
                [r["vector"]["values"] for r in reply["results"]], v[rows]
            ),
        ),
        (
            "Cluster",
            {"words": {"words": words}, "clusters": 3},
            lambda reply, _: reply["words"] == words and set(reply["clusters"]) <= {0, 1, 2},
        ),
    ]
    method, request, check = chooser.choices(kinds, weights=[20, 20, 2, 2, 1])[0]
    return method, {"space": "soak", **request}, check


@contextlib.contextmanager
def over_http(server: Server) -> Iterator[Transport]:
    def send(method: str, request: Record, token: str) -> tuple[str, Record]:
        headers = {"Authorization": f"Bearer {token}"}
        connection.request("POST", f"/v1/{method}", json.dumps(request), headers)
        reply = json.load(connection.getresponse())
        return reply["error"]["type"] if "error" in reply else "OK", reply

    with contextlib.closing(http.client.HTTPConnection(server.http, timeout=90)) as connection:
        yield send


@contextlib.contextmanager
def over_grpc(server: Server, timeout: float = 90) -> Iterator[Transport]:
    def send(method: str, request: Record, token: str) -> tuple[str, Record]:
        encoded = ParseDict(request, message_class(f"{method}Request")()).SerializeToString()
        call = channel.unary_unary(f"/{SERVICE}/{method}")
        try:
            reply = call(encoded, timeout=timeout, metadata=[("authorization", f"Bearer {token}")])
        except grpc.RpcError as error:
            return error.code().name, {}
        return "OK", MessageToDict(message_class(f"{method}Response").FromString(reply))

    options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
    with grpc.insecure_channel(server.address, options) as channel:
        yield send


@dataclass(frozen=True)
class Holdings:
    """What an idle server holds."""

    private_mb: float
    descriptors: int
    reserved_bytes: float


class Soak:
    def __init__(self, firth: Path, folder: Path, pause: float) -> None:
        """Each caller rests for `pause` seconds after a call."""
        self.firth, self.folder, self.pause = firth, folder, pause
        self.events: list[str] = []
        self.wrong: list[str] = []
        self.version = 0
        self.oldest_token = 0  # The file has this one and the next two.
        self.token = "token0"
        self.publish()
        self.write_tokens()

    @contextlib.contextmanager
    def serving(self) -> Iterator[Server]:
        flags = ("--token-file", self.folder / "tokens", "--poll", 0.2, "--precompute", 500)
        with serving(self.firth, self.folder / "store", *flags, "--connection-age", 30) as server:
            yield server

    def publish(self) -> None:
        self.version += 1
        rows = (b"w%d %b" % (i, row.tobytes()) for i, row in enumerate(vectors_of(self.version)))
        (self.folder / "soak.bin").write_bytes(b"%d %d\n" % (WORDS, DIMENSION) + b"".join(rows))
        store = ("--store", self.folder / "store")
        output_of(self.firth, "import", self.folder / "soak.bin", "--name", "soak", *store)
        output_of(self.firth, "prune", "soak", "--keep", 3, *store)

    def write_tokens(self) -> None:
        numbers = range(self.oldest_token, self.oldest_token + TOKENS_AT_ONCE)
        (self.folder / "tokens.new").write_text("".join(f"token{n}\n" for n in numbers))
        (self.folder / "tokens.new").replace(self.folder / "tokens")

    def call(self, send: Transport, chooser: random.Random, stop: threading.Event) -> None:
        while not stop.wait(self.pause):
            method, request, check = question(chooser)
            token = self.token
            status, reply = send(method, request, token)
            if status == "OK" and check(reply, vectors_of(reply["space"]["version"])):
                self.events.append("right answers")
            elif status != "UNAUTHENTICATED" or int(token[5:]) >= self.oldest_token:
                self.wrong.append(f"{method}: {status} {reply}"[:500])

    def vanish(self, server: Server, chooser: random.Random, stop: threading.Event) -> None:
        """Leaves during a request, during its work, or with its reply unread."""
        calls: list[tuple[str, Record]] = [
            ("Cluster", {"space": "soak", "clusters": 100}),
            ("GetVectors", {"space": "soak", "words": ["w1"] * 3000}),
        ]
        while not stop.wait(10 * self.pause):
            method, request = chooser.choice(calls)
            self.events.append("vanished clients")
            if chooser.random() < 0.3:
                with over_grpc(server, timeout=0.02 * chooser.random()) as send:
                    send(method, request, self.token)
                continue
            body = json.dumps(request)
            head = f"POST /v1/{method} HTTP/1.1\r\nAuthorization: Bearer {self.token}\r\n"
            whole = f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode()
            host, port = chooser.choice([server.http] * 4 + [server.address]).split(":")
            with socket.create_connection((host, int(port))) as client:
                resets = chooser.random() < 0.5
                client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", resets, 0))
                with contextlib.suppress(ConnectionError):
                    client.sendall(whole[: chooser.randrange(2 * len(whole))])
                time.sleep(0.02 * chooser.random())

    def change(self, server: Server, period: float, stop: threading.Event) -> None:
        """Publishes a version and retires a token, and sees that both take effect."""
        probe = {"space": "soak", "a": "w0", "b": "w1"}
        while not stop.wait(period):
            self.publish()
            self.oldest_token += 1
            self.write_tokens()
            newest = f"token{self.oldest_token + TOKENS_AT_ONCE - 1}"
            with over_http(server) as by_http, over_grpc(server) as by_grpc:

                def in_effect(token: str = newest) -> bool:
                    reply = by_http("Similarity", probe, token)[1]
                    return bool(reply.get("space", {}).get("version") == self.version)

                if not eventually(in_effect):
                    self.wrong.append(f"version {self.version} or {newest} never took effect")
                self.token = newest
                for send in (by_http, by_grpc):
                    if send("Similarity", probe, f"token{self.oldest_token - 1}")[0] == "OK":
                        self.wrong.append("a retired token was accepted")
            self.events.append("versions and token rotations")

    def run(self, server: Server, seconds: float, seed: int) -> None:
        stop = threading.Event()
        with contextlib.ExitStack() as stack, ThreadPoolExecutor(6) as pool:
            sends = [stack.enter_context(over(server)) for over in (over_http, over_grpc) * 2]
            choosers = [random.Random(10 * seed + number) for number in range(5)]
            tasks = [pool.submit(self.call, send, choosers.pop(), stop) for send in sends]
            tasks.append(pool.submit(self.vanish, server, choosers.pop(), stop))
            tasks.append(pool.submit(self.change, server, min(10, seconds / 10), stop))
            time.sleep(seconds)
            stop.set()
        for task in tasks:
            task.result()

    def holdings(self, server: Server) -> Holdings:
        with contextlib.closing(http.client.HTTPConnection(server.http)) as connection:
            connection.request("GET", "/metrics", headers={"Authorization": f"Bearer {self.token}"})
            page = connection.getresponse().read().decode()
            return Holdings(
                server.memory_mb("RssAnon"),
                len(list(Path(f"/proc/{server.pid}/fd").iterdir())),
                float(page.split("\nfirth_memory_reserved_bytes ")[1].split()[0]),
            )

    def gives_back(self, server: Server, before: Holdings) -> bool:
        def given_back() -> bool:
            now = self.holdings(server)
            return now.descriptors <= before.descriptors and now.reserved_bytes == 0

        return eventually(given_back)


def eventually(condition: Callable[[], bool]) -> bool:
    """Polls for up to a minute."""
    end = time.monotonic() + 60
    while not condition():
        if time.monotonic() > end:
            return False
        time.sleep(0.1)
    return True


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument(
        "--pause", type=float, default=0.04, help="seconds between a caller's calls"
    )
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        soak = Soak(args.firth, Path(folder), args.pause)
        with soak.serving() as server:
            time.sleep(3)
            marks = {"at the start": soak.holdings(server)}
            # The first part starts the server's threads and fills the allocator's caches.
            for part, share in (("after a tenth", 0.1), ("halfway", 0.4), ("at the end", 0.5)):
                soak.run(server, 60 * args.minutes * share, args.seed + len(marks))
                time.sleep(3)
                given_back = soak.gives_back(server, marks["at the start"])
                marks[part] = soak.holdings(server)
    print_table(
        ["Idle", "Private MB", "Descriptors", "Reserved bytes"],
        [[n, f"{h.private_mb:.1f}", h.descriptors, h.reserved_bytes] for n, h in marks.items()],
    )
    print(*(f"{count} {event}" for event, count in Counter(soak.events).items()), sep="\n")
    print(f"{len(soak.wrong)} wrong answers", *soak.wrong[:10], sep="\n")
    grown_mb = marks["at the end"].private_mb - marks["after a tenth"].private_mb
    sys.exit(bool(soak.wrong) or not given_back or grown_mb > 5)


if __name__ == "__main__":
    main()
