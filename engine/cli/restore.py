"""`stet restore`: restore transcripts and write them out."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from engine.audio.asr.transcriber import Transcriber
from engine.audio.catalogue import DEFAULT_WHISPER
from engine.audio.files import is_recording
from engine.cli import exporting, read_as
from engine.cli.align import aligned
from engine.cli.downloading import progress_bar
from engine.cli.engines import Base, open_engine
from engine.cli.language import Language, in_language, parse_language
from engine.cli.listening import MODELS, listened, transcribed, transcriber_for
from engine.cli.shaping import given_options
from engine.cli.studies import Anyway, NoStudy, gate_for, study_of
from engine.errors import StetError
from engine.formats.projects.project import PROJECT_EXTENSION, Project
from engine.formats.reading import group_meetings
from engine.formats.writers.cues import NO_TIMES, has_times
from engine.formats.writing import FORMATS
from engine.restore.catalogue import DEFAULT, ENGINES
from engine.restore.request import Batch, Request
from engine.study.study import Study
from engine.text.language_codes import AUTO, names_of
from engine.transcript.features import DEFAULT_FEATURES, Feature, Preset
from engine.transcript.languages import languages_of
from engine.transcript.model import MarksBy

if TYPE_CHECKING:
    from engine.restore.pipeline import Pipeline

_NO_RECORDING = "--listen needs the recording; name it with --audio"


def restore(
    context: typer.Context,
    inputs: exporting.Inputs,
    output: exporting.Output = None,
    to: exporting.To = None,
    engine: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"{', '.join(ENGINES)}, or a folder made by `stet train`. Default: {DEFAULT}.",
        ),
    ] = None,
    base: Base = None,
    features: Annotated[
        str | None,
        typer.Option(
            metavar="LIST",
            help=f"Any of {', '.join(Feature)}, with commas between. Default: the first seven.",
        ),
    ] = None,
    preset: Annotated[
        Preset | None,
        typer.Option(
            case_sensitive=False,
            help="Instead of --features. verbatim: every word stays. clean: disfluencies and crutches go. "
            "readable: numbers and words are changed too.",
        ),
    ] = None,
    replacements: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", readable=False, help="Your own replacements, in lines like: gonna = going to"
        ),
    ] = None,
    min_confidence: Annotated[
        float, typer.Option(metavar="P", help="Drop suggestions that are less sure than this, from 0 to 1.")
    ] = 0.0,
    glossary: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", readable=False, help="Terms that are never split and always cased as listed."
        ),
    ] = None,
    language: Language = None,
    marks_by: Annotated[
        MarksBy, typer.Option(help="Who set the marks that the text has. A recogniser's are checked anew.")
    ] = MarksBy.AUTO,
    audio: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", readable=False, help="Align with this recording first, and use its pauses."
        ),
    ] = None,
    listen: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL",
            help=f"Hear the recording, for better marks and to find misheard words. It is {MODELS}.",
        ),
    ] = None,
    device: Annotated[
        Literal["auto", "cpu", "cuda", "mps"], typer.Option(help="Where the models run.")
    ] = "auto",
    pseudonyms: exporting.Pseudonyms = None,
    way: read_as.Option = None,
    no_study: NoStudy = False,
    anyway: Anyway = False,
) -> None:
    """Restore the spaces, marks and capitals of transcripts. A recording is transcribed first."""
    from engine.formats.word_lists import GLOSSARY, REPLACEMENTS

    study = study_of(inputs, no_study)
    options = given_options(context, study)
    target = exporting.destination(inputs, output, to)
    if not 0 <= min_confidence <= 1:
        raise StetError(f"--min-confidence {min_confidence:g}: should be from 0 to 1, such as 0.9")
    if audio and len(group_meetings(inputs)) > 1:
        raise StetError(f"{audio}: a recording goes with one transcript, and several were given")
    recordings = [path for path in inputs if is_recording(path)]
    if audio and recordings:
        raise StetError(f"{recordings[0]}: is a recording itself, so it takes no --audio")
    if listen and not (audio or recordings or any(path.suffix == PROJECT_EXTENSION for path in inputs)):
        raise StetError(_NO_RECORDING)
    own = study.request() if study else Request()
    request = Request(
        _wanted(features, preset, own.features, replaces=replacements is not None),
        min_confidence,
        exporting.read_list(GLOSSARY, glossary) if glossary else own.glossary,
        replacements=exporting.read_list(REPLACEMENTS, replacements) if replacements else own.replacements,
    )
    gate = gate_for(target, study, anyway, pseudonyms)
    engine = engine or (study.engine_for(DEFAULT) if study else DEFAULT)
    needs_times = target.extension in FORMATS and FORMATS[target.extension].needs_times
    code = parse_language(language)
    spoken = None if code == AUTO else code or (study.language if study else None)
    transcriber = transcriber_for("--listen", listen or DEFAULT_WHISPER, device, request.glossary)
    restorer = _Restorer(
        engine,
        device,
        base,
        request,
        code,
        marks_by,
        audio,
        transcriber if listen else None,
        needs_times,
        study,
    )
    restorer.is_explicit = features is not None
    exporting.export(
        inputs,
        target,
        options,
        gate,
        restorer,
        [pseudonyms, glossary, replacements, audio],
        restorer.warnings,
        read_as.parse(way),
        lambda path: transcribed(path, transcriber, spoken),
    )


def _wanted(
    listed: str | None, preset: Preset | None, usual: Set[Feature], *, replaces: bool
) -> frozenset[Feature]:
    """Giving replacements switches `words` on, unless the features are listed."""
    if listed is None:
        return frozenset(preset.features if preset else usual) | ({Feature.WORDS} if replaces else set())
    if preset:
        raise StetError("--preset and --features both choose the features; give one of them")
    if Feature.WORDS not in (features := parse_features(listed)) and replaces:
        raise StetError("--replacements needs the feature words; add it to --features")
    return features


def parse_features(listed: str | None) -> frozenset[Feature]:
    if listed is None:
        return DEFAULT_FEATURES
    names = listed.lower().replace(",", " ").split()
    unknown = [name for name in names if name not in set(Feature)]
    if unknown or not names:
        fault = f"there is no feature called {unknown[0]}" if unknown else "the list is empty"
        raise StetError(f"--features: {fault}; choose from {', '.join(Feature)}")
    return frozenset(map(Feature, names))


@dataclass
class _Restorer:
    """Restores one input after another. The engine loads only once one has been read without fault."""

    engine: str
    device: str
    base: Path | None
    request: Request
    language: str | None
    marks_by: MarksBy
    audio: Path | None
    transcriber: Transcriber | None
    needs_times: bool
    study: Study | None
    is_explicit: bool = False
    """The user has listed the features, and so is told of one that can't be had."""
    warnings: list[str] = field(default_factory=list)
    _loaded: "Pipeline | None" = None

    def _pipeline(self, language: str) -> "Pipeline":
        try:
            self._loaded = self._loaded or open_engine(self.engine, self.device, self.base, language)
            return self._loaded
        except StetError as error:
            # It is no fault of this input, and the next would fare no better.
            exporting.say(str(error))
            raise typer.Exit(2) from error

    def _tell_lacking(self, languages: Sequence[str]) -> None:
        from engine.restore.folders import EngineFolder

        if lacking := EngineFolder.of(self.engine).lacking(languages) & self.request.features:
            names = " or ".join(sorted(lacking))
            self.warnings.append(f"This engine does not suggest {names} in {names_of(languages)}.")

    def __call__(self, project: Project) -> Project:
        project = in_language(project, self.language, self.study)
        if self.marks_by is not MarksBy.AUTO:
            project = replace(project, transcript=replace(project.transcript, marks_by=self.marks_by))
        if self.transcriber:
            if not (audio := self.audio or project.audio):
                raise StetError(_NO_RECORDING)
            project = listened(project, audio, self.transcriber)
        elif self.audio:
            project = aligned(project, self.audio, self.device)
        if self.needs_times and not has_times(project.transcript):
            raise StetError(NO_TIMES)

        languages = languages_of(project.transcript).used
        pipeline = self._pipeline(languages[0])
        if self.is_explicit:
            self._tell_lacking(languages)
        with progress_bar("Restoring") as advance:

            def report(batch: Batch) -> None:
                advance(batch.progress)
                self.warnings += batch.warnings

            transcript = pipeline.restore(
                project.transcript, replace(self.request, asr_result=project.asr_result), report
            )
        return replace(
            project, transcript=transcript, features=self.request.features, is_restored=True, is_unread=True
        )
