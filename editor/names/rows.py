"""The rows of the Names panel's two lists: one for each name, and one for each use of a name."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTreeWidgetItem

from editor.shell.theme import Theme

if TYPE_CHECKING:
    from engine.names.finding.survey import Candidate, Occurrence

_MAX_OUTCOME_LENGTH = 16
_Index = QModelIndex | QPersistentModelIndex


def name_row(name: "Candidate", theme: Theme) -> QTreeWidgetItem:
    """Return the list row for a name. An undecided name shows Stet's guess with a question mark."""
    if name.entry:
        outcome = "Kept" if name.entry.is_kept else name.entry.pseudonym
    elif name.undecided_count:
        outcome = f"{_guess_label(name)}?"
    else:
        outcomes = {use.pseudonym or "Kept" for use in name.occurrences}
        outcome = outcomes.pop() if len(outcomes) == 1 else "One by one"
    doubted = f" ({name.undecided_count:,}?)" if name.entry and name.undecided_count else ""
    return _make_row(
        name.name, outcome, f"{name.count:,}{doubted}", is_undecided=bool(name.undecided_count), theme=theme
    )


def _guess_label(name: "Candidate") -> str:
    pseudonyms = list(dict.fromkeys(owner.pseudonym for owner in name.owners if not owner.is_kept))
    if pseudonyms:
        return " or ".join(pseudonyms)
    if name.related_entry:
        return f"As {name.related_entry.name}"
    return "Speaker" if name.is_speaker else name.kind


def use_row(use: "Occurrence", theme: Theme) -> QTreeWidgetItem:
    place = f"{use.place.capitalize()}: " if use.place else ""
    outcome = use.pseudonym or ("A word" if use.is_ordinary_word else "" if use.is_undecided else "Kept")
    parts = [place + use.before, use.text, use.after]
    item = _make_row(
        "".join(parts),
        f"{outcome}?" if use.is_undecided else outcome,
        is_undecided=use.is_undecided,
        theme=theme,
        bold=False,
    )
    item.setData(0, Qt.ItemDataRole.UserRole, parts)
    return item


class PassageDelegate(QStyledItemDelegate):
    """Paints an occurrence of a name on two lines: the preceding text, then the bold name and the rest."""

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return super().sizeHint(option, index) + QSize(0, option.fontMetrics.height())

    def initStyleOption(self, option: QStyleOptionViewItem, index: _Index) -> None:
        super().initStyleOption(option, index)
        option.text = ""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        super().paint(painter, option, index)
        before, name, after = index.data(Qt.ItemDataRole.UserRole)
        box, bold, metrics = option.rect.adjusted(6, 5, -2, -5), QFont(option.font), option.fontMetrics
        bold.setWeight(QFont.Weight.DemiBold)
        name = QFontMetrics(bold).elidedText(name, Qt.TextElideMode.ElideRight, box.width())
        width, top = QFontMetrics(bold).horizontalAdvance(name), box.top() + metrics.ascent()
        second = top + metrics.height() if before.strip() else top
        painter.save()
        painter.setPen(option.palette.text().color())
        painter.drawText(box.left(), top, metrics.elidedText(before, Qt.TextElideMode.ElideLeft, box.width()))
        after = metrics.elidedText(after, Qt.TextElideMode.ElideRight, box.width() - width)
        painter.drawText(box.left() + width, second, after)
        painter.setFont(bold)
        painter.drawText(box.left(), second, name)
        painter.restore()


def _make_row(
    first: str, outcome: str, *rest: str, is_undecided: bool, theme: Theme, bold: bool = True
) -> QTreeWidgetItem:
    item = QTreeWidgetItem(
        [
            first,
            outcome if len(outcome) <= _MAX_OUTCOME_LENGTH else outcome[: _MAX_OUTCOME_LENGTH - 1] + "…",
            *rest,
        ]
    )
    item.setForeground(1, QColor(theme.colours.error if is_undecided else theme.colours.muted))
    if is_undecided and bold:
        font = QFont()
        font.setWeight(QFont.Weight.DemiBold)
        item.setFont(0, font)
    return item
