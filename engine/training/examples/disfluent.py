"""Passages whose fillers, abandoned words and crutches are labelled: from corpora, or made up."""

import random
import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import regex

from engine.formats.corpora import ABANDONED, CRUTCH, FILLER, UNSURE, CorpusTurn, read_documents
from engine.text.alignment import align
from engine.text.records import ENGLISH
from engine.training.held_out import is_held_out, training_documents

Documents = Iterable[list[CorpusTurn]]

MIX = {
    "ami": 26,
    "rev16": 26,
    "earnings22": 8,
    "disfl-qa": 2,
    "meant": 6,
    "changelog": 17,
    "crd3": 5,
    "whitehouse": 7,
    "wikipedia": 3,
}
TRAINING_CALLS = 2
"""How many calls of `earnings22-pairs` are for training and tuning. The benchmark reports the others."""
_TALKS = ("crd3", "uk-inquiry", "whitehouse")
_MADE_UP_WORDS = 400_000
_FILLERS = ("uh,", "um,", "uh", "um", "er,", "erm")
_ASIDES = (*_FILLERS, "you know,", "I mean,", "like,")
_STARTERS = frozenset(
    "a and but he i i'm if in it it's my of she that that's the there they this to we what you".split()
)
_LEAD_INS = frozenset("and anyway but now so then well".split())
_HEDGES = ("sort of", "kind of", "sorta", "kinda")
_BEFORE_HEDGE = frozenset(
    "am and are be been but can could hes i im is its ive just shes thats they theyre to was we were weve "
    "will would you youre".split()
)
"""After these words "sort of" only hedges. After "what", "this" or an adjective it names a type."""
_KIND_PEOPLE = (["you"], ["him"], ["her"], ["them"])
_BEFORE_MEANT = ("as", "did", "do", "don't", "let")
"""After these words "you know" is meant."""
_RARELY_MEANT = re.compile(
    rf"\b(?i:{'|'.join(_BEFORE_MEANT)}) you know\b|I mean (?:it|th\w+)[.,]"
    r"|I mean (?:what|by|to)\b|hat I mean |kind of (?:you|him|her|them)[ .,]"
)
_MEANT = re.compile(rf"[Yy]ou know \w|{_RARELY_MEANT.pattern}")


def disfluent_sources(corpora: Path) -> dict[str, Documents]:
    """Those of `MIX` that the folder can supply."""
    folder, sources = corpora / "disfluency", dict[str, Documents]()
    if (path := folder / "ami-train.jsonl.xz").exists():
        sources["ami"] = (
            list(map(_with_unsure_crutches, document))
            for number, document in enumerate(read_documents(path))
            if not is_held_out(number)
        )
    if (path := folder / "disfl-qa.jsonl.xz").exists():
        sources["disfl-qa"] = _corrections(read_documents(path))
    if (path := folder / "rev16-clean.jsonl.xz").exists() and (corpora / "train" / "rev16.jsonl.xz").exists():
        pairs = zip(read_documents(corpora / "train" / "rev16.jsonl.xz"), read_documents(path), strict=False)
        sources["rev16"] = (
            _by_clean_copy(*pair) for number, pair in enumerate(pairs) if not is_held_out(number)
        )
    if (path := folder / "earnings22-pairs.jsonl.xz").exists():
        calls = map(_by_clean_copy, read_documents(path), read_documents(path, "clean"))
        sources["earnings22"] = islice(calls, TRAINING_CALLS)
    for name in ("changelog", "crd3", "whitehouse", "wikipedia"):
        if sources and (corpora / "train" / f"{name}.jsonl.xz").exists():
            sources[name] = _stumbling(
                training_documents(corpora, name, most_words=_MADE_UP_WORDS), name == "wikipedia"
            )
    talks = [name for name in _TALKS if (corpora / "train" / f"{name}.jsonl.xz").exists()]
    if sources and talks:
        sources["meant"] = (
            _meant_phrases(document) for name in talks for document in training_documents(corpora, name)
        )
    return sources


def _key(chunk: str) -> str:
    return chunk.lower() if chunk.isalnum() else regex.sub(r"\W", "", chunk.lower())


def _labelled(passage: CorpusTurn, removed: Iterable[bool], left_out: Container[int] = ()) -> CorpusTurn:
    """`left_out` has the places of the words that a clean copy lacks."""
    chunks = passage.text.split()
    keys = list(map(_key, chunks))
    labels = [
        [FILLER] if ENGLISH.is_filler(key) else [ABANDONED] * goes
        for key, goes in zip(keys, removed, strict=True)
    ]
    for phrase in ENGLISH.crutches_in(keys):
        if _is_aside(chunks, keys, phrase) or all(index in left_out for index in phrase):
            labels[phrase.start : phrase.stop] = [[CRUTCH]] * len(phrase)
    return replace(passage, labels=labels)


def _is_aside(chunks: list[str], keys: list[str], phrase: range) -> bool:
    """Whether the text itself shows the phrase to be a crutch. Many a clean copy lets one stand."""
    first, last = phrase[0], phrase[-1]
    follows_mark = not first or not chunks[first - 1][-1].isalnum()
    if " ".join(keys[first : last + 1]) in _HEDGES:
        goes_on = chunks[last][-1] not in ".?!" and keys[last + 1 : last + 2] not in _KIND_PEOPLE
        return goes_on and (follows_mark or keys[first - 1] in _BEFORE_HEDGE)
    return not chunks[last][-1].isalnum() and (follows_mark or keys[first - 1] in _LEAD_INS)


def _with_unsure_crutches(passage: CorpusTurn) -> CorpusTurn:
    """AMI has no label for crutches, and seldom sets them off with commas."""
    labels = list(passage.labels or ())
    for phrase in ENGLISH.crutches_in(list(map(_key, passage.text.split()))):
        for index in phrase if labels else ():
            labels[index] = [*labels[index], UNSURE]
    return replace(passage, labels=labels)


def _meant_phrases(document: list[CorpusTurn]) -> list[CorpusTurn]:
    """The sentences with a phrase that is meant, as in "I mean it". Any other source has too few of them."""
    passages = (passage for passage in document if _MEANT.search(passage.text))
    sentences = (part for passage in passages for part in regex.split(r"(?<=[.?!]) ", passage.text))
    return [
        _labelled(CorpusTurn(sentence), [False] * len(sentence.split()))
        for sentence in sentences
        if _MEANT.search(sentence) and len(sentence) < 140
        for _ in range(4 if _RARELY_MEANT.search(sentence) else 1)
    ]


def _left_out(spoken: list[str], clean: list[str]) -> Iterator[range]:
    """The stretches of `spoken` that `clean` lacks. Of two copies of a word, the first is the one to go."""
    for own, other, _ in align(spoken, clean):
        if not other:
            start, end = own.start, own.stop
            while start and spoken[start - 1] == spoken[end - 1]:
                start, end = start - 1, end - 1
            yield range(start, end)


def _corrections(documents: Documents) -> Iterator[list[CorpusTurn]]:
    """Questions that one cut makes fluent."""
    for (passage,) in documents:
        spoken, clean = (
            [_key(chunk) for chunk in text.split()] for text in (passage.text, passage.fluent or "")
        )
        cuts = list(_left_out(spoken, clean))
        if len(cuts) == 1 and len(cuts[0]) == len(spoken) - len(clean):
            yield [_labelled(passage, (index in cuts[0] for index in range(len(spoken))))]


def _by_clean_copy(verbatim: list[CorpusTurn], clean: list[CorpusTurn]) -> list[CorpusTurn]:
    """A clean copy also drops "so" and "yeah". Only crutches count, and what was broken off or said again."""
    chunks = [chunk for passage in verbatim for chunk in passage.text.split()]
    spoken = list(map(_key, chunks))
    in_crutch = {index for phrase in ENGLISH.crutches_in(spoken) for index in phrase}
    left_out, removed = set[int](), set[int]()
    for cut in _left_out(spoken, [_key(chunk) for passage in clean for chunk in passage.text.split()]):
        if len(cut) > 12:
            continue
        left_out.update(cut)
        said = [index for index in cut if not ENGLISH.is_filler(spoken[index]) and index not in in_crutch]
        if not said or all(ENGLISH.is_backchannel(chunks[index]) for index in said):
            continue
        again = spoken[said[0]] in spoken[cut.stop : cut.stop + 2]
        broken_off = chunks[said[-1]][-1] in ",-…" and any(spoken[index] not in _LEAD_INS for index in said)
        if again or broken_off or chunks[said[-1]].endswith("-"):
            removed.update(said)
    # Transcribers of the clean copy let many a repeat stand, and the diff misses others.
    removed.update(
        index for index in range(len(spoken) - 1) if spoken[index] == spoken[index + 1] in _STARTERS
    )
    passages, start = [], 0
    for passage in verbatim:
        places = range(start, start := start + len(passage.text.split()))
        lacking = {index - places.start for index in places if index in left_out}
        passages.append(_labelled(passage, (index in removed for index in places), lacking))
    return passages


def _stumbling(documents: Documents, written: bool) -> Iterator[list[CorpusTurn]]:
    rng = random.Random(0)
    for document in documents:
        starts = [passage.text.split()[:4] for passage in document]
        rate = 0 if written else rng.choice((0, 0.01, 0.03, 0.05))
        yield [_with_stumbles(passage, rate, starts, rng) for passage in document]


def _with_stumbles(
    passage: CorpusTurn, rate: float, starts: list[list[str]], rng: random.Random
) -> CorpusTurn:
    chunks, spoken, added = passage.text.split(), list[tuple[str, bool]](), set[int]()
    for index, chunk in enumerate(chunks):
        is_starter = chunk.lower() in _STARTERS
        if rng.random() < rate * (3 if is_starter else 0.5):
            abandoned = [
                regex.sub(r"[.,?!]+$", "", word)
                for word in _abandoned(chunks[index : index + 4], starts, rng)
            ]
            abandoned[-1] += "" if abandoned[-1].endswith("-") else rng.choice(("", "", ",", ",", "-"))
            spoken += [(word, True) for word in abandoned]
            aside = rng.choice(_ASIDES) if rng.random() < 0.25 else ""
        elif rng.random() < rate:
            if spoken and spoken[-1][0][-1].isalpha() and rng.random() < 0.6:
                spoken[-1] = (spoken[-1][0] + ",", spoken[-1][1])
            aside = rng.choice((*_FILLERS, "you know,"))
        else:
            aside = ""
        if aside == "you know," and spoken and spoken[-1][0].lower() in _BEFORE_MEANT:
            aside = ""
        added.update(range(len(spoken), len(spoken) + len(aside.split())))
        spoken += [(word, False) for word in aside.split()]
        # The text's own stammers, which its transcribers left in.
        spoken.append((chunk, is_starter and chunks[index + 1 : index + 2] == [chunk]))
    made = CorpusTurn(" ".join(word for word, _ in spoken), passage.speaker)
    return _labelled(made, (goes for _, goes in spoken), added)


def _abandoned(coming: list[str], starts: list[list[str]], rng: random.Random) -> list[str]:
    """A try at the words that are coming: the same words, cut short, or going another way."""
    words = coming[: rng.choice((1, 1, 1, 1, 1, 2, 2, 2, 3, 4))]
    way = rng.random()
    if way < 0.12 and len(words[-1]) > 2:
        return [*words[:-1], words[-1][: rng.randint(1, len(words[-1]) // 2)] + "-"]
    if way < 0.4:
        alike = [
            start for start in rng.choices(starts, k=30) if start[1:] and _key(start[0]) == _key(coming[0])
        ]
        if alike:
            return [coming[0], *alike[0][1 : rng.randint(2, 3)]]
    return words * (2 if way > 0.93 else 1)
