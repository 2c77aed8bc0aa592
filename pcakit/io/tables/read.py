"""Reading a table from any of its containers, with a finding for all that is set aside."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pcakit.diagnostics.findings import Finding, counted, info, listed
from pcakit.errors import InputError
from pcakit.io.tables import containers
from pcakit.io.tables.column import typed
from pcakit.io.tables.format import Format
from pcakit.io.tables.numerals import decimal_shown_by
from pcakit.io.tables.shape import Shape, find_separator, find_shape, head_rows, normalised
from pcakit.io.tables.table import Table

MAX_COLUMNS = 100_000

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|mean|average|合计|总计):?", re.IGNORECASE)


def read_table(path: Path, form: Format = Format()) -> Table:  # noqa: B008 - it is frozen
    """Read CSV, TSV, whitespace-separated text, gzip of those, a workbook or Parquet."""
    if not path.is_file():
        problem = (
            "is a folder. Give one table" if path.is_dir() else "does not exist. Check the path"
        )
        raise InputError(f"{path} {problem}.")
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == containers.PARQUET_MAGIC:
        return _read_parquet(path, form)
    if magic in containers.WORKBOOK_MAGIC:
        text, findings = containers.sheet_as_text(path, form.sheet)
        table = parse_table(path, text, replace(form, separator="\t"), likely=".")
        return replace(table, findings=findings + table.findings)
    return parse_table(
        path, containers.decoded(path, containers.unpacked(path), form.encoding), form
    )


def parse_table(path: Path, text: str, form: Format, likely: str | None = None) -> Table:
    """``likely`` is the decimal mark to assume where no cell proves one."""
    if "\r" in text:
        text = re.sub(r"\r+\n?", "\n", text)
    text, separator = normalised(text, form.separator or find_separator(text))
    head = head_rows(text, separator)
    shape = find_shape(head, form.header) if head else None
    if shape is None or shape.lines < 0:
        raise InputError(f"{path} has no rows of data. Check that it was saved whole.")
    if shape.width > MAX_COLUMNS:
        raise InputError(f"{path} has {shape.width:,} columns; the limit is {MAX_COLUMNS:,}.")
    cells, footer = _cells(path, text, separator, shape)
    cells, dropped = _without_other_rows(path, cells, shape)
    sample = (cell for line, row in head[:60] if line >= shape.lines for cell in row[:100])
    likely = decimal_shown_by(sample) or likely or ("." if separator == "," else None)
    columns = [
        replace(typed(name, column, form.decimal, likely, str(path)), named=bool(written))
        for name, written, column in zip(
            _names(shape), shape.names or [""] * shape.width, cells, strict=True
        )
    ]
    kept = [j for j, column in enumerate(columns) if column.named or column.kind != "empty"]
    full = filter(None, [shape.names, *(row for row in shape.above if len(row) == shape.width)])
    heading = [[row[j] for j in kept] for row in full]
    others = [" ".join(filter(None, row))[:60] for row in shape.above if row[0] != "sep="]
    if not kept:
        raise InputError(f"{path} has only empty cells. Check that it was saved whole.")
    findings = _layout_findings(shape, others + footer + dropped)
    return Table(path, [columns[j] for j in kept], heading, findings, form)


def _cells(path: Path, text: str, separator: str, shape: Shape) -> tuple[list[Any], list[str]]:
    """Every column as trimmed text, and the notes that stood among or below the rows."""
    notes: list[str] = []
    misfits: list[Any] = []

    def on_misfit(row: Any) -> str:
        content = row.text.replace(separator, " ").strip()
        is_note = (
            not content
            or content[0] == "#"
            or (row.actual_columns == 1 and re.search(r"\D \D", content))
        )
        (notes if is_note else misfits).append(content[:60] if is_note else row)
        return "skip" if is_note else "error"

    start = 0
    for _ in range(shape.lines):
        start = text.index("\n", start) + 1
    names = [str(j) for j in range(shape.width)]
    if '"' in text:  # a quote opens a cell only straight after the separator
        text, start = text[start:].replace(f'{separator} "', f'{separator}"'), 0
    try:
        table = pa.csv.read_csv(
            pa.BufferReader(text[start:].encode(errors="replace")),
            pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**25),
            pa.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, invalid_row_handler=on_misfit
            ),
            pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        if not misfits:
            raise InputError(
                f"{path} is not a table: {error}. Check for an unclosed quote."
            ) from None
        row = misfits[0]
        raise InputError(
            f"{path}: the row '{row.text[:60]}', near line {shape.lines + row.number}, has "
            f"{counted(row.actual_columns, 'cell')} where the others have {shape.width}. Mend it, and "
            "put quotes around any cell that holds the separator."
        ) from None
    columns, table = table.columns, None
    for position, column in enumerate(columns):
        columns[position] = pc.utf8_trim_whitespace(column)
    return columns, list(filter(None, notes))


def _without_other_rows(path: Path, cells: list[Any], shape: Shape) -> tuple[list[Any], list[str]]:
    """Drop empty rows, repeats of the header, and a last row of totals."""
    rows = len(cells[0])
    blank, repeated = np.ones(rows, bool), np.full(rows, bool(shape.names) and shape.width > 1)
    for column, name in zip(cells, shape.names or [""] * shape.width, strict=True):
        if not blank.any() and not repeated.any():
            break
        blank &= np.asarray(pc.equal(column, ""))
        repeated &= np.asarray(pc.equal(column, name))
    keep, dropped = ~(blank | repeated), ["a repeat of the header"] * bool(repeated.any())
    if not keep.any():
        raise InputError(f"{path} has no rows of data. Check that it was saved whole.")
    last = int(np.flatnonzero(keep)[-1])
    for column in cells[:3] + cells[-1:]:
        word = column[last].as_py()
        if (
            keep.sum() > 2
            and _TOTAL.fullmatch(word)
            and pc.sum(pc.equal(column, word)).as_py() == 1
        ):
            keep[last], dropped = False, [*dropped, f"the last row, '{word}'"]
            break
    return (cells, dropped) if keep.all() else ([column.filter(keep) for column in cells], dropped)


def _names(shape: Shape) -> list[str]:
    """Distinct names: a repeated one is numbered, and a missing one is named after its place."""
    seen: Counter[str] = Counter()
    names = []
    for position, written in enumerate(shape.names or [""] * shape.width, 1):
        name = " ".join(written.removeprefix("# ").split()) or f"column {position}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def _layout_findings(shape: Shape, skipped: list[str]) -> list[Finding]:
    findings = []
    if skipped:
        findings.append(info("skipped-rows", f"Not read as data: {listed(skipped, 4)}."))
    if shape.names is None:
        message = (
            "The first row looks like data, so columns go by number. If it is not, give --header."
        )
        findings.append(info("no-header", message))
    return findings


def _read_parquet(path: Path, form: Format) -> Table:

    try:
        with pa.parquet.ParquetFile(path) as file:
            if 8 * file.metadata.num_rows * file.metadata.num_columns > containers.MAX_BYTES:
                raise InputError(f"{path} unpacks to more than the limit of 2 GiB. Split it.")
            stored = file.read()
        columns = [
            typed(name, _as_plain_text(cells), form.decimal, ".", str(path))
            for name, cells in zip(stored.column_names, stored.columns, strict=True)
        ]
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} cannot be read as a flat Parquet table: {error}.") from None
    if not stored.num_rows:
        raise InputError(f"{path} has no rows of data.")
    columns.sort(
        key=lambda column: not column.name.startswith("__index_level_")
    )  # pandas' row names
    return Table(path, columns, [[column.name for column in columns]], [], form)


def _as_plain_text(cells: Any) -> Any:
    is_text = pa.types.is_large_string(cells.type) or pa.types.is_string(cells.type)
    return pc.fill_null(cells.cast(pa.string()), "") if is_text else cells
