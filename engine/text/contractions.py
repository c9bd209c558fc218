"""English contractions that have lost their apostrophe, and which of them can be nothing else."""

import regex

_NO_WORD = regex.compile(
    r"""
      (?: do | does | did | is | are | was | were | has | have | had | could | would | should | might | must
        | need | dare | ought | sha | ai ) nt
    | (?: i | you | we | they | who | could | would | should | might | must | that | there | what ) ve
    | (?: you | they | it | that | there | this | what | who | how ) ll
    | (?: you | they | he | it | that | there | what | who | how | where | why ) d
    | (?: you | they | there | what | how ) re
    | (?: he | she | that | there | here | what | where | when | who | how ) s
    | (?: some | any | every | no ) (?: one | body | thing ) s
    | im | oclock | yall | maam
    """,
    regex.VERBOSE,
)


def lacks_apostrophe(word: str) -> bool:
    """Whether the word is surely a contraction without one, as "dont" is.

    "wed", "wont", "id", "its" and every plural are words as they stand.
    """
    return _NO_WORD.fullmatch(word.lower()) is not None
