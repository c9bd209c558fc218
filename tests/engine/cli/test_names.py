import os

import pytest

from tests.engine.cli.terminal import refused_without_torch, stet


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "02 Will Turner.txt").write_text(
        "Interviewer: what will you do in glasgow\nWill Turner: i will see meera diggard in glasgow\n"
    )
    (tmp_path / "Turner 02.txt").write_text("Tariq Noor: Hello from Glasgow.\nInterviewer: Hello.\n")
    (tmp_path / "list.txt").write_text("Will Turner = P4\nWill = P4\nMeera = P5\n")
    return tmp_path


def test_names_prints_what_the_list_misses_with_counts_and_needs_no_torch(folder):
    inputs = "02 Will Turner.txt", "Turner 02.txt"
    done = stet(
        folder, "names", *inputs, "--pseudonyms", "list.txt", "--key", "k.csv", PYTHONPROFILEIMPORTTIME="1"
    )
    assert (done.returncode, b" torch\n" in done.stderr) == (0, False)
    assert done.stdout.decode().splitlines() == ["glasgow\t3", "Tariq Noor\t1", "diggard\t1"]
    assert "P4,Will Turner" in (folder / "k.csv").read_text("utf-8")


def test_names_goes_on_past_a_bad_input_and_never_writes_over_one(folder):
    done = stet(folder, "names", "gone.txt", "-", piped=b"We met Siobhan.")
    assert (done.returncode, done.stdout, b"gone.txt" in done.stderr) == (2, b"Siobhan\t1\n", True)
    arguments = "Turner 02.txt", "--pseudonyms", "list.txt", "--key", "list.txt"
    assert "never overwrites" in refused_without_torch(folder, "names", *arguments)


def test_a_batch_has_no_real_name_on_its_files_warns_for_each_and_writes_no_key(folder):
    done = stet(
        folder, "convert", "02 Will Turner.txt", "Turner 02.txt", "-o", "out", "--pseudonyms", "list.txt"
    )
    assert sorted(path.name for path in (folder / "out").iterdir()) == ["02 P4.txt", "P4 02.txt"]
    assert "Interviewer: what will you do" in (folder / "out" / "02 P4.txt").read_text()
    assert (done.returncode, [line for line in done.stderr.decode().splitlines() if "undecided" in line]) == (
        0,
        [
            f"stet: out{os.sep}02 P4.txt: 2 possible names are undecided: glasgow, diggard",
            f"stet: out{os.sep}P4 02.txt: 2 possible names are undecided: Tariq Noor (speaker), Glasgow",
        ],
    )


def test_one_file_is_warned_about_too_and_so_is_a_name_that_was_typed_for_it(folder):
    done = stet(folder, "convert", "Turner 02.txt", "-o", "Kwame.md", "--pseudonyms", "list.txt")
    assert done.stderr.decode().endswith("Tariq Noor (speaker), Glasgow, Kwame (file name)\n")
