"""The "Opened as…" notice, and the Reopen As command, which parses the same file with other options."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtWidgets import QWidget

from editor.session import Session
from editor.shell.commands import Command, Commands
from editor.shell.dialogs import run_dialog
from editor.shell.notices import Notices, Urgency
from editor.shell.status import StatusBar
from engine.formats.readers.parts.outcome import AS_FOUND, ReadAs, Reading

_NOTICE_TOPIC = "reading"


@dataclass(frozen=True)
class Source:
    """An opened file or pasted text: a function that parses it, the last result, and the options used."""

    read: Callable[[ReadAs], Reading]
    reading: Reading
    read_as: ReadAs = AS_FOUND


class Reopener:
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        commands: Commands,
        status: StatusBar,
        notices: Notices,
        replace_work: Callable[[Source], None],
    ) -> None:
        self._parent, self._status, self._notices = parent, status, notices
        self._commands, self._replace_work = commands, replace_work
        self._source: Source | None = None
        commands.add(
            Command(
                "file.reopen",
                "Reope&n As…",
                self._ask_how_to_reopen,
                menu="File",
                enabled=self._has_other_ways_to_read,
            )
        )
        session.about_to_replace.connect(self._forget_source)
        session.changed.connect(self._dismiss_notice_unless_warning)

    def set_source(self, source: Source) -> None:
        """Remember where the transcript that has just been opened came from."""
        self._source = source
        self._commands.refresh()

    def post_opened_notice(self) -> None:
        """Post a notice with the file's detected format, and anything that was skipped or may be misread."""
        if self._source:
            text = " ".join([f"Opened as {self._source.reading.summary}.", *self._source.reading.remarks])
            choices = {"Reopen As…": self._ask_how_to_reopen} if self._has_other_ways_to_read() else None
            urgency = Urgency.USUAL if self._source.reading.remarks else Urgency.ASIDE
            self._notices.post(text, choices, _NOTICE_TOPIC, urgency)

    def _has_other_ways_to_read(self) -> bool:
        return self._source is not None and self._source.reading.has_choices

    def _forget_source(self) -> None:
        self._source = None

    def _dismiss_notice_unless_warning(self) -> None:
        """Dismiss the "Opened as" notice at the first edit, unless it contains a warning."""
        if self._source and not self._source.reading.doubts:
            self._notices.dismiss(_NOTICE_TOPIC)

    def _ask_how_to_reopen(self) -> None:
        from editor.files.reopen_dialog import ReopenDialog

        if source := self._source:
            dialog = ReopenDialog(self._parent, self._status, source.read, source.read_as, source.reading)
            if run_dialog(dialog):
                self._replace_work(replace(source, reading=dialog.reading, read_as=dialog.read_as))
