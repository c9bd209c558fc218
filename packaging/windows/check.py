"""Tries a Windows installer in the Wine prefix that `check` has made: `check.py INSTALLER`."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from main_job import PATIENCE, Program, forget_the_users_variables, main_job, screen

ROOT = Path(__file__).resolve().parents[2]
HOME = Path(os.environ["WINEPREFIX"], "drive_c/users", os.environ["USER"])
INSTALLED = HOME / "AppData/Local/Programs/Stet"
SHORTCUT = HOME / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Stet.lnk"
APPS_ENTRY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\Stet"
FILE_TYPE_KEYS = r"HKCU\Software\Classes\.stet", r"HKCU\Software\Classes\Stet.Project"
TERMINAL = ["wine", INSTALLED / "stet.exe"]
GLOSSARY = HOME / "AppData/Local/Stet/glossary.txt"
STRAY_WORK = INSTALLED / "_internal/notes.txt"
"""A file that the user has saved among the program's own."""


def main() -> None:
    installer = Path(sys.argv[1])
    forget_the_users_variables()
    os.chdir(HOME / "Documents")
    with screen():
        install_an_older_version()
        for path in (GLOSSARY, STRAY_WORK):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("Dvořák\n", "utf-8")
        upgrade(installer)
        main_job(TERMINAL, ["wine", INSTALLED / "stet-editor.exe"])
        transcribe()
        open_a_project_and_try_to_replace_the_running_program(installer)
        open_from_the_start_menu()
        uninstall()


def expect(claim: str, holds: object) -> None:
    if not holds:
        sys.exit(f"It is not true that {claim}.")
    print(f"ok: {claim}")


def wine(*command: str | Path) -> int:
    return subprocess.run(["wine", *command], timeout=PATIENCE).returncode


def registry(key: str) -> bytes:
    """The key's values, or nothing if there is no such key."""
    query = subprocess.run(["wine", "reg", "query", key], capture_output=True)
    return b"" if query.returncode else query.stdout


def files_in(folder: Path) -> dict[Path, int]:
    """Each file, with the time at which it was last changed in any way."""
    return {path: path.stat().st_ctime_ns for path in folder.rglob("*") if path.is_file()}


def install_an_older_version() -> None:
    with tempfile.TemporaryDirectory() as name:
        bundle, installer = Path(name, "Stet"), Path(name, "old.exe")
        (bundle / "_internal/old").mkdir(parents=True)
        for file in ("stet-editor.exe", "_internal/old/library.dll"):
            (bundle / file).write_text("old")
        pack = [ROOT / "packaging/windows/pack", bundle, ROOT / "build/wine/stet", "0.0.1", installer]
        subprocess.run(pack, check=True)
        expect("a silent installation ends well", wine(installer, "/S") == 0)
    expect("Apps lists the older version", b"0.0.1" in registry(APPS_ENTRY))


def upgrade(installer: Path) -> None:
    SHORTCUT.unlink()
    with Program(["wine", installer]) as setup:
        setup.press("Return", "^Stet Setup")
        setup.wait_until("adding Stet to the Start menu", SHORTCUT.exists)
        time.sleep(5)
        setup.press("space", "^Stet Setup")  # Unticks "Open Stet now".
        setup.press("Return", "^Stet Setup")
        setup.wait_for_its_end()
    expect("the upgrade removed the old files", not (INSTALLED / "_internal/old").exists())
    expect("Apps lists the new version", b"0.0.1" not in registry(APPS_ENTRY) and registry(APPS_ENTRY))


def transcribe() -> None:
    shutil.copy(ROOT / "resources/sample/interview.opus", "entrevue à Plzeň.opus")
    status = wine(*TERMINAL[1:], "transcribe", "entrevue à Plzeň.opus", "--model", "tiny", "-o", "heard.txt")
    expect("stet transcribe ends well", status == 0)
    said, heard = (
        set(path.read_text("utf-8").lower().split())
        for path in (ROOT / "resources/sample/interview.vtt", Path("heard.txt"))
    )
    expect("most of the words that it heard are the sample's", len(heard & said) > max(20, len(heard) / 2))


def open_a_project_and_try_to_replace_the_running_program(installer: Path) -> None:
    expect("stet saves a project", wine(*TERMINAL[1:], "convert", "talk.txt", "-o", "my talk.stet") == 0)
    # Windows looks for a file type among the user's keys and the computer's. Wine looks only in the latter.
    for key in FILE_TYPE_KEYS:
        wine("reg", "copy", key, key.replace("HKCU", "HKLM"), "/s", "/f")
    with Program(["wine", "start", "/wait", "my talk.stet"]) as window:
        window.focus("^my talk")
        print("ok: Windows opens a project with Stet")
        before = files_in(INSTALLED)
        expect("the installer refuses while Stet is open", wine(installer, "/S") == 2)
        wine(INSTALLED / "uninstall.exe", "/S")
        time.sleep(10)  # The uninstaller hands over to a copy of itself, which can't be waited for.
        expect("neither it nor the uninstaller changed a file", files_in(INSTALLED) == before)
        window.press("ctrl+q", "^my talk")
        window.wait_for_its_end()


def open_from_the_start_menu() -> None:
    # Wine reads a shortcut's target in the Western code page, in which the user's name has r for ř.
    misspelt_home = HOME.with_name(HOME.name.replace("ř", "r"))
    misspelt_home.symlink_to(HOME)
    wine("start", "/unix", SHORTCUT)
    # `start` can't wait for what a shortcut opens, so this waits for all of Wine's programs.
    with Program(["wineserver", "--wait"]) as window:
        window.press("ctrl+q", "Stet$")
        window.wait_for_its_end()
    misspelt_home.unlink()
    print("ok: the Start menu's entry opens Stet")


def uninstall() -> None:
    users_files = {path: time for path, time in files_in(HOME).items() if is_the_users(path)}
    expect("the uninstaller starts", wine(INSTALLED / "uninstall.exe", "/S") == 0)
    subprocess.run(["wineserver", "--wait"], timeout=PATIENCE)
    expect("no program file is left", list(files_in(INSTALLED)) == [STRAY_WORK] and not SHORTCUT.exists())
    expect("no registry key is left", not any(map(registry, (APPS_ENTRY, *FILE_TYPE_KEYS))))
    expect("the user's work and lists are untouched", users_files.items() <= files_in(HOME).items())
    expect("the glossary is as the user wrote it", GLOSSARY.read_text("utf-8") == "Dvořák\n")


def is_the_users(path: Path) -> bool:
    return path == STRAY_WORK or any(map(path.is_relative_to, (HOME / "Documents", GLOSSARY.parent)))


if __name__ == "__main__":
    main()
