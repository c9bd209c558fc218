"""`stet train`: make an engine, from corpora or from one's own transcripts."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from engine.cli.exporting import say
from engine.cli.extras import require_library
from engine.cli.running import find_or_download_model
from engine.errors import StetError

if TYPE_CHECKING:
    from engine.restore.folders import EngineFolder
    from engine.training.loop import Progress
    from engine.training.run import TrainingRun
    from engine.training.teacher import Teacher


@dataclass(frozen=True)
class _Recipe:
    """The default training time of a recipe, and which engines it may start from."""

    minutes: int
    engine_kind: str
    """The kind of engine that --from must name."""
    start: str | None = None
    """The engine to start from when --from is not given."""
    other_kinds: tuple[str, ...] = ()
    """Further kinds of engine that --from may name, besides `engine_kind`."""


_TEACHERS = {"transformer": "gru", "best": "gru", "multilingual-transformer": "multilingual"}
"""Maps each kind of teacher engine to the kind of student that can be distilled from it."""
_RECIPES = {
    "gru": _Recipe(90, "gru"),
    "attention": _Recipe(10, "gru", "gru"),
    "disfluencies": _Recipe(10, "gru", "gru"),
    "transformer": _Recipe(45, "transformer"),
    "best": _Recipe(75, "best"),
    "multilingual": _Recipe(90, "multilingual"),
    "multilingual-transformer": _Recipe(60, "multilingual-transformer"),
    "distil": _Recipe(60, "gru", "gru", ("multilingual",)),
    "average": _Recipe(3, "gru", "gru", ("multilingual", *_TEACHERS)),
    "paper": _Recipe(60, "paper"),
    "adapt": _Recipe(10, "gru", "gru", ("multilingual",)),
    "scratch": _Recipe(30, "gru"),
    "grammar": _Recipe(60, "grammar"),
}


def train(
    recipe: Annotated[
        Literal[
            "gru",
            "attention",
            "transformer",
            "best",
            "multilingual",
            "multilingual-transformer",
            "disfluencies",
            "distil",
            "average",
            "adapt",
            "scratch",
            "paper",
            "speech",
            "grammar",
        ],
        typer.Argument(
            metavar="RECIPE",
            help="gru, attention, transformer, best: that engine, from corpora. multilingual, "
            "multilingual-transformer: gru and transformer for other languages. disfluencies: only gru's "
            "tagger of those and of crutches. distil: gru, taught by a RoBERTa engine. average: the mean of "
            "an engine and the one that it was trained from. adapt: gru in the style of your transcripts. "
            "scratch: a new engine from them alone. paper: Sivakumar et al.'s model. speech: no engine, "
            "but the risk of misheard words, from recordings. grammar: no engine, but the tagger of that "
            "feature, from corpora.",
        ),
    ],
    corpora: Annotated[
        Path, typer.Option(metavar="DIR", help="The corpora or, for adapt and scratch, finished transcripts.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The new engine's folder.")],
    minutes: Annotated[
        float | None, typer.Option(metavar="N", help="The time for all stages together, after start-up.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from the checkpoints in the folder, on any computer.")
    ] = False,
    earlier: Annotated[
        str | None, typer.Option("--from", metavar="ENGINE", help="Train this finished engine further.")
    ] = None,
    teacher: Annotated[
        str | None,
        typer.Option(
            metavar="ENGINE", help="For distil: transformer (the default), best, or a folder like them."
        ),
    ] = None,
    labels: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="For distil: keep the teacher's labels here. Those already here are used, and then more are "
            "made only if a teacher is named. For a teacher's own recipe, with --from: add to them "
            "while it trains.",
        ),
    ] = None,
    other: Annotated[
        str | None,
        typer.Option(
            "--with", metavar="ENGINE", help="For average: the engine that --from was trained from."
        ),
    ] = None,
    layers: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=12, help="For gru: how deep the tagger of marks is, or is to grow."
        ),
    ] = None,
    language: Annotated[
        str | None, typer.Option(metavar="NAME", help="For scratch: the language's name or code.")
    ] = None,
    record: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="For scratch: the language's record. The engine then adds it to Fast's."
        ),
    ] = None,
    device: Annotated[Literal["auto", "cpu", "cuda", "mps"], typer.Option(help="Where to train.")] = "auto",
) -> None:
    """Train an engine. Its folder then works as --engine."""
    if minutes is not None and not 0 < minutes < math.inf:
        raise StetError(f"--minutes {minutes:g}: should be above 0")
    if not corpora.is_dir():
        raise StetError(f"{corpora}: there is no such folder")
    if teacher and recipe != "distil":
        raise StetError(f"--teacher is for the recipe distil, not for {recipe}")
    if labels and recipe not in ("distil", *_TEACHERS):
        raise StetError(f"--labels is for the recipe distil and those of its teachers, not for {recipe}")
    if (recipe == "average") != bool(other):
        raise StetError("--with and the recipe average go together")
    if record and recipe != "scratch":
        raise StetError(f"--record is for the recipe scratch, not for {recipe}")
    if layers and recipe != "gru":
        raise StetError(f"--layers is for the recipe gru, not for {recipe}")
    if earlier and recipe == "grammar":
        raise StetError("--from is not for the recipe grammar, which always starts from RoBERTa")
    if recipe == "grammar":
        require_library("lemminflect", "the recipe grammar")
    if recipe == "speech":
        from engine.cli.train_speech import train_speech

        require_library("wordfreq", "the recipe speech")
        train_speech(corpora, output, device)
        return

    from engine.models.device import training_device
    from engine.training.run import TrainingRun, saved_starting_engine

    resumed_start = saved_starting_engine(output) if resume else None
    if recipe == "distil" and earlier and not teacher and _recipe_for_engine(earlier) in _TEACHERS:
        # A RoBERTa engine can't be the student, so --from is taken to name the teacher.
        earlier, teacher = None, earlier
    earlier = earlier or _RECIPES[recipe].start
    start = resumed_start or (_open_starting_engine(recipe, earlier) if earlier else None)
    if labels and not start:
        raise StetError("--labels needs --from: an adapter that starts from nothing has nothing to teach yet")
    run = TrainingRun(
        output,
        minutes or _RECIPES[recipe].minutes,
        resume,
        training_device(device, say),
        _ProgressPrinter(),
        start,
    )
    if recipe == "grammar":
        from engine.training.recipes.grammar import train_grammar

        train_grammar(corpora, find_or_download_model, run)
        say(f"the tagger is ready; to use it, copy the files in {output} to resources/grammar")
        return
    if recipe in ("adapt", "scratch"):
        _train_on_users_transcripts(corpora, run, recipe == "adapt", language, record, device)
    elif recipe == "distil":
        _train_by_distillation(corpora, run, teacher, labels)
    elif other:
        from engine.training.recipes.average import train_average

        train_average(corpora, _open_starting_engine(recipe, other, "--with"), run)
    else:
        _train_on_corpora(recipe, corpora, labels, layers, run)
    say(f"the engine is ready; use it with --engine {output}")


def _recipe_for_engine(name: str) -> str | None:
    """Returns the recipe that trains this kind of engine from scratch, or None if `name` is no engine."""
    from engine.restore.catalogue import ROBERTA_BASE, ROBERTA_LARGE
    from engine.restore.folders import EngineFolder, is_engine
    from engine.restore.manifest import PaperManifest

    if not is_engine(name):
        return None
    folder = EngineFolder.of(name)
    if isinstance(folder.manifest, PaperManifest):
        return "paper"
    if folder.manifest.languages:
        return "multilingual-transformer" if folder.base else "multilingual"
    return {None: "gru", ROBERTA_BASE: "transformer", ROBERTA_LARGE: "best"}[folder.base]


def _open_starting_engine(recipe: str, name: str, option: str = "--from") -> "EngineFolder":
    from engine.restore.folders import EngineFolder

    engine_kind = _RECIPES[recipe].engine_kind
    if _recipe_for_engine(name) not in (engine_kind, *_RECIPES[recipe].other_kinds):
        bundled = "" if engine_kind == "paper" else f"{engine_kind}, or "
        raise StetError(
            f"{option} {name}: the recipe {recipe} needs {bundled}a folder trained as {engine_kind}"
        )
    return EngineFolder.of(name)


def _train_on_corpora(
    recipe: str, corpora: Path, labels: Path | None, layers: int | None, run: "TrainingRun"
) -> None:
    from engine.paper.stage_training import train_paper
    from engine.training.recipes.gru import train_attention, train_disfluencies, train_gru
    from engine.training.recipes.multilingual import train_multilingual
    from engine.training.recipes.roberta import RECIPES, train_roberta
    from engine.training.wordlists import PRETRAINED

    if recipe in RECIPES:
        train_roberta(RECIPES[recipe], corpora, find_or_download_model, labels, run)
    elif recipe == "attention":
        train_attention(corpora, run)
    elif recipe == "disfluencies":
        train_disfluencies(corpora, run)
    elif recipe == "paper":
        train_paper(corpora, run)
    else:
        if not run.start:
            require_library("wordfreq", f"the recipe {recipe}")
        if recipe == "multilingual":
            train_multilingual(corpora, find_or_download_model, run)
        else:
            train_gru(corpora, lambda: find_or_download_model(PRETRAINED), layers, run)


def _train_by_distillation(corpora: Path, run: "TrainingRun", name: str | None, labels: Path | None) -> None:
    from engine.restore.folders import EngineFolder
    from engine.training.examples.labels import label_files
    from engine.training.recipes.distil import train_distilled
    from engine.training.teacher import open_teacher, resumes_teacher_labelling

    teacher: Callable[[], Teacher] | None = None
    if name or not labels or not label_files(labels) or resumes_teacher_labelling(run):
        student = _recipe_for_engine(str(run.start and run.start.path))
        teachers = [teacher for teacher, taught in _TEACHERS.items() if taught == student]
        if _recipe_for_engine(name := name or teachers[0]) not in teachers:
            raise StetError(
                f"{name}: a teacher has to be {' or '.join(teachers)}, or a folder trained as one"
            )
        teacher = partial(open_teacher, EngineFolder.of(name), find_or_download_model, run.device)
    train_distilled(corpora, teacher, labels, run)


def _train_on_users_transcripts(
    folder: Path, run: "TrainingRun", adapts: bool, language: str | None, record: Path | None, device: str
) -> None:
    from engine.evaluation.references import corpus_reference
    from engine.evaluation.stripping import StripOptions
    from engine.evaluation.tables import plain_table
    from engine.evaluation.trial import make_samples, restore_and_score
    from engine.restore.request import Request
    from engine.text.records import read_language_file
    from engine.training.material import read_material
    from engine.training.recipes.own import adapt_engine, train_from_scratch
    from engine.workflow.loading import load_engine

    if run.output.resolve().is_relative_to(folder.resolve()):
        raise StetError(f"{run.output}: the engine's folder cannot lie among the transcripts")
    material = read_material(folder, say, read_language_file(record) if record else None)
    if adapts and run.start:
        run.start = run.start.for_language(material.code)
    samples = make_samples(corpus_reference("held out", material.held_out), StripOptions())
    earlier = load_engine(str(run.start.path) if run.start else "gru", device, language=material.code)
    before = restore_and_score(earlier, samples, StripOptions(), Request()).counts
    if adapts:
        adapt_engine(material, run)
    else:
        train_from_scratch(material, language, record, run)
    after = restore_and_score(load_engine(str(run.output), device), samples, StripOptions(), Request()).counts
    rows = [
        [name, f"{before[name].f1:.1f}", f"{after[name].f1:.1f}", str(after[name].support)] for name in after
    ]
    print(plain_table([["Held-out F1", "Before", "After", "Support"], *rows], labels=1))
    if after["all marks"].f1 < before["all marks"].f1:
        say("the earlier engine did better on this text; more transcripts or more minutes may help")


class _ProgressPrinter:
    """Prints a line of progress at every 5% of a stage, which suits both a log file and a terminal."""

    def __init__(self) -> None:
        self._shown: tuple[str, int] | None = None

    def __call__(self, stage: str, seconds: float, progress: "Progress") -> None:
        if (shown := (stage, int(20 * progress.seconds / seconds))) != self._shown:
            self._shown = shown
            spent = f"{progress.seconds:,.0f} s of {seconds:,.0f} s"
            loss = f", loss {progress.loss:.4f}" if progress.loss else ""
            print(f"{stage}: {spent}, step {progress.steps:,}, {progress.seen:,} seen{loss}", file=sys.stderr)
