"""The tests' own promises: none writes in the user's folders, and none downloads unless it is marked."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from platformdirs.macos import MacOS
from platformdirs.unix import Unix
from platformdirs.windows import Windows

from engine.errors import StetError
from engine.models.hub import download
from engine.restore.catalogue import ROBERTA_BASE


@pytest.mark.parametrize("system", [Windows] if sys.platform == "win32" else [Unix, MacOS])
def test_on_every_system_stets_folders_are_temporary_ones(system):
    folders = system("Stet", appauthor=False)
    for kind in ("config", "state", "log", "cache"):
        assert "stet-tests-" in getattr(folders, f"user_{kind}_dir")


def test_a_program_that_a_test_starts_keeps_to_the_tests_home(home):
    script = "import platformdirs; print(platformdirs.user_config_dir())"
    folder = subprocess.check_output([sys.executable, "-X", "utf8", "-c", script], encoding="utf-8")
    assert Path(folder.strip()).is_relative_to(home)


def test_an_unmarked_test_finds_no_model_and_cannot_download_one():
    with pytest.raises(StetError, match="HF_HUB_OFFLINE is set"):
        download(ROBERTA_BASE)
    assert os.environ["HF_HUB_OFFLINE"] == "1"
