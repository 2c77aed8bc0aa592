"""Every quality figure of the app, each from faces that the model under test never saw."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from skimage.metrics import structural_similarity
from skimage.restoration import inpaint_biharmonic

from pcakit.arrays import Array
from pcakit.estimators.discriminant import ClassScatter
from pcakit.linalg import decompose
from pcakit.progress import track
from pcakit_faces import splits
from pcakit_faces.eigenfaces import fit_face_space, most_eigenfaces
from pcakit_faces.frames import Shape, flat
from pcakit_faces.recognition import Described, enrol
from pcakit_faces.views import describe

RANKS = (1, 2, 3, 5, 10, 20, 35, 50, 75, 100, 150, 200, 300)
TEST_IMAGES = 600
"""Held-out faces after which further folds are skipped: accuracy is then known to a point or two."""
REBUILT_IMAGES = 100
SHOWN = 4
BASELINE_RANK = 50
"""The usual choice for eigenfaces, fixed beforehand so that the baseline is not tuned on the test."""
FISHER_RIDGE = 1e-3
ROUNDING_VARIANCE = 1 / 12 / 255**2
"""Of a pixel from 0 to 1 that is stored in 8 bits."""


@dataclass(frozen=True)
class Rebuilding:
    """Mean ``psnr`` and ``ssim`` at each of ``ranks``, and a few faces ``rebuilt`` at each."""

    tested: int
    ranks: Array
    psnr: Array
    ssim: Array
    shown: Array
    rebuilt: Array
    hidden: Array
    restored: Array
    restoration_psnr: dict[str, float]


@dataclass(frozen=True)
class Naming:
    """For each ``tested`` image, the ``nearest`` enrolled one and its score, beside baselines."""

    tested: Array
    nearest: Array
    scores: Array
    accuracy: float
    ranks: Array
    eigenfaces: Array
    fisherfaces: Array


@dataclass(frozen=True)
class Strangers:
    """Scores less the threshold, of enrolled people and of people kept out of the gallery."""

    enrolled_margins: Array
    stranger_margins: Array
    named: float
    accepted: float


def psnr(truth: Array, guess: Array) -> Array:
    """Of each image, in dB, capped at the 8-bit rounding error."""
    squared_error = (flat(truth - guess) ** 2).mean(axis=1)
    return np.asarray(-10 * np.log10(np.maximum(squared_error, ROUNDING_VARIANCE)))


def eye_band(shape: Shape) -> Array:
    """Where the eyes lie in a typical crop."""
    height, width = shape
    hidden = np.zeros(shape, bool)
    rows = slice(int(0.375 * height), int(0.555 * height) + 1)
    columns = slice(int(0.11 * width), int(0.9 * width) + 1)
    hidden[rows, columns] = True
    return hidden


def assess_rebuilding(images: Array, kept: int, rng: np.random.Generator) -> Rebuilding:
    """Fit on four fifths of the faces, then rebuild and restore the rest."""
    tested = min(ceil(len(images) / 5), REBUILT_IMAGES)
    test, train = np.split(rng.permutation(len(images)), [tested])
    known, unseen = images[train], images[test]
    ranks = np.unique(np.minimum([*RANKS, kept], most_eigenfaces(known)))
    space = fit_face_space(known, int(ranks[-1]), rng)
    rebuilt = np.stack([space.rebuild(unseen, rank) for rank in ranks])
    hidden = eye_band(space.shape)
    fills = {
        "pcakit": space.restore(unseen, hidden),
        "biharmonic inpainting": np.stack([inpaint_biharmonic(face, hidden) for face in unseen]),
        "the mean face": space.rebuild(unseen, 0),
    }
    return Rebuilding(
        tested=tested,
        ranks=ranks,
        psnr=np.array([psnr(unseen, faces).mean() for faces in rebuilt]),
        ssim=np.array([np.mean(list(map(_ssim, unseen, faces))) for faces in rebuilt]),
        shown=test[:SHOWN],
        rebuilt=rebuilt[:, :SHOWN],
        hidden=hidden,
        restored=fills["pcakit"][:SHOWN],
        restoration_psnr={
            name: float(psnr(unseen[:, hidden], faces[:, hidden]).mean())
            for name, faces in fills.items()
        },
    )


def _ssim(truth: Array, guess: Array) -> float:
    return float(structural_similarity(truth, guess, data_range=1))


def assess_naming(images: Array, faces: Described, rng: np.random.Generator) -> Naming | None:
    """Cross-validate the whole recogniser, its tuning included. None if nobody has two images."""
    people = faces.people
    folds = splits.until(TEST_IMAGES, splits.held_out_images(people, rng))
    if not folds:
        return None
    fewest_enrolled = min(np.sum(~test) for test in folds)
    most = min(fewest_enrolled - 1, faces.views["pixels"].shape[2])
    ranks = np.unique(np.clip(RANKS, 1, most))
    by_fold = []
    for test in track(folds, "testing recognition"):
        matches = enrol(faces[~test], None, rng).match(images[test])
        matched = np.flatnonzero(~test)[matches.nearest]
        hits = _baseline_hits(images, people, test, ranks)
        by_fold.append((np.flatnonzero(test), matched, matches.scores, hits))
    tested, nearest, scores, baselines = map(np.concatenate, zip(*by_fold, strict=True))
    accuracy = float(np.mean(people[tested] == people[nearest]))
    eigenfaces, fisherfaces = baselines.mean(axis=0).T
    return Naming(tested, nearest, scores, accuracy, ranks, eigenfaces, fisherfaces)


def _baseline_hits(images: Array, people: Array, test: Array, ranks: Array) -> Array:
    """Whether eigenfaces (Turk and Pentland, 1991) and Fisherfaces (Belhumeur et al., 1997) name
    each test image rightly, by nearest neighbour at each rank: (tests, ranks, 2)."""
    pixels = describe(images, "pixels")
    scores = decompose(pixels[~test], int(ranks[-1])).basis.project(pixels)
    hits = np.empty((test.sum(), len(ranks), 2), bool)
    for turn, rank in enumerate(ranks):
        eigen = scores[:, :rank]
        fisher = eigen @ ClassScatter.of(eigen[~test], people[~test]).discriminants(FISHER_RIDGE)
        for method, points in enumerate((eigen, fisher)):
            distances = (points[~test] ** 2).sum(axis=1) - 2 * points[test] @ points[~test].T
            hits[:, turn, method] = people[~test][distances.argmin(axis=1)] == people[test]
    return hits


def assess_strangers(
    images: Array, faces: Described, false_accept: float, rng: np.random.Generator
) -> Strangers | None:
    """Hide some people altogether and some images of the rest, then enrol and calibrate anew."""
    people = faces.people
    if len(np.unique(people)) < 3:
        return None
    image_folds = splits.held_out_images(people, rng) or [np.zeros(len(people), bool)]
    enrolled, strangers, named = [], [], []
    absences = splits.until(TEST_IMAGES, splits.held_out_people(people, rng))
    for turn, absent in enumerate(track(absences, "testing strangers")):
        probes = image_folds[turn % len(image_folds)] & ~absent
        test = probes | absent
        recogniser = enrol(faces[~test], false_accept, rng)
        matches = recogniser.match(images[test])
        margins = matches.scores - recogniser.threshold
        enrolled.append(margins[probes[test]])
        strangers.append(margins[absent[test]])
        named.append(((margins > 0) & (matches.people == people[test]))[probes[test]])
    known, unknown, hits = map(np.concatenate, (enrolled, strangers, named))
    return Strangers(
        known, unknown, float(hits.mean()) if hits.size else np.nan, float(np.mean(unknown > 0))
    )
