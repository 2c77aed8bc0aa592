"""Finding the samples in what the user gave: a file, a folder, an archive or a sample sheet."""

import re
import tarfile
import zlib
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
import pandas as pd

from pcakit.diagnostics.findings import Finding, info, listed
from pcakit.errors import InputError
from pcakit.io.files import list_files
from pcakit.io.tables import Table
from pcakit_cells import matrices
from pcakit_cells.app import CountOptions
from pcakit_cells.matrices import Counts

MAX_ARCHIVE_BYTES = 50 * 2**30
MAX_ARCHIVE_RATIO = 100
"""Count matrices pack about fivefold."""

_MATRIX = re.compile(r"\.(mtx(\.gz)?|h5|h5ad)$", re.IGNORECASE)
_TABLE = re.compile(r"\.(csv|tsv|txt|xlsx|parquet)(\.gz)?$", re.IGNORECASE)
_ARCHIVE = re.compile(r"\.(tar|tar\.gz|tgz)$", re.IGNORECASE)
_METADATA = re.compile(r"meta|annot|barcodes|features|genes\.|readme", re.IGNORECASE)
_BOILERPLATE = re.compile(
    r"(sample_)?(filtered|raw)_(feature|gene)_bc_matri(x|ces)(_h5)?|matrix(?=\.mtx)|(?<![^/])outs(?=/)"
    r"|\.counts?(?=\.)|(\.(mtx|h5|h5ad|csv|tsv|txt|xlsx|parquet|gz|tar|tgz))+(?=/|$)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Found:
    samples: dict[str, Counts]
    findings: list[Finding]


def find_samples(source: Path, options: CountOptions, stack: ExitStack) -> Found:
    """``stack`` keeps files open and archives unpacked for as long as the counts are needed."""
    if source.is_file() and _TABLE.search(source.name):
        table = options.read(source)
        if table.find("path", "file", "folder", "input") and len(table.columns) < 50:
            return _from_sheet(table, options, stack)
        return Found({_sample_name(source.name): matrices.from_table(table, options.genes)}, [])
    files = _with_archives_unpacked(list_files(source), stack)
    names = [name for name in files if _MATRIX.search(name)]
    names = names or [name for name in files if _TABLE.search(name) and not _METADATA.search(name)]
    if not names:
        raise InputError(
            f"{source} holds no count matrix. Give 10x files, h5ad, CSV or a sample sheet."
        )
    chosen: dict[str, str] = {}
    for name in sorted(
        names, key=lambda name: ("raw_" in name.lower(), not name.endswith(".h5ad"))
    ):
        chosen.setdefault(_sample_name(name) or source.absolute().name, name)
    findings = []
    if others := [name for name in names if name not in chosen.values()]:
        findings.append(
            info(
                "other-copies",
                f"Skipped as other forms of a sample that was read: {listed(others)}.",
            )
        )
    notes = [
        path
        for name, path in files.items()
        if _TABLE.search(name) and re.search("meta|annot", name, re.I)
    ]
    tables = [options.read(path) for path in notes]
    samples = {
        sample: _annotated(_read(files[name], options, stack), sample, tables)
        for sample, name in sorted(chosen.items(), key=lambda item: names.index(item[1]))
    }
    return Found(samples, findings)


def _sample_name(path: str) -> str:
    parts = (part.strip("._- ") for part in _BOILERPLATE.sub("", path).split("/"))
    return "/".join(filter(None, parts))


def _read(path: Path, options: CountOptions, stack: ExitStack) -> Counts:
    name = path.name.lower()
    if ".mtx" in name:
        return matrices.read_triplet(path)
    if not name.endswith((".h5", ".h5ad")):
        return matrices.from_table(options.read(path), options.genes)
    try:
        file = stack.enter_context(h5py.File(path))
        return matrices.read_h5ad(file) if "obs" in file else matrices.read_10x_h5(path)
    except (OSError, KeyError, ValueError, TypeError) as error:
        raise InputError(
            f"{path} is cut short, or neither h5ad nor 10x HDF5. Copy it again."
        ) from error


def _annotated(counts: Counts, sample: str, tables: list[Table]) -> Counts:
    """Join a table of metadata whose first column holds this sample's barcodes."""
    for table in sorted(tables, key=lambda table: not table.path.name.startswith(sample)):
        key, *columns = table.columns
        notes = pd.DataFrame(
            {c.name: c.numbers() if c.kind == "number" else c.labels() for c in columns}, key.text()
        )
        if notes.index.is_unique and counts.cells.index.isin(notes.index).mean() > 0.5:
            joined = counts.cells.join(notes.drop(columns=counts.cells.columns, errors="ignore"))
            finding = info("metadata", f"Joined the annotations in {table.path.name} by barcode.")
            return replace(counts, cells=joined, findings=[*counts.findings, finding])
    return counts


def _from_sheet(sheet: Table, options: CountOptions, stack: ExitStack) -> Found:
    """A row a sample: its ``path`` from the sheet's folder, its name, and facts about it."""
    paths, names = sheet.find("path", "file", "folder", "input"), sheet.find("sample", "name", "id")
    assert paths is not None
    facts = {c.name: c.labels() for c in sheet.columns if c is not paths and c is not names}
    samples, findings = {}, list(sheet.findings)
    for row, (path, name) in enumerate(zip(paths.text(), (names or paths).text(), strict=True)):
        place = sheet.path.parent / path.replace("\\", "/")
        if name in samples or not path or place == sheet.path:
            raise InputError(
                f"{sheet.path}, row {row + 1}: give each sample its own name and path."
            )
        found = find_samples(place, options, stack)
        if len(found.samples) > 1:
            raise InputError(
                f"{sheet.path}, row {row + 1}: {path} holds several samples. Give one matrix."
            )
        (counts,) = found.samples.values()
        samples[name] = replace(
            counts, cells=counts.cells.assign(**{k: v[row] for k, v in facts.items()})
        )
        findings += found.findings
    return Found(samples, findings)


def _with_archives_unpacked(files: dict[str, Path], stack: ExitStack) -> dict[str, Path]:
    unpacked = {}
    for name, path in files.items():
        if not _ARCHIVE.search(name):
            unpacked[name] = path
            continue
        folder = Path(stack.enter_context(TemporaryDirectory()))
        _extract(path, folder)
        unpacked |= {f"{name}/{inner}": file for inner, file in list_files(folder).items()}
    return unpacked


def _extract(archive: Path, folder: Path) -> None:
    room = min(MAX_ARCHIVE_BYTES, MAX_ARCHIVE_RATIO * archive.stat().st_size + 2**24)
    try:
        with tarfile.open(archive) as tar:
            for member in tar:
                if (room := room - max(member.size, 512)) < 0:
                    raise InputError(
                        f"{archive} unpacks to an implausible size. If you trust it, unpack it yourself."
                    )
                tar.extract(member, folder, filter="data")
    except tarfile.FilterError as error:
        raise InputError(
            f"{archive} holds '{error.tarinfo.name}', which leads outside it. Repack it."
        ) from None
    except (tarfile.TarError, EOFError, zlib.error):
        raise InputError(f"{archive} is cut short or not a tar archive. Copy it again.") from None
