"""The Snakemake workflow, in a project made by `pcakit init`."""

import json
import os
import re

import pytest
import yaml
from portraits import orl, save, write_faces
from sandbox import ROOT, pcakit, shell
from sklearn.datasets import load_iris

from pcakit.app.contract import installed_apps
from pcakit.app.workflow import Plan


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "my project"
    assert pcakit("init", folder)[0] == 0
    return folder


def snakemake(project, *words, **runs):
    """Run with `runs` as the faces config, and with the environment's bin/ off PATH."""
    (project / "config/config.yaml").write_text(yaml.safe_dump({"faces": runs}))
    return shell("snakemake", *words, cwd=project, env=os.environ | {"PATH": "/usr/bin:/bin"})


def planned(project, **runs):
    done = snakemake(project, "faces", "--dry-run", **runs)
    assert done.returncode == 0, done.stderr
    return set(re.findall(r"rule (prepare|fit|report):", done.stdout + done.stderr))


def test_only_what_a_change_affects_is_rerun(project):
    photos = write_faces(project / "it's {a} $(touch pwned)")
    run = {"input": photos.name, "title": "{x} $(touch pwned) 张伟"}
    done = snakemake(project, "faces", **{"my staff": run})
    assert done.returncode == 0, done.stderr
    assert run["title"] in (project / "results/faces/my staff/report.html").read_text()
    assert "faces/my%20staff/report.html" in (project / "results/index.html").read_text()
    assert (project / "logs/faces/my staff/fit.log").read_text()
    assert not list(project.rglob("pwned"))

    assert snakemake(project, "faces", "--report", "all.html", **{"my staff": run}).returncode == 0
    assert "my staff" in (project / "all.html").read_text()

    assert planned(project, **{"my staff": run}) == set()
    assert planned(project, **{"my staff": run | {"title": "new"}}) == {"report"}
    assert planned(project, **{"my staff": run | {"components": 3}}) == {"fit", "report"}
    save(photos / "p1/0.png", orl()[1, 9, ::2, ::2])
    assert planned(project, **{"my staff": run}) == {"prepare", "fit", "report"}


def test_a_bad_run_is_named_and_leaves_the_others_finished(project):
    write_faces(project / "photos")
    runs = {"good": {"input": "photos", "components": 2}, "bad": {"input": "nowhere"}}
    done = snakemake(project, "faces", "--keep-going", **runs)
    assert done.returncode != 0
    assert "faces/bad failed: nowhere does not exist" in done.stderr
    assert "nowhere does not exist" in (project / "results/index.html").read_text()
    assert "nowhere does not exist" in (project / "logs/faces/bad/prepare.log").read_text()
    assert json.loads((project / "results/faces/good/summary.json").read_text())["components"] == 2
    assert re.findall(r'href="(faces[^"]*)"', (project / "results/index.html").read_text()) == [
        "faces/good/report.html"
    ]


def test_a_misspelt_key_is_named(project):
    done = snakemake(project, "faces", staff={"input": "photos", "componets": 5})
    assert done.returncode == 2
    assert "faces.staff.componets is not a setting. Did you mean 'components'?" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_users_config_replaces_the_example(project):
    (project / "mine.yaml").write_text("faces: {staff: {input: photos}}")
    done = shell("snakemake", "faces", "--dry-run", "--configfile", "mine.yaml", cwd=project)
    assert "results/faces/staff" in done.stdout + done.stderr
    assert "results/faces/example" not in done.stdout + done.stderr


def test_a_configfile_keeps_its_values_as_written(project):
    text = "table: {2024: {input: 007, title: no, components: 010}}"
    (project / "mine.yaml").write_text(text, encoding="utf-8-sig")
    done = shell("snakemake", "table", "-np", "--configfile", "mine.yaml", cwd=project)
    for words in ("results/table/2024", "--input=007", "--title=no", "--components=10"):
        assert words in done.stdout + done.stderr


def test_a_run_may_merge_the_settings_of_others(tmp_path):
    runs = "{a: &a {input: x, seed: 1}, b: &b {seed: 2, title: t}, c: {<<: [*a, *b], input: y}}"
    (tmp_path / "config.yaml").write_text(f"table: {runs}")
    merged = Plan(tmp_path / "config.yaml", {}).runs["table"]["c"]
    assert (merged.input.name, merged.seed, merged.title) == ("y", 1, "t")


def test_init_keeps_a_users_edits(project):
    (project / "config/config.yaml").write_text("# mine")
    assert pcakit("init", project)[0] == 2
    assert (project / "config/config.yaml").read_text() == "# mine"


def test_generated_files_are_current(tmp_path):
    assert shell("python", ROOT / "docs/generate.py", tmp_path).returncode == 0
    generated = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(generated) == 2
    for path in generated:
        assert path.read_text() == (ROOT / path.relative_to(tmp_path)).read_text(), (
            "run `make docs`"
        )


def test_another_workflow_can_import_ours_as_a_module(tmp_path):
    page = (ROOT / "docs/clusters.md").read_text()
    (tmp_path / "Snakefile").write_text(re.search(r"```snakemake\n(.*?)```", page, re.DOTALL)[1])
    load_iris(as_frame=True).data.to_csv(tmp_path / "raw.csv", index=False)
    done = shell("snakemake", "--cores", 1, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert (
        json.loads((tmp_path / "pca/results/table/sales/summary.json").read_text())["rows"] == 150
    )


def test_plain_snakemake_plans_every_example(project):
    done = shell("snakemake", "--dry-run", cwd=project)
    assert all(
        f"results/{app}/example/report.html" in done.stdout + done.stderr
        for app in installed_apps()
    )


def test_a_job_keeps_blas_and_numba_to_its_threads(project):
    spy = "import os; print('threads', os.environ['OPENBLAS_NUM_THREADS'], os.environ['NUMBA_NUM_THREADS'])"
    (project / "sitecustomize.py").write_text(f"import sys\nif '-P' in sys.orig_argv:\n    {spy}")
    target, limit = (
        "results/table/example/.pcakit/prepared.npz",
        ["--set-threads", "prepare=3", "--cores", 4],
    )
    done = shell(
        "snakemake", target, *limit, cwd=project, env=os.environ | {"PYTHONPATH": str(project)}
    )
    assert "threads 3 3" in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_config_saved_on_windows_gives_the_same_run(tmp_path, encoding):
    text = "---\nTable:\n\t2024:  # Größe für München\n\t\tInput: données\\a.csv\n"
    text += "\t\tScale: No\n\t\tsupplementary: 007\n"
    (tmp_path / "config.yaml").write_text(text, encoding=encoding, newline="\r\n")
    settings = Plan(tmp_path / "config.yaml", {}).runs["table"]["2024"]
    assert (settings.input.parts, settings.scale, settings.supplementary) == (
        ("données", "a.csv"),
        False,
        ("007",),
    )


def test_a_run_named_twice_is_refused(tmp_path, capsys):
    (tmp_path / "config.yaml").write_text("table:\n  a: {input: x}\n  a: {input: y}\n")
    with pytest.raises(SystemExit):
        Plan(tmp_path / "config.yaml", {})
    assert "line 3" in capsys.readouterr().err
