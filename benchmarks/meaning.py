"""How often the presets Clean and Readable change what a tricky sentence means.

    python -m benchmarks.meaning [--engine NAME] [--sentences FILE]

docs/measurements/engines.md gives the method, and meaning.txt the sentences and their format.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import regex

from engine.evaluation.tables import markdown_table
from engine.restore.pipeline import Pipeline
from engine.restore.request import Request
from engine.transcript.blocks import join, make_turn
from engine.transcript.features import Preset
from engine.transcript.model import Transcript
from engine.transcript.view import render
from engine.workflow.loading import load_engine

SENTENCES = Path(__file__).with_suffix(".txt")
_MEANT = regex.compile(r"\*([^*|]+)([^*]*)\*")


@dataclass(frozen=True)
class Case:
    language: str
    line: str

    def transcript(self, *, bare: bool) -> Transcript:
        """A bare one has no marks or capitals, as from the simplest recognisers."""
        text = _MEANT.sub(r"\1", self.line)
        turns = (regex.sub(r"[,.?!¿]", "", text).lower() if bare else text).split(" // ")
        return Transcript(tuple(map(make_turn, turns, "AB")), language=self.language)

    def is_kept_in(self, result: str) -> bool:
        return all(
            any(_plain(reading) in _plain(result) for reading in "".join(meant).split("|"))
            for meant in _MEANT.findall(self.line)
        )


def read_cases(path: Path = SENTENCES) -> Iterator[Case]:
    language = "en"
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            language = line.strip("[]")
        elif not line.startswith("#"):
            yield Case(language, line)


def last_turn(engine: Pipeline, case: Case, preset: Preset, *, bare: bool) -> str:
    """As it reads with every suggestion accepted and no check looked at."""
    restored = engine.restore(case.transcript(bare=bare), Request(preset.features))
    return render(join(restored.turns[-1].blocks)).text


def _plain(text: str) -> str:
    """Its words and figures in lower case, each between spaces."""
    words = regex.findall(r"\d+(?:[.,:/]\d+)*%?|[\w']+", text.lower().replace("’", "'"))
    return f" {' '.join(words)} ".replace("%", " percent")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--engine", default="gru")
    parser.add_argument("--sentences", type=Path, default=SENTENCES)
    options = parser.parse_args()
    engine, cases = load_engine(options.engine, "cpu"), list(read_cases(options.sentences))
    table = [["Text", "Sentences", "Meaning lost"]]
    for name, bare in (("As written", False), ("Bare", True)):
        lost = 0
        for case in cases:
            results = (last_turn(engine, case, it, bare=bare) for it in (Preset.CLEAN, Preset.READABLE))
            if changed := [result for result in results if not case.is_kept_in(result)]:
                print(f"{name}: {case.line}  ->  {changed[0]}")
                lost += 1
        table.append([name, str(len(cases)), str(lost)])
    print(f"\n{markdown_table(table)}")


if __name__ == "__main__":
    main()
