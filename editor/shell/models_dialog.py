"""The list of models in Settings, where they are downloaded, deleted, and carried between computers."""

import gc
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QHeaderView,
    QProgressBar,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from editor.shell.dialogs import ask, run_dialog
from editor.shell.downloads import error_as_sentence
from editor.shell.jobs import Job, Scheduler
from editor.shell.notices import Notices
from editor.shell.widgets import (
    TimeLeftEstimator,
    announce,
    column,
    dialog_button,
    label,
    row,
    table,
    with_accessible_name,
)
from engine.models.hub import HubModel, download_links, find_cached_model, size_text
from engine.models.transfer import is_shared, stored_bytes
from engine.progress import Report
from engine.workflow import model_store as store
from engine.workflow.model_store import Outcome

_SIZE = QSize(840, 690)
_PROGRESS_STEPS = 1000
_STATE_COLUMN = 3
_INTRODUCTION = (
    "Select one model or several. Editing, exporting and the Fast engine need none. Downloads come from "
    "Hugging Face, and your text and recordings stay on this computer."
)
_WITHOUT_INTERNET = (
    "On a computer that has internet, download the models and copy them to a folder, such as a USB stick. If "
    "Stet is not installed there, open the links in a browser and save all the files in one folder. Then add "
    "that folder on the computer that has none."
)


class ModelManager(QObject):
    """Downloads, copies and deletes models in the background. A job goes on if the dialog closes."""

    ended = Signal(Outcome)

    def __init__(
        self,
        parent: QWidget,
        scheduler: Scheduler,
        notices: Notices,
        unload_engine: Callable[[], None],
    ) -> None:
        super().__init__(parent)
        self.lane, self._study_lane = scheduler.models, scheduler.study_run
        self._notices, self._unload_engine = notices, unload_engine
        self._is_dialog_open = False
        self.job: Job | None = None

    @property
    def models_are_in_use(self) -> bool:
        return self.lane.visible_job is not None or not self._study_lane.is_idle

    def show_dialog(self, parent: QWidget) -> None:
        self._is_dialog_open = True
        run_dialog(ModelsDialog(parent, self))
        self._is_dialog_open = False

    def run(self, activity: str, work: Callable[[Report], Outcome]) -> None:
        outcomes = [Outcome([f"{activity} was stopped."])]

        def report_outcome() -> None:
            self.job, outcome = None, outcomes[-1]
            self.ended.emit(outcome)
            if not self._is_dialog_open:
                self._notices.post(" ".join((*outcome.faults, *outcome.done)))

        self.job = Job(
            activity,
            lambda worker: work(worker.report),
            on_done=outcomes.append,
            on_error=lambda error: outcomes.append(Outcome(faults=[error_as_sentence(error)])),
            on_end=report_outcome,
        )
        self.lane.run(self.job)

    def delete(self, models: Sequence[HubModel]) -> None:
        # Unload the engine first, because Windows can't delete an open file. Its files may stay open until
        # garbage collection has run, so `delete_models` retries.
        self.lane.run(Job("", lambda _: self._unload_engine(), on_done=lambda _: gc.collect()))
        self.run("Deleting", partial(store.delete_models, models))

    def cancel(self) -> None:
        if self.job:
            self.job.cancel()
            self.lane.changed.emit()


class ModelsDialog(QDialog):
    def __init__(self, parent: QWidget, manager: ModelManager) -> None:
        super().__init__(parent)
        self.setWindowTitle("Models")
        self._manager, self._time_estimator = manager, TimeLeftEstimator()
        self._models = [listed.model for listed in store.MODELS.values()]
        self.table = _make_table()
        self.download = dialog_button("&Download", self._download)
        self.delete = dialog_button("D&elete…", self._delete)
        self.copy = dialog_button("Copy &to a Folder…", self._copy_to_folder)
        self.links = dialog_button("Copy &Links", self._copy_links)
        self.add = dialog_button("&Add from a Folder…", self._add_from_folder)
        self.companions, self.disk_usage = label(role="muted"), label(role="muted")
        self.activity = label(role="muted")
        self.faults, self.message = label(role="error", wrap=True), label(wrap=True)
        self.progress = with_accessible_name("Progress", QProgressBar(textVisible=False))
        self.cancel = dialog_button("&Cancel", manager.cancel)
        self._busy = QWidget()
        self._busy.setLayout(row(self.activity, self.progress, self.cancel, spacing=10))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        parts = (
            *(label(_INTRODUCTION, wrap=True), self.table),
            *(row(self.download, self.delete, 6, self.companions, None), 6),
            *(
                label("For a computer without internet", "section"),
                label(_WITHOUT_INTERNET, "muted", wrap=True),
            ),
            *(row(self.copy, self.links, self.add, None), 4, self._busy, self.faults, self.message),
            row(self.disk_usage, None, buttons),
        )
        self.setLayout(column(*parts, spacing=8, margins=(22, 18)))
        self.resize(_SIZE.boundedTo(self.screen().availableSize() * 0.9))

        self.table.itemSelectionChanged.connect(self._update_buttons)
        manager.lane.changed.connect(self._show_model_states)
        manager.lane.progressed.connect(self._show_progress)
        manager.ended.connect(self._show_outcome)
        self._show_model_states()
        self._show_outcome(Outcome())
        self.table.setFocus()

    @property
    def _selected_models(self) -> list[HubModel]:
        rows = sorted(index.row() for index in self.table.selectionModel().selectedRows())
        return [self._models[number] for number in rows]

    def _show_model_states(self) -> None:
        for number, model in enumerate(self._models):
            if item := self.table.topLevelItem(number):
                item.setText(_STATE_COLUMN, store.state_of(model))
                spoken = ". ".join(item.text(place) for place in range(self.table.columnCount()))
                item.setData(0, Qt.ItemDataRole.AccessibleTextRole, spoken)
        disk_usage = sum(map(stored_bytes, self._models))
        self.disk_usage.setText(
            f"The models take {size_text(disk_usage)} on this computer." if disk_usage else ""
        )
        self._update_buttons()
        self._show_job_status()

    def _update_buttons(self) -> None:
        selected, is_idle = self._selected_models, self._manager.job is None
        missing = store.still_to_download(selected)
        size = size_text(sum(model.size for model in missing))
        self.download.setText(f"&Download {size}" if missing else "&Download")
        companions = [model for model in missing if model not in selected]
        self.companions.setText(f"The download includes {store.names_of(companions)}." if companions else "")
        self.download.setAccessibleDescription(self.companions.text())
        self._set_button_enabled(self.download, is_idle and bool(missing))
        self._set_button_enabled(self.delete, is_idle and any(map(stored_bytes, selected)))
        self._set_button_enabled(self.copy, is_idle and any(map(find_cached_model, selected)))
        self._set_button_enabled(self.links, bool(selected))
        self._set_button_enabled(self.add, is_idle)

    def _set_button_enabled(self, button: QPushButton, is_enabled: bool) -> None:
        """Enable or disable a button. If a focused button is disabled, move the focus to the table.

        Qt would otherwise focus the next button, which a stray key press could then trigger.
        """
        if not is_enabled and self.focusWidget() is button:
            self.table.setFocus()
        button.setEnabled(is_enabled)

    def _show_job_status(self) -> None:
        job, running = self._manager.job, self._manager.lane.visible_job
        self._set_button_enabled(self.cancel, job is not None)
        self._busy.setVisible(job is not None)
        if job and running:
            waiting = "" if job is running else ", once Stet's other work is done"
            self.activity.setText("Cancelling…" if job.cancelled.is_set() else f"{job.label}{waiting}…")
            self.progress.setRange(0, 0)
            self._show_outcome(Outcome())
            self._time_estimator = TimeLeftEstimator()

    def _show_progress(self, share: float) -> None:
        job = self._manager.job
        if job and job is self._manager.lane.visible_job and not job.cancelled.is_set():
            self.progress.setRange(0, _PROGRESS_STEPS)
            self.progress.setValue(round(share * _PROGRESS_STEPS))
            self.activity.setText(f"{self._time_estimator.with_time_left(job.label, share)}…")

    def _show_outcome(self, outcome: Outcome) -> None:
        for widget, sentences in ((self.faults, outcome.faults), (self.message, outcome.done)):
            widget.setText("\n".join(sentences))
            widget.setVisible(bool(sentences))
            if sentences:
                announce(self, widget.text())

    def _download(self) -> None:
        missing = store.still_to_download(self._selected_models)
        size = size_text(sum(model.size for model in missing))
        self._manager.run(f"Downloading {size}", partial(store.download_models, missing))

    def _delete(self) -> None:
        if self._manager.models_are_in_use:
            self._show_outcome(Outcome(faults=["Stet is at work. Delete models once it has finished."]))
            return
        models = list(filter(stored_bytes, self._selected_models))
        detail = (
            f"This frees {size_text(sum(map(stored_bytes, models)))}, and changes no transcript. "
            "To use a model again, you will need the internet or a folder that holds it."
        )
        if shared := list(filter(is_shared, models)):
            detail += (
                f"\n\nAnother program on this computer seems to use {store.names_of(shared)} too, "
                "and would then have to download the same files again."
            )
        if ask(self, f"Delete {store.names_of(models)}?", ["Delete"], detail):
            self._manager.delete(models)

    def _copy_to_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose Where to Copy the Models"):
            self._manager.run(
                "Copying models", partial(store.copy_to_folder, self._selected_models, Path(folder))
            )

    def _copy_links(self) -> None:
        models = store.with_companions(self._selected_models)
        links = download_links(models)
        QApplication.clipboard().setText("\n".join(links))
        told = f"The links for {store.names_of(models)} are copied. Paste them into a note or an e-mail."
        self._show_outcome(Outcome([told]))

    def _add_from_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose a Folder with Models"):
            self._manager.run("Adding models", partial(store.add_from_folder, Path(folder)))


def _make_table() -> QTreeWidget:
    widget = table("Models", "Model", "For", "Size", "State")
    widget.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
    widget.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
    widget.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
    items = []
    for listed in store.MODELS.values():
        title = listed.model.title.removeprefix("the ")
        items.append(QTreeWidgetItem([title[0].upper() + title[1:], listed.purpose, listed.model.size_text]))
        items[-1].setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    widget.addTopLevelItems(items)
    widget.setCurrentItem(items[0])
    return widget
