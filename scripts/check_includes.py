"""Checks that includes point one way, and that each source and header compiles alone.

The build compiles a folder's sources as one unit, where one file's includes hide what another
lacks. This parses each file by itself with Clang, which also checks the annotations of locks.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

# The other top folders that each may include.
BELOW = {
    "lib": set(),
    "client": set(),
    "trainer": {"lib"},
    "server": {"lib"},
    "cli": {"lib", "client", "trainer", "server"},
    "bench": {"lib", "client", "trainer", "server", "cli"},
    "tests": {"lib", "client", "trainer", "server", "cli"},
}
# Most of the time goes to parsing these, so files that include the same ones share that work.
SLOW_HEADER = re.compile(
    r"firth/(client|v1/space|v1/service)|CLI/|gmock/|absl/status/statusor|grpcpp/|boost/beast"
)
LEAST_SHARING = 3


@cache
def includes_of(path: str) -> list[str]:
    return re.findall(r'^#include ["<](.+?)[">]', Path(path).read_text(), re.MULTILINE)


def top_folder(path: str) -> str:
    return path.split("/")[0]


def wrong_way_includes(path: str) -> Iterator[str]:
    folder = top_folder(path)
    for included in includes_of(path):
        if ".." in Path(included).parts:
            yield f"{path}: include {included} by its path from the top of the tree"
        elif top_folder(included) in BELOW.keys() - BELOW[folder] - {folder}:
            yield f"{path}: {folder}/ may not include {included}"


def outside_headers(path: str) -> frozenset[str]:
    """The headers of libraries that a file includes, itself or through ours."""
    reached: set[str] = set()
    waiting = [path]
    while waiting:
        new = set(includes_of(waiting.pop())) - reached
        reached |= new
        waiting += filter(os.path.isfile, new)
    # Highway's headers are made to be read several times.
    return frozenset(h for h in reached if not os.path.isfile(h) and top_folder(h) != "hwy")


def build_flags(build: Path) -> list[str]:
    """Every include folder and definition of the build."""
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        for word in shlex.split(entry["command"].replace(" -isystem ", " -isystem")):
            if word.startswith(("-I", "-isystem", "-D", "-std=")):
                flags[word.split("=")[0]] = word
    return [*flags.values(), "-DHWY_COMPILE_ONLY_STATIC"]


def run_compiler(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return "" if done.returncode == 0 else done.stderr or f"{command[-1]}: the compiler died"


def compile_alone(paths: list[str], compiler: list[str], scratch: Path) -> list[str]:
    # A header that is the first thing in a source is checked with it.
    covered = {h for path in paths if path.endswith(".cc") for h in includes_of(path)[:1]}
    groups = defaultdict(list)
    for path in sorted(set(paths) - covered):
        slow = filter(None, map(SLOW_HEADER.match, outside_headers(path)))
        groups[frozenset(match[0] for match in slow)].append(path)
    precompile, parse = [], []
    for number, group in enumerate(groups.values()):
        shared = []
        if len(group) >= LEAST_SHARING:
            # It has only what every file of the group includes anyway, so it hides nothing.
            common = frozenset.intersection(*map(outside_headers, group))
            header = scratch / f"{number}.h"
            header.write_text("".join(f"#include <{name}>\n" for name in sorted(common)))
            options = ["-fpch-instantiate-templates", "-o", f"{header}.pch"]
            precompile.append([*compiler, *options, "-xc++-header", str(header)])
            shared = ["-include-pch", f"{header}.pch"]
        parse += [[*compiler, *shared, "-fsyntax-only", "-xc++", path] for path in group]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        errors = list(filter(None, pool.map(run_compiler, precompile)))
        return errors or list(filter(None, pool.map(run_compiler, parse)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", help="files or folders, from the top of the tree [all]")
    parser.add_argument("--build", type=Path, default="build", help="a finished build [build]")
    parser.add_argument("--compiler", default="clang++-19")
    args = parser.parse_args()
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", *args.paths]
    listed = subprocess.check_output(listing, text=True).splitlines()
    paths = [path for path in listed if path.endswith((".cc", ".h")) and os.path.isfile(path)]
    if not paths:
        parser.error("there is no source or header there")
    errors = [error for path in paths for error in wrong_way_includes(path)]
    warnings = ["-Wno-everything", "-Werror=thread-safety", "-ferror-limit=3"]
    compiler = [args.compiler, *build_flags(args.build), *warnings]
    with tempfile.TemporaryDirectory() as scratch:
        errors += compile_alone(paths, compiler, Path(scratch))
    sys.exit("\n".join(errors) or None)


if __name__ == "__main__":
    main()
