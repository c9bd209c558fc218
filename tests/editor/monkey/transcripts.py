"""What the monkey opens and types."""

import re
from dataclasses import replace

from engine.transcript.blocks import cut_long_block
from engine.transcript.checks import Check, CheckKind
from engine.transcript.model import Block, Comment, Cue, TimedWord, Transcript, Turn

PHRASES = (
    "uh they left early", "so um we we went to paris in june", "i dont know", "what did you do then",
    "well it was it was raining uh", "wedidnotknowwhattodo", "It cost 3.5 million, Dr. Okafor said.",
    "the the river rose overnight and nobody had warned us", "YOU WERE NOT THERE", "um", "yeah",
    "my mother said 🙂 thats fine", "we met 𠮷田 at the cafe\u0301", "שלום עולם", "[laughs]",
    "right.\nand then", "is that. what you mean", "er i th- i think so", "R&D <b> is *next* door",
)  # fmt: skip
TYPED = (*"aeotTI  ..,?!'-3é🙂ש", "uh ", " um", "so ", "\u0301")
PASTED = (
    *PHRASES, "", "\n", "one\r\ntwo\u2029three\n\n", "a\tb\xa0c", "👩‍👩‍👧", "\ufeffx\ufffcy", ">> 42", "-->",
    "and so it went on " * 120,
)  # fmt: skip
NAMES = ("Ana", "Bo", "Zoë & 🙂", None)


def random_transcript(chance):
    """A few turns, one of them several blocks long. Most transcripts have cues, word times or both."""
    has_cues, has_words, clock = chance.random() < 0.7, chance.random() < 0.6, 0.0
    lengths = [chance.choice((1, 1, 2, 4, 8)) for _ in range(chance.randint(1, 7))]
    lengths.insert(chance.randint(0, len(lengths)), chance.choice((3, 75, 85)))
    turns = []
    for length in lengths:
        text = " ".join(chance.choices(PHRASES, k=length))
        words = [
            TimedWord(*word.span(), clock + number / 4, clock + (number + 1) / 4)
            for number, word in enumerate(re.finditer(r"\S+", text))
        ]
        lines = [words[first : first + 7] for first in range(0, len(words), 7)]
        cues = [Cue(line[0].start, line[0].begins, line[-1].ends) for line in lines]
        comments = [Comment(line[0].start, line[-1].end, "check") for line in lines if chance.random() < 0.2]
        doubts = [Check(line[0].start, line[-1].end, CheckKind.SPEAKER, 0.5) for line in lines[::4]]
        is_guess = chance.random() < 0.5
        anchors = tuple(words) * has_words, tuple(cues) * has_cues, tuple(comments), tuple(doubts) * is_guess
        turn = Turn(chance.choice(NAMES), cut_long_block(Block(text, (), *anchors)), is_guess=is_guess)
        turns.append(replace(turn, begins=clock, ends=words[-1].ends) if has_cues or has_words else turn)
        # Speakers sometimes overlap.
        clock = max(words[-1].ends + chance.choice((-0.5, 0, 0.5, 3)), clock)
    return Transcript(tuple(turns))
