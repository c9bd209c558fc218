"""The study's side list: each interview with its length, speakers and state."""

from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QFrame, QMenu, QProgressBar

from editor.shell.commands import Command, Commands
from editor.shell.dialogs import showing_errors
from editor.shell.theme import Theme
from editor.shell.widgets import button, column, frame, label, row, set_property, with_accessible_name
from editor.study.opened import OpenStudy
from editor.study.processing import StudyProcessor
from editor.study.rows import Line, Rows
from editor.study.searching import Search
from editor.study.watching import ExportWatcher, join_first_few
from engine.clock import clock
from engine.errors import counted

if TYPE_CHECKING:
    from engine.study.entries import Entry

_WIDTH = 290
_PROGRESS_STEPS = 1000


class StudyPanel(QFrame):
    file_chosen = Signal(str)
    """Emitted with a file's name when the user opens a skipped file, one that belongs to no entry."""

    def __init__(
        self,
        opened: OpenStudy,
        search: Search,
        processing: StudyProcessor,
        watching: ExportWatcher,
        commands: Commands,
        theme: Theme,
    ) -> None:
        super().__init__()
        self.setObjectName("study")
        self.setFixedWidth(_WIDTH)
        self._opened, self._search, self._processing, self._commands = opened, search, processing, commands
        self._watching = watching
        self._included: set[Entry] = set()
        """The entries that the user has not left out."""
        self._entries: list[Entry] = []
        self._skipped_files: list[tuple[str, str]] = []
        """The name of each skipped file, and why it was skipped. These are listed below the entries."""
        self.name, self.summary = label(role="heading"), label(role="muted")
        self.note = label(role="muted", wrap=True)
        self.list = Rows("Transcripts", theme)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        commands.add(*self._make_commands())
        self.doing = label(role="muted", wrap=True)
        self.progress = with_accessible_name(
            "Progress", QProgressBar(textVisible=False, maximum=_PROGRESS_STEPS)
        )
        for text in (self.name, self.doing):
            text.setMinimumWidth(1)
        self.start = button("Process all…", commands["file.batch"], "primary")
        doing = row(self.doing, button("Stop", commands["study.stop"], "quiet"))
        doing.setStretch(0, 1)
        self._busy = frame("", column(doing, self.progress))
        ways = (
            button("Decide names", commands["study.names"]),
            button("Export anyway", commands["study.anyway"]),
        )
        self.held_back = frame("", row(*ways))
        below = self.note, self.held_back, self._busy, self.start
        layout = column(self.name, self.summary, 2, search.field, self.list, search, *below, margins=(12, 12))
        for widget in (self.list, search):
            layout.setStretchFactor(widget, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.list)
        self.list.itemClicked.connect(self._open_selected_entry)
        self.list.customContextMenuRequested.connect(self._show_context_menu)
        self.list.currentRowChanged.connect(self._show_selected_row_details)
        opened.switched.connect(self._show_study)
        opened.scan_progressed.connect(self._show_reading_progress)
        opened.entries_changed.connect(self._show_entries)
        search.field.textChanged.connect(self._show_list_or_hits)
        processing.changed.connect(self._show_entries)
        watching.changed.connect(self._show_entries)
        processing.decide_names_requested.connect(self._open_names_panel)
        processing.progressed.connect(self._show_progress)
        self._show_study()

    def set_process_button_primary(self, is_primary: bool) -> None:
        """Style Process All as the primary button or a plain one. It is primary if no transcript is open."""
        set_property(self.start, "role", "primary" if is_primary else "")

    def _make_commands(self) -> Iterator[Command]:
        command = partial(Command, menu="Study", needs_transcript=False, enabled=lambda: bool(self._entries))
        yield command("study.next", "&Next Transcript", partial(self._open_adjacent_entry, 1), "Ctrl+PgDown")
        yield command(
            "study.previous", "&Previous Transcript", partial(self._open_adjacent_entry, -1), "Ctrl+PgUp"
        )
        yield command("study.list", "Go to the &List", self.setFocus, "Alt+Shift+L")
        in_list = partial(command, menu="", scope=self.list)
        yield in_list("study.show", "Open Transcript", self._open_selected_entry, ("Return", "Enter"))
        yield command("study.leave_out", "Leave Out, or Ta&ke Back In", self._toggle_left_out)
        held = partial(command, group=2)
        yield held(
            "study.names",
            "Dec&ide the Names",
            self._open_selected_entry,
            enabled=lambda: self._is_held_back(self._selected_entry),
        )
        yield held(
            "study.anyway",
            "Export An&yway",
            lambda: self._processing.export_anyway([self._selected_entry] if self._selected_entry else []),
            enabled=lambda: self._is_held_back(self._selected_entry) and not self._processing.is_running,
        )

    def _is_held_back(self, entry: "Entry | None") -> bool:
        """Whether Process All has not exported this entry because it has undecided names."""
        if entry is None or (held := self._watching.held_rows.get(entry.project)) is None:
            return False
        from engine.study.export_record import Holding

        return held.holding is Holding.UNDECIDED and entry in self._included

    @property
    def _selected_entry(self) -> "Entry | None":
        return self._entries[number] if 0 <= (number := self.list.currentRow()) < len(self._entries) else None

    def _open_selected_entry(self) -> None:
        if 0 <= (number := self.list.currentRow() - len(self._entries)) < len(self._skipped_files):
            self.file_chosen.emit(self._skipped_files[number][0])
        if (entry := self._selected_entry) is None or entry.summary.fault:
            return
        if self._is_held_back(entry):
            self._open_names_panel(entry)
        elif not self._opened.open_entry(entry):
            self._show_entries()

    def _open_names_panel(self, entry: "Entry") -> None:
        if self._opened.open_entry(entry):
            self._commands["view.names"].trigger()
        self._show_entries()

    def _open_adjacent_entry(self, by: int) -> None:
        entries = [entry for entry in self._opened.included_entries if not entry.summary.fault]
        current = self._opened.current_entry
        places = (
            number for number, entry in enumerate(entries) if current and entry.project == current.project
        )
        if entries:
            self._opened.open_entry(entries[(next(places, -1 if by > 0 else 0) + by) % len(entries)])

    def _toggle_left_out(self) -> None:
        from engine.study.left_out import toggle_left_out

        if (entry := self._selected_entry) and (study := self._opened.study):
            with showing_errors(self):
                toggle_left_out(study, self._entries, entry)
            self._show_entries()

    def _show_context_menu(self, point: QPoint) -> None:
        menu = QMenu(self.list)
        menu.aboutToHide.connect(menu.deleteLater)
        menu.addActions([self._commands["study.show"], self._commands["study.leave_out"]])
        if self._is_held_back(self._selected_entry):
            menu.addAction(self._commands["study.anyway"])
        menu.popup(self.list.mapToGlobal(point))

    def _show_study(self) -> None:
        study = self._opened.study
        self.setVisible(study is not None)
        self._commands.menu("Study").menuAction().setVisible(study is not None)
        self.name.setText(f"{study.folder.name}/{study.prefix}".rstrip("/") if study else "")
        self._current = ""
        self._show_entries()
        self._show_list_or_hits()
        self.summary.setText("Reading…")

    def _show_reading_progress(self, done: int, count: int) -> None:
        if count > 3:
            self.summary.setText(f"Reading {done + 1:,} of {count:,}…")

    def _show_list_or_hits(self) -> None:
        self.list.setVisible(not self._search.field.text().strip())
        self._search.setVisible(self.list.isHidden())
        self._show_selected_row_details()

    def _show_entries(self) -> None:
        from engine.study.summary import Stage

        opened = self._opened
        self._entries, self._included = opened.all_entries, set(opened.included_entries)
        self._skipped_files = list(opened.index.unused.items()) if opened.index else []
        unused = (self._line_for_skipped_file(name, why) for name, why in self._skipped_files)
        self.list.show_lines([*map(self._line_for_entry, self._entries), *unused])
        project = current.project if (current := opened.current_entry) else ""
        if self._current != project or not (self.list.hasFocus() or self.held_back.underMouse()):
            self._current = project
            self.list.setCurrentRow(
                next((n for n, it in enumerate(self._entries) if it.project == project), -1)
            )
        done = sum(entry.summary.stage is Stage.DONE for entry in self._included)
        summary = (
            f"{done:,} of {len(self._included):,} done"
            if self._included
            else "No transcript or recording yet"
        )
        returned = self._opened.index.returned if self._opened.index else {}
        unused_count = sum(name not in returned for name, _ in self._skipped_files)
        self.summary.setText(f"{summary} · {unused_count:,} not used" if unused_count else summary)
        self._busy.setVisible(self._processing.is_running)
        self.start.setVisible(not self._processing.is_running)
        self._show_selected_row_details()

    def _relative_path(self, name: str) -> str:
        """Return a file's path relative to the folder that the user opened."""
        return name.removeprefix(self._opened.study.prefix) if self._opened.study else name

    def _line_for_skipped_file(self, name: str, why: str) -> Line:
        from engine.study.returns import ReturnState

        found = self._opened.index.returned.get(name) if self._opened.index else None
        colour = "accent" if found and found.state is ReturnState.WAITING else "disabled"
        return Line(self._relative_path(name), found.state if found else "not used", why, colour)

    def _line_for_entry(self, entry: "Entry") -> Line:
        from engine.study.summary import Stage

        name, summary = self._relative_path(entry.name), entry.summary
        outcome = self._processing.outcomes.get(entry.project)
        length = clock(summary.seconds) if summary.seconds else counted(summary.words, "word")
        if summary.is_in_cloud:
            length = "Not downloaded"
        detail = " · ".join(filter(None, (entry.warning, length, ", ".join(summary.speakers))))
        if entry not in self._included:
            return Line(name, "left out", summary.fault or detail, "disabled")
        if fault := summary.fault or (outcome and outcome.fault):
            return Line(name, "can't be read" if summary.fault else "failed", str(fault), "error")
        state, colour = str(summary.stage), "accent" if summary.stage is Stage.DONE else "muted"
        if summary.stage is Stage.CHECKS_LEFT:
            state = f"{counted(summary.checks, 'check')} left" if summary.checks else "to review"
            colour = "text"
        if self._is_held_back(entry):
            return Line(name, "held back", f"Names to decide · {state} · {detail}", "error")
        if entry.project in self._watching.held_rows:
            detail = f"Ready to export · {detail}"
        return Line(name, state, detail, colour)

    def _show_selected_row_details(self) -> None:
        """Show the selected row's full details below the list."""
        is_shown, number = self.list.isVisibleTo(self), self.list.currentRow() - len(self._entries)
        entry, text = self._selected_entry if is_shown else None, ""
        if entry:
            text = self._details_for(entry)
        elif is_shown and 0 <= number < len(self._skipped_files):
            name, reason = self._skipped_files[number]
            text = f"{self._relative_path(name)}: {reason}."
        self.note.setText(text)
        self.note.setVisible(bool(text))
        self.held_back.setVisible(self._is_held_back(entry))
        self._commands.refresh()

    def _details_for(self, entry: "Entry") -> str:
        outcome = self._processing.outcomes.get(entry.project)
        if fault := entry.summary.fault or (outcome and outcome.fault):
            return f"{self._relative_path(entry.file)}: {fault}."
        sentences = [f"{entry.warning}."] if entry.warning else []
        sentences += outcome.notes if outcome else ()
        if self._is_held_back(entry):
            sentences.append(
                f"Not exported. {self._watching.held_rows[entry.project].names or 'Names are undecided'}."
            )
        if any(PurePosixPath(name).with_suffix("").as_posix() != entry.name for name in entry.files):
            sentences.append(
                f"Its files are {join_first_few([self._relative_path(name) for name in entry.files])}."
            )
        return " ".join(dict.fromkeys(sentences))

    def _show_progress(self, doing: str, share: float) -> None:
        self.doing.setText(doing)
        self.progress.setValue(round(share * _PROGRESS_STEPS))
