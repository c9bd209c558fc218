"""Picks the tiers of an annotation file that hold speech, as opposed to glosses, gestures or notes."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from engine.formats.readers.parts.outcome import Reading, describe_left_out
from engine.formats.readers.parts.passages import Passage, assemble_transcript
from engine.formats.readers.parts.timed_words import (
    RawWord,
    group_into_utterances,
    merge_by_time,
    passage_from_segment,
)

_SPEECH_TIER_NAME = re.compile(
    r"(?i)default|speech|text|tx[t]?|trs|trans[ck]ri\w+|utt(?:erances?)?|sentences?|phrases?|orth\w*|ort|ipus?"
    r"|verbal|v|words?|wd|tokens?|spch"
)
_NON_SPEECH_TIER_NAME = re.compile(
    r"(?i)gest\w*|gaze|hands?|head|face|comments?|kommentar\w*|notes?|nt|translat\w+|übersetzung|traduc\w+|f?te?"
    r"|ft\w?|free|lit|gloss\w*|gls?|ge|pos|ps|mb|mor|morph\w*|gra|lemmas?|phon\w*|ipa|syll\w*|tones?|pitch|ref|id"
    r"|segnum|codes?|coding|topics?|events?|actions?|noises?|silences?|pauses?|non.?verbal|nv|mau|kan|background"
)
_TIER_NAME_SEPARATOR = re.compile(r"\s*[-_@:\[\]() ]\s*")
_PAUSE_LABEL = re.compile(r"sil|sp|spn|<(?:p:?|sil|eps)>|[#_+*]")
"""Matches the labels with which forced aligners mark a pause."""


@dataclass(frozen=True)
class Tier:
    name: str
    items: Sequence[RawWord]
    participant: str = ""
    parent: str | None = None
    is_coded: bool = False
    """Whether the tier holds codes instead of speech, such as values from a fixed list or points in time."""


def read_tiers(kind: str, tiers: Sequence[Tier], chosen: Collection[str] = ()) -> Reading:
    """Builds a transcript from the `chosen` tiers, or else from each speaker's likeliest speech tier."""
    tiers = [replace(t, items=[item for item in t.items if _is_spoken_text(item.text)]) for t in tiers]
    tiers = [tier for tier in tiers if tier.items]
    groups: dict[str | None, list[Tier]] = {}
    likely = {tier.name: tier for tier in tiers if _may_be_speech(tier) or len(tiers) == 1}
    for tier in tiers:
        if tier.name in (chosen or likely):
            # Group the tiers by speaker. The child of a speech tier annotates it, and so has the same
            # speaker.
            groups.setdefault(_speaker_of_tier(likely.get(tier.parent or "", tier)), []).append(tier)
    used: list[Tier] = []
    passages: list[Passage] = []
    for speaker, group in groups.items():
        best = max(group, key=_rank_as_speech_tier)
        words = next(
            (tier for tier in group if _has_one_word_per_item(tier) and not _has_one_word_per_item(best)),
            None,
        )
        for tier in [tier for tier in group if tier is not words] if chosen else [best]:
            passages += _passages_of_tier(tier, words if tier is best else None, speaker)
            used.append(tier)
        used += [words] if words else []
    names = {tier.name for tier in used}
    left_out = describe_left_out("tier", (tier.name for tier in tiers if tier.name not in names))
    labels = tuple(dict.fromkeys(tier.name for tier in (*used, *tiers)))
    return Reading(
        assemble_transcript(merge_by_time(passages)),
        kind,
        left_out,
        labels=labels,
        tiers=labels[: len(names)],
    )


def _is_spoken_text(text: str) -> bool:
    return bool(text.strip()) and not _PAUSE_LABEL.fullmatch(text.strip())


def _may_be_speech(tier: Tier) -> bool:
    if tier.name == tier.participant:
        return True
    if tier.is_coded or any(
        _NON_SPEECH_TIER_NAME.fullmatch(part) for part in _split_tier_name(tier) if part != tier.participant
    ):
        return False
    texts = [item.text for item in tier.items]
    # Rule out category codes, which repeat a few values, and reference numbers, which end in a digit.
    has_few_values = len(texts) >= 12 and len(set(texts)) <= min(len(texts) // 4, 12)
    return not has_few_values and not all(text[-1].isdigit() and " " not in text for text in texts)


def _split_tier_name(tier: Tier) -> list[str]:
    """Splits a tier's name into parts: "tx@Ana" gives ["tx", "Ana"].

    A speaker's initials are dropped, because "GE" or "FT" could be mistaken for a tier type.
    """
    return [
        part
        for part in _TIER_NAME_SEPARATOR.split(tier.name[:200])
        if part and not (len(part) < 4 and part.isupper())
    ]


def _speaker_of_tier(tier: Tier) -> str | None:
    """Returns the tier's participant, or else its name without type words: "Ana-speech" gives "Ana"."""
    name = tier.participant or tier.name[:200].rpartition("@")[2]
    if not tier.participant and any(map(_SPEECH_TIER_NAME.fullmatch, _split_tier_name(tier))):
        name = " ".join(
            part
            for part in _TIER_NAME_SEPARATOR.split(name)
            if not _SPEECH_TIER_NAME.fullmatch(part) or part == "V"
        )
    return " ".join(name.split()) or None


def _rank_as_speech_tier(tier: Tier) -> tuple[bool, bool, bool, int]:
    """Returns a sort key: among one speaker's tiers, the one with the highest key is read as speech."""
    is_named = any(map(_SPEECH_TIER_NAME.fullmatch, _split_tier_name(tier)))
    return (
        not _has_one_word_per_item(tier),
        tier.parent is None,
        is_named,
        sum(len(item.text) for item in tier.items),
    )


def _has_one_word_per_item(tier: Tier) -> bool:
    is_named = any(
        part.lower() in ("word", "words", "wd", "tokens", "ort") for part in _split_tier_name(tier)
    )
    single = sum(" " not in item.text.strip() and len(item.text) < 25 for item in tier.items)
    return single >= 0.95 * len(tier.items) and (is_named or len(tier.items) > 20)


def _passages_of_tier(tier: Tier, words: Tier | None, speaker: str | None) -> list[Passage]:
    """Converts a tier's items to passages. `words`, if given, is another tier with the times of its words."""
    items = sorted(tier.items, key=lambda item: item.begins or 0)
    if _has_one_word_per_item(tier):
        return group_into_utterances(
            [RawWord(item.text.strip(), item.begins, item.ends, speaker) for item in items]
        )
    waiting = sorted(words.items if words else (), key=lambda word: word.begins or 0)[::-1]
    found = []
    for item in items:
        within = []
        while waiting and (waiting[-1].begins or 0) < (item.ends or 0):
            within.append(waiting.pop())
        found.append(passage_from_segment(item.text, within, speaker, item.begins, item.ends))
    return found
