import pytest

from engine.proofing.near_misses import find_near_misses
from engine.proofing.spelling import Speller, lookup_forms


@pytest.fixture(scope="module")
def speller():
    return Speller()


def flagged(speller, text, known=()):
    return [text[start:end] for start, end in speller.find_misspelt(text, known)]


def test_common_slips_are_flagged_though_the_lexicon_has_them(speller):
    slips = ["teh", "recieve", "definately", "seperate", "thier", "didnt", "blorptastic"]
    assert flagged(speller, " ".join(slips)) == slips


@pytest.mark.parametrize(
    "text",
    [
        "my neighbour realised the colour was grey",
        "um mm-hmm gonna didn’t we'll Nora's part-time job in Llandudno",
        "NHSBT 3rd example.org/a_b [inaudible 12:03] 東京 שלום 🙂",
    ],
)
def test_british_spellings_speech_names_and_what_is_no_word_pass(speller, text):
    assert flagged(speller, text) == []


def test_known_terms_pass_in_any_case_and_as_possessives(speller):
    assert flagged(speller, "zorblat's Flurbex wibblo", lookup_forms("Zorblat flurbex")) == ["wibblo"]


@pytest.mark.parametrize(("slip", "word"), [("recieve", "receive"), ("Teh", "The"), ("didnt", "didn't")])
def test_the_likeliest_correction_comes_first(speller, slip, word):
    assert speller.corrections(slip)[0] == word


def test_near_misses_are_whole_phrases_that_are_not_the_term_already():
    texts = [
        "a qualtrix survey in qual tricks",
        "qualtrix, Qualtrics's and qualtrics",
        "Mary Kate and marykate",
    ]
    found = [
        (miss.found, miss.term, miss.count)
        for miss in find_near_misses(texts, ["Qualtrics", "Mary Kate", "Al"])
    ]
    assert found == [
        ("qualtrix", "Qualtrics", 2),
        ("marykate", "Mary Kate", 1),
        ("qual tricks", "Qualtrics", 1),
    ]


@pytest.mark.parametrize(
    ("code", "text", "slips"),
    [
        ("de", "Die Regierungsbrücke ist eigentlich entlich nähmlich zu", ["entlich", "nähmlich"]),
        ("fr", "Aujourd'hui l'homme qu’il voit lorsqu'elle mange un œuf est fatiguué", ["fatiguué"]),
        ("fr", "L’Europe de Martin est bele", ["bele"]),
        ("nl", "Dat zei dhr. Jansen", []),
        ("de", "Natu\u0308rlich kommt Mu\u0308ller", []),
    ],
)
def test_another_language_is_spelt_by_its_own_dictionary(code, text, slips):
    assert flagged(Speller(code), text) == slips
