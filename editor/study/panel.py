"""The study's side list: each interview with its length, speakers and state."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QMenu, QProgressBar

from editor.shell.commands import Command, Commands
from editor.shell.theme import Theme
from editor.shell.widgets import button, column, counted, frame, label, named, row
from editor.study.forwarding import Forward
from editor.study.opened import OpenStudy
from editor.study.rows import Line, Rows
from editor.study.searching import Search
from engine.clock import clock

if TYPE_CHECKING:
    from engine.study.entries import Entry

_WIDTH = 290
_STEPS = 1000


class StudyPanel(QFrame):
    def __init__(
        self, opened: OpenStudy, search: Search, forward: Forward, commands: Commands, theme: Theme
    ) -> None:
        super().__init__()
        self.setObjectName("study")
        self.setFixedWidth(_WIDTH)
        self._opened, self._search, self._forward, self._commands = opened, search, forward, commands
        self._entries: list[Entry] = []
        self.name, self.summary, self.note = (
            label(role="heading"),
            label(role="muted"),
            label(role="muted", wrap=True),
        )
        self.list = Rows("Transcripts", theme)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        commands.add(*self._own_commands())
        self.doing, self.progress = (
            label(role="muted", wrap=True),
            named("Progress", QProgressBar(textVisible=False, maximum=_STEPS)),
        )
        for text in (self.name, self.doing):
            text.setMinimumWidth(1)
        self.start = button("Bring all forward…", commands["file.batch"], "primary")
        doing = row(self.doing, button("Stop", commands["study.stop"], "quiet"))
        doing.setStretch(0, 1)
        self._busy = frame("", column(doing, self.progress))
        parts = self.name, self.summary, 2, search.field, self.list, search, self.note, self._busy, self.start
        layout = column(*parts, margins=(12, 12))
        for widget in (self.list, search):
            layout.setStretchFactor(widget, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.list)
        self.list.itemClicked.connect(self._open_chosen)
        self.list.customContextMenuRequested.connect(self._show_menu)
        self.list.currentRowChanged.connect(self._show_note)
        opened.switched.connect(self._show_study)
        opened.reading.connect(self._show_reading)
        opened.listed.connect(self._show_entries)
        search.field.textChanged.connect(self._show_list_or_hits)
        forward.changed.connect(self._show_entries)
        forward.progressed.connect(self._show_progress)
        self._show_study()

    def _own_commands(self) -> Iterator[Command]:
        command = partial(Command, menu="Study", needs_transcript=False, enabled=lambda: bool(self._entries))
        yield command("study.next", "&Next Transcript", partial(self._step, 1), "Ctrl+PgDown")
        yield command("study.previous", "&Previous Transcript", partial(self._step, -1), "Ctrl+PgUp")
        yield command("study.list", "Go to the &List", self.setFocus, "Alt+Shift+L")
        in_list = partial(command, menu="", scope=self.list)
        yield in_list("study.show", "Open Transcript", self._open_chosen, ("Return", "Enter"))
        yield command("study.leave_out", "Le&ave Out, or Take Back In", self._leave_out)

    @property
    def _chosen(self) -> "Entry | None":
        return self._entries[number] if 0 <= (number := self.list.currentRow()) < len(self._entries) else None

    def _open_chosen(self) -> None:
        if (entry := self._chosen) and not (entry.summary.fault or self._opened.show(entry)):
            self._show_entries()

    def _step(self, by: int) -> None:
        entries, current = (
            [entry for entry in self._opened.entries if not entry.summary.fault],
            self._opened.current,
        )
        places = (
            number for number, entry in enumerate(entries) if current and entry.project == current.project
        )
        if entries:
            self._opened.show(entries[(next(places, -1 if by > 0 else 0) + by) % len(entries)])

    def _leave_out(self) -> None:
        from engine.study.left_out import leave_out_or_take_in

        if (entry := self._chosen) and (study := self._opened.study):
            leave_out_or_take_in(study, self._entries, entry)
            self._show_entries()

    def _show_menu(self, point: QPoint) -> None:
        menu = QMenu(self.list)
        menu.aboutToHide.connect(menu.deleteLater)
        menu.addActions([self._commands["study.show"], self._commands["study.leave_out"]])
        menu.popup(self.list.mapToGlobal(point))

    def _show_study(self) -> None:
        study = self._opened.study
        self.setVisible(study is not None)
        self._commands.menu("Study").menuAction().setVisible(study is not None)
        self.name.setText(study.folder.name if study else "")
        self._current = ""
        self._show_entries()
        self._show_list_or_hits()
        self.summary.setText("Reading…")

    def _show_reading(self, done: int, count: int) -> None:
        if count > 3:
            self.summary.setText(f"Reading {done + 1:,} of {count:,}…")

    def _show_list_or_hits(self) -> None:
        self.list.setVisible(not self._search.field.text().strip())
        self._search.setVisible(self.list.isHidden())
        self._show_note()

    def _show_entries(self) -> None:
        from engine.study.summary import Stage

        self._entries, current, counted_in = (
            self._opened.all_entries,
            self._opened.current,
            self._opened.entries,
        )
        names = {entry.project for entry in counted_in}
        self.list.show_lines(self._line(entry, entry.project in names) for entry in self._entries)
        if self._current != (project := current.project if current else "") or not self.list.hasFocus():
            self._current = project
            self.list.setCurrentRow(
                next((n for n, it in enumerate(self._entries) if it.project == project), -1)
            )
        done = sum(entry.summary.stage is Stage.DONE for entry in counted_in)
        empty = "No transcript or recording is here yet"
        self.summary.setText(f"{done:,} of {len(counted_in):,} done" if counted_in else empty)
        self._busy.setVisible(self._forward.is_running)
        self.start.setVisible(not self._forward.is_running)
        self._show_note()
        self._commands.refresh()

    def _line(self, entry: "Entry", is_counted: bool) -> Line:
        from engine.study.summary import Stage

        summary, outcome = entry.summary, self._forward.outcomes.get(entry.project)
        length = clock(summary.seconds) if summary.seconds else counted(summary.words, "word")
        detail = " · ".join(filter(None, (length, ", ".join(summary.speakers))))
        if not is_counted:
            return Line(entry.name, "left out", summary.fault or detail, "disabled")
        if fault := summary.fault or (outcome and outcome.fault):
            return Line(entry.name, "can't be read" if summary.fault else "failed", str(fault), "error")
        if outcome and outcome.has_undecided:
            detail = f"Names to decide · {detail}"
        if summary.stage is Stage.CHECKS_LEFT:
            return Line(
                entry.name,
                f"{counted(summary.checks, 'check')} left" if summary.checks else "to review",
                detail,
                "text",
            )
        return Line(entry.name, summary.stage, detail, "accent" if summary.stage is Stage.DONE else "muted")

    def _show_note(self) -> None:
        """The whole of what a row has no room for."""
        entry = self._chosen if self.list.isVisibleTo(self) else None
        outcome = self._forward.outcomes.get(entry.project) if entry else None
        fault = entry and (entry.summary.fault or (outcome and outcome.fault))
        self.note.setText(
            f"{entry.file}: {fault}." if entry and fault else " ".join(outcome.notes if outcome else ())
        )
        self.note.setVisible(bool(self.note.text()))

    def _show_progress(self, doing: str, share: float) -> None:
        self.doing.setText(doing)
        self.progress.setValue(round(share * _STEPS))
