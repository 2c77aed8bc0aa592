"""Measuring time and memory, and printing tables in the form that docs/benchmarks.md has."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

# A child's peak memory starts at its parent's, so a small process does the launching.
_LAUNCHER = """
import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(usage.ru_maxrss)
sys.exit(bool(status))
"""


def seconds(work: Callable[[], object], rounds: int = 3) -> float:
    """The best wall time of several."""
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def process(*words: object) -> tuple[float, float]:
    """Wall seconds and peak resident MiB of `python WORDS`."""
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, *map(str, words)]
    start = time.perf_counter()
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True)
    return time.perf_counter() - start, int(done.stdout) / 1024


def run(app: str, *words: object, out: Path) -> tuple[dict[str, Any], str]:
    """The summary of a whole `pcakit APP run`, and its cost in words."""
    wall, peak = process("-m", "pcakit", app, "run", *words, "--out", out)
    return json.loads((out / "summary.json").read_bytes()), f"{wall:.1f} s, {peak:,.0f} MiB"


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def data_folder(name: str) -> Path | None:
    """DATA/name, where DATA is the script's argument. None, with a note, if it is not there."""
    folder = Path(sys.argv[1], name) if sys.argv[1:] else None
    if folder is None or not folder.exists():
        print(f"\n(No {name} in the data folder: its table is skipped.)")
        return None
    return folder
