"""Names in a file's name or a template hold an export back, and what is usual there does not."""

import docx
import pytest

from engine.formats.options import ExportOptions
from engine.formats.projects.project import Project
from engine.names.gate import Gate, HeldBack
from engine.names.matching import Pseudonym
from engine.names.undecided import undecided_names_warning
from tests.engine.formats.examples import said

TALK = said("It rained.")


@pytest.mark.parametrize(
    "stem",
    [
        "talk.srt (changed)",
        "wave3 - siteC - int7",
        "Pilot - FG12",
        "GMT20250630-091500_Recording_1280x1024",
        "2025-06-30 09.15.00 Zoom Meeting",
        "30.06.2025 0915",
        "250630_0007",
        "audio1829304756",
        "New Recording 4",
        "IDI_08",
        "mpp",
    ],
)
def test_an_ordinary_file_name_has_no_names(stem):
    assert undecided_names_warning(TALK, (), ExportOptions(), stem) is None


@pytest.mark.parametrize("name", ["Kwame", "Rose", "Stone", "JO", "raj", "Xu", "07700900456"])
def test_a_name_among_dates_and_codes_is_still_found(name):
    assert f": {name}" in undecided_names_warning(
        TALK, (), ExportOptions(), f"wave2 - {name}_1 2025-06-30.txt"
    )


def test_the_initials_of_a_listed_name_are_no_abbreviation():
    assert "mpp" in undecided_names_warning(TALK, [Pseudonym("Mia Pia Park", "P1")], ExportOptions(), "mpp")


def template_with(path, header, footer):
    section = (document := docx.Document()).sections[0]
    section.header.paragraphs[0].text, section.footer.paragraphs[0].text = header, footer
    document.save(path)
    return path


def test_an_undecided_name_in_a_template_holds_an_export_back_until_it_is_decided(tmp_path):
    header = "Confidential Interview Transcript, Wave 2, 2025-06-30: {title}"
    options = ExportOptions(
        template=template_with(tmp_path / "t.docx", header, "With Ida Roth and Kwame Osei")
    )
    project, path, listed = Project(TALK, TALK), tmp_path / "out.docx", (Pseudonym("Ida Roth", "P1"),)
    with pytest.raises(HeldBack, match=r"1 possible name is undecided: Kwame Osei \(template\)"):
        Gate(listed, holds_undecided=True).export(project, path, options)
    assert "Kwame Osei" in Gate(listed).build_and_check(project, path, options).warning
    for pseudonym in ("P2", "Kwame Osei"):
        Gate((*listed, Pseudonym("Kwame Osei", pseudonym)), holds_undecided=True).export(
            project, path, options
        )
        assert docx.Document(path).sections[0].footer.paragraphs[0].text == f"With P1 and {pseudonym}"
