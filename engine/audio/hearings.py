"""One pass of a recogniser over a recording, gathered into a `Hearing` as it goes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from engine.audio.catalogue import PARAKEET, RECOGNISERS, model_for
from engine.audio.recogniser import OtherLanguage, Recogniser
from engine.audio.turns import Phrase
from engine.models.fallback import Warn, ignore_warning
from engine.models.hub import HubModel, model_folder
from engine.progress import Report, ignore
from engine.text.language_codes import name_of
from engine.transcript.hearing import Hearing

if TYPE_CHECKING:
    from engine.audio.decoding import Recording


@dataclass
class Listener:
    """A model is loaded for the first recording, and serves those that follow."""

    model: str
    """One of the catalogue's `RECOGNISERS`, or else the folder of a Whisper."""
    device: str = "auto"
    glossary: Sequence[str] = ()
    find: Callable[[HubModel], Path] = model_folder
    warn: Warn = ignore_warning
    hearing: Hearing | None = field(default=None, init=False)
    """Of the latest recording, up to the last phrase that was given."""
    _loaded: dict[str, Recogniser] = field(default_factory=dict, init=False)

    def phrases(
        self,
        recording: "Recording",
        language: str | None,
        report: Report = ignore,
        earlier: Hearing | None = None,
        after: float | None = None,
    ) -> Iterator[Phrase]:
        """What is said. It goes on from an `earlier` hearing of the recording, or from the second `after`."""
        from engine.audio.transcription import transcribe

        model = model_for(self.model, language)
        if model != self.model:
            self.warn(f"The speech is {name_of(language or '')}, so Whisper {model} takes Parakeet's place.")
        self.hearing = hearing = Hearing(
            recording.fingerprint, Path(model).name, earlier.words if earlier else ()
        )
        start = hearing.reached if after is None else after
        try:
            for phrase in transcribe(recording, self.recogniser(model), language, report, start):
                self.hearing = hearing = hearing.extended(phrase.words)
                yield phrase
        except OtherLanguage as other:
            yield from self.phrases(recording, other.code, report, hearing, max(start, hearing.reached))
        else:
            self.hearing = hearing.finished()

    def hear(
        self,
        recording: "Recording",
        language: str | None,
        report: Report = ignore,
        earlier: Hearing | None = None,
    ) -> Hearing:
        """The whole hearing. What this model has heard of the recording already is not heard again."""
        self.hearing = earlier if self.made(earlier, recording, language) else None
        if not (self.hearing and self.hearing.is_finished):
            for _ in self.phrases(recording, language, report, self.hearing):
                pass
        assert self.hearing is not None
        return self.hearing

    def made(self, hearing: Hearing | None, recording: "Recording", language: str | None) -> bool:
        model = Path(model_for(self.model, language)).name
        return hearing is not None and (hearing.recording, hearing.model) == (recording.fingerprint, model)

    def recogniser(self, model: str) -> Recogniser:
        if model not in self._loaded:
            self.unload()
            folder = self.find(RECOGNISERS[model]) if model in RECOGNISERS else Path(model)
            if model == PARAKEET:
                from engine.audio.parakeet import Parakeet

                self._loaded[model] = Parakeet(folder, self.device, self.warn)
            else:
                from engine.audio.whisper import Whisper

                self._loaded[model] = Whisper(folder, self.device, self.warn)
            self._loaded[model].steer(self.glossary)
        return self._loaded[model]

    def unload(self) -> None:
        self._loaded.clear()
