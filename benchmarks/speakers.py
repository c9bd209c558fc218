"""How well, and how fast, speakers are told apart, beside the open diarizer senko.

    python -m benchmarks.speakers CORPORA WORK [--only speed|memory|recordings|talks] [--seeds N...]

WORK keeps the transcripts, the embeddings and senko's results between runs; empty it after changing how any
of these is made. senko 0.2.2 is left out if it can't be imported. The numbers in `clustering.py` were chosen
on the talks of seeds 0 and 1, and on every second recording in alphabetical order, starting with the first,
whole and in excerpts. The other recordings are held out. docs/measurements/audio.md gives the method.
"""

import argparse
import json
import os
import resource
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec
import numpy as np
import soundfile
from rapidfuzz.distance import Indel
from scipy.optimize import linear_sum_assignment

from benchmarks.talks import mix, readers, spoken, transcribed
from engine.audio.catalogue import SEGMENTATION, VOICE_MODEL
from engine.audio.decoding import RATE, probe, stream_mono
from engine.audio.diarization.embedding import embed_speakers
from engine.audio.diarization.encoders import BundledEncoder, CamPlusPlus, SpeakerEncoder
from engine.audio.diarization.labelling import find_speakers
from engine.audio.diarization.words import sentence_gaps
from engine.cli.running import find_or_download_model
from engine.evaluation.tables import markdown_table
from engine.models.runtime import thread_count
from engine.text.words import letters_of
from engine.transcript import checking
from engine.transcript.checks import LIKELY_RISK
from engine.transcript.document import Document
from engine.transcript.editing.speaker_count import change_speaker_count, compared_speakers
from engine.transcript.editing.speakers import settle_speaker_check, span_of_check
from engine.transcript.model import Transcript, Turn
from engine.transcript.speaker_embeddings import EncoderName, SpeakerEmbeddings
from engine.transcript.timing import time_span

Row = list[str]
Speakers = Sequence[str | None]
"""The speaker of each timed word, where one is known."""
CAM, BUNDLED = EncoderName.CAM_PLUS_PLUS, EncoderName.BUNDLED


@cache
def encoder(name: EncoderName) -> SpeakerEncoder:
    if name is BUNDLED:
        return BundledEncoder()
    chosen = os.environ.get("STET_VOICE_MODEL")
    return CamPlusPlus(Path(chosen or find_or_download_model(VOICE_MODEL) / VOICE_MODEL.files[0].name))


def embedded(audio: Path, transcript: Transcript, name: EncoderName = CAM) -> SpeakerEmbeddings:
    folder = find_or_download_model(SEGMENTATION)
    return embed_speakers(probe(audio), folder, encoder(name), sentence_gaps(transcript))


def kept_in(path: Path, kind: type, make: Callable[[], object]):
    """What `make` gives, which is computed only if the file is missing."""
    if not path.exists():
        path.write_bytes(msgspec.json.encode(make()))
    return msgspec.json.decode(path.read_bytes(), type=kind)


def kept_embeddings(audio: Path, transcript: Transcript, name: EncoderName, work: Path) -> SpeakerEmbeddings:
    return kept_in(
        work / f"{audio.stem}.{name}.json", SpeakerEmbeddings, lambda: embedded(audio, transcript, name)
    )


@cache
def senko_diarizer():
    from senko import Diarizer

    diarizer = Diarizer(device="cpu", warmup=False)
    diarizer.logical_cores = thread_count()
    return diarizer


def senko_segments(audio: Path) -> list[dict]:
    samples = np.concatenate(list(stream_mono(probe(audio)))).clip(-1, 1)
    segments = senko_diarizer().diarize_samples(samples, sample_rate=RATE)["raw_segments"]
    return [
        {"speaker": it["speaker"], "start": float(it["start"]), "end": float(it["end"])} for it in segments
    ]


def senko_speakers(audio: Path, transcript: Transcript, work: Path) -> Speakers:
    """Each word goes to the segment that overlaps the word most, or else to the nearest segment."""
    segments = kept_in(work / f"{audio.stem}.senko.json", list, lambda: senko_segments(audio))
    return [
        max(segments, key=lambda it: min(it["end"], word.ends) - max(it["start"], word.begins))["speaker"]
        for word in spoken(transcript)
    ]


def speakers_of(transcript: Transcript) -> Speakers:
    return [turn.speaker for turn in transcript.turns for block in turn.blocks for _ in block.words]


def paired(given: Speakers, truth: Speakers) -> dict[str, str]:
    """For each true speaker, one label of their own, so that the most words are right."""
    counts = Counter(pair for pair in zip(truth, given, strict=True) if None not in pair)
    true, labels = (sorted({pair[side] for pair in counts}) for side in (0, 1))
    rows, columns = linear_sum_assignment([[counts[a, b] for b in labels] for a in true], maximize=True)
    return {true[row]: labels[column] for row, column in zip(rows, columns, strict=True)}


def percent_right(given: Speakers, truth: Speakers) -> float:
    labels = paired(given, truth)
    return 100 * np.mean(
        [labels.get(true) == label for true, label in zip(truth, given, strict=True) if true]
    )


def true_speakers(transcript: Transcript, turns: list[dict]) -> Speakers:
    """Known for the words that a person's transcript has too, in runs of two or more."""
    blocks = (block for turn in transcript.turns for block in turn.blocks)
    own = [letters_of(block.text[word.start : word.end]) for block in blocks for word in block.words]
    theirs = [(letters_of(word), turn["speaker"]) for turn in turns for word in turn["text"].split()]
    truth: list[str | None] = [None] * len(own)
    for run in Indel.opcodes(own, [word for word, _ in theirs]).as_matching_blocks():
        if run.size > 1:
            truth[run.a : run.a + run.size] = [speaker for _, speaker in theirs[run.b : run.b + run.size]]
    return truth


def checked(transcript: Transcript, truth: Speakers) -> tuple[Transcript, int]:
    """The transcript once the checks that are shown by default are settled, and how many there were.

    A passage goes to whoever says most of it, and a count check is answered by who says most of each sample.
    """
    document, settled = Document(transcript), 0
    timed = [
        ((word.begins + word.ends) / 2, true) for word, true in zip(spoken(transcript), truth, strict=True)
    ]

    def main_speaker(begins: float, ends: float) -> str | None:
        said = [true for middle, true in timed if true and begins <= middle <= ends]
        return max(said, key=said.count, default=None)

    while stop := checking.next_check_stop(document, None, checking.Order.WORST_FIRST, LIKELY_RISK):
        settled, change = settled + 1, checking.confirm_as_shown(document, stop)
        if pair := stop.check.voices:
            heard = {main_speaker(*pair.first_sample), main_speaker(*pair.second_sample)} - {None}
            if len(heard) != len(set(compared_speakers(document, stop))):
                change = change_speaker_count(document, stop)
        elif true := main_speaker(*time_span(document.turns, *span_of_check(stop))):
            label = paired(speakers_of(document.transcript), truth).get(true, true)
            change = settle_speaker_check(document, stop, label)
        document.apply(change)
    return document.transcript, settled


def recordings(corpora: Path, work: Path, _: object) -> Iterator[Row]:
    yield ["Recording", "Voices / found", "Stet", "senko", "Told", "Bundled", "After the checks", "Checks"]
    groups = defaultdict(list)
    for number, audio in enumerate(sorted((corpora / "recordings").glob("*.opus"))):
        reference = json.loads(audio.with_suffix(".json").read_bytes())
        transcript = transcribed(audio, work, reference["language"])
        truth = true_speakers(transcript, reference["turns"])
        count = len({turn["speaker"] for turn in reference["turns"]})
        best, bundled = (kept_embeddings(audio, transcript, name, work) for name in (CAM, BUNDLED))
        labelled = find_speakers(transcript, best)
        settled, checks = checked(labelled, truth)
        others = find_speakers(transcript, best, count), find_speakers(transcript, bundled), settled
        stet, *rest = (percent_right(speakers_of(each), truth) for each in (labelled, *others))
        senko = (
            percent_right(senko_speakers(audio, transcript, work), truth) if find_spec("senko") else np.nan
        )
        figures = [stet, senko, *rest, checks]
        kind = "One voice" if count == 1 else "Half-minutes" if probe(audio).duration < 60 else "Longer"
        for half in "held out" if number % 2 else "used in tuning", "all":
            groups[f"{kind}, {half}"].append(figures)
        yield [audio.stem, f"{count} / {len(set(speakers_of(labelled)))}", *(f"{it:.1f}" for it in figures)]
    for name, rows in sorted(groups.items()):
        yield [f"{name} ({len(rows)})", "", *(f"{mean:.1f}" for mean in np.mean(rows, axis=0))]


def talks(corpora: Path, work: Path, seeds: Sequence[int]) -> Iterator[Row]:
    """Mixes of readers in one room, whose number is not told."""
    clips, results = readers(corpora, work), defaultdict(list)
    for seed, voices in ((seed, voices) for seed in seeds for voices in (1, 2, 3, 4, 6, 8)):
        talk = mix(clips, voices, seed, in_one_room=True)
        soundfile.write(audio := work / f"talk-{seed}-{voices}.wav", talk.samples, RATE)
        for name in CAM, BUNDLED:
            given = speakers_of(
                find_speakers(talk.transcript, kept_embeddings(audio, talk.transcript, name, work))
            )
            results[name, voices > 1].append((percent_right(given, talk.speakers), len(set(given)) == voices))
    yield ["Encoder", "Talks", "Words right", "Number right", "One voice is one"]
    for name in CAM, BUNDLED:
        (words, _), several, alone = (
            np.mean(results[name, True], axis=0),
            results[name, True],
            results[name, False],
        )
        right = (f"{sum(is_right for _, is_right in each)} of {len(each)}" for each in (several, alone))
        yield [name, f"{len(several)}", f"{words:.1f}", *right]


def speed(corpora: Path, work: Path, _: object) -> Iterator[Row]:
    """Both diarizers are loaded before the clock starts, and both decode the recording."""
    audio = corpora / "recordings" / "townhall-abc.opus"
    transcript = transcribed(audio, work)
    runs = {"Stet": lambda: find_speakers(transcript, embedded(audio, transcript))}
    encoder(CAM)
    if find_spec("senko"):
        senko_segments(corpora / "recordings" / "phone-sample.opus")
        runs["senko"] = lambda: senko_segments(audio)
    yield [f"{probe(audio).duration:.0f} s of sound", "Seconds", "CPU seconds"]
    for name, run in runs.items():
        start, cpu_start = time.perf_counter(), time.process_time()
        run()
        yield [name, f"{time.perf_counter() - start:.1f}", f"{time.process_time() - cpu_start:.1f}"]


def memory(corpora: Path, work: Path, _: object) -> Iterator[Row]:
    """One recording, and then the same repeated for three hours. Run this part first, for a true peak."""
    audio = corpora / "recordings" / "osce-car0002.opus"
    transcript, samples = transcribed(audio, work), np.concatenate(list(stream_mono(probe(audio))))
    seconds = len(samples) / RATE
    yield ["Minutes of sound", "Seconds", "Of which labelling", "Speakers", "Peak memory, MB"]
    for copies in 1, int(np.ceil(3 * 3600 / seconds)):
        with soundfile.SoundFile(long := work / "long.wav", "w", RATE, 1) as file:
            for _ in range(copies):
                file.write(samples)
        text = Transcript(
            tuple(_later(turn, at * seconds) for at in range(copies) for turn in transcript.turns)
        )
        start = time.perf_counter()
        voices = embedded(long, text)
        middle = time.perf_counter()
        found = len(set(speakers_of(find_speakers(text, voices))))
        end, peak = time.perf_counter(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        yield [
            f"{copies * seconds / 60:.0f}",
            f"{end - start:.1f}",
            f"{end - middle:.1f}",
            f"{found}",
            f"{peak:.0f}",
        ]
    long.unlink()


def _later(turn: Turn, by: float) -> Turn:
    blocks = (
        replace(block, words=tuple(replace(w, begins=w.begins + by, ends=w.ends + by) for w in block.words))
        for block in turn.blocks
    )
    return replace(turn, blocks=tuple(blocks), begins=turn.begins + by, ends=turn.ends + by)


def main() -> None:
    parts = {part.__name__: part for part in (memory, speed, recordings, talks)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    parser.add_argument("--seeds", type=int, nargs="+", default=[100, 101])
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    for name in options.only:
        print(markdown_table(list(parts[name](options.corpora, options.work, options.seeds))), flush=True)


if __name__ == "__main__":
    main()
