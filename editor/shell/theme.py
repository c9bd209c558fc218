"""Applies the colours, fonts and icons of the light or dark theme, by default whichever the system uses."""

from dataclasses import asdict
from functools import cache
from string import Template

from PySide6.QtCore import QDir, QObject, Qt, Signal
from PySide6.QtGui import QAction, QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QApplication

from editor.shell.colours import DARK, LIGHT, Colours
from editor.shell.settings import Settings
from engine.storage.settings import Setting
from resources import resource

MODES = {"system": "Follow the &System", "light": "&Light Theme", "dark": "&Dark Theme"}
THEME = Setting("view.theme", "system", MODES)
PROSE_FAMILY = "Source Serif 4"
_INTERFACE_FAMILY = "Source Sans 3"
_ICON_SIZE = 18
_PALETTE_ROLES_BY_COLOUR = {
    "panel": ("Window", "AlternateBase"),
    "raised": ("Base", "Button", "ToolTipBase"),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText"),
    "muted": ("PlaceholderText",),
    "accent": ("Highlight", "Accent", "Link"),
    "on_accent": ("HighlightedText",),
}


class Theme(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, settings: Settings) -> None:
        super().__init__(parent)
        self._settings = settings
        self._icons: dict[QAction | QAbstractButton, tuple[str, str]] = {}
        _set_up_application()
        self._apply_theme()
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)

    @property
    def mode(self) -> str:
        return self._settings[THEME]

    def set_mode(self, mode: str) -> None:
        self._settings.remember(THEME, mode)
        self._apply_theme()

    def set_themed_icon(self, target: QAction | QAbstractButton, name: str, colour: str = "text") -> None:
        """Set the icon of `target` to resources/icons/NAME.svg, and recolour it whenever the theme changes.

        `colour` is the name of a field of `Colours`.
        """
        if target not in self._icons:
            target.destroyed.connect(lambda: self._icons.pop(target, None))
        self._icons[target] = name, colour
        target.setIcon(self.icon(name, colour))

    def icon(self, name: str, colour: str = "text") -> QIcon:
        return _load_tinted_icon(name, getattr(self.colours, colour), self.colours.disabled)

    def _apply_theme(self) -> None:
        system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.colours = DARK if self.mode == "dark" or (self.mode == "system" and system_is_dark) else LIGHT
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        sheet = Template(resource("style.qss").read_text("utf-8")).substitute(asdict(self.colours))
        if app.styleSheet() != sheet:
            app.setPalette(_make_palette(self.colours))
            app.setStyleSheet(sheet)
        for target, (name, colour) in self._icons.items():
            self.set_themed_icon(target, name, colour)
        self.changed.emit()


@cache
def _set_up_application() -> None:
    QApplication.setStyle("Fusion")
    QDir.addSearchPath("icons", resource("icons"))
    for path in resource("fonts").glob("*.ttf"):
        QFontDatabase.addApplicationFont(str(path))
    font = QApplication.font()
    font.setFamilies([_INTERFACE_FAMILY, font.family()])
    # Enlarge the font a little, because Source Sans looks smaller than other fonts of the same point size.
    font.setPointSizeF(max(font.pointSizeF() * 1.08, 10.5))
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    QApplication.setFont(font)


def _make_palette(colours: Colours) -> QPalette:
    palette = QPalette(QColor(colours.raised), QColor(colours.panel))
    for name, roles in _PALETTE_ROLES_BY_COLOUR.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], QColor(getattr(colours, name)))
    for role in _PALETTE_ROLES_BY_COLOUR["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], QColor(colours.disabled))
    return palette


@cache
def _load_tinted_icon(name: str, colour: str, disabled: str) -> QIcon:
    source, icon = resource("icons", f"{name}.svg").read_text("utf-8"), QIcon()
    # Draw the icon for each connected screen's scale, and at 200% for a screen that is connected later.
    scales = {2.0, *(screen.devicePixelRatio() for screen in QApplication.screens())}
    for mode, ink in ((QIcon.Mode.Normal, colour), (QIcon.Mode.Disabled, disabled)):
        renderer = QSvgRenderer(source.replace("currentColor", ink).encode())
        for size in (round(_ICON_SIZE * scale) for scale in scales):
            pixmap = QPixmap(size, size)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                renderer.render(painter)
            icon.addPixmap(pixmap, mode)
    return icon
