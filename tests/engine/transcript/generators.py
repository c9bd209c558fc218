"""Seeded transcripts with every kind of suggestion in every state, and things that a user does to them."""

import random

from engine.transcript import checking, review
from engine.transcript.blocks import split_block
from engine.transcript.change import Change
from engine.transcript.checking import similar_stops
from engine.transcript.checks import Check, CheckKind
from engine.transcript.document import Document
from engine.transcript.editing import comments, speakers, turns
from engine.transcript.editing.edits import edit
from engine.transcript.editing.search import Query, find_matches, replace_matches
from engine.transcript.editing.speakers import is_speaker_check, settle_speaker_check
from engine.transcript.features import ALL_FEATURES, SWITCHES, Feature
from engine.transcript.merging.comparison import Comparison
from engine.transcript.merging.merge import merge
from engine.transcript.merging.pseudonyms import PseudonymMap
from engine.transcript.merging.versions import Version, words_of
from engine.transcript.model import Block, Comment, Cue, TimedWord, Transcript, Turn, ViewPosition
from engine.transcript.stops import stops_in
from engine.transcript.suggestion import CHOICES, MARK_FEATURES, State, Suggestion, sort_one_per_slot

WORDS = ["we", "go", "i", "um", "dont", "Then", "PARIS", "DONT", "été", "3", "船", "🙂", "(ha)"]
REWORDED = ["going to", "2019", "Ingrid", "a"]
TYPED = ["", "", "", "", "x", "x", " ", ".", ",", "?", "'", "\n", "Ab c. ", "é🙂"]


class _Speech:
    """One turn, built word by word with suggestions laid out as Restore lays them."""

    def __init__(self, chance):
        self.chance, self.text, self.suggestions, self.words = chance, "", [], []
        self.cause = None

    def suggest(self, feature, start, original, proposed, **more):
        more.setdefault("state", self.chance.choice([State.PENDING, *State]))
        self.suggestions.append(Suggestion(feature, start, original, proposed, 0.8, **more))
        return self.suggestions[-1]

    def add_word(self):
        word, start = self.chance.choice(WORDS), len(self.text)
        self.text += word
        self.words.append((start, len(self.text)))
        pieces = [(start, word)]
        if word.lower() == "dont":
            self.suggest(Feature.APOSTROPHES, start + 3, "", "'")
            pieces = [(start, word[:3]), (start + 3, word[3:])]
        if word[0].swapcase() != word[0] and self.cause and word[0].islower() == self.opens:
            cause = {"cause": self.cause.feature, "state": self.cause.state}
            self.suggest(Feature.CAPITALS, start, word[0], word[0].swapcase(), **cause)
        elif word.isupper() and self.chance.random() < 0.7:
            if self.chance.random() < 0.5:
                pieces[0] = start + 1, pieces[0][1][1:]
            for at, letters in pieces:
                self.suggest(Feature.CAPITALS, at, letters, letters.lower())
        elif word[0].islower() and self.chance.random() < 0.2:
            self.suggest(Feature.CAPITALS, start, word[0], word[0].upper())
        self.cause = None

    @property
    def opens(self):
        """Whether the latest mark or removal raises the next word, rather than lowering it."""
        return self.cause.is_removal or self.cause.proposed in (".", "?")

    def add_mark(self):
        at = len(self.text)
        original, proposed = (
            self.chance.choice(["", "", "", ".", ","]),
            self.chance.choice(["", *MARK_FEATURES]),
        )
        self.text += original
        if original != proposed and self.chance.random() < 0.7:
            feature, named = MARK_FEATURES[proposed or original], self.chance.random() < 0.15
            mark = self.suggest(feature, at, original, proposed, before_name=named)
            if (original == ".") != (proposed in (".", "?")) and not named:
                self.cause = mark

    def add_space(self):
        at, space = len(self.text), self.chance.choice([" ", " ", " ", " ", "", "", "\n"])
        self.text += space
        if space != "\n" and self.chance.random() < 0.1:
            self.suggest(Feature.PARAGRAPHS, at, space, "\n")
        elif not space:
            self.suggest(Feature.SPACES, at, "", " ")
        elif space == " " and at % 7 == 0 and self.words[-1][1] == at and not self.has_mark_at(at):
            self.suggest(Feature.DASHES, at, " ", "-", state=list(State)[at % 3])

    def has_mark_at(self, offset):
        return any(item.is_mark and item.start == offset for item in self.suggestions)

    def add_replacement(self, first):
        start, end = self.words[first][0], self.words[self.chance.choice([first, -1])][1]
        if "\n" not in self.text[start:end]:
            feature, new = self.chance.choice([Feature.NUMBERS, Feature.WORDS]), self.chance.choice(REWORDED)
            feature = feature if end % 4 else Feature.GRAMMAR
            self.suggest(feature, start, self.text[start:end], new, before_name=new.istitle())

    def add_removals(self, first, removed_to):
        """Of the words from `first` on. A crutch's may have a disfluency's under it. Returns its end."""
        takes_gap = first > 0 and self.words[first - 1][1] >= removed_to and self.chance.random() < 0.5
        start, end = self.words[first][0], len(self.text)
        if takes_gap:
            start, end = self.words[first - 1][1], self.words[-1][1]
        feature = self.chance.choice([Feature.DISFLUENCIES, Feature.CRUTCHES])
        period = "." * (takes_gap and feature is Feature.CRUTCHES and self.chance.random() < 0.3)
        if feature is Feature.DISFLUENCIES and end % 4 == 0:
            feature = Feature.BACKCHANNELS
        removal = self.suggest(feature, start, self.text[start:end], period, takes_gap_before=takes_gap)
        if feature is Feature.CRUTCHES and len(self.words) > first + 1:
            second = self.words[-1][0]
            low, high = self.chance.choice([(self.words[first][0], second), (second, len(self.text))])
            self.suggest(Feature.DISFLUENCIES, low, self.text[low:high], "")
            end = max(end, high)
        if not takes_gap and self.cause is None and self.chance.random() < 0.8:
            self.cause = removal
        return end

    def build(self, count):
        removed_to = 0
        while len(self.words) < count:
            first = len(self.words)
            for number in range(self.chance.choice([1, 1, 2])):
                if number:
                    self.add_mark()
                    self.add_space()
                self.add_word()
            self.add_mark()
            if len(self.words) < count:
                self.add_space()
            if self.chance.random() < 0.25:
                self.add_replacement(first)
            if self.chance.random() < 0.35:
                removed_to = self.add_removals(first, removed_to)
        return self


def _checks(chance, speech):
    for number, (start, end) in enumerate(speech.words):
        if number % 3 == 1 and chance.random() < 0.3:
            yield Check(speech.words[number - 1][0], end, CheckKind.SPEAKER, 0.3)
        if speech.text[start:end].islower() and speech.text[start].isalpha() and chance.random() < 0.15:
            yield Check(start, end, CheckKind.WORD, 0.4)
        if speech.text[end - 1].isalnum() and chance.random() < 0.3:
            yield Check(start, end, CheckKind.SENTENCE, 0.6, comma=chance.random() < 0.5)


def _turn(chance, begins, timing):
    speech = _Speech(chance).build(chance.choice([1, 2, 4, 7]))
    timed = [TimedWord(*span, begins + n, begins + n + 0.8) for n, span in enumerate(speech.words)]
    cues = [Cue(word.start, word.begins, chance.choice([None, word.begins + 2.9])) for word in timed[::3]]
    remarks = [Comment(*span, f"at {begins} {span}") for span in speech.words if chance.random() < 0.15]
    block = Block(
        speech.text,
        sort_one_per_slot(speech.suggestions),
        tuple(timed) if "words" in timing else (),
        tuple(cues) if "cues" in timing else (),
        tuple(remarks),
        tuple(_checks(chance, speech)),
    )
    edges = [
        start
        for start, _ in speech.words[1:]
        if chance.random() < 0.2
        and not any(item.start - item.takes_gap_before < start < item.end for item in block.suggestions)
    ]
    times = (begins, begins + len(timed) + 2) if timing else ()
    return Turn(
        chance.choice([None, "Ann", "Ann", "Bo"]),
        split_block(block, edges),
        *times,
        is_guess=chance.random() < 0.5,
    )


def some_document(seed):
    """A document, and the source of chance to go on with."""
    chance = random.Random(seed)
    timing = chance.choice([(), ("turns",), ("words",), ("cues",), ("words", "cues")])
    made = tuple(_turn(chance, 20.0 * number, timing) for number in range(chance.randint(1, 3)))
    return Document(Transcript(made), some_features(chance)), chance


def some_features(chance):
    return ALL_FEATURES - set(chance.sample(SWITCHES, chance.choice([0, 0, 1, 2, 5])))


def all_stops(doc):
    return [
        stop for turn, index, block in doc.blocks() for stop in stops_in(block, doc.features, turn, index)
    ]


def check_stops(doc):
    return [
        checking.stop_for_check(doc, turn, index, check)
        for turn, index, block in doc.blocks()
        for check in checking.open_checks(block, doc.features)
    ]


def some_range(chance, doc):
    places = [
        ViewPosition(t, b, at) for t, b, _ in doc.blocks() for at in range(len(doc.view(t, b).text) + 1)
    ]
    first = chance.randrange(len(places))
    return places[first], places[min(first + chance.choice([0, 0, 1, 1, 2, 5, 30]), len(places) - 1)]


def some_matches(chance, doc):
    text = "".join(doc.view(0, index).text for index in range(len(doc.turns[0].blocks)))
    start = chance.randint(0, len(text))
    return find_matches(doc, Query(text[start : start + chance.choice([1, 1, 2, 6])] or "o"))


def some_decision(chance, doc):
    state = chance.choice([State.ACCEPTED, State.REJECTED])
    stops = all_stops(doc) + [stop for stop in check_stops(doc) if not is_speaker_check(stop)]
    if not stops or chance.random() < 0.2:
        return review.decide_all(doc, state, feature=chance.choice([None, *Feature]))
    stop = chance.choice(stops)
    if chance.random() < 0.1:
        return review.decide_each(doc, similar_stops(doc, stop), state)
    if stop.check and chance.random() < 0.6:
        other = (
            checking.continue_sentence
            if stop.check.kind is CheckKind.SENTENCE
            else checking.choose_alternative
        )
        return chance.choice([checking.confirm_as_shown, other])(doc, stop)
    if stop.suggestion.is_mark and chance.random() < 0.5:
        return review.choose(doc, stop, chance.choice(list(CHOICES)))
    return review.decide(doc, stop, state)


def some_regrouping(chance, doc):
    """A change to where turns begin and end."""
    start, end = map(doc.source_position, some_range(chance, doc))
    doubts = [stop for stop in check_stops(doc) if is_speaker_check(stop)]
    match chance.randrange(6):
        case 5 if doubts:
            return settle_speaker_check(doc, chance.choice(doubts), chance.choice(["Ann", "Bo"]))
        case 0:
            return turns.join_turns(doc, start[0])
        case 1:
            return speakers.assign_phrase_to_speaker(doc, start, end, "Bo")
        case 2:
            return turns.auto_merge(doc)
    return turns.split_turn(doc, start)


def some_change(chance, doc):
    start, end = some_range(chance, doc)
    match chance.randrange(10):
        case 0 | 1:
            return some_regrouping(chance, doc)
        case 2 | 3:
            return some_decision(chance, doc)
        case 4:
            return comments.add_comment(doc, doc.source_position(start), doc.source_position(end), "check")
        case 5:
            return replace_matches(doc, some_matches(chance, doc), chance.choice(TYPED))
        case 6:
            doc.features = some_features(chance)
            return Change("Switch", ())
    return edit(doc, start, end, chance.choice(TYPED))


def _with_a_colleagues_changes(doc, chance):
    sent, theirs, splits = words_of(doc.turns, doc.features), [], 0
    for word in sent:
        what = chance.choice(["delete", "reword", "insert", "split", *["keep"] * 9])
        splits += what == "split"
        word = word._replace(turn=word.turn + splits)
        theirs += {
            "delete": [],
            "reword": [word._replace(text="new")],
            "insert": [word._replace(text="two"), word._replace(gap=" ")],
            "split": [word._replace(gap="\n")],
        }.get(what, [word])
    comparison = Comparison(
        doc.turns, doc.features, Version(sent), Version(theirs), PseudonymMap((), {}), "Dana"
    )
    return Document(merge(doc.transcript, comparison).transcript, doc.features)


def used_document(seed):
    """A document that has been worked on a little, or not at all."""
    doc, chance = some_document(seed)
    if seed % 4 == 1:
        doc = _with_a_colleagues_changes(doc, chance)
    for _ in range(chance.choice([0, 1, 4])):
        doc.apply(some_change(chance, doc))
    return doc, chance
