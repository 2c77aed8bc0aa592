"""The sections of the text reports."""

from pcakit.report import Axis, Chart, Line, Section, Table, clouds
from pcakit_text.evaluation import Quality
from pcakit_text.study import Map, Pair, Placement, Study
from pcakit_text.themes import Theme


def of_study(study: Study) -> list[Section]:
    sections = [_map(study.map), _themes(study.themes)]
    if study.quality:
        sections.append(_quality(study.quality))
    if study.near:
        guide = "The least alike of the pairs that count as repeats. duplicates.csv has all."
        sections.append(_pairs("Near-duplicates", guide, study.near))
    return sections


def of_placement(placement: Placement) -> list[Section]:
    sections = [_map(placement.map)]
    if placement.nearest:
        guide = "The first new documents, each beside its best match. documents.csv has all."
        sections.append(_pairs("Nearest known documents", guide, placement.nearest))
    return sections


def _map(view: Map) -> Section:
    chart = Chart(
        "Documents on two leading dimensions",
        "Neighbours use similar words. Hover to read how each begins.",
        Axis(f"Dimension {view.first}"),
        Axis(f"Dimension {view.first + 1}"),
        clouds(view.points[:, 0], view.points[:, 1], view.groups, view.captions),
    )
    return Section("The map", [chart])


def _themes(themes: list[Theme]) -> Section:
    rows = [
        [f"{number} {side}", ", ".join(end.words), end.document]
        for number, theme in enumerate(themes, 1)
        for side, end in (("high", theme.high), ("low", theme.low))
        if end.words
    ]
    guide = "The first is the common vocabulary. Each later one sets two themes against each other."
    columns = ["Dimension", "Terms", "A typical document"]
    return Section("Themes", [Table("The leading dimensions", guide, columns, rows)])


def _quality(quality: Quality) -> Section:
    baseline = [quality.unreduced] * len(quality.ranks)
    chart = Chart(
        "Macro-F1 against k",
        "A linear classifier on held-out documents. Where the curve levels off, k is enough.",
        Axis("Dimensions, k", log=True),
        Axis("Macro-F1"),
        [
            Line("Reduced", quality.ranks, quality.f1),
            Line("All terms", quality.ranks, baseline, muted=True),
        ],
    )
    return Section("How much of the labels survives", [chart])


def _pairs(title: str, guide: str, pairs: list[Pair]) -> Section:
    rows = [[pair.document, pair.like, f"{pair.cosine:.2f}"] for pair in pairs]
    return Section(title, [Table("Pairs", guide, ["Document", "Is like", "Cosine"], rows)])
