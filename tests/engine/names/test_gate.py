"""The gate lets no listed name out, whatever the replacing or a writer does, and refuses nothing else."""

import random
import re
from dataclasses import replace
from io import BytesIO

import docx
import pytest
import soundfile
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.formats.options import Details, ExportOptions, Layout
from engine.formats.projects.project import Project
from engine.formats.writing import FORMATS
from engine.names import gate as gate_module
from engine.names.gate import Gate, HeldBack, NameFound, Source
from engine.names.matching import Pseudonym
from engine.transcript.blocks import make_turn
from engine.transcript.features import ALL_FEATURES
from engine.transcript.model import Block, Comment, Cue, NameDecision, Position, Transcript, Turn
from tests.engine.formats.examples import INTERVIEW, everything_in, marked, reviewed, said, timed

EXTENSIONS = [*FORMATS, ".stet"]
SHAPES = [
    ExportOptions(track_changes=True, turn_numbers=True, details=Details("a day", "a town"), stamps=0.1),
    ExportOptions(layout=Layout.TABLE, turn_numbers=True),
]


def gate_of(*names, **choices):
    pairs = (name.partition("=") for name in names)
    return Gate(
        tuple(Pseudonym(name, other or f"Q{n}x") for n, (name, _, other) in enumerate(pairs)), **choices
    )


def export(gate, transcript, path, options=SHAPES[0]):
    gate.export(Project(transcript, transcript), path, options)
    return everything_in(path.read_bytes())


def spoken(*blocks, speaker="Guide"):
    return Transcript(tuple(Turn(speaker, (timed(block, 20.0 * n),)) for n, block in enumerate(blocks)))


@pytest.fixture
def broken_replacing(monkeypatch):
    monkeypatch.setattr(gate_module, "pseudonymise", lambda transcript, *_: transcript)


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("name", ["Zoë D'Arcy", "Дмитрий", "R&J_Holt", "Will"])
def test_a_name_that_the_replacing_missed_stops_every_format(tmp_path, broken_replacing, extension, name):
    for transcript in (
        spoken(Block(f"It will do. We saw {name} there.")),
        spoken(Block("It will do."), speaker=name),
    ):
        with pytest.raises(NameFound, match=f"“{name}” in "):
            export(gate_of(name), transcript, tmp_path / f"out{extension}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("extension", "transcript", "place"),
    [
        (".docx", said("we met {o>O}wen {p>P}ryce"), "the text"),
        (".docx", said("we met {owen pryce >}twice"), "the text"),
        (".docx", said("yes", comments=(Comment(0, 3, "Ask Owen Pryce."),)), "a comment"),
        (".docx", replace(said("yes"), title="Owen Pryce"), "the footer"),
        (".xlsx", replace(said("yes"), title="Owen Pryce"), "the file's properties"),
        (".json", said("we met {owen pryce >}twice"), "the field “original”"),
        (".srt", said("we met Owen Pryce", cues=(Cue(0, 0, 1), Cue(12, 1, 2))), "the text"),
        (".vtt", said("we met Owen Pryce", "Al", cues=(Cue(0, 0, 1), Cue(12, 1, 2))), "the text"),
        (".srt", said("we met Owen Pryce", "Al", cues=(Cue(0, 0, 1), Cue(12, 1, 2))), "the text"),
        (".eaf", said("we met Owen Pryce", cues=(Cue(0, 0, 1), Cue(12, 1, 2))), "the text"),
    ],
)
def test_a_name_is_found_in_any_part_and_across_runs_and_cues(
    tmp_path, broken_replacing, extension, transcript, place
):
    with pytest.raises(NameFound, match=f"(?i)“owen[^”]*” in {place}"):
        export(gate_of("Owen Pryce"), transcript, tmp_path / f"out{extension}")


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_no_word_of_a_formats_own_stops_an_export(tmp_path, extension):
    """Each word and small number of the file that is not the transcript's is listed as a name."""
    path, own = tmp_path / f"1000{extension}", set(re.findall(r"[a-z]+|\d+", repr(INTERVIEW).lower()))
    own -= set(re.findall(r"(\w+)[=(]", repr(INTERVIEW).lower()))
    shapes = [*SHAPES, ExportOptions(quotes=True)] if extension in (".docx", ".xlsx") else SHAPES
    for options in shapes:
        words = set(re.findall(r"[A-Z]?[a-z]{2,}|\b\d\d?\b", export(Gate(), INTERVIEW, path, options)))
        listed = {word.capitalize() for word in words if word.isdigit() or word.lower() not in own}
        assert "spring" in export(gate_of(*sorted(listed)), INTERVIEW, path, options)


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_kept_uses_ordinary_words_and_pseudonyms_pass(tmp_path, extension):
    kept = Block("We read Owen Pryce at school.", names=(NameDecision(8, 18, "Owen Pryce", None),))
    transcript = spoken(
        marked("{w>W}ill you mark it{>?} {i>I} will{>.}"),
        kept,
        Block("Owen Pryce met Don and Will in Leeds."),
    )
    gate = gate_of("Owen Pryce=Kim Lowe", "Will", "Mark", "Don=Kim Park", "Kim", "Leeds=Leeds")
    content = " ".join(export(gate, transcript, tmp_path / f"Kim Lowe{extension}").split())
    assert all(
        part in content for part in ("read Owen Pryce", "you mark it", "Kim Lowe met Kim Park and Q1x")
    )


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_kept_use_excuses_no_other(tmp_path, broken_replacing, extension):
    kept = Block("We read Owen Pryce.", names=(NameDecision(8, 18, "Owen Pryce", None),))
    with pytest.raises(NameFound):
        export(gate_of("Owen Pryce"), spoken(kept, Block("Owen Pryce rang.")), tmp_path / f"out{extension}")


@pytest.mark.parametrize("stem", ["Owen Pryce", "interview_owen-pryce", "OPryceFinal", "owenpryce2", "will"])
def test_a_listed_name_in_the_files_name_stops_it(tmp_path, stem):
    gate = gate_of("Owen Pryce", "Will")
    with pytest.raises(NameFound, match="in the file's name"):
        export(gate, said("yes"), tmp_path / f"{stem}.txt")
    assert export(gate, said("yes"), tmp_path / f"{gate.file_stem(stem)}.txt") == "1. yes\n"


def test_the_name_that_the_gate_gives_a_file_always_passes_it(tmp_path):
    chance = random.Random(0)
    gate = gate_of(
        "Owen Pryce=P1", "Ann Pryce=Kim/Hill", "Mark Hill=[the son]", "Will=Ann", "Leeds=Leeds", "7"
    )
    parts = "Owen pryce PRYCE ann Annual hill Hills mark Mark will leeds interview Mr 7 2024 final O".split()
    for _ in range(600):
        stem = chance.choice(["", " ", "_", "-", "."]).join(chance.choices(parts, k=chance.randint(1, 4)))
        gate.check_name(tmp_path / f"{(given := gate.file_stem(stem))}.txt")
        assert "owen" not in given.lower().split()


def test_a_word_file_is_titled_with_its_own_name(tmp_path):
    export(gate_of("Roman"), said("yes"), tmp_path / "romance 2.docx", ExportOptions(name="Roman"))
    written = docx.Document(tmp_path / "romance 2.docx")
    assert written.paragraphs[0].text == written.core_properties.title == "romance 2"


def test_a_templates_header_and_footer_lose_their_names_and_keep_the_rest(tmp_path):
    template = docx.Document()
    header, footer = template.sections[0].header, template.sections[0].footer
    for text in ("With Ow", "en ", "PRYCE\t{date}"):
        header.paragraphs[0].add_run(text).font.name = "Times New Roman"
    header.part.relate_to("mailto:owen.pryce@example.org", RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    footer.paragraphs[0].text = "Jo Page, Page 2"
    struck = f'<w:del {nsdecls("w")} w:author="Owen Pryce"><w:r><w:delText>Pryce</w:delText></w:r></w:del>'
    footer.paragraphs[0]._p.append(parse_xml(struck))
    template.save(tmp_path / "t.docx")
    gate = gate_of("Owen Pryce=P1", "Jo Page=P2", "Page=P2", "Date", "Roman", "Times", "Normal")
    options = ExportOptions(template=tmp_path / "t.docx", details=Details("3 June"))
    assert not re.search("(?i)owen|pryce", export(gate, said("yes"), tmp_path / "out.docx", options))
    section = docx.Document(tmp_path / "out.docx").sections[0]
    assert [part.paragraphs[0].text for part in (section.header, section.footer)] == [
        "With P1\t3 June",
        "P2, Page 2",
    ]

    template.styles.add_style("Pryce quote", WD_STYLE_TYPE.PARAGRAPH)
    template.save(tmp_path / "t.docx")
    with pytest.raises(NameFound, match="“Pryce” in the styles"):
        export(gate_of("Pryce"), said("yes"), tmp_path / "out.docx", options)


def test_no_draft_lies_in_the_folder_that_is_handed_over(tmp_path, monkeypatch):
    seen = []
    for name in ("own", "out"):
        (tmp_path / name).mkdir()
    monkeypatch.setattr("os.fsync", lambda _: seen.append([it.parent.name for it in tmp_path.glob("*/*")]))
    export(Gate(drafts=tmp_path / "own"), said("yes"), tmp_path / "out" / "a.txt")
    assert (seen, [it.name for it in tmp_path.glob("*/*")]) == ([["own"]], ["a.txt"])


def test_undecided_names_hold_back_only_the_quotes_that_show_them(tmp_path):
    def source(start, end):
        block = Block("It rained, and we left for Glasgow.", comments=(Comment(start, end, "weather"),))
        return Source("Owen Pryce", spoken(block, speaker="Owen Pryce"), ALL_FEATURES)

    gate, path = gate_of("Owen Pryce=P1", holds_undecided=True), tmp_path / "quotes.xlsx"
    with pytest.raises(HeldBack, match="undecided: Glasgow"):
        gate.export_quotes([source(0, 9), source(15, 34)], path, ExportOptions())
    assert not path.exists()
    assert gate.export_quotes([source(0, 9), source(0, 2)], path, ExportOptions()).quotes == 2
    assert "Owen" not in everything_in(path.read_bytes())
    assert (
        "Glasgow" in gate.allowing_undecided().export_quotes([source(15, 34)], path, ExportOptions()).warning
    )


def test_the_clipboards_quote_is_searched_too(broken_replacing):
    source = Source("a", Transcript((make_turn("We met Owen Pryce."),)), ALL_FEATURES)
    with pytest.raises(NameFound, match="Owen Pryce"):
        gate_of("Owen Pryce").quote(source, Position(0, 0, 0), Position(0, 0, 17), "{words}")


def sound(artist=""):
    content = BytesIO()
    with soundfile.SoundFile(content, "w", 8000, 1, format="FLAC") as file:
        if artist:
            file.artist = artist
        file.write([0.0] * 800)
    return content.getvalue()


@pytest.mark.parametrize(
    ("artist", "span", "stem", "cause"),
    [
        ("", (0.9, 2.1), "a", "“Owen Pryce” in the sound at 0:01"),
        ("", (0, 1.1), "Owen Pryce 0.00-0.01", "in the file's name"),
        ("Owen Pryce", (0, 1.1), "a", "in the clip's tags"),
    ],
)
def test_a_clip_has_no_name_in_its_sound_name_or_tags(tmp_path, artist, span, stem, cause):
    gate, source = gate_of("Owen Pryce"), Source("a", spoken(Block("we met Owen Pryce there")), ALL_FEATURES)
    with pytest.raises(NameFound, match=cause):
        gate.export_clip(sound(artist), source, span, tmp_path / f"{stem}.flac")
    gate.export_clip(sound(), source, (0, 1.1), tmp_path / "a 0.00-0.01.flac")
    assert [path.name for path in tmp_path.iterdir()] == ["a 0.00-0.01.flac"]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.lists(
        reviewed(("will", "mark", "the", "you", "rose", "owen", "pryce", "i", "42")), min_size=1, max_size=3
    )
)
def test_whatever_the_review_what_the_replacing_leaves_is_not_refused(tmp_path_factory, turns):
    gate, folder = gate_of("Will", "Mark", "Rose=Will", "Owen Pryce", "42"), tmp_path_factory.getbasetemp()
    for extension in EXTENSIONS:
        assert (
            "owen pryce" not in export(gate, Transcript(tuple(turns)), folder / f"gated{extension}").lower()
        )
