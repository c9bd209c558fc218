"""A table of pseudonyms is read rightly or refused, and never backwards."""

from itertools import product

import pytest

from engine.errors import StetError
from engine.names.lists import PSEUDONYMS, set_pseudonym
from engine.names.matching import Pseudonym
from engine.storage.lists import ListFile

# Stand-ins that look like names, so that only the headings can tell the columns apart.
PAIRS = (Pseudonym("Odile Faure", "Marie"), Pseudonym("Joost", "Piet"))
HEADINGS = {
    "en": ("First name|Real name|Participant's name|Interviewee", "Pseudonym|Fake name|Code name|Stand-in"),
    "de": ("Vorname|Klarname|Echter Name|Teilnehmername", "Pseudonym|Deckname|Kürzel|Anonymisierter Name"),
    "nl": ("Voornaam|Echte naam|Naam", "Pseudoniem|Schuilnaam|Fictieve naam"),
    "fr": ("Prénom|Nom réel|Vrai nom|NOM", "Pseudonyme|Nom d'emprunt|Prénom fictif"),
    "es": ("Nombre|Nombre real|Nombre y apellidos", "Seudónimo|Nombre ficticio|Código"),
    "it": ("Nome|Nome vero|Nome e cognome", "Pseudonimo|Nome di fantasia|Codice"),
    "pt": ("Nome verdadeiro|Nome completo", "Pseudônimo|Nome fictício"),
}


def table(name, pseudonym, order, pairs=PAIRS):
    rows = [(name, pseudonym), *((it.name, it.pseudonym) for it in pairs)]
    return "\n".join(",".join(row[::order]) for row in rows)


@pytest.mark.parametrize("language", HEADINGS)
def test_headings_say_which_column_has_the_real_names_in_either_order(language):
    names, pseudonyms = (text.split("|") for text in HEADINGS[language])
    for name, pseudonym, order in product(names, pseudonyms, (1, -1)):
        assert PSEUDONYMS.parse(table(name, pseudonym, order)) == PAIRS, (name, pseudonym, order)


@pytest.mark.parametrize(
    ("name", "pseudonym"),
    [
        ("Interviewee", "Name in the thesis"),
        ("Name", "Name used in the report"),
        ("Name on the consent form", "Name"),
        ("Real name", "Name"),
        ("Wer", "Name im Text"),
        ("Child", "Pseudonym"),
        ("Name", "Shown as"),
        ("Who", "Pseudonym chosen by them"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_unusual_headings_are_read_rightly_or_refused(name, pseudonym, order):
    try:
        assert PSEUDONYMS.parse(table(name, pseudonym, order)) == PAIRS
    except StetError as error:
        assert "head the columns" in str(error)


@pytest.mark.parametrize("headings", ["", "Tunnus,Haastateltava\n", "Name,Pseudonym\n"])
def test_codes_where_the_real_names_should_be_are_refused(headings):
    with pytest.raises(StetError, match="the pseudonym where the real name should be"):
        PSEUDONYMS.parse(f"{headings}P1,Odile Faure\nParticipant 2,Joost\n")


@pytest.mark.parametrize(
    "text",
    [
        "ID;Nom;Prénom;Pseudonyme\n1;Faure;Odile;Marie\n2;;Joost;Piet",
        "Pseudonyms of the pilot\nAlias,First name,Surname,Age\nMarie,Odile,Faure,40\nPiet,Joost",
        'Name,Pseudonym,Notes\nOdile Faure,Marie,"rang, twice\nleft, early"\nJoost,Piet,',
        "Name,Pseudonym\nOdile Faure,Marie\n\nPseudonym;Name\nPiet;Joost",
    ],
)
def test_names_in_two_columns_and_tables_that_were_joined_are_read(text):
    assert PSEUDONYMS.parse(text) == PAIRS


@pytest.mark.parametrize(
    "line",
    [
        "Ana = NAME",
        "Ana = Pseudonym",
        "Ana,[name]",
        "Ana,Anonymous",
        "Real Madrid,the club",
        "Speaker 1,Ana",
        "Pseudonyms: pilot",
    ],
)
def test_an_entry_that_resembles_headings_is_an_entry(line):
    assert len(PSEUDONYMS.parse(f"{line}\nTom,P2")) == 2


@pytest.mark.parametrize("line", ["Ward 7 = Ward A", "M62 = the motorway", "P4 = Odile", "P1 = P1"])
def test_a_typed_line_may_replace_a_code(line):
    assert PSEUDONYMS.parse(line) == (Pseudonym(*line.split(" = ")),)


NICKNAMES = 'Name,Nickname,Pseudonym\nOdile Faure,"Didi, Lili",P1\nJoost,n/a,P2\n'


@pytest.mark.parametrize("heading", ["Nickname", "Also known as", "Spitzname"])
def test_nicknames_get_their_rows_pseudonym(heading):
    entries = PSEUDONYMS.parse(NICKNAMES.replace("Nickname", heading))
    assert {it.name: it.pseudonym for it in entries} == {
        "Odile Faure": "P1",
        "Didi": "P1",
        "Lili": "P1",
        "Joost": "P2",
    }


@pytest.mark.parametrize(("name", "pseudonym"), [*product(("Odile Faure", "Didi", "Ute"), ("P9", None))])
def test_changing_one_name_of_a_row_leaves_its_other_names_listed(tmp_path, name, pseudonym):
    (file := ListFile(PSEUDONYMS, tmp_path / "list.txt")).path.write_text(NICKNAMES)
    wanted = {it.name: it.pseudonym for it in file.read().entries} | {name: pseudonym}
    set_pseudonym(file, name, pseudonym)
    assert {it.name: it.pseudonym for it in file.read().entries} == {k: v for k, v in wanted.items() if v}
