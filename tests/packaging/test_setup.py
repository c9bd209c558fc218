"""The real `packaging/run`, with stand-ins for Python, pip and the programs that describe the computer."""

import shutil
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.engine.cli.terminal import ROOT

pytestmark = pytest.mark.skipif(
    sys.platform == "win32", reason="The stand-ins need links and executable scripts"
)

PYTHON = """
case "$*" in
    *"-m venv"*) for bin in "${!#}/bin" "${!#}/Scripts"; do
        mkdir -p "$bin" && cp "$0" "$bin/python" && cp "$0" "$bin/stet-editor"
    done ;;
    *"pip show"*) exit 1 ;;
    *"pip install"*) echo "$*" >>"$HOME/installed"; [[ $* != *unreachable* ]] ;;
esac
"""
WINDOWS = "MINGW64_NT-10.0"


class Computer:
    def __init__(self, home):
        self.home, self.checkout = home, home / "my checkout"
        shutil.copytree(ROOT / "packaging", self.checkout / "packaging")
        (self.checkout / "pyproject.toml").touch()
        (home / "bin").mkdir()
        for name in ("awk", "bash", "cat", "cksum", "cp", "dirname", "grep", "mkdir"):
            (home / "bin" / name).symlink_to(shutil.which(name))
        self.has("uname", "echo Linux")
        self.has("cygpath", r"echo 'C:\stet'")

    def has(self, name, script):
        path = self.home / "bin" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!{shutil.which('bash')}\n{script}\n")
        path.chmod(0o755)
        return path

    def run(self, **variables):
        variables |= {"PATH": str(self.home / "bin"), "HOME": str(self.home)}
        return subprocess.run(
            [self.checkout / "packaging/run"], env=variables, capture_output=True, text=True
        )

    @property
    def installed(self):
        log = self.home / "installed"
        return log.read_text() if log.exists() else ""


@pytest.fixture
def computer(tmp_path):
    return Computer(tmp_path)


def test_python_may_be_named_by_a_path_with_a_space(computer):
    python = computer.has("Program Files/python", PYTHON)
    assert (computer.run(PYTHON=str(python)).returncode, "--editable .\n" in computer.installed) == (0, True)


@pytest.mark.parametrize("variables", [{}, {"PYTHON": "py -3.12"}])
def test_the_py_launcher_is_enough(computer, variables):
    computer.has("uname", f"echo {WINDOWS}")
    computer.has("python", "exit 49")  # Windows' own, which only offers the Store.
    computer.has("py", PYTHON)
    assert (computer.run(**variables).returncode, "--editable" in computer.installed) == (0, True)


def test_a_wrong_python_is_named(computer):
    done = computer.run(PYTHON="/no such/python")
    assert (done.returncode, "/no such/python" in done.stderr) == (1, True)


@pytest.mark.parametrize(("length", "long_paths", "works"), [(66, 0, True), (67, 0, False), (120, 1, True)])
def test_a_path_too_long_for_windows_is_named_before_anything_is_fetched(computer, length, long_paths, works):
    computer.has("python", PYTHON)
    computer.has("uname", f"echo {WINDOWS}")
    computer.has("cygpath", f"echo 'C:\\{'a' * (length - 3)}'")
    computer.has("reg", f"printf '    LongPathsEnabled    REG_DWORD    0x{long_paths}\\r\\n'")
    done = computer.run()
    assert (done.returncode == 0, bool(computer.installed), "too long" not in done.stderr) == (works,) * 3


@pytest.mark.parametrize(
    ("system", "card", "index"),
    [
        ("Linux", None, "cpu"),
        ("Linux", "8.6, 580.65.06", None),
        ("Linux", "6.1, 580.65.06", "cu126"),
        ("Linux", "8.6, 550.54.14", "cu126"),
        (WINDOWS, None, None),
        (WINDOWS, "6.1, 581.29", "cu126"),
        (WINDOWS, "12.0, 581.29", "cu130"),
        ("Darwin", None, None),
    ],
)
def test_torch_is_the_build_that_suits_the_card_and_whisper_gets_its_cublas(computer, system, card, index):
    computer.has("python3", PYTHON)
    computer.has("uname", f"echo {system}")
    if card:
        computer.has("nvidia-smi", f"echo '{card}'")
    assert computer.run().returncode == 0
    torch, stet = computer.installed.splitlines()
    assert f"/whl/{index} " in torch if index else "--index-url" not in torch
    assert stet.endswith(".[cuda]" if card else ".")


def test_without_pytorchs_index_set_up_goes_on_and_says_what_it_took(computer):
    computer.has("python", PYTHON)
    computer.has("uname", f"echo {WINDOWS}")
    computer.has("nvidia-smi", "echo '8.6, 581.29'")
    done = computer.run(TORCH_CUDA_INDEX="unreachable")
    assert (done.returncode, "which has the cpu build" in done.stderr) == (0, True)


def python_like(version=(3, 12), target="linux-x86_64", mac=("", "", ""), glibc="2.36"):
    """A stand-in that runs set-up's real check, as a Python of this kind would."""
    disguise = (
        "import platform, runpy, sys, sysconfig;"
        "sysconfig.get_config_vars();"
        f"sys.version_info = {version}; sysconfig.get_platform = lambda: {target!r};"
        f"platform.mac_ver = lambda: {mac}; platform.libc_ver = lambda: ('glibc', {glibc!r});"
        "runpy.run_path(sys.argv[1], run_name='__main__')"
    )
    return f'[[ $1 != *check_python.py ]] || exec "{sys.executable}" -S -c "{disguise}" "$1"\n{PYTHON}'


MAC = "macosx-10.13-universal2"


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        ({"version": (3, 15)}, "it is Python 3.15, and Stet needs 3.11 to 3.14"),
        ({"version": (3, 10)}, "it is Python 3.10"),
        ({"target": MAC, "mac": ("13.6", "", "arm64")}, "macOS 13.6, and Stet needs macOS 14"),
        ({"target": MAC, "mac": ("15.1", "", "x86_64")}, "Apple silicon"),
        ({"target": "win-arm64"}, "install the x64 Python"),
        ({"glibc": "2.31"}, "glibc 2.34"),
    ],
)
def test_a_python_or_system_that_cannot_serve_is_named_before_anything_is_fetched(computer, kind, cause):
    computer.has("python3", python_like(**kind))
    for done in (computer.run(), computer.run(PYTHON="python3")):
        assert (done.returncode, cause in done.stderr, computer.installed) == (1, True, "")


@pytest.mark.parametrize(
    "kind", [{}, {"version": (3, 14), "target": "win-amd64"}, {"target": MAC, "mac": ("14.0", "", "arm64")}]
)
def test_a_python_that_serves_is_picked_over_a_newer_one_and_replaces_its_environment(computer, kind):
    too_new = computer.has("python3", python_like(version=(3, 15)))
    (left := computer.checkout / ".venv/bin").mkdir(parents=True)
    for name in ("python", "pip"):
        shutil.copy(too_new, left / name)
    good = computer.has("python3.12", python_like(**kind))
    assert computer.run().returncode == 0
    assert (left / "python").read_text() == good.read_text()


def test_set_up_keeps_to_the_lock_and_runs_again_only_when_that_changes(computer):
    computer.has("python3", PYTHON)
    lock = computer.checkout / "packaging/constraints.txt"
    computer.run()
    first = computer.installed
    assert [f"--constraint {lock} " in line for line in first.splitlines()] == [True, True]
    computer.run()
    assert computer.installed == first
    lock.write_text("torch==9.1.0\n")
    computer.run()
    assert " torch==9.1.0\n" in computer.installed


def test_every_dependency_has_a_lower_bound_and_a_locked_version_that_meets_it():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    text = (ROOT / "packaging/constraints.txt").read_text("utf-8")
    assert "://" not in text
    pins = [Requirement(line) for line in text.splitlines() if not line.startswith("#")]
    locked = {pin.name: str(pin.specifier).removeprefix("==") for pin in pins}
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for needed in map(Requirement, group):
            assert ">=" in str(needed.specifier), needed
            if not needed.name.startswith("nvidia-"):
                assert locked[canonicalize_name(needed.name)] in needed.specifier, "Run packaging/lock"
