import numpy as np

from engine.restore.engines import engine_folder
from engine.restore.gaps import Mark
from engine.restore.lexicon import Lexicon
from engine.restore.word_inputs import Boundary, Vocabulary
from engine.training.corpora import ABANDONED, FILLER, Passage
from engine.training.distillation import Lessons, taught
from engine.training.stream import build_stream
from engine.training.word_examples import WordExamples


def stream_of(*passages):
    return build_stream({"talk": [list(passages)]})


def test_marks_are_labelled_by_their_class_and_an_abbreviations_dot_is_none():
    stream = stream_of(Passage("Well: Mr. Lee paid 3.50 — twice! Why? In the U.S. It rained; we left..."))
    marks = {stream.forms[word["form"]]: word["mark"] for word in stream.words if word["mark"]}
    commas, periods = dict.fromkeys(["Well", "3.50"], Mark.COMMA), ["twice", "U.S", "rained", "left"]
    assert marks == commas | dict.fromkeys(periods, Mark.PERIOD) | {"Why": Mark.QUESTION}


def test_a_pause_lasts_until_the_same_speaker_goes_on():
    stream = stream_of(
        Passage("We left", "Ana", [[0, 0.25], [0.5, 1]]),
        Passage("Yes.", "Ben", [[1, 2]]),
        Passage("early.", "Ana", [[3, 4]]),
    )
    np.testing.assert_array_equal(stream.words["pause"], [0.25, 2, np.nan, np.nan])
    assert stream.words["boundary"].tolist() == [0, *[Boundary.TURN] * 3]


def test_fillers_abandoned_and_cut_off_words_are_labelled():
    stream = stream_of(Passage("um I I wa- went", labels=[[FILLER], [ABANDONED], [], [], []]))
    assert stream.words["disfluency"].tolist() == [1, 2, 0, 2, 0]


def test_a_lesson_mixes_the_teachers_chances_with_the_written_mark_of_the_same_word():
    stream, folder = stream_of(Passage("Yes we left. " * 200)), engine_folder("gru")
    vocabulary = Vocabulary.load(folder, Lexicon.load(folder))
    places = np.arange(126) + np.array([[0], [100], [302]])
    chances = np.array([[0.5, 0.5, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1]], np.float32)[places % 3]
    examples = WordExamples(stream, vocabulary, {"talk": 1})
    batch = taught(Lessons(places, chances), examples, np.random.default_rng(0))
    for word, label in {"yes": [0.65, 0.35, 0, 0], "we": [1, 0, 0, 0], "left": [0, 0, 0.3, 0.7]}.items():
        labels = batch.labels["mark"][batch.inputs[..., 0] == vocabulary.table([word])[0, 0]]
        np.testing.assert_allclose(np.unique(labels, axis=0), [label], atol=1e-6)
