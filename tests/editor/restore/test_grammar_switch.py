"""The Grammar switch, which needs RoBERTa and a Restore of its own."""

import pytest

from engine.models.hub import download
from engine.restore.catalogue import ROBERTA_BASE
from engine.transcript.features import DEFAULT_FEATURES, Feature
from tests.editor.audio.listener import notices
from tests.engine.models.hub_server import serving

SAID = "My brother work in a bank, and he have two child."
WITH_GRAMMAR = DEFAULT_FEATURES | {Feature.GRAMMAR}


@pytest.fixture
def server(monkeypatch, tmp_path):
    with serving(monkeypatch, tmp_path / "cache") as server:
        yield server


def restore(user):
    user.press("Ctrl+R")
    user.wait_for_jobs()


def switch_grammar(user):
    user.window.review_panel.switches[Feature.GRAMMAR].click()
    user.wait_for_jobs()


def test_the_download_is_asked_for_only_once_grammar_is_on_and_cancel_switches_it_off(user, server):
    user.open(SAID, features=DEFAULT_FEATURES)
    restore(user)
    asked = []
    user.on_dialog(lambda dialog: (asked.append(dialog.text()), dialog.reject()))
    switch_grammar(user)
    assert asked[0].startswith("Grammar needs a download of 500 MB.")
    assert not user.window.review_panel.switches[Feature.GRAMMAR].isChecked()
    assert (user.sees, server.requests) == (SAID, 0)


def test_a_restore_goes_on_without_grammar_if_the_download_is_declined(user, server):
    user.open("we went to london", features=WITH_GRAMMAR)
    user.on_dialog(lambda dialog: dialog.reject())
    restore(user)
    assert ("London" in user.sees, server.requests) == (True, 0)


def test_a_failed_download_is_told_once(user, server):
    server.status = 403
    user.open(SAID, features=WITH_GRAMMAR)
    user.answer("Download")
    restore(user)
    assert notices(user) == "RoBERTa base could not be downloaded: the server answered 403 Forbidden."
    assert not user.window.restoring.is_running


@pytest.mark.model
def test_switching_grammar_on_brings_its_repairs_and_a_rejection_lasts(user):
    download(ROBERTA_BASE)
    user.open(SAID, features=DEFAULT_FEATURES)
    restore(user)
    assert user.sees == SAID
    switch_grammar(user)
    assert "child children" in user.sees
    user.window.commands["review.reject_all.grammar"].trigger()
    restore(user)
    assert user.sees == SAID
