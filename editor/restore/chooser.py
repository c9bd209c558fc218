"""The toolbar's button that names the engine, and its list of engines with their download sizes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QWidget

from editor.restore.engines import Engines, engine_label, pretrained_models_for
from editor.shell.commands import Commands
from editor.shell.theme import Theme
from editor.shell.widgets import button, column, escape_menu_text, label, row, with_accessible_name
from engine.restore.catalogue import ENGINES
from engine.text.records import ENGLISH

_MAX_NAME_PIXELS = 180
"""The engine's name is shortened to this width, since a trained engine's folder name can be long."""


class EngineChooser:
    def __init__(self, engines: Engines, commands: Commands, theme: Theme) -> None:
        self._engines, self._theme = engines, theme
        commands.add(*engines.commands(self._open_engine_list))
        self.button = button("", commands["engine.choose"], "tool")
        # A right-to-left layout puts the arrow icon after the engine's name.
        self.button.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
        theme.set_themed_icon(self.button, "chevron-down", "muted")
        engines.changed.connect(self._show_engine_name)
        self._show_engine_name()

    def _show_engine_name(self) -> None:
        engines = self._engines
        name = engine_label(engines.selected_name)
        if engines.selected_name != engines.effective_name:
            name += ", in this study's style"
        short = self.button.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _MAX_NAME_PIXELS)
        self.button.setText(f"Engine: {escape_menu_text(short)}")
        self.button.setAccessibleName(f"Engine: {name}")

    def _open_engine_list(self) -> None:
        engines, choices = self._engines, EngineList(self.button, self._theme)
        for name, item in engines.listed_engines.items():
            run = partial(engines.choose, name)
            choices.add(
                item.label,
                item.about,
                self._download_size_label(name),
                run,
                chosen=name == engines.selected_name,
            )
        if engines.selected_name not in ENGINES:
            about = "An engine that was trained on this computer."
            choices.add(
                engine_label(engines.selected_name), about, "", engines.ask_for_trained_engine, chosen=True
            )
        choices.pop_up(self.button.mapToGlobal(QPoint(0, self.button.height() + 2)))

    def _download_size_label(self, name: str) -> str:
        if missing := self._engines.missing_models(name):
            return f"{' and '.join(model.size_text for model in missing)} download"
        return "On this computer" if pretrained_models_for(name, [ENGLISH.code]) else "Built in"


class EngineList(QFrame):
    """The pop-up list of engines. Each entry shows a name, a download size and a description."""

    def __init__(self, parent: QWidget, theme: Theme) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("popup")
        self._theme = theme
        self._callbacks: list[Callable[[], object]] = []
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)
        self.list = with_accessible_name("Engines", QListWidget())
        self.list.setMouseTracking(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemEntered.connect(self.list.setCurrentItem)
        self.list.itemClicked.connect(self._run_current_entry)
        self.setLayout(column(self.list, margins=(4, 4)))

    def add(self, name: str, about: str, cost: str, run: Callable[[], object], *, chosen: bool) -> None:
        entry, tick = QWidget(), label()
        entry.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        tick.setFixedWidth(18)
        if chosen:
            tick.setPixmap(self._theme.icon("check", "accent").pixmap(QSize(18, 18), self.devicePixelRatio()))
        words = column(
            row(label(name, "heading"), None, label(cost, "muted")), label(about, "muted"), spacing=1
        )
        entry.setLayout(row(tick, words, spacing=10, margins=(10, 8)))
        item = QListWidgetItem(self.list)
        spoken_name = f"{name}, chosen" if chosen else name
        item.setData(Qt.ItemDataRole.AccessibleTextRole, f"{spoken_name}. {about} {cost}")
        self.list.setItemWidget(item, entry)
        item.setSizeHint(entry.sizeHint())
        self._callbacks.append(run)
        if chosen:
            self.list.setCurrentItem(item)

    def pop_up(self, corner: QPoint) -> None:
        sizes = [self.list.item(number).sizeHint() for number in range(self.list.count())]
        self.list.setFixedSize(max(size.width() for size in sizes), sum(size.height() for size in sizes))
        self.adjustSize()
        rightmost = self.screen().availableGeometry().right() - self.width()
        self.move(min(corner.x(), rightmost), corner.y())
        self.show()
        self.list.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._run_current_entry()
        else:
            super().keyPressEvent(event)

    def _run_current_entry(self) -> None:
        run = self._callbacks[self.list.currentRow()]
        self.close()
        run()
