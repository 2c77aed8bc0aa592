"""Example data, which is read from the installed packages that ship it."""

from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from pcakit.errors import InputError


def example_path(package: str, inside: str) -> Path:
    """A file or folder of an installed distribution, found without importing it."""
    try:
        return Path(str(distribution(package).locate_file(inside)))
    except PackageNotFoundError:
        raise InputError(
            f"The example's data comes with the {package} package, which is not installed. "
            f"Run `pip install {package}`, or give your own input."
        ) from None
