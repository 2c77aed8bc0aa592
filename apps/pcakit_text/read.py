"""Documents from a folder of text files or a column of a table."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pcakit.arrays import Array
from pcakit.diagnostics.findings import Finding, counted, info, listed, warning
from pcakit.errors import InputError
from pcakit.io.files import list_files
from pcakit.io.labels import unified
from pcakit.io.tables import Table
from pcakit.io.tables.column import Column
from pcakit.io.text import text_of
from pcakit.progress import track
from pcakit_text.app import CorpusOptions

MAX_FILE_MIB = 50
"""Several times the longest novel."""
MAX_ID_LENGTH = 200
"""A column with a longer cell is prose, and names no rows unless it is called `id`."""
PLAIN = re.compile(r"(\.(txt|text|md|rst|tex|log|eml|\d+))?", re.IGNORECASE)
"""The suffixes of plain text files, which may have none."""
MARKED_UP = (".md", ".rst", ".tex", ".eml")
"""Files that are one document, never a list of them."""


@dataclass(frozen=True)
class Origin:
    """What a document was: a whole file, a cell of a table's ``column``, or else a line."""

    whole_files: bool = False
    column: str | None = None


@dataclass(frozen=True)
class Documents:
    """``labels`` are empty text where there are none."""

    ids: Array
    texts: list[str]
    labels: Array
    origin: Origin


def read_documents(
    source: Path, options: CorpusOptions, label: str | None, fitted: Origin
) -> tuple[Documents, list[Finding]]:
    """Where a file could be read in several ways, it is read as the ``fitted`` documents were."""
    if source.is_dir():
        if options.text or label:
            raise InputError(
                f"{source} is a folder, whose subfolders are its classes. "
                "Leave out --text and --label, or give a table."
            )
        return _from_folder(source, options.encoding)
    suffix = source.suffix.lower()
    if source.is_file() and suffix and PLAIN.fullmatch(suffix) and not (options.text or label):
        whole = fitted.whole_files or suffix in MARKED_UP
        return (_from_file if whole else _from_lines)(source, options.encoding)
    table = options.read(source)
    known = fitted.column if fitted.column and table.find(fitted.column) else None
    return _from_table(table, options.text or known, label)


def _from_file(path: Path, encoding: str | None) -> tuple[Documents, list[Finding]]:
    text, findings = _plain_text(path, encoding)
    return Documents(np.array([path.name]), [text], np.array([""]), Origin(True)), findings


def _from_lines(path: Path, encoding: str | None) -> tuple[Documents, list[Finding]]:
    text, findings = text_of(path, path.read_bytes(), encoding)
    lines = re.split(r"\r\n?|\n", text.rstrip())  # splitlines would also break at form feeds
    numbers = np.arange(1, len(lines) + 1).astype(str)
    message = "Read each line as a document. For a table, name its column with --text."
    documents = Documents(numbers, lines, np.full(len(lines), ""), Origin())
    return documents, [*findings, info("columns", message)]


def _from_folder(folder: Path, encoding: str | None) -> tuple[Documents, list[Finding]]:
    texts, skipped, guessed = {}, [], []
    for name, path in track(list_files(folder).items(), "reading documents"):
        try:
            texts[name], doubts = _plain_text(path, encoding)
        except InputError:
            skipped.append(name)
            continue
        if doubts:
            guessed.append(name)
    if not texts:
        raise InputError(
            f"{folder} has no plain text files in {encoding or 'a usual encoding'}. "
            "Save the documents as .txt, or name a table's own file."
        )
    labels = np.array([name.rpartition("/")[0] for name in texts])
    documents = Documents(np.array(list(texts)), list(texts.values()), labels, Origin(True))
    return documents, _file_findings(skipped, guessed)


def _plain_text(path: Path, encoding: str | None) -> tuple[str, list[Finding]]:
    if not PLAIN.fullmatch(path.suffix) or path.stat().st_size > MAX_FILE_MIB * 2**20:
        raise InputError(f"{path} is not a plain text document.")
    content = path.read_bytes()
    if not encoding and content.isascii() and b"\0" not in content:  # spares the slow detection
        return content.decode(), []
    return text_of(path, content, encoding)


def _file_findings(skipped: list[str], guessed: list[str]) -> list[Finding]:
    findings = []
    if skipped:
        message = (
            f"Skipped {counted(len(skipped), 'file')}: {listed(skipped)}. Only plain text of up to "
            f"{MAX_FILE_MIB} MiB is read. Save any that are documents as UTF-8 .txt."
        )
        findings.append(warning("stray-files", message))
    if guessed:
        message = (
            f"Not UTF-8, so the encoding was guessed: {listed(guessed)}. "
            "If terms look garbled, save the files as UTF-8."
        )
        findings.append(info("encoding", message))
    return findings


def _from_table(
    table: Table, text: str | None, label: str | None
) -> tuple[Documents, list[Finding]]:
    classes = table.column(label) if label else table.find("label", "category", "class", "topic")
    column = table.column(text) if text else _wordiest(table, classes)
    if classes is column:
        if label:
            raise InputError(f"--text and --label both name '{column.name}'. Change one.")
        classes = None
    if classes:
        labels, findings = unified(classes.labels())
        message = f"Read '{column.name}' as the text, and '{classes.name}' as the class."
    else:
        labels, findings = np.full(table.rows, ""), []
        message = f"Read '{column.name}' as the text."
    ids = table.row_names(_id_column(table, column, classes))
    findings = [*table.findings, info("columns", message), *findings, *_repeated(ids)]
    return Documents(ids, column.text().tolist(), labels, Origin(column=column.name)), findings


def _wordiest(table: Table, classes: Column | None) -> Column:
    wordy = [column for column in table.columns if column.kind == "text" and column is not classes]
    if not wordy:
        raise InputError(
            f"{table.path} has no column of text. Check the file, or name one with --text."
        )
    return max(wordy, key=lambda column: column.cells.nbytes)


def _id_column(table: Table, text: Column, classes: Column | None) -> Column | None:
    if named := table.find("id"):
        return named
    for column in table.identifiers():
        is_free = column is not text and column is not classes
        if is_free and max(map(len, column.text())) <= MAX_ID_LENGTH:
            return column
    return None


def _repeated(ids: Array) -> list[Finding]:
    names, sizes = np.unique(ids, return_counts=True)
    if np.all(sizes == 1):
        return []
    message = (
        f"Several documents have the same id: {listed(names[sizes > 1])}. All were kept, in "
        "their order. Make the ids distinct to tell them apart."
    )
    return [warning("repeated-ids", message)]
