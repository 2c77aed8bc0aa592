"""Guards on single columns, for the faults that the joint detectors cannot see."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcakit.arrays import Array
from pcakit.diagnostics.folds import held_out
from pcakit_monitor.filters import differences, streaks

JUMP_MARGIN, RANGE_MARGIN, FROZEN_MARGIN = 3, 6, 3
"""Times the largest step, held-out excursion and run of equal values in the baseline."""
LEAST_FROZEN = 20
"""Rows. A coarse sensor repeats itself for fewer by chance."""
RESTING_SHARE = 0.1
"""A column that rests for this much of the baseline, as a set point does, cannot be called frozen."""
WANDER_MARGIN = 4
"""Deviations of a random walk. A column that moves further was not carried there by its drift."""
SETTLED = 20
"""Rows back at its old level after which a column's jump is forgotten."""
CEILING = 100
"""On a guard's ratio, which for a constant column would be astronomical."""


@dataclass(frozen=True)
class Guards:
    """Limits (d,) on a step, on the distance from the centre and on a run of equal values, infinite
    where they do not apply. ``pace`` is the deviation of a healthy step."""

    jump: Array
    reach: Array
    frozen: Array
    pace: Array


@dataclass
class _Offset:
    """A column jumped by ``size`` from ``level``, ``age`` rows ago."""

    level: float
    size: float
    age: int = 0
    rows_back: int = 0


def fit_guards(series: Sequence[Array], drifting: Array, folds: Array, can_freeze: bool) -> Guards:
    x, steps = np.concatenate(series), [differences(part) for part in series]
    excursions = [np.abs(x[test] - np.median(x[~test], axis=0)) for test in held_out(folds)]
    reach = np.where(drifting, RANGE_MARGIN * np.concatenate(excursions).max(axis=0), np.inf)
    rounding = 1e-9 * np.abs(x[0]) + 1e-12
    longest = np.max([streaks(step == 0, 0).max(axis=0) for step in steps], axis=0)
    restless = can_freeze & (longest <= RESTING_SHARE * len(x))
    every_step = np.concatenate(steps)
    return Guards(
        jump=np.where(drifting, JUMP_MARGIN * np.abs(every_step).max(axis=0), np.inf),
        reach=np.where(np.ptp(x, axis=0) == 0, rounding, reach),
        frozen=np.where(restless, np.maximum(FROZEN_MARGIN * longest, LEAST_FROZEN), np.inf),
        pace=every_step.std(axis=0),
    )


class Sentry:
    """Keeps the guards over one unbroken series."""

    def __init__(self, guards: Guards) -> None:
        self._guards = guards
        self._unchanged = np.zeros(len(guards.jump), int)
        self._offsets: dict[int, _Offset] = {}

    def ratios(self, centred: Array, steps: Array) -> Array:
        """Offset, range and freezing (3, n, d) over their limits, or 0 within them."""
        unchanged = streaks(steps == 0, self._unchanged)
        self._unchanged = unchanged[-1].copy()
        offset = self._offset_ratios(centred, steps)
        distance = np.abs(centred) / self._guards.reach
        ratios = np.stack([offset, distance, unchanged / self._guards.frozen])
        return np.where(ratios > 1, np.minimum(ratios, CEILING), 0)

    def _offset_ratios(self, x: Array, steps: Array) -> Array:
        jumped, ratios = np.abs(steps) > self._guards.jump, np.zeros_like(x)
        for column in {*self._offsets, *np.flatnonzero(jumped.any(axis=0)).tolist()}:
            rows = zip(x[:, column].tolist(), steps[:, column].tolist(), strict=True)
            ratios[:, column] = [self._follow(column, value, step) for value, step in rows]
        return ratios

    def _follow(self, column: int, value: float, step: float) -> float:
        """An offset lasts until the column jumps back, or returns further than drift explains."""
        jump, offset = float(self._guards.jump[column]), self._offsets.get(column)
        if offset is None:
            if abs(step) <= jump:
                return 0
            self._offsets[column] = _Offset(value - step, step)
            return abs(step) / jump
        offset.age += 1
        if abs(step) > jump / 2:
            offset.size += step
        is_back = abs(value - offset.level) < abs(offset.size) / 2
        recovered = is_back and abs(offset.size) / 2 > self._wander(column, offset.age)
        offset.rows_back = offset.rows_back + 1 if recovered else 0
        if abs(offset.size) < jump / 2 or offset.rows_back > SETTLED:
            del self._offsets[column]
            return 0
        return 0 if recovered else 2 * abs(offset.size) / jump

    def _wander(self, column: int, rows: int) -> float:
        """How far a healthy column may drift in so many rows."""
        walk = WANDER_MARGIN * self._guards.pace.item(column) * rows**0.5
        return float(min(walk, 2 * self._guards.reach.item(column) / RANGE_MARGIN))
