"""The step that times each word, by matching the text with the recogniser's timed words."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from engine.audio.alignment.from_asr import count_untimed_words, require_words
from engine.errors import counted
from engine.formats.projects.project import Project
from engine.models.hub import HubModel
from engine.progress import Report
from engine.workflow.recognition import Recognise, timed_by_asr
from engine.workflow.steps import Activity, Plan, Step, Update


@dataclass(eq=False)
class Align(Step):
    """Adds word times. The ASR result is kept in the project, so aligning again needs no model."""

    activity = Activity.ALIGNING
    plan: Plan

    def models(self, project: Project) -> list[HubModel]:
        require_words(project.transcript)
        return Recognise(self.plan, accepts_any_model=True).models(project)

    def run(self, project: Project, report: Report) -> Iterator[Update]:
        # These two calls raise if the recording is unreadable or the text is empty, before any model loads.
        self.plan.recording(project)
        require_words(project.transcript)
        for update in Recognise(self.plan, accepts_any_model=True).run(project, report):
            project = replace(project, asr_result=update.project.asr_result)
        aligned = timed_by_asr(self.plan, project)
        missing = count_untimed_words(aligned)
        summary = f"{counted(missing, 'word')} could not be found in the recording." if missing else ""
        yield Update(replace(project, transcript=aligned), summary=summary)
