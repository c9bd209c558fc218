"""What a study lets into its exports, and what it takes out again."""

import os
import shutil
from pathlib import Path

import pytest

from engine.errors import StetError
from engine.formats.reading import read
from engine.study.export_record import Holding
from engine.study.export_watch import ExportWatch
from engine.study.exports import Exports
from engine.study.left_out import included_entries
from engine.study.settings import FORMAT, HIDES_NAMES, LANGUAGE
from engine.study.study import Study
from engine.transcript.document import Document
from engine.transcript.editing.names import TurnSpan, decide_name
from tests.engine.study.folders import brought_forward, entries_of, put, saved, study_in

IDA = "Ida Roth: we kept bees behind the mill\n\nInterviewer: and then\n\nIda Roth: then we sold them\n"
STORED = Path(__file__).parent / "exported-version-1"


@pytest.fixture
def study(tmp_path, home):
    study = study_in(tmp_path / "study")
    for name in ("ana.vtt", "ben.txt"):
        (study.folder / name).unlink()
    put(study, "Ida Roth.txt", IDA)
    study.lists.pseudonyms.write_text("Ida Roth = P1\n")
    study.settings.update({FORMAT: ".txt", HIDES_NAMES: True})
    return study


def exported(study):
    return {path.name: path.read_text() for path in study.exports.rglob("*") if path.is_file()}


def add_to_list(study, line):
    study.lists.pseudonyms.write_text(f"{study.lists.pseudonyms.read_text()}{line}\n")


def held(study):
    watch, entries = ExportWatch(Study(study.folder)), list(entries_of(study).values())
    return {project: row.holding for project, row in watch.recheck_held_rows(entries).items()}


@pytest.mark.parametrize(
    "lose",
    [
        lambda study: study.settings.path.unlink(),
        lambda study: study.settings.path.write_text('{"export.pseudonyms": "yes"}'),
        lambda study: study.settings.path.write_text(""),
        lambda study: study.lists.pseudonyms.unlink(),
        lambda study: [path.unlink() for path in study.data_folder.iterdir()],
        lambda study: shutil.rmtree(study.data_folder),
    ],
)
def test_with_its_settings_or_list_lost_a_study_exports_nothing(study, lose):
    brought_forward(study)
    before = exported(study)
    lose(study)
    put(study, "later.txt", IDA + "\nIda Roth: all of them")
    (opened := Study(study.folder, may_be_faulty=True)).initialise_if_new()
    for attempt in (opened.gate, study.gate, lambda: brought_forward(study)):
        with pytest.raises(StetError, match="Stet study"):
            attempt()
    assert exported(study) == before


def test_no_other_setting_brings_lost_settings_back_and_a_new_start_hides_names(study):
    study.settings.path.unlink()
    opened = Study(study.folder, may_be_faulty=True)
    with pytest.raises(StetError):
        opened.settings[LANGUAGE] = "en"
    opened.recreate_lost_files()
    brought_forward(study)
    assert [path.name for path in study.exports.iterdir()] == ["P1.docx"]


def test_with_settings_that_cannot_be_written_a_study_exports_nothing(study, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, _: path != study.settings.path)
    with pytest.raises(StetError, match="read-only"):
        brought_forward(study)
    assert exported(study) == {}


def test_undecided_names_hold_an_export_back_until_they_are_decided(study):
    study.settings[HIDES_NAMES] = False
    put(study, "Ida Roth.txt", IDA + "\nIda Roth: Then Mr Zielinski came.")
    brought_forward(study)
    study.settings[HIDES_NAMES] = True
    assert brought_forward(study)["Ida Roth"].is_held_back
    assert (exported(study), held(study)) == ({}, {"Ida Roth.stet": Holding.UNDECIDED})
    add_to_list(study, "Zielinski = Nowak")
    assert held(study) == {"Ida Roth.stet": Holding.DECIDED}
    brought_forward(study)
    assert ("Mr Nowak" in exported(study)["P1.txt"], held(study)) == (True, {})


def test_exporting_anyway_lasts_for_those_names_alone(study):
    put(study, "Ida Roth.txt", IDA + "\nIda Roth: Then Mr Zielinski came with Mrs Okonkwo.")
    add_to_list(study, "Okonkwo = Smith")
    brought_forward(study, anyway=True)
    add_to_list(study, "Someone Else = P9")
    brought_forward(study)
    assert "Mr Zielinski" in exported(study)["P1.txt"]
    study.lists.pseudonyms.write_text("Ida Roth = P1\n")
    assert brought_forward(study)["Ida Roth"].is_held_back
    assert exported(study) == {}


def test_a_file_with_a_name_that_is_now_listed_leaves_the_exports_and_no_work_is_lost(study):
    put(study, "Ida Roth.txt", IDA + "\nIda Roth: Then Mr Zielinski came.")
    brought_forward(study, anyway=True)
    for name, text in {"a/notes.md": "Ask Zielinski.", "Zielinski/x.jpg": "", "plan.txt": "Ask P1."}.items():
        put(study, f"Exports/{name}", text)
    add_to_list(study, "Zielinski = Nowak")
    done = ExportWatch(study).withdraw_files_with_names(list(entries_of(study).values()))
    assert (done.deleted, sorted(done.set_aside), list(exported(study))) == (
        1,
        ["Zielinski", "notes.md"],
        ["plan.txt"],
    )
    assert (study.set_aside / "notes.md").read_text() == "Ask Zielinski."


def test_an_export_that_someone_has_worked_on_is_not_replaced(study):
    brought_forward(study)
    (study.exports / "P1.txt").write_text("finished by hand")
    assert "is not as Stet left it" in str(brought_forward(study)["Ida Roth"].fault)
    assert exported(study) == {"P1.txt": "finished by hand"}


def test_an_export_keeps_its_name_when_sources_come_and_go(study):
    brought_forward(study)
    put(study, "Ida  Roth.txt", "Ida Roth: a second visit")
    add_to_list(study, "Someone Else = P9")
    brought_forward(study)
    before = exported(study)
    assert ("bees" in before["P1.txt"], "second" in before["P1-2.txt"]) == (True, True)
    for name in ("Ida Roth.txt", "Ida Roth.stet", "Exports/P1.txt"):
        (study.folder / name).unlink()
    brought_forward(study)
    assert exported(study) == {"P1-2.txt": before["P1-2.txt"]}


def test_names_that_clash_or_are_as_long_as_can_be_are_all_exported(study):
    study.settings.update({HIDES_NAMES: False, FORMAT: ".docx"})
    for number, name in enumerate(("x/tour.txt", "x - tour.txt", "é" * 125 + ".txt", "n" * 251 + ".txt")):
        put(study, name, f"it is number {number}")
    assert [outcome.fault for outcome in brought_forward(study).values()] == [None] * 5
    before = sorted(study.folder.rglob("*"))
    assert len({read(path).turns[0].text for path in study.exports.iterdir()}) == 5
    brought_forward(study)
    assert sorted(study.folder.rglob("*")) == before


def test_a_study_inside_a_study_hides_the_outer_ones_names(study):
    inner = study_in(study.folder.parent / "inner", x_txt=IDA)
    inner = Study(shutil.move(inner.folder, study.folder / "inner"))
    assert [entry.pseudonym for entry in inner.gate().pseudonyms] == ["P1"]


def test_the_names_in_a_conflicted_copy_of_the_list_count_and_the_user_is_told(study):
    put(study, "Stet study/pseudonyms - REAL NAMES (Kim's conflicted copy).txt", "mill = works\n")
    brought_forward(study)
    assert "the works" in exported(study)["P1.txt"]
    assert ["conflicted copy" in notice for notice in study.notices()] == [True]


def test_a_study_that_an_earlier_stet_exported_keeps_its_rows_and_the_names_of_its_exports(tmp_path, home):
    study = Study(shutil.copytree(STORED, tmp_path / "study"))
    before, entries = exported(study), list(entries_of(study).values())
    assert [entry.files for entry in included_entries(study, entries)] == [
        ["Ida  Roth.stet", "Ida  Roth.txt"],
        ["Ida Roth.stet", "Ida Roth.vtt"],
    ]
    put(study, "Ida   Roth.txt", "Ida Roth: a third visit")
    assert [outcome.fault for outcome in brought_forward(study).values()] == [None] * 3
    assert exported(study) == before | {"P1-3.txt": "P1: a third visit\n"}


def test_an_export_stays_with_a_use_of_a_listed_name_that_the_user_has_kept(study):
    put(study, "Ida Roth.txt", IDA + "\nIda Roth: Zielinski built it.")
    add_to_list(study, "Zielinski = Nowak")
    project = entries_of(study)["Ida Roth"].load(study)[0]
    document = Document(project.transcript, project.features)
    turn = len(document.turns) - 1
    start = document.turns[turn].text.index("Zielinski")
    document.apply(decide_name(document, [TurnSpan(turn, start, start + len("Zielinski"))], None))
    saved(study, "Ida Roth", transcript=document.transcript)
    brought_forward(study)
    add_to_list(study, "Someone Else = P9")
    ExportWatch(study).withdraw_files_with_names(list(entries_of(study).values()))
    assert "Zielinski built" in exported(study)["P1.txt"]


def test_a_run_on_one_folder_leaves_the_exports_of_the_others_alone_and_trusts_them(study):
    add_to_list(study, "Uwe Lang = P2")
    put(study, "a/visit.txt", "Ida Roth: we sold the hives")
    brought_forward(study)
    put(study, "b/visit.txt", "Uwe Lang: we sold the hives")
    put(study, "Exports/notes.txt", "To do.")
    part = Study(study.folder / "b")
    [entry] = entries_of(part).values()
    (exports := Exports(part, [entry])).begin()
    exports.write(entry, *entry.load(part))
    assert exports.finish([]) == ["notes.txt"]
    assert sorted(exported(study)) == ["P1.txt", "a - visit.txt", "b - visit.txt", "notes.txt"]


def test_another_persons_file_with_the_same_words_is_not_taken_for_a_renamed_one(study):
    add_to_list(study, "Uwe Lang = P2")
    brought_forward(study)
    for name in ("Ida Roth.txt", "Ida Roth.stet"):
        (study.folder / name).unlink()
    put(study, "Uwe Lang.txt", IDA.replace("Ida Roth", "Uwe Lang"))
    brought_forward(study)
    assert sorted(exported(study)) == ["P1.txt", "P2.txt"]
