"""Unpacking a file, within a limit on its size."""

import gzip
import zlib
from pathlib import Path

from pcakit.errors import InputError

MAX_BYTES = 2 * 2**30
"""Of a table as text. Reading takes about four times that in memory."""

MAX_RATIO = 300
ANY_RATIO_BYTES = 2**27
"""Sparse counts pack about 100 to 1, and a bomb 1,000 to 1. A small file may pack as it likes."""


def unpacked(path: Path) -> bytes:
    """The bytes of a file, whether or not it is gzipped."""
    with path.open("rb") as file:
        zipped = file.read(2) == b"\x1f\x8b"
    if path.stat().st_size > MAX_BYTES:
        raise too_large(path, MAX_BYTES)
    if not zipped:
        return path.read_bytes()
    limit = unpacking_limit(path)
    try:
        with gzip.open(path) as stream:
            stream.seek(limit)  # measures it without keeping it
            if stream.read(1):
                raise too_large(path, limit)
            stream.seek(0)
            return stream.read()
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise InputError(f"{path} is a gzip file that is cut short. Copy it again.") from None


def unpacking_limit(path: Path) -> int:
    return min(MAX_BYTES, max(ANY_RATIO_BYTES, MAX_RATIO * path.stat().st_size))


def too_large(path: Path, limit: int) -> InputError:
    return InputError(
        f"{path} unpacks to more than the limit of {limit // 2**20:,} MiB. Split it or, if it is "
        f"under {MAX_BYTES // 2**30} GiB as text, give it as plain CSV."
    )
