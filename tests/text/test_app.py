import numpy as np
import pandas as pd
import pytest
from sandbox import HOSTILE, pcakit, refusal, succeed
from text.manual import TOPICS, simulated, write_inputs

CHINESE = ["今天是个阴天", "今天是个晴天", "我喜欢吃苹果"]


def run(folder, table, *options):
    table.to_csv(folder / "in.csv", index=False)
    return succeed("text", "run", folder / "in.csv", *options, out=folder / "out")


def search(capsys, results, query):
    capsys.readouterr()
    assert pcakit("text", "search", results.folder, query)[0] in (0, None)
    return [line.split("\t")[1] for line in capsys.readouterr().out.splitlines()]


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    return run(tmp_path_factory.mktemp("text"), simulated(), "--components", 3)


def test_separate_topics_are_told_apart(fitted):
    assert fitted.summary["macro_f1"] > 0.95
    assert fitted.summary["macro_f1_unreduced"] > 0.95
    assert fitted.findings.keys() == {"columns"}


def test_random_labels_score_at_chance_even_when_every_document_has_a_copy(tmp_path):
    table = simulated(150).drop(columns="id")
    table["label"] = np.random.default_rng(1).permutation(table["label"])
    summary = run(tmp_path, pd.concat([table, table])).summary
    assert summary["duplicates"] == 150
    assert max(summary["macro_f1"], summary["macro_f1_unreduced"]) < 0.45


def test_search_finds_documents_of_the_topic_that_lack_the_word(fitted, capsys):
    found = simulated().set_index("id").loc[search(capsys, fitted, "referee")]
    assert found["label"].tolist() == ["sport"] * 10
    assert not found["text"].str.contains("referee").all()


def test_apply_repeats_the_vectors_and_matches_nothing_to_unknown_words(fitted, tmp_path):
    (tmp_path / "new.txt").write_text(simulated()["text"][4] + "\nzebra\x0cyak\n")
    results = succeed("text", "apply", fitted.folder, tmp_path / "new.txt", out=tmp_path / "out")
    new = results.table("documents.csv", keep_default_na=False)
    assert new["nearest"].tolist() == ["doc4", ""]
    assert new["d2"][0] == pytest.approx(fitted.table("documents.csv")["d2"][4], abs=1e-6)
    assert "1 document: 2." in results.findings["empty-documents"]


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
@pytest.mark.parametrize(("name", "header"), [("in.txt", []), ("in.csv", ["text"])])
def test_three_short_chinese_sentences_are_enough(tmp_path, capsys, name, header, encoding):
    (tmp_path / name).write_text("\n".join(header + CHINESE), encoding)
    results = succeed("text", "run", tmp_path / name, out=tmp_path / "out")
    assert search(capsys, results, "阴天") == ["1", "2", "3"]


def test_punctuation_is_neither_a_theme_nor_a_match(tmp_path):
    texts = [f"《{word}》: 电影 上映!" for word in ("英雄", "长城", "功夫")]
    texts += [f"{word}别墅 1000万 (图)" for word in ("朝阳", "海淀", "通州")]
    results = run(tmp_path, pd.DataFrame({"id": range(6), "text": texts}))
    shown = results.summary["verdict"].split("“")[1].split("”")[0].split(", ")
    assert all(word.isalpha() for word in shown)
    assert pcakit("text", "search", results.folder, "《量子》")[0] == 2


def test_empty_and_duplicate_documents_are_named_and_kept(tmp_path):
    table = simulated()
    table.loc[[3, 5, 9], "text"] = ["", "?!", table["text"][0]]
    results = run(tmp_path, table)
    assert "doc3 and doc5" in results.findings["empty-documents"]
    assert results.table("duplicates.csv")[["id", "like"]].values.tolist() == [["doc9", "doc0"]]
    assert results.table("documents.csv")["id"].tolist() == table["id"].tolist()


def test_identical_documents_have_one_dimension(tmp_path):
    summary = run(tmp_path, simulated(6).assign(text="the same words")).summary
    assert (summary["components"], summary["duplicates"]) == (1, 5)


def test_labels_that_cannot_be_scored_are_reported(tmp_path):
    table = simulated()
    table.loc[[0, 1], "label"] = ["", "lonely"]
    findings = run(tmp_path, table).findings
    assert "lonely" in findings["small-classes"]
    assert "1 document" in findings["missing-labels"]
    assert "labels-not-scored" in run(tmp_path, table.assign(label="all")).findings


def test_subfolders_are_classes_and_odd_files_are_named(tmp_path):
    write_inputs(tmp_path)
    folder = tmp_path / "articles"
    (folder / "scan.pdf").write_bytes(b"%PDF")
    (folder / "food/empty.txt").touch()
    (folder / "food/old.txt").write_text("the café serves soup and bread for £5", "cp1252")
    results = succeed("text", "run", folder, out=tmp_path / "out")
    assert set(results.table("documents.csv")["label"]) == set(TOPICS)
    assert "scan.pdf" in results.findings["stray-files"]
    assert "food/old.txt" in results.findings["encoding"]
    assert "food/empty.txt" in results.findings["empty-documents"]
    assert "subfolders" in refusal("text", "run", folder, "--label", "x", out=tmp_path / "out")


def test_users_text_stays_text(tmp_path):
    table = simulated(5).assign(id=HOSTILE, text=[f"{text} and more" for text in HOSTILE])
    results = run(tmp_path, table)
    assert HOSTILE[0] not in (results.folder / "report.html").read_text("utf-8")
    assert results.table("documents.csv")["id"][1] == "'=1+1"


@pytest.mark.parametrize(
    ("content", "reason"),
    [("a,b\n1,2\n3,4\n", "no column of text"), ("id,text\n1,red fox\n2,red hen\n", "at least 3")],
)
def test_a_table_without_enough_text_is_refused(tmp_path, content, reason):
    (tmp_path / "in.csv").write_text(content)
    assert reason in refusal("text", "run", tmp_path / "in.csv", out=tmp_path / "out")


def test_apply_reads_the_column_that_was_fitted(tmp_path):
    table = simulated().assign(body=simulated(seed=1)["text"][::-1].to_numpy() + " and so on")
    model = run(tmp_path, table, "--text", "text").folder
    placed = succeed("text", "apply", model, tmp_path / "in.csv", out=tmp_path / "new")
    assert placed.table("documents.csv")["nearest"].tolist() == table["id"].tolist()


@pytest.mark.parametrize("name", ["note.md", "note.txt"])
def test_one_file_is_one_document_to_a_model_of_files(tmp_path, name):
    write_inputs(tmp_path)
    model = succeed("text", "run", tmp_path / "articles", out=tmp_path / "out").folder
    (tmp_path / name).write_text("# Soup\n\nsalt, pepper\nonion, butter\n")
    placed = succeed("text", "apply", model, tmp_path / name, out=tmp_path / "new")
    [(given, nearest)] = placed.table("documents.csv")[["id", "nearest"]].to_numpy()
    assert (given, nearest[:5]) == (name, "food/")
