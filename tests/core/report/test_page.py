import numpy as np
from sandbox import HOSTILE

from pcakit.report import Arrows, Axis, Bars, Chart, Picture, Pictures, Points, Rule, Section, Table
from pcakit.report.page import report_page
from pcakit.report.series import MAX_POINTS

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


def test_labels_of_close_arrows_part_and_a_rules_label_stays_inside(tmp_path, browse):
    arrows = Arrows("a", [0.5, 0.5], [0.5, 0.505], ["first", "second"])
    rule = Rule("a long label for a rule", x=0.99)
    chart = Chart("c", "", Axis("x", limits=(0, 1)), Axis("y"), [arrows], [rule])
    (tmp_path / "r.html").write_text(report_page("r", SUMMARY, [Section("s", [chart])]))
    page = browse(tmp_path / "r.html")
    boxes = "nodes => nodes.map(node => node.getBoundingClientRect().toJSON())"
    first, second = page.locator(".annotation-text").evaluate_all(boxes)
    assert abs(first["top"] - second["top"]) >= first["height"] - 0.5
    [label] = page.locator(".shape-label-text").evaluate_all(boxes)
    [frame] = page.locator(".nsewdrag").evaluate_all(boxes)
    assert label["right"] <= frame["right"]


def test_a_phone_shows_every_cell_and_keeps_arrows_long(tmp_path, browse):
    arrows = Arrows(
        "a", [1, -1], [0.1, 0.1], ["a_very_long_name_of_a_column", "and_of_another_one"]
    )
    table = Table("t", "", [f"measurement{n}" for n in range(8)], [range(8)])
    blocks = [Chart("c", "", Axis("x"), Axis("y"), [arrows]), table]
    (tmp_path / "r.html").write_text(report_page("r", SUMMARY, [Section("s", blocks)]))
    page = browse(tmp_path / "r.html", 390)
    edges = "nodes => nodes.map(node => node.getBoundingClientRect().right)"
    assert max(page.locator("td, .annotation-text").evaluate_all(edges)) <= 390
    assert page.locator(".js-line").first.bounding_box()["width"] > 100
