import pympi
from striprtf.striprtf import rtf_to_text

from engine.formats.writing import to_bytes
from tests.engine.formats.readers.opened import opened, spans

SCRIPT = "[0:04] Zoë: Łódź {or} C:\\ <b>?\n[0:30] A second paragraph.\n\n"
SCRIPT += "[1:09] Head Teacher: Fine 🚀\n\n[1:15] Zoë: Good."


def test_elan_has_a_tier_for_each_speaker_that_another_program_reads(tmp_path):
    (tmp_path / "talk.eaf").write_bytes(to_bytes(opened(SCRIPT), ".eaf"))
    document = pympi.Eaf(tmp_path / "talk.eaf")
    assert list(document.get_tier_names()) == ["Zoë", "Head Teacher"]
    assert document.get_annotation_data_for_tier("Head Teacher") == [(69_000, 75_000, "Fine 🚀")]
    said = [(begins, text) for begins, _, text in document.get_annotation_data_for_tier("Zoë")]
    assert said == [(4000, "Łódź {or} C:\\ <b>?"), (30_000, "A second paragraph."), (75_000, "Good.")]
    assert [turn.speaker for turn in opened((tmp_path / "talk.eaf").read_bytes()).turns] == [
        "Zoë",
        "Head Teacher",
        "Zoë",
    ]


def test_no_two_annotations_of_an_elan_tier_overlap():
    cues = [("01", "05", "Ola", "one"), ("01", "05", "Pete", "two"), ("01", "09", "Ola", "three")]
    text = "WEBVTT\n\n" + "".join("00:{}.000 --> 00:{}.000\n<v {}>{}\n\n".format(*cue) for cue in cues)
    assert spans(opened(to_bytes(opened(text), ".eaf"))) == [
        ("Ola", 1, 1.002, "one"),
        ("Pete", 1.001, 5, "two"),
        ("Ola", 1.002, 9, "three"),
    ]


def test_f4_text_has_a_stamp_at_the_end_of_each_paragraph():
    data = to_bytes(opened(SCRIPT), ".rtf")
    assert rtf_to_text(data.decode("ascii")).split("\n\n")[:2] == [
        "Zoë: Łódź {or} C:\\ <b>? #00:00:30-0#",
        "A second paragraph. #00:01:09-0#",
    ]
    assert spans(opened(data))[0] == ("Zoë", 0, 69, "Łódź {or} C:\\ <b>?\nA second paragraph.")
    assert "Fine 🚀" in opened(data).turns[1].text


def test_an_elan_annotation_never_runs_on_over_a_pause():
    text = ";; a call\ncall A 1 0.5 the\ncall A 20 1 boat\n"
    content = to_bytes(opened(text), ".eaf").decode()
    assert ">the<" in content and ">boat<" in content
