"""From a historian's export, or a log of events, to readings in order of time."""

import numpy as np

from pcakit.diagnostics.findings import Finding, counted, info, listed
from pcakit.errors import InputError
from pcakit.io.tables import Column, Table, as_matrix
from pcakit_monitor.app import MonitorSettings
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
HEALTHY_WORDS = ("", "0", "false", "no", "ok", "normal", "healthy", "none")


def choose_columns(table: Table, settings: MonitorSettings) -> tuple[Columns, Finding]:
    dated = next((column for column in table.columns if column.kind == "date"), None)
    time = table.column(settings.time) if settings.time else dated or table.find(*TIME_NAMES)
    usual = [
        column
        for name in LABEL_NAMES
        if (column := table.find(name)) and len(column.coded()[1]) <= 3
    ]
    labels = [*map(table.column, settings.label), *usual]
    by = table.column(settings.by) if settings.by else None
    others = [time, by, *labels, *map(table.column, settings.exclude), *table.identifiers()]
    apart = {column.name for column in others if column}
    sensors = [
        column.name
        for column in table.columns
        if column.kind == "number" and column.name not in apart
    ]
    if not 1 <= len(sensors) <= MAX_SENSORS:
        raise InputError(
            f"{table.path} has {len(sensors):,} columns of numbers to monitor. Give 1 to {MAX_SENSORS:,}."
        )
    unused = [column.name for column in table.columns if column.name not in sensors]
    message = (
        f"Monitoring {counted(len(sensors), 'column')}."
        + f" Not sensors: {listed(unused)}." * bool(unused)
    )
    names = [column.name if column else None for column in (time, by, next(iter(labels), None))]
    return Columns(sensors, names[0], names[1], names[2]), info("columns", message)


def read_readings(table: Table, columns: Columns) -> tuple[Readings, list[Finding]]:
    values, findings = as_matrix(table.matching(columns.sensors))
    time, label = (table.find(name) if name else None for name in (columns.time, columns.label))
    seconds = table.seconds(time) if time and time.kind != "text" else np.full(table.rows, np.nan)
    order = np.arange(table.rows)
    if np.isfinite(seconds).all() and (np.diff(seconds) < 0).any():
        order = np.argsort(seconds, kind="stable")
        findings.append(
            info("sorted-by-time", "The rows were not in order of time, so they were sorted.")
        )
    if gaps := int(np.isnan(values).sum()):
        findings.append(
            info("missing-values", f"{counted(gaps, 'missing reading')} took the last value seen.")
        )
    entities = (
        table.column(columns.by).text().astype(str) if columns.by else np.full(table.rows, "")
    )
    readings = Readings(
        columns=columns,
        rows=order + 1,
        values=values[order],
        times=table.row_names(time)[order],
        seconds=seconds[order],
        entities=entities[order],
        faults=_faults(label)[order] if label else None,
        dated=bool(time and time.kind == "date"),
    )
    return readings, table.findings + findings


def _faults(label: Column) -> np.ndarray:
    return np.isin(np.char.lower(label.labels().astype(str)), HEALTHY_WORDS, invert=True)
