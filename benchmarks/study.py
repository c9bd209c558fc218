"""What a large study costs in the real window, and what Learn from This Study gains.

    python -m benchmarks.study speed CORPORA
    python -m benchmarks.study learning CORPORA

Set QT_QPA_PLATFORM=offscreen to run without a screen. docs/measurements gives the method.
"""

import argparse
import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEventLoop
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.sentences import _lines, _transcript
from editor.main import make_application
from editor.shell.settings import Settings
from editor.window import SIZE, MainWindow
from engine.evaluation.references import Reference
from engine.evaluation.stripping import StripOptions
from engine.evaluation.tables import markdown_table
from engine.evaluation.trial import make_samples
from engine.formats.corpora import read_documents
from engine.restore.catalogue import DEFAULT
from engine.study.study import Study
from engine.workflow.learning import errors_per_100_gaps, learn_from_study

_FILES, _WORDS = 200, 9000
_PHRASES = {"a rare phrase": "supply chain issues", "a common one": "you know", "one letter": "t"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=("speed", "learning"))
    parser.add_argument("corpora", type=Path)
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        os.environ |= dict.fromkeys(("XDG_CONFIG_HOME", "XDG_STATE_HOME", "STET_RECOVERY_DIR"), name)
        rows = (speed if options.what == "speed" else learning)(options.corpora, Path(name))
        print(markdown_table(list(rows)))


def speed(corpora: Path, folder: Path) -> Iterator[list[str]]:
    make_application()
    window = MainWindow(Settings(folder))
    window.resize(SIZE)
    window.show()
    QTest.qWaitForWindowActive(window)
    opened, field = window.studies.opened, window.studies.search.field

    def timed(action: Callable[[], object], before: Callable[[], object], times: int = 5) -> float:
        """Milliseconds of CPU time on all threads, until the result is painted."""
        spent = []
        for _ in range(times):
            before()
            settle()
            began = time.process_time()
            action()
            settle()
            spent.append(1000 * (time.process_time() - began))
        return median(spent)

    def settle() -> None:
        while not (opened.jobs.is_idle and window.scheduler.language.is_idle):
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        QApplication.sendPostedEvents()

    studies = {count: _study(corpora, folder / str(count), count) for count in (2, _FILES // 10, _FILES)}
    # The smallest pays for the imports.
    _, few, all_ = (timed(partial(opened.open, path), opened.close, 1) for path in studies.values())
    again = timed(partial(opened.open, studies[_FILES]), opened.close)
    one = timed(lambda: opened.open_entry(opened.included_entries[0]), window.session.close)
    yield ["Work", "Milliseconds", "Ratio"]
    yield [
        f"First reading of {_FILES // 10} transcripts, and of {_FILES}",
        f"{few:,.0f} and {all_:,.0f}",
        f"{all_ / few:.1f}",
    ]
    yield ["Opening one of them", f"{one:.0f}", "1"]
    yield [f"Opening the study of {_FILES} again", f"{again:.0f}", f"{again / one:.2f}"]

    def reopen() -> None:
        opened.close()
        opened.open(studies[_FILES])

    searches = [("The first search after that", "you know", reopen)]
    searches += [(f"A later search for {kind}", phrase, field.clear) for kind, phrase in _PHRASES.items()]
    for name, phrase, before in searches:
        spent = timed(partial(field.setText, phrase), before)
        yield [f"{name}: {window.studies.search.count.text()}", f"{spent:.0f}", f"{spent / one:.2f}"]
    window.close()
    window.jobs.stop()


def _study(corpora: Path, folder: Path, count: int) -> Path:
    """Earnings calls, cut into text files of equal length."""
    documents = read_documents(corpora / "train" / "earnings21.jsonl.xz")
    turns = cycle(turn for document in documents for turn in document)
    folder.mkdir()
    for number in range(count):
        lines, left = list[str](), _WORDS
        while left:
            words = list(islice(next(turns).text.split(), left))
            lines.append(f"{('Nora', 'Sam')[len(lines) % 2]}: {' '.join(words)}\n")
            left -= len(words)
        (folder / f"call {number}.txt").write_text("".join(lines), "utf-8")
    return folder


def learning(corpora: Path, folder: Path) -> Iterator[list[str]]:
    """Each three interviews in turn are the finished ones, and the other six the test."""
    interviews = _lines(corpora / "eval" / "interviews.jsonl.xz")
    texts = [_transcript(interview["transcribers"]["amberscript"]) for interview in interviews]
    yield ["Learnt from", "Words", "Seconds", "Differing gaps in 100, before", "After", "Fewer"]
    for first in range(0, len(texts), 3):
        finished, study = texts[first : first + 3], Study(folder)
        study.initialise_if_new()
        study.delete_adapted_engine()
        began = time.process_time()
        learn_from_study(study, finished, "cpu")
        spent = time.process_time() - began
        rest = Reference("rest", (*texts[:first], *texts[first + 3 :]))
        samples = make_samples(rest, StripOptions(keep_turns=True))
        before, after = (errors_per_100_gaps(name, samples) for name in (DEFAULT, study.engine_for(DEFAULT)))
        words = sum(len(turn.text.split()) for text in finished for turn in text.turns)
        figures = f"{words:,}", f"{spent:.0f}", f"{before:.1f}", f"{after:.1f}", f"{1 - after / before:.1%}"
        yield [f"Interviews {first + 1} to {first + 3}", *figures]


if __name__ == "__main__":
    main()
