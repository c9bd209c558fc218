"""Reviewing keeps each language's conventions: the Spanish ¿, the French space, and the Dutch IJ."""

from dataclasses import replace

import pytest

from engine.formats.options import ExportOptions
from engine.formats.projects.project import Project, load_project, save_project
from engine.formats.reading import read
from engine.formats.writers import stet_json
from engine.transcript import review
from engine.transcript.checking import stop_for_check
from engine.transcript.document import Document
from engine.transcript.editing.edits import edit
from engine.transcript.editing.sentences import punctuate, switch_capitals
from engine.transcript.editing.turns import auto_merge
from engine.transcript.features import ALL_FEATURES, Feature
from engine.transcript.model import ViewPosition
from engine.transcript.stops import stops_in
from engine.transcript.suggestion import State
from tests.engine.tongues import GERMAN, QUESTION, talk
from tests.engine.transcript.marked import exported, transcript

SPANISH = "Hola. {>¿}{v>V}ienes<20> hoy{>?} {o>O^} te quedas{>.}"
FRENCH = "Tu viens<20> demain{>\u202f}{>?} {j>J^}e pars{>.}"


def document(line, language):
    return Document(replace(transcript(line), language=language), ALL_FEATURES)


def marks(doc):
    return [stop for stop in stops_in(doc.block(0, 0), doc.features, 0, 0) if stop.suggestion.is_mark]


@pytest.mark.parametrize(
    ("line", "language", "stop", "mark", "expected"),
    [
        (SPANISH, "es", 0, "?", "Hola. ¿Vienes hoy? O te quedas."),
        (SPANISH, "es", 0, "", "Hola. Vienes hoy o te quedas."),
        (SPANISH, "es", 0, ".", "Hola. Vienes hoy. O te quedas."),
        (SPANISH, "es", 1, "?", "Hola. ¿Vienes hoy? ¿O te quedas?"),
        ("Ya. Vino el Sr. Gil{>.}", "es", 0, "?", "Ya. ¿Vino el Sr. Gil?"),
        ("Y tú, ¿vienes{>.}", "es", 0, "?", "Y tú, ¿vienes?"),
        ("{¿>}Vienes{?>.}", "es", 0, "?", "¿Vienes?"),
        ("{¿>}Vienes{?>.}", "es", 0, ",", "Vienes,"),
        (FRENCH, "fr", 0, ",", "Tu viens demain, je pars."),
        (FRENCH, "fr", 1, "?", "Tu viens demain\u202f? Je pars\u202f?"),
        ("Ah bon? Tu pars{>.}", "fr", 0, "?", "Ah bon? Tu pars?"),
        ("Ah bon ! Tu pars{>.}", "fr", 0, "?", "Ah bon ! Tu pars ?"),
        (FRENCH, "fr", 0, "!", "Tu viens demain\u202f! Je pars."),
        (FRENCH, "fr", 0, ":", "Tu viens demain\u202f: je pars."),
        (FRENCH, "fr", 1, "!", "Tu viens demain\u202f? Je pars\u202f!"),
        ("Ah bon? Un mot{>,} merci.", "fr", 0, ":", "Ah bon? Un mot: merci."),
        ("You come{>.}", "en", 0, "?", "You come?"),
        ("Het vriest{>.} {ij>IJ^}s overal.", "nl", 0, ",", "Het vriest, ijs overal."),
        ("Het vriest{>,} ijs overal.", "nl", 0, ".", "Het vriest. IJs overal."),
        ("Piove{.>.} I ragazzi restano.", "it", 0, ",", "Piove, i ragazzi restano."),
    ],
)
def test_choosing_a_mark_brings_its_signs_and_capitals_along(line, language, stop, mark, expected):
    doc = document(line, language)
    doc.apply(review.choose(doc, marks(doc)[stop], mark))
    assert exported(doc) == expected
    doc.apply(review.revert(doc))
    assert exported(doc) == doc.turns[0].text


def test_a_question_is_one_stop_and_its_sign_shares_the_decision():
    doc = document(FRENCH, "fr")
    assert doc.tally.stops(doc.features) == 2
    assert doc.tally.pending(Feature.QUESTIONS, doc.features) == 1
    doc.apply(review.decide(doc, marks(doc)[0], State.ACCEPTED))
    doc.features = frozenset()
    assert exported(doc) == "Tu viens demain\u202f? Je pars"


def test_with_questions_off_the_signs_go_and_an_accepted_period_keeps_them_away():
    doc = document(SPANISH, "es")
    doc.features -= {Feature.QUESTIONS}
    assert exported(doc) == "Hola. Vienes hoy. O te quedas."
    doc.apply(review.decide_all(doc, State.ACCEPTED))
    doc.features = ALL_FEATURES
    assert exported(doc) == "Hola. Vienes hoy. O te quedas."


@pytest.mark.parametrize(("mark", "expected"), [(".", "Vienes. ¿Hoy?"), ("?", "¿Vienes? ¿Hoy?")])
def test_a_new_end_inside_a_question_moves_its_opener(mark, expected):
    doc = document(SPANISH, "es")
    doc.apply(review.choose(doc, stop_for_check(doc, 0, 0, doc.block(0, 0).checks[0]), mark))
    assert exported(doc) == f"Hola. {expected} O te quedas."


def test_deleting_a_suggested_question_mark_takes_its_opener_along():
    doc = document(SPANISH, "es")
    at = exported(doc).index("?")
    doc.apply(edit(doc, ViewPosition(0, 0, at), ViewPosition(0, 0, at + 1), ""))
    assert exported(doc) == "Hola. Vienes hoy o te quedas."


def test_signs_last_through_a_project_and_json(tmp_path):
    given = replace(transcript(SPANISH), language="es")
    save_project(Project(given, given), tmp_path / "a.stet")
    (tmp_path / "a.json").write_bytes(stet_json.write(given, ExportOptions()))
    for opened in (load_project(tmp_path / "a.stet")[0].transcript, read(tmp_path / "a.json")):
        doc = Document(opened)
        doc.apply(review.decide(doc, marks(doc)[0], State.REJECTED))
        assert exported(doc) == "Hola. Vienes hoy o te quedas."


def place(doc, shown, past=0):
    return ViewPosition(0, 0, doc.view(0, 0).text.index(shown) + past)


@pytest.mark.parametrize(
    ("line", "language", "word", "expected"),
    [
        (FRENCH, "fr", "demain", "Tu viens demain je pars."),
        ("Tu viens ? Moi aussi.", "fr", "viens", "Tu viens moi aussi."),
        (SPANISH, "es", "hoy", "Hola. Vienes hoy o te quedas."),
        ("¿Vino el Sr. Gil? Yo no.", "es", "Gil", "Vino el Sr. Gil yo no."),
        ("¿Vienes hoy te quedas?", "es", "hoy", "¿Vienes hoy? ¿Te quedas?"),
        ("¿Vienes. Ya voy mañana", "es", "voy", "¿Vienes. Ya voy. Mañana"),
        ("Das Geld ist knapp. Geld fehlt.", "de", "knapp", "Das Geld ist knapp Geld fehlt."),
        ("Wir hatten keine. Kinder waren teuer.", "de", "keine", "Wir hatten keine Kinder waren teuer."),
        ("Wir kamen. Dann ging er.", "de", "kamen", "Wir kamen dann ging er."),
        ("Wir gingen zu Dr. Müller.", "de", "Dr", "Wir gingen zu Dr. Müller."),
        ("Ik ga weg. 's Avonds kom ik.", "nl", "weg", "Ik ga weg 's avonds kom ik."),
        ("We saw Leeds first. Leeds was shut.", "en", "first", "We saw Leeds first Leeds was shut."),
        (
            "We saw The Who first. The end of the day.",
            "en",
            "first",
            "We saw The Who first the end of the day.",
        ),
        ("Ik sliep 's morgens werk ik.", "nl", "sliep", "Ik sliep. 's Morgens werk ik."),
    ],
)
def test_ending_or_joining_a_sentence_by_hand_keeps_the_signs_in_step(line, language, word, expected):
    doc = document(line, language)
    for mend in punctuate(doc, place(doc, word, 1)):
        doc.apply(edit(doc, *mend))
    assert exported(doc) == expected


def test_joining_sentences_by_hand_spares_what_restore_took_for_a_name():
    given = transcript("we met{>.} {l>L}ondon was cold")
    (block,) = given.turns[0].blocks
    mark, capital = block.suggestions
    block = replace(block, suggestions=(replace(mark, before_name=True), capital))
    doc = Document(replace(given, turns=(replace(given.turns[0], blocks=(block,)),)), ALL_FEATURES)
    for mend in punctuate(doc, place(doc, "met", 1)):
        doc.apply(edit(doc, *mend))
    assert exported(doc) == "we met London was cold"


def test_merging_keeps_one_speakers_turns_in_two_languages_apart():
    doc = Document(talk(f"Ute: {GERMAN}", f"Ute: {QUESTION}", f"Ute: {QUESTION}"))
    doc.apply(auto_merge(doc))
    assert [turn.text for turn in doc.turns] == [GERMAN, f"{QUESTION} {QUESTION}"]


def test_merging_turns_knows_each_languages_murmurs_of_assent():
    doc = Document(talk("Ute: Wir fuhren bis", "Bo: Genau.", "Ute: nach Kiel.", language="de"))
    doc.apply(auto_merge(doc))
    assert [turn.text for turn in doc.turns] == ["Wir fuhren bis nach Kiel.", "Genau."]


@pytest.mark.parametrize(
    ("line", "language", "old", "new", "expected"),
    [
        (SPANISH, "es", "?", ".", "Hola. Vienes hoy. O te quedas."),
        (FRENCH, "fr", "?", ".", "Tu viens demain. Je pars."),
        (FRENCH, "fr", ".", "?", "Tu viens demain\u202f? Je pars\u202f?"),
        ("Vienes{>.}", "es", ".", "?", "¿Vienes?"),
        ("Ik sliep{>,} 's morgens werk ik.", "nl", ",", ".", "Ik sliep. 's Morgens werk ik."),
    ],
)
def test_typing_over_a_suggested_mark_is_choosing_it(line, language, old, new, expected):
    doc = document(line, language)
    doc.apply(edit(doc, place(doc, old), place(doc, old, 1), new))
    assert exported(doc) == expected


@pytest.mark.parametrize(
    ("line", "language", "part", "expected"),
    [
        ("de ijssel", "nl", "ssel", "de IJssel"),
        ("de IJssel", "nl", "ssel", "de ijssel"),
        ("dans l'europe", "fr", "rope", "dans l'Europe"),
        ("die STRAßE", "de", "RA", "die Straße"),
    ],
)
def test_switching_a_capital_follows_the_language(line, language, part, expected):
    doc = document(line, language)
    for mend in switch_capitals(doc, place(doc, part), place(doc, part)):
        doc.apply(edit(doc, *mend))
    assert exported(doc) == expected
