"""Reads a file within the size limit, and decodes its bytes as text."""

import os
import re
from contextlib import suppress
from pathlib import Path

from engine.errors import StetError

SIZE_LIMIT = 256 * 2**20
"""The largest file that Stet reads, in bytes."""

TERMINAL_CODE = r"\x1b\[[\d;?]{0,40}[A-Za-z]"
"""A pattern for ANSI escape codes, with which terminal programs set a colour or clear a line."""

_NON_TEXT_SIGNATURES = (
    (rb"%PDF-", "it is a PDF; copy its text, or save it as .docx or plain text"),
    (rb"\{\\rtf", "it is an RTF file; save it as .docx or plain text"),
    (
        rb"\xd0\xcf\x11\xe0",
        "it is an old .doc or .xls, or has a password; save it as .docx or .xlsx with none",
    ),
    (rb"ooBinaryFile", "it is one of Praat's binary files; in Praat, choose Save as text file"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", "it is a picture, not a transcript"),
    (rb"\x1f\x8b|\xfd7zXZ|7z\xbc\xaf", "it is compressed; unpack it first"),
    (
        rb"RIFF....(WAVE|AVI )|ID3[\2-\4]|fLaC[\0\x80]|OggS\0|\0...ftyp|\x1aE\xdf\xa3|\xff[\xfb\xf3\xf2]",
        "it is a recording, not a transcript",
    ),
)
"""Patterns for the first bytes of files that are not plain text, each with the error message to show."""
LIST_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
"""The encodings tried for the user's word lists.

A list is too short to tell code pages apart, so with more candidates "Hélène" could be read as "Hélčne".
"""
# The encodings tried for transcripts. With more candidates, short English text gets the wrong accents.
_ENCODINGS = (*LIST_ENCODINGS, "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "gb18030")


class UnreadableError(StetError):
    """A file can't be read. The message gives the reason, and the caller prefixes the file's name."""


def check_size(size: int) -> None:
    if size > SIZE_LIMIT:
        raise UnreadableError(f"it is larger than the limit of {SIZE_LIMIT // 2**20} MB")


def read_file_bytes(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size)
        chunks: list[bytes] = []
        with path.open("rb") as file:
            while chunk := file.read(2**20):
                # Check again while reading, because a pipe or a device reports no size.
                check_size(len(chunks) * 2**20 + len(chunk))
                chunks.append(chunk)
    except FileNotFoundError:
        raise UnreadableError("there is no such file") from None
    except OSError as error:
        # Windows says "permission denied" of a folder.
        cause = "it is a folder" if os.path.isdir(path) else error.strerror or error  # noqa: PTH112
        raise UnreadableError(str(cause).lower()) from error
    return b"".join(chunks)


def peek_first_bytes(path: Path) -> bytes:
    """Returns a file's first 4 KB, or b"" if it is unreadable or is a pipe, which can be read only once."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(4096)
    return b""


def decode_text(data: bytes, encodings: tuple[str, ...] = _ENCODINGS) -> str:
    from chardet import detect

    for signature, cause in _NON_TEXT_SIGNATURES:
        if re.match(signature, data, re.DOTALL):
            raise UnreadableError(cause)
    # Blank out CHAT's time markers and ANSI escape codes, or chardet would take the file for binary data.
    sample = data.replace(b"\x15", b" ") if data.lstrip().startswith((b"@", b"*")) else data
    sample = re.sub(TERMINAL_CODE.encode(), b" ", sample)
    found = detect(sample, max_bytes=SIZE_LIMIT, include_encodings=encodings, no_match_encoding="utf-8")
    if found["encoding"] is None:
        raise UnreadableError("it is binary, not text")
    try:
        return data.decode(found["encoding"])
    except UnicodeDecodeError as error:
        raise UnreadableError(
            f"it is cut off, damaged or in an unknown encoding at byte {error.start:,}"
        ) from error


def split_lines(text: str) -> list[str]:
    """Splits text at any kind of line ending. Byte order marks, as left by joining files, are removed."""
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    return [line.lstrip("\ufeff") for line in text.split("\n")]
