"""Sorting a table's columns into ids, numbers, categories and dates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from pcakit.arrays import Array
from pcakit.diagnostics.findings import Finding, counted, info, listed
from pcakit.errors import InputError
from pcakit.io.labels import unified
from pcakit.io.tables import Column, Table, as_matrix, read_table

CREDIT = "Example data: the chemistry of 178 Italian wines (Forina et al.; UCI), from scikit-learn."
MIN_ROWS = 3
MAX_LEVELS = 100
"""A text column with more distinct values than this is free text, unless the user names it."""
YEAR = 365.2425 * 86_400
"""In seconds."""

Roles = dict[str, list[Column]]


@dataclass(frozen=True)
class Sheet:
    """``values`` (n, d) of the ``columns`` that shape the axes, and ``extras`` that are only shown.

    An extra is text for a category and floats otherwise.
    """

    id_name: str
    ids: Array
    columns: Array
    values: Array
    extras: dict[str, Array]
    target: str | None = None


def wine_table() -> Table:
    """The example, read as a user's file is, so that every option works on it."""
    from sklearn.datasets import load_wine

    wine = load_wine(as_frame=True)
    frame = wine.data.assign(cultivar=[f"cultivar {number + 1}" for number in wine.target])
    with TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "wine.csv"), index=False)
        return replace(read_table(path), path=Path(path.name))


def read_sheet(
    table: Table, supplementary: Sequence[str], target: str | None
) -> tuple[Sheet, list[Finding]]:
    target = target and table.column(target).name
    apart = {table.column(name).name for name in supplementary} | {target}
    roles = _roles(table, apart)
    if len(numbers := roles.get("numbers", [])) < 2:
        raise InputError(
            f"{table.path} has {counted(len(numbers), 'column')} of measurements, and PCA needs "
            f"two. {_account(roles)} Check --separator and --decimal, or give --include any "
            "measurement that was taken for ids."
        )
    values, conversions = as_matrix(numbers)
    extras, respellings = _extras(table, roles)
    if target and target not in extras:
        raise InputError(
            f"{table.path}: '{target}' is neither numbers nor classes. "
            "Give --target another column."
        )
    naming = next(iter(roles.get("ids", [])), None)
    names = np.array([column.name for column in numbers])
    sheet = Sheet(_id_name(naming), table.row_names(naming), names, values, extras, target)
    account = info("columns", f"{_account(roles)} Only the numbers shape the axes.")
    return sheet, [
        *table.findings,
        account,
        *table.doubts_of_order(apart),
        *conversions,
        *respellings,
    ]


def read_new_rows(table: Table, columns: Array, id_name: str) -> tuple[Sheet, list[Finding]]:
    """The ``columns`` of a saved model, found by name, and its ids if the table has them."""
    numbers = table.matching(columns.tolist())
    values, conversions = as_matrix(numbers)
    taken = {column.name for column in numbers}
    # In a row or two any text is unique, so the fitted table's id column comes first.
    candidates = [table.find(id_name), *table.identifiers()]
    naming = next((column for column in candidates if column and column.name not in taken), None)
    sheet = Sheet(_id_name(naming), table.row_names(naming), columns, values, {})
    return sheet, [*table.findings, *conversions]


def _id_name(column: Column | None) -> str:
    return column.name if column and column.named else "row"


def _roles(table: Table, apart: set[str | None]) -> Roles:
    """``apart`` names the columns that the user keeps from shaping the axes."""
    ids = [c for c in table.identifiers() if c.name not in apart or c.kind == "text"]
    roles: Roles = {"ids": ids} if ids else {}
    for column in table.columns:
        if not any(column is one for one in ids):
            roles.setdefault(_role(column, column.name in apart), []).append(column)
    return roles


def _role(column: Column, apart: bool) -> str:
    if column.kind == "number":
        return "supplementary numbers" if apart else "numbers"
    if column.kind == "date":
        return "supplementary dates, as years" if apart else "dates"
    if column.kind == "text":
        return "categories" if apart or column.count_distinct() <= MAX_LEVELS else "free text"
    return "empty"


def _extras(table: Table, roles: Roles) -> tuple[dict[str, Array], list[Finding]]:
    extras, findings = {}, []
    for column in roles.get("categories", []):
        extras[column.name], respellings = unified(column.labels())
        findings += respellings
    if numbers := roles.get("supplementary numbers"):
        matrix, conversions = as_matrix(numbers)
        extras |= dict(zip((column.name for column in numbers), matrix.T, strict=True))
        findings += conversions
    for column in roles.get("supplementary dates, as years", []):
        extras[column.name] = 1970 + table.seconds(column) / YEAR
    return extras, findings


def _account(roles: Roles) -> str:
    return " ".join(
        f"{role.capitalize()}: {listed((column.name for column in group), 6)}."
        for role, group in roles.items()
    )
