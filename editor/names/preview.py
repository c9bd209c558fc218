"""Highlighting names on the page, and the side page that previews a pseudonymised export."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPen

from editor.names.deciding import UserPseudonyms
from editor.page.beside import SidePage
from editor.page.headers import Headers
from editor.page.page import Page
from editor.page.row import Row
from editor.session import Session
from editor.shell.colours import MARKER_TINT, tint
from editor.shell.commands import Command
from editor.shell.jobs import Job, Lane, LatestJob, Worker
from editor.shell.widgets import debounced
from engine.errors import StetError
from engine.formats.projects.project import Project
from engine.transcript.model import Block, Transcript, Turn
from engine.transcript.places import position_at_offset

_REBUILD_DELAY_MS = 300
_NOTE = "with pseudonyms and suggestions"
if TYPE_CHECKING:
    from engine.names.finding.survey import Occurrence


class ExportPreview(SidePage):
    def __init__(self, text: Page, pseudonym_list: UserPseudonyms, lane: Lane) -> None:
        super().__init__(text, "As exported", _NOTE)
        self._pseudonym_list = pseudonym_list
        self._session = Session(self)
        self._headers = Headers(self._session, text.theme)
        self._job = LatestJob(lane)
        text.session.replaced.connect(self._session.close)
        text.session.updated.connect(debounced(self, _REBUILD_DELAY_MS, self._rebuild_preview))
        pseudonym_list.changed.connect(self._rebuild_preview)

    def command(self) -> Command:
        return Command(
            "view.exported",
            "Preview the E&xport",
            self.toggle,
            "Ctrl+Shift+B",
            "View",
            checked=self.is_page_shown,
        )

    def toggle(self) -> None:
        super().toggle()
        self._session.close()
        self._rebuild_preview()

    def make_page(self) -> Page:
        page = Page(self._session, self.text.theme, self._headers)
        page.setAccessibleName("Text as exported")
        page.layers.append(self._paint_names)
        return page

    def _rebuild_preview(self) -> None:
        self._job.cancel()
        if self.page is None:
            return
        document = self.text.session.document
        transcript, features = document.transcript, document.features

        def build_exported_copy(_: Worker) -> Transcript:
            from engine.names.matching import NameMatcher
            from engine.names.replacing import as_exported

            return as_exported(transcript, NameMatcher(self._pseudonym_list.entries()), features)

        self._job.run(Job("", build_exported_copy, on_done=self._show_transcript, on_error=self._show_error))

    def _show_transcript(self, transcript: Transcript) -> None:
        self.note.setText(_NOTE)
        self._session.open(Project(transcript, replace(transcript, turns=())))
        self.scroll_to_match_editor()

    def _show_error(self, error: StetError) -> None:
        self.note.setText(f"{error}.")
        self._session.close()

    def _paint_names(self, painter: QPainter, row: Row) -> None:
        for item in self._session.document.block(row.turn, row.block).names:
            paint_name_highlight(painter, row, item.start, item.end, self.text.theme.colours.accent)


def paint_name_highlight(
    painter: QPainter, row: Row, start: int, end: int, colour: str, *, is_undecided: bool = False
) -> None:
    """Highlight a name with a tint or, if undecided, a dashed frame. Colour is never the only cue."""
    painter.setPen(QPen(QColor(colour), 1, Qt.PenStyle.DashLine) if is_undecided else Qt.PenStyle.NoPen)
    painter.setBrush(Qt.BrushStyle.NoBrush if is_undecided else tint(colour, MARKER_TINT))
    for box in row.boxes(start, end):
        painter.drawRoundedRect(box.adjusted(-2, 0, 2, 0), 3, 3)


class NameHighlights:
    """Highlights names in the editor. An edited block has none until `set_occurrences` is next called."""

    def __init__(self, text: Page) -> None:
        self._text = text
        self._by_block: dict[int, tuple[Block, list[tuple[int, int, bool]]]] = {}
        text.layers.append(self._paint_names)

    def set_occurrences(self, turns: Sequence[Turn], uses: Iterable["Occurrence"]) -> None:
        self._by_block = {}
        for use in uses:
            for turn, start, end in use.spans if use.is_undecided or use.pseudonym else ():
                _, index, offset = position_at_offset((turn, 0), turns[turn].blocks, start)
                block = turns[turn].blocks[index]
                span = offset, min(offset + end - start, len(block.text)), use.is_undecided
                self._by_block.setdefault(id(block), (block, []))[1].append(span)
        self._text.viewport().update()

    def _paint_names(self, painter: QPainter, row: Row) -> None:
        colours, block = self._text.theme.colours, self._text.mirror.turns[row.turn].blocks[row.block]
        for start, end, is_undecided in self._by_block.get(id(block), (block, ()))[1]:
            shown = row.view.view_offset(start), row.view.view_offset(end - 1) + 1
            paint_name_highlight(
                painter,
                row,
                *shown,
                colours.error if is_undecided else colours.accent,
                is_undecided=is_undecided,
            )
