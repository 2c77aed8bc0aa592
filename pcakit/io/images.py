"""Opening images by their content, whatever their extension, within a limit on their size."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeVar

import numpy as np
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError

from pcakit.arrays import Array
from pcakit.diagnostics.findings import Finding, counted, info, listed, warning
from pcakit.errors import InputError
from pcakit.progress import track

T = TypeVar("T")

FORMATS = ("PPM", "PNG", "JPEG", "GIF", "TIFF", "BMP", "WEBP")
"""Pillow's other decoders stay shut: one of them, for EPS, runs an outside program."""

SUFFIXES = frozenset(
    {".pgm", ".ppm", ".pnm", ".png", ".gif", ".tif", ".tiff", ".bmp", ".webp"}
    | {".jpg", ".jpeg", ".jfif"}
)
UNSUPPORTED_SUFFIXES = frozenset({".heic", ".heif", ".avif", ".cr2", ".cr3", ".raf", ".jp2"})

MAX_PIXELS = 120_000_000
"""Above the largest camera sensors in common use, and 360 MB once decoded."""


class NotAnImageError(Exception):
    """A stray file: neither its name nor its content is that of an image."""


class DamagedImageError(Exception):
    """An image that cannot be used. The message is a short reason, and ``code`` its finding's."""

    def __init__(self, reason: str, code: str = "damaged-images") -> None:
        super().__init__(reason)
        self.code = code


@contextmanager
def opened(source: Path | BinaryIO) -> Iterator[Image.Image]:
    """An image whose decoding errors, here or in the block, become the two errors above."""
    suffix = source.suffix.lower() if isinstance(source, Path) else ""
    too_large = f"over the limit of {MAX_PIXELS // 10**6} megapixels"
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(source, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise DamagedImageError(too_large)
            if isinstance(source, Path) and _has_translated_line_ends(source, image):
                raise DamagedImageError("its bytes were altered by a text-mode copy")
            yield image
    except UnidentifiedImageError:
        if suffix in UNSUPPORTED_SUFFIXES:
            raise DamagedImageError(f"{suffix} is not supported; export it as JPEG") from None
        if suffix in SUFFIXES:
            raise DamagedImageError("no readable image inside") from None
        raise NotAnImageError from None
    except Image.DecompressionBombError:
        raise DamagedImageError(too_large) from None
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise DamagedImageError("cut short or corrupt") from error


def _has_translated_line_ends(path: Path, image: ImageFile.ImageFile) -> bool:
    """PGM has no checksum, but LF turned into CRLF leaves more bytes than there are pixels."""
    if image.format != "PPM" or image.mode != "L":
        return False
    content = path.read_bytes()
    spare = len(content) - image.tile[0].offset - image.width * image.height
    return content.startswith(b"P5\r\n") and spare > 0


def read_grey(source: Path | BinaryIO) -> Array:
    """An upright grey image (height, width), as float32 from 0 to 1."""
    with opened(source) as image:
        upright = ImageOps.exif_transpose(image)
        deep = upright.mode.startswith(("I", "F"))
        pixels = np.asarray(upright if deep else upright.convert("L"))
    if not np.isfinite(pixels).all():
        raise DamagedImageError("it has NaN or infinite pixels")
    return np.asarray(pixels / np.float32(full_scale(pixels)), np.float32)


def full_scale(pixels: Array) -> float:
    """The value of white: the top of the smallest usual range that holds the pixels."""
    if pixels.dtype == np.uint8:
        return 255.0
    peak = float(pixels.max(initial=0, where=np.isfinite(pixels)))
    headroom = 1.5 if pixels.dtype.kind == "f" else 1.0  # filtered floats overshoot a little
    return next((top for top in (1.0, 255.0, 4095.0, 65535.0) if peak <= top * headroom), peak)


def resized(image: Array, shape: tuple[int, int]) -> Array:
    """A grey image resampled to (height, width), as float32, averaging where it shrinks."""
    image = image.astype(np.float32, copy=False)
    if image.shape == shape:
        return image
    return np.asarray(Image.fromarray(image).resize(shape[::-1], Image.Resampling.BILINEAR))


def to_bytes(image: Array) -> Array:
    """An image from 0 to 1 as uint8. One that is uint8 already stays as it is."""
    if image.dtype == np.uint8:
        return image
    return np.asarray(np.rint(np.clip(image, 0, 1) * 255), np.uint8)


def write_png(target: Path | BinaryIO, image: Array) -> None:
    Image.fromarray(to_bytes(image)).save(target, format="PNG")


def read_each(
    source: Path, files: Mapping[str, Path], read: Callable[[Path], T]
) -> tuple[dict[str, T], dict[str, str], list[Finding]]:
    """What ``read`` makes of each image, why others were left out, and findings that name those."""
    done: dict[str, T] = {}
    left_out: dict[str, str] = {}
    strays = []
    unusable: dict[str, list[str]] = defaultdict(list)
    for name in track(files, "reading images"):
        try:
            done[name] = read(files[name])
        except NotAnImageError:
            strays.append(name)
        except DamagedImageError as error:
            left_out[name] = str(error)
            unusable[error.code].append(f"{name} ({error})")
    findings = [
        warning(code, f"Left out {counted(len(names), 'image')}: {listed(names)}. Replace them.")
        for code, names in unusable.items()
    ]
    if strays:
        message = f"Skipped {counted(len(strays), 'file')} with no image: {listed(strays)}."
        findings.append(info("stray-files", message))
    if not done:
        advice = " ".join(item.message for item in findings) or "Give PNG, JPEG or TIFF files."
        raise InputError(f"{source} has no usable image. {advice}")
    return done, left_out, findings
