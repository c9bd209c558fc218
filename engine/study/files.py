"""Lists a study's files without opening them, with the reason for each file that is skipped."""

import os
import re
import stat
import unicodedata
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PurePosixPath

from engine.audio.files import EXTENSIONS
from engine.errors import StetError
from engine.storage.atomic import fit_file_name, read_error
from engine.study.study import DATA_FOLDER, Study, is_exports_folder

MOST_FILES = 10_000
MAX_DEPTH = 3
"""How many levels of subfolders are searched for a study's files."""
_MAX_DEEP_FILES_LISTED = 20
"""A folder that is nested too deep has its files reported one by one if it has at most this many."""
_TRANSCRIPT_EXTENSIONS = (
    "stet json jsonl vtt srt sbv ass ssa ttml dfxp lrc txt md docx odt rtf pdf html htm otr csv tsv xlsx eaf "
    "cha textgrid trs exb ctm stm nlp xml"
)
_SUPPORTED_EXTENSIONS = frozenset(
    (*EXTENSIONS, *(f".{extension}" for extension in _TRANSCRIPT_EXTENSIONS.split()))
)
_ADVICE_BY_EXTENSION = {
    **dict.fromkeys((".doc", ".docm", ".pages", ".wpd", ".gdoc"), "save it as .docx"),
    **dict.fromkeys((".xls", ".ods", ".numbers", ".gsheet"), "save it as .xlsx"),
    **dict.fromkeys((".zip", ".7z", ".rar", ".gz", ".tar"), "unpack it"),
}
SYSTEM_FILE_NAME = re.compile(r"(?is)\.DS_Store|Thumbs\.db|desktop\.ini|\._.*|~\$.*|\.~lock\..*|\.stet-.*")
"""Matches the names of temporary and system files, such as ".DS_Store" or Word's "~$" lock files."""
_WINDOWS_OFFLINE = 0x1000 | 0x40000 | 0x400000
"""The Windows attributes of a cloud placeholder file: OFFLINE, RECALL_ON_OPEN, RECALL_ON_DATA_ACCESS."""
_MACOS_DATALESS = 0x40000000
_INLINE_BYTES = 4096
"""Some file systems store files up to this size with no disk block, just like a cloud placeholder."""


@dataclass(frozen=True)
class FileStamp:
    version: str
    """The file's size and modification times as one string, which changes whenever the file does."""
    is_in_cloud: bool = False
    """Whether the file is only a cloud placeholder, so that reading it would download it."""


@dataclass
class FolderScan:
    """The files found in a study, keyed by path relative to its folder. Each is in `stamps` or `unused`."""

    stamps: dict[str, FileStamp] = field(default_factory=dict)
    """The version stamp of each transcript, project and recording."""
    unused: dict[str, str] = field(default_factory=dict)
    """Maps each skipped file to why it was skipped. A key that ends in "/" stands for a whole folder."""


def scan_study(study: Study) -> FolderScan:
    """Lists a study's files without opening any."""
    found = FolderScan()
    try:
        _scan_folder(study, found, study.prefix, 0)
    except OSError as error:
        raise read_error(study.opened_folder, error) from error
    return found


def case_insensitive_name(name: str) -> str:
    """Normalises a file name's case and accents, so that names compare as they do on Windows and macOS."""
    return unicodedata.normalize("NFC", name.casefold())


def stem_of(name: str) -> str:
    return name.rpartition(".")[0]


def fit_path_name(name: str, ending: str) -> str:
    """Returns `name + ending`, with the last part of the path shortened to fit the file system's limit."""
    folder, slash, last_part = name.rpartition("/")
    return folder + slash + fit_file_name(last_part, ending)


def _scan_folder(study: Study, found: FolderScan, prefix: str, depth: int) -> None:
    with os.scandir(study.folder / prefix) as listing:
        items = [item for item in listing if not SYSTEM_FILE_NAME.fullmatch(item.name)]
    if depth and any(item.name == DATA_FOLDER for item in items):
        found.unused[prefix] = "it is a study of its own"
        return
    for item in items:
        name = prefix + item.name
        if not prefix and (name == DATA_FOLDER or is_exports_folder(study.folder, name)):
            continue
        is_folder = item.is_dir(follow_symlinks=False)
        shown = _printable_file_name(name) + ("/" if is_folder else "")
        try:
            if reason := _reason_to_skip_name(item.name, is_folder):
                found.unused[shown] = reason
            elif not is_folder:
                _add_file(found, name, item.stat())
            elif depth < MAX_DEPTH:
                _scan_folder(study, found, shown, depth + 1)
            else:
                found.unused |= _files_nested_too_deep(study.folder, name)
        except OSError as error:
            if os.path.lexists(item.path):
                found.unused[shown] = f"it can't be read: {(error.strerror or str(error)).lower()}"
        if len(found.stamps) + len(found.unused) > MOST_FILES:
            raise StetError(
                f"{study.opened_folder}: a study can have {MOST_FILES:,} files at most; choose a folder in it"
            )


def _reason_to_skip_name(name: str, is_folder: bool) -> str | None:
    if _printable_file_name(name) != name:
        return "its name has a character that Stet can't store; rename it"
    if name.startswith(".") and name.endswith(".icloud"):
        return "it has not been downloaded from iCloud"
    if name.startswith("."):
        return "it is hidden, as its name begins with a dot"
    if name.startswith("~") and not is_folder:
        return "it is taken for a temporary file, as its name begins with a tilde"
    return None


def _add_file(found: FolderScan, name: str, status: os.stat_result) -> None:
    extension = PurePosixPath(name).suffix.lower()
    if stat.S_ISDIR(status.st_mode):
        found.unused[f"{name}/"] = "it is a link to a folder, which a study does not follow"
    elif not stat.S_ISREG(status.st_mode):
        found.unused[name] = "it is not an ordinary file"
    elif extension in _SUPPORTED_EXTENSIONS:
        version = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        found.stamps[name] = FileStamp(version, _is_in_cloud(status))
    elif extension in _ADVICE_BY_EXTENSION:
        found.unused[name] = f"Stet can't read {extension} files; {_ADVICE_BY_EXTENSION[extension]}"
    else:
        found.unused[name] = "its name does not end as a transcript's or a recording's does"


def _is_in_cloud(status: os.stat_result) -> bool:
    return bool(
        getattr(status, "st_file_attributes", 0) & _WINDOWS_OFFLINE
        or getattr(status, "st_flags", 0) & _MACOS_DATALESS
        or (getattr(status, "st_blocks", None) == 0 and status.st_size > _INLINE_BYTES)
    )


def _files_nested_too_deep(root: Path, folder: str) -> dict[str, str]:
    """Maps each file in `folder` (or just the folder, if there are many) to a message that it is too deep."""
    paths = (
        Path(parent, name)
        for parent, _, names in os.walk(root / folder)
        for name in names
        if not SYSTEM_FILE_NAME.fullmatch(name)
    )
    names = [
        _printable_file_name(path.relative_to(root).as_posix())
        for path in islice(paths, _MAX_DEEP_FILES_LISTED + 1)
    ]
    reason = f"it lies more than {MAX_DEPTH} folders down; move it up, or open its folder as a study"
    return dict.fromkeys(names if len(names) <= _MAX_DEEP_FILES_LISTED else [f"{folder}/"], reason)


def _printable_file_name(name: str) -> str:
    """Returns the name with "?" in place of each line break and each byte that is not valid text."""
    return name.encode(errors="replace").decode().replace("\n", "?")
