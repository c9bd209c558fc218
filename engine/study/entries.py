"""Groups a study's files into rows, one per interview: a project, its source and its recording."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import PurePosixPath

from msgspec import structs

from engine.formats.projects.project import ABSENT, PROJECT_EXTENSION, Fingerprint, Project, load_project
from engine.study.files import case_insensitive_name, fit_path_name, stem_of
from engine.study.pairing import Pairing, Recordings
from engine.study.settings import MISMATCHES
from engine.study.study import Study
from engine.study.summary import Summary
from engine.transcript.model import Transcript

NAME_SEPARATOR = "\n"
"""Separates the file names in `Entry.file` when one meeting's transcript consists of several files."""
_CHANGED_SUFFIX = " (changed)"


@dataclass(frozen=True)
class Entry:
    """One row of a study's list: the files of one interview. Paths are relative to the study's folder."""

    file: str
    """The row's main file: its project if there is one, or else the transcript, or else the recording."""
    project: str
    """The path of the row's project file, which may not exist yet."""
    summary: Summary
    recording: str | None = None
    source: str | None = None
    """The path of the transcript file that the row's project was made from."""
    warning: str = ""
    """Tells the user why a file that seems to belong to this row was not paired with it."""

    @property
    def name(self) -> str:
        return stem_of(self.project)

    @property
    def files(self) -> list[str]:
        names = NAME_SEPARATOR.join(filter(None, (self.file, self.source, self.recording)))
        return list(dict.fromkeys(names.split(NAME_SEPARATOR)))

    @property
    def identity(self) -> str:
        """A hash of the row's original text or recording. It identifies the row even after a rename."""
        return self.summary.source or self.summary.fingerprint

    def load(self, study: Study) -> tuple[Project, Fingerprint]:
        """Loads the row as a project, and returns it with the fingerprint of the project's file.

        Saving uses the fingerprint to detect that the file has changed on disk in the meantime.
        """
        from engine.formats.reading import open_files

        audio, path = study.folder / self.recording if self.recording else None, study.folder / self.project
        if self.file == self.project or path.exists():
            project, fingerprint = load_project(path)
            return replace(project, audio=audio or project.audio), fingerprint
        if self.file == self.recording:
            project = Project(Transcript(()), Transcript(()))
        else:
            project = open_files([study.folder / name for name in self.file.split(NAME_SEPARATOR)])
        transcript, features = study.with_default_language(project.transcript), study.preset.features
        return replace(
            project, transcript=transcript, audio=audio, features=features | project.transcript.features
        ), ABSENT


def build_entries(study: Study, summaries: Mapping[str, Summary]) -> tuple[list[Entry], dict[str, str]]:
    """Returns the study's rows, sorted by name, and a map from each skipped file to why it was skipped."""
    recordings = Recordings(study.folder, summaries, study.settings[MISMATCHES])
    projects = sorted(name for name in summaries if name.lower().endswith(PROJECT_EXTENSION))
    texts = sorted(summaries.keys() - {*projects, *recordings.names})
    sources, changed = _match_projects_to_sources(projects, texts, summaries)
    taken, entries = set(map(case_insensitive_name, projects)), []

    def add_entry(file: str, project: str, pairing: Pairing) -> None:
        summary, warnings = summaries[file], [pairing.warning]
        if pairing.recording and summaries[pairing.recording].seconds:
            summary = structs.replace(summary, seconds=summaries[pairing.recording].seconds)
        if file in changed:
            warnings.insert(0, f"{PurePosixPath(changed[file]).name} has changed, and has a row of its own")
        taken.add(case_insensitive_name(project))
        warning = "; ".join(filter(None, warnings))
        entries.append(Entry(file, project, summary, pairing.recording, sources.get(file), warning))

    for name in projects:
        names = [name, sources[name]] if name in sources else [name]
        add_entry(name, name, recordings.pair_with_project(summaries[name], names))
    in_projects = set(sources.values())
    for name in (name for name in texts if name not in in_projects):
        summary = summaries[name]
        is_damaged = summary.fault and not summary.is_locked
        add_entry(
            name,
            _unused_project_name(name, taken),
            Pairing() if is_damaged else recordings.pair_with_text(summary, name),
        )
    used = {entry.recording for entry in entries}
    in_use = {recordings.copies.get(name, name): name for name in used if name}
    unused = {}
    for name in (name for name in recordings.names if name not in used):
        original = recordings.copies.get(name, name)
        if in_use.setdefault(original, name) == name:
            add_entry(name, _unused_project_name(name, taken), Pairing(name))
        else:
            unused[name] = f"it has the same sound as {PurePosixPath(in_use[original]).name}"
    return sorted(entries, key=lambda entry: natural_sort_key(entry.name)), unused


def natural_sort_key(name: str) -> list[str]:
    """Returns a sort key that orders numbers by value, so that "P2" comes before "P10"."""
    return [
        part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", case_insensitive_name(name))
    ]


def _unused_project_name(file: str, taken: set[str]) -> str:
    """Returns the first project name for `file` that is not in `taken`.

    For "ana.vtt" it tries "ana.stet", then "ana.vtt.stet", then "ana.vtt (changed).stet".
    """
    file = file.partition(NAME_SEPARATOR)[0]
    stems = chain([stem_of(file)], (file + _CHANGED_SUFFIX * times for times in count()))
    names = (fit_path_name(stem, PROJECT_EXTENSION) for stem in stems)
    return next(name for name in names if case_insensitive_name(name) not in taken)


def _match_projects_to_sources(
    projects: Sequence[str], texts: Sequence[str], summaries: Mapping[str, Summary]
) -> tuple[dict[str, str], dict[str, str]]:
    """Finds the transcript file that each project was made from.

    Returns two maps from a project's name to a transcript's name: one for transcripts that still have the
    same content, and one for those that have changed since.
    """
    by_project = defaultdict[str, list[str]](list)
    for text in texts:
        file = text.partition(NAME_SEPARATOR)[0]
        for stem in (file, stem_of(file)):
            by_project[case_insensitive_name(fit_path_name(stem, PROJECT_EXTENSION))].append(text)
    texts_named_alike = {
        name: by_project[case_insensitive_name(name).replace(_CHANGED_SUFFIX, "")]
        or by_project[case_insensitive_name(name)]
        for name in projects
    }
    sources, unmatched_texts = dict[str, str](), set(texts)
    # Match longer project names first: "ana.txt.stet" can only come from "ana.txt", while "ana.stet" could
    # come from "ana.vtt" too. Unreadable files are matched last, by name alone.
    for is_match in (_has_same_content, _is_either_locked_and_unread):
        for name in sorted(set(projects) - sources.keys(), key=lambda name: (-len(name), name)):
            matching = (
                it
                for it in texts_named_alike[name]
                if it in unmatched_texts and is_match(summaries[name], summaries[it])
            )
            if source := next(matching, None):
                sources[name] = source
                unmatched_texts.remove(source)
    by_content = defaultdict[str, list[str]](list)
    for text in unmatched_texts:
        by_content[summaries[text].content].append(text)
    changed = {}
    for name in (name for name in projects if name not in sources and summaries[name].content):
        renamed = by_content[summaries[name].content]
        if texts_named_alike[name] and not summaries[name].is_transcribed:
            changed[name] = texts_named_alike[name][0].partition(NAME_SEPARATOR)[0]
        elif len(renamed) == 1:
            sources[name] = renamed.pop()
    return sources, changed


def _has_same_content(project: Summary, text: Summary) -> bool:
    return bool(project.content) and project.content == text.content


def _is_either_locked_and_unread(project: Summary, text: Summary) -> bool:
    """Whether a lock has kept either file from being read, so that their contents can't be compared."""
    return any(summary.is_locked and not summary.content for summary in (project, text))
