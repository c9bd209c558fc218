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
        "engine/workflow/test_study_run.py*",
    ],
    "slow": [
        "*monkey*",
        "editor/page/test_typing.py::test_after_any_keys*",
        "editor/study/test_study.py::test_learning_is_offered*",
        "engine/cli/test_convert.py::test_a_fault_is_one_line*",
        "engine/cli/test_encodings.py*",
        "engine/cli/test_evaluate.py::test_what_cannot_be_measured*",
        "engine/cli/test_experiment.py*",
        "engine/cli/test_gate_in_a_study.py*",
        "engine/cli/test_language_option.py*",
        "engine/cli/test_restore.py::test_a_fault_is_found_before*",
        "engine/cli/test_study.py*",
        "engine/cli/test_train.py*",
        "engine/evaluation/test_word_files.py::test_a_sheet_that_cannot_be_counted*",
        "engine/formats/projects/test_project.py::test_a_hundred_kills*",
        "engine/formats/readers/test_mutated_files.py*",
        "engine/formats/readers/test_reading_laws.py::*_read_soundly_or_refused*",
        "engine/formats/writers/test_export_laws.py::test_subtitles_keep_every_word*",
        "engine/models/test_hub.py::test_stet_ends_without_waiting*",
    ],
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        name = item.nodeid.removeprefix("tests/")
        for mark, patterns in MARKED.items():
            if any(fnmatchcase(name, pattern) for pattern in patterns):
                item.add_marker(mark)
