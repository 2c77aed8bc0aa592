"""Temperature scaling of many classifiers at once, with every class weighing the same."""

import numpy as np
from scipy.special import log_softmax, softmax

from pcakit.arrays import Array
from pcakit_cascade.grid import UNSEEN

SHARPNESS = np.geomspace(0.03, 30, 16)
"""The spreads of logits that are tried: from a shrug to certainty."""
BARRED = -50
"""The logit of a class that a fold never saw: impossible, yet finite in single precision."""


def calibrated(logits: Array, truth: Array) -> tuple[Array, Array]:
    """For held-out ``logits`` (settings, n, C): each setting's best factor, and its Brier score.

    Targets are softened as by Platt (1999), so that a few rows that happen to separate cannot buy
    certainty.
    """
    count, seen = logits.shape[2], logits[0] > UNSEEN / 2
    weights, hits = 1 / np.bincount(truth)[truth], truth[:, None] == np.arange(count)
    doubt = 1 / (len(truth) + 2)
    targets = weights[:, None] * seen * np.where(hits, 1 - doubt, doubt / (count - 1))
    unit, spreads = _unit_spread(logits, seen)
    barred = np.where(seen, 0, BARRED).T[:, None].astype(np.float32)
    losses = [
        -np.einsum("csn,nc->s", log_softmax(np.float32(sharp) * unit + barred, axis=0), targets)
        for sharp in SHARPNESS
    ]
    sharpness = SHARPNESS[np.argmin(losses, axis=0)]
    misses = softmax(sharpness[:, None] * unit + barred, axis=0) - hits.T[:, None]
    return sharpness / spreads, np.einsum("csn,n->s", misses**2, weights)


def _unit_spread(logits: Array, seen: Array) -> tuple[Array, Array]:
    """Centred logits over their spreads, as (C, settings, n): a short last axis reduces slowly."""
    centred = np.where(seen, logits - np.mean(logits, axis=2, where=seen, keepdims=True), 0)
    spreads = np.sqrt(np.mean(centred**2, axis=(1, 2)))
    spreads[spreads == 0] = 1
    unit = (centred / spreads[:, None, None]).astype(np.float32)
    return unit.transpose(2, 0, 1).copy(), spreads
