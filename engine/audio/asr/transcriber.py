"""Chooses the speech recognition (ASR) model for a language, loads it and runs it on a recording."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from engine.audio.asr.turns import Phrase
from engine.audio.catalogue import PARAKEET, RECOGNISERS, SEGMENTATION, model_for_language
from engine.errors import StetError
from engine.models.fallback import Warn, ignore_warning
from engine.models.hub import HubModel, model_folder
from engine.progress import Report, ignore
from engine.text.language_codes import language_name
from engine.transcript.asr_result import SpeechRegion

if TYPE_CHECKING:
    from engine.audio.asr.recogniser import Recogniser
    from engine.audio.asr.transcription import SpeechTrack
    from engine.audio.decoding import Recording
    from engine.audio.vad import SpeechDetector

_DETECTION_SHARE = 0.1
"""The share of the progress bar that voice activity detection takes."""


@dataclass
class Transcriber:
    """Keeps one model in memory at a time, and reuses it from one recording to the next."""

    model: str
    """A key of the catalogue's `RECOGNISERS`, or else the path of a folder that holds a Whisper model."""
    device: str = "auto"
    glossary: Sequence[str] = ()
    find_model_folder: Callable[[HubModel], Path] = model_folder
    """Returns a model's folder, perhaps after downloading the model."""
    warn: Warn = ignore_warning
    _loaded: "dict[str, Recogniser]" = field(default_factory=dict, init=False)
    _speech: "dict[str, list[SpeechTrack]]" = field(default_factory=dict, init=False)
    """A cache of the speech detected in the last recording, keyed by that recording's fingerprint."""

    def model_name_for(self, language: str | None) -> str:
        """The name of the model that recognises this language, as an `AsrResult` records it."""
        return Path(model_for_language(self.model, language)).name

    def required_models(self, language: str | None) -> list[HubModel]:
        model = model_for_language(self.model, language)
        return [RECOGNISERS[model], SEGMENTATION] if model in RECOGNISERS else []

    def has_models_for(self, language: str | None) -> bool:
        try:
            return all(self.find_model_folder(model) for model in self.required_models(language))
        except StetError:
            return False

    def is_loaded(self, language: str | None) -> bool:
        return model_for_language(self.model, language) in self._loaded

    def phrases(
        self,
        recording: "Recording",
        language: str | None,
        report: Report = ignore,
        after: float = 0.0,
        until: float | None = None,
    ) -> Iterator[Phrase]:
        """Yields what is said between the times `after` and `until`, which are in seconds."""
        from engine.audio.asr.transcription import find_speech, transcribe

        model = model_for_language(self.model, language)
        if model != self.model:
            self.warn(
                f"The speech is {language_name(language or '')}, so Whisper {model} takes Parakeet's place."
            )
        recogniser = self.recogniser(model)
        if language is not None:
            recogniser.require_language(language)
        found = self._speech.get(recording.fingerprint)
        if found is None:
            detector, within = self._load_speech_detector(), None if until is None else (after, until)
            found = find_speech(recording, detector, lambda share: report(share * _DETECTION_SHARE), within)
            self._speech = {} if within else {recording.fingerprint: found}

        def advance(share: float) -> None:
            report(_DETECTION_SHARE + (1 - _DETECTION_SHARE) * share)

        return transcribe(recording, found, recogniser, language, advance, after)

    def speech(self, recording: "Recording") -> tuple[SpeechRegion, ...]:
        """Returns the speech regions that `phrases` found, or () unless it searched the whole recording."""
        from engine.audio.vad import speech_regions

        found = self._speech.get(recording.fingerprint)
        return speech_regions(track.speech for track in found) if found else ()

    def _load_speech_detector(self) -> "SpeechDetector | None":
        """Loads the voice activity detector.

        If it can't be had and the ASR model is the user's own folder, as on an offline computer, this warns
        and returns None.
        """
        from engine.audio.vad import SpeechDetector

        try:
            return SpeechDetector(self.find_model_folder(SEGMENTATION))
        except StetError as error:
            if self.model in RECOGNISERS:
                raise
            self.warn(f"{error}, so music may be taken for speech.")
            return None

    def recogniser(self, model: str) -> "Recogniser":
        """Returns the named model, loading it in place of the current one if necessary."""
        if model not in self._loaded:
            self.unload()
            folder = self.find_model_folder(RECOGNISERS[model]) if model in RECOGNISERS else Path(model)
            if model == PARAKEET:
                from engine.audio.asr.parakeet import Parakeet

                self._loaded[model] = Parakeet(folder, self.device, self.warn)
            else:
                from engine.audio.asr.whisper import Whisper

                self._loaded[model] = Whisper(folder, self.device, self.warn)
            self._loaded[model].bias_towards(self.glossary)
        return self._loaded[model]

    def unload(self) -> None:
        self._loaded.clear()
