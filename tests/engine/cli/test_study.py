import shutil
from pathlib import Path

import pytest

from engine.study.study import Study
from tests.engine.cli.terminal import refused_without_torch, stet
from tests.engine.study.folders import study_in

STORED = Path(__file__).resolve().parents[1] / "study" / "study-version-1"


@pytest.fixture
def study(tmp_path, home):
    return study_in(tmp_path / "study")


def found(study, *arguments):
    done = stet(study.folder, "search", ".", *arguments)
    assert done.returncode == 0, done.stderr
    return [line.split("\t") for line in done.stdout.decode().splitlines()]


def test_search_passes_over_marks_case_and_accents_and_gives_each_hit_its_source(study):
    assert found(study, "MOVED LATER on") == [
        ["ana.vtt", "0:11", "Ana Reyes", "We moved, later on, to Hull."],
        ["ben.txt", "", "Ben", "we moved later on but i was born near the canal"],
    ]
    assert [hit[3] for hit in found(study, "canal dr okafors cafe")] == [
        "In Leeds, near the canal. Dr. Okafor's café was next door."
    ]
    assert [hit[0] for hit in found(study, "canal", "--speaker", "ben")] == ["ben.txt"]
    assert found(study, "grow up in leeds") == found(study, "anal") == []


def test_search_notices_a_change_and_names_what_it_cannot_read(study):
    assert len(found(study, "canal")) == 2
    (study.folder / "ben.txt").write_bytes(bytes(range(256)))
    done = stet(study.folder, "search", ".", "canal")
    assert (done.stdout.count(b"\n"), b"passed over ben.txt" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "cause"), [(("nowhere", "x"), "no such folder"), ((".", "?"), "no words")]
)
def test_a_search_that_makes_no_sense_is_refused(study, arguments, cause):
    assert cause in refused_without_torch(study.folder, "search", *arguments)


def test_the_terminal_follows_a_stored_study_unless_it_is_told_otherwise(tmp_path, home):
    folder = shutil.copytree(STORED, tmp_path / "study")

    def written(*arguments):
        return stet(folder, *arguments).stdout.decode().strip()

    assert Study(folder).language == "en"
    assert written("restore", "talk.txt").startswith("1. P1: We're going to use QuillSoft")
    assert written("convert", "talk.txt", "--no-study").startswith("Ana: we're gonna")
    assert written("names", "talk.txt") == ""


def test_no_project_or_key_with_real_names_goes_among_the_exports(study, tmp_path):
    study.exports.mkdir()
    for arguments in (
        ("convert", "ana.vtt", "-o", "Exports/a.stet"),
        ("names", "ana.vtt", "--key", "Exports/k.csv"),
    ):
        assert "real names" in refused_without_torch(study.folder, *arguments)
    (tmp_path / "other.txt").write_text("it rained")
    assert "only some inputs" in refused_without_torch(study.folder, "convert", "ana.vtt", "../other.txt")
