"""How much is left for a person to mend: sentence faults in interviews, and a recogniser's marks.

    python -m benchmarks.sentences CORPORA [--engine NAME] [--only interviews|own|recognised|trust]
    python -m benchmarks.sentences CORPORA --heard FOLDER

FOLDER holds NAME.json from `stet transcribe`, for some of CORPORA/recordings.
docs/measurements/engines.md gives the method.
"""

import argparse
import json
import lzma
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.cli.running import open_engine
from engine.evaluation.counts import calibration_error
from engine.evaluation.references import corpus_reference
from engine.evaluation.stripping import StripOptions, strip_reference
from engine.evaluation.tables import markdown_table
from engine.formats.corpora import CorpusTurn
from engine.formats.readers.registry import parse_text
from engine.formats.reading import read
from engine.restore.pipeline import Pipeline
from engine.restore.request import Request, Verdict
from engine.text.alignment import matching_runs
from engine.text.marks import Mark
from engine.text.records import ENGLISH
from engine.text.words import key_of
from engine.training.examples.recognised import MarkedWord, marked_words
from engine.training.held_out import is_held_out, training_documents
from engine.transcript.blocks import join, make_turn
from engine.transcript.checks import CheckKind
from engine.transcript.model import MarksBy, Transcript
from engine.transcript.view import render

GAPS_AN_HOUR = 9000
CHECKS_AN_HOUR = 300
MAKERS = ("amazon", "google", "microsoft", "speechmatics")
PEOPLE = ("rev16", "earnings22", "icsi", "crd3", "changelog", "whitehouse", "uk-inquiry", "wikipedia")
EXCERPT = 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--engine", default="gru")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--only", choices=("interviews", "own", "recognised", "trust"))
    parser.add_argument("--heard", type=Path)
    options = parser.parse_args()
    engine = open_engine(options.engine, options.device)
    if options.heard:
        rows = [_repair_row("whisper", engine, list(heard(options.corpora, options.heard)))]
    else:
        parts = {"interviews": interviews, "own": own_words, "recognised": recognised, "trust": trust}
        rows = [
            row
            for name in parts
            if options.only in (None, name)
            for row in parts[name](options.corpora, engine)
        ]
    print(markdown_table([["Measure", "Result"], *rows]))


def interviews(corpora: Path, engine: Pipeline) -> Iterator[list[str]]:
    """The input is one transcriber's words in lower case, in turns. Each of the four is left out in turn."""
    decisions, risks = [], []
    for interview in _lines(corpora / "eval" / "interviews.jsonl.xz"):
        versions = {name: _transcript(turns) for name, turns in interview["transcribers"].items()}
        restored = engine.restore(
            strip_reference(versions["rev"], StripOptions(keep_turns=True)).given, Request()
        )
        words, others = _words(restored), [_words(version) for version in versions.values()]
        places, risk = [_shared(words, other) for other in others], _risks(restored)
        for index, word in enumerate(words):
            risks.append(risk[index])
            theirs = (
                _decision(other[at[index]]) if index in at else -1
                for other, at in zip(others, places, strict=True)
            )
            decisions.append([_decision(word), *theirs])

    table, risk = np.array(decisions), np.array(risks)
    shared = (table >= 0).all(axis=1)
    # Checks are never drawn from the agreed gaps alone, since a user can't know which those are.
    checked, checked_of_shared = _riskiest(risk, np.ones_like(shared)), _riskiest(risk, shared)
    rates = []
    for left_out in range(1, table.shape[1]):
        panel = np.delete(table, [0, left_out], axis=1)
        agreed = shared & (panel == panel[:, :1]).all(axis=1)
        theirs, ours = (table[:, column] != panel[:, 0] for column in (left_out, 0))
        faults = (theirs, ours, ours & ~checked, ours & ~checked_of_shared)
        rates.append([GAPS_AN_HOUR * wrong[agreed].mean() for wrong in faults])
    people, engines, left, left_of_shared = np.mean(rates, axis=0)
    yield ["Sentence faults an hour: a transcriber / the engine", f"{people:.0f} / {engines:.0f}"]
    yield [f"The engine's, after {CHECKS_AN_HOUR} checks", f"{left:.0f}"]
    yield ["The same, with checks only at gaps that all four have", f"{left_of_shared:.0f}"]
    yield ["Gaps that all four have", f"{shared.mean():.0%}"]
    listed = table[shared & (risk > 0)], risk[shared & (risk > 0)]
    outcomes = [(chance, row[0] != theirs) for row, chance in zip(*listed, strict=True) for theirs in row[1:]]
    yield ["Calibration error of risk, against each transcriber", f"{calibration_error(outcomes):.1f}"]


def own_words(corpora: Path, engine: Pipeline) -> Iterator[list[str]]:
    """How far the transcribers' finished texts are left alone."""
    own = [
        engine.restore(_transcript(turns), Request())
        for interview in _lines(corpora / "eval" / "interviews.jsonl.xz")
        for turns in interview["transcribers"].values()
    ]
    suggested = sum(
        item.is_mark or (not item.cause and item.proposed != "\n") for it in own for item in _suggestions(it)
    )
    yield [
        "Suggestions in 100 of the transcribers' own words",
        f"{100 * suggested / sum(len(_words(it)) for it in own):.2f}",
    ]


def recognised(corpora: Path, engine: Pipeline) -> Iterator[list[str]]:
    """On the calls that training holds out, and on what whisper-base made of the English recordings."""
    calls = enumerate(_lines(corpora / "train" / "earnings21.jsonl.xz"))
    references = {call["id"]: _transcript(call["turns"]) for number, call in calls if is_held_out(number)}
    for maker in MAKERS:
        heard = (
            call for call in _lines(corpora / "recognised" / f"{maker}.jsonl.xz") if call["id"] in references
        )
        yield _repair_row(
            maker, engine, [(_as_opened(call["turns"]), references[call["id"]]) for call in heard]
        )
    pairs = []
    for path in sorted((corpora / "recognised" / "whisper-base").glob("*.json.xz")):
        reference = json.loads((corpora / "recordings" / path.stem).read_bytes())
        if reference["language"] == ENGLISH.code:
            given = parse_text(lzma.decompress(path.read_bytes()).decode()).transcript
            pairs.append((given, _transcript(reference["turns"])))
    yield _repair_row("whisper-base", engine, pairs)


def trust(corpora: Path, engine: Pipeline) -> Iterator[list[str]]:
    """How often a short plain text is taken for a recogniser's, wholly or in part. Training holds all out."""
    calls = enumerate(_lines(corpora / "train" / "earnings21.jsonl.xz"))
    held_out = {call["id"] for number, call in calls if is_held_out(number)}
    google = (call for call in _lines(corpora / "recognised" / "google.jsonl.xz") if call["id"] in held_out)
    people = (item for source in PEOPLE for item in training_documents(corpora, source, True, 10 * EXCERPT))
    for maker, texts in {
        "Google": (" ".join(turn["text"] for turn in call["turns"]).split() for call in google),
        "people": (" ".join(turn.text for turn in item).split()[: 10 * EXCERPT] for item in people),
    }.items():
        doubted = [
            any(
                batch.judged not in (None, Verdict.PERSON)
                for batch in engine.run(
                    Transcript((make_turn(" ".join(words[at : at + EXCERPT])),)), Request()
                )
            )
            for words in texts
            for at in range(0, len(words) - EXCERPT + 1, EXCERPT)
        ]
        yield [f"Doubted, of excerpts of {EXCERPT:,} words by {maker}", f"{sum(doubted)} of {len(doubted)}"]


def heard(corpora: Path, folder: Path) -> Iterator[tuple[Transcript, Transcript]]:
    for path in sorted(folder.glob("*.json")):
        yield read(path), _transcript(json.loads((corpora / "recordings" / path.name).read_bytes())["turns"])


def _riskiest(risk: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Which gaps are checked, if those `among` them get an hour's checks for each hour's gaps."""
    count = round(among.sum() * CHECKS_AN_HOUR / GAPS_AN_HOUR)
    checked = np.zeros_like(among)
    checked[np.argsort(np.where(among, -risk, np.inf), kind="stable")[:count]] = True
    return checked


def _repair_row(maker: str, engine: Pipeline, pairs: list[tuple[Transcript, Transcript]]) -> list[str]:
    restored = [(engine.restore(given, Request()), reference) for given, reference in pairs]
    (marks, capitals), (mended_marks, mended_capitals) = _f1(pairs), _f1(restored)
    figures = f"{marks:.1f} / {mended_marks:.1f}; {capitals:.1f} / {mended_capitals:.1f}"
    return [f"{maker}, F1 as it came / restored: marks; capitals", figures]


def _f1(pairs: list[tuple[Transcript, Transcript]]) -> list[float]:
    """Of all marks and of capitals, where both texts have the word and the next."""
    rows = []
    for output, reference in pairs:
        made, due = _words(output), _words(reference)
        both = ((made[index], due[theirs]) for index, theirs in _shared(made, due).items())
        rows += [[(word.mark, word.form != word.form.lower()) for word in pair] for pair in both]
    made, due = np.array(rows).transpose(1, 0, 2)
    return list(
        200 * ((made == due) & (due > 0)).sum(axis=0) / ((made > 0).sum(axis=0) + (due > 0).sum(axis=0))
    )


def _as_opened(turns: list[dict]) -> Transcript:
    """Like a file: only one with word times is known for a recogniser's."""
    return replace(_transcript(turns), marks_by=MarksBy.RECOGNISER if "times" in turns[0] else MarksBy.AUTO)


def _transcript(turns: list[dict]) -> Transcript:
    document = [CorpusTurn(turn["text"], turn["speaker"], turn.get("times")) for turn in turns]
    return corpus_reference("", [document]).documents[0]


def _words(transcript: Transcript) -> list[MarkedWord]:
    return [
        word for turn in transcript.turns for word in marked_words(render(join(turn.blocks)).text, ENGLISH)
    ]


def _risks(transcript: Transcript) -> list[float]:
    """For each of `_words`, the risk of its sentence check, or 0."""
    risks = []
    for turn in transcript.turns:
        view, start, by_end = render(join(turn.blocks)), 0, {}
        for block in turn.blocks:
            by_end |= {
                start + item.end: item.risk for item in block.checks if item.kind is CheckKind.SENTENCE
            }
            start += len(block.text)
        risks += [by_end.get(view.source_offset(word.end), 0.0) for word in marked_words(view.text, ENGLISH)]
    return risks


def _suggestions(transcript: Transcript) -> list:
    return [item for turn in transcript.turns for block in turn.blocks for item in block.suggestions]


def _shared(first: list[MarkedWord], second: list[MarkedWord]) -> dict[int, int]:
    runs = matching_runs(*([key_of(word.form) for word in words] for words in (first, second)))
    return {index: other for run in runs for index, other in zip(run.first[:-1], run.second, strict=False)}


def _decision(word: MarkedWord) -> Mark:
    return word.mark if word.mark.ends_sentence else Mark.NONE


def _lines(path: Path) -> list[dict]:
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


if __name__ == "__main__":
    main()
