"""The amplitude envelope for the waveform. It is read in the background, and takes 4 MB for three hours."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from editor.shell.jobs import Job, Lane, Worker
from engine.audio.decoding import RATE, Recording, Samples, regroup_into_multiples, stream

PEAKS_PER_SECOND = 100
_MIN_FULL_SCALE_AMPLITUDE = 0.02
"""The least amplitude that fills the waveform's height, so that near silence isn't scaled up to look loud."""


def stream_peaks(recording: Recording) -> Iterator[Samples]:
    """Yield the peak amplitude of every 10 ms, over all channels. Each array covers a few seconds."""
    step = RATE // PEAKS_PER_SECOND
    for block in regroup_into_multiples(stream(recording), step):
        yield np.abs(block).reshape(len(block), -1, step).max(axis=(0, 2))


def peaks_per_column(peaks: Samples, begins: float, ends: float, count: int) -> Samples:
    """Divide the time range into `count` equal columns, and return the highest peak in each.

    Columns past the end of `peaks` are zero.
    """
    edges = (np.linspace(begins, ends, count + 1) * PEAKS_PER_SECOND).astype(np.int64).clip(0)
    starts = edges[:-1][edges[:-1] < len(peaks)]
    heights = np.zeros(count, np.float32)
    if len(starts):
        heights[: len(starts)] = np.maximum.reduceat(peaks[: edges[-1] + 1], starts)
    return heights


class Envelope(QObject):
    peaks_added = Signal()
    duration_measured = Signal(float)
    """Emitted with the decoded length in seconds, which can differ from the length in the file's header."""

    def __init__(self, parent: QObject, lane: Lane) -> None:
        super().__init__(parent)
        self.jobs = lane
        self._redraw_timer = QTimer(self, singleShot=True, interval=120)
        self._redraw_timer.timeout.connect(self.peaks_added)
        self.clear()

    def clear(self) -> None:
        self.jobs.cancel()
        self._peaks = np.zeros(0, np.float32)
        self._count, self._loudest = 0, _MIN_FULL_SCALE_AMPLITUDE

    def read(self, recording: Recording) -> None:
        def send_peaks(worker: Worker) -> None:
            for part in stream_peaks(recording):
                worker.send(part)

        self.clear()
        self.jobs.run(Job("Drawing the waveform", send_peaks, self._append_peaks, self._finish_reading))

    def bar_heights(self, begins: float, ends: float, count: int) -> list[float]:
        """The heights of `count` bars, from 0 to 1. The scale is compressed, so that quiet speech shows."""
        highest = peaks_per_column(self._peaks[: self._count], begins, ends, count)
        return list(map(float, (highest / self._loudest) ** 0.75))

    def _append_peaks(self, part: Samples) -> None:
        end = self._count + len(part)
        if end > len(self._peaks):
            self._peaks = np.pad(self._peaks, (0, end))
        self._peaks[self._count : end] = np.minimum(part, 1)
        self._loudest = max(self._loudest, min(float(part.max()), 1))
        self._count = end
        if not self._redraw_timer.isActive():
            self._redraw_timer.start()

    def _finish_reading(self, _: None) -> None:
        self.duration_measured.emit(self._count / PEAKS_PER_SECOND)
        self.peaks_added.emit()
