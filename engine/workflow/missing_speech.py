"""The step that flags speech missing from the text. Restore does this too, so it is for other commands."""

from collections.abc import Iterator
from dataclasses import replace

from engine.clock import clock
from engine.errors import counted
from engine.formats.projects.project import Project
from engine.progress import Report
from engine.transcript.checks import CheckKind, in_reading_order
from engine.transcript.places import position_at_offset
from engine.transcript.speech_checks import has_decided_insertion_at
from engine.workflow.steps import Activity, Step, Update

_MOST_TIMES_LISTED = 10


class CheckMissingSpeech(Step):
    """Adds a check wherever the recording has speech and the text has none.

    The summary gives the times, since most output formats can't hold a check.
    """

    activity = Activity.VERIFYING

    def has_work(self, project: Project) -> bool:
        return project.asr_result is not None and project.has_text

    def run(self, project: Project, report: Report) -> Iterator[Update]:
        from engine.restore.decode.missing_speech import speech_checks

        assert project.asr_result
        turns, times = list(project.transcript.turns), []
        for number, check in speech_checks(project.transcript, project.asr_result):
            blocks = list(turns[number].blocks)
            _, index, offset = position_at_offset((number, 0), blocks, check.start)
            block = blocks[index]
            if has_decided_insertion_at(block, offset):
                continue
            others = [it for it in block.checks if (it.kind, it.start) != (CheckKind.SPEECH, offset)]
            checks = in_reading_order([*others, check.shifted(offset - check.start)])
            blocks[index] = replace(block, checks=checks)
            turns[number] = replace(turns[number], blocks=tuple(blocks))
            times.append(clock(check.begins or 0))
        if times:
            listed = ", ".join(times[:_MOST_TIMES_LISTED]) + (", …" if times[_MOST_TIMES_LISTED:] else "")
            summary = (
                f"The text lacks speech that the recording has in {counted(len(times), 'place')}: {listed}."
            )
            transcript = replace(project.transcript, turns=tuple(turns))
            yield Update(replace(project, transcript=transcript), summary=summary)
