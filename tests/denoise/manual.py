"""The inputs that docs/denoise.md names."""

import numpy as np
from portraits import save
from skimage.data import camera


def write_inputs(folder):
    clean = camera()[100:196, 200:296]
    save(folder / "clean/a.png", clean)
    save(
        folder / "noisy/a.png", np.random.default_rng(0).normal(clean, 10).clip(0, 255).astype("u1")
    )
