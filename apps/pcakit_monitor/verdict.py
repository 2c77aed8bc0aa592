"""The scored readings in words and figures, and as the report shows them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from pcakit.app.contract import Figure, Outcome
from pcakit.arrays import Array
from pcakit.diagnostics.findings import Finding, counted, info, listed, warning
from pcakit_monitor.model import MonitorModel, Readings
from pcakit_monitor.structure import MEASURES
from pcakit_monitor.study import Episode, Scored

ROWS_PER_COLUMN = 5
MOSTLY_ALARMED = 0.5


@dataclass(frozen=True)
class Watched:
    """``axis`` is each reading's time, or its number if it has no date."""

    axis: Array
    times: Array
    entities: Array
    features: Array
    baseline: int
    faults: Array | None
    scored: Scored
    structure_limits: Array


def blamed(episode: Episode, features: Array) -> str:
    order = np.argsort(-episode.blame, kind="stable")[:3]
    return "; ".join(
        f"{features[j]} ({episode.blame[j]:.0%})"
        for j in order
        if episode.blame[j] >= episode.blame.max() / 5
    )


def judge(
    model: MonitorModel, readings: Readings, scored: Scored, baseline: int, findings: list[Finding]
) -> Outcome[Watched]:
    count, episodes = len(readings.values) - baseline, scored.episodes
    watched = slice(baseline, None) if count else slice(None)
    alarms, classic = scored.score[watched] > 1, (scored.classic[watched] > 1).any(axis=1)
    figures: dict[str, Any] = {
        "rows": count,
        "baseline": baseline,
        "episodes": len(episodes),
        "alarm_share": alarms.mean(),
    }
    note = f"classic T2 and SPE: {classic.mean():.1%}"
    if count:
        verdict = (
            f"{counted(len(episodes), 'episode')} of unusual behaviour in {counted(count, 'row')}."
        )
        if longest := max(episodes, key=lambda episode: episode.alarms, default=None):
            verdict += f" The longest starts at {readings.times[longest.first]}, led by {blamed(longest, model.features)}."
        headline = [
            Figure(f"{len(episodes):,}", "episodes"),
            Figure(f"{alarms.mean():.1%}", "of rows in alarm", note),
        ]
    else:
        verdict = f"Learnt healthy behaviour from all {baseline:,} rows. Score new ones with apply or watch."
        headline = [
            Figure(f"{baseline:,}", "healthy rows"),
            Figure(f"{alarms.mean():.1%}", "false alarms, held out", note),
        ]
    if count and readings.faults is not None:
        ours, theirs = (_accuracy(said, readings.faults[watched]) for said in (alarms, classic))
        figures |= ours | {"classic": theirs}
        for key, label in (
            ("detected", "of labelled fault rows caught"),
            ("false_alarms", "false alarms"),
        ):
            if np.isfinite(ours[key]):
                headline.append(Figure(f"{ours[key]:.1%}", label, f"classic: {theirs[key]:.1%}"))
    axis = readings.seconds * 1000 if readings.dated else np.arange(1, len(readings.values) + 1)
    axis = axis.astype("datetime64[ms]") if readings.dated else axis
    view = Watched(
        axis,
        readings.times,
        readings.entities,
        model.features,
        baseline,
        readings.faults,
        scored,
        model.structure.limits,
    )
    return Outcome(
        verdict, headline, figures, [*findings, *_doubts(model, readings, scored, baseline)], view
    )


def _accuracy(said: Array, truth: Array) -> dict[str, float]:
    def share(part: Array, whole: float) -> float:
        return float(part.sum() / whole) if whole else np.nan

    return {
        "detected": share(said & truth, truth.sum()),
        "false_alarms": share(said & ~truth, np.sum(~truth)),
        "f1": 2 * share(said & truth, said.sum() + truth.sum()),
    }


def _doubts(
    model: MonitorModel, readings: Readings, scored: Scored, baseline: int
) -> Iterator[Finding]:
    detector, features = model.detector, model.features
    if 0 < baseline < ROWS_PER_COLUMN * len(features):
        message = f"{baseline:,} healthy rows are few for {len(features):,} columns, so small faults will be missed. Add rows."
        yield warning("short-baseline", message)
    if baseline and (constant := np.isfinite(detector.reach) & ~detector.drifting).any():
        yield info(
            "constant-columns",
            f"Constant in the baseline, so any move is an alarm: {listed(features[constant])}.",
        )
    if len(pauses := np.flatnonzero(np.diff(readings.seconds) > model.framing.pause)):
        yield info(
            "time-gaps",
            f"Readings pause before {listed(readings.times[pauses + 1], 4)}. Scoring starts afresh there.",
        )
    if early := int(np.isnan(scored.score).sum()):
        yield info(
            "unscored-events",
            f"{counted(early, 'event')} came before their entity had a whole window, and have no score.",
        )
    if baseline < len(scored.score) and np.mean(scored.score[baseline:] > 1) > MOSTLY_ALARMED:
        yield warning(
            "mostly-in-alarm",
            "Most rows are in alarm. Either a fault lasts, or the process runs in a mode that the baseline lacks. "
            "If that mode is healthy, refit with it included.",
        )
    low, high = model.structure.limits
    outside = ((scored.structure < low) | (scored.structure > high)) & (
        scored.window_ends >= baseline
    )[:, None]
    if (lasting := outside.sum(axis=0) >= 3).any():
        since = readings.times[scored.window_ends[outside[:, lasting].any(axis=1)][0]]
        names = listed(MEASURES[j].split(" (")[0] for j in np.flatnonzero(lasting))
        yield warning(
            "structure-change",
            f"The columns move together differently, first by {since}: {names}. See the last charts.",
        )
