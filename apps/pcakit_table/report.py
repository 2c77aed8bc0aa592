"""The sections of the table reports."""

from collections.abc import Iterator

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
from pcakit_table.model import GROSS
from pcakit_table.study import Rows, Study

ARROWS = 12
HEAT_ROWS = 25
WRITTEN = 45
"""Up to this many rows, every point carries its name. Beyond, names appear on hover."""


def of_study(study: Study) -> list[Section]:
    sections = [
        Section("How many dimensions, and what they mean", list(_dimensions(study))),
        Section("The rows", [_biplot(study), _outlier_map(study.rows), *_with_outliers(study)]),
        Section("The columns", list(_columns(study))),
    ]
    further = list(_further(study))
    return sections + [Section("Further analyses", further)] * bool(further)


def of_rows(rows: Rows) -> list[Section]:
    points = [
        Points(
            "rows", rows.scores[:, 0], rows.scores[:, 1], rows.ids, written=len(rows.ids) <= WRITTEN
        )
    ]
    chart = Chart(
        "On the saved axes",
        "The origin is the mean of the fitted rows.",
        Axis("PC1"),
        Axis("PC2"),
        points,
    )
    return [Section("The new rows", [chart, _outlier_map(rows)])]


def _name(study: Study, index: int) -> str:
    noise = ", below the null" * (index >= study.rules["parallel analysis"])
    return f"PC{index + 1} ({study.shares[index]:.0%}{noise})"


def _dimensions(study: Study) -> Iterator[Block]:
    rows = [
        [_name(study, n), meaning, f"{study.wobble[n]:.0f}°"]
        for n, meaning in enumerate(study.meanings)
    ]
    guide = "The last column is how far an axis can turn when the rows are resampled. Under 20° is firm."
    yield Table("The components in words", guide, ["Component", "Meaning", "Wobble"], rows[:20])
    if study.rotated_meanings:
        rows = [[f"RC{n}", meaning] for n, meaning in enumerate(study.rotated_meanings, 1)]
        yield Table(
            "After varimax",
            "The same space, turned so that each axis has fewer columns.",
            ["Axis", "Meaning"],
            rows,
        )
    count = min(len(study.null), max(20, study.rank + 5))
    numbers = np.arange(1, count + 1)
    yield Chart(
        "The scree plot against the null",
        "A component is real while its bar stands above the line, which unrelated columns would reach.",
        Axis("Component"),
        Axis("Share of the variance", percent=True),
        [
            Bars("This table", numbers, study.shares[:count]),
            Line("Noise", numbers, study.null[:count], muted=True),
        ],
    )
    guide = (
        "Parallel analysis is the default. Wide disagreement means that no number is clearly right."
    )
    yield Table(
        "By other rules", guide, ["Rule", "Components"], list(study.rules.items()), beside=True
    )


def _leading(study: Study, count: int, components: int) -> Array:
    """The columns that the first components render best, in the table's order."""
    return np.sort(
        np.argsort(-study.loadings.cos2[:, :components].sum(axis=1), kind="stable")[:count]
    )


def _biplot(study: Study) -> Switch:
    (x, y), ids, top = (
        study.rows.scores[study.used].T,
        study.rows.ids[study.used],
        _leading(study, ARROWS, 2),
    )
    ends = study.loadings.coordinates[top, :2]
    ends = ends * np.quantile(np.hypot(x, y), 0.98) / np.abs(ends).max()
    clouds = {
        name: coloured(x, y, name, by[study.used], ids) for name, by in study.rows.colours.items()
    }
    clouds["Plain"] = [Points("rows", x, y, ids, written=len(ids) <= WRITTEN)]
    arrows = Arrows("columns", ends[:, 0], ends[:, 1], study.columns[top])
    axes = Axis(_name(study, 0)), Axis(_name(study, 1), like_x=True)
    guide = "Rows that lie along an arrow are high in that column. Choose a colour, and hover for names."
    return Switch(
        "The biplot",
        guide,
        [Chart(name, "", axes[0], axes[1], [*cloud, arrows]) for name, cloud in clouds.items()],
    )


def _outlier_map(rows: Rows) -> Chart:
    gross, (x, y) = rows.distances.max(axis=1) > GROSS, np.maximum(rows.distances, 0.02).T
    series = [Points("ordinary", x[~gross], y[~gross], rows.ids[~gross])] * bool((~gross).any())
    series += [
        Points("gross", x[gross], y[gross], rows.ids[gross], written=gross.sum() <= 15)
    ] * bool(gross.any())
    return Chart(
        "The outlier map",
        f"Right: extreme in the usual ways. Up: unlike the usual pattern. Beyond {GROSS:g} a row is a gross outlier.",
        Axis("Score distance, over its limit", log=True),
        Axis("Orthogonal distance, over its limit", log=True),
        series,
        [Rule("limit", x=1), Rule("limit", y=1)],
    )


def _with_outliers(study: Study) -> Iterator[Block]:
    if study.everyone is None:
        return
    (shares, scores), ids = study.everyone, study.rows.ids
    groups = {"fitted": study.used, "left out": ~study.used}
    yield Chart(
        "The classical fit, with every row",
        "What the rows that were left out would have done to the biplot above.",
        Axis(f"PC1 ({shares[0]:.0%})"),
        Axis(f"PC2 ({shares[1]:.0%})"),
        [
            Points(name, scores[rows, 0], scores[rows, 1], ids[rows], written=rows.sum() <= 15)
            for name, rows in groups.items()
        ],
    )


def _columns(study: Study) -> Iterator[Block]:
    correlations, top = study.loadings.correlations, _leading(study, ARROWS, 2)
    circle = np.exp(np.linspace(0, 2j * np.pi, 80))
    series: list[Line | Arrows] = [
        Line("perfect", circle.real, circle.imag, muted=True),
        Arrows("columns", correlations[top, 0], correlations[top, 1], study.columns[top]),
    ]
    if extra := {name: at for name, at in study.supplementary.items() if name in study.explained}:
        ends = np.array(list(extra.values()))
        series.append(Arrows("supplementary", ends[:, 0], ends[:, 1], list(extra), muted=True))
    guide = (
        "Long arrows are well shown here. Close ones rise together, and opposite ones are opposed."
    )
    axes = Axis(_name(study, 0)), Axis(_name(study, 1), like_x=True)
    yield Chart("The correlation circle", guide, axes[0], axes[1], series)
    names, top = (
        [f"PC{n + 1}" for n in range(min(correlations.shape[1], 12))],
        _leading(study, ARROWS, 3),
    )
    yield Chart(
        "Profiles of the first components",
        "Each spoke is a column's correlation, from -1 at the centre to 1 at the rim.",
        Axis("Column"),
        Axis("", limits=(-1, 1)),
        [Radar(name, study.columns[top], correlations[top, n]) for n, name in enumerate(names[:3])],
    )
    top = _leading(study, HEAT_ROWS, len(names))
    yield Chart(
        "Loadings",
        "Each column's correlation with each component. loadings.csv adds contributions and cos2.",
        Axis("Column"),
        Axis("Component", downward=True),
        [
            Heatmap(
                "Correlation",
                study.columns[top],
                names,
                correlations[top, : len(names)].T,
                signed=True,
            )
        ],
    )
    if study.explained:
        rows = [
            [name, *(f"{share:.0%}" for share in shares[:6])]
            for name, shares in study.explained.items()
        ]
        guide = "The share of each component that a category or supplementary column explains."
        yield Table("Columns that did not shape the axes", guide, ["Column", *names[:6]], rows)


def _further(study: Study) -> Iterator[Block]:
    if found := study.prediction:
        yield Chart(
            "Predicting the target from k components",
            "On held-out rows. If the curve still climbs past the 95% mark, small components carry the signal.",
            Axis("Components, k", log=True),
            Axis(found.measure),
            [Line(found.measure, found.ranks, found.quality)],
            [Rule("95% of the variance", x=found.rank_95), Rule("chance", y=found.chance)],
        )
    if study.view:
        (kind, points), ids = study.view, study.rows.ids[study.used]
        name, by = next(iter(study.rows.colours.items()), ("PC1", study.rows.scores[:, 0]))
        yield Chart(
            "t-SNE" if kind == "tsne" else "Kernel PCA",
            "Neighbours here are neighbours in the table. Long distances and the axes mean little.",
            Axis("First coordinate"),
            Axis("Second coordinate"),
            coloured(points[:, 0], points[:, 1], name, by[study.used], ids),
        )
    if study.segments:
        rows = []
        for number, segment in enumerate(study.segments, 1):
            marked = np.argsort(-np.abs(segment.contrasts), kind="stable")[:5]
            traits = (
                f"{study.columns[j]} {segment.means[j]:.4g} ({segment.contrasts[j]:+.1f})"
                for j in marked
            )
            rows.append([number, f"{segment.size:,}", "; ".join(traits)])
        guide = "Means in the original units, with their distance from the overall mean in deviations. k-means always finds segments."
        yield Table("Segments", guide, ["Segment", "Rows", "What sets it apart"], rows)
