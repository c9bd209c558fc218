"""The Process All dialog, in which the user sets the study's options and starts a run."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from editor.audio.speaker_count import SpeakerCount
from editor.files.form_dialog import FormDialog
from editor.files.options_form import OptionsForm
from editor.shell.settings import RECOGNISER, Settings
from editor.shell.widgets import column, dialog_button, label, row, with_accessible_name
from engine.audio.catalogue import RECOGNISERS
from engine.errors import counted
from engine.storage.settings import Setting
from engine.study.entries import Entry
from engine.study.settings import (
    EXPORTS_ALL,
    FINDS_SPEAKERS,
    LANGUAGE,
    LISTENS,
    PRESET,
    SPEAKER_COUNT,
)
from engine.study.study import Study
from engine.study.summary import Stage
from engine.text.language_codes import LISTED, language_name
from engine.transcript.features import Preset


class ProcessDialog(FormDialog):
    def __init__(self, parent: QWidget, study: Study, entries: Sequence[Entry], settings: Settings) -> None:
        super().__init__(parent, "Process All", "&Start")
        self._study, self._study_settings, self._settings = study, study.settings, settings
        languages = {"": "Detect for each file"} | {
            code: language_name(code) for code in sorted(LISTED, key=language_name)
        }
        self.language = _make_combo_box("Language", languages, study.language or "")
        models = {name: model.name for name, model in RECOGNISERS.items()}
        self.model = _make_combo_box(
            "Model", {settings.recogniser: "Whisper, from your folder"} | models, settings.recogniser
        )
        self.preset = _make_combo_box(
            "Style", {it.value: f"{it.label}: {it.summary.lower()}" for it in Preset}, study.preset.value
        )
        self.speakers, self.count = self._make_checkbox(FINDS_SPEAKERS, "La&bel them"), SpeakerCount()
        self.count.setCurrentIndex(min(max(self._study_settings[SPEAKER_COUNT], 0), self.count.count() - 1))
        self.listen = self._make_checkbox(LISTENS, "Listen &to those that have a transcript too")
        self.export = self._make_checkbox(EXPORTS_ALL, "E&xport each to the study's Exports folder")
        speakers = list(dict.fromkeys(name for entry in entries for name in entry.summary.speakers))
        self.form = form = OptionsForm(self, settings, speakers)
        # Let the form accept an empty pseudonym list. Names are added later, once there are transcripts.
        form.has_name_decisions = True
        rows: list[tuple[str, QWidget]] = [
            ("Lan&guage", self.language),
            ("Styl&e", self.preset),
            ("", self.export),
        ]
        if any(entry.recording for entry in entries):
            who = QWidget()
            who.setLayout(row(self.speakers, self.count, None, spacing=14))
            rows[1:1] = [("&Recordings", self.model), ("", self.listen), ("Speakers", who)]
        for number, (text, widget) in enumerate(rows):
            form.insertRow(number, text, widget)
        stages = [entry.summary.stage for entry in entries if not entry.summary.fault]
        due = (
            f"{counted(count, noun)} to {verb}"
            for noun, verb, stage in (
                ("recording", "transcribe", Stage.NOT_TRANSCRIBED),
                ("transcript", "restore", Stage.NOT_RESTORED),
            )
            if (count := stages.count(stage))
        )
        about = ", and ".join(due) or "All are restored"
        about += ". It runs while you work, and leaves what you have decided as it is."
        self.lay_out(
            column(label(about, wrap=True), 6, form),
            dialog_button("Save Options &Only", self._save_without_starting),
        )
        form.changed.emit()
        form.changed.connect(self.grow_to_fit_text)
        self.should_start_run = False

    def on_confirm(self) -> None:
        self._store_choices()
        self.should_start_run = True
        self.accept()

    def _save_without_starting(self) -> None:
        self.run_and_show_errors(self.on_confirm)
        self.should_start_run = False

    def _store_choices(self) -> None:
        self._study.reload()
        self.form.store_options()
        self._study_settings.update(
            {
                LANGUAGE: self.language.currentData(),
                PRESET: self.preset.currentData(),
                SPEAKER_COUNT: self.count.number or 0,
                FINDS_SPEAKERS: self.speakers.isChecked(),
                LISTENS: self.listen.isChecked(),
                EXPORTS_ALL: self.export.isChecked(),
            }
        )
        self._study.gate()  # Raises StetError now, before the run starts, if the pseudonym list is damaged.
        if self.model.currentData() in RECOGNISERS:
            self._settings.store_choice({RECOGNISER: self.model.currentData()})

    def _make_checkbox(self, setting: Setting[bool], text: str) -> QCheckBox:
        box = QCheckBox(text)
        box.setChecked(self._study_settings[setting])
        return box


def _make_combo_box(name: str, choices: dict[str, str], chosen: str) -> QComboBox:
    box = with_accessible_name(name, QComboBox(maxVisibleItems=16))
    for value, text in choices.items():
        box.addItem(text, value)
    box.setCurrentIndex(max(box.findData(chosen), 0))
    return box
