"""Trains and runs the stages for the paper's experiments, saving results so that a run can resume."""

import json
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError

from engine.errors import StetError
from engine.formats.batch import make_folder
from engine.models.predictor import Predictor
from engine.models.weights import load_tagger
from engine.paper.brown import BrownCorpus
from engine.paper.letters import Letters
from engine.paper.stage import CPU_STEPS, Stage
from engine.paper.stage_training import Hyperparameters, TrainingBudget, train_stage
from engine.progress import Report
from engine.storage.atomic import save_files
from engine.transcript.features import Feature

VERSION = 1

Task = Callable[[str], AbstractContextManager[Report]]
"""A context manager that announces a task by name and yields a callback for its progress."""

_PLAN = "experiment.json"


@dataclass(frozen=True)
class Experiment:
    folder: Path
    brown: BrownCorpus
    budget: TrainingBudget
    device: torch.device
    task: Task
    factors: Mapping[Feature, int] = field(default_factory=dict)
    """Multipliers on the training budget, by feature. The comma and capital stages learn slowly."""

    def record_plan(self, plan: Mapping[str, Any]) -> dict[str, Any]:
        """Saves the experiment's settings in its folder. Raises if it holds a run with other settings."""
        corpus = sha256("\n".join(self.brown.train + self.brown.test).encode()).hexdigest()[:12]
        noted = {"version": VERSION, **plan, "budget": asdict(self.budget), "corpus": corpus}
        noted |= {f"budget for {feature}": times for feature, times in self.factors.items() if times > 1}
        make_folder(self.folder)
        earlier = self.cached_result(_PLAN, lambda: noted)
        if changed := [key for key in noted | earlier if earlier.get(key) != noted.get(key)]:
            was = json.dumps(earlier.get(changed[0]))
            raise StetError(
                f"{self.folder}: holds a run with another {changed[0]} ({was}); "
                "repeat its options to resume it, or name another folder"
            )
        return noted

    def cached_result(self, name: str, work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """Returns the result of `work`, cached in the JSON file `name` so that a killed run can resume."""
        path = self.folder / name
        if not path.exists():
            save_files(path.parent, [(path.name, json.dumps(work(), indent=2) + "\n")])
        try:
            return dict(json.loads(path.read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise StetError(f"{path}: is damaged; delete it to have it made again") from error

    def train(
        self, stage: Stage, letters: Letters, settings: Hyperparameters, within: str, label: str
    ) -> None:
        make_folder(folder := self.folder / within)
        budget = replace(self.budget, amount=self.budget.amount * self.factors.get(stage.feature, 1))
        with self.task(label) as report:
            train_stage(
                stage,
                letters,
                settings,
                budget,
                folder,
                self.device,
                lambda progress: report(progress.seconds / budget.amount),
            )

    def run(self, stage: Stage, letters: Letters, within: str, report: Report) -> Letters:
        """Runs a trained stage, and returns the letters with its predictions added."""
        try:
            tagger = load_tagger(self.folder / within, stage.name)
        except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
            config = self.folder / within / f"{stage.name}.json"
            raise StetError(f"{config}: this stage is damaged; delete this file to train it again") from error
        predictor = Predictor({stage.name: tagger}, self.device, CPU_STEPS)
        probabilities = np.zeros(len(letters.last), np.float32)
        for share in stage.predict(letters, predictor, probabilities):
            report(share)
        return letters.with_feature(
            stage.feature, (probabilities > 0.5) & letters.free_places_for(stage.feature)
        )
