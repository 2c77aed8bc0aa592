"""From a historian's export, or a log of events, to readings in order of time."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from pcakit.arrays import Array
from pcakit.diagnostics.findings import Finding, counted, info, listed, warning
from pcakit.errors import InputError
from pcakit.io.tables import Column, Table, as_matrix
from pcakit_monitor.app import MonitorSettings
from pcakit_monitor.detector import MIN_ROWS
from pcakit_monitor.filters import held
from pcakit_monitor.model import Columns, Readings

MAX_SENSORS = 1000
TIME_NAMES = ("time", "timestamp", "datetime", "date", "t")
LABEL_NAMES = (
    "anomaly",
    "label",
    "is_anomaly",
    "is_fraud",
    "fraud",
    "fault",
    "attack",
    "changepoint",
)
MAX_LABELS = 3
"""Distinct cells. A column with a label's name and more of them may be a measurement."""
HEALTHY = re.compile(
    r"|0|n|false|ok|none|normal|nominal|healthy|good|pass|benign|legit(imate)?"
    r"|no|no[nt]?[\W_]?(fault|anomal|alarm|attack|fraud|error|fail|defect|issue)\w*|\w+[\W_]free",
    re.IGNORECASE,
)
"""Labels that mean no fault."""


def choose_columns(table: Table, settings: MonitorSettings) -> tuple[Columns, list[Finding]]:
    time, labels = time_column(table, settings.time), label_columns(table, settings.label)
    by = table.column(settings.by) if settings.by else None
    others = [time, by, *labels, *map(table.column, settings.exclude), *table.identifiers()]
    apart = {column.name for column in others if column}
    sensors = [c for c in table.columns if c.kind == "number" and c.name not in apart]
    meters = [] if by else _meters(sensors, _in_order_of_time(_seconds(table, time)))
    sensors = [column for column in sensors if column.name not in meters]
    if not 1 <= len(sensors) <= MAX_SENSORS:
        raise InputError(
            f"{table.path} has {len(sensors):,} columns of numbers to monitor. "
            f"Give 1 to {MAX_SENSORS:,}."
        )
    columns = Columns(
        sensors=[column.name for column in sensors],
        time=time.name if time else None,
        by=by.name if by else None,
        label=labels[0].name if labels else None,
    )
    return columns, list(_account(table, columns, meters))


def read_readings(table: Table, columns: Columns) -> tuple[Readings, list[Finding]]:
    values, findings = as_matrix(table.matching(columns.sensors))
    if gaps := int(np.isnan(values).sum()):
        message = f"{counted(gaps, 'missing reading')} took the last value seen."
        findings.append(info("missing-values", message))
    time, label = (table.find(name) if name else None for name in (columns.time, columns.label))
    seconds = _seconds(table, time)
    order = _in_order_of_time(seconds)
    if columns.time:
        findings += _about_times(columns.time, seconds, order)
    entities = table.column(columns.by).text() if columns.by else np.full(table.rows, "")
    readings = Readings(
        columns=columns,
        rows=order + 1,
        values=values[order],
        times=table.row_names(time and table.whole_times(time))[order],
        seconds=seconds[order],
        entities=entities.astype(str)[order],
        faults=faults_in(label)[order] if label else None,
        dated=bool(time and time.kind == "date"),
    )
    return readings, table.findings + findings


def time_column(table: Table, name: str | None) -> Column | None:
    if name:
        return table.column(name)
    dated = (column for column in table.columns if column.kind == "date")
    return next(dated, None) or table.find(*TIME_NAMES)


def label_columns(table: Table, names: Iterable[str]) -> list[Column]:
    named = filter(None, map(table.find, LABEL_NAMES))
    usual = [column for column in named if column.count_distinct() <= MAX_LABELS]
    return [*map(table.column, names), *usual]


def _account(table: Table, columns: Columns, meters: list[str]) -> Iterator[Finding]:
    message = f"Monitoring {counted(len(columns.sensors), 'column')}."
    if unused := [column.name for column in table.columns if column.name not in columns.sensors]:
        message += f" Not sensors: {listed(unused)}."
    if columns.label:
        message += f" Alarms are checked against {columns.label}."
    yield info("columns", message)
    if meters:
        yield warning(
            "rising-columns",
            f"Not monitored, since they only rise, like a clock or a meter: {listed(meters)}. "
            "Name a clock with --time. To monitor a meter, give its rate.",
        )


def _seconds(table: Table, time: Column | None) -> Array:
    is_timed = time is not None and time.kind in ("date", "number")
    return table.seconds(time) if time and is_timed else np.full(table.rows, np.nan)


def _meters(sensors: list[Column], order: Array) -> list[str]:
    return [column.name for column in sensors if _is_meter(column.numbers()[order])]


def _is_meter(values: Array) -> bool:
    """Whether it rises at most steps, and never falls."""
    steps = np.diff(values[~np.isnan(values)])
    return bool(np.all(steps >= 0) and np.count_nonzero(steps) > max(len(steps) / 2, MIN_ROWS - 2))


def _in_order_of_time(seconds: Array) -> Array:
    """A row without a time stays after the row above it."""
    return np.argsort(held(seconds[:, None], np.array([-np.inf]))[:, 0], kind="stable")


def _about_times(name: str, seconds: Array, order: Array) -> Iterator[Finding]:
    if unread := int(np.isnan(seconds).sum()):
        yield warning(
            "unread-times",
            f"'{name}' gives no time for {counted(unread, 'row')}, so pauses there go unseen. "
            "Write times as in 2024-01-31 13:45:00.",
        )
    if (np.diff(order) < 0).any():
        yield info("sorted-by-time", "The rows were not in order of time, so they were sorted.")


def faults_in(label: Column) -> Array:
    codes, words = pd.factorize(label.labels())
    return np.asarray(np.array([not HEALTHY.fullmatch(word) for word in words])[codes])
