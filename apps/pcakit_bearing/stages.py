"""The app's stages: where files meet the method."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from pcakit.app.contract import Outcome, Prepared, Stages
from pcakit.app.settings import TableOptions
from pcakit.diagnostics.findings import Finding
from pcakit.errors import InputError
from pcakit.io.csv import write_csv
from pcakit.io.output import Output
from pcakit_bearing import report, simulation
from pcakit_bearing.app import BearingApplySettings, BearingSettings
from pcakit_bearing.assessment import MIN_BASELINE, fit_baselines
from pcakit_bearing.assessment import STAGES as STAGE_NAMES
from pcakit_bearing.formats import Snapshot
from pcakit_bearing.health import Baseline
from pcakit_bearing.history import (
    History,
    Setup,
    read_history,
    read_spectra,
    setup_for,
    typical_snapshot,
)
from pcakit_bearing.records import find_records, time_in
from pcakit_bearing.rig import Rig, defect_orders
from pcakit_bearing.study import Study, envelope_view, study
from pcakit_bearing.verdict import judge

BASELINE = 100
"""A count and not a share, so that more data leaves earlier verdicts as they were."""
ENOUGH = 120


@dataclass(frozen=True)
class BearingModel:
    setup: Setup
    baselines: list[Baseline | None]


def prepare(settings: BearingSettings) -> Prepared[History]:
    if spectra := _as_spectra(settings.input, settings):
        return Prepared(*spectra)
    records = find_records(settings.input, settings.read)
    typical = typical_snapshot(records)
    history, findings = read_history(
        records, setup_for(typical, _rig(settings, typical), settings.channel)
    )
    return Prepared(history, findings, credit="" if settings.input else simulation.CREDIT)


def _as_spectra(source: Path | None, options: TableOptions) -> tuple[History, list[Finding]] | None:
    is_table = source and source.is_file() and source.suffix.lower() not in (".npy", ".mat", ".wav")
    return read_spectra(options.read(source)) if source and is_table else None


def _rig(settings: BearingSettings, typical: Snapshot) -> Rig:
    rate, rpm = settings.sample_rate or typical.sample_rate, settings.rpm or typical.rpm
    if not rate:
        raise InputError(
            f"{settings.input} does not say how fast it was sampled. Give --sample-rate in Hz."
        )
    orders = None if settings.input else defect_orders(*simulation.GEOMETRY)
    if settings.rollers and settings.roller_diameter and settings.pitch_diameter:
        diameters = settings.roller_diameter, settings.pitch_diameter
        orders = defect_orders(settings.rollers, *diameters, settings.contact_angle)
    return Rig(rate, rpm, orders)


def fit(
    history: History, settings: BearingSettings, out: Output
) -> tuple[BearingModel, Outcome[Study]]:
    count = len(history.names)
    healthy = settings.baseline or (BASELINE if count >= ENOUGH else count // 2)
    if healthy > count:
        raise InputError(
            f"baseline is {healthy}, but {settings.input} has {count} snapshots. Lower it."
        )
    baselines = fit_baselines(history.features, healthy) if healthy >= MIN_BASELINE else []
    model = BearingModel(history.setup, baselines)
    return model, _conclude(history, model, healthy, [], settings.input, settings, out)


def apply(model: BearingModel, settings: BearingApplySettings, out: Output) -> Outcome[Study]:
    read = _as_spectra(settings.input, settings)
    if bool(read) == bool(model.setup.samples) or (
        read and not np.array_equal(read[0].setup.band_centres, model.setup.band_centres)
    ):
        kind = "raw signals" if model.setup.samples else "a table of spectra at other frequencies"
        raise InputError(
            f"{settings.input} is unlike the baseline, which was {kind}. Give the same kind."
        )
    history, findings = read or read_history(
        find_records(settings.input, settings.read), model.setup
    )
    return _conclude(history, model, 0, findings, settings.input, settings, out)


def _conclude(
    history: History,
    model: BearingModel,
    known_healthy: int,
    findings: list[Finding],
    source: Path | None,
    options: TableOptions,
    out: Output,
) -> Outcome[Study]:
    result, setup = study(history, model.baselines, known_healthy), history.setup
    if (found := result.diagnosis) and (lines := setup.rig.defect_frequencies) is not None:
        signal = find_records(source, options.read).load(found.snapshot).signal[: setup.samples]
        view = envelope_view(
            signal[:, setup.used[found.channel]], setup.rig, found.band, lines.max()
        )
        result = replace(result, envelope=view)
    write_csv(out.path("health.csv"), _health_table(history, model, result))
    return judge(history, result, findings)


def _health_table(history: History, model: BearingModel, result: Study) -> pd.DataFrame:
    names, features = history.names, history.features
    columns = {
        "snapshot": np.arange(1, len(names) + 1),
        "file": names,
        "time": list(map(time_in, names)),
    }
    table = pd.DataFrame(columns).assign(health=np.nan, alarm=False, stage="")
    if result.trend:
        found = result.trend.assessment
        stages = np.where(found.stopped, "stopped", STAGE_NAMES[found.stage.max(axis=1)])
        table = table.assign(health=found.overall, alarm=found.alarm.any(axis=1), stage=stages)
    table.loc[np.isnan(features.rms[:, 0]), "stage"] = "skipped"
    for channel, name in enumerate(history.setup.channels):
        if result.trend and (baseline := model.baselines[channel]):
            table[f"health {name}"] = found.health[:, channel]
            heard = np.isfinite(found.health[:, channel])
            table.loc[heard, [f"t2 {name}", f"spe {name}"]] = baseline.spectrum.classic(
                features.spectrum[heard, channel]
            )
        table[f"rms {name}"], table[f"kurtosis {name}"] = (
            features.rms[:, channel],
            features.kurtosis[:, channel],
        )
    return table


STAGES = Stages(
    data=History,
    model=BearingModel,
    result=Study,
    prepare=prepare,
    fit=fit,
    report=report.of_study,
    apply=apply,
    report_applied=report.of_study,
)
