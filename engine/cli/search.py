"""`stet search`: finds a phrase in all the transcripts of a folder."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from engine.cli import exporting
from engine.cli.running import progress_bar
from engine.clock import clock
from engine.errors import StetError
from engine.formats.writers.turns import encode_utf8, one_line
from engine.storage.settings import MissingSettingsError
from engine.study.entries import NAME_SEPARATOR
from engine.study.index import Index
from engine.study.left_out import included_entries
from engine.study.sentences import normalise_for_search
from engine.study.study import Study


def search(
    folder: Annotated[Path, typer.Argument(readable=False, help="A study, or any folder of transcripts.")],
    phrase: Annotated[str, typer.Argument(help="Marks, case and accents don't count.")],
    speaker: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only in what this speaker says.")
    ] = None,
) -> None:
    """Find a phrase in a folder's transcripts, as FILE<TAB>TIME<TAB>SPEAKER<TAB>SENTENCE."""
    if not normalise_for_search(phrase):
        raise StetError("the phrase has no words to search for")
    study = Study(folder, may_be_faulty=True)
    # Missing settings are no error here. A search exports nothing, and a plain folder that happens to have an
    # "Exports" subfolder looks like a study that lost its settings.
    if study.settings.fault and not isinstance(study.settings.fault, MissingSettingsError):
        raise study.settings.fault
    with closing(Index(study)) as index:
        with progress_bar("Reading") as report:
            index.refresh(lambda done, count: report(done / count))
        entries = included_entries(study, index.entries)
        speakers = sorted({name for entry in entries for name in entry.summary.speakers})
        if speaker and speaker.casefold() not in map(str.casefold, speakers):
            exporting.say(f"no speaker is called {speaker}; there are {', '.join(speakers) or 'none'}")
        faults = {it.file: it.summary.fault for it in entries if it.summary.fault and it.file != it.recording}
        for name, reason in (faults | index.unused).items():
            exporting.say(f"passed over {folder / name.removeprefix(study.prefix)}: {reason}")
        lines = []
        for hit in index.search(phrase, entries, speaker):
            found, file = hit.sentence, hit.entry.file.partition(NAME_SEPARATOR)[0].removeprefix(study.prefix)
            cells = file, "" if found.begins is None else clock(found.begins), found.speaker, found.text
            lines.append("\t".join(map(one_line, cells)) + "\n")
    exporting.write_standard_output(encode_utf8("".join(lines)))
