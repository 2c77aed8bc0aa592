"""The app's stages: where files meet the method."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

from pcakit.app.contract import Figure, Outcome, Prepared, Stages
from pcakit.arrays import Array, Matrix
from pcakit.diagnostics.findings import Finding, counted, info, listed, warning
from pcakit.errors import InputError
from pcakit.io.csv import write_csv
from pcakit.io.output import Output
from pcakit_recommend import report
from pcakit_recommend.app import RecommendApplySettings, RecommendSettings
from pcakit_recommend.log import Log
from pcakit_recommend.model import Model, fit_model
from pcakit_recommend.read import (
    CREDIT,
    NAMES,
    Catalogued,
    read_ids,
    read_log,
    read_movielens,
    read_titles,
)
from pcakit_recommend.study import Example, Study, fallbacks, judge, sample_users
from pcakit_recommend.tuning import tune

SIMILAR = 10


def prepare(settings: RecommendSettings, out: Output) -> Prepared[Catalogued]:
    if settings.input is None:
        return Prepared(read_movielens(), credit=CREDIT)
    log, findings = read_log(settings.read(settings.input), settings, settings.min_rating)
    if not log.liked.any():
        raise InputError(
            f"No row of {settings.input} is rated {settings.min_rating:g} or more. Lower --min-rating."
        )
    titles, lacking = (
        read_titles(settings.items, log.items) if settings.items else (np.empty(0, str), [])
    )
    return Prepared(Catalogued(log, titles), findings + lacking)


def fit(data: Catalogued, settings: RecommendSettings, out: Output) -> tuple[Model, Outcome[Study]]:
    log = data.log
    tuned = tune(
        log,
        settings.method,
        settings.components,
        settings.top,
        np.random.default_rng(settings.seed),
    )
    model = fit_model(log, tuned.recipe, data.titles, settings.min_rating, settings.seed)
    blocked, findings = _blocked(model, settings.block)
    model = replace(model, blocked=blocked)
    lists = model.lists(log.users, *model.known(np.arange(len(log.users))), settings.top, blocked)
    write_csv(out.path("recommendations.csv"), lists)
    write_csv(out.path("similar_items.csv"), model.similar(np.arange(len(log.items)), SIMILAR))
    if settings.vectors:
        items = model.item_vectors
        users = model.factors.normalised(model.factors.liked) @ items
        items = items * model.factors.item_factors(model.recipe)[:, None]
        for name, ids, vectors in (("user", log.users, users), ("item", log.items, items)):
            table = pd.DataFrame(vectors).rename(columns=lambda number: f"f{number + 1}")
            write_csv(
                out.path(f"{name}_vectors.csv"),
                pd.concat([pd.Series(ids, name=name), table], axis=1),
            )
    return model, judge(model, tuned, lists, settings.top, log.time is not None, findings)


def apply(model: Model, settings: RecommendApplySettings, out: Output) -> Outcome[list[Example]]:
    """Known users' saved histories are joined to their new rows."""
    log, findings = _requests(model, settings)
    codes = model.item_index.get_indexer(log.items)
    liked, seen = model.known(model.user_index.get_indexer(log.users))
    liked, seen = (
        _joined(liked, log, codes, log.liked),
        _joined(seen, log, codes, np.ones_like(log.liked)),
    )
    blocked, blocking = _blocked(model, settings.block)
    lists = model.lists(log.users, liked, seen, settings.top, blocked)
    write_csv(out.path("recommendations.csv"), lists)
    if (codes < 0).any():
        message = f"The model has never seen {listed(log.items[codes < 0])}. They were ignored; refit to learn them."
        findings.append(warning("unknown-items", message))
    new = int(np.sum(model.user_index.get_indexer(log.users) < 0))
    return Outcome(
        f"Made lists for {counted(len(log.users), 'user')}, of whom {new:,} are new to the model.",
        [Figure(f"{len(log.users):,}", "users served", f"{new:,} new")],
        {"users": len(log.users), "new_users": new},
        [*findings, *blocking, *fallbacks(lists)],
        sample_users(model, lists, log.users, liked),
    )


def _requests(model: Model, settings: RecommendApplySettings) -> tuple[Log, list[Finding]]:
    """A log or, in one column, either users or the items of one basket."""
    table = settings.read(settings.input)
    if len(table.columns) > 1:
        rated = (
            table.find(*NAMES["rating"])
            or settings.rating
            or (not table.heading and len(table.columns) > 2)
        )
        return read_log(table, settings, model.min_rating if rated else None)
    headed = table.find(*NAMES["user"], *NAMES["item"])
    ids = pd.unique(table.columns[0].text() if headed else read_ids(settings.input)).astype(str)
    mostly_items = np.isin(ids, model.items).sum() > np.isin(ids, model.users).sum()
    nothing = np.empty(0, int)
    if table.find(*NAMES["item"]) or (not headed and mostly_items):
        basket = Log(
            np.array(["basket"]),
            ids,
            np.zeros(len(ids), int),
            np.arange(len(ids)),
            np.ones(len(ids), bool),
            None,
        )
        return basket, [info("columns", "Read the one column as the items of a basket.")]
    users = Log(ids, np.empty(0, str), nothing, nothing, np.empty(0, bool), None)
    return users, [info("columns", "Read the one column as users. For a basket, head it `item`.")]


def _joined(saved: Matrix, log: Log, codes: Array, rows: Array) -> Matrix:
    rows = rows & (codes[log.item] >= 0)
    entries = np.ones(rows.sum(), np.float32), (log.user[rows], codes[log.item[rows]])
    return (saved + sp.csr_array(entries, shape=saved.shape)).sign()


def _blocked(model: Model, path: Path | None) -> tuple[Array, list[Finding]]:
    if path is None:
        return np.empty(0, int), []
    if not len(codes := model.codes_of(read_ids(path))):
        return codes, [
            warning(
                "blocked-items", f"Nothing in {path.name} is an item of this model. Check the ids."
            )
        ]
    return codes, [
        info("blocked-items", f"Kept {counted(len(codes), 'blocked item')} out of every list.")
    ]


STAGES = Stages(
    data=Catalogued,
    model=Model,
    result=Study,
    prepare=prepare,
    fit=fit,
    report=report.of_study,
    apply=apply,
    report_applied=report.of_examples,
)
