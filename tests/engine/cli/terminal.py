"""Running the real `stet` command."""

import io
import os
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

from engine.cli.main import main

ROOT = Path(__file__).resolve().parents[3]
CUES = "1\n00:00:01,000 --> 00:00:03,500\nwe drove to\n\n2\n00:00:03,500 --> 00:00:06,000\nlondon last week\n"


def stet(folder, *arguments, piped=b"", stdout=subprocess.PIPE, **variables):
    return subprocess.run(
        [sys.executable, "-m", "engine.cli", *arguments],
        cwd=folder,
        input=piped,
        stdout=stdout,
        stderr=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": str(ROOT), **variables},
    )


def in_process(folder, *arguments, piped=b""):
    """Like `stet`, but in this process, which saves the seconds that importing torch takes."""
    stdin, stdout, stderr = (
        io.TextIOWrapper(io.BytesIO(content), "utf-8", write_through=True) for content in (piped, b"", b"")
    )
    argv, status = ["stet", *map(str, arguments)], 0
    with chdir(folder), patch.multiple(sys, argv=argv, stdin=stdin, stdout=stdout, stderr=stderr):
        try:
            main()
        except SystemExit as ending:
            status = ending.code
    return subprocess.CompletedProcess(argv, status, stdout.buffer.getvalue(), stderr.buffer.getvalue())


def refused_without_torch(folder, *arguments):
    """The one line of a command that ends with status 2, having imported no torch and changed no file."""
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    done = stet(folder, *arguments, PYTHONPROFILEIMPORTTIME="1")
    lines = done.stderr.decode().splitlines()
    assert (done.returncode, done.stdout) == (2, b"")
    assert not any(line.endswith(" torch") for line in lines)
    assert before == {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    (message,) = (line for line in lines if not line.startswith("import time:"))
    return message
