"""Detects the transcript's language as the text changes, and offers a status-bar button to set it."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QPoint, Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from editor.session import Session
from editor.shell.commands import Command, Commands
from editor.shell.jobs import Job, Lane, LatestJob
from editor.shell.widgets import button, debounced
from engine.text.language_codes import LISTED, language_name, language_names
from engine.text.records import BUNDLED_LANGUAGE_CODES
from engine.transcript.change import Change, TurnSplice, removed_and_added_blocks
from engine.transcript.languages import Languages, languages_of

_DETECTION_DELAY_MS = 600
_MAX_LANGUAGES_SHOWN = 2


class LanguageTracker(QObject):
    """Keeps the language of each turn up to date."""

    changed = Signal()

    def __init__(self, session: Session, lane: Lane) -> None:
        super().__init__(session)
        self.session = session
        self.used: tuple[str, ...] = ()
        """The codes of the transcript's languages, most used first. It is empty until they are detected."""
        self._turn_languages: list[str] = []
        self._job = LatestJob(lane)
        self._detect_soon = debounced(self, _DETECTION_DELAY_MS, self._detect_languages)
        session.replaced.connect(self._reset_and_detect)
        session.changed.connect(self._update_after_edit)

    def language_of_turn(self, turn: int) -> str | None:
        return self._turn_languages[turn] if turn < len(self._turn_languages) else None

    def set_language(self, code: str | None) -> None:
        self.session.set_language(code)
        self._detect_languages()

    def _reset_and_detect(self) -> None:
        self.used, self._turn_languages = (), []
        self.changed.emit()
        self._detect_languages()

    def _update_after_edit(self, change: Change) -> None:
        """Detect the languages again after an edit.

        Until then, new turns inherit the replaced turns' language.
        """
        is_edit = False
        for splice in change.splices:
            if isinstance(splice, TurnSplice) and self.used:
                code = self.language_of_turn(splice.index) or self.used[0]
                self._turn_languages[splice.index : splice.index + len(splice.before)] = [code] * len(
                    splice.after
                )
            before, after = ([block.text for block in blocks] for blocks in removed_and_added_blocks(splice))
            is_edit |= isinstance(splice, TurnSplice) or before != after
        if is_edit:
            self._job.cancel()
            (self._detect_soon if self.used else self._detect_languages)()

    def _detect_languages(self) -> None:
        self._job.cancel()
        if self.session.is_open:
            snapshot = self.session.document.transcript
            self._job.run(Job("", lambda _: languages_of(snapshot), on_done=self._store_languages))

    def _store_languages(self, languages: Languages) -> None:
        if (languages.used, list(languages.turns)) != (self.used, self._turn_languages):
            self.used, self._turn_languages = languages.used, list(languages.turns)
            self.changed.emit()


class LanguageChooser:
    def __init__(self, tracker: LanguageTracker, commands: Commands, say: Callable[[str], None]) -> None:
        self._tracker, self._say = tracker, say
        commands.add(
            Command("language.choose", "Language…", self._open_language_menu, menu="Review", group=4)
        )
        self.button = button("", commands["language.choose"], "quiet")
        tracker.changed.connect(self._show_language_name)
        self._show_language_name()

    def _show_language_name(self) -> None:
        used = self._tracker.used
        more = f" +{len(used) - _MAX_LANGUAGES_SHOWN}" if len(used) > _MAX_LANGUAGES_SHOWN else ""
        self.button.setText(", ".join(map(language_name, used[:_MAX_LANGUAGES_SHOWN])) + more)
        self.button.setAccessibleName(f"Language: {language_names(used)}")
        self.button.setToolTip(f"In {language_names(used)}. Click to set one language for every turn.")
        self.button.setVisible(bool(used))

    def _open_language_menu(self) -> None:
        """Show the language menu. The text's languages and those that Stet has rules for come first."""
        chosen = self._tracker.session.document.language
        likely = dict.fromkeys(
            filter(None, (chosen, *self._tracker.used, *sorted(BUNDLED_LANGUAGE_CODES, key=language_name)))
        )
        menu = QMenu(self.button)
        menu.aboutToHide.connect(menu.deleteLater)
        group = QActionGroup(menu)

        def add_language_action(to: QMenu, code: str | None) -> None:
            action = group.addAction(language_name(code) if code else "Detect Automatically")
            action.setCheckable(True)
            action.setChecked(code == chosen)
            action.triggered.connect(lambda: self._choose_language(code))
            to.addAction(action)

        add_language_action(menu, None)
        menu.addSeparator()
        for code in likely:
            add_language_action(menu, code)
        others = menu.addMenu("Another Language")
        for code in sorted(set(LISTED) - likely.keys(), key=language_name):
            add_language_action(others, code)
        menu.setActiveAction(group.checkedAction())
        menu.popup(self.button.mapToGlobal(QPoint(0, -menu.sizeHint().height())))

    def _choose_language(self, code: str | None) -> None:
        self._tracker.set_language(code)
        meaning = (
            f"Every turn counts as {language_name(code)}." if code else "Stet detects each turn's language."
        )
        if self._tracker.session.document.tally.any_pending:
            meaning += " Restore again to renew the suggestions."
        self._say(meaning)
