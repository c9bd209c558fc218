"""A check's answers as text, and the order in which checks come."""

from dataclasses import replace

import pytest

from engine.transcript import checking
from engine.transcript.answers import Reply, answers, settle
from engine.transcript.checking import Order
from engine.transcript.checks import Check, CheckKind
from engine.transcript.document import Document
from engine.transcript.features import ALL_FEATURES
from engine.transcript.model import Block, Transcript, Turn
from engine.transcript.stops import stops_in
from tests.engine.transcript import marked


@pytest.mark.parametrize(
    "line",
    [
        "{o>O}h yes<50>{>,} {i>I} was scared{>.}",
        "it rained<45>{>.} {w>W^}e left{>.}",
        "was it late<60>{>?}",
        "ask bill<55w> about {um >}it{> }now",
        "we left<70>. Then it {gonna>going to} rain",
    ],
)
def test_each_answer_reads_as_the_text_does_once_it_is_chosen(line):
    transcript = marked.transcript(line)
    document = Document(transcript, ALL_FEATURES)
    block = document.block(0, 0)
    checks = [checking.stop_for_check(document, 0, 0, check) for check in block.checks]
    for stop in (*checks, *stops_in(block, ALL_FEATURES, 0, 0)):
        found = answers(document, stop)
        assert len({answer.text for answer in found}) == len(found)
        assert sum(answer.is_shown for answer in found) == 1
        for answer in found:
            chosen = Document(transcript, ALL_FEATURES)
            chosen.apply(settle(chosen, stop, Reply.KEEP if answer.is_shown else answer.reply))
            assert answer.text in marked.exported(chosen)


def test_words_and_speakers_come_before_sentence_ends_however_risky_those_are():
    sentence = Check(0, 3, CheckKind.SENTENCE, 0.9)
    capital = Check(4, 7, CheckKind.WORD, 0.8)
    speaker = Check(8, 13, CheckKind.SPEAKER, 0.7)
    misheard = Check(14, 18, CheckKind.WORD, 0.5, heard="for")
    riskier = replace(misheard, start=19, end=23, risk=0.6)
    block = Block("one two three four five", checks=(sentence, capital, speaker, misheard, riskier))
    document, stop, seen = Document(Transcript((Turn("Ana", (block,)),))), None, []
    for _ in block.checks:
        stop = checking.next_check_stop(document, stop, Order.WORST_FIRST, 0.4)
        seen.append(stop.check)
    assert seen == [riskier, misheard, speaker, capital, sentence]
