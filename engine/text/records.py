"""Loads a language's rules and word lists from a TOML file, in resources/languages or an engine's folder."""

from functools import cache
from pathlib import Path

import msgspec
import regex

from engine.errors import StetError
from engine.text.language import Language
from resources import resource


def read_language_file(path: Path) -> Language:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return msgspec.toml.decode(text, type=Language, dec_hook=lambda _, pattern: regex.compile(pattern))
    except OSError as error:
        raise StetError(f"{path}: {error.strerror}") from error
    except (ValueError, regex.error) as error:
        raise StetError(f"{path}: not a language's record ({error})") from error


@cache
def bundled_language(code: str) -> Language | None:
    """The rules and word lists that Stet ships for this ISO 639 code, if any."""
    return (
        read_language_file(resource("languages", f"{code}.toml")) if code in BUNDLED_LANGUAGE_CODES else None
    )


@cache
def conventions_of(code: str) -> Language:
    """Returns the language's bundled rules and word lists, or empty ones if Stet ships none."""
    return bundled_language(code) or Language(code=code)


BUNDLED_LANGUAGE_CODES = tuple(sorted(path.stem for path in resource("languages").glob("*.toml")))
"""The codes of the languages for which Stet ships rules and word lists."""
ENGLISH = conventions_of("en")
