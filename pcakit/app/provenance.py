"""The record of how a result was made, and ``summary.json``, which carries it."""

import json
import math
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from typing import Any

import numpy as np

from pcakit.app.contract import App, Outcome
from pcakit.app.settings import Options
from pcakit.diagnostics.findings import Finding, worst_first
from pcakit.io.files import content_digest, list_files, printable

CORE_LIBRARIES = ("pcakit", "numpy", "scipy", "scikit-learn", "pandas", "plotly")

DIGITS = 9
"""Significant digits in a summary: beyond any figure's accuracy, short of rounding noise."""


@dataclass(frozen=True)
class Provenance:
    """What the stages so far were given and what they noticed."""

    settings: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    credit: str = ""


def digests(settings: Options, known: dict[str, str]) -> dict[str, str]:
    """The content digest of every source, reusing those that an earlier stage took."""
    return {
        name: known.get(name) or content_digest(list_files(source))
        for name, source in settings.sources().items()
    }


def summarise(
    app: App, settings: Options, provenance: Provenance, outcome: Outcome[Any]
) -> dict[str, Any]:
    """The content of ``summary.json``. Paths are cut to their last part."""
    names = {name: printable(path.absolute().name) for name, path in settings.sources().items()}
    findings = worst_first([*provenance.findings, *outcome.findings])
    return {
        "app": app.name,
        "verdict": outcome.verdict,
        "headline": [asdict(figure) for figure in outcome.headline],
        **_as_json(outcome.figures),
        "findings": [asdict(finding) for finding in findings],
        "credit": provenance.credit,
        "settings": settings.model_dump(mode="json", exclude={"title"}) | names,
        "inputs": provenance.inputs,
        "versions": {name: version(name) for name in (*CORE_LIBRARIES, *app.libraries)},
    }


def summary_text(summary: dict[str, Any]) -> str:
    return json.dumps(summary, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def _as_json(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.{DIGITS}g}") if math.isfinite(value) else None
    return value
