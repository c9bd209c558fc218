import random

import pytest

from engine.errors import StetError
from engine.formats.word_lists import GLOSSARY, REPLACEMENTS
from engine.names.lists import PSEUDONYMS
from engine.names.matching import Pseudonym
from engine.storage.lists import ListFile

INES, TOM, NOOR = Pseudonym("Inês Brandão", "P1"), Pseudonym("Tom", "P2"), Pseudonym("نور", "P3")


@pytest.fixture
def file(tmp_path):
    return ListFile(PSEUDONYMS, tmp_path / "pseudonyms - REAL NAMES.txt")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
@pytest.mark.parametrize(
    "text",
    [
        "Inês Brandão = P1\r\n",
        "sep=;\r\nAlias;Age;Real name\r\nP1;41;Inês Brandão\r\n;;\r\n",
        '"Pseudonym"\t"Name"\r\n"P1"\t"Inês Brandão"',
        f'"{PSEUDONYMS.heading.strip()}",\r\nInês Brandão = P1,\r\n',
    ],
)
def test_a_list_keeps_its_names_when_one_is_added_however_it_was_saved(file, text, encoding):
    file.path.write_bytes(text.encode(encoding))
    file.change([NOOR])
    assert file.read().entries == (INES, NOOR)
    assert file.path.read_text("utf-8").count("# Stet pseudonyms, version 1") == 1


@pytest.mark.parametrize("data", [b"# Stet pseudonyms, version 2\nTom = P2\n", b"PK\3\4\0\0\0\0\1", b"Tom\n"])
def test_a_list_that_cannot_be_read_is_never_written_over(file, data):
    file.path.write_bytes(data)
    with pytest.raises(StetError, match=r"REAL NAMES\.txt: "):
        file.change([INES])
    assert file.path.read_bytes() == data


def test_a_list_is_missed_only_where_it_must_exist(file):
    assert file.read().entries == ()
    with pytest.raises(StetError, match="no such file"):
        file.read(must_exist=True)


def test_an_edit_is_merged_with_a_list_that_was_saved_meanwhile_in_another_form(file):
    file.change([INES])
    base = file.text()
    file.path.write_text("# from Excel\nPseudonym,Name\nP1,Inês Brandão\nP2,Tom\n", "utf-8")
    file.save(f"{base}نور = P3", base)
    assert set(file.read().entries) == {INES, TOM, NOOR}
    assert "# from Excel" in file.text()


def test_a_list_that_vanishes_while_it_is_edited_is_saved_whole(file):
    file.change([INES])
    base = file.text()
    file.path.unlink()
    file.save(f"{base}Tom = P2", base)
    assert file.read().entries == (INES, TOM)


def test_what_a_paste_brings_along_unseen_is_no_part_of_a_name(file):
    file.path.write_text("\u200eInês Bran\xaddão\u200b = P1\n\x1b[32mTom\x1b[0m = P2\n", "utf-8")
    assert file.read().entries == (INES, TOM)


def test_two_pseudonyms_for_one_name_at_once_are_refused_and_the_saved_one_stays(file):
    file.change([TOM])
    with pytest.raises(StetError, match="gives Tom a second pseudonym"):
        file.save("Tom = P9", base="")
    assert file.read().entries == (TOM,)


@pytest.mark.parametrize(
    ("kind", "entry"),
    [
        (GLOSSARY, str),
        (REPLACEMENTS, lambda word: (word, "x")),
        (PSEUDONYMS, lambda word: Pseudonym(word, "P1")),
    ],
    ids=["glossary", "replacements", "pseudonyms"],
)
def test_two_people_who_edit_at_once_lose_no_addition_and_no_removal(kind, entry):
    chance, pool = random.Random(5), [entry(word) for word in "Ada Bo Cy Dee Éa Fay Gus Hal".split()]
    for _ in range(60):
        base, mine, theirs = (set(chance.sample(pool, chance.randrange(len(pool)))) for _ in range(3))
        texts = (kind.appended("", sorted(entries, key=pool.index)) for entries in (base, mine, theirs))
        assert set(kind.parse(kind.merged(*texts))) == (mine & theirs) | ((mine | theirs) - base)


@pytest.mark.parametrize("named_by_user", [False, True])
@pytest.mark.parametrize(
    "ending",
    [
        " (Kim's conflicted copy 2026-03-04)",
        " (Copie en conflit de Kim)",
        " (Kim の競合コピー 2026-03-04)",
        " (conflicted copy 2026-03-04 093612)",
        ".sync-conflict-20260304-093612-ABCDEFG",
        "-DESKTOP-4F2K9QX",
        "-Kim’s MacBook Air",
        " 2",
        " (1)",
        "[Conflict]",
    ],
)
def test_a_conflicted_copy_counts_and_is_named(file, ending, named_by_user):
    file.change([INES])
    copy = file.path.with_stem(file.path.stem + ending)
    copy.write_text("Tom = P2")
    listed = ListFile(PSEUDONYMS, file.path, named_by_user).read()
    assert listed.entries == (INES, TOM)
    assert [copy.name in notice for notice in listed.notices] == [True]


@pytest.mark.parametrize("other", ["names-2025.csv", "names-pilot.csv", "names_old.csv", "names 2.xlsx"])
def test_another_list_beside_one_that_the_user_names_is_no_copy(tmp_path, other):
    for name in ("names.csv", other):
        (tmp_path / name).write_text("Tom,P2")
    assert not ListFile(PSEUDONYMS, tmp_path / "names.csv", named_by_user=True).read().notices


def test_a_copy_never_lets_a_name_out_and_merging_it_changes_no_entry(file):
    file.path.write_text("Tom = P2\nLeeds = Leeds\nYork = a town\n")
    copy = file.path.with_stem(f"{file.path.stem}-kims-thinkpad")
    copy.write_text("# by Kim\nTom = P7\nLeeds = a city\nYork = York\nInês Brandão = P1\n", "utf-8")
    expected = {TOM, Pseudonym("Leeds", "a city"), Pseudonym("York", "a town"), INES}
    assert set(file.read().entries) == expected
    file.merge_copies()
    assert set(file.read().entries) == expected and not copy.exists()
    assert {"# by Kim", "# Overruled in a merge: Tom = P7"} <= set(file.text().splitlines())


def test_a_faulty_copy_is_an_error_that_names_it(file):
    file.change([INES])
    file.path.with_stem(f"{file.path.stem} 2").write_text("Tom\n")
    with pytest.raises(StetError, match=r"NAMES 2\.txt: line 1"):
        file.read()
