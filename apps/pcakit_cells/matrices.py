"""One count matrix, in any of the formats in which they are shared."""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse as sp
from anndata.io import read_elem, sparse_dataset

from pcakit.arrays import Matrix
from pcakit.diagnostics.findings import Finding, info, listed
from pcakit.errors import InputError
from pcakit.io.tables import Table, as_matrix
from pcakit.io.tables.containers import decoded, unpacked
from pcakit_cells.store import CHUNK_ENTRIES, Stored

MAX_BARCODES = 20_000_000
_GENE = re.compile(
    r"ENS[A-Z]*G\d+.*|(.*_)?(MT-.+|RP[LS]\d+|ACTB|GAPDH|MALAT1|gene\W?_?\d+)", re.IGNORECASE
)
_CELL = re.compile(r".*[ACGT]{10}.*|(?i:cell\W?_?\d+)")


@dataclass(frozen=True)
class Counts:
    """``cells`` is indexed by barcode and ``genes`` by name. ``chunks`` yields CSR rows, in order."""

    cells: pd.DataFrame
    genes: pd.DataFrame
    chunks: Callable[[], Iterator[Matrix]]
    findings: list[Finding] = field(default_factory=list)


def _in_chunks(matrix: Any) -> Callable[[], Iterator[Matrix]]:
    """For a matrix in memory, or a dense one in an open file."""
    matrix = sp.csr_array(matrix) if sp.issparse(matrix) else matrix
    step = max(CHUNK_ENTRIES * matrix.shape[0] // max(matrix.size, 1), 1)
    return lambda: (
        sp.csr_array(matrix[start : start + step]) for start in range(0, matrix.shape[0], step)
    )


def read_triplet(matrix: Path) -> Counts:
    """10x's ``matrix.mtx`` with the barcodes and the genes or features that share its prefix.

    scanpy's reader insists on certain names, columns and compression, which shared files often lack.
    """
    genes, barcodes = (_beside(matrix, kinds) for kinds in ("features|genes", "barcodes|cells"))
    content = unpacked(matrix)
    try:
        rows, columns, entries, *_ = scipy.io.mminfo(io.BytesIO(content))
        if 4 * entries > len(content) or max(rows, columns) > MAX_BARCODES:
            raise ValueError("its header promises more than it holds")
        values = scipy.io.mmread(io.BytesIO(content), spmatrix=False)
    except ValueError as error:
        raise InputError(
            f"{matrix} is cut short or not a Matrix Market file: {error}. Copy it again."
        ) from None
    if (rows, columns) not in ((len(genes), len(barcodes)), (len(barcodes), len(genes))):
        raise InputError(
            f"{matrix} is {rows:,} x {columns:,}, beside {len(genes):,} genes and {len(barcodes):,} barcodes. "
            "Check that the three files belong together."
        )
    named = genes.iloc[:, [0, 2] if genes.shape[1] > 2 else [0]]
    named = named.set_axis(["gene_ids", "feature_types"][: named.shape[1]], axis=1)
    named.index = pd.Index(genes.iloc[:, min(1, genes.shape[1] - 1)].to_numpy())
    cells = pd.DataFrame(index=barcodes[0].to_numpy())
    return Counts(cells, named, _in_chunks(values.T if rows == len(genes) else values))


def _beside(matrix: Path, kinds: str) -> pd.DataFrame:
    prefix = re.sub(r"(matrix)?\.mtx(\.gz)?$", "", matrix.name, flags=re.IGNORECASE)
    for start in (re.escape(prefix), "" if not prefix.strip("._-") else ".*"):
        pattern = re.compile(rf"{start}[._-]?({kinds})\.(tsv|txt)(\.gz)?", re.IGNORECASE)
        found = [path for path in sorted(matrix.parent.iterdir()) if pattern.fullmatch(path.name)]
        if len(found) == 1 or (found and start != ".*"):
            lines = decoded(found[0], unpacked(found[0])).splitlines()
            return pd.DataFrame([line.split("\t") for line in lines if line] or [[""]])
    raise InputError(
        f"{matrix} has no {prefix}{kinds.split('|')[0]}.tsv beside it. Put the three files together."
    )


def read_10x_h5(path: Path) -> Counts:
    """An old file with several genomes gives their genes side by side."""
    import scanpy

    with h5py.File(path) as file:
        genomes = [None] if "matrix" in file else list(file)
    with warnings.catch_warnings(action="ignore"):  # about repeated gene names
        parts = [scanpy.read_10x_h5(path, genome=genome, gex_only=False) for genome in genomes]
    parts = [part for part in parts if part.obs_names.equals(parts[0].obs_names)]
    genes = pd.concat([part.var for part in parts])
    return Counts(parts[0].obs, genes, _in_chunks(sp.hstack([part.X for part in parts])))


def read_h5ad(file: h5py.File) -> Counts:
    """Take counts from a layer, X or raw: whole numbers before others, then the most genes."""
    layers = sorted(file.get("layers", {}), key=lambda name: "count" not in name.lower())
    places = [f"layers/{name}" for name in layers if "count" in name.lower()] + ["X", "raw/X"]
    places = [place for place in places + [f"layers/{name}" for name in layers] if place in file]

    def merit(place: str) -> tuple[bool, bool, int]:
        node = file[place]
        sparse = isinstance(node, h5py.Group)
        values = node["data"][:100_000] if sparse else node[:20]
        genes = node.attrs["shape"][1] if sparse else node.shape[1]
        return bool(np.all(values >= 0)), bool(np.all(values % 1 == 0)), genes

    place = max(places, key=merit)
    node = file[place]
    if node.attrs.get("encoding-type") == "csr_matrix":
        chunks = Stored(node).chunks
    else:
        chunks = _in_chunks(
            sparse_dataset(node).to_memory() if isinstance(node, h5py.Group) else node
        )
    genes = read_elem(file["raw/var" if place == "raw/X" else "var"])
    findings = [info("counts-source", f"Counts were taken from {place}.")] * (place != "X")
    return Counts(read_elem(file["obs"]), genes, chunks, findings)


def from_table(table: Table, genes_in: str) -> Counts:
    """Genes are in rows or columns, whichever names look the part. Text columns are annotations."""
    first, *rest = table.columns
    numbers = [column for column in rest if column.kind == "number"]
    if not numbers or not table.heading:
        raise InputError(
            f"{table.path} is no count matrix. It needs names in its first row and column."
        )
    values, findings = as_matrix(numbers)
    if np.isnan(values).any():
        raise InputError(
            f"{table.path} has empty cells or text among its counts. Write 0 for no count."
        )
    place = {id(column): j for j, column in enumerate(table.columns)}
    across = pd.DataFrame(index=[table.heading[0][place[id(column)]] for column in numbers])
    down = pd.DataFrame({c.name: c.text() for c in rest if c.kind == "text"}, index=first.text())
    if genes_in == "auto":
        lean = _gene_likeness(down.index) - _gene_likeness(across.index) or len(down) - len(across)
        genes_in = "rows" if lean > 0 else "columns"
        example = listed((down if genes_in == "rows" else across).index[:3])
        findings.append(
            info(
                "orientation",
                f"Took the {genes_in} for genes, such as {example}. --genes overrides.",
            )
        )
    cells, genes, matrix = (
        (across, down, values.T) if genes_in == "rows" else (down, across, values)
    )
    return Counts(cells, genes, _in_chunks(sp.csr_array(matrix)), table.findings + findings)


def _gene_likeness(names: pd.Index) -> int:
    return sum(bool(_GENE.fullmatch(name)) - bool(_CELL.fullmatch(name)) for name in names)
