from pcakit.io.csv import write_csv
from pcakit.io.files import change_stamp, list_files


def test_files_come_in_natural_order_without_litter_or_results(tmp_path):
    for name in ("s10/1", "s2/10", "s2/9", ".DS_Store", "s2/Thumbs.db", "out/.pcakit/x", "out/a"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "s2/loop").symlink_to(tmp_path)
    assert list(list_files(tmp_path)) == ["s2/9", "s2/10", "s10/1"]


def test_the_stamp_sees_deep_additions_edits_and_removals(tmp_path):
    deep = tmp_path / "a/b/c"
    deep.mkdir(parents=True)
    (deep / "one").write_text("1")
    stamps = [change_stamp(tmp_path)]
    for change in (
        (deep / "two").touch,
        lambda: (deep / "one").write_text("22"),
        (deep / "two").unlink,
    ):
        change()
        stamps.append(change_stamp(tmp_path))
    assert len(set(stamps)) == 4


def test_formulas_are_defused_and_numbers_are_not(tmp_path):
    cells = ["=1+1", "@SUM(A1)", "-2+3", "-5", "007", None]
    write_csv(tmp_path / "t.csv", {"=id": cells, "x": [-1.5] * 6})
    expected = ["'=id", "'=1+1", "'@SUM(A1)", "'-2+3", "-5", "007", ""]
    lines = (tmp_path / "t.csv").read_text().splitlines()
    assert [line.split(",")[0] for line in lines] == expected
    assert lines[1].endswith(",-1.5")


def test_text_beyond_ascii_is_marked_for_excel(tmp_path):
    write_csv(tmp_path / "t.csv", {"name": ["José"]})
    assert (tmp_path / "t.csv").read_bytes() == "name\nJosé\n".encode("utf-8-sig")
