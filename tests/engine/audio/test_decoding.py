import av
import numpy as np
import pytest
import soundfile

from editor.audio.envelope import peaks_per_column, stream_peaks
from engine.audio.decoding import RATE, probe, stream, stream_mono
from engine.audio.files import is_recording, recording_beside
from engine.errors import StetError
from tests.engine.audio.sounds import encoded, pitch_of, silence, tone, wav

FORMATS = [
    ("wav", "pcm_s24le", None),
    ("flac", "flac", None),
    ("mp3", "libmp3lame", None),
    ("ogg", None, None),
    ("opus", "libopus", None),
    ("m4a", "aac", None),
    ("m4a", "alac", None),
    ("aac", "aac", None),
    ("wma", "wmav2", None),
    ("aiff", "pcm_s16be", None),
    ("caf", "pcm_s16le", None),
    ("au", "pcm_mulaw", None),
    ("w64", "pcm_s16le", None),
    ("wv", "wavpack", None),
    ("ac3", "ac3", None),
    ("mp2", "mp2", None),
    ("mka", "flac", None),
    ("mp4", "aac", "mpeg4"),
    ("mov", "aac", "mpeg4"),
    ("mkv", "libopus", "mpeg4"),
    ("webm", "libopus", "libvpx"),
    ("avi", "libmp3lame", "mpeg4"),
]


def samples_of(path):
    return np.concatenate(list(stream_mono(probe(path))))


@pytest.mark.parametrize(("extension", "codec", "picture"), FORMATS)
def test_every_format_gives_the_same_sound_at_the_same_time(tmp_path, extension, codec, picture):
    path = tmp_path / f"café: 50%.{extension}"
    sound = np.concatenate((silence(1, 48_000), tone(1, rate=48_000)))
    if codec:
        encoded(path, codec, sound, 48_000, picture=picture)
    else:
        soundfile.write(path, sound, 48_000)
    heard = samples_of(path)
    assert is_recording(path)
    assert len(heard) / RATE == pytest.approx(2, abs=0.1)
    assert np.argmax(abs(heard) > 0.2) / RATE == pytest.approx(1, abs=0.06)
    assert pitch_of(heard) == pytest.approx(440, abs=2)


def test_channels_stay_apart(tmp_path):
    path = wav(tmp_path / "two.wav", tone(1, 300), tone(1, 900))
    left, right = np.concatenate(list(stream(probe(path))), axis=1)
    assert (pitch_of(left), pitch_of(right)) == (300, 900)


def test_channels_in_opposite_phase_do_not_cancel_out(tmp_path):
    assert abs(samples_of(wav(tmp_path / "a.wav", tone(1), -tone(1)))).max() == pytest.approx(0.5, abs=0.01)


def test_joined_files_of_different_rates_are_read_to_the_end(tmp_path):
    parts = (
        encoded(tmp_path / "a.aac", "aac", tone(2, pitch, rate), rate).read_bytes()
        for pitch, rate in ((300, 16_000), (900, 44_100))
    )
    (tmp_path / "joined.aac").write_bytes(b"".join(parts))
    heard = samples_of(tmp_path / "joined.aac")
    assert len(heard) / RATE == pytest.approx(4, abs=0.25)
    assert [pitch_of(heard[:RATE]), pitch_of(heard[-RATE:])] == pytest.approx([300, 900], abs=2)


def test_a_recording_that_was_cut_off_is_read_as_far_as_it_goes(tmp_path):
    for path in wav(tmp_path / "a.wav", tone(4)), encoded(tmp_path / "a.mp3", "libmp3lame", tone(4), RATE):
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
        assert len(samples_of(path)) / RATE == pytest.approx(2, abs=0.2)


def test_a_wrong_extension_does_no_harm(tmp_path):
    path = encoded(tmp_path / "a.m4a", "aac", tone(1), RATE).rename(tmp_path / "a.wav")
    assert pitch_of(samples_of(path)) == pytest.approx(440, abs=2)


def half_of_an_mp4(path):
    data = encoded(path, "aac", tone(2), RATE).read_bytes()
    path.write_bytes(data[: len(data) // 2])


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("gone.mp3", lambda path: None, "no such file"),
        ("folder.mp3", lambda path: path.mkdir(), "is a folder"),
        ("empty.wav", lambda path: path.touch(), "is empty"),
        ("text.mp3", lambda path: path.write_text("we drove to leeds\n" * 99), "damaged"),
        ("noise.flac", lambda path: path.write_bytes(np.random.default_rng(1).bytes(9999)), "damaged"),
        ("half.mp4", half_of_an_mp4, "damaged"),
        ("header.wav", lambda path: wav(path, silence(0)), "no sound"),
        ("film.mp4", lambda path: encoded(path, None, silence(1), RATE, picture="mpeg4"), "no sound"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, name, make, cause):
    make(tmp_path / name)
    with pytest.raises(StetError, match=f"{name}: .*{cause}"):
        probe(tmp_path / name)


def test_the_waveform_shows_a_short_sound_in_its_place_at_any_zoom(tmp_path):
    path = wav(tmp_path / "a.wav", np.concatenate((silence(6.2), tone(0.02), silence(3.78))))
    outline = np.concatenate(list(stream_peaks(probe(path))))
    assert np.flatnonzero(peaks_per_column(outline, 0, 20, 20) > 0.4).tolist() == [6]
    assert set(np.flatnonzero(peaks_per_column(outline, 6, 7, 1000) > 0.4)) <= set(range(198, 222))


@pytest.mark.parametrize(
    ("transcript", "recording"),
    [
        ("Talk.vtt", "talk.MP3"),
        ("talk.en.vtt", "talk.MP3"),
        ("talk.mp4.json", "talk.mp4"),
        ("talk.2.txt", None),
        ("talk.ana.vtt", None),
    ],
)
def test_the_recording_of_the_same_name_is_found(tmp_path, transcript, recording):
    for name in ("talk.MP3", "talk.mp4", "other.wav", transcript):
        (tmp_path / name).touch()
    assert recording_beside(tmp_path / transcript) == (recording and tmp_path / recording)


def two_tracks(path, languages):
    """Each track has a tone while the other is silent, and they have different rates."""
    with av.open(str(path), "w") as container:
        sounds = [container.add_stream("flac", rate=rate, layout="mono") for rate in (16_000, 44_100)]
        for sound, language in zip(sounds, languages, strict=True):
            sound.metadata["language"] = language
        for number, sound in enumerate(sounds):
            parts = silence(2 * number, sound.rate), tone(1.5, 440 * (number + 1), sound.rate)
            frame = av.AudioFrame.from_ndarray(np.concatenate(parts)[None], "flt", "mono")
            frame.sample_rate, frame.pts = sound.rate, 0
            container.mux([*sound.encode(frame), *sound.encode(None)])
    return probe(path)


def test_each_sound_track_is_a_channel_unless_it_is_in_another_language(tmp_path):
    first, second = np.concatenate(list(stream(two_tracks(tmp_path / "a.mkv", ("eng", "und")))), axis=1)
    assert (pitch_of(first[:RATE]), pitch_of(second[2 * RATE : 3 * RATE])) == (440, 880)
    assert np.abs(second[:RATE]).max() < 0.01 and np.abs(first[2 * RATE :]).max() < 0.01
    assert two_tracks(tmp_path / "b.mkv", ("eng", "deu")).channels == 1
