"""Finding the labels: in a column, a row, or a second table joined by id."""

from dataclasses import replace

import numpy as np

from pcakit.arrays import Array
from pcakit.diagnostics.findings import info, listed
from pcakit.errors import InputError
from pcakit.io.tables import Column, Table, read_table
from pcakit_cascade.app import CascadeSettings
from pcakit_cascade.sheet import Sheet, in_rows
from pcakit_cascade.transposed import has_row, in_columns

LABEL_NAMES = ("label", "class", "target", "diagnosis", "outcome", "y")


def labelled_sheet(table: Table, settings: CascadeSettings) -> tuple[Sheet, str]:
    """The sheet, and the name of the note that holds its labels."""
    if settings.labels:
        legend = read_table(settings.labels)
        label = legend.column(settings.label).name if settings.label else _guess_in_legend(legend)
        sheet = _joined(table, legend, label, settings)
    else:
        label = settings.label or _guess(table, settings)
        noted = [label, *filter(None, [settings.group]), *settings.exclude]
        across = (
            has_row(table, label) if settings.samples == "auto" else settings.samples == "columns"
        )
        sheet = in_columns(table, noted, label) if across else in_rows(table, noted)
    if settings.label:
        return sheet, label
    guessed = info(
        "label-chosen", f"Took the classes from '{label}'. If that is wrong, give --label."
    )
    return replace(sheet, findings=[*sheet.findings, guessed]), label


def _guess(table: Table, settings: CascadeSettings) -> str:
    if settings.samples != "columns" and (column := table.find(*LABEL_NAMES)):
        return column.name
    rows = [name for name in LABEL_NAMES if has_row(table, name)]
    if rows and settings.samples != "rows":
        return rows[0]
    if settings.samples == "columns":
        raise InputError(f"Which row of {table.path} holds the classes? Name it with --label.")
    return _only_categories(table)


def _guess_in_legend(legend: Table) -> str:
    if column := legend.find(*LABEL_NAMES):
        return column.name
    if len(legend.columns) == 2:  # ids and classes, of which there are fewer
        return min(legend.columns, key=lambda column: column.count_distinct()).name
    return _only_categories(legend)


def _only_categories(table: Table) -> str:
    texts = [column for column in table.columns if column.kind == "text"]
    names = [column.name for column in texts if 1 < column.count_distinct() <= table.rows / 2]
    if len(names) == 1:
        return names[0]
    hint = f" It could be {listed(names)}." if names else ""
    raise InputError(
        f"Which column or row of {table.path} holds the classes? Name it with --label, or give a "
        f"second table with --labels.{hint}"
    )


def _joined(table: Table, legend: Table, label: str, settings: CascadeSettings) -> Sheet:
    place, key = _shared_ids(table, legend, label, settings)
    from_legend = [name for name in (label, settings.group) if name and legend.find(name)]
    noted = [
        name for name in (settings.group, *settings.exclude) if name and name not in from_legend
    ]
    if place is None:
        sheet = in_columns(table, noted)
    else:
        repeated = [name for name in from_legend if table.find(name)]
        sheet = in_rows(table, [place, *noted, *repeated], ids=place)
    notes = {name: _looked_up(legend, key, name, sheet.ids) for name in from_legend}
    return replace(sheet, notes=sheet.notes | notes)


def _shared_ids(
    table: Table, legend: Table, label: str, settings: CascadeSettings
) -> tuple[str | None, Column]:
    """The table's column, or None for its header, and the legend's column that share the most ids."""
    places: dict[str | None, set[str]] = {}
    if settings.samples != "columns":
        texts = [column for column in table.columns if column.kind == "text"]
        places |= {c.name: set(c.text()) for c in (table.columns[0], *table.identifiers(), *texts)}
    if settings.samples != "rows" and table.heading:
        places[None] = set(table.heading[0])
    keys = {column.name: set(column.text()) for column in legend.columns if column.name != label}
    shared = {(place, key): len(places[place] & keys[key]) for place in places for key in keys}
    if not any(shared.values()):
        raise InputError(
            f"{legend.path} shares no sample id with {table.path}. Spell the ids alike in both."
        )
    place, key = max(shared, key=shared.__getitem__)
    return place, legend.column(key)


def _looked_up(legend: Table, key: Column, name: str, ids: Array) -> Array:
    said: dict[str, str] = {}
    for sample, cell in zip(key.text(), legend.column(name).labels(), strict=True):
        if sample and said.setdefault(sample, cell) != cell:
            raise InputError(
                f"{legend.path} says different things of {sample}. Keep one row for it."
            )
    return np.array([said.get(sample, "") for sample in ids], object)
