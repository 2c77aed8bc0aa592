"""From a folder of image files to one stack of grey faces, with an account of every file."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pcakit.arrays import Array
from pcakit.diagnostics.findings import Finding, counted, info, listed, warning
from pcakit.errors import InputError
from pcakit.io.files import list_files
from pcakit.io.images import DamagedImageError, NotAnImageError, read_grey, resized
from pcakit.progress import track
from pcakit_faces.frames import FRAME_PIXELS, Shape, shape_with

MAX_FILES = 50_000
"""At full frame size, this many faces take 2.4 GB."""

PHOTO_PIXELS = 500_000
"""Images that are typically larger than this are seldom cropped faces."""

NO_FACE = "no face found"


@dataclass(frozen=True)
class Folder:
    """Usable ``images`` (n, height, width) from 0 to 1, and why others were ``left_out``."""

    images: Array
    names: list[str]
    left_out: dict[str, str]
    findings: list[Finding]


def read_folder(source: Path, *, detect: bool, shape: Shape | None = None) -> Folder:
    """Read every image below ``source`` at ``shape``, or else at the commonest shape."""
    files = list_files(source)
    if len(files) > MAX_FILES:
        raise InputError(
            f"{source} has {len(files):,} files; the limit is {MAX_FILES:,}. Split it."
        )
    faces: dict[str, Array] = {}
    sizes: dict[str, Shape] = {}
    left_out: dict[str, str] = {}
    strays = []
    for name in track(files, "reading images"):
        try:
            face = _read_face(files[name], detect)
        except NotAnImageError:
            strays.append(name)
        except DamagedImageError as error:
            left_out[name] = str(error)
        else:
            sizes[name] = face.shape
            faces[name] = resized(face, shape_with(face.shape, FRAME_PIXELS))
    findings = _unusable(left_out, strays)
    if not faces:
        reasons = " ".join(finding.message for finding in findings)
        advice = reasons or "Give a folder of PGM, PNG, JPEG, GIF or TIFF files."
        raise InputError(f"{source} has no usable image. {advice}")
    shape = shape or Counter(face.shape for face in faces.values()).most_common(1)[0][0]
    images = np.stack([resized(face, shape) for face in faces.values()])
    return Folder(images, list(faces), left_out, findings + _resizing(sizes, shape))


def _read_face(path: Path, detect: bool) -> Array:
    image = read_grey(path)
    if image.min() == image.max():
        raise DamagedImageError("it is blank")
    if not detect:
        return image
    from pcakit_faces.detect import crop_face

    if (face := crop_face(image)) is None:
        raise DamagedImageError(NO_FACE)
    return face


def read_mask(path: Path, shape: Shape) -> Array:
    """True where the mask is white. A pixel that resizing mixes with a hidden one is hidden too."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give --mask an image.")
    try:
        mask = read_grey(path)
    except (NotAnImageError, DamagedImageError):
        raise InputError(f"{path} is not a readable image. Save the mask as PNG.") from None
    hidden = resized(mask > mask.max() / 2, shape) > 0
    if hidden.all() or not hidden.any():
        raise InputError(f"{path} must be white where faces are hidden, and black elsewhere.")
    return hidden


def _unusable(left_out: dict[str, str], strays: list[str]) -> list[Finding]:
    findings = []
    if damaged := [f"{name} ({why})" for name, why in left_out.items() if why != NO_FACE]:
        message = f"Left out {counted(len(damaged), 'image')}: {listed(damaged)}. Replace them."
        findings.append(warning("damaged-images", message))
    if faceless := [name for name, why in left_out.items() if why == NO_FACE]:
        message = (
            f"No frontal face was found in {counted(len(faceless), 'photo')}, now left out: "
            f"{listed(faceless)}. Use photos in which the face is upright and larger."
        )
        findings.append(warning("no-face", message))
    if strays:
        message = f"Skipped {counted(len(strays), 'file')} with no image: {listed(strays)}."
        findings.append(info("stray-files", message))
    return findings


def _resizing(sizes: dict[str, Shape], shape: Shape) -> list[Finding]:
    findings = []
    if changed := [name for name, size in sizes.items() if size != shape]:
        message = (
            f"Resized {counted(len(changed), 'image')} to {shape[1]} x {shape[0]} pixels: "
            f"{listed(changed, 3)}. Results are best when all faces are cropped alike."
        )
        findings.append(info("resized-images", message))
    if (typical := np.median([height * width for height, width in sizes.values()])) > PHOTO_PIXELS:
        message = (
            f"The typical image has {typical / 1e6:.1f} megapixels and was used whole. Unless the "
            "face fills it, matches will follow the background: run again with --detect."
        )
        findings.append(warning("uncropped-photos", message))
    return findings
