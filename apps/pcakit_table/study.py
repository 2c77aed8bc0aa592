"""All that the verdict and the report say of a fit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pcakit.arrays import Array
from pcakit.diagnostics.association import r_squared
from pcakit_table import extras
from pcakit_table.app import TableSettings
from pcakit_table.extras import Prediction
from pcakit_table.fitting import Fit
from pcakit_table.interpretation import Loadings, loadings_of, sentence, wobble
from pcakit_table.read import Sheet

SHOWN_ROWS = extras.VIEW_ROWS
SHOWN_EXTRAS = 10
SPARE_AXES = 30


@dataclass(frozen=True)
class Rows:
    """A sample of the rows, with the worst outliers among them. ``distances`` are over their limits."""

    ids: Array
    scores: Array
    distances: Array
    colours: dict[str, Array]


@dataclass(frozen=True)
class Segment:
    """The columns' ``means``, and how many deviations each lies from the whole table's."""

    size: int
    means: Array
    contrasts: Array


@dataclass(frozen=True)
class Study:
    columns: Array
    rank: int
    shares: Array
    null: Array
    rules: dict[str, int]
    loadings: Loadings
    meanings: list[str]
    rotated_meanings: list[str]
    wobble: Array
    rows: Rows
    used: Array
    everyone: tuple[Array, Array] | None
    supplementary: dict[str, Array]
    explained: dict[str, Array]
    prediction: Prediction | None
    view: tuple[str, Array] | None
    segments: list[Segment]


def shown_rows(distances: Array) -> Array:
    worst = np.argsort(-distances.max(axis=1), kind="stable")[:50]
    return np.union1d(worst, np.linspace(0, len(distances) - 1, SHOWN_ROWS).astype(int))


def study(sheet: Sheet, fit: Fit, settings: TableSettings) -> Study:
    model, rng, shown = fit.model, np.random.default_rng(settings.seed), shown_rows(fit.distances)
    count = len(model.basis.axes)
    loadings, wider = loadings_of(fit.spectrum, count), fit.spectrum.leading(count + SPARE_AXES)
    many = wider.project(fit.filled)
    scores, numbers = many[fit.used, :count], model.segments(many)
    colours = {} if numbers is None else {"segment": np.char.add("segment ", numbers.astype(str))}
    colours |= dict(list(sheet.extras.items())[:SHOWN_EXTRAS])
    rotated = (
        []
        if model.rotation is None
        else (loadings.correlations[:, : model.rank] @ model.rotation).T
    )
    prediction = view = None
    if sheet.target:
        target = sheet.extras[sheet.target][fit.used]
        prediction = extras.predict_against_rank(fit.filled[fit.used], target, settings.scale, rng)
    if settings.view != "none":
        view = (
            settings.view,
            extras.curved_view(many[shown[fit.used[shown]]], settings.view, settings.seed),
        )
    return Study(
        columns=sheet.columns,
        rank=model.rank,
        shares=fit.spectrum.shares,
        null=fit.null,
        rules=fit.rules,
        loadings=loadings,
        meanings=[sentence(sheet.columns, column) for column in loadings.correlations.T],
        rotated_meanings=[sentence(sheet.columns, column) for column in rotated],
        wobble=wobble(many[fit.used], wider.variances, count, rng),
        rows=Rows(
            sheet.ids[shown],
            many[shown, :2],
            fit.distances[shown],
            {k: v[shown] for k, v in colours.items()},
        ),
        used=fit.used[shown],
        everyone=fit.everyone
        and (fit.everyone.shares, fit.everyone.project(fit.filled[shown])[:, :2]),
        supplementary=_supplementary(sheet, scores, fit.used),
        explained={
            name: r_squared(scores, values[fit.used]) for name, values in sheet.extras.items()
        },
        prediction=prediction,
        view=view,
        segments=[] if numbers is None else _segments(sheet.values, numbers, fit.used),
    )


def _supplementary(sheet: Sheet, scores: Array, used: Array) -> dict[str, Array]:
    """A number's correlations with the components, and each category's mean scores as ``name = level``."""
    table, placed = pd.DataFrame(scores), {}
    for name, values in sheet.extras.items():
        if values.dtype.kind == "f":
            with np.errstate(invalid="ignore", divide="ignore"):
                placed[name] = table.corrwith(pd.Series(values[used])).fillna(0).to_numpy()
        else:
            placed |= {
                f"{name} = {level}": mean.to_numpy()
                for level, mean in table.groupby(values[used]).mean().iterrows()
            }
    return placed


def _segments(values: Array, numbers: Array, used: Array) -> list[Segment]:
    table = pd.DataFrame(values[used])
    means = table.groupby(numbers[used]).mean()
    contrasts = ((means - table.mean()) / table.std()).fillna(0)
    return [
        Segment(int(np.sum(numbers == n)), means.loc[n].to_numpy(), contrasts.loc[n].to_numpy())
        for n in means.index
    ]
