"""What an app provides. Everything else about running it is the core's job."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from pcakit.app.settings import ApplySettings, Settings
from pcakit.diagnostics.findings import Finding

if TYPE_CHECKING:
    from pcakit.io.output import Output
    from pcakit.report import Section

Data = TypeVar("Data")
Model = TypeVar("Model")
Result = TypeVar("Result")
Applied = TypeVar("Applied")


@dataclass(frozen=True)
class Figure:
    """A headline figure, formatted for reading. ``note`` gives its baseline or its basis."""

    value: str
    label: str
    note: str = ""


@dataclass(frozen=True)
class Prepared(Generic[Data]):
    """What reading gave. An example's ``credit`` says where it came from."""

    data: Data
    findings: Sequence[Finding] = ()
    credit: str = ""


@dataclass(frozen=True)
class Outcome(Generic[Result]):
    """The end of ``fit`` or ``apply``.

    ``verdict`` is the result in a sentence or two, ``figures`` are the app's own keys in
    ``summary.json``, and ``result`` is all that the report may draw on.
    """

    verdict: str
    headline: Sequence[Figure]
    figures: dict[str, Any]
    findings: Sequence[Finding]
    result: Result


@dataclass(frozen=True)
class Stages(Generic[Data, Model, Result, Applied]):
    """An app's work, and the dataclasses that are stored between its steps."""

    data: type[Data]
    model: type[Model]
    result: type[Result]
    prepare: Callable[[Any, Output], Prepared[Data]]
    fit: Callable[[Data, Any, Output], tuple[Model, Outcome[Result]]]
    report: Callable[[Result], Sequence[Section]]
    apply: Callable[[Model, Any, Output], Outcome[Applied]]
    report_applied: Callable[[Applied], Sequence[Section]]


@dataclass(frozen=True)
class App:
    """The light description that an entry point names. The work is in ``PACKAGE.stages``."""

    name: str
    package: str
    title: str
    purpose: str
    settings: type[Settings]
    apply_settings: type[ApplySettings] = ApplySettings
    libraries: tuple[str, ...] = ()
    """Distributions, besides the core's, whose versions bear on the result."""
    commands: tuple[Callable[..., None], ...] = ()
    """Further commands, each a function whose signature and docstring give its flags and help."""

    def stages(self) -> Stages[Any, Any, Any, Any]:
        stages: Stages[Any, Any, Any, Any] = import_module(f"{self.package}.stages").STAGES
        return stages

    def main(self) -> None:
        """The ``pcakit-NAME`` command."""
        from pcakit.app.cli import commands, launch

        launch(commands(self, f"pcakit-{self.name}"))


def installed_apps() -> dict[str, App]:
    points = sorted(entry_points(group="pcakit.apps"), key=lambda point: point.name)
    return {point.name: point.load() for point in points}
