"""Running an app's stages on a result folder.

``run`` passes through the same files as three separate commands do, so both give the same bytes.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic

from pcakit.app.contract import App, Data, Result
from pcakit.app.provenance import Provenance, digests, summarise, summary_text
from pcakit.app.settings import ApplySettings, Options, Settings, Stage, flag
from pcakit.errors import InputError
from pcakit.io import archive
from pcakit.io.files import WORK, printable
from pcakit.io.output import SEALS, Output, result_folder
from pcakit.progress import showing
from pcakit.report.page import report_page

PREPARED = f"{WORK}/prepared.npz"
FITTED = f"{WORK}/fitted.npz"
MODEL = "model.npz"
SUMMARY, REPORT = SEALS

Summary = dict[str, Any]


@dataclass(frozen=True)
class _ForFit(Generic[Data]):
    provenance: Provenance
    data: Data


@dataclass(frozen=True)
class _ForReport(Generic[Result]):
    summary: Summary
    result: Result


def run(app: App, stages: Iterable[Stage], settings: Settings, folder: Path) -> Summary | None:
    """Run stages and commit their files together. Returns the summary, if one was made."""
    summary = None
    with result_folder(folder) as out:
        _refuse_other_owner(out, {f"{app.name} {stage}" for stage in Stage})
        for name in (MODEL, *SEALS):
            out.claim(name)
        for stage in stages:
            with showing(f"{app.name}: {stage}"):
                summary = _STEPS[stage](app, settings.own(stage), out) or summary
    return summary


def _prepare(app: App, values: dict[str, Any], out: Output) -> None:
    out.begin(f"{app.name} prepare")
    settings = app.settings.parse(values, flag)
    _protect(settings, out)
    prepared = app.stages().prepare(settings, out)
    # A later stage may be started from another directory.
    values = values | {name: str(path.absolute()) for name, path in settings.sources().items()}
    provenance = Provenance(values, digests(settings, {}), (*prepared.findings,), prepared.credit)
    archive.save(out.path(PREPARED), _ForFit(provenance, prepared.data), app=app.name)


def _fit(app: App, values: dict[str, Any], out: Output) -> Summary:
    out.begin(f"{app.name} fit", outdates=[f"{app.name} report"])
    stages = app.stages()
    before = _handed_over(app, out, PREPARED, _ForFit, stages.data, Stage.PREPARE)
    settings = app.settings.parse(before.provenance.settings | values, flag)
    _protect(settings, out)
    model, outcome = stages.fit(before.data, settings, out)
    provenance = replace(before.provenance, inputs=digests(settings, before.provenance.inputs))
    summary = summarise(app, settings, provenance, outcome)
    archive.save(out.path(MODEL), model, app=app.name)
    archive.save(out.path(FITTED), _ForReport(summary, outcome.result), app=app.name)
    out.path(SUMMARY).write_text(summary_text(summary), encoding="utf-8")
    return summary


def _report(app: App, values: dict[str, Any], out: Output) -> None:
    out.begin(f"{app.name} report")
    stages = app.stages()
    fitted = _handed_over(app, out, FITTED, _ForReport, stages.result, Stage.FIT)
    title = values["title"] or f"{app.title}: {fitted.summary['settings']['input'] or 'example'}"
    page = report_page(title, fitted.summary, stages.report(fitted.result))
    out.path(REPORT).write_text(page, encoding="utf-8")


_STEPS = {Stage.PREPARE: _prepare, Stage.FIT: _fit, Stage.REPORT: _report}


def apply(app: App, fitted: Path, settings: ApplySettings, folder: Path) -> Summary:
    """Use the model saved in ``fitted`` on new data."""
    model = load_model(app, fitted)
    stages = app.stages()
    with result_folder(folder) as out, showing(f"{app.name}: apply"):
        _refuse_other_owner(out, {f"{app.name} apply"})
        out.begin(f"{app.name} apply")
        _protect(settings, out)
        outcome = stages.apply(model, settings, out)
        inputs = digests(settings, {})
        summary = summarise(app, settings, Provenance(inputs=inputs), outcome)
        title = f"{app.title}: {printable(settings.input.absolute().name)}"
        page = report_page(title, summary, stages.report_applied(outcome.result))
        out.path(SUMMARY).write_text(summary_text(summary), encoding="utf-8")
        out.path(REPORT).write_text(page, encoding="utf-8")
    return summary


def load_model(app: App, fitted: Path) -> Any:
    """The model in a result folder, or in a file given directly."""
    path = fitted / MODEL if fitted.is_dir() else fitted
    if not path.is_file():
        raise InputError(f"{path} does not exist. Give the --out folder of a finished run.")
    return archive.load(path, app.stages().model, app=app.name)


def _handed_over(app: App, out: Output, name: str, record: Any, content: type, by: Stage) -> Any:
    path = out.current(name)
    if not path.exists():
        raise InputError(f"{out.folder} has no finished {by}. Run `pcakit-{app.name} {by}` first.")
    return archive.load(path, record[content], app=app.name)


def _protect(settings: Options, out: Output) -> None:
    for source in settings.sources().values():
        out.protect(source)


def _refuse_other_owner(out: Output, allowed: set[str]) -> None:
    if others := out.stages - allowed:
        raise InputError(
            f"{out.folder} holds the results of `pcakit {min(others)}`. Give --out another folder."
        )
