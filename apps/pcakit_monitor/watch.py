"""Scoring lines as they arrive. Memory holds a few numbers for each column and entity, and no rows."""

import csv
import json
import math
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import chain

import numpy as np
from pandas.tseries.api import guess_datetime_format

from pcakit.errors import InputError
from pcakit.io.tables.numerals import parse
from pcakit.io.tables.table import name_key
from pcakit_monitor.model import Follower, MonitorModel
from pcakit_monitor.scoring import CAUSES

HEADER_LINES = 50
BLAMED = 3


def alarm_lines(model: MonitorModel, lines: Iterable[str]) -> Iterator[str]:
    columns, features = model.columns, model.features
    followers: dict[str, Follower] = defaultdict(
        lambda: Follower(model.framing, len(columns.sensors))
    )
    form = None
    for number, (row, decimal) in enumerate(_rows(model, iter(lines)), 1):
        values = np.array([[_number(row.get(name, ""), decimal) for name in columns.sensors]])
        time, entity = row.get(columns.time or "", ""), row.get(columns.by or "", "")
        if time and not form:
            with warnings.catch_warnings(action="ignore"):
                form = guess_datetime_format(time) or "number"
        for _, scores in followers[entity].scores(
            model.detector, values, np.array([_seconds(time, form, decimal)])
        ):
            if scores.alarms[0]:
                blame, ratios = scores.blame[0], scores.ratios[0]
                blamed = [str(features[j]) for j in np.argsort(-blame)[:BLAMED] if blame[j] > 0]
                alarm = {
                    "row": number,
                    "time": time or None,
                    "entity": entity or None,
                    "score": round(ratios.max(), 3),
                }
                yield json.dumps(alarm | {"cause": CAUSES[ratios.argmax()], "columns": blamed})


def _rows(model: MonitorModel, lines: Iterator[str]) -> Iterator[tuple[dict[str, str], str]]:
    """Cells by the model's names, and the likely decimal mark. Lines above the header are skipped."""
    columns = model.columns
    wanted = {name_key(name): name for name in (*columns.sensors, columns.time, columns.by) if name}
    for line, _ in zip(lines, range(HEADER_LINES), strict=False):
        for separator in "\t;|, ":
            cells = _split(line.removeprefix("\ufeff"), separator)
            named = [
                wanted.get(name_key(cell.strip() or f"column {n}"))
                for n, cell in enumerate(cells, 1)
            ]
            numbered = [wanted.get(name_key(f"column {n + 1}")) for n in range(len(cells))]
            for names, body in ((named, lines), (numbered, chain([line], lines))):
                if {*columns.sensors, columns.by} - {None} <= set(names):
                    rows = (_split(text, separator) for text in body)
                    mark = "," if separator == ";" else "."
                    yield from (
                        ({n: c.strip() for n, c in zip(names, row, strict=False) if n}, mark)
                        for row in rows
                        if any(map(str.strip, row))
                    )
                    return
    raise InputError(
        f"Standard input has no header with the model's columns, such as '{columns.sensors[0]}'. Send it first."
    )


def _split(line: str, separator: str) -> list[str]:
    return line.split() if separator == " " else next(csv.reader([line], delimiter=separator), [])


def _number(cell: str, decimal: str) -> float:
    try:
        value = float(cell)
    except ValueError:
        value = (parse(cell, decimal) or parse(cell, ",") or (math.nan,))[0]
    return value if math.isfinite(value) else math.nan


def _seconds(time: str, form: str | None, decimal: str) -> float:
    if form in (None, "number"):
        return _number(time, decimal)
    try:
        moment = datetime.strptime(time, str(form))
    except ValueError:
        return math.nan
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
