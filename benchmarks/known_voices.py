"""How often a voice that was named in one recording is proposed in another, and how often wrongly.

    python -m benchmarks.known_voices CORPORA WORK

WORK is that of `benchmarks.speakers`. Each recording is labelled by Stet, and each of its speakers is taken
for the person who says most of their words. For every ordered pair of recordings, all speakers of the first
are named, and names are proposed in the second. The thresholds were checked on the talks of seeds 0 to 3.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import permutations, product
from pathlib import Path

import soundfile

from benchmarks.speakers import BUNDLED, CAM, Speakers, kept_embeddings, speakers_of, true_speakers
from benchmarks.talks import mix, readers, transcribed
from engine.audio.decoding import RATE
from engine.audio.diarization.labelling import find_speakers
from engine.audio.diarization.profiles import VoiceProfile, voice_profiles
from engine.evaluation.tables import markdown_table
from engine.study.voices import LEAST_SECONDS, KnownVoice, recognise_voices
from engine.transcript.model import Transcript
from engine.transcript.speaker_embeddings import EncoderName

_UNIDENTIFIED = ("osce", "de-roleplay")
"""These series may share actors, whom their transcripts don't identify. Only the first of each is used."""


@dataclass
class Labelled:
    profiles: dict[str, VoiceProfile]
    people: dict[str, str]
    """The true person behind each of Stet's speakers."""


def labelled(audio: Path, text: Transcript, truth: Speakers, encoder: EncoderName, work: Path) -> Labelled:
    voices = kept_embeddings(audio, text, encoder, work)
    transcript, words = find_speakers(text, voices), defaultdict(Counter)
    for speaker, true in zip(speakers_of(transcript), truth, strict=True):
        if true:
            words[speaker][true] += 1
    profiles = voice_profiles(transcript, voices)
    profiles = {name: it for name, it in profiles.items() if it.seconds >= LEAST_SECONDS and name in words}
    return Labelled(profiles, {name: words[name].most_common(1)[0][0] for name in profiles})


def talk_pairs(
    corpora: Path, work: Path, encoder: EncoderName, seeds: range
) -> Iterable[tuple[Labelled, ...]]:
    """Talks of four readers. The two of a pair have other sentences, and another echo, noise and band."""
    clips, sides = readers(corpora, work), [[], []]
    for seed, side in product(seeds, (0, 1)):
        half = {name: own[side * len(own) // 2 : (side + 1) * len(own) // 2] for name, own in clips.items()}
        talk = mix(half, 4, 2 * seed + side, in_one_room=True)
        soundfile.write(audio := work / f"half-{seed}-{side}.wav", talk.samples, RATE)
        sides[side].append(labelled(audio, talk.transcript, talk.speakers, encoder, work))
    return [*product(*sides), *product(*reversed(sides))]


def recording_pairs(corpora: Path, work: Path, encoder: EncoderName) -> Iterable[tuple[Labelled, ...]]:
    found = {}
    for audio in sorted((corpora / "recordings").glob("*.opus")):
        series = next((name for name in _UNIDENTIFIED if audio.stem.startswith(name)), audio.stem)
        if series not in found:
            reference = json.loads(audio.with_suffix(".json").read_bytes())
            text = transcribed(audio, work, reference["language"])
            found[series] = labelled(audio, text, true_speakers(text, reference["turns"]), encoder, work)
    return permutations(found.values(), 2)


def figures(pairs: Iterable[tuple[Labelled, ...]], encoder: EncoderName) -> Iterator[str]:
    counts = Counter()
    for named, other in pairs:
        known = [KnownVoice(named.people[at], "", encoder, it.embedding) for at, it in named.profiles.items()]
        proposals = recognise_voices(other.profiles, known)
        right = sum(other.people[speaker] == name for speaker, name in proposals.items())
        shared = set(named.people.values()) & set(other.people.values())
        counts.update(
            known=len(shared), right=right, speakers=len(other.people), wrong=len(proposals) - right
        )
    yield f"{counts['right']} of {counts['known']}"
    yield f"{counts['wrong']} of {counts['speakers']:,}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    corpora, work = vars(parser.parse_args()).values()
    rows = [["Encoder", "Recordings", "Known voices that are proposed", "Speakers who get a wrong name"]]
    for encoder in CAM, BUNDLED:
        for name, pairs in (
            ("Talks, used in tuning", talk_pairs(corpora, work, encoder, range(4))),
            ("Talks, held out", talk_pairs(corpora, work, encoder, range(100, 104))),
            ("Real, held out", recording_pairs(corpora, work, encoder)),
        ):
            rows.append([encoder, name, *figures(pairs, encoder)])
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
