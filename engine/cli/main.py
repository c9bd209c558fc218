"""The entry point of `stet`. It registers the subcommands, and turns a StetError into exit status 2."""

import atexit
import gc
import io
import sys

import typer

from engine.cli.align import align
from engine.cli.convert import convert
from engine.cli.evaluate import evaluate, tally
from engine.cli.experiment import experiment
from engine.cli.exporting import say
from engine.cli.merge import merge
from engine.cli.models import models
from engine.cli.names import names
from engine.cli.process import process
from engine.cli.restore import restore
from engine.cli.search import search
from engine.cli.shaping import CommandWithExportFlags
from engine.cli.speakers import speakers
from engine.cli.train import train
from engine.cli.transcribe import transcribe
from engine.errors import StetError

app = typer.Typer(
    help="Restore the spaces, marks and capitals of transcripts, on your own computer.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

# The subcommands import torch only when they run, so that `--help` and `convert` start quickly.
app.command(cls=CommandWithExportFlags)(restore)
app.command(cls=CommandWithExportFlags)(convert)
for command in (merge, process, names, search, transcribe, align, speakers, evaluate, tally, train):
    app.command()(command)
app.add_typer(models)
app.add_typer(experiment)


def main() -> None:
    # Run the garbage collector less often, and not at exit. Importing torch and loading a model create a
    # million long-lived objects, and scanning them repeatedly would take a second.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Write the same bytes on every system. On Windows, redirected output would use a legacy code page that
    # lacks most letters.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        app()
    except StetError as error:
        say(str(error))
        sys.exit(2)
