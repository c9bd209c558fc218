"""Real names with their stand-ins, and finding those names in a text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

import regex

from engine.names.homonyms import LEAST_CHANCE, is_word, name_chance
from engine.names.spellings import Found, Spellings, folded, pieces_of
from engine.text.records import ENGLISH
from engine.text.usage import english_usage

_NAME_PART = regex.compile(r"\b\p{L}[\p{L}\p{M}'’-]*[\p{L}\p{M}]\b")
_ROLES = frozenset(
    "the a an and of de van von sir miss madam speaker spk participant interviewer interviewee interview int "
    "respondent resp informant subject researcher moderator facilitator guest host caller narrator chair "
    "audience member group all both unknown unidentified other male female man woman boy girl child voice "
    "doctor nurse patient teacher student parent mother father therapist client customer agent operator "
    "interpreter reporter presenter question answer witness judge counsel president minister "
    "director manager secretary ceo me you them".split()
)
_OFTEN_A_NAME = 0.25
_ADDRESS = regex.compile(r"(?<!\S)(?=\S*[#@/_]|www\.)\S+")
_NOT_IN_FILE_NAME = regex.compile(r'[\\/:*?"<>|\p{Cc}]')


@dataclass(frozen=True, slots=True)
class Pseudonym:
    name: str
    stand_in: str

    @property
    def is_kept(self) -> bool:
        """A name that is its own stand-in has been looked at, and stays."""
        return self.name == self.stand_in

    @property
    def is_term(self) -> bool:
        """Like `nurse = colleague`: the ordinary word is meant, so every use of it goes."""
        return self.name.islower() and self.stand_in.islower() and not any(map(str.isdigit, self.stand_in))


@dataclass(frozen=True, slots=True)
class Mention:
    """The text from `start` to `end` is a listed name, or the user has decided on it."""

    start: int
    end: int
    stand_in: str | None
    """None if it stays."""
    name: str = ""
    """As the list has it."""
    chance: float = 1.0
    """That it is the name here, and not the same word."""
    is_decided: bool = False


class Names:
    """Finds listed names in any spelling. Of two that start together, the longer wins."""

    def __init__(self, pseudonyms: Sequence[Pseudonym]) -> None:
        self.entries = tuple(sorted(pseudonyms, key=lambda entry: entry.is_kept))
        self._spellings = Spellings([entry.name for entry in self.entries])

    def mentions(self, text: str) -> list[Mention]:
        """In order, with those that stay: kept names, and words that only look like a name."""
        found = (self._judged(text, item) for item in self._spellings.find(text))
        return outermost(mention for mention in found if mention)

    def replace(self, text: str) -> str:
        return _replaced(text, self.mentions(text))

    def plain_mentions(self, text: str) -> list[Mention]:
        """For a label, in which a name is never a mere word."""
        return outermost(map(self._plain, self._spellings.find(text)))

    def title_mentions(self, text: str) -> list[Mention]:
        """A title is no sentence, so a capital anywhere in it marks the name."""
        capitalised = (item for item in self.plain_mentions(text) if text[item.start].isupper())
        return outermost((*capitalised, *self.mentions(text)))

    def in_title(self, text: str) -> str:
        return _replaced(text, self.title_mentions(text))

    def in_speaker(self, text: str) -> str:
        return _replaced(text, self.plain_mentions(text))

    def in_file_name(self, stem: str) -> str:
        """Nobody reads a file's name through, so a surname alone goes too, as does a name inside a word."""
        parts = self._with_parts
        found = (*parts._spellings.find(stem), *parts._spellings.hidden_in(stem, 0, len(stem)))
        result = _replaced(stem, outermost(map(parts._plain, found)))
        return stem if result == stem else _NOT_IN_FILE_NAME.sub("-", result)

    @cached_property
    def _with_parts(self) -> "Names":
        parts = (
            Pseudonym(part, entry.stand_in)
            for entry in self.entries
            if not entry.is_kept
            for part in name_parts(entry.name)
            if not is_word(part) or english_usage().counts(part.lower()).name_share > _OFTEN_A_NAME
        )
        return Names((*self.entries, *parts))

    def _plain(self, found: Found) -> Mention:
        entry = self.entries[found.number]
        return Mention(found.start, found.end, None if entry.is_kept else entry.stand_in, entry.name)

    def _judged(self, text: str, found: Found) -> Mention | None:
        mention, entry = self._plain(found), self.entries[found.number]
        if entry.is_kept and _is_other_name(text, found, entry.name):
            return None
        if found.word is None or entry.is_term or not is_word(text[slice(*found.word)]):
            return mention
        if " " in entry.name:
            # "Tom B" is not in "tomb".
            return None
        if _is_in_address(text, found.start):
            return mention
        chance = name_chance(text, *found.word, is_possessive=found.word[1] > found.end)
        return replace(mention, stand_in=mention.stand_in if chance >= LEAST_CHANCE else None, chance=chance)


def outermost(mentions: Iterable[Mention]) -> list[Mention]:
    """In order, without those inside another. Of equals, a decision wins, and then the likeliest name."""
    kept: list[Mention] = []
    for item in sorted(mentions, key=lambda it: (it.start, -it.end, not it.is_decided, -it.chance, it.name)):
        if not kept or item.end > kept[-1].end:
            kept.append(item)
    return kept


def joined(text: str, mentions: Iterable[Mention]) -> list[Mention]:
    """A first name and a surname with the same stand-in become one mention: "P1", and not "P1 P1"."""
    found: list[Mention] = []
    for item in mentions:
        last = found[-1] if found else item
        if last.stand_in == item.stand_in and last.name != item.name and text[last.end : item.start] == " ":
            found[-1] = replace(item, start=last.start)
        else:
            found.append(item)
    return found


def is_role(speaker: str) -> bool:
    """Whether a speaker's label names nobody, like Interviewer, Speaker 2 or P1."""
    return all(_is_no_name(piece) or piece.isdigit() for piece in pieces_of(speaker))


def name_parts(name: str) -> list[str]:
    """The first names and surnames in a full name."""
    parts = _NAME_PART.findall(name)
    return [part for part in parts if (part[0].isupper() or name.islower()) and not _is_no_name(folded(part))]


def unused_stand_ins(pattern: str, taken: Iterable[str]) -> Iterator[str]:
    """P1, P2 and so on for the pattern `P{}`, less those that are taken."""
    used = set(taken)
    return (stand_in for number in count(1) if (stand_in := pattern.format(number)) not in used)


def pseudonyms_for(speakers: Iterable[str], listed: Sequence[Pseudonym] = ()) -> list[Pseudonym]:
    """New entries that make each unlisted speaker P1, P2 and so on: by full name, and by each part of it."""
    speakers, names = list(speakers), {folded(entry.name) for entry in listed}
    stand_ins = unused_stand_ins("P{}", (*speakers, *(entry.stand_in for entry in listed)))
    unlisted = {folded(name): name for name in speakers if folded(name) not in names and not is_role(name)}
    # A speaker called Tom keeps a stand-in of their own beside one called Tom Hale.
    names.update(unlisted)
    entries = []
    for speaker, stand_in in zip(unlisted.values(), stand_ins, strict=False):
        entries.append(Pseudonym(speaker, stand_in))
        for part in name_parts(speaker):
            if folded(part) not in names:
                names.add(folded(part))
                entries.append(Pseudonym(part, stand_in))
    return entries


def _is_no_name(letters: str) -> bool:
    return letters in _ROLES or ENGLISH.is_title(letters) or (len(letters) == 1 and letters.isascii())


def _is_other_name(text: str, found: Found, kept: str) -> bool:
    """To keep William says nothing of Williams, nor to keep #ana of Ana."""
    lacks_sign = kept.startswith(("#", "@")) and text[found.start] != kept[0]
    return lacks_sign or text.startswith(("s", "S"), found.end)


def _is_in_address(text: str, offset: int) -> bool:
    return _ADDRESS.match(text, max(text.rfind(" ", 0, offset), text.rfind("\n", 0, offset)) + 1) is not None


def _replaced(text: str, mentions: Iterable[Mention]) -> str:
    parts, done = list[str](), 0
    for mention in joined(text, mentions):
        if mention.stand_in is not None:
            parts += (text[done : mention.start], mention.stand_in)
            done = mention.end
    return "".join(parts) + text[done:]
