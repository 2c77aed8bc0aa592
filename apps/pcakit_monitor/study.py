"""Fitting on the baseline, scoring the rest, and merging alarms into episodes."""

from dataclasses import dataclass, replace

import numpy as np

from pcakit.arrays import Array
from pcakit.diagnostics.limits import t2_and_spe
from pcakit_monitor.detector import fit_detector
from pcakit_monitor.filters import held
from pcakit_monitor.model import Follower, Framing, MonitorModel, Readings, by_entity
from pcakit_monitor.scoring import CAUSES
from pcakit_monitor.structure import fit_structure

PAUSE = 20
"""Usual steps between readings, beyond which the rows on either side are not neighbours."""
EPISODE_GAP = 10
"""Alarms at most this many rows apart are one episode."""


@dataclass(frozen=True)
class Episode:
    """``first`` and ``last`` index the readings. ``blame`` (d,) adds up to 1."""

    first: int
    last: int
    alarms: int
    peak: float
    cause: str
    blame: Array


@dataclass(frozen=True)
class Scored:
    """For each reading, over their limits: the ``ratios`` by cause, and ``classic`` T2 and SPE.

    They are NaN until an entity has a whole window, and held-out values within the baseline.
    """

    ratios: Array
    classic: Array
    episodes: list[Episode]
    window_ends: Array
    structure: Array

    @property
    def score(self) -> Array:
        return np.asarray(np.fmax.reduce(self.ratios, axis=1))


def healthy_series(
    readings: Readings, baseline: int, window: int
) -> tuple[Framing, list[tuple[Array, Array]]]:
    """How to frame these readings, and the baseline's stretches as (indices, features)."""
    steps = np.diff(readings.seconds[:baseline])
    pause = PAUSE * np.median(steps[steps > 0]) if (steps > 0).any() else np.inf
    framing = Framing(window, np.inf) if readings.columns.by else Framing(None, float(pause))
    return framing, [
        (own[rows], features)
        for own in by_entity(readings.entities[:baseline])
        for rows, features, _ in Follower(framing, readings.values.shape[1]).series(
            readings.values[own], readings.seconds[own]
        )
    ]


def fit_and_score(
    readings: Readings, baseline: int, framing: Framing, healthy: list[tuple[Array, Array]]
) -> tuple[MonitorModel, Scored]:
    rows = np.concatenate([indices for indices, _ in healthy])
    detector, unseen = fit_detector([features for _, features in healthy])
    x = np.concatenate([held(features, detector.centre) for _, features in healthy])
    model = MonitorModel(readings.columns, framing, detector, fit_structure(x[np.argsort(rows)]))
    scored = score(model, readings, baseline)
    ratios, classic = scored.ratios.copy(), scored.classic.copy()
    ratios[rows], classic[rows] = (
        np.pad(unseen[:, :2], ((0, 0), (0, len(CAUSES) - 2))),
        unseen[:, 2:],
    )
    return model, replace(scored, ratios=ratios, classic=classic)


def score(model: MonitorModel, readings: Readings, baseline: int = 0) -> Scored:
    """Episodes are looked for after the first ``baseline`` rows."""
    count, detector, episodes = len(readings.values), model.detector, []
    ratios, x = (
        np.full((count, len(CAUSES)), np.nan),
        np.full((count, len(detector.centre)), np.nan),
    )
    blame = np.zeros(x.shape, np.float32)
    for own in by_entity(readings.entities):
        follower = Follower(model.framing, readings.values.shape[1])
        for rows, scores in follower.scores(detector, readings.values[own], readings.seconds[own]):
            ratios[own[rows]], x[own[rows]], blame[own[rows]] = (
                scores.ratios,
                scores.values,
                scores.blame,
            )
        alarms = np.flatnonzero((ratios[own].max(axis=1) > 1) & (own >= baseline))
        runs = np.split(own[alarms], np.flatnonzero(np.diff(alarms) > EPISODE_GAP) + 1)
        episodes += [_episode(run, ratios[run], blame[run]) for run in runs if len(run)]
    scored, classic = np.flatnonzero(np.isfinite(ratios[:, 0])), np.full((count, 2), np.nan)
    classic[scored] = t2_and_spe(detector.classic, x[scored]) / detector.limits[2:]
    ends, structure = model.structure.trace(x[scored])
    return Scored(
        ratios,
        classic,
        sorted(episodes, key=lambda episode: episode.first),
        scored[ends],
        structure,
    )


def _episode(rows: Array, ratios: Array, blame: Array) -> Episode:
    cause = CAUSES[np.bincount(ratios.argmax(axis=1)).argmax()]
    return Episode(
        int(rows[0]), int(rows[-1]), len(rows), float(ratios.max()), str(cause), blame.mean(axis=0)
    )
