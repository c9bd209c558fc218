"""What may go unasked, whatever the tagger says. No weights are used."""

import random
import re

import pytest

from engine.text.records import BUNDLED_LANGUAGE_CODES, conventions_of
from engine.transcript import checking, review
from engine.transcript.blocks import join
from engine.transcript.checks import CheckKind
from engine.transcript.document import Document
from engine.transcript.features import Feature, Preset
from engine.transcript.offers import is_removal_offer
from engine.transcript.suggestion import State
from tests.engine.restore.made_up import cleaned
from tests.engine.restore.restoring import suggestions_of, text_of

PLAIN = {
    "en": "the house was cold we went there it rained",
    "de": "das war kalt wir gingen dort hin",
    "es": "la casa estaba fría fuimos allí",
    "fr": "la maison était froide ils partent",
    "it": "la casa era fredda siamo andati",
    "nl": "het huis was koud wij gingen",
    "pt": "uma casa estava fria fomos lá",
}
MEANT = {
    "en": "nine|twenty|hundred|not|never|don't|yes|yeah|no|uh huh|mm mm",
    "de": "neun|zwanzig|hundert|nicht|keine|nie|ja|nein|doch|hm hm",
    "es": "nueve|veinte|cien|no|nunca|sí|claro|ajá",
    "fr": "neuf|vingt|cent|pas|jamais|oui|non|hum hum",
    "it": "nove|venti|cento|non|mai|sì|no|mm hmm",
    "nl": "negen|twintig|honderd|niet|geen|ja|nee|uh huh",
    "pt": "nove|vinte|cem|não|nunca|sim|hum hum|uhum",
}
MEANT_ANYWHERE = [
    "7",
    "555",
    "3.5",
    "L",
    "B",
    "ER",
    "UM",
    "EH",
    "NHS",
    "Bora",
    "Um Kulthum",
    "Ehm",
    "mhm",
    "uh-uh",
]


def words(text):
    return re.findall(r"[\w']+", text.lower())


def generated(chance, code):
    """Turns of plain words, fillers and meant words, many of them doubled. Also the meant ones, in order."""
    plain, fillers = PLAIN[code].split(), conventions_of(code).fillers
    turns, meant = [], []
    for _ in range(chance.randint(1, 3)):
        said = [plain[0]]
        for _ in range(chance.randint(1, 50)):
            kind = chance.choice([plain, plain, fillers, MEANT[code].split("|"), MEANT_ANYWHERE])
            phrase = [chance.choice(kind)] * chance.choice([1, 1, 2, 3])
            said += [word + chance.choice(["", "", "", ",", "-"]) for word in phrase]
            if kind not in (plain, fillers):
                meant += words(" ".join(phrase))
        turns.append(" ".join(said).rstrip(",-") + ".")
    return "|".join(turns), meant


def is_in_order(wanted, found):
    rest = iter(found)
    return all(word in rest for word in wanted)


def offers(transcript):
    blocks = (join(turn.blocks) for turn in transcript.turns)
    return [
        block.text[check.start : check.end]
        for block in blocks
        for check in block.checks
        if check.kind is CheckKind.REMOVAL
    ]


def only(*unwanted):
    return lambda index, word: word.lower() in unwanted


def next_offer(document):
    stop = checking.next_check_stop(document, None, checking.Order.READING, 0.4)
    assert stop is None or is_removal_offer(stop)
    return stop


@pytest.mark.parametrize("code", BUNDLED_LANGUAGE_CODES)
def test_no_figure_letter_negation_acronym_name_or_answer_goes_unasked(code):
    chance, lost = random.Random(code), 0
    for _ in range(40):
        given, meant = generated(chance, code)
        kept = words(text_of(cleaned(given, language=code)))
        assert is_in_order(meant, kept), given
        lost += len(words(given)) - len(kept)
    assert lost > 200


@pytest.mark.parametrize("code", BUNDLED_LANGUAGE_CODES)
def test_a_word_that_is_not_said_again_goes_only_if_it_is_a_filler(code):
    chance, language = random.Random(code), conventions_of(code)
    for _ in range(20):
        said = [*PLAIN[code].split(), *chance.sample(language.fillers, 2)]
        chance.shuffle(said)
        kept = words(text_of(cleaned(" ".join(said) + ".", language=code)))
        assert is_in_order([word for word in said if not language.is_filler(word)], kept)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("We went, um, we went to the, the coast.", "We went to the coast."),
        ("It, it's a, an old h- house.", "It's an old house."),
        ("It was, you know, a cold win- winter.", "It was a cold winter."),
        ("And they would…|It, it was a kiln.", "And they would…|It was a kiln."),
        ("We sort of gave up.", "We gave up."),
        ("Were you there?|Um.", "Were you there?|"),
    ],
)
def test_fillers_crutches_fragments_and_repeats_go_unasked(given, expected):
    assert text_of(cleaned(given)) == expected


@pytest.mark.parametrize(
    "given",
    [
        "Were you told?|Uh-huh.",
        "Were you told?|Uh, uh.",
        "Were you told?|Kind of.",
        "That was kind of her.",
        "I sort of remember signing it.",
        "It was kind of my fault, really.",
        "We lived in-|That house?",
        "It felt like a cage.",
        "We do pre- and post-natal care.",
        "Her mood was so so.",
        "they drove me to the er at once.",
    ],
)
def test_what_may_be_meant_stays(given):
    assert text_of(cleaned(given)).lower() == given.lower()


@pytest.mark.parametrize(
    ("given", "unwanted", "offered", "left", "taken"),
    [
        ("Give two, I mean, three drops.", "i mean", "two, I mean", None, "Give three drops."),
        ("Any, um, rash, itching?", "um rash", "rash", "Any rash, itching?", "Any itching?"),
        ("She had, we sold it.", "she had", "She had", None, "We sold it."),
        ("Um, she had, we sold it.", "um she had", "she had", "She had, we sold it.", "We sold it."),
        (
            "We left, she, uh, had, um. It rained.",
            "she uh had um",
            "she, uh, had",
            "We left, she had. It rained.",
            "We left. It rained.",
        ),
    ],
)
def test_any_other_removal_is_an_offer(given, unwanted, offered, left, taken):
    restored = cleaned(given, only(*unwanted.split()))
    assert offers(restored) == [offered]
    for settle, expected in [
        (lambda document: review.decide_all(document, State.ACCEPTED), left or given),
        (lambda document: checking.confirm_as_shown(document, next_offer(document)), left or given),
        (lambda document: checking.choose_alternative(document, next_offer(document)), taken),
    ]:
        document = Document(restored, Preset.CLEAN.features)
        document.apply(settle(document))
        assert (text_of(document.transcript), offers(document.transcript)) == (expected, [])


def test_an_offer_is_asked_only_while_its_feature_is_on():
    restored = cleaned("Give two, I mean, three drops.", only("i", "mean"))
    assert next_offer(Document(restored, Preset.CLEAN.features - {Feature.CRUTCHES})) is None
    assert not offers(cleaned("She had, we sold it.", features=Preset.VERBATIM.features))


def test_however_offers_are_settled_only_those_taken_go_and_none_comes_back():
    chance = random.Random(1)
    for _ in range(60):
        given, _ = generated(chance, "en")
        wanted = {index for index in range(200) if chance.random() < 0.5}
        unwanted = lambda index, word: index in wanted  # noqa: E731, B023
        document = Document(cleaned(given, unwanted), Preset.CLEAN.features)
        while stop := next_offer(document):
            before, takes = words(text_of(document.transcript)), chance.random() < 0.5
            start, end = checking.check_span_in_view(stop.check, view := document.view(stop.turn, stop.block))
            document.apply(
                (checking.choose_alternative if takes else checking.confirm_as_shown)(document, stop)
            )
            after = words(text_of(document.transcript))
            assert is_in_order(after, before), given
            assert (
                0 < len(before) - len(after) <= len(words(view.text[start:end])) if takes else after == before
            )
        decided = [item for item in suggestions_of(document.transcript) if item.state is not State.PENDING]
        again = cleaned(document.transcript, unwanted)
        assert set(decided) <= set(suggestions_of(again))
        assert not offers(again), given
        document.apply(review.revert(document))
        assert text_of(document.transcript) == given
