import pytest

from tests.engine.formats.readers.opened import cues, notice, opened, spans, turns, words


def srt(*texts):
    return "".join(f"{at}\n00:00:0{at},000 --> 00:00:0{at + 1},000\n{x}\n\n" for at, x in enumerate(texts, 1))


def test_a_title_and_colon_in_mid_cue_are_speech():
    found = opened(srt("Ola: Which?", "Pete: It was called\nThe Grey Tide:", "a sea story.", "Ola: Oh."))
    assert turns(found)[1] == ("Pete", 2, "It was called The Grey Tide: a sea story.")


def test_a_line_that_is_repeated_to_colour_each_word_is_read_once():
    font = '<font color="#00ff00">{}</font>'.format
    found = opened(srt(f"{font('We')} rowed", "We rowed", f"We {font('rowed')}"))
    assert turns(found) == [(None, 1, "We rowed")]
    assert [(word, begins) for word, begins, _ in words(found)] == [("We", 1), ("rowed", 3)]


def test_noscribes_cues_for_names_stamps_and_pauses_are_not_speech():
    said = [(0, "<v >(3 seconds pause)"), (3, "<v S00>Ola: "), (3, "<v S00>[00:00:03]"), (3, "<v S00>Ahoy.")]
    text = "WEBVTT\n\n" + "".join(f"00:00:0{at}.000 --> 00:00:09.000\n{line}\n\n" for at, line in said)
    assert turns(opened(text)) == [("Ola", 3, "Ahoy.")]


def test_a_long_silence_starts_a_turn_with_its_own_time():
    text = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ola>Back soon.\n\n07:00.000 --> 07:02.000\n<v Ola>Hello.\n"
    assert spans(opened(text)) == [("Ola", 1, 2, "Back soon."), ("Ola", 420, 422, "Hello.")]


def test_ttml_gives_its_agents_and_times_in_frames_and_ticks():
    source = """<tt xmlns="http://www.w3.org/ns/ttml" xmlns:ttm="http://www.w3.org/ns/ttml#metadata"
      xmlns:ttp="http://www.w3.org/ns/ttml#parameter" ttp:frameRate="25" ttp:tickRate="1000">
    <head><metadata><ttm:agent xml:id="a" type="person"><ttm:name>Ola Berg</ttm:name></ttm:agent></metadata>
    </head><body><div begin="10s">
      <p begin="00:00:01:10" end="2500t" ttm:agent="a">Salt &amp;
        <span>rope</span><br/>&lt;i&gt;</p>
      <p begin="3s" dur="500ms" ttm:agent="Pete">Fine.</p></div></body></tt>"""
    assert spans(opened(source)) == [("Ola Berg", 11.4, 12.5, "Salt & rope <i>"), ("Pete", 13, 13.5, "Fine.")]


def test_youtubes_xml_captions_are_cues():
    source = (
        '<?xml version="1.0"?><transcript><text start="1.5" dur="2">it&amp;#39;s late</text></transcript>'
    )
    assert cues(opened(source)) == [("it's late", 1.5, 3.5)]


def test_substation_follows_its_format_line_and_drops_what_is_not_speech():
    source = (
        "[Script Info]\nTitle: Tides\n\n[Events]\nFormat: Start, End, Name, Text\n"
        "Dialogue: 0:00:05.00,0:00:06.50,Pete,Yes,\\hfine.\n"
        "Comment: 0:00:00.00,0:00:01.00,,check this\n"
        "Dialogue: 0:00:00.00,0:00:09.00,,{\\p1}m 0 0 l 9 9\n"
        "Dialogue: 0:00:01.00,0:00:02.00,Ola,{\\i1}Where{\\i0}\\Nto?\n"
    )
    assert spans(opened(source)) == [("Ola", 1, 2, "Where to?"), ("Pete", 5, 6.5, "Yes, fine.")]


def test_a_podcasts_json_may_name_a_speaker_only_at_a_change():
    segments = [
        {"speaker": "Ola", "startTime": 1, "endTime": 2, "body": "We rowed"},
        {"startTime": 2, "endTime": 3, "body": "all night."},
        {"speaker": "Pete", "startTime": 4, "body": "Did you?"},
    ]
    found = opened({"version": "1.0.0", "segments": segments})
    assert spans(found) == [("Ola", 1, 3, "We rowed all night."), ("Pete", 4, None, "Did you?")]
    assert found.marks_by == "auto"


def broadcast(parameters, *starts, programme=""):
    said = "".join(f'<p begin="{at}" dur="1s">Cue {number}.</p>' for number, at in enumerate(starts))
    return (
        f'<tt xmlns="http://www.w3.org/ns/ttml" xmlns:p="http://www.w3.org/ns/ttml#parameter" {parameters}>'
        f'<head><metadata><documentStartOfProgramme xmlns="urn:ebu:tt:metadata">{programme}'
        f"</documentStartOfProgramme></metadata></head><body><div>{said}</div></body></tt>"
    )


PAL = 'p:timeBase="smpte" p:frameRate="25"'
NTSC = 'p:timeBase="smpte" p:frameRate="30" p:frameRateMultiplier="1000 1001"'


@pytest.mark.parametrize(
    ("source", "begins"),
    [
        (broadcast(PAL, "09:58:04:05", programme="09:58:00:00"), 4.2),
        (broadcast(PAL, "00:00:04:05", programme="10:00:00:00"), 4.2),
        (broadcast(PAL, "01:00:04:05"), 4.2),
        (broadcast("", "10:00:04.200"), 4.2),
        (broadcast("", "01:00:04.200"), 3604.2),
        (broadcast('p:timeBase="clock"', "18:30:00"), 0),
        (broadcast(NTSC, "00:10:00:00"), 600.6),
        (broadcast(f'{NTSC} p:dropMode="dropNTSC"', "00:10:00:00"), 599.9994),
    ],
)
def test_ttml_times_count_from_the_start_of_the_programme(source, begins):
    assert opened(source).turns[0].begins == pytest.approx(begins)


def test_a_cue_before_the_programme_is_left_out_and_named():
    source = broadcast(PAL, "00:00:00:00", "10:00:02:00", programme="10:00:00:00")
    assert spans(opened(source)) == [(None, 2, 3, "Cue 1.")]
    assert "the cue “Cue 0.”" in notice(source)


def test_words_beside_a_substation_drawing_are_kept():
    event = r"Dialogue: 0,0:00:01.00,0:00:02.00,,,0,0,0,,Mind{\p1}m 0 0{\c&H0&}l 9 9{\p0\pos(1,2)}the rope."
    assert spans(opened(f"[Events]\n{event}")) == [(None, 1, 2, "Mind the rope.")]
