"""A new way out can't be added beside the gate: whatever makes or sends content is listed here."""

import ast
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
GATE = "engine/names/gate.py"

ALLOWED = {
    # What makes the content of an export.
    "to_bytes": {GATE},
    "project_bytes": {GATE},
    "CheckedExport": {GATE},
    "commented_quotes": {GATE},
    "marked_quotes": {GATE},
    "clip_bytes": {"editor/quotes/clips.py"},
    # The key, which is to have the real names, and the study's own records.
    "atomic_save": {GATE, "engine/names/lists.py", "engine/study/replacing.py"},
    "save_text": {"engine/names/lists.py", "engine/study/export_record.py", "engine/study/voices.py"},
    "write_bytes": {"engine/study/index.py"},
    "write_text": set(),
    # The engine that a study has learnt goes to its own folder.
    "copyfile": {"engine/workflow/learning.py"},
    # Saving one's own work.
    "save_project": {
        "editor/files/saving.py",
        "engine/cli/train_speech.py",  # Its cache of transcribed training recordings.
        "engine/cli/exporting.py",
        "engine/cli/merge.py",
        "engine/workflow/study_run.py",
        "engine/study/replacing.py",
        "engine/study/voices.py",  # Saves a project in place, without its speaker embeddings.
    },
    # `stet names` and `stet search` show the user their own files.
    "write_standard_output": {"engine/cli/exporting.py", "engine/cli/names.py", "engine/cli/search.py"},
    # Cut and Copy are for editing, and the list of models copies only their links.
    "clipboard": {"editor/page/editing.py", "editor/quotes/quoting.py", "editor/shell/models_dialog.py"},
}
HANDLE_TRANSCRIPTS = ("editor", "engine/cli", "engine/names", "engine/study", "engine/workflow")


def test_only_the_gate_and_the_known_few_write_or_copy_anything():
    strays = []
    for path in (path for folder in HANDLE_TRANSCRIPTS for path in (ROOT / folder).rglob("*.py")):
        module = path.relative_to(ROOT).as_posix()
        for node in ast.walk(ast.parse(path.read_bytes())):
            name = getattr(node, "id", None) or getattr(node, "attr", None)
            if name in ALLOWED and module not in ALLOWED[name]:
                strays.append(f"{module}:{node.lineno} uses {name}")
    assert not strays, "Send it through engine.names.gate, or say here why it can't let a name out"
