import pytest

from engine.errors import StetError
from engine.formats.word_lists import GLOSSARY
from engine.storage.lists import ListFile

TERMS = ("Zoë Müller", "iOS", "#MeToo")


def terms_in(path):
    return ListFile(GLOSSARY, path).read().entries


@pytest.mark.parametrize(
    "saved",
    [
        "Zoë Müller\niOS\n#MeToo".encode(),
        "\ufeffZoë Müller\r\n\r\n  iOS \r\n#MeToo\r\niOS\r\n".encode(),
        "Zoë Müller\riOS\r#MeToo\r".encode("utf-16"),
        "Zoë Müller\r\niOS\r\n#MeToo\r\n".encode("cp1252"),
        '# people\n- Zoe\u0308\u00a0Mu\u0308ller,\n"iOS"\n#MeToo\n---\n'.encode(),
    ],
)
def test_a_list_as_people_save_it_reads_as_a_clean_one(tmp_path, saved):
    (tmp_path / "terms.txt").write_bytes(saved)
    assert terms_in(tmp_path / "terms.txt") == TERMS


def test_version_1_is_written_and_read(tmp_path):
    ListFile(GLOSSARY, tmp_path / "terms.txt").change(TERMS)
    assert (
        tmp_path / "terms.txt"
    ).read_bytes() == "# Stet glossary, version 1\nZoë Müller\niOS\n#MeToo\n".encode()
    assert terms_in(tmp_path / "terms.txt") == TERMS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("# Stet glossary, version 2\nx", "a newer Stet"),
        ("word " * 50, "one term on each line"),
        ("a\n" * 200_001, "at most"),
    ],
    ids=["newer", "prose", "endless"],
)
def test_a_bad_glossary_is_named_with_the_cause(tmp_path, content, cause):
    (tmp_path / "terms.txt").write_text(content)
    with pytest.raises(StetError, match=f"terms.txt: .*{cause}"):
        terms_in(tmp_path / "terms.txt")
