import random
from collections import Counter
from pathlib import Path

import numpy as np

from engine.formats.corpora import ABANDONED, FILLER, CorpusTurn
from engine.restore.folders import EngineFolder
from engine.restore.inputs.evidence import Boundary
from engine.restore.inputs.vocabulary import Vocabulary
from engine.text.lexicon import Lexicon
from engine.text.marks import Mark
from engine.text.records import conventions_of
from engine.text.words import Case
from engine.training.examples.damage import BatchRandom, Damage, corrupt, with_fewer_commas
from engine.training.examples.labels import LabelWriter, read_labels
from engine.training.examples.lookalikes import Lookalikes
from engine.training.examples.recognised import with_transcribers_marks
from engine.training.examples.stream import IGNORED, build_stream
from engine.training.examples.talk import add_conversational_words
from engine.training.examples.words import WordExamples
from engine.training.recipes.distil import distilled_batch
from engine.training.run import TrainingRun
from engine.training.teacher import add_teacher_labels


def stream_of(*passages):
    return build_stream({"talk": [list(passages)]})


def test_marks_are_labelled_by_their_class_and_an_abbreviations_dot_is_none():
    stream = stream_of(CorpusTurn("Well: Mr. Lee paid 3.50 — twice! Why? In the U.S. It rained; we left..."))
    marks = {stream.forms[word["form"]]: word["mark"] for word in stream.words if word["mark"]}
    commas, periods = dict.fromkeys(["Well", "3.50"], Mark.COMMA), ["twice", "U.S", "rained", "left"]
    assert marks == commas | dict.fromkeys(periods, Mark.PERIOD) | {"Why": Mark.QUESTION}


def test_a_pause_lasts_until_the_same_speaker_goes_on():
    stream = stream_of(
        CorpusTurn("We left", "Ana", [[0, 0.25], [0.5, 1]]),
        CorpusTurn("Yes.", "Ben", [[1, 2]]),
        CorpusTurn("early.", "Ana", [[3, 4]]),
    )
    np.testing.assert_array_equal(stream.words["pause"], [0.25, 2, np.nan, np.nan])
    assert stream.words["boundary"].tolist() == [0, *[Boundary.TURN] * 3]


def test_fillers_abandoned_and_cut_off_words_are_labelled():
    stream = stream_of(CorpusTurn("um I I wa- went", labels=[[FILLER], [ABANDONED], [], [], []]))
    assert stream.words["disfluency"].tolist() == [1, 2, 0, 2, 0]


def test_a_recognisers_words_get_the_transcribers_marks_and_keep_their_own_as_evidence():
    heard = [CorpusTurn("we left. Early the tied was out", "A"), CorpusTurn("was it", "B")]
    written = [CorpusTurn("We left early, you see. The tide was out. Was it?")]
    assert [
        (turn.speaker, turn.text, turn.recognised) for turn in with_transcribers_marks(heard, written)
    ] == [
        ("A", "We left early. The tied was out.", "we left. Early the tied was out"),
        ("B", "Was it?", "was it"),
    ]


def test_a_recognisers_damage_puts_false_stops_at_long_pauses_and_adds_runs_of_capitals():
    shape = 400, 100
    none, lower, pause = np.zeros(shape, np.int64), np.full(shape, Case.LOWER), np.zeros(shape, np.float32)
    pause[:, 50] = 2
    damage = np.full((shape[0], 1), Damage.CAPTIONS)
    marks, case = corrupt(
        BatchRandom(np.random.default_rng(0), shape), damage, none, lower, lower, none, pause
    )
    stops = (marks == Mark.PERIOD).mean(axis=0)
    assert stops[50] > 5 * stops[:50].mean() > 0
    assert 0.2 < (case == Case.UPPER).any(axis=1).mean() < 0.4


def test_a_lesson_mixes_the_teachers_chances_with_the_written_mark_of_the_same_word(tmp_path):
    def teacher(words):
        chances = {"yes": [0.5, 0.5, 0, 0], "we": [1, 0, 0, 0], "left": [0, 0, 0, 1]}
        return np.array([chances[word] for word in words]).reshape(-1, 126, 4)

    run = TrainingRun(tmp_path, 1, False, None, lambda *_: None)
    run.begin()
    add_teacher_labels(
        teacher, stream_of(CorpusTurn("Yes we left. " * 200)), {"talk": 1}, tmp_path / "kept", run, 1e-6
    )
    lessons, vocabulary = read_labels(tmp_path / "kept"), Vocabulary.load(EngineFolder.of("gru").path)
    batch = distilled_batch(lessons, vocabulary.table(lessons.spellings), np.random.default_rng(0))
    for word, label in {"yes": [0.65, 0.35, 0, 0], "we": [1, 0, 0, 0], "left": [0, 0, 0.3, 0.7]}.items():
        labels = batch.labels["mark"][batch.inputs[..., 0] == vocabulary.table([word])[0, 0]]
        np.testing.assert_allclose(np.unique(labels, axis=0), [label], atol=1e-6)


def test_a_lesson_ends_where_the_teacher_stopped_reading(tmp_path):
    lengths, writer = np.array([[40], [43], [126]]), LabelWriter(tmp_path)
    is_read = np.arange(126) < lengths
    words, mark = np.where(is_read, "read", "unread").ravel().tolist(), np.where(is_read, Mark.NONE, IGNORED)
    writer.add(words, mark, mark, np.full((3, 126, 4), 0.25))
    writer.flush()
    lessons, vocabulary = read_labels(tmp_path), Vocabulary.load(EngineFolder.of("gru").path)
    table = vocabulary.table(lessons.spellings)
    batches = [distilled_batch(lessons, table, np.random.default_rng(seed)) for seed in range(20)]
    assert {batch.inputs.shape[1] for batch in batches} == {40, 43, 126}
    assert all((batch.inputs[..., 0] == vocabulary.table(["read"])[0, 0]).all() for batch in batches)


def test_labels_of_version_1_are_read():
    lessons = read_labels(Path(__file__).with_name("labels-version-1"))
    assert (sorted(lessons.spellings), lessons.lengths.tolist()) == (["left", "we", "yes"], [126] * 4)
    assert set(lessons.mark[lessons.spelling == lessons.spellings.index("left")]) == {Mark.PERIOD}


def test_a_sparing_writer_loses_some_commas_and_no_sentence():
    mark = np.tile([Mark.NONE, Mark.COMMA, Mark.PERIOD, Mark.QUESTION], (200, 25))
    sparing = with_fewer_commas(BatchRandom(np.random.default_rng(0), mark.shape), mark)
    assert set(mark[sparing != mark]) == {Mark.COMMA}
    assert 0.3 < (sparing != mark).any(axis=1).mean() < 0.7


def with_lookalikes():
    counts = {"mend": 5, "and": 900, "id": 6, "I'd": 100, "youre": 5, "you're": 600, "used": 50}
    stream = stream_of(CorpusTurn(" ".join(word for word, count in counts.items() for _ in range(count))))
    stems = ["men", "an", "i", "you", "use"]
    vocabulary = Vocabulary([*stems, "used", "##d", "##re", "[UNK]"], Lexicon(dict.fromkeys(stems, 60), {}))
    return stream, vocabulary, Lookalikes(stream, vocabulary)


def test_words_that_look_like_contractions_are_drawn_however_rare_but_a_transcribers_slips_are_not():
    stream, _, lookalikes = with_lookalikes()
    places = lookalikes.windows(np.random.default_rng(0), 3000, 1)
    drawn = Counter(stream.forms[form] for form in stream.words["form"][places].flat)
    assert drawn.keys() == {"mend", "and", "id"}
    assert drawn["id"] > 2 * drawn["and"] and 0.7 < drawn["mend"] / drawn["and"] < 1.4


def test_a_rare_lookalike_is_planted_in_careful_text_as_a_word_that_needs_no_apostrophe():
    _, vocabulary, lookalikes = with_lookalikes()
    assert lookalikes.outnumbered == ["id"]
    plain = stream_of(CorpusTurn("An id. " + "Use an " * 50_000))
    # With no real use to draw, every "id" in a batch is a planted one.
    lookalikes.places = lookalikes.places[:0]
    examples = WordExamples(plain, vocabulary, {"talk": 1}, lookalikes=lookalikes)
    batches = [examples(np.random.default_rng(seed)) for seed in range(10)]
    (row,) = vocabulary.table(["id"])
    labels = [it.labels["apostrophe"][(it.inputs[..., :2] == row[:2]).all(axis=-1)] for it in batches]
    assert 10 < sum(map(len, labels)) < 200 and set(np.concatenate(labels)) == {0}


def test_talk_is_added_around_a_speech_whose_own_words_and_names_stay():
    spanish, sentences = conventions_of("es"), ["La casa de Ana, en Lugo, arde.", "Marta llama ahora."]
    text = add_conversational_words(" ".join(sentences * 300), spanish, random.Random(0))
    words = iter(text.replace("La ", "la ").replace(",", "").replace(".", "").split())
    assert all(word in words for word in "la casa de Ana en Lugo arde Marta llama ahora".split() * 300)
    assert text.count("¿") == text.count("?") == text.count(", ¿") > 5
    assert ", la casa" in text and "Exacto" in text and " ehm " in text


def test_talk_opens_sentences_with_connectives_and_cuts_only_between_clauses():
    french, long = conventions_of("fr"), "Le train est parti très tôt, mais il est arrivé très tard."
    text = add_conversational_words(
        f"{long} L'Europe veut du pain, et du vin. C'est vrai. " * 300, french, random.Random(0)
    )
    assert 60 < text.count("tôt. ") < 200
    assert "Et le train" in text and "Mais c'est vrai" in text
    assert "europe" not in text and "pain. " not in text


def test_talk_mostly_speaks_of_others_where_a_debate_addresses_them_but_a_question_still_asks_you():
    speech, rng = "Das haben Sie gesagt. Sehen Sie das an. Was wollen Sie damit?", random.Random(0)
    turns = [add_conversational_words(speech, conventions_of("de"), rng) for _ in range(200)]
    assert 120 < sum(" sie " in turn for turn in turns) < 190
    assert all(turn.count(" Sie") >= 2 for turn in turns)
