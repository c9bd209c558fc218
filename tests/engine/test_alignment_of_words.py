import random

import pytest

from engine.text import alignment
from engine.text.alignment import align, matching_pairs


@pytest.mark.parametrize("largest", [10**9, 2000])
def test_the_stretches_cover_both_sequences_and_keep_every_untouched_word(monkeypatch, largest):
    monkeypatch.setattr(alignment, "_MAX_WORD_PAIRS", largest)
    chance = random.Random(0)
    for _ in range(100):
        first = [f"w{number}" for number in range(chance.randrange(200))]
        edits = (chance.choices([[word], [], ["new"], [word, "new"]], [30, 1, 1, 1])[0] for word in first)
        second = [word for edit in edits for word in edit]
        stretches = align(first, second)
        assert [index for stretch in stretches for index in stretch.first] == list(range(len(first)))
        assert [index for stretch in stretches for index in stretch.second] == list(range(len(second)))
        assert [first[index] for index, _ in matching_pairs(first, second)] == [
            it for it in second if it != "new"
        ]


def test_a_shared_passage_is_found_between_long_ones_that_only_one_side_has():
    shared = ["we", "left", "at", "noon"]
    assert matching_pairs(["preface"] * 9 + shared, shared + ["music"] * 9) == [
        (9, 0),
        (10, 1),
        (11, 2),
        (12, 3),
    ]
