"""The report kit: apps describe sections with these values, and `page` turns them into HTML."""

from pcakit.report.blocks import Block, Picture, Pictures, Section, Slider, Switch, Table, Wipe
from pcakit.report.charts import (
    Axis,
    Bars,
    Chart,
    Heatmap,
    Line,
    Points,
    Rule,
    clouds,
    coloured,
    histogram,
)

__all__ = [
    "Axis",
    "Bars",
    "Block",
    "Chart",
    "Heatmap",
    "Line",
    "Picture",
    "Pictures",
    "Points",
    "Rule",
    "Section",
    "Slider",
    "Switch",
    "Table",
    "Wipe",
    "clouds",
    "coloured",
    "histogram",
]
