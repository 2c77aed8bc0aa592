"""The cells and genes of the gathered matrix that go into the PCA."""

from dataclasses import dataclass

import h5py
import numpy as np
import pandas as pd
from anndata.io import read_elem

from pcakit.arrays import Array, Matrix
from pcakit.diagnostics.findings import Finding, counted, listed, warning
from pcakit.errors import InputError
from pcakit_cells.embedding import detections
from pcakit_cells.filters import REASONS, Rules
from pcakit_cells.model import CellModel
from pcakit_cells.store import Stored
from pcakit_cells.study import SampleQC, filter_cells


@dataclass(frozen=True)
class Filtered:
    """Every input cell and gene; the kept cells' ``counts`` and ``obsm``; each sample's account."""

    cells: pd.DataFrame
    genes: pd.DataFrame
    reasons: Array
    counts: Stored
    obsm: dict[str, Matrix]
    samples: list[SampleQC]

    @property
    def kept(self) -> pd.DataFrame:
        return self.cells[self.reasons == 0]


def select_cells(file: h5py.File, rules: Rules, source: str, least: int) -> Filtered:
    cells = read_elem(file["obs"])
    reasons, samples = filter_cells(cells, rules)
    kept = reasons == 0
    if kept.sum() < least:
        raise _too_few(reasons, rules, source, least)
    obsm = {name: rows[kept] for name, rows in read_elem(file["obsm"]).items()}
    return Filtered(cells, read_elem(file["var"]), reasons, Stored(file["X"], kept), obsm, samples)


def _too_few(reasons: Array, rules: Rules, source: str, least: int) -> InputError:
    kept, *dropped = np.bincount(reasons, minlength=len(REASONS))
    why = listed(f"{n:,} ({reason})" for reason, n in zip(REASONS[1:], dropped, strict=True) if n)
    fixed = rules.min_genes or rules.max_mito
    remedy = "Fit with a lower --min-genes or a higher --max-mito" if fixed else "Give more cells"
    return InputError(
        f"{source}: {kept} of {counted(len(reasons), 'cell')} passed the filters, and at least "
        f"{least} must. Dropped: {why or 'none'}. {remedy}."
    )


def select_genes(counts: Stored, min_cells: int, source: str) -> tuple[Array, list[Finding]]:
    """A mask of the genes that enough cells have or, failing that, any cell has."""
    cells = detections(counts.chunks())
    if np.sum(cells >= min_cells) >= 2:
        return cells >= min_cells, []
    if np.count_nonzero(cells) < 2:
        raise InputError(f"{source} has counts of one gene only. Check that it is a count matrix.")
    message = (
        f"Under two genes are seen in {min_cells} cells, so every gene with a count is kept. "
        "The components describe single cells. Check that the matrix is whole."
    )
    return cells > 0, [warning("sparse-genes", message)]


def missing_genes(model: CellModel, genes: pd.Index, source: str) -> list[Finding]:
    """A finding if ``genes`` lack some of the model's variable ones, or a refusal if most."""
    needed = pd.Index(model.variable_names)
    missing = needed[~needed.isin(genes)]
    lack = f"lacks {len(missing):,} of the model's {len(needed):,} variable genes: {listed(missing, 4)}."
    if 2 * len(missing) > len(needed):
        raise InputError(f"{source} {lack} Name genes as the model's data did.")
    message = f"The input {lack} They count as zero, which shifts the scores."
    return [warning("missing-genes", message)] if len(missing) else []
