"""The step that restores a text, adding suggestions and passages to check. Importing it needs no torch."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from engine.formats.projects.project import Project
from engine.progress import Report
from engine.restore.request import Batch, Request
from engine.transcript.languages import languages_of
from engine.workflow.steps import Activity, Step, Update

if TYPE_CHECKING:
    from engine.restore.pipeline import Pipeline


@dataclass(eq=False)
class Restore(Step):
    """The step that restores the text. It loads its engine once, and can serve many projects."""

    activity = Activity.RESTORING
    load_engine: Callable[[str], "Pipeline"]
    """A function that loads the engine, given the language of the first text."""
    request: Request
    _pipeline: "Pipeline | None" = None

    def run(self, project: Project, report: Report) -> Iterator[Update]:
        warnings: list[str] = []

        def collect_warnings_and_report(batch: Batch) -> None:
            warnings.extend(batch.warnings)
            report(batch.progress)

        restored = self._loaded_pipeline(project).restore(
            project.transcript, self._request_for(project), collect_warnings_and_report
        )
        project = replace(project, transcript=restored, is_restored=True, is_unread=True)
        yield Update(project, warnings=tuple(warnings))

    def batches(self, project: Project) -> Iterator[Batch]:
        """Yields the suggestions block by block, so that the window can apply them while the user edits."""
        return self._loaded_pipeline(project).run(project.transcript, self._request_for(project))

    def _request_for(self, project: Project) -> Request:
        return replace(self.request, asr_result=project.asr_result)

    def _loaded_pipeline(self, project: Project) -> "Pipeline":
        self._pipeline = self._pipeline or self.load_engine(languages_of(project.transcript).used[0])
        return self._pipeline
