"""The workflow's config: any number of named runs for each app."""

import re
from collections.abc import Mapping
from typing import Any

from pcakit.app.contract import App
from pcakit.app.settings import Settings, suggestion
from pcakit.errors import InputError

RUN_NAME = r"\w(?:[\w .+-]*[\w+-])?"
"""A run's name is also a folder's name and part of a Snakemake pattern."""

Runs = dict[str, dict[str, Settings]]
"""Settings by app, then by the run's name."""


def parse_runs(apps: Mapping[str, App], config: Mapping[str, Any]) -> Runs:
    """Validate a config. An app that it does not mention runs its example."""
    for name in config:
        if name not in apps:
            raise InputError(f"config: '{name}' is not an app. {suggestion(str(name), apps)}")
    return {name: _runs_of(app, config.get(name, {"example": {}})) for name, app in apps.items()}


def _runs_of(app: App, section: Any) -> dict[str, Settings]:
    layout = f"Write it as `{app.name}: {{my-run: {{input: PATH}}}}`."
    if not isinstance(section, Mapping | None):
        raise InputError(f"config: {app.name} must hold named runs. {layout}")
    runs = {}
    for name, values in (section or {}).items():
        if not isinstance(values, Mapping | None):
            raise InputError(f"config: {app.name}.{name} must be a run with settings. {layout}")
        if not isinstance(name, str):
            raise InputError(
                f"config: YAML read a run's name under {app.name} as {name}, not as text. "
                "Put the name in quotes."
            )
        if not re.fullmatch(RUN_NAME, name):
            raise InputError(
                f"config: '{name}' cannot name a run of {app.name}. "
                "Use letters, digits, spaces and . _ + -"
            )
        runs[name] = _settings_of(app, name, values or {})
    return runs


def _settings_of(app: App, run: str, values: Mapping[Any, Any]) -> Settings:
    # A key may be spelt as its flag is, with hyphens.
    keys = {str(key).replace("-", "_"): value for key, value in values.items()}
    if "input" in keys and not keys["input"]:
        raise InputError(f"config: {app.name}.{run}.input is empty. Give a path, or remove it.")
    return app.settings.parse(keys, lambda key: f"config: {app.name}.{run}.{key}")
