"""Finding a study's files, and telling cheaply whether they have changed."""

import os
from collections.abc import Iterator

from engine.audio.files import EXTENSIONS
from engine.errors import StetError
from engine.storage.atomic import cannot_read
from engine.study.study import DEEPEST, EXPORTS, OWN_FOLDER, Study

MOST_FILES = 10_000
_TEXTS = (
    "stet json jsonl vtt srt sbv ass ssa ttml dfxp lrc txt md docx odt rtf pdf html htm otr csv tsv xlsx eaf "
    "cha textgrid trs exb ctm stm nlp xml"
)
_WANTED = frozenset((*EXTENSIONS, *(f".{extension}" for extension in _TEXTS.split())))


def stamps_in(study: Study) -> dict[str, str]:
    """Each transcript and recording by its path from the study's folder, with what changes when it does."""
    found = {}
    for count, (name, item) in enumerate(_walk(os.fspath(study.folder), "", study), 1):
        if count > MOST_FILES:
            raise StetError(
                f"{study.folder}: a study can have {MOST_FILES:,} files at most; choose a folder in it"
            )
        # A name that is no valid text could be neither stored nor shown.
        if os.path.splitext(name)[1].lower() in _WANTED and name.encode(errors="replace").decode() == name:  # noqa: PTH122
            try:
                status = item.stat()
            except OSError:  # It has just gone, or is a broken link.
                continue
            found[name] = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return found


def _walk(folder: str, prefix: str, study: Study) -> Iterator[tuple[str, os.DirEntry[str]]]:
    try:
        items = list(os.scandir(folder))
    except OSError as error:
        if not prefix:
            raise cannot_read(study.folder, error) from error
        return
    if prefix and any(item.name == OWN_FOLDER for item in items):
        return  # It is a study of its own.
    for item in items:
        # Word's lock files begin with a tilde.
        if item.name.startswith((".", "~")) or (not prefix and item.name in (OWN_FOLDER, EXPORTS)):
            continue
        if not item.is_dir(follow_symlinks=False):
            yield prefix + item.name, item
        elif prefix.count("/") < DEEPEST:
            yield from _walk(item.path, f"{prefix}{item.name}/", study)
