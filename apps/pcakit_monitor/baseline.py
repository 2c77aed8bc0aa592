"""Choosing the healthy rows, and learning from them."""

from dataclasses import dataclass, replace

import numpy as np

from pcakit.arrays import Array
from pcakit.diagnostics.findings import Finding, counted, info, listed, warning
from pcakit.errors import InputError
from pcakit_monitor.app import MonitorSettings
from pcakit_monitor.detector import MIN_ROWS, fit_detector
from pcakit_monitor.events import LEAST_EARLIER, fit_scaling
from pcakit_monitor.filters import held
from pcakit_monitor.model import Follower, Framing, Histories, MonitorModel, Readings, by_entity
from pcakit_monitor.structure import fit_structure

BEFORE_FAULT = 0.8
"""Of the rows before the first labelled fault. The rest leave room for its onset."""
PAUSE = 20
"""Usual steps between readings, beyond which the rows on either side are not neighbours."""


@dataclass(frozen=True)
class HeldOut:
    """Innovation, level, T2 and SPE (n, 4) over their limits, each from a fit without its row."""

    rows: Array
    ratios: Array


def choose_baseline(readings: Readings, settings: MonitorSettings) -> tuple[int, list[Finding]]:
    """How many of the first rows are healthy."""
    count = len(readings.values)
    first_fault = count
    if readings.faults is not None and readings.faults.any():
        first_fault = int(readings.faults.argmax())
    if rows := settings.baseline:
        if rows > count:
            raise InputError(f"baseline is {rows:,}, but the input has {count:,} rows. Lower it.")
        message = f"The baseline holds a labelled fault at row {first_fault + 1:,}. Shorten it."
        return rows, [warning("faulty-baseline", message)] if first_fault < rows else []
    if first_fault == count:
        message = "Took the whole file as healthy. To look for trouble within it, give --baseline."
        return count, [info("baseline", message)]
    if (rows := int(BEFORE_FAULT * first_fault)) < MIN_ROWS:
        raise InputError(
            f"{settings.input}: '{readings.columns.label}' marks a fault at row {first_fault + 1}, "
            "which leaves too few healthy rows. Label those 0, ok or normal, or say how many to "
            "learn from with --baseline."
        )
    message = f"Took the first {rows:,} rows, before any labelled fault, as healthy."
    return rows, [info("baseline", message)]


def without_empty_columns(readings: Readings, baseline: int) -> tuple[Readings, list[Finding]]:
    empty = np.isnan(readings.values[:baseline]).all(axis=0)
    if empty.all():
        raise InputError(f"The first {baseline:,} rows hold no numbers. Give a longer --baseline.")
    if not empty.any():
        return readings, []
    sensors = np.array(readings.columns.sensors)
    columns = replace(readings.columns, sensors=sensors[~empty].tolist())
    message = f"Not monitored, for want of a healthy value: {listed(sensors[empty])}."
    kept = replace(readings, columns=columns, values=readings.values[:, ~empty])
    return kept, [warning("empty-columns", message)]


def learn(
    readings: Readings, baseline: int, settings: MonitorSettings
) -> tuple[MonitorModel, HeldOut]:
    entities = by_entity(readings.entities[:baseline])
    framing = _framing(readings, baseline, entities, settings.window)
    indices, series, known = [], [], {}
    for own in entities:
        follower = Follower(framing)
        for rows, features, _ in follower.series(readings.values[own], readings.seconds[own]):
            indices.append(own[rows])
            series.append(features)
        if follower.rolling:
            known[readings.entities[own[0]]] = follower.rolling.history
    _require_enough(sum(map(len, series)), settings)
    detector, unseen = fit_detector(series, events=bool(known))
    rows = np.concatenate(indices)
    healthy = np.concatenate([held(features, detector.centre) for features in series])
    structure = fit_structure(healthy[np.argsort(rows)])
    histories = Histories.of(known) if known else None
    model = MonitorModel(readings.columns, framing, detector, structure, histories)
    return model, HeldOut(rows, unseen)


def _framing(readings: Readings, baseline: int, entities: list[Array], window: int) -> Framing:
    if readings.columns.by:
        return Framing(fit_scaling(readings.values[:baseline], entities, window), np.inf)
    steps = np.diff(readings.seconds[:baseline])
    forward = steps[steps > 0]
    return Framing(None, PAUSE * float(np.median(forward)) if len(forward) else np.inf)


def _require_enough(usable: int, settings: MonitorSettings) -> None:
    if usable >= MIN_ROWS:
        return
    remedy = "Give more healthy rows."
    if settings.by:
        needed = settings.window + LEAST_EARLIER
        remedy = f"An entity needs {needed} events to be scored: lower --window, or give more rows."
    raise InputError(
        f"{settings.input} has {counted(usable, 'usable healthy row')}, and {MIN_ROWS} are "
        f"needed. {remedy}"
    )
