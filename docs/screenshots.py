"""Draws the manual's screenshots into docs/images from the bundled sample: python docs/screenshots.py"""

import os
import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from PySide6.QtCore import QEventLoop, QRect, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from editor.files.export_dialog import ExportDialog
from editor.files.reopen_dialog import ReopenDialog
from editor.main import make_application
from editor.shell.settings import Settings
from editor.window import MainWindow
from engine.formats.readers.parts.outcome import AS_FOUND
from engine.formats.reading import read_files
from engine.transcript.editing.comments import add_comment
from engine.transcript.model import Position
from resources import resource

IMAGES = Path(__file__).parent / "images"
TABLE = """Zeit;Wer;Gesagt;Notiz
0:00;Nora;Wie sind Sie zu den Bienen gekommen?;Einstieg
0:05;Sam;Das fing mit meiner Tante an.;
0:17;Nora;Hatten Sie am Anfang Angst?;
0:20;Sam;Oh ja, schreckliche Angst.;lacht
"""


def settle(window: MainWindow) -> None:
    scheduler = window.scheduler
    lanes = (
        scheduler.models,
        scheduler.language,
        scheduler.recording,
        scheduler.waveform,
        scheduler.study_index,
    )
    while not all(lane.is_idle for lane in lanes):
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QTest.qWait(800)


def save(widget: QWidget, name: str, area: QRect | None = None) -> None:
    """Save a screenshot of `widget`, reduced to 256 colours, which looks the same at a third of the size."""
    path = IMAGES / f"{name}.png"
    widget.grab(area or widget.rect()).save(str(path))
    picture = Image.open(path).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2)
    picture.save(path, optimize=True)


def draw(window: MainWindow) -> None:
    def run(*ids: str) -> None:
        for id in ids:
            window.commands[id].trigger()
        settle(window)
        window.status.message.clear()

    def save_dialog(name: str) -> None:
        dialog = QApplication.activeModalWidget()
        save(dialog, name)
        dialog.close()

    run("view.theme.light", "audio.each_check", "file.sample")
    run("restore.all", "review.preset.clean")
    window.notices.clear()
    window.activateWindow()
    run("review.previous")
    window.text.verticalScrollBar().setValue(0)
    run()
    save(window, "window")

    window.reviewer.clear_current()
    window.player.seek(10.5)
    run()
    save(window.recordings.bar, "audio")

    run("audio.each_check")
    QTimer.singleShot(500, partial(save_dialog, "settings"))
    run("file.settings", "audio.each_check")
    QTimer.singleShot(500, partial(save_dialog, "models"))
    window.model_manager.show_dialog(window)

    dialog = ExportDialog(
        window, window.session.work, window.files.dialog_folder(), window.settings, window.status
    )
    dialog.target.setText("~/Interviews/interview.docx")
    dialog.form.track_changes.setChecked(True)
    dialog.show()
    save(dialog, "export")
    dialog.close()

    window.session.apply(
        add_comment(window.session.document, Position(1, 0, 32), Position(1, 0, 38), "Or Cork?")
    )
    window.reviewer.clear_current()
    run("view.theme.dark", "view.speakers", "find.replace")
    window.find_bar.wanted.setText("hive")
    run()
    save(window, "speakers-dark", QRect(0, 0, window.width(), 520))

    run("find.close", "view.theme.light", "view.names", "view.exported")
    window.pseudonym_list.set_pseudonym("Sam", "P1")
    run()
    save(window, "names")

    run("view.exported", "view.side", "view.original")
    window.text.select((0, 0, 0))
    run()
    save(window, "original", QRect(0, 0, window.width(), 460))

    (table := window.settings.folder / "interview.csv").write_text(TABLE, encoding="utf-8")
    read = partial(read_files, [table])
    dialog = ReopenDialog(window, window.status, read, AS_FOUND, read(AS_FOUND))
    dialog.with_columns.setChecked(True)
    dialog.resize(700, 500)
    dialog.show()
    save(dialog, "reopen")
    dialog.close()


def draw_study(window: MainWindow, folder: Path) -> None:
    """Draw a study of five transcripts, each made from the sample with a different speaker's name."""
    cues = resource("sample", "interview.vtt").read_text("utf-8").split("\n\n")
    folder.mkdir()
    for number, name in enumerate(("Sam", "Priya", "Tomas", "Grace", "Idris")):
        text = "\n\n".join(cues[: len(cues) - 2 * number]).replace("<v Sam>", f"<v {name}>")
        (folder / f"Interview {number + 1}.vtt").write_text(text, "utf-8")
    shutil.copy(resource("sample", "interview.opus"), folder / "Interview 1.opus")
    window.commands["view.original"].trigger()
    window.commands["view.review"].trigger()
    window.session.close()
    opened = window.studies.opened
    opened.open(folder)
    for number, last in ((2, "study.done"), (1, "study.done"), (3, "review.next"), (0, "review.next")):
        settle(window)
        opened.open_entry(opened.included_entries[number])
        window.commands["restore.all"].trigger()
        settle(window)
        window.commands[last].trigger()
    window.notices.clear()
    window.resize(1400, 770)
    settle(window)
    window.status.message.clear()
    save(window, "study")


def main() -> None:
    with TemporaryDirectory() as folder:
        os.environ |= {"QT_QPA_PLATFORM": "offscreen", "QT_SCALE_FACTOR": "1.5"}
        # As on a new computer: no work to recover, and no model downloaded.
        os.environ |= dict.fromkeys(("STET_RECOVERY_DIR", "XDG_STATE_HOME", "HF_HUB_CACHE"), folder)
        IMAGES.mkdir(exist_ok=True)
        app = make_application()
        window = MainWindow(Settings(Path(folder)))
        window.resize(1280, 720)
        window.show()
        draw(window)
        draw_study(window, Path(folder, "Beekeepers"))
        window.session.close()
        window.close()
        window.jobs.stop()
        app.quit()


if __name__ == "__main__":
    main()
