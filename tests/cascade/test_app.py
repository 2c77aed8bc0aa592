import json
import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sandbox import refusal, succeed

study = runpy.run_path(str(Path(__file__).with_name("manual.py")))["study"]
FRAME = study()
UNLABELLED = FRAME.drop(columns="diagnosis")


def rows(frame):
    return frame.to_csv(index=False)


def columns(frame):
    return frame.T.to_csv(header=False)


def run(folder, text, *options, shuffles=0, command=succeed):
    (folder / "in.csv").write_text(text)
    words = ["run", folder / "in.csv", "--permutations", shuffles, *options]
    return command("cascade", *words, out=folder / "out")


def assert_same_predictions(results, clean):
    found, expected = (r.table("predictions.csv").iloc[:, 1:] for r in (results, clean))
    pd.testing.assert_frame_equal(found, expected, atol=1e-5)
    assert results.summary["features"] == 24


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return run(tmp_path_factory.mktemp("clean"), rows(FRAME), shuffles=19)


def test_a_real_difference_is_found_with_its_features(clean):
    assert clean.summary["balanced_accuracy"] > 0.95
    assert clean.summary["p_value"] == pytest.approx(1 / 20)
    assert set(clean.table("features.csv")["feature"][:5]) == {f"gene{j}" for j in range(5)}
    assert "diagnosis" in clean.findings["label-chosen"]


def test_labels_unrelated_to_a_wide_table_score_at_chance(tmp_path):
    noise = study(60, 500).assign(diagnosis=np.repeat(["a", "b"], 30))
    results = run(tmp_path, rows(noise))
    assert results.summary["balanced_accuracy"] < 0.62
    assert "no-signal" in results.findings


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (columns(FRAME), []),
        (columns(FRAME.drop(columns="sample")), ["--label", "1", "--samples", "columns"]),
        (columns(FRAME.drop(columns="sample")), []),
        (
            columns(UNLABELLED.assign(kind=FRAME["diagnosis"])),
            ["--label=kind", "--samples=columns"],
        ),
        (
            columns(pd.concat([FRAME.iloc[:, :2].assign(no=range(30)), FRAME.iloc[:, 2:]], axis=1)),
            [],
        ),
        (FRAME.to_csv(sep=";", decimal=","), []),
    ],
    ids=["second row", "header", "named header", "last row", "sample numbers", "semicolons"],
)
def test_every_layout_gives_the_clean_result(tmp_path, clean, text, options):
    results = run(tmp_path, text, *options)
    assert_same_predictions(results, clean)
    assert not {"skipped-rows", "stray-text"} & set(results.findings)


@pytest.mark.parametrize("layout", [rows, columns])
def test_a_second_file_is_joined_by_id(tmp_path, clean, layout):
    (tmp_path / "key.csv").write_text(rows(FRAME.iloc[::-1, :2]))
    results = run(tmp_path, layout(UNLABELLED), "--labels", tmp_path / "key.csv")
    assert_same_predictions(results, clean)


def test_contradictory_labels_are_refused(tmp_path):
    (tmp_path / "key.csv").write_text(rows(FRAME.iloc[:, :2]) + "S00,normal\n")
    assert "S00" in run(
        tmp_path, rows(UNLABELLED), "--labels", tmp_path / "key.csv", command=refusal
    )


def test_stray_text_and_titles_are_named_when_samples_are_columns(tmp_path):
    frame = FRAME.astype(object)
    frame.loc[4, "gene9"] = "oops"
    findings = run(tmp_path, "My study\n" + columns(frame)).findings
    assert "'oops' in gene9, sample S04" in findings["stray-text"]
    assert findings["skipped-rows"].endswith(": My study.")


def test_replicates_are_suspected_and_group_removes_their_false_accuracy(tmp_path):
    subject = np.repeat(np.arange(30), 3)
    rng = np.random.default_rng(0)
    values = rng.normal(size=(30, 60))[subject] + rng.normal(0, 0.05, (90, 60))
    frame = pd.DataFrame(values).add_prefix("w")
    text = rows(frame.assign(label=subject % 2, oil=[f"oil{i}" for i in subject]))
    careless = run(tmp_path, text)
    assert careless.summary["balanced_accuracy"] > 0.9
    assert "oil" in careless.findings["possible-replicates"]
    careful = run(tmp_path, text, "--group", "oil")
    assert careful.summary["balanced_accuracy"] < 0.7
    assert "possible-replicates" not in careful.findings


def test_leaks_constants_gaps_and_a_class_of_one_are_reported(tmp_path):
    frame = FRAME.assign(flat=1.5)
    frame.loc[0, "diagnosis"], frame.loc[1, "gene7"] = "rare", np.nan
    results = run(tmp_path, rows(frame.assign(stage=pd.factorize(frame["diagnosis"])[0])))
    codes = {"label-leak", "constant-features", "missing-values", "small-classes"}
    assert codes <= set(results.findings)
    assert results.summary["recall"]["rare"] is None


@pytest.mark.parametrize("layout", [rows, columns])
def test_apply_matches_features_by_name_and_flags_a_strange_sample(tmp_path, clean, layout):
    new = study(12, seed=1)
    new.iloc[11, 2:] *= 30
    (tmp_path / "new.csv").write_text(layout(new[["sample", *new.columns[:1:-1]]]))
    results = succeed("cascade", "apply", clean.folder, tmp_path / "new.csv", out=tmp_path / "out")
    found = results.table("predictions.csv")
    assert found["predicted"][:11].tolist() == new["diagnosis"][:11].tolist()
    assert found["sample"][found["unlike_training"]].tolist() == ["S11"]


@pytest.mark.parametrize("layout", [rows, columns])
def test_apply_names_only_the_feature_that_is_absent(tmp_path, clean, layout):
    (tmp_path / "new.csv").write_text(layout(FRAME.drop(columns="gene0")))
    message = refusal("cascade", "apply", clean.folder, tmp_path / "new.csv", out=tmp_path / "out")
    assert ": gene0." in " ".join(message.split())


def test_four_samples_prove_nothing(tmp_path):
    assert "no-signal" in run(tmp_path, rows(FRAME[:4]), shuffles=99).findings


def test_the_lda_view_keeps_the_spread_of_each_class(tmp_path):
    wide = study(width=400)
    results = run(tmp_path, rows(wide), "--components", 29, "--shrinkage", 0.001)
    page = (results.folder / "report.html").read_text()
    chart = json.loads(re.search(r'<h3>LDA</h3>.*?json">(.*?)</script>', page, re.DOTALL)[1])[0]
    first, second = (np.array(trace["x"]) for trace in chart["data"])
    assert first.std() > abs(first.mean() - second.mean()) / 20


def test_one_group_of_two_classes_does_not_blunt_the_permutation_test(tmp_path):
    frame = FRAME.assign(patient=[f"P{max(row, 1)}" for row in range(len(FRAME))])
    results = run(tmp_path, rows(frame), "--group", "patient", shuffles=39)
    assert results.summary["p_value"] == pytest.approx(1 / 40)


def test_a_measurement_is_refused_as_the_label(tmp_path):
    frame = UNLABELLED.assign(y=[1, 1, 2, 2, *range(13, 39)][::-1])
    assert "like a measurement" in run(tmp_path, rows(frame), command=refusal)
