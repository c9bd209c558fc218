"""How often the feature `grammar` repairs what an editor did, and how often it meddles with native talk.

    python -m benchmarks.grammar CORPORA [--thresholds P ...] [--show]

docs/measurements/engines.md gives the method.
"""

import argparse
import json
import lzma
from collections.abc import Iterable, Iterator
from pathlib import Path

import regex
from rapidfuzz.distance import Levenshtein

from engine.evaluation.tables import markdown_table
from engine.formats.corpora import CorpusTurn, read_documents
from engine.models.hub import download
from engine.restore.grammar import repairs
from engine.restore.pipeline import Pipeline
from engine.restore.request import Request
from engine.training.held_out import training_documents
from engine.transcript.blocks import join, make_turn
from engine.transcript.features import Feature
from engine.transcript.model import Transcript
from engine.transcript.suggestion import Suggestion
from engine.workflow.loading import load_engine

_WORDS_OF_TALK, _WORDS_OF_A_DOCUMENT = 8000, 1000

Sentence = tuple[str, list[str]]
"""A learner's sentence, and what each of four editors made of it."""


def read_jfleg(corpora: Path) -> list[Sentence]:
    with lzma.open(corpora / "eval" / "jfleg-dev.jsonl.xz", "rt", encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    return [(_untokenised(row["source"]), list(map(_untokenised, row["references"]))) for row in rows]


def _untokenised(text: str) -> str:
    """JFLEG has a space before each mark and clitic, as in "I do n't know ."."""
    return regex.sub(r" (?=[,.?!;:)]|n't\b|'(?:s|m|d|re|ve|ll)\b)|(?<=\() ", "", text.strip())


def words_of(text: str) -> list[str]:
    return regex.findall(r"[\w']+", text.lower())


def is_right(source: str, repair: Suggestion, references: list[str]) -> bool:
    """Whether an editor made this repair too: it takes the sentence one word nearer to that editor's."""
    before = words_of(source)
    after = words_of(source[: repair.start] + repair.proposed + source[repair.end :])
    # A word swapped costs a removal and an insertion, so a repair gets no credit for a different new word.
    cost = _distance(before, after)
    return any(_distance(before, own) - _distance(after, own) == cost for own in map(words_of, references))


def _distance(first: list[str], second: list[str]) -> int:
    return Levenshtein.distance(first, second, weights=(1, 1, 2))


def read_talk(corpora: Path) -> dict[str, list[CorpusTurn]]:
    """Returns some native talk of each kind. The tagger was trained on none of it."""
    with lzma.open(corpora / "eval" / "interviews.jsonl.xz", "rt", encoding="utf-8") as lines:
        interviews = [json.loads(line)["transcribers"]["rev"] for line in lines]
    documents = {
        "Podcasts": training_documents(corpora, "changelog", held_out=True),
        "Meetings": read_documents(corpora / "eval" / "icsi-timed.jsonl.xz"),
        "Consultations": read_documents(corpora / "train" / "primock57.jsonl.xz"),
        "gum-open": read_documents(corpora / "train" / "gum-open.jsonl.xz"),
        "Interviews": ([CorpusTurn(it["text"], it["speaker"]) for it in turns] for turns in interviews),
    }
    return {
        name: list(
            _first_words(
                _WORDS_OF_TALK, (it for own in each for it in _first_words(_WORDS_OF_A_DOCUMENT, own))
            )
        )
        for name, each in documents.items()
    }


def _first_words(count: int, turns: Iterable[CorpusTurn]) -> Iterator[CorpusTurn]:
    for turn in turns:
        yield turn
        if (count := count - len(turn.text.split())) <= 0:
            return


def repairs_of(engine: Pipeline, turns: list[CorpusTurn]) -> list[tuple[Suggestion, ...]]:
    given = Transcript(tuple(make_turn(turn.text, turn.speaker) for turn in turns), language="en")
    return [join(turn.blocks).suggestions for turn in engine.restore(given, Request({Feature.GRAMMAR})).turns]


def jfleg_cells(engine: Pipeline, sentences: list[Sentence], thresholds: list[float]) -> dict[str, list[str]]:
    found = repairs_of(engine, [CorpusTurn(source) for source, _ in sentences])
    judged = [
        [(it.confidence, is_right(source, it, references)) for it in own]
        for (source, references), own in zip(sentences, found, strict=True)
    ]
    rows = {}
    for part, at in {
        "tuning half": slice(0, None, 2),
        "other half": slice(1, None, 2),
        "all": slice(None),
    }.items():
        words = sum(len(words_of(source)) for source, _ in sentences[at])
        edits = [
            [right for own in judged[at] for chance, right in own if chance >= least] for least in thresholds
        ]
        rows[f"JFLEG, {part}: edits that an editor made too"] = [
            f"{sum(it) / max(len(it), 1):.1%}" for it in edits
        ]
        rows[f"JFLEG, {part}: right edits in 100 words"] = [f"{100 * sum(it) / words:.2f}" for it in edits]
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--thresholds", type=float, nargs="+", default=[repairs.LEAST_PROBABILITY])
    parser.add_argument("--show", action="store_true", help="Print the edits in native talk.")
    options = parser.parse_args()
    repairs.LEAST_PROBABILITY = min(options.thresholds)
    engine = load_engine(device="cpu", find_model_folder=download)
    rows = jfleg_cells(engine, read_jfleg(options.corpora), options.thresholds)
    for name, turns in read_talk(options.corpora).items():
        found = [
            (turn.text, it) for turn, own in zip(turns, repairs_of(engine, turns), strict=True) for it in own
        ]
        words = sum(len(words_of(turn.text)) for turn in turns)
        counts = (sum(it.confidence >= least for _, it in found) for least in options.thresholds)
        rows[f"{name}: edits in 100 words"] = [f"{100 * count / words:.2f}" for count in counts]
        for text, it in found if options.show else ():
            before, after = text[: it.start][-40:], text[it.end :][:30]
            print(f"{name} {it.confidence:.2f} {before}{{{it.original} > {it.proposed}}}{after}")
    heading = ["From a probability of", *map(str, options.thresholds)]
    print(markdown_table([heading, *([name, *cells] for name, cells in rows.items())]))


if __name__ == "__main__":
    main()
