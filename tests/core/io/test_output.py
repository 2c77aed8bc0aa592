from pathlib import Path

import pytest

from pcakit.errors import InputError
from pcakit.io.output import result_folder


def write(folder, files, stage="fit", source=None, then=lambda: None):
    with result_folder(folder) as out:
        out.begin(stage)
        if source:
            out.protect(source)
        for name, text in files.items():
            out.path(name).write_text(text)
        then()


def visible(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".pcakit" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_a_failed_run_leaves_the_last_good_result(tmp_path):
    write(tmp_path, {"a.csv": "old", "summary.json": "old"})
    with pytest.raises(ZeroDivisionError):
        write(tmp_path, {"a.csv": "new"}, then=lambda: 1 / 0)
    assert visible(tmp_path) == {"a.csv": "old", "summary.json": "old"}


@pytest.mark.parametrize("survived", range(5))
def test_a_run_killed_while_committing_never_passes_for_whole(tmp_path, monkeypatch, survived):
    names = ("summary.json", "a.csv", "b.csv")
    write(tmp_path, dict.fromkeys(names, "old"))
    renames, real = iter(range(survived)), Path.replace
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", lambda *paths: (next(renames), real(*paths)))
        with pytest.raises((StopIteration, RuntimeError)):
            write(tmp_path, dict.fromkeys(names, "new"))
    left = visible(tmp_path)
    assert "summary.json" not in left or left == dict.fromkeys(names, left["summary.json"])
    write(tmp_path, dict.fromkeys(names, "again"))
    assert visible(tmp_path) == dict.fromkeys(names, "again")


def test_our_stale_files_go_and_the_users_stay(tmp_path):
    write(tmp_path, {"images/a.png": "ours", "gone/b.png": "ours"})
    (tmp_path / "images/notes.txt").write_text("mine")
    write(tmp_path, {"c.csv": "ours"})
    assert visible(tmp_path) == {"images/notes.txt": "mine", "c.csv": "ours"}


def test_a_file_of_the_users_is_never_replaced(tmp_path):
    (tmp_path / "a.csv").write_text("mine")
    with pytest.raises(InputError, match="pcakit did not write it"):
        write(tmp_path, {"a.csv": "ours"})
    assert visible(tmp_path) == {"a.csv": "mine"}


@pytest.mark.parametrize("source", ["images/a.png", "images", "."])
def test_an_earlier_result_used_as_input_is_never_changed(tmp_path, source):
    write(tmp_path, {"images/a.png": "first"})
    with pytest.raises(InputError, match="another folder"):
        write(tmp_path, {"b.csv": "second"}, source=tmp_path / source)
    assert visible(tmp_path) == {"images/a.png": "first"}


def test_a_second_run_on_one_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="Another run"):
        write(tmp_path, {}, then=lambda: write(tmp_path, {}))
