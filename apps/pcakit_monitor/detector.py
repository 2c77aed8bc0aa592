"""What healthy behaviour looks like, and the limits on departing from it.

Two detectors work on all columns together. *Innovation* is the surprise of a row given the one before,
and catches sudden change. *Level* is the distance of the recent mean, and catches small lasting change.
Columns that drift enter both as differences, and have guards of their own.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcakit.arrays import Array
from pcakit.diagnostics.folds import contiguous_folds, held_out
from pcakit.diagnostics.limits import cross_validated, t2_and_spe
from pcakit.linalg import Basis, decompose
from pcakit_monitor.filters import held, lagged, smoothed, streaks

MIN_ROWS = 30
FOLDS = 10
DRIFT_LAG, DRIFT_CORRELATION = 15, 0.5
"""A column that still remembers itself this well after this many rows has no level to return to."""
RIDGE = 100
INNOVATION_WEIGHT, LEVEL_WEIGHT = 0.5, 2 / 21
MARGINS = np.array([1.1, 2.4])
"""Over the held-out 99th percentiles. Levels wander more than a short baseline shows."""
VARIANCE_FLOOR = 1e-6
"""Of standardised columns. It lets an exact relation between columns be seen to break."""
JUMP_MARGIN, RANGE_MARGIN, FROZEN_MARGIN = 3, 6, 3
"""Times the largest step, held-out excursion and run of equal values in the baseline."""
LEAST_FROZEN = 20


@dataclass(frozen=True)
class Inputs:
    """Rows with drifting columns differenced: ``now``, the row ``before``, and their ``recent`` mean."""

    now: Array
    before: Array
    recent: Array

    def __getitem__(self, rows: Array) -> "Inputs":
        return Inputs(self.now[rows], self.before[rows], self.recent[rows])


@dataclass(frozen=True)
class Dynamics:
    """``now - mean`` is predicted by ``(before - mean) @ step``. The whiteners are (d, d)."""

    mean: Array
    step: Array
    innovation_whitener: Array
    level_whitener: Array

    def whitened(self, inputs: Inputs) -> tuple[Array, Array]:
        surprise = inputs.now - self.mean - (inputs.before - self.mean) @ self.step
        return surprise @ self.innovation_whitener, (
            inputs.recent - self.mean
        ) @ self.level_whitener


@dataclass(frozen=True)
class Detector:
    """``limits`` (4,) are on innovation, level, T2 and SPE. The other limits are (d,), and infinite
    where they do not apply. A constant column has a ``reach`` of next to nothing."""

    centre: Array
    drifting: Array
    dynamics: Dynamics
    classic: Basis
    limits: Array
    jump: Array
    reach: Array
    frozen: Array


def fit_detector(series: Sequence[Array]) -> tuple[Detector, Array]:
    """From unbroken stretches (n, d) of healthy rows. Also their held-out statistics over the limits."""
    if sum(map(len, series)) < MIN_ROWS:
        raise ValueError(f"A baseline needs {MIN_ROWS} rows.")
    centre = np.nanmedian(np.concatenate(series), axis=0)
    series = [held(part, centre) for part in series]
    x, drifting = np.concatenate(series), _drifting(series)
    steps = [part - lagged(part, part[0]) for part in series]
    inputs = _inputs(
        [np.where(drifting, step, part) for step, part in zip(steps, series, strict=True)]
    )
    folds = contiguous_folds(len(x), FOLDS)

    def statistics(test: Array) -> Array:
        innovation, level = (
            np.sum(w**2, axis=1) for w in _dynamics(inputs[~test]).whitened(inputs[test])
        )
        innovation = smoothed(innovation, INNOVATION_WEIGHT, x.shape[1])
        return np.column_stack([innovation, level, t2_and_spe(_classic(x[~test]), x[test])])

    unseen = cross_validated(statistics, folds)
    limits = np.maximum(np.quantile(unseen, 0.99, axis=0) * [*MARGINS, 1, 1], 1e-9)
    constant = np.ptp(x, axis=0) == 0
    excursion = np.max(
        [np.abs(x[test] - np.median(x[~test], axis=0)).max(axis=0) for test in held_out(folds)],
        axis=0,
    )
    longest = np.max([streaks(step == 0, 0).max(axis=0) for step in steps], axis=0)
    detector = Detector(
        centre=centre,
        drifting=drifting,
        dynamics=_dynamics(inputs),
        classic=_classic(x),
        limits=limits,
        jump=np.where(drifting, JUMP_MARGIN * np.abs(np.concatenate(steps)).max(axis=0), np.inf),
        reach=np.select(
            [constant, drifting], [1e-9 * np.abs(centre) + 1e-12, RANGE_MARGIN * excursion], np.inf
        ),
        frozen=np.where(
            longest > len(x) / 10, np.inf, np.maximum(FROZEN_MARGIN * longest, LEAST_FROZEN)
        ),
    )
    return detector, unseen / limits


def _drifting(series: Sequence[Array]) -> Array:
    centred = [part - part.mean(axis=0) for part in series]
    memory = sum(np.sum(part[DRIFT_LAG:] * part[:-DRIFT_LAG], axis=0) for part in centred)
    varies = np.any([np.ptp(part, axis=0) > 0 for part in series], axis=0)
    return np.asarray(
        varies & (memory > DRIFT_CORRELATION * sum(np.sum(part**2, axis=0) for part in centred))
    )


def _inputs(series: Sequence[Array]) -> Inputs:
    now = np.concatenate(series)
    mean = now.mean(axis=0)
    before = np.concatenate([lagged(part, mean) for part in series])
    return Inputs(
        now, before, np.concatenate([smoothed(part, LEVEL_WEIGHT, mean) for part in series])
    )


def _whitener(x: Array, varies: Array) -> Array:
    """A column that never varies is left to its own guard."""
    basis = decompose(x, scale=True).basis
    gains = (basis.variances + VARIANCE_FLOOR) ** -0.5 - VARIANCE_FLOOR**-0.5
    zca = basis.axes.T * gains @ basis.axes + VARIANCE_FLOOR**-0.5 * np.eye(x.shape[1])
    return np.asarray((varies / basis.scale)[:, None] * zca * varies)


def _dynamics(inputs: Inputs) -> Dynamics:
    mean, varies = inputs.now.mean(axis=0), np.ptp(inputs.now, axis=0) > 0
    whitener = _whitener(inputs.now, varies)
    before, now = (inputs.before - mean) @ whitener, inputs.now - mean
    step = whitener @ np.linalg.solve(before.T @ before + RIDGE * np.eye(len(mean)), before.T @ now)
    surprise = now - (inputs.before - mean) @ step
    return Dynamics(mean, step, _whitener(surprise, varies), _whitener(inputs.recent, varies))


def _classic(x: Array) -> Basis:
    """The textbook model: standardised, with 90% of the variance."""
    basis = decompose(x, 0.9, scale=True).basis
    return basis.leading(max(min(len(basis.axes), x.shape[1] - 1), 1))
