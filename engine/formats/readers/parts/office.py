"""Opens Word, Excel and OpenDocument files, which are zip archives of XML parts."""

import io
import posixpath
import zipfile
import zlib
from functools import cached_property
from xml.etree.ElementTree import Element

from engine.formats.readers.parts.xml_tree import local_name, parse_xml
from engine.storage.decoding import UnreadableError

SIGNATURE = b"PK\x03\x04"
UNPACKED_LIMIT = 100 * 2**20
"""The limit on the XML unpacked from one file, in bytes. Pictures are never unpacked, and don't count."""

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError, OverflowError)
_DAMAGED = "it is a Word, Excel, OpenDocument or zip file that is cut off or damaged"


def check_unpacked_size(size: int) -> None:
    if size > UNPACKED_LIMIT:
        raise UnreadableError(f"it unpacks to more than the limit of {UNPACKED_LIMIT // 2**20} MB")


class Archive:
    def __init__(self, data: bytes) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _DAMAGE as error:
            raise UnreadableError(_DAMAGED) from error
        self._unpacked = 0

    def part(self, name: str) -> Element | None:
        entry = self._zip.NameToInfo.get(name)
        if entry is None:
            return None
        self._unpacked += entry.file_size
        check_unpacked_size(self._unpacked)
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableError(_DAMAGED)
        try:
            with self._zip.open(entry) as part:
                # Read no more than the size that the archive declares, in case the part is really larger.
                xml = part.read(entry.file_size)
        except _DAMAGE as error:
            raise UnreadableError(_DAMAGED) from error
        return parse_xml(xml)


class OfficePackage(Archive):
    """An opened Word or Excel file."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self.main_name = next(
            iter(self._read_relationships("", "officeDocument").values()), "word/document.xml"
        )

    @cached_property
    def main(self) -> Element:
        """The root element of the document or workbook."""
        main = self.part(self.main_name)
        if main is None or local_name(main.tag) not in ("document", "workbook"):
            raise UnreadableError(
                "it is a zip file, but not of Word, Excel or OpenDocument; unpack it, or save it as .docx"
            )
        return main

    @property
    def is_workbook(self) -> bool:
        return local_name(self.main.tag) == "workbook"

    def related_part_names(self, kind: str) -> dict[str, str]:
        """Maps relationship ids to file names in the archive, for one kind of part, such as "styles"."""
        return self._read_relationships(self.main_name, kind)

    def first_related_part(self, kind: str) -> Element | None:
        return next(map(self.part, self.related_part_names(kind).values()), None)

    def _read_relationships(self, source: str, kind: str) -> dict[str, str]:
        folder, name = posixpath.split(source)
        links = self.part(posixpath.join(folder, "_rels", f"{name}.rels"))
        return {
            link.get("Id", ""): posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
            for link in ([] if links is None else links)
            if link.get("Type", "").endswith(f"/{kind}")
        }
