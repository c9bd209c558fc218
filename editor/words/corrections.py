"""Notices when the user corrects a word, and offers to fix its other uses or add it to the glossary."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from editor.page.editable import EditablePage
from editor.shell.notices import Notices
from editor.shell.widgets import debounced
from editor.words.glossary import Glossary
from engine.errors import counted
from engine.transcript.change import BlockSplice, Change, ChangeKind
from engine.transcript.editing.corrections import Correction, correction_between
from engine.transcript.editing.search import Match, Query, find_matches, replace_matches
from engine.transcript.model import Block, Place

_NOTICE_TOPIC = "correction"
_PAUSE_MS = 1500


class Corrections(QObject):
    def __init__(
        self, text: EditablePage, glossary: Glossary, notices: Notices, say: Callable[[str], None]
    ) -> None:
        super().__init__(text)
        self._session, self._glossary, self._notices, self._say = text.session, glossary, notices, say
        self._block_being_edited: tuple[Place, Block] | None = None
        """The position of the block that is being typed in, and its content before the typing began."""
        self._offer_soon = debounced(self, _PAUSE_MS, self._offer_correction)
        self._session.changed.connect(self._track_typing)
        self._session.replaced.connect(self._forget_typing)
        text.moved.connect(self._finish_typing)

    def _track_typing(self, change: Change) -> None:
        splice = change.splices[-1]
        is_typing = change.kind is ChangeKind.TYPING
        is_undo = self._session.document.next_redo is not None
        if is_typing and is_undo and self._block_being_edited:
            self._notices.dismiss(_NOTICE_TOPIC)
        in_one_block = isinstance(splice, BlockSplice) and len(splice.before) == len(splice.after) == 1
        if is_undo or not is_typing or not in_one_block:
            self._forget_typing()
            return
        assert isinstance(splice, BlockSplice)
        if self._block_being_edited is None or self._block_being_edited[0] != (splice.turn, splice.index):
            self._block_being_edited = (splice.turn, splice.index), splice.before[0]
        self._offer_soon()

    def _finish_typing(self) -> None:
        self._offer_correction()
        self._forget_typing()

    def _forget_typing(self) -> None:
        self._block_being_edited = None

    def _offer_correction(self) -> None:
        if self._block_being_edited is None:
            return
        (place, before), document = self._block_being_edited, self._session.document
        found = correction_between(before, document.block(*place), document.conventions(place[0]))
        if found is None:
            return
        uses = len(self._other_uses_of(found))
        is_new = found.is_term and found.right not in self._glossary.terms
        choices = {}
        if uses:
            choices["Correct All"] = partial(self._correct_everywhere, found)
        if is_new:
            text = "Correct All and Add to the Glossary" if uses else "Add to the Glossary"
            choices[text] = partial(self._add_to_glossary_and_correct, found)
        if choices:
            others = f" “{found.wrong}” stands in {counted(uses, 'more place')}." if uses else ""
            self._notices.post(
                f"You wrote “{found.right}” for “{found.wrong}”.{others}", choices, _NOTICE_TOPIC
            )

    def _other_uses_of(self, found: Correction) -> list[Match]:
        return (
            find_matches(self._session.document, Query(found.wrong, whole_word=True))
            if found.may_recur
            else []
        )

    def _correct_everywhere(self, found: Correction) -> None:
        if uses := self._other_uses_of(found):
            self._session.apply(replace_matches(self._session.document, uses, found.right))
            self._say(f"Replaced {counted(len(uses), 'use')} of “{found.wrong}” with “{found.right}”.")

    def _add_to_glossary_and_correct(self, found: Correction) -> None:
        self._glossary.add(found.right)
        self._correct_everywhere(found)
