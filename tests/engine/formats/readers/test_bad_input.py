import io
import random
import zipfile

import pytest
from xlsxwriter import Workbook

from benchmarks.reading_files import word_file
from engine.errors import StetError
from engine.formats.readers.parts.office import UNPACKED_LIMIT
from engine.formats.reading import read
from engine.storage.decoding import SIZE_LIMIT
from tests.engine.formats.readers.opened import refusal

MEETING = '<nite:root xmlns:nite="http://nite.sourceforge.net/">{}</nite:root>'


def zipped(name, *chunks):
    content = io.BytesIO()
    package = zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with package, package.open(name, "w") as part:
        part.writelines(chunks)
    return content.getvalue()


CAUSES = {
    "nothing": (b"", "empty"),
    "blank lines": (" \n\r\n", "empty"),
    "noise": (random.Random(1).randbytes(4000), "binary"),
    "zeros": (bytes(4000), "binary"),
    "PDF": (b"%PDF-1.7\n", "PDF"),
    "half of RTF": (rb"{\rtf1 {\b hello}", "cut off"),
    "deep RTF": (rb"{\rtf1 " + b"{" * 300 + b"}" * 301, "nested deeper"),
    "old Word": (b"\xd0\xcf\x11\xe0\xa1\xb1", "save it as .docx"),
    "recording": (b"RIFF\x24\0\0\0WAVEfmt ", "recording"),
    "deep HTML": ("<html>" + "<div>" * 300 + "hello", "nested deeper"),
    "endless HTML text": (f"<p>{'row ' * 3_000_000}</p>", "limit of 10 MB"),
    "half a TextGrid": (
        'File type = "ooTextFile"\nObject class = "TextGrid"\n0\n9\n<exists>\n1\n',
        "cut off",
    ),
    "binary TextGrid": (b"ooBinaryFile\x08TextGrid", "Save as text file"),
    "half of ASS": ("[Script Info]\n[Events]\nDialogue: 0,0:00:01.00,0:0", "line 3"),
    "other zip": (zipped("notes.txt", b"hello"), "unpack it"),
    "half a Word file": (word_file("<w:p/>")[:300], "cut off"),
    "blank Word file": (word_file("<w:p/>"), "no speech"),
    "other JSON": ('{"name": "boat", "crew": 4}', "not a transcript"),
    "half of JSON": ('{"segments": [\n{"start": 0, "text": "we', "cut off or damaged at line 2"),
    "wrong type": ('{"monologues": [{"elements": 7}]}', '"elements" should be a list'),
    "newer JSON": ('{"version": 99, "turns": []}', "update Stet"),
    "deep JSON": ('{"a":' * 100_000, "nested deeper"),
    "deep lists": ("[" * 100_000, "nested deeper"),
    "other XML": ('<?xml version="1.0"?><boat/>', "not a transcript"),
    "deep XML": (MEETING.format("<a>" * 300 + "</a>" * 300), "nested deeper"),
    "endless XML text": (word_file(f"<w:t>{'röw ' * 3_000_000}</w:t>"), "limit of 10 MB"),
    "deep Word": (word_file("<w:sdt>" * 300 + "</w:sdt>" * 300), "nested deeper"),
}


@pytest.mark.parametrize("kind", CAUSES)
def test_a_file_that_cant_be_read_gets_one_line_with_the_cause(kind):
    content, cause = CAUSES[kind]
    assert cause in refusal(content)


def test_xml_expands_no_entities(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    growing = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
    for declared in (
        '<!ENTITY e9 "ha">',
        growing,
        f'<!ENTITY e9 SYSTEM "{(tmp_path / "private.txt").as_uri()}">',
    ):
        xml = f'<?xml version="1.0"?><!DOCTYPE r [{declared}]>' + MEETING.format("<w>&e9;</w>")
        assert "entities" in refusal(xml)
        assert "entities" in refusal(zipped("word/document.xml", xml.encode()))


def test_a_word_file_that_unpacks_past_the_limit_is_refused():
    megabytes = [bytes(2**20)] * (UNPACKED_LIMIT // 2**20 + 1)
    assert "limit of 100 MB" in refusal(zipped("word/document.xml", *megabytes))


def test_a_small_workbook_whose_cells_repeat_a_text_past_the_limit_is_refused():
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        book.add_worksheet().write_column(0, 0, ["Speech", *["row on " * 4500] * 3500])
    assert "limit of 100 MB" in refusal(content.getvalue())


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(SIZE_LIMIT + 1)
    with pytest.raises(StetError, match=r"huge\.txt: it is larger than the limit of 256 MB"):
        read(tmp_path / "huge.txt")


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(StetError, match=r"gone\.txt: there is no such file"):
        read(tmp_path / "gone.txt")
    with pytest.raises(StetError, match="it is a folder"):
        read(tmp_path)
