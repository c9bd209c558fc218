"""Annotations: a transcriber's notes in brackets, such as [inaudible 1:02], (laughs) or the pause (0.5)."""

import regex

from engine.text.records import ENGLISH

# Round brackets and asterisks may also enclose spoken words. So they mark an annotation only around a known
# sound, as in "(laughs)" or "*coughs*".
_SOUND = rf"(?i:(?:\p{{L}}+ ){{0,2}}(?:{'|'.join(ENGLISH.sounds)})[\w :]{{0,30}})"
_PAUSE = r"\((?:\.{1,3}|-{1,3}|\d\.\d)\)"
ANNOTATION = regex.compile(rf"\[[^\[\]\n]{{0,200}}\]|<[^<>\s]{{1,40}}>|[(*]{_SOUND}[)*]|{_PAUSE}")


def blank_annotations(text: str, filling: str = " ") -> str:
    """Replaces every character of the text's annotations with `filling`, so that offsets don't change."""
    return ANNOTATION.sub(lambda match: filling * len(match[0]), text)
