import json
import re
from zipfile import ZipFile

from tests.engine.cli.terminal import refused_without_torch, stet
from tests.engine.tongues import GERMAN, QUESTION

BOTH = f"Ute: {GERMAN}\n\nTom: {QUESTION}\n\nUte: Ja, genau.\n\nTom: i see\n"


def languages(folder, *arguments):
    content = json.loads(stet(folder, "convert", *arguments, "--to", "json").stdout)
    return content["language"], [turn["language"] for turn in content["turns"]]


def test_json_has_each_turns_language_and_a_choice_is_kept_until_it_is_undone(tmp_path):
    (tmp_path / "a.txt").write_text(BOTH, "utf-8")
    stet(tmp_path, "convert", "a.txt", "-o", "a.stet", "--language", "French")
    stet(tmp_path, "convert", "a.stet", "-o", "a.json")
    assert languages(tmp_path, "a.json") == ("fr", ["fr"] * 4)
    assert languages(tmp_path, "a.stet", "--language", "auto") == ("auto", ["de", "en"] * 2)


def test_word_proofs_each_turn_in_its_language(tmp_path):
    (tmp_path / "a.txt").write_text(BOTH, "utf-8")
    stet(tmp_path, "convert", "a.txt", "-o", "a.docx")
    with ZipFile(tmp_path / "a.docx") as file:
        styles, body = (file.read(f"word/{part}.xml").decode() for part in ("styles", "document"))
    assert re.findall(r'<w:lang w:val="([\w-]+)"', styles) == ["de-DE"]
    assert re.findall(r'<w:lang w:val="en-US"/></w:rPr><w:t[^>]*>([^<]*)', body) == [QUESTION, "i see"]


def test_restore_follows_the_option(tmp_path):
    done = stet(tmp_path, "restore", "-", "--language", "sv-FI", piped=QUESTION.encode())
    assert (done.returncode, done.stdout.decode().strip()) == (0, QUESTION)
    assert b"Swedish was left as it is" in done.stderr


def test_a_listed_feature_that_the_language_lacks_is_named(tmp_path):
    done = stet(tmp_path, "restore", "-", "--features", "commas,numbers,spaces", piped=GERMAN.encode())
    assert b"does not suggest numbers or spaces in German" in done.stderr


def test_what_is_no_language_is_refused(tmp_path):
    (tmp_path / "a.txt").write_text(BOTH, "utf-8")
    assert "xx: not a language" in refused_without_torch(tmp_path, "restore", "a.txt", "--language", "xx")
