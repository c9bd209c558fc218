"""Copies models between the cache and other folders, and deletes them, all without the network.

Files are identified by size and SHA-256, not by name or location. So any folder works as a source: one that
Stet filled, a browser's downloads, or a copy of another computer's cache.
"""

import hashlib
import os
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from engine.errors import StetError
from engine.models.hub import (
    HubFile,
    HubModel,
    cache_folder,
    cache_lock,
    partial_download_path,
    sha256_of_file,
    size_text,
)
from engine.progress import Report
from engine.storage.atomic import atomic_save, read_error, remove_drafts, retry_while_locked, save_error

_BLOCK_BYTES = 1 << 22


class FolderSearch:
    """Searches a folder and its subfolders for the files of the given models."""

    def __init__(self, folder: Path, models: Sequence[HubModel], report: Report) -> None:
        if not folder.is_dir():
            raise StetError(f"{folder}: there is no such folder")
        self._model_count_by_file = Counter(file for model in models for file in model.files)
        self._folder_names = set[str]()
        self.candidates = defaultdict[HubFile, list[Path]](list)
        """The paths that may hold each file. Weights match by size alone, and are hashed when copied."""
        for parent, _, names in os.walk(folder):
            report(0.0)
            self._folder_names.add(Path(parent).name)
            for name in names:
                with suppress(OSError):
                    self._add_if_candidate(Path(parent, name))

    def has_part_of(self, model: HubModel) -> bool:
        """Whether the folder has a subfolder named after the model, or a file that only this model uses."""
        has_own_file = any(
            self.candidates[file] for file in model.files if self._model_count_by_file[file] == 1
        )
        return has_own_file or model.folder_name in self._folder_names

    def _add_if_candidate(self, path: Path) -> None:
        size = path.stat().st_size
        for file in self._model_count_by_file:
            if file.size == size and (file.is_weights or file.sha256 == sha256_of_file(path)):
                self.candidates[file].append(path)


def copy_into_cache(model: HubModel, search: FolderSearch, report: Report) -> None:
    if lacking := [Path(file.name).name for file in model.files if not search.candidates[file]]:
        raise StetError(f"its files are missing, cut short or damaged ({', '.join(lacking)})")
    folder = cache_folder(model)
    try:
        with cache_lock(model, lambda: report(0.0)):
            _copy_files(model, search.candidates, folder, report)
            for file in model.files:
                partial_download_path(folder, file).unlink(missing_ok=True)
    except OSError as error:
        raise save_error(folder, error) from error


def copy_out_of_cache(model: HubModel, folder: Path, report: Report) -> None:
    sources = {file: [cache_folder(model) / file.name] for file in model.files}
    try:
        _copy_files(model, sources, folder / model.folder_name, report)
    except OSError as error:
        raise save_error(folder, error) from error


def _copy_files(model: HubModel, sources: Mapping[HubFile, list[Path]], folder: Path, report: Report) -> None:
    """Copies the model's files into `folder`, checking each one's hash.

    The largest file goes first, so that a failure or cancellation is unlikely to leave a partial model.
    """
    done = 0

    def report_file(share: float) -> None:
        report((done + share * file.size) / model.size)

    for file in sorted(model.files, key=lambda file: -file.size):
        target = folder / file.name
        target.parent.mkdir(parents=True, exist_ok=True)
        if (free := shutil.disk_usage(target.parent).free) < file.size:
            raise StetError(
                f"it needs {model.size_text}, and the disk of {folder} has {size_text(free)} free"
            )
        if target.is_symlink():  # Saving would follow the link, to a file that is another program's.
            target.unlink()
        if not any(_copy_if_intact(file, source, target, report_file) for source in sources[file]):
            raise StetError(f"{sources[file][0]} is damaged")
        done += file.size


class _Damaged(Exception):
    pass


def _copy_if_intact(file: HubFile, source: Path, target: Path, report: Report) -> bool:
    """Copies `source` to `target` if its hash is that of `file`, and returns whether it was."""
    digest = hashlib.sha256()
    with suppress(_Damaged):
        with atomic_save(target) as output:
            for block in _read_blocks(source):
                digest.update(block)
                output.write(block)
                report(output.tell() / file.size)
            if digest.hexdigest() != file.sha256:
                raise _Damaged
        return True
    return False


def _read_blocks(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            while block := file.read(_BLOCK_BYTES):
                yield block
    except OSError as error:
        raise read_error(path, error) from error


def is_shared(model: HubModel) -> bool:
    """Whether another program seems to use this model's cached files too.

    Hugging Face's own client, which other programs use, makes `blobs` or `refs`. Stet makes neither.
    """
    repository = cache_folder(model).parents[1]
    return bool(stored_bytes(model)) and any((repository / name).exists() for name in ("blobs", "refs"))


def stored_paths(model: HubModel) -> list[Path]:
    """Returns every path that deleting the model would remove, in the order of removal.

    Other files and revisions of the same repository belong to other programs. They are left out, and so is
    any blob that they link to.
    """
    from engine.models.converted import converted_copies  # It imports NumPy, which would slow every start.

    folder = cache_folder(model)
    files = [folder / file.name for file in sorted(model.files, key=lambda file: -file.size)]
    still_linked = {path.resolve() for path in folder.parent.rglob("*") if path not in files}
    blobs = (folder.parents[1] / "blobs").resolve()
    freed = [blob for path in files if (blob := path.resolve()).parent == blobs and blob not in still_linked]
    partial = [partial_download_path(folder, file) for file in model.files]
    return [path for path in (*converted_copies(files[0]), *files, *freed, *partial) if os.path.lexists(path)]


def stored_bytes(model: HubModel) -> int:
    """Returns the disk space that deleting the model would free.

    It takes no lock, so that the window never waits. During a deletion, the sum may be too low.
    """
    total = 0
    with suppress(OSError):
        for path in stored_paths(model):
            with suppress(OSError):  # A download may rename its file meanwhile.
                total += sum(part.lstat().st_size for part in (path.iterdir() if path.is_dir() else [path]))
    return total


def delete_from_cache(model: HubModel, report: Report) -> None:
    folder = cache_folder(model)
    try:
        with cache_lock(model, lambda: report(0.0)):
            for path in stored_paths(model):
                _remove_file_or_folder(path)
            for file in model.files:
                remove_drafts((folder / file.name).parent, older_than=0)
    except OSError as error:
        fault = (
            "it is read-only, or a program has it open"
            if isinstance(error, PermissionError)
            else error.strerror
        )
        raise StetError(f"{error.filename}: {fault}") from error
    for parent, _, _ in os.walk(folder.parents[1], topdown=False):
        with suppress(OSError):
            Path(parent).rmdir()


def _remove_file_or_folder(path: Path) -> None:
    retry_while_locked(lambda: shutil.rmtree(path) if path.is_dir() else path.unlink())
