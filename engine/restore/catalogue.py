"""The engines that Stet knows by name. Importing this does not import torch."""

from dataclasses import dataclass

from engine.models.hub import HubFile, HubModel

_TOKENIZER = HubFile(
    "tokenizer.json", 1_355_863, "847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e"
)
ROBERTA_BASE = HubModel(
    "RoBERTa base",
    "FacebookAI/roberta-base",
    "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    (
        HubFile("config.json", 481, "ef0185e2aae6e06c5f105a285006952c340e20c7dbf43c86ec82601b13fc45e9"),
        _TOKENIZER,
        HubFile(
            "model.safetensors",
            498_818_054,
            "5bde1d28afb363d0103324efeb5afc8b2b397fe5e04beabb9b1ef355255ade81",
        ),
    ),
)
ROBERTA_LARGE = HubModel(
    "RoBERTa large",
    "FacebookAI/roberta-large",
    "722cf37b1afa9454edce342e7895e588b6ff1d59",
    (
        HubFile("config.json", 482, "82ba49810e6441735e696033ac2512ee09da555507b2917ac3865b202d592cc3"),
        _TOKENIZER,
        HubFile(
            "model.safetensors",
            1_421_700_479,
            "047c85f0b96269cd62e6f732644f067004eebd95af5b5d35965ae2528f13bf38",
        ),
    ),
)
XLM_ROBERTA = HubModel(
    "XLM-RoBERTa base",
    "FacebookAI/xlm-roberta-base",
    "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    (
        HubFile("config.json", 615, "d66ed8cd4f2a93b358c245e50736fa389ed4f35c0bae7aad0b32abb20c62b579"),
        HubFile(
            "tokenizer.json", 9_096_718, "a898ea75433890f6610f4e470b8ebeb0c21dce5c8dd61f892eb09eb5919d2e2c"
        ),
        HubFile(
            "model.safetensors",
            1_115_567_652,
            "6fd4797bc397c3b8b55d6bb5740366b57e6a3ce91c04c77f22aafc0c128e6feb",
        ),
    ),
)
BASES = {model.repository: model for model in (ROBERTA_BASE, ROBERTA_LARGE, XLM_ROBERTA)}


@dataclass(frozen=True)
class EngineDescription:
    label: str
    """The engine's name in the window."""
    about: str
    """One sentence on the engine's accuracy and speed, for the window."""
    in_window: bool = True


DEFAULT = "gru"
ENGINES = {
    DEFAULT: EngineDescription("Fast", "An hour of speech takes about a second."),
    "transformer": EngineDescription("Accurate", "Fewer mistakes. An hour of speech takes 5 to 10 seconds."),
    "best": EngineDescription(
        "Most accurate",
        "The fewest mistakes in English, at 10 to 20 seconds an hour. In other languages it is Accurate.",
    ),
    "agreement": EngineDescription(
        "Cautious", "Suggests a mark only where two engines want one. In other languages it is Accurate."
    ),
    "attention": EngineDescription(
        "Fast, with attention", "A second opinion that is nearly as quick as Fast.", in_window=False
    ),
}
"""The engines that users can choose. Each has a folder of that name in resources/engines."""
MULTILINGUAL, MULTILINGUAL_TRANSFORMER = "multilingual", "multilingual-transformer"
"""The bundled engines that restore non-English text on behalf of those in `ENGINES`."""
BUNDLED = (*ENGINES, MULTILINGUAL, MULTILINGUAL_TRANSFORMER)
