"""Text that comes close to a layout of speakers or times, on one side or the other."""

import pytest

from engine.formats.reading import read_pasted
from tests.engine.formats.readers.opened import notice, opened, turns


def subtitles(*texts):
    return "".join(f"00:00:0{at},000 --> 00:00:0{at + 1},000\n{text}\n\n" for at, text in enumerate(texts))


@pytest.mark.parametrize(
    "text",
    [
        "Oslo – as ever – was cold.\nRome – by contrast – was hot.\nOslo – in May – thawed.\nRome – too.",
        "Lunch (12:30 PM) is on deck.\nTea (3:00 PM) is below.\nSupper (7:00 PM) is ashore.",
    ],
)
def test_prose_gains_no_speakers_and_loses_no_words(text):
    assert turns(opened(text)) == [(None, None, text)]


@pytest.mark.parametrize(
    "texts",
    [
        ("[THUNDER]", "[SIREN] Run.", "[THUNDER]", "[SIREN] Faster."),
        ("We left.", "It was late.", "Then this.", "[THUNDER] Run.", "[SIREN] Go.", "[THUNDER] Now."),
        ("Ola", "Pete", "Ola", "Pete"),
    ],
)
def test_sounds_and_spoken_names_in_subtitles_stay_speech(texts):
    assert turns(opened(subtitles(*texts))) == [(None, 0, " ".join(texts))]


def test_a_label_typed_in_another_case_is_the_same_speaker():
    text = "OLA: Ready?\nPete: No.\nOla: Why?\nPETE: Fog.\nOla: Oh.\nPete: Yes."
    assert [speaker for speaker, *_ in turns(opened(text))] == ["Ola", "Pete"] * 3


def test_a_manner_of_speaking_is_no_speaker_of_its_own():
    text = "Ola: Ready?\nPete: No.\nOla (laughing): Why?\nPete (Oslo): Fog."
    assert turns(opened(text))[2:] == [("Ola", None, "(laughing) Why?"), ("Pete (Oslo)", None, "Fog.")]


@pytest.mark.parametrize(
    "names",
    [
        ("Ola Berg", "Liv Berg", "Berg", "Pete"),
        ("Berg", "Pete", "Ola Berg", "Berg"),
        ("Ola Berg", "Berg", "Ola Berg", "Berg"),
        ("Mrs Berg", "Berg", "Pete", "Berg"),
    ],
)
def test_a_surname_that_may_be_another_speaker_stays_apart(names):
    transcript = read_pasted("".join(f"{name}: We rowed.\n" for name in names)).transcript
    assert tuple(turn.speaker for turn in transcript.turns) == names


def test_times_of_day_go_on_past_midnight_and_are_not_said_to_be_left_out():
    text = "Ola 11:58 PM\nReady?\n\nPete 11:59 PM\nNo.\n\nOla 12:01 AM\nNow?"
    assert turns(opened(text)) == [("Ola", 0, "Ready?"), ("Pete", 60, "No."), ("Ola", 180, "Now?")]
    assert notice(text) == ""


def test_sami_captions_are_not_held_to_the_limit_on_nesting():
    captions = "".join(f"<SYNC Start={at}000><P>row\n" for at in range(400))
    assert sum(turn.text.count("row") for turn in opened(f"<SAMI><BODY>{captions}").turns) == 400


def test_colour_codes_from_a_terminal_are_no_part_of_a_name():
    text = "\x1b[2K\x1b[32mOla:\x1b[0m Ready?\n\x1b[1;33mPete: No.\x1b[0m"
    for found in (read_pasted(text).transcript, opened(text)):
        assert turns(found) == [("Ola", None, "Ready?"), ("Pete", None, "No.")]
