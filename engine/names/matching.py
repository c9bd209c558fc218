"""Finds listed names in a text, including their parts and inflections, and gives each its pseudonym."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

import regex

from engine.names.grammar import all_languages_grammar, all_name_endings, all_name_prefixes, follows_title
from engine.names.homonyms import (
    ASK_RANGE,
    LIKELY,
    REPLACE_THRESHOLD,
    inflected_name_probability,
    is_also_ordinary_word,
    language_of_word,
    name_part_probability,
    name_probability,
    place_or_organisation_probability,
)
from engine.names.parts import (
    extend_over_initials_and_particles,
    fits_inside_full_name,
    has_parts_in_order,
    is_name_without_context,
    is_role,
    is_unspaced_name,
    may_be_personal_name,
    parts_used_alone,
)
from engine.names.spellings import NameMatch, SpellingIndex, folded, has_number
from engine.text.records import ENGLISH

UNDECIDED = "[name]"
"""The replacement for a first name or surname that several listed people share.

Writing "P1 or P2" instead would reveal that those two people have the same name.
"""

_ADDRESS = regex.compile(r"(?=\S*[#@/_]|www\.)")
_LETTERS = regex.compile(r"\p{Ll}+|\p{Lu}+(?!\p{Ll})")
_LONGEST_ADDRESS = 200
_MAX_MIDDLE_NAMES = 2
"""The most listed names that can stand between a first name and a surname, as middle names."""
_NOT_IN_FILE_NAME = regex.compile(r'[\\/:*?"<>|\p{Cc}]')


@dataclass(frozen=True, slots=True)
class Pseudonym:
    name: str
    pseudonym: str

    @property
    def is_kept(self) -> bool:
        """Whether the user chose to keep this name, which is stored as a name that replaces itself."""
        return self.name == self.pseudonym

    @property
    def is_term(self) -> bool:
        """Whether the entry is an ordinary word, like `nurse = colleague`, to be replaced in any context."""
        return self.name.islower() and self.pseudonym.islower() and not any(map(str.isdigit, self.pseudonym))


@dataclass(frozen=True, slots=True)
class Mention:
    """A span of text that matches a listed name, or that the user has decided to keep or replace."""

    start: int
    end: int
    pseudonym: str | None
    """The pseudonym that replaces the span, or None if the span is left as it is."""
    name: str = ""
    """The matching name, as spelt in the pseudonym list."""
    probability: float = 1.0
    """The probability that the span is the name, and not an ordinary word with the same spelling."""
    is_decided: bool = False
    form: str = ""
    """The matched name part or inflection, such as "Reyes" for "Ana Reyes". Empty for a plain full match.

    If the match is uncertain, the user can resolve it by adding this form to the pseudonym list.
    """
    owners: tuple[Pseudonym, ...] = ()
    """The list entries that the span could refer to."""
    is_apart: bool = False
    """Whether a suggested space separates the span from letters that it touches in the stored text."""

    @property
    def is_lookalike(self) -> bool:
        """Whether the span resembles a part or form of the name, but is almost certainly a different word."""
        return bool(self.form) and self.probability <= ASK_RANGE[0]


class NameMatcher:
    """Finds listed names in any spelling or inflection, and first names or surnames alone.

    Where matches overlap, the longest wins.
    """

    def __init__(self, pseudonyms: Sequence[Pseudonym]) -> None:
        self.entries = tuple(sorted(pseudonyms, key=lambda entry: entry.is_kept))
        self._owners = defaultdict[str, list[Pseudonym]](list)
        """Maps each normalised name part to the entries that contain it. Entries for kept names come last."""
        parts: dict[str, str] = {}
        for entry in self.entries:
            for part in () if entry.is_term else dict.fromkeys(parts_used_alone(entry.name)):
                self._owners[key := folded(part)].append(entry)
                if not entry.is_kept:
                    parts.setdefault(key, part)
        self._names_and_parts = [*(entry.name for entry in self.entries), *parts.values()]
        self._spellings = SpellingIndex(self._names_and_parts, all_name_endings(), all_name_prefixes())
        self._resolved_pseudonyms: dict[str, str] = {}

    def mentions(self, text: str) -> list[Mention]:
        """Returns the mentions in running text, in order, including kept names and likely ordinary words."""
        found = (self._mention_in_prose(text, item) for item in self._spellings.find(text))
        return self._merged_mentions(text, filter(None, found))

    def replace(self, text: str) -> str:
        return _replace_mentions(text, self.mentions(text))

    def label_mentions(self, text: str) -> list[Mention]:
        """Returns the mentions in a label, such as a speaker's name.

        Unlike in running text, a match of a whole listed name is never taken for an ordinary word.
        """
        return self._mentions_in_label(text, self._spellings.find(text))

    def title_mentions(self, text: str) -> list[Mention]:
        """Returns the mentions in a title, where any capitalised match counts as the name."""
        capitalised = (item for item in self.label_mentions(text) if text[item.start].isupper())
        return outermost_mentions((*capitalised, *self.mentions(text)))

    def file_name_mentions(self, stem: str) -> list[Mention]:
        """Returns the mentions in a file name, including names inside longer words."""
        hidden = self._spellings.find_inside_word(stem, 0, len(stem))
        return self._mentions_in_label(stem, (*self._spellings.find(stem), *hidden))

    def replace_in_title(self, text: str) -> str:
        return _replace_mentions(text, self.title_mentions(text))

    def replace_in_speaker_label(self, text: str) -> str:
        return _replace_mentions(text, self.label_mentions(text))

    def replace_in_file_name(self, stem: str) -> str:
        """Returns the file stem with its names replaced by pseudonyms that are safe in a file name."""
        result = _replace_mentions(stem, self.file_name_mentions(stem), keeps_endings=False)
        return stem if result == stem else _NOT_IN_FILE_NAME.sub("-", result)

    def _mention_in_prose(self, text: str, found: NameMatch) -> Mention | None:
        """Turns a match in running text into a mention with its probability, or None if it is rejected."""
        name, entry = self._names_and_parts[found.number], self._matched_entry(found)
        if entry and entry.is_kept and _differs_from_kept_name(text, found, name):
            return None
        if not entry and all(is_unspaced_name(owner.name) for owner in self._owners[folded(name)]):
            # A Chinese, Japanese or Korean name has no space, so its split into parts is only a guess. The
            # part may also be an ordinary word. `LIKELY` makes Stet ask the user.
            return self._make_mention(found, LIKELY)
        if found.word is None:
            return self._make_mention(found, 1.0) if entry or is_name_without_context(name) else None
        word, language = text[slice(*found.word)], language_of_word(text, *found.word)
        is_inflected = found.affix is not None
        is_titled = is_inflected and follows_title(text, found.start)
        form_probability = inflected_name_probability(word, name, found.affix, language, is_titled=is_titled)
        if entry and entry.is_term:
            return self._make_mention(found, 1.0) if form_probability > LIKELY else None
        if not form_probability or (" " in name and is_also_ordinary_word(word, language)):
            # Reject the match. For example, the name "Tom B" must not match the word "tomb".
            return self._make_mention(found, 0.0, word)
        if _is_in_web_or_email_address(text, found.start) and (entry or is_name_without_context(name)):
            probability = 1.0
        elif entry:
            probability = name_probability(text, *found.word, language, is_inflected=is_inflected)
        elif any(may_be_personal_name(owner.name) for owner in self._owners[folded(name)]):
            probability = name_part_probability(text, *found.word, language, is_inflected=is_inflected)
        else:
            probability = (
                place_or_organisation_probability(word, language) if may_be_personal_name(word) else 0.0
            )
        return self._make_mention(
            found, min(probability, form_probability), word if form_probability < 1 else ""
        )

    def _mentions_in_label(self, text: str, found: Iterable[NameMatch]) -> list[Mention]:
        mentions = []
        for item in found:
            name, entry = self._names_and_parts[item.number], self._matched_entry(item)
            word = text[slice(*item.word)] if item.word else ""
            probability = inflected_name_probability(word, name, item.affix, ENGLISH.code) if word else 1.0
            if entry and entry.is_kept and item.affix:
                continue
            if not entry and not is_name_without_context(name) and not follows_title(text, item.start):
                is_personal = any(may_be_personal_name(owner.name) for owner in self._owners[folded(name)])
                looks_like_name = word == text.strip() or (word.istitle() and not item.affix)
                probability = min(probability, LIKELY if is_personal and looks_like_name else 0.0)
            mentions.append(
                self._make_mention(item, probability, word if item.affix and probability < 1 else "")
            )
        return self._merged_mentions(text, mentions)

    def _matched_entry(self, found: NameMatch) -> Pseudonym | None:
        """Returns the list entry that matched, or None if only a part of a name matched."""
        return self.entries[found.number] if found.number < len(self.entries) else None

    def _make_mention(self, found: NameMatch, probability: float, form: str = "") -> Mention:
        name, entry = self._names_and_parts[found.number], self._matched_entry(found)
        owners = tuple(self._owners.get(folded(name), ()))
        if entry:
            pseudonym = (
                None if entry.is_kept or probability < REPLACE_THRESHOLD else self._resolve_pseudonym(entry)
            )
            return Mention(
                found.start, found.end, pseudonym, entry.name, probability, False, form, (entry, *owners)
            )
        return self._make_part_mention(found.start, found.end, owners, probability, form or name)

    def _make_part_mention(
        self, start: int, end: int, owners: Sequence[Pseudonym], probability: float, form: str
    ) -> Mention:
        """Builds the mention of a first name or surname. It is uncertain if `owners` differ in pseudonym."""
        pseudonyms = {owner.pseudonym for owner in owners if not owner.is_kept}
        if len(pseudonyms) > 1 or owners[-1].is_kept:
            probability = min(probability, LIKELY)
        pseudonym = self._resolve_pseudonym(owners[0]) if len(pseudonyms) == 1 else UNDECIDED
        shown = pseudonym if probability >= REPLACE_THRESHOLD else None
        return Mention(start, end, shown, owners[0].name, probability, False, form, tuple(owners))

    def _resolve_pseudonym(self, entry: Pseudonym) -> str:
        """Returns the entry's pseudonym, with any listed names in it replaced, as in "Ana's mother"."""
        typed = entry.pseudonym
        if typed not in self._resolved_pseudonyms:
            # Store a placeholder first, to stop the recursion if a pseudonym refers back to itself.
            self._resolved_pseudonyms[typed] = UNDECIDED
            particles = all_languages_grammar().particles
            is_description = any(word.islower() and word not in particles for word in typed.split())
            inside = self.mentions(typed) if is_description else ()
            names = (item for item in inside if not typed[item.start].islower())
            self._resolved_pseudonyms[typed] = _replace_mentions(typed, names)
        return self._resolved_pseudonyms[typed]

    def _merged_mentions(self, text: str, mentions: Iterable[Mention]) -> list[Mention]:
        """Sorts the mentions, and merges each person's adjacent parts, initials and middle names into one."""
        found: list[Mention] = []
        for item in outermost_mentions(mentions):
            for back in range(1, min(_MAX_MIDDLE_NAMES + 1, len(found)) + 1):
                if full := self._merge_into_full_name(text, found[-back], item):
                    found[-back:] = [full]
                    break
            else:
                found.append(item)
        return outermost_mentions(self._extend_over_initials(text, item) for item in found)

    def _merge_into_full_name(self, text: str, first: Mention, last: Mention) -> Mention | None:
        """Merges two mentions if they form one person's name, as in "Owen T. Pryce" or "Pryce Owen"."""
        between = text[first.end : last.start]
        if not fits_inside_full_name(between):
            return None
        one, other = first.form or first.name, last.form or last.name
        owners = [
            owner
            for owner in first.owners
            if not owner.is_kept and any(owner.pseudonym == item.pseudonym for item in last.owners)
        ]
        both_replaced = first.pseudonym is not None and last.pseudonym is not None
        has_capitals = text[first.start].isupper(), text[last.start].isupper()
        in_order = [owner for owner in owners if has_parts_in_order(one, other, owner.name)]
        if in_order:
            one_replaced = first.pseudonym is not None or last.pseudonym is not None
            owners = in_order
            is_one_name = both_replaced or all(has_capitals) or (one_replaced and not any(has_capitals))
        else:
            is_reversed = any(has_parts_in_order(other, one, owner.name) for owner in owners)
            is_one_name = (
                both_replaced and folded(one) != folded(other) and not (is_reversed and between.strip())
            )
        # Don't merge the parts of a name that has a number: "Dock Street" alone isn't "35 Dock Street".
        if not is_one_name or all(has_number(owner.name) for owner in owners):
            return None
        form = " ".join(text[first.start : last.end].split())
        return self._make_part_mention(first.start, last.end, owners, 1.0, form)

    def _extend_over_initials(self, text: str, item: Mention) -> Mention:
        """Extends a mention over an adjacent initial, as in "O. Pryce".

        If several listed people share the surname, the initial narrows down which of them is meant.
        """
        part = item.form or item.name
        if item.pseudonym is None and not text[item.start].isupper():
            return item
        original_span = item.start, item.end
        spans = {
            owner: extend_over_initials_and_particles(text, *original_span, part, owner.name)
            for owner in item.owners
            if not owner.is_kept and owner.name != part
        }
        start, end = max(spans.values(), key=lambda span: span[1] - span[0], default=original_span)
        if (start, end) == original_span:
            return item
        owners = [owner for owner, span in spans.items() if span == (start, end)]
        return self._make_part_mention(start, end, owners, 1.0, text[start:end])


def outermost_mentions(mentions: Iterable[Mention]) -> list[Mention]:
    """Sorts the mentions, and drops any that lie inside another, unless the outer one is a mere lookalike.

    Among mentions with the same span, the user's decision wins, and then the likeliest name.
    """
    kept: list[Mention] = []
    ranked = sorted(mentions, key=lambda it: (it.start, -it.end, not it.is_decided, -it.probability, it.name))
    for item in ranked:
        if kept and kept[-1].is_lookalike and not item.is_lookalike and item.start < kept[-1].end:
            kept.pop()
        if not kept or item.end > kept[-1].end:
            kept.append(item)
    return kept


def join_adjacent_mentions(
    text: str, mentions: Iterable[Mention], *, keeps_endings: bool = True
) -> list[Mention]:
    """Adjusts the mentions so that their pseudonyms read correctly once inserted into the text.

    A first name and a surname with the same pseudonym become one mention, giving "P1" instead of "P1 P1". A
    hyphen separates a pseudonym from an adjacent letter or digit, so that "P1" and "1" don't read as "P11".
    With `keeps_endings`, a grammatical ending such as a plural "s" stays attached.
    """
    found: list[Mention] = []
    for item in mentions:
        last = found[-1] if found else item
        is_same = last.pseudonym == item.pseudonym and last.name != item.name
        if is_same and item.pseudonym is not None and text[last.end : item.start] == " ":
            found[-1] = replace(item, start=last.start)
        else:
            found.append(item)
    replaced_ends = {item.end for item in found if item.pseudonym}
    for index, item in enumerate(found):
        if (pseudonym := item.pseudonym) and not item.is_apart:
            before, after = text[max(item.start - 1, 0) : item.start], text[item.end : item.end + 1]
            if item.start not in replaced_ends and _runs_into_neighbour(pseudonym[0], before):
                pseudonym = f"-{pseudonym}"
            if _runs_into_neighbour(pseudonym[-1], after) and not (
                keeps_endings and _name_ending_follows(text, item.end)
            ):
                pseudonym = f"{pseudonym}-"
            found[index] = replace(item, pseudonym=pseudonym)
    return found


def _runs_into_neighbour(edge: str, neighbour: str) -> bool:
    """Whether a pseudonym's first or last character would visibly merge with the adjacent character.

    Letters of scripts without case, such as Chinese and Arabic, don't merge with a Latin pseudonym.
    """
    return edge.isalnum() and (neighbour.isdigit() or neighbour.islower() or neighbour.isupper())


def _name_ending_follows(text: str, offset: int) -> bool:
    """Whether the letters at `offset` are a grammatical ending that names take, such as a plural "s"."""
    letters = _LETTERS.match(text, offset)
    added = (
        it.written.removeprefix(it.replaces) for affixes in all_name_endings().values() for it in affixes
    )
    return letters is not None and folded(letters[0]) in added


def real_names(pseudonyms: Sequence[Pseudonym]) -> dict[str, list[str]]:
    """Maps each pseudonym to the real names that it replaces."""
    names: dict[str, list[str]] = {}
    for entry in (entry for entry in pseudonyms if not entry.is_kept):
        names.setdefault(entry.pseudonym, []).append(entry.name)
    return names


def unused_pseudonyms(pattern: str, taken: Iterable[str]) -> Iterator[str]:
    """Yields P1, P2 and so on for the pattern `P{}`, skipping those that are taken."""
    used = set(taken)
    return (pseudonym for number in count(1) if (pseudonym := pattern.format(number)) not in used)


def numbered_pseudonyms_for(speakers: Iterable[str], listed: Sequence[Pseudonym] = ()) -> list[Pseudonym]:
    """Returns new list entries, with the pseudonyms P1, P2 and so on, for the speakers not yet listed."""
    speakers, names = list(speakers), {folded(entry.name) for entry in listed}
    pseudonyms = unused_pseudonyms("P{}", (*speakers, *(entry.pseudonym for entry in listed)))
    unlisted = {folded(name): name for name in speakers if folded(name) not in names and not is_role(name)}
    return list(map(Pseudonym, unlisted.values(), pseudonyms))


def _differs_from_kept_name(text: str, found: NameMatch, kept: str) -> bool:
    """Whether the match is really a different name from the kept one.

    Keeping "William" doesn't keep "Williams", and keeping "#ana" doesn't keep "Ana".
    """
    return found.affix is not None or (kept.startswith(("#", "@")) and text[found.start] != kept[0])


def _is_in_web_or_email_address(text: str, offset: int) -> bool:
    low = max(offset - _LONGEST_ADDRESS, 0)
    start = max(text.rfind(" ", low, offset), text.rfind("\n", low, offset), low - 1) + 1
    return _ADDRESS.match(text, start, offset + _LONGEST_ADDRESS) is not None


def _replace_mentions(text: str, mentions: Iterable[Mention], *, keeps_endings: bool = True) -> str:
    parts, done = list[str](), 0
    for mention in join_adjacent_mentions(text, mentions, keeps_endings=keeps_endings):
        if mention.pseudonym is not None:
            parts += (text[done : mention.start], mention.pseudonym)
            done = mention.end
    return "".join(parts) + text[done:]
