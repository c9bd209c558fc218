"""The peer for Parakeet's speed: onnx-asr, with a stock int8 encoder and decoding a token at a time.

    python -m benchmarks.peer export FOLDER        needs about 8 GB of memory
    python -m benchmarks.peer run FOLDER RECORDING

It needs `pip install onnx-asr`. FOLDER may also be a copy of istupakov/parakeet-tdt-0.6b-v3-onnx. The peer
gets equal chunks of up to 30 seconds, and does no speech detection, second reading or check.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np


def run(folder: Path, recording: Path) -> None:
    import onnx_asr
    import soundfile

    model = onnx_asr.load_model("nemo-conformer-tdt", folder, quantization="int8").with_timestamps()
    sound, rate = soundfile.read(recording, dtype="float32")
    for chunk in np.array_split(sound, len(sound) // (30 * rate) + 1):
        print(model.recognize(chunk, sample_rate=rate).text)


def export(folder: Path) -> None:
    """Exports transformers' Parakeet with the inputs and outputs of NeMo's export, which onnx-asr expects."""
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from tokenizers import Tokenizer
    from transformers import ParakeetForTDT

    from engine.audio.catalogue import PARAKEET, RECOGNISERS
    from engine.models.hub import download

    source = download(RECOGNISERS[PARAKEET])
    model = ParakeetForTDT.from_pretrained(source, dtype="float32", attn_implementation="eager").eval()

    def as_linear(convolution):
        weight = convolution.weight.detach()[..., 0].T.contiguous()
        return lambda states: (states.transpose(1, 2) @ weight).transpose(1, 2)

    # onnxruntime's int8 convolutions are slow, so the peer's large ones become int8 matrix products.
    for name, module in model.named_modules():
        if "pointwise_conv" in name:
            module.forward = as_linear(module)

    def encode(audio_signal, length):
        states = model.encoder_projector(model.encoder(audio_signal.transpose(1, 2)).last_hidden_state)
        return states.transpose(1, 2), (length - 1) // 8 + 1

    def decode(encoder_outputs, targets, target_length, hidden, cell):
        state, memory = model.decoder.lstm(model.decoder.embedding(targets.long()), (hidden, cell))
        joined = encoder_outputs.transpose(1, 2) + model.decoder.decoder_projector(state)
        return model.joint.head(joined.relu()), *memory, target_length + 0

    def save(name, forward, inputs, outputs, axes=None):
        module = torch.nn.ModuleList([model]).eval()
        module.forward = forward
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            path = f"{scratch}/model.onnx"
            names = {"input_names": list(inputs), "output_names": outputs, "dynamic_axes": axes}
            torch.onnx.export(module, tuple(inputs.values()), path, dynamo=False, **names)
            quantize_dynamic(path, folder / f"{name}-model.int8.onnx", ["MatMul", "LSTM"])

    folder.mkdir(parents=True, exist_ok=True)
    one, memory = torch.ones(1, dtype=torch.int32), torch.zeros(2, 1, 640)
    inputs = {"encoder_outputs": torch.zeros(1, 640, 1), "targets": one[None], "target_length": one}
    inputs |= {"input_states_1": memory, "input_states_2": memory.clone()}
    save("decoder_joint", decode, inputs, ["outputs", "output_states_1", "output_states_2", "lengths"])
    inputs = {"audio_signal": torch.zeros(1, 128, 64), "length": torch.tensor([64])}
    save("encoder", encode, inputs, ["outputs", "encoded_lengths"], {"audio_signal": [2], "outputs": [2]})
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    tokens = [*map(tokenizer.id_to_token, range(model.config.blank_token_id)), "<blk>"]
    (folder / "vocab.txt").write_text("".join(f"{it} {at}\n" for at, it in enumerate(tokens)), "utf-8")
    (folder / "config.json").write_text(json.dumps({"features_size": 128}))


if __name__ == "__main__":
    {"export": export, "run": run}[sys.argv[1]](*map(Path, sys.argv[2:]))
