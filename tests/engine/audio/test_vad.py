"""Telling speech from music and silence."""

import numpy as np
import pytest

from engine.audio.catalogue import SEGMENTATION
from engine.audio.decoding import RATE, probe
from engine.audio.vad import SpeechDetector, find_speaker_tracks, speech_regions
from engine.models.hub import download
from engine.progress import ignore
from tests.engine.audio.sounds import line, silence, tone, wav


def test_speech_is_found_after_a_tune_and_none_in_it(tmp_path):
    notes = [(tone(0.3, pitch) + tone(0.3, pitch * 1.5)) / 4 for pitch in (262, 330, 392, 330) * 7]
    tune = np.concatenate([part for note in notes for part in (note, silence(0.1))])
    recording = probe(wav(tmp_path / "a.wav", np.concatenate((tune, line(0), silence(1)))))
    detector = SpeechDetector(download(SEGMENTATION))
    regions = speech_regions(
        detector.probabilities(recording, it) for it in find_speaker_tracks(recording, ignore)
    )
    assert regions[0].begins == pytest.approx(len(tune) / RATE, abs=0.3)
    assert regions[-1].ends == pytest.approx((len(tune) + len(line(0))) / RATE, abs=0.3)
