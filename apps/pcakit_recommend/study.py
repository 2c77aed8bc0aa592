"""The evidence for a model, in words and figures and in what the report shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pcakit.app.contract import Figure, Outcome
from pcakit.arrays import Array
from pcakit.diagnostics.findings import Finding, counted, info, warning
from pcakit_recommend.model import Model
from pcakit_recommend.ranking import METRICS
from pcakit_recommend.spectral import Recipe
from pcakit_recommend.tuning import POPULARITY, Test, Trial, Tuned

FEW_USERS = 50
SHOWN = 5


@dataclass(frozen=True)
class Quality:
    """Means (3,) of `METRICS` with their 95% ``margins``, and the share of all items recommended.

    ``reach`` is the share of recommendations that go to the most popular 1%, 2%, ... of items.
    """

    means: Array
    margins: Array
    coverage: float
    reach: Array


@dataclass(frozen=True)
class Example:
    user: str
    history: list[str]
    recommended: list[str]


@dataclass(frozen=True)
class Study:
    recipe: Recipe
    top: int
    by_time: bool
    qualities: dict[str, Quality]
    trials: list[Trial]
    demand: Array
    factors: list[tuple[list[str], list[str]]]
    examples: list[Example]


def judge(
    model: Model,
    tuned: Tuned,
    lists: pd.DataFrame,
    top: int,
    by_time: bool,
    findings: list[Finding],
) -> Outcome[Study]:
    popularity, kind = model.factors.popularity, model.recipe.kind
    qualities = {name: _quality(test, popularity) for name, test in tuned.tests.items()}
    examples = sample_users(model, lists, model.users, model.factors.liked)
    study = Study(
        model.recipe,
        top,
        by_time,
        qualities,
        tuned.trials,
        _reach(popularity, popularity),
        _factors(model),
        examples,
    )
    figures: dict[str, Any] = {
        "users": len(model.users),
        "items": len(model.items),
        "recipe": vars(model.recipe),
    }
    figures["quality"] = {
        name: dict(zip(METRICS, q.means, strict=True)) | {"coverage": q.coverage}
        for name, q in qualities.items()
    }
    verdict = f"Made lists for {counted(len(model.users), 'user')} from {counted(len(model.items), 'item')}."
    findings = [*findings, *fallbacks(lists)]
    if not qualities:
        message = "Too few users have two or more rows to hold any out, so the lists are untested. Gather more history."
        headline = [Figure(f"{len(model.users):,}", "users")]
        return Outcome(
            verdict, headline, figures, [warning("not-evaluated", message), *findings], study
        )
    ours, popular = qualities[kind], qualities[POPULARITY]
    headline = [
        Figure(
            f"{ours.means[0]:.3f}",
            f"NDCG@{top}",
            f"popularity: {popular.means[0]:.3f}; PureSVD: {qualities['puresvd'].means[0]:.3f}",
        ),
        Figure(
            f"{ours.means[1]:.1%}",
            f"of held-out items in the top {top}",
            f"popularity: {popular.means[1]:.1%}",
        ),
        Figure(
            f"{ours.coverage:.0%}", "of items recommended", f"popularity: {popular.coverage:.0%}"
        ),
    ]
    doubts = list(_doubts(tuned.tests[kind], tuned.tests[POPULARITY]))
    beats = all(finding.code != "no-better-than-popularity" for finding in doubts)
    verdict += f" On held-out rows they {'beat' if beats else 'do not clearly beat'} recommending the bestsellers."
    return Outcome(verdict, headline, figures, [*doubts, *findings], study)


def _margin(values: Array) -> Array:
    return np.asarray(1.96 * values.std(axis=0) / np.sqrt(max(len(values) - 1, 1)))


def _quality(test: Test, popularity: Array) -> Quality:
    coverage = float(np.mean(test.exposure > 0))
    return Quality(
        test.metrics.mean(axis=0),
        _margin(test.metrics),
        coverage,
        _reach(test.exposure, popularity),
    )


def _reach(exposure: Array, popularity: Array) -> Array:
    running = np.cumsum(np.append(0, exposure[np.argsort(-popularity, kind="stable")]))
    return np.interp(
        np.linspace(0.01, 1, 100) * len(exposure),
        np.arange(len(running)),
        running / (running[-1] or 1),
    )


def _doubts(ours: Test, popular: Test) -> Iterator[Finding]:
    lead = ours.metrics[:, 0] - popular.metrics[:, 0]
    if lead.mean() <= _margin(lead):
        yield warning(
            "no-better-than-popularity",
            f"NDCG differs from popularity's by {lead.mean():+.3f}, give or take {_margin(lead):.3f}. Bestsellers "
            "would serve as well until users have longer histories.",
        )
    if len(lead) < FEW_USERS:
        yield warning(
            "few-users",
            f"Only {counted(len(lead), 'user')} could be tested, so the figures are rough.",
        )


def fallbacks(lists: pd.DataFrame) -> list[Finding]:
    count = lists.loc[lists["source"] == POPULARITY, "user"].nunique()
    message = f"{counted(count, 'user')} had no usable history, and got the most popular items. `source` marks them."
    return [info("popularity-fallback", message)] * bool(count)


def _named(model: Model, items: Array) -> list[str]:
    return [str(name) for name in (model.titles if len(model.titles) else model.items)[items]]


def _factors(model: Model) -> list[tuple[list[str], list[str]]]:
    orders = np.argsort(-model.factors.vectors[:, :6].T, axis=1)
    return [
        (_named(model, order[:SHOWN]), _named(model, order[: -SHOWN - 1 : -1])) for order in orders
    ]


def sample_users(model: Model, lists: pd.DataFrame, users: Array, liked: Any) -> list[Example]:
    """Users with short, middling and long histories."""
    by_length = np.argsort(np.diff(liked.indptr), kind="stable")
    examples = []
    for row in pd.unique(by_length[(np.linspace(0.1, 0.9, SHOWN) * len(users)).astype(int)]):
        theirs = lists[lists["user"] == users[row]].head(SHOWN)
        items, reasons = (
            theirs[c]
            for c in (("title", "because_title") if len(model.titles) else ("item", "because"))
        )
        recommended = [
            f"{item} ({f'because of {why}' if why else 'popular'})"
            for item, why in zip(items, reasons, strict=True)
        ]
        examples.append(
            Example(str(users[row]), _named(model, liked[[row]].indices[:8]), recommended)
        )
    return examples
