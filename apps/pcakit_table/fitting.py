"""Fitting: screen the rows, fill the gaps, decompose, and choose how many components are real."""

from dataclasses import dataclass, replace

import numpy as np

from pcakit.arrays import Array
from pcakit.diagnostics.rank import RULES, leading_above, null_variances
from pcakit.diagnostics.robust import MAD, fit_robust
from pcakit.linalg import Basis, decompose
from pcakit.linalg.gaps import GapModel, fit_with_gaps
from pcakit_table.app import TableSettings
from pcakit_table.model import GROSS, Logarithm, Screen, TableModel, fill

SAMPLE_ROWS = 10_000
"""Enough to fit the screen and the model of the gaps, each of which is then applied to every row."""
MAX_HELPER_RANK = 15
MOST_OUTLIERS = 0.2
"""More gross outliers than this are a second population, and stay in the fit."""
LEAST_ORTHOGONAL_LIMIT = 0.5
"""In robust deviations. Where columns are almost exactly related, a rounding is no gross error."""


@dataclass(frozen=True)
class Fit:
    """``spectrum`` has every axis. ``everyone`` is the classical fit, if some rows were not ``used``."""

    model: TableModel
    filled: Array
    distances: Array
    used: Array
    spectrum: Basis
    null: Array
    rules: dict[str, int]
    everyone: Basis | None

    @property
    def gross(self) -> Array:
        return np.asarray(self.distances.max(axis=1) > GROSS)


def fit_table(values: Array, columns: Array, logarithm: Logarithm, settings: TableSettings) -> Fit:
    rng, x = np.random.default_rng(settings.seed), logarithm.of(values)
    screen = _screen(_sampled(x, rng), rng)
    distances = screen.distances(x)
    used = distances.max(axis=1) <= {"auto": GROSS, "classical": np.inf, "robust": 1}[settings.fit]
    if used.sum() < 3 or (settings.fit == "auto" and np.mean(~used) > MOST_OUTLIERS):
        used[:] = True
    used &= ~np.isnan(x).all(axis=1)
    sample = x[_sampled(np.flatnonzero(used), rng)]
    sample = np.where(np.isnan(sample).all(axis=0), screen.centre, sample)
    deviations = np.where((spread := np.nanstd(sample, axis=0)) > 0, spread, 1)
    gaps = _gap_model(sample / deviations, settings.seed)
    filled = fill(x, gaps, deviations)
    spectrum = decompose(filled if used.all() else filled[used], scale=settings.scale).basis
    # Filled cells agree with the model by construction, so the rank is judged without their help.
    judged = (
        spectrum if filled is x else decompose(_mean_filled(x[used]), scale=settings.scale).basis
    )
    null = null_variances(judged.variances @ judged.axes**2, judged.rows, settings.seed)
    rules = _rules(judged, null, settings.seed)
    rank = settings.components or max(rules["parallel analysis"], 1)
    model = TableModel(
        columns, logarithm, screen, deviations, gaps, spectrum.leading(max(rank, 2)), rank
    )
    everyone = (
        None if used.all() else decompose(filled, len(model.basis.axes), scale=settings.scale).basis
    )
    return Fit(
        model,
        filled,
        distances,
        used,
        spectrum,
        null / (judged.total_variance or 1),
        rules,
        everyone,
    )


def _sampled(rows: Array, rng: np.random.Generator) -> Array:
    return (
        rows
        if len(rows) <= SAMPLE_ROWS
        else rows[np.sort(rng.choice(len(rows), SAMPLE_ROWS, replace=False))]
    )


def _mean_filled(x: Array) -> Array:
    gaps = np.isnan(x)
    return np.where(gaps, np.nansum(x, axis=0) / np.maximum(np.sum(~gaps, axis=0), 1), x)


def _helper_rank(x: Array, seed: int) -> int:
    """For the screen and the gaps, which do better with a component too many than one too few."""
    found = RULES["parallel"](decompose(_mean_filled(x), scale=True).basis, seed)
    return max(min(found + 1, MAX_HELPER_RANK, x.shape[1] - 1, len(x) // 3), 1)


def _gap_model(x: Array, seed: int) -> GapModel:
    return fit_with_gaps(x, _helper_rank(x, seed), tolerance=1e-3)[0]


def _screen(x: Array, rng: np.random.Generator) -> Screen:
    centre = np.nanmedian(x, axis=0)
    spread = np.array(
        [
            _robust_spread(column[column == column] - middle)
            for column, middle in zip(x.T, centre, strict=True)
        ]
    )
    standard = (x - centre) / spread
    gaps = _gap_model(
        standard.clip(-4, 4), 0
    )  # clipped, so that a wild cell cannot bend the filling
    fit = fit_robust(gaps.filled(standard), gaps.loadings.shape[1], rng)
    return Screen(
        centre, spread, gaps, replace(fit, limits=np.maximum(fit.limits, LEAST_ORTHOGONAL_LIMIT))
    )


def _robust_spread(deviations: Array) -> float:
    """The MAD, or the central 80% if that is wider. A mostly constant column goes by its other values."""
    low, high = np.quantile(deviations, [0.1, 0.9])
    sizes = np.abs(deviations)
    if np.median(sizes) == 0:
        return float(np.median(sizes[sizes > 0])) if sizes.any() else 1.0
    return float(max(MAD * np.median(sizes), (high - low) / 2.563))


def _rules(basis: Basis, null: Array, seed: int) -> dict[str, int]:
    rules = {
        "parallel analysis": leading_above(basis.variances, null),
        "the elbow": RULES["elbow"](basis, seed),
        "Gavish and Donoho's threshold": RULES["gavish-donoho"](basis, seed),
        "above the mean variance (Kaiser)": int(np.sum(basis.shares > 1 / len(basis.mean))),
        "95% of the variance": min(
            int(np.searchsorted(basis.shares.cumsum(), 0.95)) + 1, len(basis.shares)
        ),
    }
    if basis.rows > len(basis.mean):
        rules["Minka's likelihood"] = RULES["mle"](basis, seed)
    return rules
