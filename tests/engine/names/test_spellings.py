"""No spelling of a listed name gets through any format, and the same word is left alone."""

import random
import re
import unicodedata

import pytest

from engine.formats.reading import read
from engine.formats.writing import FORMATS
from engine.names.matching import NameMatcher, Pseudonym, numbered_pseudonyms_for
from engine.text.words import letters_of, unaccented
from engine.transcript.model import Block, Comment, Transcript, Turn
from tests.engine.formats.examples import everything_in, timed, write

PEOPLE = ["Inés Peña", "D'Arcy", "Anne-Lise", "Αχιλλέας", "Tariq Noor", "Meera", "Søren Ließ", "Дмитрий"]
SPELLINGS = [
    str.lower,
    str.upper,
    str.title,
    unaccented,
    lambda name: unicodedata.normalize("NFD", name),
    lambda name: name.replace("ø", "o").replace("ß", "ss"),
    *(lambda name, sign=sign: name.replace("'", sign) for sign in ("’", "‘", "ʼ", "`", "")),
    *(lambda name, sign=sign: name.replace("-", sign) for sign in ("–", "‑", " ", "")),
    *(lambda name, gap=gap: name.replace(" ", gap) for gap in (", ", "\xa0", ".", "_", "")),
]
SETTINGS = [
    "{}",
    "({})",
    "{}'s house",
    "{}s house",
    "#{}Rocks",
    "/{}CV.pdf",
    "x.org/{}",
    "@{}84",
    "[{} laughs]",
]


def traces(name, text):
    plain = letters_of(unaccented(text).replace("ø", "o"))
    parts = (letters_of(unaccented(part).replace("ø", "o")) for part in re.split("[ '-]", name))
    return [part for part in parts if part[3:] and part in plain]


def respelt(chance, name):
    for change in chance.sample(SPELLINGS, 3):
        name = change(name)
    return name


@pytest.mark.parametrize("name", PEOPLE)
def test_a_listed_name_goes_in_every_spelling_and_setting(name):
    chance = random.Random(name)
    for _ in range(150):
        spelling, setting = respelt(chance, name), chance.choice(SETTINGS)
        if setting.startswith(("#", "/")):
            spelling = "".join(unicodedata.normalize("NFC", spelling).title().split())
        listed = chance.choice([name, name.lower(), name.upper(), unaccented(name)])
        result = NameMatcher([Pseudonym(listed, "P1")]).replace(f"We saw {setting.format(spelling)} today.")
        assert result == f"We saw {re.sub('P1(?=[A-Z0-9])', 'P1-', setting.format('P1'))} today.", (
            listed,
            spelling,
        )


@pytest.mark.parametrize("extension", [*FORMATS, ".stet"])
def test_no_format_has_a_name_in_any_spelling_in_speech_speaker_comment_or_title(tmp_path, extension):
    chance = random.Random(extension)
    listed = tuple(Pseudonym(name, f"P{number}") for number, name in enumerate(PEOPLE))
    turns = []
    for number, name in enumerate(PEOPLE * 3):
        text = f"we saw {respelt(chance, name)} and {respelt(chance, name)}s dog"
        block = Block(text, comments=(Comment(0, 2, f"Ask {respelt(chance, name)}."),))
        turns.append(Turn(respelt(chance, name), (timed(block, 10.0 * number),)))
    path = tmp_path / f"out{extension}"
    write(Transcript(tuple(turns), respelt(chance, PEOPLE[0])), path, pseudonyms=listed)
    speech = " ".join(" ".join(turn.text for turn in read(path).turns).split())
    assert speech.count("we saw P3 and P3s dog") == 3
    assert not [part for name in PEOPLE for part in traces(name, speech)]
    words = set(re.findall(r"\w+", unaccented(everything_in(path.read_bytes())).casefold()))
    assert not [
        part for name in PEOPLE for word in words for part in traces(name, word) if word.startswith(part)
    ]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("35 Dock Street", "at thirty-five dock street or 36 Dock Street", "at P1 or 36 Dock Street"),
        ("Flat twenty one", "in flat 21 or flat 210", "in P1 or flat 210"),
        ("Room 104", "room one oh four, room one hundred and four", "P1, P1"),
        ("3rd Battalion", "the third battalion", "the P1"),
        ("0161 496", "oh one six one, four nine six", "P1"),
        ("T1", "a tone", "a tone"),
        ("Müller", "ask Mueller or Muller", "ask P1 or P1"),
        ("Tariq Noor", "see #tariqnoorrocks and /Tariq%20Noor.pdf", "see #P1-rocks and /P1.pdf"),
        ("Noor", "it is spelt N-O-O-R", "it is spelt P1"),
        ("Tariq Noor", "Tariq, uh, Noor", "P1"),
        ("Meera", "Mee\xadra", "P1"),
        ("0113 496 0123", "ring 01134 960123 now", "ring P1 now"),
        ("Noah", "no, ah, not that", "no, ah, not that"),
        ("Tom B", "the tomb of Tom B.", "the tomb of P1."),
        ("Donald", "Ms McDonald", "Ms McDonald"),
        ("Thi", "this is Thi", "this is P1"),
    ],
)
def test_a_name_is_found_in_its_other_forms_and_not_in_other_words(name, text, expected):
    assert NameMatcher([Pseudonym(name, "P1")]).replace(text) == expected


AS_NAME = [
    "I asked {} about it.",
    "{} said that it was late.",
    "Thanks, {}.",
    "It was {}'s idea.",
    "{}, can you hear me?",
    "So {} and I left early.",
    "My name is {}.",
]
AS_WORD = {
    "Will": ["What will you do?", "Will you come?", "It will be late.", "They will not.", "Will it work?"],
    "Mark": ["It left a mark on me.", "That is the question mark.", "We missed the mark."],
    "Hope": ["I hope so.", "There is no hope for it.", "Hope you are well.", "We hope that it works."],
    "May": ["It may be late.", "May I come in?", "You may have to wait.", "We left in May 2019."],
    "Bill": ["We paid the bill.", "It is a bill that passed.", "The bill was high."],
    "Long": ["It took a long time.", "How long is it?", "Long story short, we left."],
}


@pytest.mark.parametrize("bare", [False, True])
def test_a_name_that_is_also_a_word_is_replaced_where_it_is_the_name(bare):
    def replaced(name, text):
        text = re.sub(r"[.,?]", "", text.lower()) if bare else text
        return "P1" in NameMatcher([Pseudonym(name, "P1")]).replace(text)

    names = [replaced(name, sentence.format(name)) for name in AS_WORD for sentence in AS_NAME]
    words = [replaced(name, sentence) for name, sentences in AS_WORD.items() for sentence in sentences]
    assert sum(names) / len(names) >= (0.8 if bare else 0.95)
    assert sum(words) / len(words) <= (0.2 if bare else 0.05)


def test_an_ordinary_word_that_is_listed_as_one_goes_everywhere():
    assert NameMatcher([Pseudonym("nurse", "colleague")]).replace("The nurse left.") == "The colleague left."


def test_adding_the_speakers_leaves_roles_and_the_word_will_alone():
    roles = [
        "Interviewer",
        "INTERVIEWER 2",
        "Speaker 1",
        "SPEAKER_00",
        "P1",
        "Q",
        "Moderator",
        "Female voice",
    ]
    names = NameMatcher(numbered_pseudonyms_for([*roles, "Will Turner"]))
    assert [names.replace_in_speaker_label(role) for role in roles] == roles
    assert names.replace_in_speaker_label("Will Turner") == names.replace_in_speaker_label("will") == "P2"
    for text in ("what will you do", "What will you do?", "WHAT WILL YOU DO", "The interviewer will ask."):
        assert names.replace(text) == text
    assert names.replace("Thanks, Will. Is Will Turner right?") == "Thanks, P2. Is P2 right?"


def test_a_kept_name_shields_only_what_lies_inside_it():
    names = NameMatcher(
        [Pseudonym("Santa Inés", "Santa Inés"), Pseudonym("Inés", "P1"), Pseudonym("Inés Peña", "P1")]
    )
    assert names.replace("Inés left Santa Inés") == "P1 left Santa Inés"
    assert "Peña" not in names.replace("Santa Inés Peña")


@pytest.mark.parametrize(
    ("stem", "expected"),
    [
        ("02 Will Turner", "02 P-4"),
        ("will_turner_final", "P-4_final"),
        ("WTurnerFinal", "W-P-4-Final"),
        ("turnerinterview", "P-4-interview"),
        ("school visit: 2", "school visit: 2"),
    ],
)
def test_a_files_name_loses_every_part_of_a_listed_name(stem, expected):
    listed = [Pseudonym("Will Turner", "P/4"), Pseudonym("Hillcrest School", "S")]
    assert NameMatcher(listed).replace_in_file_name(stem) == expected
