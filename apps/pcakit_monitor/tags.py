"""A historian's long export, with a row for each tag and time, as a column for each tag."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from pcakit.arrays import Array
from pcakit.diagnostics.findings import counted, info, warning
from pcakit.errors import InputError
from pcakit.io.tables import Column, Table, as_matrix
from pcakit_monitor.read import MAX_SENSORS, label_columns, time_column

TAG_NAMES = ("tag", "tagname", "sensor", "variable", "signal", "parameter", "metric", "point")
VALUE_NAMES = ("value", "tagvalue", "reading", "val", "pv")
MAX_CELLS = 100_000_000
"""Times by tags. Tags that are each logged on their own clock multiply the table."""


def widened(table: Table, time_name: str | None, labels: Iterable[str], by: str | None) -> Table:
    """Any other table comes back as it is, as does a log of events ``by`` some entity."""
    time = time_column(table, time_name)
    numbers = [c for c in table.columns if c.kind == "number" and c is not time]
    value = table.find(*VALUE_NAMES) or (numbers[0] if len(numbers) == 1 else None)
    if time is None or value is None or value.kind != "number":
        return table
    time = table.whole_times(time)
    moments = time.coded()[0]
    tag = table.find(*TAG_NAMES) or (None if by else _unnamed_tags(table, moments))
    if tag is None or (by and table.column(by) is not tag):
        return table
    codes, names = tag.coded()
    firsts = np.unique(moments, return_index=True)[1]
    if len(names) > MAX_SENSORS or len(firsts) * len(names) > MAX_CELLS:
        raise InputError(
            f"{table.path} has {len(names):,} tags at {len(firsts):,} times; the limits are "
            f"{MAX_SENSORS:,} tags and {MAX_CELLS:,} cells. Export fewer, at a common interval."
        )
    readings, findings = as_matrix([value])
    grid = np.full((len(names), len(firsts)), np.nan)
    grid[codes, moments] = readings[:, 0]
    message = f"Read '{value.name}' as {counted(len(names), 'sensor')}, one for each '{tag.name}'."
    findings.append(info("long-format", message))
    if repeats := _repeats(moments, codes):
        message = f"{counted(repeats, 'row')} gave a tag's time again. The last reading counts."
        findings.append(warning("repeated-readings", message))
    kept = {column.name: column for column in (time, *label_columns(table, labels))}
    columns = [_at(column, firsts) for column in kept.values()]
    columns += map(_sensor, names, grid)
    return replace(table, columns=columns, findings=table.findings + findings)


def _unnamed_tags(table: Table, moments: Array) -> Column | None:
    """A column of text that tells apart the rows of one time, and is nearly all there at each."""
    for column in table.columns:
        if column.kind == "text":
            codes, names = column.coded()
            full = (moments.max() + 1) * len(names) < 1.25 * table.rows
            if len(names) > 1 and full and not _repeats(moments, codes):
                return column
    return None


def _repeats(moments: Array, tags: Array) -> int:
    return int(pd.MultiIndex.from_arrays([moments, tags]).duplicated().sum())


def _at(column: Column, rows: Array) -> Column:
    values = None if column.values is None else column.values[rows]
    return Column(column.name, column.cells.take(rows), column.kind, values)


def _sensor(name: str, values: Array) -> Column:
    return Column(name, pa.chunked_array([values]), "number", values)
