"""The sections of the table reports."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pcakit.arrays import Array
from pcakit.report import (
    Arrows,
    Axis,
    Bars,
    Block,
    Chart,
    Heatmap,
    Line,
    Points,
    Radar,
    Rule,
    Section,
    Switch,
    Table,
    coloured,
)
from pcakit_table.screen import GROSS, is_gross
from pcakit_table.study import Rows, Study

ARROWS = 12
HEAT_ROWS = 25
COMPONENTS = 12
"""The most arrows, heat map columns and components that stay legible."""
WRITTEN = 60
"""Up to this many rows, every point carries its name. Beyond, names appear on hover."""
WRITTEN_OUTLIERS = 15


def of_study(study: Study) -> list[Section]:
    sections = [
        Section("How many dimensions, and what they mean", [*_meanings(study), *_scree(study)]),
        Section("The rows", [_biplot(study), _outlier_map(study.rows), *_with_outliers(study)]),
        Section("The columns", [_circle(study), _radar(study), _heat_map(study), *_extras(study)]),
    ]
    if further := [*_prediction(study), *_view(study), *_segments(study)]:
        sections.append(Section("Further analyses", further))
    return sections


def of_rows(rows: Rows) -> list[Section]:
    gross = is_gross(rows.distances)
    drawn = ~gross | gross.all()  # one wild row would squeeze all others into a dot
    (x, y), ids = rows.scores[drawn].T, rows.ids[drawn]
    points = Points("rows", x, y, ids, written=len(ids) <= WRITTEN)
    guide = "The origin is the mean of the fitted rows. For gross outliers, see the outlier map."
    chart = Chart("On the saved axes", guide, Axis("PC1"), Axis("PC2"), [points])
    return [Section("The new rows", [chart, _outlier_map(rows)])]


def _name(study: Study, index: int) -> str:
    noise = ", below the null" if index >= study.dimensions.real else ""
    return f"PC{index + 1} ({study.shares[index]:.0%}{noise})"


def _short_names(study: Study) -> list[str]:
    return [f"PC{n + 1}" for n in range(min(len(study.meanings), COMPONENTS))]


def _plane(study: Study) -> tuple[Axis, Axis]:
    return Axis(_name(study, 0)), Axis(_name(study, 1), like_x=True)


def _meanings(study: Study) -> Iterator[Block]:
    rows = [
        [_name(study, n), meaning, f"{study.wobble[n]:.0f}°"]
        for n, meaning in enumerate(study.meanings)
    ]
    guide = "Wobble is how far an axis can turn when the rows are resampled. Under 20° is firm."
    yield Table("The components in words", guide, ["Component", "Meaning", "Wobble"], rows)
    if study.rotated_meanings:
        rows = [[f"RC{n}", meaning] for n, meaning in enumerate(study.rotated_meanings, 1)]
        guide = "The same space, turned so that each axis has fewer columns."
        yield Table("After varimax", guide, ["Axis", "Meaning"], rows)


def _scree(study: Study) -> Iterator[Block]:
    null = study.dimensions.null[: study.rank + COMPONENTS]
    numbers = np.arange(1, len(null) + 1)
    yield Chart(
        "The scree plot against the null",
        "A component is real while its bar stands above what unrelated columns would reach.",
        Axis("Component"),
        Axis("Share of the variance", percent=True),
        [
            Bars("This table", numbers, study.shares[: len(null)]),
            Line("Noise", numbers, null, muted=True),
        ],
    )
    guide = "Parallel analysis is the default. If the rules differ widely, none is clearly right."
    rules = list(study.dimensions.rules.items())
    yield Table("By other rules", guide, ["Rule", "Components"], rules, beside=True)


def _biplot(study: Study) -> Switch:
    x, y = study.rows.scores[study.used].T
    ids, top = study.rows.ids[study.used], study.loadings.best_shown(ARROWS, 2)
    ends = study.loadings.coordinates[top, :2]
    ends = ends * np.quantile(np.hypot(x, y), 0.98) / np.abs(ends).max()
    arrows = Arrows("columns", ends[:, 0], ends[:, 1], study.columns[top])
    clouds = {
        f"Coloured by {name}": coloured(x, y, name, by[study.used], ids)
        for name, by in study.rows.colours.items()
    }
    clouds["One colour"] = [Points("rows", x, y, ids)]
    charts = [
        Chart(name, "", *_plane(study), [*_named(cloud, len(ids)), arrows])
        for name, cloud in clouds.items()
    ]
    guide = "Rows that lie along an arrow are high in that column. Hover over one for its name."
    return Switch("The biplot", guide, charts)


def _named(clouds: list[Points], rows: int) -> list[Points]:
    return [replace(cloud, written=rows <= WRITTEN) for cloud in clouds]


def _two_groups(points: Array, ids: Array, apart: Array, names: tuple[str, str]) -> list[Points]:
    """The bulk of the rows, and those ``apart``, which are named if they are few."""
    x, y = points.T
    bulk = Points(names[0], x[~apart], y[~apart], ids[~apart])
    few = bool(apart.sum() <= WRITTEN_OUTLIERS)
    rest = Points(names[1], x[apart], y[apart], ids[apart], written=few)
    return [cloud for cloud in (bulk, rest) if np.size(cloud.x)]


def _outlier_map(rows: Rows) -> Chart:
    places = np.maximum(rows.distances, 0.02)  # zero has no place on a logarithmic axis
    return Chart(
        "The outlier map",
        "Right: extreme in the usual ways. Up: unlike the usual pattern. "
        f"Beyond {GROSS:g} a row is a gross outlier.",
        Axis("Score distance / limit", log=True),
        Axis("Orthogonal distance / limit", log=True),
        _two_groups(places, rows.ids, is_gross(rows.distances), ("ordinary", "gross")),
        [Rule("limit", x=1), Rule("limit", y=1)],
    )


def _with_outliers(study: Study) -> Iterator[Block]:
    if classical := study.everyone:
        yield Chart(
            "The classical fit, with every row",
            "What the rows that were left out would have done to the biplot above.",
            Axis(f"PC1 ({classical.shares[0]:.0%})"),
            Axis(f"PC2 ({classical.shares[1]:.0%})"),
            _two_groups(classical.scores, study.rows.ids, ~study.used, ("fitted", "left out")),
        )


def _circle(study: Study) -> Chart:
    top = study.loadings.best_shown(ARROWS, 2)
    ends, circle = study.loadings.correlations[top], np.exp(np.linspace(0, 2j * np.pi, 80))
    series: list[Line | Arrows] = [
        Line("fully shown", circle.real, circle.imag, muted=True),
        Arrows("columns", ends[:, 0], ends[:, 1], study.columns[top]),
    ]
    if numbers := [name for name in study.supplementary if name in study.explained]:
        ends = np.array([study.supplementary[name] for name in numbers])
        series.append(Arrows("supplementary", ends[:, 0], ends[:, 1], numbers, muted=True))
    guide = "Long arrows are well shown here. Close ones rise together; opposite ones trade off."
    return Chart("The correlation circle", guide, *_plane(study), series, tall=True)


def _radar(study: Study) -> Chart:
    names, top = _short_names(study)[:3], study.loadings.best_shown(ARROWS, 3)
    correlations = study.loadings.correlations[top]
    return Chart(
        "Profiles of the first components",
        "Each spoke is a column's correlation, from -1 at the centre to 1 at the rim.",
        Axis("Column"),
        Axis("", limits=(-1, 1)),
        [Radar(name, study.columns[top], correlations[:, n]) for n, name in enumerate(names)],
        tall=True,
    )


def _heat_map(study: Study) -> Chart:
    names = _short_names(study)
    top = study.loadings.best_shown(HEAT_ROWS, len(names))
    correlations = study.loadings.correlations[top, : len(names)].T
    return Chart(
        "Loadings",
        "Each column's correlation with each component. loadings.csv adds contributions and cos2.",
        Axis("Column"),
        Axis("Component", downward=True),
        [Heatmap("Correlation", study.columns[top], names, correlations, signed=True)],
    )


def _extras(study: Study) -> Iterator[Block]:
    names = _short_names(study)
    rows = [
        [name, *(f"{share:.0%}" for share in shares[: len(names)])]
        for name, shares in study.explained.items()
    ]
    if rows:
        guide = "The share of each component that a category or supplementary column explains."
        yield Table("Columns that did not shape the axes", guide, ["Column", *names], rows)


def _prediction(study: Study) -> Iterator[Block]:
    if found := study.prediction:
        yield Chart(
            "Predicting the target from k components",
            "On held-out rows. A climb past the 95% mark means that small components matter.",
            Axis("Components, k", log=True),
            Axis(found.measure),
            [Line(found.measure, found.ranks, found.quality)],
            [Rule("95% of the variance", x=found.rank_95), Rule("chance", y=found.chance)],
        )


def _view(study: Study) -> Iterator[Block]:
    if view := study.view:
        (x, y), ids = view.points.T, study.rows.ids[study.used]
        name, by = next(iter(study.rows.colours.items()), ("PC1", study.rows.scores[:, 0]))
        yield Chart(
            "t-SNE" if view.kind == "tsne" else "Kernel PCA",
            "Neighbours here are neighbours in the table. Long distances and the axes mean little.",
            Axis("First coordinate"),
            Axis("Second coordinate"),
            coloured(x, y, name, by[study.used], ids),
        )


def _segments(study: Study) -> Iterator[Block]:
    rows = []
    for segment in study.segments:
        traits = (
            f"{study.columns[j]} {segment.means[j]:.5g} ({segment.contrasts[j]:+.1f})"
            for j in np.argsort(-np.abs(segment.contrasts), kind="stable")[:5]
        )
        rows.append([segment.number, f"{segment.size:,}", "; ".join(traits)])
    if rows:
        guide = (
            "Means in the original units, with their deviations from the overall mean. k-means "
            "always finds segments, real or not. segments.csv has every column."
        )
        yield Table("Segments", guide, ["Segment", "Rows", "What sets it apart"], rows)
