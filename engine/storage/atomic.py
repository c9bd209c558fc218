"""Saving a file so that it is either wholly the old one or wholly the new one."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from engine.errors import StetError

_CAUSES = {
    errno.ENOSPC: "the disk is full",
    errno.EDQUOT: "your share of the disk is full",
    errno.EROFS: "the disk is read-only",
    errno.EACCES: "the file or its folder is read-only, or another program has it open",
    errno.EPERM: "the file or its folder is read-only",
    errno.ENOENT: "its folder does not exist",
    errno.ENOTDIR: "its folder does not exist",
    errno.EISDIR: "it is a folder",
}


@contextmanager
def atomic_save(path: Path) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` once the block ends without an exception.

    A symbolic link is followed, and an existing file's permissions are kept. A fault of the disk raises
    StetError. After any fault, a kill included, `path` is as it was.
    """
    target = Path(os.path.realpath(path))
    # Not built on the target's name, which may already be as long as a name can be.
    draft = target.parent / f".stet-{secrets.token_hex(6)}.tmp"
    try:
        # Renaming asks only the folder's leave, and would replace a file that its owner has locked.
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "read-only")
        with draft.open("xb") as file:
            # Some disks, such as memory sticks, have no permissions to set.
            with suppress(OSError):
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise cannot_save(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def cannot_save(path: Path, error: OSError) -> StetError:
    """The message for a fault met while writing to `path`."""
    cause = _CAUSES.get(error.errno or 0) or (error.strerror or str(error)).lower()
    return StetError(f"{path}: can't be saved: {cause}")


def cannot_read(path: Path, error: OSError) -> StetError:
    return StetError(f"{path}: can't be read: {(error.strerror or str(error)).lower()}")


@contextmanager
def blaming(name: Path | str) -> Iterator[None]:
    """Put a file's name before the message of a fault that is raised by code that doesn't know it."""
    try:
        yield
    except StetError as error:
        raise StetError(f"{name}: {error}") from error


def refuse_input(output: Path, inputs: Iterable[Path]) -> None:
    if any(same_file(output, other) for other in inputs):
        raise StetError(f"{output}: is an input too, and Stet never overwrites one; choose another output")


def same_file(first: Path, second: Path) -> bool:
    """Whether both name one existing file, through links of either kind or another spelling."""
    try:
        return first.samefile(second)
    except OSError:
        return False
