"""The commands with which the user says whether a person or ASR punctuated the transcript."""

from collections.abc import Callable, Iterator
from functools import partial

from editor.session import Session
from editor.shell.commands import Command
from engine.restore.request import Verdict
from engine.transcript.model import MarksBy

_LABELS = {
    MarksBy.AUTO: "Let Stet judge",
    MarksBy.PERSON: "A person: keep the punctuation",
    MarksBy.RECOGNISER: "Speech recognition: repair it if needed",
}
_VERDICTS = {
    Verdict.PERSON: "Stet judged that a person punctuated it.",
    Verdict.RECOGNISER: "Stet judged that speech recognition punctuated it.",
    Verdict.MIXED: "Stet judged that a person punctuated only part of it.",
}


class MarksByChoice:
    def __init__(self, session: Session, say: Callable[[str], None]) -> None:
        self._session, self._say = session, say
        self.verdict = ""
        """A sentence for the Settings dialog that says who punctuated the text, as the last Restore judged.
        """
        session.replaced.connect(lambda: self.set_verdict(None))

    def commands(self) -> Iterator[Command]:
        for choice, label in _LABELS.items():
            choose, is_chosen = partial(self._set_marks_by, choice), partial(self._is_current_choice, choice)
            yield Command(f"restore.marks_by.{choice}", label, choose, checked=is_chosen)

    def set_verdict(self, verdict: Verdict | None) -> None:
        self.verdict = _VERDICTS[verdict] if verdict and self._is_current_choice(MarksBy.AUTO) else ""

    def _is_current_choice(self, choice: MarksBy) -> bool:
        return self._session.document.marks_by is choice

    def _set_marks_by(self, choice: MarksBy) -> None:
        self._session.set_marks_by(choice)
        if self._session.document.tally.any_pending:
            self._say("Restore again for this to take effect; your decisions stay.")
