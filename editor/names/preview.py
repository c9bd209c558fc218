"""The text as a pseudonymised export will have it, beside the one that is edited."""

from dataclasses import replace

from PySide6.QtGui import QPainter

from editor.names.listing import Listing
from editor.names.marks import mark
from editor.page.beside import Beside
from editor.page.headers import Headers
from editor.page.page import Page
from editor.page.row import Row
from editor.session import Session
from editor.shell.commands import Command
from editor.shell.jobs import Job, Lane, LatestJob, Worker
from editor.shell.widgets import debounced
from engine.errors import StetError
from engine.formats.projects.project import Project
from engine.transcript.model import Transcript

_QUIET_MS = 300
_NOTE = "with pseudonyms and suggestions"


class Preview(Beside):
    def __init__(self, text: Page, listing: Listing, lane: Lane) -> None:
        super().__init__(text, "As exported", _NOTE)
        self._listing = listing
        self._session = Session(self)
        self._headers = Headers(self._session, text.theme)
        self._job = LatestJob(lane)
        text.session.replaced.connect(self._session.close)
        text.session.updated.connect(debounced(self, _QUIET_MS, self._refresh))
        listing.changed.connect(self._refresh)

    def command(self) -> Command:
        return Command(
            "view.exported", "As E&xported Beside", self.toggle, "Ctrl+Shift+B", "View", checked=self.is_on
        )

    def toggle(self) -> None:
        super().toggle()
        self._session.close()
        self._refresh()

    def make_page(self) -> Page:
        page = Page(self._session, self.text.theme, self._headers)
        page.setAccessibleName("Text as exported")
        page.layers.append(self._paint)
        return page

    def _refresh(self) -> None:
        self._job.cancel()
        if self.page is None:
            return
        document = self.text.session.document
        transcript, features = document.transcript, document.features

        def work(_: Worker) -> Transcript:
            from engine.names.matching import Names
            from engine.names.replacing import as_exported

            return as_exported(transcript, Names(self._listing.entries()), features)

        self._job.run(Job("", work, on_done=self._show, on_error=self._fail))

    def _show(self, transcript: Transcript) -> None:
        self.note.setText(_NOTE)
        self._session.open(Project(transcript, replace(transcript, turns=())))
        self.follow()

    def _fail(self, error: StetError) -> None:
        self.note.setText(f"{error}.")
        self._session.close()

    def _paint(self, painter: QPainter, row: Row) -> None:
        for item in self._session.document.block(row.turn, row.block).names:
            mark(painter, row, item.start, item.end, self.text.theme.colours.accent)
