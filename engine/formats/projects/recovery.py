"""Saves snapshots of unsaved work, and finds the snapshots that a crash left behind.

Each window has its own folder, guarded by a lock file. The operating system releases the lock however the
process ends, so a folder whose lock can be acquired has been abandoned.
"""

import json
import os
import secrets
import shutil
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from filelock import BaseFileLock, FileLock
from msgspec import Struct, convert, to_builtins
from platformdirs import user_state_path

from engine.formats.projects.encoder import Encoder
from engine.formats.projects.project import Fingerprint, Origin, Project, encode_project, parse_project
from engine.formats.projects.schema import is_valid_path
from engine.storage.atomic import atomic_save, read_error, save_error

VERSION = 3
"""The snapshot format's version. Raise it with the project's, so that old releases skip new snapshots."""
FOLDER_VARIABLE = "STET_RECOVERY_DIR"
"""The environment variable that overrides where recovery snapshots are stored."""

_SNAPSHOT = "snapshot"
_PREFIX = "window-"


class _SnapshotHeader(Struct):
    """The first line of a snapshot file: the format version and the fields of the project's `Origin`."""

    stet_recovery: int
    inputs: tuple[str, ...] = ()
    project: str | None = None
    fingerprint: Fingerprint | None = None


@dataclass(frozen=True)
class Abandoned:
    """The snapshot of a window that crashed. It is offered for recovery until the user discards it."""

    origin: Origin
    saved: datetime
    path: Path
    _lock: BaseFileLock = field(repr=False, compare=False)

    def load(self) -> Project:
        try:
            data = self.path.read_bytes()
        except OSError as error:
            raise read_error(self.path, error) from error
        return parse_project(data.partition(b"\n")[2], self.path)

    def discard(self) -> None:
        _remove_snapshot_and_lock(self.path.parent, self._lock)


class RecoveryStore:
    """Stores one window's latest recovery snapshot. It is thread-safe."""

    def __init__(self, folder: Path | None = None) -> None:
        self._root = folder or Path(
            os.environ.get(FOLDER_VARIABLE) or user_state_path("Stet", False) / "recovery"
        )
        self._folder = self._root / f"{_PREFIX}{secrets.token_hex(8)}"
        self._lock = _lock_for(self._folder)
        self._claimed: list[Abandoned] = []
        self._busy = threading.Lock()
        self._closed = False

    def save(self, project: Project, origin: Origin, encoder: Encoder | None = None) -> str | None:
        """Replaces the snapshot atomically, and returns a notice if anything was left out.

        It does nothing after `close` has been called.
        """
        path = self._folder / _SNAPSHOT
        pieces, notice = encode_project(project, path, encoder)
        inputs = tuple(str(item.absolute()) for item in origin.inputs)
        saved_as = str(origin.project.absolute()) if origin.project else None
        header = _SnapshotHeader(VERSION, inputs, saved_as, origin.fingerprint)
        with self._busy:
            if self._closed:
                return None
            try:
                self._root.mkdir(0o700, parents=True, exist_ok=True)
                # Take the lock before creating the folder, so that no other window can take it for abandoned.
                if not self._lock.is_locked:
                    self._lock.acquire()
                self._folder.mkdir(0o700, exist_ok=True)
            except OSError as error:
                raise save_error(self._root, error) from error
            with atomic_save(path) as file:
                file.write(json.dumps(to_builtins(header)).encode() + b"\n")
                file.writelines(pieces)
        return notice

    def clear(self) -> None:
        """Deletes the snapshot, because the work has been saved or discarded."""
        with self._busy:
            _remove_snapshot_and_lock(self._folder, self._lock)

    def close(self) -> None:
        """Deletes this window's snapshot on a clean exit, and unlocks the abandoned ones that it claimed."""
        with self._busy:
            self._closed = True
            _remove_snapshot_and_lock(self._folder, self._lock)
            for work in self._claimed:
                work._lock.release()
            self._claimed.clear()

    def abandoned(self) -> list[Abandoned]:
        """Returns the snapshots of crashed windows, newest first, and locks them until this store closes."""
        with self._busy:
            with suppress(OSError):
                folders = [path for path in self._root.glob(f"{_PREFIX}*") if path.is_dir()]
                self._claimed += filter(None, map(_claim_snapshot, folders))
            self._claimed = [work for work in self._claimed if work._lock.is_locked]
            return sorted(self._claimed, key=lambda work: work.saved, reverse=True)


def _claim_snapshot(folder: Path) -> Abandoned | None:
    """Locks and returns the snapshot in `folder`, or returns None if it is in use or can't be read."""
    lock, path = _lock_for(folder), folder / _SNAPSHOT
    try:
        lock.acquire()
    except OSError:
        return None
    try:
        with path.open("rb") as file:
            origin = _parse_origin(file.readline())
        if origin is not None:
            return Abandoned(origin, datetime.fromtimestamp(path.stat().st_mtime).astimezone(), path, lock)
    except FileNotFoundError:
        # The window crashed during its first save, so there is nothing to recover.
        _remove_snapshot_and_lock(folder, lock)
    except OSError:
        pass
    # The snapshot is unreadable or from a newer Stet. Leave it on disk, unlocked.
    lock.release()
    return None


def _parse_origin(line: bytes) -> Origin | None:
    """Parses a snapshot's header line. Returns None if a newer Stet wrote it.

    A damaged header gives an empty `Origin`, so that the work can still be recovered as an untitled
    transcript.
    """
    with suppress(ValueError, RecursionError):
        fields = convert(json.loads(line), dict[str, object])
        if convert(fields.get("stet_recovery"), int) > VERSION:
            return None
        header = convert(fields, _SnapshotHeader)
        if all(map(is_valid_path, (*header.inputs, header.project or ""))):
            project = Path(header.project) if header.project else None
            return Origin(tuple(map(Path, header.inputs)), project, header.fingerprint or None)
    return Origin()


def _lock_for(folder: Path) -> BaseFileLock:
    return FileLock(folder.with_suffix(".lock"), blocking=False, thread_local=False)


def _remove_snapshot_and_lock(folder: Path, lock: BaseFileLock) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()
