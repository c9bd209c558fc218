"""Merges the labels that mean the same speaker, such as `ANA REYES, HOST` and `REYES`."""

import re
from collections import Counter
from dataclasses import replace

from engine.formats.readers.prose.labels import Line

_NAME_WITH_MANNER_NOTE = re.compile(
    r"(.+?) ?([(\[](?:(?i:cont['’]?d\.?)|[a-z]+(?:ing|ly|ed|s)(?: [a-z ]+)?)[)\]])"
)
_FULL_NAME = re.compile(r"(?!(?i:mrs?|ms|miss)\b)(?:[^\s,]+ )+([^\s,\d]{3,})(?:,.*)?")


def unify_speaker_names(lines: list[Line]) -> list[Line]:
    """Gives each speaker a single name. A note in a label, as in "Ana (laughing):", moves into the speech."""
    lines = _unify_label_case(lines)
    counts = _label_counts(lines)
    whole_names = _full_names_by_surname(counts)
    found = []
    for line in lines:
        manner = _NAME_WITH_MANNER_NOTE.fullmatch(line.speaker or "")
        if manner and counts[manner[1]] >= counts[manner[0]] > 0:
            line = replace(line, speaker=manner[1], text=f"{manner[2]} {line.text}".strip())
        found.append(
            replace(line, speaker=whole_names[line.speaker]) if line.speaker in whole_names else line
        )
    return found


def _label_counts(lines: list[Line]) -> Counter[str]:
    return Counter(line.speaker for line in lines if line.speaker and not line.has_stet_timestamp)


def _unify_label_case(lines: list[Line]) -> list[Line]:
    """Respells labels that differ only in case ("ANA", "Ana") in their commonest form.

    One-letter labels are left alone, because "I" and "i" may be codes for different people.
    """
    counts = _label_counts(lines)
    commonest = {label.casefold(): label for label, _ in reversed(counts.most_common())}
    respelt = {label: commonest[label.casefold()] for label in counts if len(label) > 1}
    return [
        replace(line, speaker=respelt[line.speaker]) if line.speaker in respelt else line for line in lines
    ]


def _full_names_by_surname(counts: Counter[str]) -> dict[str, str]:
    """Maps a surname to its full name, if the full name labels one turn and the surname later ones."""
    place = {label: at for at, label in enumerate(counts)}
    matches = [match for label in counts if (match := _FULL_NAME.fullmatch(label))]
    bearers = Counter(match[1] for match in matches)
    return {
        match[1]: match[0]
        for match in matches
        if bearers[match[1]] == counts[match[0]] == 1 and place.get(match[1], -1) > place[match[0]]
    }
