"""The copies that a sync service leaves beside a file when two computers have changed it at once."""

import re
import unicodedata
from pathlib import Path

from engine.storage.atomic import cannot_read

_ENDINGS = (
    # Dropbox, Nextcloud, Syncthing, ownCloud and Google Drive say "conflict", in the user's language.
    r"[ ._\[-].*(?i:[ck]onfli[ck]?t).*",
    r" \(.*\d{4}-\d\d-\d\d.*\)",  # Dropbox and Nextcloud also give the date.
    r"(?: |_conf)?\(\d{1,2}\)",  # Google Drive
    r" \d{1,2}",  # iCloud
    # OneDrive adds the computer's name.
    r"-(?=.*[A-Z])[A-Z0-9][A-Z0-9-]{3,}",
    r"-.*(?:Mac ?Book|iMac|Mac (?i:mini|studio|pro)|-PC|(?i:desktop|laptop)).*",
)


def conflicted_copies(path: Path, *, any_ending: bool = False) -> list[Path]:
    """Returns the files beside `path` whose names look like a sync service's conflicted copies of it.

    With `any_ending`, any suffix on the file's stem counts, since the suffix may be an arbitrary computer
    name. Use that only in Stet's own folders, which hold no unrelated files with similar names.
    """
    ending = r"[\W_].*" if any_ending else "|".join(_ENDINGS)
    stem, suffix = (re.escape(unicodedata.normalize("NFC", part)) for part in (path.stem, path.suffix))
    pattern = re.compile(rf"(?i:{stem})(?:{ending})(?i:{suffix})")
    try:
        named = [
            it for it in path.parent.iterdir() if pattern.fullmatch(unicodedata.normalize("NFC", it.name))
        ]
        return sorted(it for it in named if it.is_file())
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise cannot_read(path.parent, error) from error
