"""``results/index.html``: every finished run, with its headline figures."""

import json
from pathlib import Path
from urllib.parse import quote

from pcakit.io.output import SEALS, write_text
from pcakit.report.page import index_page

_SIGNATURE = b'<meta name="generator" content="pcakit">'


def write_index(results: Path) -> None:
    """List the runs under ``results``. An index.html that is the user's own is left alone."""
    index = results / "index.html"
    if not results.is_dir() or (index.exists() and _SIGNATURE not in index.read_bytes()):
        return
    summary, report = SEALS
    runs = [
        {
            "app": folder.parent.name,
            "name": folder.name,
            "link": quote((folder / report).relative_to(results).as_posix()),
            "summary": json.loads((folder / summary).read_bytes()),
        }
        for folder in sorted(path.parent.parent for path in results.glob("*/*/.pcakit/ledger.json"))
        if all((folder / name).exists() for name in SEALS)
    ]
    write_text(index, index_page(runs))
