"""What the report shows of a collection, and that in words and figures."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pcakit.app.contract import Figure, Outcome
from pcakit.arrays import Array
from pcakit.diagnostics.findings import Finding, counted, listed, warning
from pcakit_text.corpus import Corpus, TextModel
from pcakit_text.duplicates import Duplicates
from pcakit_text.evaluation import Quality

THEMES = 12
MAPPED = 2500
SAME = 0.9999


@dataclass(frozen=True)
class End:
    """One end of a dimension: its terms, and the opening of its most typical document."""

    terms: list[str]
    document: str


@dataclass(frozen=True)
class Map:
    """Documents on dimensions 2 and 3. The first only says how ordinary a document's words are."""

    points: Array
    captions: Array
    groups: Array


@dataclass(frozen=True)
class Study:
    themes: list[tuple[End, End]]
    map: Map
    near: list[tuple[str, str, float]]
    quality: Quality | None


def map_of(vectors: Array, ids: Array, openings: Array, groups: Array) -> Map:
    shown = np.unique(np.linspace(0, len(ids) - 1, MAPPED).astype(int))
    captions = np.array([f"{ids[i]}: {openings[i][:60]}" for i in shown])
    return Map(np.pad(vectors[shown], ((0, 0), (0, 2)))[:, 1:3], captions, groups[shown])


def judge(
    corpus: Corpus, model: TextModel, duplicates: Duplicates, quality: Quality | None
) -> Outcome[Study]:
    space, count = model.space, len(corpus.ids)
    themes = [(_end(model, n, 1), _end(model, n, -1)) for n in range(min(THEMES, len(space.axes)))]
    near = [
        (
            f"{corpus.ids[a]}: {corpus.openings[a]}",
            f"{corpus.ids[b]}: {corpus.openings[b]}",
            float(duplicates.likeness[i]),
        )
        for i in np.argsort(duplicates.likeness, kind="stable")[:15]
        for a, b in [duplicates.pairs[i]]
    ]
    repeats = count - len(np.unique(duplicates.groups))
    verdict = f"{counted(count, 'document')} in {counted(len(space.axes), 'dimension')}."
    if len(themes) > 1:
        verdict += f" The main contrast sets {listed(themes[1][0].terms[:3])} against {listed(themes[1][1].terms[:3])}."
    headline = [
        Figure(f"{count:,}", "documents", f"{len(space.terms):,} terms"),
        Figure(f"{repeats:,}", "near or exact repeats"),
    ]
    figures: dict[str, Any] = {
        "documents": count,
        "terms": len(space.terms),
        "components": len(space.axes),
        "duplicates": repeats,
    }
    if quality:
        note = f"unreduced: {quality.unreduced:.3f}"
        headline.insert(
            0, Figure(f"{quality.f1[-1]:.3f}", f"macro-F1 at {quality.ranks[-1]} dimensions", note)
        )
        figures |= {"macro_f1": quality.f1[-1], "macro_f1_unreduced": quality.unreduced}
    findings = without_terms(corpus.ids, model.vectors)
    if repeats:
        exact = len(np.unique(duplicates.pairs[duplicates.likeness >= SAME, 1]))
        message = (
            f"{counted(repeats, 'document')} repeat another, {exact:,} of them exactly, and weigh double in the "
            "themes. Remove those in duplicates.csv that are copies. Cross-validation used one of each."
        )
        findings.append(warning("duplicate-documents", message))
    view = Study(
        themes, map_of(model.vectors, corpus.ids, corpus.openings, corpus.labels), near, quality
    )
    return Outcome(verdict, headline, figures, findings, view)


def without_terms(ids: Array, vectors: Array) -> list[Finding]:
    empty = ids[~vectors.any(axis=1)]
    message = f"Empty, or sharing no word with the rest, so their vectors are zero: {listed(empty)}. Check them."
    return [warning("empty-documents", message)] * bool(len(empty))


def _end(model: TextModel, dimension: int, sign: int) -> End:
    loadings = sign * model.space.axes[dimension]
    top = np.argsort(-loadings, kind="stable")[:8]
    terms = model.space.terms[top[loadings[top] > 1e-3]].tolist()
    return End(
        terms, str(model.openings[np.argmax(sign * model.vectors[:, dimension])]) if terms else ""
    )
