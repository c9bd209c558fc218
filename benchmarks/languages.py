"""How well the language of each turn is told, and what that costs.

    python -m benchmarks.languages CORPORA [--split eval|train]

Choose thresholds on `train`, and report `eval`. docs/measurements/languages.md gives the method.
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import accumulate, islice, pairwise
from multiprocessing import get_context
from pathlib import Path

import regex

from engine.evaluation.tables import markdown_table
from engine.formats.corpora import CorpusTurn, read_documents
from engine.transcript.blocks import make_turn
from engine.transcript.languages import languages_of
from engine.transcript.model import Transcript

Document = list[CorpusTurn]
_MOST_WORDS = {"eval": 200_000, "train": 30_000}
"""From each file."""
_LEFT_OUT = ("ted-dev.tsv", "icsi.tsv", "interviews.jsonl.xz")
"""The first is for choosing thresholds, the second repeats icsi-timed, and the third has another layout."""
_MARKS = {"COMMA": ",", "PERIOD": ".", "QUESTION": "?"}
_FULL_NAME = regex.compile(r"(?<=\p{Ll} )\p{Lu}\p{Ll}+ \p{Lu}\p{Ll}+")
_BORROWED = ("je ne sais quoi", "c'est la vie", "ich bin ein Berliner", "hasta la vista", "la dolce vita")
_BORROWED_ENGLISH = ("learning by doing", "state of the art", "business as usual", "out of the box")


def bare(text: str) -> str:
    return " ".join(regex.sub(r"[^\w\s'’\[\]-]", " ", text.lower()).split())


FORMS: dict[str, Callable[[str], str]] = {
    "Good": str,
    "Bare": bare,
    "No spaces": lambda text: regex.sub(r"\W", "", text.lower()),
}


def read(path: Path, most: int) -> Iterator[Document]:
    if path.suffix == ".tsv":
        turns = []
        for lines in path.read_text(encoding="utf-8").strip().split("\n\n"):
            rows = (line.partition("\t") for line in lines.splitlines())
            turns.append(CorpusTurn(" ".join(word + _MARKS.get(mark, "") for word, _, mark in rows)))
        yield from (turns[start : start + 500] for start in range(0, len(turns), 500))
        return
    for document in read_documents(path):
        yield document
        if (most := most - sum(len(turn.text.split()) for turn in document)) < 0:
            return


def told(document: Document, form: Callable[[str], str]) -> tuple[str, ...]:
    turns = tuple(make_turn(form(turn.text), turn.speaker) for turn in document)
    return languages_of(Transcript(turns)).turns


def accuracy(english: list[Document], others: list[tuple[str, Document]]) -> Iterator[list[str]]:
    rng = random.Random(0)
    words = [(code, " ".join(turn.text for turn in document).split()) for code, document in others]
    spoken = [turn.text for document in english for turn in document if regex.search(r"\p{L}", turn.text)]
    names = [name for code, text in words if code != "de" for name in _FULL_NAME.findall(" ".join(text))]

    def excerpt(size: int) -> tuple[str, list[str]]:
        code, text = rng.choice([item for item in words if len(item[1]) > size])
        start = rng.randrange(len(text) - size)
        return code, text[start : start + size]

    def borrowing(text: list[str], phrases: tuple[str, ...]) -> str:
        return " ".join([*text[:5], rng.choice(phrases), *text[5:10]])

    def alone(texts: Iterator[tuple[str, str]], count: int = 1000) -> list[tuple[list[str], Document]]:
        return [([code], [CorpusTurn(text)]) for code, text in islice(texts, count)]

    def excerpts(size: int) -> Iterator[tuple[str, list[str]]]:
        return (excerpt(size) for _ in range(1000))

    def interview(code: str, text: list[str]) -> tuple[list[str], Document]:
        """Ten English turns, each answered in 2 to 60 words."""
        ends = accumulate((rng.choice((2, 5, 10, 30, 60)) for _ in range(10)), initial=0)
        answers = (CorpusTurn(" ".join(text[start:end]), "A") for start, end in pairwise(ends))
        return ["en", code] * 10, [
            turn for said in answers for turn in (CorpusTurn(rng.choice(spoken), "Q"), said)
        ]

    shuffled = rng.sample(spoken, len(spoken))
    long_enough = (text.split() for text in shuffled if len(text.split()) >= 10)
    listed = (rng.sample(names, 4) for _ in range(1000))
    interviews = [interview(*excerpt(600)) for _ in range(100)]
    english_cases = {
        "in their transcripts": [(["en"] * len(document), document) for document in english],
        "each as a transcript of its own": alone((("en", text) for text in shuffled), 5000),
        "ten words and a borrowed phrase": alone(("en", borrowing(text, _BORROWED)) for text in long_enough),
        "four foreign names and three words": alone(
            ("en", "Thanks to {}, {}, {} and {}.".format(*some)) for some in listed
        ),
        "asking in a bilingual interview": interviews,
    }
    other_cases = {
        "in their transcripts": [([code] * len(document), document) for code, document in others],
        **{
            f"{size} words as a transcript": alone((code, " ".join(text)) for code, text in excerpts(size))
            for size in (5, 10, 40)
        },
        "ten words and an English phrase": alone(
            (code, borrowing(text, _BORROWED_ENGLISH)) for code, text in excerpts(10)
        ),
        "answering in a bilingual interview": interviews,
    }
    for label, cases in english_cases.items():
        yield _row(f"English turns skipped: {label}", cases, lambda code, got: code == "en" and got != "en")
    for label, cases in other_cases.items():
        yield _row(f"Other turns taken for English: {label}", cases, lambda code, got: code != "en" == got)
    yield _row(
        "Other turns given the wrong language: in their transcripts",
        other_cases["in their transcripts"],
        lambda code, got: code != got,
    )


def _row(
    label: str, cases: list[tuple[list[str], Document]], is_wrong: Callable[[str, str], bool]
) -> list[str]:
    total = sum((code == "en") == label.startswith("English") for codes, _ in cases for code in codes)
    wrong = Counter(
        name
        for name, form in FORMS.items()
        for codes, document in cases
        for code, got in zip(codes, told(document, form), strict=True)
        if is_wrong(code, got)
    )
    return [label, f"{total:,}", *(str(wrong[name]) for name in FORMS)]


def cost(document: Document) -> float:
    """CPU seconds, in a new process, with all that has to be loaded."""
    transcript = Transcript(tuple(make_turn(turn.text, turn.speaker) for turn in document))
    began = time.process_time()
    languages_of(transcript)
    return time.process_time() - began


def engine_cost() -> float:
    began = time.process_time()
    from engine.workflow.loading import load_engine

    load_engine("gru", "cpu")
    return time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--split", choices=tuple(_MOST_WORDS), default="eval")
    options = parser.parse_args()
    most = _MOST_WORDS[options.split]
    paths = sorted(path for path in (options.corpora / options.split).iterdir() if path.name not in _LEFT_OUT)
    english = [item for path in paths for item in read(path, most)]
    paths = sorted((options.corpora / "languages" / options.split).glob("*.jsonl.xz"))
    others = [(path.name[:2], item) for path in paths for item in read(path, most // 2)]
    print(markdown_table([["Faults", "Turns", *FORMS], *accuracy(english, others)]))

    everything = [turn for document in english for turn in document]
    texts = {
        "Telling 20 English turns": everything[:20],
        f"Telling {sum(len(turn.text.split()) for turn in everything):,} English words": everything,
        "Telling a text in another language": others[0][1],
    }
    with get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        rows = [[label, f"{pool.apply(cost, (document,)):.2f}"] for label, document in texts.items()]
        rows.append(["Loading the Fast engine, for comparison", f"{pool.apply(engine_cost):.2f}"])
    print(markdown_table([["From a cold start", "CPU seconds"], *rows]))


if __name__ == "__main__":
    main()
