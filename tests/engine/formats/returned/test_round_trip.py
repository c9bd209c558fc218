"""The law of the round trip: accepting gives the reviewer's text, and rejecting the project as it was."""

import os
import random
import re
import shutil
import subprocess
from dataclasses import replace
from itertools import count, product

import pytest

from engine.formats.options import ExportOptions, Layout
from engine.formats.projects.project import Project, encode_project, parse_project
from engine.formats.returned import ReturnedFile
from engine.formats.writing import to_bytes
from engine.names.gate import Gate
from engine.transcript import review
from engine.transcript.blocks import join
from engine.transcript.document import Document
from engine.transcript.features import ALL_FEATURES, DEFAULT_FEATURES, Feature
from engine.transcript.model import Block, Cue, Heading, TimedWord, Transcript, Turn
from engine.transcript.suggestion import State, Suggestion
from engine.transcript.view import render
from tests.engine.formats.returned.reviewer import Reviewer
from tests.engine.transcript import generators as some
from tests.engine.transcript.marked import transcript

SEEDS = range(int(os.environ.get("STET_LAW_SEEDS", "45")))
TYPED = ["", "", "new", "we", "two more", "Then,", "?", " ", "é🙂 "]
WITHOUT_TIMES = ExportOptions(ALL_FEATURES, times=False)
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


def decided(transcript, features, state):
    document = Document(transcript, features)
    document.apply(review.decide_all(document, state, feature=Feature.EDITS))
    assert not any(check.revision for _, _, block in document.blocks() for check in block.checks)
    return document.transcript


def merged_and_saved(project, path):
    result = replace(project, transcript=ReturnedFile(path).merged_into(project, "it").transcript)
    assert parse_project(b"".join(encode_project(result, path)[0]), path) == result
    return result


def assert_rejecting_gives_the_project_as_it_was(project, result):
    rejected = decided(result.transcript, project.features, State.REJECTED)
    assert rejected.title == project.transcript.title
    # A turn that was added in Word stays as a hidden record of the rejection.
    for before, after in zip(project.transcript.turns, [it for it in rejected.turns if it.text], strict=True):
        whole = join(after.blocks)
        own = tuple(item for item in whole.suggestions if item.feature is not Feature.EDITS)
        assert replace(whole, suggestions=own) == join(before.blocks)
        assert replace(after, blocks=()) == replace(before, blocks=())
    assert not any(turn.headings for turn in rejected.turns if not turn.text)
    assert texts(rejected.turns, project.features) == texts(project.transcript.turns, project.features)


def check_law(project, path, theirs):
    result = merged_and_saved(project, path)
    assert (
        texts(decided(result.transcript, project.features, State.ACCEPTED).turns, project.features) == theirs
    )
    assert_rejecting_gives_the_project_as_it_was(project, result)


@pytest.mark.parametrize("seed", SEEDS)
def test_accepting_gives_their_text_and_rejecting_gives_the_project_as_it_was(seed, tmp_path):
    check_law(*sent_and_edited(seed, tmp_path))


def test_rewriting_a_turn_in_a_file_without_a_record_replaces_all_of_its_words(tmp_path):
    removal = Suggestion(Feature.DISFLUENCIES, 0, "um ", "", 0.8)
    sent = Transcript((Turn("Ann", (Block("um we go", (removal,)),)), *UNTOUCHED))
    (path := tmp_path / "old.docx").write_bytes(to_bytes(sent, ".docx", ExportOptions(DEFAULT_FEATURES)))
    Reviewer(path, tracks=False).change("um we go", "Yes").save()
    check_law(Project(sent, sent, None, DEFAULT_FEATURES), path, [["Yes"], UNTOUCHED[0].text.split()])


def test_words_typed_into_a_row_that_stet_exported_as_deleted_come_back(tmp_path):
    removal = Suggestion(Feature.DISFLUENCIES, 0, "um", "", 0.8)
    sent = Transcript((Turn("Ann", (Block("um", (removal,)),)), *UNTOUCHED))
    project, path = Project(sent, sent, None, ALL_FEATURES), tmp_path / "table.docx"
    Gate().export(project, path, ExportOptions(ALL_FEATURES, track_changes=True, layout=Layout.TABLE))
    reviewer = Reviewer(path)
    reviewer.replace(reviewer.paragraphs()[0], 0, 0, "Yes")
    check_law(project, reviewer.save(), [["Yes"], UNTOUCHED[0].text.split()])


def some_interview(chance):
    """Timed turns of distinct words, with headings, and with suggestions wherever a turn could be split."""
    turns, numbers = [], count()
    for number in range(chance.randint(2, 6)):
        text = " ".join(f"w{next(numbers)}" for _ in range(chance.randint(4, 9)))
        spans = [word.span() for word in re.finditer(r"\S+", text)]
        suggestions = [
            chance.choice(
                [
                    Suggestion(Feature.PERIODS, end, "", ".", 0.8),
                    Suggestion(Feature.PARAGRAPHS, end, " ", "\n", 0.8),
                    Suggestion(Feature.DISFLUENCIES, start, text[start : end + 1], "", 0.8),
                ]
            )
            for start, end in spans[1:-1]
            if chance.random() < 0.4
        ]
        words = [
            TimedWord(*span, 20.0 * number + at, 20.0 * number + at + 0.8) for at, span in enumerate(spans)
        ]
        block = Block(text, tuple(suggestions), tuple(words), (Cue(0, 20.0 * number, words[-1].ends),))
        headings = (Heading(chance.choice(["Youth", "Work"])),) * (chance.random() < 0.3)
        speaker, is_guess = chance.choice(["Ann", "Bo"]), chance.random() < 0.5
        turns.append(Turn(speaker, (block,), 20.0 * number, words[-1].ends, is_guess, headings))
    return Transcript(tuple(turns), "The farm")


def restructure_at_random(reviewer, chance):
    """Changes speakers, headings and the title, splits and joins turns, and changes a few words as well."""
    speech, labels, headings = ["Speech"], ["Speaker"], ["Heading 1", "Heading 2"]

    def some(styles):
        found = [it for it in reviewer.paragraphs(*styles) if reviewer.text(it)]
        return chance.choice(found) if found else None

    def retype(paragraph, text):
        reviewer.replace(paragraph, 0, len(reviewer.text(paragraph)), text)

    for number in range(chance.randint(1, 4)):
        name, paragraph = chance.choice(["Ann", "Bo", "Cy"]), some(speech)
        word = chance.choice(list(re.finditer(r"\S+", reviewer.text(paragraph))))
        match chance.choice(
            ["speaker", "split", "join", "heading", "reword", "remove", "title", "word", "turn"]
        ):
            case "speaker":
                retype(some(labels), name)
            case "split" if word.start():
                reviewer.add_paragraph(reviewer.split(paragraph, word.start()), "Speaker", name)
            case "heading" if word.start():
                reviewer.add_paragraph(reviewer.split(paragraph, word.start()), "Heading 2", f"Part {number}")
            case "join" if (label := some(labels))._p is not reviewer.paragraphs(*labels)[0]._p:
                reviewer.delete_paragraph(label)
            case "reword" if heading := some(headings):
                retype(heading, chance.choice(["Youth", "Leaving"]))
            case "remove" if heading := some(headings):
                reviewer.delete_paragraph(heading)
            case "title":
                retype(some(["Title"]), "The boat")
            case "word":
                reviewer.replace(paragraph, *word.span(), f"new{number}")
            case "turn":
                label = reviewer.add_paragraph(paragraph, "Speaker", name)
                reviewer.add_paragraph(label, "Speech", f"Added {number}")


def outline(reviewer):
    """Each paragraph's text, with its style or, if it begins a turn, its speaker."""
    lines, speaker, opens_turn = [], None, False
    for paragraph in reviewer.paragraphs("Title", "Heading 1", "Heading 2", "Speaker", "Speech"):
        style, text = paragraph.style.name, " ".join(reviewer.text(paragraph).split())
        if text and style == "Speaker":
            speaker, opens_turn = text, True
        elif text and style == "Speech":
            lines.append((speaker if opens_turn else "", text))
            opens_turn = False
        elif text:
            lines.append((style, text))
            opens_turn = True
    return lines


def sent_and_restructured(seed, folder):
    chance, path = random.Random(seed), folder / f"turns-{seed}.docx"
    sent = some_interview(chance)
    project = Project(sent, sent, None, ALL_FEATURES)
    Gate().export(project, path, WITHOUT_TIMES)
    reviewer = Reviewer(path, tracks=chance.random() < 0.5)
    restructure_at_random(reviewer, chance)
    return project, reviewer.save(), outline(reviewer)


def check_law_of_turns(project, path, theirs):
    result, again = merged_and_saved(project, path), path.with_stem("exported")
    assert merged_and_saved(result, path) == result
    accepted = decided(result.transcript, project.features, State.ACCEPTED)
    # An export has the pending changes too.
    for version in (accepted, result.transcript):
        Gate().export(replace(project, transcript=version), again, WITHOUT_TIMES)
        assert outline(Reviewer(again)) == theirs
    assert_rejecting_gives_the_project_as_it_was(project, result)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_law_holds_for_speakers_headings_the_title_and_split_and_joined_turns(seed, tmp_path):
    check_law_of_turns(*sent_and_restructured(seed, tmp_path))


def saved_by_libreoffice(paths, folder):
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    converting = ["soffice", profile, "--headless", "--convert-to", "docx", "--outdir", folder / "again"]
    subprocess.run([*converting, *paths], check=True, capture_output=True)
    return [folder / "again" / path.name for path in paths]


@pytest.mark.slow
def test_a_paragraph_after_deleted_ones_is_read_alike_after_libreoffice_has_changed_its_style(tmp_path):
    turns = transcript("Ann: One.", "Bo: Two.\nMore.", "Cy: Three.\nMore.", "Di: Four.", "Ed: Five.").turns
    sent = Transcript((*turns[:3], replace(turns[3], headings=(Heading("At sea", 2),)), turns[4]))
    project, paths = Project(sent, sent), []
    for layout, count_of_paragraphs in (Layout.TEXT, 13), (Layout.COMPACT, 6):
        for first, length in product(range(count_of_paragraphs - 3), (1, 2, 3)):
            Gate().export(
                project, path := tmp_path / f"{layout}-{first}-{length}.docx", ExportOptions(layout=layout)
            )
            reviewer = Reviewer(path)
            for paragraph in reviewer.paragraphs("Speaker", "Speech", "Compact Speech", "Heading 2")[first:][
                :length
            ]:
                reviewer.delete_paragraph(paragraph)
            paths.append(reviewer.save())
    for pair in zip(paths, saved_by_libreoffice(paths, tmp_path), strict=True):
        direct, again = (ReturnedFile(path).merged_into(project, "it").transcript for path in pair)
        assert again == direct, pair[0].name


@pytest.mark.slow
def test_the_law_holds_after_libreoffice_has_saved_the_file_again(tmp_path):
    words = [sent_and_edited(seed, tmp_path) for seed in range(8)]
    turns = [sent_and_restructured(seed, tmp_path) for seed in range(40)]
    saved_by_libreoffice([path for _, path, _ in words + turns], tmp_path)
    for seed, (project, path, theirs) in enumerate(words):
        again = tmp_path / "again" / path.name
        assert ReturnedFile(again).has_record == bool(seed % 4)
        check_law(project, again, theirs)
    for project, path, theirs in turns:
        check_law_of_turns(project, tmp_path / "again" / path.name, theirs)
