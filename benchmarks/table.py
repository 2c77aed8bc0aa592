"""The table app beside values from R, and its cost on long tables. Usage: table.py [DATA]"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from measure import data_folder, run, table

from pcakit import ProbabilisticPCA, RobustPCA
from pcakit.io.csv import write_csv

SIZES = (100_000, 1_000_000)


def off_factominer(folder: Path, out: Path) -> list[list[str]]:
    apart = ("--supplementary", "Rank", "--supplementary", "Points")
    run("table", folder / "decathlon.csv", "--components", 5, *apart, out=out)
    loadings, rows = pd.read_csv(out / "loadings.csv"), []
    for name in ("contrib", "cos2"):
        theirs = pd.read_csv(folder / f"decathlon.factominer-{name}.csv", index_col=0)
        off = np.abs(loadings.filter(like=name).to_numpy() - theirs.to_numpy()).max()
        rows.append([f"Decathlon, {name}", f"within {off:.0e}", "FactoMineR"])
    return rows


def octane(folder: Path) -> list[str]:
    flags = RobustPCA(2).fit(pd.read_csv(folder / "octane.csv").drop(columns="y")).outliers_
    found = ", ".join(map(str, np.flatnonzero(flags) + 1))
    return ["Octane, outliers", found, "rrcov: 25, 26, 36, 37, 38, 39"]


def metabolites(folder: Path) -> list[str]:
    holed = pd.read_csv(folder / "metabolites.csv", index_col=0).to_numpy()
    whole = pd.read_csv(folder / "metabolites.complete.csv", index_col=0).to_numpy()
    errors = (ProbabilisticPCA(5).fit(holed).impute(holed) - whole)[np.isnan(holed)]
    return ["Metabolites, RMSE of gaps", f"{np.sqrt(np.mean(errors**2)):.3f}", "pcaMethods: 0.158"]


def cost(rows: int, work: Path) -> list[object]:
    """Five factors in 50 columns, with a category and a gap in one cell of 200."""
    rng = np.random.default_rng(0)
    x = rng.normal(rng.normal(size=(rows, 5)) @ rng.normal(size=(5, 50))).round(3)
    x.flat[rng.integers(x.size, size=x.size // 200)] = np.nan
    frame = pd.DataFrame(x).add_prefix("x").assign(region=rng.choice(list("NESW"), rows))
    write_csv(work / "long.csv", frame)
    summary, spent = run("table", work / "long.csv", out=work / "long")
    return [f"{rows:,} x 50", summary["components"], spent]


def main(work: Path) -> None:
    if folder := data_folder("table"):
        rows = [*off_factominer(folder, work / "out"), octane(folder), metabolites(folder)]
        table(["Case", "pcakit", "Peer"], rows)
    table(["Whole run, simulated", "Components (of 5)", "Cost"], (cost(n, work) for n in SIZES))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
