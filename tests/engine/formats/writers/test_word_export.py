import re
from dataclasses import replace
from io import BytesIO

import docx
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from engine.formats.options import ExportOptions, Layout, Stamps
from engine.formats.reading import open_bytes
from engine.formats.writing import to_bytes
from engine.transcript.checks import Check, CheckKind
from engine.transcript.features import ALL_FEATURES, Feature
from engine.transcript.model import Block, Cue, Transcript, Turn
from engine.transcript.suggestion import Suggestion
from engine.transcript.view import render
from tests.engine.formats.examples import INTERVIEW, everything_in, marked, pandoc, reviewed, said


def word_file(transcript, **options):
    return to_bytes(transcript, "docx", ExportOptions(**options))


def opened(transcript, **options):
    return docx.Document(BytesIO(word_file(transcript, **options)))


def test_title_speakers_times_and_speech_each_have_their_style():
    paragraphs = opened(INTERVIEW).paragraphs
    assert [(paragraph.style.name, paragraph.text) for paragraph in paragraphs] == [
        ("Title", "Moving house"),
        ("Speaker", "Ines Varga  0:04"),
        ("Speech", "When did you move?"),
        ("Speaker", "Tom  1:15:30"),
        ("Speech", "In spring."),
        ("Speech", "It rained."),
    ]
    assert [run.text for run in paragraphs[3].runs if run.style.name == "Time"] == ["1:15:30"]


def test_times_can_give_way_to_turn_numbers():
    assert opened(INTERVIEW, times=False, turn_numbers=True).paragraphs[3].text == "2.  Tom"


def test_the_table_has_the_columns_that_nvivo_imports():
    (table,) = opened(INTERVIEW, layout=Layout.TABLE).tables
    assert [[cell.text for cell in row.cells] for row in table.rows] == [
        ["Timespan", "Speaker", "Content"],
        ["00:00:04-00:00:06", "Ines Varga", "When did you move?"],
        ["01:15:30-01:15:34", "Tom", "In spring.\nIt rained."],
    ]


@pytest.mark.parametrize("layout", Layout)
@pytest.mark.parametrize("turn_numbers", [False, True])
def test_an_exported_file_opens_again_with_its_speakers_and_times(layout, turn_numbers):
    again = open_bytes(
        word_file(INTERVIEW, layout=layout, turn_numbers=turn_numbers), "again.docx"
    ).transcript
    assert again.title == "Moving house"
    assert [(turn.speaker, turn.begins, turn.text) for turn in again.turns] == [
        ("Ines Varga", 4, "When did you move?"),
        ("Tom", 4530, "In spring.\nIt rained."),
    ]


def test_pages_are_numbered_and_nothing_is_left_of_the_template():
    content = everything_in(word_file(INTERVIEW))
    assert 'w:instr="PAGE"' in content
    assert not [word for word in ("python-docx", "thumbnail", "Macintosh", "2013-12") if word in content]


def test_an_untitled_transcript_is_headed_by_its_files_name():
    assert opened(said("hello"), name="Site visit").paragraphs[0].text == "Site visit"
    assert opened(INTERVIEW, name="Site visit").paragraphs[0].text == "Moving house"


def test_only_pending_suggestions_are_tracked():
    data = word_file(
        Transcript((replace(INTERVIEW.turns[1], speaker=None),)), track_changes=True, times=False
    )
    assert pandoc(data, "--track-changes=accept") == ["In spring.", "It rained."]
    assert pandoc(data, "--track-changes=reject") == ["um In spring. it rained"]


def test_each_change_has_its_own_id_an_author_and_a_date():
    changes = opened(INTERVIEW, track_changes=True).element.xpath("//w:ins | //w:del")
    assert len({change.values()[0] for change in changes}) == len(changes) == 9
    assert all(len(change.attrib) == 3 for change in changes)


@settings(max_examples=12, derandomize=True, deadline=None, phases=[Phase.generate])
@given(
    st.lists(reviewed(), min_size=5, max_size=8),
    st.frozensets(st.sampled_from(Feature), max_size=2).map(ALL_FEATURES.difference),
)
def test_accepting_all_in_word_gives_the_export_and_rejecting_all_gives_what_was_decided(turns, features):
    data = word_file(Transcript(tuple(turns)), track_changes=True, times=False, features=features)
    for choice, applied in (("accept", features), ("reject", frozenset())):
        texts = ("".join(render(block, applied).text for block in turn.blocks) for turn in turns)
        expected = [" ".join(line.split()) for text in texts for line in text.split("\n")]
        assert pandoc(data, f"--track-changes={choice}") == expected


def as_tracked(transcript, **options):
    """The speech with [deleted] and {inserted} text."""
    lines = []
    for paragraph in opened(transcript, track_changes=True, times=False, **options).paragraphs[1:]:
        forms = {"del": "[{}]", "ins": "{{{}}}"}
        parts = (
            forms.get(part.tag.rpartition("}")[2], "{}").format("".join(node.text or "" for node in nodes))
            for part in paragraph._p
            if (nodes := list(part.iter("{*}t", "{*}delText")))
        )
        lines.append("".join(parts))
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("{o>O}kay{>.} {s>S}o", "[okay]{Okay.} [so]{So}"),
        ("well{>,} it{>'}s {um >}fine", "well{,} [its]{it's} [um ]fine"),
        ("top of{> }the hill", "top [ofthe]{of the} hill"),
        ("the dogs{>'} mc{d>D}onald-hall", "the [dogs]{dogs'} [mcdonald-hall]{mcDonald-hall}"),
    ],
)
def test_a_tracked_change_covers_whole_words(markup, expected):
    assert as_tracked(said(markup)) == expected


@settings(max_examples=25, derandomize=True, deadline=None, phases=[Phase.generate])
@given(st.lists(reviewed(), min_size=4, max_size=6), st.booleans())
def test_no_tracked_change_begins_or_ends_inside_a_word(turns, track_checks):
    text = as_tracked(Transcript(tuple(turns)), track_checks=track_checks)
    for left_out in (r"\[.*?\]", r"\{.*?\}"):
        assert not re.search(r"\w[][{}]+\w", re.sub(left_out, "", text))


def test_tracking_checks_tracks_changed_words_and_likely_checks_and_applies_the_rest():
    def suggested(feature, start, original, proposed, cause=None):
        return Suggestion(feature, start, original, proposed, 0.8, cause=cause)

    suggestions = (
        suggested(Feature.DISFLUENCIES, 0, "um ", ""),
        suggested(Feature.CAPITALS, 0, "u", "U"),
        suggested(Feature.COMMAS, 2, "", ","),
        suggested(Feature.CAPITALS, 3, "w", "W", Feature.DISFLUENCIES),
        suggested(Feature.PERIODS, 10, "", "."),
        suggested(Feature.CAPITALS, 11, "i", "I", Feature.PERIODS),
        suggested(Feature.PERIODS, 20, "", "."),
        suggested(Feature.CAPITALS, 21, "s", "S", Feature.PERIODS),
        suggested(Feature.CAPITALS, 24, "r", "R"),
        suggested(Feature.PERIODS, 33, "", "."),
    )
    checks = (
        Check(6, 10, CheckKind.SENTENCE, 0.1),
        Check(14, 20, CheckKind.SENTENCE, 0.5),
        Check(24, 28, CheckKind.WORD, 0.5),
    )
    block = Block("um we left it rained so rose said", suggestions, checks=checks)
    assert as_tracked(Transcript((Turn(None, (block,)),)), track_checks=True) == (
        "[Um, we]{We} left. It rained[ so]{. So} [rose]{Rose} said."
    )


def test_a_colleagues_pending_edit_is_tracked_under_their_name():
    edit = Suggestion(Feature.EDITS, 3, "left", "rowed", 1.0, author='Bo "B" <Lund>')
    transcript = Transcript((Turn(None, (Block("we left", (edit,)),)),))
    document = opened(transcript, track_changes=True, track_checks=True, features={Feature.EDITS})
    assert document.element.xpath("//w:ins/@w:author | //w:del/@w:author") == ['Bo "B" <Lund>'] * 2


def test_the_compact_layout_has_each_turn_in_one_paragraph_with_a_hanging_indent():
    paragraphs = opened(INTERVIEW, layout=Layout.COMPACT).paragraphs[1:]
    assert [paragraph.text for paragraph in paragraphs] == [
        "[0:04] Ines Varga: When did you move?",
        "[1:15:30] Tom: In spring.\nIt rained.",
    ]
    shape = paragraphs[0].style.paragraph_format
    assert shape.left_indent == -shape.first_line_indent > 0


def test_a_compact_file_with_stamped_paragraphs_opens_again_with_its_speakers():
    long = Turn("Bo", (Block("We left.\nIt rained.", cues=(Cue(0, 9, 11), Cue(9, 70, 72))),), 9, 72)
    transcript = Transcript((Turn("Ann", (Block("And then?"),), 4), long, Turn("Ann", (Block("Oh."),), 75)))
    data = word_file(transcript, layout=Layout.COMPACT, stamps=Stamps.PARAGRAPH)
    assert "[1:10]" in everything_in(data)
    turns = open_bytes(data, "again.docx").transcript.turns
    assert [(turn.speaker, turn.begins, turn.text.split()) for turn in turns] == [
        (turn.speaker, turn.begins, turn.text.split()) for turn in transcript.turns
    ]


def test_no_export_claims_to_be_spell_checked(tmp_path):
    docx.Document().save(template := tmp_path / "client.docx")
    assert "proofState" in docx.Document(template).settings.element.xml
    for options in ({}, {"template": template}):
        assert "proofState" not in everything_in(word_file(INTERVIEW, **options))


@pytest.mark.parametrize("track_changes", [False, True])
def test_a_comment_lies_on_its_passage(track_changes):
    document = opened(INTERVIEW, track_changes=track_changes)
    assert [comment.text for comment in document.comments] == ["Which year?"]
    inside = "//w:t[preceding::w:commentRangeStart and following::w:commentRangeEnd]/text()"
    assert "".join(document.element.xpath(inside)) == "spring."


def test_characters_that_xml_forbids_dont_break_the_file_or_join_words():
    turn = Turn("A\x07 <b>", (marked("one\x0btwo\x00 & \ud83d\tthree\uffff"),))
    paragraphs = opened(Transcript((turn,), "T\x01" * 300)).paragraphs
    assert [paragraph.text for paragraph in paragraphs] == ["T" * 300, "A <b>", "one two & \ufffd\tthree"]


def test_hebrew_runs_from_right_to_left():
    assert len(opened(said("שלום עולם")).element.xpath("//w:p[w:pPr/w:bidi and w:r/w:rPr/w:rtl]")) == 1
