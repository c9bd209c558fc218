"""The licences that go into a bundle, gathered from the packages that are really installed."""

import runpy
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.engine.cli.terminal import ROOT

NOTICES = {
    "certifi": "Mozilla Public License",
    "ctranslate2": "The OpenNMT Authors",
    "onnxruntime": "THIRD PARTY SOFTWARE NOTICES",
    "tokenizers": "Apache License",
}


def gather(checkout, folder, packages):
    gather_licences = runpy.run_path(str(checkout / "packaging/notices.py"))["gather_licences"]
    gather_licences(folder, [Path(find_spec(name).origin) for name in packages])


def test_each_bundled_package_is_listed_with_its_licence_and_no_other_is(tmp_path):
    gather(ROOT, tmp_path, NOTICES)
    listed = {line.split()[0] for line in (tmp_path / "packages.txt").read_text().splitlines()}
    assert listed - {"pyinstaller"} == {"Python", *NOTICES}
    for name, words in NOTICES.items():
        assert words in (tmp_path / f"{name}.txt").read_text("utf-8")
    assert "Intel Simplified Software License" in (tmp_path / "Intel-MKL.txt").read_text("utf-8")


def test_a_package_without_a_licence_stops_the_build(tmp_path):
    shutil.copytree(ROOT / "packaging", tmp_path / "packaging", ignore=shutil.ignore_patterns("additions"))
    for name in ("LICENSE", "NOTICE.md"):
        shutil.copy(ROOT / name, tmp_path)
    with pytest.raises(SystemExit, match="ctranslate2 comes without its licence"):
        gather(tmp_path, tmp_path / "licences", ["ctranslate2"])
