"""The speech models that Stet can download."""

from engine.models.hub import HubFile, HubModel

SEGMENTATION = HubModel(
    "The speaker model (pyannote)",
    "onnx-community/pyannote-segmentation-3.0",
    "733a93b6473d019a773298e08cefa686894b1854",
    (
        HubFile(
            "onnx/model.onnx", 5_986_908, "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25"
        ),
    ),
)
VOICE_MODEL = HubModel(
    "The voice model (CAM++)",
    "csukuangfj/speaker-embedding-models",
    "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
    (
        HubFile(
            "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
            28_281_164,
            "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
        ),
    ),
)
OPTIONAL_MODELS = (VOICE_MODEL,)
"""The work goes on without these models if the user declines their download, or the download fails."""


def _whisper_hub_model(size: str, revision: str, sizes: tuple[int, int, int, int], sha256: str) -> HubModel:
    config, generation, tokenizer, weights = sizes
    files = (
        HubFile("config.json", config),
        HubFile("generation_config.json", generation),
        HubFile("tokenizer.json", tokenizer),
        HubFile("model.safetensors", weights, sha256),
    )
    return HubModel(f"Whisper {size}", f"openai/whisper-{size}", revision, files)


WHISPERS = {
    "tiny": _whisper_hub_model(
        "tiny",
        "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        (1983, 3747, 2_480_466, 151_061_672),
        "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
    ),
    "base": _whisper_hub_model(
        "base",
        "e37978b90ca9030d5170a5c07aadb050351a65bb",
        (1983, 3807, 2_480_466, 290_403_936),
        "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
    ),
    "small": _whisper_hub_model(
        "small",
        "973afd24965f72e36ca33b3055d56a652f456b4d",
        (1967, 3868, 2_480_466, 966_995_080),
        "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
    ),
    "turbo": _whisper_hub_model(
        "large-v3-turbo",
        "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
        (1256, 3772, 2_710_337, 1_617_824_864),
        "542566a422ae4f3fd23f1ba11add198fca01bbf82e66e6a2857b3f608b1eb9d1",
    ),
}
PARAKEET = "parakeet"
RECOGNISERS = {
    PARAKEET: HubModel(
        "Parakeet",
        "nvidia/parakeet-tdt-0.6b-v3",
        "541d1f99c6b0c3cd0b11a95167540bb8edefd82b",
        (
            HubFile("config.json", 1153),
            HubFile("tokenizer.json", 1_159_960),
            HubFile(
                "model.safetensors",
                2_508_311_120,
                "3a2026366188c8c68598edbbff92f8d11590a08e0ae2e6775544e7b07d6a5e11",
            ),
        ),
    ),
    **WHISPERS,
}
PARAKEET_LANGUAGES = ("en", "de", "es", "fr", "it", "nl", "pt")
FOR_OTHER_LANGUAGES = "small"
"""The Whisper that takes Parakeet's place in any other language."""


def model_for_language(name: str, language: str | None) -> str:
    """The model that recognises a language when `name` was chosen."""
    return FOR_OTHER_LANGUAGES if name == PARAKEET and language not in (None, *PARAKEET_LANGUAGES) else name
