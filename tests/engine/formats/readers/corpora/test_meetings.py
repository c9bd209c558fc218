import pytest

from engine.errors import StetError
from engine.formats.reading import group_meetings, read_transcript_from_files
from tests.engine.formats.readers.opened import opened, turns, words


def w(text, start="", end="", more=""):
    return f'<w starttime="{start}" endtime="{end}" {more}>{text}</w>'


def channel(name, *elements):
    root = f'<nite:root nite:id="{name}.words" xmlns:nite="http://nite.sourceforge.net/">'
    return f'<?xml version="1.0" encoding="ISO-8859-1"?>\n{root}{"".join(elements)}</nite:root>'.encode(
        "latin-1"
    )


def saved(folder, name, *elements):
    path = folder / f"{name}.words.xml"
    path.write_bytes(channel(name, *elements))
    return path


def test_ami_marks_cling_and_a_laugh_leaves_no_second_stop():
    stop = w(".", 2, 2, 'punc="true"')
    noise = '<vocalsound starttime="2" endtime="3" type="laugh"/><disfmarker/>'
    transcript = opened(channel("XY1.B", stop, w("Café", 1, 2), stop, noise, stop, w("Later", 60, 61)))
    assert turns(transcript) == [("Speaker B", 1, "Café."), ("Speaker B", 60, "Later")]


def test_icsi_clitics_hyphens_and_quotes_join_their_words():
    transcript = opened(
        channel(
            "Bxx001.C",
            *(
                w("you", 1, "", 'c="W"'),
                w("'d", "", 1.5, 'c="W"'),
                w("say", 1.5, 2, 'c="W"'),
                w(",", more='c="CM"'),
            ),
            *(
                w('"', more='c="LQUOTE"'),
                w("mm", 2, "", 'c="W"'),
                w("-", more='c="HYPH"'),
                w("hmm", "", 3, 'c="W"'),
            ),
            *(w('"', more='c="RQUOTE"'), w(".", more='c="."')),
        )
    )
    assert words(transcript) == [("you'd", 1, 1.5), ("say,", 1.5, 2), ('"mm-hmm".', 2, 3)]


def test_the_files_of_a_meeting_merge_by_time_in_any_order(tmp_path):
    first = saved(tmp_path, "XY1.A", w("Ready", 1, 2), w("?", 2, 2, 'punc="true"'), w("Good", 5, 6))
    second = saved(tmp_path, "XY1.B", w("Yes", 3, 4))
    silent = saved(tmp_path, "XY1.C")
    merged = read_transcript_from_files([silent, second, first])
    assert turns(merged) == [("Speaker A", 1, "Ready?"), ("Speaker B", 3, "Yes"), ("Speaker A", 5, "Good")]
    assert merged == read_transcript_from_files([first, second, second])


def test_only_one_meetings_files_go_together(tmp_path):
    a, other, b = (saved(tmp_path, name, w("Hello", 1, 2)) for name in ("XY1.A", "XY2.A", "XY1.B"))
    missing = tmp_path / "gone.xml"
    assert group_meetings([a, other, missing, b]) == [[a, b], [other], [missing]]
    with pytest.raises(StetError, match="one meeting"):
        read_transcript_from_files([a, other])


def test_the_damaged_file_of_a_meeting_is_the_one_named(tmp_path):
    good, bad = (saved(tmp_path, name, w("Hello", 1, 2)) for name in ("XY1.A", "XY1.B"))
    bad.write_bytes(bad.read_bytes()[:-20])
    with pytest.raises(StetError, match=r"XY1\.B\.words\.xml: its XML is cut off"):
        read_transcript_from_files([good, bad])
