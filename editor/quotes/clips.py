"""Asking where to save a stretch of the recording."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from editor.files.saving import may_replace
from editor.session import Session
from editor.shell.dialogs import errors_shown
from editor.shell.settings import Settings
from editor.shell.status import StatusBar
from engine.audio.files import CLIP_FORMATS
from engine.clock import clock
from engine.errors import StetError
from engine.storage.atomic import refuse_input


def save_clip_as(
    parent: QWidget,
    session: Session,
    status: StatusBar,
    folder: Callable[[], Path],
    settings: Settings,
    begins: float,
    ends: float,
) -> None:
    from engine.audio.clips import save_clip

    recording, work = session.recording, session.work
    assert recording is not None
    kinds = {f"{name} (*{extension})": extension for extension, name in CLIP_FORMATS.items()}
    span = f"{clock(begins)}-{clock(ends)}".replace(":", ".")
    start = folder() / f"{_as_exported(work.stem, settings)} {span}.wav"
    name, kind = QFileDialog.getSaveFileName(parent, "Save Clip", str(start), ";;".join(kinds))
    if not name:
        return
    path = Path(name)
    if path.suffix.lower() not in CLIP_FORMATS:
        path = Path(name + kinds.get(kind, ".wav"))
        if not may_replace(parent, path):
            return
    with errors_shown(parent):
        refuse_input(path, work.protected)
        status.wait_for("Saving", partial(save_clip, recording, begins, ends, path))
        status.say(f"Saved {path.name}.")


def _as_exported(stem: str, settings: Settings) -> str:
    """A clip is handed over like an export, so its name has the same pseudonyms."""
    from engine.names.lists import read_pseudonyms
    from engine.names.matching import Names

    if not settings.get("export.pseudonyms", False):
        return stem
    with suppress(StetError):
        return Names(read_pseudonyms(settings.lists.pseudonyms)).in_file_name(stem)
    return "Clip"
