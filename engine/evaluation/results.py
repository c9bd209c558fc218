"""An engine's scores on one or more references, with bootstrap confidence intervals."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ints
from engine.evaluation.comparison import Comparison
from engine.evaluation.counts import MEASURES, Counts, calibration_error

RESAMPLES = 1000
LEVEL = 95

_BLOCK_WORDS = 100
_MIN_BLOCKS = 50

Interval = tuple[float, float]


@dataclass(frozen=True)
class EngineResult:
    engine: str
    comparisons: Sequence[Comparison]

    @cached_property
    def counts(self) -> dict[str, Counts]:
        """The counts of each class that all the references have, summed over the references."""
        first, *others = self.comparisons
        shared = [name for name in first.classes if all(name in other.classes for other in others)]
        return {name: reduce(add, (each.counts[name] for each in self.comparisons)) for name in shared}

    @property
    def words(self) -> int:
        return sum(len(each.word_starts) for each in self.comparisons)

    @property
    def characters(self) -> int:
        return sum(len(each.expected.text) for each in self.comparisons)

    @property
    def turns(self) -> int:
        return sum(each.turns for each in self.comparisons)

    @property
    def distance(self) -> int:
        return sum(each.distance for each in self.comparisons)

    @property
    def confusion(self) -> Ints:
        return reduce(add, (each.confusion for each in self.comparisons))

    @property
    def calibration_error(self) -> float | None:
        return calibration_error([proposal for each in self.comparisons for proposal in each.proposals])

    def interval(self, name: str, measure: str) -> Interval:
        """Returns the bootstrap confidence interval of a measure, such as "f1", for the class `name`."""
        return _percentile_interval(self._bootstrap_measures[name][measure])

    def gain_interval(self, other: "EngineResult", name: str) -> Interval:
        """Returns the paired bootstrap interval of this engine's F1 minus the F1 of `other`."""
        return _percentile_interval(
            self._bootstrap_measures[name]["f1"] - other._bootstrap_measures[name]["f1"]
        )

    @cached_property
    def _bootstrap_measures(self) -> dict[str, dict[str, NDArray[np.float64]]]:
        """The value of each measure in each bootstrap resample, by class.

        Blocks of words are resampled instead of single words, because errors come in clusters.
        """
        step = max(1, min(_BLOCK_WORDS, self.words // _MIN_BLOCKS))
        tallies = {
            name: np.concatenate(
                [each.counts_per_run(name, each.word_starts[::step]) for each in self.comparisons]
            )
            for name in self.counts
        }
        size = sum(len(each.word_starts[::step]) for each in self.comparisons)
        draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), RESAMPLES)
        resampled = {
            name: [Counts(*row) for row in (draws @ rows).tolist()] for name, rows in tallies.items()
        }
        return {
            name: {measure: np.array([getattr(counts, measure) for counts in drawn]) for measure in MEASURES}
            for name, drawn in resampled.items()
        }


@dataclass(frozen=True)
class ReferenceResults:
    """The results of every engine on one reference."""

    reference: str
    results: Sequence[EngineResult]


def pool_references(evaluations: Sequence[ReferenceResults], name: str) -> ReferenceResults:
    by_engine = zip(*(evaluation.results for evaluation in evaluations), strict=True)
    return ReferenceResults(
        name,
        [
            EngineResult(
                engine_results[0].engine, [each for one in engine_results for each in one.comparisons]
            )
            for engine_results in by_engine
        ],
    )


def _percentile_interval(values: NDArray[np.float64]) -> Interval:
    low, high = np.percentile(values, [(100 - LEVEL) / 2, (100 + LEVEL) / 2])
    return float(low), float(high)


def make_names_unique(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Makes the names unique, ignoring case, by adding -2, -3 and so on to repeats."""
    seen, found = set(taken), []
    for name in names:
        free, number = name, 1
        while free.lower() in seen:
            free = f"{name}-{(number := number + 1)}"
        seen.add(free.lower())
        found.append(free)
    return found
