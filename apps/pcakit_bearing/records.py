"""A history of snapshots: which files they are, in what order, and loading any one of them."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np

from pcakit.diagnostics.findings import Finding, counted, info, listed
from pcakit.errors import InputError
from pcakit.io.files import list_files
from pcakit_bearing import simulation
from pcakit_bearing.formats import (
    Snapshot,
    TableReader,
    as_columns,
    checked,
    read_snapshot,
    stacked_snapshots,
)

_TIME_IN_NAME = re.compile(r"((?:19|20)\d\d)\D?(\d\d)\D?(\d\d)\D?(\d\d)\D?(\d\d)\D?(\d\d)")


@dataclass(frozen=True)
class Records:
    """``load(i)`` gives the snapshot ``names[i]``, or raises InputError."""

    names: list[str]
    load: Callable[[int], Snapshot]
    findings: list[Finding]


def find_records(source: Path | None, read_table: TableReader) -> Records:
    if source is None:
        return Records(
            [f"simulated {n + 1}" for n in range(simulation.SNAPSHOTS)], simulation.snapshot, []
        )
    files = list_files(source)
    if not files:
        raise InputError(
            f"{source} has no files. Give a folder with one vibration snapshot a file."
        )
    if source.is_file() and (stack := stacked_snapshots(source)) is not None:
        names = [f"{source.name} [{n + 1}]" for n in range(len(stack))]
        return Records(names, lambda i: _from_stack(source, i), [])
    names = _main_series(files)
    _refuse_several_histories(source, names)
    findings = []
    if strays := sorted(files.keys() - set(names)):
        count = counted(len(strays), "file")
        message = f"Skipped {count} not named like the snapshots: {listed(strays, 3)}."
        findings.append(info("stray-files", message))
    return Records(names, lambda i: read_snapshot(files[names[i]], read_table), findings)


def _from_stack(path: Path, index: int) -> Snapshot:
    """The file is mapped afresh each time, so that pages already read do not stay in memory."""
    return checked(Snapshot(as_columns(np.load(path, mmap_mode="r")[index])), path)


def _main_series(files: dict[str, Path]) -> list[str]:
    """The names that differ only in their digits and hold the most data, or else one kind of file."""
    for family in (_pattern, _extension):
        sizes: Counter[str] = Counter()
        for name, path in files.items():
            sizes[family(name)] += path.stat().st_size
        largest, size = sizes.most_common(1)[0]
        names = [name for name in files if family(name) == largest]
        if 2 * size > sizes.total() and len(names) > 1:
            break
    return names


def _refuse_several_histories(source: Path, names: list[str]) -> None:
    """Folders that each count their files from the start are lives of different bearings."""
    folders = Counter(str(PurePosixPath(name).parent) for name in names)
    repeated = len({PurePosixPath(name).name for name in names}) < len(names)
    if repeated and len(folders) < len(names):
        raise InputError(
            f"{source} holds several histories: {listed(folders, 4)}. Give one of those folders."
        )


def _pattern(name: str) -> str:
    return re.sub(r"\d+", "#", name.casefold())


def _extension(name: str) -> str:
    return _pattern(PurePosixPath(name).suffix)


def time_in(name: str) -> str:
    """The time that a name such as ``2004.02.16.04.32.39`` spells, or nothing."""
    found = _TIME_IN_NAME.search(name)
    return "{}-{}-{} {}:{}:{}".format(*found.groups()) if found else ""
