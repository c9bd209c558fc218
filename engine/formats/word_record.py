"""Embeds a record of the exported text in a Word file, so that a later merge can tell what was changed.

The record holds only what the file showed when it was written. It is encrypted with a key derived from the
project's original text, so that later recipients can't recover words that a reviewer has deleted. It is
stored in a custom XML part, which Word and LibreOffice keep when they save.
"""

import hashlib
import hmac
import secrets
import uuid
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Set
from io import BytesIO
from itertools import groupby
from typing import IO
from xml.etree.ElementTree import Element

import msgspec

from engine.formats.projects.project import Project
from engine.formats.readers.documents.word_review import ReviewedWordFile
from engine.formats.readers.parts.office import UNPACKED_LIMIT, OfficePackage
from engine.formats.readers.parts.xml_tree import attribute_value, local_name
from engine.transcript.features import Feature
from engine.transcript.merging.versions import Remark, Version, text_of, words_in
from engine.transcript.model import Heading

_NAMESPACE = "urn:stet:export:1"
_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PROPERTIES_TYPE = "application/vnd.openxmlformats-officedocument.customXmlProperties+xml"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_BYTES_PER_ELEMENT = 30_000


class ExportedTextRecord(msgspec.Struct, frozen=True):
    features: frozenset[Feature]
    pseudonyms: tuple[str, ...] = msgspec.field(name="stand_ins")
    turns: list[tuple[str | None, str]]
    """Each turn's speaker and text."""
    comments: list[tuple[str, str | None]]
    """Each comment's text and author."""
    headings: list[Heading]
    heading_places: list[int] = []
    """For each heading, the index of the word that follows it."""
    title: str = ""

    @classmethod
    def of(cls, version: Version, features: Set[Feature], pseudonyms: Iterable[str]) -> "ExportedTextRecord":
        turns = (list(words) for _, words in groupby(version.words, key=lambda word: word.turn))
        texts = [(words[0].speaker, text_of(words)) for words in turns]
        comments = sorted(((remark.text, remark.author) for remark in version.remarks), key=str)
        headings, places = [it for _, it in version.headings], [at for at, _ in version.headings]
        return cls(frozenset(features), tuple(pseudonyms), texts, comments, headings, places, version.title)

    @property
    def version(self) -> Version:
        words = [word for at, (name, text) in enumerate(self.turns) for word in words_in(text, name, at)]
        remarks = [Remark(range(0), text, author) for text, author in self.comments]
        return Version(
            words, remarks, list(zip(self.heading_places, self.headings, strict=False)), self.title
        )


def with_record(data: bytes, project: Project, features: Set[Feature], pseudonyms: Iterable[str]) -> bytes:
    """Returns the Word file with the record embedded, or unchanged if the project has no encryption key."""
    if (key := _encryption_key(project)) is None:
        return data
    record = ExportedTextRecord.of(_parse_export_incrementally(data), features, pseudonyms)
    salt = secrets.token_bytes(16)
    sealed = _apply_stream_cipher(zlib.compress(msgspec.json.encode(record)), key, salt)
    pieces = (sealed[at : at + _BYTES_PER_ELEMENT] for at in range(0, len(sealed), _BYTES_PER_ELEMENT))
    content = "".join(f'<data hex="{piece.hex()}"/>' for piece in pieces)
    signature = hmac.digest(key, salt + sealed, "sha256").hex()
    return _add_custom_xml_part(
        data, f'<export xmlns="{_NAMESPACE}" salt="{salt.hex()}" hmac="{signature}">{content}</export>'
    )


def _parse_export_incrementally(data: bytes) -> Version:
    """Parses a Word export one paragraph or row at a time, as a whole tree needs 15 times the XML's size."""
    from lxml import etree

    def paragraphs_and_rows(part: IO[bytes]) -> Iterator[Element]:
        for _, element in etree.iterparse(part, tag=("{*}p", "{*}tr")):
            if local_name(element.getparent().tag) != "tc":
                yield element
                element.clear()

    package = OfficePackage(data)
    with zipfile.ZipFile(BytesIO(data)) as archive, archive.open(package.main_name) as part:
        return ReviewedWordFile(package, body=paragraphs_and_rows(part)).version


def has_record(package: OfficePackage) -> bool:
    return _read_encrypted_record(package) is not None


def read_record(package: OfficePackage, project: Project) -> ExportedTextRecord | None:
    """Decrypts the file's record. Returns None if it has none, or if another project wrote it."""
    key, found = _encryption_key(project), _read_encrypted_record(package)
    if key is None or found is None:
        return None
    salt, signature, sealed = found
    if hmac.digest(key, salt + sealed, "sha256") != signature:
        return None
    try:
        content = zlib.decompressobj().decompress(_apply_stream_cipher(sealed, key, salt), UNPACKED_LIMIT)
        return msgspec.json.decode(content, type=ExportedTextRecord)
    except (zlib.error, msgspec.DecodeError):
        return None


def _read_encrypted_record(package: OfficePackage) -> tuple[bytes, bytes, bytes] | None:
    """Returns the salt, signature and encrypted content of the file's record, or None."""
    for part in map(package.part, package.related_part_names("customXml").values()):
        if part is not None and part.tag == f"{{{_NAMESPACE}}}export":
            fields = (
                attribute_value(part, "salt"),
                attribute_value(part, "hmac"),
                "".join(attribute_value(it, "hex") for it in part),
            )
            try:
                salt, signature, sealed = map(bytes.fromhex, fields)
            except ValueError:
                return None
            return salt, signature, sealed
    return None


def _encryption_key(project: Project) -> bytes | None:
    """Derives a key from the project's original text or else its recording, neither of which ever changes.

    Returns None if the project has neither.
    """
    opened = "\n".join(turn.text for turn in project.source.turns).strip()
    secret = opened or (project.asr_result and str(project.asr_result.recording))
    return hashlib.sha256(secret.encode(errors="replace")).digest() if secret else None


def _apply_stream_cipher(data: bytes, key: bytes, salt: bytes) -> bytes:
    """Encrypts or decrypts, with SHAKE-256 as the key stream."""
    stream = hashlib.shake_256(key + salt).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))


def _add_custom_xml_part(data: bytes, xml: str) -> bytes:
    """Adds a custom XML part to a Word file. The name "item1" is free, as exports drop a template's parts."""
    link = f'<Relationship Id="stetExport" Type="{_LINKS}/customXml" Target="../customXml/item1.xml"/>'
    kind = f'<Override PartName="/customXml/itemProps1.xml" ContentType="{_PROPERTIES_TYPE}"/>'
    parts = {
        "customXml/item1.xml": xml,
        "customXml/itemProps1.xml": f'<ds:datastoreItem ds:itemID="{{{str(uuid.uuid4()).upper()}}}"'
        ' xmlns:ds="http://schemas.openxmlformats.org/officeDocument/2006/customXml"/>',
        "customXml/_rels/item1.xml.rels": '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/'
        f'relationships"><Relationship Id="rId1" Type="{_LINKS}/customXmlProps" Target="itemProps1.xml"/>'
        "</Relationships>",
    }
    result = BytesIO()
    with zipfile.ZipFile(BytesIO(data)) as old, zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            content = old.read(name)
            if name == "[Content_Types].xml":
                content = content.replace(b"</Types>", f"{kind}</Types>".encode())
            elif name.startswith("word/_rels/document"):
                content = content.replace(b"</Relationships>", f"{link}</Relationships>".encode())
            new.writestr(name, content)
        for name, text in parts.items():
            new.writestr(name, _DECLARATION + text)
    return result.getvalue()
