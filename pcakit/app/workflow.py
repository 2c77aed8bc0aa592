"""What the Snakemake rules ask of Python: the runs, their commands, and when they are stale."""

import hashlib
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any, Protocol

from pcakit.app.config import as_written, parse_runs, read_config
from pcakit.app.contract import installed_apps
from pcakit.app.scaffold import HOME
from pcakit.app.settings import Stage, flag
from pcakit.errors import InputError
from pcakit.io.files import change_stamp

SNAKEFILE = HOME / "Snakefile"
"""For another workflow's ``module`` statement."""
RULES = HOME / "workflows" / "rules"

COMMAND = (sys.executable, "-P", "-m", "pcakit")
"""The Python that runs Snakemake, on PATH or not. ``-P`` keeps the user's folder off sys.path."""


class Wildcards(Protocol):
    app: str
    run: str


class Plan:
    """The runs of ``config_file``, in which each app that ``overrides`` names is replaced whole.

    Snakemake's ``configfile:`` merges deeply, which would keep the example beside a user's runs.
    """

    def __init__(
        self, config_file: Path, overrides: Mapping[str, Any], override_files: Iterable[Path] = ()
    ) -> None:
        self.apps = installed_apps()
        try:
            overrides = as_written(overrides, override_files)
            self.runs = parse_runs(self.apps, {**read_config(config_file), **overrides})
        except InputError as error:
            print(f"Error: {error}", file=sys.stderr)
            sys.exit(2)

    def reports(self, *apps: str) -> list[str]:
        return [f"results/{app}/{run}/report.html" for app in apps for run in self.runs[app]]

    def conclude(self) -> None:
        """Write the index, and repeat each failed run's message where it will be seen: at the end."""
        from pcakit.app.index import failures, write_index

        failed = failures(
            Path("logs"), ((app, run) for app, runs in self.runs.items() for run in runs)
        )
        write_index(Path("results"), failed)
        for name, message in failed.items():
            print(f"{name} failed: {message}", file=sys.stderr)

    def command(self, stage: str, wildcards: Wildcards) -> list[str]:
        """One stage of a run, with only its own flags, so that no other setting reruns it."""
        settings = self.runs[wildcards.app][wildcards.run]
        fields = settings.fields_of(Stage(stage))
        options = [
            word
            for name, value in settings.own(Stage(stage)).items()
            if getattr(settings, name) != fields[name].default
            for word in _words(name, value)
        ]
        return [*COMMAND, wildcards.app, stage, *options]

    def stamp(self, stage: str, wildcards: Wildcards) -> str:
        """Changes with the code, and with any file below the sources that the stage reads."""
        settings = self.runs[wildcards.app][wildcards.run]
        own = settings.fields_of(Stage(stage))
        sources = [change_stamp(path) for name, path in settings.sources().items() if name in own]
        code = [_code_digest(name) for name in ("pcakit", self.apps[wildcards.app].package)]
        return hashlib.sha256(" ".join(sources + code).encode()).hexdigest()[:16]


def _words(name: str, value: object) -> Iterator[str]:
    if isinstance(value, bool):
        yield flag(name if value else f"no_{name}")
    else:
        yield from (f"{flag(name)}={x}" for x in (value if isinstance(value, list) else [value]))


@cache
def _code_digest(package: str) -> str:
    files = sorted(Path(str(resources.files(package))).rglob("*"))
    code = (path for path in files if path.suffix in (".py", ".html", ".css", ".js"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in code)).hexdigest()
