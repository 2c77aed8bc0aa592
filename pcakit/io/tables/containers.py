"""From a file to delimited UTF-8 text: unpacking, decoding, and spreadsheets."""

import csv
import gzip
import io
import zipfile
import zlib
from pathlib import Path

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook

from pcakit.diagnostics.findings import Finding, info, listed
from pcakit.errors import InputError

MAX_BYTES = 2 * 2**30
"""Of a table as text. Reading takes about four times that in memory."""

ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
"""Left unrestricted, detection takes ordinary Western text for something exotic."""

WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
PARQUET_MAGIC = b"PAR1"


def unpacked(path: Path) -> bytes:
    """The bytes of a file, whether or not it is gzipped."""
    with path.open("rb") as file:
        zipped = file.read(2) == b"\x1f\x8b"
    if path.stat().st_size > MAX_BYTES:
        raise _too_large(path)
    if not zipped:
        return path.read_bytes()
    try:
        with gzip.open(path) as stream:
            stream.seek(MAX_BYTES)  # measures it without keeping it
            if stream.read(1):
                raise _too_large(path)
            stream.seek(0)
            return stream.read()
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise InputError(f"{path} is a gzip file that is cut short. Copy it again.") from None


def decoded(path: Path, content: bytes, encoding: str | None = None) -> str:
    try:
        text = (
            content.decode(encoding)
            if encoding
            else from_bytes(content, cp_isolation=ENCODINGS, threshold=1).best()
        )
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"{path} cannot be read as {encoding}: {error}. Check --encoding."
        ) from None
    if text is None:
        raise InputError(
            f"{path} is not text in a usual encoding. Save it as UTF-8, or give --encoding."
        )
    return str(text).removeprefix("\ufeff")


def sheet_as_text(path: Path, wanted: str | None) -> tuple[str, list[Finding]]:
    """One sheet as tab-separated text: the one named, or else the fullest."""
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES // 2:
                    raise _too_large(path)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = [
            name for name in book.sheet_names if not wanted or name.casefold() == wanted.casefold()
        ]
        sheets = {
            name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path} is not a workbook that can be read ({error}). Save it as CSV."
        ) from None
    if not sheets:
        raise InputError(
            f"{path} has no sheet '{wanted}'. Its sheets are {listed(book.sheet_names)}."
        )
    sizes = {name: sum(cell != "" for row in rows for cell in row) for name, rows in sheets.items()}
    chosen = max(sizes, key=sizes.__getitem__)
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(map(_as_shown, row) for row in sheets[chosen])
    others = [name for name, size in sizes.items() if size and name != chosen]
    message = (
        f"Read the fullest sheet, '{chosen}', and not {listed(others)}. --sheet names another."
    )
    return text.getvalue(), [info("sheet", message)] if others else []


def _as_shown(cell: object) -> object:
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _too_large(path: Path) -> InputError:
    return InputError(
        f"{path} unpacks to more than the limit of {MAX_BYTES // 2**30} GiB. Split it."
    )
