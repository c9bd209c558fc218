"""Telling a speaker's name before a colon from speech that happens to have one."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from engine.text.usage import english_usage

_LABEL = re.compile(r"([^\s:：][^:：\t]{0,79}?)(?::(?:\s+|$)|：\s*|:(?=[^\W\d_]{2}))")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_NUMBERED = re.compile(r"(?i)(?:speaker|spk|participant|person|channel|[spri])[ _-]?(?:\d+|(?<= )[a-z?])")
_PARTICLES = {"al", "bin", "da", "de", "del", "der", "di", "du", "el", "la", "le", "of", "van", "von"}
_ROLES = re.compile(r"(?i)interviewe[re]|moderator|host|guest|participant|respondent|speaker|chair|narrator")
_NO_NAMES = re.compile(
    r"(?i)(?:notes?|n\.?b|p\.?s|warning|caution|important|tip|hint|example|update|edit|summary|abstract"
    r"|reminder|remember|todo|fact|problem|solution|results?|reason|conclusion|first|second|third|finally"
    r"|next|so|well|yes|no|okay|ok|look|listen|again|also|and|but|now|please note|subject|re|title|topic"
    r"|date|time|duration|location|place|source|attendees|participants|present|agenda|transcript|https?"
    r"|mailto|background|introduction|overview|aims?|goals?|objectives?|purpose|methods?|ingredients"
    r"|actions?|action items?|decisions?|status|pros|cons|error|disclaimer|correction|keywords"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|today|tomorrow|yesterday|dear .+"
    r"|(?:step|chapter|part|section|item|rule|day|week|lesson|episode|figure|table"
    r"|option|phase|listing|appendix|exhibit|slide|page) \w+)\.?"
)
_CLAUSE = re.compile(
    r"^(?:the|a|an|another)\s|\s(?:is|are|was|were|be|has|have|had|said|says|say|asked|asks|replied|answered"
    r"|wrote|told|thought|this|that|these|things?|follows|following|we|you|I|it|he|she|they|me|us)(?:\s|$)"
)
_BRACKETED = re.compile(r"\[([^\[\]]+)\]")
_BRACKETED_ROLE = re.compile(r"(?i)[\[(](speaker[ _]?(?:\d{1,4}|\?))[\])]:?\s*")


def split_label(line: str) -> tuple[str | None, str]:
    """What stands before the first colon, if that could be a name, and the rest of the line.

    "[SPEAKER_00]" and "(speaker 1)" need no colon.
    """
    match = _LABEL.match(line) if ":" in line[:81] or "：" in line[:81] else None
    if role := _BRACKETED_ROLE.match(line):
        return role[1], line[role.end() :]
    if match and could_be_name(match[1]):
        bare = _BRACKETED.fullmatch(match[1])
        return " ".join((bare or match)[1].split()) or None, line[match.end() :]
    return None, line


def could_be_name(text: str) -> bool:
    """Whether the text could be a display name, such as "jo's iPad", "Lee, Ana (she/her)" or a phone
    number."""
    return len(text) <= 80 and _could_be_name(text)


@lru_cache(maxsize=256)
def _could_be_name(text: str) -> bool:
    if is_role(text):
        return True
    bare = _ASIDE.sub("", text).strip() or text
    if len(bare.split()) > 7 or _NO_NAMES.fullmatch(bare) or bare.startswith(("-", '"', "“")):
        return False
    is_clause = _CLAUSE.search(bare.removesuffix(" I")) or re.search(r"[?!;]|\b[a-z]{3,}\. ", bare)
    return any(letter.isalnum() for letter in bare) and not is_clause


def looks_like_name(text: str) -> bool:
    words = _ASIDE.sub("", text).split() if could_be_name(text) else []
    if not 0 < len(words) <= 5 or not any(letter.isalpha() for letter in text):
        return False
    return is_role(text) or all(not word[0].islower() or word in _PARTICLES for word in words)


def is_role(text: str) -> bool:
    """Whether this label can only be a speaker's: "Speaker 2", "spk_0", "Interviewer"."""
    return bool(_NUMBERED.fullmatch(text) or _ROLES.fullmatch(text))


def speakers_among(labels: Sequence[str | None], *, timed: bool) -> set[str]:
    """Which labels are speakers, given the label or None of every line or cue of speech, in order.

    A label stays in the speech unless other lines support it, since a lost word is worse than a stray name.
    `timed` lines are known to be a transcript's, where others may be any prose.
    """
    counts = Counter(label for label in labels if label is not None)
    named = {label for label in counts if looks_like_name(label)}
    share = counts.total() / max(len(labels), 1)
    if counts.total() > 1 and share >= 0.5:
        repeated = {label for label in counts if counts[label] > 1 and len(label.split()) <= 5}
        if share == 1 and timed and repeated:
            return set(counts)
        is_script = share == 1 or (share >= (0.5 if timed else 0.8) and bool(named or repeated))
        return named | repeated | {label for label in counts if is_script and _is_handle(label)}
    first = labels[0] if labels and labels[0] in named else None
    recurs = {label for label in named if counts[label] > 1}
    answered = len(named) > 1 and share >= 0.25
    if len(recurs) > 1 or (first and (recurs or answered or (timed and (share == 1 or _is_person(first))))):
        return named
    return {label for label in named if is_role(label)}


def _is_person(label: str) -> bool:
    """Whether a label is a full name, or a word that is usually a name and not a place's."""
    if " " in label:
        return True
    counts = english_usage().counts(label.lower())
    return counts.name > counts.word and not counts.is_place


def _is_handle(label: str) -> bool:
    """Whether a label is a carelessly typed name like "ana" or "Ana's iPad", and not like "Two reasons"."""
    first, *rest = _ASIDE.sub("", label).split() or [label]
    return not rest or (len(rest) == 1 and (first.islower() or not rest[0].islower()))
