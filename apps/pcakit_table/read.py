"""Sorting a table's columns into ids, numbers, categories and dates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcakit.arrays import Array
from pcakit.diagnostics.findings import Finding, counted, info, listed
from pcakit.errors import InputError
from pcakit.io.labels import unified
from pcakit.io.tables import Column, Table, as_matrix

CREDIT = "Example data: the chemistry of 178 Italian wines (Forina et al.; UCI), from scikit-learn."
MAX_LEVELS = 100
"""A text column with more distinct values than this is free text, and no category."""


@dataclass(frozen=True)
class Sheet:
    """``values`` (n, d) of the ``columns`` that shape the axes, and the ``extras`` that are only shown.

    An extra is text for a category and floats otherwise.
    """

    id_name: str
    ids: Array
    columns: Array
    values: Array
    extras: dict[str, Array]
    target: str | None


def read_wine() -> Sheet:
    from sklearn.datasets import load_wine

    wine = load_wine()
    cultivars = np.char.add("cultivar ", (wine.target + 1).astype(str))
    ids = np.arange(1, len(cultivars) + 1).astype(str)
    return Sheet("row", ids, np.array(wine.feature_names), wine.data, {"cultivar": cultivars}, None)


def read_sheet(
    table: Table, supplementary: Sequence[str], target: str | None
) -> tuple[Sheet, list[Finding]]:
    target = target and table.column(target).name
    apart = {table.column(name).name for name in supplementary} | {target}
    ids = [
        column
        for column in table.identifiers()
        if column.name not in apart or column.kind == "text"
    ]
    roles: dict[str, list[Column]] = {}
    for column in table.columns:
        role = "ids" if any(column is one for one in ids) else _role(column, column.name in apart)
        roles.setdefault(role, []).append(column)
    if len(numbers := roles.get("numbers", [])) < 2:
        raise InputError(
            f"{table.path} has {counted(len(numbers), 'column')} of measurements, and PCA needs two. "
            f"{_account(roles)} Check --separator and --decimal."
        )
    values, findings = as_matrix(numbers)
    extras = {}
    for column in roles.get("categories", []):
        extras[column.name], spelling = unified(column.labels())
        findings += spelling
    if beside := roles.get("supplementary numbers"):
        matrix, strays = as_matrix(beside)
        extras |= dict(zip((column.name for column in beside), matrix.T, strict=True))
        findings += strays
    if target and target not in extras:
        raise InputError(
            f"{table.path}: '{target}' is neither numbers nor a few classes. Give --target another column."
        )
    naming = next(iter(ids), None)
    id_name = naming.name if naming and naming.named else "row"
    sheet = Sheet(
        id_name,
        table.row_names(naming),
        np.array([c.name for c in numbers]),
        values,
        extras,
        target,
    )
    return sheet, [
        *table.findings,
        info("columns", f"{_account(roles)} Only the numbers shape the axes."),
        *findings,
    ]


def _role(column: Column, apart: bool) -> str:
    if column.kind == "number":
        return "supplementary numbers" if apart else "numbers"
    if column.kind == "text":
        return "categories" if len(column.coded()[1]) <= MAX_LEVELS else "free text"
    return "dates" if column.kind == "date" else "empty"


def _account(roles: dict[str, list[Column]]) -> str:
    return " ".join(
        f"{role.capitalize()}: {listed((c.name for c in group), 6)}."
        for role, group in roles.items()
    )
