"""Works out from a table's headings which columns hold the real names and which the pseudonyms.

Swapping the two would put real names into the export, so ambiguous headings are rejected.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto


class _Meaning(Enum):
    """What a word in a column heading says about the column."""

    PSEUDONYM = auto()
    INVENTED = auto()
    CODE = auto()
    REAL = auto()
    NAME = auto()
    GIVEN = auto()
    FAMILY = auto()
    FULL = auto()
    PERSON = auto()
    NOTHING = auto()


# The heading words for each meaning, in English, German, Dutch, French, Spanish, Italian and Portuguese. They
# are written without accents.
_WORDS = {
    _Meaning.PSEUDONYM: r"p?seudon(y|ie?)m\w*|pseudos?|alias(es)?|standins?|deck|tarn|schuil|emprunt",
    _Meaning.INVENTED: r"an+on\w*|fake|false|fals[oa]|faux|fi[ck]ti\w+|fittizio|fantasi\w+|invent\w+|"
    r"erfunden\w*|verzonnen|assigned|to|after|"
    r"re[em]*pla[cz]\w*|su?b?stitu\w+|sostitu\w+|ersatz|ersetz\w+|vervang\w+|"
    r"new|neue?r?|nieuwe?|nouveau|nuevo|nuovo|novo|nachher|apres|despues|dopo|depois",
    _Meaning.CODE: r"[ck]odes?|codigo|codice|id|identifi(er|ant|cador|cativo)|kennung|kurzel|chiffre|sigla|"
    r"label|number|nummer|numero|nr|no",
    _Meaning.REAL: r"real[e]?|reel|true|actual|legal|ori\w?ginal\w?|origine(le?)?|echte?r?|klar|"
    r"richtiger|wahrer|werkelijke|vrai|veritable|verdadero|vero|verdadeiro|"
    r"from|find|old|before|vorher|avant|antes",
    _Meaning.NAME: r"name[ns]?|naam|noms?|nombres?|nom[ei]s?|nominativo|identity",
    _Meaning.GIVEN: r"first|given|fore|vor|voor|prenoms?|pila|primeiro|proprio",
    _Meaning.FAMILY: r"last|family|sur|nach|familien?|achter|famille|apellidos?|cognome|sobrenome|apelido",
    _Meaning.FULL: r"full|voller|vollstandiger|volledige|complet[o]?",
    _Meaning.PERSON: r"parti?e?cipa\w+|partecipante|interviewee?s?|respondente?s?|informante?|subject|"
    r"speaker|person[ae]?|personne|persoon|pessoa|teilnehme\w+|befragter?|deelnemer|geinterviewde|enquetee?|"
    r"entrevistad[oa]|intervistat[oa]",
    _Meaning.NOTHING: r"the|of|s|and|und|en|et|y|e|with|by|de[rs]?|d[uoai]?|del|della|la|van|in",
}
_PATTERNS = {meaning: re.compile(pattern) for meaning, pattern in _WORDS.items()}
_COMPOUND = re.compile(r"(?<=\w\w)(?=(?:namen?|naam)\b)")
_NICKNAME_HEADING = re.compile(
    r"\b(nick ?names?|known as|goes by|a\.?k\.?a|(other|preferred|maiden|former|short) names?|spellings?|"
    r"variants?|(spitz|ruf|kose|geburts)namen?|(bij|roep)na(am|men)|surnoms?|apodos?|soprannom[ei]|alcunhas?)\b",
    re.IGNORECASE,
)
_NAME_MEANINGS = frozenset({_Meaning.NAME, _Meaning.GIVEN, _Meaning.FAMILY})
_LONGEST_HEADING = 60


@dataclass(frozen=True)
class Columns:
    name: tuple[int, ...]
    """The index of the real name's column, or the indices of the given name's and the family name's."""
    pseudonym: int
    is_sure: bool
    """Whether both headings were recognised. If not, the supposed heading row may really be data."""


@dataclass(frozen=True)
class _Heading:
    index: int
    meanings: frozenset[_Meaning]
    is_known: bool
    """Whether every word of the heading was recognised."""

    @property
    def pseudonym_rank(self) -> int:
        """How strongly the heading suggests pseudonyms, from 0 to 3. "Pseudonym" outranks "ID"."""
        if _Meaning.REAL in self.meanings:
            return 0
        if _Meaning.PSEUDONYM in self.meanings:
            return 3
        if self.is_known or _Meaning.NAME in self.meanings:
            return 2 if _Meaning.INVENTED in self.meanings else int(_Meaning.CODE in self.meanings)
        return 0

    @property
    def means_real_name(self) -> bool:
        if self.pseudonym_rank or _Meaning.PSEUDONYM in self.meanings:
            return False
        if self.is_known:
            return (
                bool(self.meanings & (_NAME_MEANINGS | {_Meaning.REAL}))
                and _Meaning.CODE not in self.meanings
            )
        return {_Meaning.REAL, _Meaning.NAME} <= self.meanings

    @property
    def position_in_full_name(self) -> int:
        """-1 if the column has given names, 1 if it has family names, and 0 for just "Name"."""
        return (_Meaning.FAMILY in self.meanings) - (_Meaning.GIVEN in self.meanings)


def may_be_headings(cells: Sequence[str]) -> bool:
    """Whether the row has words like "name" or "pseudonym", and so may be headings instead of data."""
    headings = _classify_headings(cells)
    return len(headings) > 1 and any(it.meanings & {_Meaning.NAME, _Meaning.PSEUDONYM} for it in headings)


def nickname_columns(cells: Sequence[str], columns: Columns) -> tuple[int, ...]:
    """Returns the indices of the columns with headings such as "Nickname" or "Also known as"."""
    used = {*columns.name, columns.pseudonym}
    return tuple(
        index for index, cell in enumerate(cells) if index not in used and _NICKNAME_HEADING.search(cell)
    )


def columns_from_heading_row(cells: Sequence[str]) -> Columns | None:
    """Returns the name and pseudonym columns, or None if the row isn't headings or is ambiguous."""
    headings = _classify_headings(cells)
    if len(headings) < 2:
        return None
    rank = max(it.pseudonym_rank for it in headings)
    pseudonyms = [it for it in headings if rank and it.pseudonym_rank == rank]
    names = [it for it in headings if it.means_real_name]
    if len(pseudonyms) == 1:
        others = [it for it in headings if it not in pseudonyms]
        people = [
            it for it in others if it.is_known and _Meaning.PERSON in it.meanings and not it.pseudonym_rank
        ]
        if columns := _choose_name_columns(names or people):
            return Columns(columns, pseudonyms[0].index, is_sure=True)
        if len(others) == 1 and pseudonyms[0].is_known and _Meaning.PSEUDONYM in pseudonyms[0].meanings:
            return Columns((others[0].index,), pseudonyms[0].index, is_sure=False)
    return _columns_from_name_heading(*headings) if len(headings) == 2 and not pseudonyms else None


def _columns_from_name_heading(first: _Heading, second: _Heading) -> Columns | None:
    """Returns the columns of a two-column table in which only the real names' heading is recognised."""
    for name, other in ((first, second), (second, first)):
        if not name.means_real_name or _Meaning.REAL in other.meanings:
            continue
        if {_Meaning.REAL, _Meaning.NAME} <= name.meanings and other.position_in_full_name in (
            0,
            name.position_in_full_name,
        ):
            return Columns((name.index,), other.index, is_sure=other.is_known)
        # A plain "Name" heading must come first or be paired with a known heading, because "Ana, NAME" may be
        # data. The other heading must not mention names too, as "Name in the report" does.
        is_plain = _Meaning.NAME in name.meanings and not other.meanings & _NAME_MEANINGS
        if is_plain and (name is first or other.is_known):
            return Columns((name.index,), other.index, is_sure=other.is_known)
    return None


def _choose_name_columns(names: Sequence[_Heading]) -> tuple[int, ...]:
    """Returns the index of the one name column, or of a given name's and a family name's. () if unclear."""
    full_names = [it for it in names if _Meaning.FULL in it.meanings]
    names = sorted(full_names or names, key=lambda it: it.position_in_full_name)
    if len(names) == 1 or (
        len(names) == 2 and names[0].position_in_full_name != names[1].position_in_full_name
    ):
        return tuple(it.index for it in names)
    return ()


def _classify_headings(cells: Sequence[str]) -> list[_Heading]:
    """Classifies each cell of the row that is not empty."""
    return [_classify_heading(index, cell) for index, cell in enumerate(cells) if cell]


def _classify_heading(index: int, cell: str) -> _Heading:
    # Cells such as "Pseudonym 3" and "[name]" are pseudonyms themselves, not headings.
    if len(cell) > _LONGEST_HEADING or re.search(r"\d|^[\[<{(]", cell):
        return _Heading(index, frozenset(), is_known=False)
    plain = "".join(it for it in unicodedata.normalize("NFD", cell.lower()) if not unicodedata.combining(it))
    words = re.findall(r"[^\W_]+", _COMPOUND.sub(" ", re.sub(r"stand.in", "standin", plain)))
    found = [
        next((meaning for meaning, it in _PATTERNS.items() if it.fullmatch(word)), None) for word in words
    ]
    meanings = frozenset(it for it in found if it and it is not _Meaning.NOTHING)
    return _Heading(index, meanings, is_known=bool(meanings) and all(found))
