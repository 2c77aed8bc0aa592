"""The app's entry point and its settings."""

import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from pcakit.app.contract import App
from pcakit.app.settings import (
    DECIMAL_MARKS,
    Names,
    Settings,
    Stage,
    TableApplySettings,
    TableOptions,
)


class MonitorSettings(TableOptions, Settings):
    time: Annotated[str | None, Stage.PREPARE] = None
    """The column of times. By default, the first that holds dates."""
    label: Annotated[Names, Stage.PREPARE] = ()
    """A column that marks known faults. It is no sensor, and the first one scores the alarms."""
    exclude: Annotated[Names, Stage.PREPARE] = ()
    """A column of numbers that is no sensor. Repeat it for more."""
    by: Annotated[str | None, Stage.PREPARE] = None
    """For events: the column that names the entity, such as an account."""
    window: Annotated[int, Field(ge=4, le=10_000)] = 20
    """With --by: how many of an entity's events its rolling statistics cover."""
    baseline: Annotated[int | None, Field(ge=30)] = None
    """How many of the first rows are healthy. By default all, or those before the first labelled fault."""


def watch(
    fitted: Path,
    *,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    day_first: bool | None = None,
) -> None:
    """Read rows from standard input, and print each alarm as a line of JSON.

    Parameters
    ----------
    fitted
        The folder of a finished run, or its model.npz.
    encoding
        The text encoding, if it is not UTF-8 or UTF-16.
    decimal
        The decimal mark.
    day_first
        Whether 01/02/2024 is the first of February.
    """
    from pcakit.app.runner import load_model
    from pcakit.io.tables import Format
    from pcakit_monitor.lines import text_lines
    from pcakit_monitor.watch import alarm_lines

    model = load_model(APP, fitted)
    form = Format(decimal=DECIMAL_MARKS.get(decimal or ""), day_first=day_first)
    lines = text_lines(sys.stdin.buffer, encoding)
    with closing(lines), suppress(KeyboardInterrupt):
        for alarm in alarm_lines(model, lines, form, _warn):
            print(alarm, flush=True)


def _warn(message: str) -> None:
    print(f"Warning: {message}", file=sys.stderr)


APP = App(
    name="monitor",
    package="pcakit_monitor",
    title="Process monitoring",
    purpose="Raise an alarm when sensors or events stop behaving as they did, and name the columns.",
    settings=MonitorSettings,
    apply_settings=TableApplySettings,
    commands=(watch,),
)
