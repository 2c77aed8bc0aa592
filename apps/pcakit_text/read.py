"""Documents from a folder of text files or a column of a table."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pcakit.arrays import Array
from pcakit.diagnostics.findings import Finding, counted, info, listed
from pcakit.errors import InputError
from pcakit.io.files import list_files
from pcakit.io.labels import unified
from pcakit.io.tables import Table
from pcakit.io.tables.containers import decoded
from pcakit.progress import track
from pcakit_text.app import CorpusOptions

MAX_FILE_BYTES = 50 * 2**20
PLAIN = re.compile(r"(\.(txt|text|md|rst|tex|log|eml|\d+))?", re.IGNORECASE)


@dataclass(frozen=True)
class Documents:
    """``labels`` are empty text where there are none."""

    ids: Array
    texts: list[str]
    labels: Array


def read_documents(
    source: Path, options: CorpusOptions, label: str | None
) -> tuple[Documents, list[Finding]]:
    if source.is_dir():
        return _from_folder(source, options.encoding)
    if source.is_file() and source.suffix.lower() == ".txt" and not options.text:
        lines = decoded(source, source.read_bytes(), options.encoding).splitlines()
        documents = Documents(
            np.arange(1, len(lines) + 1).astype(str), lines, np.full(len(lines), "")
        )
        return documents, [
            info(
                "columns", "Read each line as a document. For a table, name its column with --text."
            )
        ]
    return _from_table(options.read(source), options.text, label)


def _from_folder(folder: Path, encoding: str | None) -> tuple[Documents, list[Finding]]:
    texts, skipped = {}, []
    for name, path in track(list_files(folder).items(), "reading documents"):
        try:
            if not PLAIN.fullmatch(path.suffix) or path.stat().st_size > MAX_FILE_BYTES:
                raise InputError(name)
            texts[name] = decoded(path, path.read_bytes(), encoding)
        except InputError:
            skipped.append(name)
    if not texts:
        raise InputError(
            f"{folder} has no plain text files. Save the documents as .txt, or give a table."
        )
    labels = np.array([name.rpartition("/")[0] for name in texts])
    message = f"Skipped {counted(len(skipped), 'file')} that are not plain text of up to 50 MiB: {listed(skipped)}."
    return Documents(np.array(list(texts)), list(texts.values()), labels), [
        info("stray-files", message)
    ] * bool(skipped)


def _from_table(
    table: Table, text: str | None, label: str | None
) -> tuple[Documents, list[Finding]]:
    wordy = [column for column in table.columns if column.kind == "text"]
    if not text and not wordy:
        raise InputError(
            f"{table.path} has no column of text. Check the file, or name one with --text."
        )
    column = table.column(text) if text else max(wordy, key=lambda column: column.cells.nbytes)
    classes = table.column(label) if label else table.find("label", "category", "class", "topic")
    naming = table.find("id") or next(
        (one for one in table.identifiers() if one is not column), None
    )
    labels, findings = (
        unified(classes.labels())
        if classes and classes is not column
        else (np.full(table.rows, ""), [])
    )
    message = f"Read '{column.name}' as the text" + (
        f", and '{classes.name}' as the class." if classes else "."
    )
    documents = Documents(table.row_names(naming), column.text().tolist(), labels)
    return documents, [*table.findings, info("columns", message), *findings]
