import zipfile
from io import BytesIO

import docx
import pytest
from docx.enum.section import WD_ORIENTATION, WD_SECTION
from docx.enum.style import WD_STYLE_TYPE
from docx.shared import Inches, Mm

from engine.errors import StetError
from engine.formats.options import Details, ExportOptions, Layout, Paper
from engine.formats.writing import to_bytes
from engine.names.lists import PSEUDONYMS
from tests.engine.formats.examples import INTERVIEW, everything_in, export_bytes, write
from tests.engine.formats.readers.opened import opened, turns


def word_file(**options):
    return export_bytes(INTERVIEW, ".docx", **options)


def document(**options):
    return docx.Document(BytesIO(word_file(**options)))


def saved(template, folder):
    template.save(folder / "client.docx")
    return folder / "client.docx"


@pytest.fixture
def client():
    """A client's file, with an old interview still in it."""
    template = docx.Document()
    template.styles["Normal"].font.name = "Georgia"
    template.styles.add_style("speaker", WD_STYLE_TYPE.PARAGRAPH).font.all_caps = True
    template.core_properties.subject = template.core_properties.author = "Secret"
    template.add_comment(template.add_paragraph("Secret talk").runs, "Secret note")
    header = template.sections[0].header.paragraphs[0]
    for part in ("Harbour Study: {ti", "tle}, {Date}"):
        header.add_run(part)
    template.sections[0].footer.paragraphs[0].text = "Confidential"
    return template


def test_a_template_gives_its_styles_page_header_and_footer_and_none_of_its_text(client, tmp_path):
    client.add_section(WD_SECTION.NEW_PAGE).left_margin = Inches(2)
    data = word_file(template=saved(client, tmp_path), details=Details("3 May"))
    result = docx.Document(BytesIO(data))
    (section,) = result.sections
    assert section.header.paragraphs[0].text == "Harbour Study: Moving house, 3 May"
    assert section.footer.paragraphs[0].text == "Confidential"
    assert (section.page_width, section.left_margin) == (Inches(8.5), Inches(2))
    name, speech = result.paragraphs[3:5]
    assert name.style.font.all_caps and speech.style.base_style.font.name == "Georgia"
    assert "secret" not in str(everything_in(data)).lower()
    assert turns(opened(data)) == turns(opened(word_file()))


def test_styles_are_found_by_name_where_word_has_translated_their_ids(client, tmp_path):
    client.styles["Title"].style_id = "Titel"
    client.styles.add_style("Speech", WD_STYLE_TYPE.CHARACTER)
    result = document(template=saved(client, tmp_path))
    assert [item.style.name for item in result.paragraphs[:3]] == ["Title", "speaker", "Speech"]
    ids = [style.style_id for style in result.styles]
    assert len(ids) == len(set(ids))


def test_a_dotx_is_a_template_too(client, tmp_path):
    with zipfile.ZipFile(saved(client, tmp_path)) as old, zipfile.ZipFile(tmp_path / "t.dotx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"document.main+xml", b"template.main+xml"))
    assert document(template=tmp_path / "t.dotx").sections[0].footer.paragraphs[0].text == "Confidential"


def test_an_earlier_export_as_the_template_does_not_pass_its_title_on(tmp_path):
    data = word_file(template=saved(document(title="Olga Brandt"), tmp_path))
    assert "olga" not in str(everything_in(data)).lower()
    assert docx.Document(BytesIO(data)).sections[0].footer.paragraphs[0].text.startswith("Moving house\tPage")


@pytest.mark.parametrize(
    "content", [None, b"", b"plain words", to_bytes(INTERVIEW, ".xlsx"), word_file()[:900]], ids=range(5)
)
def test_a_file_that_is_no_template_is_named_and_nothing_is_written(content, tmp_path):
    if content is not None:
        (tmp_path / "client.docx").write_bytes(content)
    with pytest.raises(StetError, match=r"client\.docx: (is no Word template|can't be read)"):
        write(INTERVIEW, tmp_path / "out.docx", ExportOptions(template=tmp_path / "client.docx"))
    assert not (tmp_path / "out.docx").exists()


def test_the_template_is_never_overwritten(client, tmp_path):
    path = saved(client, tmp_path)
    with pytest.raises(StetError, match="never overwrites"):
        write(INTERVIEW, path, ExportOptions(template=path))


@pytest.mark.parametrize(("paper", "width"), [(None, Mm(210)), (Paper.LETTER, Inches(8.5))])
def test_the_table_fills_the_paper(paper, width):
    result = document(paper=paper, layout=Layout.TABLE)
    assert result.sections[0].page_width == pytest.approx(width, abs=Mm(0.1))
    assert sum(item.width for item in result.tables[0].columns) == pytest.approx(width - Mm(50), abs=Mm(0.1))


def test_paper_that_is_asked_for_outranks_the_templates_and_keeps_its_direction(client, tmp_path):
    client.sections[0].orientation = WD_ORIENTATION.LANDSCAPE
    section = document(template=saved(client, tmp_path), paper=Paper.A4).sections[0]
    assert (round(section.page_width.mm), round(section.page_height.mm)) == (297, 210)


def test_lines_are_numbered_through_the_file_from_below_the_title():
    result = document(line_numbers=True, details=Details())
    section = result.sections[0]._sectPr
    assert section.xpath("w:pgMar/following-sibling::*[1][self::w:lnNumType]/@w:restart") == ["continuous"]
    unnumbered = [item.style.name for item in result.paragraphs if item._p.xpath(".//w:suppressLineNumbers")]
    assert unnumbered == ["Title", "Details"]
    assert not document().sections[0]._sectPr.xpath("w:lnNumType")


@pytest.mark.parametrize("layout", Layout)
def test_the_details_list_the_speakers_have_pseudonyms_and_are_not_read_back_as_speech(layout):
    names = PSEUDONYMS.parse("Ines Varga = P1\nLeeds = a city")
    data = word_file(details=Details("3 May", "Leeds <centre>"), pseudonyms=names, layout=layout)
    block = [item.text for item in docx.Document(BytesIO(data)).paragraphs[1:4]]
    assert block == ["Date:\t3 May", "Place:\ta city <centre>", "Participants:\tP1, Tom"]
    assert turns(opened(data)) == turns(opened(word_file(pseudonyms=names)))
