"""All samples as one matrix of counts on disk, with each cell's QC metrics taken on the way."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from anndata.io import write_elem
from anndata.utils import make_index_unique

from pcakit.arrays import Array, Matrix
from pcakit.diagnostics.findings import Finding, counted, info, listed, warning
from pcakit.errors import InputError
from pcakit.io.tables.table import name_key
from pcakit.progress import track
from pcakit_cells.discovery import Found
from pcakit_cells.matrices import Counts
from pcakit_cells.mito import mitochondrial
from pcakit_cells.store import Writer, times_rows, with_entries

SAMPLE_NAMES = ("sample", "sample_id", "orig.ident", "library", "library_id", "batch")
LARGEST_LOG = 25
"""Fractional values that all lie below this are logarithms: even log2 of a million is 20."""


def gather(found: Found, source: Path, sample_column: str | None, file: h5py.File) -> list[Finding]:
    """Write ``X``, ``obs`` and ``var``. ``obs`` gains barcode, sample and scanpy's three QC metrics."""
    findings = list(found.findings)
    genes, places = _shared_genes(found, source, findings)
    genes["mt"] = mitochondrial(genes)
    writer, tables = Writer(file, len(genes)), []
    for name in track(found.samples, "reading samples"):
        counts, metrics = found.samples[name], []
        for chunk in _as_counts(counts, f"{source} ({name})", name, findings):
            chunk = chunk if places[name] is None else chunk[:, places[name]]
            writer.append(chunk)
            metrics.append(_metrics(chunk, genes["mt"].to_numpy()))
        findings += counts.findings
        tables.append(
            _cell_table(counts, name, sample_column, len(found.samples), source).assign(
                **pd.concat(metrics).to_dict("list")
            )
        )
    writer.finish()
    cells = pd.concat(tables, ignore_index=True)
    cells.index = _distinct_barcodes(cells, findings)
    if not genes["mt"].any():
        cells["pct_counts_mt"] = np.nan
        message = "No mitochondrial genes were found, so dying cells cannot be told by them. Check the gene names."
        findings.append(warning("no-mito-genes", message))
    write_elem(file, "obs", storable(cells))
    write_elem(file, "var", storable(genes))
    return list(dict.fromkeys(findings))


def annotation(cells: pd.DataFrame, *names: str) -> str | None:
    """The first of these columns that exists, whatever its letter case."""
    columns = {name_key(str(column)): column for column in cells.columns} | {
        c: c for c in cells.columns
    }
    return next(
        (columns[key] for name in names for key in (name, name_key(name)) if key in columns), None
    )


def storable(table: pd.DataFrame) -> pd.DataFrame:
    """Text becomes categories, and the index plain strings, which every anndata can write."""
    texts = [
        name for name in table if table[name].dtype.kind in "OT" and table[name].dtype != "category"
    ]
    table = table.assign(
        **{name: table[name].map(str, na_action="ignore").astype("category") for name in texts}
    )
    for name in table.select_dtypes("category"):
        table[name] = table[name].cat.rename_categories(
            pd.Index(table[name].cat.categories, dtype=object)
            if table[name].cat.categories.dtype.kind in "OT"
            else table[name].cat.categories
        )
    table.columns = [str(name).replace("/", "_") for name in table.columns]
    return table.set_axis(pd.Index(table.index.astype(str), dtype=object, name=None))


def _shared_genes(
    found: Found, source: Path, findings: list[Finding]
) -> tuple[pd.DataFrame, dict[str, Array | None]]:
    """The expression features that every sample has, and where each has them; None for as they are."""
    tables = {}
    for name, counts in found.samples.items():
        genes = counts.genes.assign(_place=np.arange(len(counts.genes)))
        kinds = (
            genes.get("feature_types", pd.Series("Gene Expression", genes.index))
            .astype(str)
            .to_numpy()
        )
        if "Gene Expression" in kinds and (other := kinds != "Gene Expression").any():
            message = f"Set aside {counted(int(other.sum()), 'feature')} of type {listed(sorted(set(kinds[other])))}."
            findings.append(info("other-features", message))
            genes = genes[~other]
        if repeats := int(genes.index.duplicated().sum()):
            findings.append(
                info(
                    "repeated-genes",
                    f"Numbered {counted(repeats, 'repeated gene name')}, as in NAME-1.",
                )
            )
        tables[name] = genes.set_axis(make_index_unique(genes.index.astype(str)))
    first, *others = tables.values()
    shared = first[np.all([first.index.isin(table.index) for table in tables.values()], axis=0)]
    if len(shared) < 2:
        raise InputError(
            f"{source} has fewer than two genes that all samples share. Name genes alike in all."
        )
    if (most := max(map(len, tables.values()))) > len(shared):
        message = f"Kept the {len(shared):,} genes that all samples have, of up to {most:,}. Filling in zeros would fake a batch effect."
        findings.append(warning("unshared-genes", message))
    places = {name: table.loc[shared.index, "_place"].to_numpy() for name, table in tables.items()}
    whole = {
        name: np.array_equal(places[name], np.arange(len(c.genes)))
        for name, c in found.samples.items()
    }
    return shared.drop(columns="_place"), {
        name: None if whole[name] else places[name] for name in places
    }


def _as_counts(counts: Counts, place: str, name: str, findings: list[Finding]) -> Iterator[Matrix]:
    """Logged values are unlogged, and rescaled so that each cell's least value is one count."""
    chunks = counts.chunks()
    if (first := next(chunks, None)) is None:
        raise InputError(f"{place} has no cells.")
    fractional = bool(np.any(first.data % 1))
    base = _log_base(first) if fractional and first.data.max() < LARGEST_LOG else None
    if fractional:
        done = (
            "Its logarithm was undone, so it is logged once only" if base else "It was logged once"
        )
        message = (
            f"{name} is already normalised. {done}, but depths are inferred. Raw counts are safer."
        )
        findings.append(warning("already-normalised", message))
    for chunk in chain([first], chunks):
        if chunk.nnz and not (chunk.data.min() >= 0 and np.isfinite(chunk.data.max())):
            raise InputError(
                f"{place} has negative or missing values, as scaled data has. Give raw counts."
            )
        chunk = with_entries(chunk, chunk.data.astype(np.float32, copy=False))
        if not chunk.data.all():
            chunk.eliminate_zeros()
        yield _recounted(chunk, base) if fractional else chunk


def _recounted(cells: Matrix, base: float | None) -> Matrix:
    """Whole counts if dividing by each cell's least value gives them, and otherwise linear values."""
    linear = with_entries(cells, np.expm1(cells.data * np.log(base)) if base else cells.data)
    least = np.ones(cells.shape[0])
    filled = np.diff(cells.indptr) > 0
    least[filled] = np.minimum.reduceat(linear.data, linear.indptr[:-1][filled])
    ratios = times_rows(linear, 1 / least).data
    return with_entries(cells, ratios.round()) if _misfit(ratios) < 0.01 else linear


def _misfit(values: Array) -> float:
    return float(np.abs(values - values.round()).mean()) if len(values) else 0.0


def _log_base(cells: Matrix) -> float:
    return min((np.e, 2, 10), key=lambda base: _misfit(_recounted(cells, base).data) > 0)


def _metrics(cells: Matrix, mito: Array) -> pd.DataFrame:
    total, in_mito = cells.sum(axis=1, dtype=np.float64), cells @ mito.astype(np.float32)
    columns = {"total_counts": total, "n_genes_by_counts": np.diff(cells.indptr)}
    return pd.DataFrame(
        columns | {"pct_counts_mt": 100 * in_mito.astype(float) / np.maximum(total, 1e-9)}
    )


def _cell_table(
    counts: Counts, name: str, wanted: str | None, matrices: int, source: Path
) -> pd.DataFrame:
    cells = counts.cells
    column = annotation(cells, *([wanted] if wanted else SAMPLE_NAMES if matrices == 1 else []))
    if wanted and column is None:
        raise InputError(
            f"{source} has no annotation '{wanted}'. It has {listed(cells.columns) or 'none'}."
        )
    if column != "sample" and "sample" in cells:
        cells = cells.rename(columns={"sample": "sample (original)"})
    samples = counts.cells[column].astype(str).to_numpy() if column else name
    return cells.assign(sample=samples, input_barcode=cells.index.astype(str))


def _distinct_barcodes(cells: pd.DataFrame, findings: list[Finding]) -> pd.Index:
    barcodes = pd.Index(cells["input_barcode"].to_numpy())
    if barcodes.is_unique:
        return barcodes
    message = (
        "Barcodes repeat, so cells.h5ad adds the sample to each. cells.csv has them as they were."
    )
    findings.append(info("repeated-barcodes", message))
    return make_index_unique(barcodes + "_" + cells["sample"].to_numpy())
