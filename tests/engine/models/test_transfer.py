"""Reading the cache while a model is being deleted, as the window's list of models does."""

import itertools
import os
import shutil
from pathlib import Path

import pytest

from engine.models.hub import cache_folder
from engine.models.transfer import is_shared, stored_bytes
from engine.workflow.model_store import HERE, NOT_HERE, PARTLY_HERE, state_of
from tests.engine.models.made_up import CONTENTS, WREN, install, list_made_up_models, put
from tests.links import symlink


def install_as_another_program_would(model):
    put(model, cache_folder(model).parents[1] / "blobs")
    cache_folder(model).mkdir(parents=True)
    for name in CONTENTS[model]:
        symlink(cache_folder(model) / name, Path("..", "..", "blobs", name))


def delete_before_call(monkeypatch, folder, number):
    """Deletes the folder just before the file system is asked for the `number`th time."""
    calls = itertools.count()

    def interrupted(ask):
        def call(*arguments, **options):
            if next(calls) == number:
                shutil.rmtree(folder)
            return ask(*arguments, **options)

        return call

    for name in ("stat", "lstat", "scandir", "listdir", "readlink"):
        monkeypatch.setattr(os, name, interrupted(getattr(os, name)))


@pytest.mark.parametrize("install", [install, install_as_another_program_would])
@pytest.mark.parametrize(
    ("read", "answers"),
    [(state_of, {HERE, PARTLY_HERE, NOT_HERE}), (stored_bytes, range(4_000_000)), (is_shared, {False, True})],
    ids=["state", "size", "shared"],
)
def test_a_model_can_be_asked_about_whenever_it_is_deleted(tmp_path, monkeypatch, install, read, answers):
    list_made_up_models(monkeypatch, tmp_path)
    repository = cache_folder(WREN).parents[1]
    for number in itertools.count():
        install(WREN)
        with monkeypatch.context() as patch:
            delete_before_call(patch, repository, number)
            assert read(WREN) in answers
        if repository.exists():  # The reading took fewer calls than this, so every moment has been tried.
            break
    assert number > 0
