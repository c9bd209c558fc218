"""Times a Linux bundle from its start until its window shows: `start_time.py dist/Stet`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from main_job import Program, forget_the_users_variables, screen

FIND_THE_WINDOW = ["xdotool", "search", "--onlyvisible", "--name", "Stet$"]


def main() -> None:
    bundle = Path(sys.argv[1]).resolve()
    forget_the_users_variables()
    with screen():
        drop_from_the_disk_cache(bundle)
        first, *later = (seconds_to_window(bundle) for _ in range(6))
    print(f"From the disk: {first:.1f} s. From memory, the median of five: {median(later):.1f} s.")


def drop_from_the_disk_cache(folder: Path) -> None:
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb") as file:
            os.fsync(file)
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def seconds_to_window(bundle: Path) -> float:
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOME"] = home
        started = time.monotonic()
        with Program([bundle / "stet-editor"]) as window:
            window.wait_until("showing its window", is_shown, pause=0.02)
            seconds = time.monotonic() - started
            window.press("ctrl+q", "Stet$")
            window.wait_for_its_end()
    return seconds


def is_shown() -> bool:
    return subprocess.run(FIND_THE_WINDOW, capture_output=True).returncode == 0


if __name__ == "__main__":
    main()
