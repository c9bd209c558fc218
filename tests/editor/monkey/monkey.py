"""A seeded monkey at the real window: its steps, and the checks at the end of its run."""

import random
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate, count

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QInputMethodEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.formats.projects.project import Project, save_project
from engine.transcript.features import ENGINE_FEATURES
from tests.editor.monkey import laws
from tests.editor.monkey.answers import Answers
from tests.editor.monkey.stage import staged
from tests.editor.monkey.transcripts import PASTED, TYPED, random_transcript

_MOVES = ("Left", "Right", "Up", "Down", "Home", "End", "Ctrl+Left", "Ctrl+Right", "PgDown", "Ctrl+Home")
_EDITS = ("Backspace", "Backspace", "Del", "Del", "Return", "Ctrl+Backspace", "Ctrl+Del")
_REVIEW = ("F8", "F8", "Shift+F8", "Return", "Return", "Backspace", ".", ",", "?", "Shift+Return")
_SOUGHT = ("e", "uh", "the", " ", ".", "we w", "🙂", "")

# How often a command comes up, by the start of its id, beside 1 for the rest. The rare ones are slow, or
# throw away the state that the other steps have built up.
_ODDS = {
    "view.theme": 0.01, "file.quit": 0.02, "file.sample": 0.02, "file.": 0.12, "help.": 0.04, "engine.": 0.06,
    "glossary.edit": 0.2, "view.": 0.3, "audio.": 0.3, "edit.select_all": 0.3, "edit.undo": 8, "edit.redo": 3,
    "edit.": 2, "turn.": 3, "restore.all": 0.7, "restore.": 2, "review.reject_all": 0.3, "review.revert": 0.3,
    "review.show": 0.6, "speaker.give": 0.5, "device.": 0.05,
}  # fmt: skip


class Monkey:
    def __init__(self, stage, chance, folder, errors):
        self.stage, self.chance, self._folder, self._errors = stage, chance, folder, errors
        self.log, self.steps_taken = [], 0
        self.answers = Answers(chance, folder, self.log.append, stage.deliver)
        self._text, self._session = stage.text, stage.session
        self._ids = [command.id for command in stage.commands]
        odds = (next((odds for start, odds in _ODDS.items() if id.startswith(start)), 1) for id in self._ids)
        self._odds = list(accumulate(odds))
        self._numbers, self._opened, self._checked = count(), None, None
        self._session.replaced.connect(self._note_opened)
        self._steps = {
            self.type: 20, self.edit: 10, self.move: 9, self.jump: 7, self.review: 12, self.command: 24,
            self.compose: 5, self.paste: 2, self.point: 5, self.replace: 0.5, self.wait: 4, self.reopen: 0.1,
        }  # fmt: skip

    def play(self, steps):
        """Take this many steps, or fewer if one of them quits, and check the laws."""
        self.open()
        for _ in range(steps):
            self.steps_taken += 1
            (step,) = self.chance.choices(list(self._steps), list(self._steps.values()))
            step()
            self.settle()
            if not self.stage.window.isVisible():
                return
        self.check_everything()

    def open(self):
        """Open a new transcript with every feature on, and start a Restore."""
        transcript, path = random_transcript(self.chance), self._new_project()
        save_project(Project(transcript, transcript, None, ENGINE_FEATURES), path)
        self.stage.open_paths([path])
        self.stage.focus()
        self.stage.commands["restore.all"].trigger()

    def settle(self):
        """What follows each step: dialogs are answered, Restore goes on, and the page is checked."""
        while self.answers.answer():
            pass
        if self.chance.random() < 0.4:
            self.stage.deliver()
        if self.chance.random() < 0.15:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self._raise_from_slots()
        page, document = self._text.document(), self._session.document
        if (state := (page.revision(), document, document.revision, document.features)) != self._checked:
            self._checked = state
            laws.page_equals_document(page, document)
        if not self._session.is_open and self.stage.window.isVisible() and self.chance.random() < 0.2:
            self.open()

    def type(self):
        self._to_the_text()
        for char in self.chance.choice(TYPED):
            self.log.append(f"type {char!r}")
            with self._putting(char):
                code = ord(char.upper()) if char.isascii() else 0
                QTest.simulateEvent(self.stage.focus(), True, code, Qt.NoModifier, char, False)

    def edit(self):
        self.press(self.chance.choice(_EDITS))

    def move(self):
        self._to_the_text()
        self.press(self.chance.choice(("", "", "Shift+")) + self.chance.choice(_MOVES))

    def jump(self):
        """Put the caret at or near the edge of a row or of a suggestion, where faults gather."""
        turn, index, _ = self.chance.choice(list(self._session.document.blocks()))
        view = self._session.document.view(turn, index)
        span = self.chance.choice(view.spans) if view.spans and self.chance.random() < 0.7 else None
        offset = self.chance.choice((span.start, span.end) if span else (0, len(view.text)))
        self.log.append(f"jump to {turn, index, offset}, after {view.text[:offset][-12:]!r}")
        self._text.select((turn, index, offset))
        self._text.moved.emit()

    def review(self):
        self._to_the_text()
        self.press(self.chance.choice(_REVIEW))

    def command(self):
        (id,) = self.chance.choices(self._ids, cum_weights=self._odds)
        self.run(id, by_key=self.chance.random() < 0.6)

    def run(self, id, *, by_key):
        action, before = self.stage.commands[id], self._session.document.transcript
        keys = [key.toString() for key in action.shortcuts()] * by_key
        # The keys of the page and of the lists, such as Return, type when their command is disabled.
        is_inert = not action.isEnabled() and not (keys and action.shortcutContext() == Qt.WidgetShortcut)
        self.log.append(f"command {id}{'' if action.isEnabled() else ' (disabled)'}")
        if keys:
            self.press(self.chance.choice(keys))
        else:
            action.trigger()
        assert not is_inert or self._session.document.transcript == before, f"{id} is disabled, yet it edits"

    def compose(self):
        """An input method goes on, commits, gives up or corrects what it has committed."""
        self._to_the_text()
        unfinished, committed = self.chance.choice(
            (("と", ""), ("とう🙂きょう" * 9, ""), ("´", ""), ("", "東京"), ("へ", "é"), ("", ""))
        )
        replaced = self.chance.choice(((0, 0),) * 6 + ((-1, 1), (-3, 5)))
        self.send_composition(unfinished, committed, replaced)

    def send_composition(self, unfinished, committed="", replaced=(0, 0)):
        self.log.append(f"compose {unfinished[:9]!r}, commit {committed!r} over {replaced}")
        caret = QInputMethodEvent.Attribute(QInputMethodEvent.AttributeType.Cursor, len(unfinished), 1)
        event = QInputMethodEvent(unfinished, [caret])
        event.setCommitString(committed, *replaced)
        QApplication.sendEvent(self.stage.focus(), event)

    def paste(self):
        self._to_the_text()
        QApplication.clipboard().setText(pasted := self.chance.choice(PASTED))
        self.log.append(f"copy {pasted[:40]!r}")
        with self._putting(pasted):
            self.press("Ctrl+V")

    def point(self):
        """Click, double-click, drag or ask for the context menu."""
        if not self._session.is_open:
            return
        page, left = self._text.viewport(), Qt.MouseButton.LeftButton
        start = QPoint(self.chance.randrange(page.width()), self.chance.randrange(page.height()))
        end = start + QPoint(self.chance.randint(-150, 150), self.chance.choice((0, 0, 30, -90)))
        way = self.chance.choice(("click", "click", "double-click", "drag", "drag", "menu"))
        self.log.append(f"{way} at {start.toTuple()}")
        if way == "menu":
            QApplication.sendEvent(page, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, start, start))
        elif way == "double-click":
            QTest.mouseDClick(page, left, pos=start)
            QTest.mouseRelease(page, left, pos=start)
        elif way == "drag":
            # Shift extends the selection. A drag from inside it would wait for the system's drag and drop.
            QTest.mouseClick(page, left, pos=start)
            QTest.mouseClick(page, left, Qt.KeyboardModifier.ShiftModifier, end)
        else:
            QTest.mouseClick(page, left, pos=start)

    def replace(self):
        self.run("find.replace", by_key=False)
        for _ in ("Find", "Replace with"):
            self.stage.focus()
            self.send_composition("", self.chance.choice(_SOUGHT))
            self.press("Tab")
        self.run(self.chance.choice(("find.next", "find.replace_one", "find.replace_all")), by_key=True)

    def wait(self):
        self.log.append("wait")
        self.stage.deliver()
        if self.chance.random() < 0.3:
            self.stage.pause()

    def reopen(self):
        if self._session.is_open:
            self.check_everything()

    def press(self, key):
        """With the text that X11 gives the key, which is what Qt would type."""
        self.log.append(f"press {key}")
        pressed = QKeySequence(key)[0]
        code, held = pressed.key().value, pressed.keyboardModifiers()
        text = chr(code).lower() if code < 128 else "\r" * key.endswith(("Return", "Enter"))
        if text.isalpha() and held & Qt.KeyboardModifier.ControlModifier:
            text = chr(code & 31)
        QTest.simulateEvent(self.stage.focus(), True, code, held, text, False)

    def check_everything(self):
        """Exports have the words, undo and redo go all the way, and the project opens as it was saved."""
        self.log.append("check everything")
        if not self._session.is_open:
            return
        self.stage.finish_jobs()
        commands, document, page = self.stage.commands, self._session.document, self._text.document()
        final, undone = document.transcript, 0
        laws.exports_keep_the_words(document)
        while commands["edit.undo"].isEnabled():
            commands["edit.undo"].trigger()
            self._raise_from_slots()
            undone += 1
        laws.page_equals_document(page, document)
        # Like the switches, the language and the source of the marks are no part of the history.
        undone_to = replace(
            document.transcript, marks_by=self._opened.marks_by, language=self._opened.language
        )
        assert undone_to == self._opened, "Undoing everything gives the opened transcript"
        for _ in range(undone):
            commands["edit.redo"].trigger()
        laws.page_equals_document(page, document)
        assert document.transcript == final, "Redoing everything gives the transcript back"

        self.answers.save_to = path = self._new_project()
        commands["file.save_as"].trigger()
        self.answers.save_to = None
        self.stage.open_paths([path])
        reopened = self._session.document
        assert reopened is not document, f"The project saves and opens: {self._dialog_text()}"
        laws.same("The project reopens identical", reopened.transcript.turns, final.turns)
        assert (reopened.transcript, reopened.features) == (final, document.features)
        self.settle()

    @contextmanager
    def _putting(self, text):
        """Check that the letters on the page are those from before, with `text` in the selection's place."""
        if not (self._text.hasFocus() and laws.letters(text)) or self._is_in_a_replacement():
            yield
            return
        page, cursor = self._text.document(), self._text.textCursor()
        before, start, end = (
            page.toRawText().encode("utf-16-le"),
            cursor.selectionStart(),
            cursor.selectionEnd(),
        )
        expected = before[: start * 2].decode("utf-16-le") + text + before[end * 2 :].decode("utf-16-le")
        yield
        laws.same("Only the selection is replaced", laws.letters(page.toRawText()), laws.letters(expected))

    def _is_in_a_replacement(self):
        """A pending replacement shows two wordings, and typing in one takes the other off the page."""
        document = self._session.document
        return any(
            span.struck and span.suggestion.proposed and span.suggestion.start <= at <= span.suggestion.end
            for turn, block, at in self._text.selection or [self._text.caret]
            for span in document.view(turn, block).spans
        )

    def _raise_from_slots(self):
        if self._errors:
            raise self._errors[0]

    def _to_the_text(self):
        """Most of the time, leave a panel or the find bar."""
        if self.stage.focus() is not self._text and self._session.is_open and self.chance.random() < 0.7:
            self._text.setFocus()

    def _new_project(self):
        return self._folder / f"project {next(self._numbers)}.stet"

    def _note_opened(self):
        self._opened = self._session.document.transcript

    @staticmethod
    def _dialog_text():
        return getattr(QApplication.activeModalWidget(), "text", str)()


@contextmanager
def monkey_at_a_window(seed, folder):
    """A failure inside it gets a note with the seed and the last steps."""
    errors, chance = [], random.Random(seed)
    QApplication.clipboard().clear()
    with staged(folder, errors) as stage:
        stage.window.resize(chance.choice((900, 1180)), chance.choice((480, 640)))
        monkey = Monkey(stage, chance, folder, errors)
        try:
            with monkey.answers.given():
                yield monkey
        except Exception as error:
            error.add_note("\n  ".join([f"Seed {seed} ended with:", *monkey.log[-15:]]))
            raise
