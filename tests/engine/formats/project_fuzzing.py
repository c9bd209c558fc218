"""What must hold for a project or recovery copy, however damaged. `benchmarks.fuzz` is the long run."""

from pathlib import Path

from engine.errors import StetError
from engine.formats import writing
from engine.formats.options import ExportOptions
from engine.formats.projects.project import Project, encode_project, parse_project
from engine.formats.projects.recovery import RecoveryStore
from engine.formats.writers.cues import has_times
from engine.transcript import review
from engine.transcript.document import Document
from engine.transcript.editing import search
from engine.transcript.suggestion import State
from engine.transcript.timing import time_at, word_spoken_at
from tests.engine.formats.examples import INTERVIEW

FIXTURES = Path(__file__).parent / "fixtures"


def stored_samples():
    """Each sample's name, content and check."""
    reviewed, _ = encode_project(Project(INTERVIEW, INTERVIEW), FIXTURES / "a.stet")
    return [
        ("Project, reviewed", b"".join(reviewed), check_project),
        ("Project, version 1", (FIXTURES / "version-1.stet").read_bytes(), check_project),
        ("Project, with misfits", (FIXTURES / "misfit-suggestion.stet").read_bytes(), check_project),
        ("Project's recovery copy", (FIXTURES / "recovery-version-1").read_bytes(), check_recovery_copy),
    ]


def check_project(data, folder):
    """Whether it opens. If so it can be worked on, saved and exported; if not, one line says why."""
    return _check(lambda: parse_project(data, folder / "a.stet"), folder / "a.stet")


def check_recovery_copy(data, folder):
    path = folder / "window-1" / "snapshot"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    store = RecoveryStore(folder)
    try:
        return any(_check(work.load, path) for work in store.abandoned())
    finally:
        store.close()


def _check(load, path):
    try:
        project = load()
    except StetError as error:
        assert str(error).startswith(f"{path}: ") and len(str(error).splitlines()) == 1
        return False
    for extension, kind in writing.FORMATS.items():
        if has_times(project.transcript) or not kind.needs_times:
            writing.to_bytes(project.transcript, extension, ExportOptions(track_changes=True))
    doc = Document(project.transcript, project.features)
    time_at(doc.turns, (0, 0, 0))
    word_spoken_at(doc.turns, 1.5)
    doc.apply(search.replace_matches(doc, search.find_matches(doc, search.Query("e")), "ee"))
    doc.apply(review.decide_all(doc, State.ACCEPTED))
    pieces, notice = encode_project(project, path)
    assert (parse_project(b"".join(pieces), path), notice) == (project, None)
    return True
