"""Dates and times in their usual spellings."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from pcakit.arrays import Array
from pcakit.errors import InputError

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?( ?(z|utc|gmt|[-+]\d\d:?(\d\d)?))?"
_DAY = (
    r"\d{4}([-/.])\d{1,2}[-/.]\d{1,2}|\d{4}年\d{1,2}月\d{1,2}日|\d{1,2}[-/.]\d{1,2}[-/.](\d{4}|\d\d)"
    rf"|\d{{1,2}}[-. ]+{_MONTH}[- ,]+\d{{2,4}}|{_MONTH} \d{{1,2}},? \d{{4}}"
)
_TIME = re.compile(rf"({_DAY})([T ,]+{_CLOCK})?|{_CLOCK}", re.IGNORECASE)
_EITHER_ORDER = re.compile(r"\d{1,2}([-/.])\d{1,2}[-/.]\d")


def looks_like_time(cell: str) -> bool:
    return bool(_TIME.fullmatch(cell))


def as_seconds(cells: Array, day_first: bool | None, place: str) -> Array:
    """Seconds since 1970, and NaN for a cell that is no time.

    ``01/02/2024`` is read in the order that fits every cell or, failing that, makes the steps even.
    """
    codes, distinct = pd.factorize(cells)
    texts = pd.Series(distinct).str.replace(r"[年月]", "-", regex=True).str.replace("日", "")
    example = next((text for text in texts if looks_like_time(text)), "")
    order = _EITHER_ORDER.match(example)
    if not order or day_first is not None or order[1] == ".":
        return np.asarray(_parsed(texts, example, bool(order) and day_first is not False)[codes])
    readings = [_parsed(texts, example, first, strict=True)[codes] for first in (True, False)]
    gaps = [np.isnan(reading).sum() for reading in readings]
    if gaps[0] != gaps[1] or np.array_equal(readings[0], readings[1], equal_nan=True):
        return np.asarray(readings[np.argmin(gaps)])
    if all(np.all(np.diff(reading[np.isfinite(reading)]) >= 0) for reading in readings):
        return np.asarray(min(readings, key=lambda times: np.nanmax(times) - np.nanmin(times)))
    in_order = [times for times in readings if np.all(np.diff(times[np.isfinite(times)]) >= 0)]
    if not in_order:
        raise InputError(
            f"{place}: '{example}' could have the day or the month first. "
            "Give --day-first or --no-day-first."
        )
    return np.asarray(in_order[0])


def _parsed(texts: pd.Series, example: str, day_first: bool, strict: bool = False) -> Array:
    with warnings.catch_warnings(action="ignore"):
        form = guess_datetime_format(example, dayfirst=day_first)
        times = pd.to_datetime(
            texts, format=form or "mixed", dayfirst=day_first, errors="coerce", utc=True
        )
        # A spreadsheet drops the clock at midnight, and a logger the fraction on a whole second.
        odd = times.isna() & texts.map(looks_like_time)
        if strict:
            month = texts[odd].str.extract(r"(\d+)\D(\d+)")[int(day_first)].astype(float)
            odd &= (month <= 12).reindex(texts.index, fill_value=False)
        seconds = _since_1970(times)
        again = pd.to_datetime(
            texts[odd], format="mixed", dayfirst=day_first, errors="coerce", utc=True
        )
        seconds[odd.to_numpy()] = _since_1970(again)
    return seconds


def _since_1970(times: pd.Series) -> Array:
    return np.array((times - pd.Timestamp(0, tz="UTC")).dt.total_seconds(), float)
