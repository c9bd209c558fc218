"""The language in the status bar, and what follows it."""

import threading

from PySide6.QtWidgets import QApplication

from editor.shell.jobs import Job
from engine.formats.projects.project import save_project
from tests.engine.tongues import GERMAN, POLISH, QUESTION, talk


def choose(user, *path):
    user.window.language_chooser.button.click()
    top = menu = QApplication.activePopupWidget()
    for name in path:
        action = next(action for action in menu.actions() if action.text() == name)
        menu = action.menu()
    action.trigger()
    top.close()
    user.wait_for_jobs()


def shown(user):
    user.wait_for_jobs()
    return user.window.language_chooser.button.text()


def restore(user):
    user.press("Ctrl+R")
    user.wait_for_jobs()


def test_the_status_bar_follows_the_text_as_it_is_opened_and_edited(user, window, qtbot):
    assert not window.language_chooser.button.isVisible()
    user.open_transcript(talk(GERMAN, QUESTION))
    assert shown(user) == "German, English"
    user.press("Ctrl+A", "Del")
    qtbot.waitUntil(lambda: shown(user) == "English")
    user.press("Ctrl+Z")
    qtbot.waitUntil(lambda: shown(user) == "German, English")


def test_a_choice_steers_restore_and_is_saved_with_the_project(user, window, tmp_path):
    user.open_transcript(talk(POLISH))
    restore(user)
    assert (user.sees, len(window.notices.texts)) == (POLISH, 1)
    save_project(window.session.work.project, path := tmp_path / "a.stet")
    window.files.open_paths([path])
    assert not window.isWindowModified()

    choose(user, "Another Language", "Danish")
    assert (shown(user), window.isWindowModified()) == ("Danish", True)
    user.press("Ctrl+S")
    window.session.close()
    window.files.open_paths([path])
    assert shown(user) == "Danish"
    choose(user, "Detect Automatically")
    assert shown(user) == "Polish"


def test_a_feature_that_the_language_lacks_is_greyed_out_with_the_reason(user, window):
    user.open_transcript(talk(GERMAN))
    user.wait_for_jobs()
    greyed = {
        feature.value: it.toolTip()
        for feature, it in window.review_panel.switches.items()
        if not it.isEnabled()
    }
    assert sorted(greyed) == ["apostrophes", "crutches", "grammar", "numbers", "spaces"]
    assert greyed["spaces"] == "This engine does not suggest these in German"
    choose(user, "English")
    assert all(switch.isEnabled() for switch in window.review_panel.switches.values())


def test_a_spanish_question_is_one_decision(user, window):
    user.open_transcript(talk("cuál es su nombre y dónde vive usted ahora", language="es"))
    restore(user)
    assert (user.sees[:5], user.sees[-1]) == ("¿Cuál", "?")
    user.click("¿")
    user.type(".")
    assert user.sees.count("¿") == user.sees.count("?") and user.sees.startswith("Cuál")


def test_the_notice_goes_once_the_language_is_put_right(user, window):
    user.open_transcript(talk(QUESTION, language="da"))
    restore(user)
    assert (user.sees, len(window.notices.texts)) == (QUESTION, 1)
    choose(user, "English")
    restore(user)
    assert (user.sees[:8], window.notices.texts) == ("And what", [])


def test_no_text_is_called_free_of_misspellings_before_its_dictionary_has_loaded(user, window):
    window.misspellings.load_dictionaries()
    user.wait_for_jobs()
    release = threading.Event()
    window.jobs.run(Job("", lambda _: release.wait()))
    user.open_transcript(talk(GERMAN.replace("endlich", "entlich")))
    user.press("F7")
    release.set()
    assert "still loading" in user.told


def test_each_turn_is_spelt_in_its_language_and_one_with_no_dictionary_is_not(user, window):
    user.open_transcript(talk(POLISH, GERMAN.replace("endlich", "entlich"), f"{QUESTION} recieve"))
    window.misspellings.load_dictionaries()
    user.wait_for_jobs()
    found = []
    for _ in range(3):
        user.press("F7")
        QApplication.activePopupWidget().close()
        found.append(window.text.selected_text)
    assert found == ["entlich", "recieve", "entlich"]

    choose(user, "Polish")
    user.press("F7")
    assert user.told == "No misspellings found. Stet has no dictionary for Polish."


def test_the_names_panel_says_that_it_knows_only_english(user, window, qtbot):
    user.open_transcript(talk(GERMAN))
    user.press("Alt+Shift+P")
    qtbot.waitUntil(lambda: "best in English, so in German" in window.names_panel.hint.text())


def test_typing_goes_on_after_a_mark_that_is_typed_over_a_suggested_one(user):
    user.open("Pourquoi est-ce que vous habitez dans cette ville{>\u202f}{>?} {j>J^}e travaille ici.")
    user.select("?")
    user.type(". Bon.")
    assert user.sees == "Pourquoi est-ce que vous habitez dans cette ville. Bon. Je travaille ici."
