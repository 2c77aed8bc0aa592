"""Result tables as CSV that a spreadsheet opens without running anything."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

_FORMULA = r"^(?![+-]?\d+\.?\d*(?:[eE][+-]?\d+)?$)(?=\s*[=+\-@]|[\t\r])"
"""The start of a cell that a spreadsheet would evaluate. A signed number is harmless."""


def write_csv(path: Path, columns: Mapping[str, Any] | pd.DataFrame) -> None:
    """Write named columns. Text that looks like a formula gets a leading apostrophe."""
    table = pd.DataFrame(columns).copy(deep=False)
    plain_ascii = all(str(name).isascii() for name in table.columns)
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            codes, texts = pd.factorize(table.iloc[:, position])
            plain_ascii &= all(str(text).isascii() for text in texts)
            table.isetitem(position, _defused(texts).array.take(codes, allow_fill=True))
    table.columns = _defused(table.columns)
    # Excel reads UTF-8 only after a byte-order mark, which other readers are better off without.
    encoding = "utf-8" if plain_ascii else "utf-8-sig"
    table.to_csv(path, index=False, float_format="%.8g", encoding=encoding, lineterminator="\n")


def _defused(texts: pd.Index) -> pd.Index:
    as_text = pd.Index([str(text) for text in texts], dtype=object)
    return as_text.str.replace(_FORMULA, "'", regex=True)
