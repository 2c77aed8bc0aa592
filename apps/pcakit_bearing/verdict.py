"""A study in words and figures."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pcakit.app.contract import Figure, Outcome
from pcakit.arrays import Array
from pcakit.diagnostics.findings import Finding, counted, info, listed, warning
from pcakit_bearing.assessment import MIN_BASELINE, STAGES
from pcakit_bearing.diagnosis import CLEAR_DB, LEAD_DB
from pcakit_bearing.history import History
from pcakit_bearing.records import time_in
from pcakit_bearing.rig import DEFECTS, PARTS
from pcakit_bearing.study import Study, Trend

SHORT_BASELINE = 40
DRIFTING = 1.25
"""RMS at the end of the baseline over that at its start."""
CLIPPED = 0.002
"""The share of samples at the limits. An unclipped signal reaches each extreme about once."""


def judge(history: History, study: Study, findings: list[Finding]) -> Outcome[Study]:
    figures: dict[str, Any] = {"snapshots": len(study.names), "channels": study.setup.channels}
    figures |= {"alarm_at": None, "alarm_channel": None, "stage": None, "defect": None}
    sentences, headline = [], []
    if study.trend:
        sentence, headline, facts = _degradation(study, study.trend)
        sentences, figures = [sentence], figures | facts
    if (diagnosis := study.diagnosis) and (lines := study.setup.rig.defect_frequencies) is not None:
        # A line without an alarm was there in the baseline too, and healthy rigs have some.
        defect = diagnosis.defect if figures["alarm_at"] or not study.trend else None
        evidence = f"strongest lines: {diagnosis.levels.max():.0f} dB, {diagnosis.lead:.0f} dB above the next"
        headline.append(Figure(PARTS[defect] if defect else "unclear", "defect", evidence))
        sentences.append(
            f"The evidence points to the {PARTS[defect]}." if defect else "No defect can be named."
        )
        figures["defect"] = defect
        figures["defect_frequencies"] = dict(zip(DEFECTS, lines, strict=True))
        figures["defect_levels"] = dict(zip(DEFECTS, diagnosis.levels, strict=True))
    verdict = (
        " ".join(sentences)
        or "There is neither a history to follow nor a geometry to diagnose with."
    )
    headline = headline or [Figure(f"{len(study.names):,}", "snapshots read")]
    return Outcome(
        verdict, headline, figures, [*findings, *_limits(study), *_sensors(history, study)], study
    )


def _degradation(study: Study, trend: Trend) -> tuple[str, list[Figure], dict[str, Any]]:
    found, count = trend.assessment, len(study.names)
    stage, first = str(STAGES[found.stage[-1].max()]), found.first_alarm
    headline = [Figure(stage, "stage now", f"after {counted(count, 'snapshot')}")]
    facts: dict[str, Any] = {"stage": stage, "baseline": trend.known_healthy}
    if first is None:
        watched = found.overall[trend.known_healthy :]
        note = f"highest health index: {np.nan_to_num(watched).max(initial=0):.2f} of the limit"
        return "No alarm was confirmed.", [*headline, Figure("none", "alarm", note)], facts
    channel, when = (
        study.setup.channels[found.lead],
        time_in(study.names[first]) or study.names[first],
    )
    headline += [
        Figure(f"{first + 1:,}", "snapshot of the first alarm", when),
        Figure(channel, "channel that led"),
    ]
    facts |= {"alarm_at": first + 1, "alarm_channel": channel}
    now = "It has since cleared." if stage == "healthy" else f"The stage is now {stage}."
    return (
        f"An alarm was confirmed at snapshot {first + 1:,} of {count:,}, led by channel {channel}. {now}",
        headline,
        facts,
    )


def _limits(study: Study) -> Iterator[Finding]:
    trend, diagnosis = study.trend, study.diagnosis
    if trend is None:
        yield info(
            "no-history",
            f"Following degradation takes {2 * MIN_BASELINE} snapshots, so only the latest was diagnosed.",
        )
    elif trend.known_healthy:
        yield from _baseline(trend)
    if diagnosis is None:
        yield info(
            "no-geometry",
            "To name a defect from raw signals, give --rpm, --rollers, --roller-diameter and --pitch-diameter.",
        )
    elif diagnosis.defect is None and (trend is None or trend.assessment.first_alarm is not None):
        yield info(
            "unclear-defect",
            f"No defect's lines stand {CLEAR_DB} dB high and {LEAD_DB} dB above the others'. That does not show "
            "that the bearing is sound. Check the speed to within 2%, and record for a second or more.",
        )
    elif diagnosis.defect and trend and trend.assessment.first_alarm is None:
        yield warning(
            "lines-in-baseline",
            f"No alarm, yet the lines of the {PARTS[diagnosis.defect]} are clear. If the baseline was "
            "recorded on a damaged bearing, only further damage can raise an alarm.",
        )


def _baseline(trend: Trend) -> Iterator[Finding]:
    count = trend.known_healthy
    if count < SHORT_BASELINE:
        yield warning(
            "short-baseline",
            f"The baseline has {count} snapshots, so its limit is rough and may miss ordinary variation. "
            f"Give --baseline {SHORT_BASELINE} or more, if that many were healthy.",
        )
    rms = trend.rms[:count][np.isfinite(trend.assessment.health[:count, trend.assessment.lead])]
    first, *_, last = (np.median(part) for part in np.array_split(rms, 4))
    if last > DRIFTING * first:
        yield warning(
            "drifting-baseline",
            f"Vibration rose by {last / first - 1:.0%} within the baseline, which should be steady. Wear may have "
            "begun already, and alarms will come late. Give a shorter --baseline.",
        )


def _sensors(history: History, study: Study) -> Iterator[Finding]:
    features, channels = history.features, study.setup.channels
    silent = study.trend.assessment.silent if study.trend else features.rms == 0
    stopped = silent.all(axis=1)
    if stopped.any():
        yield warning(
            "stopped",
            f"Every channel is nearly silent in {_snapshots(stopped)}. The machine was stopped, or its sensors "
            "were off. These are not scored, and do not mean recovery.",
        )
    for channel, name in enumerate(channels):
        if (dead := silent[:, channel] & ~stopped).any():
            message = (
                f"Channel {name} alone is silent in {_snapshots(dead)}. Check its sensor and cable."
            )
            yield warning("dead-sensor", message)
        if (clipped := (features.clipped[:, channel] > CLIPPED) & ~silent[:, channel]).any():
            yield warning(
                "clipped",
                f"Channel {name} sticks at the limits of its range in {_snapshots(clipped)}. Clipping adds "
                "false high frequencies and hides the true level. Lower the gain.",
            )


def _snapshots(mask: Array) -> str:
    return f"{counted(int(mask.sum()), 'snapshot')} ({listed(np.flatnonzero(mask) + 1, 5)})"
