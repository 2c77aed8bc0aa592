"""The app's stages: where files meet the method."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import h5py
import numpy as np
import pandas as pd
from anndata.io import read_elem, write_elem

from pcakit.app.contract import Outcome, Prepared, Stages
from pcakit.arrays import Array
from pcakit.diagnostics.findings import Finding, counted, info, listed, warning
from pcakit.errors import InputError
from pcakit.io.csv import write_csv
from pcakit.io.examples import example_path
from pcakit.io.files import WORK
from pcakit.io.output import Output
from pcakit.linalg import Basis
from pcakit.progress import track
from pcakit_cells import passes, report
from pcakit_cells.app import CellApplySettings, CellSettings, CountOptions
from pcakit_cells.discovery import find_samples
from pcakit_cells.doublets import score_doublets
from pcakit_cells.embedding import GeneMoments, detections, variable_genes
from pcakit_cells.filters import REASONS, Rules
from pcakit_cells.gather import annotation, gather, storable
from pcakit_cells.null import NULL_CELLS, Scree, scree_against_null
from pcakit_cells.passes import Variable
from pcakit_cells.store import Stored
from pcakit_cells.study import METRICS, SampleQC, Study, filter_cells, study, top_genes
from pcakit_cells.verdict import Design, judge

COUNTS = f"{WORK}/counts.h5"
CREDIT = "Example data: the sample of 559 human cells that ships with CellTypist (Teichmann lab)."
MIN_CELLS = 3


@dataclass(frozen=True)
class Gathered:
    """The counts themselves are in `COUNTS`."""

    name: str


@dataclass(frozen=True)
class CellModel:
    """Depth is summed over ``genes``, of which ``variable`` indexes those that the basis uses."""

    rules: Rules
    genes: Array
    variable: Array
    scaling: GeneMoments
    basis: Basis


@dataclass(frozen=True)
class Filtered:
    """Every input cell and gene, the counts of the kept cells, and each sample's account."""

    cells: pd.DataFrame
    genes: pd.DataFrame
    reasons: Array
    counts: Stored
    samples: list[SampleQC]


def prepare(settings: CellSettings, out: Output) -> Prepared[Gathered]:
    source = settings.input or example_path(
        "celltypist", "celltypist/data/samples/sample_cell_by_gene.csv"
    )
    with h5py.File(out.path(COUNTS), "w") as file:
        findings = _gather(source, settings, file)
    return Prepared(Gathered(source.name), findings, credit="" if settings.input else CREDIT)


def _gather(source: Path, options: CountOptions, file: h5py.File) -> list[Finding]:
    with ExitStack() as stack:
        return gather(find_samples(source, options, stack), source, options.sample, file)


def _scratch(out: Output, stack: ExitStack) -> h5py.File:
    """Beside the results, where there is known to be room for a matrix of this size."""
    return stack.enter_context(
        h5py.File(stack.enter_context(TemporaryFile(dir=out.folder / WORK)), "w")
    )


def _filtered(file: h5py.File, rules: Rules, name: str, least: int) -> Filtered:
    cells = read_elem(file["obs"])
    reasons, samples = filter_cells(cells, rules)
    if np.sum(reasons == 0) < least:
        why = listed(
            f"{n:,} for {reason}"
            for reason, n in zip(REASONS[1:], np.bincount(reasons)[1:], strict=False)
            if n
        )
        raise InputError(
            f"{name}: {np.sum(reasons == 0)} of {counted(len(cells), 'cell')} passed the filters, and {least} are "
            f"needed. Dropped: {why or 'none'}. Lower --min-genes, or raise --max-mito."
        )
    return Filtered(
        cells, read_elem(file["var"]), reasons, Stored(file["X"], reasons == 0), samples
    )


def fit(data: Gathered, settings: CellSettings, out: Output) -> tuple[CellModel, Outcome[Study]]:
    rules, rng = Rules(settings.min_genes, settings.max_mito), np.random.default_rng(settings.seed)
    with ExitStack() as stack:
        filtered = _filtered(
            stack.enter_context(h5py.File(out.current(COUNTS))), rules, data.name, MIN_CELLS
        )
        design = _design(filtered.cells, settings)
        seen = detections(filtered.counts.chunks()) >= settings.min_cells
        if seen.sum() < 2:
            raise InputError(
                f"{data.name}: under two genes are seen in {settings.min_cells} cells. Lower --min-cells."
            )
        h5ad = stack.enter_context(h5py.File(out.path("cells.h5ad"), "w"))
        counts, depths, moments = passes.copy_counts(filtered.counts, seen, h5ad)
        chosen = variable_genes(moments)
        variable = Variable(
            passes.spill(counts, passes.selecting(chosen, counts.genes), _scratch(out, stack)),
            depths,
        )
        scaling = GeneMoments.of(variable.logged())
        rank = max(min(settings.components, len(depths) - 1, len(chosen)), 2)
        genes = filtered.genes[seen].assign(highly_variable=np.isin(np.arange(seen.sum()), chosen))
        model = CellModel(
            rules,
            genes.index.to_numpy(str),
            chosen,
            scaling,
            passes.principal_axes(variable, scaling, rank),
        )
        kept = filtered.cells[filtered.reasons == 0]
        if settings.doublets:
            kept = kept.assign(**_doublets(variable, kept["sample"].to_numpy(), rng))
        few = passes.load(counts, rng.permutation(len(depths)) < NULL_CELLS)
        result = _finish(
            filtered, kept, genes, variable, model, design, scree_against_null(few, rng), h5ad, out
        )
    figures = {
        "genes_kept": len(genes),
        "variable_genes": len(chosen),
        "variance_ratio": model.basis.shares,
    }
    findings = [info("few-components", f"This matrix allows {rank} components.")] * (
        rank < settings.components
    )
    return model, judge(kept, result, design, figures, findings)


def apply(model: CellModel, settings: CellApplySettings, out: Output) -> Outcome[Study]:
    with ExitStack() as stack:
        findings = _gather(settings.input, settings, file := _scratch(out, stack))
        filtered = _filtered(file, model.rules, str(settings.input), least=1)
        known = filtered.genes.index.isin(model.genes)
        genes = filtered.genes[known]
        places = genes.index.get_indexer(model.genes[model.variable])
        if missing := model.genes[model.variable][places < 0].tolist():
            lack = f"lacks {len(missing):,} of the model's {len(places):,} variable genes: {listed(missing, 4)}."
            if 2 * len(missing) > len(places):
                raise InputError(f"{settings.input} {lack} Name genes as the model's data did.")
            findings.append(
                warning(
                    "missing-genes",
                    f"The input {lack} They count as zero, which shifts the scores.",
                )
            )
        h5ad = stack.enter_context(h5py.File(out.path("cells.h5ad"), "w"))
        counts, depths, _ = passes.copy_counts(filtered.counts, known, h5ad)
        variable = Variable(
            passes.spill(counts, passes.selecting(places, counts.genes), _scratch(out, stack)),
            depths,
        )
        kept, design = filtered.cells[filtered.reasons == 0], Design("sample", None)
        result = _finish(filtered, kept, genes, variable, model, design, None, h5ad, out)
    return judge(kept, result, design, {"genes_kept": len(genes)}, findings)


def _design(cells: pd.DataFrame, settings: CellSettings) -> Design:
    for name in filter(None, (settings.batch, settings.condition)):
        if annotation(cells, name) is None:
            raise InputError(
                f"{settings.input} has no annotation '{name}'. It has {listed(cells.columns, 20)}."
            )
    condition = annotation(
        cells, *([settings.condition] if settings.condition else ["condition", "treatment"])
    )
    return Design(annotation(cells, settings.batch or "sample") or "sample", condition)


def _doublets(variable: Variable, samples: Array, rng: np.random.Generator) -> dict[str, Array]:
    scores, flags = np.empty(len(samples)), np.empty(len(samples), bool)
    for name in track(pd.unique(samples), "scoring doublets"):
        rows = samples == name
        scores[rows], flags[rows] = score_doublets(
            passes.load(variable.counts, rows), variable.depths[rows], rng
        )
    return {"doublet_score": scores, "doublet": flags}


def _finish(
    filtered: Filtered,
    kept: pd.DataFrame,
    genes: pd.DataFrame,
    variable: Variable,
    model: CellModel,
    design: Design,
    scree: Scree | None,
    h5ad: h5py.File,
    out: Output,
) -> Study:
    """Project the cells, complete both result files, and gather what the report needs."""
    basis, names = model.basis, model.genes[model.variable]
    scores = passes.scores_of(variable, model.scaling, basis)
    loadings = (
        pd.DataFrame(basis.axes.T, names).reindex(genes.index, fill_value=0).to_numpy(np.float32)
    )
    elements: dict[str, Any] = {
        "obs": storable(kept.drop(columns="input_barcode")),
        "var": storable(genes),
        "obsm": {"X_pca": scores},
        "varm": {"PCs": loadings},
        "uns": {"pca": {"variance": basis.variances, "variance_ratio": basis.shares}},
    }
    for name, element in elements.items():
        write_elem(h5ad, name, element)
    h5ad.attrs.update({"encoding-type": "anndata", "encoding-version": "0.1.0"})
    table = filtered.cells[["input_barcode", "sample", *METRICS]].rename(
        columns={"input_barcode": "barcode"}
    )
    table = table.assign(
        kept=filtered.reasons == 0, reason=pd.Categorical.from_codes(filtered.reasons, REASONS)
    )
    write_csv(out.path("cells.csv"), table.join(kept.reindex(columns=["doublet_score", "doublet"])))
    covariates, explained, shown = study(
        kept, scores, [design.batch, *filter(None, [design.condition])]
    )
    barcodes, tops = kept.index.to_numpy(str)[shown], top_genes(basis.axes, names)
    return Study(
        filtered.samples,
        scores[shown, :10],
        barcodes,
        covariates,
        explained,
        basis.shares,
        tops,
        scree,
    )


STAGES = Stages(
    data=Gathered,
    model=CellModel,
    result=Study,
    prepare=prepare,
    fit=fit,
    report=report.of_study,
    apply=apply,
    report_applied=report.of_study,
)
