"""`stet restore`: restore transcripts and write them out."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.audio.catalogue import PARAKEET
from engine.audio.files import is_recording
from engine.cli import exporting
from engine.cli.reading import Language, ReadAsOption, parse_language, parse_read_as, with_chosen_language
from engine.cli.running import (
    MODELS,
    Base,
    Device,
    EngineName,
    open_engine,
    run_steps_with_progress,
    transcriber_for,
)
from engine.cli.shaping import given_export_options
from engine.cli.studies import Anyway, NoStudy, export_gate_for, study_containing
from engine.errors import StetError
from engine.formats.projects.project import PROJECT_EXTENSION, Project
from engine.formats.reading import group_meetings
from engine.formats.writers.cues import NO_TIMES, has_times
from engine.formats.writing import FORMATS
from engine.restore.catalogue import DEFAULT
from engine.restore.request import Request
from engine.text.language_codes import AUTO, language_names
from engine.transcript.features import DEFAULT_FEATURES, SWITCHES, Feature, Preset
from engine.transcript.languages import languages_of
from engine.transcript.model import MarksBy
from engine.workflow.alignment import Align
from engine.workflow.recognition import Recognise, transcription_steps
from engine.workflow.restoring import Restore
from engine.workflow.steps import Plan

if TYPE_CHECKING:
    from engine.restore.pipeline import Pipeline

_NO_RECORDING = "--listen needs the recording; name it with --audio"


def restore(
    context: typer.Context,
    inputs: exporting.Inputs,
    output: exporting.Output = None,
    to: exporting.To = None,
    engine: EngineName = None,
    base: Base = None,
    features: Annotated[
        str | None,
        typer.Option(
            metavar="LIST",
            help=f"Any of {', '.join(SWITCHES)}, with commas between. Default: the first seven.",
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
            help=f"Recognise the speech, for better marks and to find misheard words. MODEL is {MODELS}.",
        ),
    ] = None,
    device: Device = "auto",
    pseudonyms: exporting.Pseudonyms = None,
    way: ReadAsOption = None,
    no_study: NoStudy = False,
    anyway: Anyway = False,
) -> None:
    """Restore the spaces, marks and capitals of transcripts. A recording is transcribed first."""
    from engine.formats.word_lists import GLOSSARY, REPLACEMENTS

    study = study_containing(inputs, no_study)
    options = given_export_options(context, study)
    target = exporting.resolve_destination(inputs, output, to)
    if not 0 <= min_confidence <= 1:
        raise StetError(f"--min-confidence {min_confidence:g}: should be from 0 to 1, such as 0.9")
    if audio and len(group_meetings(inputs)) > 1:
        raise StetError(f"{audio}: a recording goes with one transcript, and several were given")
    recordings = [path for path in inputs if is_recording(path)]
    if audio and recordings:
        raise StetError(f"{recordings[0]}: is a recording itself, so it takes no --audio")
    if listen and not (audio or recordings or any(path.suffix == PROJECT_EXTENSION for path in inputs)):
        raise StetError(_NO_RECORDING)
    defaults = study.request() if study else Request()
    request = Request(
        _requested_features(features, preset, defaults.features, replaces=replacements is not None),
        min_confidence,
        exporting.read_list(GLOSSARY, glossary) if glossary else defaults.glossary,
        replacements=exporting.read_list(REPLACEMENTS, replacements)
        if replacements
        else defaults.replacements,
    )
    gate = export_gate_for(target, study, anyway, pseudonyms)
    engine = engine or (study.engine_for(DEFAULT) if study else DEFAULT)
    needs_times = target.extension in FORMATS and FORMATS[target.extension].needs_times
    code = parse_language(language)
    spoken = None if code == AUTO else code or (study.language if study else None)
    plan = Plan(transcriber_for(device, listen or PARAKEET, request.glossary, "--listen"), spoken)
    restoring, warnings = Restore(partial(_open_engine_or_exit, engine, device, base), request), list[str]()

    def transcribe_recording(path: Path) -> Project:
        return run_steps_with_progress(transcription_steps(plan), Project.of_recording(path))

    def restore_project(project: Project) -> Project:
        project = replace(with_chosen_language(project, code, study), audio=audio or project.audio)
        if marks_by is not MarksBy.AUTO:
            project = replace(project, transcript=replace(project.transcript, marks_by=marks_by))
        if listen and not project.audio:
            raise StetError(_NO_RECORDING)
        if listen or audio:
            project = run_steps_with_progress([Recognise(plan) if listen else Align(plan)], project)
        if needs_times and not has_times(project.transcript):
            raise StetError(NO_TIMES)
        plan.release_recording()
        project = run_steps_with_progress([restoring], project, warnings.append)
        if features is not None:
            warnings.extend(
                _unsupported_feature_warnings(engine, request.features, languages_of(project.transcript).used)
            )
        return replace(project, features=request.features)

    protected = [pseudonyms, glossary, replacements, audio]
    exporting.export_inputs(
        inputs,
        target,
        options,
        gate,
        restore_project,
        protected,
        warnings,
        parse_read_as(way),
        transcribe_recording,
    )


def _open_engine_or_exit(engine: str, device: str, base: Path | None, language: str) -> "Pipeline":
    """Opens an engine. If that fails, exits with status 2, since it would fail for every other input too."""
    try:
        return open_engine(engine, device, base, language)
    except StetError as error:
        exporting.say(str(error))
        raise typer.Exit(2) from error


def _unsupported_feature_warnings(
    engine: str, listed: Set[Feature], languages: Sequence[str]
) -> Iterator[str]:
    """Yields a warning if the user asked for features that the engine lacks in these languages."""
    from engine.restore.folders import EngineFolder

    if lacking := EngineFolder.of(engine).unsupported_features(languages) & listed:
        yield f"This engine does not suggest {' or '.join(sorted(lacking))} in {language_names(languages)}."


def _requested_features(
    listed: str | None, preset: Preset | None, usual: Set[Feature], *, replaces: bool
) -> frozenset[Feature]:
    """Returns the features chosen by `--features` (`listed`), else by `--preset`, else `usual`.

    `replaces` means that `--replacements` was given, which adds `words` unless `--features` was given too.
    """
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
    unknown = [name for name in names if name not in SWITCHES]
    if unknown or not names:
        fault = f"there is no feature called {unknown[0]}" if unknown else "the list is empty"
        raise StetError(f"--features: {fault}; choose from {', '.join(SWITCHES)}")
    return frozenset(map(Feature, names))
