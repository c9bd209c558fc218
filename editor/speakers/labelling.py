"""Assigning turns to speakers, and renaming, merging and adding speakers."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QKeySequence, QPainter, QPixmap
from PySide6.QtWidgets import QMenu

from editor.page.editable import EditablePage
from editor.shell.commands import Command, Commands
from editor.shell.dialogs import ask, ask_text
from editor.shell.notices import Notices, Urgency
from editor.shell.widgets import escape_menu_text
from engine.formats.readers.parts.outcome import quote_names
from engine.transcript.editing import speakers
from engine.transcript.model import ViewPosition

SPEAKERS_WITH_SHORTCUTS = 9


def colour_swatch_icon(colour: QColor) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawEllipse(9, 9, 30, 30)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


class SpeakerEditor(QObject):
    def __init__(
        self,
        text: EditablePage,
        commands: Commands,
        say: Callable[[str], None],
        answer_speaker_check: Callable[[str | None, object], bool],
    ) -> None:
        """`answer_speaker_check` answers the speaker check under review, or returns False if none is."""
        super().__init__(text)
        self._answer_speaker_check = answer_speaker_check
        self._text, self._session, self._commands, self._say = text, text.session, commands, say
        commands.add(*self._make_commands())
        text.clicked.connect(self._open_menu_if_header_clicked)

    @property
    def names(self) -> list[str]:
        return self._text.headers.speakers

    def key_text(self, number: int) -> str:
        return (
            self._commands.key_text(f"speaker.give.{number + 1}") if number < SPEAKERS_WITH_SHORTCUTS else ""
        )

    def assign_speaker(self, name: str | None, group: object = None) -> None:
        """Assign the selection to a speaker or, if nothing is selected, the caret's turn.

        If a speaker check is under review, answer that instead.
        """
        document, selection = self._session.document, self._text.selection
        if self._answer_speaker_check(name, group):
            return
        if selection:
            change = speakers.assign_phrase_to_speaker(document, *selection, name)
        else:
            change = speakers.assign_turn_to_speaker(document, self._text.caret[0], name)
        self._session.apply(replace(change, group=group))
        self._say(f"Given to {name}." if name else "The turn has no speaker now.")

    def rename(self, old: str | None) -> None:
        prompt = f"New name for {old}, in every turn:" if old else "Name for every turn that has none:"
        new = ask_text(self._text, "Rename Speaker", prompt, old or "")
        if not new or new == old:
            return
        merges = old is not None and new in self.names
        if not merges or ask(self._text, f"{new} speaks here too.", ["Merge the Two"]):
            self.merge(old, new)

    def merge(self, old: str | None, new: str) -> None:
        self._session.apply(speakers.rename_speaker(self._session.document, old, new))

    def offer_to_capitalise_names(self, notices: Notices) -> None:
        """Offer to capitalise the speakers' names that are all in lower case, since Restore leaves them."""
        if lower := [name for name in self.names if name.islower()]:
            text = f"These speakers' names have no capital: {quote_names(lower)}."
            choices = {"Capitalise Them": partial(self._capitalise, lower)}
            notices.post(text, choices, "speakers.capitals", Urgency.OFFER)

    def _capitalise(self, names: list[str]) -> None:
        step = object()
        for name in names:
            # Renaming to a name that is taken would merge two speakers.
            if name in self.names and name.title() not in self.names:
                change = speakers.rename_speaker(self._session.document, name, name.title())
                self._session.apply(replace(change, group=step))

    def add(self, *, give: bool = False) -> None:
        if name := ask_text(self._text, "Add Speaker", "Name:"):
            if give:
                self.assign_speaker(name)
            else:
                self._session.apply(speakers.add_speaker(self._session.document, name))

    def add_speakers_to_menu(
        self, menu: QMenu, run: Callable[[str], object], *, excluding: str | None = None, keys: bool = False
    ) -> None:
        for number, name in enumerate(self.names):
            if name != excluding:
                action = menu.addAction(
                    colour_swatch_icon(self._text.headers.colour(name)),
                    escape_menu_text(name),
                    partial(run, name),
                )
                action.setShortcut(QKeySequence(self.key_text(number) if keys else ""))
                action.setShortcutVisibleInContextMenu(True)

    def _make_commands(self) -> Iterator[Command]:
        command = partial(Command, menu="Speakers")
        yield command("speaker.change", "&Change Speaker…", self._show_speaker_menu, "Ctrl+K")
        for number in range(SPEAKERS_WITH_SHORTCUTS):
            give, digit = partial(self._assign_speaker_number, number), number + 1
            numbered = partial(
                Command, menu="Speakers/&Give To", enabled=partial(self._can_assign_speaker_number, number)
            )
            yield numbered(f"speaker.give.{digit}", f"Give to Speaker &{digit}", give, f"Ctrl+{digit}")
        yield command(
            "speaker.alternate", "A&lternate Two Speakers from Here", self._alternate_speakers, "Ctrl+Shift+K"
        )
        yield command(
            "speaker.rename",
            "&Rename This Speaker…",
            lambda: self.rename(self._speaker_at_caret()),
            "F2",
            group=1,
        )
        yield command("speaker.add", "&Add Speaker…", self.add, "Shift+F2", group=1)

    def _can_assign_speaker_number(self, number: int) -> bool:
        """Whether the speaker with this index exists or is the next to be added. 0 and 1 always count."""
        return number <= max(len(self.names), 1)

    def _speaker_at_caret(self) -> str | None:
        return self._session.document.turns[self._text.caret[0]].speaker

    def _add_numbered_speakers(self, count: int, group: object) -> None:
        """Add numbered speakers until there are this many."""
        number = len(self.names)
        while len(self.names) < count:
            number += 1
            change = speakers.add_speaker(self._session.document, f"Speaker {number}")
            self._session.apply(replace(change, label="Change Speaker", group=group))

    def _assign_speaker_number(self, number: int) -> None:
        self._add_numbered_speakers(number + 1, step := object())
        self.assign_speaker(self.names[number], step)

    def _alternate_speakers(self) -> None:
        """Assign the turns from the caret on alternately to the current speaker and the previous one."""
        self._add_numbered_speakers(2, step := object())
        document, turn = self._session.document, self._text.caret[0]
        earlier = [item.speaker for item in reversed(document.turns[:turn]) if item.speaker]
        first = self._speaker_at_caret() or next(
            name for name in (*earlier, *self.names) if [name] != earlier[:1]
        )
        second = next(name for name in (*earlier, *self.names) if name != first)
        self._session.apply(replace(speakers.alternate_speakers(document, turn, first, second), group=step))
        self._say(f"{first} and {second} alternate from here on.")

    def _open_menu_if_header_clicked(self, point: QPointF) -> None:
        row, point = self._text.row_under(point)
        header = self._text.headers.rect(row)
        if header.contains(point) and point.x() < header.center().x():
            self._text.select(ViewPosition(row.turn, 0, 0))
            self._show_speaker_menu()

    def _show_speaker_menu(self) -> None:
        menu, speaker = self._text.new_menu(), self._speaker_at_caret()
        self.add_speakers_to_menu(menu, self.assign_speaker, keys=True)
        menu.addSeparator()
        menu.addAction("&New Speaker…", partial(self.add, give=True))
        if speaker is not None:
            menu.addAction("No &Speaker", partial(self.assign_speaker, None))
            menu.addAction(f"&Rename {escape_menu_text(speaker)}…", partial(self.rename, speaker))
        self._text.pop_up_at_selection(menu)
