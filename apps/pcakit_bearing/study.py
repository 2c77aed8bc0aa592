"""Everything that is worked out about a history, for the verdict and the report."""

from dataclasses import dataclass

import numpy as np

from pcakit.arrays import Array
from pcakit_bearing.assessment import CLEAR, CONFIRM, Assessment, assess
from pcakit_bearing.diagnosis import Diagnosis, diagnose
from pcakit_bearing.envelope import BANDS
from pcakit_bearing.features import spectrum_and_envelopes
from pcakit_bearing.health import Baseline
from pcakit_bearing.history import History, Setup
from pcakit_bearing.rig import Rig

WATERFALL_COLUMNS = 250


@dataclass(frozen=True)
class Trend:
    """Of the leading channel: PC1-PC2 ``path`` (n, 2), the ``waterfall`` (bands, columns) in dB over
    the baseline, and each band's share in ``drivers`` of the rise at the alarm, or at the end."""

    assessment: Assessment
    known_healthy: int
    rms: Array
    kurtosis: Array
    path: Array
    waterfall_at: Array
    waterfall: Array
    drivers: Array


@dataclass(frozen=True)
class EnvelopeView:
    frequencies: Array
    prominence: Array
    band: str


@dataclass(frozen=True)
class Study:
    setup: Setup
    names: list[str]
    last_spectrum: Array
    trend: Trend | None
    diagnosis: Diagnosis | None
    envelope: EnvelopeView | None = None


def study(history: History, baselines: list[Baseline | None], known_healthy: int) -> Study:
    features, trend = history.features, None
    if any(baselines):
        trend = _trend(
            history, baselines, assess(features, baselines, known_healthy), known_healthy
        )
    last = features.spectrum[np.flatnonzero(np.isfinite(features.rms[:, 0]))[-1]]
    return Study(
        history.setup,
        history.names,
        last,
        trend,
        diagnose(features, trend.assessment if trend else None),
    )


def _trend(
    history: History, baselines: list[Baseline | None], found: Assessment, known_healthy: int
) -> Trend:
    features, lead = history.features, found.lead
    baseline = baselines[lead] or next(filter(None, baselines))
    heard = np.flatnonzero(np.isfinite(found.health[:, lead]))
    spectra, detector = features.spectrum[heard, lead], baseline.spectrum
    path = np.full((len(history.names), 2), np.nan)
    path[heard] = detector.basis.project(spectra)[:, :2]
    start = (
        len(heard)
        if found.first_alarm is None
        else int(np.searchsorted(heard, found.first_alarm)) + 1
    )
    rises = detector.rises(spectra[max(start - CONFIRM, 0) : start + CLEAR]).sum(axis=0)
    shown = slice(None, None, -(-len(heard) // WATERFALL_COLUMNS) or 1)
    waterfall = (spectra - detector.basis.mean)[shown].T
    rms, kurtosis = features.rms[:, lead], features.kurtosis[:, lead]
    return Trend(
        found,
        known_healthy,
        rms,
        kurtosis,
        path,
        heard[shown] + 1,
        waterfall,
        rises / (rises.sum() or 1),
    )


def envelope_view(signal: Array, rig: Rig, band: int, highest: float) -> EnvelopeView:
    envelopes = spectrum_and_envelopes(np.asarray(signal, float), rig.sample_rate)[1]
    prominence, width = envelopes.prominence(highest)[band, 1:], rig.sample_rate / 2 / BANDS
    name = (
        "the whitened spectrum"
        if band == BANDS
        else f"{band * width:,.0f} to {(band + 1) * width:,.0f} Hz"
    )
    return EnvelopeView(
        np.arange(1, len(prominence) + 1) * envelopes.resolution, np.maximum(prominence, 0), name
    )
