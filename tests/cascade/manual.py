"""The inputs of the manual's worked example."""

import numpy as np
import pandas as pd


def study(rows=30, width=24, seed=0):
    """Two classes, of which the first has higher values of its first five genes."""
    labels = np.resize(["tumour", "normal", "normal"], rows)
    values = np.random.default_rng(seed).normal(size=(rows, width))
    values[labels == "tumour", :5] += 3
    frame = pd.DataFrame(values.round(3), columns=[f"gene{j}" for j in range(width)])
    frame.insert(0, "diagnosis", labels)
    frame.insert(0, "sample", [f"S{i:02}" for i in range(rows)])
    return frame


def write_inputs(folder):
    frame = study()
    frame.assign(patient=[f"P{i % 15}" for i in range(30)]).to_csv(
        folder / "study.csv", index=False
    )
    frame.drop(columns="diagnosis").set_index("sample").T.to_csv(folder / "genes.csv")
    frame[["sample", "diagnosis"]].to_csv(folder / "classes.csv", index=False)
    study(6, seed=1).drop(columns="diagnosis").to_csv(folder / "new.csv", index=False)
