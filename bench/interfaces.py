"""Times the same requests, small and large, through C++, Python and HTTP.

Run it with client/python on PYTHONPATH. Python's time includes making its arrays and lists; HTTP's
ends when the last byte of the reply has arrived.
"""

import http.client
import json
import random
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from google.protobuf.json_format import ParseDict

import firth
from firth._messages import message_class
from measure import Record, Step, output_of, parser_for, print_table, run, serving

Case = tuple[str, str, Record, Callable[[], object]]


def median_seconds(call: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return median(times)


def cases(vectors: firth.KeyedVectors, size: int) -> list[Case]:
    known = vectors.words(limit=20_000)
    chooser = random.Random(size)
    words = chooser.sample(known, size)
    texts = [" ".join(chooser.sample(known, 20)) for _ in words]
    rows = vectors[words[:100]]
    free = [{"vector": {"values": row.tolist()}} for row in rows]
    return [
        (
            f"neighbours of {len(rows)} vectors",
            "BatchNeighbors",
            {"requests": free},
            lambda: vectors.most_similar_batch(rows),
        ),
        (
            f"known neighbours of {size} words",
            "BatchNeighbors",
            {"requests": [{"word": word} for word in words]},
            lambda: vectors.most_similar_batch(words),
        ),
        (f"vectors of {size} words", "GetVectors", {"words": words}, lambda: vectors[words]),
        (f"{size} texts embedded", "Embed", {"texts": texts}, lambda: vectors.embed(texts)),
    ]


def post(connection: http.client.HTTPConnection, method: str, body: bytes, kind: str) -> None:
    connection.request("POST", f"/v1/{method}", body, {"Content-Type": f"application/{kind}"})
    reply = connection.getresponse()
    content = reply.read()
    if reply.status != 200:
        raise RuntimeError(content)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("vectors", type=Path, help="a file of vectors")
    args = parser.parse_args()
    table = []
    with tempfile.TemporaryDirectory() as scratch:
        run([Step([args.firth, "import", args.vectors, "--name", "real", "--store", scratch])])
        with serving(args.firth, Path(scratch), "--precompute", 0) as server:
            vectors = firth.KeyedVectors(server.address, "real")
            for size, repeats in ((1, 101), (1000, 9)):
                for name, method, fields, in_python in cases(vectors, size):
                    request = {"space": "real", **fields}
                    file = Path(scratch, "request.json")
                    file.write_text(json.dumps(request))
                    binary = ParseDict(
                        request, message_class(f"{method}Request")()
                    ).SerializeToString()
                    cpp = float(
                        output_of(
                            args.firth.parent / "bench/client_bench",
                            server.address,
                            method,
                            file,
                            repeats,
                        )
                    )
                    send = partial(post, http.client.HTTPConnection(server.http), method)
                    calls: list[Callable[[], object]] = [
                        in_python,
                        partial(send, file.read_bytes(), "json"),
                        partial(send, binary, "x-protobuf"),
                    ]
                    times = [median_seconds(call, repeats) for call in calls]
                    table.append(
                        [
                            name,
                            f"{1000 * cpp:.2f}",
                            *(f"{1000 * t:.2f} ({t / cpp:.1f}x)" for t in times),
                        ]
                    )
    print_table(["Request", "C++ ms", "Python ms", "HTTP JSON ms", "HTTP protobuf ms"], table)
    print("Target: a batch costs at most 1.5x what it does through C++.")


if __name__ == "__main__":
    main()
