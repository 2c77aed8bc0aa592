"""Numbers as they are written: decimal commas, grouped thousands, units, and signs for nothing."""

import re
import unicodedata
from collections.abc import Iterable

MISSING = frozenset(
    spelling
    for word in (
        "",
        "NA",
        "N/A",
        "#N/A",
        "NaN",
        "null",
        "<NA>",
        "n.a.",
        "#NV",
        "-",
        "--",
        "\u2013",
        "\u2014",
        "?",
        ".",
    )
    for spelling in (word, word.lower(), word.upper())
)

_DRESS = re.compile(
    r"(?P<open>\()?(?P<sign>[-+]?)[$€£¥]? ?"
    r"(?P<digits>[-+]?[\d.,][\d.,' ]*?(?:[eE][-+]?\d+)?)"
    r"(?P<trailing>-)?(?P<unit> ?[%$€£¥]| ?°[CF]?| [^\W\d_][^\s\d]{0,7})?(?(open)\))"
)
_GROUPED = {
    ".": re.compile(r"[-+]?(?:\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+)(?:\.\d*)?(?:[eE][-+]?\d+)?"),
    ",": re.compile(r"[-+]?(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d*)?(?:[eE][-+]?\d+)?"),
}


def parse(cell: str, decimal: str) -> tuple[float, str] | None:
    """A cell's value and its unit, which is usually empty. None if it is not a number."""
    text = unicodedata.normalize("NFKC", cell).replace("\u2212", "-").strip()
    if not (dress := _DRESS.fullmatch(text)) or not _GROUPED[decimal].fullmatch(dress["digits"]):
        return None
    bare = re.sub(r"[,' ]" if decimal == "." else r"[.' ]", "", dress["digits"]).replace(",", ".")
    try:
        value = float(bare)
    except ValueError:
        return None
    negative = dress["open"] or dress["trailing"] or dress["sign"] == "-"
    return -value if negative else value, (dress["unit"] or "").strip()


def is_number(cell: str) -> bool:
    return bool(parse(cell, ".") or parse(cell, ","))


def decimal_shown_by(cells: Iterable[str]) -> str | None:
    """The decimal mark that most cells prove, as ``1,5`` does and ``1,234`` does not."""
    marked = (cell for cell in cells if "." in cell or "," in cell)
    lead = sum(bool(parse(cell, ".")) - bool(parse(cell, ",")) for cell in marked)
    return None if lead == 0 else "." if lead > 0 else ","
