"""A fitted monitor, and following many rows with it: by entity, and afresh after a pause."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from pcakit.arrays import Array
from pcakit_monitor.detector import Detector
from pcakit_monitor.events import History, Rolling, Scaling, feature_names
from pcakit_monitor.scoring import Scores, Stream
from pcakit_monitor.structure import Structure

BATCH = 5_000
"""Rows scored at a time, which bounds the working memory."""


@dataclass(frozen=True)
class Columns:
    """What each column of the table is for."""

    sensors: list[str]
    time: str | None
    by: str | None
    label: str | None


@dataclass(frozen=True)
class Readings:
    """Rows in order of time. ``seconds`` is NaN, and ``entities`` empty text, where there are none."""

    columns: Columns
    rows: Array
    values: Array
    times: Array
    seconds: Array
    entities: Array
    faults: Array | None
    dated: bool = False


@dataclass(frozen=True)
class Framing:
    """How readings become series: events by their ``scaling``, and the rest cut at any ``pause``."""

    scaling: Scaling | None
    pause: float


@dataclass(frozen=True)
class Histories:
    """Where the baseline left each entity. Their latest events are stacked, up to their ``ends``."""

    entities: Array
    latest: Array
    ends: Array
    sums: Array

    @staticmethod
    def of(known: dict[str, History]) -> "Histories":
        latest = [history.latest for history in known.values()]
        sums = np.array([history.sums for history in known.values()])
        ends = np.cumsum([len(events) for events in latest])
        return Histories(np.array(list(known)), np.concatenate(latest), ends, sums)

    def by_name(self) -> dict[str, History]:
        histories = map(History, np.split(self.latest, self.ends[:-1]), self.sums)
        return dict(zip(self.entities.tolist(), histories, strict=True))


@dataclass(frozen=True)
class MonitorModel:
    columns: Columns
    framing: Framing
    detector: Detector
    structure: Structure
    histories: Histories | None

    @property
    def features(self) -> Array:
        sensors = self.columns.sensors
        return np.array(feature_names(sensors) if self.framing.scaling else sensors)

    def known(self) -> dict[str, History]:
        return self.histories.by_name() if self.histories else {}


class Follower:
    """Follows one entity's readings, or those of a whole plant."""

    def __init__(self, framing: Framing, history: History | None = None) -> None:
        self.rolling = Rolling(framing.scaling, history) if framing.scaling else None
        self._pause, self._latest = framing.pause, np.nan
        self._stream: Stream | None = None

    def series(self, values: Array, seconds: Array) -> Iterator[tuple[Array, Array, bool]]:
        """Stretches of features, each with its rows' indices and whether a pause came before it."""
        pauses = seconds - np.append(self._latest, seconds[:-1]) > self._pause
        self._latest = seconds[-1]
        for start, end in pairwise([0, *np.flatnonzero(pauses[1:]) + 1, len(values)]):
            stretch = values[start:end]
            features = self.rolling.extend(stretch) if self.rolling else stretch
            if len(features):
                yield np.arange(end - len(features), end), features, bool(pauses[start])

    def scores(
        self, detector: Detector, values: Array, seconds: Array
    ) -> Iterator[tuple[Array, Scores]]:
        for rows, features, paused in self.series(values, seconds):
            if paused or self._stream is None:
                self._stream = Stream(detector)
            for start in range(0, len(rows), BATCH):
                batch = slice(start, start + BATCH)
                yield rows[batch], self._stream.score(features[batch])


def by_entity(entities: Array) -> list[Array]:
    """The indices of each entity's rows."""
    return list(pd.Series(entities).groupby(entities, sort=False).indices.values())
