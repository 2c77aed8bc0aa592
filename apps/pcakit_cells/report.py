"""The sections of the single-cell report."""

from collections.abc import Iterator

import numpy as np

from pcakit.report import Axis, Block, Chart, Heatmap, Line, Rule, Section, Switch, Table, coloured
from pcakit_cells.filters import REASONS
from pcakit_cells.study import METRICS, Study

SAMPLES_DRAWN = 16


def of_study(study: Study) -> list[Section]:
    rows = [
        [f"PC{n}", ", ".join(high), ", ".join(low)]
        for n, (high, low) in enumerate(study.top_genes, 1)
    ]
    guide = "Markers of cell types mean biology. Ribosomal, mitochondrial or stress genes suggest an artefact."
    return [
        Section("What the PCA shows", list(_pca(study))),
        Section("Which cells were kept", list(_filters(study))),
        Section(
            "Genes",
            [Table("The top genes of each component", guide, ["", "High end", "Low end"], rows)],
        ),
    ]


def _pca(study: Study) -> Iterator[Block]:
    if scree := study.scree:
        sides = {"These cells": scree.observed, "One shared profile": scree.null}
        yield Chart(
            "The scree plot against the null",
            "Components well above the grey line are real. Both lines are from the same 2,000 cells or fewer.",
            Axis("Component"),
            Axis("Variance", log=True),
            [
                Line(name, np.arange(1, len(y) + 1), y, muted=y is scree.null)
                for name, y in sides.items()
            ],
        )
    if not study.explained:
        return
    components = [f"PC{n + 1}" for n in range(study.scores.shape[1])]
    yield Chart(
        "What explains each component",
        "Dark cells in the row of a batch or of depth mark components that are technical.",
        Axis("Component"),
        Axis("Covariate", downward=True),
        [Heatmap("R2", components, list(study.explained), list(study.explained.values()))],
    )
    yield Switch(
        "The cells, coloured by any covariate",
        "PC1 against the component that the chosen covariate explains best, or against PC2.",
        [_scatter(study, name) for name in study.covariates],
    )


def _scatter(study: Study, name: str) -> Chart:
    explained = study.explained[name]
    other = int(explained[1:].argmax()) + 1 if explained[1:].max() > max(0.1, explained[0]) else 1
    x, y = (Axis(f"PC{n + 1} ({study.shares[n]:.1%})") for n in (0, other))
    points = coloured(
        study.scores[:, 0], study.scores[:, other], name, study.covariates[name], study.barcodes
    )
    return Chart(name, "", x, y, points)


def _filters(study: Study) -> Iterator[Block]:
    yield Table(
        "The filter funnel",
        "A cell counts under the first filter that it failed, whose limit is in brackets. cells.csv has each.",
        ["Sample", "Barcodes", *(reason.capitalize() for reason in REASONS[1:]), "Kept"],
        [
            [
                sample.name,
                f"{sample.outcomes.sum():,}",
                *[
                    _dropped(count, limit)
                    for count, limit in zip(
                        sample.outcomes[1:], vars(sample.limits).values(), strict=True
                    )
                ],
                f"{sample.outcomes[0]:,}",
            ]
            for sample in study.samples
        ],
    )
    drawn = study.samples[:SAMPLES_DRAWN]
    alone = drawn[0].limits if len(drawn) == 1 else None
    for index, title in enumerate(METRICS.values()):
        if np.isfinite(drawn[0].quantiles[index]).any():
            limit = (alone.counts, alone.genes, alone.mito)[index] if alone else 0
            yield Chart(
                f"{title} in each sample",
                "Before filtering. A sample whose curve lies apart from the others was prepared differently.",
                Axis(title, log=index < 2),
                Axis("Cells at or below", percent=True),
                [
                    Line(sample.name, sample.quantiles[index], np.linspace(0, 1, 101))
                    for sample in drawn
                ],
                [Rule("limit", x=limit)] * bool(0 < limit < np.inf),
            )
    yield Chart(
        "Barcode ranks",
        "In raw droplets, a cliff parts cells from empty ones. A filtered matrix ends at the cliff.",
        Axis("Barcode's rank", log=True),
        Axis("Counts", log=True),
        [Line(sample.name, sample.ranked[0], sample.ranked[1]) for sample in drawn],
        [
            Rule("cell call", y=sample.limits.droplet)
            for sample in drawn[:3]
            if sample.limits.droplet
        ],
    )


def _dropped(count: int, limit: float) -> str:
    return f"{count:,} ({limit:,.{int(limit < 100)}f})" if 0 < limit < np.inf else f"{count:,}"
