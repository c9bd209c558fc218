"""Formats evaluation results for the terminal, as Markdown and as JSON."""

from collections.abc import Mapping, Sequence
from typing import Any

from engine.evaluation.comparison import MARK_CLASSES
from engine.evaluation.counts import MEASURES, Counts
from engine.evaluation.results import LEVEL, RESAMPLES, EngineResult, Interval, ReferenceResults
from engine.evaluation.tables import escape_markdown, markdown_table, plain_table

VERSION = 1
CONFUSION_CLASSES = ("none", *MARK_CLASSES.values())


def scores_table(reference: str, result: EngineResult) -> str:
    rows = [["class", "accuracy", "precision", "recall", "F1", "support"]]
    for name, counts in result.counts.items():
        rows.append([name, *(_format_score(counts, measure) for measure in MEASURES), str(counts.support)])
    rates = f"{100 * result.distance / result.characters:.2f} per 100 characters"
    if result.turns > len(result.comparisons):
        rates += f", {result.distance / result.turns:.1f} per turn"
    lines = [
        f"{reference}, {result.words:,} words, restored by {result.engine}",
        plain_table(rows),
        f"Damerau-Levenshtein distance: {result.distance} ({rates})",
    ]
    if result.calibration_error is not None:
        lines.append(f"Calibration error of marks: {result.calibration_error:.1f} points")
    return "\n".join(lines)


def comparison_markdown(evaluations: Sequence[ReferenceResults]) -> str:
    parts = ["# Engines side by side", f"F1, with its {LEVEL}% bootstrap interval."]
    for evaluation in evaluations:
        first = evaluation.results[0]
        rows = [["Class", "Support", *(result.engine for result in evaluation.results)]]
        for name, counts in first.counts.items():
            rows.append(
                [
                    name,
                    f"{counts.support:,}",
                    *(_format_f1_with_interval(result, name) for result in evaluation.results),
                ]
            )
        rows.append(["distance", "", *(f"{result.distance:,}" for result in evaluation.results)])
        parts += [f"## {escape_markdown(evaluation.reference)} ({first.words:,} words)", markdown_table(rows)]
    return "\n\n".join(parts) + "\n"


def figures_json(evaluations: Sequence[ReferenceResults], settings: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "version": VERSION,
        **settings,
        "bootstrap": {"resamples": RESAMPLES, "level": LEVEL},
        "references": [
            {
                "name": evaluation.reference,
                "words": evaluation.results[0].words,
                "characters": evaluation.results[0].characters,
                "turns": evaluation.results[0].turns,
                "engines": [_result_json(result, evaluation.results[0]) for result in evaluation.results],
            }
            for evaluation in evaluations
        ],
    }


def counts_json(counts: Counts) -> dict[str, Any]:
    measures = {measure: round(getattr(counts, measure), 2) for measure in MEASURES}
    return measures | {name: getattr(counts, name) for name in ("support", "right", "extra", "missed")}


def _result_json(result: EngineResult, first: EngineResult) -> dict[str, Any]:
    classes = {}
    for name, counts in result.counts.items():
        intervals = {measure: _round_interval(result.interval(name, measure)) for measure in MEASURES}
        classes[name] = counts_json(counts) | {"intervals": intervals}
        if result is not first:
            classes[name]["f1_gain"] = round(counts.f1 - first.counts[name].f1, 2)
            intervals["f1_gain"] = _round_interval(result.gain_interval(first, name))
    error = result.calibration_error
    return {
        "name": result.engine,
        "classes": classes,
        "distance": result.distance,
        "calibration_error": None if error is None else round(error, 2),
        "confusion": {"classes": CONFUSION_CLASSES, "rows": result.confusion.tolist()},
    }


def _format_score(counts: Counts, measure: str) -> str:
    """Formats a score, or "-" for a class that occurs in neither text."""
    return f"{getattr(counts, measure):.1f}" if counts.support or counts.extra else "-"


def _format_f1_with_interval(result: EngineResult, name: str) -> str:
    f1, (low, high) = _format_score(result.counts[name], "f1"), result.interval(name, "f1")
    return f1 if f1 == "-" else f"{f1} ({low:.1f} to {high:.1f})"


def _round_interval(interval: Interval) -> list[float]:
    return [round(end, 2) for end in interval]
