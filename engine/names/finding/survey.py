"""Every name in a transcript, with its uses and what an export would do with each."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import astuple, dataclass, field, replace
from functools import partial

from engine.formats.options import ExportOptions
from engine.names.finding.contacts import contacts
from engine.names.finding.finder import Finder, Settled, Sighting
from engine.names.finding.kinds import Kind, kind_of
from engine.names.homonyms import DOUBTFUL, LEAST_CHANCE, has_capitals
from engine.names.matching import Mention, Names, Pseudonym, is_role, name_parts
from engine.names.mentions import Run, runs_of
from engine.names.spellings import folded, pieces_of
from engine.progress import Report, ignore
from engine.text.usage import uses_in
from engine.transcript.editing.names import Stretch
from engine.transcript.features import ALL_FEATURES, Feature
from engine.transcript.model import Transcript
from engine.transcript.view import View, render

_BEFORE, _AFTER = 60, 60
"""How much of the text on each side a passage shows."""
_MOST_NAMED = 8
_SPEAKER = "speaker"


@dataclass(frozen=True, slots=True)
class Occurrence:
    before: str
    text: str
    after: str
    stand_in: str | None = None
    """What an export would put in its place."""
    is_open: bool = True
    """Nobody has decided on it, or it is listed and may be only the same word."""
    is_decided: bool = False
    """By the user, for this use alone."""
    is_word: bool = False
    stretches: tuple[Stretch, ...] = ()
    """Where it is, if that is in the speech."""
    place: str = ""
    """Where else it is: speaker, comment, title, details or file name."""


@dataclass(slots=True)
class Candidate:
    name: str
    kind: Kind
    entry: Pseudonym | None = None
    """Its line in the list."""
    like: Pseudonym | None = None
    """A listed name that it may be a part or a mishearing of."""
    occurrences: list[Occurrence] = field(default_factory=list)

    @property
    def is_speaker(self) -> bool:
        return self.occurrences[0].place == _SPEAKER

    @property
    def label(self) -> str:
        """With the place of its first open use, unless that is the speech."""
        place = next((item.place for item in self.occurrences if item.is_open), "")
        return f"{self.name} ({place})" if place else self.name

    @property
    def open(self) -> int:
        return sum(item.is_open for item in self.occurrences)

    @property
    def missed(self) -> int:
        """How many of the open uses an export would show."""
        return sum(item.is_open and item.stand_in is None for item in self.occurrences)

    @property
    def count(self) -> int:
        return sum(item.is_open or not item.is_word for item in self.occurrences)


def survey(
    transcript: Transcript,
    listed: Sequence[Pseudonym] = (),
    features: Set[Feature] = ALL_FEATURES,
    report: Report = ignore,
) -> list[Candidate]:
    """Speakers first, then the commonest."""
    runs = [(run, render(run.whole, features)) for run in runs_of(transcript)]
    speakers = _named_speakers(transcript)
    names, title = Names(listed), transcript.title or ""
    found = _Survey(names, Finder(listed, speakers, (view.text for _, view in runs)))
    for speaker in speakers:
        found.add_speaker(speaker)
    for done, (run, view) in enumerate(runs):
        report(done / len(runs))
        found.add_speech(run, view, features)
        for comment in run.whole.comments:
            found.add_text("comment", comment.text, names.mentions(comment.text))
    found.add_text("title", title, names.title_mentions(title))
    for candidate in found.candidates.values():
        candidate.occurrences.sort(key=lambda use: use.is_word and not use.is_open)
    return sorted(found.candidates.values(), key=lambda item: (not item.is_speaker, -item.count, item.name))


def survey_heading(transcript: Transcript, options: ExportOptions, file_stem: str) -> list[Candidate]:
    """Of what an export has besides the transcript: its title, Word's details, and its file's name."""
    names = Names(options.pseudonyms)
    found = _Survey(names, Finder(options.pseudonyms, _named_speakers(transcript), ()))
    found.add_text("title", options.title or "", names.title_mentions(options.title or ""))
    for text in astuple(options.details) if options.details else ():
        found.add_text("details", text, names.title_mentions(text))
    found.add_file_name(file_stem)
    return list(found.candidates.values())


def _named_speakers(transcript: Transcript) -> list[str]:
    labels = dict.fromkeys((*(turn.speaker for turn in transcript.turns), *transcript.speakers))
    return [label for label in labels if label and not is_role(label)]


def undecided_in_export(transcript: Transcript, options: ExportOptions, file_stem: str) -> str | None:
    """The `undecided_note` of a pseudonymised export. Any other has none."""
    if not options.hides_names:
        return None
    options = replace(options, title=options.title or transcript.title)
    inside = survey(replace(transcript, title=None), options.pseudonyms, options.features)
    return undecided_note((*inside, *survey_heading(transcript, options, file_stem)))


def undecided_note(candidates: Iterable[Candidate]) -> str | None:
    """What to say of an export, without its last period. None if everything is decided."""
    labels: dict[str, str] = {}
    for item in candidates:
        if item.open:
            labels.setdefault(_key(item.name), item.label)
    names = list(labels.values())
    if not names:
        return None
    more = f" and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else ""
    subject = f"{len(names):,} possible names are" if names[1:] else "1 possible name is"
    return f"{subject} undecided: {', '.join(names[:_MOST_NAMED])}{more}"


def missed_names(candidates: Iterable[Candidate]) -> list[tuple[str, int]]:
    """The names that an export would show and nobody has kept, of one transcript or many. Commonest first."""
    counts, spelling = Counter[str](), dict[str, str]()
    for item in candidates:
        counts[spelling.setdefault(_key(item.name), item.name)] += item.missed
    return sorted((+counts).items(), key=lambda pair: (-pair[1], pair[0]))


class _Survey:
    def __init__(self, names: Names, finder: Finder) -> None:
        self._names, self._finder = names, finder
        self._entries = {entry.name: entry for entry in names.entries}
        self.candidates: dict[str, Candidate] = {}

    def add_speaker(self, label: str) -> None:
        mentions = self._names.plain_mentions(label)
        for item in mentions:
            use = Occurrence(
                *_passage(label, item.start, item.end), item.stand_in, is_open=False, place=_SPEAKER
            )
            self._add(use, Kind.PERSON, self._entries[item.name])
        edges = [0, *(edge for item in mentions for edge in (item.start, item.end)), len(label)]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            rest = label[start:end]
            if mentions:
                parts = [part for part in name_parts(rest) if part != "s"]
                rest = rest[rest.index(parts[0]) : rest.rindex(parts[-1]) + len(parts[-1])] if parts else ""
            if rest:
                start = label.index(rest, start)
                like = next((self._entries[item.name] for item in mentions if item.stand_in), None)
                use = Occurrence(*_passage(label, start, start + len(rest)), place=_SPEAKER)
                self._add(use, Kind.PERSON, like=like)

    def add_text(self, place: str, text: str, mentions: Sequence[Mention]) -> None:
        for item in mentions:
            self._add_mention(item, Occurrence(*_passage(text, item.start, item.end), place=place))
        # A title has capitals on words that are no names.
        read = text.lower() if place == "title" and len(text.lower()) == len(text) else text
        settled = list(self._settled(mentions))
        for seen in self._finder.find(read, settled, partial(has_capitals, read)):
            self._add(
                Occurrence(*_passage(text, seen.start, seen.end), place=place), seen.kind, like=seen.like
            )

    def add_file_name(self, stem: str) -> None:
        """The name is final, so the stand-ins in it are passed over, and a listed name in it is open."""
        stand_ins = Names([Pseudonym(entry.stand_in, " ") for entry in self._names.entries])
        self.add_text("file name", " ".join(pieces_of(stand_ins.in_speaker(stem))), ())

    def add_speech(self, run: Run, view: View, features: Set[Feature]) -> None:
        def stretches(start: int, end: int) -> tuple[Stretch, ...]:
            return tuple(Stretch(run.first + index, *offsets) for index, *offsets in run.parts(start, end))

        mentions = run.mentions(self._names, features)
        for item in mentions:
            start, end = view.stretch(item.start, item.end)
            before, text, after = _passage(view.text, start, end)
            if folded(text) != folded(own := run.whole.text[item.start : item.end]):
                text = " ".join(own.split())
            self._add_mention(
                item, Occurrence(before, text, after, stretches=stretches(item.start, item.end))
            )
        settled = [
            Settled(*view.stretch(item.start, item.end), item.entry) for item in self._settled(mentions)
        ]
        own, listed = run.whole.text, set[int]()
        for seen in self._finder.find(view.text, settled, lambda at: has_capitals(own, view.source(at))):
            start, end = view.own_stretch(seen.start, seen.end)
            listed.update(range(start, end))
            use = Occurrence(*_passage(view.text, seen.start, seen.end), stretches=stretches(start, end))
            self._add(use, seen.kind, like=seen.like)
        for start, end, kind, like in self._hidden(own, view, list(self._settled(mentions))):
            if listed.isdisjoint(range(start, end)):
                listed.update(range(start, end))
                use = Occurrence(*_passage(own, start, end), stretches=stretches(start, end))
                self._add(use, kind, like=like)

    def _hidden(self, own: str, view: View, settled: Sequence[Settled]) -> Iterator[Sighting]:
        """What the suggestions may hide, by offsets of the text without them.

        Added commas can break up a phone number, and tracked changes, JSON and projects hold struck words.
        """
        broken = [(start, end) for start, end, _ in contacts(own)] if view.spans else []
        struck = [(item.start, item.end) for span in view.spans if (item := span.suggestion).replaces_words]
        for start, end in (*broken, *struck):
            first = bisect_right(settled, start, key=lambda item: item.end)
            last = bisect_left(settled, end, key=lambda item: item.start)
            inside = [Settled(low - start, high - start, entry) for low, high, entry in settled[first:last]]
            # A few words alone are judged as bare text.
            for seen in self._finder.find(own[start:end], inside, lambda _: False):
                yield seen._replace(start=start + seen.start, end=start + seen.end)

    def _settled(self, mentions: Iterable[Mention]) -> Iterator[Settled]:
        for item in mentions:
            yield Settled(
                item.start, item.end, Pseudonym(item.name, item.stand_in) if item.stand_in else None
            )

    def _add_mention(self, mention: Mention, use: Occurrence) -> None:
        entry = self._entries.get(mention.name)
        is_kept = entry is not None and entry.is_kept
        # Only a use in the speech can be decided alone.
        is_open = bool(use.stretches) and not is_kept and DOUBTFUL[0] < mention.chance < DOUBTFUL[1]
        is_word = mention.chance < LEAST_CHANCE
        if not (is_kept and is_word):
            use = replace(
                use,
                stand_in=mention.stand_in,
                is_open=is_open,
                is_decided=mention.is_decided,
                is_word=is_word,
            )
            uses = uses_in(use.text)
            self._add(use, kind_of(uses, "") if uses else Kind.PERSON, entry)

    def _add(
        self, use: Occurrence, kind: Kind, entry: Pseudonym | None = None, like: Pseudonym | None = None
    ) -> None:
        name = entry.name if entry else use.text
        candidate = self.candidates.setdefault(_key(name), Candidate(name, kind))
        candidate.entry, candidate.like = candidate.entry or entry, candidate.like or like
        if candidate.name.islower() or entry:
            candidate.name = name
        candidate.occurrences.append(use)


def _key(name: str) -> str:
    """The same for every spelling of a name. A tag is another thing than the name in it."""
    return name[:1] * name.startswith(("#", "@")) + folded(name)


def _passage(text: str, start: int, end: int) -> tuple[str, str, str]:
    """The stretch and the whole words around it, on one line."""
    before, after = text[max(start - _BEFORE, 0) : start], text[end : end + _AFTER]
    if start > _BEFORE:
        before = "…" + before.split(" ", 1)[-1]
    if end + _AFTER < len(text):
        after = after.rsplit(" ", 1)[0] + "…"
    return before.replace("\n", " "), " ".join(text[start:end].split()), after.replace("\n", " ").rstrip()
