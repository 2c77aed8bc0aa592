"""What the report shows: the filters' work on each sample, and what explains each component."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pcakit.arrays import Array
from pcakit.diagnostics.association import r_squared
from pcakit_cells.filters import REASONS, Limits, Rules, judge_cells
from pcakit_cells.null import Scree

JUDGED = 10
"""Components that verdicts look at. A batch is often strongest on the third to fifth."""
SHOWN_CELLS = 2500
MAX_COVARIATES = 16
METRICS = {
    "total_counts": "Counts",
    "n_genes_by_counts": "Genes",
    "pct_counts_mt": "Mitochondrial share (%)",
}
DEPTH = "log10 counts"


@dataclass(frozen=True)
class SampleQC:
    """``outcomes`` counts cells by `REASONS`. ``ranked`` (2, m) traces the barcode-rank curve, and
    ``quantiles`` (3, 101) each metric's distribution before filtering."""

    name: str
    limits: Limits
    outcomes: Array
    ranked: Array
    quantiles: Array


@dataclass(frozen=True)
class Study:
    """``scores``, ``barcodes`` and ``covariates`` are of a sample of the kept cells."""

    samples: list[SampleQC]
    scores: Array
    barcodes: Array
    covariates: dict[str, Array]
    explained: dict[str, Array]
    shares: Array
    top_genes: list[tuple[list[str], list[str]]]
    scree: Scree | None


def filter_cells(cells: pd.DataFrame, rules: Rules) -> tuple[Array, list[SampleQC]]:
    """Each cell's index into `REASONS`, and an account of each sample."""
    reasons, accounts = np.zeros(len(cells), int), []
    metrics = cells[list(METRICS)].to_numpy(float)
    for name, rows in cells.groupby("sample", observed=True, sort=False).indices.items():
        counts, genes, mito = metrics[rows].T
        reasons[rows], limits = judge_cells(counts, genes, mito, rules)
        ranks = np.unique(np.geomspace(1, max(np.count_nonzero(counts), 1), 200).astype(int))
        ranked = np.stack([ranks, np.sort(counts)[::-1][ranks - 1]])
        real = metrics[rows][counts >= limits.droplet]
        quantiles = np.quantile(real, np.linspace(0, 1, 101), axis=0).T
        accounts.append(
            SampleQC(
                str(name),
                limits,
                np.bincount(reasons[rows], minlength=len(REASONS)),
                ranked,
                quantiles,
            )
        )
    return reasons, accounts


def study(
    cells: pd.DataFrame, scores: Array, first: list[str]
) -> tuple[dict[str, Array], dict[str, Array], Array]:
    """For the kept cells: covariates of those shown, each covariate's R2, and which are shown."""
    variables = {}
    for name in dict.fromkeys(
        [*first, "sample", DEPTH, "pct_counts_mt", "doublet_score", *cells.columns]
    ):
        column = np.log10(cells["total_counts"]) if name == DEPTH else cells.get(name)
        if column is None or name in ("total_counts", "input_barcode") or column.nunique() < 2:
            continue
        if column.dtype.kind in "fiu" and name not in first:
            variables[name] = column.to_numpy(float, na_value=np.nan)
        elif column.nunique() <= 100 or name in first:
            variables[name] = column.astype(str).to_numpy(str)
        if len(variables) == MAX_COVARIATES:
            break
    explained = {name: r_squared(scores[:, :JUDGED], values) for name, values in variables.items()}
    shown = np.unique(np.linspace(0, len(cells) - 1, SHOWN_CELLS).astype(int))
    return {name: values[shown] for name, values in variables.items()}, explained, shown


def top_genes(axes: Array, genes: Array) -> list[tuple[list[str], list[str]]]:
    """For each leading component, the genes at its positive end and at its negative end."""
    orders = np.argsort(-axes[:JUDGED], axis=1)
    return [(genes[order[:8]].tolist(), genes[order[:-9:-1]].tolist()) for order in orders]
