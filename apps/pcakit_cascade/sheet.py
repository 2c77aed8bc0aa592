"""A table as samples and features, and the reading of one whose samples are rows."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from pcakit.arrays import Array
from pcakit.diagnostics.findings import Finding, info, listed
from pcakit.errors import InputError
from pcakit.io.tables import Table, as_matrix


@dataclass(frozen=True)
class Sheet:
    """``values`` (n, d), with what else is said of each sample: ``notes`` asked for, ``spare`` not.

    ``findings`` include the table's own.
    """

    ids: Array
    features: Array
    values: Array
    notes: dict[str, Array]
    spare: dict[str, Array]
    findings: list[Finding]


def in_rows(table: Table, noted: Collection[str], ids: str | None = None) -> Sheet:
    """``noted`` names the columns that are no features, and ``ids`` the one that names samples."""
    apart = {table.column(name).name for name in noted}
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
        ids=table.row_names(naming),
        features=np.array([column.name for column in features]),
        values=values,
        notes=notes,
        spare={column.name: column.labels() for column in others if column.kind == "text"},
        findings=table.findings + table.doubts_of_order(apart) + findings,
    )
