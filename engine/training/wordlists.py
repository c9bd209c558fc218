"""Builds an engine's lexicon, its word pieces and its initial embeddings."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from engine.models.hub import HubFile, HubModel
from engine.models.roberta import PAD
from engine.restore.inputs.evidence import FIRST_PIECE
from engine.restore.inputs.letters import tagger_symbols
from engine.restore.inputs.roberta_pieces import RobertaPieces
from engine.restore.inputs.vocabulary import Vocabulary
from engine.text.lexicon import Lexicon
from engine.text.words import Case, key_of, unaccented
from engine.training.examples.stream import WordStream

PRETRAINED = HubModel(
    "BERT, whose embeddings training starts from",
    "google-bert/bert-base-uncased",
    "86b5e0934494bd15c9632b12f734a8a67f723594",
    (
        HubFile("vocab.txt", 231_508),
        HubFile(
            "model.safetensors",
            440_449_768,
            "68d45e234eb4a928074dfd868cead0219ab85354cc53d20e772753c6bb9169d3",
        ),
    ),
)
LEXICON_SIZE = 160_000
_WORDS_PER_LANGUAGE = 30_000
_RARE_ZIPF = 20
WHOLE_WORDS = 1500
"""How many words that are common in speech, such as "don't" and "gonna", get a piece of their own."""


def build_lexicon(stream: WordStream) -> Lexicon:
    """Builds the English lexicon from wordfreq.

    It is not built from the corpora, so that training meets some unknown words, as real use does.
    """
    typos, zipf = _run_together_pairs(stream), _wordfreq_frequencies("en", LEXICON_SIZE, str.isascii)
    return Lexicon(
        {key: value for key, value in zipf.items() if key not in typos or value > 30},
        _usual_name_spellings(stream),
    )


def build_multilingual_lexicon(stream: WordStream, codes: Sequence[str]) -> Lexicon:
    """Builds one lexicon for several languages. Each word gets its highest frequency in any of them."""
    listed = (
        item
        for code in codes
        for item in _wordfreq_frequencies(code, _WORDS_PER_LANGUAGE, str.isalpha).items()
    )
    zipf: dict[str, int] = {}
    for key, value in sorted(listed, key=lambda item: -item[1]):
        zipf.setdefault(key, value)
    return Lexicon(zipf, _usual_name_spellings(stream))


def _wordfreq_frequencies(code: str, count: int, is_wanted: Callable[[str], bool]) -> dict[str, int]:
    from wordfreq import get_frequency_dict  # An optional dependency, in the `train` extra.

    shares: dict[str, float] = defaultdict(float)
    for word, share in get_frequency_dict(code).items():
        if (key := key_of(word)).isalpha() and is_wanted(key):
            shares[key] += share
    commonest = sorted(shares, key=lambda key: -shares[key])[:count]
    return {key: round(10 * (9 + math.log10(shares[key]))) for key in commonest}


def _run_together_pairs(stream: WordStream) -> set[str]:
    """Finds common word pairs run together, like "ofthe", which web frequency lists count as words."""
    keys, numbers = np.unique([key_of(form)[:30] for form in stream.forms], return_inverse=True)
    words = numbers[stream.words["form"]]
    alone = dict(zip(keys.tolist(), np.bincount(words).tolist(), strict=True))
    pairs, counts = np.unique(words[:-1] * len(keys) + words[1:], return_counts=True)
    common = zip(pairs[counts >= 60].tolist(), counts[counts >= 60].tolist(), strict=True)
    joined = ((keys[pair // len(keys)] + keys[pair % len(keys)], count) for pair, count in common)
    return {key for key, count in joined if count > 100 * alone.get(key, 0)}


def _usual_name_spellings(stream: WordStream) -> dict[str, str]:
    """Returns the spelling of each name that is usually in mixed case, such as "iPhone", by its key."""
    capitalised: dict[str, Counter[str]] = defaultdict(Counter)
    mixed = set()
    for form, case, count in zip(
        stream.forms, stream.written_case, stream.mid_sentence_counts.tolist(), strict=True
    ):
        if case != Case.LOWER and count:
            capitalised[key_of(form)][form] += count
        if case == Case.MIXED:
            mixed.add(form)
    usual = {key: forms.most_common(1)[0] for key, forms in capitalised.items()}
    return {
        key: form for key, (form, count) in usual.items() if form in mixed and count > 1 and key[0].isalpha()
    }


def build_vocabulary(stream: WordStream, lexicon: Lexicon, pretrained: Path) -> Vocabulary:
    pieces = [
        piece
        for piece in _read_bert_pieces(pretrained)
        if piece.isascii() and (piece[0] != "[" or piece == "[UNK]")
    ]
    counts = _count_lower_case_forms(stream)
    known = set(pieces)
    whole = [word for word, _ in counts.most_common() if word not in known and word.isascii()][:WHOLE_WORDS]
    # Contractions also come without their apostrophe, and are then words of their own.
    bare = {key_of(word) for word in whole[:300] if "'" in word} - known - set(whole)
    return Vocabulary([*pieces, *whole, *sorted(bare)], lexicon)


def lexicon_from_stream(stream: WordStream, base: Lexicon | None = None) -> Lexicon:
    """Builds a lexicon of the words that occur more than once in the stream, extending `base` if given."""
    counts: Counter[str] = Counter()
    for word, count in _count_lower_case_forms(stream).items():
        if (key := key_of(word)).isalpha():
            # The spaces tagger reads letters without their accents.
            counts.update(
                dict.fromkeys({key, tagger_symbols(key)} if "_" not in tagger_symbols(key) else {key}, count)
            )
    zipf = {
        key: round(10 * (9 + math.log10(count / len(stream.words))))
        for key, count in counts.most_common()
        if count > 1
    }
    if base is None:
        return Lexicon(zipf, _usual_name_spellings(stream))
    # The taggers were trained on the base lexicon's ranks, so new words are added last, as rare words.
    return Lexicon(
        base.zipf | {key: _RARE_ZIPF for key in zipf if key not in base},
        base.spellings | _usual_name_spellings(stream),
    )


def vocabulary_from_stream(
    stream: WordStream, lexicon: Lexicon, words: int = 20_000, listed: int = 0
) -> Vocabulary:
    """Builds a vocabulary of the stream's top `words` and the lexicon's top `listed`, plus word pieces."""
    counts = _count_lower_case_forms(stream)
    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    size = min(len(counts) // 6 + 100, 8000)
    trainer = trainers.WordPieceTrainer(vocab_size=size, special_tokens=["[UNK]"], show_progress=False)
    tokenizer.train_from_iterator(map(unaccented, counts), trainer)
    whole = [word for word, count in counts.most_common(words) if count > 3]
    return Vocabulary(sorted({*tokenizer.get_vocab(), *whole, *islice(lexicon.zipf, listed)}), lexicon)


def _count_lower_case_forms(stream: WordStream) -> Counter[str]:
    counts: Counter[str] = Counter()
    for form, count in zip(stream.forms, np.bincount(stream.words["form"]).tolist(), strict=True):
        counts[form.lower().replace("’", "'")] += count
    return counts


def embeddings_from_bert(vocabulary: Vocabulary, width: int, pretrained: Path) -> torch.Tensor:
    """Reduces BERT's embeddings to `width` principal components. A new piece gets the mean of its parts."""
    with safe_open(pretrained / "model.safetensors", "pt") as weights:
        full = weights.get_tensor("bert.embeddings.word_embeddings.weight")
    original = Vocabulary(_read_bert_pieces(pretrained), vocabulary.lexicon)
    contractions = {key_of(piece): piece for piece in reversed(vocabulary.pieces) if "'" in piece}
    known = set(original.pieces)
    spelt = [piece if piece in known else contractions.get(piece, piece) for piece in vocabulary.pieces]
    return _reduce_by_pca(torch.stack([full[original.split(piece)].mean(0) for piece in spelt]), width)


def embeddings_from_xlm_roberta(vocabulary: Vocabulary, width: int, xlm_roberta: Path) -> torch.Tensor:
    """Returns initial embeddings from XLM-RoBERTa's, in which a word is close to its translations."""
    with safe_open(xlm_roberta / "model.safetensors", "pt") as weights:
        full = weights.get_tensor("roberta.embeddings.word_embeddings.weight")
    table = RobertaPieces(xlm_roberta).table([piece.removeprefix("##") for piece in vocabulary.pieces])
    vectors = torch.nn.functional.embedding_bag(torch.from_numpy(table), full, padding_idx=PAD)
    return _reduce_by_pca(vectors, width)


def _reduce_by_pca(vectors: torch.Tensor, width: int) -> torch.Tensor:
    vectors -= vectors.mean(0)
    axes = torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -width:]
    reduced = torch.nn.functional.normalize(vectors @ axes) * math.sqrt(width)
    fields = 0.15 * torch.randn(FIRST_PIECE, width)
    fields[0] = 0
    return torch.cat([fields, reduced])


def _read_bert_pieces(pretrained: Path) -> list[str]:
    return (pretrained / "vocab.txt").read_text(encoding="utf-8").split("\n")[:-1]
