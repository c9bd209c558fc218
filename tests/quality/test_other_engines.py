"""How well the engines beside the default one do."""

import pytest

from tests.engine.restore.restoring import TALK, restored

OTHERS = [
    "attention",
    *(pytest.param(name, marks=pytest.mark.model) for name in ("transformer", "agreement")),
]


@pytest.mark.parametrize("name", OTHERS)
@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("where did you go we went to paris", "Where did you go? We went to Paris."),
        ("whatdoyouwanttodo", "What do you want to do?"),
        ("They live in small mountain. Villages.", "They live in small mountain villages."),
        ("I DIDNT SEE HER ON FRIDAY", "I didn't see her on Friday."),
        ("we asked devries about it", "We asked deVries about it."),
        (TALK, TALK),
        ("", ""),
    ],
)
def test_each_restores_repairs_and_leaves_good_text_alone(name, given, expected):
    assert restored(given, name, glossary=("deVries",)) == expected
