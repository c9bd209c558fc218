"""The one kind of error that users are shown, and plurals for the wording of messages."""


class StetError(Exception):
    """An error that the user can act on. Its message is one line that names the file or value and why."""


def plural(number: int, noun: str) -> str:
    """Returns the noun as it follows this number: "speaker" for 1, and otherwise "speakers"."""
    return noun if number == 1 else f"{noun}s"


def counted(number: int, noun: str, irregular_plural: str = "") -> str:
    """Returns the number with its noun, such as "1 speaker", "1,200 words" or "2 people"."""
    return f"{number:,} {irregular_plural if irregular_plural and number != 1 else plural(number, noun)}"
