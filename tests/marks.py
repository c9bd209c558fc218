"""The tests that `packaging/test --quick` leaves out, by patterns of their paths and names under tests/.

A single test may carry `@pytest.mark.model` or `@pytest.mark.slow` instead.
"""

from fnmatch import fnmatchcase

import pytest

MARKED = {
    "model": [
        "editor/audio/*",
        "editor/restore/test_engines.py::test_accurate_runs_from_a_picked_folder*",
        "editor/speakers/test_finding.py*",
        "editor/study/test_study.py::test_one_command_brings_all_forward*",
        "editor/test_one_workflow.py*",
        "engine/audio/*",
        "engine/cli/test_audio_commands.py*",
        "engine/cli/test_speakers_command.py*",
        "engine/workflow/*",
    ],
    "slow": [
        "*monkey*",
        "engine/cli/test_experiment.py*",
        "engine/cli/test_train.py*",
        "engine/formats/projects/test_project.py::test_a_hundred_kills*",
        "engine/formats/readers/test_mutated_files.py*",
    ],
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        name = item.nodeid.removeprefix("tests/")
        for mark, patterns in MARKED.items():
            if any(fnmatchcase(name, pattern) for pattern in patterns):
                item.add_marker(mark)
