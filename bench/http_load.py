"""Loads a server's HTTP listener with wrk: known neighbours in JSON, and 5,000 keep-alive clients.

The server has one core and wrk another, unless --shared is given. With --baseline, an earlier
release takes turns with this one under the same load.
"""

import argparse
import json
import resource
import tempfile
from pathlib import Path
from statistics import median

from measure import Record, Server, output_of, parser_for, print_table, serving, verdict

WORDS = 2000
# Asks for each body of the file in turn, and ends with a line of JSON.
WRK_SCRIPT = """
local requests, sent = {}, 0
function init(args)
  for body in io.lines(args[1]) do
    table.insert(requests, wrk.format("POST", "/v1/Neighbors", nil, body))
  end
end
function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
function done(summary, latency)
  local e = summary.errors
  print(string.format('{"per_second": %f, "p99_ms": %f, "failed": %d}',
    summary.requests / summary.duration * 1e6, latency:percentile(99) / 1000,
    e.connect + e.read + e.write + e.status + e.timeout))
end
"""


def wrk(args: argparse.Namespace, folder: Path, server: Server, clients: int) -> Record:
    pinned = [] if args.shared else ["taskset", "-c", 1]
    load = ["wrk", "-t1", f"-c{clients}", f"-d{args.seconds}s", "-s", folder / "load.lua"]
    printed = output_of(*pinned, *load, f"http://{server.http}", "--", folder / "bodies")
    figures: Record = json.loads(printed.splitlines()[-1])
    return figures


def crowd(folder: Path, server: Server, clients: int) -> str:
    """wrk passes over a client that is never answered, so h2load counts each one's 20 replies."""
    (folder / "body").write_text((folder / "bodies").read_text().splitlines()[0])
    load = ["h2load", "--h1", "-c", clients, "-n", 20 * clients, "-N", 10, "-d", folder / "body"]
    printed = output_of(*load, f"http://{server.http}/v1/Neighbors").splitlines()
    return "\n".join(line for line in printed if line.startswith(("finished", "requests:")))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("vectors", type=Path, help="a file of vectors")
    parser.add_argument("--baseline", type=Path, help="the executable of firth 0.3")
    parser.add_argument("--seconds", type=int, default=4, help="for each load")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--shared", action="store_true", help="server and wrk share every core")
    args = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    releases = {"firth": args.firth} | ({"baseline": args.baseline} if args.baseline else {})
    core = None if args.shared else 0
    runs: dict[str, list[Record]] = {name: [] for name in releases}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, firth in releases.items():
            store = ("--store", folder / name)
            output_of(firth, "import", args.vectors, "--name", "real", *store)
            output_of(firth, "precompute", "real", "--words", WORDS, *store)
        listed = output_of(args.firth, "words", "real", "--store", folder / "firth").splitlines()
        bodies = [{"space": "real", "word": row.split("\t")[0], "k": 10} for row in listed[:WORDS]]
        (folder / "bodies").write_text("\n".join(map(json.dumps, bodies)))
        (folder / "load.lua").write_text(WRK_SCRIPT)
        for _ in range(args.rounds):
            for name, firth in releases.items():
                with serving(firth, folder / name, "--precompute", 0, core=core) as server:
                    runs[name].append(wrk(args, folder, server, 64))
        with serving(args.firth, folder / "firth", "--precompute", 0, core=core) as server:
            idle = server.memory_mb("VmRSS")
            print(f"5,000 clients:\n{crowd(folder, server, 5000)}")
            print(f"Memory: {idle:.0f} MB before, {server.memory_mb('VmRSS'):.0f} MB after")
            runs["firth, 5,000 clients"] = [wrk(args, folder, server, 5000)]
    rates = {name: median(run["per_second"] for run in own) for name, own in runs.items()}
    print_table(
        ["Server", "Calls/s", "Each round", "p99 ms", "Failed"],
        [
            [
                name,
                f"{rates[name]:.0f}",
                ", ".join(f"{run['per_second']:.0f}" for run in own),
                f"{median(run['p99_ms'] for run in own):.1f}",
                sum(run["failed"] for run in own),
            ]
            for name, own in runs.items()
        ],
    )
    if args.baseline:
        print(f"Against the baseline: {verdict(rates['firth'] / rates['baseline'], 2)}")


if __name__ == "__main__":
    main()
