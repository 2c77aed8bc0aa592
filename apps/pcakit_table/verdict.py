"""A study in words and figures, with the faults of the fit."""

from collections.abc import Iterator

import numpy as np

from pcakit.app.contract import Figure, Outcome
from pcakit.diagnostics.findings import Finding, counted, listed, warning
from pcakit_table.fitting import Fit
from pcakit_table.read import Sheet
from pcakit_table.study import Study

UNSTABLE_DEGREES = 35
DOMINANT = 0.6
"""One column's share of the whole variance, beyond which PC1 is just that column."""
LOST_QUALITY = 0.05


def judge(sheet: Sheet, fit: Fit, study: Study, findings: list[Finding]) -> Outcome[Study]:
    (rows, width), real = sheet.values.shape, study.rules["parallel analysis"]
    kept = study.shares[: study.rank].sum()
    verdict = f"The {width:,} columns of numbers show no structure beyond noise."
    if real:
        verdict = (
            f"The {width:,} columns of numbers have {counted(real, 'dimension')} beyond noise. The first holds "
            f"{study.shares[0]:.0%} of the variance. {study.meanings[0]}"
        )
    headline = [
        Figure(str(real), "dimensions beyond noise", f"of {width:,} columns and {rows:,} rows"),
        Figure(
            f"{kept:.0%}",
            f"of the variance in {counted(study.rank, 'component')}",
            f"noise would give {study.null[: study.rank].sum():.0%}",
        ),
        Figure(
            f"{fit.gross.sum():,}",
            "gross outliers",
            f"{np.sum(~fit.used):,} rows left out of the fit",
        ),
    ]
    figures = {
        "rows": rows,
        "columns": width,
        "components": study.rank,
        "variance_ratio": fit.model.basis.shares,
        "rank_rules": study.rules,
        "meanings": study.meanings,
        "outlier_rows": np.flatnonzero(fit.gross) + 1,
    }
    if found := study.prediction:
        figures["prediction"] = {
            "measure": found.measure,
            "k": found.ranks,
            "quality": found.quality,
        }
    return Outcome(
        verdict,
        headline,
        figures,
        [*_outliers(sheet, fit), *_doubts(sheet, fit, study), *findings],
        study,
    )


def _outliers(sheet: Sheet, fit: Fit) -> Iterator[Finding]:
    screen, order = (
        fit.model.screen,
        np.argsort(-fit.distances.max(axis=1), kind="stable")[: fit.gross.sum()],
    )
    if not len(order):
        return
    culprits = np.abs((fit.filled[order[:5]] - screen.centre) / screen.spread).argmax(axis=1)
    named = [
        f"{sheet.ids[i]} ({sheet.columns[j]} = {sheet.values[i, j]:g})"
        for i, j in zip(order, culprits, strict=False)
    ]
    if fit.everyone is None:
        done = "They are in the fit, and pull it. See whether they form a group of their own, or give --fit robust."
    else:
        done = (
            f"They were left out of the fit and then projected. With them, PC1 would hold {fit.everyone.shares[0]:.0%} "
            f"in place of {fit.spectrum.shares[0]:.0%}. Check them for errors; --fit classical keeps them."
        )
    names = listed([*named, *sheet.ids[order[5:]]], 5)
    yield warning(
        "outliers",
        f"Far beyond the robust limits: {counted(len(order), 'row')}, namely {names}. {done}",
    )


def _doubts(sheet: Sheet, fit: Fit, study: Study) -> Iterator[Finding]:
    real = study.rules["parallel analysis"]
    if not real:
        yield warning(
            "no-structure",
            f"PC1 holds {study.shares[0]:.1%} of the variance, and unrelated columns would give up to "
            f"{study.null[0]:.1%}. The columns are close to independent: study them one by one, not through these axes.",
        )
    shares = fit.spectrum.shares @ fit.spectrum.axes**2
    if shares.max() > DOMINANT and len(shares) > 2:
        yield warning(
            "dominant-column",
            f"{sheet.columns[shares.argmax()]} alone holds {shares.max():.0%} of the variance, so PC1 is that column. "
            "Unless all columns share a unit, run without --no-scale.",
        )
    if unstable := [
        f"PC{n + 1} ({a:.0f}°)"
        for n, a in enumerate(study.wobble[: min(real, study.rank)])
        if a > UNSTABLE_DEGREES
    ]:
        yield warning(
            "unstable-axes",
            f"Resampling the rows turns {listed(unstable)}. Axes of similar variance trade places, so read them "
            "together and not one by one, or try --varimax.",
        )
    if found := study.prediction:
        at_95, best = (
            found.quality[found.ranks == found.rank_95][0],
            found.quality[found.ranks >= found.rank_95].max(),
        )
        if best > max(at_95, found.chance + 0.1) + LOST_QUALITY:
            yield warning(
                "signal-lost",
                f"The {found.rank_95} components that hold 95% of the variance predict {sheet.target} with a "
                f"{found.measure} of {at_95:.2f}, and more reach {best:.2f}. The signal lies in small components: "
                "select features, or keep more.",
            )
    elif sheet.target:
        yield warning(
            "no-prediction",
            f"Too few rows have differing values of {sheet.target} to test a prediction.",
        )
