"""Lists the possible names in a transcript, with each occurrence and how an export would treat it."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import astuple, dataclass, field, replace
from functools import partial
from pathlib import Path

from engine.formats.options import Details, ExportOptions
from engine.names.finding.contacts import find_contact_details
from engine.names.finding.finder import NameFinder, PossibleName, SettledSpan
from engine.names.finding.kinds import NameKind, guess_name_kind
from engine.names.finding.labels import blank_out_non_names, is_abbreviation, is_rarely_a_name
from engine.names.finding.proper import names_in_file_name
from engine.names.homonyms import ASK_RANGE, REPLACE_THRESHOLD, has_capitals_nearby
from engine.names.matching import Mention, NameMatcher, Pseudonym
from engine.names.mentions import SpeakerRun, speaker_runs
from engine.names.parts import is_role, name_parts
from engine.names.spellings import SpellingIndex, folded, split_into_spaced_words
from engine.progress import Report, ignore
from engine.text.usage import word_uses_in
from engine.transcript.editing.names import TurnSpan
from engine.transcript.features import ALL_FEATURES, Feature
from engine.transcript.languages import languages_of
from engine.transcript.model import Transcript
from engine.transcript.view import View, render

_BEFORE, _AFTER = 60, 60
"""How many characters of context are shown before and after a name."""
_MAX_NAMES_IN_WARNING = 8
_SPEAKER, _TITLE, _FILE_NAME, _TEMPLATE = "speaker", "title", "file name", "template"


@dataclass(frozen=True, slots=True)
class Occurrence:
    """One place where a possible name occurs, with the text before and after it."""

    before: str
    text: str
    after: str
    pseudonym: str | None = None
    """The pseudonym that an export would put here, or None if the text would stay."""
    is_undecided: bool = True
    """Whether the user has yet to decide on this occurrence, because it is unlisted or ambiguous."""
    is_decided_individually: bool = False
    """Whether the user has chosen to keep or replace this particular occurrence."""
    is_ordinary_word: bool = False
    """Whether the text here is probably an ordinary word that is spelt like a listed name."""
    spans: tuple[TurnSpan, ...] = ()
    """Where the occurrence is in the speech, with one span for each turn. Empty if it isn't in the speech."""
    place: str = ""
    """Where the occurrence is if not in the speech: "speaker", "comment", "heading", "title" and so on."""


@dataclass(slots=True)
class Candidate:
    """A possible name, with all its occurrences in a transcript."""

    name: str
    kind: NameKind
    entry: Pseudonym | None = None
    """The name's entry in the list of pseudonyms, if it has one."""
    related_entry: Pseudonym | None = None
    """A listed name of which this name may be a part or a mishearing."""
    occurrences: list[Occurrence] = field(default_factory=list)
    owners: tuple[Pseudonym, ...] = ()
    """The listed names of which this name is a part or an inflection."""

    @property
    def is_speaker(self) -> bool:
        return self.occurrences[0].place == _SPEAKER

    @property
    def label(self) -> str:
        """The name as shown in warnings, with its location if outside the speech: "Ana (title)"."""
        place = next((item.place for item in self.occurrences if item.is_undecided), "")
        return f"{self.name} ({place})" if place else self.name

    @property
    def undecided_count(self) -> int:
        """The number of occurrences that the user has yet to decide on."""
        return sum(item.is_undecided for item in self.occurrences)

    @property
    def missed_count(self) -> int:
        """The number of undecided occurrences, except those that this name's list entry already replaces."""
        return sum(item.is_undecided and not (item.pseudonym and self.entry) for item in self.occurrences)

    @property
    def count(self) -> int:
        """The number of occurrences, not counting those that are settled as ordinary words."""
        return sum(item.is_undecided or not item.is_ordinary_word for item in self.occurrences)


def find_name_candidates(
    transcript: Transcript,
    listed: Sequence[Pseudonym] = (),
    features: Set[Feature] = ALL_FEATURES,
    report: Report = ignore,
    *,
    file_stem: str = "",
    details: Details | None = None,
    template: Path | None = None,
) -> list[Candidate]:
    """Returns all the possible names that an export could show: speakers first, then the commonest.

    `file_stem` is the stem that exports are named after, with any real names still in it.
    """
    runs = [(run, render(run.whole, features)) for run in speaker_runs(transcript)]
    speakers = _named_speakers(transcript)
    names = NameMatcher(listed)
    languages = languages_of(transcript)
    found = _CandidateCollector(
        names, NameFinder(listed, speakers, (view.text for _, view in runs)), languages.used[0]
    )
    for speaker in speakers:
        found.add_speaker(speaker)
    for done, (run, view) in enumerate(runs):
        report(done / len(runs))
        found.add_speech(run, view, features, languages.turns[run.first : run.first + len(run.turns)])
        for comment in run.whole.comments:
            found.add_text("comment", comment.text, names.mentions(comment.text))
        for heading in (heading for turn in run.turns for heading in turn.headings):
            found.add_text("heading", heading.text, names.title_mentions(heading.text))
    found.add_title_details_and_file_name(transcript.title, details, names.replace_in_file_name(file_stem))
    found.add_template(template)
    found.add_replaced_in_file_name(file_stem)
    for candidate in found.candidates.values():
        candidate.occurrences.sort(key=lambda use: use.is_ordinary_word and not use.is_undecided)
    return sorted(found.candidates.values(), key=lambda item: (not item.is_speaker, -item.count, item.name))


def find_candidates_in_heading(
    transcript: Transcript, listed: Sequence[Pseudonym], options: ExportOptions, file_stem: str
) -> list[Candidate]:
    """Returns the possible names in the parts of an export that are not speech.

    It searches the title, the details under the title in Word, the template's header and footer, and the file
    name.
    """
    finder = NameFinder(listed, _named_speakers(transcript), ())
    found = _CandidateCollector(NameMatcher(listed), finder, languages_of(transcript).used[0])
    found.add_title_details_and_file_name(options.title or transcript.title, options.details, file_stem)
    found.add_template(options.template)
    return list(found.candidates.values())


def _named_speakers(transcript: Transcript) -> list[str]:
    labels = dict.fromkeys((*(turn.speaker for turn in transcript.turns), *transcript.speakers))
    return [label for label in labels if label and not is_role(label)]


def undecided_note(candidates: Iterable[Candidate]) -> str | None:
    """Returns a warning about the undecided names, without a final period, or None if there are none."""
    labels: dict[str, str] = {}
    for item in candidates:
        if item.undecided_count:
            labels.setdefault(_spelling_independent_key(item.name), item.label)
    names = list(labels.values())
    if not names:
        return None
    more = f" and {len(names) - _MAX_NAMES_IN_WARNING:,} more" if names[_MAX_NAMES_IN_WARNING:] else ""
    subject = f"{len(names):,} possible names are" if names[1:] else "1 possible name is"
    return f"{subject} undecided: {', '.join(names[:_MAX_NAMES_IN_WARNING])}{more}"


def missed_names(candidates: Iterable[Candidate]) -> list[tuple[str, int]]:
    """Returns (name, count) for the names neither replaced nor deliberately kept, commonest first."""
    counts, spelling = Counter[str](), dict[str, str]()
    for item in candidates:
        counts[spelling.setdefault(_spelling_independent_key(item.name), item.name)] += item.missed_count
    return sorted((+counts).items(), key=lambda pair: (-pair[1], pair[0]))


class _CandidateCollector:
    def __init__(self, names: NameMatcher, finder: NameFinder, language: str) -> None:
        """Starts an empty collection. `language` is used for text other than speech, such as the title."""
        self._names, self._finder, self._language = names, finder, language
        self._entries = {entry.name: entry for entry in names.entries}
        self.candidates: dict[str, Candidate] = {}

    def add_speaker(self, label: str) -> None:
        """Adds the names in a speaker's label: first the listed ones, and then any text around them."""
        mentions = _without_lookalikes(self._names.label_mentions(label))
        for item in mentions:
            self._add_mention(
                item, Occurrence(*_span_with_context(label, item.start, item.end), place=_SPEAKER)
            )
        edges = [0, *(edge for item in mentions for edge in (item.start, item.end)), len(label)]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            rest = label[start:end]
            if mentions:
                parts = [part for part in name_parts(rest) if part != "s"]
                rest = rest[rest.index(parts[0]) : rest.rindex(parts[-1]) + len(parts[-1])] if parts else ""
            if rest:
                start = label.index(rest, start)
                related_entry = next((self._entries[item.name] for item in mentions if item.pseudonym), None)
                use = Occurrence(*_span_with_context(label, start, start + len(rest)), place=_SPEAKER)
                self._add_occurrence(use, NameKind.PERSON, related_entry=related_entry)

    def add_text(self, place: str, text: str, mentions: Sequence[Mention]) -> None:
        """Adds the names in a text outside the speech. `mentions` are the listed names in that text."""
        mentions = _without_lookalikes(mentions)
        for item in mentions:
            self._add_mention(item, Occurrence(*_span_with_context(text, item.start, item.end), place=place))
        is_label = place in (_FILE_NAME, _TEMPLATE)
        # Search titles and labels in lower case, because they capitalise ordinary words too.
        is_heading = is_label or place == _TITLE
        read = blank_out_non_names(text) if place == _TEMPLATE else text
        spans = names_in_file_name(read) if is_label else ()
        read = read.lower() if is_heading and len(read.lower()) == len(read) else read
        settled = list(self._settled_spans(mentions))
        found = list(self._finder.find(read, settled, partial(has_capitals_nearby, read), self._language))
        if is_label:
            found = [
                it
                for it in found
                if it.related_entry or not self._is_word_or_abbreviation(text[it.start : it.end])
            ]
        covered = [(it.start, it.end) for it in found] + [(it.start, it.end) for it in mentions]
        for start, end in spans:
            if not any(low < end and start < high for low, high in covered):
                found.append(PossibleName(start, end, NameKind.PERSON))
        for seen in found:
            self._add_occurrence(
                Occurrence(*_span_with_context(text, seen.start, seen.end), place=place),
                seen.kind,
                related_entry=seen.related_entry,
            )

    def _is_word_or_abbreviation(self, word: str) -> bool:
        return is_rarely_a_name(word, self._language) or is_abbreviation(word, self._entries)

    def add_title_details_and_file_name(
        self, title: str | None, details: Details | None, export_stem: str
    ) -> None:
        self.add_text(_TITLE, title or "", self._names.title_mentions(title or ""))
        for text in astuple(details) if details else ():
            self.add_text("details", text, self._names.title_mentions(text))
        self._add_export_name(export_stem)

    def add_replaced_in_file_name(self, stem: str) -> None:
        """Adds the listed names in the input's file name. Exports replace them, so they need no decision."""
        for item in _without_lookalikes(self._names.file_name_mentions(stem)):
            use = Occurrence(*_span_with_context(stem, item.start, item.end), place=_FILE_NAME)
            self._add_mention(replace(item, form=""), use)

    def _add_export_name(self, stem: str) -> None:
        """Adds the names in the export's file name, ignoring any pseudonyms in it.

        Every name found there is marked as undecided, even if it is on the pseudonym list.
        """
        letters = list(stem)
        for item in SpellingIndex([entry.pseudonym for entry in self._names.entries], {}, {}).find(stem):
            letters[item.start : item.end] = " " * (item.end - item.start)
        parts = map(split_into_spaced_words, blank_out_non_names("".join(letters)).split(","))
        self.add_text(_FILE_NAME, ", ".join(filter(None, parts)), ())

    def add_template(self, path: Path | None) -> None:
        if path:
            # Imported here, because python-docx is slow to import.
            from engine.names.templates import template_texts

            for text in template_texts(path):
                self.add_text(_TEMPLATE, text, self._names.title_mentions(text))

    def add_speech(
        self, run: SpeakerRun, view: View, features: Set[Feature], languages: Sequence[str]
    ) -> None:
        """Adds the names in one speaker's consecutive turns, searched in the commonest of `languages`."""
        language = Counter(languages).most_common(1)[0][0]

        def spans_by_turn(start: int, end: int) -> tuple[TurnSpan, ...]:
            return tuple(
                TurnSpan(run.first + index, *offsets)
                for index, *offsets in run.split_span_by_turn(start, end)
            )

        mentions = _without_lookalikes(run.mentions(self._names, features))
        for item in mentions:
            start, end = view.view_range(item.start, item.end)
            before, text, after = _span_with_context(view.text, start, end)
            if folded(text) != folded(stored_text := run.whole.text[item.start : item.end]):
                text = " ".join(stored_text.split())
            self._add_mention(
                item, Occurrence(before, text, after, spans=spans_by_turn(item.start, item.end))
            )
        settled = [
            SettledSpan(*view.view_range(item.start, item.end), item.entry)
            for item in self._settled_spans(mentions)
        ]
        stored_text, listed = run.whole.text, set[int]()
        for seen in self._finder.find(
            view.text, settled, lambda at: has_capitals_nearby(stored_text, view.source_offset(at)), language
        ):
            start, end = view.source_span(seen.start, seen.end)
            listed.update(range(start, end))
            use = Occurrence(
                *_span_with_context(view.text, seen.start, seen.end), spans=spans_by_turn(start, end)
            )
            self._add_occurrence(use, seen.kind, related_entry=seen.related_entry)
        for start, end, kind, related_entry in self._names_hidden_by_suggestions(
            stored_text, view, list(self._settled_spans(mentions)), language
        ):
            if listed.isdisjoint(range(start, end)):
                listed.update(range(start, end))
                use = Occurrence(
                    *_span_with_context(stored_text, start, end), spans=spans_by_turn(start, end)
                )
                self._add_occurrence(use, kind, related_entry=related_entry)

    def _names_hidden_by_suggestions(
        self, stored_text: str, view: View, settled: Sequence[SettledSpan], language: str
    ) -> Iterator[PossibleName]:
        """Yields the names that are in `stored_text` but are hidden once the suggestions are applied.

        Suggested commas can break up a phone number. Removed words still appear in tracked changes, JSON and
        projects.
        """
        contact_spans = (
            [(start, end) for start, end, _ in find_contact_details(stored_text)] if view.spans else []
        )
        replaced_spans = [
            (item.start, item.end) for span in view.spans if (item := span.suggestion).replaces_words
        ]
        for start, end in (*contact_spans, *replaced_spans):
            first = bisect_right(settled, start, key=lambda item: item.end)
            last = bisect_left(settled, end, key=lambda item: item.start)
            inside = [
                SettledSpan(low - start, high - start, entry) for low, high, entry in settled[first:last]
            ]
            # A fragment this short says nothing about capitalisation, so treat it as text without capitals.
            for seen in self._finder.find(stored_text[start:end], inside, lambda _: False, language):
                yield seen._replace(start=start + seen.start, end=start + seen.end)

    def _settled_spans(self, mentions: Iterable[Mention]) -> Iterator[SettledSpan]:
        for item in mentions:
            yield SettledSpan(
                item.start, item.end, Pseudonym(item.name, item.pseudonym) if item.pseudonym else None
            )

    def _add_mention(self, mention: Mention, use: Occurrence) -> None:
        """Adds an occurrence of a listed name, and works out whether the user must decide on it."""
        entry = self._entries.get(mention.name)
        is_kept = entry is not None and entry.is_kept
        # Ask the user only if there is a way to answer: by deciding on an occurrence in the speech, or by
        # adding the matched form to the list.
        can_decide = bool(use.spans or mention.form)
        is_undecided = can_decide and not is_kept and ASK_RANGE[0] < mention.probability < ASK_RANGE[1]
        is_ordinary_word = mention.probability < REPLACE_THRESHOLD
        if not (is_kept and is_ordinary_word):
            use = replace(
                use,
                pseudonym=mention.pseudonym,
                is_undecided=is_undecided,
                is_decided_individually=mention.is_decided,
                is_ordinary_word=is_ordinary_word,
            )
            uses = word_uses_in(use.text)
            kind = guess_name_kind(uses, "") if uses and use.place != _SPEAKER else NameKind.PERSON
            if is_undecided and mention.form:
                self._add_occurrence(
                    use, kind, related_entry=entry, name=mention.form
                ).owners = mention.owners
            else:
                self._add_occurrence(use, kind, entry)

    def _add_occurrence(
        self,
        use: Occurrence,
        kind: NameKind,
        entry: Pseudonym | None = None,
        related_entry: Pseudonym | None = None,
        name: str = "",
    ) -> Candidate:
        """Adds the occurrence to its name's candidate, which is created if needed, and returns that."""
        name = entry.name if entry else name or use.text
        candidate = self.candidates.setdefault(_spelling_independent_key(name), Candidate(name, kind))
        candidate.entry, candidate.related_entry = (
            candidate.entry or entry,
            candidate.related_entry or related_entry,
        )
        if candidate.name.islower() or entry:
            candidate.name = name
        candidate.occurrences.append(use)
        return candidate


def _without_lookalikes(mentions: Iterable[Mention]) -> list[Mention]:
    """Drops the mentions that resemble a listed name but are almost certainly other words."""
    return [item for item in mentions if not item.is_lookalike]


def _spelling_independent_key(name: str) -> str:
    """Returns a key that is the same for every spelling of a name. A #tag or @handle has its own key."""
    sign = name[0] if name.startswith(("#", "@")) else ""
    return sign + folded(name)


def _span_with_context(text: str, start: int, end: int) -> tuple[str, str, str]:
    """Returns (text before, span, text after), each on one line. The context is cut at word boundaries."""
    before, after = text[max(start - _BEFORE, 0) : start], text[end : end + _AFTER]
    if start > _BEFORE:
        before = "…" + before.split(" ", 1)[-1]
    if end + _AFTER < len(text):
        after = after.rsplit(" ", 1)[0] + "…"
    return before.replace("\n", " "), " ".join(text[start:end].split()), after.replace("\n", " ").rstrip()
