import json

import pytest

from engine.errors import StetError
from engine.storage import settings as module
from engine.storage.settings import MissingSettingsError, Setting, SettingsFile
from engine.transcript.features import Preset

HIDES = Setting("export.pseudonyms", False)
COUNT = Setting("study.speaker_count", 0)
SPEED = Setting("audio.speed", 1.0)
PRESET = Setting("review.preset", Preset.VERBATIM)
THEME = Setting("view.theme", "light", ("light", "dark"))
RECENT = Setting("files.recent", [])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "settings.json"


def test_values_come_back_with_their_types_beside_what_another_window_stored(path):
    path.write_text('{"version": 1, "audio.speed": 2, "later": [1]}')
    one, other = SettingsFile(path, strict=True), SettingsFile(path, strict=True)
    one[PRESET] = Preset.CLEAN
    other.update({HIDES: True, COUNT: 3})
    assert other[PRESET] is Preset.CLEAN and (other[HIDES], other[SPEED], other[THEME]) == (
        True,
        2.0,
        "light",
    )
    assert json.loads(path.read_text()) == {
        "version": 1,
        "audio.speed": 2,
        "later": [1],
        "review.preset": "clean",
        "export.pseudonyms": True,
        "study.speaker_count": 3,
    }


def test_changing_a_value_that_was_read_changes_no_setting(path):
    settings = SettingsFile(path)
    settings[RECENT].append("a")
    assert settings[RECENT] == []


@pytest.mark.parametrize("strict", [False, True])
def test_a_write_that_fails_is_an_error_and_changes_nothing(path, monkeypatch, strict):
    def refuse(path, text):
        raise StetError("the disk is full")

    settings = SettingsFile(path, strict=strict)
    settings[COUNT] = 2
    monkeypatch.setattr(module, "save_text", refuse)
    with pytest.raises(StetError, match="the disk is full"):
        settings.update({HIDES: True, COUNT: 5})
    assert (settings[HIDES], settings[COUNT]) == (False, 2)


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        (HIDES, "true"),
        (HIDES, 1),
        (HIDES, None),
        (COUNT, True),
        (PRESET, "tidy"),
        (PRESET, []),
        (THEME, "red"),
    ],
)
def test_a_wrong_value_is_an_error_in_a_study_and_the_default_elsewhere(path, setting, value):
    path.write_text(json.dumps({setting.key: value}))
    assert SettingsFile(path)[setting] == setting.default
    with pytest.raises(StetError, match=f"settings.json: “{setting.key}” can't be"):
        SettingsFile(path, strict=True)[setting]
    with pytest.raises(StetError, match=setting.key):
        SettingsFile(path, strict=True, declared=[setting])


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "not valid JSON"), ("[]", "holds no settings"), ('{"version": 2}', "a newer Stet")],
)
def test_a_studys_settings_that_go_bad_are_an_error_and_are_never_written_over(path, text, cause):
    settings = SettingsFile(path, strict=True)
    path.write_text(text)
    for step in (settings.reload, lambda: settings.update({HIDES: True})):
        with pytest.raises(StetError, match=cause):
            step()
    assert path.read_text() == text


def test_a_studys_settings_that_are_gone_are_missed(path):
    settings = SettingsFile(path, strict=True)
    settings[HIDES] = True
    path.unlink()
    for step in (settings.reload, lambda: SettingsFile(path, strict=True, must_exist=True)):
        with pytest.raises(MissingSettingsError, match="are gone"):
            step()


def test_the_users_damaged_settings_are_named_and_set_aside(path):
    path.write_text('{"keys": ')
    settings = SettingsFile(path)
    assert "not valid JSON" in str(settings.fault)
    settings[COUNT] = 1
    assert (SettingsFile(path)[COUNT], path.with_suffix(".damaged").read_text()) == (1, '{"keys": ')
