"""Fetch a small chat model and convert it for llama.cpp. Prints the file's path. A second run does nothing.

    python scripts/fetch_test_model.py FOLDER [MODEL]

MODEL is one of Hugging Face's SmolLM2 models (Apache-2.0):

    SmolLM2-135M-Instruct   The default, a download of 270 MB. Give its path to the tests as TEST_GGUF.
    SmolLM2-1.7B-Instruct   3.4 GB. It can call tools, with the template smollm2_tools.jinja beside this script.
"""

import json
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import urlopen

import gguf
import numpy as np
from numpy.typing import NDArray

MAKER = "HuggingFaceTB"
MODELS = ("SmolLM2-135M-Instruct", "SmolLM2-1.7B-Instruct")
FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


def download(model: str, folder: Path) -> None:
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co")
    for name in FILES:
        url = f"{hub}/{MAKER}/{model}/resolve/main/{name}"
        with urlopen(url, timeout=300) as body, (folder / name).open("wb") as file:
            shutil.copyfileobj(body, file)


def read_weights(path: Path) -> dict[str, NDArray[np.uint16]]:
    """Each tensor's bfloat16 bits."""
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        data = np.fromfile(file, dtype="<u2")
    header.pop("__metadata__", None)
    if {tensor["dtype"] for tensor in header.values()} != {"BF16"}:
        sys.exit("The model no longer has bfloat16 weights.")
    return {
        name: data[tensor["data_offsets"][0] // 2 : tensor["data_offsets"][1] // 2].reshape(tensor["shape"])
        for name, tensor in header.items()
    }


def describe(writer: gguf.GGUFWriter, config: dict[str, Any], folder: Path) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    vocabulary, added = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in added else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def convert(folder: Path, target: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    describe(writer, config, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, bits in read_weights(folder / "model.safetensors").items():
        weights = (bits.astype(np.uint32) << 16).view(np.float32)
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring rows, where the original pairs the two halves of a head.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        renamed = names.get_name(name, try_suffixes=(".weight",)) or name
        writer.add_tensor(renamed, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main() -> None:
    named = sys.argv[2].removeprefix(f"{MAKER}/").lower() if len(sys.argv) == 3 else MODELS[0].lower()
    model = next((each for each in MODELS if each.lower() == named), None)
    if len(sys.argv) not in (2, 3) or model is None:
        sys.exit(__doc__)
    target = Path(sys.argv[1]).absolute() / f"{named}.gguf"
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent) as scratch:
            folder = Path(scratch)
            download(model, folder)
            convert(folder, folder / target.name)
            (folder / target.name).replace(target)
    print(target)


if __name__ == "__main__":
    main()
