"""A fitted monitor, and following many rows with it: by entity, and afresh after a pause."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pcakit.arrays import Array
from pcakit_monitor.detector import Detector
from pcakit_monitor.events import Rolling, feature_names
from pcakit_monitor.scoring import Scores, Stream
from pcakit_monitor.structure import Structure

BATCH = 20_000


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
    """Readings become series: over a rolling ``window`` if they are events, and cut at any ``pause``."""

    window: int | None
    pause: float


@dataclass(frozen=True)
class MonitorModel:
    columns: Columns
    framing: Framing
    detector: Detector
    structure: Structure

    @property
    def features(self) -> Array:
        return np.array(
            feature_names(self.columns.sensors) if self.framing.window else self.columns.sensors
        )


class Follower:
    """Follows one entity's readings, or those of a whole plant."""

    def __init__(self, framing: Framing, width: int) -> None:
        self._pause, self._latest = framing.pause, np.nan
        self._rolling = Rolling(framing.window, width) if framing.window else None
        self._stream: Stream | None = None

    def series(self, values: Array, seconds: Array) -> Iterator[tuple[Array, Array, bool]]:
        """Stretches of features, each with its rows' indices and whether a pause came before it."""
        pauses = np.diff(seconds, prepend=self._latest) > self._pause
        self._latest = seconds[-1]
        for rows in np.split(np.arange(len(values)), np.flatnonzero(pauses[1:]) + 1):
            features = self._rolling.extend(values[rows]) if self._rolling else values[rows]
            if len(features):
                yield rows[-len(features) :], features, bool(pauses[rows[0]])

    def scores(
        self, detector: Detector, values: Array, seconds: Array
    ) -> Iterator[tuple[Array, Scores]]:
        for rows, features, paused in self.series(values, seconds):
            if paused or self._stream is None:
                self._stream = Stream(detector)
            for start in range(0, len(rows), BATCH):
                yield (
                    rows[start : start + BATCH],
                    self._stream.score(features[start : start + BATCH]),
                )


def by_entity(entities: Array) -> list[Array]:
    """The indices of each entity's rows."""
    return list(pd.Series(entities).groupby(entities, sort=False).indices.values())
