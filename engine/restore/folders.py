"""Finds an engine's files by its name or folder. Importing this does not import torch."""

import lzma
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace
from safetensors import SafetensorError

from engine.errors import StetError
from engine.models.hub import HubModel
from engine.restore.catalogue import BASES, BUNDLED, ENGINES
from engine.restore.manifest import FILE_NAME, RECORD_FILE, Manifest, PaperManifest, read_manifest
from engine.text.language import Language
from engine.text.language_codes import language_code
from engine.text.records import ENGLISH, bundled_language, conventions_of, read_language_file
from engine.transcript.features import ALL_FEATURES, Feature
from resources import resource


@dataclass(frozen=True)
class EngineFolder:
    path: Path
    manifest: Manifest | PaperManifest

    @classmethod
    def of(cls, name: str | Path) -> "EngineFolder":
        """Opens a bundled engine by its name, or a folder made by `stet train`."""
        if not is_engine(name):
            raise StetError(
                f"{name}: no such engine; give {', '.join(ENGINES)} or a folder made by `stet train`"
            )
        with explain_engine_file_errors(
            path := resource("engines", str(name)) if name in BUNDLED else Path(name)
        ):
            return cls(path, read_manifest(path))

    @property
    def base(self) -> HubModel | None:
        """The pretrained model that the engine needs beside its own weights."""
        roberta = self.manifest.roberta if isinstance(self.manifest, Manifest) else None
        with explain_engine_file_errors(self.path):
            return BASES[roberta.base] if roberta else None

    @property
    def folders(self) -> list[Path]:
        """The folders to look for files in: the engine's own, then those of the engines it borrows from."""
        borrows = self.manifest.borrows if isinstance(self.manifest, Manifest) else ()
        return [self.path, *(resource("engines", name) for name in borrows)]

    @cached_property
    def records(self) -> tuple[Language, ...]:
        """The `Language` for each of the engine's languages. An unknown one gets English's rules."""
        if not isinstance(self.manifest, Manifest):
            return (ENGLISH,)
        if (self.path / RECORD_FILE).exists():
            return (read_language_file(self.path / RECORD_FILE),)
        if self.manifest.languages:
            return tuple(map(conventions_of, self.manifest.languages))
        name, code = self.manifest.language, language_code(self.manifest.language) or ""
        return (
            bundled_language(code) or replace(ENGLISH, name=name, code=code, script=self.manifest.script),
        )

    @cached_property
    def others(self) -> dict[str, "EngineFolder"]:
        """The bundled engine to use for each language that this engine lacks, by language code."""
        if not (isinstance(self.manifest, Manifest) and self.manifest.others):
            return {}
        other, own = EngineFolder.of(self.manifest.others), {record.code for record in self.records}
        codes = other.manifest.codes if isinstance(other.manifest, Manifest) else ()
        chain = other.others | dict.fromkeys(codes, other)
        return {code: folder for code, folder in chain.items() if code not in own}

    def for_language(self, code: str) -> "EngineFolder":
        return self.others.get(code, self)

    def unsupported_features(self, codes: Sequence[str]) -> frozenset[Feature]:
        """Returns the features that the engine supports in none of these languages."""
        manifests = (self.for_language(code).manifest for code in codes)
        features = (item.features if isinstance(item, Manifest) else ALL_FEATURES for item in manifests)
        return ALL_FEATURES.difference(*features) if codes else frozenset()

    def folder_with_file(self, file_name: str) -> Path:
        return next((folder for folder in self.folders if (folder / file_name).exists()), self.path)


def is_engine(name: str | Path) -> bool:
    return name in BUNDLED or (Path(name) / FILE_NAME).is_file()


@contextmanager
def explain_engine_file_errors(folder: Path) -> Iterator[None]:
    """Turns errors from missing or damaged engine files into a one-line StetError."""
    try:
        yield
    except FileNotFoundError as error:
        raise StetError(f"{folder}: the engine is incomplete ({error})") from error
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError, lzma.LZMAError) as error:
        raise StetError(f"{folder}: the engine's files are damaged; train or copy it again") from error
