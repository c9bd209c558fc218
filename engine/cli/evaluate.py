"""`stet evaluate` measures engines against punctuated references; `stet tally` counts a survey's votes."""

import gc
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.cli.exporting import say
from engine.cli.extras import require_library
from engine.cli.restore import parse_features
from engine.cli.running import Base, Device, open_engine, progress_bar
from engine.errors import StetError
from engine.formats.batch import make_folder
from engine.formats.reading import group_meetings
from engine.restore.catalogue import DEFAULT, ENGINES
from engine.restore.request import Batch, Request
from engine.storage.atomic import errors_prefixed_with, save_files
from engine.transcript.languages import languages_of

if TYPE_CHECKING:
    from engine.evaluation.results import EngineResult
    from engine.evaluation.stripping import Sample, StripOptions
    from engine.restore.pipeline import Pipeline

_POOLED_REFERENCE_NAME = "all references"
_WHAT_CAN_BE_SCORED = "marks and capitals can, and with --strip-everything spaces and apostrophes"


def evaluate(
    references: Annotated[
        list[Path],
        typer.Argument(metavar="REFERENCE...", readable=False, help="Punctuated transcripts, in any format."),
    ],
    engines: Annotated[
        list[str] | None,
        typer.Option(
            "--engine",
            metavar="NAME",
            help=f"{', '.join(ENGINES)}, or a folder. Repeat it to compare. Default: {DEFAULT}.",
        ),
    ] = None,
    base: Base = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Also write JSON, confusion matrices, marked errors and a survey."),
    ] = None,
    keep_turns: Annotated[
        bool, typer.Option("--keep-turns", help="Let the engine see speakers, turn ends and times.")
    ] = False,
    strip_everything: Annotated[
        bool, typer.Option("--strip-everything", help="Take out spaces, hyphens and apostrophes too.")
    ] = False,
    features: Annotated[
        str | None, typer.Option(metavar="LIST", help="Restore and score only these, as in `stet restore`.")
    ] = None,
    device: Device = "auto",
    passages: Annotated[int, typer.Option(metavar="N", min=1, help="How many passages the survey has.")] = 10,
    seed: Annotated[int, typer.Option(metavar="N", help="Another number draws another survey.")] = 0,
) -> None:
    """Measure how well engines restore transcripts whose punctuation is known."""
    if report:
        require_library("matplotlib", "--report")

    from engine.evaluation import figures, survey
    from engine.evaluation.comparison import scored_classes
    from engine.evaluation.references import read_reference
    from engine.evaluation.results import ReferenceResults, make_names_unique, pool_references
    from engine.evaluation.stripping import StripOptions
    from engine.evaluation.trial import make_samples
    from engine.paper.brown import brown_reference

    request, stripping = Request(parse_features(features)), StripOptions(keep_turns, strip_everything)
    if altering := next((feature for feature in request.features if feature.alters_words), None):
        raise StetError(f"--features: {altering} can't be measured here, since the words must stay the same")
    if not scored_classes(request.features, stripping):
        raise StetError(f"--features {features}: none of these can be measured; {_WHAT_CAN_BE_SCORED}")
    names, texts = [], []
    for paths in group_meetings(references):
        reference = (
            brown_reference(paths[0])
            if paths[0].name.endswith(".tar.xz")
            else read_reference(*paths, warn=say)
        )
        with errors_prefixed_with(paths[0]):
            texts.append(make_samples(reference, stripping))
        names.append(reference.name)

    chosen = list(dict.fromkeys(engines or [DEFAULT]))
    _check_engine_names(chosen, base)
    labels = make_names_unique(
        (n if n in ENGINES else Path(n).resolve().name for n in chosen), [survey.REFERENCE]
    )
    if report:
        make_folder(report)

    named, rows = dict(zip(make_names_unique(names, [_POOLED_REFERENCE_NAME]), texts, strict=True)), []
    language = languages_of(texts[0][0].given).used[0]
    for label, name in zip(labels, chosen, strict=True):
        rows.append(
            _evaluate_engine(label, open_engine(name, device, base, language), named, stripping, request)
        )
        # Free this engine before loading the next, because one can take gigabytes of memory.
        gc.collect()
    evaluations = [ReferenceResults(name, results) for name, *results in zip(named, *rows, strict=True)]
    together = [pool_references(evaluations, _POOLED_REFERENCE_NAME)] if len(evaluations) > 1 else []
    for result in (result for evaluation in together for result in evaluation.results):
        print(figures.scores_table(_POOLED_REFERENCE_NAME, result), end="\n\n")

    if report:
        from engine.evaluation.report import figure_files, survey_files

        settings = {"keep_turns": keep_turns, "strip_everything": strip_everything}
        save_files(
            report, figure_files(evaluations + together, {**settings, "features": sorted(request.features)})
        )
        drawn = survey.choose_passages(evaluations, passages, seed)
        save_files(report, survey_files(drawn))
        say(
            f"wrote the report to {report}"
            + ("" if drawn else ", with no survey: no version of a passage differs")
        )


def _check_engine_names(names: Sequence[str], base: Path | None) -> None:
    """Checks all the engines' names first, so that a typo is not reported only after a long run."""
    from engine.restore.folders import EngineFolder

    models = dict.fromkeys(model.repository for name in names if (model := EngineFolder.of(name).base))
    if base and len(models) > 1:
        raise StetError(f"--base {base}: holds one model, and these engines need {' and '.join(models)}")


def _evaluate_engine(
    engine: str,
    pipeline: "Pipeline",
    references: Mapping[str, Sequence["Sample"]],
    stripping: "StripOptions",
    request: Request,
) -> list["EngineResult"]:
    """Evaluates one engine on each reference text, printing each table of scores as it is ready."""
    from engine.evaluation.figures import scores_table
    from engine.evaluation.results import EngineResult
    from engine.evaluation.trial import restore_and_score

    def evaluate_on_reference(reference: str) -> EngineResult:
        warnings: dict[str, None] = {}
        with progress_bar("Restoring") as advance:

            def on_batch(batch: Batch) -> None:
                advance(batch.progress)
                warnings.update(dict.fromkeys(batch.warnings))

            result = EngineResult(
                engine, [restore_and_score(pipeline, references[reference], stripping, request, on_batch)]
            )
        for warning in warnings:
            say(f"{reference}: {warning}")
        print(scores_table(reference, result), end="\n\n", flush=True)
        return result

    return list(map(evaluate_on_reference, references))


def tally(
    key: Annotated[Path, typer.Argument(readable=False, help="The key that `stet evaluate --report` wrote.")],
    sheets: Annotated[
        list[Path], typer.Argument(metavar="SHEET...", readable=False, help="The filled-in Word files.")
    ],
) -> None:
    """Add up the votes on the returned sheets of a readability survey."""
    from engine.evaluation import survey
    from engine.evaluation.tables import plain_table

    returned = list({sheet.resolve(): sheet for sheet in sheets}.values())
    counted = survey.count_votes(key, returned)
    rows = [[name, f"{won:.1f}", f"{won / counted.answers:.0%}"] for name, won in counted.votes.items()]
    print(plain_table([["punctuation", "votes", "share"], *rows]))
    print(f"Sheets: {len(returned)}. Passages answered: {counted.answers}. Skipped: {counted.skipped}.")
