"""Converts Whisper's weights for CTranslate2, and keeps the result in Stet's cache."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from engine.errors import StetError
from engine.models.converted import converted_whisper_folder
from engine.models.fallback import first_line_of_error
from engine.models.pretrained import load_pretrained

_REQUIRED_FILES = ("config.json", "generation_config.json", "tokenizer.json")


def ctranslate2_folder(folder: Path) -> Path:
    """Returns `folder` if it holds a CTranslate2 model, or else a converted copy of its safetensors."""
    if not folder.is_dir():
        raise StetError(f"{folder}: there is no such folder")
    if (folder / "model.bin").is_file() and (folder / "tokenizer.json").is_file():
        return folder
    weights = sorted(folder.glob("model*.safetensors"))
    lacking = [name for name in _REQUIRED_FILES if not (folder / name).is_file()]
    if not weights:
        lacking.append("model.safetensors")
    if lacking:
        raise StetError(f"{folder}: not a Whisper model, as it has no {' or '.join(lacking)}")
    target = converted_whisper_folder(weights)
    if not target.is_dir():
        try:
            _convert_to_ctranslate2(folder, target)
        except Exception as error:  # A user's folder can fail the loader in any way.
            if not target.is_dir():  # Unless another process got there first.
                raise StetError(
                    f"{folder}: the Whisper model could not be prepared ({first_line_of_error(error)})"
                ) from error
    return target


def _convert_to_ctranslate2(folder: Path, target: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    class Converter(TransformersConverter):  # type: ignore[misc]
        def load_model(self, model_class: Any, path: str, **options: Any) -> Any:
            return load_pretrained(model_class, Path(path), **options)

    if json.loads((folder / "config.json").read_bytes()).get("model_type") != "whisper":
        raise ValueError("it is another kind of model")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        made = Path(scratch, "model")
        Converter(str(folder.resolve())).convert(str(made), quantization="int8")
        shutil.copyfile(folder / "tokenizer.json", made / "tokenizer.json")
        made.rename(target)
