"""Does Stet's main job with the `stet` and `stet-editor` in a folder, as a user would: `main_job.py FOLDER`.

It needs Xvfb and xdotool, and no part of the checkout. windows/check.py does the same job under Wine.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

SPEECH = "we went to london last week and it rained all day did you go there too"
PATIENCE = 300
"""Seconds, for each step."""

Command = list[str | Path]


def main() -> None:
    programs = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as name:
        os.chdir(name)
        forget_the_users_variables()
        os.environ.update(HOME=name, HF_HUB_OFFLINE="1")
        with screen():
            main_job([programs / "stet"], [programs / "stet-editor"])


def forget_the_users_variables() -> None:
    """Nothing of the user's is to be read or changed, and nothing found by way of the checkout."""
    for variable in list(os.environ):
        if variable.startswith(("PYTHON", "QT_", "STET_", "XDG_", "WAYLAND_")):
            del os.environ[variable]


def main_job(terminal: Command, editor: Command) -> None:
    """Restores a text and exports it to Word with each of the two programs, in the working folder."""
    os.environ["STET_RECOVERY_DIR"] = "recovery"
    Path("talk.txt").write_text(SPEECH)
    subprocess.run([*terminal, "restore", "talk.txt", "-o", "terminal.docx"], check=True, timeout=PATIENCE)
    check("stet", Path("terminal.docx"))

    def is_restored() -> bool:
        return any(b'"proposed": "W"' in path.read_bytes() for path in Path("recovery").glob("*/snapshot"))

    with Program([*editor, "talk.txt"]) as window:
        window.press("ctrl+r", "^talk.txt")
        window.wait_until("its suggestions were autosaved", is_restored)
        window.press("ctrl+e", "^talk.txt")
        window.press("Return", "^Export")
        window.wait_until("exporting", Path("talk.docx").exists)
        window.press("ctrl+q", "^talk.txt")
        window.wait_for_its_end()
    check("stet-editor", Path("talk.docx"))


class Program:
    """A program with a window, which is worked by keystrokes."""

    def __init__(self, command: Command) -> None:
        self._name = " ".join(Path(part).name for part in command)
        self._process = subprocess.Popen(command)

    def __enter__(self) -> "Program":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()

    def wait_until(self, event: str, happened: Callable[[], object], pause: float = 0.5) -> None:
        deadline = time.monotonic() + PATIENCE
        while not happened():
            if self._process.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"{self._name} ended or hung before {event}.")
            time.sleep(pause)

    def focus(self, title: str) -> None:
        find = ["xdotool", "search", "--onlyvisible", "--name", title, "windowfocus", "--sync"]
        self.wait_until(f"showing {title}", lambda: subprocess.run(find).returncode == 0)

    def press(self, key: str, title: str) -> None:
        self.focus(title)
        time.sleep(1)
        subprocess.run(["xdotool", "key", key], check=True)

    def wait_for_its_end(self) -> None:
        if status := self._process.wait(PATIENCE):
            sys.exit(f"{self._name} ended with status {status}.")


@contextmanager
def screen() -> Iterator[None]:
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            if not (server.stdout and (number := server.stdout.readline().strip())):
                sys.exit("Xvfb did not start.")
            os.environ["DISPLAY"] = f":{number}"
            yield
        finally:
            server.terminate()


def check(program: str, export: Path) -> None:
    with zipfile.ZipFile(export) as package:
        body = package.read("word/document.xml").decode()
    text = " ".join(re.sub("<[^>]*>", "", part) for part in body.split("</w:p>") if '"Speech"' in part)
    if re.findall(r"\w+", text.lower()) != SPEECH.split() or not re.fullmatch(r"We went.*[.?]", text):
        sys.exit(f"{program} wrote something else: {text!r}")
    print(f"{program}: {text}")


if __name__ == "__main__":
    main()
