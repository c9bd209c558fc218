"""Commands on a computer that lacks the libraries of the extras."""

import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from engine.cli.extras import EXTRA_OF_LIBRARY
from tests.engine.cli.terminal import ROOT, in_process


@pytest.fixture(autouse=True)
def no_extras(monkeypatch):
    for library in EXTRA_OF_LIBRARY:
        monkeypatch.setitem(sys.modules, library, None)


@pytest.mark.parametrize(
    ("command", "library"),
    [
        ("evaluate talk.txt --report out", "matplotlib"),
        ("experiment orders --corpora . -o out", "matplotlib"),
        ("train speech --corpora . -o out", "wordfreq"),
        ("train gru --corpora . -o out", "wordfreq"),
        ("train grammar --corpora . -o out", "lemminflect"),
    ],
)
def test_a_command_says_what_to_install_before_it_writes_anything(tmp_path, command, library):
    done = in_process(tmp_path, *command.split())
    (message,) = done.stderr.decode().splitlines()
    assert message.endswith(f'"{sys.executable}" -m pip install {library}')
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])


def test_a_bundle_has_no_pip_of_its_own_to_offer(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    message = in_process(tmp_path, "evaluate", "talk.txt", "--report", "out").stderr.decode()
    assert "install Stet with pip and its extra `charts`" in message


def test_each_library_is_in_the_extra_that_the_message_names():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    listed = {Requirement(line).name: extra for extra in ("charts", "train") for line in extras[extra]}
    assert listed == EXTRA_OF_LIBRARY


@pytest.mark.slow
def test_evaluating_without_a_report_and_learning_a_style_need_no_extra(tmp_path):
    (tmp_path / "talk.txt").write_text("We went to London last week. Did you go there too?\n")
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({list(EXTRA_OF_LIBRARY)}));"
        "import engine.workflow.learning; from engine.cli.main import main; main()"
    )
    command = [sys.executable, "-c", program, "evaluate", tmp_path / "talk.txt"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, "all marks" in done.stdout) == (0, True), done.stderr
