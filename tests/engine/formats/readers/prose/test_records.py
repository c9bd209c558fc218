"""The records of courts, parliaments and note-taking programs, which hold more than speech."""

import textwrap

import pytest

from benchmarks.reading_files import pdf_file
from tests.engine.formats.readers.documents.test_documents import MAKERS
from tests.engine.formats.readers.opened import notice, opened, turns

HEARING = [
    ("THE COURT", "We are here on the claim for salvage of the schooner. You may begin."),
    ("MS. BERG", "Thank you. My client towed her for nine miles from the Outer Skerries to the quay."),
    ("THE COURT", "Had her crew asked for a tow, or were they still hoping that the wind would change?"),
    ("MR. MOE", "They had not. I would put it this way: they were waiting."),
]
COVER = ["IN THE ADMIRALTY COURT", "APPEARANCES:", "OLA BERG, for the salvor", "P R O C E E D I N G S"]
CERTIFICATE = ["REPORTER'S CERTIFICATE", "I certify that this is a true record.", "Dated: 3 May", "Liv Dahl"]
INDEX = ["C", "claim [1] 2:1    quay [1] 3:2", "client [1] 2:3   salvage 2:1", "crew [2] 3:3,5", "M"]
INDEX += ["miles 2:4", "nine 2:3", "tow [2] 3:3", "4:1"]


def printed(*bodies):
    """Pages with a header, and their number above a footer."""
    return [
        ["Salvage hearing", "", *body, "", f"{at:>30}", "Quay Reporters"] for at, body in enumerate(bodies, 7)
    ]


def record():
    said = [line for name, text in HEARING for line in textwrap.wrap(f"{name}: {text}", 55)]
    bodies = (COVER, said[:3], said[3:], CERTIFICATE)
    numbered = ([f"{at:<4}{line}" for at, line in enumerate([*body, "", ""], 1)] for body in bodies)
    return printed(*numbered, INDEX)


@pytest.mark.parametrize(
    "content", [pdf_file(record()), "\f".join(map("\n".join, record()))], ids=["PDF", "text"]
)
def test_a_court_record_opens_as_its_speech_and_names_the_rest(content):
    assert turns(opened(content)) == [(name, None, text) for name, text in HEARING]
    assert notice(content).endswith(
        "Left out the page headers and footers; the line numbers; the cover pages; "
        "the reporter's certificate; the word index"
    )


def test_a_word_index_is_left_out_of_a_record_without_pages():
    text = "\n".join([*(f"{name}: {text}" for name, text in HEARING), "", "INDEX", *INDEX])
    assert turns(opened(text)) == [(name, None, text) for name, text in HEARING]
    assert notice(text).endswith("Left out the word index")


def test_a_roll_call_in_alphabetical_order_is_no_index():
    names = ["Aas", "Berg", "Dahl", "Eide", "Foss", "Moe"]
    text = "Chair  0:01\nAnswer to your names.\n\n"
    text += "".join(f"{name}  0:1{at}\nhere\n\n" for at, name in enumerate(names))
    assert [name for name, *_ in turns(opened(text))] == ["Chair", *names]


@pytest.mark.parametrize("end", ["put it thus:\nThey waited.", "Board:\nthey waited."])
def test_words_that_a_line_break_puts_before_a_colon_are_no_speaker(end):
    text = f"MS. BERG: I must\n{end}\nTHE COURT: Go on.\nMS. BERG: Again I\n{end}\nTHE COURT: Thank you."
    assert [name for name, *_ in turns(opened(text))] == ["MS. BERG", "THE COURT"] * 2


def test_in_wrapped_lines_a_word_of_any_language_may_land_before_a_colon():
    lines = (
        "Wir lagen im Hafen\nund warteten auf Wind,\nund am Abend\nblieb die eine\nFrage: Wann fahren wir?"
    )
    text = f"OLA: {lines}\nPETE: Und dann?\nOLA: Dann kam er."
    assert [name for name, *_ in turns(opened(text))] == ["OLA", "PETE", "OLA"]


@pytest.mark.parametrize("name", ["jo", "Mother"])
def test_one_who_answers_unpunctuated_questions_is_a_speaker(name):
    text = f"INT: how old\n{name}: Two.\nINT: and now\n{name}: Three.\nINT: thanks"
    assert [speaker for speaker, *_ in turns(opened(text))] == ["INT", name, "INT", name, "INT"]


def test_a_parliaments_members_keep_their_titles_parties_and_offices():
    chair = "Vizepräsidentin Dr. h. c. Liv Dahl"
    said = [
        (chair, "Wir beginnen."),
        ("Pete von der Moe (Kiel) (XYZ)", "Danke.\nAußerdem: Es eilt.\n(Zuruf von der UVW: Nein!)"),
        (chair, "Bitte."),
        ("Ola Berg, Parl. Staatssekretärin bei der Ministerin für Fischerei, Werften und Inseln", "Gern."),
        (chair, "Das war es."),
    ]
    text = (
        "Beginn: 13:05 Uhr\n\n"
        + "".join(f"{name}:\n{text}\n\n" for name, text in said)
        + "(Schluss: 14.10 Uhr)"
    )
    assert turns(opened(text)) == [(name, None, text) for name, text in said]
    assert "“Beginn: 13:05 Uhr”, “(Schluss: 14.10 Uhr)”" in notice(text)


TALK = "OB: Wohin?\nPM: Zum Kai.\n{}\nOB: Warum?\nPM: Die Flut."


@pytest.mark.parametrize(
    "text",
    [
        "Umgebung: Eine Werft am Fluss.\n" + TALK.format(""),
        TALK.format("Beobachtung:\nEr zeigt hinaus."),
        TALK.format("Abb. 2: Der Kai im Winter."),
    ],
)
def test_a_heading_or_caption_is_no_speaker_and_keeps_its_words(text):
    found = opened(text).turns
    assert {turn.speaker for turn in found} - {None} == {"OB", "PM"}
    kept = " ".join(turn.text for turn in found).split()
    assert kept == [word for word in text.split() if word not in ("OB:", "PM:")]


@pytest.mark.parametrize("line", ["Kellner: Noch Tee?", "LD:\nHalt.", "Dr. Dahl:\nHalt.", "Gast 3: Halt."])
def test_someone_who_speaks_once_is_still_a_speaker(line):
    assert opened(TALK.format(line)).turns[2].speaker == line.partition(":")[0]


@pytest.mark.parametrize("kind", ["Word", "RTF"])
def test_fathoms_links_and_notes_are_left_out_and_named(kind):
    content = MAKERS[kind](
        [
            "Crew: weekly call",
            "VIEW RECORDING - 3 mins (No highlights): https://example.org/1",
            "@0:02 - Ola Berg",
            "The sail is torn.",
            "ACTION ITEM: Mend the sail - WATCH: https://example.org/1?t=2  It can wait.",
            "@0:09 - iPad",
            "BOOKMARK: Agreed - WATCH",
            "Fine.",
        ]
    )
    assert opened(content).title == "Crew: weekly call"
    assert turns(opened(content)) == [
        ("Ola Berg", 2, "The sail is torn.\nIt can wait."),
        ("iPad", 9, "Fine."),
    ]
    assert "the link to the recording; the notes “ACTION ITEM: Mend the sail”, “BOOKMARK" in notice(content)


@pytest.mark.parametrize(
    "heading",
    ["Ola Berg\n12:07", "Ola Berg 12:07", "Ola Berg\n12 minutes 7 seconds", "Ola Berg 12\xa0min 7\xa0s"],
)
def test_a_single_turn_has_its_speaker_and_time(heading):
    assert turns(opened(f"{heading}\nWe rowed.")) == [("Ola Berg", 727, "We rowed.")]


@pytest.mark.parametrize("heading", ["Winter Fishing\n12:07", "Pete Berg Interview\n12:07", "John 3:16"])
def test_a_title_with_a_time_is_no_speaker(heading):
    assert opened(f"{heading}\nWe rowed.").turns[0].speaker is None


def test_a_time_in_words_may_follow_the_name():
    text = "Ola Berg 0 Minuten 4 Sekunden\nHow long?\n\nPete Moe 1 Minute\nAbout 5 minutes\n\n"
    assert turns(opened(f"{text}Ola Berg 1 Stunde 0 Minuten 2 Sekunden\nOh.")) == [
        ("Ola Berg", 4, "How long?"),
        ("Pete Moe", 60, "About 5 minutes"),
        ("Ola Berg", 3602, "Oh."),
    ]


@pytest.mark.parametrize(
    "table",
    [
        "Time,Speech\n,[0:04] Ola: Ready?\n,Pete (0:09): No.\n,[1:00] Ola: Now?",
        "Time,Speaker,Speech\n0:04,,Ola: Ready?\n0:09,,Pete: No.\n1:00,,Ola: Now?",
    ],
)
def test_names_and_times_that_are_typed_into_the_cell_of_speech_are_found(table):
    assert turns(opened(table)) == [("Ola", 4, "Ready?"), ("Pete", 9, "No."), ("Ola", 60, "Now?")]
