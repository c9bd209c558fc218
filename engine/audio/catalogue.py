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
_WHISPER_TOKENIZER = HubFile(
    "tokenizer.json", 2_480_466, "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566"
)
WHISPERS = {
    "tiny": HubModel(
        "Whisper tiny",
        "openai/whisper-tiny",
        "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        (
            HubFile("config.json", 1983, "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98"),
            HubFile(
                "generation_config.json",
                3747,
                "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512",
            ),
            _WHISPER_TOKENIZER,
            HubFile(
                "model.safetensors",
                151_061_672,
                "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
            ),
        ),
    ),
    "base": HubModel(
        "Whisper base",
        "openai/whisper-base",
        "e37978b90ca9030d5170a5c07aadb050351a65bb",
        (
            HubFile("config.json", 1983, "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1"),
            HubFile(
                "generation_config.json",
                3807,
                "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4",
            ),
            _WHISPER_TOKENIZER,
            HubFile(
                "model.safetensors",
                290_403_936,
                "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
            ),
        ),
    ),
    "small": HubModel(
        "Whisper small",
        "openai/whisper-small",
        "973afd24965f72e36ca33b3055d56a652f456b4d",
        (
            HubFile("config.json", 1967, "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4"),
            HubFile(
                "generation_config.json",
                3868,
                "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53",
            ),
            _WHISPER_TOKENIZER,
            HubFile(
                "model.safetensors",
                966_995_080,
                "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
            ),
        ),
    ),
    "turbo": HubModel(
        "Whisper large-v3-turbo",
        "openai/whisper-large-v3-turbo",
        "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
        (
            HubFile("config.json", 1256, "c5b526b3e3cd64cd8940dabb45e8ba726629e22d8ed389c29b552f9140daf04a"),
            HubFile(
                "generation_config.json",
                3772,
                "cce11bfe3aaa6ae9e072ea2637caaec8795e68d9b67e655a5af16ee509681a4c",
            ),
            HubFile(
                "tokenizer.json",
                2_710_337,
                "297b13372ac43916285644fb9687add3cc62ee2a1adb60da3dc25cc94c1871fd",
            ),
            HubFile(
                "model.safetensors",
                1_617_824_864,
                "542566a422ae4f3fd23f1ba11add198fca01bbf82e66e6a2857b3f608b1eb9d1",
            ),
        ),
    ),
}
PARAKEET = "parakeet"
RECOGNISERS = {
    PARAKEET: HubModel(
        "Parakeet",
        "nvidia/parakeet-tdt-0.6b-v3",
        "541d1f99c6b0c3cd0b11a95167540bb8edefd82b",
        (
            HubFile("config.json", 1153, "e747b85e1bdfd300c8b8ac63bac8dd5221f8fe9bc275b48d06c735fcd6971b6e"),
            HubFile(
                "tokenizer.json",
                1_159_960,
                "bd321b096832a3f270bd3b2a88823957920f1a5c5ada71114a26ea729d0cbe91",
            ),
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
"""The Whisper model that is used for languages outside `PARAKEET_LANGUAGES`."""


def model_for_language(name: str, language: str | None) -> str:
    """Returns the model `name`, or a Whisper model if `name` is Parakeet and Parakeet lacks the language."""
    return FOR_OTHER_LANGUAGES if name == PARAKEET and language not in (None, *PARAKEET_LANGUAGES) else name
