"""Punctuation marks, and the end of a sentence."""

from enum import IntEnum

import regex


class Mark(IntEnum):
    """The punctuation classes of the IWSLT benchmark.

    ":" and dashes count as commas, "!" and ";" as periods.
    """

    NONE = 0
    COMMA = 1
    PERIOD = 2
    QUESTION = 3

    @property
    def sign(self) -> str:
        """The punctuation character that is written for this class."""
        return ("", ",", ".", "?")[self]

    @property
    def ends_sentence(self) -> bool:
        return self.sign in SENTENCE_ENDS

    @classmethod
    def of(cls, signs: str) -> "Mark":
        """Returns the class of the strongest punctuation character in `signs`: "?!" gives QUESTION."""
        return next(
            (mark for mark, members in _CHARACTERS_BY_MARK if any(sign in members for sign in signs)),
            cls.NONE,
        )


_CHARACTERS_BY_MARK = ((Mark.QUESTION, "?？‽"), (Mark.PERIOD, ".!;。！；"), (Mark.COMMA, ",:，、："))

SENTENCE_ENDS = frozenset(".?!‽。？！")
"""The punctuation characters that end a sentence."""
BREAK_OFF_SIGNS = frozenset(("-", "--", "–", "—"))
"""The signs with which transcribers end a turn that is cut off."""
CLOSERS = "\"”’')]»"
"""Quotation marks and brackets that may stand between a sentence's last mark and the space after it."""
SENTENCE_END = regex.compile(rf"[{''.join(sorted(SENTENCE_ENDS))}][{regex.escape(CLOSERS)}]*")


def ends_sentence(text: str) -> bool:
    """Whether the text ends with a sentence-ending mark, ignoring closing quotes and brackets."""
    return text.rstrip().rstrip(CLOSERS)[-1:] in SENTENCE_ENDS
