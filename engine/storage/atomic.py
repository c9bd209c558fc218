"""Saves files atomically, so that a crash leaves either the old content or the new, never a mixture."""

import errno
import hashlib
import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from engine.errors import StetError

_Result = TypeVar("_Result")

_ERRNO_MESSAGES = {
    errno.ENOSPC: "the disk is full",
    errno.EDQUOT: "your share of the disk is full",
    errno.EROFS: "the disk is read-only",
    errno.EACCES: "the file or its folder is read-only, or another program has it open",
    errno.EPERM: "the file or its folder is read-only",
    errno.ENOENT: "its folder does not exist",
    errno.ENOTDIR: "its folder does not exist",
    errno.EISDIR: "it is a folder",
    errno.ENAMETOOLONG: "its name is too long",
}
_LONGEST_NAME = 255
"""The longest file name on the usual file systems, in bytes."""
_RETRY_DELAYS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)
"""The seconds to wait before each retry when another program has a file open."""
_DRAFT_PATTERN = ".stet-????????????.tmp"
_STALE_AFTER = 3600
"""A temporary file older than this many seconds is assumed to be left over from an interrupted save."""
_cleaned_folders: set[Path] = set()
"""The folders from which this process has already deleted stale temporary files."""


@contextmanager
def atomic_save(path: Path, *, drafts: Path | None = None) -> Iterator[BinaryIO]:
    """Yields a temporary binary file (the draft) that replaces `path` if the block ends without an error.

    A symbolic link is followed, and an existing file's permissions are kept. A disk error raises StetError.
    After any failure, even a killed process, `path` is unchanged.

    The draft is created beside `path`, or in the folder `drafts`. In the latter case a killed process leaves
    nothing beside `path`, provided that both are on one volume. A later save deletes stale drafts.
    """
    target = Path(os.path.realpath(path))
    folder = drafts or target.parent
    # The temporary name doesn't include the target's name, which may already be at the length limit.
    draft = folder / f".stet-{secrets.token_hex(6)}.tmp"
    try:
        # Refuse a read-only file here, because the rename below needs only a writable folder.
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "read-only")
        if drafts:
            drafts.mkdir(parents=True, exist_ok=True)
        if folder not in _cleaned_folders:
            _cleaned_folders.add(folder)
            remove_drafts(folder)
        with draft.open("xb") as file:
            # Ignore failure: some file systems, such as those of USB sticks, don't support permissions.
            with suppress(OSError):
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace_target_with_draft(draft, target)
    except OSError as error:
        raise save_error(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _replace_target_with_draft(draft: Path, target: Path) -> None:
    try:
        retry_while_locked(lambda: draft.replace(target))
    except OSError as error:
        if error.errno != errno.EXDEV or draft.parent == target.parent:
            raise
        # A rename can't cross volumes, so copy the bytes to a second temporary file beside the target.
        with draft.open("rb") as finished, atomic_save(target) as file:
            shutil.copyfileobj(finished, file)


def retry_while_locked(action: Callable[[], _Result]) -> _Result:
    """Calls `action`, retrying on PermissionError.

    On Windows, antivirus and sync tools lock files briefly.
    """
    for pause in _RETRY_DELAYS:
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
    return action()


def remove_drafts(folder: Path, *, older_than: float = _STALE_AFTER) -> None:
    """Deletes the temporary files of interrupted saves in `folder`, if older than `older_than` seconds."""
    with suppress(OSError):
        for draft in folder.glob(_DRAFT_PATTERN):
            with suppress(OSError):
                if not older_than or time.time() - draft.stat().st_mtime > older_than:
                    draft.unlink()


def fit_file_name(stem: str, ending: str) -> str:
    """Returns `stem + ending`, shortened if too long for a file name. Different stems stay different."""
    if len(os.fsencode(stem + ending)) <= _LONGEST_NAME:
        return stem + ending
    ending = f"~{hashlib.sha256(os.fsencode(stem)).hexdigest()[:8]}{ending}"
    room = _LONGEST_NAME - len(os.fsencode(ending))
    return os.fsencode(stem)[:room].decode(errors="ignore") + ending


def save_text(path: Path, text: str) -> None:
    """Saves the text atomically as UTF-8, creating the folder if needed."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise save_error(path, error) from error
    with atomic_save(path) as file:
        file.write(text.encode(errors="replace"))


def save_files(folder: Path, files: Iterable[tuple[str, bytes | str]]) -> None:
    """Saves each (name, content) pair atomically in the folder. Text is saved as UTF-8."""
    for name, content in files:
        with atomic_save(folder / name) as file:
            file.write(content.encode() if isinstance(content, str) else content)


def save_error(path: Path, error: OSError) -> StetError:
    """Returns the error to show the user when writing to `path` has failed."""
    cause = _ERRNO_MESSAGES.get(error.errno or 0) or (error.strerror or str(error)).lower()
    return StetError(f"{path}: can't be saved: {cause}")


def read_error(path: Path, error: OSError) -> StetError:
    return StetError(f"{path}: can't be read: {(error.strerror or str(error)).lower()}")


@contextmanager
def errors_prefixed_with(name: Path | str) -> Iterator[None]:
    """Prefixes the message of any StetError that is raised in the block with this file name."""
    try:
        yield
    except StetError as error:
        raise StetError(f"{name}: {error}") from error


def refuse_to_overwrite_input(output: Path, inputs: Iterable[Path]) -> None:
    if any(same_file(output, other) for other in inputs):
        raise StetError(f"{output}: is an input too, and Stet never overwrites one; choose another output")


def same_file(first: Path, second: Path) -> bool:
    """Whether both paths refer to the same existing file, including through symbolic or hard links."""
    try:
        return first.samefile(second)
    except OSError:
        return False
