"""The report kit: apps describe sections with these values, and `page` turns them into HTML."""

from pcakit.report.blocks import Block, Picture, Pictures, Section, Slider, Switch, Table, Wipe
from pcakit.report.charts import Axis, Chart, Rule
from pcakit.report.grouping import clouds, coloured, histogram
from pcakit.report.series import Arrows, Bars, Heatmap, Line, Points, Radar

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
