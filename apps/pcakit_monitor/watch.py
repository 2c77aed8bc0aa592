"""Scoring lines as they arrive. Memory grows with columns and entities, and not with rows."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from pcakit.arrays import Array
from pcakit.io.tables import Format
from pcakit.io.tables.times import day_and_clock
from pcakit_monitor.cells import Clock, Numbers
from pcakit_monitor.lines import data_rows, find_header
from pcakit_monitor.model import Columns, Follower, MonitorModel
from pcakit_monitor.scoring import CAUSES, Scores
from pcakit_monitor.study import most_blamed

Warn = Callable[[str], None]


@dataclass(frozen=True)
class Reading:
    """``values`` (1, d) and ``seconds`` (1,) are a batch of one row."""

    row: int
    time: str
    entity: str
    values: Array
    seconds: Array


def alarm_lines(
    model: MonitorModel, lines: Iterator[str], form: Format, warn: Warn
) -> Iterator[str]:
    features, known = model.features, model.known()
    followers: dict[str, Follower] = {}
    for reading in _readings(model.columns, lines, form, warn):
        if reading.entity not in followers:
            followers[reading.entity] = Follower(model.framing, known.get(reading.entity))
        follower = followers[reading.entity]
        for _, scores in follower.scores(model.detector, reading.values, reading.seconds):
            if scores.alarms[0]:
                yield _as_json(reading, scores, features)


def _readings(
    columns: Columns, lines: Iterator[str], form: Format, warn: Warn
) -> Iterator[Reading]:
    header, body = find_header(lines, [*columns.sensors, *filter(None, [columns.by])])
    sensors = [j for j in map(header.position, columns.sensors) if j is not None]
    time_at = header.position(columns.time) if columns.time else None
    entity_at = header.position(columns.by) if columns.by else None
    numbers, clock = Numbers(len(sensors), form.decimal, header.separator), Clock(form.day_first)
    latest, warned = np.nan, False
    for row, cells in enumerate(data_rows(header, body, warn), 1):
        time, entity = ("" if j is None else cells[j] for j in (time_at, entity_at))
        if time_at is not None and (pair := day_and_clock(cells, time_at)):
            time = " ".join(cells[j] for j in pair)
        seconds = clock.read(time)
        if seconds < latest and not warned:
            warn(f"Time goes back at row {row:,}. Rows are scored as they come; apply sorts them.")
            warned = True
        latest = seconds
        values = numbers.read([cells[j] for j in sensors])
        yield Reading(row, time, entity, values[None], np.array([seconds]))


def _as_json(reading: Reading, scores: Scores, features: Array) -> str:
    alarm = {
        "row": reading.row,
        "time": reading.time or None,
        "entity": reading.entity or None,
        "score": round(scores.ratios.max(), 3),
        "cause": CAUSES[scores.ratios.argmax()],
        "columns": features[most_blamed(scores.blame[0])].tolist(),
    }
    return json.dumps(alarm)
