"""A one-layer Llama with no knowledge, which real Ollama imports and loads in a moment."""

import json
import math
import struct

WIDTH = 256
CONFIG = {
    "architectures": ["LlamaForCausalLM"],
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_hidden_layers": 1,
    "num_attention_heads": 4,
    "num_key_value_heads": 4,
    "max_position_embeddings": 4096,
    "rms_norm_eps": 1e-5,
}
_SQUARE = [*(f"self_attn.{part}_proj" for part in "qkvo"), "mlp.gate_proj", "mlp.up_proj", "mlp.down_proj"]
_NORMS = ["layers.0.input_layernorm", "layers.0.post_attention_layernorm", "norm"]


def write_model(folder, special_tokens, chat_template=None):
    letters = [*map(chr, range(33, 324)), "ab"]
    added = [{"id": len(letters) + n, "content": token, "special": True} for n, token in enumerate(special_tokens)]
    vocabulary = {"vocab": {letter: n for n, letter in enumerate(letters)}, "merges": ["a b"]}
    size = len(letters) + len(added)
    shapes = {"embed_tokens": [size, WIDTH], **{norm: [WIDTH] for norm in _NORMS}}
    shapes |= {f"layers.0.{name}": [WIDTH, WIDTH] for name in _SQUARE}
    header, end = {}, 0
    for name, shape in shapes.items():
        start, end = end, end + 2 * math.prod(shape)
        header[f"model.{name}.weight"] = {"dtype": "F16", "shape": shape, "data_offsets": [start, end]}
    index = json.dumps(header).encode()

    folder.mkdir()
    (folder / "model.safetensors").write_bytes(struct.pack("<Q", len(index)) + index + bytes(end))
    (folder / "config.json").write_text(json.dumps({**CONFIG, "vocab_size": size}))
    (folder / "tokenizer.json").write_text(json.dumps({"added_tokens": added, "model": vocabulary}))
    (folder / "tokenizer_config.json").write_text(json.dumps({"chat_template": chat_template} if chat_template else {}))
    return folder
