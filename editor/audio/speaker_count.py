"""The combo box for the number of speakers, and the Find Speakers dialog that contains it."""

from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QDialogButtonBox, QWidget

from editor.shell.widgets import column, label, row, with_accessible_name
from engine.errors import counted
from engine.transcript.speaker_embeddings import MOST_SPEAKERS


class SpeakerCount(QComboBox):
    def __init__(self) -> None:
        super().__init__(maxVisibleItems=12)
        with_accessible_name("Number of speakers", self)
        self.addItem("Let Stet count them", None)
        for number in range(1, MOST_SPEAKERS + 1):
            self.addItem(counted(number, "speaker"), number)

    @property
    def number(self) -> int | None:
        return self.currentIndex() or None


class FindSpeakersDialog(QDialog):
    def __init__(self, parent: QWidget, *, has_confirmed_speakers: bool, has_turns_to_label: bool) -> None:
        """Build the dialog.

        `has_confirmed_speakers` says that some turn has a speaker who is not a guess. `has_turns_to_label`
        says that some turn has no speaker, or only a guess.
        """
        super().__init__(parent)
        self.setWindowTitle("Find Speakers")
        self.count = SpeakerCount()
        self.everywhere = QCheckBox("Label &all turns again, even those that have a speaker", self)
        self.everywhere.setHidden(not has_confirmed_speakers)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        find = buttons.addButton("Find Speakers", QDialogButtonBox.ButtonRole.AcceptRole)
        find.setDefault(True)
        find.setEnabled(has_turns_to_label)
        self.everywhere.toggled.connect(lambda is_on: find.setEnabled(is_on or has_turns_to_label))
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        about = (
            "If you know how many people speak, say so."
            if has_turns_to_label
            else "Every turn has a speaker."
        )
        note = label("Voices are told apart on this computer. The words stay as they are.", "muted")
        parts = label(about, "heading"), row(self.count, None), self.everywhere, 8, note, 4, buttons
        self.setLayout(column(*parts, spacing=8, margins=(22, 18)))
