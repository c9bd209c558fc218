"""Fine-tunes the Fast engine on the transcripts that the user has finished in a study."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from engine.evaluation.references import corpus_reference
from engine.evaluation.stripping import Sample, StripOptions
from engine.evaluation.trial import make_samples, restore_and_score
from engine.models.device import training_device
from engine.models.fallback import ignore_warning
from engine.progress import Report, ignore
from engine.restore.catalogue import DEFAULT
from engine.restore.folders import EngineFolder
from engine.restore.request import Request
from engine.storage.atomic import save_error
from engine.study.study import Study
from engine.training.loop import Progress
from engine.training.material import build_material
from engine.training.recipes.own import adapt_engine, words_to_adapt
from engine.training.run import TrainingRun
from engine.transcript.model import Transcript
from engine.workflow.loading import load_engine

_MAX_TRAINING_MINUTES = 10
"""The limit on training time. A few interviews take under one minute."""
_KEEPING_TURNS = StripOptions(keep_turns=True)


@dataclass(frozen=True)
class LearningResult:
    """Punctuation errors per 100 word gaps before and after fine-tuning, on the user's held-out text."""

    before: float
    after: float
    held_out: int
    """The number of held-out words."""

    @property
    def is_better(self) -> bool:
        return self.after < self.before


def learn_from_study(
    study: Study, finished: Sequence[Transcript], device: str = "auto", report: Report = ignore
) -> LearningResult:
    """Fine-tunes the Fast engine, and installs the result in the study if it does better on held-out text."""
    material = build_material(finished, study.folder)
    samples = make_samples(corpus_reference("held out", material.held_out), _KEEPING_TURNS)
    before = errors_per_100_gaps(DEFAULT, samples, device)

    def report_training_progress(_: str, seconds: float, progress: Progress) -> None:
        report(min(max(progress.seconds / seconds, progress.seen / words_to_adapt(material)), 1))

    with TemporaryDirectory() as scratch:
        folder, start = Path(scratch, "engine"), EngineFolder.of(DEFAULT).for_language(material.code)
        adapt_engine(
            material,
            TrainingRun(
                folder,
                _MAX_TRAINING_MINUTES,
                False,
                training_device(device, ignore_warning),
                report_training_progress,
                start,
            ),
        )
        words = sum(len(sample.expected.split()) for sample in samples)
        result = LearningResult(before, errors_per_100_gaps(str(folder), samples, device), words)
        if result.is_better:
            _install_in_study(folder, study)
    return result


def errors_per_100_gaps(engine: str, samples: Sequence[Sample], device: str = "cpu") -> float:
    counts = restore_and_score(load_engine(engine, device), samples, _KEEPING_TURNS, Request()).counts[
        "all marks"
    ]
    return 100 * counts.errors / counts.places


def _install_in_study(folder: Path, study: Study) -> None:
    """Copies the engine into the study. The manifest goes last, so a partial copy is never loaded."""
    study.delete_adapted_engine()
    try:
        study.adapted_engine_folder.mkdir(parents=True, exist_ok=True)
        for path in sorted(folder.iterdir(), key=lambda path: path.name == "engine.json"):
            shutil.copyfile(path, study.adapted_engine_folder / path.name)
    except OSError as error:
        raise save_error(study.adapted_engine_folder, error) from error
