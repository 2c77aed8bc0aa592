"""The sections of the recommendation reports."""

from collections.abc import Iterator

import numpy as np

from pcakit.report import Axis, Block, Chart, Line, Points, Rule, Section, Table
from pcakit_recommend.study import Example, Study
from pcakit_recommend.tuning import TUNING_LENGTH

NAMES = {
    "tuned": "Tuned filter",
    "puresvd": "PureSVD",
    "cosine": "SVD with cosine",
    "popularity": "Popularity",
}
VALIDATION = Axis(f"NDCG@{TUNING_LENGTH} on validation rows")


def of_study(study: Study) -> list[Section]:
    rows = [[n, "; ".join(high), "; ".join(low)] for n, (high, low) in enumerate(study.factors, 1)]
    guide = "Each factor is a line of taste with two ends. The first is mostly popularity."
    factors = Table("The leading factors", guide, ["Factor", "One end", "The other"], rows)
    quality = [Section("How good the lists are", list(_quality(study)))] if study.qualities else []
    return [*quality, Section("What the model learnt", [factors]), *of_examples(study.examples)]


def _quality(study: Study) -> Iterator[Block]:
    held = "each user's latest rows" if study.by_time else "random rows of each user"
    yield Table(
        f"Lists of {study.top}, beside the baselines",
        f"Tested on {held}, which neither fitting nor tuning saw, with 95% intervals. NDCG rewards hits near the top.",
        ["Method", "NDCG", "Recall", "Precision", "Coverage"],
        [
            [
                NAMES[name],
                *(f"{m:.3f} ± {e:.3f}" for m, e in zip(q.means, q.margins, strict=True)),
                f"{q.coverage:.1%}",
            ]
            for name, q in study.qualities.items()
        ],
    )
    kinds = {
        t.recipe.kind: [u for u in study.trials if u.recipe.kind == t.recipe.kind]
        for t in study.trials
    }
    curves = {
        kind: {t.recipe.rank: t.ndcg for t in sorted(trials, key=lambda t: (t.recipe.rank, t.ndcg))}
        for kind, trials in kinds.items()
    }
    yield Chart(
        "Quality against rank",
        "The best setting at each rank. Too few factors blur tastes together, and too many learn noise.",
        Axis("Rank", log=True),
        VALIDATION,
        [Line(NAMES[kind], list(curve), list(curve.values())) for kind, curve in curves.items()],
        [Rule("chosen", x=study.recipe.rank)],
    )
    yield Chart(
        "Accuracy against coverage",
        "Every setting that was tried. Those further right spread their lists over more of the catalogue.",
        Axis("Items ever recommended", percent=True),
        VALIDATION,
        [
            Points(
                NAMES[kind],
                [t.coverage for t in trials],
                [t.ndcg for t in trials],
                [f"rank {t.recipe.rank}" for t in trials],
            )
            for kind, trials in kinds.items()
        ],
    )
    shares = np.linspace(0.01, 1, 100)
    yield Chart(
        "The long tail",
        "A curve above the grey one leans on the bestsellers more than users themselves do.",
        Axis("The most popular items", log=True, percent=True),
        Axis("Their share of recommendations", percent=True),
        [
            *(
                Line(NAMES[name], shares, quality.reach)
                for name, quality in study.qualities.items()
            ),
            Line("What users chose", shares, study.demand, muted=True),
        ],
    )


def of_examples(examples: list[Example]) -> list[Section]:
    rows = [[one.user, "; ".join(one.history), "; ".join(one.recommended)] for one in examples]
    guide = "From short histories to long ones. recommendations.csv has every list."
    return [
        Section(
            "Some users",
            [
                Table(
                    "Histories and lists",
                    guide,
                    ["User", "Chose, among others", "Recommended"],
                    rows,
                )
            ],
        )
    ]
