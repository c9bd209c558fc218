import json
import shutil
import weakref

import docx
import pytest

from engine.cli import evaluate
from engine.cli.running import open_engine
from engine.restore.catalogue import BASES
from engine.restore.manifest import roberta_manifest, write_manifest
from resources import resource
from tests.engine.cli.terminal import in_process, refused_without_torch
from tests.engine.formats.readers.corpora.test_meetings import saved, w

TALK = (
    "Ann Lee: Good morning, everyone. Thank you for coming. Did you have a good trip?\n\n"
    "Bo Chen: Yes, we did. We drove to London last week, and it rained all the way.\n\n"
    "Ann Lee: I'm sorry to hear that. Let's begin.\n"
)
MARKED = "so\tCOMMA\nwe\tO\nwent\tO\nhome\tPERIOD\n\nwhy\tO\nnot\tQUESTION\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "talk.txt").write_text(TALK)
    (tmp_path / "marked.tsv").write_text(MARKED)
    return tmp_path


def tables(printed):
    """For each heading, the cells after each class's name."""
    found = {}
    for part in printed.decode().strip().split("\n\n"):
        heading, _, *rows = part.splitlines()
        found[heading] = {row[:10].strip(): row[10:].split() for row in rows if ":" not in row}
    return found


def test_engines_are_measured_side_by_side_and_the_report_is_whole(folder):
    shutil.copytree(resource("engines", "gru"), folder / "mine")
    done = in_process(folder, *"evaluate talk.txt marked.tsv --engine gru --engine mine --report out".split())
    assert done.returncode == 0, done.stderr
    printed = tables(done.stdout)
    talk, marked = printed["talk, 35 words, restored by gru"], printed["marked, 6 words, restored by gru"]
    supports = {name: int(cells[-1]) for name, cells in talk.items()}
    assert supports == {"comma": 3, "period": 6, "question": 1, "all marks": 10, "capital": 8}
    assert float(talk["all marks"][-2]) > 25
    assert "capital" not in marked
    assert printed["all references, 41 words, restored by mine"]["all marks"][-1] == "13"
    assert b"Damerau-Levenshtein distance" in done.stdout

    own, copy = json.loads((folder / "out" / "figures.json").read_text())["references"][0]["engines"]
    marks = own["classes"]["all marks"]
    assert marks["f1"] == pytest.approx(float(talk["all marks"][-2]), abs=0.06)
    assert marks["intervals"]["f1"][0] <= marks["f1"] <= marks["intervals"]["f1"][1]
    assert copy["classes"]["all marks"]["intervals"]["f1_gain"] == [0, 0]
    assert [sum(row) for row in own["confusion"]["rows"]] == [25, 3, 6, 1]
    assert "| Class | Support | gru | mine |" in (folder / "out" / "figures.md").read_text()
    assert (folder / "out" / "marked.mine.confusion.png").read_bytes().startswith(b"\x89PNG")
    assert "morning" in docx.Document(folder / "out" / "talk.gru.errors.docx").paragraphs[-1].text
    assert len(list((folder / "out").glob("survey-*"))) == 2


def test_with_everything_stripped_spaces_are_scored_and_only_the_features_asked_for(folder):
    done = in_process(
        folder, *"evaluate talk.txt --strip-everything --keep-turns --features spaces,periods".split()
    )
    (rows,) = tables(done.stdout).values()
    assert {name: cells[-1] for name, cells in rows.items()} == {
        "space": "32",
        "period": "7",
        "all marks": "7",
    }
    assert float(rows["space"][-2]) > 80


def test_the_files_of_a_meeting_are_one_reference(tmp_path):
    first = saved(tmp_path, "XY1.A", w("Ready", 1, 2), w("?", 2, 2, 'punc="true"'))
    second = saved(tmp_path, "XY1.B", w("Yes", 3, 4), w(".", 4, 4, 'punc="true"'))
    rows = tables(in_process(tmp_path, "evaluate", first, second).stdout)["XY1, 2 words, restored by gru"]
    assert [rows[name][-1] for name in ("period", "question", "capital")] == ["1", "1", "2"]


def test_an_engine_is_gone_before_the_next_is_loaded(folder, monkeypatch):
    loaded, alive = [], []

    def watched(*arguments):
        alive.append(sum(engine() is not None for engine in loaded))
        loaded.append(weakref.ref(engine := open_engine(*arguments)))
        return engine

    monkeypatch.setattr(evaluate, "open_engine", watched)
    done = in_process(
        folder, "evaluate", "talk.txt", "--engine", "gru", "--engine", resource("engines", "gru")
    )
    assert (done.returncode, alive) == (0, [0, 0])
    assert b"restored by gru-2" in done.stdout


def test_every_engine_is_checked_before_the_first_runs(folder):
    done = in_process(folder, "evaluate", "talk.txt", "--engine", "gru", "--engine", "bset")
    assert (done.stdout, b"bset: no such engine" in done.stderr) == (b"", True)
    engines = []
    for number, base in enumerate(BASES):
        (engine := folder / str(number)).mkdir()
        write_manifest(engine, roberta_manifest(base, {}, {}))
        engines += ["--engine", engine]
    assert b"holds one model" in in_process(folder, "evaluate", "talk.txt", *engines, "--base", folder).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("talk.txt bare.txt", "bare.txt: it has no commas, periods or question marks"),
        ("talk.txt gone.txt", "gone.txt: there is no such file"),
        ("bare.jsonl.xz", "bare.jsonl.xz: not a corpus"),
        ("talk.txt --features disfluencies", "disfluencies can't be measured"),
        ("talk.txt --features paragraphs", "none of these can be measured"),
    ],
)
def test_what_cannot_be_measured_is_refused_before_an_engine_loads(folder, arguments, cause):
    for name in ("bare.txt", "bare.jsonl.xz"):
        (folder / name).write_text("so we went home")
    assert cause in refused_without_torch(folder, "evaluate", *arguments.split(), "--report", "out")
