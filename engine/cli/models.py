"""`stet models`: lists, downloads, copies and deletes the models, as Settings does in the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from engine.cli.exporting import say
from engine.cli.running import progress_bar
from engine.errors import StetError
from engine.evaluation.tables import plain_table
from engine.models.hub import HubModel, download_links, size_text
from engine.models.transfer import is_shared
from engine.progress import Report
from engine.workflow import model_store as store

models = typer.Typer(name="models", rich_markup_mode=None)
Names = Annotated[list[str], typer.Argument(metavar="NAME...", help=f"{', '.join(store.MODELS)}.")]


@models.callback(invoke_without_command=True)
def list_models(context: typer.Context) -> None:
    """List the models, download or delete them, or carry them to a computer with no network."""
    if context.invoked_subcommand is None:
        rows = [
            [name, listed.purpose, store.state_of(listed.model), listed.model.size_text]
            for name, listed in store.MODELS.items()
        ]
        print(plain_table([["Name", "For", "State", "Size"], *rows], labels=3))


@models.command()
def download(names: Names) -> None:
    """Download models from Hugging Face."""
    if missing := store.still_to_download(_models_by_name(names)):
        say(f"downloading {size_text(sum(model.size for model in missing))} from Hugging Face")
        _run_and_print_outcome("Downloading", partial(store.download_models, missing))


@models.command()
def copy(
    names: Names,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Such as a USB stick.")],
) -> None:
    """Copy downloaded models to a folder, for another computer."""
    _run_and_print_outcome("Copying", partial(store.copy_to_folder, _models_by_name(names), output))


@models.command()
def links(names: Names) -> None:
    """Print the addresses of the models' files, to download them some other way."""
    print("\n".join(download_links(store.with_companions(_models_by_name(names)))))


@models.command()
def add(folder: Annotated[Path, typer.Argument(readable=False)]) -> None:
    """Check the models that a folder holds, and copy them to this computer."""
    _run_and_print_outcome("Adding", partial(store.add_from_folder, folder))


@models.command()
def delete(
    names: Names,
    shared: Annotated[bool, typer.Option("--shared", help="Even if another program uses the model.")] = False,
) -> None:
    """Delete models, and Stet's faster copies of them."""
    chosen = _models_by_name(names)
    if not shared and (in_use := list(filter(is_shared, chosen))):
        raise StetError(f"another program seems to use {store.names_of(in_use)} too; --shared deletes anyway")
    _run_and_print_outcome("Deleting", partial(store.delete_models, chosen))


def _models_by_name(names: list[str]) -> list[HubModel]:
    if unknown := [name for name in names if name not in store.MODELS]:
        raise StetError(f"there is no model called {unknown[0]!r}; choose from {', '.join(store.MODELS)}")
    return [store.MODELS[name].model for name in dict.fromkeys(names)]


def _run_and_print_outcome(activity: str, work: Callable[[Report], store.Outcome]) -> None:
    with progress_bar(activity) as report:
        outcome = work(report)
    for sentence in (*outcome.done, *outcome.faults):
        say(sentence)
    if outcome.faults:
        raise typer.Exit(2)
