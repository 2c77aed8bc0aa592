import numpy as np
import pandas as pd
import pytest
from sandbox import refusal, succeed
from sklearn.datasets import load_iris

from pcakit_table.interpretation import sentences

IRIS = pd.DataFrame(load_iris().data, columns=list("abcd"))
NOISE = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 20))).add_prefix("x")
EQUAL_PAIRS = 0.3 * NOISE.iloc[:, :8] + np.tile(NOISE.iloc[:, -4:], 2)


@pytest.fixture
def run(tmp_path):
    def run(table, *options, model=None, out="out"):
        table.to_csv(path := tmp_path / "in.csv", index=False)
        command = ("apply", model.folder) if model else ("run",)
        return succeed("table", *command, path, *options, out=tmp_path / out)

    return run


def with_cell(table, row, column, value):
    table = table.astype({column: object})
    table.loc[row, column] = value
    return table


def test_loadings_contributions_and_cos2_follow_from_the_correlation_matrix(run):
    variances, axes = (part[..., -1] for part in np.linalg.eigh(IRIS.corr()))
    results = run(IRIS)
    loadings = results.table("loadings.csv")
    np.testing.assert_allclose(loadings["contribution_PC1"], 100 * axes**2)
    np.testing.assert_allclose(loadings["cos2_PC1"], variances * axes**2)
    assert results.table("eigenvalues.csv")["eigenvalue"][0] == pytest.approx(variances)
    assert "c, d and a rise and fall together" in results.summary["meanings"][0]
    assert {finding["severity"] for finding in results.summary["findings"]} == {"info"}


@pytest.mark.parametrize(
    ("code", "table", "options"),
    [
        ("missing-values", with_cell(IRIS, 3, "a", None), ()),
        ("stray-text", with_cell(IRIS, 30, "a", "five"), ()),
        ("constant-columns", IRIS.assign(e=1), ()),
        ("duplicate-columns", IRIS.assign(e=IRIS.a * 2.54), ()),
        ("duplicate-rows", pd.concat([IRIS, IRIS[:40]]), ()),
        ("dominant-column", IRIS.assign(a=IRIS.a * 100), ("--no-scale",)),
        ("skewed-columns", np.exp(NOISE), ()),
        ("more-columns-than-rows", NOISE[:10], ()),
        ("no-structure", NOISE, ()),
        ("unstable-axes", EQUAL_PAIRS, ()),
        ("robust-fit", IRIS, ("--fit", "robust")),
    ],
)
def test_a_planted_fault_is_reported(run, code, table, options):
    assert code in run(table, *options).findings


def test_a_typing_error_moves_only_the_classical_fit(run):
    typo = with_cell(IRIS, 7, "c", 100)
    summary = run(typo).summary
    assert summary["outlier_rows"] == [8]
    assert summary["variance_ratio"][0] == pytest.approx(0.7296, abs=0.005)
    assert run(typo, "--fit", "classical").summary["variance_ratio"][0] < 0.6


def test_amounts_flags_and_rare_purchases_are_no_outliers_but_an_error_among_them_is(run):
    rng = np.random.default_rng(0)
    z = 0.7 * rng.normal(size=(1000, 1)) + 0.7 * rng.normal(size=(1000, 12))
    purchases = (z[:, 8:] > 1) * rng.lognormal(3, 1, (1000, 4))
    table = pd.DataFrame(np.c_[np.exp(1.3 * z[:, :4]), z[:, 4:8] > 1.5, purchases]).add_prefix("x")
    assert run(with_cell(table, 4, "x0", 1e6)).summary["outlier_rows"] == [5]


def test_the_logarithm_shapes_the_axes_and_gaps_are_filled_in_the_original_unit(run):
    results = run(with_cell(IRIS.assign(c=np.exp(IRIS.c)), 70, "c", None), "--log", "c")
    assert results.summary["variance_ratio"][0] == pytest.approx(0.7296, abs=0.002)
    assert np.log(results.table("filled.csv").c[70]) == pytest.approx(IRIS.c[70], abs=0.6)


def test_new_rows_change_no_earlier_flag(run):
    typo = with_cell(IRIS, 7, "c", 100)
    model = run(typo)
    more = run(pd.concat([typo, IRIS * 50])[list("dcba")], model=model, out="new")
    pd.testing.assert_frame_equal(more.table("scores.csv")[:150], model.table("scores.csv"))
    assert more.summary["outlier_rows"] == [8, *range(151, 301)]


def test_one_component_is_plotted_and_applied_to_a_single_named_row(run):
    table = IRIS.assign(kind="iris", name=[f"plant {n}" for n in range(150)])
    model = run(table, "--components", 1, "--supplementary", "name")
    assert "below the null" in (model.folder / "report.html").read_text()
    new = run(table[:1], model=model, out="new").table("scores.csv")
    pd.testing.assert_frame_equal(new, model.table("scores.csv")[:1])


def test_two_runs_give_the_same_eigenvalues(run):
    holed = IRIS.mask(NOISE.iloc[:150, :4].to_numpy() > 1.5)
    assert run(holed).table("eigenvalues.csv").equals(run(holed, out="b").table("eigenvalues.csv"))


def test_a_target_in_a_small_component_is_reported_as_lost(run):
    summary = (results := run(IRIS.assign(y=IRIS.c - 2.3 * IRIS.d), "--target", "y")).summary
    assert summary["prediction"]["quality"][-1] == pytest.approx(1)
    assert "signal-lost" in results.findings


def test_segments_classes_and_dates_follow_two_clear_groups(run):
    dates = pd.date_range("2020", periods=100)
    table = IRIS[:100].assign(kind=np.repeat(["p", "q"], 50), day=dates)
    options = ("--segments", 2, "--target", "kind", "--supplementary", "day", "--view", "kernel")
    results = run(table, *options, "--varimax")
    assert results.summary["prediction"]["quality"][-1] == 1
    assert sorted(results.table("segments.csv").iloc[2, 1:]) == pytest.approx([1.462, 4.26])
    assert abs(results.table("supplementary.csv", index_col=0).PC1["day"]) > 0.7


def test_too_many_components_are_refused(tmp_path):
    assert "at most 13" in refusal("table", "run", "--components", 14, out=tmp_path)


def test_log_tells_names_apart_by_letter_case(run):
    table = load_iris(as_frame=True).data.set_axis(["T", "t", "c", "d"], axis=1)
    assert run(table.assign(t=-table["t"]), "--log", "T").summary["columns"] == 4


def test_unrelated_columns_are_not_said_to_move_together():
    blends = np.array([[0.7, 0.6], [0.7, 0.6], [0.7, -0.6], [0.7, -0.6]])
    for words in sentences(np.array(list("abcd")), blends):
        assert words.startswith("A high score means higher a")


def test_sorting_by_a_column_of_whole_numbers_keeps_it(run):
    incomes = np.exp(NOISE["x0"] + 15).round().astype(int)
    table = NOISE.iloc[:, :4].assign(x0=incomes)
    ratios = [run(rows).summary["variance_ratio"] for rows in (table, table.sort_values("x0"))]
    np.testing.assert_allclose(*ratios)


def test_new_rows_in_another_unit_are_named(run):
    model = run(IRIS)
    assert "moved-columns" not in run(IRIS, model=model, out="same").findings
    assert (
        " in a. "
        in run(IRIS.assign(a=IRIS.a / 10), model=model, out="new").findings["moved-columns"]
    )


def test_doses_are_measurements_and_include_rescues_what_looks_like_ids(run):
    table = IRIS[:20].assign(dose=range(0, 400, 20), height=range(58, 78)).iloc[:, ::-1]
    assert "Ids: height. Numbers: dose" in run(table).findings["columns"]
    assert "Numbers: height, dose" in run(table, "--include", "height").findings["columns"]


def test_a_giants_gap_is_filled_within_the_values_seen(run):
    mass = np.exp(2 * NOISE["x0"])
    table = pd.DataFrame(
        {"mass": mass, "brain": mass**0.75, "size": mass**0.3, "sleep": 20 - mass**0.2}
    )
    table.loc[mass.nlargest(6).index, "sleep"] = np.nan
    filled = run(table, "--fit", "classical").table("filled.csv")["sleep"]
    assert filled.min() >= table["sleep"].min() - 1e-6
