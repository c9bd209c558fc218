"""Bringing a study forward, with the real models."""

import numpy as np
import pytest

from engine.audio.hearings import Listener
from engine.formats.projects.project import load_project, save_project
from engine.formats.reading import read
from engine.models.hub import download
from engine.progress import Cancelled
from engine.study import forward
from engine.study.exports import Exports
from engine.study.forward import Forwarding, Held
from engine.study.summary import Stage
from tests.engine.audio.sounds import interview, silence, wav
from tests.engine.restore.restoring import engine
from tests.engine.study.folders import entries_of, study_in


@pytest.fixture
def study(tmp_path, home):
    return study_in(tmp_path / "study")


def run_for(study):
    exports = Exports(study, list(entries_of(study).values()))
    return Forwarding(study, Listener("tiny", find=download), lambda _: engine(), study.request(), exports)


def bring_all(study, tell=lambda *_: None):
    run = run_for(study)
    return {name: run.bring(entry, tell) for name, entry in entries_of(study).items()}


def contents(study):
    return {path: path.read_bytes() for path in study.folder.rglob("*") if path.is_file()}


def test_a_recording_goes_all_the_way_and_a_stop_midway_loses_and_repeats_nothing(study, monkeypatch):
    wav(study.folder / "sam.wav", np.array(interview()[: 40 * 16_000]))
    monkeypatch.setattr(forward, "_SAVE_SECONDS", 0)

    def stop_once_begun(*_):
        if (study.folder / "sam.stet").exists():
            raise Cancelled

    with pytest.raises(Cancelled):
        bring_all(study, stop_once_begun)
    assert entries_of(study)["sam"].summary.stage is Stage.NOT_TRANSCRIBED
    assert 0 < entries_of(study)["sam"].summary.words < 90
    assert [outcome.fault for outcome in bring_all(study).values()] == [None] * 3
    exported = read(study.exports / "sam.docx")
    text = " ".join(turn.text for turn in exported.turns)
    assert [text.count(word) for word in ("coming in", "Dublin", "terrified")] == [1, 1, 1]
    assert len({turn.speaker for turn in exported.turns}) == 2
    assert load_project(study.folder / "sam.stet")[0].hearing.is_finished


def test_a_second_run_changes_nothing(study):
    bring_all(study)
    assert read(study.exports / "ben.docx").turns[0].text == "Where did you grow up?"
    before = contents(study)
    bring_all(study)
    assert contents(study) == before


def test_a_failure_is_reported_and_the_rest_go_on(study):
    wav(study.folder / "all quiet.wav", silence(2))
    faults = {name: str(outcome.fault or "") for name, outcome in bring_all(study).items()}
    assert faults == {"all quiet": "no speech was heard in the recording", "ana": "", "ben": ""}


def test_the_open_transcript_is_left_alone(study):
    run = run_for(study)
    run.hold.take("ben.stet")
    with pytest.raises(Held):
        run.bring(entries_of(study)["ben"], lambda *_: None)
    assert not (study.folder / "ben.stet").exists()


def test_an_export_that_someone_has_worked_on_is_not_replaced(study):
    bring_all(study)
    (study.exports / "ben.docx").write_bytes(b"finished in Word")
    project, _ = load_project(study.folder / "ben.stet")
    save_project(
        project.__class__(project.source, project.source, is_restored=True), study.folder / "ben.stet"
    )
    assert "is not as Stet left it" in str(bring_all(study)["ben"].fault)
    assert (study.exports / "ben.docx").read_bytes() == b"finished in Word"


def test_once_there_are_pseudonyms_no_earlier_export_with_a_real_name_is_left(study):
    study.settings.set("export.format", ".txt")
    bring_all(study)
    study.lists.pseudonyms.write_text("Ana Reyes = P1\nAna = P1\nBen = P2\n")
    study.settings.set("export.pseudonyms", True)
    outcomes = bring_all(study)
    exported = {path.name: path.read_text() for path in study.exports.iterdir()}
    assert sorted(exported) == ["P1.txt", "P2.txt"]
    assert not any(name in text for text in exported.values() for name in ("Ana", "Ben"))
    assert outcomes["ana"].has_undecided and "Okafor" in outcomes["ana"].notes[0]
