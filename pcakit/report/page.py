"""Rendering: a report, or the index of many, as one HTML file that loads nothing."""

import base64
import io
from collections.abc import Mapping, Sequence
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from pcakit.arrays import Array
from pcakit.io.images import write_png
from pcakit.report.blocks import Section, Switch
from pcakit.report.charts import Chart


def report_page(title: str, summary: Mapping[str, Any], sections: Sequence[Section]) -> str:
    """A page that opens with the summary's headline and findings, and ends with its provenance."""
    has_charts = any(isinstance(b, Chart | Switch) for section in sections for b in section.blocks)
    plotly = _plotly_source() if has_charts else ""
    return _render("report.html", title=title, summary=summary, sections=sections, plotly=plotly)


def index_page(runs: Sequence[Mapping[str, Any]], failed: Mapping[str, str]) -> str:
    """Runs with ``app``, ``name``, ``link`` and ``summary``, below the messages of any that failed."""
    return _render("index.html", title="pcakit results", runs=runs, failed=failed)


def _render(template: str, **context: object) -> str:
    environment = Environment(
        loader=PackageLoader("pcakit.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["png"] = _data_address
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(template).render(context)


def _data_address(pixels: Array) -> str:
    buffer = io.BytesIO()
    write_png(buffer, pixels)
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()


def _plotly_source() -> str:
    path = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    return Path(str(path)).read_text(encoding="utf-8")
