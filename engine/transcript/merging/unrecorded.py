"""Reconstructs the exported version for a returned Word file that has no record of it.

Where the file, without its tracked changes, differs from the transcript, either the colleague made an
untracked change or the user edited after the export. Earlier states of the transcript show which.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

from engine.text.alignment import matching_pairs, matching_runs
from engine.text.words import letters_of
from engine.transcript.features import Feature
from engine.transcript.merging.pseudonyms import PseudonymMap
from engine.transcript.merging.versions import (
    Version,
    Word,
    align_versions,
    corresponding_index,
    text_of,
    words_of,
)
from engine.transcript.model import Transcript, Turn
from engine.transcript.suggestion import State


def guess_exported_version(
    now: Transcript, opened: Transcript, features: Set[Feature], file: Version, pseudonym_map: PseudonymMap
) -> Version:
    """Returns the likely exported version. `file` is the returned one with tracked changes rejected."""
    words = _guess_exported_words(now, opened, features, file.words, pseudonym_map)
    known = {heading for version in (now, opened) for turn in version.turns for heading in turn.headings}
    runs = align_versions(file.words, words)
    headings = [
        (corresponding_index(runs, at), heading)
        for at, heading in file.headings
        if heading in known
        or any(pseudonym_map.differs_only_by_listed_names(heading.text, other.text) for other in known)
    ]
    user_remarks = [remark for remark in file.remarks if remark.author is None]
    return Version(words, user_remarks, headings, file.title)


def _guess_exported_words(
    now: Transcript,
    opened: Transcript,
    features: Set[Feature],
    file_words: Sequence[Word],
    pseudonym_map: PseudonymMap,
) -> list[Word]:
    """Returns the words that the export probably had.

    They are the transcript's current words, except where the file has a pseudonym or the user has edited
    since the export. There they are the file's words.
    """
    current_words, source = words_of(now.turns, features), words_of(opened.turns, features)
    undecided = words_of(list(_turns_before_review(now.turns)), features)
    agrees_with_unreviewed = _gaps_where_versions_agree(
        [word.text for word in file_words], [word.text for word in undecided]
    )
    letters = [[letters_of(word.text) for word in words] for words in (file_words, source)]
    agrees_with_opened = _gaps_where_versions_agree(*letters)
    opened_speakers = {at: source[other].speaker for at, other in matching_pairs(*letters)}
    runs = align_versions(current_words, file_words)
    labels: defaultdict[str | None, Counter[str | None]] = defaultdict(Counter)
    for run in (run for run in runs if run.is_same):
        for current_index, at in zip(run.first, run.second, strict=True):
            labels[current_words[current_index].speaker][file_words[at].speaker] += 1

    def with_exported_speaker(word: Word) -> Word:
        label = labels[word.speaker].most_common(1)[0][0] if labels[word.speaker] else None
        return word._replace(speaker=label) if label and label in pseudonym_map else word

    sent: list[Word] = []
    for run in runs:
        run_current_words, run_file_words = (
            [current_words[at] for at in run.first],
            [file_words[at] for at in run.second],
        )
        if run.is_same:
            for word, at in zip(run_current_words, run.second, strict=True):
                other = file_words[at]
                is_users_change = at in opened_speakers and opened_speakers[at] == other.speaker
                word = other._replace(gap=word.gap) if is_users_change else with_exported_speaker(word)
                # The table layout starts a row, and so a turn, wherever it has a timestamp.
                opens_row = (
                    at
                    and other.turn != file_words[at - 1].turn
                    and other.speaker == file_words[at - 1].speaker
                )
                sent.append(word._replace(gap=other.gap if opens_row else word.gap, turn=other.turn))
            continue
        current_text, file_text = text_of(run_current_words), text_of(run_file_words)
        places = range(run.second.start, run.second.stop + 1)
        is_typed_since = letters_of(current_text) != letters_of(file_text) and agrees_with_opened.issuperset(
            places
        )
        if (
            is_typed_since
            or agrees_with_unreviewed.issuperset(places)
            or pseudonym_map.differs_only_by_listed_names(file_text, current_text)
        ):
            sent += run_file_words
        else:
            turn = file_words[min(run.second.start, len(file_words) - 1)].turn if file_words else 0
            sent += (with_exported_speaker(word)._replace(turn=turn) for word in run_current_words)
    return sent


def _gaps_where_versions_agree(first: Sequence[str], second: Sequence[str]) -> set[int]:
    """Returns the indices of the gaps in `first` where the words on both sides match `second`."""
    places: set[int] = set()
    for run in matching_runs(["\n", *first, "\n"], ["\n", *second, "\n"]):
        places.update(range(run.first.start, run.first.stop - 1))
    return places


def _turns_before_review(turns: Sequence[Turn]) -> Iterator[Turn]:
    """The turns as Restore left them: with every suggestion pending, and no edits."""
    for turn in turns:
        blocks = []
        for block in turn.blocks:
            restored = (item for item in block.suggestions if item.feature is not Feature.EDITS)
            blocks.append(
                replace(
                    block,
                    suggestions=tuple(
                        item.with_start_and_state(item.start, State.PENDING) for item in restored
                    ),
                )
            )
        yield replace(turn, blocks=tuple(blocks))
