"""How many of the suggested hyphens and dashes a transcriber has too, and which murmurs are removed.

    python -m benchmarks.dashes CORPORA [--engine NAME] [--held-out] [--show]

docs/measurements/engines.md gives the method.
"""

import argparse
import json
import lzma
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import regex

from engine.evaluation.tables import markdown_table
from engine.formats.corpora import CorpusTurn, read_documents
from engine.restore.decode.marks import SURE
from engine.restore.pipeline import Pipeline
from engine.restore.request import Request
from engine.text.annotations import blank_annotations
from engine.text.records import ENGLISH
from engine.training.held_out import training_documents
from engine.transcript.blocks import join, make_turn
from engine.transcript.features import Feature, Preset
from engine.transcript.model import Transcript
from engine.workflow.loading import load_engine

_HELD_OUT = ("changelog", "whitehouse", "wikipedia", "uk-inquiry", "earnings22", "rev16", "ami")
_WORD_AND_GAP = regex.compile(r"(\w+(?:['’]\w+)*)(\W*)")
_UNFINISHED = regex.compile(r"[\s,]*|\s*(?:-+|[–—…]|\.\.\.).*")
Documents = list[list[CorpusTurn]]


def measure(engine: Pipeline, documents: Documents, show: bool) -> Counter[str]:
    """Restores the bare words of each document, and compares the suggestions with the original."""
    counts = Counter[str]()
    for document in documents:
        turns = [(turn.speaker, _WORD_AND_GAP.findall(blank_annotations(turn.text))) for turn in document]
        turns = [(speaker, words) for speaker, words in turns if words]
        bare = (make_turn(" ".join(word for word, _ in words).lower(), name) for name, words in turns)
        restored = engine.restore(Transcript(tuple(bare), language="en"), Request(Preset.READABLE.features))
        asked = False
        for (_, words), turn in zip(turns, restored.turns, strict=True):
            block = join(turn.blocks)
            counts["due"] += sum(gap == "-" for _, gap in words[:-1])
            counts["murmurs"] += ENGLISH.is_backchannel(block.text)
            counts["answers"] += asked and ENGLISH.is_backchannel(block.text)
            for item in block.suggestions:
                gap = words[block.text.count(" ", 0, item.start)][1]
                if item.feature is Feature.DASHES and item.original:
                    kind, is_right = "hyphens", gap == "-"
                elif item.feature is Feature.DASHES:
                    kind, is_right = "dashes", _UNFINISHED.fullmatch(gap) is not None
                elif item.feature is Feature.BACKCHANNELS:
                    kind, is_right = "removed", not asked
                else:
                    continue
                counts.update({kind: 1, f"right {kind}": int(is_right)})
                if kind == "hyphens" and item.confidence == SURE:
                    counts.update({"by rule": 1, "right by rule": int(is_right)})
                if show and not is_right:
                    before, after = block.text[: item.start][-30:], block.text[item.start :][:30]
                    print(f"{kind}: {before}|{after}")
            asked = "?" in words[-1][1]
    return counts


def _references(corpora: Path, held_out: bool) -> Iterator[tuple[str, Documents]]:
    if held_out:
        for source in _HELD_OUT:
            yield source, list(training_documents(corpora, source, held_out=True, most_words=25_000))
        return
    with lzma.open(corpora / "eval" / "interviews.jsonl.xz", "rt", encoding="utf-8") as lines:
        versions = [turns for line in lines for turns in json.loads(line)["transcribers"].values()]
    yield "interviews", [[CorpusTurn(turn["text"], turn["speaker"]) for turn in turns] for turns in versions]
    yield "gum-open", list(read_documents(corpora / "train" / "gum-open.jsonl.xz"))


def _share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,}" + (f" ({part / whole:.0%})" if whole else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--engine", default="gru")
    parser.add_argument("--held-out", action="store_true", help="use held-out training text, for tuning")
    parser.add_argument("--show", action="store_true", help="print each wrong suggestion")
    options = parser.parse_args()
    engine = load_engine(options.engine, "cpu")
    rows = [
        [
            "Text",
            "Hyphens right",
            "Of those by rule",
            "Hyphens found",
            "Dashes right",
            "Murmurs removed",
            "After a question mark",
        ]
    ]
    for name, documents in _references(options.corpora, options.held_out):
        counts = measure(engine, documents, options.show)
        shares = (
            (counts["right hyphens"], counts["hyphens"]),
            (counts["right by rule"], counts["by rule"]),
            (counts["right hyphens"], counts["due"]),
            (counts["right dashes"], counts["dashes"]),
            (counts["removed"], counts["murmurs"]),
            (counts["removed"] - counts["right removed"], counts["answers"]),
        )
        rows.append([name, *(_share(*pair) for pair in shares)])
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
