"""Choosing another way to read the open file, with a preview of its first turns."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QPlainTextEdit,
    QRadioButton,
    QScrollArea,
    QTreeWidgetItem,
    QWidget,
)

from editor.files.form_dialog import FormDialog
from editor.shell.status import StatusBar
from editor.shell.widgets import (
    column,
    debounced,
    label,
    replace_table_rows,
    row,
    table,
    with_accessible_name,
)
from engine.clock import clock
from engine.errors import StetError
from engine.formats.readers.parts.outcome import AS_FOUND, ReadAs, Reading, Role, quote_names

_ROLES = {
    Role.SPEECH: "Speech",
    Role.SPEAKER: "Speaker",
    Role.START: "Start",
    Role.END: "End",
    Role.DURATION: "Duration",
    Role.SKIP: "Leave out",
}
_TURNS_SHOWN = 50
_LETTERS_SHOWN = 200
_TYPING_PAUSE_MS = 350


class ReopenDialog(FormDialog):
    """Lets the user choose how a file is parsed.

    After the dialog is accepted, `read_as` holds the chosen options and `reading` holds the parsed file.
    """

    def __init__(
        self,
        parent: QWidget,
        status: StatusBar,
        read: Callable[[ReadAs], Reading],
        read_as: ReadAs,
        reading: Reading,
    ) -> None:
        super().__init__(parent, "Reopen As", "&Reopen")
        self._status, self._read = status, read
        self.read_as, self.reading = read_as, reading
        self.as_found = QRadioButton("As Stet &finds it")
        self.as_prose = QRadioButton("As plain &prose, with no speakers or times")
        self.with_labels = QRadioButton(
            "With these &tiers as speech" if reading.tiers else "With these &labels as speakers"
        )
        self.with_columns = QRadioButton("With these &columns")
        self.labels = with_accessible_name("Labels, one on each line", QPlainTextEdit(tabChangesFocus=True))
        self.roles = [with_accessible_name(f"Column {item.name}", QComboBox()) for item in reading.columns]
        self.preview = table("Preview", "Time", "Speaker", "Speech")
        self.summary = label(wrap=True)
        self.preview.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        self.preview.header().setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        self._labels_box, self._columns_box = self._make_label_choices(), self._make_column_choices()
        ways = column(
            self.as_found,
            self.as_prose,
            self.with_labels,
            self._labels_box,
            self.with_columns,
            self._columns_box,
        )
        self.lay_out(column(ways, 4, label("Preview", "section"), self.preview, self.summary, spacing=8))
        self.resize(760, 620)
        self._show_applicable_choices()
        refresh = partial(self.run_and_show_errors, self._refresh_preview)
        for way in (self.as_found, self.as_prose, self.with_labels, self.with_columns):
            way.toggled.connect(lambda on: refresh() if on else None)
        for box in self.roles:
            box.currentIndexChanged.connect(lambda: refresh())
        self.labels.textChanged.connect(debounced(self, _TYPING_PAUSE_MS, refresh))
        refresh()

    def on_confirm(self) -> None:
        self._refresh_preview()
        self.accept()

    def _show_applicable_choices(self) -> None:
        """Show only the ways in which this file can be read, and select the one in use."""
        self.as_prose.setVisible(self.reading.is_text)
        self.with_labels.setVisible(self.reading.labels is not None)
        self.with_columns.setVisible(bool(self.roles))
        self.as_found.setChecked(self.read_as == AS_FOUND)
        self.as_prose.setChecked(self.read_as.prose)
        self.with_labels.setChecked(bool(self.read_as.speakers))
        self.with_columns.setChecked(bool(self.read_as.columns))

    def _make_label_choices(self) -> QWidget:
        reading, labels = self.reading, self.reading.labels or ()
        speakers = (turn.speaker for turn in reading.transcript.turns if turn.speaker)
        names = self.read_as.speakers or reading.tiers or tuple(dict.fromkeys([*speakers, *labels]))
        self.labels.setPlainText("\n".join(names))
        self.labels.setFixedHeight(5 * self.labels.fontMetrics().lineSpacing())
        others = [name for name in labels if name not in names]
        advice = "One on each line, as the file spells it."
        if others:
            advice += f" It also has {quote_names(others)}."
        box = QWidget()
        box.setLayout(row(22, column(self.labels, label(advice, "muted", wrap=True), spacing=4)))
        return box

    def _make_column_choices(self) -> QWidget:
        choices = []
        for box, item in zip(self.roles, self.reading.columns, strict=True):
            box.addItems(list(_ROLES.values()))
            box.setCurrentText(_ROLES[item.role])
            choices.append(column(label(quote_names([item.name[:18]]), "muted"), box, spacing=2))
        strip, area = QWidget(), QScrollArea(widgetResizable=True)
        strip.setLayout(row(22, *choices, None, spacing=8))
        area.setFrameShape(QScrollArea.Shape.NoFrame)
        area.setWidget(strip)
        area.setFixedHeight(strip.sizeHint().height() + area.horizontalScrollBar().sizeHint().height())
        return area

    def _chosen_read_as(self) -> ReadAs:
        if self.with_labels.isChecked():
            names = tuple(filter(None, map(str.strip, self.labels.toPlainText().splitlines())))
            if not names:
                raise StetError("Type at least one label")
            return ReadAs(speakers=names)
        if self.with_columns.isChecked():
            roles = tuple(list(_ROLES)[box.currentIndex()] for box in self.roles)
            if Role.SPEECH not in roles:
                raise StetError("Choose the column that holds the speech")
            return ReadAs(columns=roles)
        return ReadAs(prose=self.as_prose.isChecked())

    def _refresh_preview(self) -> None:
        self._labels_box.setVisible(self.with_labels.isChecked())
        self._columns_box.setVisible(self.with_columns.isChecked())
        self.preview.clear()
        self.summary.clear()
        if (chosen := self._chosen_read_as()) != self.read_as:
            self.reading, self.read_as = self._status.wait_for("Reading", partial(self._read, chosen)), chosen
        items = []
        for turn in self.reading.transcript.turns[:_TURNS_SHOWN]:
            time = "" if turn.begins is None else clock(turn.begins)
            speech = turn.blocks[0].text[:_LETTERS_SHOWN].replace("\n", " ¶ ").replace("\t", " ⇥ ")
            items.append(QTreeWidgetItem([time, (turn.speaker or "")[:40], speech]))
        replace_table_rows(self.preview, items)
        self.summary.setText(" ".join([f"Read as {self.reading.summary}.", *self.reading.remarks]))
