"""A study's search index, with each file's summary and sentences. It is a cache, and is rebuilt if lost."""

import hashlib
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from heapq import merge
from pathlib import Path
from threading import RLock

import msgspec
from msgspec import structs
from platformdirs import user_state_path

from engine.audio.files import is_recording
from engine.errors import StetError
from engine.study.entries import NAME_SEPARATOR, Entry, build_entries
from engine.study.files import FileStamp, FolderScan, scan_study
from engine.study.returns import ReturnedExport, ReturnedExportFinder
from engine.study.sentences import Sentence, normalise_for_search, sentences_of
from engine.study.settings import MERGED, MISMATCHES
from engine.study.study import Study
from engine.study.summary import Summary, sketch_of, summary_of, summary_of_recording

_VERSION = 4
_KEPT_DAYS = 60
"""An index that is unused for this many days is deleted, because it holds a copy of the study's text."""
_SCHEMA = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, stamp TEXT, summary BLOB);
CREATE TABLE IF NOT EXISTS speech (id INTEGER PRIMARY KEY, file TEXT, speaker TEXT, keys BLOB);
CREATE INDEX IF NOT EXISTS speech_by_file ON speech (file);
CREATE TABLE IF NOT EXISTS sentences (
    speech INTEGER, place INTEGER, turn INTEGER, first INTEGER, last INTEGER, begins REAL, text TEXT,
    PRIMARY KEY (speech, place)
) WITHOUT ROWID;
"""
"""The index's tables.

`speech.keys` is everything that one speaker says in a file, normalised for search. `sentences.place` is the
sentence's byte offset in that string.
"""


@dataclass(frozen=True)
class SearchHit:
    entry: Entry
    sentence: Sentence


class Index:
    """The summaries and searchable text of a study. One thread may refresh it while another searches."""

    def __init__(self, study: Study) -> None:
        self.study, self._lock, self._refreshing = study, RLock(), RLock()
        self._database, rows = _open_or_rebuild_database(index_path(study))
        self._files = {
            name: (stamp, msgspec.msgpack.decode(data, type=Summary)) for name, stamp, data in rows
        }
        self._speech: dict[str, list[tuple[int, str, bytes]]] = {}
        self._last_state: tuple[FolderScan, dict[str, str], list[str], list[str]] | None = None
        """The folder scan, edited exports and settings from which `entries` was last built."""
        self.entries: list[Entry] = []
        self.unused: dict[str, str] = {}
        """Maps each file that belongs to no row of the study to why it was skipped."""
        self.returned: dict[str, ReturnedExport] = {}
        """The skipped files that are Word exports of one of the study's rows, by file name."""
        self._returns = ReturnedExportFinder(study)

    def refresh(self, report: Callable[[int, int], object] = lambda *_: None) -> bool:
        """Reads new and changed files, and returns whether there were any. `report` gets (done, total)."""
        with self._refreshing:
            settings = self.study.settings
            state = (
                scan_study(self.study),
                self._returns.changed_word_exports(),
                settings[MISMATCHES],
                settings[MERGED],
            )
            is_changed = state != self._last_state
            if is_changed or any(summary.is_locked for _, summary in self._files.values()):
                is_changed |= self._reread_changed_files(state[0], report)
            if is_changed:
                summaries = {name: summary for name, (_, summary) in self._files.items()}
                entries, copies = build_entries(self.study, summaries)
                versions = {name: version for name, (version, _) in self._files.items()}
                if returned := self._returns.find(entries, versions, state[1]):
                    rest = {name: summary for name, summary in summaries.items() if name not in returned}
                    entries, copies = build_entries(self.study, rest)
                reasons = {name: found.reason for name, found in returned.items()}
                self.entries, self.returned = entries, returned
                self.unused = dict(sorted((state[0].unused | copies | reasons).items()))
                self._last_state = state
            return is_changed

    def count(self, phrase: str, entries: Sequence[Entry], speaker: str | None = None) -> list[int]:
        """Returns the number of occurrences of the phrase in each entry."""
        wanted = _search_key(phrase)
        return [
            sum(keys.count(wanted) for _, _, keys in self._speech_rows(entry, speaker)) if wanted else 0
            for entry in entries
        ]

    def search(
        self, phrase: str, entries: Sequence[Entry], speaker: str | None = None
    ) -> Iterator[SearchHit]:
        """Yields each sentence that contains the phrase, ignoring punctuation, case and accents.

        The phrase's last word also matches as a prefix ("teach" finds "teacher"), unless a space or a
        punctuation mark follows it.
        """
        for entry in entries if (wanted := _search_key(phrase)) else ():
            found = (
                self._matching_sentences(*speech, wanted) for speech in self._speech_rows(entry, speaker)
            )
            yield from (SearchHit(entry, sentence) for sentence in merge(*found, key=lambda item: item[:2]))

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _reread_changed_files(self, found: FolderScan, report: Callable[[int, int], object]) -> bool:
        """Rereads the files that have changed. Returns False if the result is the same as before."""
        stamps, before = _merge_meeting_stamps(self.study, found.stamps), dict(self._files)
        # Clear `_last_state` while reading, so that the next refresh runs again if this one is interrupted.
        self._last_state, last_state = None, self._last_state
        stale = [name for name, stamp in stamps.items() if self._needs_rereading(name, stamp)]
        for name in self._files.keys() - stamps.keys():
            self._store_file(name, None, ())
        for done, name in enumerate(stale):
            report(done, len(stale))
            summary, sentences = self._read_summary_and_sentences(name, stamps[name])
            if (file := (stamps[name].version, summary)) != before.get(name):
                self._store_file(name, file, sentences)
        self._last_state = last_state
        return self._files != before

    def _needs_rereading(self, name: str, stamp: FileStamp) -> bool:
        version, summary = self._files.get(name, (None, Summary()))
        return (
            version != stamp.version or summary.is_locked or (summary.is_in_cloud and not stamp.is_in_cloud)
        )

    def _speech_rows(self, entry: Entry, speaker: str | None) -> list[tuple[int, str, bytes]]:
        """Returns the entry's (id, speaker, normalised text) rows, for one speaker or, if None, for all."""
        with self._lock:
            if entry.file not in self._speech:
                query = "SELECT id, speaker, keys FROM speech WHERE file = ?"
                self._speech[entry.file] = self._database.execute(query, (entry.file,)).fetchall()
            speech = self._speech[entry.file]
        return (
            speech if speaker is None else [row for row in speech if row[1].casefold() == speaker.casefold()]
        )

    def _matching_sentences(
        self, speech: int, speaker: str, keys: bytes, wanted: bytes
    ) -> Iterator[Sentence]:
        query = """SELECT turn, first, last, begins, text FROM sentences
            WHERE speech = :speech AND place < :end
            AND place >= (SELECT max(place) FROM sentences WHERE speech = :speech AND place <= :start)"""
        start, latest = -1, None
        while (start := keys.find(wanted, start + 1)) >= 0:
            places = {"speech": speech, "start": start, "end": start + len(wanted) - 1}
            with self._lock:
                rows = self._database.execute(query, places).fetchall()
            if rows and rows != latest:
                (turn, first, _, begins, _), latest = rows[0], rows
                yield Sentence(turn, first, rows[-1][2], speaker, begins, " ".join(row[4] for row in rows))

    def _read_summary_and_sentences(self, name: str, stamp: FileStamp) -> tuple[Summary, list[Sentence]]:
        paths = [self.study.folder / part for part in name.split(NAME_SEPARATOR)]
        try:
            if is_recording(paths[0]):
                return Summary(is_in_cloud=True) if stamp.is_in_cloud else summary_of_recording(paths[0]), []
            from engine.formats.reading import open_files

            project = open_files(paths)
        except StetError as error:
            fault = str(error).removeprefix(f"{paths[0]}: ")
            if not _is_system_error(error):
                return Summary(fault=fault), []
            # The file may only be locked. Keep its last known summary, so that it stays paired with its row.
            known = self._files[name][1] if name in self._files else Summary()
            return structs.replace(known, fault=fault, is_locked=True), []
        sentences = list(sentences_of(project.transcript, project.features))
        sketch = sketch_of(" ".join(sentence.text for sentence in sentences))
        return structs.replace(summary_of(project), sketch=sketch), sentences

    def _store_file(self, name: str, file: tuple[str, Summary] | None, sentences: Sequence[Sentence]) -> None:
        try:
            with self._lock, self._database as database:
                database.execute(
                    "DELETE FROM sentences WHERE speech IN (SELECT id FROM speech WHERE file = ?)", (name,)
                )
                database.execute("DELETE FROM speech WHERE file = ?", (name,))
                database.execute("DELETE FROM files WHERE name = ?", (name,))
                self._speech.pop(name, None)
                self._files.pop(name, None)
                if file:
                    database.execute(
                        "INSERT INTO files VALUES (?, ?, ?)", (name, file[0], msgspec.msgpack.encode(file[1]))
                    )
                    for speaker in dict.fromkeys(sentence.speaker for sentence in sentences):
                        _store_speech(database, name, speaker, sentences)
                    self._files[name] = file
        except sqlite3.Error as error:
            raise StetError(
                f"{index_path(self.study)}: the study's index can't be written ({error})"
            ) from error


def _is_system_error(error: BaseException | None) -> bool:
    """Whether the error or one of its causes is an OSError, so that the file itself may be fine."""
    return error is not None and (isinstance(error, OSError) or _is_system_error(error.__cause__))


def index_path(study: Study) -> Path:
    key = hashlib.sha256(os.fsencode(os.path.realpath(study.opened_folder))).hexdigest()[:20]
    # The index holds the user's text, so it is kept in the state folder, apart from the model cache.
    return user_state_path("Stet", appauthor=False) / "studies" / f"{key}-{_VERSION}.sqlite"


def _open_or_rebuild_database(path: Path) -> tuple[sqlite3.Connection, list[tuple[str, str, bytes]]]:
    """Opens the index database, and returns it with the rows of its `files` table.

    A damaged database is emptied. If none can be written to disk, an in-memory database is used.
    """
    with suppress(OSError):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.touch(0o600)
        for other in path.parent.iterdir():
            is_other_version = other.suffix == path.suffix and not other.stem.endswith(f"-{_VERSION}")
            if is_other_version or other.stat().st_mtime < time.time() - _KEPT_DAYS * 86_400:
                other.unlink()
    for _ in range(2):
        with suppress(sqlite3.Error):
            return _connect_and_list_files(path)
        with suppress(OSError):
            path.write_bytes(b"")
    return _connect_and_list_files(":memory:")


def _connect_and_list_files(place: Path | str) -> tuple[sqlite3.Connection, list[tuple[str, str, bytes]]]:
    database = sqlite3.connect(place, timeout=30, check_same_thread=False)
    database.executescript(_SCHEMA)
    return database, database.execute("SELECT name, stamp, summary FROM files").fetchall()


def _store_speech(
    database: sqlite3.Connection, name: str, speaker: str, sentences: Sequence[Sentence]
) -> None:
    keys, rows, turn = bytearray(), [], -1
    for sentence in sentences:
        if sentence.speaker == speaker and (normalised := normalise_for_search(sentence.text).encode()):
            # Stop a phrase from matching across two of a speaker's turns if someone else speaks in between.
            if sentence.turn > turn + 1:
                keys += b" \n"
            turn = sentence.turn
            rows.append((len(keys), *sentence[:3], *sentence[4:]))
            keys += normalised
    speech = database.execute(
        "INSERT INTO speech VALUES (NULL, ?, ?, ?)", (name, speaker, bytes(keys + b" "))
    ).lastrowid
    database.executemany(
        "INSERT INTO sentences VALUES (?, ?, ?, ?, ?, ?, ?)", ((speech, *row) for row in rows)
    )


def _search_key(phrase: str) -> bytes:
    """Normalises a search phrase. If it ends in a space or punctuation, its last word must match in full."""
    keys = normalise_for_search(phrase)
    ends_a_word = keys and not phrase[-1].isalnum() and phrase[-1] not in "'’"
    return (f"{keys} " if ends_a_word else keys).encode()


def _merge_meeting_stamps(study: Study, stamps: dict[str, FileStamp]) -> dict[str, FileStamp]:
    """Combines the stamps of an AMI or ICSI corpus meeting's XML files, which form one transcript."""
    names = {study.folder / name: name for name in sorted(stamps) if name.lower().endswith(".xml")}
    if not names:
        return stamps
    from engine.formats.reading import group_meetings

    groups = ([names[path] for path in group] for group in group_meetings(list(names)))
    meetings = {
        NAME_SEPARATOR.join(group): FileStamp(" ".join(stamps[name].version for name in group))
        for group in groups
    }
    return {name: stamp for name, stamp in stamps.items() if not name.lower().endswith(".xml")} | meetings
