"""Prepares the Brown Corpus as in Sivakumar et al. (2021): four-sentence paragraphs, split 80:20."""

import hashlib
import lzma
import re
import tarfile
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from engine.errors import StetError
from engine.evaluation.references import Reference
from engine.storage.atomic import read_error
from engine.transcript.blocks import make_turn
from engine.transcript.model import Transcript

FILE_NAME = "brown.tar.xz"
SENTENCES_IN_A_PARAGRAPH = 4
TEST_SHARE = 0.2

_TEXT_NAME = re.compile(r"c[a-r]\d\d")
_SIGNS = str.maketrans({"-": " ", "%": " percent"})
_OTHER_MARKS = re.compile(r"[^A-Za-z0-9 ]")


@dataclass(frozen=True)
class BrownCorpus:
    """The training and test paragraphs. Both are shuffled, so any first few are a fair sample."""

    train: tuple[str, ...]
    test: tuple[str, ...]


def read_brown(path: Path) -> BrownCorpus:
    """Reads NLTK's archive of the tagged Brown Corpus, and splits it into training and test paragraphs."""
    sentences, size = _read_tagged_sentences(path), SENTENCES_IN_A_PARAGRAPH
    starts = sorted(range(0, len(sentences), size), key=lambda start: hashlib.sha256(b"%d" % start).digest())
    paragraphs = [
        text
        for start in starts
        if (text := join_clean_tokens(_untagged_tokens(sentences[start : start + size])))
    ]
    tested = round(len(paragraphs) * TEST_SHARE)
    if not tested:
        raise StetError(f"{path}: holds too little of the Brown Corpus (files ca01 to cr09) to split")
    return BrownCorpus(tuple(paragraphs[tested:]), tuple(paragraphs[:tested]))


def brown_reference(path: Path) -> Reference:
    """Returns the Brown test paragraphs as a reference, with one turn for each paragraph."""
    name = Path(path.name.removesuffix(".xz")).stem
    return Reference(name, (Transcript(tuple(map(make_turn, read_brown(path).test))),))


def join_clean_tokens(tokens: Iterable[str]) -> str:
    """Joins tokens, keeping only letters, digits, spaces, commas and periods. ! ? : ; become periods."""
    words: list[str] = []
    starts_sentence = False
    for token in tokens:
        if token in (",", ".", "!", "?", ":", ";"):
            if words and not words[-1].endswith("."):
                words[-1] = words[-1].rstrip(",") + ("," if token == "," else ".")
                starts_sentence = token not in ",."
            continue
        for word in _OTHER_MARKS.sub("", unicodedata.normalize("NFKD", token).translate(_SIGNS)).split():
            words.append(word[0].upper() + word[1:] if starts_sentence else word)
            starts_sentence = False
    return " ".join(words)


def _untagged_tokens(sentences: Iterable[str]) -> list[str]:
    return [tagged.rpartition("/")[0] for sentence in sentences for tagged in sentence.split()]


def _read_tagged_sentences(path: Path) -> list[str]:
    texts = {}
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                name = member.name.rpartition("/")[2]
                if member.isfile() and _TEXT_NAME.fullmatch(name) and (file := archive.extractfile(member)):
                    texts[name] = file.read().decode()
    except OSError as error:
        raise read_error(path, error) from error
    except (tarfile.TarError, lzma.LZMAError, EOFError, UnicodeDecodeError) as error:
        raise StetError(f"{path}: not an archive of the Brown Corpus") from error
    return [line for name in sorted(texts) for line in texts[name].splitlines() if line.strip()]
