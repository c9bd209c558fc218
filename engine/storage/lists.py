"""Reads and saves the user's lists: the glossary, the replacements and the pseudonyms.

Each list is a text file, and its `ListKind` says how to parse the lines. This module handles the rest: the
encoding, the version, size limits, conflicted copies, and merging with changes that someone else has saved.
"""

import os
import re
import threading
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from engine.errors import StetError
from engine.storage.atomic import errors_prefixed_with, read_error, retry_while_locked, save_text
from engine.storage.decoding import LIST_ENCODINGS, UnreadableError, decode_text, split_lines

VERSION = 1
"""The format version of all lists. A list with no heading line counts as version 1."""
SIZE_LIMIT = 4_000_000
"""The largest list file, in bytes."""

_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
"""Matches ANSI colour codes, control characters, soft hyphens and zero-width characters except joiners."""

_Entry = TypeVar("_Entry")
_write_lock = threading.RLock()
"""Makes each read-modify-write atomic, since the GUI thread and a background job may both write."""

Line = tuple[int, str]
"""A line's number, counted from 1, and its text."""

_CONFLICTED_COPY_SUFFIXES = (
    # Patterns for the suffix that each sync service adds to the name of a conflicted copy. Dropbox,
    # Nextcloud, Syncthing, ownCloud and Google Drive add the word "conflict", in the user's language.
    r"[ ._\[-].*(?i:[ck]onfli[ck]?t).*",
    r" \(.*\d{4}-\d\d-\d\d.*\)",  # Dropbox and Nextcloud also give the date.
    r"(?: |_conf)?\(\d{1,2}\)",  # Google Drive
    r" \d{1,2}",  # iCloud
    # OneDrive adds the computer's name.
    r"-(?=.*[A-Z])[A-Z0-9][A-Z0-9-]{3,}",
    r"-.*(?:Mac ?Book|iMac|Mac (?i:mini|studio|pro)|-PC|(?i:desktop|laptop)).*",
)


@dataclass(frozen=True)
class InvalidLine:
    """The reason why a line is invalid, worded to follow "line 7" in a message."""

    cause: str


@dataclass(frozen=True)
class ListKind(Generic[_Entry]):
    """The format of one kind of list, such as the glossary: how to parse, write and compare its entries."""

    name: str
    """The list's name in the file's heading, as in "# Stet glossary, version 1"."""
    parse_lines: Callable[[Sequence[Line]], Iterable[tuple[int, _Entry | InvalidLine]]]
    """Parses the lines that are not blank or comments. It skips lines that hold no entry."""
    line_of: Callable[[_Entry], str]
    """Formats an entry as a line of the file."""
    key: Callable[[_Entry], str]
    """Returns an entry's key. Two entries with the same key are either duplicates or in conflict."""
    clash: Callable[[_Entry, _Entry], InvalidLine | None] = lambda first, second: None
    """Returns an `InvalidLine` if two entries with the same key contradict each other."""
    is_overridable: Callable[[_Entry], bool] = lambda entry: False
    """Whether a conflicting entry in a sync service's copy of the file should override this entry."""
    most_lines: int = 100_000
    comment: str = r"#(\s|$)"
    """A regular expression that matches the start of a comment line."""
    warning: str = ""
    """A warning that is appended to the file's heading line, such as that the list has real names."""

    @property
    def heading(self) -> str:
        return f"# Stet {self.name}, version {VERSION}{self.warning}\n"

    def parse(self, text: str) -> tuple[_Entry, ...]:
        """Returns the entries. An invalid line raises StetError, as skipping it would lose an entry."""
        found: dict[str, _Entry] = {}
        for number, entry in self._parse_numbered_lines(text):
            if isinstance(entry, InvalidLine):
                raise StetError(f"line {number} {entry.cause}")
            if fault := self.clash(found.setdefault(self.key(entry), entry), entry):
                raise StetError(f"line {number} {fault.cause}")
        return tuple(found.values())

    def edited(self, text: str, add: Sequence[_Entry] = (), remove: Iterable[_Entry] = ()) -> str:
        """Returns `text` with the entries of `remove` deleted and those of `add` appended.

        An added entry replaces any with the same key. Other lines stay as they were typed.
        """
        keys, parsed = {self.key(entry) for entry in (*add, *remove)}, self._valid_entries_by_line(text)
        gone = {number for number, entry in parsed.items() if self.key(entry) in keys}
        result = _remove_and_append_lines(text, gone, map(self.line_of, add))
        wanted = [*(entry for number, entry in parsed.items() if number not in gone), *add]
        read = self._valid_entries_by_line(result).values()
        if [_normalise_line(self.line_of(it)) for it in read] != [
            _normalise_line(self.line_of(it)) for it in wanted
        ]:
            lines = ", ".join(f"“{self.line_of(entry)}”" for entry in add) or "the rest of the list"
            raise StetError(f"{lines} would be misread; edit the list itself")
        return result

    def appended(self, text: str, entries: Iterable[_Entry]) -> str:
        """Appends a line for each entry that `text` lacks. Conflicts are left for `parse` to report."""
        present = set(self._valid_entries_by_line(text).values())
        return _remove_and_append_lines(
            text, added=[self.line_of(entry) for entry in entries if entry not in present]
        )

    def merged(self, base: str, mine: str, theirs: str) -> str:
        """Does a three-way merge: applies to `mine` the additions and deletions between `base` and `theirs`.

        Entries are compared instead of lines, because `theirs` may have been reformatted. If both sides
        changed an entry, both lines are kept, and `parse` reports the conflict.
        """
        if theirs == base or mine == base:
            return mine if theirs == base else theirs
        base_entries, my_entries, their_entries = (
            self._valid_entries_by_line(text) for text in (base, mine, theirs)
        )
        removed = set(base_entries.values()) - set(their_entries.values())
        known, known_lines = (
            {*base_entries.values(), *my_entries.values()},
            {*split_lines(base), *split_lines(mine)},
        )
        faulty = {
            number for number, entry in self._parse_numbered_lines(theirs) if isinstance(entry, InvalidLine)
        }
        added = []
        for number, line in enumerate(split_lines(theirs), 1):
            if number in their_entries and their_entries[number] not in known:
                added.append(self.line_of(their_entries[number]))
            elif (number in faulty or self.is_comment(line)) and line not in known_lines:
                added.append(line)
        return _remove_and_append_lines(
            mine, {number for number, entry in my_entries.items() if entry in removed}, added
        )

    def _parse_numbered_lines(self, text: str) -> Iterable[tuple[int, _Entry | InvalidLine]]:
        heading = re.match(rf"# Stet {self.name}, version (\d{{1,9}})", text)
        if heading and int(heading[1]) > VERSION:
            raise StetError(f"a newer Stet wrote this list (version {heading[1]}); update Stet")
        lines = [
            (number, line)
            for number, line in enumerate(map(_strip_invisible_characters, split_lines(text)), 1)
            if line.strip(' \t\xa0,;"') and not self.is_comment(line)
        ]
        if len(lines) > self.most_lines:
            raise StetError(f"this list may have {self.most_lines:,} lines at most")
        return self.parse_lines(lines)

    def _valid_entries_by_line(self, text: str) -> dict[int, _Entry]:
        """Returns the valid entries, keyed by line number."""
        return {
            number: entry
            for number, entry in self._parse_numbered_lines(text)
            if not isinstance(entry, InvalidLine)
        }

    def is_comment(self, line: str) -> bool:
        # A list saved from a spreadsheet may have its heading line in quotation marks, and a "sep=;" line.
        return bool(re.match(rf'\s*(?:{self.comment})|"# Stet |sep=.$', line))


@dataclass(frozen=True)
class ListContents(Generic[_Entry]):
    entries: tuple[_Entry, ...]
    notices: tuple[str, ...] = ()
    """Warnings that the caller must show to the user."""


@dataclass(frozen=True)
class ListFile(Generic[_Entry]):
    """A list on disk. Errors are raised as StetError with the file's name; a failed write changes nothing."""

    kind: ListKind[_Entry]
    path: Path
    named_by_user: bool = False
    """Whether the path came from the command line.

    If so, the file must exist. And as its folder may hold unrelated files with similar names, a file counts
    as a conflicted copy only if it has a sync service's known suffix.
    """

    def read(self, *, must_exist: bool = False) -> ListContents[_Entry]:
        """Returns the file's entries, plus those of any conflicted copy that a sync service left beside it.

        Callers must show the result's `notices` to the user.
        """
        kind = self.kind
        found = {
            kind.key(entry): entry
            for entry in self._read_entries(self.path, must_exist or self.named_by_user)
        }
        notices = []
        for copy in self.copies():
            for entry in self._read_entries(copy, must_exist=False):
                if kind.is_overridable(found.setdefault(kind.key(entry), entry)):
                    found[kind.key(entry)] = entry
            notices.append(
                f"“{copy.name}” looks like a conflicted copy of “{self.path.name}”, so its entries count too."
                " Merge the two in the list's dialog, or move the copy out of that folder."
            )
        return ListContents(tuple(found.values()), tuple(notices))

    def copies(self) -> list[Path]:
        """Returns the conflicted copies of this file that a sync service has left beside it."""
        return conflicted_copies(self.path, any_ending=not self.named_by_user)

    def stamp(self) -> tuple[object, ...]:
        """Returns a value that changes whenever the file or its conflicted copies do. It never raises."""
        stamps: list[object] = [self.path]
        with suppress(StetError):
            for path in (self.path, *self.copies()):
                with suppress(OSError):
                    status = path.stat()
                    stamps.append((path, status.st_mtime_ns, status.st_size, status.st_mode))
        return tuple(stamps)

    def text(self, if_missing: str = "") -> str:
        """Returns the text for the user to edit: without the heading, but with any invalid lines."""
        if not os.path.lexists(self.path):
            return if_missing
        text = self._read_text(self.path, must_exist=True)
        with errors_prefixed_with(self.path):
            self.kind.edited(text)  # Called only to raise if the list is too new or too long.
        return _remove_and_append_lines(
            re.sub(rf'\A"?# Stet {self.kind.name}, version \d.*', "", _remove_and_append_lines(text))
        )

    def save(self, text: str, base: str) -> None:
        """Saves `text`, which was edited from `base`, merging in what anyone else has saved since then."""
        with _write_lock:
            # A missing file is treated as unchanged, not as if someone had deleted every entry.
            on_disk = self.text(if_missing=base)
            with errors_prefixed_with(self.path):
                text = self.kind.merged(base, text, on_disk)
                self.kind.parse(text)
                text = self.kind.heading + _remove_and_append_lines(text)
                _check_size(len(text.encode(errors="replace")))
            save_text(self.path, text)

    def change(self, add: Sequence[_Entry] = (), remove: Iterable[_Entry] = ()) -> None:
        """Adds and removes entries, and saves the file. An added entry replaces any with the same key."""
        with _write_lock:
            base = self.text()
            self.save(self.kind.edited(base, add, remove), base)

    def merge_copies(self) -> None:
        """Merges the conflicted copies into the file and deletes them. The result of `read` is unchanged.

        The copies' comments are kept, and an entry that lost a conflict is kept as a comment.
        """
        with _write_lock:
            kind, base, copies = self.kind, self.text(), self.copies()
            winning = dict.fromkeys(self.read().entries)
            main_entries = dict.fromkeys(self._read_entries(self.path, must_exist=False))
            all_entries = main_entries | dict.fromkeys(
                it for copy in copies for it in self._read_entries(copy, must_exist=True)
            )
            overruled = [
                f"# Overruled in a merge: {kind.line_of(it)}" for it in all_entries if it not in winning
            ]
            text = kind.edited(base, [entry for entry in winning if entry not in main_entries])
            lines = (line for copy in copies for line in split_lines(ListFile(kind, copy).text()))
            comments = [line for line in dict.fromkeys(lines) if kind.is_comment(line) and line not in base]
            self.save(_remove_and_append_lines(text, added=[*comments, *overruled]), base)
            for copy in copies:
                try:
                    retry_while_locked(copy.unlink)
                except OSError as error:
                    raise StetError(f"{copy}: it is merged, but can't be deleted") from error

    def create(self) -> None:
        """Creates an empty list, unless the file exists already."""
        if not os.path.lexists(self.path):
            self.change()

    def _read_entries(self, path: Path, must_exist: bool) -> tuple[_Entry, ...]:
        text = self._read_text(path, must_exist)
        with errors_prefixed_with(path):
            return self.kind.parse(text)

    def _read_text(self, path: Path, must_exist: bool) -> str:
        try:
            with retry_while_locked(lambda: path.open("rb")) as file:
                data = file.read(SIZE_LIMIT + 1)
        except (FileNotFoundError, NotADirectoryError) as error:
            if must_exist or path.is_symlink():
                raise StetError(f"{path}: there is no such file") from error
            return ""
        except OSError as error:
            raise read_error(path, error) from error
        with errors_prefixed_with(path):
            _check_size(len(data))
            try:
                return decode_text(data, LIST_ENCODINGS)
            except UnreadableError as error:
                raise StetError("not a text file; save the list as plain text or CSV, in UTF-8") from error


def _check_size(size: int) -> None:
    if size > SIZE_LIMIT:
        raise StetError(f"a list can be {SIZE_LIMIT // 10**6} MB at most")


def _remove_and_append_lines(text: str, without: Iterable[int] = (), added: Iterable[str] = ()) -> str:
    """Returns `text` without the lines numbered in `without`, and with the `added` lines at its end."""
    gone = set(without)
    kept = "\n".join(line for number, line in enumerate(split_lines(text), 1) if number not in gone)
    return "".join(f"{line}\n" for line in (kept.strip("\n"), *added) if line)


def _strip_invisible_characters(line: str) -> str:
    """Removes invisible characters that pasting can bring along, which would keep a name from matching."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", line))


def _normalise_line(line: str) -> str:
    return " ".join(_strip_invisible_characters(line).split())


def conflicted_copies(path: Path, *, any_ending: bool = False) -> list[Path]:
    """Returns the files beside `path` whose names look like a sync service's conflicted copies of it.

    With `any_ending`, any suffix on the file's stem counts, since the suffix may be an arbitrary computer
    name. Use that only in Stet's own folders, which hold no unrelated files with similar names.
    """
    ending = r"[\W_].*" if any_ending else "|".join(_CONFLICTED_COPY_SUFFIXES)
    stem, suffix = (re.escape(unicodedata.normalize("NFC", part)) for part in (path.stem, path.suffix))
    pattern = re.compile(rf"(?i:{stem})(?:{ending})(?i:{suffix})")
    try:
        named = [
            it for it in path.parent.iterdir() if pattern.fullmatch(unicodedata.normalize("NFC", it.name))
        ]
        return sorted(it for it in named if it.is_file())
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise read_error(path.parent, error) from error
