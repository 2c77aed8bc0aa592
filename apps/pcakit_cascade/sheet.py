"""A table as samples and features, whichever way round it was saved."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from pcakit.arrays import Array
from pcakit.diagnostics.findings import Finding, counted, info, listed
from pcakit.errors import InputError
from pcakit.io.tables import Table, as_matrix
from pcakit.io.tables.numerals import MISSING
from pcakit.io.tables.table import name_key


@dataclass(frozen=True)
class Sheet:
    """``values`` (n, d), and ``notes``: the other things said of each sample, by name."""

    ids: Array
    features: Array
    values: Array
    notes: dict[str, Array]
    findings: list[Finding]


def in_rows(table: Table, noted: Collection[str], ids: str | None = None) -> Sheet:
    """``noted`` names the columns that are no features, and ``ids`` the one that names samples."""
    apart = {table.column(name).name: name for name in noted}
    others = [column for column in table.columns if column.name not in apart]
    numbering = [column for column in table.identifiers() if column.name not in apart]
    not_features = {column.name for column in numbering}
    features = [
        column for column in others if column.kind == "number" and column.name not in not_features
    ]
    if not features:
        raise InputError(
            f"{table.path} has no columns of numbers. If samples are columns, give --samples columns."
        )
    values, findings = as_matrix(features)
    if unused := [c.name for c in others if c.kind != "number" or c.name in not_features]:
        findings.append(
            info("not-features", f"Ids, text and empty columns are not features: {listed(unused)}.")
        )
    notes = {name: table.column(name).labels() for name in noted}
    naming = table.column(ids) if ids else next(iter(numbering), None)
    return Sheet(
        table.row_names(naming), np.array([c.name for c in features]), values, notes, findings
    )


def in_columns(table: Table, noted: Collection[str]) -> Sheet:
    """The leading columns name the features. Rows that ``noted`` names, or that hold words, are notes."""
    leading = next(
        (j for j, column in enumerate(table.columns) if j and column.kind == "number"), 0
    )
    places = [
        j for j, column in enumerate(table.columns) if j >= leading and column.kind == "number"
    ]
    if not leading:
        raise InputError(
            f"{table.path} has no columns of numbers after its first. Check --samples."
        )
    samples = [table.columns[j] for j in places]
    names = max(
        (column.text() for column in table.columns[:leading]), key=lambda cells: len(set(cells))
    )
    values = as_matrix(samples)[0].T
    heading = [np.array([row[j] for j in places], object) for row in table.heading]
    titles = [
        name_key(title) for title in (*(row[0] for row in table.heading), *table.columns[0].text())
    ]
    is_feature, notes = np.isfinite(values).any(axis=0), {}
    for name in noted:
        row = _row_number(table, titles, name) - len(heading)
        cells = (
            heading[row] if row < 0 else np.array([c.cells[row].as_py() for c in samples], object)
        )
        notes[name] = np.array(
            ["" if str(cell) in MISSING else str(cell) for cell in cells], object
        )
        if row >= 0:
            is_feature[row] = False
    header_is_noted = any(_row_number(table, titles, name) == 0 for name in noted)
    unique_header = bool(heading) and len(set(heading[0])) > len(places) / 4
    ids = (
        heading[0]
        if heading and (unique_header or not header_is_noted)
        else np.arange(1, len(places) + 1)
    )
    findings = _set_aside(table, places, names[~is_feature])
    return Sheet(
        ids.astype(str), _distinct(names[is_feature]), values[:, is_feature], notes, findings
    )


def has_row(table: Table, name: str) -> bool:
    """Whether a row, other than a lone header, starts with this name."""
    rows = table.heading if len(table.heading) > 1 else []
    return name_key(name) in map(
        name_key, (*(row[0] for row in rows), *table.columns[0].text()[:10])
    )


def _row_number(table: Table, titles: list[str], name: str) -> int:
    if name_key(name) in titles:
        return titles.index(name_key(name))
    if name.isdecimal() and 1 <= int(name) <= len(titles):
        return int(name) - 1
    starts = listed([row[0] for row in table.heading] + list(table.columns[0].text()[:2]))
    raise InputError(
        f"No row of {table.path} starts with '{name}'. Its first rows start with {starts}."
    )


def _distinct(names: Array) -> Array:
    """A repeated name is numbered, as a repeated column's is."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return np.array(distinct)


def _set_aside(table: Table, places: list[int], rows: Array) -> list[Finding]:
    columns = [
        column.name for j, column in enumerate(table.columns) if j > places[0] and j not in places
    ]
    message = f"Each column of numbers was read as a sample: {counted(len(places), 'sample')}."
    if columns:
        message += f" Columns of text were set aside: {listed(columns, 3)}."
    if len(rows):
        message += f" Rows that are not features: {listed(rows)}."
    return [info("samples-in-columns", message)]
