"""Runs an engine over a transcript in batches, keeping the user's decisions and the text's words."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Protocol

from engine.models.device import describe_device
from engine.models.predictor import Predictor
from engine.restore.decode.missing_speech import MissingSpeech
from engine.restore.grammar.stage import add_grammar
from engine.restore.grammar.tagger import GrammarTagger
from engine.restore.inputs.speech import PlacedBlock, Speech, Unspoken, find_unspoken_parts
from engine.restore.known_languages import KnownLanguages, keep_only_turns, skipped_languages_notice
from engine.restore.promise import WordsKeptCheck
from engine.restore.request import Batch, Request, RestoredBlock, Verdict
from engine.text.notation import turns_in_transcription_notation
from engine.text.records import ENGLISH
from engine.transcript.checks import Check, CheckKind, in_reading_order
from engine.transcript.features import Feature, Slot
from engine.transcript.languages import languages_of
from engine.transcript.model import Block, MarksBy, Position, Transcript
from engine.transcript.suggestion import State, Suggestion, sort_one_per_slot
from engine.transcript.view import as_shown_with

BROKEN_PROMISE = "Stet left a passage without suggestions, since one of them would have altered a word."
"""The warning for a suggestion that fails `WordsKeptCheck`."""
NOTATION = (
    "The turns in a notation of conversation analysis were left as they are, since their marks and capitals "
    "show how something was said. If that is wrong, say that the marks are a recogniser's and restore again."
)
SCREENFUL = 5000
"""The number of characters in the quick first batch, which covers the visible text."""


@dataclass(frozen=True)
class Proposal:
    """A batch of an engine's suggestions, in any order. Their offsets refer to `Speech.text`."""

    progress: float
    suggestions: Sequence[Suggestion] = ()
    finished: int = 0
    """The offset up to which the text is finished: no later batch has a suggestion before it."""
    warnings: tuple[str, ...] = ()
    checks: Sequence[Check] = ()
    judged: Verdict | None = None


class Engine(Protocol):
    features: frozenset[Feature]
    languages: KnownLanguages
    predictor: Predictor

    def propose(self, speech: Speech, request: Request) -> Iterator[Proposal]:
        """Yields proposals often, so that cancelling is quick. The pipeline drops unwanted suggestions."""

    def is_one_word(self, form: str) -> bool:
        """Whether `form` is a known word, which must not be split in a text that has spaces."""


EngineLoader = Callable[[], Engine]


class Pipeline:
    """Runs an engine over transcripts, using other engines for the languages that it lacks."""

    def __init__(
        self,
        own: EngineLoader,
        others: Mapping[str, EngineLoader] = {},
        open_grammar: Callable[[], GrammarTagger] | None = None,
    ) -> None:
        """`others` maps language codes to their engines. An engine is loaded when a text first needs it."""
        self._main_loader, self._others, self._open_grammar = own, others, open_grammar
        self._loaded: dict[EngineLoader, Engine] = {}

    @property
    def engine(self) -> Engine:
        return self.engine_for(None)

    def engine_for(self, code: str | None) -> Engine:
        opener = self._others.get(code or "", self._main_loader)
        if opener not in self._loaded:
            self._loaded[opener] = opener()
        return self._loaded[opener]

    @property
    def device_name(self) -> str:
        return describe_device(next(reversed(self._loaded.values())).predictor.device)

    def restore(
        self, transcript: Transcript, request: Request, on_batch: Callable[[Batch], None] | None = None
    ) -> Transcript:
        """Returns the transcript with its pending suggestions replaced by new ones."""
        for_turn: dict[int, list[Block]] = {}
        for batch in self.run(transcript, replace(request, first=None)):
            for item in batch.blocks:
                if item.turn not in for_turn:
                    for_turn[item.turn] = list(transcript.turns[item.turn].blocks)
                for_turn[item.turn][item.block] = item.after
            if on_batch:
                on_batch(batch)
        turns = (
            replace(turn, blocks=tuple(for_turn[number])) if number in for_turn else turn
            for number, turn in enumerate(transcript.turns)
        )
        return replace(transcript, turns=tuple(turns))

    def run(self, transcript: Transcript, request: Request) -> Iterator[Batch]:
        """Yields the results batch by batch. The caller cancels by not asking for the next batch."""
        batches = self._run_engines(transcript, request)
        if not (self._open_grammar and Feature.GRAMMAR in request.features):
            return batches
        english = {at for at, code in enumerate(languages_of(transcript).turns) if code == ENGLISH.code}
        english -= _turns_in_notation(transcript)
        return add_grammar(batches, transcript, request, english, self._open_grammar)

    def _run_engines(self, transcript: Transcript, request: Request) -> Iterator[Batch]:
        detected, within = languages_of(transcript), request.within
        turns_in_range = range(within[0].turn, within[1].turn + 1) if within else range(len(detected.turns))
        unspoken, notated = find_unspoken_parts(transcript), _turns_in_notation(transcript)
        if not notated.isdisjoint(turns_in_range):
            yield _clear_skipped_turns(transcript, request, notated, NOTATION)
        turns = {
            code: [
                at for at, turn_code in enumerate(detected.turns) if turn_code == code and at not in notated
            ]
            for code in detected.used
        }
        texts = {
            code: "\n".join(transcript.turns[at].text for at in numbers)
            for code, numbers in turns.items()
            if any(at in turns_in_range for at in numbers)
        }
        sizes = {
            code: len(text) + 1
            for code, text in texts.items()
            if code in self._others or self.engine.languages.can_restore(code, text)
        }
        if unknown := [code for code in texts if code not in sizes]:
            names = [record.name for record in self.engine.languages.records if record.name]
            notice = skipped_languages_notice(unknown, names and [*names, *self._others])
            yield _clear_skipped_turns(
                transcript, request, {at for code in unknown for at in turns[code]}, notice
            )
        done, total = 0, sum(sizes.values())
        for code, size in sizes.items():
            in_language = set(turns[code])
            masked, masked_request = keep_only_turns(transcript, request, in_language, code)
            for batch in self._run_engine(self.engine_for(code), masked, masked_request, unspoken):
                blocks = tuple(item for item in batch.blocks if item.turn in in_language)
                yield replace(batch, blocks=blocks, progress=(done + size * batch.progress) / total)
            done += size
        if not sizes:
            yield Batch((), 1.0)

    def _run_engine(
        self, engine: Engine, transcript: Transcript, request: Request, unspoken: Unspoken
    ) -> Iterator[Batch]:
        previewed: dict[tuple[int, int], Block] = {}
        if request.first and not request.within and (screen := _first_screenful(transcript, request.first)):
            for batch in self._restore_in_batches(engine, Speech(transcript, screen, unspoken), request):
                previewed |= {(item.turn, item.block): item.after for item in batch.blocks}
                yield Batch(batch.blocks, 0.0)
        for batch in self._restore_in_batches(engine, Speech(transcript, request.within, unspoken), request):
            if previewed:
                blocks = (
                    replace(item, before=previewed.get((item.turn, item.block), item.before))
                    for item in batch.blocks
                )
                batch = replace(batch, blocks=tuple(blocks))
            yield batch

    def _restore_in_batches(self, engine: Engine, speech: Speech, request: Request) -> Iterator[Batch]:
        words_kept = WordsKeptCheck(speech.text, engine.is_one_word)
        new_suggestions: dict[int, list[Suggestion]] = {}
        checks: dict[int, list[Check]] = {}
        word_altering: dict[int, list[Suggestion]] = {}
        done = 0

        def finish_blocks_before(offset: int) -> tuple[RestoredBlock, ...]:
            nonlocal done
            restored = []
            while done < len(speech.blocks) and (placed := speech.blocks[done]).end < offset:
                if speech.start <= placed.end and placed.start <= speech.end:
                    found = (
                        ([], [])
                        if done in word_altering
                        else (new_suggestions.pop(done, []), checks.pop(done, []))
                    )
                    after = _merge_into_block(speech, placed, *found)
                    restored.append(RestoredBlock(placed.turn, placed.index, placed.block, after))
                done += 1
            return tuple(restored)

        for proposal in engine.propose(speech, request):
            wanted = list(_filter_requested(proposal.suggestions, speech, request))
            speech.distribute_to_blocks(wanted, new_suggestions)
            speech.distribute_checks(
                (it for it in proposal.checks if speech.is_spoken(it.start, it.end)), checks
            )
            speech.distribute_to_blocks(words_kept.breaches(wanted), word_altering)
            yield Batch(
                finish_blocks_before(proposal.finished), proposal.progress, proposal.warnings, proposal.judged
            )
        yield Batch(
            finish_blocks_before(len(speech.text) + 1), 1.0, (BROKEN_PROMISE,) if word_altering else ()
        )


def _turns_in_notation(transcript: Transcript) -> set[int]:
    """Returns the turns in conversation-analysis notation, or none if ASR is known to have set the marks."""
    if transcript.marks_by is MarksBy.RECOGNISER:
        return set()
    return turns_in_transcription_notation([turn.text for turn in transcript.turns])


def _clear_skipped_turns(transcript: Transcript, request: Request, turns: Set[int], notice: str) -> Batch:
    """Returns a batch that removes the pending suggestions from turns that this Restore skips."""
    speech = Speech(transcript, request.within)
    # Missing speech is found without an engine, so these turns get their checks for it too.
    checks: dict[int, list[Check]] = {}
    speech.distribute_checks(
        MissingSpeech(speech, request.asr_result).merge_into_checks((), len(speech.text)), checks
    )
    cleared = (
        RestoredBlock(
            placed.turn,
            placed.index,
            placed.block,
            _merge_into_block(speech, placed, [], checks.get(number, [])),
        )
        for number, placed in enumerate(speech.blocks)
        if placed.turn in turns
    )
    return Batch(tuple(cleared), 0.0, (notice,))


def _first_screenful(transcript: Transcript, first: tuple[int, int]) -> tuple[Position, Position] | None:
    """Returns a screenful of text from the block `first` on, or None if the transcript is short anyway."""
    if sum(len(block.text) for turn in transcript.turns for block in turn.blocks) < 3 * SCREENFUL:
        return None
    size, end = 0, Position(*first, 0)
    for number in range(first[0], len(transcript.turns)):
        blocks = transcript.turns[number].blocks
        for index in range(first[1] if number == first[0] else 0, len(blocks)):
            if size >= SCREENFUL:
                return Position(*first, 0), end
            size, end = size + len(blocks[index].text), Position(number, index, len(blocks[index].text))
    return Position(*first, 0), end


def _filter_requested(
    suggestions: Iterable[Suggestion], speech: Speech, request: Request
) -> Iterator[Suggestion]:
    for item in suggestions:
        wanted = item.confidence >= request.min_confidence and speech.may_suggest(item)
        if (
            wanted
            and speech.is_spoken(item.start, item.end + item.is_opener)
            and (shown := as_shown_with(item, request.features))
        ):
            yield shown


def _merge_into_block(
    speech: Speech, placed: PlacedBlock, new_suggestions: list[Suggestion], checks: list[Check]
) -> Block:
    """Returns the block with the new suggestions and checks, plus the old ones that Restore keeps."""
    block = placed.block
    if kept := [item for item in block.suggestions if speech.is_kept_by_restore(placed, item)]:
        taken = {slot for item in kept for slot in _occupied_slots(item)}
        new_suggestions = [item for item in new_suggestions if taken.isdisjoint(_occupied_slots(item))]
    edits = [item for item in kept if item.feature is Feature.EDITS and item.state is not State.REJECTED]
    for edit in edits:
        # An edit merged from Word must stay intact, so drop replacements and checks that overlap it.
        new_suggestions = [
            item for item in new_suggestions if not (item.replaces_words and _overlaps_edit(item, edit))
        ]
        checks = [it for it in checks if it.kind is CheckKind.SPEECH or not edit.start < it.end <= edit.end]
    checks += [
        check
        for check in block.checks
        if check.kind is CheckKind.SPEAKER
        or check.author
        or not speech.start < placed.start + check.end <= speech.end
    ]
    return replace(
        block, suggestions=sort_one_per_slot(kept + new_suggestions), checks=in_reading_order(checks)
    )


def _overlaps_edit(item: Suggestion, edit: Suggestion) -> bool:
    return item.start < edit.end and edit.start < item.end


def _occupied_slots(item: Suggestion) -> list[tuple[Slot | Feature, int]]:
    """Returns the slots that a suggestion occupies: its original characters and the places between them."""
    slot, characters = item.feature.slot, range(item.start, item.end)
    if item.is_sign:
        return [(item.feature, item.start)]
    if slot is Slot.WORDS:
        # Word-level suggestions of different features may overlap.
        return [(item.feature, offset) for offset in characters]
    slots: list[tuple[Slot | Feature, int]] = [(Slot.LETTERS, offset) for offset in characters]
    slots += [
        (inner, offset) for offset in characters[1:] for inner in (Slot.APOSTROPHE, Slot.MARK, Slot.SPACE)
    ]
    return [*slots, (slot, item.start)] if slot is Slot.MARK or not item.original else slots
