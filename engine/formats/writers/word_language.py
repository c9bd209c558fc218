"""Word's proofing language, by which it checks spelling and hyphenates."""

from docx.document import Document
from docx.oxml.ns import qn

from engine.text.language_codes import locale_of
from engine.text.records import ENGLISH
from engine.transcript.languages import Languages

_EAST_ASIAN = ("ja", "ko", "zh")
_COMPLEX = "ar arz bn ckb dv fa gu he hi km kn lo ml mr my ne pa ps sd si ta te th ug ur yi".split()
"""Word stores three proofing languages: for East Asian scripts, complex scripts and all others."""


def set_languages(document: Document, languages: Languages) -> list[str]:
    """Make the main language the document's default. Returns the `w:lang` that each turn's runs need."""
    own = list(languages.used)
    # The last element takes effect: a template's Normal style overrides the file's defaults.
    defaults = document.styles.element.xpath("w:docDefaults//w:lang | w:style[@w:styleId='Normal']//w:lang")
    if defaults:
        kind, locale = _setting(main := own.pop(0))
        # A template's own variety, such as en-GB or de-AT, stays.
        if defaults[-1].get(qn(kind), "").partition("-")[0] != main:
            defaults[-1].set(qn(kind), locale)
    elements = {code: '<w:lang {}="{}"/>'.format(*_setting(code)) for code in own}
    return [elements.get(code, "") for code in languages.turns]


def _setting(code: str) -> tuple[str, str]:
    kind = "w:eastAsia" if code in _EAST_ASIAN else "w:bidi" if code in _COMPLEX else "w:val"
    return kind, "en-US" if code == ENGLISH.code else locale_of(code)
