"""A result folder that is changed as a whole or not at all.

Files are written aside, in ``.pcakit/staged``, and renamed into place once all are complete. A
ledger records which stage wrote which file, and no other file is ever replaced or removed.
"""

import json
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from pcakit.errors import InputError
from pcakit.io.files import WORK

SEALS = ("summary.json", "report.html")
"""These vouch for the other files, so they are removed first and put in place last."""


class Output:
    """Hands out paths to write to. `result_folder` moves what was written into the folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.staged = folder / WORK / "staged"
        self._ledger_file = folder / WORK / "ledger.json"
        self._ledger: dict[str, str] = {}  # file name -> the stage that wrote it
        if self._ledger_file.exists():
            self._ledger = json.loads(self._ledger_file.read_bytes())
        self._written: dict[str, str] = {}
        self._outdated: set[str] = set()
        self._inputs: list[Path] = []
        self._stage = ""

    @property
    def stages(self) -> set[str]:
        """The stages whose files the folder holds."""
        return set(self._ledger.values())

    def begin(self, stage: str, *, outdates: Collection[str] = ()) -> None:
        """Credit what follows to ``stage``, whose earlier files go, with those it outdates."""
        self._stage = stage
        self._outdated |= {stage, *outdates}

    def protect(self, source: Path) -> None:
        """Refuse to change ``source``, an input file or folder."""
        if source.resolve() == self.folder.resolve():
            raise InputError(f"{source} is both the input and --out. Give --out another folder.")
        self._inputs.append(source.resolve())

    def path(self, name: str) -> Path:
        """Where to write the file that will be ``name`` in the folder."""
        self.claim(name)
        self._written[name] = self._stage
        path = self.staged / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def scratch(self) -> Path:
        """A path for a working file that goes when the run ends. It is on the results' own disk."""
        self.staged.mkdir(exist_ok=True)
        return Path(tempfile.mkdtemp(dir=self.staged)) / "scratch"

    def claim(self, name: str) -> None:
        """Refuse now, before any long work, if ``name`` is not ours to replace."""
        target = self.folder / name
        if os.path.lexists(target) and name not in self._ledger and not name.startswith(WORK):
            raise InputError(
                f"{target} exists, and pcakit did not write it. Move it, or give another --out."
            )

    def current(self, name: str) -> Path:
        """Where to read ``name``: as just written, or as the folder holds it."""
        return (self.staged if name in self._written else self.folder) / name

    def commit(self) -> None:
        stale = {name for name, stage in self._ledger.items() if stage in self._outdated}
        for name in stale | self._written.keys():
            self._spare_inputs(self.folder / name)
        # A kill at any step below must leave every file of ours in the ledger.
        self._record(self._ledger | self._written)
        for name in sorted(stale, key=lambda name: name not in SEALS):
            self._remove(name)
        for name in sorted(self._written, key=lambda name: name in SEALS):
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.staged / name).replace(self.folder / name)
        kept = {name: stage for name, stage in self._ledger.items() if name not in stale}
        self._record(kept | self._written)

    def _spare_inputs(self, target: Path) -> None:
        for source in self._inputs:
            read_around_us = self.folder.resolve().is_relative_to(source)
            if target.resolve().is_relative_to(source) and not read_around_us:
                raise InputError(f"{target} is an input of this run. Give --out another folder.")

    def _remove(self, name: str) -> None:
        if Path(name).is_absolute() or ".." in Path(name).parts:
            return  # a ledger that came with someone else's folder has no say outside it
        (self.folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # raised by the first folder that still holds something
            for parent in Path(name).parents[:-1]:
                (self.folder / parent).rmdir()

    def _record(self, ledger: dict[str, str]) -> None:
        write_text(self._ledger_file, json.dumps(ledger, indent=0, sort_keys=True))


@contextmanager
def result_folder(folder: Path) -> Iterator[Output]:
    """Lock ``folder``, and commit what the block wrote if it ends without an error."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    (folder / WORK).mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / WORK / "lock").acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"Another run is writing to {folder}. Wait for it, or give another --out."
        ) from None
    with lock:
        output = Output(folder)
        shutil.rmtree(output.staged, ignore_errors=True)  # what a killed run left
        try:
            yield output
            output.commit()
        finally:
            shutil.rmtree(output.staged, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    """Replace one file in a single step."""
    aside = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        aside.write_text(text, encoding="utf-8")
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)
