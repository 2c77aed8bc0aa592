"""The app's stages: where files meet the method."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pcakit.app.contract import Figure, Outcome, Prepared, Stages
from pcakit.arrays import Array
from pcakit.diagnostics.findings import counted, info, listed, warning
from pcakit.errors import InputError
from pcakit.io.csv import write_csv
from pcakit.io.output import Output
from pcakit.io.tables import as_matrix
from pcakit.io.tables.table import name_key
from pcakit_table import audit, report
from pcakit_table.app import TableApplySettings, TableSettings
from pcakit_table.extras import segment_centres
from pcakit_table.fitting import Fit, fit_table
from pcakit_table.interpretation import loadings_of, varimax
from pcakit_table.model import GROSS, Logarithm, TableModel
from pcakit_table.read import CREDIT, Sheet, read_sheet, read_wine
from pcakit_table.study import Rows, Study, shown_rows, study
from pcakit_table.verdict import judge

MIN_ROWS = 3


def prepare(settings: TableSettings, out: Output) -> Prepared[Sheet]:
    if settings.input is None:
        return Prepared(read_wine(), credit=CREDIT)
    sheet, reading = read_sheet(
        settings.read(settings.input), settings.supplementary, settings.target
    )
    sheet, dropping = audit.usable_columns(sheet)
    if len(sheet.columns) < 2 or len(sheet.ids) < MIN_ROWS:
        raise InputError(
            f"{settings.input} has {counted(len(sheet.ids), 'row')} and {counted(len(sheet.columns), 'usable column')}. "
            f"PCA needs {MIN_ROWS} and 2. {' '.join(finding.message for finding in dropping)}"
        )
    return Prepared(sheet, [*reading, *dropping, *audit.table_faults(sheet)])


def fit(sheet: Sheet, settings: TableSettings, out: Output) -> tuple[TableModel, Outcome[Study]]:
    most = min(len(sheet.ids) - 1, len(sheet.columns))
    if (settings.components or 0) > most or (settings.segments or 0) > len(sheet.ids) // 2:
        raise InputError(
            f"{settings.input} allows at most {most} components and {len(sheet.ids) // 2} segments. Ask for fewer."
        )
    fitted = fit_table(sheet.values, sheet.columns, _logarithm(sheet, settings.log), settings)
    model = fitted.model
    scores = model.basis.project(fitted.filled)
    if settings.varimax:
        model = replace(
            model, rotation=varimax(loadings_of(fitted.spectrum, model.rank).correlations)
        )
    if settings.segments:
        model = replace(
            model, centres=segment_centres(scores[fitted.used], settings.segments, settings.seed)
        )
    fitted = replace(fitted, model=model)
    result = study(sheet, fitted, settings)
    _write_rows(out, model, sheet, fitted.filled, fitted.distances)
    _write_columns(out, fitted, result)
    return model, judge(
        sheet, fitted, result, list(audit.skew(fitted.filled[fitted.used], sheet.columns))
    )


def _logarithm(sheet: Sheet, names: Sequence[str]) -> Logarithm:
    places = {name_key(name): place for place, name in enumerate(sheet.columns)}
    if unknown := [name for name in names if name_key(name) not in places]:
        raise InputError(
            f"--log names {listed(unknown)}. The columns of numbers are {listed(sheet.columns)}."
        )
    columns = np.unique([places[name_key(name)] for name in names]).astype(int)
    least = np.fmin.reduce(sheet.values[:, columns])
    if (least < 0).any():
        raise InputError(
            f"--log names {listed(sheet.columns[columns[least < 0]])}, with negative values. Leave it out."
        )
    return Logarithm(columns, (least == 0).astype(float))


def apply(model: TableModel, settings: TableApplySettings, out: Output) -> Outcome[Rows]:
    table, names = settings.read(settings.input), model.columns.tolist()
    values, findings = as_matrix(table.matching(names))
    used = {name_key(name) for name in names}
    naming = next(
        (column for column in table.identifiers() if name_key(column.name) not in used), None
    )
    sheet = Sheet(
        naming.name if naming and naming.named else "row",
        table.row_names(naming),
        model.columns,
        values,
        {},
        None,
    )
    x = model.logarithm.of(values)
    filled, distances = model.filled(x), model.screen.distances(x)
    _write_rows(out, model, sheet, filled, distances)
    gross, shown = distances.max(axis=1) > GROSS, shown_rows(distances)
    if gaps := int(np.isnan(x).sum()):
        findings.append(
            info(
                "missing-values",
                f"{counted(gaps, 'cell')} without a usable value took the expected one.",
            )
        )
    if gross.any():
        message = f"Far beyond the saved limits: {listed(sheet.ids[gross])}. Check their values and units."
        findings.append(warning("outliers", message))
    return Outcome(
        f"Projected {counted(len(x), 'row')} on the saved axes.",
        [Figure(f"{len(x):,}", "rows projected"), Figure(f"{gross.sum():,}", "gross outliers")],
        {"rows": len(x), "outlier_rows": np.flatnonzero(gross) + 1},
        table.findings + findings,
        Rows(sheet.ids[shown], model.basis.project(filled[shown])[:, :2], distances[shown], {}),
    )


def _numbered(prefix: str, matrix: Array) -> dict[str, Array]:
    return {f"{prefix}{number}": column for number, column in enumerate(matrix.T, 1)}


def _write_rows(
    out: Output, model: TableModel, sheet: Sheet, filled: Array, distances: Array
) -> None:
    scores, ids = model.basis.project(filled), {sheet.id_name: sheet.ids}
    columns = ids | _numbered("PC", scores) | _numbered("RC", model.rotated(scores))
    columns |= {"score_distance": distances[:, 0], "orthogonal_distance": distances[:, 1]}
    columns["outlier"] = distances.max(axis=1) > GROSS
    if (segments := model.segments(scores)) is not None:
        columns["segment"] = segments
    write_csv(out.path("scores.csv"), columns)
    if (gaps := np.isnan(sheet.values)).any():
        filled = np.where(gaps, model.logarithm.undone(filled), sheet.values)
    values = filled if gaps.any() else sheet.values
    write_csv(
        out.path("filled.csv"), ids | dict(zip(sheet.columns, values.T, strict=True)) | sheet.extras
    )


def _write_columns(out: Output, fitted: Fit, result: Study) -> None:
    loadings, model, spectrum = result.loadings, fitted.model, fitted.spectrum
    columns = {"column": result.columns} | _numbered("PC", loadings.coordinates)
    columns |= _numbered("contribution_PC", loadings.contributions) | _numbered(
        "cos2_PC", loadings.cos2
    )
    if model.rotation is not None:
        columns |= _numbered("RC", loadings.coordinates[:, : model.rank] @ model.rotation)
    write_csv(out.path("loadings.csv"), columns)
    variances = {
        "eigenvalue": spectrum.variances * (1 - 1 / spectrum.rows),
        "share": spectrum.shares,
    }
    table = pd.DataFrame({"component": np.arange(1, len(spectrum.shares) + 1)} | variances)
    write_csv(out.path("eigenvalues.csv"), table.assign(null_share=pd.Series(result.null)))
    if placed := result.supplementary:
        write_csv(
            out.path("supplementary.csv"),
            {"name": list(placed)} | _numbered("PC", np.array(list(placed.values()))),
        )


STAGES = Stages(
    data=Sheet,
    model=TableModel,
    result=Study,
    prepare=prepare,
    fit=fit,
    report=report.of_study,
    apply=apply,
    report_applied=report.of_rows,
)
