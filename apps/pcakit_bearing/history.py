"""Streaming a history's snapshots into features, or taking those from a table of spectra."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcakit.arrays import Array
from pcakit.diagnostics.findings import Finding, counted, listed, warning
from pcakit.errors import InputError
from pcakit.io.tables import Table, as_matrix
from pcakit.io.tables.numerals import parse
from pcakit.progress import track
from pcakit_bearing.envelope import BANDS
from pcakit_bearing.features import (
    SPECTRAL_BANDS,
    Features,
    band_levels,
    describe,
    stack,
    unknown_like,
)
from pcakit_bearing.formats import MAX_CHANNELS, Snapshot
from pcakit_bearing.records import Records
from pcakit_bearing.rig import Rig

WHOLE = 0.9
"""A snapshot shorter than this share of the usual length is taken for truncated."""


@dataclass(frozen=True)
class Setup:
    """What every snapshot must be like: of ``width`` channels, of which ``used`` are ``channels``."""

    rig: Rig
    samples: int
    width: int
    used: tuple[int, ...]
    channels: tuple[str, ...]
    band_centres: Array
    own_rate: float | None = None
    """The sample rate that the files state, which --sample-rate may have overridden."""


@dataclass(frozen=True)
class History:
    """``features`` lead with (snapshots, channels), and are NaN where a file was skipped."""

    setup: Setup
    names: list[str]
    features: Features


def typical_snapshot(records: Records) -> Snapshot:
    """Judged by the first few that can be read, so that later files change nothing."""
    found, errors = [], []
    for index in range(len(records.names)):
        try:
            found.append(records.load(index))
        except InputError as error:
            errors.append(error)
        if len(found) == 5:
            break
    if not found:
        raise errors[0]
    shape = max(Counter(s.signal.shape for s in found).items(), key=lambda item: item[::-1])[0]
    return next(snapshot for snapshot in found if snapshot.signal.shape == shape)


def setup_for(typical: Snapshot, rig: Rig, wanted: Sequence[str]) -> Setup:
    names = typical.names
    places = {str(n + 1): n for n in range(len(names))} | {
        name.casefold(): n for n, name in enumerate(names)
    }
    if unknown := [name for name in wanted if name.casefold() not in places]:
        raise InputError(
            f"There is no channel {listed(unknown)}. Give --channel one of {listed(names)}."
        )
    used = tuple(sorted({places[name.casefold()] for name in wanted}) or range(len(names)))
    centres = (np.arange(SPECTRAL_BANDS) + 0.5) / SPECTRAL_BANDS * rig.sample_rate / 2
    return Setup(
        rig,
        len(typical.signal),
        len(names),
        used,
        tuple(names[n] for n in used),
        centres,
        typical.sample_rate,
    )


def read_history(records: Records, setup: Setup) -> tuple[History, list[Finding]]:
    described: dict[int, Features] = {}
    skipped = {}
    for index, name in enumerate(track(records.names, "reading snapshots")):
        try:
            signal = _conforming(records.load(index), setup, name)
        except InputError as error:
            skipped[name] = error
        else:
            described[index] = stack([describe(signal[:, n], setup.rig) for n in setup.used])
    if not described:
        raise next(iter(skipped.values()))
    unknown = unknown_like(next(iter(described.values())))
    features = stack([described.get(index, unknown) for index in range(len(records.names))])
    findings = list(records.findings)
    if skipped:
        message = (
            f"Skipped {counted(len(skipped), 'snapshot')} as truncated, unreadable or unlike the rest: "
            f"{listed(skipped)}. The others keep their numbers. Copy these again if you can."
        )
        findings.append(warning("skipped-snapshots", message))
    return History(setup, records.names, features), findings


def _conforming(snapshot: Snapshot, setup: Setup, name: str) -> Array:
    samples, width = snapshot.signal.shape
    if width != setup.width or samples < WHOLE * setup.samples:
        raise InputError(
            f"{name} has {samples:,} samples of {counted(width, 'channel')}, where {setup.samples:,} of "
            f"{setup.width} are expected. Record it as the baseline was."
        )
    if (
        snapshot.sample_rate
        and setup.own_rate
        and abs(snapshot.sample_rate / setup.own_rate - 1) > 0.01
    ):
        raise InputError(
            f"{name} is sampled at {snapshot.sample_rate:g} Hz, and not at {setup.own_rate:g} Hz."
        )
    return snapshot.signal[: setup.samples]


def read_spectra(table: Table) -> tuple[History, list[Finding]] | None:
    """A row a snapshot under a header of frequencies. Negative values mean dB, and others amplitude."""
    headed = {
        n[0]: c
        for c in table.columns
        if c.kind == "number" and (n := parse(c.name.replace(",", "."), "."))
    }
    if len(headed) <= MAX_CHANNELS:
        return None
    frequencies = np.array(sorted(headed))
    values, findings = as_matrix([headed[frequency] for frequency in frequencies])
    power = (10 ** (values / 10) if (values < 0).any() else values**2)[:, None, frequencies > 0]
    frequencies, count = frequencies[frequencies > 0], min(SPECTRAL_BANDS, power.shape[2])
    nothing = np.full(power.shape[:2], np.nan)
    features = Features(
        spectrum=band_levels(power, count),
        envelope=np.empty((len(power), 1, 0)),
        combs=np.empty((len(power), 1, 0, BANDS + 1)),
        rms=np.sqrt(power.sum(axis=2)),
        kurtosis=nothing,
        clipped=nothing,
    )
    centres = np.array([band.mean() for band in np.array_split(frequencies, count)])
    setup = Setup(Rig(2 * frequencies[-1], None, None), 0, 1, (0,), ("spectrum",), centres)
    naming = table.columns[0] if not any(table.columns[0] is c for c in headed.values()) else None
    return History(setup, table.row_names(naming).tolist(), features), table.findings + findings
