"""Scoring a stream. However it is cut into batches, each row gets the same verdict."""

from dataclasses import dataclass

import numpy as np

from pcakit.arrays import Array
from pcakit_monitor.detector import INNOVATION_WEIGHT, LEVEL_WEIGHT, Detector, Inputs
from pcakit_monitor.filters import held, lagged, smoothed
from pcakit_monitor.guards import Sentry

CAUSES = np.array(["sudden change", "shifted level", "lasting offset", "out of range", "frozen"])
TINY = 1e-300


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
        self._detector, self._sentry = detector, Sentry(detector.guards)
        self._last = np.full(len(detector.centre), np.nan)
        self._input = self._recent = detector.dynamics.mean
        self._innovation = float(np.sum(~detector.constant))  # its healthy mean

    def score(self, rows: Array) -> Scores:
        detector, dynamics = self._detector, self._detector.dynamics
        x, steps = self._filled(rows)
        surprise, level = dynamics.whitened(self._inputs(np.where(detector.drifting, steps, x)))
        innovation = smoothed(np.sum(surprise**2, axis=1), INNOVATION_WEIGHT, self._innovation)
        self._innovation = innovation[-1]

        joint = np.column_stack([innovation, np.sum(level**2, axis=1)]) / detector.limits[:2]
        guards = self._sentry.ratios(x - detector.centre, steps)
        ratios = np.hstack([joint, guards.max(axis=2).T])
        by_cause = [
            _contributions(surprise, dynamics.innovation_whitener),
            _contributions(level, dynamics.level_whitener),
            *guards,
        ]
        blame = np.array(by_cause)[ratios.argmax(axis=1), np.arange(len(x))]
        return Scores(x, ratios, blame / np.maximum(blame.sum(axis=1, keepdims=True), TINY))

    def _filled(self, rows: Array) -> tuple[Array, Array]:
        """Rows without gaps, and their steps. Until a column is first seen, it rests at its centre."""
        known = held(rows, self._last)
        steps = known - lagged(known, self._last)
        self._last = known[-1].copy()
        x = np.where(np.isnan(known), self._detector.centre, known)
        return x, np.where(np.isnan(steps), 0, steps)

    def _inputs(self, now: Array) -> Inputs:
        inputs = Inputs(now, lagged(now, self._input), smoothed(now, LEVEL_WEIGHT, self._recent))
        self._input, self._recent = now[-1].copy(), inputs.recent[-1].copy()
        return inputs


def _contributions(whitened: Array, whitener: Array) -> Array:
    """How much of the distance would go if each column alone were corrected (Alcala and Qin, 2009)."""
    gains = np.einsum("ij,ij->i", whitener, whitener)
    return np.asarray((whitened @ whitener.T) ** 2 / np.maximum(gains, TINY))
