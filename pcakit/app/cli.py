"""The ``pcakit`` and ``pcakit-APP`` commands, built from each app's settings."""

import errno
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from inspect import Parameter as Slot
from inspect import Signature
from pathlib import Path
from typing import Annotated, Any, NoReturn

import cyclopts
from pydantic.fields import FieldInfo

from pcakit.app.contract import App, installed_apps
from pcakit.app.settings import Stage, flag
from pcakit.errors import InputError

_STAGE_COMMANDS = {
    "run": ("Prepare, fit and report. Without INPUT, run the example.", tuple(Stage)),
    "prepare": ("Read and check the input.", (Stage.PREPARE,)),
    "fit": ("Fit and evaluate the model on what `prepare` read.", (Stage.FIT,)),
    "report": ("Write report.html from what `fit` found.", (Stage.REPORT,)),
}


def main() -> None:
    """The ``pcakit`` command."""
    cli = _new_cli("pcakit", "What is the structure in this data, and can I trust it?")
    for app in installed_apps().values():
        cli.command(commands(app, app.name))
    cli.command(init)
    launch(cli)


def init(folder: Path = Path()) -> None:
    """Write a Snakefile, config/ and profiles/, to run the workflow outside a checkout.

    Parameters
    ----------
    folder
        Where to write them.
    """
    from pcakit.app.scaffold import write_project

    for path in write_project(folder):
        print(f"Wrote {path}")
    print("Name your runs in config/config.yaml, or try the example: snakemake faces")


def commands(app: App, name: str) -> cyclopts.App:
    cli = _new_cli(name, app.purpose)
    for order, (command, (purpose, stages)) in enumerate(_STAGE_COMMANDS.items()):
        cli.command(_stage_command(app, stages), name=command, help=purpose, sort_key=order)
    purpose = "Use the model saved in FITTED on new data. It never refits."
    cli.command(_apply_command(app), name="apply", help=purpose, sort_key=len(_STAGE_COMMANDS))
    for further in app.commands:
        cli.command(further, sort_key=len(_STAGE_COMMANDS) + 1)
    return cli


def launch(cli: cyclopts.App) -> None:
    """Run a command. Whatever the user can mend ends in one message and exit status 2."""
    try:
        cli(sys.argv[1:], exit_on_error=False, print_error=False, result_action="return_value")
    except (InputError, cyclopts.CycloptsError) as error:
        _refuse(str(error))
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = "Make room for the results" if full else "Mend that"
        _refuse(f"{place}{error.strerror or error}. {remedy}, and run the command again.")


def _new_cli(name: str, purpose: str) -> cyclopts.App:
    return cyclopts.App(
        name=name,
        help=purpose,
        help_format="plaintext",
        version=lambda: version("pcakit"),
        default_parameter=cyclopts.Parameter(negative_iterable=(), json_list=False),
    )


def _stage_command(app: App, stages: Sequence[Stage]) -> Callable[..., None]:
    fields = {
        name: field for stage in stages for name, field in app.settings.fields_of(stage).items()
    }

    def command(**values: Any) -> None:
        from pcakit.app import runner

        folder = values.pop("out")
        _tell(runner.run(app, stages, app.settings.parse(values, flag), folder))
        if Stage.REPORT in stages:
            print(f"Report: {folder / runner.REPORT}")

    return _with_options(command, fields)


def _apply_command(app: App) -> Callable[..., None]:
    def command(**values: Any) -> None:
        from pcakit.app import runner

        fitted, folder = values.pop("fitted"), values.pop("out")
        _tell(runner.apply(app, fitted, app.apply_settings.parse(values, flag), folder))
        print(f"Report: {folder / runner.REPORT}")

    fitted = _slot("fitted", Path, "The folder of a finished run, or its model.npz.")
    return _with_options(command, app.apply_settings.model_fields, fitted)


def _with_options(
    command: Callable[..., None], fields: Mapping[str, FieldInfo], *leading: Slot
) -> Callable[..., None]:
    """Give ``command`` the signature from which cyclopts makes one flag for each setting."""
    slots = [*leading, _slot("out", Path, "The folder for the results.")]
    for name, field in fields.items():
        default = Slot.empty if field.is_required() else field.default
        slots.append(_slot(name, field.annotation, field.description or "", default))
    signature = Signature(sorted(slots, key=lambda slot: slot.kind))

    def typed(*arguments: Any, **options: Any) -> None:
        command(**signature.bind(*arguments, **options).arguments)

    typed.__signature__ = signature  # type: ignore[attr-defined]
    typed.__annotations__ = {slot.name: slot.annotation for slot in slots}
    return typed


def _slot(name: str, annotation: Any, purpose: str, default: Any = Slot.empty) -> Slot:
    kind = Slot.POSITIONAL_OR_KEYWORD if name in ("fitted", "input") else Slot.KEYWORD_ONLY
    described = cyclopts.Parameter(help=" ".join(purpose.split()))
    return Slot(name, kind, default=default, annotation=Annotated[annotation, described])


def _tell(summary: Mapping[str, Any] | None) -> None:
    if summary is None:
        return
    print(harmless(summary["verdict"]))
    for finding in summary["findings"]:
        if finding["severity"] == "warning":
            print(harmless(f"Warning: {finding['message']}"))


def _refuse(message: str) -> NoReturn:
    print(f"Error: {harmless(message)}", file=sys.stderr)
    sys.exit(2)


def harmless(text: str) -> str:
    """Spell out control characters, with which a file's name could steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
