"""The study's search field and its list of hits, which updates as the user types."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from editor.page.editable import EditablePage
from editor.shell.commands import Command, Commands
from editor.shell.widgets import button, column, label, row, with_accessible_name
from editor.study.opened import OpenStudy
from editor.study.rows import Line, Rows
from engine.clock import clock
from engine.errors import counted
from engine.transcript.editing.search import Query, find_matches
from engine.transcript.model import Position
from engine.transcript.places import position_at_offset

if TYPE_CHECKING:
    from engine.study.index import SearchHit

_HITS_PER_PAGE = 100
"""How many hits are listed at first. More are added as the list is scrolled."""
_MAX_LEAD_LENGTH = 30
"""The most characters of a hit's sentence that are shown before the matching phrase."""


class Search(QWidget):
    """The widget that lists search hits. Its text box, `field`, is placed separately by the study's panel."""

    def __init__(self, opened: OpenStudy, text: EditablePage, play: Callable[[Position], object]) -> None:
        super().__init__()
        self._opened, self._text, self._play = opened, text, play
        self.field = with_accessible_name("Search the study", QLineEdit(placeholderText="Search the study"))
        self.speakers, self.count = (
            with_accessible_name("Speaker", QComboBox(maxVisibleItems=16)),
            label(role="muted"),
        )
        self.speakers.setMinimumWidth(1)
        self.speakers.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.list = Rows("Hits", text.theme, detail_lines=2)
        self.hits: list[SearchHit] = []
        self._unlisted_hits: Iterator[SearchHit] = iter(())
        self._searched_entries: object = None
        self._pending_play_position: Position | None = None
        self.field.textEdited.connect(opened.save_open_transcript)
        self.field.textChanged.connect(self._run_search)
        self.field.returnPressed.connect(lambda: self._open_hit(0))
        self.speakers.activated.connect(self._run_search)
        self.list.itemClicked.connect(self._open_chosen_hit)
        self.list.verticalScrollBar().valueChanged.connect(self._list_more_at_bottom)
        opened.switched.connect(self.field.clear)
        opened.entries_changed.connect(self._refresh_for_new_entries)
        text.session.about_to_replace.connect(lambda: setattr(self, "_pending_play_position", None))

    @property
    def phrase(self) -> str:
        return self.field.text()

    @property
    def speaker(self) -> str | None:
        return self.speakers.currentData() or None

    def commands(self) -> Iterator[Command]:
        command = partial(Command, needs_transcript=False, enabled=lambda: self._opened.study is not None)
        yield command("study.search", "&Search the Study", self._focus_field, "Alt+Shift+F", "Study", 1)
        yield command("study.clear", "Clear the Search", self._clear_search)
        yield command("study.hit", "Open Hit", self._open_chosen_hit, ("Return", "Enter"), scope=self.list)

    def lay_out(self, commands: Commands) -> None:
        tools = row(
            button("Replace…", commands["study.replace"]),
            button("Export…", commands["study.export_hits"]),
            button("Clear", commands["study.clear"]),
        )
        self.setLayout(column(self.speakers, self.count, self.list, tools))

    def all_hits(self) -> "list[SearchHit]":
        index = self._opened.index
        return list(index.search(self.phrase, self._opened.included_entries, self.speaker)) if index else []

    def play_pending_hit(self) -> None:
        """Start playback at the hit that the user opened, once its recording has loaded."""
        if self._pending_play_position and self._text.session.recording:
            position, self._pending_play_position = self._pending_play_position, None
            self._play(position)

    def _focus_field(self) -> None:
        if self._text.has_selection():
            self.field.setText(" ".join(self._text.selected_text.split())[:200])
        self._opened.save_open_transcript()
        self.field.selectAll()
        self.field.setFocus()

    def _clear_search(self) -> None:
        self.field.clear()
        self._text.setFocus()

    def _refresh_for_new_entries(self) -> None:
        index = self._opened.index
        if index and self._searched_entries is not index.entries:
            self._searched_entries, chosen = index.entries, self.speaker
            self.speakers.clear()
            self.speakers.addItem("Any speaker", "")
            names = {name for entry in index.entries for name in entry.summary.speakers}
            for name in sorted(names, key=str.casefold):
                self.speakers.addItem(name, name)
            self.speakers.setCurrentIndex(max(self.speakers.findData(chosen), 0))
            self._run_search(shown=len(self.hits))

    def _run_search(self, *_: object, shown: int = 0) -> None:
        index, entries = self._opened.index, self._opened.included_entries
        counts = index.count(self.phrase, entries, self.speaker) if index else []
        with_hits = [entry for entry, count in zip(entries, counts, strict=False) if count]
        self.hits, self._unlisted_hits = (
            [],
            index.search(self.phrase, with_hits, self.speaker) if index else iter(()),
        )
        self.count.setText(
            f"{counted(sum(counts), 'hit')} in {counted(len(with_hits), 'transcript')}"
            if with_hits
            else "No hits"
        )
        self._list_more_hits(max(shown, _HITS_PER_PAGE))
        if not shown:
            self.list.scrollToTop()
            self.list.setCurrentRow(-1)

    def _list_more_at_bottom(self, value: int) -> None:
        if value and value >= self.list.verticalScrollBar().maximum():
            self._list_more_hits(_HITS_PER_PAGE)

    def _list_more_hits(self, count: int) -> None:
        self.hits += islice(self._unlisted_hits, count)
        self.list.show_lines(map(self._line_for_hit, self.hits))

    def _line_for_hit(self, hit: "SearchHit") -> Line:
        from engine.study.sentences import span_of_phrase

        sentence = hit.sentence
        start, end = span_of_phrase(self.phrase, sentence.text)
        lead = sentence.text[:start]
        if start > _MAX_LEAD_LENGTH:
            lead = "…" + lead[-_MAX_LEAD_LENGTH:].split(" ", 1)[-1]
        if sentence.speaker:
            lead = f"{sentence.speaker}: {lead}"
        return Line(
            hit.entry.name,
            "" if sentence.begins is None else clock(sentence.begins),
            lead + sentence.text[start:],
            highlighted_range=(len(lead), len(lead) + end - start),
        )

    def _open_chosen_hit(self) -> None:
        self._open_hit(self.list.currentRow())

    def _open_hit(self, number: int) -> None:
        if not 0 <= number < len(self.hits):
            return
        self.list.setCurrentRow(number)
        hit = self.hits[number]
        if not self._opened.open_entry(hit.entry):
            return
        # Clamp the hit's position, because the text may have been edited since it was indexed.
        document = self._text.session.document
        turn = min(hit.sentence.turn, len(document.turns) - 1)
        offset = min(hit.sentence.start + 1, len(document.turns[turn].text))
        start = position_at_offset((turn, 0), document.turns[turn].blocks, offset)
        shown = self._text.mirror.to_view(start)
        matches = find_matches(document, Query(self.phrase.strip(), over_marks=True))
        if match := next((it for it in matches if it.end >= shown and it.start.turn == turn), None):
            self._text.select(match.start, match.end)
        else:
            self._text.move_caret(start)
        self._pending_play_position = start
        self.play_pending_hit()
