"""The report kit: apps describe sections with these values, and `page` turns them into HTML."""

from pcakit.report.blocks import Block, Picture, Pictures, Section, Slider, Switch, Table, Wipe
from pcakit.report.charts import (
    Arrows,
    Axis,
    Bars,
    Chart,
    Heatmap,
    Line,
    Points,
    Radar,
    Rule,
    clouds,
    coloured,
    histogram,
)

__all__ = [
    "Arrows",
    "Axis",
    "Bars",
    "Block",
    "Chart",
    "Heatmap",
    "Line",
    "Picture",
    "Pictures",
    "Points",
    "Radar",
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
