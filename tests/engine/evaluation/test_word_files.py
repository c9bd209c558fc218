"""The marked errors, and a survey from its sheet to its tally."""

import json
from io import BytesIO

import docx
import pytest

from engine.errors import StetError
from engine.evaluation import survey
from engine.evaluation.comparison import compare_texts
from engine.evaluation.report import survey_files
from engine.evaluation.results import EngineResult, ReferenceResults
from engine.evaluation.stripping import StripOptions
from engine.evaluation.survey import count_votes
from engine.evaluation.word_files import marked_errors_docx
from engine.storage.atomic import save_files
from tests.engine.cli.terminal import refused_without_torch, stet


def test_each_wrong_mark_is_in_its_kinds_colour_with_the_right_one_beside_it():
    bare, expected = "well it rose 5% did it\n$9 is <a&b>", "Well, it rose 5%. Did it?\n$9 is <a&b>."
    comparison = compare_texts(bare, expected, "Well it, rose 5% did it.\n$9 is <a&b>.", StripOptions(True))
    document = docx.Document(BytesIO(marked_errors_docx(comparison, "talk")))
    speech = [paragraph for paragraph in document.paragraphs if paragraph.style.name == "Speech"]
    assert [paragraph.text for paragraph in speech] == [
        "Well[,] it{,} rose 5%[.] did it{.}[?]",
        "$9 is <a&b>.",
    ]
    styles = [run.style for run in speech[0].runs if run.style.font.bold]
    assert [style.name for style in styles] == ["Missed", "Extra", "Missed", "Swapped"]
    assert len({style.font.color.rgb for style in styles}) == 3
    legend = " ".join(paragraph.text for paragraph in document.paragraphs)
    assert all(entry in legend for entry in ("Missed (2)", "Extra (1)", "Swapped (1)"))


def contest():
    expected = " ".join(f"On day {day}, we walked to York and back again." for day in range(60))
    outputs = {"terse": expected.replace(",", ""), "twin": expected, "breathless": expected.replace(".", "")}
    bare = expected.lower().replace(",", "").replace(".", "")
    results = [
        EngineResult(name, [compare_texts(bare, expected, text, StripOptions())])
        for name, text in outputs.items()
    ]
    return ReferenceResults("walks", results)


@pytest.fixture
def drawn(tmp_path):
    save_files(tmp_path, survey_files(survey.choose_passages([contest()], 4, seed=0)))
    return next(tmp_path.glob("*.docx")), next(tmp_path.glob("*.key.json"))


def letters_of(key, candidate):
    passages = json.loads(key.read_text())["passages"]
    return [letter for item in passages for letter, names in item["versions"].items() if candidate in names]


def fill(sheet, name, answers):
    document = docx.Document(sheet)
    for table, answer in zip(document.tables, answers, strict=False):
        table.cell(0, 1).text = answer
    document.save(sheet.with_name(name))


def test_the_sheet_is_blind_shuffled_and_in_lower_case_and_the_key_is_true_to_it(drawn):
    sheet, key = drawn
    lines = [paragraph.text for paragraph in docx.Document(sheet).paragraphs]
    assert not any(name in " ".join(lines) for name in ("terse", "twin", "breathless", "reference"))
    assert [line for line in lines if line.startswith("Passage")] == [f"Passage {n}" for n in range(1, 5)]
    versions = [line.split("\t") for line in lines if "\t" in line]
    assert len(versions) == 4 * 3
    assert all(text == text.lower() and text.endswith("again") for _, text in versions)
    assert [letter for letter, text in versions if "," not in text] == letters_of(key, "terse")
    assert len(set(letters_of(key, "terse"))) > 1
    assert letters_of(key, "twin") == letters_of(key, "reference")


def test_votes_are_added_up_however_they_were_typed(drawn, tmp_path):
    sheet, key = drawn
    terse, breathless, twin = (letters_of(key, name) for name in ("terse", "breathless", "twin"))
    fill(sheet, "ann.docx", [terse[0], f" {terse[1].lower()}.", f"{terse[2]} and {breathless[2]}", ""])
    fill(sheet, "bo.docx", [f"Version {terse[0]}", twin[1], "-", f"{terse[3]},{breathless[3]}"])
    done = stet(tmp_path, "tally", key.name, "ann.docx", "bo.docx", "./ann.docx")
    assert [line.split() for line in done.stdout.decode().splitlines()[1:]] == [
        ["terse", "4.0", "67%"],
        ["breathless", "1.0", "17%"],
        ["reference", "0.5", "8%"],
        ["twin", "0.5", "8%"],
        "Sheets: 2. Passages answered: 6. Skipped: 2.".split(),
    ]


@pytest.mark.parametrize("answer", ["A > B", "A-C", "cab", "not A", "1", "?", "D"])
def test_an_answer_that_is_no_plain_vote_is_not_guessed_at(drawn, tmp_path, answer):
    fill(drawn[0], "ann.docx", ["AC", answer])
    with pytest.raises(StetError, match=r"ann.docx: passage 2: .* should be one or more of A, B, C"):
        count_votes(drawn[1], [tmp_path / "ann.docx"])


def test_a_sheet_of_dashes_has_no_answer(drawn, tmp_path):
    fill(drawn[0], "ann.docx", ["-", "—"])
    with pytest.raises(StetError, match="no answer box is filled in"):
        count_votes(drawn[1], [tmp_path / "ann.docx"])


def test_a_sheet_that_cannot_be_counted_is_named_with_the_cause(drawn, tmp_path):
    sheet, key = drawn
    fill(sheet, "odd.docx", ["A", "the second"])
    (tmp_path / "other.docx").write_bytes(survey.sheet_docx(survey.choose_passages([contest()], 4, seed=1)))
    for arguments, cause in [
        ((key.name, "odd.docx"), "odd.docx: passage 2: “the second” should be one or more of A, B, C"),
        ((key.name, "other.docx"), "other.docx: this is a sheet of survey"),
        ((key.name, sheet.name), "no answer box is filled in"),
        ((sheet.name, key.name), "give the key first"),
    ]:
        assert cause in refused_without_torch(tmp_path, "tally", *arguments)
