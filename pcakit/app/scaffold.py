"""Where the workflow's files are installed, and ``pcakit init``, which copies a user's share."""

import shutil
from pathlib import Path

from pcakit.errors import InputError

_PACKAGE = Path(__file__).parents[1]
HOME = _PACKAGE / "_workflow" if (_PACKAGE / "_workflow").is_dir() else _PACKAGE.parent
"""The folder that holds the Snakefile: inside the package in a wheel, beside it in a checkout."""

_COPIED = ("Snakefile", "config/*", "profiles/*/config.yaml", "workflows/schemas/*")


def write_project(folder: Path) -> list[Path]:
    """Copy the files that a user edits. The rules stay in the package, and upgrade with it."""
    sources = [path for pattern in _COPIED for path in sorted(HOME.glob(pattern))]
    targets = {source: folder / source.relative_to(HOME) for source in sources}
    for source, target in targets.items():
        if target.exists() and target.read_bytes() != source.read_bytes():
            raise InputError(f"{target} exists already. Move it, or run `pcakit init` elsewhere.")
    missing = {source: target for source, target in targets.items() if not target.exists()}
    for source, target in missing.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    return list(missing.values())
