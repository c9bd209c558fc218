"""A short run of the study's monkey."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the monkey kills a forked run")
def test_whatever_befalls_a_study_no_name_gets_out_nothing_is_lost_and_the_next_run_finishes():
    command = [sys.executable, "-m", "tests.engine.study.monkey", "2", "100"]
    done = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    met = set(re.findall(r"[1-9]\d* ([a-z ]+)", done.stdout))
    assert met >= {"exports", "held back", "kills", "locks", "full disks", "losses"}
