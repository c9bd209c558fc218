"""Decides whether the text before a colon is a speaker's name ("Ana: Hi") or speech ("Note: it's late")."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from engine.text.usage import english_usage

_LABEL = re.compile(r"([^\s:：][^:：\t]{0,179}?)(?::(?:\s+|$)|：\s*|:(?=[^\W\d_]{2}))")
_BRACKETED_NOTE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_NUMBERED_SPEAKER = re.compile(
    r"(?i)(?:speaker|spk|participant|person|channel|[spri])[ _-]?(?:\d+|(?<= )[a-z?])"
)
_PARTICLE = re.compile(r"al|bin|d[aeiou]|das|de[lnr]|dos|el|heer|l[ae]|of|te[nr]|v[ao]n|zu|[a-z]{1,3}\.")
"""Matches the lower-case words that can occur in a name or title, such as "van", "de heer" and "h. c."."""
_TITLE = re.compile(r"\b[^\W\d_]{1,4}\.(?= )")
_NAME_AND_OFFICE = re.compile(r"(?P<name>[^,:]{3,60}), (?P<office>[^:?!;]{2,120})")
_OFFICE_AND_NAME = re.compile(
    r"(?P<office>[^:?!;()]{2,120}) \((?P<name>[^():]{3,60})\)(?: \([^():]{1,20}\))?"
)
_LONGEST_LABEL = 180
_ROLES = re.compile(r"(?i)interviewe[re]|moderator|host|guest|participant|respondent|speaker|chair|narrator")
_LABEL_THAT_IS_NO_NAME = re.compile(
    r"(?i)(?:notes?|n\.?b|p\.?s|warning|caution|important|tip|hint|example|update|edit|summary|abstract"
    r"|reminder|remember|todo|fact|problem|solution|results?|reason|conclusion|first|second|third|finally"
    r"|next|so|well|yes|no|okay|ok|look|listen|again|also|and|but|now|please note|subject|re|title|topic"
    r"|date|time|duration|location|place|source|attendees|participants|present|agenda|transcript|https?"
    r"|mailto|background|introduction|overview|aims?|goals?|objectives?|purpose|methods?|ingredients"
    r"|actions?|action items?|decisions?|status|pros|cons|error|disclaimer|correction|keywords"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|today|tomorrow|yesterday|dear .+"
    r"|(?:step|chapter|part|section|item|rule|day|week|lesson|episode|figure|table"
    r"|option|phase|listing|appendix|exhibit|slide|page) \w+"
    r"|(?:ers|zwei|drit|vier|fünf)tens|aber|deshalb|fazit|kurzum|übrigens|anmerkung|kontext"
    r"|setting|context|(?:field |interview )notes|observations?|reflections?|comments?|memo|references"
    r"|(?:fig|abb|afb|tab|tbl)\.? ?[\d.]+[a-z]?|(?:figu(?:ur|ra)|abbildung|afbeelding|tab(?:el|elle|leau|la)"
    r"|photo|foto|image|bild|extract|excerpt|kapitel|chapitre|hoofdstuk|tagesordnungspunkt) [\d.]+[a-z]?)\.?"
)
_SIGN_OF_A_CLAUSE = re.compile(
    r"^(?:the|a|an|another)\s|\s(?:is|are|was|were|be|has|have|had|said|says|say|asked|asks|replied|answered"
    r"|wrote|told|thought|this|that|these|things?|follows|following|we|you|I|it|he|she|they|me|us)(?:\s|$)"
)
_BRACKETED = re.compile(r"\[([^\[\]]+)\]")
_BRACKETED_ROLE = re.compile(r"(?i)[\[(](speaker[ _]?(?:\d{1,4}|\?))[\])]:?\s*")


def split_label(line: str) -> tuple[str | None, str]:
    """Splits a line into a possible speaker's name and the rest: "Ana: Hi" gives ("Ana", "Hi").

    The name is None if the line has none. Labels such as "[SPEAKER_00]" and "(speaker 1)" need no colon.
    """
    match = _LABEL.match(line) if ":" in line[:_LONGEST_LABEL] or "：" in line[:_LONGEST_LABEL] else None
    if role := _BRACKETED_ROLE.match(line):
        return role[1], line[role.end() :]
    if match and could_be_name(match[1]):
        bare = _BRACKETED.fullmatch(match[1])
        return " ".join((bare or match)[1].split()) or None, line[match.end() :]
    return None, line


def could_be_name(text: str) -> bool:
    """Whether the text could be a display name, like "jo's iPad", "Lee, Ana (she/her)" or a phone number."""
    return (len(text) <= 80 and _could_be_short_name(text)) or _is_name_with_job_title(text)


@lru_cache(maxsize=256)
def _could_be_short_name(text: str) -> bool:
    if is_generic_speaker_label(text):
        return True
    bare = _BRACKETED_NOTE.sub("", text).strip() or text
    if len(bare.split()) > 7 or _LABEL_THAT_IS_NO_NAME.fullmatch(bare) or bare.startswith(("-", '"', "“")):
        return False
    if "(" in bare:  # The colon was inside a note, as in "(Shout from the floor: Never!)".
        return False
    is_clause = _SIGN_OF_A_CLAUSE.search(bare.removesuffix(" I")) or re.search(r"[?!;]|\b[a-z]{3,}\. ", bare)
    return any(letter.isalnum() for letter in bare) and not is_clause


def looks_like_name(text: str) -> bool:
    """A stricter `could_be_name`: whether the text is a role or a few capitalised words."""
    if _is_name_with_job_title(text):
        return True
    if not could_be_name(text) or not any(letter.isalpha() for letter in text):
        return False
    words = _BRACKETED_NOTE.sub("", text).split()
    untitled = _TITLE.sub("", " ".join(words)).split()
    return len(untitled) <= 5 and (is_generic_speaker_label(text) or _are_capitalised(words))


def _are_capitalised(words: Sequence[str]) -> bool:
    lower = [word for word in words if word[0].islower()]
    return len(lower) < len(words) and all(map(_PARTICLE.fullmatch, lower))


def _is_name_with_job_title(text: str) -> bool:
    """Whether the text is a full name with a job title, as in parliamentary records.

    Examples are "Dr. Ola Berg, Minister for Ports" and "The Minister for Ports (Ola Berg)".
    """
    match = _NAME_AND_OFFICE.fullmatch(text) or _OFFICE_AND_NAME.fullmatch(text)
    if match is None:
        return False
    name, office = _BRACKETED_NOTE.sub("", match["name"]).split(), match["office"].split()
    if not (1 < len(name) < 8 and office and _are_capitalised(name) and _could_be_short_name(" ".join(name))):
        return False
    is_office = office[0][0].isupper() and office[-1].lstrip("([")[:1].isupper()
    return is_office and text[0].isalpha() and not _SIGN_OF_A_CLAUSE.search(match["office"])


def is_surely_person_name(label: str) -> bool:
    """Whether a label is surely someone's name, and not a heading such as "Field Notes" or "Kontext"."""
    words = _BRACKETED_NOTE.sub("", label).split()
    counts = [english_usage().counts(word.strip(".,").lower()) for word in words]
    if any(count.name > count.word and not count.is_place for count in counts):
        return True
    # A single word that isn't English may be an ordinary word in another language, so two words are required.
    return len(words) > 1 and (bool(_TITLE.match(label)) or any(not count.word for count in counts))


def is_generic_speaker_label(text: str) -> bool:
    """Whether the text is a generic speaker label, such as "Speaker 2", "spk_0" or "Interviewer"."""
    return bool(_NUMBERED_SPEAKER.fullmatch(text) or _ROLES.fullmatch(text))


def speakers_among(labels: Sequence[str | None], *, timed: bool) -> set[str]:
    """Returns the labels that are speakers' names. `labels` has each line's label in order, or None.

    A label counts as a speaker only if other lines support that, because losing a spoken word is worse than
    leaving a name in the speech. `timed` means that the lines have times, and so are certainly a transcript.
    """
    counts = Counter(label for label in labels if label is not None)
    name_like = {label for label in counts if looks_like_name(label)}
    share = counts.total() / max(len(labels), 1)
    if counts.total() > 1 and share >= 0.5:
        repeated = {label for label in counts if counts[label] > 1 and len(label.split()) <= 5}
        if share == 1 and timed and repeated:
            return set(counts)
        is_script = share == 1 or (share >= (0.5 if timed else 0.8) and bool(name_like or repeated))
        return name_like | repeated | {label for label in counts if is_script and _is_informal_name(label)}
    first = labels[0] if labels and labels[0] in name_like else None
    recurs = {label for label in name_like if counts[label] > 1}
    has_several_names = len(name_like) > 1 and share >= 0.25
    if len(recurs) > 1 or (
        first
        and (
            recurs
            or has_several_names
            or (timed and (share == 1 or " " in first or is_surely_person_name(first)))
        )
    ):
        return name_like
    return {label for label in name_like if is_generic_speaker_label(label)}


def _is_informal_name(label: str) -> bool:
    """Whether a label looks like a casual name ("ana", "Ana's iPad") and not a phrase ("Two reasons")."""
    first, *rest = _BRACKETED_NOTE.sub("", label).split() or [label]
    return not rest or (len(rest) == 1 and (first.islower() or not rest[0].islower()))
