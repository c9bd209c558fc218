"""What listening adds to Restore: better marks, and checks on misheard words.

    python -m benchmarks.listening CORPORA FOLDER [--engine NAME] [--listen MODEL] [--only PREFIX...]

FOLDER is what `benchmarks.recognisers CORPORA parakeet base --keep FOLDER` wrote.
docs/measurements/audio.md gives the method.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks.recognisers import reference_of, word_errors
from benchmarks.sentences import _decision, _f1, _risks, _shared, _words
from engine.audio.alignment.from_asr import timed_from_asr
from engine.cli.running import open_engine
from engine.evaluation.counts import calibration_error
from engine.evaluation.stripping import Stripping, strip_reference
from engine.evaluation.tables import markdown_table
from engine.formats.projects.project import Project, load_project
from engine.restore.pipeline import Pipeline
from engine.restore.request import Request
from engine.text.marks import Mark
from engine.text.records import ENGLISH
from engine.text.variants import plain_forms
from engine.text.words import find_words
from engine.transcript.asr_result import AsrResult
from engine.transcript.blocks import join, make_turn
from engine.transcript.checks import LIKELY_RISK
from engine.transcript.features import Feature
from engine.transcript.model import Transcript
from engine.transcript.view import render

Case = tuple[dict, AsrResult, Project]
"""A recording's reference, the hearing that Restore is given, and whisper-base's transcript."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--engine", default="gru")
    parser.add_argument("--listen", default="parakeet")
    parser.add_argument("--only", nargs="+", default=[""])
    options = parser.parse_args()
    cases = [
        (reference, load_project(path)[0].asr_result, load_project(options.folder / "base" / path.name)[0])
        for path in sorted((options.folder / options.listen).glob("*.stet"))
        if (reference := reference_of(options.corpora / "recordings" / path.name))["language"] == "en"
        and path.name.startswith(tuple(options.only))
    ]
    engine = open_engine(options.engine, "cpu")
    print(markdown_table([["Measure", "Result"], *marks(engine, cases), *misheard(engine, cases)]))


def marks(engine: Pipeline, cases: list[Case]) -> Iterator[list[str]]:
    for listens in (False, True):
        rows, outcomes = [], []
        for reference, asr_result, _ in cases:
            due = _transcript(reference)
            bare = strip_reference(due, Stripping()).given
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


def misheard(engine: Pipeline, cases: list[Case]) -> Iterator[list[str]]:
    for listens in (False, True):
        wrong = caught = before = after = 0
        checks: list[tuple[float, bool]] = []
        for reference, asr_result, project in cases:
            request = Request({Feature.WORDS}, asr_result=asr_result if listens else None)
            whole = [join(turn.blocks) for turn in engine.restore(project.transcript, request).turns]
            errors, gaps = _errors([block.text for block in whole], reference)
            spans = [
                (number, it)
                for number, block in enumerate(whole)
                for it in block.checks
                if it.heard is not None
            ]
            covered = [{(number, at) for at in range(it.start, it.end)} for number, it in spans]
            checks += [
                (it.risk, bool(places & (errors | gaps)))
                for (_, it), places in zip(spans, covered, strict=True)
            ]
            wrong, caught = wrong + len(errors), caught + len(errors & set().union(*covered))
            before += word_errors(" ".join(block.text for block in whole), reference)[0]
            after += word_errors(" ".join(render(block).text for block in whole), reference)[0]
        how = "Listening" if listens else "By its confidence alone"
        right, asked = (
            [is_right for risk, is_right in checks if risk >= least] for least in (0, LIKELY_RISK)
        )
        yield [f"{how}: whisper-base's {wrong} wrong words that get a check", f"{caught / wrong:.1%}"]
        yield [
            f"{how}: right checks, of {len(right)} / of {len(asked)} asked",
            f"{np.mean(right):.1%} / {np.mean(asked):.1%}",
        ]
        yield [f"{how}: calibration error of their risk", f"{calibration_error(checks):.1f}"]
    yield [
        "Word errors, before and after all `words` suggestions",
        f"{before} / {after} ({1 - after / before:.1%} fewer)",
    ]
    good = [
        (engine.restore(_transcript(due), Request({Feature.WORDS}, asr_result=heard)))
        for due, heard, _ in cases
    ]
    count = sum(len(block.suggestions) for it in good for turn in it.turns for block in turn.blocks)
    yield [
        "`words` suggestions in 100 of a person's words",
        f"{100 * count / sum(len(_words(it)) for it in good):.2f}",
    ]


def _errors(texts: list[str], reference: dict) -> tuple[set[tuple[int, int]], set[tuple[int, int]]]:
    """Where the wrong words start, by turn and offset, and the words beside any that are missing."""
    placed = [
        (part, (number, start))
        for number, text in enumerate(texts)
        for start, end in find_words(text)
        for part in plain_forms(text[start:end], ENGLISH)
    ]
    due = [
        part
        for turn in reference["turns"]
        for word in turn["text"].split()
        for part in plain_forms(word, ENGLISH)
    ]
    errors, gaps = set(), set()
    for step in Levenshtein.editops([part for part, _ in placed], due):
        if step.tag == "insert":
            gaps |= {place for _, place in placed[max(step.src_pos - 1, 0) : step.src_pos + 1]}
        else:
            errors.add(placed[step.src_pos][1])
    return errors, gaps


def _transcript(reference: dict) -> Transcript:
    return Transcript(tuple(make_turn(turn["text"], turn["speaker"]) for turn in reference["turns"]))


if __name__ == "__main__":
    main()
