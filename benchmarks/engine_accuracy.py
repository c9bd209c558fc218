"""The rows of `benchmarks.engine` that compare with references."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from engine.evaluation.comparison import ALL_MARKS, Comparison, compare_texts
from engine.evaluation.references import Reference, corpus_reference, read_reference
from engine.evaluation.stripping import Sample, StripOptions
from engine.evaluation.trial import make_samples, restore_and_score
from engine.formats.corpora import ABANDONED, FILLER, CorpusTurn, read_documents
from engine.paper.brown import brown_reference
from engine.restore.pipeline import Pipeline
from engine.restore.request import Request
from engine.text.words import find_words
from engine.training.examples.recognised import RECOGNISED
from engine.training.examples.stream import disfluency_labels, token_indices
from engine.training.held_out import training_documents
from engine.training.sources import MIX, UNSEEN
from engine.transcript.blocks import join, make_turn
from engine.transcript.features import DEFAULT_FEATURES, ENGINE_FEATURES, Feature
from engine.transcript.model import Transcript
from engine.transcript.view import render, suggestions_in_effect
from engine.workflow.loading import load_engine

WORDS_ALONE = StripOptions()
STRETCH = 150
_DAMAGES = {
    "lower case": str.lower,
    "ALL CAPS": str.upper,
    "no apostrophes": lambda text: re.sub(r"(?<=\w)['’]", "", text.lower()),
}
_BROWN_FEATURES = {Feature.SPACES, Feature.PERIODS, Feature.COMMAS, Feature.CAPITALS}


def rows(corpora: Path, name: str, device: str) -> Iterator[list[str]]:
    engine = load_engine(name, device)

    def run(
        reference: Reference, stripping: StripOptions = WORDS_ALONE, features=DEFAULT_FEATURES
    ) -> Comparison:
        return restore_and_score(engine, make_samples(reference, stripping), stripping, Request(features))

    tests = {
        test: run(read_reference(corpora / "eval" / f"{test}.tsv"))
        for test in ("ted-ref", "ted-asr", "icsi", "bbc")
    }
    yield [
        "ted-ref / ted-asr: all marks",
        _joined(_f1(tests[test], ALL_MARKS) for test in ("ted-ref", "ted-asr")),
    ]
    yield [
        "icsi, words alone: comma / period / question",
        _f1(tests["icsi"], "comma", "period", "question"),
    ]
    meetings = read_reference(corpora / "eval" / "icsi-timed.jsonl.xz")
    alone, timed = (
        run(meetings, StripOptions(keep_turns=keep)).counts[ALL_MARKS].f1 for keep in (False, True)
    )
    yield [
        "icsi-timed: all marks with turns and pauses, over words alone",
        f"{timed - alone:+.1f} ({timed:.1f})",
    ]
    yield ["bbc: comma / period / capitals", _f1(tests["bbc"], "comma", "period", "capital")]

    unseen = {source: list(read_documents(corpora / "train" / f"{source}.jsonl.xz")) for source in UNSEEN}
    references = {source: corpus_reference(source, documents) for source, documents in unseen.items()}
    for source, reference in references.items():
        tests[source] = run(reference)
        yield [
            f"Not in training, {source}: marks / capitals",
            _f1(tests[source], ALL_MARKS, "capital"),
        ]
    for source, reference in references.items():
        result = run(replace(reference, documents=reference.documents[::3]), StripOptions(everything=True))
        measure = f"No spaces, {source}: spaces / capitals / periods / commas"
        yield [measure, _f1(result, "space", "capital", "period", "comma")]
    brown = run(
        brown_reference(corpora / "brown.tar.xz"),
        StripOptions(keep_turns=True, everything=True),
        _BROWN_FEATURES,
    )
    yield [
        "Brown, all stripped: spaces / periods / commas / capitals",
        _f1(brown, "space", "period", "comma", "capital"),
    ]

    yield ["Brown, all stripped: distance in a paragraph", f"{brown.distance / brown.turns:.1f}"]

    both = " / ".join(UNSEEN)
    yield [
        f"Suggestions in 100 well-punctuated words: {both}",
        _joined(f"{needless(engine, r):.2f}" for r in references.values()),
    ]
    yield [
        f"Every other {STRETCH} words stripped, all marks: {both}",
        _joined(f"{half_stripped(engine, r):.1f}" for r in references.values()),
    ]
    yield [
        f"Calibration error: {' / '.join(tests)}",
        _joined(f"{test.calibration_error:.1f}" for test in tests.values()),
    ]
    if Feature.DISFLUENCIES in engine.engine.features:
        scores = removed_words(engine, read_documents(corpora / "disfluency" / "ami-test.jsonl.xz"))
        yield [
            "Removed words, ami-test: cut-off words due to go / due to stay",
            _joined(f"{f1:.1f}" for f1 in scores),
        ]
    held_out = [
        _opening(document)
        for source in MIX
        if source != RECOGNISED
        for document in training_documents(corpora, source, True, 6000)
    ]
    yield [
        f"Words in 100 that differ from held-out text, given: {' / '.join(_DAMAGES)}",
        _joined(f"{differing(engine, held_out, damage):.2f}" for damage in _DAMAGES.values()),
    ]


def differing(engine: Pipeline, documents: list[list[CorpusTurn]], damage: Callable[[str], str]) -> float:
    """Of each hundred words, with their marks and case. The decoder's rules for casing are judged by this."""
    wrong = total = 0
    for document in documents:
        given = Transcript(tuple(make_turn(damage(turn.text), turn.speaker) for turn in document))
        for turn, restored in zip(document, engine.restore(given, Request()).turns, strict=True):
            wrong += Levenshtein.distance(turn.text.split(), render(join(restored.blocks)).text.split())
            total += len(turn.text.split())
    return 100 * wrong / total


def _opening(document: list[CorpusTurn]) -> list[CorpusTurn]:
    """The turns up to the one that holds the 3,000th word."""
    lengths = list(accumulate(len(turn.text.split()) for turn in document))
    return document[: bisect_right(lengths, 3000) + 1]


def needless(engine: Pipeline, reference: Reference) -> float:
    """Suggestions for every hundred words of the reference as it is, paragraphs aside."""
    request = Request(DEFAULT_FEATURES - {Feature.PARAGRAPHS})
    turns = [turn for document in reference.documents for turn in engine.restore(document, request).turns]
    suggestions = sum(len(block.suggestions) for turn in turns for block in turn.blocks)
    return 100 * suggestions / sum(len(turn.text.split()) for turn in turns)


def half_stripped(engine: Pipeline, reference: Reference) -> float:
    """F1 over the whole text, so marks that were left in count, and so does any harm to them."""
    samples = make_samples(reference, WORDS_ALONE)
    outputs = []
    for sample in samples:
        pairs = enumerate(zip(_bare(sample).split(" "), sample.expected.split(" "), strict=True))
        given = make_turn(
            " ".join(bare if number // STRETCH % 2 else whole for number, (bare, whole) in pairs)
        )
        (turn,) = engine.restore(Transcript((given,)), Request()).turns
        outputs.append(render(join(turn.blocks)).text.replace("\n", " "))
    texts = (map(_bare, samples), (sample.expected for sample in samples), outputs)
    return compare_texts(*("\n".join(text) for text in texts), WORDS_ALONE).counts[ALL_MARKS].f1


def removed_words(engine: Pipeline, documents: Iterable[list[CorpusTurn]]) -> list[float]:
    """F1 on turns in lower case with no marks. The corpus leaves most cut-off words ("wh-") unlabelled."""
    removed, due, labelled = [], [], []
    for document in documents:
        bare = [replace(passage, text=" ".join(map(_unmarked, passage.text.split()))) for passage in document]
        given = Transcript(tuple(make_turn(passage.text, passage.speaker) for passage in bare))
        for passage, turn in zip(bare, engine.restore(given, Request(ENGINE_FEATURES)).turns, strict=True):
            gone = np.zeros(len(passage.text), bool)
            for _, item in suggestions_in_effect(join(turn.blocks), {Feature.DISFLUENCIES}):
                gone[item.start : item.end] = True
            spans = find_words(passage.text)
            removed += [gone[start] for start, _ in spans]
            due += map(bool, disfluency_labels(passage, spans))
            labelled += [
                bool({FILLER, ABANDONED} & {*passage.labels[n]}) for n in token_indices(passage.text, spans)
            ]
    return [
        200 * np.sum(np.logical_and(removed, gold)) / (sum(removed) + sum(gold)) for gold in (due, labelled)
    ]


def _unmarked(word: str) -> str:
    return word.lower().strip(",.?!") or word


def _bare(sample: Sample) -> str:
    return sample.given.turns[0].text


def _f1(result: Comparison, *classes: str) -> str:
    return _joined(f"{result.counts[name].f1:.1f}" for name in classes)


def _joined(figures: Iterable[str]) -> str:
    return " / ".join(figures)
