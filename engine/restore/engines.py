"""Finding an engine by its name or folder. A folder's engine.json says what kind it is."""

import json
import lzma
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from engine.atomic import atomic_save
from engine.errors import StetError
from engine.models.device import choose_device
from engine.models.hub import HubModel, model_folder
from engine.restore.catalogue import BASES, DEFAULT, ENGINES
from engine.restore.gru import GruEngine
from engine.restore.language import Language
from engine.restore.paper import PaperEngine
from engine.restore.pipeline import Pipeline
from engine.restore.transformer import TransformerEngine
from resources import resource

MANIFEST = "engine.json"
VERSION = 1
_FOLDERS = {"attention": DEFAULT, "agreement": "transformer"}
"""Engines that are another's folder, put to a different use."""


def load_engine(name: str = DEFAULT, device: str = "auto", base: Path | None = None) -> Pipeline:
    """The engine of that name, or the one in a folder made by `stet train`.

    `base` is the folder of its RoBERTa model, if it has one and that is not in Hugging Face's cache.
    """
    folder, chosen = engine_folder(name), choose_device(device)
    with reading_engine(folder):
        manifest = read_manifest(folder)
        if manifest["kind"] == "gru":
            words = "attention" if name == "attention" else manifest.get("words", "words")
            language = Language(manifest["language"], manifest["script"])
            return GruEngine(folder, manifest["stages"], language, chosen, words)
        if manifest["kind"] == "paper":
            return PaperEngine(folder, manifest["stages"], chosen)
        if manifest["kind"] != "transformer":
            raise StetError(f"{folder}: this Stet has no engine of the kind {manifest['kind']!r}")
        base, gru = model_folder(BASES[manifest["base"]], base), engine_folder(DEFAULT)
        engine = TransformerEngine(gru, read_manifest(gru)["stages"], chosen, folder, base, manifest["blend"])
        if name == "agreement":
            engine.consult(gru, "attention")
        return engine


def base_of(name: str) -> HubModel | None:
    """The pretrained model that the engine needs."""
    folder = engine_folder(name)
    with reading_engine(folder):
        manifest = read_manifest(folder)
        return BASES[manifest["base"]] if "base" in manifest else None


def engine_folder(name: str) -> Path:
    if name in ENGINES:
        return resource("engines", _FOLDERS.get(name, name))
    if not (Path(name) / MANIFEST).is_file():
        raise StetError(f"{name}: no such engine; give {', '.join(ENGINES)} or a folder made by `stet train`")
    return Path(name)


@contextmanager
def reading_engine(folder: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise StetError(f"{folder}: the engine is incomplete ({error})") from error
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError, lzma.LZMAError) as error:
        raise StetError(f"{folder}: the engine's files are damaged; train or copy it again") from error


def read_manifest(folder: Path) -> dict[str, Any]:
    manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
    if manifest["stet_engine"] > VERSION:
        raise StetError(
            f"{folder}: a newer Stet trained this engine (version {manifest['stet_engine']}); update Stet"
        )
    return manifest


def write_manifest(folder: Path, kind: str, stages: list[str], **more: object) -> None:
    """Written last, so that a folder is no engine until it is whole."""
    manifest = {"stet_engine": VERSION, "kind": kind, "stages": stages, **more}
    with atomic_save(folder / MANIFEST) as file:
        file.write(json.dumps(manifest, indent=2).encode() + b"\n")
