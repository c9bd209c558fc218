"""Loading an engine, whichever decoder its manifest names. Importing this imports torch."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from engine.models.device import choose_device
from engine.models.hub import HubModel, model_folder
from engine.paper.decoder import PaperEngine
from engine.restore.catalogue import DEFAULT
from engine.restore.folders import EngineFolder, explain_engine_file_errors
from engine.restore.manifest import PaperManifest
from engine.restore.pipeline import Engine, Pipeline
from engine.restore.word_engine import WordEngine


def load_engine(
    name: str = DEFAULT,
    device: str = "auto",
    base: Path | None = None,
    language: str = "",
    find: Callable[[HubModel], Path] = model_folder,
) -> Pipeline:
    """The bundled engine of that name, or the one in a folder made by `stet train`.

    Only the part for `language` is loaded at once. `base` is the folder of that part's RoBERTa model, if it
    has one. `find` gives the folder of any other.
    """
    folder = EngineFolder.of(name)

    def load_part(part: EngineFolder) -> Engine:
        chosen = choose_device(device, recurrent=part.base is None)
        picked = base if part.path == folder.for_language(language).path else None
        pretrained = picked or (find(part.base) if part.base else None)
        with explain_engine_file_errors(part.path):
            if isinstance(part.manifest, PaperManifest):
                return PaperEngine(part.path, part.manifest.order, chosen)
            return WordEngine(part, part.manifest, chosen, pretrained)

    openers = {part.path: partial(load_part, part) for part in (folder, *folder.others.values())}
    pipeline = Pipeline(
        openers[folder.path], {code: openers[part.path] for code, part in folder.others.items()}
    )
    pipeline.engine_for(language)
    return pipeline
