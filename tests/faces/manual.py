"""The inputs that docs/faces.md names."""

import numpy as np
from portraits import save, write_faces


def write_inputs(folder):
    write_faces(folder / "photos")
    write_faces(folder / "new-photos", [1, 20], [8])
    save(folder / "mask.png", np.arange(56)[:, None].repeat(46, axis=1) // 10 == 2)
