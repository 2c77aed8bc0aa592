"""The workflow's config: any number of named runs for each app."""

import re
from collections import ChainMap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from pcakit.app.contract import App
from pcakit.app.settings import Settings, suggestion
from pcakit.errors import InputError
from pcakit.io.text import decoded

RUN_NAME = r"\w(?:[\w .+-]*[\w+-])?"
"""A run's name is also a folder's name and part of a Snakemake pattern."""

Runs = dict[str, dict[str, Settings]]
"""Settings by app, then by the run's name."""


def read_config(path: Path) -> dict[str, Any]:
    """Every value is read as text and typed by its setting, so ``007`` and ``no`` stay what they are."""
    try:
        config = _plain(yaml.compose(_yaml_text(path), yaml.SafeLoader), path)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML. Mend this place: {error}") from None
    if not isinstance(config, dict | None):
        raise InputError(f"{path} must name apps, each with its runs. See config/README.md.")
    return config or {}


def as_written(overrides: Mapping[str, Any], files: Iterable[Path]) -> dict[str, Any]:
    """Snakemake's config, with each section that came unchanged from a file read anew from there.

    Snakemake has typed the values by YAML's rules, which make 8 of ``010`` and False of ``no``.
    """
    config = dict(overrides)
    for path in files:
        typed = yaml.safe_load(_yaml_text(path))
        for app in overrides.keys() & typed.keys():
            if overrides[app] == typed[app]:
                config[app] = read_config(path)[app]
    return config


def _yaml_text(path: Path) -> str:
    text = decoded(path, path.read_bytes()) if path.exists() else ""
    return text.expandtabs(4).replace("\xa0", " ")


def _plain(node: yaml.Node | None, path: Path) -> Any:
    if node is None or node.tag.endswith(":null"):
        return None
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, path) for item in node.value]
    if not isinstance(node, yaml.MappingNode):
        return node.value
    mapping: dict[str, Any] = {}
    for key, value in node.value:
        if str(key.value) in mapping:
            raise InputError(
                f"{path}, line {key.start_mark.line + 1}: '{key.value}' is there twice. Keep one."
            )
        mapping[str(key.value)] = _plain(value, path)
    merged = mapping.pop("<<", [])
    return dict(ChainMap(mapping, *(merged if isinstance(merged, list) else [merged or {}])))


def parse_runs(apps: Mapping[str, App], config: Mapping[str, Any]) -> Runs:
    """Validate a config. An app that it does not mention runs its example."""
    config = {str(name).lower(): section for name, section in config.items()}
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
    # A key may be spelt as its flag is, with hyphens, and in any letter case.
    keys = {str(key).lower().replace("-", "_"): value for key, value in values.items()}
    if "input" in keys and not keys["input"]:
        raise InputError(f"config: {app.name}.{run}.input is empty. Give a path, or remove it.")
    return app.settings.parse(keys, lambda key: f"config: {app.name}.{run}.{key}")
