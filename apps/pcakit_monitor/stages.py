"""The app's stages: where files meet the method."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pcakit.app.contract import Outcome, Prepared, Stages
from pcakit.diagnostics.findings import Finding, info, listed, warning
from pcakit.errors import InputError
from pcakit.io.csv import write_csv
from pcakit.io.output import Output
from pcakit_monitor import report, simulation
from pcakit_monitor.app import MonitorApplySettings, MonitorSettings
from pcakit_monitor.detector import MIN_ROWS
from pcakit_monitor.model import MonitorModel, Readings
from pcakit_monitor.read import choose_columns, read_readings
from pcakit_monitor.scoring import CAUSES
from pcakit_monitor.study import Scored, fit_and_score, healthy_series, score
from pcakit_monitor.verdict import Watched, blamed, judge

BEFORE_FAULT = 0.8
"""Of the rows before the first labelled fault. The rest leave room for its onset, and test for false alarms."""


def prepare(settings: MonitorSettings, out: Output) -> Prepared[Readings]:
    if settings.input is None:
        return Prepared(simulation.simulate(), credit=simulation.CREDIT)
    table = settings.read(settings.input)
    columns, account = choose_columns(table, settings)
    readings, findings = read_readings(table, columns)
    return Prepared(readings, [account, *findings])


def fit(
    readings: Readings, settings: MonitorSettings, out: Output
) -> tuple[MonitorModel, Outcome[Watched]]:
    baseline, findings = _baseline(readings, settings)
    if (empty := np.isnan(readings.values[:baseline]).all(axis=0)).any() and not empty.all():
        sensors = np.array(readings.columns.sensors)
        findings.append(
            warning(
                "empty-columns",
                f"Not monitored, for want of a healthy value: {listed(sensors[empty])}.",
            )
        )
        columns = replace(readings.columns, sensors=sensors[~empty].tolist())
        readings = replace(readings, columns=columns, values=readings.values[:, ~empty])
    framing, healthy = healthy_series(readings, baseline, settings.window)
    if (usable := sum(len(rows) for rows, _ in healthy) * (not empty.all())) < MIN_ROWS:
        remedy = "Lower --window, or give" if settings.by else "Give"
        raise InputError(
            f"{settings.input} has {usable} usable healthy rows, and {MIN_ROWS} are needed. {remedy} a longer --baseline."
        )
    model, scored = fit_and_score(readings, baseline, framing, healthy)
    _write(out, model, readings, scored, baseline)
    return model, judge(model, readings, scored, baseline, findings)


def _baseline(readings: Readings, settings: MonitorSettings) -> tuple[int, list[Finding]]:
    count, faults = len(readings.values), readings.faults
    if settings.baseline:
        if settings.baseline > count:
            raise InputError(
                f"baseline is {settings.baseline:,}, but {settings.input} has {count:,} rows. Lower it."
            )
        spoilt = faults is not None and faults[: settings.baseline].any()
        return settings.baseline, [
            warning("faulty-baseline", "The baseline holds labelled faults. Shorten it.")
        ] * bool(spoilt)
    if faults is not None and faults.any():
        rows = int(BEFORE_FAULT * faults.argmax())
        return rows, [
            info(
                "baseline", f"Took the first {rows:,} rows, before any labelled fault, as healthy."
            )
        ]
    message = "Took the whole file as healthy. To look for trouble within it, say how many rows are with --baseline."
    return count, [info("baseline", message)]


def apply(model: MonitorModel, settings: MonitorApplySettings, out: Output) -> Outcome[Watched]:
    readings, findings = read_readings(settings.read(settings.input), model.columns)
    scored = score(model, readings)
    _write(out, model, readings, scored, 0)
    return judge(model, readings, scored, 0, findings)


def _write(
    out: Output, model: MonitorModel, readings: Readings, scored: Scored, baseline: int
) -> None:
    healthy = np.arange(len(readings.values)) < baseline
    alarm = (scored.score > 1) & ~healthy
    rows = {
        "row": readings.rows,
        "time": readings.times,
        "entity": readings.entities,
        "baseline": healthy,
    }
    rows |= {
        "score": scored.score,
        "alarm": alarm,
        "cause": np.where(alarm, CAUSES[scored.ratios.argmax(axis=1)], ""),
    }
    episodes = pd.DataFrame(
        [
            (
                readings.times[e.first],
                readings.times[e.last],
                readings.entities[e.first],
                e.alarms,
                e.peak,
                e.cause,
                blamed(e, model.features),
            )
            for e in scored.episodes
        ],
        columns=["start", "end", "entity", "alarms", "peak", "cause", "columns"],
    )
    tables = {
        "scores.csv": pd.DataFrame(rows).assign(t2=scored.classic[:, 0], spe=scored.classic[:, 1]),
        "episodes.csv": episodes,
    }
    for name, table in tables.items():
        write_csv(out.path(name), table if model.columns.by else table.drop(columns="entity"))


STAGES = Stages(
    data=Readings,
    model=MonitorModel,
    result=Watched,
    prepare=prepare,
    fit=fit,
    report=report.of_watched,
    apply=apply,
    report_applied=report.of_watched,
)
