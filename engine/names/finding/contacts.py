"""Finds phone numbers, postcodes, and street, e-mail and web addresses, whether written or spoken."""

from collections.abc import Iterator

import regex

from engine.names.finding.kinds import NameKind

_DIGIT_WORD = r"(?:zero|oh|o|nought|one|two|three|four|five|six|seven|eight|nine)"
_DIGIT = rf"(?:(?:double|triple)[,.]? )?{_DIGIT_WORD}(?: hundred)?"
_TWO_DIGIT_WORD = r"(?:ten|eleven|twelve|(?:twen|thir|four|for|fif|six|seven|eigh|nine)(?:teen|ty))"
_TOP_LEVEL_DOMAIN = r"(?:com|org|net|edu|gov|info|io|co|ac|nhs|uk|ie|eu|de|fr|es|nl|ch|ca|au|nz)"
_SPOKEN_HOST = rf"[\w-]+(?: dot [\w-]+){{0,2}}? dot {_TOP_LEVEL_DOMAIN}(?: dot {_TOP_LEVEL_DOMAIN})?"
_RULES = {
    NameKind.EMAIL: rf"(?<![\w.+-])(?:[\w.+'-]{{1,64}}@[\w-]+(?:\.[\w-]+)+"
    rf"|[\w.]{{1,64}}(?: (?:dot|underscore|dash) \w+){{0,3}} at (?!www)"
    rf"(?:{_SPOKEN_HOST}|(?:[\w-]+\.)+{_TOP_LEVEL_DOMAIN})\b)",
    NameKind.WEB: rf"(?<![\w.@#-])(?:(?:https?://|www\.)\S*[\w/]|(?:[\w-]+\.){{1,5}}{_TOP_LEVEL_DOMAIN}\b(?:/\S*[\w/])?"
    rf"|{_SPOKEN_HOST}\b|[@#]\p{{L}}[\w.]*\w)",
    NameKind.PHONE: r"(?<![\w$£€.,:/])\(?\+?\d(?:(?:[ .-]|[ -]?\(|\)[ -]?)?\d){6,14}(?![\w%]|[.,:]\d)"
    rf"|\b{_DIGIT}(?:[,. -]+{_DIGIT}\b){{2}}(?:[,. -]+(?:{_DIGIT}|{_TWO_DIGIT_WORD})\b){{3,}}",
    NameKind.PLACE: r"\b[a-z]{1,2}\d[a-z\d]? \d(?!am|pm|st|nd|rd|th)[a-z]{2}\b"
    r"|(?<![\w.,:])\d{1,4}[a-z]? (?:(?!(?:the|a|on|in|of|to|miles?) )[\p{L}'’]+ ){1,2}"
    r"(?:street|road|avenue|lane|boulevard)\b",
}
_CONTACT = regex.compile("|".join(f"({rule})" for rule in _RULES.values()), regex.IGNORECASE)
_NOT_A_PHONE_NUMBER = regex.compile(r"(?:(?:19|20)\d\d\W*)+|\d{4}-\d\d-\d\d|\d\d?[.-]\d\d?[.-]\d{4}|\d+\.\d+")
"""Matches years, dates and decimals, which can look like phone numbers."""


def find_contact_details(text: str) -> Iterator[tuple[int, int, NameKind]]:
    for match in _CONTACT.finditer(text):
        if not _NOT_A_PHONE_NUMBER.fullmatch(match[0]):
            yield *match.span(), list(_RULES)[(match.lastindex or 1) - 1]
