"""A listed name covers its parts and forms, doubts are asked about, and ordinary words stay."""

import random
import re

import pytest

from engine.names.finding.survey import find_name_candidates, missed_names
from engine.names.homonyms import ASK_RANGE
from engine.names.matching import UNDECIDED, NameMatcher, Pseudonym
from engine.names.replacing import pseudonymise
from engine.transcript.blocks import make_turn
from engine.transcript.model import Transcript
from tests.engine.formats.examples import exported, said

FIRST_NAMES = ["Idris", "Noemi", "Tadeusz", "Chiamaka", "Jörg", "Leocadia"]
SURNAMES = ["Okonjo", "Vasquez", "Brühl", "Kroeger", "Ferreby", "Llewellyn-Abara"]
SENTENCES = {
    "en": ("We think that {} was at the house with them.", "Mr", ["s", "'s", "’s"]),
    "de": ("Ich habe das mit {} und auch nicht mit dem Hund gemacht.", "Herrn", ["s", "sche", "chen"]),
    "nl": ("Ik heb het met {} en ook niet met een hond gedaan.", "mevrouw", ["s", "'s", "tje"]),
    "fr": ("Je suis avec {} dans une maison qui est pour nous.", "madame", ["s"]),
    "es": ("Yo estoy con {} pero los otros no, y es muy tarde.", "doña", ["s", "cito"]),
    "it": ("Io sono con {} ma non ho anche questo per gli altri.", "signor", []),
    "pt": ("Eu não estou com {} e isso também foi muito bom.", "dona", ["s", "zinho"]),
}


def listed(*lines):
    return [Pseudonym(*line.split(" = ")) for line in lines]


def replaced(text, *lines):
    return NameMatcher(listed(*lines)).replace(text)


def asked(text, *lines):
    """The undecided rows of the panel that are parts or forms of a listed name."""
    return {
        item.name
        for item in find_name_candidates(said(text), listed(*lines))
        if item.undecided_count and item.owners
    }


def some_form(chance, first, last, title, endings):
    form = chance.choice(
        [
            f"{first} {last}",
            f"{first} T. {last}",
            f"{first} Gwilym {last}",
            f"{first[0]}. {last}",
            f"{last} {first}",
            f"{title} {last}",
            first,
            last,
            chance.choice([first, last]) + chance.choice(["", *endings]),
        ]
    )
    respelt = {"ü": "ue", "ö": "oe", "oe": "ö"}
    return re.sub("ü|ö|oe(?=g)", lambda it: respelt[it[0]], form) if chance.random() < 0.5 else form


@pytest.mark.parametrize("language", SENTENCES)
def test_every_part_and_form_of_a_listed_name_goes_and_the_other_words_stay(language):
    chance, (sentence, title, endings) = random.Random(language), SENTENCES[language]
    before, after = map(re.escape, sentence.split("{}"))
    for _ in range(150):
        first, last = chance.choice(FIRST_NAMES), chance.choice(SURNAMES)
        entry = chance.choice([f"{first} {last}", f"Dr {first} {last}", f"{first} G. {last}"])
        text = sentence.format(some_form(chance, first, last, title, endings))
        result = replaced(text, f"{entry} = P1")
        assert re.fullmatch(rf"{before}({title} )?P1(['’]?s)?{after}", result), (entry, text)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Amy Stone", "This is the President Stone Town Hall.", "This is the President P1 Town Hall."),
        ("Amy Bush", "It is in the Bush Family Trust.", "It is in the P1 Family Trust."),
        ("Hughes", "We saw the Hugheses.", "We saw the P1es."),
        ("Gareth Vaughan", "so gareth t vaughan and gareth james vaughan", "so P1 and P1"),
        ("Gareth Vaughan", 'Ask Gareth "Gaz" Vaughan or Gareth V.', "Ask P1 or P1."),
        ("Gareth Vaughan", "GARETH SAW VAUGHAN", "P1 SAW P1"),
        ("Gareth Ifor Vaughan", "Ask Gareth Vaughan.", "Ask P1."),
        ("Mrs Vaughan", "Ask Vaughan.", "Ask P1."),
        ("Özdemir", "Ask Oezdemir.", "Ask P1."),
        ("Juergen Bauer", "Ask Jürgen Bauer.", "Ask P1."),
        ("Joe", "Ask Jo.", "Ask Jo."),
        ("Martin Oakes", "Ask Martina.", "Ask Martina."),
        ("Wim van der Zwaag", "Ik zag meneer van der Zwaag.", "Ik zag meneer P1."),
        ("Lupe Ibarra", "Yo estoy con Lupita.", "Yo estoy con P1."),
        ("Paolo Gatti", "Io sono con Paolino.", "Io sono con P1."),
        ("إبراهيم", "قال ابراهيم ولإبراهيم", "قال P1 ولP1"),
        ("فاطمة الزهراني", "مع فاطمه ثم للزهراني", "مع P1 ثم P1"),
        ("عبدالله", "مع عبد الله إن شاء الله", "مع P1 إن شاء الله"),
        ("علي", "جلس علي على الكرسي", "جلس P1 على الكرسي"),
        ("सुनीता शर्मा", "सुनीताजी और शर्माने कहा", "P1जी और P1ने कहा"),
        ("ज़ोया", "जोया आई", "P1 आई"),
        ("Ольга Петрова", "Я видел Ольгу с Петровой.", "Я видел P1 с P1."),
        ("Γιώργος", "Είδα τον Γιώργο.", "Είδα τον P1."),
        ("佐藤 花子", "佐藤さんと花子", "P1さんとP1"),
    ],
)
def test_a_form_goes_in_any_script_and_another_name_stays(name, text, expected):
    assert replaced(text, f"{name} = P1") == expected


def test_a_form_that_is_replaced_is_not_undecided():
    text = "We met Ms Vaughan and the Hugheses, and सुनीताजी."
    assert not missed_names(
        find_name_candidates(said(text), listed("Gareth Vaughan = P1", "Hughes = P2", "सुनीता = P3"))
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Will Stone", "Will you move the stone? I will."),
        ("Rose Potter", "The sun rose, and a potter came."),
        ("Mark Long", "it took a long time to mark the papers"),
        ("Hillcrest School", "The School was shut, and so was my school."),
        ("New York", "We moved to New Mexico, to a new house."),
        ("Ernst Koch", "Das ist ernst, und der Koch ist nicht da. Er ist ein Koch."),
        ("Pierre Petit", "Le chat est petit, et il est sur une pierre."),
        ("Luz Blanco", "El coche es blanco, y la luz está muy alta."),
        ("Rosa Bianchi", "Sono i fiori bianchi, e non una rosa."),
        ("Clara Costa", "Eu não fui para a costa, e a água é clara."),
        ("Piet de Groot", "Het huis is groot, en ik heb de sleutel niet."),
    ],
)
def test_a_part_that_is_an_ordinary_word_stays_where_it_is_the_word(name, text):
    assert replaced(text, f"{name} = P1") == text


def test_a_part_that_is_also_a_word_is_replaced_and_asked_about_unless_a_title_leads_to_it():
    text = "I told Mr Stone, and then Will left."
    assert replaced(text, "Will Stone = P1") == "I told Mr P1, and then P1 left."
    assert asked(text, "Will Stone = P1") == {"Will"}
    assert not asked(text, "Will Stone = P1", "Will = P1")


@pytest.mark.parametrize("seed", range(10))
def test_a_part_that_two_people_share_is_hidden_and_asked_about_until_it_is_listed(seed):
    chance = random.Random(seed)
    (one, other), last = chance.sample(FIRST_NAMES, 2), chance.choice(SURNAMES[:4])
    lines = f"{one} {last} = P1", f"{other} {last} = P2"
    text = f"We saw {one} B. {last}, {other[0]}. {last} and Dr {last}."
    assert replaced(text, *lines) == f"We saw P1, P2 and Dr {UNDECIDED}."
    assert missed_names(find_name_candidates(said(text), listed(*lines))) == [(last, 1)]
    assert replaced(text, *lines, f"{last} = P2") == "We saw P1, P2 and Dr P2."
    assert replaced(text, *lines, f"{last} = {last}") == f"We saw P1, P2 and Dr {last}."
    assert not asked(text, *lines, f"{last} = P2")


def test_a_speaker_who_could_be_two_listed_people_is_asked_about():
    people = listed("Idris Okonjo = P1", "Idris Ferreby = P2")
    assert missed_names(find_name_candidates(said("Yes.", "Idris"), people)) == [("Idris", 1)]
    assert NameMatcher(people).replace_in_speaker_label("Idris") == UNDECIDED


def test_a_pseudonym_that_describes_someone_loses_its_listed_names():
    lines = "Noemi = Idris's mother", "Idris Okonjo = P1", "Leeds = near Leeds"
    assert replaced("Noemi is in Leeds.", *lines) == f"P1's mother is in near {UNDECIDED}."


@pytest.mark.parametrize("seed", range(30))
def test_after_pseudonymising_a_listed_name_is_found_only_in_a_pseudonym(seed):
    chance = random.Random(seed)
    people = [(chance.choice(FIRST_NAMES), chance.choice(SURNAMES)) for _ in range(4)]
    pseudonyms = ["P1", "Kim Lowe", f"{people[0][0]} Lowe", f"{people[1][1]}s", f"{people[2][0]}'s friend"]
    entries = {" ".join(person): chance.choice(pseudonyms) for person in people} | {"Will Stone": "P9"}
    names = NameMatcher([Pseudonym(*pair) for pair in entries.items()])

    def some_text():
        sentence, title, endings = SENTENCES[chance.choice(list(SENTENCES))]
        return sentence.format(some_form(chance, *chance.choice(people), title, endings))

    turns = (make_turn(f"{some_text()} I will go. {some_text()}", " ".join(person)) for person in people)
    result = pseudonymise(Transcript(tuple(turns), some_text()), names)
    written = {item.pseudonym for name in entries for item in names.label_mentions(name)}
    for text in (result.title, exported(result, "txt"), *(turn.text for turn in result.turns)):
        spans = [it.span() for pseudonym in written for it in re.finditer(re.escape(pseudonym), text)]
        for item in names.mentions(text):
            assert item.pseudonym is None or any(low <= item.start < high for low, high in spans), text
    assert [turn.text for turn in pseudonymise(result, names).turns] == [turn.text for turn in result.turns]


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("07700 900456", "+44 7700 900456"),
        ("07700 900456", "+447700900456"),
        ("07700 900456", "0044 (0)7700 900 456"),
        ("+49 30 9018204", "030 9018204"),
        ("(212) 555-0188", "+1 212 555 0188"),
        ("Piet van den Broek", "Vandenbroek"),
        ("Piet van den Broek", "P. Vandenbroek"),
        ("Piet Vandenbroek", "van den Broek"),
        ("Samira el-Masri", "Elmasri"),
        ("Rosa de la Fuente", "Delafuente"),
        ("St Oswald's School", "Saint Oswald's School"),
        ("Saint Oswald's School", "St. Oswald's School"),
        ("4 Tanner Rd", "4 Tanner Road"),
    ],
)
def test_dialling_codes_joined_particles_and_abbreviations_are_covered(name, written):
    assert replaced(f"We had {written} on the form.", f"{name} = X1") == "We had X1 on the form."


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("noemi1", "P1-1"),
        ("2Okonjo2024", "2-P1-2024"),
        ("NoemiTadeusz", "P1-P2"),
        ("TadeuszFinal", "P2-Final"),
    ],
)
def test_a_pseudonym_never_runs_into_a_letter_or_a_digit(text, wanted):
    names = NameMatcher(listed("Noemi Okonjo = P1", "Tadeusz = P2"))
    assert names.replace_in_file_name(text) == names.replace_in_speaker_label(text) == wanted
    assert pseudonymise(said(f"Mail @{text} now."), names).turns[0].text == f"Mail @{wanted} now."


@pytest.mark.parametrize(
    ("name", "said", "exported"),
    [
        ("王小明", "王小明来了。小明说好。", "P1来了。P1说好。"),
        ("김민수", "김민수가 왔다. 민수야, 어디 가?", "P1가 왔다. P1야, 어디 가?"),
        ("田中太郎", "田中さんは太郎と呼ばれる。", "P1さんはP1と呼ばれる。"),
    ],
)
def test_a_part_of_a_name_without_spaces_is_replaced_and_asked_about(name, said, exported):
    matcher = NameMatcher([Pseudonym(name, "P1")])
    assert matcher.replace(said) == exported
    assert ASK_RANGE[0] < matcher.mentions(said)[-1].probability < ASK_RANGE[1]
