"""The law of the round trip: accepting gives the reviewer's text, and rejecting the project as it was."""

import os
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from engine.formats.options import ExportOptions, Layout
from engine.formats.projects.project import Project, encode_project, parse_project
from engine.formats.returned import ReturnedFile
from engine.formats.writing import to_bytes
from engine.names.gate import Gate
from engine.transcript import review
from engine.transcript.blocks import join
from engine.transcript.document import Document
from engine.transcript.features import Feature
from engine.transcript.model import Transcript
from engine.transcript.suggestion import State
from engine.transcript.view import render
from tests.engine.formats.returned.reviewer import Reviewer
from tests.engine.transcript import generators as some
from tests.engine.transcript.marked import transcript

SEEDS = range(int(os.environ.get("STET_LAW_SEEDS", "45")))
TYPED = ["", "", "new", "we", "two more", "Then,", "?", " ", "é🙂 "]
UNTOUCHED = transcript(f"Cy: {' '.join(f'word{number}' for number in range(40))}").turns


def texts(turns, features):
    shown = (render(join(turn.blocks), features).text for turn in turns)
    return [line.split() for text in shown for line in text.split("\n") if line.split()]


def edit_at_random(reviewer, chance):
    """Returns the words of each paragraph of speech afterwards."""
    for _ in range(chance.randint(1, 6) if reviewer.paragraphs()[1:] else 0):
        paragraph = chance.choice(reviewer.paragraphs()[:-1])
        text, first = reviewer.text(paragraph), reviewer.speech_start(paragraph)
        edges = [first, *(at for word in re.finditer(r"\S+", text) for at in word.span() if at > first)]
        start, end = sorted(chance.choices(chance.choice([edges, range(first, len(text) + 1)]), k=2))
        reviewer.replace(paragraph, start, chance.choice([start, end, end]), chance.choice(TYPED))
    text = "".join(
        reviewer.text(item)[reviewer.speech_start(item) :]
        + ("" if item._p.xpath("w:pPr/w:rPr/w:del") else "\n")
        for item in reviewer.paragraphs()
    )
    return [line.split() for line in text.split("\n") if line.split()]


def sent_and_edited(seed, folder):
    document, chance = some.some_document(seed)
    sent = Transcript((*document.turns, *UNTOUCHED))
    project = Project(sent, sent, None, document.features)
    layout = chance.choice(list(Layout) if seed % 4 else [Layout.TEXT, Layout.TABLE])
    options = ExportOptions(project.features, track_changes=chance.random() < 0.3, layout=layout, times=False)
    path = folder / f"{seed}.docx"
    if seed % 4:
        Gate().export(project, path, options)
    else:  # As the first release wrote it, with no record.
        path.write_bytes(to_bytes(sent, ".docx", options))
    reviewer = Reviewer(path, tracks=chance.random() < 0.5)
    theirs = edit_at_random(reviewer, chance)
    return project, reviewer.save(), theirs


def check_law(project, path, theirs):
    merged = ReturnedFile(path).merged_into(project, "it")
    result = replace(project, transcript=replace(project.transcript, turns=merged.turns))
    assert parse_project(b"".join(encode_project(result, path)[0]), path) == result
    accepting, rejecting = (Document(result.transcript, project.features) for _ in range(2))
    accepting.apply(review.decide_all(accepting, State.ACCEPTED, feature=Feature.EDITS))
    assert texts(accepting.turns, project.features) == theirs
    rejecting.apply(review.decide_all(rejecting, State.REJECTED, feature=Feature.EDITS))
    for before, after in zip(project.transcript.turns, rejecting.turns, strict=True):
        whole = join(after.blocks)
        own = tuple(item for item in whole.suggestions if item.feature is not Feature.EDITS)
        assert replace(whole, suggestions=own) == join(before.blocks)
        assert replace(after, blocks=()) == replace(before, blocks=())
    assert texts(rejecting.turns, project.features) == texts(project.transcript.turns, project.features)


@pytest.mark.parametrize("seed", SEEDS)
def test_accepting_gives_their_text_and_rejecting_gives_the_project_as_it_was(seed, tmp_path):
    check_law(*sent_and_edited(seed, tmp_path))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_the_law_holds_after_libreoffice_has_saved_the_file_again(tmp_path):
    cases = [sent_and_edited(seed, tmp_path) for seed in range(8)]
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    converting = ["soffice", profile, "--headless", "--convert-to", "docx", "--outdir", tmp_path / "again"]
    subprocess.run([*converting, *(path for _, path, _ in cases)], check=True, capture_output=True)
    for seed, (project, path, theirs) in enumerate(cases):
        again = tmp_path / "again" / path.name
        assert ReturnedFile(again).has_record == bool(seed % 4)
        check_law(project, again, theirs)
