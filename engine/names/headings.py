"""Works out from a table's headings which columns hold the real names and which the stand-ins.

Reading a table backwards would put real names into the export, so ambiguous headings give no answer.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto


class _Says(Enum):
    """What a word of a heading says about its column."""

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


# In English, German, Dutch, French, Spanish, Italian and Portuguese, without accents.
_WORDS = {
    _Says.PSEUDONYM: r"p?seudon(y|ie?)m\w*|pseudos?|alias(es)?|standins?|deck|tarn|schuil|emprunt",
    _Says.INVENTED: r"an+on\w*|fake|false|fals[oa]|faux|fi[ck]ti\w+|fittizio|fantasi\w+|invent\w+|"
    r"erfunden\w*|verzonnen|assigned|to|after|"
    r"re[em]*pla[cz]\w*|su?b?stitu\w+|sostitu\w+|ersatz|ersetz\w+|vervang\w+|"
    r"new|neue?r?|nieuwe?|nouveau|nuevo|nuovo|novo|nachher|apres|despues|dopo|depois",
    _Says.CODE: r"[ck]odes?|codigo|codice|id|identifi(er|ant|cador|cativo)|kennung|kurzel|chiffre|sigla|"
    r"label|number|nummer|numero|nr|no",
    _Says.REAL: r"real[e]?|reel|true|actual|legal|ori\w?ginal\w?|origine(le?)?|echte?r?|klar|richtiger|"
    r"wahrer|werkelijke|vrai|veritable|verdadero|vero|verdadeiro|from|find|old|before|vorher|avant|antes",
    _Says.NAME: r"name[ns]?|naam|noms?|nombres?|nom[ei]s?|nominativo|identity",
    _Says.GIVEN: r"first|given|fore|vor|voor|prenoms?|pila|primeiro|proprio",
    _Says.FAMILY: r"last|family|sur|nach|familien?|achter|famille|apellidos?|cognome|sobrenome|apelido",
    _Says.FULL: r"full|voller|vollstandiger|volledige|complet[o]?",
    _Says.PERSON: r"parti?e?cipa\w+|partecipante|interviewee?s?|respondente?s?|informante?|subject|speaker|"
    r"person[ae]?|personne|persoon|pessoa|teilnehme\w+|befragter?|deelnemer|geinterviewde|enquetee?|"
    r"entrevistad[oa]|intervistat[oa]",
    _Says.NOTHING: r"the|of|s|and|und|en|et|y|e|with|by|de[rs]?|d[uoai]?|del|della|la|van|in",
}
_PATTERNS = {says: re.compile(pattern) for says, pattern in _WORDS.items()}
_COMPOUND = re.compile(r"(?<=\w\w)(?=(?:namen?|naam)\b)")
_OF_A_NAME = frozenset({_Says.NAME, _Says.GIVEN, _Says.FAMILY})
_LONGEST_HEADING = 60


@dataclass(frozen=True)
class Columns:
    name: tuple[int, ...]
    """The column of the real name, or the columns of the given name and the family name."""
    stand_in: int
    is_sure: bool
    """Whether both headings were recognised. If only one was, the row could also be an entry."""


@dataclass(frozen=True)
class _Heading:
    index: int
    says: frozenset[_Says]
    is_known: bool
    """Whether every word of the heading was recognised."""

    @property
    def stand_in_rank(self) -> int:
        """How strongly the heading suggests stand-ins, from 0 to 3. "Pseudonym" outranks "ID"."""
        if _Says.REAL in self.says:
            return 0
        if _Says.PSEUDONYM in self.says:
            return 3
        if self.is_known or _Says.NAME in self.says:
            return 2 if _Says.INVENTED in self.says else int(_Says.CODE in self.says)
        return 0

    @property
    def is_name(self) -> bool:
        if self.stand_in_rank or _Says.PSEUDONYM in self.says:
            return False
        if self.is_known:
            return bool(self.says & (_OF_A_NAME | {_Says.REAL})) and _Says.CODE not in self.says
        return {_Says.REAL, _Says.NAME} <= self.says

    @property
    def place_in_name(self) -> int:
        """-1 for a given name, 1 for a family name, and 0 for a heading such as "Nom" that may be either."""
        return (_Says.FAMILY in self.says) - (_Says.GIVEN in self.says)


def may_be_headings(cells: Sequence[str]) -> bool:
    """Whether a row mentions names or pseudonyms, and so can't safely be taken for an entry."""
    headings = _headings(cells)
    return len(headings) > 1 and any(it.says & {_Says.NAME, _Says.PSEUDONYM} for it in headings)


def columns_of(cells: Sequence[str]) -> Columns | None:
    """Returns the columns that a heading row names, or None if it is no heading row or is ambiguous."""
    headings = _headings(cells)
    if len(headings) < 2:
        return None
    rank = max(it.stand_in_rank for it in headings)
    stand_ins = [it for it in headings if rank and it.stand_in_rank == rank]
    names = [it for it in headings if it.is_name]
    if len(stand_ins) == 1:
        others = [it for it in headings if it not in stand_ins]
        people = [it for it in others if it.is_known and _Says.PERSON in it.says and not it.stand_in_rank]
        if columns := _name_columns(names or people):
            return Columns(columns, stand_ins[0].index, is_sure=True)
        if len(others) == 1 and stand_ins[0].is_known and _Says.PSEUDONYM in stand_ins[0].says:
            return Columns((others[0].index,), stand_ins[0].index, is_sure=False)
    return _by_name_alone(*headings) if len(headings) == 2 and not stand_ins else None


def _by_name_alone(first: _Heading, second: _Heading) -> Columns | None:
    for name, other in ((first, second), (second, first)):
        if not name.is_name or _Says.REAL in other.says:
            continue
        if {_Says.REAL, _Says.NAME} <= name.says and other.place_in_name in (0, name.place_in_name):
            return Columns((name.index,), other.index, is_sure=other.is_known)
        # "Ana, NAME" may be an entry, and "Name in the report" is no real name.
        is_plain = _Says.NAME in name.says and not other.says & _OF_A_NAME
        if is_plain and (name is first or other.is_known):
            return Columns((name.index,), other.index, is_sure=other.is_known)
    return None


def _name_columns(names: Sequence[_Heading]) -> tuple[int, ...]:
    names = sorted([it for it in names if _Says.FULL in it.says] or names, key=lambda it: it.place_in_name)
    if len(names) == 1 or (len(names) == 2 and names[0].place_in_name != names[1].place_in_name):
        return tuple(it.index for it in names)
    return ()


def _headings(cells: Sequence[str]) -> list[_Heading]:
    """Classifies each cell of the row that is not empty."""
    return [_heading(index, cell) for index, cell in enumerate(cells) if cell]


def _heading(index: int, cell: str) -> _Heading:
    # "Pseudonym 3" and "[name]" are stand-ins.
    if len(cell) > _LONGEST_HEADING or re.search(r"\d|^[\[<{(]", cell):
        return _Heading(index, frozenset(), is_known=False)
    plain = "".join(it for it in unicodedata.normalize("NFD", cell.lower()) if not unicodedata.combining(it))
    words = re.findall(r"[^\W_]+", _COMPOUND.sub(" ", re.sub(r"stand.in", "standin", plain)))
    found = [next((says for says, it in _PATTERNS.items() if it.fullmatch(word)), None) for word in words]
    says = frozenset(it for it in found if it and it is not _Says.NOTHING)
    return _Heading(index, says, is_known=bool(says) and all(found))
