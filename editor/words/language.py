"""Detecting the transcript's language as the text changes, and the status-bar button that sets it."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QPoint, Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from editor.session import Session
from editor.shell.commands import Command, Commands
from editor.shell.jobs import Job, Lane, LatestJob
from editor.shell.widgets import button, debounced
from engine.text.language_codes import LISTED, name_of, names_of
from engine.text.records import RECORDED
from engine.transcript.change import Change, TurnSplice, blocks_of
from engine.transcript.languages import Languages, languages_of

_AFTER_TYPING_MS = 600
_MAX_LANGUAGES_SHOWN = 2


class LanguageTracker(QObject):
    """Keeps the language of each turn up to date."""

    changed = Signal()

    def __init__(self, session: Session, lane: Lane) -> None:
        super().__init__(session)
        self.session = session
        self.used: tuple[str, ...] = ()
        """The transcript's languages, the one with most text first. It is empty until they are detected."""
        self._turns: list[str] = []
        self._job = LatestJob(lane)
        self._detect_soon = debounced(self, _AFTER_TYPING_MS, self._detect)
        session.replaced.connect(self._start_anew)
        session.changed.connect(self._follow)

    def of_turn(self, turn: int) -> str | None:
        return self._turns[turn] if turn < len(self._turns) else None

    def choose(self, code: str | None) -> None:
        self.session.set_language(code)
        self._detect()

    def _start_anew(self) -> None:
        self.used, self._turns = (), []
        self.changed.emit()
        self._detect()

    def _follow(self, change: Change) -> None:
        """Detect again after an edit. Until then, new turns keep the language of those that they replace."""
        is_edit = False
        for splice in change.splices:
            if isinstance(splice, TurnSplice) and self.used:
                code = self.of_turn(splice.index) or self.used[0]
                self._turns[splice.index : splice.index + len(splice.before)] = [code] * len(splice.after)
            before, after = ([block.text for block in blocks] for blocks in blocks_of(splice))
            is_edit |= isinstance(splice, TurnSplice) or before != after
        if is_edit:
            self._job.cancel()
            (self._detect_soon if self.used else self._detect)()

    def _detect(self) -> None:
        self._job.cancel()
        if self.session.is_open:
            snapshot = self.session.document.transcript
            self._job.run(Job("", lambda _: languages_of(snapshot), on_done=self._store_languages))

    def _store_languages(self, languages: Languages) -> None:
        if (languages.used, list(languages.turns)) != (self.used, self._turns):
            self.used, self._turns = languages.used, list(languages.turns)
            self.changed.emit()


class LanguageChooser:
    def __init__(self, tracker: LanguageTracker, commands: Commands, say: Callable[[str], None]) -> None:
        self._tracker, self._say = tracker, say
        commands.add(Command("language.choose", "Language…", self._open, menu="Review", group=4))
        self.button = button("", commands["language.choose"], "quiet")
        tracker.changed.connect(self._show_name)
        self._show_name()

    def _show_name(self) -> None:
        used = self._tracker.used
        more = f" +{len(used) - _MAX_LANGUAGES_SHOWN}" if len(used) > _MAX_LANGUAGES_SHOWN else ""
        self.button.setText(", ".join(map(name_of, used[:_MAX_LANGUAGES_SHOWN])) + more)
        self.button.setAccessibleName(f"Language: {names_of(used)}")
        self.button.setToolTip(f"In {names_of(used)}. Click to set one language for every turn.")
        self.button.setVisible(bool(used))

    def _open(self) -> None:
        """The text's languages and those that Stet restores come first. The rest are in a submenu."""
        chosen = self._tracker.session.document.language
        likely = dict.fromkeys(filter(None, (chosen, *self._tracker.used, *sorted(RECORDED, key=name_of))))
        menu = QMenu(self.button)
        menu.aboutToHide.connect(menu.deleteLater)
        group = QActionGroup(menu)

        def add(to: QMenu, code: str | None) -> None:
            action = group.addAction(name_of(code) if code else "Detect Automatically")
            action.setCheckable(True)
            action.setChecked(code == chosen)
            action.triggered.connect(lambda: self._choose(code))
            to.addAction(action)

        add(menu, None)
        menu.addSeparator()
        for code in likely:
            add(menu, code)
        others = menu.addMenu("Another Language")
        for code in sorted(set(LISTED) - likely.keys(), key=name_of):
            add(others, code)
        menu.setActiveAction(group.checkedAction())
        menu.popup(self.button.mapToGlobal(QPoint(0, -menu.sizeHint().height())))

    def _choose(self, code: str | None) -> None:
        self._tracker.choose(code)
        meaning = f"Every turn counts as {name_of(code)}." if code else "Stet detects each turn's language."
        if self._tracker.session.document.tally.any_pending:
            meaning += " Restore again to renew the suggestions."
        self._say(meaning)
