"""`stet models`, with made-up models and no network."""

import errno
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

from engine.audio.asr.whisper_conversion import ctranslate2_folder
from engine.audio.catalogue import RECOGNISERS, SEGMENTATION, VOICE_MODEL
from engine.models.converted import converted_whisper_folder, load_converted
from engine.models.hub import cache_folder, find_cached_model
from engine.restore.catalogue import BASES
from engine.workflow.model_store import MODELS
from tests.engine.cli.terminal import in_process
from tests.engine.models.hub_server import MODEL, serving
from tests.engine.models.made_up import (
    CONTENTS,
    DETECTOR,
    LARK,
    WREN,
    files_in,
    install,
    is_installed,
    list_made_up_models,
    put,
)
from tests.engine.models.test_converted import Network
from tests.links import symlink


@pytest.fixture
def stet(tmp_path, monkeypatch):
    list_made_up_models(monkeypatch, tmp_path)

    def run(*arguments):
        done = in_process(tmp_path, "models", *arguments)
        return done.returncode, (done.stdout + done.stderr).decode()

    return run


def test_every_model_of_the_window_is_listed_and_every_file_has_a_hash():
    listed = {it.model for it in MODELS.values()}
    assert listed == {*RECOGNISERS.values(), *BASES.values(), SEGMENTATION, VOICE_MODEL}
    assert all(len(file.sha256) == 64 for model in listed for file in model.files)


def test_the_list_says_what_is_here(stet):
    install(WREN, LARK)
    (cache_folder(LARK) / "model.safetensors").rename(cache_folder(LARK) / "model.safetensors.incomplete")
    rows = [" ".join(line.split()) for line in stet()[1].splitlines()]
    assert "wren Transcribing On this computer 3 MB" in rows
    assert "lark Transcribing well Partly downloaded 9 MB" in rows
    assert "detector Finding speech Not downloaded 1 MB" in rows


def test_a_model_is_carried_to_another_computer_with_its_companion(stet, tmp_path):
    install(WREN, LARK, DETECTOR)
    assert stet("copy", "wren", "-o", "stick")[0] == 0
    shutil.rmtree(tmp_path / "hub")
    assert stet("add", "stick") == (0, "stet: Added Wren and Detector.\n")
    assert (is_installed(WREN), is_installed(DETECTOR), find_cached_model(LARK)) == (True, True, None)
    assert stet("add", "stick") == (0, "stet: This computer already had Wren and Detector.\n")


def test_a_copy_says_what_it_lacks_and_passes_on_no_damage(stet, tmp_path):
    install(WREN)
    (cache_folder(WREN) / "model.safetensors").write_bytes(bytes(3_000_000))
    status, said = stet("copy", "wren", "-o", "stick")
    assert (status, files_in(tmp_path / "stick")) == (2, {})
    assert "model.safetensors is damaged" in said and "Detector was not copied: it has not been" in said


def test_a_browsers_downloads_serve_whatever_it_named_them(stet, tmp_path):
    (folder := tmp_path / "Downloads").mkdir()
    (folder / "a bad try.safetensors").write_bytes(bytes(3_000_000))
    (folder / "interview.docx").write_bytes(b"[3, 4]")
    for number, model in enumerate((LARK, WREN, DETECTOR)):
        for name, content in CONTENTS[model].items():
            (folder / f"{Path(name).stem} ({number}).txt").write_bytes(content)
    before = files_in(folder)
    assert stet("add", folder)[0] == 0
    assert all(map(is_installed, (WREN, LARK, DETECTOR))) and files_in(folder) == before


@pytest.mark.parametrize("name", CONTENTS[WREN])
@pytest.mark.parametrize("damage", ["missing", "cut short", "a changed byte"])
def test_a_fault_in_any_file_is_named_and_keeps_out_only_its_model(stet, tmp_path, name, damage):
    path, content = put(WREN, tmp_path / "stick" / "first") / name, CONTENTS[WREN][name]
    put(DETECTOR, tmp_path / "stick" / "second")
    path.unlink()
    if damage != "missing":
        path.write_bytes(content[:-1] + (b"" if damage == "cut short" else b"?"))
    status, said = stet("add", "stick")
    assert status == 2 and "Added Detector." in said and name in said.partition("Wren was not added")[2]
    assert "Lark" not in said and files_in(cache_folder(WREN)) == {}


def test_a_wrong_folder_or_name_is_refused(stet, tmp_path):
    (tmp_path / "models.zip").write_bytes(b"PK")
    assert "holds none of Stet's models" in stet("add", tmp_path)[1]
    assert stet("add", "nowhere") == (2, "stet: nowhere: there is no such folder\n")
    assert "choose from wren, lark" in stet("download", "crow")[1]


@pytest.mark.parametrize("when", ["from the start", "midway"])
def test_a_full_disk_is_named_and_nothing_is_left_on_it(stet, tmp_path, monkeypatch, when):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    put(LARK, tmp_path / "stick")
    if when == "midway":
        monkeypatch.setattr("os.fsync", fail)
    else:
        monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=4_000_000))
    status, said = stet("add", "stick")
    assert (status, files_in(tmp_path / "hub")) == (2, {})
    assert ("the disk is full" if when == "midway" else "has 4 MB free") in said


def test_a_folder_finishes_a_download_that_was_cut_off(stet, tmp_path):
    cache_folder(WREN).mkdir(parents=True)
    (cache_folder(WREN) / "model.safetensors.incomplete").write_bytes(b"www")
    stet("add", put(WREN, tmp_path / "stick"))
    assert is_installed(WREN)


def test_a_download_and_the_links_lead_to_the_same_files(stet, tmp_path, monkeypatch):
    assert "HF_HUB_OFFLINE is set" in stet("download", "test")[1]
    with serving(monkeypatch, tmp_path / "hub") as server:
        assert stet("download", "test")[0] == 0 and is_installed(MODEL)
        assert stet("links", "test") == (0, f"{constants.ENDPOINT}{server.paths.pop()}?download=true\n")


def test_deleting_takes_the_converted_copies_and_leaves_those_of_other_models(stet, tmp_path):
    def install_and_convert(model):
        install(model)
        network, weights = Network(tmp_path), cache_folder(model) / "model.safetensors"
        load_converted("alone", [weights], network.build)
        load_converted("with-adapter", [weights, network.source], network.build)
        put(DETECTOR, converted_whisper_folder([weights]))
        (cache_folder(model) / "generation_config.json").touch()
        assert ctranslate2_folder(cache_folder(model)) == converted_whisper_folder([weights])
        (cache_folder(model) / "generation_config.json").unlink()

    install_and_convert(LARK)
    before = files_in(tmp_path)
    install_and_convert(WREN)
    assert stet("delete", "wren") == (0, "stet: Deleted Wren.\n")
    assert files_in(tmp_path) == before and not cache_folder(WREN).parents[1].exists()


def test_what_another_program_fetched_goes_only_on_request_and_its_other_files_stay(stet):
    repository = cache_folder(WREN).parents[1]
    put(WREN, repository / "blobs")
    (repository / "blobs" / "README.md").write_text("Theirs")
    links = {WREN.revision: [*CONTENTS[WREN], "README.md"], "older": ["tokenizer.json"]}
    for revision, names in links.items():
        (folder := repository / "snapshots" / revision).mkdir(parents=True)
        for name in names:
            symlink(folder / name, Path("..", "..", "blobs", name))
    before = files_in(repository)
    status, said = stet("delete", "wren")
    assert (status, "another program" in said, files_in(repository)) == (2, True, before)
    assert stet("delete", "wren", "--shared")[0] == 0
    assert set(files_in(repository)) == {
        *("blobs/README.md", f"snapshots/{WREN.revision}/README.md"),
        *("blobs/tokenizer.json", "snapshots/older/tokenizer.json"),
    }


def test_a_model_that_a_program_holds_open_stays_whole(stet, monkeypatch):
    def refuse_weights(path, unlink=Path.unlink, **options):
        if path.suffix == ".safetensors":
            raise PermissionError(errno.EACCES, "In use", str(path))
        unlink(path, **options)

    install(WREN)
    monkeypatch.setattr(Path, "unlink", refuse_weights)
    monkeypatch.setattr("engine.storage.atomic._RETRY_DELAYS", ())
    status, said = stet("delete", "wren")
    assert (status, "a program has it open" in said, is_installed(WREN)) == (2, True, True)
