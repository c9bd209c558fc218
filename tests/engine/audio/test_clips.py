import numpy as np
import pytest
import soundfile

from engine.audio.clips import clip_bytes
from engine.audio.decoding import probe
from engine.errors import StetError
from tests.engine.audio.sounds import encoded, pitch_of, silence, tone


def save_clip(recording, begins, ends, path):
    path.write_bytes(clip_bytes(recording, begins, ends, path.suffix))


def beep(rate):
    """A tone from second 9 to second 10."""
    return np.concatenate([silence(9, rate), tone(1, 880, rate), silence(2, rate)])


@pytest.mark.parametrize(
    ("name", "codec", "kind"),
    [
        ("a.wav", "pcm_s16le", ".mp3"),
        ("a.mp3", "libmp3lame", ".wav"),
        ("a.m4a", "aac", ".flac"),
        ("a.ogg", "libopus", ".wav"),
    ],
)
def test_a_clip_has_just_its_stretch_at_the_recordings_rate(tmp_path, name, codec, kind):
    encoded(tmp_path / name, codec, beep(48_000), 48_000)
    save_clip(probe(tmp_path / name), 8.5, 10.5, tmp_path / f"clip{kind}")
    samples, rate = soundfile.read(tmp_path / f"clip{kind}")
    loud = np.flatnonzero(abs(samples) > 0.2) / rate
    assert (rate, len(samples) / rate, loud[0], loud[-1]) == pytest.approx((48_000, 2, 0.5, 1.5), abs=0.06)


def test_stereo_stays_stereo_and_a_rate_that_mp3_lacks_is_changed(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.stack([tone(2, 300, 96_000), tone(2, 900, 96_000)], 1), 96_000)
    save_clip(probe(tmp_path / "a.wav"), 0.5, 1.5, tmp_path / "clip.mp3")
    samples, rate = soundfile.read(tmp_path / "clip.mp3")
    assert [pitch_of(channel, rate) for channel in samples.T] == pytest.approx([300, 900], abs=3)


def test_a_stretch_beyond_the_sound_is_refused(tmp_path):
    soundfile.write(tmp_path / "a.wav", tone(1), 16_000)
    with pytest.raises(StetError, match="ends before 0:05"):
        save_clip(probe(tmp_path / "a.wav"), 5, 6, tmp_path / "clip.wav")
    assert not (tmp_path / "clip.wav").exists()
