"""Loads a transformers model from a local folder, without using the network."""

from pathlib import Path
from typing import Any


def load_pretrained(model_class: Any, folder: Path, **options: Any) -> Any:
    """Loads only local safetensors files: no pickles, no network requests and no console output."""
    from transformers.utils import logging

    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    options |= {
        "use_safetensors": True,
        "local_files_only": True,
        # By default transformers fetches native code from Hugging Face for a model that is on a GPU.
        "use_kernels": False,
        # A config.json could otherwise name an attention kernel, which would be downloaded too.
        "attn_implementation": "sdpa",
    }
    return model_class.from_pretrained(folder, **options)
