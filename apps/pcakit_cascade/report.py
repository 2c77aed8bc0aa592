"""The sections of the classification reports."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pcakit.arrays import Array
from pcakit.report import Axis, Block, Chart, Heatmap, Line, Rule, Section, Table, clouds, histogram
from pcakit_cascade.metrics import recalls
from pcakit_cascade.study import Study

FEATURES_SHOWN = 15
ACCURACY = Axis("Balanced accuracy", percent=True)
VIEW_WORDS = {"all": "all features", "ranks": "each sample's ranks", "top": "the top 100 features"}


@dataclass(frozen=True)
class Predicted:
    ids: Array
    classes: Array
    confidence: Array
    strangeness: Array


def of_study(study: Study) -> list[Section]:
    ranking = study.ranking
    features = Table(
        "The features with the most weight",
        "Correlated features share their weight, so this is one good list among many. features.csv has all.",
        ["Feature", "Share of the weight", "Its variance between classes", "Highest in"],
        [
            [
                ranking.features[i],
                f"{ranking.weights[i]:.2%}",
                f"{ranking.explained[i]:.0%}",
                ranking.highest[i],
            ]
            for i in range(min(FEATURES_SHOWN, len(ranking.features)))
        ],
    )
    return [
        Section("How well it classifies", list(_accuracy(study))),
        Section("Beside simpler methods", list(_baselines(study))),
        Section("Two views of the samples", list(_views(study))),
        Section("Features that matter", [features]),
    ]


def _accuracy(study: Study) -> Iterator[Block]:
    test, (view, rank, shrinkage) = study.assessment, study.best
    yield (
        "Balanced accuracy is the mean of the classes' recalls. Filling gaps, scaling, choosing features and "
        "tuning were all redone without the samples under test. On the whole table, the best single setting "
        f"used {VIEW_WORDS[view]}, {rank} components and a shrinkage of {shrinkage:g}."
    )
    numbers = ".1~f" if len(study.classes) <= 12 else ""
    yield Chart(
        "Confusion matrix",
        "Held-out samples, averaged over the dealings of the folds. Those off the diagonal are mistakes.",
        Axis("Predicted"),
        Axis("True class", downward=True),
        [Heatmap("Samples", study.classes, study.classes, test.confusion, numbers=numbers)],
    )
    if len(test.shuffled):
        yield Chart(
            "The permutation test",
            "The whole procedure, rerun on shuffled labels. A real result lies to the right of all the bars.",
            Axis("Balanced accuracy", percent=True, limits=(0, 1.18)),
            Axis("Shuffles"),
            histogram({"shuffled": test.shuffled}, bins=12),
            [Rule("real labels", x=test.accuracy)],
        )
    yield Table(
        "Recall of each class",
        "The share of its held-out samples that were recognised.",
        ["Class", "Samples", "Recall"],
        [
            [
                name,
                np.sum(study.labels == name),
                f"{recall:.0%}" if np.isfinite(recall) else "not testable",
            ]
            for name, recall in zip(study.classes, recalls(test.confusion), strict=True)
        ],
    )


def _baselines(study: Study) -> Iterator[Block]:
    test = study.assessment
    yield Chart(
        "Accuracy against k",
        "Picking the peak of this curve would flatter it. The tuned cascade is tested without that help.",
        Axis("Principal components, k", log=True),
        ACCURACY,
        [
            Line("Plain PCA and LDA", test.ranks, test.by_rank),
            Line("This model", test.ranks, np.full(len(test.ranks), test.accuracy), muted=True),
        ],
        [Rule("95% of the variance", x=test.rank_95)],
    )
    yield Table(
        "On the same folds",
        "A difference well inside the headline's interval is no evidence for either method.",
        ["Method", "Balanced accuracy"],
        [
            [name, f"{value:.1%}"]
            for name, value in ({"This model": test.accuracy} | test.baselines).items()
        ],
        beside=True,
    )


def _views(study: Study) -> Iterator[Block]:
    shares = [f"PC{number} ({share:.0%})" for number, share in enumerate(study.principal_shares, 1)]
    guide = "The directions of most variance, found without the labels."
    yield _plane("PCA", guide, study.principal, shares, study)
    guide = "Fitted to these labels, so it separates even shuffled ones. Trust the accuracy above instead."
    yield _plane("LDA", guide, study.discriminant, ["Discriminant 1", "Discriminant 2"], study)


def _plane(title: str, guide: str, scores: Array, names: list[str], study: Study) -> Chart:
    """With one axis only, each class gets a line of its own."""
    y, name = (scores[:, 1], names[1]) if scores.shape[1] > 1 else (study.labels, "Class")
    return Chart(
        title, guide, Axis(names[0]), Axis(name), clouds(scores[:, 0], y, study.labels, study.ids)
    )


def of_predictions(predicted: Predicted) -> list[Section]:
    chart = Chart(
        "How sure, and how familiar",
        "Trust the upper left. A sample to the right of the line is unlike any that the model has seen.",
        Axis("Strangeness", log=True),
        Axis("Probability of its class", percent=True),
        clouds(predicted.strangeness, predicted.confidence, predicted.classes, predicted.ids),
        [Rule("limit", x=1)],
    )
    return [Section("Predictions", [chart])]
