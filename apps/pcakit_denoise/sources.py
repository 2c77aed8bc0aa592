"""The images of a run: a user's files, or the example. They are read one at a time."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
from skimage import data

from pcakit.arrays import Array
from pcakit.diagnostics.findings import Finding
from pcakit.errors import InputError
from pcakit.io.files import list_files
from pcakit.io.images import SUFFIXES, DamagedImageError, NotAnImageError, read_each
from pcakit_denoise.formats import ImageFile, from_array, read_image

EXAMPLE_SIGMA = 25
EXAMPLES = {"camera.png": data.camera, "astronaut.png": data.astronaut}
CREDIT = (
    "Example data: scikit-image's camera (Lav Varshney, CC0) and astronaut (NASA), with simulated "
    f"white noise of deviation {EXAMPLE_SIGMA}."
)


@dataclass(frozen=True)
class Sources:
    """``paths`` by relative name, which are empty for the example, and each result's suffix."""

    paths: dict[str, str]
    suffixes: dict[str, str]

    def read(self, name: str) -> ImageFile:
        if self.paths[name]:
            return _read_known(Path(self.paths[name]))
        noisy = np.random.default_rng(0).normal(EXAMPLES[name](), EXAMPLE_SIGMA)
        return from_array(noisy.round().clip(0, 255).astype(np.uint8))


def example_sources() -> Sources:
    return Sources(dict.fromkeys(EXAMPLES, ""), dict.fromkeys(EXAMPLES, ".png"))


def find_sources(source: Path) -> tuple[Sources, list[Finding]]:
    """Every image is decoded once now, so that a damaged one cannot stop the run halfway."""
    files = list_files(source)
    suffixes, _, findings = read_each(source, files, lambda path: read_image(path).suffix)
    return Sources({name: str(files[name].absolute()) for name in suffixes}, suffixes), findings


def find_references(sources: Sources, reference: Path | None) -> dict[str, Path]:
    """Pair images with references by name, whatever the extension, or one with one."""
    if reference is None:
        return {}
    files = list_files(reference)
    if len(files) == len(sources.paths) == 1:
        return dict(zip(sources.paths, files.values(), strict=True))
    by_stem = {_stem(name): path for name, path in files.items()}
    # An image wins over a sidecar, such as a.xmp beside a.png.
    by_stem |= {_stem(n): path for n, path in files.items() if path.suffix.lower() in SUFFIXES}
    if not (
        pairs := {
            n: files.get(n) or by_stem[_stem(n)] for n in sources.paths if _stem(n) in by_stem
        }
    ):
        raise InputError(
            f"No image in {reference} is named as an input is. Give them the same names."
        )
    return pairs


def read_reference(sources: Sources, name: str, path: Path | None, like: Array) -> Array | None:
    if path is None:
        return None if sources.paths[name] else np.asarray(EXAMPLES[name]())
    clean = _read_known(path).pixels
    if (clean.shape, clean.dtype) != (like.shape, like.dtype):
        raise InputError(
            f"The reference {path} is {clean.shape} {clean.dtype}, and {name} is {like.shape} "
            f"{like.dtype}. Give a reference of the same size and type."
        )
    return clean


def _stem(name: str) -> str:
    return str(PurePosixPath(name).with_suffix("")).casefold()


def _read_known(path: Path) -> ImageFile:
    try:
        return read_image(path)
    except (DamagedImageError, NotAnImageError) as error:
        reason = str(error) or "not an image"
        raise InputError(f"{path} cannot be read: {reason}. Replace it.") from None
