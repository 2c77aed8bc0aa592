"""Findings on the baseline, and on what was scored."""

from collections.abc import Iterator

import numpy as np

from pcakit.diagnostics.findings import Finding, counted, info, listed, warning
from pcakit_monitor.events import LEAST_EARLIER
from pcakit_monitor.model import MonitorModel, Readings
from pcakit_monitor.structure import NAMES
from pcakit_monitor.study import Scored

ROWS_PER_COLUMN = 5
"""With fewer, the covariance is so uncertain that the held-out limits are very wide."""
UNEVEN = 0.02
"""Of the limit. In an even baseline the median score is some ten times this."""
MOSTLY = 0.5
LASTING_WINDOWS = 3
"""Windows overlap, so one odd stretch takes a couple of them past a limit."""


def about_baseline(model: MonitorModel, scored: Scored) -> Iterator[Finding]:
    features, scaling, baseline = model.features, model.framing.scaling, scored.baseline
    usual = np.median(scored.score[:baseline])
    if not scaling and usual < UNEVEN and not model.detector.constant.all():
        yield warning(
            "uneven-baseline",
            f"Odd stretches of the baseline put the limit at over {1 / UNEVEN:.0f} times its usual "
            "score, so small faults will be missed. See the first chart, and leave them out.",
        )
    if baseline < ROWS_PER_COLUMN * len(features):
        yield warning(
            "short-baseline",
            f"{baseline:,} healthy rows are few for {len(features):,} columns, so small faults "
            "will be missed. Add rows.",
        )
    if names := listed(features[model.detector.constant]):
        message = f"Constant in the baseline, so any move is an alarm: {names}."
        yield info("constant-columns", message)
    if scaling and (names := listed(np.array(model.columns.sensors)[scaling.knee > 0])):
        yield info("log-scale", f"Taken on a log scale, for their long tails: {names}.")


def about_scores(model: MonitorModel, readings: Readings, scored: Scored) -> Iterator[Finding]:
    pauses = np.flatnonzero(np.diff(readings.seconds) > model.framing.pause)
    if times := listed(readings.times[pauses + 1], 4):
        yield info("time-gaps", f"Readings pause before {times}. Scoring starts afresh there.")
    watched = scored.score[scored.baseline :]
    if (scaling := model.framing.scaling) and (early := int(np.isnan(watched).sum())):
        finding = warning if early > MOSTLY * len(watched) else info
        yield finding(
            "unscored-events",
            f"No score for {counted(early, 'event')}, because an entity needs "
            f"{scaling.window + LEAST_EARLIER} first. A lower --window scores them sooner.",
        )
    if np.sum(watched > 1) > MOSTLY * len(watched):
        yield warning(
            "mostly-in-alarm",
            "Most rows are in alarm. Either a fault lasts, or the process runs in a mode that "
            "the baseline lacks. If that mode is healthy, refit with it included.",
        )
    yield from _about_structure(model, readings, scored)


def _about_structure(model: MonitorModel, readings: Readings, scored: Scored) -> Iterator[Finding]:
    low, high = model.structure.limits
    outside = (scored.structure < low) | (scored.structure > high)
    outside[scored.window_ends < scored.baseline] = False
    lasting = np.flatnonzero(outside.sum(axis=0) >= LASTING_WINDOWS)
    if len(lasting):
        first = scored.window_ends[outside[:, lasting].any(axis=1)][0]
        when = readings.times[first] if readings.columns.time else f"row {readings.rows[first]}"
        yield warning(
            "structure-change",
            f"The columns move together differently, first by {when}. See the charts "
            f"{listed(f'“{NAMES[j]}”' for j in lasting)}.",
        )
