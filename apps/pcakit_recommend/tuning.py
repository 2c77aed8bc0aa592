"""Choosing a recipe on validation rows, then testing it beside baselines on rows that neither saw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, product

import numpy as np

from pcakit.arrays import Array, Matrix
from pcakit.linalg.blocks import fold
from pcakit.progress import track
from pcakit_recommend.app import Method
from pcakit_recommend.log import FIT, TEST, VALIDATION, Log
from pcakit_recommend.ranking import NOTHING, batches, best_items, measure, without
from pcakit_recommend.spectral import Batch, Factors, Recipe, factorise

POWERS = ((0.3, 0.1), (0.4, 0.4))
"""Mild normalisation suits dense logs such as film ratings, and strong suits sparse ones."""
RANKS = (2, 4, 8, 16, 32, 64, 128)
HIGH_RANKS = (256, 512)
"""Tried only when the best of `RANKS` is the last. A rank needs twice as many eigenpairs."""
TAILS = (0.15, 0.3, 0.6)
TILTS = (-0.3, -0.2, -0.1, 0.0, 0.1)
MAX_FACTOR_ENTRIES = 50_000_000
MAX_NEIGHBOUR_ROWS = 5_000_000
"""The neighbour term costs each user a pass over much of the log, so a larger log goes without."""
SMALL_LOG = 300_000
"""Up to this many rows one validation split is noisy, so a second, random one is averaged in. A log
with times gets it too: its last rows alone favour whatever happened to be new just then."""
TUNING_LENGTH = 20
JUDGED_USERS = 3000
POPULARITY = "popularity"


@dataclass(frozen=True)
class Task:
    """Some users' ``histories``, what they have ``seen``, and the held-out items that are ``relevant``."""

    histories: Matrix
    seen: Matrix
    relevant: Matrix


@dataclass(frozen=True)
class Trial:
    """The validation NDCG of a recipe, and the share of all items that its lists reached."""

    recipe: Recipe
    ndcg: float
    coverage: float


@dataclass(frozen=True)
class Test:
    """``metrics`` (users, 3), and how often each item was recommended."""

    metrics: Array
    exposure: Array


@dataclass(frozen=True)
class Tuned:
    recipe: Recipe
    trials: list[Trial]
    tests: dict[str, Test]


def tune(
    log: Log, method: Method, rank: int | None, top: int | None, rng: np.random.Generator
) -> Tuned:
    """With ``top``, also test lists of that length. Test users' validation rows count as history."""
    parts, seed = log.parts(rng), int(rng.integers(2**31))
    splits = [parts]
    if len(log.user) <= (SMALL_LOG if log.time is None else MAX_NEIGHBOUR_ROWS):
        splits.append(log.reshuffled(parts, rng))
    validations = [
        (log.matrix(log.liked & (p == FIT)), _task(log, p, VALIDATION, rng)) for p in splits
    ]
    test = _task(log, parts, TEST, rng)
    if VALIDATION not in parts:
        default = Recipe(method, rank or 16, *(POWERS[0] if method == "tuned" else (0, 0)))
        return Tuned(default, [], {})
    best: dict[str, tuple[Trial, Factors]] = {}
    trials: list[Trial] = []

    def search(kinds: Sequence[Method], powers: tuple[float, float], ranks: Sequence[int]) -> None:
        count = eigenpairs(Recipe(kinds[0], ranks[-1]))
        fits = [(factorise(fitted, *powers, count, seed), task) for fitted, task in validations]
        factors = fits[0][0]
        recipes = _recipes(factors, kinds, ranks)
        for same in zip(*(_trials(fit, recipes, task) for fit, task in fits), strict=True):
            trial = replace(same[0], ndcg=float(np.mean([one.ndcg for one in same])))
            trials.append(trial)
            if trial.recipe.kind not in best or trial.ndcg > best[trial.recipe.kind][0].ndcg:
                best[trial.recipe.kind] = trial, factors

    plain: list[Method] = ["puresvd", "cosine"]
    searches = [(["tuned"], powers) for powers in POWERS if method == "tuned"]
    for kinds, powers in track([*searches, (plain, (0, 0))], "tuning"):
        search(kinds, powers, [rank] if rank and method in kinds else RANKS)  # type: ignore[arg-type]
    chosen = best[method][0].recipe
    if (
        not rank
        and chosen.rank == RANKS[-1]
        and 2 * HIGH_RANKS[-1] * len(log.items) <= MAX_FACTOR_ENTRIES
    ):
        search([method], (chosen.user_power, chosen.item_power), HIGH_RANKS)
    tests = {}
    if top and test.relevant.shape[0]:
        tests = {
            kind: _test(factors, trial.recipe, test, top) for kind, (trial, factors) in best.items()
        }
        tests[POPULARITY] = _test(best[method][1], None, test, top)
    return Tuned(best[method][0].recipe, trials, tests)


def eigenpairs(recipe: Recipe) -> int:
    return max(2 * recipe.rank, 2 * RANKS[-1]) if recipe.kind == "tuned" else recipe.rank


def _task(log: Log, parts: Array, part: int, rng: np.random.Generator) -> Task:
    users = np.sort(rng.permutation(np.unique(log.user[parts == part]))[:JUDGED_USERS])
    theirs = np.isin(log.user, users)
    masks = log.liked & (parts < part), parts < part, parts == part
    return Task(*(log.matrix(theirs & mask)[users] for mask in masks))


def _recipes(factors: Factors, kinds: Sequence[Method], ranks: Sequence[int]) -> list[Recipe]:
    ranks = sorted({min(rank, len(factors.values)) for rank in ranks})
    if kinds[0] != "tuned":
        return [Recipe(kind, rank) for kind, rank in product(kinds, ranks)]
    tails = TAILS if len(factors.columns) <= MAX_NEIGHBOUR_ROWS else (0.0,)
    powers = factors.user_power, factors.item_power
    return [
        Recipe("tuned", rank, *powers, tail, tilt)
        for rank, tail, tilt in product(ranks, tails, TILTS)
    ]


def _trials(factors: Factors, recipes: list[Recipe], task: Task) -> list[Trial]:
    items = len(factors.vectors)
    scales = {recipe: factors.item_factors(recipe) for recipe in recipes}
    reached = np.zeros((len(recipes), items + 1), bool)

    def total_ndcg(users: slice) -> Array:
        batch, relevant, totals = (
            Batch(factors, task.histories[users]),
            task.relevant[users].toarray() > 0,
            [],
        )
        for untilted, tilted in groupby(recipes, lambda recipe: replace(recipe, tilt=0)):
            affinities = without(batch.affinities(untilted), task.seen[users])
            for recipe in tilted:
                lists = best_items(affinities * scales[recipe], TUNING_LENGTH)
                reached[len(totals), lists] = True
                totals.append(measure(lists, relevant)[:, 0].sum())
        return np.array(totals)

    users = task.relevant.shape[0]
    ndcg = fold(total_ndcg, batches(users, items)) / users
    return list(map(Trial, recipes, ndcg.tolist(), reached[:, :items].mean(axis=1).tolist()))


def _test(factors: Factors, recipe: Recipe | None, task: Task, top: int) -> Test:
    """With no recipe, everyone is offered the most popular items."""
    items, metrics, listed = len(factors.vectors), [], []
    for users in batches(task.relevant.shape[0], items):
        if recipe:
            scores = Batch(factors, task.histories[users]).affinities(
                recipe
            ) * factors.item_factors(recipe)
        else:
            scores = np.tile(factors.popularity, (users.stop - users.start, 1))
        lists = best_items(without(scores, task.seen[users]), top)
        metrics.append(measure(lists, task.relevant[users].toarray() > 0))
        listed.append(lists[lists != NOTHING])
    return Test(np.concatenate(metrics), np.bincount(np.concatenate(listed), minlength=items))
