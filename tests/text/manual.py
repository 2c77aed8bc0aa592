"""Synthetic documents, and the inputs of the manual's worked example."""

import numpy as np
import pandas as pd

TOPICS = {
    "food": "bread butter cheese oven flour soup salt pepper onion recipe bake roast",
    "sport": "goal match team coach league striker referee season score pitch cup fans",
    "weather": "rain cloud storm wind snow frost sunny fog thunder forecast cold mild",
}


def simulated(count=60, seed=0):
    """Each document has six words of its topic, and ten that belong to none."""
    rng, labels = np.random.default_rng(seed), np.resize(list(TOPICS), count)
    fillers = [f"word{number}" for number in range(80)]
    texts = [
        " ".join([*rng.choice(TOPICS[label].split(), 6, replace=False), *rng.choice(fillers, 10)])
        for label in labels
    ]
    return pd.DataFrame({"id": [f"doc{n}" for n in range(count)], "label": labels, "text": texts})


def write_inputs(folder):
    for name, label, text in simulated().itertuples(index=False):
        (folder / "articles" / label).mkdir(parents=True, exist_ok=True)
        (folder / "articles" / label / f"{name}.txt").write_text(text)
    posts = simulated(seed=1).rename(columns={"text": "body", "label": "desk"})
    posts.to_csv(folder / "posts.csv", index=False)
