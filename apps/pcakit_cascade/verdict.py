"""A study in words and figures."""

from collections.abc import Iterator

import numpy as np

from pcakit.app.contract import Figure, Outcome
from pcakit.diagnostics.findings import Finding, counted, info, listed, warning
from pcakit_cascade.evaluation import recalls
from pcakit_cascade.read import Samples
from pcakit_cascade.study import Study

FEW = 5
WIDE_INTERVAL = 0.3


def judge(samples: Samples, study: Study, findings: list[Finding]) -> Outcome[Study]:
    test, (rows, width) = study.assessment, samples.values.shape
    recall = recalls(test.confusion)
    chance, (low, high) = 1 / np.isfinite(recall).sum(), test.interval
    rival = max(test.baselines, key=test.baselines.__getitem__)
    real = test.p_value <= 0.05 if len(test.shuffled) >= 19 else low > chance
    verdict = (
        f"The {len(study.classes)} classes {'can' if real else 'cannot'} be told apart in these {rows:,} "
        f"samples of {counted(width, 'feature')}. Balanced accuracy on held-out samples is {test.accuracy:.1%}, "
        f"where chance is {chance:.0%}."
    )
    headline = [
        Figure(
            f"{test.accuracy:.1%}", "balanced accuracy", f"95% interval: {low:.0%} to {high:.0%}"
        ),
        Figure(f"{test.baselines[rival]:.1%}", "best simple baseline", rival),
    ]
    if len(test.shuffled):
        note = f"{len(test.shuffled)} shuffles scored {test.shuffled.mean():.0%} on average"
        headline.append(Figure(f"p = {test.p_value:.2g}", "against shuffled labels", note))
    figures = {
        "samples": rows,
        "features": width,
        "balanced_accuracy": test.accuracy,
        "interval": test.interval,
        "p_value": test.p_value if len(test.shuffled) else None,
        "recall": dict(zip(study.classes, recall, strict=True)),
        "confusion": test.confusion,
        "baselines": test.baselines,
        "best_setting": dict(zip(("view", "components", "shrinkage"), study.best, strict=True)),
    }
    return Outcome(verdict, headline, figures, [*findings, *_doubts(samples, study, real)], study)


def _doubts(samples: Samples, study: Study, real: bool) -> Iterator[Finding]:
    test = study.assessment
    if not real:
        yield warning(
            "no-signal",
            f"An accuracy of {test.accuracy:.0%} is within what chance gives on this many samples. Do not "
            "use this model or its list of features. Check the labels, or gather more samples.",
        )
    elif np.ptp(test.interval) > WIDE_INTERVAL:
        yield warning(
            "wide-interval",
            "The accuracy is known only roughly. Quote its interval, or add samples.",
        )
    sizes = {name: len(set(samples.groups[samples.labels == name])) for name in study.classes}
    if small := [f"{name} ({size})" for name, size in sizes.items() if size < FEW]:
        yield warning(
            "small-classes",
            f"Few independent samples in {listed(small)}. Their recall is little more than a guess, and a "
            "class of one is learnt but never tested. Add samples, or merge classes.",
        )
    if gaps := int(np.isnan(samples.values).sum()):
        yield info(
            "missing-values",
            f"{counted(gaps, 'missing value')} took the mean of each fold's training rows.",
        )
