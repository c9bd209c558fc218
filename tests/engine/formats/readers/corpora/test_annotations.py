"""ELAN's and Praat's files are written by pympi, which knows nothing of Stet."""

import pympi
import pytest

from engine.errors import StetError
from tests.engine.formats.readers.opened import cues, notice, opened, reopened, spans, turns, words


def elan(tmp_path, tiers):
    """A tier is a name, a participant, a parent and its annotations."""
    document = pympi.Eaf()
    document.add_linguistic_type("tied", "Symbolic_Association", timealignable=False)
    for name, participant, parent, items in tiers:
        document.add_tier(name, "tied" if parent else "default-lt", parent, part=participant)
        for begins, ends, text in items:
            if parent:
                document.add_ref_annotation(name, parent, begins + 1, text)
            else:
                document.add_annotation(name, begins, ends, text)
    document.to_file(tmp_path / "talk.eaf")
    return (tmp_path / "talk.eaf").read_bytes()


def test_elan_gives_each_speakers_speech_by_time_and_names_the_other_tiers(tmp_path):
    content = elan(
        tmp_path,
        [
            ("A_Transcription", "Ola", None, [(1000, 2000, "Hvor skal du?"), (5000, 6000, "Hvorfor?")]),
            ("A_English", None, "A_Transcription", [(1000, 2000, "Where are you going, then?")]),
            ("A_Mimikk", "Ola", None, [(1000, 1500, "smil")]),
            ("Pete", None, None, [(3000, 4000, "Til kaia."), (4000, 4500, "")]),
            ("comments", None, None, [(0, 9000, "A gull is heard throughout this passage.")]),
        ],
    )
    assert spans(opened(content)) == [
        ("Ola", 1, 2, "Hvor skal du?"),
        ("Pete", 3, 4, "Til kaia."),
        ("Ola", 5, 6, "Hvorfor?"),
    ]
    assert "the tiers “A_English”, “A_Mimikk”, “comments”" in notice(content)
    assert reopened(content, speakers=("A_English",)) == [("Ola", 1, "Where are you going, then?")]
    with pytest.raises(StetError, match="no label or tier “B”"):
        reopened(content, speakers=("B",))


def test_elan_speech_may_hang_below_a_tier_of_references(tmp_path):
    content = elan(
        tmp_path,
        [
            ("ref@OB", None, None, [(1000, 2000, "harbour.001")]),
            ("tx@OB", None, "ref@OB", [(1000, 2000, "vi rodde")]),
            ("ft@OB", None, "ref@OB", [(1000, 2000, "we rowed the boat")]),
        ],
    )
    assert spans(opened(content)) == [("OB", 1, 2, "vi rodde")]


@pytest.mark.parametrize(("mode", "codec"), [("normal", "utf-8"), ("short", "utf-16")])
def test_a_textgrid_gives_its_utterances_with_the_times_of_their_words(tmp_path, mode, codec):
    grid = pympi.TextGrid(xmax=9)
    tiers = {
        "Ola - utterances": [(1, 2, 'Say "ahoy"!')],
        "Ola - words": [(0.5, 1, "sil"), (1, 1.5, "say"), (1.5, 2, "ahoy")],
        "Ola - phones": [(1, 1.2, "s"), (1.2, 1.5, "eɪ")],
        "Pete": [(3, 4, "text = 5 !\nno")],
    }
    for name, intervals in tiers.items():
        tier = grid.add_tier(name)
        for interval in intervals:
            tier.add_interval(*interval)
    grid.add_tier("bell", "TextTier").add_point(2.5, "ding")
    grid.to_file(tmp_path / "talk", codec, mode)
    transcript = opened((tmp_path / "talk").read_bytes())
    assert spans(transcript) == [("Ola", 1, 2, 'Say "ahoy"!'), ("Pete", 3, 4, "text = 5 ! no")]
    assert [time for _, time, _ in words(transcript)] == [1, 1.5]


@pytest.mark.parametrize(
    ("coded", "spoken"),
    [
        ("<I want> [/] I want &-uh (.) a boat [: ship] [* s] .", "I want I want uh a boat."),
        ("&=laughs (be)cause it's 0is a row+boat@n +...", "because it's a row boat…"),
        ("+< no:: , xxx did you +/?", "no, xxx did you?"),
        ("we &+ro rowed\n\thome ! [+ exc]", "we ro rowed home!"),
        ('he said +"/.', "he said"),
        ("+≈ the ↫b-b↫boat ◉sank◉ ↗ www .", "the boat sank."),
    ],
)
def test_chat_keeps_what_was_said_and_drops_the_codes(coded, spoken):
    text = f"@UTF8\n@Begin\n@Comment:\ta\n\tnote\n*CHI:\t{coded} \x151200_3400\x15\n%mor:\tn|a\n\tv|go\n@End"
    assert spans(opened(text)) == [("CHI", 1.2, 3.4, spoken)]


def test_transcriber_gives_sync_points_and_overlapping_voices():
    source = """<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE Trans SYSTEM "trans-14.dtd">
    <Trans><Speakers><Speaker id="spk1" name="Zoé"/><Speaker id="spk2" name="Pete"/></Speakers>
    <Episode><Section type="report" startTime="0" endTime="9">
    <Turn startTime="0" endTime="1"><Sync time="0"/></Turn>
    <Turn speaker="spk1" startTime="1" endTime="5"><Sync time="1"/>on a ramé
    <Event desc="rire" type="noise" extent="instantaneous"/><Sync time="3"/>jusqu'au
    <Event desc="en" type="language" extent="next"/>pier <Comment desc="unsure"/></Turn>
    <Turn speaker="spk2 spk1" startTime="5" endTime="9"><Sync time="5"/><Who nb="1"/>oui<Who nb="2"/>non
    </Turn></Section></Episode></Trans>""".encode("latin-1")
    transcript = opened(source)
    assert turns(transcript) == [
        ("Zoé", 1, "on a ramé [rire] jusqu'au pier"),
        ("Pete", 5, "oui"),
        ("Zoé", 5, "non"),
    ]
    assert [times for _, *times in cues(transcript)] == [[1, 3], [3, 5], [5, 9], [5, 9]]
