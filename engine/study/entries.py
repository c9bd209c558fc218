"""Gathering a study's files into interviews: a project, the transcript that it came from, and a recording."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from engine.audio.files import EXTENSIONS
from engine.formats.projects.project import ABSENT, PROJECT_EXTENSION, Fingerprint, Project, load_project
from engine.study.study import Study
from engine.study.summary import Summary
from engine.transcript.model import Transcript

TOGETHER = "\n"
"""Parts the names of the files of one meeting."""
_LEFT_OUT = "study.left_out"


@dataclass(frozen=True)
class Entry:
    """Files are named by their paths from the study's folder."""

    file: str
    """The project if there is one, or else the transcript, or else the recording."""
    project: str
    """Where its project lies, or is to."""
    summary: Summary
    recording: str | None = None
    sources: tuple[str, ...] = ()
    """The transcripts that its project was made from."""

    @property
    def name(self) -> str:
        return _stem(self.project)

    @property
    def identity(self) -> str:
        """What stays the same when its files are renamed."""
        return self.summary.source or self.summary.fingerprint

    def load(self, study: Study) -> tuple[Project, Fingerprint]:
        """Its work as it is on the disk now, and what to expect of its project when saving."""
        from engine.formats.reading import open_files

        audio, path = study.folder / self.recording if self.recording else None, study.folder / self.project
        if self.file == self.project or path.exists():
            project, fingerprint = load_project(path)
            return replace(project, audio=audio or project.audio), fingerprint
        if self.file == self.recording:
            project = Project(Transcript(()), Transcript(()))
        else:
            project = open_files([study.folder / name for name in self.file.split(TOGETHER)])
        transcript, features = study.in_language(project.transcript), study.preset.features
        return replace(
            project, transcript=transcript, audio=audio, features=features | project.transcript.features
        ), ABSENT


def entries_of(study: Study, summaries: Mapping[str, Summary]) -> list[Entry]:
    """In the order of their names, with 2 before 10."""
    projects = [name for name in summaries if name.lower().endswith(PROJECT_EXTENSION)]
    recordings = _Recordings(study, summaries)
    made_from = {summaries[name].source for name in projects} - {""}
    transcripts = sorted(summaries.keys() - {*projects, *recordings.unused})
    sources = defaultdict[str, list[str]](list)
    for name in transcripts:
        sources[summaries[name].source].append(name)
    taken, entries = {name.casefold() for name in projects}, []

    def add(file: str, recording: str | None, own: tuple[str, ...] = ()) -> None:
        summary, first = summaries[file], file.partition(TOGETHER)[0]
        project = file if file.lower().endswith(PROJECT_EXTENSION) else _stem(first) + PROJECT_EXTENSION
        if project != file and project.casefold() in taken:
            project = first + PROJECT_EXTENSION
        while project != file and project.casefold() in taken:
            project = f"{_stem(project)} (changed){PROJECT_EXTENSION}"
        taken.add(project.casefold())
        if recording and summaries[recording].seconds:
            summary = structs.replace(summary, seconds=summaries[recording].seconds)
        entries.append(Entry(file, project, summary, recording, own))

    for name in projects:
        own = tuple(sources[source]) if (source := summaries[name].source) else ()
        add(name, recordings.linked(summaries[name]) or recordings.named_like(name, *own), own)
    for name in transcripts:
        if summaries[name].source not in made_from:
            add(name, None if summaries[name].fault else recordings.named_like(name))
    for name in recordings.left():
        add(name, name)
    return sorted(
        entries,
        key=lambda entry: [
            it.zfill(12) if it.isdigit() else it for it in re.split(r"(\d+)", entry.name.casefold())
        ],
    )


def left_out_of(study: Study, entries: Sequence[Entry]) -> list[Entry]:
    """Those that are no interviews, such as a consent form. One that is renamed stays out."""
    listed, names = study.settings.get(_LEFT_OUT, dict[str, object]()), {entry.name for entry in entries}
    renamed = [identity for name, identity in listed.items() if identity and name not in names]
    return [entry for entry in entries if entry.name in listed or entry.identity in renamed]


def counted_in(study: Study, entries: Sequence[Entry]) -> list[Entry]:
    names = {entry.name for entry in left_out_of(study, entries)}
    return [entry for entry in entries if entry.name not in names]


def leave_out_or_take_in(study: Study, entries: Sequence[Entry], entry: Entry) -> None:
    study.settings.reload()
    listed = {it.name: it.identity for it in left_out_of(study, entries)}
    if listed.pop(entry.name, None) is None:
        listed[entry.name] = entry.identity
    study.settings.set(_LEFT_OUT, listed)


class _Recordings:
    def __init__(self, study: Study, summaries: Mapping[str, Summary]) -> None:
        names = [name for name in summaries if _extension(name) in EXTENSIONS]
        names.sort(key=lambda name: (EXTENSIONS.index(_extension(name)), name))
        self.unused = dict.fromkeys(names)
        root = os.path.realpath(study.folder)
        self._by_path = {os.path.normpath(os.path.join(root, name)): name for name in names}  # noqa: PTH118
        self._by_print = {summaries[name].fingerprint: name for name in names if summaries[name].fingerprint}
        self._by_stem, self._by_base = dict[str, str](), defaultdict[str, list[str]](list)
        for name in names:
            self._by_stem.setdefault(_stem(name).casefold(), name)
            self._by_stem[name.casefold()] = name
            self._by_base[Path(name).stem.casefold()].append(name)
        self._used_stems: set[str] = set()

    def linked(self, project: Summary) -> str | None:
        """By its path or, if it was renamed, by its sound."""
        return self._use(self._by_path.get(project.audio) or self._by_print.get(project.fingerprint))

    def named_like(self, *texts: str) -> str | None:
        """Beside the text, as in `recording_beside`, or else the only one of that name in another folder."""
        for stem in (_stem(text).casefold() for text in texts):
            shorter = stem.rpartition(".")[0] if re.search(r"\.[^\W\d][^./]*$", stem) else stem
            elsewhere = [
                name for name in self._by_base.get(stem.rpartition("/")[2], ()) if name in self.unused
            ]
            is_only = len(self._by_base.get(stem.rpartition("/")[2], ())) == len(elsewhere) == 1
            if name := self._by_stem.get(stem) or self._by_stem.get(shorter) or (is_only and elsewhere[0]):
                return self._use(name)
        return None

    def left(self) -> list[str]:
        """Those with no text. A video beside its sound, as Zoom saves both, is the same recording."""
        return [
            name
            for name in list(self.unused)
            if _stem(name).casefold() not in self._used_stems and self._use(name)
        ]

    def _use(self, name: str | None) -> str | None:
        if name:
            self.unused.pop(name, None)
            self._used_stems.add(_stem(name).casefold())
        return name


def _stem(name: str) -> str:
    return name.rpartition(".")[0]


def _extension(name: str) -> str:
    return "." + name.rpartition(".")[2].lower()
