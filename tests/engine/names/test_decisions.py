"""Decisions on single uses of a name, the list as the panel edits it, and the key."""

import csv
import random
import re

import pytest

from engine.errors import StetError
from engine.formats.projects.project import Project, load_project, save_project
from engine.names.gate import Gate
from engine.names.lists import PSEUDONYMS, names_replaced_individually, write_key_csv
from engine.names.matching import NameMatcher, Pseudonym
from engine.names.replacing import as_exported
from engine.transcript import review
from engine.transcript.blocks import make_turn, split_block
from engine.transcript.document import Document
from engine.transcript.editing import turns
from engine.transcript.editing.edits import edit
from engine.transcript.editing.names import TurnSpan, decide_name, undecide_name
from engine.transcript.editing.search import Query, find_matches, replace_matches
from engine.transcript.features import ALL_FEATURES, Feature
from engine.transcript.model import Block, Transcript, Turn, ViewPosition
from engine.transcript.revisions import complete_splits_and_joins
from engine.transcript.suggestion import State, Suggestion
from tests.engine.formats.examples import exported, said
from tests.engine.transcript.generators import used_document

LISTED = (Pseudonym("Meera", "P1"),)


def decided():
    """The second Meera is kept, and the first Tariq is replaced."""
    document = Document(said("{s>S}o {m>M}eera met {um >}meera{>,} and tariq met tariq{>.} we left"))
    text = document.turns[0].text
    for start, pseudonym in ((text.rindex("meera"), None), (text.index("tariq"), "P2")):
        document.apply(decide_name(document, [TurnSpan(0, start, start + 5)], pseudonym))
    return document


def names_in(transcript):
    return re.findall(r"meera|tariq|p\d", exported(transcript, "txt", pseudonyms=LISTED).lower())


def some_edit_between_words(chance, document):
    places = [
        ViewPosition(turn, index, gap.end())
        for turn, index, _ in document.blocks()
        for gap in re.finditer(r"\s+", document.view(turn, index).text)
    ]
    place = chance.choice(places)
    match chance.randrange(6):
        case 0:
            return turns.split_turn(document, document.source_position(place))
        case 1:
            return turns.join_turns(document, place.turn)
        case 2:
            return review.decide_all(document, chance.choice([State.ACCEPTED, State.REJECTED]))
        case 3:
            return replace_matches(document, find_matches(document, Query("met", whole_word=True)), "has met")
    return edit(document, place, place, chance.choice(["then ", "and\n", "so on " * 400]))


@pytest.mark.parametrize("seed", range(12))
def test_decisions_outlast_edits_undo_and_saving(tmp_path, seed):
    chance, document = random.Random(seed), decided()
    due, start = ["p1", "meera", "p2", "tariq"], document.revision
    for _ in range(8):
        document.apply(some_edit_between_words(chance, document))
        assert names_in(document.transcript) == due
    save_project(Project(document.transcript, document.transcript), tmp_path / "a.stet")
    assert names_in(load_project(tmp_path / "a.stet")[0].transcript) == due
    while document.revision != start:
        document.undo()
        assert names_in(document.transcript) == due
    document.undo()
    assert names_in(document.transcript) == ["p1", "meera", "tariq", "tariq"]


@pytest.mark.parametrize(
    ("pseudonym", "typed", "expected"),
    [(None, "Meera", "P1"), (None, "TARIQ", "TARIQ"), ("P2", "Tarek", "P2"), ("P2", "him", "him")],
)
def test_a_decision_follows_its_name_and_does_not_pass_to_another(pseudonym, typed, expected):
    document = Document(said("ask Tariq now"))
    document.apply(decide_name(document, [TurnSpan(0, 4, 9)], pseudonym))
    document.apply(edit(document, ViewPosition(0, 0, 4), ViewPosition(0, 0, 9), typed))
    assert exported(document.transcript, "txt", pseudonyms=LISTED) == f"ask {expected} now\n"


def test_one_decision_covers_a_name_across_blocks_and_can_be_taken_back():
    document = Document(Transcript((Turn(None, split_block(Block("ask Tariq Noor now"), [10])),)))
    document.apply(decide_name(document, [TurnSpan(0, 4, 14)], "P2"))
    assert exported(document.transcript, "txt", pseudonyms=()) == "ask P2 now\n"
    assert names_replaced_individually(document.transcript) == [Pseudonym("Tariq Noor", "P2")]
    document.apply(undecide_name(document, [TurnSpan(0, 4, 14)]))
    assert exported(document.transcript, "txt", pseudonyms=()) == "ask Tariq Noor now\n"


def test_the_preview_has_the_exports_text_block_for_block():
    listed = (Pseudonym("Paris", "[place 1]"), Pseudonym("été 3", "P1"))
    for seed in range(100):
        document, _ = used_document(seed)
        document = Document(complete_splits_and_joins(document.transcript), document.features)
        shown = as_exported(document.transcript, NameMatcher(listed), document.features)
        assert [len(turn.blocks) for turn in shown.turns] == [len(turn.blocks) for turn in document.turns]
        due = exported(document.transcript, "txt", pseudonyms=listed, features=document.features, times=False)
        assert exported(shown, "txt", times=False) == due


@pytest.mark.parametrize("text", ["", "# study 4\nTom -> P9\n", "Pseudonym,Name\r\nP9,Tom"])
@pytest.mark.parametrize(
    "name", ["Meera", "Noor, Tariq", "#meera", 'https://x.org/?a="b"', "+44 113 496 0123"]
)
def test_an_entry_is_added_changed_and_removed_without_harm_to_the_rest(text, name):
    before = PSEUDONYMS.parse(text)
    first, second = Pseudonym(name, "P1"), Pseudonym(name, "a friend, 40")
    changed = PSEUDONYMS.edited(PSEUDONYMS.edited(text, [first]), [second])
    assert PSEUDONYMS.parse(changed) == (*before, second)
    assert PSEUDONYMS.edited(changed, remove=[second]).split() == text.split()


def test_the_key_groups_names_by_pseudonym_and_holds_no_formula(tmp_path):
    pairs = [("Tariq Noor", "P1"), ("+44 113", "[phone 1]"), ("Leeds", "Leeds"), ("Tariq", "P1")]
    write_key_csv(tmp_path / "key.csv", (Pseudonym(*pair) for pair in pairs))
    rows = list(csv.reader((tmp_path / "key.csv").read_text("utf-8-sig").splitlines()))
    assert rows == [
        ["Stand-in", "Real name"],
        ["P1", "Tariq Noor"],
        ["P1", "Tariq"],
        ["[phone 1]", "'+44 113"],
    ]
    with pytest.raises(StetError, match="no key to save"):
        write_key_csv(tmp_path / "none.csv", names_replaced_individually(Transcript((make_turn("hello"),))))


@pytest.mark.parametrize("state", list(State))
@pytest.mark.parametrize(
    ("said", "written", "expected"),
    [
        ("in grid", "Ingrid", "ask P1 now"),
        ("doc in grid", "Dr Ingrid", "ask Dr P1 now"),
        ("Ingrid", "Inga", "ask P1 now"),
    ],
)
def test_a_replacement_never_brings_a_listed_name_into_an_export(tmp_path, said, written, expected, state):
    block = Block(f"ask {said} now", (Suggestion(Feature.WORDS, 4, said, written, 1.0, state),))
    transcript, listed = Transcript((Turn(None, (block,)),)), (Pseudonym("Ingrid", "P1"),)
    project = Project(transcript, transcript, None, ALL_FEATURES)
    for extension in (".txt", ".json", ".stet"):
        Gate(listed).export(project, path := tmp_path / f"a{extension}")
        assert "Ing" not in path.read_text()
    if state is not State.REJECTED:
        assert (tmp_path / "a.txt").read_text() == f"{expected}\n"
