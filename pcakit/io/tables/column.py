"""One column: its cells as they were written, and what they mean."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pcakit.arrays import Array
from pcakit.errors import InputError
from pcakit.io.tables.numerals import MISSING, decimal_shown_by, is_number, parse
from pcakit.io.tables.times import looks_like_time

Kind = Literal["number", "date", "text", "empty"]

SAMPLE = 40
_MISSING = pa.array(sorted(MISSING))
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_CODE = r"^(0\d+|\d{16,})$"  # a leading zero, or more digits than a float holds
_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|no|nr|num|key|code|idx|index)|(sample|patient|subject|row|case|record|customer|user)"
    r"[\W_]*(id|no|number)?|number|#|unnamed: \d+)[.:]?|.*[a-z]I[dD]"
)


@dataclass(frozen=True)
class Column:
    """``values`` are NaN where a cell is missing or ``stray``, and None unless the kind is number."""

    name: str
    cells: Any
    kind: Kind
    values: Array | None = None
    stray: Array = field(default_factory=lambda: np.empty(0, int))
    unit: str = ""
    named: bool = True

    def text(self) -> Array:
        """Cells as written, for ids: ``007`` is not ``7``, and ``NA`` may be Namibia."""
        codes, names = self.coded()
        return np.asarray(names[codes])

    def coded(self) -> tuple[Array, Array]:
        """Each row's index into the distinct cells, and those, in order of first appearance."""
        encoded = pc.dictionary_encode(
            pc.fill_null(self.cells.cast(pa.string()), "")
        ).combine_chunks()
        return encoded.indices.to_numpy(), np.array(encoded.dictionary.to_pylist(), object)

    def labels(self) -> Array:
        """Cells as categories: missing ones are empty, and ``1.0`` is ``1``."""
        codes, names = self.coded()
        tidy = [
            "" if name in MISSING else re.sub(r"^(-?\d+)[.,]0+$", r"\1", name) for name in names
        ]
        return np.asarray(np.array(tidy, object)[codes])

    def numbers(self) -> Array:
        return np.full(len(self.cells), np.nan) if self.values is None else self.values

    def numbers_rows(self, first: bool = False) -> bool:
        """Whether whole numbers here name the rows, and measure nothing."""
        if self.values is None or not np.all(np.isnan(self.values) | (self.values % 1 == 0)):
            return False
        if self.named and _ID_NAME.fullmatch(self.name):
            return True
        rows, steps = len(self.values), np.diff(self.values)
        if first and rows > 4 and (np.all(steps > 0) and (rows > 15 or np.all(steps == 1))):
            return True
        return rows > 9 and np.ptp(self.values) == rows - 1 and len(pd.unique(self.values)) == rows


def typed(name: str, cells: Any, decimal: str | None, likely: str | None, place: str) -> Column:
    """A column is of numbers if most cells are. ``decimal`` is the user's mark, ``likely`` the file's."""
    if not pa.types.is_string(cells.type):
        return _already_typed(name, cells)
    if likely == "." == (decimal or ".") and (values := _cast(cells)) is not None:
        return _number_column(name, cells, values, np.isnan(values))
    missing = pc.is_in(cells, _MISSING)
    present = cells.filter(pc.invert(missing))
    if not len(present):
        return Column(name, cells, "empty")
    sample = present.take(
        np.unique(np.linspace(0, len(present) - 1, SAMPLE).astype(int))
    ).to_pylist()
    if 2 * sum(map(looks_like_time, sample)) > len(sample):
        return Column(name, cells, "date")
    if 4 * sum(map(is_number, sample)) < len(sample):
        return Column(name, cells, "text")
    mark = (
        decimal
        or decimal_shown_by(sample)
        or likely
        or _only_reading(present, f"{place}, column '{name}'")
    )
    values, unit = _parsed(cells, mark)
    return _number_column(name, cells, values, np.asarray(missing), unit)


def _already_typed(name: str, cells: Any) -> Column:
    kind = cells.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        values = np.asarray(cells.cast(pa.float64(), safe=False))
        return _number_column(name, cells, values, np.isnan(values))
    text = pc.fill_null(cells.cast(pa.string()), "")
    return Column(name, text, "date" if pa.types.is_temporal(kind) else "text")


def _cast(cells: Any) -> Array | None:
    try:
        return np.asarray(cells.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def _parsed(cells: Any, mark: str) -> tuple[Array, str]:
    """Plain numbers in bulk, and each distinct other cell by `parse`. One unit may be written."""
    swapped = (
        cells
        if mark == "."
        else pc.replace_substring(pc.replace_substring(cells, ".", "_"), ",", ".")
    )
    plain = pc.match_substring_regex(swapped, _PLAIN)
    values = np.array(pc.if_else(plain, swapped, "nan").cast(pa.float64()))
    rest = np.flatnonzero(~np.asarray(plain))
    codes, others = pd.factorize(np.asarray(cells.take(rest)))
    numbers = [parse(cell, mark) for cell in others]
    units = pd.Series([number[1] if number else None for number in numbers], dtype=object)[codes]
    counts = units.value_counts()
    unit = counts.index[0] if len(counts) and counts.iloc[0] > len(values) - len(rest) else ""
    found = [number[0] if number and number[1] in (unit, "") else np.nan for number in numbers]
    values[rest] = np.array(found)[codes]
    return values, unit


def _number_column(name: str, cells: Any, values: Array, missing: Array, unit: str = "") -> Column:
    good = np.isfinite(values)
    if missing.all():
        return Column(name, cells, "empty")
    if 2 * good.sum() <= np.sum(~missing):
        return Column(name, cells, "text")
    whole = pa.types.is_string(cells.type) and not np.any(values[good] % 1)
    if whole and pc.any(pc.match_substring_regex(cells, _CODE)).as_py():
        return Column(name, cells, "text")
    values = values if good.all() else np.where(good, values, np.nan)
    return Column(name, cells, "number", values, np.flatnonzero(~good & ~missing), unit)


def _only_reading(present: Any, place: str) -> str:
    """The mark of a column in which every ``.`` or ``,`` has three digits after it."""
    marked = present.filter(pc.match_substring_regex(present, r"\d[.,]\d"))
    if not len(marked):
        return "."
    if proven := decimal_shown_by(pc.unique(marked)[:2000].to_pylist()):
        return proven
    example = marked[0].as_py()
    if len(marked) == len(present) > 3 and "." in example:
        return "."
    raise InputError(
        f"{place}: '{example}' could have a decimal mark or a thousands separator. "
        "Give --decimal point or --decimal comma."
    )
