"""Wavy lines under unknown words, and the menu that corrects them."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QMenu

from editor.page.editable import EditablePage
from editor.page.row import Row
from editor.shell.commands import Command
from editor.shell.jobs import Job, Lane, Worker
from editor.shell.settings import Settings
from editor.shell.widgets import escape_menu_text
from editor.words.glossary import Glossary
from editor.words.language import LanguageTracker
from engine.storage.settings import Setting
from engine.text.language_codes import language_names
from engine.text.records import ENGLISH
from engine.transcript.model import Position, Turn, ViewPosition
from engine.transcript.places import relocate_position
from engine.transcript.stops import blocks_from

if TYPE_CHECKING:
    from engine.proofing.spelling import Speller

_WAVE_STEP_PIXELS = 2.5
_CACHED_BLOCKS = 256
_UNDERLINES = Setting("spelling.on", True)


class Misspellings(QObject):
    def __init__(
        self,
        text: EditablePage,
        languages: LanguageTracker,
        glossary: Glossary,
        jobs: Lane,
        settings: Settings,
        say: Callable[[str], None],
    ) -> None:
        super().__init__(text)
        self._text, self._glossary, self._jobs = text, glossary, jobs
        self._settings, self._say = settings, say
        self._languages = languages
        self._spellers: dict[str, Speller | None] = {}
        """The spell checker of each language. It is None while it loads, or if there is no dictionary."""
        self._ignored: set[str] = set()
        self._known: tuple[object, set[str]] = None, set()
        self._typing_at: ViewPosition | None = None
        self._misspelt = lru_cache(_CACHED_BLOCKS)(self._find_misspelt_spans)
        text.layers.append(self._paint_underlines)
        text.typed.connect(self._record_typing_position)
        text.moved.connect(self._repaint_finished_word)
        text.menu_opening.connect(self._add_corrections_to_menu)
        languages.changed.connect(self._update_for_new_languages)
        glossary.changed.connect(text.viewport().update)
        text.session.replaced.connect(self._ignored.clear)

    @property
    def shows_underlines(self) -> bool:
        return self._settings[_UNDERLINES]

    def commands(self) -> Iterator[Command]:
        command = partial(Command, menu="Edit", group=3)
        yield command(
            "spelling.next",
            "Next &Misspelling",
            self.go_to_next_misspelling,
            "F7",
            enabled=lambda: any(self._spellers.values()),
        )
        yield command(
            "spelling.on",
            "Underline Misspe&llings",
            self._toggle_underlines,
            "Shift+F7",
            checked=lambda: self.shows_underlines,
        )

    def load_dictionaries(self) -> None:
        """Load the dictionaries for the current languages. After this, new languages load automatically."""
        for code in {ENGLISH.code, *self._languages.used} - self._spellers.keys():
            self._spellers[code] = None
            self._jobs.run(Job("", partial(_load_speller, code), on_done=partial(self._store_speller, code)))

    def go_to_next_misspelling(self) -> None:
        """Select the next unknown word, and offer its corrections."""
        found = next(self._unknown_words_after_caret(), None)
        if found is None:
            from engine.proofing.spelling import has_dictionary

            used = self._languages.used
            if not used or any(has_dictionary(code) and not self._spellers.get(code) for code in used):
                self._say("The dictionary is still loading. Try again in a moment.")
                return
            lacking = [code for code in used if not has_dictionary(code)]
            unchecked = f" Stet has no dictionary for {language_names(lacking)}." if lacking else ""
            self._say(f"No misspellings found.{unchecked}")
            return
        self._text.select(*found)
        self._text.setFocus()
        menu = self._text.new_menu()
        self._add_corrections_to_menu(menu)
        menu.setActiveAction(menu.actions()[0])
        self._text.pop_up_at_selection(menu)

    def _unknown_words_after_caret(self) -> Iterator[tuple[ViewPosition, ViewPosition]]:
        turn, block, offset = self._text.shown_selection[1]
        for number, place in enumerate(blocks_from(self._text.session.document, turn, block, 1)):
            for start, end in self._unknown_words_in(place[0], self._text.session.document.view(*place).text):
                if number or end > offset:
                    yield ViewPosition(*place, start), ViewPosition(*place, end)

    def _speller_of(self, turn: int) -> "Speller | None":
        return self._spellers.get(self._languages.language_of_turn(turn) or "")

    def _unknown_words_in(self, turn: int, text: str) -> list[tuple[int, int]]:
        """Return the spans of unknown words. Glossary terms, speakers and ignored words count as known."""
        if (speller := self._speller_of(turn)) is None:
            return []
        sources = self._glossary.terms, self._text.headers.speakers, len(self._ignored)
        if sources != self._known[0]:
            from engine.proofing.spelling import lookup_forms

            self._known = sources, lookup_forms(" ".join((*sources[0], *sources[1], *self._ignored)))
            self._misspelt.cache_clear()
        return self._misspelt(speller, text)

    def _find_misspelt_spans(self, speller: "Speller", text: str) -> list[tuple[int, int]]:
        return list(speller.find_misspelt(text, self._known[1]))

    def _add_corrections_to_menu(self, menu: QMenu) -> None:
        (turn, block, first), last = self._text.shown_selection
        text = self._text.mirror.view(turn, block).text
        speller, spans = self._speller_of(turn), self._unknown_words_in(turn, text)
        span = next((span for span in spans if span[0] <= first and last <= (turn, block, span[1])), None)
        if span is None or speller is None:
            return
        word = text[span[0] : span[1]]
        turns = self._text.session.document.transcript.turns
        start = self._text.mirror.to_source(ViewPosition(turn, block, span[0]))
        for correction in speller.corrections(word):
            menu.addAction(
                escape_menu_text(correction), partial(self._apply_correction, turns, start, word, correction)
            )
        menu.addSeparator()
        menu.addAction(f"&Add “{escape_menu_text(word)}” to the Glossary", partial(self._glossary.add, word))
        menu.addAction("&Ignore in This Transcript", partial(self._ignore_word, word))
        menu.addSeparator()

    def _apply_correction(self, turns: Sequence[Turn], start: Position, word: str, correction: str) -> None:
        """Correct the word that was at `start` in `turns`. Restore may have moved it since."""
        mirror = self._text.mirror
        turn, block, first = mirror.to_view(relocate_position(turns, mirror.turns, start))
        last = first + len(word)
        if mirror.view(turn, block).text[first:last].casefold() == word.casefold():
            self._text.select(ViewPosition(turn, block, first), ViewPosition(turn, block, last))
            self._text.insert(correction)
        else:
            self._say(f"Restore has just changed “{word}”, so it was not corrected.")

    def _ignore_word(self, word: str) -> None:
        self._ignored.add(word)
        self._text.viewport().update()

    def _toggle_underlines(self) -> None:
        self._settings.remember(_UNDERLINES, not self.shows_underlines)
        self._text.viewport().update()

    def _update_for_new_languages(self) -> None:
        if self._spellers:
            self.load_dictionaries()
        self._text.viewport().update()

    def _store_speller(self, code: str, speller: "Speller | None") -> None:
        self._spellers[code] = speller
        self._text.viewport().update()

    def _record_typing_position(self) -> None:
        self._typing_at = self._text.shown_selection[0]

    def _repaint_finished_word(self) -> None:
        """Repaint the word that was being typed, which is not underlined until the caret leaves it."""
        if self._typing_at is not None:
            self._text.repaint_block(*self._typing_at[:2])
            self._typing_at = None

    def _paint_underlines(self, painter: QPainter, row: Row) -> None:
        if not self.shows_underlines:
            return
        for start, end in self._unknown_words_in(row.turn, row.view.text):
            if (row.turn, row.block, end) == self._typing_at:
                continue
            painter.setPen(QPen(QColor(self._text.theme.colours.error), 1, j=Qt.PenJoinStyle.RoundJoin))
            for box in row.boxes(start, end):
                steps = range(int(box.width() / _WAVE_STEP_PIXELS) + 1)
                painter.drawPolyline(
                    [
                        QPointF(box.left() + n * _WAVE_STEP_PIXELS, box.bottom() - 2.5 + n % 2 * 2)
                        for n in steps
                    ]
                )


def _load_speller(code: str, _: Worker) -> "Speller | None":
    from engine.proofing.spelling import Speller, has_dictionary

    return Speller(code) if has_dictionary(code) else None
