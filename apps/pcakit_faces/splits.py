"""Ways to hold faces out. Each yields a mask of the images to test on."""

from collections.abc import Iterator

import numpy as np

from pcakit.arrays import Array

FOLDS = 5


def held_out_images(people: Array, rng: np.random.Generator) -> Iterator[Array]:
    """Each image in turn, while its person stays enrolled. An only image is never held out."""
    _, codes, sizes = np.unique(people, return_inverse=True, return_counts=True)
    by_person = np.lexsort((rng.random(len(people)), codes))
    folds = np.empty(len(people), int)
    folds[by_person] = np.arange(len(people)) % FOLDS
    folds[sizes[codes] == 1] = -1
    return (folds == fold for fold in range(FOLDS) if fold in folds)


def held_out_people(people: Array, rng: np.random.Generator, folds: int = FOLDS) -> Iterator[Array]:
    """Each person in turn, with all their images, to play the stranger."""
    everyone = rng.permutation(np.unique(people))
    return (np.isin(people, group) for group in np.array_split(everyone, min(folds, len(everyone))))


def until(enough: int, masks: Iterator[Array]) -> list[Array]:
    """As many masks as it takes to hold out ``enough`` images, which bounds the cost of a test."""
    taken: list[Array] = []
    while sum(mask.sum() for mask in taken) < enough and (mask := next(masks, None)) is not None:
        taken.append(mask)
    return taken


def sample(people: Array, most: int, rng: np.random.Generator) -> Array:
    """Indices of at most ``most`` images, of as many people as leaves several images of each."""
    if len(people) <= most:
        return np.arange(len(people))
    everyone, sizes = np.unique(people, return_counts=True)
    each = max(most // len(everyone), FOLDS)
    order = np.lexsort((rng.random(len(sizes)), sizes == 1))  # people with an only image go last
    shots = (rng.permutation(np.flatnonzero(people == person))[:each] for person in everyone[order])
    return np.sort(np.concatenate(list(shots))[:most])
