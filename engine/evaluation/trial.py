"""Runs an evaluation: strips a reference, restores it as a user would, and compares the result."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from engine.errors import StetError
from engine.evaluation.comparison import Comparison, compare_transcripts
from engine.evaluation.references import Reference
from engine.evaluation.stripping import Sample, StripOptions, strip_reference
from engine.restore.request import Batch, Request
from engine.transcript.model import Transcript

if TYPE_CHECKING:
    from engine.restore.pipeline import Pipeline


def make_samples(reference: Reference, stripping: StripOptions) -> list[Sample]:
    """Strips each of the reference's documents. Raises StetError if they have no punctuation to score."""
    samples = [
        sample
        for document in reference.documents
        if (sample := strip_reference(document, stripping)).expected
    ]
    if not any(word[-1] in ",.?" for sample in samples for word in sample.expected.split()):
        raise StetError("it has no commas, periods or question marks to compare with")
    return samples


def restore_and_score(
    pipeline: "Pipeline",
    samples: Sequence[Sample],
    stripping: StripOptions,
    request: Request,
    on_batch: Callable[[Batch], None] | None = None,
) -> Comparison:
    """Restores and scores the samples. `on_batch` receives the overall progress."""
    restored: list[Transcript] = []

    def report_overall_progress(batch: Batch) -> None:
        if on_batch:
            on_batch(Batch(batch.blocks, (len(restored) + batch.progress) / len(samples), batch.warnings))

    for sample in samples:
        restored.append(pipeline.restore(sample.given, request, report_overall_progress))
    return compare_transcripts(samples, restored, stripping, request.features)
