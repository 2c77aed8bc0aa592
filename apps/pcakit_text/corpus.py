"""A collection once its words are counted, and the model that searches it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from pcakit.arrays import Array, Matrix
from pcakit.errors import InputError
from pcakit_text.read import Documents, Origin
from pcakit_text.space import Space
from pcakit_text.terms import count_terms, is_word

OPENING = 100
"""Characters of each document that are kept, to recognise it by."""
BLOCK = 2**24
"""Cosines held at once when many documents are matched: 64 MiB."""


@dataclass(frozen=True)
class Corpus:
    """``entries`` are the three CSR arrays of the counts."""

    ids: Array
    labels: Array
    openings: Array
    terms: Array
    entries: tuple[Array, Array, Array]
    origin: Origin

    @classmethod
    def of(cls, documents: Documents) -> Self:
        counts, terms = count_terms(documents.texts)
        entries = counts.data, counts.indices, counts.indptr
        return cls(
            documents.ids,
            documents.labels,
            openings(documents.texts),
            terms,
            entries,
            documents.origin,
        )

    @property
    def counts(self) -> Matrix:
        return sp.csr_array(self.entries, shape=(len(self.ids), len(self.terms)))

    @property
    def has_terms(self) -> Array:
        return np.asarray(np.diff(self.counts.indptr) > 0)


@dataclass(frozen=True)
class TextModel:
    space: Space
    ids: Array
    openings: Array
    vectors: Array
    origin: Origin

    @property
    def _filled(self) -> Array:
        return np.flatnonzero(self.vectors.any(axis=1))

    def search(self, query: str, top: int) -> list[tuple[float, str, str]]:
        """The cosine, id and opening of the nearest documents. Empty ones are never near."""
        if top < 1:
            raise InputError(f"--top is {top}. Give 1 or more.")
        counts = self.space.count([query])
        (vector,) = self.space.embed(counts)
        if not vector.any() or not any(map(is_word, self.space.terms[counts.indices])):
            raise InputError(
                f"No word of '{query[:60]}' is shared by the documents. Try other words."
            )
        scores = self.vectors @ vector
        order = np.argsort(-scores, kind="stable")
        best = order[np.isin(order, self._filled)][:top]
        return [(float(scores[i]), str(self.ids[i]), str(self.openings[i])) for i in best]

    def nearest(self, vectors: Array) -> tuple[Array, Array]:
        """The row of the document nearest to each vector, and their cosine."""
        filled = self._filled
        known = self.vectors[filled]
        blocks = np.array_split(vectors, len(vectors) * len(known) // BLOCK + 1)
        rows = filled[np.concatenate([(block @ known.T).argmax(axis=1) for block in blocks])]
        return rows, np.sum(vectors * self.vectors[rows], axis=1).clip(-1, 1)


def openings(texts: list[str]) -> Array:
    lines = (" ".join(text[: 4 * OPENING].split()) for text in texts)  # with room for white space
    return np.array([line[:OPENING] + "…" if len(line) > OPENING else line for line in lines], str)
