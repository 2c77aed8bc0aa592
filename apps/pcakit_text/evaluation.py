"""How much of the labels k dimensions keep, on documents that the space never saw."""

from dataclasses import dataclass

import numpy as np

from pcakit.arrays import Array, Matrix
from pcakit.diagnostics.findings import Finding, counted, info, listed, warning
from pcakit.diagnostics.folds import held_out, stratified_folds
from pcakit.linalg.rows import sampled, unit_rows
from pcakit.progress import track
from pcakit_text.corpus import Corpus
from pcakit_text.space import NO_LENGTH, fit_space, weighted

RANKS = (2, 5, 10, 25, 50, 100, 200, 400)
FOLDS = 3
"""Each costs a decomposition, and every document is tested once however many there are."""
MAX_DOCUMENTS = 10_000
"""Enough to know macro-F1 to about 0.01."""
MAX_CLASSES = 100
"""Each costs a classifier at every rank of every fold."""
TOLERANCE = 0.03
"""Of the solver. A classifier needs the span of the axes, and not each axis exactly."""


@dataclass(frozen=True)
class Quality:
    """Macro-F1 at each of ``ranks``, with the ``unreduced`` weights, and of a guess by chance."""

    ranks: Array
    f1: Array
    unreduced: float
    chance: float


def cross_validate(
    corpus: Corpus, originals: Array, rank: int, rng: np.random.Generator
) -> tuple[Quality | None, list[Finding]]:
    """Only ``originals`` take part, so that no document is tested on its own copy."""
    if not np.any(corpus.labels != ""):
        return None, []
    rows, findings = _testable(corpus, originals, rng)
    counts, labels = corpus.counts[rows], corpus.labels[rows]
    classes = len(np.unique(labels))
    if not 2 <= classes <= MAX_CLASSES:
        message = (
            f"The labels were not scored. That needs 2 to {MAX_CLASSES} classes of at least "
            f"{FOLDS} distinct documents, and the data has {classes:,}. Check the labels."
        )
        return None, [info("labels-not-scored", message)]
    from sklearn.metrics import f1_score

    ranks = np.unique(np.minimum([*RANKS, rank], rank))
    guesses = np.empty((len(ranks) + 1, len(rows)), labels.dtype)
    for test in track(held_out(stratified_folds(labels, FOLDS, rng)), "cross-validating"):
        features = _features(counts, corpus.terms, test, ranks)
        guesses[:, test] = [_classify(one, labels, test) for one in features]
    *reduced, unreduced = (f1_score(labels, guess, average="macro") for guess in guesses)
    return Quality(ranks, np.array(reduced), float(unreduced), 1 / classes), findings


def _testable(
    corpus: Corpus, originals: Array, rng: np.random.Generator
) -> tuple[Array, list[Finding]]:
    """The rows to cross-validate, and findings on those that are left out."""
    findings = []
    if unlabelled := int(np.sum(corpus.labels == "")):
        message = f"Macro-F1 leaves out {counted(unlabelled, 'document')} with no label."
        findings.append(info("missing-labels", message))
    rows = originals[(corpus.labels[originals] != "") & corpus.has_terms[originals]]
    if len(rows) > MAX_DOCUMENTS:
        rows = sampled(rows, MAX_DOCUMENTS, rng)
        message = f"Macro-F1 comes from a random {MAX_DOCUMENTS:,} of the documents."
        findings.append(info("sampled", message))
    names, sizes = np.unique(corpus.labels[rows], return_counts=True)
    scored = names[sizes >= FOLDS]
    if len(rare := np.setdiff1d(corpus.labels, [*scored, ""])):
        message = (
            f"Macro-F1 leaves out classes with under {FOLDS} documents to test: {listed(rare)}. "
            "Merge them, or add documents."
        )
        findings.append(warning("small-classes", message))
    return rows[np.isin(corpus.labels[rows], scored)], findings


def _features(counts: Matrix, terms: Array, test: Array, ranks: Array) -> list[Matrix]:
    """All documents at each rank and then unreduced, in a space that never saw the ``test`` rows."""
    space, kept = fit_space(counts[~test], terms, int(ranks[-1]), seed=0, tolerance=TOLERANCE)
    known = counts[:, kept]
    vectors = space.embed(known)
    reduced = [unit_rows(vectors[:, :rank], NO_LENGTH) for rank in ranks]
    return [*reduced, weighted(known, space.weights)]


def _classify(features: Matrix, labels: Array, test: Array) -> Array:
    from sklearn.svm import LinearSVC

    # On unit rows the dual converges in a few passes. The tolerance is LIBLINEAR's own default.
    model = LinearSVC(dual=True, tol=0.1, random_state=0).fit(features[~test], labels[~test])
    return np.asarray(model.predict(features[test]))
