"""What the recording adds to Restore: checks on wrong and missing words, and better marks.

    python -m benchmarks.listening CORPORA FOLDER [--engine NAME] [--marks]

FOLDER keeps the recognisers' transcripts, as with `stet train speech`. Each recording's checks come from a
model of risk that was fitted on all the others. docs/measurements/audio.md gives the method.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.recognisers import reference_of
from benchmarks.sentences import _decision, _f1, _risks, _shared, _words
from engine.audio.alignment.from_asr import timed_from_asr
from engine.cli.running import open_engine
from engine.cli.train_speech import load_or_make_transcripts
from engine.evaluation.counts import calibration_error
from engine.evaluation.stripping import StripOptions, strip_reference
from engine.evaluation.tables import markdown_table
from engine.formats.projects.project import Project
from engine.restore.pipeline import Pipeline
from engine.restore.request import Request
from engine.text.marks import Mark
from engine.text.words import find_words
from engine.training.speech import RecordingTranscripts, RiskExamples, WordErrors, fit_risk
from engine.transcript.asr_result import AsrResult
from engine.transcript.blocks import join, make_turn
from engine.transcript.checks import LIKELY_RISK
from engine.transcript.features import Feature
from engine.transcript.model import Transcript

Case = tuple[dict, AsrResult, Project]
"""A recording's reference, Parakeet's result, and whisper-base's transcript."""
_WITH_MARKS = ("townhall", "weekly", "gap", "phone")
"""The English references that have marks, and that no engine was trained on."""
_LOW_RISK = 0.2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--engine", default="gru")
    parser.add_argument("--marks", action="store_true", help="Score the marks instead of the checks.")
    options = parser.parse_args()
    recordings = list(load_or_make_transcripts(options.corpora, options.folder, "cpu"))
    engine = open_engine(options.engine, "cpu")
    if options.marks:
        cases = [
            (reference_of(options.corpora / "recordings" / it.name), it.parakeet.asr_result, it.whisper)
            for it in recordings
            if it.name.startswith(_WITH_MARKS)
        ]
        print(markdown_table([["Measure", "Result"], *marks(engine, cases)]))
    else:
        heading = ["Text", "Word errors", "From risk", "Faults with a check", "Checks right"]
        heading += ["Checks in 100 words", "Words under a check", "Calibration error"]
        print(markdown_table([heading, *checks(engine, recordings)]))


def marks(engine: Pipeline, cases: list[Case]) -> Iterator[list[str]]:
    for listens in (False, True):
        rows, outcomes = [], []
        for reference, asr_result, _ in cases:
            due = _transcript(reference)
            bare = strip_reference(due, StripOptions()).given
            if listens:
                bare = timed_from_asr(bare, asr_result.words)
            restored = engine.restore(bare, Request(asr_result=asr_result if listens else None))
            made, wanted, risks = _words(restored), _words(due), _risks(restored)
            for index, theirs in _shared(made, wanted).items():
                rows.append((made[index].mark, wanted[theirs].mark))
                outcomes += [(risks[index], _decision(made[index]) != _decision(wanted[theirs]))] * (
                    risks[index] > 0
                )
        found = np.array(rows)
        kinds = found, found >= Mark.PERIOD, found == Mark.QUESTION
        scores = (
            200 * ((kind[:, 0] == kind[:, 1]) & (kind[:, 1] > 0)).sum() / (kind > 0).sum() for kind in kinds
        )
        how = "listening" if listens else "alone"
        yield [
            f"Bare words, {how}: all marks / sentence ends / questions",
            " / ".join(f"{it:.1f}" for it in scores),
        ]
        yield [f"Bare words, {how}: calibration error of risk", f"{calibration_error(outcomes):.1f}"]
    pairs = [
        [(project.transcript, _transcript(reference)) for reference, _, project in cases],
        *(
            [
                (
                    engine.restore(it.transcript, Request(asr_result=heard if listens else None)),
                    _transcript(due),
                )
                for due, heard, it in cases
            ]
            for listens in (False, True)
        ),
    ]
    yield [
        "whisper-base's marks: as they came / restored / listening",
        " / ".join(f"{_f1(it)[0]:.1f}" for it in pairs),
    ]


@dataclass
class Tally:
    """The checks of words in some transcripts."""

    words: int = 0
    faults: list[float] = field(default_factory=list)
    """For each wrong or missing word, the highest risk of a check on it."""
    checks: list[tuple[float, bool, int]] = field(default_factory=list)
    """Each one's risk, whether it is right, and how many words it spans."""

    def add(self, restored: Transcript, heard: RecordingTranscripts) -> None:
        forms, found = [], []
        for block in (join(turn.blocks) for turn in restored.turns):
            spans = heard.language.split_elisions(block.text, find_words(block.text))
            for check in (it for it in block.checks if it.heard is not None):
                start = len(forms) + sum(end <= check.start for _, end in spans)
                found.append((check.risk, start, len(forms) + sum(start < check.end for start, _ in spans)))
            forms += (block.text[start:end] for start, end in spans)
        faults = WordErrors(forms, heard.reference, heard.language)
        on_words, on_gaps = np.zeros(len(forms)), np.zeros(len(forms) + 1)
        for risk, start, stop in found:
            for covered in (on_words[start:stop], on_gaps[faults.gap_slice_around(start, stop)]):
                np.maximum(covered, risk, out=covered)
            self.checks.append((risk, faults.has_error_in(start, stop), stop - start))
        self.faults += [*np.repeat(on_words, faults.wrong), *np.repeat(on_gaps, faults.missing)]
        self.words += faults.reference_length

    def row(self, least: float) -> list[str]:
        shown = [check for check in self.checks if check[0] >= least]
        return [
            f"{len(self.faults) / self.words:.1%}",
            str(least),
            f"{np.mean(np.array(self.faults or [0]) >= least):.0%}",
            f"{np.mean([check[1] for check in shown] or [0]):.0%} of {len(shown)}",
            f"{100 * len(shown) / self.words:.1f}",
            f"{sum(check[2] for check in shown) / self.words:.0%}",
            f"{calibration_error([check[:2] for check in shown]) or 0:.1f}",
        ]


def checks(engine: Pipeline, recordings: list[RecordingTranscripts]) -> Iterator[list[str]]:
    examples = {heard.name: RiskExamples(heard) for heard in recordings}
    tallies: dict[str, Tally] = defaultdict(Tally)
    for heard in recordings:
        model = fit_risk([each for name, each in examples.items() if name != heard.name])
        own, result = heard.parakeet.transcript, heard.parakeet.asr_result
        texts = {"Parakeet's, German and French": (own, result)}
        if heard.whisper:
            texts = {
                "Parakeet's, English": (own, result),
                "Parakeet's, with only its confidences": (own, None),
                "whisper-base's, with only its confidences": (heard.whisper.transcript, None),
                "whisper-base's, listened to": (heard.whisper.transcript, result),
                "A person's, listened to": (Transcript(tuple(map(make_turn, heard.reference))), result),
            }
        with patch("engine.restore.word_engine.shipped_model", return_value=model):
            for name, (text, listened) in texts.items():
                tallies[name].add(engine.restore(text, Request({Feature.WORDS}, asr_result=listened)), heard)
    for name, tally in tallies.items():
        yield from ([name, *tally.row(least)] for least in (_LOW_RISK, LIKELY_RISK))


def _transcript(reference: dict) -> Transcript:
    return Transcript(tuple(make_turn(turn["text"], turn["speaker"]) for turn in reference["turns"]))


if __name__ == "__main__":
    main()
