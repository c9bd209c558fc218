"""How well the feature `numbers` gives back the dates, times and money of real transcripts.

    python -m benchmarks.written_forms CORPORA [--part held-out|training] [--show]

docs/measurements/engines.md gives the method.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from num2words import num2words

from engine.evaluation.tables import markdown_table
from engine.restore.decode.numbers import MONTHS
from engine.restore.request import Request
from engine.text.spoken_forms import spell_out
from engine.training.held_out import training_documents
from engine.transcript.blocks import join, make_turn
from engine.transcript.features import DEFAULT_FEATURES, Feature
from engine.transcript.model import Transcript
from engine.workflow.loading import load_engine

SOURCES = ("whitehouse", "changelog", "uk-inquiry", "earnings21", "earnings22", "rev16", "crd3", "senedd")
_MOST_WORDS = 200_000
_MONTH = "|".join(month.title() for month in MONTHS)
_AMOUNT = r"\d+(?:,\d{3})*(?:\.\d+)?(?: [mb]illion| trillion)?"
KINDS = {
    "Dates": re.compile(rf"(?:{_MONTH}) \d\d?\b(?:, \d{{4}})?"),
    "Clock times": re.compile(r"\b\d\d?:\d\d\b(?!:)"),
    "Money": re.compile(rf"[$£€]{_AMOUNT}"),
}


def normalised(text: str) -> str:
    """Evens out styles that mean the same: "March 3rd 2020" is "March 3, 2020", and "5 dollars" is "$5"."""
    text = re.sub(rf"({_MONTH}) (\d\d?)(?:st|nd|rd|th)\b", r"\1 \2", text)
    text = re.sub(rf"({_MONTH}) (\d\d?) (\d{{4}})", r"\1 \2, \3", text)
    text = re.sub(r"\b(\d\d?)\.(\d\d)(?= ?[ap]\.?m\b)", r"\1:\2", text)
    text = re.sub(rf"\$?({_AMOUNT}) dollars?", r"$\1", text)
    text = re.sub(rf"€?({_AMOUNT}) euros?", r"€\1", text)
    return re.sub(r"(?<=\d),(?=\d{3})|(?<=\d)[.:]00\b", "", text)


def spoken(text: str, rng: random.Random) -> str:
    """Returns a normalised text as bare words. To lay traps, half of numbers like 130 become "one thirty"."""
    text = re.sub(rf"({_MONTH}) (\d\d?)\b", lambda it: f"{it[1]} {num2words(it[2], to='ordinal')}", text)
    text = re.sub(r"([$£€])(\d+)\.(\d\d)\b(?! \w+illion)", r"\1\2 and \3 cents", text)
    text = re.sub(rf"([$£€])({_AMOUNT})", lambda it: f"{it[2]} {spell_out(it[1] + '2')[-1]}", text)
    text = re.sub(
        r"(?<![\d.:])(\d|1[0-2])(\d\d)\b(?![.:]\d)",
        lambda it: f"{it[1]} {it[2]}" if it[2] != "00" and rng.random() < 0.5 else it[0],
        text,
    )
    return " ".join(word for token in text.split() for word in spell_out(token)).lower()


def sentences_with_figures(corpora: Path, held_out: bool) -> Iterator[str]:
    for source in SOURCES:
        for document in training_documents(corpora, source, held_out, _MOST_WORDS):
            for turn in document:
                sentences = re.split(r"(?<=\w\w[.?!]) (?=[A-Z])", turn.text)
                yield from (normalised(it) for it in sentences if re.search(r"\d", it) and "[" not in it)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--part", choices=("held-out", "training"), default="held-out")
    parser.add_argument("--show", action="store_true", help="Print each form that the transcript lacks.")
    options, rng = parser.parse_args(), random.Random(0)
    references = list(sentences_with_figures(options.corpora, options.part == "held-out"))
    given = Transcript(tuple(make_turn(spoken(text, rng)) for text in references), language="en")
    restored = load_engine(device="cpu").restore(given, Request(DEFAULT_FEATURES | {Feature.NUMBERS}))
    due, suggested, right = Counter[str](), Counter[str](), Counter[str]()
    for reference, turn in zip(references, restored.turns, strict=True):
        written = [it.proposed for it in join(turn.blocks).suggestions if it.feature is Feature.NUMBERS]
        for kind, pattern in KINDS.items():
            expected = Counter(pattern.findall(reference))
            found = Counter(form for text in written for form in pattern.findall(normalised(text)))
            due[kind] += expected.total()
            suggested[kind] += found.total()
            right[kind] += (found & expected).total()
            if options.show and found - expected:
                print(list(found - expected), reference)
    rows = [
        [kind, f"{due[kind]:,}", f"{suggested[kind]:,}"]
        + [f"{right[kind] / max(counts[kind], 1):.1%}" for counts in (suggested, due)]
        for kind in KINDS
    ]
    print(markdown_table([["Form", "In the transcripts", "Suggested", "Precision", "Recall"], *rows]))


if __name__ == "__main__":
    main()
