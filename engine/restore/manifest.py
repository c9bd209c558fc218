"""An engine's `engine.json`: which scorers it has, and how they combine. This does not import torch."""

from collections.abc import Sequence
from enum import IntEnum, StrEnum
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from engine.errors import StetError
from engine.restore.catalogue import DEFAULT, MULTILINGUAL, MULTILINGUAL_TRANSFORMER
from engine.storage.atomic import atomic_save
from engine.text.language_codes import language_code
from engine.text.records import ENGLISH
from engine.transcript.features import ALL_FEATURES, Feature

FILE_NAME = "engine.json"
RECORD_FILE = "language.toml"
"""The file in which a user's engine keeps its own language record."""
VERSION = 2
ADAPTER = "adapter"
"""The file name, without its extension, of a RoBERTa adapter."""


class Head(StrEnum):
    """A tagger's output heads. Each classifies every word in one respect."""

    MARK = "mark"
    CASE = "case"
    APOSTROPHE = "apostrophe"
    PARAGRAPH = "paragraph"
    DISFLUENCY = "disfluency"
    OPENER = "opener"
    """Whether a question begins at the word. This places the Spanish ¿."""


class Disfluency(IntEnum):
    """The classes of the disfluency head. Older engines lack `CRUTCH`."""

    NONE = 0
    FILLER = 1
    ABANDONED = 2
    CRUTCH = 3


Weights = dict[Head, float]
"""The weight of a scorer's logits in the sum over all scorers, for each head that it scores."""


class Gru(Struct, frozen=True, tag_field="kind", tag="gru", omit_defaults=True):
    tagger: str
    weights: Weights
    words_alone: bool = False
    """If true, the tagger sees only the words, and not the file's marks, capitals, turns and times."""


class Roberta(Struct, frozen=True, tag_field="kind", tag="roberta"):
    tagger: str
    weights: Weights
    base: str
    """The pretrained model's name on Hugging Face."""


class Fillers(Struct, frozen=True, tag_field="kind", tag="fillers"):
    """Declares a scorer that flags the fillers listed in the language's record."""

    weights: Weights


class Ends(Struct, frozen=True, tag_field="kind", tag="ends"):
    """Declares a scorer that favours ending a sentence, wherever a person has not set the marks."""

    weights: Weights


Declared = Gru | Roberta | Fillers | Ends


class _ManifestVersion(Struct, frozen=True, kw_only=True):
    stet_engine: int = VERSION


class Manifest(_ManifestVersion, frozen=True, kw_only=True, tag_field="decoder", tag="words"):
    scorers: tuple[Declared, ...]
    second_opinion: Gru | None = None
    """An optional second scorer, which must agree before a mark is changed."""
    given: Weights = msgspec.field(default_factory=lambda: {Head.MARK: 1.0, Head.CASE: 2.5})
    """The weights of the marks and capitals that are already in the text, if an ASR system wrote them."""
    heard: Weights = msgspec.field(default_factory=lambda: {Head.MARK: 3.3, Head.CASE: 2.5})
    """The weights of the marks and capitals in the recording's ASR result."""
    spaces: str | None = "spaces"
    """The name of the tagger that restores missing spaces, if there is one."""
    language: str | None = "English"
    languages: tuple[str, ...] = ()
    """The language codes of a multilingual engine, which has these instead of `language`."""
    script: str = "Latin"
    others: str | None = None
    """The bundled engine that restores the languages which this one lacks."""
    borrows: tuple[str, ...] = ()
    """The bundled engines whose folders are searched for any file that this engine's folder lacks."""

    @property
    def punctuation_tagger(self) -> Gru:
        for item in self.scorers:
            if isinstance(item, Gru) and item.weights.keys() >= word_scorer().weights.keys():
                return item
        raise ValueError("no GRU scores marks, case, apostrophes and paragraphs")

    def with_punctuation_tagger(self, tagger: str) -> "Manifest":
        """Returns a copy whose punctuation tagger is named `tagger`, and which borrows no files."""
        renamed = msgspec.structs.replace(self.punctuation_tagger, tagger=tagger)
        scorers = (renamed if item == self.punctuation_tagger else item for item in self.scorers)
        return msgspec.structs.replace(self, scorers=tuple(scorers), borrows=())

    @property
    def codes(self) -> tuple[str, ...]:
        return self.languages or tuple(filter(None, [language_code(self.language)]))

    @property
    def features(self) -> frozenset[Feature]:
        removing = [item for item in self.scorers if Head.DISFLUENCY in item.weights]
        lacks = {
            Feature.SPACES: not self.spaces,
            Feature.APOSTROPHES: bool(self.languages),
            Feature.DISFLUENCIES: not removing,
            Feature.CRUTCHES: not any(isinstance(item, Gru) for item in removing),
            Feature.NUMBERS: self.language != ENGLISH.name,
            Feature.GRAMMAR: self.language != ENGLISH.name,
        }
        return ALL_FEATURES - {feature for feature, lacking in lacks.items() if lacking}

    @property
    def roberta(self) -> Roberta | None:
        return next((item for item in self.scorers if isinstance(item, Roberta)), None)


class PaperManifest(_ManifestVersion, frozen=True, kw_only=True, tag_field="decoder", tag="paper"):
    order: tuple[Feature, ...]


def word_scorer(tagger: str = "words") -> Gru:
    return Gru(tagger, dict.fromkeys((Head.MARK, Head.CASE, Head.APOSTROPHE, Head.PARAGRAPH), 1.0))


DISFLUENCY_SCORER = Gru("disfluencies", {Head.DISFLUENCY: 1.0})
FILLER_SCORER = Fillers({Head.DISFLUENCY: 1.0})
_END_SCORER = Ends({Head.MARK: 0.3})
"""The weight 0.3 gave the best F1 on held-out debates and press conferences."""


def multilingual_manifest(languages: Sequence[str]) -> Manifest:
    words = Gru("words", {**word_scorer().weights, Head.OPENER: 1.0})
    scorers = (words, _END_SCORER, FILLER_SCORER)
    return Manifest(scorers=scorers, spaces=None, language=None, languages=tuple(languages))


def english_manifest(*, removes: bool = True) -> Manifest:
    scorers = (word_scorer(), DISFLUENCY_SCORER) if removes else (word_scorer(),)
    return Manifest(scorers=scorers, others=MULTILINGUAL)


def roberta_manifest(base: str, roberta: Weights, gru: Weights, languages: Sequence[str] = ()) -> Manifest:
    """Returns the manifest that combines RoBERTa with the bundled GRU for English or for `languages`.

    The weights apply to scores from the words alone. The evidence in the file's own marks, capitals, turns
    and pauses is the difference between the GRU's scores with and without them, and is added at full weight.
    """
    words_only_gru = Gru(
        "words", {head: round(weight - 1, 6) for head, weight in gru.items()}, words_alone=True
    )
    fast = multilingual_manifest(languages) if languages else english_manifest()
    words, *others = fast.scorers
    return msgspec.structs.replace(
        fast,
        scorers=(words, Roberta(ADAPTER, roberta, base), words_only_gru, *others),
        others=fast.others and MULTILINGUAL_TRANSFORMER,
        borrows=(MULTILINGUAL if languages else DEFAULT,),
    )


def read_manifest(folder: Path) -> Manifest | PaperManifest:
    content = (folder / FILE_NAME).read_bytes()
    version = msgspec.json.decode(content, type=_ManifestVersion).stet_engine
    if version > VERSION:
        raise StetError(f"{folder}: a newer Stet trained this engine (version {version}); update Stet")
    if version == 1:
        return msgspec.json.decode(content, type=_Version1Manifest).migrated()
    manifest: Manifest | PaperManifest = msgspec.json.decode(content, type=Manifest | PaperManifest)
    return manifest


def write_manifest(folder: Path, manifest: Manifest | PaperManifest) -> None:
    with atomic_save(folder / FILE_NAME) as file:
        file.write(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")


class _Version1Manifest(Struct):
    kind: Literal["gru", "transformer", "paper"]
    stages: list[str]
    words: str = "words"
    language: str | None = None
    script: str = "Latin"
    base: str = ""
    blend: dict[Head, dict[str, float]] = msgspec.field(default_factory=dict)

    def migrated(self) -> Manifest | PaperManifest:
        if self.kind == "paper":
            return PaperManifest(order=tuple(map(Feature, self.stages)))
        if self.kind == "transformer":
            roberta, gru = (
                {head: of[name] for head, of in self.blend.items()} for name in ("roberta", "gru")
            )
            return roberta_manifest(self.base, roberta, gru)
        words = word_scorer(self.words)
        return Manifest(
            scorers=(words, DISFLUENCY_SCORER) if "disfluencies" in self.stages else (words,),
            spaces="spaces" if "spaces" in self.stages else None,
            language=self.language,
            script=self.script,
        )
