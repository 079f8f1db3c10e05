"""Takes a folder's files out of the page cache, and nothing else's. Needs Linux 5.10."""

import ctypes
import os
import random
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


def stretches(folder: Path, pid: int) -> list[Stretch]:
    found = []
    for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
        addresses, _, offset, *_, file = line.split()
        if file.startswith(str(folder.resolve())):
            start, end = (int(address, 16) for address in addresses.split("-"))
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
    """Stands in for a container's limit: ten times a second, evicts at random down to `megabytes`.

    The kernel would choose better, by recency, and would allow no excess in between.
    """
    mapped = stretches(folder, pid)
    done = threading.Event()

    def trim() -> None:
        while (cached := cached_mb(folder)) > megabytes:
            page_out(pid, random.sample(mapped, 1 + int(len(mapped) * (1 - megabytes / cached))))

    def keep_trimming() -> None:
        while not done.wait(0.1):
            trim()

    trim()
    trimmer = threading.Thread(target=keep_trimming)
    trimmer.start()
    try:
        yield
    finally:
        done.set()
        trimmer.join()
