"""What each dimension is about: the words and the document at either end."""

from dataclasses import dataclass

import numpy as np

from pcakit.arrays import Array
from pcakit_text.corpus import TextModel
from pcakit_text.terms import is_word

THEMES, WORDS = 12, 8
"""Dimensions, and words at each end, that a reader takes in at a glance."""
CANDIDATES = 40
"""Words from which those are picked, once parts of others are left out."""
LEAST_LOADING = 1e-3
"""A smaller one is within the solver's error."""
LONE = 0.3
"""Discounts a lone character, which gathers the loading of every word that it is part of."""


@dataclass(frozen=True)
class End:
    """One end of a dimension: its words, and its most typical document."""

    words: list[str]
    document: str


@dataclass(frozen=True)
class Theme:
    high: End
    low: End


def themes_of(model: TextModel) -> list[Theme]:
    terms = model.space.terms.tolist()
    readable = np.array([is_word(term) and any(map(str.isalpha, term)) for term in terms])
    emphasis = np.array([LONE if len(term) == 1 else 1 for term in terms])

    def end(loadings: Array, scores: Array) -> End:
        order = np.argsort(-loadings * emphasis, kind="stable")
        top = order[readable[order] & (loadings[order] > LEAST_LOADING)][:CANDIDATES]
        typical = np.argmax(scores)
        words = _without_parts([terms[number] for number in top])[:WORDS]
        return End(words, f"{model.ids[typical]}: {model.openings[typical]}")

    dimensions = zip(model.space.axes[:THEMES], model.vectors.T[:THEMES], strict=True)
    return [Theme(end(axis, scores), end(-axis, -scores)) for axis, scores in dimensions]


def _without_parts(words: list[str]) -> list[str]:
    """A lone character gives way to a pair that holds it, which is likelier to be a word."""
    paired = set("".join(word for word in words if len(word) == 2))
    return [word for word in words if word not in paired]
