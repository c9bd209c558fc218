"""How many names the finder lists, and how well a listed name is told from the same word.

    python -m benchmarks.names CORPORA LABELS [--dev] [--restore] [--language CODE [--fit]]

The reference names are model-labelled, and cached in the folder LABELS. Thresholds are chosen with --dev.
Labelling another language than English needs spaCy and the model that LABELLERS names.
docs/measurements/names.md gives the method.
"""

import argparse
import json
import lzma
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import regex
from scipy.optimize import minimize

from engine.evaluation.tables import markdown_table
from engine.formats.corpora import read_documents
from engine.names.finding.kinds import NameKind
from engine.names.finding.nouns import NameOrNounClassifier, weights_file
from engine.names.finding.survey import find_name_candidates
from engine.names.homonyms import ASK_RANGE
from engine.names.matching import NameMatcher, Pseudonym
from engine.names.spellings import folded
from engine.names.vocabulary import word_counts
from engine.restore.request import Request
from engine.text.usage import word_uses_in
from engine.training.held_out import is_held_out, training_documents
from engine.transcript.blocks import make_turn
from engine.transcript.model import Transcript

LABELLER = "dslim/bert-base-NER"
LABELLERS = {"de": "de_core_news_lg"} | {
    code: f"{code}_core_news_md" for code in ("es", "fr", "it", "nl", "pt")
}
DEV_SOURCES = ("rev16", "crd3", "changelog", "whitehouse", "gum-open", "ami", "uk-inquiry")
DEV_DOCUMENTS, DEV_WORDS = 3, 3000
SURE = 0.8
PENALTY, RARE = 0.5, 30
WINDOW = 900
"""How many characters the labeller reads at once."""
KINDS = {"PER": NameKind.PERSON, "LOC": NameKind.PLACE, "ORG": NameKind.ORGANISATION}
HOMONYMS = "Will Mark Rose Bill Hope Grace May Pat Frank Sue Rob Joy Art Dawn Baker Brown Young Long".split()
SURNAME = "Okonjo"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--restore", action="store_true", help="Also measure bare text after a Restore.")
    parser.add_argument("--language", choices=LABELLERS)
    parser.add_argument("--fit", action="store_true", help="Fit the weights that tell names from nouns.")
    options = parser.parse_args()
    if options.fit:
        fit(labelled_by_spacy(options.corpora, options.labels, options.language, dev=True), options.language)
        return
    if options.language:
        other_language(options.corpora, options.labels, options.language, options.dev)
        return
    found = labelled(options.corpora, options.labels, options.dev)
    texts = {"Punctuated": as_written, "Bare": bare}
    forms = {name: [transcript(map(form, item["turns"])) for item in found] for name, form in texts.items()}
    if options.restore:
        from engine.workflow.loading import load_engine

        engine = load_engine(device="cpu")
        forms["Bare, then restored"] = [engine.restore(item, Request()) for item in forms["Bare"]]
    heading = ["Text", "Names", "Listed", "Of the list, names", "Right kind", "Words a CPU second"]
    print(markdown_table([heading, *([name, *finding(found, given)] for name, given in forms.items())]))
    heading = ["Text", "Names", "Replaced", "Replaced or asked", "Words", "Kept", "Asked about"]
    print(markdown_table([heading, *([name, *telling(found, form)] for name, form in texts.items())]))
    as_parts = ([f"{name}, as a part", *telling(found, form, SURNAME)] for name, form in texts.items())
    print(markdown_table([heading, *as_parts]))


def other_language(corpora: Path, labels: Path, language: str, dev: bool) -> None:
    sources = labelled_by_spacy(corpora, labels, language, dev)
    sources["All"] = [item for found in sources.values() for item in found]
    rows = [["Source", "Text", "Names", "Listed", "Of the list, names", "Right kind", "Words a CPU second"]]
    for name, form in {"Punctuated": as_written, "Bare": bare}.items():
        for source, found in sources.items():
            rows.append([source, name, *finding(found, [transcript(map(form, it["turns"])) for it in found])])
    print(markdown_table(rows))


def fit(sources: dict[str, list[dict]], language: str) -> None:
    """Each distinct word of a document counts once, and a rare one once more as if the corpora lacked it."""
    weights = {}
    for kind, form in {"cased": as_written, "bare": bare}.items():
        examples = [
            it for found in sources.values() for item in found for it in examples_of(item, form, language)
        ]
        features, labels, shares = zip(*examples, strict=True)
        table = np.array([list(item.values()) for item in features], dtype=float)
        signs, shares = np.where(labels, 1, -1), np.array(shares)

        def loss(weights, table=table, signs=signs, shares=shares):
            return shares @ np.logaddexp(0, -signs * (table @ weights)) + PENALTY * weights @ weights

        fitted = minimize(loss, np.zeros(table.shape[1]), method="L-BFGS-B").x
        weights[kind] = dict(zip(features[0], fitted.round(2).tolist(), strict=True))
    weights_file(language).write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")


def examples_of(
    document: dict, form: Callable[[str], str], language: str
) -> Iterator[tuple[dict, bool, float]]:
    """For each word that may be a name: its features, whether it is one, and how much it counts."""
    texts = [word_uses_in(form(turn)) for turn in document["turns"]]
    nouns, cased = NameOrNounClassifier(language, texts), form is as_written
    names = {word for name, _ in document["names"] for word in words_of(name)}
    counts = Counter(use.key for uses in texts for use in uses)
    for uses in texts:
        for index, use in enumerate(uses):
            if nouns.may_be_name(use, cased) and not (cased and use.form.islower()):
                yield nouns.features(uses, index), use.key in names, 1 / counts[use.key]
                if sum(word_counts(use.form, language)) < RARE:
                    yield nouns.features(uses, index, is_counted=False), use.key in names, 1 / counts[use.key]


def as_written(text: str) -> str:
    return text


def bare(text: str) -> str:
    return " ".join(regex.sub(r"[^\w'’ -]|(?<!\w)-|-(?!\w)", " ", text.lower()).split())


def transcript(texts: Iterator[str]) -> Transcript:
    return Transcript(tuple(make_turn(text, f"Speaker {number % 2}") for number, text in enumerate(texts)))


def words_of(name: str) -> set[str]:
    return {use.key for use in word_uses_in(name) if len(use.key) > 1 and use.key not in ("the", "of", "and")}


def reference(document: dict) -> dict[str, tuple[str, NameKind]]:
    """Its distinct people, places and organisations. The transcriber too has given each a capital."""
    names = ((name, KINDS[kind]) for name, kind in document["names"] if kind in KINDS)
    return {folded(name): (name, kind) for name, kind in names if name != name.lower() and words_of(name)}


def finding(found: list[dict], given: list[Transcript]) -> list[str]:
    """A name is listed if all its words are. A listed item is a name if it shares a word with one."""
    tally, start = Counter(), time.process_time()
    for document, item in zip(found, given, strict=True):
        listed, names = find_name_candidates(item), reference(document)
        listed_words = {word for candidate in listed for word in words_of(candidate.name)}
        name_words = {word for name, _ in names.values() for word in words_of(name)}
        kinds = [(names[key][1], it.kind) for it in listed if (key := folded(it.name)) in names]
        tally.update(
            names=len(names),
            found=sum(words_of(name) <= listed_words for name, _ in names.values()),
            listed=len(listed),
            right=sum(bool(words_of(candidate.name) & name_words) for candidate in listed),
            kinds=len(kinds),
            right_kinds=sum(due == guess for due, guess in kinds),
            words=sum(len(turn.split()) for turn in document["turns"]),
        )
    shares = (("found", "names"), ("right", "listed"), ("right_kinds", "kinds"))
    speed = tally["words"] / (time.process_time() - start)
    return [
        f"{tally['names']}",
        *(f"{tally[part] / tally[whole]:.1%}" for part, whole in shares),
        f"{speed:,.0f}",
    ]


def telling(found: list[dict], form: Callable[[str], str], surname: str = "") -> list[str]:
    """Each homonym in turn takes the place of every person who is called by one word.

    With a surname, the list has only the full name.
    """
    names, words = [], []
    for document in found:
        people = [
            name for name, kind in reference(document).values() if kind is NameKind.PERSON and name.isalpha()
        ]
        person = regex.compile(r"(?<!\p{Lu}\w+ )\b\L<people>\b(?! \p{Lu}\w)", people=[*people, "\0"])
        for homonym in HOMONYMS:
            listed = NameMatcher([Pseudonym(f"{homonym} {surname}".strip(), "P1")])
            for turn in document["turns"]:
                if len(pieces := person.split(turn)) > 1:
                    marked = form("Xqx".join(pieces))
                    before = regex.split("(?i)xqx", marked)
                    starts = {len(homonym.join(before[:count])) for count in range(1, len(before))}
                    mentions = listed.mentions(regex.sub("(?i)xqx", form(homonym), marked))
                    names += [item for item in mentions if item.start in starts]
                if homonym.lower() in turn.lower() and not any(
                    homonym in name for name, _ in document["names"]
                ):
                    text = form(turn)
                    words += [
                        item
                        for item in listed.mentions(text)
                        if text[item.start : item.end].lower() == homonym.lower()
                        and not text[item.end : item.end + 1].isalpha()
                    ]
    shares = (
        np.mean([item.pseudonym is not None for item in names]),
        np.mean([item.probability > ASK_RANGE[0] for item in names]),
        np.mean([item.pseudonym is None for item in words]),
        np.mean([ASK_RANGE[0] < item.probability < ASK_RANGE[1] for item in words]),
    )
    replaced, caught, kept, asked = (f"{share:.1%}" for share in shares)
    return [f"{len(names)}", replaced, caught, f"{len(words)}", kept, asked]


def documents(corpora: Path, dev: bool) -> Iterator[list[str]]:
    """Each document as the texts of its turns."""
    if not dev:
        with lzma.open(corpora / "eval" / "interviews.jsonl.xz", "rt", encoding="utf-8") as lines:
            yield from ([turn["text"] for turn in json.loads(line)["transcribers"]["rev"]] for line in lines)
        return
    for source in DEV_SOURCES:
        for document in islice(training_documents(corpora, source, held_out=True), DEV_DOCUMENTS):
            words = "\n".join(turn.text for turn in document).split(" ")
            yield " ".join(words[:DEV_WORDS]).split("\n")


def labelled(corpora: Path, folder: Path, dev: bool) -> list[dict]:
    """For each document, its `turns` and its `names`, each as text and kind."""
    path = folder / ("dev.json" if dev else "interviews.json")
    if not path.exists():
        from transformers import pipeline

        labeller = pipeline("ner", LABELLER, aggregation_strategy="first")
        found = []
        for turns in documents(corpora, dev):
            windows = regex.findall(
                rf"(?s).{{1,{WINDOW}}}(?:(?<=[.?!])\s|$)|.{{1,{WINDOW}}}\s", " ".join(turns)
            )
            names = [
                (window[item["start"] : item["end"]], item["entity_group"])
                for window in windows
                for item in labeller(window)
                if item["score"] >= SURE
            ]
            found.append({"turns": turns, "names": names})
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(found), encoding="utf-8")
    return json.loads(path.read_bytes())


def labelled_by_spacy(corpora: Path, folder: Path, language: str, dev: bool) -> dict[str, list[dict]]:
    """As `labelled`, for each source. A name is an entity's words that are tagged as proper nouns."""
    path = folder / f"{language}-{'dev' if dev else 'test'}.json"
    if not path.exists():
        import spacy

        labeller, found = spacy.load(LABELLERS[language], exclude=["parser", "lemmatizer"]), {}
        for part in ("train",) if dev else ("talk", "eval"):
            for file in sorted((corpora / "languages" / part).glob(f"{language}-*.jsonl.xz")):
                source = found[file.name.removesuffix(".jsonl.xz")] = []
                for number, document in enumerate(read_documents(file)):
                    if is_held_out(number) or not dev:
                        turns = [turn.text for turn in document]
                        names = [
                            (" ".join(word.text for word in entity if word.pos_ == "PROPN"), entity.label_)
                            for text in labeller.pipe(turns)
                            for entity in text.ents
                        ]
                        source.append({"turns": turns, "names": names})
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(found), encoding="utf-8")
    return json.loads(path.read_bytes())


if __name__ == "__main__":
    main()
