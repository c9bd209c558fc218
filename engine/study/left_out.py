"""The rows that the user has left out of a study, such as a consent form.

The study's settings map each file of such a row, written as "./PATH", to the row's `Entry.identity`. So an
edited file is still recognised by its path, and a renamed file by its identity. A key without "./" is the
name of a whole row.
"""

from collections.abc import Mapping, Sequence

from engine.study.entries import Entry
from engine.study.files import case_insensitive_name
from engine.study.settings import LEFT_OUT
from engine.study.study import Study

_FILE_KEY_PREFIX = "./"


def left_out_of(study: Study, entries: Sequence[Entry]) -> list[Entry]:
    """Returns those of the entries that the user has left out of the study."""
    return list(_keys_by_entry(study, entries, study.settings[LEFT_OUT]))


def included_entries(study: Study, entries: Sequence[Entry]) -> list[Entry]:
    left_out = set(left_out_of(study, entries))
    return [entry for entry in entries if entry not in left_out]


def toggle_left_out(study: Study, entries: Sequence[Entry], entry: Entry) -> None:
    """Toggles whether `entry` is left out of the study."""
    _store_left_out(study, entries, entry)


def update_left_out_after_renames(study: Study, entries: Sequence[Entry]) -> None:
    """Updates the stored paths and identities of left-out rows after their files were renamed or edited."""
    _store_left_out(study, entries, None)


def _store_left_out(study: Study, entries: Sequence[Entry], toggled: Entry | None) -> None:
    """Rewrites the setting that lists the left-out rows. If `toggled` is given, that row is toggled."""
    study.reload()
    listed = study.settings[LEFT_OUT]
    keys = _keys_by_entry(study, entries, listed)
    found = {key for entry_keys in keys.values() for key in entry_keys}
    # Keep the keys of missing files, so that a file that is away during a sync is still left out afterwards.
    stored = {key: identity for key, identity in listed.items() if key not in found}
    left_out = {entry for entry in entries if (entry in keys) != (entry == toggled)}
    # Don't store an identity that an included row shares. Otherwise deleting a left-out duplicate would make
    # the original look like its renamed copy, and be left out too.
    included_identities = {entry.identity for entry in entries if entry not in left_out}
    in_use = {entry.recording for entry in entries if entry not in left_out}
    for entry in (entry for entry in entries if entry in left_out):
        identity = entry.identity or next((listed[key] for key in keys.get(entry, ())), "")
        files = (name for name in entry.files if name not in in_use)
        stored |= {
            _FILE_KEY_PREFIX + name: "" if identity in included_identities else identity for name in files
        }
    if stored != listed:
        study.settings[LEFT_OUT] = stored


def _keys_by_entry(
    study: Study, entries: Sequence[Entry], listed: Mapping[str, str]
) -> dict[Entry, list[str]]:
    """Maps each left-out row to the keys in `listed` (the stored setting) that refer to it."""
    if not listed:
        return {}
    key_by_folded_name = {case_insensitive_name(key): key for key in listed}
    keys, present = (
        dict[Entry, list[str]](),
        {_FILE_KEY_PREFIX + name for entry in entries for name in entry.files},
    )
    for entry in entries:
        for name in (entry.name, *(_FILE_KEY_PREFIX + name for name in entry.files)):
            key = name if name in listed else key_by_folded_name.get(case_insensitive_name(name))
            if key is None or (key != name and key in present):
                continue
            # A project's identity never changes. If it differs from the stored one, this is a new project
            # that reuses the name, and it is not left out.
            if (
                name != _FILE_KEY_PREFIX + entry.project
                or entry.identity in ("", listed[key])
                or not listed[key]
            ):
                keys.setdefault(entry, []).append(key)
    found = {key for entry_keys in keys.values() for key in entry_keys}
    keys_of_missing_files = [
        key
        for key in listed
        if key not in found and key.removeprefix(_FILE_KEY_PREFIX).startswith(study.prefix)
    ]
    for key in keys_of_missing_files:
        for entry in entries:
            if entry.identity and entry.identity == listed[key]:
                keys.setdefault(entry, []).append(key)
    return keys
