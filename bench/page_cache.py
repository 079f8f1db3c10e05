"""Takes a folder's files out of the page cache, and nothing else's. Needs Linux 5.10."""

import ctypes
import os
import random
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from measure import output_of

PROCESS_MADVISE = 440
MADV_PAGEOUT = 21
STRETCH = 2 << 20


class Stretch(NamedTuple):
    """Bytes of a file, and where a process has mapped them."""

    file: str
    offset: int
    address: int
    size: int


def stretches(folder: Path, pid: int, flag: str = "rd") -> list[Stretch]:
    """Of the mappings that have `flag`: "rd" for all, and "rr" for those read a row at a time."""
    found = []
    smaps = Path(f"/proc/{pid}/smaps").read_text()
    mapping = r"^(\w+)-(\w+) \S+ (\w+) \S+ \d+ *([^\n]*)\n.*?^VmFlags:([^\n]*)"
    for first, last, offset, file, flags in re.findall(mapping, smaps, re.MULTILINE | re.DOTALL):
        if file.startswith(str(folder.resolve())) and flag in flags.split():
            start, end = int(first, 16), int(last, 16)
            found += [
                Stretch(file, int(offset, 16) + at - start, at, min(STRETCH, end - at))
                for at in range(start, end, STRETCH)
            ]
    return found


def drop(file: str | Path, offset: int = 0, size: int = 0) -> None:
    """Drops what no process has mapped."""
    with Path(file).open("rb") as opened:
        os.posix_fadvise(opened.fileno(), offset, size, os.POSIX_FADV_DONTNEED)


def page_out(pid: int, chosen: list[Stretch]) -> None:
    process = os.pidfd_open(pid)
    libc = ctypes.CDLL(None, use_errno=True)
    for stretch in chosen:
        span = (ctypes.c_size_t * 2)(stretch.address, stretch.size)
        if libc.syscall(PROCESS_MADVISE, process, span, 1, MADV_PAGEOUT, 0) < 0:
            raise OSError(ctypes.get_errno(), "process_madvise, which needs CAP_SYS_NICE")
        drop(stretch.file, stretch.offset, stretch.size)
    os.close(process)


def cached_mb(folder: Path) -> float:
    sizes = output_of("fincore", "-bno", "RES", *folder.rglob("*.sst"))
    return sum(map(int, sizes.split())) / 1e6


def evict(folder: Path, pid: int | None = None) -> None:
    """Evicts the folder's tables, even the pages that the process `pid` has mapped."""
    if pid is not None:
        page_out(pid, stretches(folder, pid))
    for file in folder.rglob("*.sst"):
        drop(file)


@contextmanager
def held_to(megabytes: float, folder: Path, pid: int) -> Iterator[None]:
    """Stands in for a container's limit: twice a second, evicts rows down to `megabytes`.

    The codes stay, as what every search reads would. The kernel would choose rows by recency and
    not at random, and would allow no excess in between.
    """
    mapped = stretches(folder, pid, "rr")
    done = threading.Event()

    def trim() -> None:
        while (cached := cached_mb(folder)) > megabytes:
            page_out(pid, random.sample(mapped, 1 + int(len(mapped) * (1 - megabytes / cached))))

    def keep_trimming() -> None:
        while not done.wait(0.5):
            trim()

    trim()
    trimmer = threading.Thread(target=keep_trimming)
    trimmer.start()
    try:
        yield
    finally:
        done.set()
        trimmer.join()
