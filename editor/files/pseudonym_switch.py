"""The setting that turns pseudonyms on, and the export gate that applies it: the study's or the user's."""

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
    """The gate that exports must pass now. Raises StetError if the settings or the list can't be read."""
    if settings.study:
        return settings.study.gate()
    settings.reload()
    return gate_for_switch(settings, pseudonyms_are_on(settings), has_decisions=has_decisions)


def gate_for_switch(settings: Settings, on: bool, *, has_decisions: bool) -> "Gate":
    """The gate with pseudonyms on or off. A transcript that `has_name_decisions` needs no list."""
    from engine.names.gate import Gate
    from engine.names.lists import PSEUDONYMS
    from engine.storage.lists import ListFile

    if not on:
        return Gate()
    path = settings.lists.pseudonyms
    listed = ListFile(PSEUDONYMS, path).read(must_exist=not has_decisions)
    settings.tell(listed.notices)
    if not (listed.entries or has_decisions):
        raise StetError(f"{path}: lists no pseudonyms")
    return Gate(listed.entries)


def has_name_decisions(document: Document) -> bool:
    """Whether the user has replaced single uses of names."""
    return any(item.stand_in for _, _, block in document.blocks() for item in block.names)
