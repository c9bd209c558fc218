"""Which model times a transcript's words: the aligner if it has English, and otherwise Whisper."""

from collections.abc import Callable

from engine.audio.catalogue import ALIGNER, DEFAULT_WHISPER, WHISPERS
from engine.audio.decoding import Recording
from engine.errors import StetError
from engine.models.fallback import Warn, ignore_warning
from engine.models.hub import HubModel, model_folder
from engine.progress import Report, ignore
from engine.storage.atomic import blaming
from engine.text.language_codes import names_of
from engine.text.records import ENGLISH
from engine.transcript.asr_result import AsrResult
from engine.transcript.languages import languages_of
from engine.transcript.model import Transcript

_MODEL_SHARE = 0.97
"""The share of the work that running the model takes."""

Fit = Callable[[Transcript, Report], Transcript]
"""Times the words of a transcript by what was heard. It is quick, and needs no model."""


class WordTimer:
    def __init__(self, transcript: Transcript, asr_result: AsrResult | None = None) -> None:
        """Raises if the transcript can't be timed, so that nothing is downloaded in vain."""
        self.asr_result = asr_result
        """Of the recording. Whisper makes one if it is needed and this one is not whole."""
        self._languages = languages_of(transcript).used
        self._is_english = ENGLISH.code in self._languages
        if self._is_english:
            from engine.audio.alignment.forced import require_words

            require_words(transcript)
        elif not any(sign.isalnum() for turn in transcript.turns for sign in turn.text):
            raise StetError("the transcript has no words to align")

    @property
    def model(self) -> HubModel | None:
        """None if the hearing serves."""
        if self._is_english:
            return ALIGNER
        return None if self.asr_result and self.asr_result.is_finished else WHISPERS[DEFAULT_WHISPER]

    @property
    def notice(self) -> str | None:
        others = [code for code in self._languages if code != ENGLISH.code]
        passed_over = f"Align timed the English, and passed over the text in {names_of(others)}."
        return passed_over if others and self._is_english else None

    def untimed_words(self, timed: Transcript) -> int:
        from engine.audio.alignment import forced, from_asr

        return (forced.untimed_words if self._is_english else from_asr.untimed_words)(timed)

    def align(
        self,
        transcript: Transcript,
        recording: Recording,
        device: str = "auto",
        report: Report = ignore,
        warn: Warn = ignore_warning,
    ) -> Transcript:
        fit = self.listen(recording, device, lambda share: report(share * _MODEL_SHARE), warn)
        with blaming(recording.path):
            return fit(transcript, lambda share: report(_MODEL_SHARE + share * (1 - _MODEL_SHARE)))

    def listen(self, recording: Recording, device: str, report: Report, warn: Warn) -> Fit:
        """The slow half. `model` has to be downloaded."""
        if self._is_english:
            from engine.audio.alignment.emissions import emissions
            from engine.audio.alignment.forced import timed

            letters = emissions(recording, model_folder(ALIGNER), device, report, warn)
            return lambda transcript, report: timed(transcript, letters, report)

        from engine.audio.alignment.from_asr import timed_from_asr
        from engine.audio.asr.transcriber import Transcriber

        if not (self.asr_result and self.asr_result.is_finished):
            transcriber = Transcriber(DEFAULT_WHISPER, device, warn=warn)
            self.asr_result = transcriber.hear(recording, self._languages[0], report, self.asr_result)
        heard = self.asr_result.words
        return lambda transcript, _: timed_from_asr(transcript, heard)
