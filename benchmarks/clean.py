"""How well the preset Clean takes out what a transcriber did.

    python -m benchmarks.clean CORPORA [--engine NAME] [--calls reported|training|all]

docs/measurements/engines.md gives the method.
"""

import argparse
from collections.abc import Iterable, Set
from difflib import SequenceMatcher
from pathlib import Path

import regex

from engine.evaluation.tables import markdown_table
from engine.formats.corpora import CorpusTurn, read_documents
from engine.restore.pipeline import Pipeline
from engine.restore.request import Request
from engine.training.examples.disfluent import TRAINING_CALLS
from engine.transcript.blocks import join, make_turn
from engine.transcript.features import Feature, Preset
from engine.transcript.model import Transcript
from engine.transcript.view import render
from engine.workflow.loading import load_engine

CALLS = {"reported": slice(TRAINING_CALLS, None), "training": slice(TRAINING_CALLS), "all": slice(None)}
SWITCHES = {"Disfluencies": Preset.CLEAN.features - {Feature.CRUTCHES}, "And crutches": Preset.CLEAN.features}
Counts = tuple[int, int, int]
"""Words that both took out, that Stet did, and that the transcriber did."""


def measure(engine: Pipeline, verbatim: list[CorpusTurn], clean: list[CorpusTurn]) -> list[Counts]:
    """For each of `SWITCHES`. Where the two transcribers heard different words, nothing is counted."""
    given = Transcript(tuple(make_turn(turn.text, turn.speaker) for turn in verbatim))
    blocks = [join(turn.blocks) for turn in engine.restore(given, Request(Preset.CLEAN.features)).turns]
    spoken = _words(turn.text for turn in verbatim)
    changes = _changes(spoken, _words(turn.text for turn in clean))

    def counts(features: Set[Feature]) -> Counts:
        own = _changes(spoken, _words(render(block, features & _REMOVALS).text for block in blocks))
        removed = (own["delete"] | own["replace"]) - changes["replace"]
        return len(removed & changes["delete"]), len(removed), len(changes["delete"])

    return list(map(counts, SWITCHES.values()))


_REMOVALS = {Feature.DISFLUENCIES, Feature.CRUTCHES}


def _words(texts: Iterable[str]) -> list[str]:
    return regex.findall(r"[\w']+", " ".join(texts).lower().replace("’", "'"))


def _changes(spoken: list[str], written: list[str]) -> dict[str, set[int]]:
    changes: dict[str, set[int]] = {"delete": set(), "replace": set()}
    for kind, start, end, _, _ in SequenceMatcher(None, spoken, written, autojunk=False).get_opcodes():
        changes.get(kind, set()).update(range(start, end))
    return changes


def _cell(both: int, removed: int, due: int) -> str:
    precision, recall = 100 * both / max(removed, 1), 100 * both / due
    return f"{200 * both / (removed + due):.1f} ({precision:.0f} / {recall:.0f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--engine", default="gru")
    parser.add_argument("--calls", choices=CALLS, default="reported")
    options = parser.parse_args()
    engine, path = (
        load_engine(options.engine, "cpu"),
        options.corpora / "disfluency/earnings22-pairs.jsonl.xz",
    )
    calls = list(enumerate(zip(read_documents(path), read_documents(path, "clean"), strict=True), 1))
    rows = {str(number): measure(engine, *pair) for number, pair in calls[CALLS[options.calls]]}
    rows["Together"] = [
        tuple(map(sum, zip(*column, strict=True))) for column in zip(*rows.values(), strict=True)
    ]
    table = [[name, str(row[0][2]), *(_cell(*counts) for counts in row)] for name, row in rows.items()]
    print("F1 (precision / recall) of the words taken out\n")
    print(markdown_table([["Call", "Words due", *SWITCHES], *table]))


if __name__ == "__main__":
    main()
