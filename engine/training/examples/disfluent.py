"""Training passages with labelled fillers, abandoned words and crutches, from corpora or synthesised."""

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
"""The sampling weight of each source. "meant" holds sentences that use a crutch phrase literally."""
TRAINING_CALLS = 2
"""The number of earnings calls in `earnings22-pairs` used for training. The rest are kept for testing."""
_SPEECH_SOURCES = ("crd3", "uk-inquiry", "whitehouse")
_SYNTHETIC_WORDS = 400_000
_FILLERS = ("uh,", "um,", "uh", "um", "er,", "erm")
_ASIDES = (*_FILLERS, "you know,", "I mean,", "like,")
_OFTEN_REPEATED_WORDS = frozenset(
    "a and but he i i'm if in it it's my of she that that's the there they this to we what you".split()
)
_LEAD_INS = frozenset("and anyway but now so then well".split())
_HEDGES = ("sort of", "kind of", "sorta", "kinda")
_BEFORE_HEDGE = frozenset(
    "am and are be been but can could hes i im is its ive just shes thats they theyre to was we were weve "
    "will would you youre".split()
)
"""After these words "sort of" is only a hedge. After "what", "this" or an adjective it means a type."""
_AFTER_KIND_OF = (["you"], ["him"], ["her"], ["them"])
_BEFORE_LITERAL = ("as", "did", "do", "don't", "let")
"""After these words "you know" is meant literally, and is no crutch."""
_RARELY_LITERAL = re.compile(
    rf"\b(?i:{'|'.join(_BEFORE_LITERAL)}) you know\b|I mean (?:it|th\w+)[.,]"
    r"|I mean (?:what|by|to)\b|hat I mean |kind of (?:you|him|her|them)[ .,]"
)
_LITERAL = re.compile(rf"[Yy]ou know \w|{_RARELY_LITERAL.pattern}")


def disfluent_sources(corpora: Path) -> dict[str, Documents]:
    """Returns the sources of `MIX` that the corpora folder can supply."""
    folder, sources = corpora / "disfluency", dict[str, Documents]()
    if (path := folder / "ami-train.jsonl.xz").exists():
        sources["ami"] = (
            list(map(_with_unsure_crutches, document))
            for number, document in enumerate(read_documents(path))
            if not is_held_out(number)
        )
    if (path := folder / "disfl-qa.jsonl.xz").exists():
        sources["disfl-qa"] = _label_disfl_qa_corrections(read_documents(path))
    if (path := folder / "rev16-clean.jsonl.xz").exists() and (corpora / "train" / "rev16.jsonl.xz").exists():
        pairs = zip(read_documents(corpora / "train" / "rev16.jsonl.xz"), read_documents(path), strict=False)
        sources["rev16"] = (
            _label_from_clean_copy(*pair) for number, pair in enumerate(pairs) if not is_held_out(number)
        )
    if (path := folder / "earnings22-pairs.jsonl.xz").exists():
        calls = map(_label_from_clean_copy, read_documents(path), read_documents(path, "clean"))
        sources["earnings22"] = islice(calls, TRAINING_CALLS)
    for name in ("changelog", "crd3", "whitehouse", "wikipedia"):
        if sources and (corpora / "train" / f"{name}.jsonl.xz").exists():
            sources[name] = _with_synthetic_disfluencies(
                training_documents(corpora, name, most_words=_SYNTHETIC_WORDS), name == "wikipedia"
            )
    talks = [name for name in _SPEECH_SOURCES if (corpora / "train" / f"{name}.jsonl.xz").exists()]
    if sources and talks:
        sources["meant"] = (
            _sentences_with_literal_crutches(document)
            for name in talks
            for document in training_documents(corpora, name)
        )
    return sources


def _comparison_key(chunk: str) -> str:
    return chunk.lower() if chunk.isalnum() else regex.sub(r"\W", "", chunk.lower())


def _label_disfluencies(
    passage: CorpusTurn, removed: Iterable[bool], left_out: Container[int] = ()
) -> CorpusTurn:
    """Labels a passage's fillers, abandoned words and crutches.

    `removed` flags the abandoned words, and `left_out` has the indices of the words that its edited copy
    lacks.
    """
    chunks = passage.text.split()
    keys = list(map(_comparison_key, chunks))
    labels = [
        [FILLER] if ENGLISH.is_filler(key) else [ABANDONED] if is_removed else []
        for key, is_removed in zip(keys, removed, strict=True)
    ]
    for phrase in ENGLISH.crutches_in(keys):
        if _is_clearly_a_crutch(chunks, keys, phrase) or all(index in left_out for index in phrase):
            labels[phrase.start : phrase.stop] = [[CRUTCH]] * len(phrase)
    return replace(passage, labels=labels)


def _is_clearly_a_crutch(chunks: list[str], keys: list[str], phrase: range) -> bool:
    """Whether punctuation and context show that the phrase is a crutch, even if an editor kept it."""
    first, last = phrase[0], phrase[-1]
    follows_mark = not first or not chunks[first - 1][-1].isalnum()
    if " ".join(keys[first : last + 1]) in _HEDGES:
        sentence_continues = chunks[last][-1] not in ".?!" and keys[last + 1 : last + 2] not in _AFTER_KIND_OF
        return sentence_continues and (follows_mark or keys[first - 1] in _BEFORE_HEDGE)
    return not chunks[last][-1].isalnum() and (follows_mark or keys[first - 1] in _LEAD_INS)


def _with_unsure_crutches(passage: CorpusTurn) -> CorpusTurn:
    """Labels possible crutches as `UNSURE`, since the AMI corpus doesn't say which ones are crutches."""
    labels = list(passage.labels or ())
    for phrase in ENGLISH.crutches_in(list(map(_comparison_key, passage.text.split()))):
        for index in phrase if labels else ():
            labels[index] = [*labels[index], UNSURE]
    return replace(passage, labels=labels)


def _sentences_with_literal_crutches(document: list[CorpusTurn]) -> list[CorpusTurn]:
    """Picks the sentences that use a crutch phrase literally, as in "I mean it". These are rare elsewhere."""
    passages = (passage for passage in document if _LITERAL.search(passage.text))
    sentences = (part for passage in passages for part in regex.split(r"(?<=[.?!]) ", passage.text))
    return [
        _label_disfluencies(CorpusTurn(sentence), [False] * len(sentence.split()))
        for sentence in sentences
        if _LITERAL.search(sentence) and len(sentence) < 140
        for _ in range(4 if _RARELY_LITERAL.search(sentence) else 1)
    ]


def _ranges_missing_from_clean(spoken: list[str], clean: list[str]) -> Iterator[range]:
    """Yields the ranges of `spoken` that `clean` lacks. Of a repeated word, the first counts as removed."""
    for spoken_range, clean_range, _ in align(spoken, clean):
        if not clean_range:
            start, end = spoken_range.start, spoken_range.stop
            while start and spoken[start - 1] == spoken[end - 1]:
                start, end = start - 1, end - 1
            yield range(start, end)


def _label_disfl_qa_corrections(documents: Documents) -> Iterator[list[CorpusTurn]]:
    """Yields the Disfl-QA questions that become fluent when a single span is removed, with it labelled."""
    for (passage,) in documents:
        spoken, clean = (
            [_comparison_key(chunk) for chunk in text.split()]
            for text in (passage.text, passage.fluent or "")
        )
        cuts = list(_ranges_missing_from_clean(spoken, clean))
        if len(cuts) == 1 and len(cuts[0]) == len(spoken) - len(clean):
            yield [_label_disfluencies(passage, (index in cuts[0] for index in range(len(spoken))))]


def _label_from_clean_copy(verbatim: list[CorpusTurn], clean: list[CorpusTurn]) -> list[CorpusTurn]:
    """Labels a verbatim transcript by comparing it with an edited copy.

    Editors also drop words such as "so" and "yeah", but only crutches, repeats and cut-off words are
    labelled.
    """
    chunks = [chunk for passage in verbatim for chunk in passage.text.split()]
    spoken = list(map(_comparison_key, chunks))
    in_crutch = {index for phrase in ENGLISH.crutches_in(spoken) for index in phrase}
    left_out, removed = set[int](), set[int]()
    for cut in _ranges_missing_from_clean(
        spoken, [_comparison_key(chunk) for passage in clean for chunk in passage.text.split()]
    ):
        if len(cut) > 12:
            continue
        left_out.update(cut)
        content_indices = [
            index for index in cut if not ENGLISH.is_filler(spoken[index]) and index not in in_crutch
        ]
        if not content_indices or all(ENGLISH.is_backchannel(chunks[index]) for index in content_indices):
            continue
        is_repeated = spoken[content_indices[0]] in spoken[cut.stop : cut.stop + 2]
        broken_off = chunks[content_indices[-1]][-1] in ",-…" and any(
            spoken[index] not in _LEAD_INS for index in content_indices
        )
        if is_repeated or broken_off or chunks[content_indices[-1]].endswith("-"):
            removed.update(content_indices)
    # The edited copy keeps many repeats and the diff misses others, so common repeats are always labelled.
    removed.update(
        index
        for index in range(len(spoken) - 1)
        if spoken[index] == spoken[index + 1] in _OFTEN_REPEATED_WORDS
    )
    passages, start = [], 0
    for passage in verbatim:
        places = range(start, start := start + len(passage.text.split()))
        lacking = {index - places.start for index in places if index in left_out}
        passages.append(_label_disfluencies(passage, (index in removed for index in places), lacking))
    return passages


def _with_synthetic_disfluencies(documents: Documents, is_written_text: bool) -> Iterator[list[CorpusTurn]]:
    rng = random.Random(0)
    for document in documents:
        starts = [passage.text.split()[:4] for passage in document]
        rate = 0 if is_written_text else rng.choice((0, 0.01, 0.03, 0.05))
        yield [_insert_disfluencies(passage, rate, starts, rng) for passage in document]


def _insert_disfluencies(
    passage: CorpusTurn, rate: float, starts: list[list[str]], rng: random.Random
) -> CorpusTurn:
    """Returns the passage with random false starts and fillers inserted and labelled."""
    chunks, spoken, added = passage.text.split(), list[tuple[str, bool]](), set[int]()
    for index, chunk in enumerate(chunks):
        is_starter = chunk.lower() in _OFTEN_REPEATED_WORDS
        if rng.random() < rate * (3 if is_starter else 0.5):
            abandoned = [
                regex.sub(r"[.,?!]+$", "", word)
                for word in _invent_false_start(chunks[index : index + 4], starts, rng)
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
        if aside == "you know," and spoken and spoken[-1][0].lower() in _BEFORE_LITERAL:
            aside = ""
        added.update(range(len(spoken), len(spoken) + len(aside.split())))
        spoken += [(word, False) for word in aside.split()]
        # Repeats that the original text already has are labelled too.
        spoken.append((chunk, is_starter and chunks[index + 1 : index + 2] == [chunk]))
    made = CorpusTurn(" ".join(word for word, _ in spoken), passage.speaker)
    return _label_disfluencies(made, (is_removed for _, is_removed in spoken), added)


def _invent_false_start(coming: list[str], starts: list[list[str]], rng: random.Random) -> list[str]:
    """Invents a false start for the coming words: a repeat, a cut-off word or a different continuation."""
    words = coming[: rng.choice((1, 1, 1, 1, 1, 2, 2, 2, 3, 4))]
    way = rng.random()
    if way < 0.12 and len(words[-1]) > 2:
        return [*words[:-1], words[-1][: rng.randint(1, len(words[-1]) // 2)] + "-"]
    if way < 0.4:
        alike = [
            start
            for start in rng.choices(starts, k=30)
            if start[1:] and _comparison_key(start[0]) == _comparison_key(coming[0])
        ]
        if alike:
            return [coming[0], *alike[0][1 : rng.randint(2, 3)]]
    return words * (2 if way > 0.93 else 1)
