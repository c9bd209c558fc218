import textwrap

import pytest

from engine.formats.reading import read, read_pasted
from tests.engine.formats.readers.opened import cues, opened, refusal, turns

SPEECH = (
    "the harbour master said the tide would turn before noon so we loaded the crates and waited on the quay "
    "until the pilot came down from the office with a flask and a long list of things that we had forgotten"
)


@pytest.mark.parametrize(
    "prose",
    [
        "Here is the plan: we leave at 10:30.\nNote: the gate sticks.",
        "Dear Sam: I have gone to the coast.",
        "Moby Dick: a long book about a whale",
        "She said: stay.\nHe said: go.\nShe said: why?",
        "Two reasons: cost and time.\nOne worry: the weather.",
        "Monday: rain.\nTuesday: more rain.",
        "9:30 suits me\n11:15 would do\n12:00 is too late",
        "we met at 10:30\nand left at 11:00",
        "the ratio was 3:1 and see https://example.org/a:b",
        "  An indented line.\n\tA  tabbed\u00a0one.",
        "[laughs] no not really",
        "{sighs} if you say so",
        "<inaudible> and then we left",
        "# of seats was low\nso we stood",
        "Name, time, text\nall were missing",
        "we got 1.5 2 maybe",
        "it cost **a lot** & more &amp; more",
        "nospacesatallinthisone",
        "WE COULDNT GO",
        "1984",
        "it is in C:\\tapes\\_old",
        "Rome: a fine city.\nWe stayed a week.\nOslo: a colder one.",
        "The meeting started late\nbecause nobody had the key to the room and the caretaker was away",
        "§ ± é 🙂 ང་ཚོ་",
    ],
)
def test_prose_comes_through_character_for_character(prose):
    assert turns(opened(prose + "\n")) == [(None, None, prose)]
    assert read_pasted(prose).transcript == opened(prose)


def test_empty_lines_part_turns():
    assert turns(opened("\n\nfirst part\n \n\n\nsecond part\n")) == [
        (None, None, "first part"),
        (None, None, "second part"),
    ]


@pytest.mark.parametrize("width", [40, 60, 72, 80])
def test_wrapped_lines_run_on(width):
    assert turns(opened(textwrap.fill(SPEECH, width))) == [(None, None, SPEECH)]
    script = "\n".join(textwrap.fill(f"{name}: {SPEECH}", width) for name in ("Ola", "Pete"))
    assert turns(opened(script)) == [("Ola", None, SPEECH), ("Pete", None, SPEECH)]


def test_an_endless_line_keeps_its_last_word_in_short_blocks():
    (turn,) = opened("word " * 20_000 + "last").turns
    assert turn.text == "word " * 20_000 + "last"
    assert max(len(block.text) for block in turn.blocks) < 2000


@pytest.mark.parametrize(
    "layout",
    [
        "[00:00:03] Mark: so we sailed\n[00:01:09] June: at dawn",
        "Mark [0:03]: so we sailed\nJune [1:09]: at dawn",
        "Mark: [00:00:03] so we sailed\nJune: [00:01:09] at dawn",
        "Mark (00:03):\nso we sailed\n\nJune (01:09):\nat dawn",
        "Mark  0:03\nso we sailed\n\nJune  1:09\nat dawn",
        "Mark   0:03 so we sailed\n\nJune   1:09 at dawn",
        "00:00:03 Mark\nso we sailed\n00:01:09 June\nat dawn",
        "Mark\n00:03\nso we sailed\nJune\n01:09\nat dawn",
        "1. [0:03] Mark: so we sailed\n\n2. [1:09] June: at dawn",
        "[0:03] **Mark:** so we sailed\n\n[1:09] **June:** at dawn",
        "Time;Speaker;Text\n0:03;Mark;so we sailed\n1:09;June;at dawn",
        '```csv\nstart,end,speaker,text\n3,5,Mark,"so we sailed"\n69,70,June,at dawn\n```',
    ],
)
def test_speakers_and_times_open_lines_in_many_ways(layout):
    transcript = opened(layout)
    assert turns(transcript) == [("Mark", 3, "so we sailed"), ("June", 69, "at dawn")]
    assert transcript.title is None


def test_a_colon_within_a_speakers_turn_is_speech():
    assert turns(opened("Ola: Listen: we go at 10:30.\nThe catch is: fog.\nPete: Fine.\nOla: Good.")) == [
        ("Ola", None, "Listen: we go at 10:30.\nThe catch is: fog."),
        ("Pete", None, "Fine."),
        ("Ola", None, "Good."),
    ]


def test_diarisers_labels_lose_their_brackets():
    assert turns(opened("[SPEAKER_00]: hello\n(speaker 1) hi")) == [
        ("SPEAKER_00", None, "hello"),
        ("speaker 1", None, "hi"),
    ]


def test_stamps_become_cues_of_one_turn():
    transcript = opened("[00:00:01] we drove to [00:00:04] leeds\n[01:15:30] last week")
    assert turns(transcript) == [(None, 1, "we drove to leeds last week")]
    assert cues(transcript) == [("we drove to", 1, None), ("leeds", 4, None), ("last week", 4530, None)]


@pytest.mark.parametrize(
    "above",
    [
        "Harbour interview\n\n",
        "Harbour interview\n=================\n",
        "Harbour interview\n3 May 2024\n\n",
        "# Harbour interview\n\n",
    ],
)
@pytest.mark.parametrize("body", [SPEECH, "Ola: so we sailed\nPete: at dawn"])
def test_a_title_is_not_speech(above, body):
    transcript = opened(above + body)
    assert (transcript.title, transcript.turns) == ("Harbour interview", opened(body).turns)


def test_speech_that_looks_like_a_field_is_kept():
    script = "Ola: Hello\nPete: Hi\nPlace: the pier\n\nOla: Fine"
    assert [text for *_, text in turns(opened(script))] == ["Hello", "Hi\nPlace: the pier", "Fine"]
    assert turns(opened("Time: we have none\nOla: true\nPete: yes"))[0][2] == "Time: we have none"


def test_fields_above_a_script_are_not_speech():
    transcript = opened("Title: Tides\nDate: 3 May 2024\nInterviewer: Ola Berg\n\nOla: ready\nPete: yes")
    assert (transcript.title, turns(transcript)) == ("Tides", [("Ola", None, "ready"), ("Pete", None, "yes")])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_end_reads_as_the_clean_file(encoding, line_end):
    text = (
        "Zoë: it’s £4 at the café…\nJosé: “naïve” – that is what they said to us when we asked for the bill\n"
    )
    assert opened(text.replace("\n", line_end).encode(encoding)) == opened(text)
    assert turns(opened(text))[0] == ("Zoë", None, "it’s £4 at the café…")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "the ferry costs £12 each way now"),
        ("cp1252", "la traversée coûte très cher à présent"),
        ("cp1250", "prom odpływa o świcie, więc musimy się spieszyć"),
        ("cp1250", "přívoz odplouvá za svítání, takže musíme spěchat"),
        ("cp1251", "паром уходит на рассвете"),
        ("cp1253", "το πλοίο φεύγει τα ξημερώματα"),
        ("cp932", "フェリーは夜明けに出発します"),
        ("utf-8", "it was €5\nit was €5"),
    ],
)
def test_the_code_pages_of_windows_are_told_apart(encoding, text):
    assert turns(opened(text.encode(encoding))) == [(None, None, text)]


def test_one_accent_at_the_end_of_a_long_file_is_read():
    assert (
        turns(opened(("we rowed on\n\n" * 20_000 + "to the café").encode("cp1252")))[-1][2] == "to the café"
    )


def test_text_that_stops_inside_a_character_is_refused():
    assert "cut off" in refusal("it’s the café we’d seen in Malmö".encode()[:-1])


@pytest.mark.parametrize("name", ["no extension", "talk.docx", "-talk [1] 50% é.JSON", ".srt"])
def test_a_name_decides_nothing(tmp_path, name):
    (tmp_path / name).write_text("Ola: ready\nPete: yes")
    assert turns(read(tmp_path / name)) == [("Ola", None, "ready"), ("Pete", None, "yes")]


def test_an_evaluation_table_reads_as_punctuated_text():
    table = "Well\tCOMMA\nwe\tO\nleft\tPERIOD\n\nWhy\tQUESTION\n"
    assert turns(opened(table)) == [(None, None, "Well, we left."), (None, None, "Why?")]
    assert "line 6" in refusal(table + "because\tCOM")


def test_the_notice_says_that_line_numbers_were_left_out():
    lines = ["Q. Did you sail?", "A. We did.", "Q. When was that?", "A. At dawn."]
    numbered = "\n".join(f"{number}   {line}" for number, line in enumerate(lines, 1))
    assert read_pasted(numbered).left_out == ("the line numbers",)
