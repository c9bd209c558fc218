"""One pass of a recogniser over a recording, gathered into a `AsrResult` as it goes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from engine.audio.asr.recogniser import OtherLanguage, Recogniser
from engine.audio.asr.turns import Phrase
from engine.audio.catalogue import PARAKEET, RECOGNISERS, model_for
from engine.models.fallback import Warn, ignore_warning
from engine.models.hub import HubModel, model_folder
from engine.progress import Report, ignore
from engine.text.language_codes import name_of
from engine.transcript.asr_result import AsrResult

if TYPE_CHECKING:
    from engine.audio.decoding import Recording


@dataclass
class Transcriber:
    """A model is loaded for the first recording, and serves those that follow."""

    model: str
    """One of the catalogue's `RECOGNISERS`, or else the folder of a Whisper."""
    device: str = "auto"
    glossary: Sequence[str] = ()
    find: Callable[[HubModel], Path] = model_folder
    warn: Warn = ignore_warning
    asr_result: AsrResult | None = field(default=None, init=False)
    """Of the latest recording, up to the last phrase that was given."""
    _loaded: dict[str, Recogniser] = field(default_factory=dict, init=False)

    def phrases(
        self,
        recording: "Recording",
        language: str | None,
        report: Report = ignore,
        earlier: AsrResult | None = None,
        after: float | None = None,
    ) -> Iterator[Phrase]:
        """What is said. It goes on from an `earlier` hearing of the recording, or from the second `after`."""
        from engine.audio.asr.transcription import transcribe

        model = model_for(self.model, language)
        if model != self.model:
            self.warn(f"The speech is {name_of(language or '')}, so Whisper {model} takes Parakeet's place.")
        self.asr_result = asr_result = AsrResult(
            recording.fingerprint, Path(model).name, earlier.words if earlier else ()
        )
        start = asr_result.reached if after is None else after
        try:
            for phrase in transcribe(recording, self.recogniser(model), language, report, start):
                self.asr_result = asr_result = asr_result.extended(phrase.words)
                yield phrase
        except OtherLanguage as other:
            yield from self.phrases(recording, other.code, report, asr_result, max(start, asr_result.reached))
        else:
            self.asr_result = asr_result.finished()

    def hear(
        self,
        recording: "Recording",
        language: str | None,
        report: Report = ignore,
        earlier: AsrResult | None = None,
    ) -> AsrResult:
        """The whole hearing. What this model has heard of the recording already is not heard again."""
        self.asr_result = earlier if self.made(earlier, recording, language) else None
        if not (self.asr_result and self.asr_result.is_finished):
            for _ in self.phrases(recording, language, report, self.asr_result):
                pass
        assert self.asr_result is not None
        return self.asr_result

    def made(self, asr_result: AsrResult | None, recording: "Recording", language: str | None) -> bool:
        model = Path(model_for(self.model, language)).name
        return asr_result is not None and (asr_result.recording, asr_result.model) == (
            recording.fingerprint,
            model,
        )

    def recogniser(self, model: str) -> Recogniser:
        if model not in self._loaded:
            self.unload()
            folder = self.find(RECOGNISERS[model]) if model in RECOGNISERS else Path(model)
            if model == PARAKEET:
                from engine.audio.asr.parakeet import Parakeet

                self._loaded[model] = Parakeet(folder, self.device, self.warn)
            else:
                from engine.audio.asr.whisper import Whisper

                self._loaded[model] = Whisper(folder, self.device, self.warn)
            self._loaded[model].steer(self.glossary)
        return self._loaded[model]

    def unload(self) -> None:
        self._loaded.clear()
