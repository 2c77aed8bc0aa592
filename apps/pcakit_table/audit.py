"""Faults of the table itself. Each finding has its evidence and a remedy."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from pcakit.arrays import Array
from pcakit.diagnostics.findings import Finding, counted, info, listed, warning
from pcakit_table.read import Sheet

SAMPLE_ROWS = 20_000
MOSTLY_MISSING = 0.7
SKEWED = 2.0
"""Beyond this skewness, a column's few largest values decide its correlations."""
NOTABLE = 0.01
"""The share of cells missing, or of rows repeated, from which that is a warning."""


def usable_columns(sheet: Sheet) -> tuple[Sheet, list[Finding]]:
    """Without the columns that are constant, mostly missing, or copies of an earlier one."""
    x, names, findings = sheet.values, sheet.columns, []
    constant = ~(np.fmax.reduce(x) > np.fmin.reduce(x))
    if constant.any():
        findings.append(
            warning(
                "constant-columns",
                f"Left out, as they never vary: {listed(names[constant])}. Check the export.",
            )
        )
    if (sparse := (np.isnan(x).mean(axis=0) > MOSTLY_MISSING) & ~constant).any():
        message = f"Left out, as over {MOSTLY_MISSING:.0%} of each is missing: {listed(names[sparse])}. Fill them in if you can."
        findings.append(warning("missing-values", message))
    keep = ~(constant | sparse)
    if copies := _copies(x, keep):
        pairs = listed(f"{names[copy]} (of {names[original]})" for copy, original in copies.items())
        message = f"Left out as copies, perhaps in another unit, which would count twice: {pairs}. Remove them."
        findings.append(warning("duplicate-columns", message))
        keep[list(copies)] = False
    return sheet if keep.all() else replace(sheet, columns=names[keep], values=x[:, keep]), findings


def _copies(x: Array, among: Array) -> dict[int, int]:
    """Columns that are the same once standardised have the same product with any probe."""
    probe, first, copies = np.random.default_rng(0).standard_normal((3, len(x))), {}, {}
    for index in np.flatnonzero(among) if len(x) >= 10 else []:
        standard = np.nan_to_num((x[:, index] - np.nanmean(x[:, index])) / np.nanstd(x[:, index]))
        original = first.setdefault(np.abs(probe @ standard).round(6).tobytes(), int(index))
        if original != index:
            copies[int(index)] = original
    return copies


def table_faults(sheet: Sheet) -> Iterator[Finding]:
    rows, width = sheet.values.shape
    if (gaps := np.isnan(sheet.values).sum(axis=0)).any():
        worst = listed(
            (
                f"{sheet.columns[j]} ({gaps[j] / rows:.0%})"
                for j in np.argsort(-gaps, kind="stable")
                if gaps[j]
            ),
            4,
        )
        yield (warning if gaps.sum() > NOTABLE * rows * width else info)(
            "missing-values",
            f"{counted(int(gaps.sum()), 'missing cell')} took the value expected from the rest of the row, most in "
            f"{worst}. That assumes gaps are unrelated to the missing values. filled.csv has the result.",
        )
    yield from _duplicate_rows(sheet)
    if width > rows:
        yield warning(
            "more-columns-than-rows",
            f"With {width:,} columns and {rows:,} rows, leading variances are inflated and loadings are noisy. "
            "Trust only components well above the null, and add rows if you can.",
        )


def _duplicate_rows(sheet: Sheet) -> Iterator[Finding]:
    """Coarse columns, such as answers from 1 to 5, repeat by chance, and that is no fault."""
    table = pd.DataFrame(sheet.values, copy=False)
    keys = pd.concat([table, pd.DataFrame(sheet.extras)], axis=1)
    repeats = np.flatnonzero(pd.util.hash_pandas_object(keys, index=False).duplicated())
    if not len(repeats):
        return
    agreement = [
        np.sum(table[j][:SAMPLE_ROWS].value_counts(normalize=True, dropna=False) ** 2)
        for j in table
    ]
    if len(repeats) > 3 * np.prod(agreement) * len(table) ** 2 / 2:
        yield (warning if len(repeats) > NOTABLE * len(table) else info)(
            "duplicate-rows",
            f"{counted(len(repeats), 'row')} repeat an earlier one exactly: {listed(sheet.ids[repeats], 5)}. They were "
            "kept. If they are copies, remove them: they make the structure look firmer than it is.",
        )


def skew(x: Array, columns: Array) -> Iterator[Finding]:
    """``x`` holds the rows that were fitted, so that one typing error is not called skew."""
    x = x[:: -(-len(x) // SAMPLE_ROWS)]
    centred = x - x.mean(axis=0)
    skewness = np.mean(centred**3, axis=0) / np.maximum(centred.std(axis=0) ** 3, 1e-300)
    skewed = [j for j in np.flatnonzero(np.abs(skewness) > SKEWED) if len(np.unique(x[:, j])) > 5]
    if skewed:
        names = listed(f"{columns[j]} ({skewness[j]:.1f})" for j in skewed)
        yield warning(
            "skewed-columns",
            f"Strongly skewed, so a few rows decide their loadings: {names}. For amounts and counts, take "
            f"the logarithm, as in --log '{columns[skewed[0]]}'.",
        )
