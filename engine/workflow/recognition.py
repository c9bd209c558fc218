"""The steps that run speech recognition (ASR), to transcribe a recording or to check it against a text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from pathlib import Path
from statistics import fmean

from engine.audio.asr.transcriber import Transcriber
from engine.audio.asr.turns import Phrase, TurnBuilder
from engine.audio.catalogue import (
    FOR_OTHER_LANGUAGES,
    PARAKEET,
    PARAKEET_LANGUAGES,
    RECOGNISERS,
    model_for_language,
)
from engine.errors import StetError
from engine.formats.projects.project import Project
from engine.models.hub import HubModel, find_cached_model
from engine.progress import Report
from engine.text.identification import excerpt_of
from engine.text.records import ENGLISH
from engine.text.words import letters_of
from engine.transcript.asr_alignment import clip_intervals, seconds_in, word_spans
from engine.transcript.asr_result import AsrResult, AsrWord
from engine.transcript.languages import languages_of
from engine.transcript.model import MarksBy, Transcript
from engine.workflow.steps import Activity, Plan, Step, Update, WrongRecording

_LANGUAGE_SAMPLE = 240
"""The language is identified from this many characters of recognised text."""
_FEWEST_LETTERS = 60
"""A sample with fewer letters than this is assumed to be English."""
_LEAST_CONFIDENCE, _MIN_WORDS_PER_SECOND = 0.75, 1.0
"""Below this mean confidence, or this many words a second, the language may be one that Parakeet lacks."""
_LEAST_SPEECH = 5
"""With fewer seconds of speech than this, Parakeet's guess at the language is used without asking Whisper."""
_LANGUAGE_SECONDS = 60
"""Whisper identifies the language from at most this many seconds of audio."""
_FEWEST_SAMPLED, _MOST_SAMPLED = 20, 120
"""The least and the greatest number of words that are recognised to verify a recording."""
_LONGEST_SAMPLE = 300
"""Verification listens to at most this many seconds of the recording."""
_MIN_SHARED_TRIGRAMS = 0.15
"""A recording is rejected if less than this share of the sample's word trigrams occurs in the text."""
_TINY_WHISPER_LANGUAGES = PARAKEET_LANGUAGES
"""Even the smallest Whisper recognises these languages well enough to verify a recording."""


def transcription_steps(plan: Plan, after: float | None = None) -> list[Step]:
    """Returns the steps that transcribe a recording. `after` restarts them at that time, in seconds."""

    def is_wanted(project: Project) -> bool:
        return after is not None or project.awaits_transcription

    first = IdentifyLanguage(plan, when=is_wanted)
    return [first, IdentifyByWhisper(first, when=is_wanted), Transcribe(plan, after, when=is_wanted)]


@dataclass(eq=False)
class IdentifyLanguage(Step):
    """Identifies the spoken language with Parakeet, since the language decides which model transcribes."""

    activity = Activity.IDENTIFYING_LANGUAGE
    plan: Plan
    unsure: set[Path | None] = field(default_factory=set, init=False)
    """The recordings whose language Parakeet could not identify. `IdentifyByWhisper` handles them next."""

    def has_work(self, project: Project) -> bool:
        return self.plan.transcriber.model == PARAKEET and self.plan.spoken_language(project) is None

    def models(self, project: Project) -> list[HubModel]:
        return self.plan.transcriber.required_models(None)

    def run(self, project: Project, report: Report) -> Iterator[Update]:
        transcriber, recording = self.plan.transcriber, self.plan.recording(project)
        words = _sample_for_language_identification(transcriber.phrases(recording, None, report))
        end = words[-1].ends if _is_enough_to_identify_language(words) else inf
        seconds = seconds_in(clip_intervals(transcriber.speech(recording), 0, end))
        language, confidence = _language_of(words), fmean([word.confidence for word in words] or [0])
        is_clear = len(words) >= _MIN_WORDS_PER_SECOND * seconds and confidence >= _LEAST_CONFIDENCE
        if seconds < _LEAST_SPEECH or (is_clear and language in PARAKEET_LANGUAGES):
            self.plan.identified[project.audio] = language
        else:
            self.unsure.add(project.audio)
        yield from ()


@dataclass(eq=False)
class IdentifyByWhisper(Step):
    """Identifies the language with Whisper where Parakeet could not, since Whisper knows more languages."""

    activity = Activity.IDENTIFYING_LANGUAGE
    first: IdentifyLanguage

    def has_work(self, project: Project) -> bool:
        return project.audio in self.first.unsure and self.first.has_work(project)

    def models(self, project: Project) -> list[HubModel]:
        return [RECOGNISERS[FOR_OTHER_LANGUAGES]]

    def run(self, project: Project, report: Report) -> Iterator[Update]:
        plan = self.first.plan
        recording = plan.recording(project)
        whisper = replace(plan.transcriber, model=FOR_OTHER_LANGUAGES, glossary=())
        start = plan.transcriber.speech(recording)[0].begins
        phrases = whisper.phrases(recording, None, report, start, start + _LANGUAGE_SECONDS)
        plan.identified[project.audio] = _language_of(_sample_for_language_identification(phrases))
        yield from ()


def _sample_for_language_identification(phrases: Iterable[Phrase]) -> list[AsrWord]:
    words: list[AsrWord] = []
    for phrase in phrases:
        words += phrase.words
        if _is_enough_to_identify_language(words):
            break
    return words


def _is_enough_to_identify_language(words: Sequence[AsrWord]) -> bool:
    return sum(len(word.text) for word in words) >= _LANGUAGE_SAMPLE


def _language_of(words: Sequence[AsrWord]) -> str:
    excerpt = excerpt_of("".join(word.text for word in words))
    return excerpt.guess if excerpt.size >= _FEWEST_LETTERS and excerpt.is_foreign else ENGLISH.code


@dataclass(eq=False)
class Transcribe(Step):
    """Transcribes the recording, and appends each phrase to the text as it is recognised."""

    activity = Activity.TRANSCRIBING
    plan: Plan
    after: float | None = None
    """The start time in seconds. With None, transcription resumes where it last stopped."""

    def models(self, project: Project) -> list[HubModel]:
        return self.plan.transcriber.required_models(self.plan.spoken_language(project))

    def run(self, project: Project, report: Report) -> Iterator[Update]:
        transcriber, recording = self.plan.transcriber, self.plan.recording(project)
        language, builder = self.plan.spoken_language(project), TurnBuilder()
        earlier = self.plan.asr_result(project) if project.has_text else None
        if self.after is None and project.has_text and earlier is None:
            raise StetError("its recording was replaced before all of it was transcribed")
        words = earlier.words if earlier else ()
        result = AsrResult(recording.fingerprint, transcriber.model_name_for(language), words, is_source=True)
        start = result.last_word_end if self.after is None else self.after
        # An ASR result must have no gaps, so the old one is kept only if it reaches the start of this run.
        keeps_result = abs(result.last_word_end - start) < 1

        def with_new_turns(transcript: Transcript) -> Transcript:
            kept = (turn for turn in transcript.turns if turn.text.strip())
            return replace(transcript, turns=(*kept, *builder.turns), marks_by=MarksBy.RECOGNISER)

        def with_result(result: AsrResult) -> Project:
            return replace(
                project,
                transcript=with_new_turns(project.transcript),
                source=with_new_turns(project.source),
                asr_result=result if keeps_result else project.asr_result,
            )

        for phrase in transcriber.phrases(recording, language, report, start):
            builder.add(phrase)
            result = result.extended(phrase.words)
            yield Update(with_result(result), is_partial=True, phrase=phrase)
        yield Update(with_result(result.finished(transcriber.speech(recording))))


@dataclass(eq=False)
class Recognise(Step):
    """Runs ASR for an existing text, so that Restore can compare the two. Also adds missing word times."""

    activity = Activity.RECOGNISING
    plan: Plan
    accepts_any_model: bool = False
    """Whether a finished ASR result may be reused even if a different model made it."""

    def has_work(self, project: Project) -> bool:
        return project.has_text

    def reusable_result(self, project: Project) -> AsrResult | None:
        """Returns the project's ASR result if this step can reuse or resume it, or else None."""
        result, model = (
            self.plan.asr_result(project),
            self.plan.transcriber.model_name_for(_main_language(project)),
        )
        is_reusable = result and (result.model == model or (result.is_finished and self.accepts_any_model))
        return result if is_reusable else None

    def models(self, project: Project) -> list[HubModel]:
        result = self.reusable_result(project)
        return (
            []
            if result and result.is_finished
            else self.plan.transcriber.required_models(_main_language(project))
        )

    def run(self, project: Project, report: Report) -> Iterator[Update]:
        from engine.audio.alignment.from_asr import lacks_word_times

        transcriber, recording = self.plan.transcriber, self.plan.recording(project)
        language, before = _main_language(project), project.asr_result
        result = self.reusable_result(project)
        result = result or AsrResult(recording.fingerprint, transcriber.model_name_for(language))
        if not result.is_finished:
            had_finished = before is not None and before.is_finished
            # `is_source` means that the transcript contains all the words of the ASR result. This step adds
            # no words to the transcript, so that holds only if the whole recording was transcribed earlier.
            has_whole_source = had_finished and project.is_transcribed and bool(self.plan.asr_result(project))
            result = replace(result, is_source=has_whole_source)
            for phrase in transcriber.phrases(recording, language, report, result.last_word_end):
                result = result.extended(phrase.words)
                # Partial results are not stored if they would replace a finished one.
                if not had_finished:
                    yield Update(replace(project, asr_result=result), is_partial=True)
            project = replace(project, asr_result=result.finished(transcriber.speech(recording)))
        if lacks_word_times(project.transcript):
            project = replace(project, transcript=timed_by_asr(self.plan, project))
        elif not project.is_transcribed:
            timed_by_asr(self.plan, project)  # Called only because it raises `WrongRecording`.
        yield Update(project)


def timed_by_asr(plan: Plan, project: Project) -> Transcript:
    """Returns the text with word times from the ASR result. Raises `WrongRecording` if they don't match."""
    from engine.audio.alignment.from_asr import timed_from_asr

    result = project.asr_result
    timed = timed_from_asr(project.transcript, result.words, result.speech) if result else None
    if timed is None:
        raise WrongRecording(plan.recording(project))
    return timed


@dataclass(eq=False)
class VerifyRecording(Step):
    """The step that checks, from a sample of the speech, that a recording matches its timed text.

    It raises `WrongRecording` if not. A text without times skips this step, since alignment checks the same.
    """

    activity = Activity.VERIFYING
    plan: Plan

    def has_work(self, project: Project) -> bool:
        if not _turn_times(project.transcript):
            return False
        result, fingerprint = self.plan.asr_result(project), self.plan.recording(project).fingerprint
        has_its_words = result is not None and (result.is_finished or result.is_source)
        return not (has_its_words or (project.voices and project.voices.recording == fingerprint))

    def models(self, project: Project) -> list[HubModel]:
        transcriber = self._transcriber_for_sample(_main_language(project))
        return transcriber.required_models(_main_language(project)) if transcriber else []

    def run(self, project: Project, report: Report) -> Iterator[Update]:
        recording, language = self.plan.recording(project), _main_language(project)
        transcriber = self._transcriber_for_sample(language)
        if not (transcriber and transcriber.has_models_for(language)):
            warning = "With no speech model, Stet could not check that the recording has these words."
            yield Update(project, warnings=(warning,))
            return
        # The sample is from the middle, since all interviews of a study may begin with the same words.
        times = _turn_times(project.transcript)
        first, last = min(times), min(max(times), recording.duration)
        sample: list[str] = []
        start = max((first + last) / 2 - 20, first)
        for phrase in transcriber.phrases(recording, language, report, start, start + _LONGEST_SAMPLE):
            sample += (word.text for word in phrase.words if word.begins <= last)
            if len(sample) >= _MOST_SAMPLED or phrase.words[-1].begins > last:
                break
        recognised, written = (
            _word_trigrams(sample),
            _word_trigrams([turn.text for turn in project.transcript.turns]),
        )
        if len(sample) >= _FEWEST_SAMPLED and len(recognised & written) < _MIN_SHARED_TRIGRAMS * len(
            recognised
        ):
            raise WrongRecording(recording)

    def _transcriber_for_sample(self, language: str) -> Transcriber | None:
        """Returns the plan's transcriber if its model is loaded or custom, or else a small Whisper."""
        configured = self.plan.transcriber
        if configured.is_loaded(language) or configured.model not in RECOGNISERS:
            return configured
        is_easy = language in _TINY_WHISPER_LANGUAGES
        sizes = ("tiny", "base", "small", "turbo") if is_easy else ("small", "turbo")
        for choice in (*(replace(configured, model=size) for size in sizes), configured):
            is_good_enough = choice.model_name_for(language) in (*sizes, PARAKEET)
            if is_good_enough and find_cached_model(RECOGNISERS[model_for_language(choice.model, language)]):
                return configured if choice.model == configured.model else choice
        # No suitable model is on this computer. Download the smallest, or else skip the verification.
        return replace(configured, model=sizes[0]) if is_easy else None


def _main_language(project: Project) -> str:
    return languages_of(project.transcript).used[0]


def _turn_times(transcript: Transcript) -> list[float]:
    return [time for turn in transcript.turns for time in (turn.begins, turn.ends) if time is not None]


def _word_trigrams(texts: Sequence[str]) -> set[tuple[str, ...]]:
    words = [letters_of(text[start:end]) for text in texts for start, end in word_spans(text)]
    return {tuple(words[start : start + 3]) for start in range(len(words) - 2)}
