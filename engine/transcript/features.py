"""The features, which are the kinds of suggestion, with the label, colours and behaviour of each."""

from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import Any, NamedTuple


class Slot(Enum):
    """The part of the text that a suggestion changes. Two suggestions never share a slot at one place."""

    APOSTROPHE = auto()
    MARK = auto()
    SPACE = auto()
    """A space, hyphen, dash or paragraph break after a word, and after any mark that the word has."""
    LETTERS = auto()
    WORDS = auto()
    """Whole words. Such a suggestion masks (hides) all other suggestions among those words."""


class _FeatureSpec(NamedTuple):
    name: str
    """The name used in files and on the command line."""
    label: str
    slot: Slot
    light: str
    dark: str
    """`light` and `dark` are the feature's highlight colours in the two themes."""
    action: str = ""
    """How the review describes the feature's suggestions, if one description fits them all."""
    fallback: str | None = None
    """While this feature is off, its suggestions are shown as suggestions of the fallback feature."""
    alters_words: bool = False
    """Whether the feature adds, removes or replaces words."""
    rewords: bool = False
    """Whether the feature replaces words with other words, leaving the marks and spaces beside them alone.

    To add or remove a word, such a suggestion includes a neighbour: "went" becomes "[I] went".
    """
    layer: int = 0
    """Of two suggestions over the same words, the one in the higher layer masks the other."""


class Feature(StrEnum):
    SPACES = _FeatureSpec("spaces", "Spaces", Slot.SPACE, "#0b7479", "#56c7cc", "Add a space")
    PERIODS = _FeatureSpec("periods", "Periods", Slot.MARK, "#1f62c9", "#7db1ff")
    COMMAS = _FeatureSpec("commas", "Commas", Slot.MARK, "#586779", "#a0aec0")
    QUESTIONS = _FeatureSpec(
        "questions", "Question marks", Slot.MARK, "#ad2c86", "#ee8fd0", fallback="periods"
    )
    CAPITALS = _FeatureSpec("capitals", "Capitals", Slot.LETTERS, "#2b7532", "#7bc882")
    APOSTROPHES = _FeatureSpec(
        "apostrophes", "Apostrophes", Slot.APOSTROPHE, "#7046c9", "#b9a0f7", "Add an apostrophe"
    )
    PARAGRAPHS = _FeatureSpec(
        "paragraphs", "Paragraphs", Slot.SPACE, "#a85400", "#f0a653", "Start a paragraph"
    )
    DISFLUENCIES = _FeatureSpec(
        "disfluencies", "Ums and repeats", Slot.WORDS, "#bb3329", "#ff8f85", alters_words=True, layer=1
    )
    CRUTCHES = _FeatureSpec(
        "crutches", "Filler phrases", Slot.WORDS, "#8a5140", "#dba896", alters_words=True, layer=2
    )
    DASHES = _FeatureSpec("dashes", "Hyphens and dashes", Slot.SPACE, "#84429e", "#d7a3ea")
    BACKCHANNELS = _FeatureSpec(
        "backchannels", "Listener’s murmurs", Slot.WORDS, "#a8325a", "#f59ab8", alters_words=True, layer=3
    )
    NUMBERS = _FeatureSpec(
        "numbers", "Numbers", Slot.WORDS, "#686b00", "#c5c95a", alters_words=True, rewords=True
    )
    WORDS = _FeatureSpec("words", "Words", Slot.WORDS, "#006d9c", "#62c3f0", alters_words=True, rewords=True)
    GRAMMAR = _FeatureSpec(
        "grammar", "Grammar", Slot.WORDS, "#00735a", "#5fd0ae", alters_words=True, rewords=True
    )
    # Edits are another person's changes in Word. No engine suggests edits, and they can't be switched off.
    EDITS = _FeatureSpec(
        "edits", "Edits", Slot.WORDS, "#5a4fcf", "#a9a2ff", alters_words=True, rewords=True, layer=4
    )

    def __new__(cls, name: str, *_: Any) -> "Feature":
        member = str.__new__(cls, name)
        member._value_ = name
        return member

    def __init__(self, *columns: Any) -> None:
        row = _FeatureSpec(*columns)
        self.label, self.slot, self.action, self.layer = row.label, row.slot, row.action, row.layer
        self.alters_words, self.rewords = row.alters_words, row.rewords
        self.colours = {"light": row.light, "dark": row.dark}
        self._fallback = row.fallback

    @cached_property
    def fallback(self) -> "Feature | None":
        return None if self._fallback is None else Feature(self._fallback)


SWITCHES = tuple(feature for feature in Feature if feature is not Feature.EDITS)
"""The features that an engine suggests and that the user can switch off, in the order of the table."""
ALL_FEATURES = frozenset(SWITCHES)
ENGINE_FEATURES = ALL_FEATURES - {Feature.GRAMMAR}
"""The features that the engine itself suggests. Grammar has its own tagger, which needs a download."""
DEFAULT_FEATURES = frozenset(feature for feature in Feature if not feature.alters_words) - {Feature.DASHES}
_CLEAN_FEATURES = DEFAULT_FEATURES | {Feature.DASHES, Feature.DISFLUENCIES, Feature.CRUTCHES}
# No preset includes Grammar, because it could "correct" a speaker's dialect.
_READABLE_FEATURES = _CLEAN_FEATURES | {Feature.BACKCHANNELS, Feature.NUMBERS, Feature.WORDS}


class Preset(StrEnum):
    """A named choice of which features are switched on."""

    VERBATIM = "verbatim"
    CLEAN = "clean"
    READABLE = "readable"

    @property
    def label(self) -> str:
        return self.title()

    @property
    def summary(self) -> str:
        changes = {Preset.VERBATIM: "Keep Every Word", Preset.CLEAN: "Drop Ums, Repeats and Filler Phrases"}
        return changes.get(self, "Also Drop Murmurs, Change Numbers and Words")

    @property
    def features(self) -> frozenset[Feature]:
        return {Preset.VERBATIM: DEFAULT_FEATURES, Preset.CLEAN: _CLEAN_FEATURES}.get(
            self, _READABLE_FEATURES
        )
