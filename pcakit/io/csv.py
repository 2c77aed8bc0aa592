"""Result tables as CSV that a spreadsheet opens without running anything."""

import codecs
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from pcakit.arrays import Array

_FORMULA = re.compile(r"(?![+-]?\d+\.?\d*(?:[eE][+-]?\d+)?$)(?:\s*[=+\-@]|[\t\r])")
"""The start of a cell that a spreadsheet would evaluate. A signed number is harmless."""


def write_csv(path: Path, columns: Mapping[str, Any] | pd.DataFrame) -> None:
    """Write named columns, with numbers in full. Text like a formula gets a leading apostrophe."""
    table = pd.DataFrame(columns)
    names = _defused(table.columns)
    texts, arrays = list(names), []
    for _, column in table.items():
        if pd.api.types.is_numeric_dtype(column):
            arrays.append(pa.array(column, from_pandas=True))
            continue
        codes, distinct = pd.factorize(column)
        texts += (words := _defused(distinct))
        arrays.append(
            pa.array(words, pa.large_string()).take(pa.array(codes, mask=np.less(codes, 0)))
        )
    everything = "".join(texts)
    quoting = "needed" if re.search(r'[",\r\n]', everything) else "none"
    with path.open("wb") as file:
        # Excel reads UTF-8 only after a byte-order mark, which other readers are better off without.
        file.write(b"" if everything.isascii() else codecs.BOM_UTF8)
        options = pa.csv.WriteOptions(quoting_style=quoting, quoting_header=quoting)
        pa.csv.write_csv(pa.table(arrays, names=names), file, options)


def numbered(prefix: str, matrix: Array) -> dict[str, Array]:
    """The columns of a matrix under names such as ``PC1`` and ``PC2``."""
    return {f"{prefix}{number}": column for number, column in enumerate(matrix.T, 1)}


def _defused(cells: Iterable[object]) -> list[str]:
    return [f"'{text}" if _FORMULA.match(text) else text for text in map(str, cells)]
