from tests.engine.cli.terminal import stet


def test_any_name_is_printed_though_the_output_has_a_code_page_of_windows(tmp_path):
    (tmp_path / "Žďár 会议.txt").write_text("Good morning. Did you sleep well?\n")
    done = stet(tmp_path, "evaluate", "Žďár 会议.txt", PYTHONIOENCODING="cp1252")
    assert (done.returncode, "Žďár 会议" in done.stdout.decode()) == (0, True)


def test_a_message_with_such_a_name_is_in_utf_8_too(tmp_path):
    done = stet(tmp_path, "convert", "Žďár.txt", PYTHONIOENCODING="cp1252")
    assert (done.returncode, done.stderr.decode()) == (2, "stet: Žďár.txt: there is no such file\n")
