"""What both of the bundle's programs run. A program's own name says which of the two it is."""

import multiprocessing
import os
import sys
from pathlib import Path

multiprocessing.freeze_support()

# Stet's libraries have been found by now, and a program that it starts, such as Word, must find its own.
if sys.platform == "linux":
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original

# On Windows a program with no console has no standard streams, and libraries write to them regardless.
if sys.stderr is None:
    sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115

if Path(sys.argv[0]).stem.lower() == "stet":
    from engine.cli.main import main
else:
    from editor.main import main

sys.exit(main())
