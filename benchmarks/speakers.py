"""How well, and how fast, speakers are told apart.

    python -m benchmarks.speakers CORPORA WORK [--only talks|recordings|meetings|speed] [--seeds N...]

WORK keeps Whisper's transcripts between runs. Thresholds were chosen on the talks of seeds 0 to 2.
docs/measurements/audio.md gives the method.
"""

import argparse
import json
import resource
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
from rapidfuzz.distance import Indel
from scipy.optimize import linear_sum_assignment

from benchmarks.talks import mix, readers, transcribed
from engine.audio.asr.transcription import transcribe
from engine.audio.asr.whisper import Whisper
from engine.audio.catalogue import SEGMENTATION, WHISPERS
from engine.audio.decoding import RATE, probe, stream_mono
from engine.audio.diarization.assignment import speech_by_frame
from engine.audio.diarization.clustering import EmbeddingTable, cluster_speakers
from engine.audio.diarization.embedding import embed_speakers
from engine.audio.diarization.labelling import find_speakers, relabel_guessed_turns
from engine.cli.running import find_or_download_model
from engine.evaluation.tables import markdown_table
from engine.text.words import letters_of
from engine.transcript import checking
from engine.transcript.document import Document
from engine.transcript.editing.speakers import settle_speaker_check
from engine.transcript.model import Transcript
from engine.transcript.speaker_embeddings import FRAMES_PER_SECOND, SpeakerEmbeddings

CHECKS = 10
Row = list[str]
Truth = Sequence[str | None]
"""The true speaker of each timed word, where it is known."""


@cache
def heard(audio: Path) -> SpeakerEmbeddings:
    return embed_speakers(probe(audio), find_or_download_model(SEGMENTATION))


def labels(transcript: Transcript) -> list[str | None]:
    return [turn.speaker for turn in transcript.turns for block in turn.blocks for _ in block.words]


def paired(transcript: Transcript, truth: Truth) -> dict[str, str]:
    """For each true speaker, one label of their own, so that the most words are right."""
    counts = Counter(pair for pair in zip(truth, labels(transcript), strict=True) if None not in pair)
    true, given = (sorted({pair[side] for pair in counts}) for side in (0, 1))
    rows, columns = linear_sum_assignment([[counts[a, b] for b in given] for a in true], maximize=True)
    return {true[row]: given[column] for row, column in zip(rows, columns, strict=True)}


def wrong_words(transcript: Transcript, truth: Truth) -> int:
    names = paired(transcript, truth)
    pairs = zip(truth, labels(transcript), strict=True)
    return sum(true is not None and names.get(true) != given for true, given in pairs)


def right(transcript: Transcript, truth: Truth) -> float:
    return 100 - 100 * wrong_words(transcript, truth) / sum(true is not None for true in truth)


def found(transcript: Transcript) -> int:
    return len(set(labels(transcript)))


def checked(transcript: Transcript, truth: Truth) -> Transcript:
    """With the riskiest checks settled: each whole passage goes to whoever says most of it."""
    document, names = Document(transcript), paired(transcript, truth)
    words = (word for _, _, block in document.blocks() for word in block.words)
    due = {word.begins: true for word, true in zip(words, truth, strict=True)}
    for _ in range(CHECKS):
        if not (stop := checking.next_check_stop(document, None, checking.Order.WORST_FIRST, 0)):
            break
        words = document.block(stop.turn, stop.block).words
        said = [due[word.begins] for word in words if stop.check.start <= word.start < stop.check.end]
        true = max(filter(None, said), key=said.count, default=None)
        speaker = names.get(true, true) if true else document.turns[stop.turn].speaker
        document.apply(settle_speaker_check(document, stop, speaker))
    return document.transcript


def talks(corpora: Path, work: Path, seeds: Sequence[int]) -> Iterator[Row]:
    clips = readers(corpora, work)
    yield ["Mixed talks, not told the number", "Talks", "Words right", "Number right", "One voice is one"]
    for name, in_one_room in ("Own microphones", False), ("One room", True):
        results = defaultdict(list)
        for seed, voices in ((seed, voices) for seed in seeds for voices in range(1, 9)):
            talk = mix(clips, voices, seed, in_one_room=in_one_room)
            soundfile.write(audio := work / "talk.wav", talk.samples, RATE)
            labelled = find_speakers(talk.transcript, heard.__wrapped__(audio))
            results[voices > 1].append((right(labelled, talk.speakers), found(labelled) == voices))
        (words, number), alone = np.mean(results[True], axis=0), [is_one for _, is_one in results[False]]
        yield [
            name,
            f"{len(results[True])}",
            f"{words:.1f}",
            f"{100 * number:.0f}",
            f"{sum(alone)} of {len(alone)}",
        ]


def true_speakers(transcript: Transcript, turns: list[dict]) -> Truth:
    """Known for the words that a person's transcript has too, in runs of two or more."""
    blocks = (block for turn in transcript.turns for block in turn.blocks)
    own = [letters_of(block.text[word.start : word.end]) for block in blocks for word in block.words]
    theirs = [(letters_of(word), turn["speaker"]) for turn in turns for word in turn["text"].split()]
    truth: list[str | None] = [None] * len(own)
    for run in Indel.opcodes(own, [word for word, _ in theirs]).as_matching_blocks():
        if run.size > 1:
            truth[run.a : run.a + run.size] = [speaker for _, speaker in theirs[run.b : run.b + run.size]]
    return truth


def recordings(corpora: Path, work: Path, _: object) -> Iterator[Row]:
    yield [
        "Recording",
        "Voices / found",
        "Told",
        "Not told",
        f"Wrong words / after {CHECKS} checks / relabelled",
    ]
    figures = []
    for audio in sorted((corpora / "recordings").glob("*.opus")):
        turns, voices = json.loads(audio.with_suffix(".json").read_bytes())["turns"], heard(audio)
        if (number := len({turn["speaker"] for turn in turns})) == 1:
            yield [audio.stem, f"1 / {len(cluster_speakers(EmbeddingTable(voices)))}", "", "", ""]
            continue
        transcript = transcribed(audio, work)
        truth = true_speakers(transcript, turns)
        told, untold = (find_speakers(transcript, voices, count) for count in (number, None))
        stages = untold, (settled := checked(untold, truth)), relabel_guessed_turns(settled, voices)
        figures.append(
            [right(told, truth), right(untold, truth), *(wrong_words(each, truth) for each in stages)]
        )
        yield [audio.stem, f"{number} / {found(untold)}", *_cells(figures[-1])]
    yield ["Mean, and sum", "", *_cells([*np.mean(figures, axis=0)[:2], *np.sum(figures, axis=0)[2:]])]


def _cells(figures: Sequence[float]) -> Row:
    return [f"{figures[0]:.1f}", f"{figures[1]:.1f}", " / ".join(f"{count:.0f}" for count in figures[2:])]


def meetings(corpora: Path, *_: object) -> Iterator[Row]:
    """The diarization error rate, with overlapping speech and with no collar."""
    folder, spans = corpora / "voices" / "ami", defaultdict(lambda: defaultdict(list))
    for line in (folder / "speakers.rttm").read_text("utf-8").splitlines():
        _, name, _, begins, seconds, _, _, speaker, *_ = line.split()
        spans[name][speaker].append((float(begins), float(begins) + float(seconds)))
    yield ["AMI excerpts", "Missed", "False alarm", "Confusion", "Diarization error rate"]
    for title, is_told in ("Told the number", True), ("Not told", False):
        totals = np.zeros(4)
        for audio in sorted(folder.glob("*.opus")):
            prints, own = EmbeddingTable(heard(audio)), spans[audio.stem].values()
            speech = speech_by_frame(
                prints, prints.membership(cluster_speakers(prints, len(own) if is_told else None))
            )
            # As many speak in a frame as their chances add up to.
            given = (-speech).argsort(axis=1).argsort(axis=1) < np.rint(speech.sum(axis=1, keepdims=True))
            times = (np.arange(len(given)) + 0.5) / FRAMES_PER_SECOND
            true = np.array([np.any([(a <= times) & (times < b) for a, b in each], axis=0) for each in own]).T
            overlap = true.T.astype(int) @ given
            due, made = true.sum(axis=1), given.sum(axis=1)
            confused = (
                np.minimum(due, made).sum() - overlap[linear_sum_assignment(overlap, maximize=True)].sum()
            )
            totals += (due - made).clip(0).sum(), (made - due).clip(0).sum(), confused, due.sum()
        errors = 100 * totals[:3] / totals[3]
        yield [title, *(f"{error:.1f}" for error in (*errors, errors.sum()))]


def speed(corpora: Path, work: Path, _: object) -> Iterator[Row]:
    """Run it alone, so that the peak of memory is its own."""
    audio = corpora / "recordings" / "osce-car0002.opus"
    recording, transcript = probe(audio), transcribed(audio, work)
    yield ["Work", "Minutes of sound", "CPU seconds", "Of which labelling", "Peak memory, MB"]
    samples = np.concatenate(list(stream_mono(recording)))
    for copies in 1, -(-3 * 3600 // int(recording.duration)):
        with soundfile.SoundFile(long := work / "long.wav", "w", RATE, 1) as file:
            for _ in range(copies):
                file.write(samples)
        turns = [
            _later(turn, copy * len(samples) / RATE) for copy in range(copies) for turn in transcript.turns
        ]
        start = time.process_time()
        voices = heard.__wrapped__(long)
        middle = time.process_time()
        find_speakers(Transcript(tuple(turns)), voices)
        end, peak = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        yield [
            "Finding speakers",
            f"{copies * recording.duration / 60:.0f}",
            f"{end - start:.0f}",
            f"{end - middle:.1f}",
            f"{peak:.0f}",
        ]
    soundfile.write(long, samples, RATE)
    whisper, start = Whisper(find_or_download_model(WHISPERS["base"]), "cpu"), time.process_time()
    list(transcribe(probe(long), whisper))
    yield ["whisper-base", f"{recording.duration / 60:.0f}", f"{time.process_time() - start:.0f}", "", ""]
    long.unlink()


def _later(turn, by: float):
    blocks = (
        replace(block, words=tuple(replace(w, begins=w.begins + by, ends=w.ends + by) for w in block.words))
        for block in turn.blocks
    )
    return replace(turn, blocks=tuple(blocks), begins=turn.begins + by, ends=turn.ends + by)


def main() -> None:
    parts = {part.__name__: part for part in (speed, talks, recordings, meetings)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    parser.add_argument("--seeds", type=int, nargs="+", default=[100, 101, 102])
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    for name in options.only:
        print(markdown_table(list(parts[name](options.corpora, options.work, options.seeds))), flush=True)


if __name__ == "__main__":
    main()
