"""Reads and writes the "use pseudonyms" setting, and builds the matching `Gate`.

A gate is the object that every export passes through, and that replaces the real names.
"""

import os
from typing import TYPE_CHECKING

from editor.shell.settings import Settings
from engine.errors import StetError
from engine.storage.settings import Setting
from engine.study.settings import HIDES_NAMES as HIDES_NAMES
from engine.transcript.document import Document

if TYPE_CHECKING:
    from engine.names.gate import Gate

_OLD_QUOTE_SWITCH = Setting("quote.pseudonyms", False)
"""Earlier releases stored a separate switch for quotes. If it is on, pseudonyms count as on."""


def pseudonyms_are_on(settings: Settings) -> bool:
    if settings.study:
        return settings[HIDES_NAMES]
    # Unreadable settings may have had pseudonyms on, so assume that they did.
    is_unknown = settings.fault is not None and os.path.lexists(settings.lists.pseudonyms)
    return settings[HIDES_NAMES] or settings[_OLD_QUOTE_SWITCH] or is_unknown


def switch_pseudonyms(settings: Settings, on: bool) -> None:
    """Turn pseudonyms on or off. Raises StetError if the setting can't be stored."""
    if not settings.study:
        settings.update({HIDES_NAMES: on, _OLD_QUOTE_SWITCH: False})
        return
    if on and not settings[HIDES_NAMES]:
        settings.study.create_pseudonym_list()
    settings[HIDES_NAMES] = on


def current_gate(settings: Settings, *, has_decisions: bool) -> "Gate":
    """Return the export gate for the stored settings. Raises StetError if they or the list can't be read."""
    if settings.study:
        return settings.study.gate()
    settings.reload()
    return make_gate(settings, pseudonyms_are_on(settings), has_decisions=has_decisions)


def make_gate(settings: Settings, on: bool, *, has_decisions: bool) -> "Gate":
    """Return an export gate with pseudonyms on or off.

    With pseudonyms on, a missing or empty list is an error, unless `has_decisions` says that the user has
    replaced individual names in the transcript.
    """
    from engine.names.gate import Gate
    from engine.names.lists import PSEUDONYMS
    from engine.storage.lists import ListFile

    if not on:
        return Gate()
    path = settings.lists.pseudonyms
    listed = ListFile(PSEUDONYMS, path).read(must_exist=not has_decisions)
    settings.show_warnings_once(listed.notices)
    if not (listed.entries or has_decisions):
        raise StetError(f"{path}: lists no pseudonyms")
    return Gate(listed.entries)


def has_name_decisions(document: Document) -> bool:
    """Return whether the user has replaced any individual occurrence of a name in the document."""
    return any(item.stand_in for _, _, block in document.blocks() for item in block.names)
