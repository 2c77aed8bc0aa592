"""Which of the original features a cascade leans on."""

import numpy as np

from pcakit.arrays import Array
from pcakit_cascade.ensemble import Cascade


def feature_weights(cascade: Cascade, width: int) -> Array:
    """Each feature's share (width,) of the standardised weights, with every setting counting alike."""
    shares = np.zeros(width)
    for branch in cascade.branches:
        contrasts = branch.rules.weights - branch.rules.weights.mean(axis=2, keepdims=True)
        # The axes are orthonormal, so a rule's size is the same among scores as among features.
        contrasts /= np.linalg.norm(contrasts, axis=(1, 2), keepdims=True) + 1e-300
        axes = branch.view.basis.axes
        products = np.einsum("src,stc->rt", contrasts, contrasts, optimize=True)
        shares[branch.view.features] += np.einsum("rd,rd->d", products @ axes, axes)
    return np.asarray(np.maximum(shares, 0) / (shares.sum() or 1))
