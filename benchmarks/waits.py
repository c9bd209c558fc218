"""The long waits, each as a whole command, against an older Stet and a peer.

    python -m benchmarks.waits CORPORA OLDER [--peer FOLDER] [--only WORD...] [--rehearse]

OLDER is a checkout of the older Stet, and FOLDER comes from `benchmarks.peer`. Run this on an idle machine,
and once with --rehearse before that: a rehearsal gives every command a short input, which downloads and
converts the models.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.engine_speed import RSS_UNIT, bare_words
from engine.evaluation.tables import markdown_table

_HERE = Path(__file__).parent.parent


class Command(NamedTuple):
    checkout: Path
    arguments: tuple[str | Path, ...]
    """What follows `python -m`."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("older", type=Path)
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--only", nargs="+", default=[""], help="Keep the rows that have one of these words.")
    parser.add_argument("--rehearse", action="store_true")
    options = parser.parse_args()
    rows = [["Whole command", "Against", "Seconds", "Times as fast", "Peak MB"]]
    with tempfile.TemporaryDirectory() as scratch:
        for name, rival, *commands in comparisons(options, Path(scratch)):
            if any(word in f"{name} {rival}" for word in options.only):
                (ours, our_peak), (theirs, their_peak) = map(seconds_and_megabytes, commands)
                seconds, peaks = f"{ours:.1f} / {theirs:.1f}", f"{our_peak:,.0f} / {their_peak:,.0f}"
                rows.append([name, rival, seconds, f"{theirs / ours:.1f}", peaks])
                print(*rows[-1], sep=" | ", file=sys.stderr)
    print(markdown_table(rows))


def comparisons(options: argparse.Namespace, scratch: Path) -> Iterator[tuple[str, str, Command, Command]]:
    """Yields each row's name, the name of the rival, Stet's command and the rival's."""

    def recording(name: str) -> Path:
        return (
            options.corpora.resolve() / "recordings" / f"{'phone-sample' if options.rehearse else name}.opus"
        )

    def stet(*arguments: str | Path) -> Command:
        return Command(_HERE, ("engine.cli", *arguments, "--device", "cpu", "--to", "json"))

    def against_older(name: str, *arguments: str | Path) -> tuple[str, str, Command, Command]:
        return (
            name,
            "The older Stet",
            stet(*arguments),
            stet(*arguments)._replace(checkout=options.older.resolve()),
        )

    talk, transcript, words = recording("osce-msk0001"), scratch / "transcript.txt", scratch / "words.txt"
    turns = json.loads(talk.with_suffix(".json").read_bytes())["turns"]
    transcript.write_text("".join(f"{turn['speaker']}: {turn['text']}\n" for turn in turns), "utf-8")
    words.write_text(
        " ".join(bare_words(options.corpora, "icsi")[: 90 if options.rehearse else 9000]), "utf-8"
    )

    transcribe = ("transcribe", talk, "--model", "parakeet")
    yield against_older("Transcribing nine minutes", *transcribe)
    if options.peer:
        peer = Command(_HERE, ("benchmarks.peer", "run", options.peer.resolve(), talk))
        yield "Transcribing nine minutes", "The peer", stet(*transcribe), peer
    yield against_older("With speakers", *transcribe, "--speakers", "auto")
    yield against_older(
        "A clip of half a minute", "transcribe", recording("ami-en2009b-0"), "--model", "parakeet"
    )
    yield against_older("Aligning nine minutes", "align", transcript, talk)
    yield against_older("Accurate on 9,000 words", "restore", words, "--engine", "transformer")
    yield against_older("Fast on 9,000 words", "restore", words, "--engine", "gru")
    yield against_older("Whisper `base` on nine minutes", "transcribe", talk, "--model", "base")
    for name, source in (("German", "de-roleplay-2"), ("French", "fr-don-du-sang")):
        parakeet, whisper = (
            stet("transcribe", recording(source), "--model", it) for it in ("parakeet", "small")
        )
        yield f"Transcribing {name}", "Whisper `small`", parakeet, whisper


@cache
def seconds_and_megabytes(command: Command) -> tuple[float, float]:
    # An installed Stet has cached bytecode, as its libraries do, so let the rehearsal write it.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    began = time.perf_counter()
    # `python -m` looks in the working folder first, so each checkout runs its own code.
    process = subprocess.Popen(
        [sys.executable, "-m", *command.arguments], cwd=command.checkout, env=env, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {command}")
    return time.perf_counter() - began, usage.ru_maxrss * RSS_UNIT / 1e6


if __name__ == "__main__":
    main()
