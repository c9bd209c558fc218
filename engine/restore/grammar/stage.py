"""The last stage of a Restore: adding repairs of grammar to the English blocks that an engine restored."""

from collections.abc import Callable, Iterator, Set
from dataclasses import replace
from itertools import pairwise

from engine.restore.grammar.repairs import Repairs
from engine.restore.grammar.tagger import GrammarTagger
from engine.restore.inputs.speech import PlacedBlock, Speech, find_unspoken_parts
from engine.restore.request import Batch, Request, RestoredBlock
from engine.text.words import spelling_of
from engine.transcript.model import Block, Transcript
from engine.transcript.suggestion import Suggestion, sort_one_per_slot
from engine.transcript.view import is_emptied

_ENGINE_SHARE = 0.3
"""The share of the progress bar for the punctuation engine. The grammar tagger gets the rest."""


def add_grammar(
    batches: Iterator[Batch],
    transcript: Transcript,
    request: Request,
    english_turns: Set[int],
    open_tagger: Callable[[], GrammarTagger],
) -> Iterator[Batch]:
    """Yields the engine's `batches` for `transcript`, and then batches with the repairs."""
    latest: dict[tuple[int, int], Block] = {}
    for batch in batches:
        latest |= {(item.turn, item.block): item.after for item in batch.blocks}
        yield replace(batch, progress=_ENGINE_SHARE * batch.progress)
    speech = Speech(transcript, request.within, find_unspoken_parts(transcript))
    placed = [
        replace(item, block=latest.get((item.turn, item.index), item.block))
        for item in speech.blocks
        if item.turn in english_turns
    ]
    placed = [item for item in placed if not is_emptied(item.block, request.features)]
    if not placed:
        yield Batch((), 1.0)
        return
    glossary_words = {spelling_of(word) for term in request.glossary for word in term.split()}
    repairs = [
        Repairs(
            item.block,
            request.features,
            glossary_words,
            opens_turn=not _may_continue_sentence(transcript, last, item),
        )
        for last, item in pairwise([None, *placed])
        if item
    ]
    tagger, done = open_tagger(), 0
    for probabilities in tagger.probabilities(repairs):
        restored = []
        for changes, insertions in probabilities:
            item, found = placed[done], repairs[done].suggestions(changes, insertions, tagger.inflections)
            if wanted := [it for it in found if _should_suggest(it, item, speech, request)]:
                after = replace(item.block, suggestions=sort_one_per_slot([*item.block.suggestions, *wanted]))
                restored.append(RestoredBlock(item.turn, item.index, item.block, after))
            done += 1
        progress = _ENGINE_SHARE + (1 - _ENGINE_SHARE) * done / len(placed)
        yield Batch(tuple(restored), progress, tagger.predictor.take_warnings())


def _may_continue_sentence(transcript: Transcript, last: PlacedBlock | None, item: PlacedBlock) -> bool:
    """Whether `item` may continue a sentence: in the same turn, or after a murmur that is being removed."""
    if last is None or item.index:
        return item.index > 0
    speaker = transcript.turns[item.turn].speaker
    return (
        speaker is not None and speaker == transcript.turns[last.turn].speaker and last.turn + 1 < item.turn
    )


def _should_suggest(repair: Suggestion, placed: PlacedBlock, speech: Speech, request: Request) -> bool:
    return (
        repair.confidence >= request.min_confidence
        and speech.may_suggest(repair, placed.start)
        and speech.is_spoken(placed.start + repair.start, placed.start + repair.end)
    )
