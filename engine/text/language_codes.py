"""Converts between ISO 639 language codes and language names.

Babel is imported only when needed, so that working in English never pays its import time.
"""

from collections.abc import Sequence
from contextlib import suppress

from engine.text.records import BUNDLED_LANGUAGE_CODES, ENGLISH, conventions_of

AUTO = "auto"
"""The value, on the command line and in JSON, that means the language is detected automatically."""
LISTED = tuple(
    "af ar bg ca cs cy da de el en es et fa fi fr gl he hi hr hu id is it ja ko lt lv ms nl no pl pt ro ru "
    "sk sl sr sv sw ta th tr uk ur vi zh".split()
)
"""The codes of the languages that the window's menus offer."""


def language_name(code: str) -> str:
    """Returns the language's English name, or `code` itself if the language is unknown."""
    return conventions_of(code).name or _english_names_by_code().get(code) or code


def language_names(codes: Sequence[str]) -> str:
    """Lists the languages' names, as in "German, French and Polish"."""
    names = [language_name(code) for code in codes]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def language_code(given: str | None) -> str | None:
    """Returns "de" for "de", "de-AT" or "German", ignoring case. Returns None for "auto" or unknown input."""
    given = (given or AUTO).strip().lower()
    if given == AUTO:
        return None
    if given in BUNDLED_LANGUAGE_CODES:
        return given
    if given == language_name(ENGLISH.code).lower():
        return ENGLISH.code
    named = {name.lower(): code for code, name in _english_names_by_code().items()}.get(given, "")
    codes = (item.replace("_", "-").partition("-")[0] for item in (given, named))
    return next((code for code in codes if code in _english_names_by_code()), None)


def locale_of(code: str) -> str:
    """Adds the language's main country to its code: "de" gives "de-DE". An unknown code is returned as is."""
    from babel.core import get_global, parse_locale

    with suppress(KeyError):
        return f"{code}-{parse_locale(get_global('likely_subtags')[code])[1]}"
    return code


def _english_names_by_code() -> dict[str, str]:
    from babel import Locale

    return dict(Locale("en").languages)
