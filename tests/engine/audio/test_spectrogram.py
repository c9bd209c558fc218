import numpy as np
import pytest

from engine.audio import spectrogram

BANKS = [spectrogram._mel_filter_bank(*shape) for shape in ((40, 400), (80, 400), (128, 400), (128, 512))]


@pytest.mark.parametrize("filters", [*BANKS, spectrogram._kaldi_filter_bank()])
def test_every_filter_bank_is_applied_as_by_a_matrix_product(filters):
    spectra = np.fft.rfft(np.random.default_rng(0).standard_normal((7, 2 * filters.shape[1] - 2)))
    np.testing.assert_allclose(spectrogram._band_powers(spectra, filters), np.abs(spectra) ** 2 @ filters.T)
