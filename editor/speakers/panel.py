"""The list of speakers, with their colours, keys and talk time."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidgetItem

from editor.page.editable import EditablePage
from editor.page.list_panel import ListPanel
from editor.shell.commands import Command, Commands
from editor.shell.widgets import button, replace_table_rows, row, table
from editor.speakers.labelling import SpeakerEditor, colour_swatch_icon
from engine.clock import clock
from engine.errors import counted
from engine.transcript.editing.speakers import PLACEHOLDER_NAME, talk_times


class SpeakersPanel(ListPanel):
    def __init__(
        self, text: EditablePage, labelling: SpeakerEditor, commands: Commands, play: Callable[[str], None]
    ) -> None:
        """`play` plays a sample of a speaker's voice."""
        super().__init__(text.session)
        self._text, self._labelling, self._commands = text, labelling, commands
        self.list = table("Speakers", "Name", "Talk", "Key")
        self._play = play
        playing = self._make_speaker_command(
            "speakers.play", "Play Listed Speaker", play, "Space", min_speakers=1
        )
        commands.add(
            self._make_speaker_command(
                "speakers.rename", "Rename Listed Speaker", self._rename_speaker, "Return", min_speakers=1
            ),
            replace(playing, enabled=lambda: bool(self.session.recording and labelling.names)),
            self._make_speaker_command(
                "speakers.merge", "Merge Listed Speaker", self._show_merge_menu, "Del", min_speakers=2
            ),
        )
        listed = ("Play", "play"), ("Rename…", "rename"), ("Merge…", "merge")
        buttons = row(*(button(name, commands[f"speakers.{id}"]) for name, id in listed))
        finding = button("Find speakers…", commands["speaker.find"])
        tidying = button("Auto-merge turns", commands["turn.merge"])
        self.lay_out(button("Add…", commands["speaker.add"]), self.list, buttons, finding, tidying)
        self.list.doubleClicked.connect(commands["speakers.rename"].trigger)
        text.theme.changed.connect(self._refresh_if_shown)
        commands.remapped.connect(self._refresh_if_shown)

    def refresh(self) -> None:
        totals = {item.speaker: item for item in talk_times(self.session.document)}
        items = []
        for number, name in enumerate(self._labelling.names):
            total = totals[name]
            amount = counted(total.words, "word") if total.seconds is None else clock(total.seconds)
            item = QTreeWidgetItem([name, amount, self._labelling.key_text(number)])
            item.setIcon(0, colour_swatch_icon(self._text.headers.colour(name)))
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setToolTip(1, f"{counted(total.turns, 'turn')}, {counted(total.words, 'word')}")
            items.append(item)
        replace_table_rows(self.list, items)
        self.summary.setText(counted(len(items), "speaker") if items else "No speakers")
        first = self._labelling.key_text(0)
        self.hint.setText(
            f"A speaker's key, such as {first}, gives them the selection or the turn that you are in."
        )

    def _make_speaker_command(
        self, id: str, name: str, run: Callable[[str], None], key: str, min_speakers: int
    ) -> Command:
        """Make a command that calls `run` with the name of the speaker who is selected in the list."""

        def run_on_selected_speaker() -> None:
            self.refresh()
            if item := self.list.currentItem():
                run(item.text(0))
                self.refresh()

        return Command(
            id,
            name,
            run_on_selected_speaker,
            key,
            enabled=lambda: len(self._labelling.names) >= min_speakers,
            scope=self.list,
        )

    def _rename_speaker(self, name: str) -> None:
        """Rename a speaker.

        For a placeholder such as "Speaker 1", also play a sample of the voice, and select the next speaker
        afterwards.
        """
        is_numbered = PLACEHOLDER_NAME.fullmatch(name)
        if is_numbered:
            self._play(name)
        self._labelling.rename(name)
        below = self.list.indexBelow(self.list.currentIndex())
        if is_numbered and below.isValid() and name not in self._labelling.names:
            self.list.setCurrentIndex(below)

    def _show_merge_menu(self, name: str) -> None:
        menu = self._text.new_menu()
        self._labelling.add_speakers_to_menu(menu, partial(self._labelling.merge, name), excluding=name)
        menu.setActiveAction(menu.actions()[0])
        corner = self.list.visualRect(self.list.currentIndex()).bottomLeft()
        menu.popup(self.list.viewport().mapToGlobal(corner))
