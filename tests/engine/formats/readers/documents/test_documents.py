import io
import socket
import textwrap
from html import escape

import pytest
from pypdf import PdfWriter

from benchmarks.reading_files import opendocument_file, pdf_file, word_file
from engine.formats.readers.documents import pdf
from tests.engine.formats.readers.opened import cues, notice, opened, refusal, spans, turns

SPEECH = (
    "The harbour master said the tide would turn before noon so we loaded the crates and waited on the quay "
    "until Pete came down from the office with a flask and a long list of things that we had forgotten."
)


def each(template, lines):
    return "".join(template.format(escape(line)) for line in lines)


MAKERS = {
    "Word": lambda lines: word_file(each('<w:p><w:r><w:t xml:space="preserve">{}</w:t></w:r></w:p>', lines)),
    "RTF": lambda lines: ("{\\rtf1\\ansi " + "".join(f"{x}\\par\n" for x in lines) + "}").encode("cp1252"),
    "OpenDocument": lambda lines: opendocument_file(each("<text:p>{}</text:p>", lines)),
    "HTML": lambda lines: each("<p>{}</p>", lines),
    "PDF": lambda lines: pdf_file([lines]),
}


@pytest.mark.parametrize("kind", MAKERS)
@pytest.mark.parametrize(
    "script",
    [
        "Harbour interview|[0:03] Zoë: So we sailed.|[1:09] Pete: At dawn?",
        "I: Where to? #00:00:04-2#|B: The quay. #00:00:07-9#",
        "Q – Where to?|A – The quay.|Q – Why?|A – The tide.",
        "Zoë Berg|0:03|So we sailed.|Pete Moe|1:09|At dawn?",
    ],
)
def test_a_layout_reads_the_same_in_every_kind_of_document(kind, script):
    transcript = opened(MAKERS[kind](script.split("|")))
    assert transcript == opened(script.replace("|", "\n\n"))
    assert len({turn.speaker for turn in transcript.turns} - {None}) == 2


def test_rtf_keeps_its_letters_and_loses_its_furniture():
    source = (
        rb"{\rtf1\ansi\ansicpg1250{\fonttbl{\f0 Arial;}}{\header Secret\par}"
        rb"Ola: \'a3\'f3d\'9f \u-10179?\u-8576? \{x\} C:\\line{\deleted gone}\line "
        rb'{\field{\*\fldinst{HYPERLINK "https://example.org"}}{\fldrslt{\ul Here}}}.\par Pete: '
    ) + "Żaden.}".encode("cp1250")
    assert turns(opened(source)) == [("Ola", None, "Łódź 🚀 {x} C:\\line\nHere."), ("Pete", None, "Żaden.")]
    assert "page headers" in notice(source)


ROWS = [("Aika", "Kuka", "Puhe"), ("0:04", "Ola", "We | start."), ("1:00", "Pete", "Good.")]
TABLES = {
    "RTF": "{\\rtf1 " + "".join("\\trowd\\cellx9 " + each("{}\\cell ", r) + "\\row\n" for r in ROWS) + "}",
    "HTML": "<table>" + "".join(f"<tr>{each('<td>{}', row)}" for row in ROWS),
    "OpenDocument": opendocument_file(
        "<table:table>"
        + "".join(
            "<table:table-row>"
            + each("<table:table-cell><text:p>{}</text:p></table:table-cell>", row)
            + '<table:table-cell table:number-columns-repeated="999999999"/></table:table-row>'
            for row in ROWS
        )
        + "</table:table>"
    ),
    "PDF": pdf_file([[f"{a:<12}{b:<14}{c}" for a, b, c in ROWS]]),
}


@pytest.mark.parametrize("kind", TABLES)
def test_a_table_gives_a_turn_a_row_in_every_kind_of_document(kind):
    assert turns(opened(TABLES[kind])) == [("Ola", 4, "We | start."), ("Pete", 60, "Good.")]


def test_opendocument_reads_with_changes_accepted_and_without_notes():
    document = opendocument_file(
        "<text:tracked-changes><text:p>walked</text:p></text:tracked-changes>"
        '<text:p>we<text:s text:c="2"/><text:span>rowed</text:span><text:note><text:p>Or sailed.</text:p>'
        "</text:note><text:tab/>home<text:line-break/>Then rest.</text:p>"
    )
    assert turns(opened(document)) == [(None, None, "we  rowed\thome\nThen rest.")]
    assert "footnotes" in notice(document)


def test_a_web_page_gives_its_article_and_fetches_nothing(monkeypatch):
    monkeypatch.delattr(socket, "socket")
    page = """<!DOCTYPE html><html><head><title>Site</title><link rel=stylesheet href="a.css"></head>
    <nav><a href="/">Home</a></nav><div>Subscribe</div><script>var said = "Ola: no";</script>
    <article><h1>Harbour days</h1><p><b>Ola</b> <a href="#t=4">(0:04)</a>: Salt &amp;
      rope<br>And oars.<img src="a.png"><p><b>Pete</b> <a href="#t=9">(0:09)</a>: <i>Fine</i>.</article>"""
    transcript = opened(page)
    assert transcript.title == "Harbour days"
    assert turns(transcript) == [("Ola", 4, "Salt & rope\nAnd oars."), ("Pete", 9, "Fine.")]
    assert "menus" in notice(page)


def test_noscribe_gives_its_segments_times_and_overlaps():
    page = """<html><body><p><b>Hafen</b></p><p><span>Transkribiert mit noScribe Vers. 0.6<br>
    Audiodatei: C:/hafen.mp3<br>(Sprache: de | Sprechererkennung: auto)</span></p><p></p>
    <p><a name="ts_1000_2500_S00">S00 <span>[00:00:01]</span>: Wohin geht es</a>
    <a name="ts_2500_3000_//S01"> //S01: Ja.</a><a name="ts_3000_4000_S00">// heute?</a></p>
    <p><a name="ts_5000_6000_S01">S01 <span>[00:00:05]</span>: Zum Kai.</a>
    <a name="ts_6000_7000_S01"> Wie immer.</a></p>"""
    transcript = opened(page)
    assert transcript.title == "Hafen"
    assert spans(transcript) == [
        ("S00", 1, 2.5, "Wohin geht es"),
        ("S01", 2.5, 3, "Ja."),
        ("S00", 3, 4, "heute?"),
        ("S01", 5, 7, "Zum Kai. Wie immer."),
    ]
    assert cues(transcript)[-1] == ("Wie immer.", 6, 7)


@pytest.mark.parametrize("spacing", [1, 2])
@pytest.mark.parametrize("every", [1, 5])
def test_a_pdf_loses_its_page_furniture_and_line_numbers(spacing, every):
    said = [(name, text) for name in ("Ola", "Pete") for text in (SPEECH, "Yes.")] * 5
    lines = [line for name, text in said for line in textwrap.wrap(f"{name}: {text}", 60)]
    numbered = [f"{at if at % every == 0 else '':>3}  {line}" for at, line in enumerate(lines, 1)]
    pages = []
    for number, first in enumerate(range(0, len(lines), 17), 1):
        body = [row for line in numbered[first : first + 17] for row in (line, "")[:spacing]]
        pages.append(["Harbour Oral History", "", *body, "", f"Not for quotation. Page {number}"])
    assert turns(opened(pdf_file(pages))) == [(name, None, text) for name, text in said]
    assert "the page headers and footers; the line numbers" in notice(pdf_file(pages))


def test_a_pdf_without_text_says_what_to_do():
    assert "text recognition" in refusal(pdf_file([[], []]))
    assert "page “2”" in notice(pdf_file([["We rowed."], []]))


@pytest.mark.parametrize("password", ["", "oars"])
def test_a_locked_pdf_opens_only_if_anyone_may_read_it(password):
    writer, content = PdfWriter(io.BytesIO(pdf_file([["We rowed."]]))), io.BytesIO()
    writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(content)
    if password:
        assert "password" in refusal(content.getvalue())
    else:
        assert turns(opened(content.getvalue())) == [(None, None, "We rowed.")]


def test_a_pdf_past_a_limit_is_refused(monkeypatch):
    monkeypatch.setattr(pdf, "PAGE_LIMIT", 2)
    assert "limit of 2 pages" in refusal(pdf_file([["a"]] * 3))
    monkeypatch.setattr("engine.formats.readers.parts.office.UNPACKED_LIMIT", 100)
    assert "unpacks to more" in refusal(pdf_file([["row " * 50]]))


@pytest.mark.parametrize(
    ("marked", "named"),
    [
        (r"\deleted n\'e9ver \deleted0 ", "deleted"),
        (r"\deleted1 never\par {\b at all}\plain ", "deleted"),
        (r"{\deleted never {\deleted0 }\u8212?}", "deleted"),
        (r"\v never \v0 ", "hidden"),
    ],
)
def test_deleted_and_hidden_text_in_rtf_ends_where_it_is_switched_off(marked, named):
    source = rf"{{\rtf1 Ola: We {marked}rowed.\par Pete: Far?\par}}"
    assert turns(opened(source)) == [("Ola", None, "We rowed."), ("Pete", None, "Far?")]
    assert f"the {named} text" in notice(source)
