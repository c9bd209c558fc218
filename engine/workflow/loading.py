"""Loads any kind of engine from its manifest. Importing this module imports torch."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from engine.models.device import choose_device
from engine.models.hub import HubModel, model_folder
from engine.paper.decoder import PaperEngine
from engine.restore.catalogue import DEFAULT, ROBERTA_BASE
from engine.restore.folders import EngineFolder, explain_engine_file_errors
from engine.restore.grammar.tagger import GrammarTagger
from engine.restore.manifest import PaperManifest
from engine.restore.pipeline import Engine, Pipeline
from engine.restore.word_engine import WordEngine
from resources import resource


def load_engine(
    name: str = DEFAULT,
    device: str = "auto",
    base: Path | None = None,
    language: str = "",
    find_model_folder: Callable[[HubModel], Path] = model_folder,
) -> Pipeline:
    """Loads the bundled engine of that name, or the one in a folder made by `stet train`.

    Only the engine for `language` is loaded now. Those for other languages, and the grammar tagger, are
    loaded when a text needs them. `base` is a RoBERTa folder that the user picked. It is used for the first
    engine if that needs one, and otherwise for the grammar tagger. `find_model_folder` locates any other
    pretrained model.
    """
    folder = EngineFolder.of(name)

    def load_language_engine(part: EngineFolder) -> Engine:
        chosen = choose_device(device, recurrent=part.base is None)
        picked = base if part.path == folder.for_language(language).path else None
        pretrained = picked or (find_model_folder(part.base) if part.base else None)
        with explain_engine_file_errors(part.path):
            if isinstance(part.manifest, PaperManifest):
                return PaperEngine(part.path, part.manifest.order, chosen)
            return WordEngine(part, part.manifest, chosen, pretrained)

    @cache
    def load_grammar() -> GrammarTagger:
        is_picked = base and folder.for_language(language).base in (None, ROBERTA_BASE)
        pretrained = model_folder(ROBERTA_BASE, base) if is_picked else find_model_folder(ROBERTA_BASE)
        with explain_engine_file_errors(files := resource("grammar")):
            return GrammarTagger(files, pretrained, choose_device(device, recurrent=False))

    openers = {part.path: partial(load_language_engine, part) for part in (folder, *folder.others.values())}
    pipeline = Pipeline(
        openers[folder.path], {code: openers[part.path] for code, part in folder.others.items()}, load_grammar
    )
    pipeline.engine_for(language)
    return pipeline
