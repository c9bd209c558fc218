"""Saving a part of the recording as an audio clip."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from editor.files.pseudonym_switch import current_gate, has_name_decisions
from editor.files.saving import confirm_overwrite
from editor.session import Session
from editor.shell.dialogs import showing_errors
from editor.shell.settings import Settings
from editor.shell.status import StatusBar
from engine.audio.files import CLIP_FORMATS
from engine.clock import clock
from engine.storage.atomic import refuse_to_overwrite_input


def save_clip_as(
    parent: QWidget,
    session: Session,
    status: StatusBar,
    folder: Callable[[], Path],
    settings: Settings,
    begins: float,
    ends: float,
) -> None:
    from engine.audio.clips import clip_bytes
    from engine.names.gate import Source

    recording, work = session.recording, session.work
    assert recording is not None
    with showing_errors(parent, "No clip was saved."):
        gate = current_gate(settings, has_decisions=has_name_decisions(work.document))
        span = f"{clock(begins)}-{clock(ends)}".replace(":", ".")
        if path := _ask_for_clip_path(parent, folder() / f"{gate.file_stem(work.stem)} {span}.wav"):
            refuse_to_overwrite_input(path, work.protected_paths)
            source = Source(work.stem, work.document.transcript, work.document.features)
            sound = status.wait_for("Saving", partial(clip_bytes, recording, begins, ends, path.suffix))
            status.wait_for("Saving", partial(gate.export_clip, sound, source, (begins, ends), path))
            status.say(f"Saved {path.name}.")


def _ask_for_clip_path(parent: QWidget, start: Path) -> Path | None:
    kinds = {f"{name} (*{extension})": extension for extension, name in CLIP_FORMATS.items()}
    name, kind = QFileDialog.getSaveFileName(parent, "Save Clip", str(start), ";;".join(kinds))
    if not name:
        return None
    if Path(name).suffix.lower() in CLIP_FORMATS:
        return Path(name)
    path = Path(name + kinds.get(kind, ".wav"))
    return path if confirm_overwrite(parent, path) else None
