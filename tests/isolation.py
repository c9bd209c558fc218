"""Keeps tests, and the programs that they start, out of the user's folders, on every system.

The one exception is Hugging Face's cache, which tests marked `model` share with the user, so that a model is
downloaded only once. Every other test finds an empty cache and no hub.
"""

import os
import tempfile
from pathlib import Path

import pytest
from huggingface_hub import constants as hub
from platformdirs.windows import Windows

NEEDS_A_MARK = "If this test needs a downloaded model, give it the mark `model`: see tests/marks.py."


def home_variables(folder):
    """The variables that put settings, recovery files, logs and indexes in this folder."""
    names = {
        "XDG_CONFIG_HOME": "config",
        "XDG_DATA_HOME": "data",
        "XDG_STATE_HOME": "state",
        # On Windows, platformdirs asks the system unless it finds these.
        "WIN_PD_OVERRIDE_APPDATA": "config",
        "WIN_PD_OVERRIDE_LOCAL_APPDATA": "state",
        "STET_RECOVERY_DIR": "recovery",
    }
    inside = {variable: str(folder / name) for variable, name in names.items()}
    return inside | {"HOME": str(folder), "USERPROFILE": str(folder)}


def pytest_configure(config):
    # A parallel run's workers inherit the variables, and so share what is cached.
    if hasattr(config, "workerinput"):
        return
    scratch = tempfile.TemporaryDirectory(prefix="stet-tests-", ignore_cleanup_errors=True)
    config.add_cleanup(scratch.cleanup)
    folder = Path(scratch.name)
    os.environ.update(
        home_variables(folder),
        HF_HUB_CACHE=hub.HF_HUB_CACHE,
        HF_HOME=str(folder / "huggingface"),
        XDG_CACHE_HOME=str(folder / "cache"),
        MPLCONFIGDIR=str(folder / "matplotlib"),
        HYPOTHESIS_STORAGE_DIRECTORY=str(folder / "hypothesis"),
    )


@pytest.fixture(scope="session", autouse=True)
def _one_cache_on_windows():
    """There the cache lies among the settings, so each test with a home would convert its models anew."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Windows, "user_cache_dir", str(Path(os.environ["XDG_CACHE_HOME"], "stet")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _temporary_files(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("temporary"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", folder)
        patch.setattr(tempfile, "tempdir", folder)
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """A hook, since a fixture would come too late for the fixtures that a whole file shares."""
    with pytest.MonkeyPatch.context() as patch:
        if not item.get_closest_marker("model"):
            empty = str(Path(os.environ["HF_HOME"], "no models"))
            patch.setenv("HF_HUB_CACHE", empty)
            patch.setattr(hub, "HF_HUB_CACHE", empty)
            patch.setenv("HF_HUB_OFFLINE", "1")
            patch.setattr(hub, "HF_HUB_OFFLINE", True)
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and not item.get_closest_marker("model") and "download" in report.longreprtext:
        report.sections.append(("No models", NEEDS_A_MARK))
    return report
