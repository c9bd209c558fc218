"""Recognises speaker labels without a colon: `I – text`, `[Ana] text`, `Q. text`, or a name on its own."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import pairwise

from engine.formats.readers.parts.header import reads_like_speech
from engine.formats.readers.parts.names import is_generic_speaker_label, looks_like_name, split_label
from engine.formats.readers.parts.passages import ends_full_sentence

Split = tuple[str | None, str]
"""A line split into its speaker label (or None) and the rest of its text."""

INLINE_LABEL = re.compile(r"(?<=[.?!…] )([A-Z][\w'’-]{0,20}(?: [A-Z\d][\w'’-]{0,20}){0,2}): ")
"""Matches a name and a colon that follow a sentence within a line."""

_NAME = r"([^\W\d_][^:\t]{0,39}?)"
_FORMS = tuple(
    re.compile(form)
    for form in (
        rf"{_NAME}(?:\s{{1,3}}(?:--?|[–—|>=])\s+|\.?[–—]\s*|[->)]\s+)(?=\S)",
        rf"{_NAME}(?: {{0,8}}\t|\s{{3}})\s*(?=\S)",
        rf"[\[(<{{【〔（]{_NAME}[\])>}}】〕）]\s*",
        r"((?:(?:Mr|Mrs|Ms|Dr|The|Senator)\.? )?[A-Z][A-Z\d'’ -]{0,30})\.\s+(?=\S)",
        r"((?:(?:Mr|Mrs|Ms|Dr)\.?|Senator|Chair\w*|The) [A-Z][\w'’-]{1,30})\.\s+(?=\S)",
        r"([QA])\s+(?=[^\sa-z])",
        rf"{_NAME}(?<![.,?!…;])$",
    )
)
_NOISE_OR_REPLY = re.compile(
    r"(?i)\b(?:music|applause|laugh\w*|inaudible|unclear|crosstalk|pause|silence|noise|cough\w*|sigh\w*"
    r"|right|sure|mm+|mhm|hmm+|oh|exactly|chorus|verse)\b"
)


def find_label_splitter(texts: Sequence[str]) -> Callable[[str], Split] | None:
    """Returns a function that splits the speaker label off a line, or None if the lines have no such labels.

    The pattern in `_FORMS` that matches the most lines is used, provided that its labels alternate like
    speakers.
    """
    best, most = None, 0
    filled = sum(map(bool, texts))
    for form in _FORMS:
        matches = [
            match
            for text in texts
            if (match := form.match(text, 0, 200)) and could_be_label_without_colon(match[1])
        ]
        labels = [match[1] for match in matches]
        if (
            len(labels) > most
            and alternate_like_speakers(labels, filled)
            and not all(map(_is_really_sentence_start, matches))
        ):
            counts = Counter(labels)
            # A name alone on a line must recur, because a section heading also stands alone on its line.
            names = {
                name
                for name in counts
                if counts[name] > 1 or is_generic_speaker_label(name) or form is not _FORMS[-1]
            }
            best, most = partial(_split_off_label, form, names), len(labels)
    return best


def _split_off_label(form: re.Pattern[str], names: Collection[str], text: str) -> Split:
    match = form.match(text, 0, 200)
    return (match[1], text[match.end() :]) if match and match[1] in names else (None, text)


def _is_really_sentence_start(label: re.Match[str]) -> bool:
    """Whether the supposed label is really the start of a sentence, as in "Rome – as ever – was hot." """
    name, rest = label[1], label.string[label.end() :]
    is_word = not name.isupper() and not is_generic_speaker_label(name)
    return (
        is_word
        and label[0].rstrip().endswith(("-", "–", "—"))
        and rest[:1].islower()
        and ends_full_sentence(rest)
    )


def could_be_label_without_colon(label: str) -> bool:
    """Whether a label without a colon could be a name, and is not a noise ("Music") or an answer ("OK")."""
    if len(label) < 3 and label.isupper():
        return label != "OK"
    return looks_like_name(label) and not reads_like_speech(label) and not _NOISE_OR_REPLY.search(label)


def alternate_like_speakers(labels: Sequence[str], lines: int) -> bool:
    """Whether the labels recur and alternate as speakers do. `lines` is the number of lines searched."""
    counts = Counter(labels)
    recurring = sum(count for count in counts.values() if count > 1)
    changes = sum(one != other for one, other in pairwise(labels))
    if len(counts) < 2 or 3 * changes < len(labels) or 25 * len(labels) < lines:
        return False
    return all(map(is_generic_speaker_label, counts)) or (changes > 1 and 2 * recurring >= len(labels))


def splitter_for_chosen_labels(names: Collection[str]) -> Callable[[str], Split]:
    """Returns a function that splits any of `names` off the start of a line, whatever separator follows."""
    ending = r"(?:[\])>}*_]*+\s*+[-:：–—.,|>=;/~\\]++\**|[\])>}*_]++|\s|$)"
    form = re.compile(rf"[-\[(<{{*_@#>• ]{{0,4}}?({_pattern_for_any_name(names)}){ending}\s*")
    return lambda text: (match[1], text[match.end() :]) if (match := form.match(text)) else (None, text)


def split_lines_at_inline_labels(lines: Sequence[str], chosen: Collection[str]) -> list[str]:
    """Splits lines that hold several turns, such as "Ana: Why? Ben: Fog. Ana: Oh.", before each label.

    If the user has `chosen` no labels, those that recur and stand mostly in mid-line are used.
    """
    names = set(chosen)
    if not names:
        inline = Counter(label for line in lines if ":" in line for label in INLINE_LABEL.findall(line))
        opening = Counter(split_label(line)[0] for line in lines) if inline else Counter()
        names = {
            name
            for name, count in inline.most_common(20)
            if count + opening[name] > 1 and could_be_label_without_colon(name)
        }
        labelled = sum(opening[name] for name in names)
        if len(names) < 2 or not 0 < labelled < sum(inline[name] for name in names):
            return list(lines)
    before_label = re.compile(
        rf"(?<=[^\d\s\]):])\s(?=\s?(?:\[[\d:.]{{4,12}}\] )?(?:{_pattern_for_any_name(names)}): )"
    )
    return [part.strip(" ") for line in lines for part in before_label.split(line)]


def _pattern_for_any_name(names: Collection[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
