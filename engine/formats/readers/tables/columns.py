"""Works out what each column of a table holds (speech, speaker, times) from its cells and its heading."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, zip_longest

from engine.formats.readers.parts.clock import LOOSE_CLOCK, number_to_seconds, parse_time_span
from engine.formats.readers.parts.header import reads_like_speech
from engine.formats.readers.parts.names import could_be_name, is_generic_speaker_label, looks_like_name
from engine.formats.readers.parts.outcome import Column, Role
from engine.formats.readers.parts.passages import ends_full_sentence
from engine.formats.readers.prose.stamps import standardise_stamps

Row = Sequence[str]

WIDTH_LIMIT = 100
"""The most columns that are read. Any further columns are ignored."""

_SAMPLE_ROWS = 200
_TIMES = re.compile(rf"[\[(]?{LOOSE_CLOCK}(?:\s*(?:-->|[-–—])\s*{LOOSE_CLOCK})?[\])]?")
_NUMERAL = re.compile(r"\d{1,12}(?:[.,]\d{0,20})?(?:[eE][-+]?\d\d?)?s?")
_NO_VALUE = re.compile(r"(?i)nan|n/?a|null|none|inf(?:inity)?|#\w+[!?]?|#N/A|[-–?]+")

_HEADINGS = {
    Role.START: r"time ?(?:span|stamp|code)?s?|(?:start|begin)s?(?: ?time)?|time ?(?:code)? (?:in|start)"
    r"|from|in|onset|tmin|zeit(?:marke|stempel)?|beginn|anfang|temps|début|tiempo|in[ií][cz]io|tempo|tijd"
    r"|czas|tid|время|начало|时间|時間|開始|开始",
    Role.END: r"(?:end|stop)s?(?: ?time)?|time ?(?:code)? (?:out|end)|to|out|tmax|ende|fin|fim|fine|eind"
    r"|koniec|slut|конец|終了|结束",
    Role.DURATION: r"duration|dur|length|dauer|durée|duración|duração|durata|duur",
    Role.SPEAKER: r"speaker(?: ?(?:name|id|label))?|name|who|participant|person|character|spk|voice"
    r"|sprecher(?:in)?|locuteur|intervenant|hablante|orador|falante|parlante|spreker|mówca|talare"
    r"|говорящий|спикер|说话人|話者",
    Role.SPEECH: r"content|text|speech|transcript(?:ion)?|utterance|dialog(?:ue)?|inhalt|transkript"
    r"|äußerung|texte|contenu|texto|contenido|testo|tekst|treść|текст|内容|発言",
    Role.SKIP: r"#|no|nr|number|turn|id|index|(?:code|theme|topic|comment|note|memo|tag|section)s?"
    r"|translation|file(?: ?name)?|date|language|confidence|sentiment|emotion|category",
}
_UNIT = re.compile(r"\(.*|\b(?:ms|msec|s|secs?|seconds|milliseconds)$| - .*")


@dataclass(frozen=True)
class TableLayout:
    columns: tuple[Column, ...]
    rows: Sequence[Row]
    """The rows below the heading row."""
    above: Sequence[Row]
    """Any rows above the heading row, such as a title."""
    is_sure: bool
    """Whether the table is certainly a transcript, and not some other table."""
    skipped: tuple[str, ...]
    """The names of the text columns that are not imported."""


@dataclass(frozen=True)
class _ColumnSample:
    """The first cells of a column, which are used to guess what the column holds."""

    at: int
    """The column's index."""
    heading: Role | None
    cells: list[str]
    """The cells that are not empty."""
    times: dict[int, float]
    """The numeric value of each cell that holds a time or a number, keyed by row index."""
    is_clock: bool
    is_numeric: bool

    @property
    def is_text(self) -> bool:
        return bool(self.cells) and not self.is_clock and not self.is_numeric


def infer_layout(rows: Sequence[Row], chosen: Sequence[Role] = (), *, is_headed: bool = False) -> TableLayout:
    """Finds a table's heading row and the role of each column. The table must have a non-empty cell.

    If the user has `chosen` roles, they replace the guessed ones.
    """
    rows = [row for row in rows if any(row)]
    headed = next((at for at, row in enumerate(rows[:10]) if are_headings(row)), None)
    several = next((at for at, row in enumerate(rows[:10]) if sum(map(bool, row)) > 1), 0)
    top = several if headed is None else headed
    first, below = rows[top], rows[top + 1 : top + _SAMPLE_ROWS]
    width = len(first) if headed is not None else Counter(map(len, [first, *below])).most_common(1)[0][0]
    below = [row for row in below if 2 * len(row) > width]
    has_headings = (
        is_headed or headed is not None or _looks_like_heading_row(first, _sample_columns((), below, width))
    )
    samples = _sample_columns(
        first if has_headings else (), below if has_headings else [first, *below], width
    )
    roles = _guess_column_roles(samples, len(below) + (not has_headings))
    is_sure = bool(chosen) or (
        Role.SPEECH in roles.values() and (headed is not None or _roles_are_certain(samples, roles))
    )
    if chosen:
        roles = dict(enumerate(chosen))
    names = [(has_headings and first[s.at : s.at + 1]) or s.cells[:1] or [""] for s in samples]
    columns = tuple(
        Column(name[0] or f"column {at + 1}", roles.get(at, Role.SKIP)) for at, name in enumerate(names)
    )
    used = [sample.cells for sample in samples if roles.get(sample.at, Role.SKIP) is not Role.SKIP]
    skipped = tuple(columns[s.at].name for s in samples if s.is_text and s.cells not in used)
    if not has_headings:
        return TableLayout(columns, rows, (), is_sure, skipped)
    return TableLayout(columns, [row for row in rows[top:] if row != first], rows[:top], is_sure, skipped)


def are_headings(row: Row) -> bool:
    """Whether the row consists of known column headings, including one for the speech."""
    roles = [role_for_heading(cell) for cell in row[:WIDTH_LIMIT] if cell]
    return Role.SPEECH in roles and (len(row) == 1 or len(set(roles) - {None}) > 1)


def parse_numeral(cell: str) -> float | None:
    return number_to_seconds(cell.replace(",", ".").removesuffix("s"))


def _sample_columns(headings: Row, rows: Sequence[Row], width: int) -> list[_ColumnSample]:
    samples = []
    for at, heading in zip_longest(range(min(width, WIDTH_LIMIT)), headings[: min(width, WIDTH_LIMIT)]):
        cells = [row[at] for row in rows if at < len(row) and row[at]]
        valued = {n: row[at][:50] for n, row in enumerate(rows) if row[at:] and not _is_blank(row[at])}
        spelled = dict(zip(valued, standardise_stamps(list(valued.values())), strict=True))
        clocks = {
            n: parse_time_span(cell, LOOSE_CLOCK)[0] or 0
            for n, cell in spelled.items()
            if _TIMES.fullmatch(cell)
        }
        numbers = {n: parse_numeral(cell) or 0 for n, cell in valued.items() if _NUMERAL.fullmatch(cell)}
        is_clock, is_numeric = (len(found) > 0.6 * len(valued) for found in (clocks, numbers))
        times = clocks if is_clock else numbers
        samples.append(_ColumnSample(at, role_for_heading(heading or ""), cells, times, is_clock, is_numeric))
    return samples


def _is_blank(cell: str) -> bool:
    return not cell or bool(_NO_VALUE.fullmatch(cell))


def _looks_like_heading_row(row: Row, below: Sequence[_ColumnSample]) -> bool:
    """Whether the first row looks like unrecognised headings: short cells, unlike those below them."""
    pairs = [(cell, sample) for cell, sample in zip(row, below, strict=False) if cell and sample.cells]
    if len(pairs) < 2 or any(len(cell) > 60 or cell in sample.cells for cell, sample in pairs):
        return False
    if timed := [cell for cell, sample in pairs if not sample.is_text]:
        return not any(cell.lstrip("[(#")[:1].isdigit() for cell in timed)
    if any(len(cell.split()) > 4 or ends_full_sentence(cell) for cell, _ in pairs):
        return False
    if any(
        role_for_heading(cell) in (Role.SPEAKER, Role.SPEECH) and not is_generic_speaker_label(cell)
        for cell, _ in pairs
    ):
        return True
    recurs = any(len(set(sample.cells)) < len(sample.cells) for _, sample in pairs)
    named = role_for_heading(pairs[0][0]) is Role.SPEAKER
    return named or (
        recurs and not any(reads_like_speech(cell) or is_generic_speaker_label(cell) for cell, _ in pairs)
    )


def _guess_column_roles(samples: Sequence[_ColumnSample], rows: int) -> dict[int, Role]:
    roles: dict[int, Role] = {}
    has_unheaded_text = any(sample.is_text and sample.heading is None for sample in samples)
    candidates = (
        s for s in samples if s.heading is Role.SPEECH or (s.is_text and s.heading is not Role.SPEAKER)
    )
    speech = max(
        candidates, key=lambda sample: _rank_as_speech_column(sample, has_unheaded_text), default=None
    )
    if speech is None:
        return roles
    roles[speech.at] = Role.SPEECH
    others = [sample for sample in samples if sample is not speech]
    roles |= _guess_time_columns(others)
    named = [s for s in others if s.at not in roles and (s.heading is Role.SPEAKER or _holds_names(s, rows))]
    if speaker := max(named, key=lambda sample: _rank_as_speaker_column(sample, speech), default=None):
        roles[speaker.at] = Role.SPEAKER
    return roles


def _rank_as_speech_column(sample: _ColumnSample, has_other_text_column: bool) -> tuple[bool, bool, int]:
    """Returns a sort key: the column with the highest key is taken for the speech.

    A heading such as "Utterance" is ignored if the column holds only numbers or one repeated value, and
    another column could be the speech.
    """
    holds_ids = (
        has_other_text_column and len(sample.cells) > 2 and (sample.is_numeric or len(set(sample.cells)) == 1)
    )
    return (
        sample.heading is Role.SPEECH and not holds_ids,
        sample.heading is None,
        len("".join({*sample.cells})),
    )


def _holds_names(sample: _ColumnSample, rows: int) -> bool:
    if sample.heading is not None or not sample.is_text or 3 * len(sample.cells) < rows:
        return False
    names = {cell.removesuffix(":") for cell in sample.cells}
    recur = len(names) < len(sample.cells)
    fit = [
        name for name in names if looks_like_name(name) or (recur and could_be_name(name) and len(name) < 25)
    ]
    return len(fit) >= 0.9 * len(names) and (len(sample.cells) < 12 or 2 * len(names) <= len(sample.cells))


def _rank_as_speaker_column(
    sample: _ColumnSample, speech: _ColumnSample
) -> tuple[bool, bool, bool, bool, int, int]:
    """Returns a sort key: the column with the highest key is taken for the speakers.

    Speakers change often from row to row, whereas a file name or a topic stays the same for many rows.
    """
    changes = sum(one != other for one, other in pairwise(sample.cells))
    headed = sample.heading is Role.SPEAKER
    return headed and changes > 0, changes > 0, sample.is_text, sample.at < speech.at, changes, sample.at


def _guess_time_columns(samples: Sequence[_ColumnSample]) -> dict[int, Role]:
    """Returns the roles of the time columns, by column index.

    Without known headings, the first column of clock times or rising numbers is the start. The column after
    it is the end or, if its values are smaller, the duration.
    """
    timed = [s for s in samples if not s.is_text and s.heading not in (Role.SKIP, Role.SPEAKER)]
    roles: dict[Role, _ColumnSample] = {}
    for sample in sorted(timed, key=lambda sample: not sample.is_clock):
        start = roles.get(Role.START)
        if sample.heading in (Role.START, Role.END, Role.DURATION):
            roles.setdefault(sample.heading, sample)
        elif start is None and (sample.is_clock or _rises_like_times(sample, timed)):
            roles[Role.START] = sample
        elif start and sample.cells and sample.is_clock == start.is_clock and sample.at == start.at + 1:
            if all(end >= start.times.get(row, 0) for row, end in sample.times.items()):
                roles.setdefault(Role.END, sample)
            elif start.heading is None and len(sample.times) > 2 and _mostly_rises(sample):
                roles |= {Role.START: sample, Role.END: start}
            elif sample.is_clock:
                roles.setdefault(Role.DURATION, sample)
    if Role.END in roles:
        roles.pop(Role.DURATION, None)
    return {sample.at: role for role, sample in roles.items()}


def _rises_like_times(sample: _ColumnSample, timed: Sequence[_ColumnSample]) -> bool:
    """Whether a numeric column holds start times.

    Rising whole numbers may be mere row numbers, so they count only if a column of end times follows.
    """
    if not _mostly_rises(sample) or any(other.heading is Role.START for other in timed):
        return False
    values = sample.times.values()
    has_ends = any(other.at == sample.at + 1 and other.cells for other in timed)
    return (has_ends and max(values) - min(values) >= len(values)) or any(value % 1 for value in values)


def _mostly_rises(sample: _ColumnSample) -> bool:
    """Whether the column's values mostly increase. A few decreases are allowed, because speakers overlap."""
    steps = [after - before for before, after in pairwise(sample.times.values())]
    return 10 * sum(step < 0 for step in steps) < len(steps) and max(steps) > 0


def _roles_are_certain(samples: Sequence[_ColumnSample], roles: dict[int, Role]) -> bool:
    """Whether the columns' contents show that the table is a transcript, even without known headings."""
    by_role = {role: samples[at] for at, role in roles.items()}
    speech = by_role[Role.SPEECH].cells
    # A column with only a few distinct single words holds category codes, not speech.
    if len(speech) >= 10 and len(set(speech)) < 4 and " " not in "".join(speech):
        return False
    if Role.START in by_role and (by_role[Role.START].is_clock or len(by_role) > 2):
        return True
    if Role.SPEAKER not in by_role:
        return False
    names = by_role[Role.SPEAKER]
    if names.heading is not Role.SPEAKER and len(set(names.cells)) < 2:
        return False
    spoken = sum(
        ends_full_sentence(cell) or reads_like_speech(cell) or len(cell.split()) > 5 for cell in speech
    )
    return (
        names.heading is Role.SPEAKER or len(set(names.cells)) < len(names.cells) or 2 * spoken > len(speech)
    )


def role_for_heading(heading: str) -> Role | None:
    return _match_heading_to_role(heading) if len(heading) < 60 else None


@lru_cache(maxsize=256)
def _match_heading_to_role(heading: str) -> Role | None:
    name = _UNIT.sub("", heading.lower().replace("_", " ")).strip(' :."*')
    return next((role for role, rule in _HEADINGS.items() if re.fullmatch(rule, name)), None)
