"""The Snakemake workflow, in a project made by `pcakit init`."""

import json
import os
import re

import pytest
import yaml
from portraits import orl, save, write_faces
from sandbox import ROOT, pcakit, shell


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
    assert "nowhere does not exist" in done.stderr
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
