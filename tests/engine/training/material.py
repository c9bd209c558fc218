"""Made-up transcripts and corpora, in languages with rules simple enough to learn in seconds."""

import json
import lzma
import random

PEOPLE = ("Marta", "Jonas", "Lena", "Emil")
THINGS = ("den Garten", "die Straße", "das Haus", "den Zug", "die Stadt")


def german(sentences, seed=0):
    rng = random.Random(seed)
    shapes = ("Heute sieht {0} {1}.", "Warum sucht {0} {1}?", "Wir wissen, dass {0} {1} mag.")
    return " ".join(
        rng.choice(shapes).format(rng.choice(PEOPLE), rng.choice(THINGS)) for _ in range(sentences)
    )


def swedish(sentences, seed=0):
    rng = random.Random(seed)
    shapes = ("Idag ser {0} {1}.", "Varför söker {0} efter {1}?", "Vi vet att {0} tycker om {1}.")
    things = ("trädgården", "gatan", "huset", "tåget", "staden")
    return " ".join(
        rng.choice(shapes).format(rng.choice(PEOPLE), rng.choice(things)) for _ in range(sentences)
    )


def house_style(sentences, seed=0):
    """English in which the Committee and its papers always have capitals."""
    rng = random.Random(seed)
    papers, deeds = ("Report", "Budget", "Agenda", "Plan"), ("read", "approved", "rejected", "discussed")
    return " ".join(
        f"The Committee {rng.choice(deeds)} the {rng.choice(papers)} and the {rng.choice(papers)}."
        for _ in range(sentences)
    )


def transcripts_in_a_style(count):
    """For `study_in`. Their writer puts a comma before every "and"."""
    return {f"styled{seed}_txt": house_style(260, seed).replace(" and", ", and") for seed in range(count)}


def write_corpus(path, documents):
    """Each document is a list of turns."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(lzma.compress("\n".join(json.dumps({"turns": turns}) for turns in documents).encode()))
