import random

from engine.restore.grammar.tags import KEEP, NEW_TURN, apply_change, token_spans
from engine.training.examples.slips import SlipMaker
from engine.training.examples.word_classes import WordClasses

TEXT = (
    f"{NEW_TURN}The children went to the park with Rose Walker, and they have taken a ball. She goes there "
    "on most days, because a child needs to go out. We were taking the information to an office in London."
)
TOKENS = [TEXT[start:end] for start, end in token_spans(TEXT)]
CLASSES = WordClasses([TOKENS] * 2)


def spoken(level, seed):
    return SlipMaker(CLASSES)([*TOKENS, NEW_TURN], level, random.Random(seed))


def test_the_tags_undo_every_slip_and_names_stay():
    faulty = set()
    for seed in range(300):
        items = spoken(3, seed)
        repaired = []
        for item in items:
            repaired += [apply_change(item.token.lower(), item.change, CLASSES.inflections), item.insertion]
        assert [word.lower() for word in repaired if word not in ("", KEEP)] == [it.lower() for it in TOKENS]
        assert {"Rose", "Walker", "London"} <= {item.token for item in items}
        faulty |= {item.token for item in items if item.change != KEEP}
    assert {"childs", "goed", "informations", "go", "was", "a", "the", "at"} <= faulty


def test_at_level_zero_the_text_stays_as_it_is():
    assert [item.token for item in spoken(0, 0)] == TOKENS
