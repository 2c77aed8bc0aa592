"""A collection once its words are counted, and the model that searches it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from pcakit.arrays import Array, Matrix
from pcakit.errors import InputError
from pcakit_text.read import Documents
from pcakit_text.space import Space
from pcakit_text.terms import count_terms

OPENING = 100
"""Characters of each document that are kept, to recognise it by."""


@dataclass(frozen=True)
class Corpus:
    """``entries`` are the three CSR arrays of the counts."""

    ids: Array
    labels: Array
    openings: Array
    terms: Array
    entries: tuple[Array, Array, Array]

    @classmethod
    def of(cls, documents: Documents) -> Self:
        counts, terms = count_terms(documents.texts)
        entries = counts.data, counts.indices, counts.indptr
        return cls(documents.ids, documents.labels, openings(documents.texts), terms, entries)

    @property
    def counts(self) -> Matrix:
        return sp.csr_array(self.entries, shape=(len(self.ids), len(self.terms)))


@dataclass(frozen=True)
class TextModel:
    space: Space
    ids: Array
    openings: Array
    vectors: Array

    def search(self, query: str, top: int) -> list[tuple[float, str, str]]:
        (vector,) = self.space.embed(self.space.count([query]))
        if not vector.any():
            raise InputError(
                f"No word of '{query[:60]}' is shared by the documents. Try other words."
            )
        scores = self.vectors @ vector
        best = np.argsort(-scores, kind="stable")[: max(top, 0)]
        return [(float(scores[i]), str(self.ids[i]), str(self.openings[i])) for i in best]


def openings(texts: list[str]) -> Array:
    return np.array([" ".join(text[: 4 * OPENING].split())[:OPENING] for text in texts], str)
