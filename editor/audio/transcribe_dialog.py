"""The Transcribe dialog, which asks for the model, the language, speaker labelling and where to begin."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QGridLayout,
    QRadioButton,
    QWidget,
)

from editor.audio.speaker_count import SpeakerCount
from editor.shell.settings import RECOGNISER, RECOGNISER_FOLDER, Settings
from editor.shell.widgets import column, label, row, with_accessible_name
from engine.audio.catalogue import FOR_OTHER_LANGUAGES, PARAKEET, RECOGNISERS
from engine.clock import clock
from engine.models.hub import find_cached_model
from engine.storage.settings import Setting
from engine.text.language_codes import LISTED, language_name

_LANGUAGE = Setting("audio.language", "")
_FINDS_SPEAKERS = Setting("audio.speakers", True)
_MODEL_DESCRIPTIONS = {
    PARAKEET: f"Recommended for English and six more languages. Others go to Whisper {FOR_OTHER_LANGUAGES}",
    "tiny": "Whisper, for a rough draft",
    "base": "Whisper, for clear speech",
    "small": "Whisper, more accurate and slower",
    "turbo": "Whisper at its best; slow without a graphics card",
}


@dataclass(frozen=True)
class TranscribeChoices:
    model: str
    """The model's name, or the folder of a Whisper model."""
    language: str | None
    start_seconds: float
    """The time at which to continue an unfinished transcript, or 0 to transcribe from the beginning."""
    finds_speakers: bool
    speakers: int | None
    """The number of speakers, if the user knows it."""


class TranscribeDialog(QDialog):
    """Asks for the transcription options.

    `reached` is the time in seconds at which an unfinished transcript ends, or None. If given, the dialog
    offers to continue from there.
    """

    def __init__(self, parent: QWidget, settings: Settings, reached: float | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Transcribe")
        self._settings, self._reached = settings, reached or 0.0
        self._folder = settings[RECOGNISER_FOLDER]
        self.sizes = {size: QRadioButton(f"&{size.title()}") for size in RECOGNISERS}
        self.sizes["turbo"].setText("T&urbo")
        self.from_folder, self._folder_name = (
            QRadioButton("From a &folder…"),
            label(Path(self._folder).name, "muted"),
        )
        grid = QGridLayout()
        grid.setHorizontalSpacing(22)
        grid.setVerticalSpacing(9)
        for number, (size, model) in enumerate(RECOGNISERS.items()):
            state = "On this computer" if find_cached_model(model) else f"{model.size_text} download"
            self.sizes[size].setAccessibleDescription(f"{_MODEL_DESCRIPTIONS[size]}. {state}.")
            for place, widget in enumerate(
                (self.sizes[size], label(_MODEL_DESCRIPTIONS[size]), label(state, "muted"))
            ):
                grid.addWidget(widget, number, place)
        grid.addWidget(self.from_folder, len(RECOGNISERS), 0)
        grid.addWidget(self._folder_name, len(RECOGNISERS), 1, 1, 2)
        self.sizes.get(settings[RECOGNISER], self.from_folder).setChecked(True)
        self.from_folder.clicked.connect(self._ask_for_model_folder)

        self.language = with_accessible_name("Language", QComboBox(maxVisibleItems=16))
        self.language.addItem("Detect automatically", "")
        codes = {language_name(code): code for code in LISTED}
        for name, code in sorted(codes.items()):
            self.language.addItem(name, code)
        self.language.setCurrentIndex(max(self.language.findData(settings[_LANGUAGE]), 0))
        self.finds_speakers, self.count = QCheckBox("&Label the speakers"), SpeakerCount()
        self.finds_speakers.toggled.connect(self.count.setEnabled)
        self.finds_speakers.setChecked(settings[_FINDS_SPEAKERS])
        self.count.setEnabled(self.finds_speakers.isChecked())
        self.resume = QCheckBox(f"&Keep the text, and go on from {clock(self._reached)}", self)
        self.resume.setChecked(reached is not None)
        self.resume.setHidden(reached is None)

        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Transcribe", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        note = label("This runs on your computer. The recording is never sent anywhere.", "muted")
        models, spoken = label("Speech recognition", "section"), label("Language", "section")
        who = label("Speakers", "section"), row(self.finds_speakers, self.count, None, spacing=14)
        parts = models, grid, 8, spoken, row(self.language, None), 8, *who, self.resume, 8, note, 4, buttons
        self.setLayout(column(*parts, spacing=8, margins=(22, 18)))

    @property
    def choices(self) -> TranscribeChoices:
        model = self._chosen_model if self._chosen_model in RECOGNISERS else self._folder
        language = self.language.currentData() or None
        after = self._reached if self.resume.isChecked() else 0.0
        return TranscribeChoices(model, language, after, self.finds_speakers.isChecked(), self.count.number)

    def accept(self) -> None:
        if self.from_folder.isChecked() and not self._folder:
            self._ask_for_model_folder()
            return
        self._settings.store_choice(
            {
                RECOGNISER: self._chosen_model,
                RECOGNISER_FOLDER: self._folder,
                _LANGUAGE: self.language.currentData(),
                _FINDS_SPEAKERS: self.finds_speakers.isChecked(),
            }
        )
        super().accept()

    @property
    def _chosen_model(self) -> str:
        return next((size for size, choice in self.sizes.items() if choice.isChecked()), "folder")

    def _ask_for_model_folder(self) -> None:
        chosen = QFileDialog.getExistingDirectory(self, "Choose a Folder with a Whisper Model", self._folder)
        self._folder = chosen or self._folder
        self._folder_name.setText(Path(self._folder).name)
