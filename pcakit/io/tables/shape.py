"""Finding the table in the first lines of a file: its separator, its header and its first row."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice, pairwise

from pcakit.io.tables.numerals import MISSING, is_number, parse

SEPARATORS = ("\t", ";", "|", "::", ",", " ")
"""In order of precedence: where a semicolon and a comma both fit, the comma is a decimal mark."""

HEAD_ROWS = 120
HEAD_CHARACTERS = 4_000_000
JUDGED_COLUMNS = 300
"""A wide table's header is judged by this many of its columns."""

Row = list[str]


@dataclass(frozen=True)
class Shape:
    """The data starts after ``lines`` lines. ``above`` holds the rows before it, but for ``names``."""

    width: int
    lines: int
    names: Row | None
    above: list[Row]


def normalised(text: str, separator: str) -> tuple[str, str]:
    """Text and a one-character separator: ``::`` and runs of spaces become tabs."""
    if separator == "::":
        return text.replace("::", "\t"), "\t"
    if separator != " ":
        return text, separator
    if '"' not in text:
        return "\n".join("\t".join(line.split()) for line in text.split("\n")), "\t"
    words = re.compile(r'"(?:[^"]|"")*"|\S+')
    return "\n".join("\t".join(words.findall(line)) for line in text.split("\n")), "\t"


def head_rows(text: str, separator: str) -> list[tuple[int, Row]]:
    """The first rows that hold anything, each with the number of lines before it."""
    head = text[:HEAD_CHARACTERS]
    csv.field_size_limit(max(csv.field_size_limit(), HEAD_CHARACTERS))
    reader = csv.reader(io.StringIO(head), delimiter=separator)
    rows, before = [], 0
    for row in islice(reader, HEAD_ROWS):
        cells = [cell.strip() for cell in row]
        if any(cells):
            rows.append((before, cells))
        before = reader.line_num
    return rows[:-1] if len(head) < len(text) and len(rows) > 1 else rows


def find_separator(text: str) -> str:
    """The one that splits the most rows into equally many cells. Prose is one column."""
    if declared := re.match(r"sep=(.)\n", text):
        return declared[1]
    head = "\n".join(text[:HEAD_CHARACTERS].split("\n", 4 * HEAD_ROWS)[: 4 * HEAD_ROWS])

    def fit(separator: str) -> float:
        rows = [row for _, row in head_rows(*normalised(head, separator))]
        width, count = Counter(map(len, rows[::-1])).most_common(1)[0] if rows else (0, 0)
        if separator == " " and not any(map(is_number, rows[-1] if rows else [])):
            return 0
        return count / len(rows) if width > 1 else 0

    fits = {separator: fit(separator) for separator in SEPARATORS[:-1] if separator in head}
    if max(fits.values(), default=0) < 0.5 or max(fits, key=fits.__getitem__) in ",\t":
        fits[" "] = fit(" ") * 0.85  # a date and its time are two words, but one cell
    best = max(fits.values(), default=0)
    return next((name for name, value in fits.items() if value >= 0.9 * best > 0.3), "\t")


def find_shape(numbered: list[tuple[int, Row]], header: bool | None) -> Shape:
    rows = [row for _, row in numbered]
    width = Counter(map(len, rows[::-1])).most_common(1)[0][0]
    body = [row for row in rows[len(rows) // 3 :] if len(row) == width] or rows[-1:]
    typical = sorted(map(_filled, body))[len(body) // 2]
    numeric = [
        j for j in range(min(width, JUDGED_COLUMNS)) if _holds_numbers([r[j] for r in body[-30:]])
    ]

    def fitted(row: Row) -> Row | None:
        """A row at the table's width, or None for a title. R leaves the first name out."""
        if _filled(row) < min(typical, max(2, typical / 2)) and not (row[0] == "" and all(row[1:])):
            return None
        if len(row) == width - 1:
            return [*row, ""] if not any(line[-1] for line in body) else ["", *row]
        return row[:width] if len(row) >= width and not any(row[width:]) else None

    def words(row: Row) -> int:
        return sum(row[j] not in MISSING and not is_number(row[j]) for j in numeric)

    wide = [fitted(row) for row in rows]
    first = next((i for i, row in enumerate(wide) if row and not _is_preface(rows, i, width)), 0)
    top, start = wide[first] or rows[first], first
    for i in range(first, len(rows)):  # the run of rows that cannot be data
        if (row := wide[i]) and not words(row):
            break
        if row and 2 * words(row) >= len(numeric):
            start = i + 1
    if header is False:
        start = first
    elif start == first and (
        header or len(rows[first]) != width or _is_header(top, rows[first + 1 :], numeric)
    ):
        start = first + 1
    candidates = [i for i in range(first, start) if wide[i]]
    chosen = max(candidates, key=lambda i: len(set(wide[i] or ()) - {""}), default=None)
    above = [row for i, row in enumerate(rows[:start]) if i != chosen]
    lines = numbered[start][0] if start < len(rows) else -1
    return Shape(width, lines, None if chosen is None else wide[chosen], above)


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _holds_numbers(cells: Row) -> bool:
    present = [cell for cell in cells if cell not in MISSING]
    return 2 * sum(map(is_number, present)) > len(present)


def _is_preface(rows: list[Row], i: int, width: int) -> bool:
    """A line such as ``Exported:,today``, which in a narrow table is nearly as wide as a header."""
    row = rows[i]
    fuller_follows = any(
        _filled(later) == width and not any(map(is_number, later)) for later in rows[i + 1 : i + 6]
    )
    labelled = row[0].endswith(":") or row[0].startswith(("#", "sep="))
    return (
        _filled(row) <= 2
        and fuller_follows
        and (labelled or (row[0] != "" and _filled(row) < width and len(row) == width))
    )


def _is_header(top: Row, below: list[Row], numeric: list[int]) -> bool:
    """For a first row that is not plainly words above numbers: wavenumbers, say, or all text."""
    below = [row for row in below if len(row) == len(top)]
    if (
        not below
        or top == [str(j) for j in range(len(top))]
        or (top[0] == "" and all(r[0] for r in below))
    ):
        return True
    if numeric[:1] == [0] and not is_number(top[0]) and top[0] not in MISSING:
        return True
    if len(numeric) >= 8 and _is_axis(top, numeric) and not _is_axis(below[0], numeric):
        return True
    verdicts = []
    for j in set(range(min(len(top), JUDGED_COLUMNS))) - set(numeric):
        cells = [row[j] for row in below]
        forms = Counter(map(_form, cells))
        if top[j] in cells:
            verdicts.append(False)
        elif "9" in (form := forms.most_common(1)[0][0]) and forms[form] > len(cells) / 2:
            verdicts.append(_form(top[j]) not in forms)
        elif len(set(cells)) <= min(10, len(cells) / 3):
            verdicts.append(True)
    return 2 * sum(verdicts) > len(verdicts) if verdicts else not numeric


def _is_axis(row: Row, numeric: list[int]) -> bool:
    values = [
        number[0] for j in numeric[1:] if (number := parse(row[j], ".") or parse(row[j], ","))
    ]
    return len({(a < b) - (a > b) for a, b in pairwise(values)}) == 1 and values[0] != values[1]


def _form(cell: str) -> str:
    """``S12-b`` has the form ``a9-a``."""
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", cell))
