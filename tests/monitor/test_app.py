import io
import json
import os
import tracemalloc
from itertools import chain, cycle, islice
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from sandbox import pcakit, refusal, shell, succeed

from pcakit.app.runner import load_model
from pcakit.io.tables import Format
from pcakit_monitor.app import APP
from pcakit_monitor.watch import alarm_lines


def plant(rows=900):
    """Readings every ten minutes, with a pause of two days in which the level moves."""
    rng = np.random.default_rng(0)
    steps = np.where(np.arange(rows) == 700, 2880, 10)
    times = pd.Timestamp("2024-03-01") + pd.to_timedelta(steps.cumsum(), "min")
    values = rng.normal(size=(rows, 1)) + rng.normal(10, 0.3, (rows, 3))
    table = pd.DataFrame(values, times.rename("time"), ["flow", "température", "current"])
    table["level"] = rng.normal(0, 0.05, rows).cumsum() + (np.arange(rows) >= 700)
    table.iloc[800:850, 1] += 3
    return table.round(4)


def payments(accounts, each):
    """Account 7 spends six times as much in the last quarter."""
    rng, count = np.random.default_rng(1), accounts * each
    account = rng.integers(accounts, size=count)
    amount = rng.lognormal(rng.normal(3.5, 1, accounts)[account], 0.4)
    amount[(account == 7) & (np.arange(count) > 0.75 * count)] *= 6
    return pd.DataFrame({"account": account, "amount": amount.round(2)})


def run(folder, table, *options, index=True):
    table.to_csv(folder / "in.csv", index=index)
    return succeed("monitor", "run", folder / "in.csv", *options, out=folder / "out")


def watch(model, content):
    stdin = io.TextIOWrapper(io.BufferedReader(io.BytesIO(content)))
    with mock.patch("sys.stdin", stdin), mock.patch("sys.stdout", io.StringIO()) as printed:
        status, errors = pcakit("monitor", "watch", model)
    return [json.loads(line) for line in printed.getvalue().splitlines()], status, errors


def agreed_alarms(model, content, folder):
    (folder / "new.csv").write_bytes(content)
    scores = succeed("monitor", "apply", model, folder / "new.csv", out=folder / "applied")
    expected = scores.table("scores.csv").query("alarm")
    alarms, status, errors = watch(model, content)
    assert (status, errors) == (0, "")
    got = pd.DataFrame(alarms)
    assert (
        got[["row", "cause"]].to_numpy().tolist() == expected[["row", "cause"]].to_numpy().tolist()
    )
    np.testing.assert_allclose(got["score"], expected["score"], atol=6e-4)
    return got


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return run(tmp_path_factory.mktemp("plant"), plant()[:600]).folder


def test_an_episode_has_its_start_and_its_column_and_labels_score_it(tmp_path):
    table = plant().assign(state=["ok"] * 800 + ["leak"] * 50 + ["ok"] * 50, changepoint=0)
    results = run(tmp_path, table, "--label", "state")
    episode = results.table("episodes.csv").sort_values("alarms").iloc[-1]
    assert episode["start"] == str(table.index[800])
    assert episode["columns"].startswith("température")
    assert (results.summary["baseline"], results.summary["detected"]) == (640, 1)
    assert "Not sensors: time, state and changepoint" in results.findings["columns"]


def test_a_historian_export_runs_as_it_is_with_a_finding_for_each_oddity(tmp_path):
    table = plant().assign(valve=0).astype({"flow": object})
    table.iloc[[5, 650], 0] = "Bad"
    results = run(tmp_path, table[::-1], "--baseline", 600)
    expected = {"stray-text", "missing-values", "constant-columns", "time-gaps", "sorted-by-time"}
    assert expected <= set(results.findings)
    assert results.table("scores.csv")["alarm"][600:800].mean() < 0.05


def test_excel_day_numbers_are_times_with_pauses(tmp_path):
    table = plant()
    table.index = (table.index - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)
    results = run(tmp_path, table, "--baseline", 600)
    assert "time-gaps" in results.findings
    agreed_alarms(results.folder, table.to_csv().encode(), tmp_path)


def test_a_lost_correlation_is_a_change_of_structure(tmp_path):
    table = plant(2000)[900:]
    table.iloc[700:, 0] = table.iloc[700:, 0].to_numpy()[::-1]
    assert "structure-change" in run(tmp_path, table, "--baseline", 700).findings


def test_a_fault_at_the_start_asks_for_a_baseline(tmp_path):
    plant().assign(fault=[1] + [0] * 899).to_csv(tmp_path / "in.csv")
    assert "--baseline" in refusal("monitor", "run", tmp_path / "in.csv", out=tmp_path / "out")


def test_one_changed_account_in_a_thousand_is_named_without_a_flood(tmp_path):
    results = run(
        tmp_path, payments(1000, 100), "--by", "account", "--baseline", 65000, index=False
    )
    assert "account 7," in results.summary["verdict"]
    assert len(results.table("episodes.csv")) < 12


def test_accounts_go_on_from_their_history_in_apply_and_watch(tmp_path):
    table = payments(20, 160)
    results = run(tmp_path, table[:2400], "--by", "account", index=False)
    alarms = agreed_alarms(results.folder, table[2400:].to_csv(index=False).encode(), tmp_path)
    assert alarms["entity"].mode()[0] == "7"


@pytest.mark.parametrize(
    ("title", "encoding", "options"),
    [
        ("", "utf-8", {}),
        ("Plant 7\n\n", "utf-8-sig", {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y %H:%M"}),
        ("", "utf-8-sig", {"date_format": "%d/%m/%Y %H:%M", "lineterminator": "\r\n"}),
        ("", "utf-16", {"sep": "\t", "date_format": "%m/%d/%y %I:%M:%S %p"}),
        ("", "cp1252", {"decimal": ",", "date_format": "%d-%b-%Y %H:%M:%S"}),
        ("", "utf-8", {"sep": " ", "date_format": "%Y-%m-%dT%H:%M:%S+02:00"}),
        ("", "utf-8", {"date_format": "%H:%M"}),
    ],
)
def test_watch_gives_the_verdicts_of_apply(model, tmp_path, title, encoding, options):
    table = plant()[600:]
    table.iloc[[0, 20, 21], 0] = np.nan
    content = (title + table.to_csv(na_rep="Bad", **options)).encode(encoding)
    alarms = agreed_alarms(model, content, tmp_path).set_index("row")
    assert alarms["columns"][220][0] == "température"


def test_watch_skips_units_notes_and_repeated_headers_as_apply_does(model, tmp_path):
    header, *rows = plant()[600:].to_csv().splitlines()
    lines = [header, ",l/s,K,A,m", *rows[:150], "", "# restart", header, *rows[150:]]
    agreed_alarms(model, "\n".join(lines).encode(), tmp_path)


def test_watch_goes_on_after_a_damaged_line_and_refuses_other_columns(model):
    header, *rows = plant()[790:].to_csv().splitlines()
    alarms, _, errors = watch(model, "\n".join([header, "1,2", *rows]).encode())
    assert "Skipped '1,2'" in errors
    assert len(alarms) >= 50
    _, status, errors = watch(model, plant().drop(columns="level").to_csv().encode())
    assert status == 2
    assert "1 column that the model uses: level" in errors


def test_watch_reads_utf8_under_any_locale(model):
    text = plant()[790:].to_csv()
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = shell("pcakit-monitor", "watch", model, input=text, encoding="utf-8", env=env)
    assert list(map(json.loads, done.stdout.splitlines())) == watch(model, text.encode())[0]


def test_the_memory_of_watch_does_not_grow_with_rows(model):
    header, *rows = plant()[800:850].to_csv(index=False).splitlines()
    lines = chain([header], cycle(rows))
    alarms = alarm_lines(load_model(APP, model), lines, Format(), print)
    tracemalloc.start()
    sizes = [tracemalloc.get_traced_memory()[0] for _ in islice(alarms, 500, 1501, 1000)]
    tracemalloc.stop()
    assert sizes[1] - sizes[0] < 8000


MACHINES = pd.MultiIndex.from_product([["A", "B"], ["x", "y"]], names=["machine", "Tag"])


def long(table, tag="Tag"):
    named = table if table.columns.nlevels > 1 else table.rename_axis(columns=tag)
    return named.melt(value_name="Value", ignore_index=False)


def split_clock(table):
    day, clock = table.index.strftime("%d.%m.%Y"), table.index.strftime("%H:%M")
    return table.set_index([day.rename("Date"), clock.rename("Time")])


@pytest.mark.parametrize(
    ("export", "options"),
    [
        (long, ()),
        (long, ("--by", "Tag")),
        (lambda table: long(table, "Messstelle"), ()),
        (lambda table: long(table.set_axis([101, 102, 103, 104], axis=1), "sensor_id"), ()),
        (lambda table: long(table.set_axis(MACHINES, axis=1)), ()),
        (lambda table: table.assign(sensor="S1").rename(columns={"flow": "value"}), ()),
        (lambda table: table.rename(columns={"flow": "signal", "level": "PV"}), ()),
        (lambda table: split_clock(table)[::-1], ()),
        (lambda table: table.assign(total=table["flow"].cumsum()), ()),
        (lambda table: table.assign(fault="No fault"), ()),
    ],
    ids=[
        "long",
        "long by tag",
        "long in German",
        "numbered tags",
        "two machines",
        "wide, one sensor",
        "wide, a signal",
        "date and clock",
        "a meter",
        "labels in words",
    ],
)
def test_another_layout_of_the_readings_gives_the_same_scores(tmp_path, export, options):
    def scores(table, *options):
        fitted = run(tmp_path, table, "--baseline", 600, *options)
        applied = succeed(
            "monitor", "apply", fitted.folder, tmp_path / "in.csv", out=tmp_path / "a"
        )
        assert "faulty-baseline" not in fitted.findings
        return [results.table("scores.csv")["score"] for results in (fitted, applied)]

    np.testing.assert_allclose(scores(export(plant()), *options), scores(plant()))


def test_watch_joins_a_date_and_a_clock_as_apply_does(tmp_path):
    model = run(tmp_path, split_clock(plant()[:600])).folder
    agreed_alarms(model, split_clock(plant()[600:]).to_csv().encode(), tmp_path)


def test_a_fault_that_is_labelled_on_one_tag_counts_for_its_time(tmp_path):
    table = long(plant())
    during = table.index.isin(plant().index[800:850]) & (table["Tag"] == "température")
    results = run(tmp_path, table.assign(label=np.where(during, "No flow", "OK")))
    assert results.summary["baseline"] == 640


def test_a_level_that_only_falls_is_monitored(tmp_path):
    results = run(tmp_path, plant().assign(tank=-plant()["flow"].cumsum()))
    assert "Monitoring 5 columns" in results.findings["columns"]
