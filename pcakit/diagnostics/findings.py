"""What an app tells the user about their data, and the phrases that those messages share."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Severity = Literal["warning", "info"]
"""A warning bears on whether to trust the result. An info records what was done to the data."""


@dataclass(frozen=True)
class Finding:
    """``code`` is stable, for programs. ``message`` gives the evidence and what to do."""

    code: str
    severity: Severity
    message: str


def warning(code: str, message: str) -> Finding:
    return Finding(code, "warning", message)


def info(code: str, message: str) -> Finding:
    return Finding(code, "info", message)


def worst_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: finding.severity != "warning"))


def counted(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun: ``1 image``, ``1,200 images``."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Iterable[object], most: int = 8) -> str:
    """The first few names, and a count of the rest: ``a, b and 3 more``."""
    words = [str(name) for name in names]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
