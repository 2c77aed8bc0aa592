"""The denoiser beside the bm3d package, if that is installed. Usage: denoise.py [DATA]"""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measure import data_folder, run, seconds, table
from skimage import data, io

from pcakit.arrays import Array
from pcakit.io.images import write_png
from pcakit_denoise import denoise


def psnr(clean: Array, image: Array) -> float:
    return float(10 * np.log10(255**2 / np.mean((image.clip(0, 255) - clean.astype(float)) ** 2)))


def set12(folder: Path, method: Callable[[Array, float], Array], sigma: int) -> str:
    images = [io.imread(path) for path in sorted(folder.iterdir())]
    noisy = [np.random.default_rng([sigma, i]).normal(x, sigma) for i, x in enumerate(images)]
    return f"{np.mean([psnr(x, method(y, sigma)) for x, y in zip(images, noisy, strict=True)]):.2f}"


def gains(pairs: dict[Path, Path]) -> list[str]:
    images = [(io.imread(clean), io.imread(noisy)) for noisy, clean in pairs.items()]
    gained = [psnr(clean, denoise(noisy)) - psnr(clean, noisy) for clean, noisy in images]
    return [str(len(gained)), f"{np.mean(gained):+.2f}", f"{min(gained):+.2f}"]


def main(work: Path) -> None:
    methods = {
        quality: partial(denoise, quality=quality) for quality in ("fast", "balanced", "best")
    }
    if find_spec("bm3d"):
        methods["the bm3d package"] = import_module("bm3d").bm3d
    photo = np.random.default_rng(0).normal(data.camera(), 25)
    rows = {name: [f"{seconds(partial(f, photo, 25), 2):.2f} s"] for name, f in methods.items()}
    columns = ["Method", "512 x 512 grey"]
    if folder := data_folder("denoise"):
        columns.append("Set12 PSNR at sigma 25")
        for name, method in methods.items():
            rows[name].append(set12(folder / "Set12", method, 25))
    table(columns, ([name, *cells] for name, cells in rows.items()))
    if folder:
        table(
            ["Sigma", "Set12, balanced"],
            ([s, set12(folder / "Set12", denoise, s)] for s in (15, 50)),
        )
        sets = {
            name: {
                p: p.with_name(p.name.replace("_real", "_mean"))
                for p in folder.glob(f"{name}/*_real.*")
            }
            for name in ("CC", "PolyU")
        }
        confocal = folder.glob("FMD/Confocal_gaussianpoisson/*")
        sets["Confocal"] = {path: folder / "FMD/Confocal" / path.name for path in confocal}
        columns = ["Real noise, no options", "Images", "Mean gain (dB)", "Least gain (dB)"]
        table(columns, ([name, *gains(pairs)] for name, pairs in sets.items()))
    costs = []
    for repeats in (2, 4):
        clean = np.tile(data.astronaut(), (5, repeats, 1))
        write_png(work / "large.png", np.random.default_rng(0).normal(clean, 10) / 255)
        size = f"{clean[..., 0].size / 1e6:.1f} megapixels"
        costs.append([size, run("denoise", work / "large.png", out=work / "out")[1]])
    table(["Whole run, RGB", "Cost"], costs)


with TemporaryDirectory() as scratch:
    main(Path(scratch))
