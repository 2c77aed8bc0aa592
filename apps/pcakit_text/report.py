"""The sections of the text reports."""

import numpy as np

from pcakit.report import Axis, Chart, Line, Section, Table, clouds
from pcakit_text.study import Map, Study


def of_study(study: Study) -> list[Section]:
    rows = [
        [f"{number} {side}", ", ".join(end.terms), end.document]
        for number, ends in enumerate(study.themes, 1)
        for side, end in zip(("high", "low"), ends, strict=True)
        if end.terms
    ]
    guide = "The first dimension is the common vocabulary. Each later one sets two themes against each other."
    themes = Table(
        "The leading dimensions", guide, ["Dimension", "Terms", "A typical document"], rows
    )
    sections = [*of_map(study.map), Section("Themes", [themes])]
    if quality := study.quality:
        chart = Chart(
            "Macro-F1 against k",
            "Logistic regression on held-out documents. Reducing seldom beats all the terms; it buys compactness.",
            Axis("Dimensions, k", log=True),
            Axis("Macro-F1"),
            [
                Line("Reduced", quality.ranks, quality.f1),
                Line(
                    "All terms",
                    quality.ranks,
                    np.full(len(quality.ranks), quality.unreduced),
                    muted=True,
                ),
            ],
        )
        sections.append(Section("How much of the labels survives", [chart]))
    if study.near:
        rows = [[first, second, f"{likeness:.2f}"] for first, second, likeness in study.near]
        guide = "The least alike of the pairs that count as repeats. duplicates.csv has all."
        sections.append(
            Section(
                "Near-duplicates", [Table("Pairs", guide, ["Document", "Is like", "Cosine"], rows)]
            )
        )
    return sections


def of_map(view: Map) -> list[Section]:
    chart = Chart(
        "Documents on the two main contrasts",
        "Neighbours use similar words. Hover to read how each begins.",
        Axis("Dimension 2"),
        Axis("Dimension 3"),
        clouds(view.points[:, 0], view.points[:, 1], view.groups, view.captions),
    )
    return [Section("The map", [chart])]
