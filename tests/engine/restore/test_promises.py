"""The promises, as laws that hold for any text."""

import re
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.restore.pipeline import BROKEN_PROMISE, Pipeline, Proposal
from engine.restore.request import Request
from engine.transcript.blocks import make_turn
from engine.transcript.document import Document
from engine.transcript.features import ENGINE_FEATURES, Feature
from engine.transcript.model import Transcript
from engine.transcript.review import decide_all
from engine.transcript.suggestion import State, Suggestion
from tests.engine.restore.restoring import TALK, as_transcript, bare, engine, restore, suggestions_of, text_of

BITS = [
    *TALK.split(),
    *bare(TALK).split(),
    *"um uh the the ISNT ß İ ǆ ﬁ wewenthome Mr. p.m. [x] 3.5 a@b.io #tag".split(),
]
GAPS = [" "] * 12 + ["", "  ", ", ", ". ", " .", "? ", "… ", "- ", "\n", "\u00a0", "’", '" ', "\u0301"]
speech = st.lists(st.tuples(st.sampled_from(BITS) | st.text(max_size=4), st.sampled_from(GAPS)), max_size=25)
texts = st.text() | speech.map(lambda pairs: "".join(map("".join, pairs)))
turns = st.builds(make_turn, texts, st.sampled_from([None, "Ana", "Ben"]))
transcripts = st.lists(turns, max_size=3).map(lambda turns: Transcript(tuple(turns)))
law = settings(derandomize=True, deadline=None, max_examples=120, database=None)


def assert_same_words(before, after):
    """A word's case and apostrophes may differ, and one that the engine doesn't know may be split."""
    for old, new in zip(before.turns, after.turns, strict=True):
        found = iter(words_of(text_of(Transcript((new,)))))
        for word in words_of(old.text):
            parts = [next(found)]
            while len("".join(parts)) < len(word):
                parts.append(next(found))
            assert "".join(parts) == word
            assert len(parts) == 1 or not (
                engine().engine.is_one_word(word) or re.fullmatch(r"[\d.,]+", word)
            )
        assert list(found) == []


def words_of(text):
    """Runs of letters and digits, with the dots and commas inside numbers."""
    return re.findall(r"(?:[^\W_]|(?<=\d)[.,](?=\d))+", re.sub("['’]", "", text).casefold())


def decided(transcript, state):
    document = Document(transcript, ENGINE_FEATURES)
    document.apply(decide_all(document, state))
    return document.transcript


@law
@given(transcripts, st.lists(st.sampled_from(BITS), max_size=2))
def test_words_are_never_altered(transcript, glossary):
    batches = []
    assert_same_words(
        transcript, engine().restore(transcript, Request(glossary=tuple(glossary)), batches.append)
    )
    assert BROKEN_PROMISE not in batches[-1].warnings


@law
@given(transcripts)
def test_rejecting_everything_gives_the_text_back_and_nothing_rejected_returns(transcript):
    rejected = decided(restore(transcript, features=ENGINE_FEATURES), State.REJECTED)
    assert text_of(rejected) == text_of(transcript)

    def changes(found, state):
        return {
            (number, item.start, item.original, item.proposed)
            for number, turn in enumerate(found.turns)
            for item in suggestions_of(Transcript((turn,)))
            if item.state is state
        }

    again = restore(rejected, features=ENGINE_FEATURES)
    assert changes(again, State.REJECTED) == changes(rejected, State.REJECTED)
    assert changes(again, State.PENDING).isdisjoint(changes(rejected, State.REJECTED))


@law
@given(transcripts)
def test_a_second_restore_gives_the_same(transcript):
    once = restore(transcript, features=ENGINE_FEATURES)
    assert restore(once, features=ENGINE_FEATURES) == once


@pytest.mark.model
@settings(law, max_examples=15)
@given(transcripts)
def test_roberta_alters_no_word_either(transcript):
    assert_same_words(transcript, restore(transcript, "agreement"))


def proposing(*suggestions):
    """The bundled engine, with a decoder that makes these suggestions whatever the text."""
    proposals = [Proposal(1.0, suggestions)]
    real = engine().engine
    fake = SimpleNamespace(
        propose=lambda *_: proposals, is_one_word=real.is_one_word, languages=real.languages
    )
    return Pipeline(lambda: fake)


@pytest.mark.parametrize(
    ("text", "feature", "start", "original", "proposed"),
    [
        ("a cat", Feature.CAPITALS, 2, "c", "B"),
        ("a cat", Feature.COMMAS, 5, "", "s"),
        ("a cat", Feature.SPACES, 2, "cat", " "),
        ("a cat", Feature.DISFLUENCIES, 1, "cat", ""),
        ("a cat", Feature.CRUTCHES, 2, "cat", "dog"),
        ("a carpet", Feature.CRUTCHES, 2, "car", ""),
        ("a carpet", Feature.WORDS, 5, "pet", "go"),
        ("a cat sat", Feature.WORDS, 2, "cat ", "dog"),
        ("a cat", Feature.WORDS, 2, "cat", ""),
        ("It rose by 2.5 metres.", Feature.NUMBERS, 11, "2", "20"),
        ("It rose by 2.5 metres.", Feature.PERIODS, 12, ".", ""),
        ("It rose by 2.5 metres.", Feature.COMMAS, 12, ".", ","),
        ("It rose by 2.5 metres.", Feature.SPACES, 13, "", " "),
        ("It rose by 25 metres.", Feature.PERIODS, 12, "", "."),
        ("All went well today.", Feature.SPACES, 11, "", " "),
        ("All went well today.", Feature.COMMAS, 11, "", ","),
        ("They came in to rest.", Feature.SPACES, 12, " ", ""),
        ("It rained.We left.", Feature.PERIODS, 9, ".", ""),
    ],
)
def test_a_suggestion_that_would_alter_a_word_never_reaches_the_user(
    text, feature, start, original, proposed
):
    batches, pipeline = [], proposing(Suggestion(feature, start, original, proposed, 1))
    assert (
        suggestions_of(pipeline.restore(as_transcript(text), Request(ENGINE_FEATURES), batches.append)) == []
    )
    assert batches[-1].warnings == (BROKEN_PROMISE,)


def test_words_that_were_run_together_may_be_split():
    pipeline = proposing(Suggestion(Feature.SPACES, 11, "", " ", 1))
    assert (
        text_of(pipeline.restore(as_transcript("All went tothe shop."), Request())) == "All went to the shop."
    )


def test_a_false_stop_with_no_space_after_it_stays_unless_the_space_is_added():
    given = "They live in small mountain.Villages."
    assert text_of(restore(given)) == "They live in small mountain villages."
    assert text_of(restore(given, features={Feature.PERIODS})) == given
