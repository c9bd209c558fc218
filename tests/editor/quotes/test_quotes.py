import docx
import openpyxl
import pytest
from PySide6.QtWidgets import QApplication

from editor.quotes.form import CITATION_TEMPLATE
from engine.formats.options import ExportOptions
from engine.formats.writers.quotes import DEFAULT_FORM, Quote, commented_quotes, format_citation
from engine.storage.settings import Setting
from engine.transcript.blocks import make_turn
from engine.transcript.features import ALL_FEATURES
from engine.transcript.model import Transcript
from tests.editor.files.desk import call_in, error_shown, in_turn


def copied(user, key="Ctrl+Shift+C"):
    user.press(key)
    return QApplication.clipboard().text()


def set_form(user, text=None, pseudonyms=False):
    def fill(dialog):
        dialog.text.setPlainText(text or DEFAULT_FORM)
        dialog.pseudonyms.setChecked(pseudonyms)
        dialog.confirm.click()

    user.on_dialog(fill)
    user.window.commands["quote.form"].trigger()


def list_names(user, text):
    user.window.settings.folder.mkdir(parents=True, exist_ok=True)
    (user.window.settings.folder / "pseudonyms.txt").write_text(text)


def comment_on(user, words, note):
    user.select(words)
    user.reply(note)
    user.press("Ctrl+M")


@pytest.fixture
def call(user, tmp_path):
    user.window.files.open_paths([call_in(tmp_path, "Ines.vtt")])


def test_a_quote_has_its_speaker_file_and_the_time_of_its_first_word(user, call):
    user.select(" with Ines")
    assert copied(user) == "“with Ines” (Tom, Ines.vtt, 0:05)"
    user.press("Ctrl+A")
    assert copied(user).split("\n\n") == [
        "“where did you go” (Ines Varga, Ines.vtt, 0:01)",
        "“to leeds with Ines” (Tom, Ines.vtt, 0:04)",
    ]


def test_the_form_is_the_users_and_lasts(user, call, new_window):
    set_form(user, "{speaker} [{time}–{end}]:\n{words}")
    user.select("to leeds with Ines")
    assert copied(user) == "Tom [0:04–0:06]:\nto leeds with Ines"
    assert new_window().settings[CITATION_TEMPLATE].endswith("{words}")


def test_a_form_with_an_unknown_field_is_not_saved(user, call):
    def fill(dialog):
        dialog.text.setPlainText("{words} {who}")
        dialog.confirm.click()
        assert "no {who}" in dialog.fault.text()
        dialog.reject()

    user.on_dialog(fill)
    user.window.commands["quote.form"].trigger()
    assert CITATION_TEMPLATE not in user.window.settings


def test_with_pseudonyms_not_even_part_of_a_name_is_copied(user, call):
    list_names(user, "Ines Varga = P1\nInes = P1\nTom = P2")
    set_form(user, pseudonyms=True)
    user.select("with In")
    assert copied(user) == "“with P1” (P2, P1, 0:05)"


def test_nothing_is_copied_if_the_list_of_pseudonyms_is_faulty(user, call):
    list_names(user, "Ines = P1")
    set_form(user, pseudonyms=True)
    list_names(user, "Ines")
    QApplication.clipboard().setText("before")
    user.select("with Ines")
    assert copied(user) == "before" and "Nothing was copied" in error_shown(user.window)


@pytest.mark.parametrize(
    ("form", "wanted"),
    [
        (DEFAULT_FORM, "“a {file} ()”"),
        ("{speaker}: {words} [{time}-{end}]", "a {file} ()"),
        ("{words} — {speaker}, {title} at {time}", "a {file} () — Talk"),
        ("{words} (Study 2, {speaker})", "a {file} () (Study 2)"),
    ],
)
def test_what_is_unknown_leaves_no_trace_and_the_words_stay_as_they_are(form, wanted):
    assert format_citation(Quote("a {file} ()", "", None, None, ""), form, "", "Talk") == wanted


def test_what_is_copied_is_what_would_be_exported(user):
    user.open("so {um >}it rained{>.} {w>W^}e left")
    user.press("Ctrl+A")
    assert copied(user, "Ctrl+C") == "so it rained. We left"
    assert copied(user) == "“so it rained. We left”"
    user.select("m it")
    assert copied(user, "Ctrl+C") == "it"
    user.press("Ctrl+D")
    user.window.original.page.selectAll()
    assert user.window.original.page.selected_text == "so um it rained we left"


@pytest.mark.parametrize("extension", [".docx", ".xlsx"])
def test_comments_show_their_times_and_export_as_a_table(user, call, tmp_path, extension):
    comment_on(user, "with Ines", "=Company")
    user.press("Alt+Shift+C")
    assert user.window.comments_panel.list.item(0).text() == "=Company\n0:05  Tom  “with Ines”"

    def export(dialog):
        assert dialog.form.format.count() == 2
        dialog.form.format.setCurrentIndex(dialog.form.format.findData(extension))
        dialog.confirm.click()

    in_turn(user, export)
    user.window.commands["quote.table"].trigger()
    path = tmp_path / f"Ines quotes{extension}"
    if extension == ".docx":
        row = [cell.text for cell in docx.Document(path).tables[0].rows[1].cells]
        assert row == ["0:05", "Tom", "with Ines", "=Company"]
    else:
        begins, _, *cells = openpyxl.load_workbook(path).active[2]
        assert [begins.value.seconds, *(cell.value for cell in cells)] == [
            5,
            "Tom",
            "with Ines",
            "=Company",
            "Ines",
        ]
        assert cells[2].data_type == "s"
    assert user.window.session.work.has_changes_to_lose
    assert Setting("export.format", "") not in user.window.settings


def test_a_comment_holds_a_passage_that_runs_into_the_next_block_through_later_typing(user, tmp_path):
    turn = make_turn(" ".join(f"Net {number} tore." for number in range(260)), "Ida")
    user.open_transcript(Transcript((turn,)))
    text, (first, second, *_) = user.window.text, turn.blocks
    text.select(text.mirror.to_view((0, 0, len(first.text) - 10)), text.mirror.to_view((0, 1, 13)))
    user.reply("Both")
    user.press("Ctrl+M", "Ctrl+Home")
    user.type("A ")
    user.export(tmp_path / "quotes.docx", quotes=True)
    quote = docx.Document(tmp_path / "quotes.docx").tables[0].rows[1].cells[1].text
    assert quote == (first.text[-10:] + second.text[:13]).strip()


@pytest.mark.parametrize("words", ["35 boats", "35"])
def test_a_passage_that_starts_at_a_replacement_has_its_new_words(user, words):
    user.open("Ana: We had {thirty five>35} boats.")
    user.select(words)
    assert copied(user) == f"“{words}” (Ana)"
    comment_on(user, words, "So many?")
    transcript = user.window.session.document.transcript
    assert [quote.words for quote in commented_quotes(transcript, ExportOptions(features=ALL_FEATURES))] == [
        words
    ]
