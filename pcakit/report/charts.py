"""Charts as plain values, and their translation to plotly.js. Only SVG traces are used."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pcakit.arrays import Array

PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#222222", "#999933")
"""Okabe and Ito's colour-blind-safe colours, with their pale yellow darkened."""
GREY = "#7b8794"
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "star")

MAX_POINTS = 4000
"""Points drawn of one cloud. SVG stays responsive up to a few times this."""

Json = dict[str, Any]


@dataclass(frozen=True)
class Axis:
    title: str
    log: bool = False
    percent: bool = False
    limits: tuple[float, float] | None = None
    downward: bool = False
    like_x: bool = False
    """Whether a unit is as long as on the x axis, so that angles and distances are true."""

    def layout(self, columns: list[ArrayLike]) -> Json:
        """``columns`` are what the chart's series put on this axis."""
        layout: Json = {"title": {"text": plain(self.title), "standoff": 8}, "automargin": True}
        layout |= {"gridcolor": "#e8ebef", "zerolinecolor": "#cbd2d9"}
        if self.log:
            layout |= {"type": "log", "minorloglabels": "complete"} | _log_ticks(columns)
        if any(np.asarray(column).dtype.kind in "OUT" for column in columns):
            layout["type"] = "category"  # or plotly reads 007 as a number, and 2020-01 as a date
        if self.percent:
            layout |= {"tickformat": "~%", "hoverformat": ".1%"}
        if self.limits:
            layout["range"] = values(np.log10(self.limits) if self.log else self.limits)
        if self.like_x:
            layout["scaleanchor"] = "x"
        if self.downward:
            layout["autorange"] = "reversed"
        return layout


@dataclass(frozen=True)
class Line:
    """A curve. A ``muted`` one is a grey reference. A long one is thinned, keeping its extremes."""

    name: str
    x: ArrayLike
    y: ArrayLike
    muted: bool = False

    def trace(self, turn: int) -> Json:
        style = {"color": GREY, "dash": "dash"} if self.muted else {"color": colour(turn)}
        shown = _extremes(np.asarray(self.y, float))
        return {
            "mode": "lines+markers" if len(shown) <= 20 and not self.muted else "lines",
            "x": values(np.asarray(self.x)[shown]),
            "y": values(np.asarray(self.y)[shown]),
            "line": style | {"width": 2 if len(shown) < 200 else 1.2},
            "marker": {"symbol": symbol(turn)},
        }


@dataclass(frozen=True)
class Points:
    """A cloud whose points show their ``labels`` on hover. A large one is thinned evenly."""

    name: str
    x: ArrayLike
    y: ArrayLike
    labels: ArrayLike
    shade: ArrayLike | None = None
    """Values that colour the points, with ``name`` on their colour bar."""
    written: bool = False
    """Whether the labels are also printed beside the points."""

    def trace(self, turn: int) -> Json:
        shown = slice(None, None, -(-np.size(self.x) // MAX_POINTS) or 1)
        marker: Json = {"color": colour(turn), "symbol": symbol(turn), "size": 7, "opacity": 0.75}
        if self.shade is not None:
            marker |= {"color": values(np.asarray(self.shade)[shown]), "colorscale": "Viridis"}
            marker |= {"colorbar": _colour_bar(self.name), "symbol": "circle"}
        return {
            "mode": "markers+text" if self.written else "markers",
            "textposition": "top center",
            "textfont": {"size": 10},
            "showlegend": self.shade is None and bool(self.name),
            "x": values(np.asarray(self.x)[shown]),
            "y": values(np.asarray(self.y)[shown]),
            "text": values(np.asarray(self.labels, str)[shown]),
            "marker": marker,
        }


@dataclass(frozen=True)
class Arrows:
    """Labelled lines from the origin."""

    name: str
    x: ArrayLike
    y: ArrayLike
    labels: ArrayLike
    muted: bool = False

    def trace(self, turn: int) -> Json:
        x, y, count = np.asarray(self.x), np.asarray(self.y), np.size(self.x)
        strokes = [np.column_stack([0 * ends, ends, np.nan * ends]).ravel() for ends in (x, y)]
        shade = GREY if self.muted else "#1f2933"
        return {
            "mode": "lines+markers+text",
            "x": values(strokes[0]),
            "y": values(strokes[1]),
            "text": [
                text for label in values(np.asarray(self.labels, str)) for text in ("", label, "")
            ],
            "textposition": np.repeat(np.where(y < 0, "bottom center", "top center"), 3).tolist(),
            "textfont": {"size": 11, "color": shade},
            "line": {"color": shade, "width": 1, "dash": "dot" if self.muted else "solid"},
            "marker": {"symbol": "arrow", "angleref": "previous", "size": [0, 9, 0] * count},
            "cliponaxis": False,
        }


@dataclass(frozen=True)
class Radar:
    """A closed curve through one value ``y`` for each named spoke ``x``."""

    name: str
    x: ArrayLike
    y: ArrayLike

    def trace(self, turn: int) -> Json:
        spokes, lengths = (
            values(np.append(part, np.asarray(part)[:1])) for part in (self.x, self.y)
        )
        return {
            "type": "scatterpolar",
            "theta": spokes,
            "r": lengths,
            "line": {"color": colour(turn)},
        }


@dataclass(frozen=True)
class Bars:
    name: str
    x: ArrayLike
    y: ArrayLike

    def trace(self, turn: int) -> Json:
        marker = {"color": colour(turn), "opacity": 0.75}
        return {"type": "bar", "x": values(self.x), "y": values(self.y), "marker": marker}


@dataclass(frozen=True)
class Heatmap:
    """``z`` (len(y), len(x)), with ``name`` on its colour bar. A ``signed`` one is white at zero."""

    name: str
    x: ArrayLike
    y: ArrayLike
    z: ArrayLike
    signed: bool = False
    numbers: str = ""
    """A d3 format in which to print the values in their cells."""

    def trace(self, turn: int) -> Json:
        scale = [[0, PALETTE[1]], [0.5, "#fff"], [1, PALETTE[0]]]
        trace: Json = {
            "type": "heatmap",
            "x": values(self.x),
            "y": values(self.y),
            "z": values(self.z),
        }
        trace["colorscale"] = (
            scale if self.signed else [[0, "#fff"], [0.5, PALETTE[5]], [1, "#08306b"]]
        )
        trace["colorbar"] = _colour_bar(self.name)
        if self.signed:
            trace["zmid"] = 0
        if self.numbers:
            trace |= {"texttemplate": f"%{{z:{self.numbers}}}", "xgap": 1, "ygap": 1}
        return trace


@dataclass(frozen=True)
class Rule:
    """A labelled line across the chart, at one ``x`` or one ``y``."""

    label: str
    x: float | None = None
    y: float | None = None

    def shape(self) -> Json:
        along, across, at = ("y", "x", self.x) if self.y is None else ("x", "y", self.y)
        label: Json = {"text": plain(self.label), "textposition": "end", "font": {"size": 11}}
        if self.y is None:
            label |= {"textangle": 0, "xanchor": "left", "yanchor": "top"}
        return {
            "type": "line",
            "line": {"color": "#3e4c59", "width": 1.2, "dash": "dot"},
            "label": label,
            f"{along}ref": "paper",
            f"{along}0": 0,
            f"{along}1": 1,
            f"{across}0": values([at])[0],
            f"{across}1": values([at])[0],
        }


Series = Line | Points | Arrows | Radar | Bars | Heatmap


@dataclass(frozen=True)
class Chart:
    title: str
    guide: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    rules: Sequence[Rule] = ()
    beside: bool = True

    def figure(self) -> Json:
        """The arguments of ``Plotly.newPlot``."""
        traces: list[Json] = [
            series.trace(turn) | {"name": plain(series.name)}
            for turn, series in enumerate(self.series)
        ]
        return {
            "data": traces,
            "layout": {
                "xaxis": self.x.layout([series.x for series in self.series]),
                "yaxis": self.y.layout([series.y for series in self.series]),
                "shapes": [rule.shape() for rule in self.rules],
                "polar": {"angularaxis": {"type": "category"}, "radialaxis": self.y.layout([])},
                "barmode": "overlay",
                "bargap": 0.08,
                "showlegend": len(traces) > 1,
                "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02},
                "margin": dict.fromkeys(
                    "lrtb", 60 if any("theta" in trace for trace in traces) else 10
                ),
                "font": {"family": "system-ui, sans-serif", "size": 12, "color": "#1f2933"},
                "hoverlabel": {"namelength": -1},
            },
        }


def histogram(samples: Mapping[str, Array], bins: int = 40) -> list[Bars]:
    """Counts of each named sample in shared bins, so the page does not grow with the data."""
    edges = np.histogram_bin_edges(np.concatenate(list(samples.values())), bins)
    middles = (edges[:-1] + edges[1:]) / 2
    return [Bars(name, middles, np.histogram(sample, edges)[0]) for name, sample in samples.items()]


def clouds(x: Array, y: Array, groups: Array, labels: Array, most: int = 12) -> list[Points]:
    """A cloud for each of the largest groups, and one for the rest, thinned alike to fit a page."""
    shown = np.arange(0, len(x), -(-len(x) // MAX_POINTS) or 1)
    names, codes, sizes = np.unique(groups[shown], return_inverse=True, return_counts=True)
    large = np.sort(np.argsort(-sizes, kind="stable")[:most])
    members = [(str(names[code]) or "(none)", shown[codes == code]) for code in large]
    members += [("(others)", shown[~np.isin(codes, large)])] * (len(names) > most)
    return [Points(name, x[rows], y[rows], labels[rows]) for name, rows in members]


def _log_ticks(columns: list[ArrayLike]) -> Json:
    """Left alone, plotly labels every digit of a decade, and the labels collide."""
    numbers = np.concatenate([np.ravel(column) for column in [[], *columns]])
    decades = np.ptp(np.log10(shown)) if len(shown := numbers[numbers > 0]) else 0
    return {"dtick": "D2"} if 0.7 < decades <= 3 else {}


def coloured(x: Array, y: Array, name: str, by: Array, labels: Array) -> list[Points]:
    """Points shaded by a number, or in one cloud for each category."""
    return (
        [Points(name, x, y, labels, shade=by)]
        if by.dtype.kind in "fiu"
        else clouds(x, y, by, labels)
    )


def _extremes(y: Array) -> Array:
    """The indices of the least and greatest value in each short stretch, so that no spike is lost."""
    step = -(-2 * len(y) // MAX_POINTS)
    if step < 2:
        return np.arange(len(y))
    stretches = np.pad(y, (0, -len(y) % step), constant_values=np.nan).reshape(-1, step)
    lows, highs = (np.nan_to_num(sign * stretches, nan=np.inf).argmin(axis=1) for sign in (1, -1))
    return np.unique(np.arange(0, len(y), step) + np.array([lows, highs]))


def _colour_bar(title: str) -> Json:
    return {"title": {"text": plain(title), "side": "right"}, "thickness": 12}


def colour(turn: int) -> str:
    return PALETTE[turn % len(PALETTE)]


def symbol(turn: int) -> str:
    """Seven symbols against eight colours keep 56 series apart, on paper too."""
    return SYMBOLS[turn % len(SYMBOLS)]


def plain(text: str) -> str:
    """Text that plotly, which accepts tags in labels, shows as it was typed."""
    return html.escape(text, quote=False)


def values(array: ArrayLike | Sequence[object]) -> list[Any]:
    """JSON values: escaped text, or numbers to six digits with gaps as null."""
    items = np.asarray(array)
    if items.ndim > 1:
        return [values(row) for row in items]
    if items.dtype.kind in "OUT":
        return [plain(str(item)) for item in items]
    if items.dtype.kind == "M":
        return [
            None if text == "NaT" else text for text in np.datetime_as_string(items, "ms").tolist()
        ]
    if items.dtype.kind in "iu":
        return list(items.tolist())
    return [float(f"{item:.6g}") if np.isfinite(item) else None for item in items.astype(float)]
