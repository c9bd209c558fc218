"""How well the shipped weights do on small English inputs on which restorers go wrong."""

import re

import pytest

from engine.transcript.blocks import make_turn
from engine.transcript.model import Cue, Position, TimedWord, Transcript
from tests.engine.restore.restoring import TALK, bare, restore, restored, suggestions_of


def cues(*texts, pause=0.0):
    starts = [len(" ".join([*texts[:number], ""])) for number in range(len(texts))]
    timed = [
        Cue(start, number * (2 + pause), number * (2 + pause) + 2) for number, start in enumerate(starts)
    ]
    return Transcript((make_turn(" ".join(texts), cues=timed),))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("they found 23.", "They found 23."),
        ("the wall is 2.5 metres high", "The wall is 2.5 metres high."),
        ("that's where we're gonna live", "That's where we're gonna live."),
        ("whatdoyouwanttodo", "What do you want to do?"),
        ("He was born in Dublin He died there", "He was born in Dublin. He died there."),
        ("They live in small mountain. Villages.", "They live in small mountain villages."),
        ("she bought an iphone from the bbc", "She bought an iPhone from the BBC."),
        ("I DIDNT SEE HER ON FRIDAY", "I didn't see her on Friday."),
        ("dr. jones left at 6 p.m. by train", "Dr. Jones left at 6 p.m. by train."),
        ("we fly to the u.k. at 9 a.m. on monday", "We fly to the U.K. at 9 a.m. on Monday."),
        ("It snowed.They stayed,happily.", "It snowed. They stayed, happily."),
        ("she ran to thestation and tookthe train", "She ran to the station and took the train."),
        ("i know its late but the dog lost its ball", "I know it's late, but the dog lost its ball."),
        ("were going to ask where they were", "We're going to ask where they were."),
        ("We fell by .5 percent.", "We fell by .5 percent."),
        ("MR OBRIEN SOLD HIS 2ND CAR IN THE 1960S", "Mr O'Brien sold his 2nd car in the 1960s."),
        ("mcallister and mcgregor left", "McAllister and McGregor left."),
        ("We know that JANE FOSTER WAS NOT A doctor.", "We know that Jane Foster was not a doctor."),
        ("(sighs) that was close", "(sighs) That was close."),
        ("-not today.", "-Not today."),
        (cues("they flew to", "boston last year"), "They flew to Boston last year."),
        (cues("he closed the", "door", pause=4), "He closed the door."),
        (cues("We looked…", "…and looked."), "We looked… …and looked."),
    ],
)
def test_the_right_result(given, expected):
    assert restored(given) == expected


def missed(sentences):
    """Those that don't come back, commas aside, from lower case with no marks or apostrophes."""
    results = {text: restored(re.sub(r"[,.?']", "", text.lower())) for text in sentences}
    return [got for text, got in results.items() if got.replace(",", "") != text.replace(",", "")]


def test_most_names_with_several_capitals_get_them_all():
    sentences = [
        "He landed in Normandy on D-Day.",
        "She works for Coca-Cola in Atlanta.",
        "We watched it on YouTube.",
        "They wrote it in JavaScript.",
        "He bought a Rolls-Royce.",
        "She studied African-American history.",
        "I sent it through PayPal.",
        "We ate at McDonald's.",
    ]
    assert len(missed(sentences)) <= 2


def test_most_words_that_look_like_contractions_are_told_from_them():
    sentences = [
        "They mend the nets in winter.",
        "We keep the tools in the shed.",
        "She was ill for a week.",
        "He found a shell on the beach.",
        "Show me your ID at the door.",
        "The water comes from a well.",
        "I'd like to stay.",
        "I think she'll be late.",
        "He said he'd call.",
        "Tomorrow I'll ask them.",
    ]
    assert len(missed(sentences)) <= 1


def test_id_in_punctuated_text_is_seldom_taken_for_a_contraction():
    assert " id not " in restored("Why is that customer id not showing up?").lower()
    sentences = [
        "Send me the order id and I will look.",
        "The user id never changes.",
        "Is the session id still valid?",
        "Each row has an id like that one.",
        "We use the device id just for logging.",
        "Is the patient id not on the form?",
        "The staff id never gets printed.",
        "Does the ticket id have to match?",
    ]
    assert sum("'d" in restored(text).lower() for text in sentences) <= 1


@pytest.mark.parametrize(
    "given", [TALK, "She came. He went. Who knows?", "We met Kofi Andoh. Formatters came up."]
)
def test_good_text_is_left_alone(given):
    assert suggestions_of(restore(given)) == []


@pytest.mark.parametrize("words", ["save the whales", "throwback thursday", "keep it simple"])
def test_a_hashtag_that_is_split_gets_no_mark_inside(words):
    text = restored(f"she tagged it #{words.replace(' ', '')} and left", split_hashtags=True)
    assert f"#{words}" in text.lower()


def test_the_letter_after_a_restored_apostrophe_stays_small():
    lines = ("the ceos office called", "what is the fbis view", "why is that customer id not showing up")
    endings = re.findall(r"'(\w)", " ".join(map(restored, lines)))
    assert endings and all(map(str.islower, endings))


def test_punctuation_that_stops_halfway_is_completed():
    text = restored("It started early. then we missed the bus and nobody knew what to do")
    assert re.fullmatch(r"It started early\. Then,? we missed the bus,? and nobody knew what to do\.", text)


@pytest.mark.parametrize("odd", ["www.example.com", "λόγος"])
def test_one_address_or_foreign_word_does_not_keep_a_passage_unspaced(odd):
    letters = bare(TALK).replace(" ", "")
    assert restored(letters + odd + letters).count("The old roof was leaking") == 2


def test_a_turn_that_was_split_in_mid_text_gets_its_end_and_its_capital():
    turns = (
        make_turn("It was late. We went to the station", "Ana"),
        make_turn("did you take the train?", "Bo"),
    )
    assert restored(Transcript(turns)) == "It was late. We went to the station.|Did you take the train?"


def test_unknown_names_are_not_shredded():
    assert bare(restored("we run zotero in aberystwyth")) == "we run zotero in aberystwyth"


def test_a_hashtag_is_split_only_on_request():
    assert (
        bare(restored("#savetheplanet", within=(Position(0, 0, 0), Position(0, 0, 14)), split_hashtags=True))
        == "#save the planet"
    )


def test_the_glossary_decides_case_and_is_never_split():
    glossary = ("Thestation", "deVries", "Blue Harbour Trust")
    text = restored("devries met the blue harbour trust at thestation", glossary=glossary)
    assert text.replace(",", "") == "deVries met the Blue Harbour Trust at Thestation."
    assert " Thestation" in restored("wemetatthestationlastweek", glossary=glossary)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("It is new. York times are hard.", "York times"),
        ("it is an nvivo-based study", "an NVivo-based study"),
        ("weusedqualtricsatwork", "We used Qualtrics at work"),
    ],
)
def test_a_term_keeps_to_its_sentence_and_spares_its_neighbours(given, expected):
    assert expected in restored(given, glossary=("New York Times", "NVivo", "Qualtrics"))


def test_a_pause_makes_a_sentence_end_likelier():
    text = "we had a look at the numbers yesterday they seemed fine to me"

    def ends_after(word):
        words, clock = [], 0.0
        for match in re.finditer(r"\S+", text):
            words.append(TimedWord(*match.span(), clock, clock := clock + 0.1 + 0.05 * len(match[0])))
            clock += 1.5 * (match[0] == word)
        return f"{word}." in restored(Transcript((make_turn(text, words=words),)))

    assert ends_after("numbers") and ends_after("yesterday")


def test_paragraphs_break_a_long_turn_at_the_ends_of_sentences():
    paragraphs = restored(" ".join([bare(TALK)] * 12)).split("\n")
    assert len(paragraphs) > 2
    assert all(paragraph[0].isupper() and paragraph[-1] in ".?" for paragraph in paragraphs)
