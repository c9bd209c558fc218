"""Restore leaves alone the languages that its engine doesn't know."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from engine.restore.request import Request
from engine.transcript.features import ENGINE_FEATURES
from engine.transcript.model import Position
from engine.transcript.suggestion import State
from engine.workflow.loading import load_engine
from tests.engine.restore.restoring import bare, restore, suggestions_of, text_of, warnings_for
from tests.engine.tongues import FRENCH, GERMAN, POLISH, QUESTION, TEXTS, talk

STORED = Path(__file__).resolve().parents[1] / "training" / "engine-version-1"
INTERVIEW = talk(
    f"Tom: {QUESTION}", f"Ola: {bare(POLISH)}", "Tom: i see", f"Lev: {TEXTS['ru']}", "Ola: no tak"
)
UNKNOWN = {
    **{code: TEXTS[code] for code in ("pl", "ru", "zh")},
    "ca": "Quan vam arribar al poble ja era de nit, i no vam trobar cap lloc on sopar amb els nens.",
    "af": "Toe ons by die dorp aankom was dit reeds donker, en ons kon nêrens iets kry om te eet nie.",
    "ro": "Când am ajuns în sat era deja noapte și nu am găsit niciun loc unde să mâncăm.",
    "sv": "När vi kom fram till byn var det redan mörkt, och vi hittade inget ställe att äta på.",
}


@pytest.mark.parametrize("text", UNKNOWN.values(), ids=UNKNOWN)
def test_another_language_gets_no_suggestion_and_no_check(text):
    for given in (talk(text), talk(bare(text))):
        assert restore(given, features=ENGINE_FEATURES) == given
        assert len(warnings_for(given)) == 1


def test_an_interview_is_restored_turn_by_turn_with_one_notice():
    result = restore(INTERVIEW, features=ENGINE_FEATURES)
    assert [old != new for old, new in zip(INTERVIEW.turns, result.turns, strict=True)] == [1, 0, 1, 0, 0]
    assert text_of(result).startswith("And what did you do")
    assert [turn.speaker for turn in result.turns] == [turn.speaker for turn in INTERVIEW.turns]
    (notice,) = warnings_for(INTERVIEW)
    assert "Polish and Russian was left as it is, since this engine knows only English, German" in notice


def test_no_sentence_is_carried_on_across_a_turn_in_another_language():
    result = restore(talk("Ute: we went to the station", f"Ute: {POLISH}", f"Ute: {QUESTION}"))
    capital = result.turns[2].blocks[0].suggestions[0]
    assert (capital.proposed, capital.cause) == ("A", None)


def test_a_selection_that_ends_in_another_language_is_restored_up_to_there():
    result = restore(INTERVIEW, within=(Position(0, 0, 0), Position(1, 0, 30)))
    assert result.turns[0] != INTERVIEW.turns[0]
    assert result.turns[1:] == INTERVIEW.turns[1:]
    assert restore(INTERVIEW, within=(Position(1, 0, 5), Position(1, 0, 30))) == INTERVIEW


def test_the_users_choice_overrules_and_going_back_keeps_only_their_decisions():
    forced = restore(talk(bare(POLISH), language="en"))
    first, *others = suggestions_of(forced)
    assert others
    turn, accepted = forced.turns[0], replace(first, state=State.ACCEPTED)
    turn = replace(turn, blocks=(replace(turn.blocks[0], suggestions=(accepted, *others)),))
    again = restore(replace(forced, turns=(turn,), language=None))
    assert (suggestions_of(again), again.turns[0].blocks[0].checks) == ([accepted], ())
    assert not suggestions_of(restore(talk(QUESTION, language="da")))


@pytest.mark.parametrize("name", ["German", "de", "Deutsch", "Swiss German", None])
def test_a_users_engine_restores_its_own_language_whatever_it_is_called(tmp_path, name):
    folder = shutil.copytree(STORED, tmp_path / "mine")
    manifest = json.loads((folder / "engine.json").read_text())
    (folder / "engine.json").write_text(json.dumps(manifest | {"language": name}))
    pipeline = load_engine(str(folder), "cpu")

    def changed(*lines):
        given = talk(*lines)
        result = pipeline.restore(given, Request())
        return [old != new for old, new in zip(given.turns, result.turns, strict=True)]

    own = "warum sucht lena den zug wir wissen dass emil das haus mag"
    assert changed(own) == changed("lena mag") == changed(bare(GERMAN)) == [True]
    assert changed(own.replace(" ", "")) == changed("den zug") == [True]
    assert changed(own, bare(FRENCH), f"{QUESTION} {QUESTION}") == [True, False, False]
