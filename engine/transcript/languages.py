"""The language of a transcript, and of each of its turns."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine.text.identification import Excerpt, excerpt_of
from engine.text.records import ENGLISH
from engine.transcript.model import Transcript

_EN = ENGLISH.code
_MIN_TURN_LETTERS = 24
"""The fewest letters that a turn needs to be detected as a language other than English."""
_MIN_TEXT_LETTERS = 8
"""The fewest letters that a whole transcript needs to be detected as a language other than English."""
_MIN_PROBABILITY = 0.7
"""The lowest probability at which the language detector's guess for a turn is trusted."""


@dataclass(frozen=True)
class Languages:
    """A transcript's languages as ISO 639 codes. Text too short or mixed to detect counts as English."""

    turns: tuple[str, ...]
    used: tuple[str, ...]
    """The languages that occur, starting with the one that has the most text."""


def languages_of(transcript: Transcript) -> Languages:
    """Detect each turn's language, unless the user has chosen one for the whole transcript."""
    if transcript.language:
        return Languages((transcript.language,) * len(transcript.turns), (transcript.language,))
    texts = [turn.text for turn in transcript.turns]
    excerpts = [excerpt_of(text) for text in texts]
    detected = [
        item.guess if item.size >= _MIN_TURN_LETTERS and item.is_foreign else None for item in excerpts
    ]
    if not any(detected):
        # Turns that are each too short for detection may be long enough when joined.
        whole = excerpt_of("\n".join(texts))
        if whole.size < _MIN_TEXT_LETTERS or not whole.is_foreign:
            return Languages((_EN,) * len(texts), (_EN,))
        detected = [None if item.reads_as_english else whole.guess for item in excerpts]
    # The detector confuses related languages. So a non-English turn gets the transcript's main non-English
    # language, unless the detector is confident of another.
    foreign = next(iter(_most_used_first(detected, texts)), _EN)
    for number, item in enumerate(excerpts):
        if detected[number]:
            is_sure = item.size >= _MIN_TURN_LETTERS and item.probability >= _MIN_PROBABILITY
            detected[number] = item.guess if is_sure else foreign
        elif item.is_english:
            detected[number] = _EN
    turns = _fill_in_undetected_languages(
        detected, excerpts, texts, [turn.speaker for turn in transcript.turns]
    )
    return Languages(turns, _most_used_first(turns, texts))


def _fill_in_undetected_languages(
    detected: Sequence[str | None],
    excerpts: Sequence[Excerpt],
    texts: Sequence[str],
    speakers: Sequence[str | None],
) -> tuple[str, ...]:
    """Returns each turn's language, choosing one for the turns in which none was detected.

    Such a turn usually gets its speaker's main language. It gets the previous turn's language instead if the
    speaker's is unknown, or if that language is not English and the speaker uses it too. Wrongly choosing
    English is the worse mistake, because real words such as the German "um" could be removed as fillers.
    """
    turns_by_speaker = defaultdict[str | None, list[int]](list)
    for number, speaker in enumerate(speakers):
        turns_by_speaker[speaker].append(number)
    languages_by_speaker, used = (
        dict[str | None, tuple[str, ...]](),
        _most_used_first(detected, texts) or (_EN,),
    )
    for speaker, numbers in turns_by_speaker.items():
        speaker_languages = _most_used_first(
            (detected[number] for number in numbers), (texts[number] for number in numbers)
        )
        # Join the speaker's undetected turns and detect them as one text, since each may be too short.
        rest = excerpt_of("\n".join(texts[number] for number in numbers if not detected[number]))
        if rest.is_english:
            speaker_languages, used = (*speaker_languages, _EN), tuple(dict.fromkeys((*used, _EN)))
        if speaker and speaker_languages:
            languages_by_speaker[speaker] = speaker_languages

    turns: list[str] = []
    for code, excerpt, speaker in zip(detected, excerpts, speakers, strict=True):
        expected = turns[-1] if turns else used[0]
        if speaker in languages_by_speaker and (
            expected == _EN or expected not in languages_by_speaker[speaker]
        ):
            expected = languages_by_speaker[speaker][0]
        turns.append(
            code
            or _likeliest_language(excerpt, expected, used, is_usual_language=speaker in languages_by_speaker)
        )
    return tuple(turns)


def _likeliest_language(
    excerpt: Excerpt, expected: str, used: Sequence[str], *, is_usual_language: bool
) -> str:
    """Chooses a language for a turn that is too short for reliable detection.

    `expected` is the default. `is_usual_language` says whether the speaker is known to use it.
    """
    if len(used) == 1 or (is_usual_language and len(excerpt.words) > 1 and excerpt.guess == expected):
        return expected
    if excerpt.reads_as_english:
        # One word is too little evidence for English: "so" and "was" are German words too.
        has_phrase = len(excerpt.words) > 1 and excerpt.guess == _EN
        return _EN if _EN in used and (used[0] == _EN or has_phrase or not is_usual_language) else expected
    if excerpt.guess in used:
        # The shorter the turn, the more evidence it takes to overrule the speaker's usual language.
        needed_odds = 1 + 16 / excerpt.size if is_usual_language else 1
        if excerpt.log_odds_against(expected) > needed_odds:
            return excerpt.guess
    return expected if is_usual_language or used[0] != _EN or excerpt.log_odds_against(_EN) > 1 else _EN


def _most_used_first(codes: Iterable[str | None], texts: Iterable[str]) -> tuple[str, ...]:
    sizes = Counter[str]()
    for code, text in zip(codes, texts, strict=True):
        if code:
            sizes[code] += len(text)
    return tuple(code for code, _ in sizes.most_common())
