"""The forms of English nouns and verbs, read from a table that has one noun or verb in each row."""

import lzma
from collections.abc import Iterable
from enum import StrEnum, auto
from pathlib import Path

INFLECTIONS_FILE = "inflections.tsv.xz"


class Form(StrEnum):
    SINGULAR = auto()
    PLURAL = auto()
    INFINITIVE = auto()
    THIRD_PERSON = auto()
    PAST = auto()
    PARTICIPLE = auto()
    GERUND = auto()


NOUN_FORMS = (Form.SINGULAR, Form.PLURAL)
VERB_FORMS = (Form.INFINITIVE, Form.THIRD_PERSON, Form.PAST, Form.PARTICIPLE, Form.GERUND)

Row = tuple[str, ...]
"""A noun's forms, such as ("child", "children"), or a verb's, in the order of `VERB_FORMS`."""


class Inflections:
    def __init__(self, rows: Iterable[Row]) -> None:
        """Indexes the rows by word.

        A word in several rows, such as "found", gets the first, so put common words first.
        """
        self._rows = list(rows)
        self._nouns: dict[str, Row] = {}
        self._verbs: dict[str, Row] = {}
        for row in self._rows:
            for word in row:
                self._table_of(row).setdefault(word, row)
        listed = self._nouns.keys() | self._verbs.keys()
        for row in self._rows:
            if (mistake := regularised(row)) not in listed:
                self._table_of(row).setdefault(mistake, row)

    @classmethod
    def load(cls, folder: Path) -> "Inflections":
        lines = lzma.decompress((folder / INFLECTIONS_FILE).read_bytes()).decode().splitlines()
        return cls(tuple(line.split("\t")) for line in lines)

    def save(self, folder: Path) -> None:
        text = "".join("\t".join(row) + "\n" for row in self._rows)
        (folder / INFLECTIONS_FILE).write_bytes(lzma.compress(text.encode()))

    def row(self, word: str, forms: tuple[Form, ...]) -> Row | None:
        """Returns the row of a lower-case word, as a noun for `NOUN_FORMS` or as a verb for `VERB_FORMS`."""
        return (self._nouns if forms == NOUN_FORMS else self._verbs).get(word)

    def inflect(self, word: str, form: Form) -> str | None:
        """Returns a lower-case word in the given form, or None. The past of "goes" or "goed" is "went"."""
        forms = NOUN_FORMS if form in NOUN_FORMS else VERB_FORMS
        row = self.row(word, forms)
        return row[forms.index(form)] if row else None

    def _table_of(self, row: Row) -> dict[str, Row]:
        return self._nouns if len(row) == len(NOUN_FORMS) else self._verbs


def regularised(row: Row) -> str:
    """Returns the plural or past tense by the regular rule, even if that is wrong: "childs", "goed"."""
    if len(row) == len(NOUN_FORMS):
        return row[0] + "s"
    return row[0].removesuffix("e") + "ed"
