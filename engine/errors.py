"""`StetError`, the exception whose message is shown to users, and helpers for plurals in messages."""


class StetError(Exception):
    """An error that the user can act on. Its message is one line that says what is wrong, and with what."""


def plural(number: int, noun: str) -> str:
    """Returns the noun as it follows this number: "speaker" for 1, and otherwise "speakers"."""
    return noun if number == 1 else f"{noun}s"


def counted(number: int, noun: str, irregular_plural: str = "") -> str:
    """Returns the number with its noun, such as "1 speaker", "1,200 words" or "2 people"."""
    return f"{number:,} {irregular_plural if irregular_plural and number != 1 else plural(number, noun)}"
