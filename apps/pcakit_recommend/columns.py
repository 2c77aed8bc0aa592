"""Which columns of a table hold the users, items, ratings and times."""

from pathlib import Path

import numpy as np

from pcakit.errors import InputError
from pcakit.io.tables import Column, Table
from pcakit_recommend.app import ListOptions


def _with_ids(words: str) -> list[str]:
    return [word + end for word in words.split() for end in ("id", "")]


_WHO = _with_ids("user customer visitor client account member reviewer session basket order")
_WHAT = _with_ids("item movie product article song track book artist film game")
NAMES = {
    "user": [*_WHO, "uid"],
    "item": [*_WHAT, "sku", "asin", "isbn", "stockcode", "iid"],
    "rating": ["rating", "stars", "score", "count", "plays", "quantity", "weight"],
    "time": ["timestamp", "time", "datetime", "date", "ts", "created_at"],
}
EPOCH_LIKE = 1e8
"""An unnamed column of numbers above this holds seconds since 1970, and not ratings."""


def open_log(path: Path, options: ListOptions) -> Table:
    """A first row of words passes for a header. It is data if one recurs as an id below it."""
    table = options.read(path)
    guessed = options.header is None and table.heading and not named_roles(table, options)
    if guessed and any(column.name in column.coded()[1] for column in table.columns[:2]):
        return options.model_copy(update={"header": False}).read(path)
    return table


def named_roles(table: Table, options: ListOptions) -> dict[str, Column]:
    """The roles that options give, and then those that usual names do."""
    roles = {role: table.column(name) for role in NAMES if (name := getattr(options, role))}
    if "user" in roles and roles["user"] is roles.get("item"):
        raise InputError(f"--user and --item name the same column of {table.path}. Change one.")
    for role, names in NAMES.items():
        spare = {column.name for column in spare_columns(table, roles)}
        for column in filter(None, map(table.find, names)):
            if column.name in spare:
                roles.setdefault(role, column)
    return roles


def spare_columns(table: Table, roles: dict[str, Column]) -> list[Column]:
    """Those with no role. A column that the header does not name holds row numbers."""
    taken = {column.name for column in roles.values()}
    return [c for c in table.columns if c.name not in taken and (c.named or not table.heading)]


def all_roles(table: Table, options: ListOptions) -> dict[str, Column]:
    """By option, then by name, then by place and content."""
    roles = named_roles(table, options)
    spare = spare_columns(table, roles)
    for role in ("user", "item"):
        if role not in roles and not spare:
            raise InputError(
                f"{table.path} has no column of {role}s. Check --separator, or give --{role}."
            )
        roles[role] = roles.get(role) or spare.pop(0)
    for column in spare:
        if column.kind == "date":
            roles.setdefault("time", column)
        elif column.kind == "number" and not column.named:
            is_time = np.nanmedian(column.numbers()) > EPOCH_LIKE
            roles.setdefault("time" if is_time else "rating", column)
    return {role: roles[role] for role in NAMES if role in roles}
