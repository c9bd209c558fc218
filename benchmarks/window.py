"""How fast the real window is on short and long transcripts, after a Restore with the bundled engine.

    python -m benchmarks.window [--words 300 30000 300000] [--cpu-time] [--only-replace]

Times are in milliseconds, and each includes the painting that follows.
Set QT_QPA_PLATFORM=offscreen to run without a screen.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from editor.main import make_application
from editor.shell.settings import Settings
from editor.window import SIZE, MainWindow
from engine.formats.projects.project import Project, save_project
from engine.transcript.blocks import cut_long_block
from engine.transcript.editing.search import Query, find_matches, replace_matches
from engine.transcript.features import Feature
from engine.transcript.model import Block, Transcript, Turn
from engine.transcript.suggestion import State, Suggestion
from resources import resource

FRAME_MS = 1000 / 60
STALL_MS = 100
"""A pause that people begin to notice."""
SHORT, LONG = 300, 30_000
SHAPES = ("turns", "one line")
_SHOW = """
import os
from editor import main
from PySide6.QtTest import QTest
app = main.make_application()
window = main.make_window()
window.show()
QTest.qWaitForWindowExposed(window)
app.processEvents()
os._exit(0)
"""

Clock = Callable[[], float]
Ratio = tuple[str, float, float]
"""A ratio's description, its measured value, and the highest value that passes."""


@dataclass(frozen=True)
class Timings:
    """The time that each action takes, in milliseconds."""

    open: float
    keystroke: float
    step: float
    step_among_all: float
    """A step when the less likely mistakes are checked too, which gives even a short text several checks."""
    accept: float
    scroll: float
    toggle: float
    accept_all: float
    stall: float
    """The longest that the window went without handling events during Restore."""


def speech(words: int, shape: str) -> str:
    """Return about `words` words of text, made of the sample's lines in a seeded random order."""
    lines = re.findall(r"<v (\w+)>(.*)", resource("sample", "interview.vtt").read_text("utf-8"))
    chance, chosen = random.Random(0), list[str]()
    while words > 0:
        chosen.append(chance.choice(lines)[1])
        words -= len(chosen[-1].split())
    if shape == "one line":
        return " ".join(chosen)
    return "".join(f"{('Nora', 'Sam')[number % 2]}: {line}\n" for number, line in enumerate(chosen))


def accepted_line(words: int, gap: str) -> Transcript:
    """Return a one-turn transcript with `gap` between its words, and with accepted suggestions throughout."""
    spoken, suggestions, offset = speech(words, "one line").lower().split(), [], 0
    for number, word in enumerate(spoken):
        changes = [(Feature.CAPITALS, 0, word[0], word[0].upper())] * (number % 10 == 0)
        changes += [(Feature.PERIODS, len(word), "", ".")] * (number % 10 == 9)
        changes += [(Feature.SPACES, len(word), "", " ")] * (not gap)
        for feature, start, original, proposed in changes:
            suggestions.append(Suggestion(feature, offset + start, original, proposed, 0.9, State.ACCEPTED))
        offset += len(word + gap)
    return Transcript((Turn(None, cut_long_block(Block(gap.join(spoken), tuple(suggestions)))),))


def timed(
    clock: Clock, action: Callable[[], object], times: int = 1, between: Callable[[], object] = tuple
) -> float:
    """Return the median time in ms of `action` and its painting. `between` runs untimed after each."""
    spent = []
    for _ in range(times):
        start = clock()
        action()
        # Paint, but don't fire timers, which on a busy computer would add unrelated work to the time.
        QApplication.sendPostedEvents()
        spent.append((clock() - start) * 1000)
        between()
        QApplication.processEvents()
    return median(spent)


def longest_stall(window: MainWindow, clock: Clock) -> float:
    """Run the event loop until the models' jobs end, and return the longest gap between events in ms."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=5), [clock()]
    timer.timeout.connect(lambda: (ticks.append(clock()), window.jobs.is_idle and loop.quit()))
    timer.start()
    loop.exec()
    return max(later - earlier for earlier, later in pairwise(ticks)) * 1000


def measure(window: MainWindow, path: Path, clock: Clock, own_clock: Clock) -> Timings:
    text, commands, session = window.text, window.commands, window.session

    def key(key: Qt.Key) -> Callable[[], None]:
        return lambda: QTest.keyClick(text, key)

    session.close()
    opening = timed(clock, lambda: window.files.open_paths([path]), 3, session.close)
    window.files.open_paths([path])
    commands["restore.all"].trigger()
    stall = longest_stall(window, own_clock)
    places = [(turn, index, 0) for turn, index, _ in session.document.blocks()]
    text.move_caret(places[len(places) // 2] if len(places) > 2 else places[0])
    QTest.qWait(500)
    toggle = timed(clock, commands["review.show.commas"].trigger, 4)
    accept_all = timed(clock, commands["review.accept_all"].trigger, 3, session.document.undo)
    commands["review.unlikely"].trigger()
    step_among_all = timed(clock, key(Qt.Key.Key_F8), 25)
    commands["review.unlikely"].trigger()
    step = timed(clock, key(Qt.Key.Key_F8), 25)
    # Undo each acceptance, because a short text would otherwise run out of checks.
    accept = timed(clock, key(Qt.Key.Key_Return), 15, lambda: (session.document.undo(), key(Qt.Key.Key_F8)()))
    keystroke = timed(clock, key(Qt.Key.Key_A), 40, key(Qt.Key.Key_Space))
    bar = text.verticalScrollBar()
    bar.setValue(bar.maximum() // 4)
    scroll = timed(clock, lambda: (bar.setValue(bar.value() + 20), text.viewport().update()), 25)
    session.close()
    return Timings(opening, keystroke, step, step_among_all, accept, scroll, toggle, accept_all, stall)


def measure_replacing(window: MainWindow, folder: Path, sizes: list[int], clock: Clock) -> None:
    """Print what it costs to find and replace every "e" in a reviewed line, beside opening it."""
    session, path = window.session, folder / "reviewed.stet"

    def replace_all() -> None:
        session.apply(replace_matches(session.document, find_matches(session.document, Query("e")), "x"))

    print("| Reviewed line | Words | Open | Replace all | Ratio |", "| --- |" + " ---: |" * 4, sep="\n")
    for shape, gap in ("with spaces", " "), ("no spaces", ""):
        for words in sizes:
            line = accepted_line(words, gap)
            save_project(Project(line, Transcript((Turn(None, (Block(line.turns[0].text),)),))), path)
            opening = timed(clock, lambda: window.files.open_paths([path]))
            replacing = timed(clock, replace_all)
            session.close()
            print(f"| {shape} | {words:,} | {opening:.0f} | {replacing:.0f} | {replacing / opening:.1f} |")
    print(flush=True)


def start_up(script: str, cpu_time: bool) -> float:
    """Run `script` three times, each in a new interpreter, and return the shortest time in ms."""

    def clock() -> float:
        return sum(os.times()[2:4]) if cpu_time else time.perf_counter()

    # An installed Stet has cached bytecode, as torch does, so let the first run write it.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    runs = []
    for _ in range(3):
        start = clock()
        subprocess.run(
            [sys.executable, "-c", script], check=True, capture_output=True, cwd=resource().parent, env=env
        )
        runs.append((clock() - start) * 1000)
    return min(runs)


def ratios(shape: str, results: dict[int, Timings]) -> Iterator[Ratio]:
    if not {SHORT, LONG} <= results.keys():
        return
    short, long, most = results[SHORT], results[LONG], max(results)
    for name in ("keystroke", "step", "step_among_all", "accept", "scroll"):
        yield f"{shape}: {name}, 30,000 words to 300", getattr(long, name) / getattr(short, name), 2
        yield f"{shape}: {name} to a 60 Hz frame", getattr(long, name) / FRAME_MS, 1
    yield f"{shape}: toggle to opening", long.toggle / long.open, 1
    yield f"{shape}: Accept all to opening", long.accept_all / long.open, 1
    yield f"{shape}: longest stall in Restore to {STALL_MS} ms", long.stall / STALL_MS, 1
    if most > LONG:
        yield f"{shape}: opening, {most:,} words to 30,000", results[most].open / long.open, most / LONG


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--words", type=int, nargs="+", default=[SHORT, LONG, 300_000])
    parser.add_argument("--cpu-time", action="store_true", help="count processor time, for a busy computer")
    parser.add_argument("--only-replace", action="store_true", help="time Replace all, and load no engine")
    arguments = parser.parse_args()
    clocks = (time.process_time, time.thread_time) if arguments.cpu_time else (time.perf_counter,) * 2

    with TemporaryDirectory() as name:
        folder = Path(name)
        os.environ |= {"XDG_CONFIG_HOME": name, "STET_RECOVERY_DIR": name}
        app = make_application()
        window = MainWindow(Settings(folder))
        window.resize(SIZE)
        window.show()
        QTest.qWaitForWindowActive(window)
        measure_replacing(window, folder, arguments.words, clocks[0])
        if arguments.only_replace:
            window.close()
            window.jobs.stop()
            return
        shown = start_up(_SHOW, arguments.cpu_time)
        torch = start_up("import os, torch; os._exit(0)", arguments.cpu_time)
        print(f"The window shows in {shown:.0f} ms; `import torch` takes {torch:.0f} ms.\n")
        window.start()
        longest_stall(window, time.perf_counter)
        columns = "Open | Keystroke | Step | Step among all | Accept | Scroll | Toggle | Accept all | Stall"
        print(f"| Shape | Words | {columns} |", "| --- |" + " ---: |" * 10, sep="\n")
        found: list[Ratio] = [("showing the window to `import torch`", shown / torch, 0.5)]
        for shape in SHAPES:
            results = {}
            for words in arguments.words:
                path = folder / f"{shape}-{words}.txt"
                path.write_text(speech(words, shape), "utf-8")
                results[words] = measure(window, path, *clocks)
                cells = " | ".join(f"{value:.1f}" for value in vars(results[words]).values())
                print(f"| {shape} | {words:,} | {cells} |", flush=True)
            found += ratios(shape, results)
        print("\n| Ratio | Measured | At most | |\n| --- | ---: | ---: | --- |")
        for claim, ratio, limit in found:
            print(f"| {claim} | {ratio:.2f} | {limit:g} | {'pass' if ratio <= limit else 'FAIL'} |")
        window.close()
        window.jobs.stop()
        app.quit()


if __name__ == "__main__":
    main()
