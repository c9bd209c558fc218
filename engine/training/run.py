"""One run of `stet train`: its time budget, its checkpoints and the engine that it produces.

Until the run ends, all its state is in OUTPUT/unfinished, and nothing there depends on a path or a device.
The folder can therefore be copied to another computer and resumed there.
"""

import shutil
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import torch

from engine.errors import StetError
from engine.formats.batch import make_folder
from engine.restore.folders import EngineFolder
from engine.restore.inputs.vocabulary import PIECES_FILE, Vocabulary
from engine.restore.manifest import FILE_NAME, Manifest, PaperManifest, write_manifest
from engine.training.loop import Examples, Network, Progress, Schedule, train

StageReport = Callable[[str, float, Progress], None]
"""A progress callback. It gets the stage's name, its time budget in seconds and its progress."""
_MAX_BATCH_FACTOR, _BYTES_PER_BATCH = 16, 3 * 2**30
"""On a GPU, batches are at most this many times larger, and each multiple needs this much memory."""


@dataclass
class TrainingRun:
    output: Path
    minutes: float
    resume: bool
    device: torch.device
    report: StageReport
    start: EngineFolder | None = None
    """The trained engine that this run continues from. After `begin`, it is the run's own copy."""
    _began: float = field(default_factory=time.monotonic)

    @property
    def checkpoints(self) -> Path:
        return self.output / "unfinished" / "checkpoints"

    @property
    def engine(self) -> Path:
        """The staging folder for the new engine's files, so that an old engine in `output` stays usable."""
        return self.output / "unfinished" / "engine"

    @cached_property
    def seed(self) -> int:
        """A seed derived from the starting weights, so that each run in a chain samples different text."""
        weights = sorted(self.start.path.glob("*.safetensors")) if self.start else []
        return zlib.crc32(b"".join(path.read_bytes() for path in weights))

    @property
    def batch_factor(self) -> int:
        """The factor by which batches are enlarged, since a GPU takes hardly longer for a large one."""
        if self.device.type != "cuda":
            return 1
        memory: int = torch.cuda.get_device_properties(self.device).total_memory
        return max(min(memory // _BYTES_PER_BATCH, _MAX_BATCH_FACTOR), 1)

    def begin(self) -> None:
        """Creates the run's folders, clearing old ones unless it resumes, and copies the starting engine."""
        if not self.resume:
            shutil.rmtree(self.output / "unfinished", ignore_errors=True)
        elif (self.output / FILE_NAME).exists() and not (self.output / "unfinished").exists():
            raise StetError(f"{self.output}: its training has finished; leave out --resume to train it anew")
        make_folder(self.checkpoints)
        make_folder(self.engine)
        if self.start and not saved_starting_engine(self.output):
            make_folder(kept := _starting_engine_folder(self.output))
            for folder in reversed(self.start.folders):
                _copy_engine_files(folder, kept)
            write_manifest(kept, self.start.manifest)
        self.start = self.start and saved_starting_engine(self.output)

    def copy_from_start(self, *stems: str) -> None:
        """Copies the files with these stems from the starting engine into the new one, unchanged."""
        for path in self.start.path.iterdir() if self.start else ():
            if path.name.partition(".")[0] in stems:
                shutil.copyfile(path, self.engine / path.name)

    def vocabulary_saved_for_resume(self) -> Vocabulary | None:
        """On a resume, returns the saved vocabulary, since rebuilding it would give different pieces."""
        is_kept = self.resume and (self.engine / PIECES_FILE).exists()
        return Vocabulary.load(self.engine) if is_kept else None

    def seconds_left(self) -> float:
        """Returns the time left for training after loading the data, at least a tenth of the budget."""
        return max(60 * self.minutes - (time.monotonic() - self._began), 6 * self.minutes)

    def train(
        self,
        stage: str,
        tagger: Network,
        draw: Callable[[np.random.Generator], Examples],
        schedule: Schedule,
        seconds: float,
    ) -> None:
        checkpoint, report = self.checkpoints / f"{stage}.safetensors", partial(self.report, stage, seconds)
        try:
            train(tagger, draw, replace(schedule, seed=self.seed), seconds, checkpoint, self.device, report)
        except (RuntimeError, KeyError) as error:
            if not (self.resume and (isinstance(error, KeyError) or "size mismatch" in str(error))):
                raise
            raise StetError(
                f"{self.output}: its checkpoints are from other data or another Stet; leave out --resume"
            ) from error

    def finish(self, manifest: Manifest | PaperManifest | None) -> None:
        """Installs the engine in `output`. The manifest is written last, so a partial engine never loads.

        The grammar tagger has no manifest, since it is not an engine by itself.
        """
        (self.output / FILE_NAME).unlink(missing_ok=True)
        _copy_engine_files(self.engine, self.output)
        if manifest:
            write_manifest(self.output, manifest)
        shutil.rmtree(self.output / "unfinished")


def saved_starting_engine(output: Path) -> EngineFolder | None:
    """Returns an unfinished run's copy of its starting engine, if it has one."""
    return (
        EngineFolder.of(_starting_engine_folder(output))
        if (_starting_engine_folder(output) / FILE_NAME).exists()
        else None
    )


def _starting_engine_folder(output: Path) -> Path:
    return output / "unfinished" / "start"


def _copy_engine_files(source: Path, target: Path) -> None:
    """Copies an engine's files without their permissions, since an installed engine may be read-only."""
    for path in source.iterdir():
        if path.is_file() and path.name not in (FILE_NAME, "README.md"):
            shutil.copyfile(path, target / path.name)
