"""The light and dark colours. Every text colour meets WCAG AA on each surface that it is drawn on."""

from dataclasses import dataclass

from PySide6.QtGui import QColor

from engine.transcript.features import Feature

# The opacities of the tints that are painted behind the text.
SURE_TINT, PLAIN_TINT, DOUBTFUL_TINT, SPOTLIGHT_TINT = 0.11, 0.18, 0.32, 0.07
MARKER_TINT, CHECK_TINT = 0.32, 0.24


@dataclass(frozen=True)
class Colours:
    name: str
    page: str
    panel: str
    raised: str
    """The background of buttons, input fields and tooltips."""
    hover: str
    line: str
    outline: str
    text: str
    muted: str
    disabled: str
    accent: str
    accent_hover: str
    on_accent: str
    notice: str
    marker: str
    """The highlight behind search matches and commented passages."""
    check: str
    error: str
    speakers: tuple[str, ...]

    def feature(self, feature: Feature) -> str:
        return feature.colours[self.name]

    def speaker(self, number: int) -> QColor:
        return QColor(self.speakers[number % len(self.speakers)])


def tint(colour: str, strength: float) -> QColor:
    """Return `colour` with its opacity set to `strength`, from 0 to 1."""
    tinted = QColor(colour)
    tinted.setAlphaF(strength)
    return tinted


LIGHT = Colours(
    name="light",
    page="#fffefc",
    panel="#f5f4f0",
    raised="#ffffff",
    hover="#e9e7e1",
    line="#e0ded7",
    outline="#c4c1b8",
    text="#22252a",
    muted="#5d6168",
    disabled="#a3a5a8",
    accent="#24559f",
    accent_hover="#1c4583",
    on_accent="#ffffff",
    notice="#fdf3d7",
    marker="#f0b400",
    check="#d16b00",
    error="#b9291f",
    speakers=("#24559f", "#9a4a12", "#1d6b55", "#84399a", "#a52f4f", "#56650f", "#0f6880", "#6b5540"),
)

DARK = Colours(
    name="dark",
    page="#1b1d21",
    panel="#23262b",
    raised="#2c3036",
    hover="#363a42",
    line="#34383f",
    outline="#4f555f",
    text="#e4e3df",
    muted="#a7abb3",
    disabled="#666b74",
    accent="#8ab4f8",
    accent_hover="#a5c6fb",
    on_accent="#12233d",
    notice="#3d3520",
    marker="#d9a521",
    check="#f0a030",
    error="#ff8f85",
    speakers=("#8ab4f8", "#eba76e", "#6fcfb0", "#d3a0e6", "#f596af", "#bccb6c", "#6cc6e0", "#cdb79e"),
)
