import re

import pytest

from engine.formats.options import Details, ExportOptions
from engine.names.finding.kinds import NameKind
from engine.names.finding.survey import find_name_candidates, missed_names
from engine.names.matching import NameMatcher, Pseudonym
from engine.names.undecided import undecided_names_warning
from engine.transcript.blocks import make_turn
from engine.transcript.editing.names import decide_name
from engine.transcript.model import Comment, Transcript
from tests.engine.formats.examples import said
from tests.engine.transcript import marked
from tests.engine.transcript.generators import used_document

TALK = (
    "So I grew up in Wolverhampton with my sister Meera. Then we moved to New Jersey, and I went to "
    "Thornleigh School. Kwame was my best friend there. His mum, Mrs. Adeyemi, worked for Microsoft. "
    "I still talk to Sarah and to Jonathan Whitlock on Mondays. They live near Glasgow now. "
    "Well, it was hard. Nobody asked me. Last year I joined Barclays, and Siobhan is my manager."
)
NAMES = "Wolverhampton,Meera,New Jersey,Thornleigh School,Kwame,Adeyemi,Microsoft,Sarah,Jonathan Whitlock"
NAMES = [*NAMES.split(","), "Glasgow", "Barclays", "Siobhan"]


def missed(transcript, *pairs, **options):
    transcript = said(transcript) if isinstance(transcript, str) else transcript
    return dict(
        missed_names(find_name_candidates(transcript, [Pseudonym(*pair) for pair in pairs], **options))
    )


def test_punctuated_talk_gives_its_names_and_nothing_else():
    assert missed(TALK) == dict.fromkeys(NAMES, 1)
    kinds = {item.name: item.kind for item in find_name_candidates(said(TALK))}
    assert [kinds[name] for name in ("Adeyemi", "Glasgow", "Thornleigh School")] == list(NameKind)[:3]


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_bare_talk_gives_most_of_them(case):
    found = [name.lower() for name in missed(re.sub("[.,]", "", case(TALK)))]
    assert sum(any(name.lower() in item for item in found) for name in NAMES) >= 0.8 * len(NAMES)
    assert len(found) <= 1.5 * len(NAMES)


@pytest.mark.parametrize(
    ("contact", "kind"),
    [
        ("07700 900123", NameKind.PHONE),
        ("+44 (0)113 496 0123", NameKind.PHONE),
        ("(212) 555-0142", NameKind.PHONE),
        ("oh seven seven double oh nine one two three", NameKind.PHONE),
        ("oh, one. Six double. Oh, four hundred one, two", NameKind.PHONE),
        ("five five five twelve thirty four", NameKind.PHONE),
        ("HU5 3TN", NameKind.PLACE),
        ("7 quarry lane", NameKind.PLACE),
        ("m.noor+x@example.co.uk", NameKind.EMAIL),
        ("m dot noor at example dot com", NameKind.EMAIL),
        ("https://example.org/a?b=1", NameKind.WEB),
        ("noor.example.com", NameKind.WEB),
        ("example dot org", NameKind.WEB),
        ("@mnoor", NameKind.WEB),
    ],
)
def test_a_way_to_reach_someone_is_found_whole_and_can_be_listed(contact, kind):
    text = f"It is {contact}. Try it."
    assert [(item.name, item.kind) for item in find_name_candidates(said(text))] == [(contact, kind)]
    assert missed(text, (contact, "[gone]")) == {}
    assert NameMatcher([Pseudonym(contact, "[gone]")]).replace(text) == "It is [gone]. Try it."


def test_years_dates_and_sums_are_no_phone_numbers():
    assert missed("From 2019-2021, on 2020-03-04, it cost $1,250,000 or 3.1415926 times more.") == {}


@pytest.mark.parametrize(
    ("text", "found", "like"),
    [
        ("My name's Meera Diggard.", "Diggard", "Meera"),
        ("my name's meera diggard and so on", "diggard", "Meera"),
        ("I asked Mira about it.", "Mira", "Meera"),
        ("we met anna rays at home", "anna rays", "Ana Reyes"),
        ("And then Reyez left.", "Reyez", "Ana Reyes"),
        ("we went to hill crust for a year", "hill crust", "Hillcrest"),
    ],
)
def test_what_is_left_of_a_listed_name_or_sounds_like_it_is_offered_with_that_name(text, found, like):
    listed = [Pseudonym("Meera", "P1"), Pseudonym("Ana Reyes", "P2"), Pseudonym("Hillcrest", "S")]
    assert [
        (item.name, item.related_entry.name)
        for item in find_name_candidates(said(text), listed)
        if item.undecided_count
    ] == [(found, like)]


def test_counts_and_distances_are_no_addresses():
    assert (
        missed("We went 5 miles down the road at 4 on a street in nineteen ninety, nineteen ninety one.")
        == {}
    )


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("We rang {Kwame, um, >}my boss.", "Kwame"),
        ("It is 0161{>,} 496{>,} 0777 today.", "0161 496 0777"),
        ("It is five five five {twelve>12} {thirty four>34} today.", "five five five twelve thirty four"),
    ],
)
def test_what_suggestions_strike_or_break_up_is_still_listed(line, name):
    assert missed(marked.transcript(line)) == {name: 1}
    assert missed(marked.transcript(line), (name, "X")) == {}


def test_an_everyday_word_is_listed_where_it_is_plainly_a_name():
    assert missed("We met Will and Mrs Hill in June. Will you come? I will.") == {"Will": 1, "Hill": 1}
    assert missed("We met June there.", ("June Okafor", "P1")) == {"June": 1}


def test_the_words_beside_a_spelt_name_or_a_site_are_no_part_of_it():
    text = "She spells it N-O-O-R. We have a page at www.example.org now."
    assert missed(text, ("Tariq Noor", "P1")) == {"www.example.org": 1}


def test_listed_and_kept_names_are_not_missed():
    text = "We saw Meera's dog in Georgia, by Georgia State. Meera waved."
    assert missed(text) == {"Meera": 2, "Georgia": 1, "Georgia State": 1}
    assert missed(text, ("Meera", "P1"), ("Georgia", "Georgia")) == {"Georgia State": 1}


def test_keeping_a_name_does_not_hide_another_that_is_spelt_nearly_so():
    text = "We saw William, Ms Williams, #meera and Meera."
    assert missed(text, ("William", "William"), ("#meera", "#meera")) == {"Williams": 1, "Meera": 1}


def test_in_any_state_of_review_a_decision_settles_the_use_that_it_is_made_on():
    settled = 0
    for seed in range(150):
        document, _ = used_document(seed)
        for name in find_name_candidates(document.transcript, (), document.features):
            for use in name.occurrences:
                document.apply(decide_name(document, use.spans, ["X", None][seed % 2]))
                settled += bool(use.spans)
        left = find_name_candidates(document.transcript, (), document.features)
        assert not [use for name in left for use in name.occurrences if use.is_undecided and use.spans], seed
    assert settled > 50


def test_speakers_comments_the_title_and_the_files_name_are_searched_too():
    commented = said("Yes.", "Tariq Noor", comments=(Comment(0, 3, "Ask Siobhan."),)).turns[0]
    transcript = Transcript((commented, make_turn("No.", "Meera Diggard"), make_turn("Oh.", "Interviewer")))
    transcript = Transcript(transcript.turns, "Interview In Glasgow")
    listed, options = [Pseudonym("Meera", "Kim Lowe")], ExportOptions(details=Details("May", "Leeds"))
    assert undecided_names_warning(transcript, listed, options, "02 Kim Lowe and KwameNotes") == (
        "6 possible names are undecided: Diggard (speaker), Tariq Noor (speaker), Siobhan (comment), "
        "Glasgow (title), Leeds (details), Kwame (file name)"
    )


def test_capitals_and_spaces_that_restore_suggests_are_used():
    assert missed("we{> }saw{> }{t>T}hornleigh{>.}") == {"Thornleigh": 1}


def test_a_name_in_the_date_of_the_details_is_undecided():
    listed, options = [Pseudonym("Tariq Noor", "P1")], ExportOptions(details=Details("3 May, with Kwame"))
    assert (
        undecided_names_warning(said("It rained."), listed, options, "")
        == "1 possible name is undecided: Kwame (details)"
    )


GERMAN = (
    "Also, ich bin in Paderborn aufgewachsen, mit meiner Schwester Annika. Unsere Wohnung lag über einer "
    "Bäckerei, und im Treppenhaus roch es nach Brot. Nach der Ausbildung bin ich zu Siemens gegangen. Meine "
    "Chefin, Frau Fischer, hatte viel Geduld. Mit Murat spiele ich am Wochenende Tischtennis. Die Miete in "
    "Stuttgart ist ein Problem, aber das Gehalt reicht. Haben Sie noch Fragen zum Schichtdienst?"
)


@pytest.mark.parametrize("bare", [False, True])
def test_german_talk_gives_its_names_and_few_of_its_nouns(bare):
    found = {name.title() for name in missed(re.sub("[.,?]", "", GERMAN.lower()) if bare else GERMAN)}
    names = {"Paderborn", "Annika", "Siemens", "Fischer", "Murat", "Stuttgart"}
    assert found >= names
    assert len(found - names) <= 2


def test_the_ordinary_words_of_another_language_are_no_names():
    assert missed("Alors, je suis allée chez Maëlle. Ensuite nous avons parlé de la maison.") == {"Maëlle": 1}


@pytest.mark.parametrize(
    ("stem", "name"),
    [("02_Kwame_final", "Kwame"), ("Rose interview", "Rose"), ("Müller 2", "Müller"), ("سلمى", "سلمى")],
)
def test_a_name_that_is_only_in_the_files_name_is_undecided_as_it_is_in_the_export(stem, name):
    transcript = said("It rained.")
    assert missed(transcript, file_stem=stem) == {name: 1}
    assert undecided_names_warning(transcript, (), ExportOptions(), stem).endswith(f"{name} (file name)")
    for entry in (Pseudonym(name, "P1"), Pseudonym(name, name)):
        (row,) = find_name_candidates(transcript, [entry], file_stem=stem)
        assert (row.entry, row.undecided_count) == (entry, 0)
        assert not undecided_names_warning(
            transcript, [entry], ExportOptions(), NameMatcher([entry]).replace_in_file_name(stem)
        )
