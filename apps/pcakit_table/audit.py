"""Faults of the table itself. Each finding has its evidence and a remedy."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from pcakit.arrays import Array
from pcakit.diagnostics.findings import Finding, counted, info, listed, warning
from pcakit_table.read import Sheet

MOSTLY_MISSING = 0.7
"""Past this share of gaps, a filled column would be mostly an echo of the others."""
NOTABLE = 0.01
"""The share of cells missing, or of rows repeated, from which that is a warning."""
MIN_COPY_ROWS = 10
"""In fewer rows, columns can agree by chance."""
SAMPLE_ROWS = 20_000
"""Enough to tell how often two rows share a column's value."""
COARSE_AGREEMENT = 0.1
"""That chance, for a column of about ten values."""


def usable_columns(sheet: Sheet) -> tuple[Sheet, list[Finding]]:
    """Without the columns that are constant, mostly missing, or copies of an earlier one."""
    x, names, findings = sheet.values, sheet.columns, []
    constant = ~(np.fmax.reduce(x) > np.fmin.reduce(x))
    sparse = (np.isnan(x).mean(axis=0) > MOSTLY_MISSING) & ~constant
    keep = ~(constant | sparse)
    if constant.any():
        message = f"Left out, as they never vary: {listed(names[constant])}. Check the export."
        findings.append(warning("constant-columns", message))
    if sparse.any():
        message = f"Left out, as over {MOSTLY_MISSING:.0%} is missing: {listed(names[sparse])}."
        findings.append(warning("missing-values", f"{message} Fill them in if you can."))
    if len(x) >= MIN_COPY_ROWS and (copies := _copies(x, keep)):
        pairs = listed(f"{names[copy]} (of {names[first]})" for copy, first in copies.items())
        message = f"Left out as copies, perhaps in another unit, which would count twice: {pairs}."
        findings.append(warning("duplicate-columns", f"{message} Remove them."))
        keep[list(copies)] = False
    if not keep.all():
        sheet = replace(sheet, columns=names[keep], values=x.compress(keep, axis=1))
    return sheet, findings


def table_faults(sheet: Sheet) -> Iterator[Finding]:
    yield from _gaps(sheet)
    yield from _duplicate_rows(sheet)
    rows, width = sheet.values.shape
    if width > rows:
        yield warning(
            "more-columns-than-rows",
            f"With {width:,} columns and {rows:,} rows, leading variances are inflated and "
            "loadings are noisy. Trust only components well above the null, and add rows.",
        )


def _copies(x: Array, among: Array) -> dict[int, int]:
    """Columns that are the same once standardised have the same product with any probe."""
    probe = np.random.default_rng(0).standard_normal((3, len(x)))
    first_with: dict[bytes, int] = {}
    copies = {}
    for index in np.flatnonzero(among).tolist():
        column = x[:, index].copy()
        standard = np.nan_to_num((column - np.nanmean(column)) / np.nanstd(column))
        first = first_with.setdefault(np.abs(probe @ standard).round(6).tobytes(), index)
        if first != index:
            copies[index] = first
    return copies


def _gaps(sheet: Sheet) -> Iterator[Finding]:
    gaps = np.isnan(sheet.values)
    if (counts := gaps.sum(axis=0)).any():
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        worst = listed((f"{sheet.columns[j]} ({counts[j]:,})" for j in order), 4)
        yield (warning if gaps.mean() > NOTABLE else info)(
            "missing-values",
            f"{counted(int(counts.sum()), 'missing cell')} took the value expected from the rest "
            f"of the row, most in {worst}. That assumes that gaps are unrelated to the missing "
            "values. filled.csv has the result.",
        )
    if (empty := gaps.all(axis=1)).any():
        yield warning(
            "empty-rows",
            f"Left out of the fit and placed at the centre, as they hold no numbers: "
            f"{listed(sheet.ids[empty], 5)}. Fill them in or remove them.",
        )


def _duplicate_rows(sheet: Sheet) -> Iterator[Finding]:
    columns = [*sheet.values.T, *sheet.extras.values()]
    repeats = _repeats(columns)
    if len(repeats) and not _by_chance(columns, len(repeats)):
        yield (warning if len(repeats) > NOTABLE * len(sheet.ids) else info)(
            "duplicate-rows",
            f"An earlier row is repeated exactly by {counted(len(repeats), 'row')}: "
            f"{listed(sheet.ids[repeats], 5)}. They were kept. If they are copies, remove them: "
            "they make the structure look firmer than it is.",
        )


def _repeats(columns: list[Array]) -> Array:
    table = pd.DataFrame(dict(enumerate(columns)), copy=False)
    return np.flatnonzero(pd.util.hash_pandas_object(table, index=False).duplicated())


def _by_chance(columns: list[Array], repeats: int) -> bool:
    """Coarse columns, such as answers from 1 to 5, repeat by chance, and that is no fault."""
    shares = (
        pd.Series(c[:SAMPLE_ROWS]).value_counts(normalize=True, dropna=False) for c in columns
    )
    agreement = np.array([np.sum(share**2) for share in shares])
    if_unrelated = agreement.prod() * len(columns[0]) ** 2 / 2
    if repeats <= 3 * if_unrelated:
        return True
    # Related columns agree more often. Then near misses abound too, which copying does not bring.
    finest = int(agreement.argmin())
    others = columns[:finest] + columns[finest + 1 :]
    return bool(agreement[finest] > COARSE_AGREEMENT and len(_repeats(others)) > 1.5 * repeats)
