import numpy as np
from sandbox import HOSTILE

from pcakit.report import Axis, Bars, Chart, Picture, Pictures, Points, Section, Table
from pcakit.report.charts import MAX_POINTS
from pcakit.report.page import report_page

SUMMARY = {"app": "a", "verdict": "", "headline": [], "findings": [], "credit": ""}
SUMMARY |= {"settings": {}, "inputs": {}, "versions": {}}


def test_users_text_is_shown_as_typed(tmp_path, browse):
    labels = [*HOSTILE, "<b>bold</b>", "007", "a &amp; b"]
    blocks = [
        Chart("c", "", Axis("x"), Axis(labels[0]), [Bars("b", labels, np.arange(len(labels)))]),
        Table("t", "", ["name"], [[label] for label in labels]),
        Pictures("p", "", [[Picture(np.zeros((2, 2)), label) for label in labels]]),
    ]
    (tmp_path / "r.html").write_text(report_page(labels[0], SUMMARY, [Section("s", blocks)]))
    page = browse(tmp_path / "r.html")
    for place in (".xtick text", "td", ".picture small"):
        assert page.locator(place).all_text_contents() == labels
    assert page.locator("h1").text_content() == page.locator(".ytitle").text_content() == labels[0]


def test_a_large_cloud_is_thinned_with_its_labels():
    x = np.arange(100_000)
    trace = Points("p", x, x, x).trace(0)
    assert MAX_POINTS / 2 < len(trace["x"]) <= MAX_POINTS
    assert trace["text"] == [str(value) for value in trace["x"]]
