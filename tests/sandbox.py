"""Running pcakit's commands as a user does, and reading what they leave."""

import contextlib
import io
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pandas as pd

from pcakit.app.cli import main

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
HOSTILE = ["<script>alert(1)</script>", "=1+1", 'it\'s "{x}"', "$(touch pwned)", "张伟"]


@dataclass(frozen=True)
class Results:
    folder: Path

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_bytes())

    @property
    def findings(self):
        return {item["code"]: item["message"] for item in self.summary["findings"]}

    def table(self, name, **options):
        return pd.read_csv(self.folder / name, **options)


def pcakit(*words):
    """Run `pcakit WORDS` in this process. Returns its exit status and its standard error."""
    errors = io.StringIO()
    with mock.patch("sys.argv", ["pcakit", *map(str, words)]), contextlib.redirect_stderr(errors):
        try:
            main()
        except SystemExit as end:
            return end.code, errors.getvalue()
    return 0, errors.getvalue()


def succeed(*words, out):
    status, errors = pcakit(*words, "--out", out)
    assert status == 0, errors
    return Results(out)


def refusal(*words, out):
    status, errors = pcakit(*words, "--out", out)
    assert status == 2, errors
    return errors


def shell(name, *words, cwd=None, **options):
    """Run an installed command in a process of its own."""
    command = [BIN / name, *map(str, words)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)
