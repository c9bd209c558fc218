"""The records of languages: a TOML file for each, in resources/languages or in a trained engine's folder."""

from functools import cache
from pathlib import Path

import msgspec
import regex

from engine.errors import StetError
from engine.text.language import Language
from resources import resource


def read_record(path: Path) -> Language:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return msgspec.toml.decode(text, type=Language, dec_hook=lambda _, pattern: regex.compile(pattern))
    except OSError as error:
        raise StetError(f"{path}: {error.strerror}") from error
    except (ValueError, regex.error) as error:
        raise StetError(f"{path}: not a language's record ({error})") from error


@cache
def record_of(code: str) -> Language | None:
    """The bundled record of the language with that ISO 639 code."""
    return read_record(resource("languages", f"{code}.toml")) if code in RECORDED else None


@cache
def conventions_of(code: str) -> Language:
    """Returns the language's record or, if it has none, an empty one."""
    return record_of(code) or Language(code=code)


RECORDED = tuple(sorted(path.stem for path in resource("languages").glob("*.toml")))
ENGLISH = conventions_of("en")
