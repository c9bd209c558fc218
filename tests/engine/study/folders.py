"""Small studies on the disk."""

from contextlib import closing
from dataclasses import replace

from engine.audio.asr.transcriber import Transcriber
from engine.audio.diarization.labelling import find_speakers
from engine.formats.projects.project import Project, save_project
from engine.study.index import Index
from engine.study.study import Study
from engine.transcript.blocks import make_turn
from engine.transcript.document import Document
from engine.transcript.editing.speakers import rename_speaker
from engine.transcript.model import Transcript
from engine.workflow.study_run import StudyRun
from tests.engine.audio.made_up_voices import seconds_by, talk

ANA = """WEBVTT

00:00:01.000 --> 00:00:05.000
<v Interviewer>Where did you grow up?

00:00:06.000 --> 00:00:14.000
<v Ana Reyes>In Leeds, near the canal. Dr. Okafor's café was next door. We moved, later on, to Hull.
"""
BEN = """Interviewer: where did you grow up

Ben: we moved later on but i was born near the canal
"""


def study_in(folder, **files):
    """A file's name is given with an underscore for its dot."""
    folder.mkdir(exist_ok=True)
    for name, text in ({"ana_vtt": ANA, "ben_txt": BEN} | files).items():
        (folder / name.replace("_", ".")).write_text(text, "utf-8")
    (study := Study(folder)).initialise_if_new()
    return study


def entries_of(study):
    with closing(Index(study)) as index:
        index.refresh()
        return {entry.name: entry for entry in index.entries}


def put(study, name, text):
    (study.folder / name).parent.mkdir(parents=True, exist_ok=True)
    (study.folder / name).write_text(text, "utf-8")


def saved(study, name, **changes):
    """Give a row its project."""
    entry = entries_of(study)[name]
    project, expected = entry.load(study)
    save_project(replace(project, **changes), study.folder / entry.project, expected)


def put_interview(study, name, people, names=None):
    """Saves a diarized project in which two made-up voices, of these numbers, take turns."""
    text, order = talk(8)
    voices = replace(seconds_by([people[at] for at in order]), recording=f"sound of {name}")
    document = Document(find_speakers(text, voices))
    for old, new in (names or {}).items():
        document.apply(rename_speaker(document, old, new))
    source = Transcript((make_turn(name),))
    project = Project(document.transcript, source, voices=voices, is_restored=True)
    (study.folder / f"{name}.stet").unlink(missing_ok=True)
    save_project(project, study.folder / f"{name}.stet")


class Unchanging:
    """Stands in for a restoring engine, and suggests nothing."""

    def restore(self, transcript, request, on_batch):
        return transcript


def brought_forward(study, *, anyway=False):
    """Each row's outcome by its name, after a run such as the window makes at a new start."""
    study, outcomes = Study(study.opened_folder), []
    entries = list(entries_of(study).values())
    run = StudyRun(study, entries, Transcriber("tiny"), lambda _: Unchanging())
    readable = [entry for entry in entries if not entry.summary.fault]
    run.process_all(readable, lambda *_: None, outcomes.append, anyway=anyway)
    return {outcome.entry.name: outcome for outcome in outcomes}
