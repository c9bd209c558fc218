"""File > Take Changes Back from Word."""

from editor.review.card import QuestionCard
from engine.transcript.checking import stop_span_in_view
from engine.transcript.editing.search import Query, find_matches, replace_matches
from tests.editor.files.desk import call_in, choosing, error_shown, in_turn
from tests.engine.formats.returned.reviewer import Reviewer
from tests.engine.transcript.marked import transcript


def merge_returned_file(user, path):
    in_turn(user, choosing(path))
    user.window.commands["file.merge"].trigger()


def test_a_returned_files_edits_are_suggestions_and_one_undo_takes_them_out(user, window, tmp_path):
    window.files.open_paths([call_in(tmp_path)])
    before = window.session.document.transcript
    user.export(tmp_path / "sent.docx")
    reviewer = Reviewer(tmp_path / "sent.docx").change("leeds", "York").change("where", "When")
    merge_returned_file(user, reviewer.comment("York", "Not Leeds").save())
    assert "sent.docx: 2 edits, 1 comment." in window.notices.texts
    assert "to leeds York with" in user.sees
    assert window.session.document.tally.stops(window.session.document.features) == 2
    user.press("Ctrl+Z")
    assert window.session.document.transcript == before


def test_a_file_that_is_no_word_file_is_refused_by_name(user, window, tmp_path):
    window.files.open_paths([call_in(tmp_path)])
    window.files.merging.merge_returned_file(call_in(tmp_path, "notes.docx"))
    assert "notes.docx: it is not a Word file" in error_shown(window)


def answers_on_card(window):
    buttons = window.findChild(QuestionCard).answers
    return [(button.answer.words, button.meaning) for button in buttons if not button.isHidden()]


def test_a_split_turn_is_a_check_and_rejecting_it_gives_the_turn_back(user, window, tmp_path):
    window.files.open_paths([call_in(tmp_path)])
    before = window.session.document.transcript
    user.export(tmp_path / "sent.docx")
    reviewer = Reviewer(tmp_path / "sent.docx")
    paragraph, start, _ = reviewer.find("leeds")
    reviewer.add_paragraph(reviewer.split(paragraph, start), "Speaker", "Kim")
    merge_returned_file(user, reviewer.save())
    assert "sent.docx: 1 changed speaker." in window.notices.texts
    user.press("F8")
    assert answers_on_card(window) == [("Kim", "accept"), (before.turns[1].speaker, "reject")]
    user.press("Backspace")
    assert window.session.document.transcript == before
    user.press("Ctrl+Z")
    user.press("Return")
    assert window.session.document.turns[2].speaker == "Kim" and not window.session.document.tally.checks


def test_where_two_colleagues_changed_a_word_the_card_names_both_and_offers_the_original(
    user, window, tmp_path
):
    window.files.open_paths([call_in(tmp_path)])
    user.export(sent := tmp_path / "sent.docx")
    for name, town in ("Dana Roy", "York"), ("Eli Fox", "Hull"):
        merge_returned_file(user, Reviewer(sent, name).change("leeds", town).save(tmp_path / f"{name}.docx"))
    user.press("F8")
    assert answers_on_card(window) == [("York", "Dana"), ("Hull", "Eli"), ("leeds", "original")]
    window.findChild(QuestionCard).answers[2].click()
    assert "to leeds with" in user.sees and not window.session.document.tally.checks


def framed(window):
    stop = window.reviewer.current
    view = window.session.document.view(stop.turn, stop.block)
    return view.text[slice(*stop_span_in_view(stop, view))].strip()


def test_the_checks_stop_at_every_change_of_words_and_frame_only_what_changed(user, window, tmp_path):
    user.open_transcript(transcript("Ana: we had three boats{>,} old ones{>.} I never sold them", "Bo: Why?"))
    user.export(sent := tmp_path / "sent.docx")
    reviewer = Reviewer(sent).change("three", "four").change("boats, old ones.", "boats, old ones!")
    reviewer.change("never ", "").change("them", "them all")
    reviewer.add_paragraph(
        reviewer.add_paragraph(reviewer.paragraphs()[-1], "Speaker", "Ana"), "Speech", "No"
    )
    merge_returned_file(user, reviewer.save())
    user.press("F8")
    seen = []
    for key in "Return", "Backspace", "Return", "Backspace":
        assert [meaning for _, meaning in answers_on_card(window)] == ["accept", "reject"]
        seen.append(framed(window))
        user.press(key)
    assert seen == ["three four", "never", "all", "No"]
    assert window.reviewer.current is None
    assert "we had four boats, old ones! I never sold them all" in user.sees


def test_a_conflicts_frame_leaves_out_the_unchanged_word_beside_it(user, window, tmp_path):
    user.open_transcript(transcript("Ana: we had three boats in the harbour then"))
    user.export(sent := tmp_path / "sent.docx")
    document = window.session.document
    document.apply(replace_matches(document, find_matches(document, Query("three")), "five"))
    merge_returned_file(user, Reviewer(sent).change("three ", "").save())
    user.press("F8")
    assert framed(window) == "five"
    user.press("Backspace")
    assert "we had boats in" in user.sees


def test_an_edit_that_undoes_a_capital_or_a_comma_shows_its_word_once(user, window, tmp_path):
    user.open_transcript(transcript("Ana: we mended the {n>N}ets and my sister{>,} Meg helped"))
    user.export(sent := tmp_path / "sent.docx")
    merge_returned_file(user, Reviewer(sent).change("Nets", "nets").change("sister,", "sister").save())
    assert "sent.docx: 2 edits." in window.notices.texts
    assert "we mended the nets and my sister Meg helped" in user.sees
