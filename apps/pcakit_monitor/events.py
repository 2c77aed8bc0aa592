"""Rolling statistics that turn one entity's events into a series."""

from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pcakit.arrays import Array
from pcakit_monitor.filters import held


def feature_names(columns: Iterable[str]) -> list[str]:
    return [
        f"{statistic} of {name}"
        for name in columns
        for statistic in ("mean", "deviation", "kurtosis")
    ]


class Rolling:
    """Remembers an entity's last events. Nothing comes out until it has a whole window of them."""

    def __init__(self, window: int, width: int) -> None:
        self._window, self._past = window, np.empty((0, width))

    def extend(self, events: Array) -> Array:
        """Features (m, 3 d) of the last m of the events (n, d)."""
        x = np.vstack([self._past, events])
        x = np.nan_to_num(held(x, np.full(x.shape[1], np.nan)))
        self._past = x[1 - self._window :].copy()
        if len(x) < self._window:
            return np.empty((0, 3 * x.shape[1]))
        windows = sliding_window_view(x, self._window, axis=0)
        return np.concatenate(
            [_moments(part) for part in np.array_split(windows, -(-windows.size // 2**22))]
        )


def _moments(windows: Array) -> Array:
    mean = windows.mean(axis=2)
    squares = (windows - mean[..., None]) ** 2 * (np.ptp(windows, axis=2, keepdims=True) > 0)
    variance = squares.mean(axis=2)
    kurtosis = np.mean(squares**2, axis=2) / np.maximum(variance**2, 1e-300)
    return np.stack([mean, np.sqrt(variance), kurtosis], axis=2).reshape(len(windows), -1)
