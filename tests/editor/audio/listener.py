"""Opening recordings in the real window."""

from PySide6.QtWidgets import QPushButton

from engine.audio.files import is_recording
from tests.engine.audio.sounds import tone, wav

CUES = """WEBVTT

00:00:02.000 --> 00:00:06.000
<v Ana>we drove to the coast

00:00:10.000 --> 00:00:14.000
<v Ben>it rained all week long
"""


def open_files(user, *paths):
    """A recording that comes alone is for the open text, as with Audio > Open Recording."""
    if len(paths) == 1 and is_recording(paths[0]):
        user.window.recordings.open(paths[0])
    else:
        user.window.files.open_paths(paths)
    settle(user)


def settle(user):
    audio = user.window.recordings
    user.qtbot.waitUntil(
        lambda: audio.opening.is_idle and (audio.bar is None or audio.bar.envelope.jobs.is_idle),
        timeout=120_000,
    )


def open_talk(user, folder, text=CUES, seconds=20):
    """A transcript with a recording. Gives the player."""
    transcript = folder / ("talk.vtt" if text.startswith("WEBVTT") else "talk.txt")
    transcript.write_text(text)
    open_files(user, transcript, wav(folder / "talk.wav", tone(seconds) / 50))
    return user.window.player


def take_offer(user, label):
    buttons = user.window.notices.findChildren(QPushButton)
    [button for button in buttons if button.text() == label][-1].click()


def spoken(user):
    """The highlighted word."""
    word = user.window.playback.following.highlighted_word
    return word and user.window.session.document.block(*word[:2]).text[word[2] : word[3]]


def notices(user):
    return " ".join(user.window.notices.texts)
