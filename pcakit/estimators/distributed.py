"""Dask arrays: each chunk's moments are taken where it lives, and merged in a tree."""

from collections.abc import Callable
from functools import reduce
from operator import add
from typing import Any

from pcakit.arrays import Array
from pcakit.linalg import Moments
from pcakit.linalg.shift import precision_of

FAN_IN = 4
"""Moments merged by one task, which holds that many d x d matrices at once."""


def is_dask(x: object) -> bool:
    return hasattr(x, "to_delayed") and hasattr(x, "map_blocks")


def merged_moments(x: Any) -> Moments:
    from dask.delayed import delayed

    level = [delayed(_moments)(chunk) for chunk in _whole_rows(x).to_delayed().ravel()]
    while len(level) > 1:
        level = [delayed(_merged)(level[i : i + FAN_IN]) for i in range(0, len(level), FAN_IN)]
    moments: Moments | None = level[0].compute()
    if moments is None:
        raise ValueError("The Dask array has no rows.")
    return moments


def map_rows(function: Callable[[Array], Array], x: Any, width: int) -> Any:
    """A lazy Dask array of ``function`` of each chunk of rows, which gives ``width`` columns."""
    x = _whole_rows(x)
    return x.map_blocks(function, chunks=(x.chunks[0], (width,)), dtype=precision_of(x))


def _whole_rows(x: Any) -> Any:
    return x.rechunk({1: -1}) if x.numblocks[1] > 1 else x


def _moments(chunk: Array) -> Moments | None:
    return Moments.of(chunk) if chunk.shape[0] else None  # a filter can empty a chunk


def _merged(parts: list[Moments | None]) -> Moments | None:
    present = [part for part in parts if part]
    return reduce(add, present) if present else None
