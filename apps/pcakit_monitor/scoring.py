"""Scoring a stream. However it is cut into batches, each row gets the same verdict."""

from dataclasses import dataclass

import numpy as np

from pcakit.arrays import Array
from pcakit_monitor.detector import INNOVATION_WEIGHT, LEVEL_WEIGHT, Detector, Inputs
from pcakit_monitor.filters import held, lagged, smoothed, streaks

CAUSES = np.array(["sudden change", "shifted level", "lasting offset", "out of range", "frozen"])
SETTLED = 20
"""Rows back at its old level after which a column's jump is forgotten."""


@dataclass(frozen=True)
class Scores:
    """``ratios`` (n, causes) alarm above 1. ``blame`` (n, d) shares each row's top ratio among columns."""

    values: Array
    ratios: Array
    blame: Array

    @property
    def alarms(self) -> Array:
        return np.asarray(self.ratios.max(axis=1) > 1)


class Stream:
    """One unbroken series of rows. It remembers a few numbers for each column."""

    def __init__(self, detector: Detector) -> None:
        self._detector, width = detector, len(detector.centre)
        self._last = np.full(width, np.nan)
        self._input = self._recent = detector.dynamics.mean
        self._innovation = float(np.isinf(detector.reach).sum() + detector.drifting.sum())
        self._unchanged = np.zeros(width, int)
        self._jumps: dict[
            int, tuple[float, float, int]
        ] = {}  # column -> old level, size, rows back

    def score(self, rows: Array) -> Scores:
        detector, dynamics = self._detector, self._detector.dynamics
        known = held(rows, self._last)
        steps = np.nan_to_num(known - lagged(known, self._last))
        x = np.where(np.isnan(known), detector.centre, known)
        now = np.where(detector.drifting, steps, x)
        inputs = Inputs(now, lagged(now, self._input), smoothed(now, LEVEL_WEIGHT, self._recent))
        surprise, level = dynamics.whitened(inputs)
        innovation = smoothed(np.sum(surprise**2, axis=1), INNOVATION_WEIGHT, self._innovation)
        unchanged = streaks(steps == 0, self._unchanged)
        guards = np.stack(
            [
                self._offsets(x, steps),
                np.abs(x - detector.centre) / detector.reach,
                unchanged / detector.frozen,
            ]
        )
        guards = np.where(
            guards > 1, np.minimum(guards, 100), 0
        )  # they are yes or no, and no trend
        self._last, self._input, self._recent = known[-1], now[-1], inputs.recent[-1]
        self._innovation, self._unchanged = innovation[-1], unchanged[-1]
        joint = np.column_stack([innovation, np.sum(level**2, axis=1)]) / detector.limits[:2]
        ratios = np.hstack([joint, guards.max(axis=2).T])
        faults = [
            _faults(surprise, dynamics.innovation_whitener),
            _faults(level, dynamics.level_whitener),
        ]
        blame = np.concatenate([faults, guards])[ratios.argmax(axis=1), np.arange(len(x))]
        return Scores(x, ratios, blame / np.maximum(blame.sum(axis=1, keepdims=True), 1e-300))

    def _offsets(self, x: Array, steps: Array) -> Array:
        """After a jump, how far a drifting column stays from its old level, over half that jump."""
        jumped, ratios = np.abs(steps) > self._detector.jump, np.zeros_like(x)
        for column in {*self._jumps, *np.flatnonzero(jumped.any(axis=0)).tolist()}:
            jump = self._jumps.pop(column, None)
            for row, (value, step) in enumerate(zip(x[:, column], steps[:, column], strict=True)):
                if jump is None and jumped[row, column]:
                    jump = value - step, abs(step), 0
                if jump is not None:
                    level, size, back = jump
                    ratios[row, column] = ratio = 2 * abs(value - level) / size
                    jump = (level, size, 0 if ratio > 1 else back + 1) if back < SETTLED else None
            if jump is not None:
                self._jumps[column] = jump
        return ratios


def _faults(whitened: Array, whitener: Array) -> Array:
    """How much of the distance would go if each column alone were corrected (Alcala and Qin, 2009)."""
    return np.asarray(
        (whitened @ whitener.T) ** 2 / np.maximum(np.sum(whitener**2, axis=1), 1e-300)
    )
