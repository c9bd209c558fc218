"""An engine's marks and capitals in each language, and how far it leaves good text alone.

    python -m benchmarks.multilingual CORPORA [--engine NAME] [--held-out | --talk] [--only PREFIX]...

Choose thresholds on --held-out, which is of the training text.
docs/measurements/languages.md gives the method.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from engine.cli.running import open_engine
from engine.evaluation.references import Reference, corpus_reference, read_reference
from engine.evaluation.stripping import StripOptions
from engine.evaluation.tables import markdown_table
from engine.evaluation.trial import make_samples, restore_and_score
from engine.formats.corpora import CorpusTurn
from engine.restore.pipeline import Pipeline
from engine.restore.request import Request
from engine.training.held_out import training_documents
from engine.transcript.blocks import make_turn
from engine.transcript.features import Feature
from engine.transcript.model import Transcript

_HELD_OUT = "de/bundestag fr/chambre-be es/mananeras it/europarl nl/persconferenties pt/senado-cpi".split()
_MOST_WORDS = 8000
_EXCERPTS = (2000, 7000)
"""In words. Each excerpt is one turn, as if pasted."""
_SCORED = ("comma", "period", "question", "all marks", "capital")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--engine", default="gru")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--talk", action="store_true", help="only how far transcribed talk is left alone")
    parser.add_argument("--only", action="append")
    options = parser.parse_args()
    engine = open_engine(options.engine, options.device, language="de")
    if options.talk:
        talk = map(read_reference, sorted((options.corpora / "languages" / "talk").glob("*.jsonl.xz")))
        heads = ["Suggestions in 100 words", "Its transcripts", "As one", "Worst transcript", "Worst excerpt"]
        print(markdown_table([heads, *(talk_row(engine, item) for item in talk)]))
        return
    paths = sorted((options.corpora / "languages" / "eval").glob("*.jsonl.xz"))
    references = held_out(options.corpora) if options.held_out else map(read_reference, paths)
    rows = [row(engine, item) for item in references if item.name.startswith(tuple(options.only or [""]))]
    print(markdown_table([["Test", *map(str.capitalize, _SCORED), "Suggestions in 100 good words"], *rows]))


def held_out(corpora: Path) -> Iterator[Reference]:
    for source in _HELD_OUT:
        turns, words = list[CorpusTurn](), 0
        for document in training_documents(corpora, source, held_out=True):
            turns += [turn for turn in document if (words := words + len(turn.text.split())) < _MOST_WORDS]
        yield corpus_reference(source.replace("/", "-"), [turns])


def row(engine: Pipeline, reference: Reference) -> list[str]:
    counts = restore_and_score(
        engine, make_samples(reference, StripOptions()), StripOptions(), Request()
    ).counts
    rate = needless(engine, reference.documents)
    return [reference.name, *(f"{counts[name].f1:.1f}" for name in _SCORED), f"{rate:.2f}"]


def talk_row(engine: Pipeline, reference: Reference) -> list[str]:
    turns = tuple(turn for document in reference.documents for turn in document.turns)
    words = " ".join(turn.text for turn in turns).split()
    excerpts = (
        " ".join(words[at : at + size]) for size in _EXCERPTS for at in range(0, len(words) - size, size)
    )
    long_enough = (
        item for item in reference.documents if sum(len(turn.text.split()) for turn in item.turns) > 500
    )
    rates = (
        needless(engine, reference.documents),
        needless(engine, [Transcript(turns)]),
        max(needless(engine, [document]) for document in long_enough),
        max(needless(engine, [Transcript((make_turn(text),))]) for text in excerpts),
    )
    return [reference.name, *(f"{rate:.2f}" for rate in rates)]


def needless(engine: Pipeline, documents: Sequence[Transcript]) -> float:
    """Suggestions in 100 words of good text, paragraphs aside."""
    request = replace(Request(), features=Request().features - {Feature.PARAGRAPHS})
    turns = [turn for good in documents for turn in engine.restore(good, request).turns]
    suggested = sum(not item.cause for turn in turns for block in turn.blocks for item in block.suggestions)
    return 100 * suggested / sum(len(turn.text.split()) for turn in turns)


if __name__ == "__main__":
    main()
