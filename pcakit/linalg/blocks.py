"""Working through a long axis in blocks, on as many threads as BLAS was given.

BLAS threads a thin product poorly and NumPy's subtraction not at all, so each thread takes its
own share of the blocks, with BLAS held to one thread meanwhile.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, reduce
from operator import iadd
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

T = TypeVar("T")
Item = TypeVar("Item")

BLOCK_ELEMENTS = 2**17
"""About a megabyte, so that a block is still in cache when it is multiplied."""

MAX_THREADS = 8
"""Each thread keeps its own partial result, and beyond this memory is the bottleneck."""

_blas_limit = threading.Lock()  # the limit is process-wide, so one caller at a time may set it


def spans(length: int, width: int, least: int = 1) -> list[slice]:
    """Slices of a long axis, for blocks ``width`` across and at least ``least`` long."""
    step = max(BLOCK_ELEMENTS // max(width, 1), least, 1)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def fold(
    work: Callable[[Item], T], items: Sequence[Item], combine: Callable[[T, T], T] = iadd
) -> T:
    """Combine ``work`` of every item, by default into a sum. The order is fixed."""

    def share(part: Sequence[Item]) -> T:
        with np.errstate(over="ignore", invalid="ignore"):  # callers check their results
            return reduce(combine, map(work, part))

    if len(items) < 2 or not _blas_limit.acquire(blocking=False):
        return share(items)
    try:
        parts = list(_shares(items, threads()))
        with _blas().limit(limits=1), ThreadPoolExecutor(len(parts)) as pool:
            others = [pool.submit(share, part) for part in parts[1:]]
            results = [share(parts[0]), *(future.result() for future in others)]
    finally:
        _blas_limit.release()
    with np.errstate(over="ignore", invalid="ignore"):
        return reduce(combine, results)


def each(work: Callable[[Item], None], items: Sequence[Item]) -> None:
    """Do ``work`` for every item, for its effect."""
    if items:
        fold(work, items, lambda *_: None)


def threads() -> int:
    return min([MAX_THREADS, *(pool["num_threads"] for pool in _blas().info())])


def _shares(items: Sequence[Item], most: int) -> Iterator[Sequence[Item]]:
    size = -(-len(items) // most)
    return (items[start : start + size] for start in range(0, len(items), size))


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
