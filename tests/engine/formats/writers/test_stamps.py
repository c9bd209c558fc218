import random
import re
from io import BytesIO

import docx
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.clock import parse_clock
from engine.formats.options import ExportOptions, Layout, Stamps
from engine.formats.writing import to_bytes
from engine.transcript.blocks import join, make_turn
from engine.transcript.model import Cue, TimedWord, Transcript, Turn
from tests.engine.formats.examples import reviewed
from tests.engine.formats.readers.opened import opened, turns
from tests.engine.transcript import marked


def lecture(sentences, seconds=12, end=". ", speaker="Ida"):
    """One turn with a cue for each sentence. Every fifth starts a paragraph, if they have end marks."""
    text, cues = "", []
    for number in range(sentences):
        cues.append(Cue(len(text), number * seconds, (number + 1) * seconds))
        text += f"Row {number} was sown" + (".\n" if number % 5 == 4 and end != " " else end)
    return Transcript((make_turn(text.strip(), speaker, 0, sentences * seconds, cues=cues),))


def exported(transcript, extension=".txt", **options):
    return to_bytes(transcript, extension, ExportOptions(**options))


def stamped(transcript, **options):
    return re.findall(r"\[([\d:]+)\] (\w+ \w+|Ida)", exported(transcript, **options).decode())


def test_only_the_turn_has_a_time_unless_more_are_asked_for():
    assert stamped(lecture(12)) == [("0:00", "Ida")]
    assert stamped(lecture(12), stamps=Stamps.PARAGRAPH)[1:] == [("1:00", "Row 5"), ("2:00", "Row 10")]
    assert stamped(lecture(12), stamps=Stamps.PARAGRAPH, times=False) == []


def test_a_stamp_every_few_minutes_waits_for_the_next_sentence_and_gives_its_time():
    assert stamped(lecture(40, seconds=7), stamps=2)[1:] == [("2:06", "Row 18"), ("4:05", "Row 35")]


def test_text_with_no_sentences_is_stamped_at_a_word():
    assert [time for time, _ in stamped(lecture(30, end=" "), stamps=2)] == ["0:00", "2:00", "4:00"]


def test_a_long_silence_gets_one_stamp():
    words = TimedWord(0, 5, 1, 2), TimedWord(6, 10, 900, 901), TimedWord(11, 15, 901, 902)
    transcript = Transcript((make_turn("Wait. Here goes", "Ida", 1, 902, words),))
    assert exported(transcript, stamps=1) == b"[0:01] Ida: Wait. [15:00] Here goes\n"


def test_no_time_is_made_up_for_a_turn_whose_end_is_unknown():
    transcript = Transcript((make_turn("First part.\nSecond part.", "Ida", 30),))
    assert stamped(transcript, stamps=Stamps.PARAGRAPH) == [("0:30", "Ida")]


def test_in_a_table_a_stamp_starts_a_row():
    data = exported(lecture(7), ".docx", stamps=Stamps.PARAGRAPH, layout=Layout.TABLE)
    rows = [[cell.text for cell in row.cells] for row in docx.Document(BytesIO(data)).tables[0].rows]
    assert rows[2] == ["00:01:00-00:01:24", "Ida", "Row 5 was sown. Row 6 was sown."]
    assert rows[1][0] == "00:00:00-00:01:00" and rows[1][2].endswith("Row 4 was sown.")
    sheet = openpyxl.load_workbook(BytesIO(exported(lecture(7), ".xlsx", stamps=Stamps.PARAGRAPH))).active
    begins, ends, *rest = (cell.value for cell in sheet[3])
    assert (begins.seconds, ends.seconds, rest) == (60, 84, rows[2][1:])


def test_rejecting_a_tracked_capital_leaves_the_stamp_before_its_word():
    (turn,) = marked.transcript("it froze{>.}{ >\n}{w>W^}e left").turns
    transcript = Transcript((Turn("Ida", turn.blocks, 0, 160),))
    data = exported(transcript, ".docx", stamps=Stamps.PARAGRAPH, track_changes=True)
    last = docx.Document(BytesIO(data)).paragraphs[-1]._p
    assert last.xpath(".//w:t/text() | .//w:delText/text()") == ["[1:30] ", "we", "We", " left"]


@pytest.mark.parametrize("extension", [".txt", ".md", ".docx"])
@pytest.mark.parametrize("seed", range(6))
def test_a_stamped_export_opens_as_the_same_turn_with_those_times(extension, seed):
    chance = random.Random(seed)
    transcript = lecture(chance.randrange(12, 150), chance.randrange(6, 40))
    stamps = Stamps.PARAGRAPH if seed % 2 else chance.choice((0.5, 1))
    again = opened(exported(transcript, extension, stamps=stamps))
    assert turns(again) == turns(transcript)
    block = join(again.turns[0].blocks)
    said = {cue.start: cue.begins for cue in join(transcript.turns[0].blocks).cues}
    assert len(block.cues) > 1
    assert all(said[cue.start] == cue.begins for cue in block.cues if cue.start in said)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(reviewed(), st.sampled_from([Stamps.PARAGRAPH, 0.5]))
def test_stamps_only_add_times_in_order(turn, stamps):
    transcript = Transcript((Turn("Ida", turn.blocks, 0, 600),))
    text, plain = exported(transcript, stamps=stamps).decode(), exported(transcript).decode()
    assert re.sub(r"(?<=\s)\[\d+:\d\d\] ", "", text) == plain
    times = [parse_clock(time) for time in re.findall(r"\[(\d+:\d\d)\] ", text)]
    assert times == sorted(times)
