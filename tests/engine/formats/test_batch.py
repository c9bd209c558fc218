from pathlib import Path

import pytest

from engine.formats.batch import plan_jobs
from tests.engine.cli.terminal import stet
from tests.links import symlink


def files(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(f"this is {name}")
    return [folder / name for name in names]


def test_a_bad_file_is_reported_and_the_rest_go_on(tmp_path):
    first, last = files(tmp_path, "a.txt", "c.txt")
    done = stet(tmp_path, "convert", first, "gone.txt", last, "-o", "new/out", "--to", "md")
    assert (done.returncode, [b"gone.txt" in line for line in done.stderr.splitlines()]) == (
        2,
        [False, True, False],
    )
    assert sorted(path.name for path in (tmp_path / "new" / "out").iterdir()) == ["a.md", "c.md"]


def test_inputs_with_one_stem_each_get_a_file(tmp_path):
    inputs = files(tmp_path, "x/a.txt", "y/A.txt", "x/a.srt", "a-2.txt", "x/a.txt")
    names = [job.output.name for job in plan_jobs(inputs, tmp_path / "out", ".md")]
    assert names == ["a.md", "A-3.md", "a-4.md", "a-2.md"]


@pytest.mark.parametrize("link", [symlink, Path.hardlink_to])
def test_no_output_overwrites_another_input_even_through_a_link(tmp_path, link):
    first, second = files(tmp_path, "a.txt", "b.txt")
    (tmp_path / "out").mkdir()
    link(tmp_path / "out" / "a.txt", second)
    refused, done = stet(tmp_path, "convert", first, second, "-o", "out").stderr.decode().splitlines()
    assert ("never overwrites" in refused, "wrote" in done) == (True, True)
    assert second.read_text() == "this is b.txt"
