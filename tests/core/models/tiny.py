import json
import os

import numpy as np
from safetensors.numpy import save_file

from core.models.install import installed
from core.settings import DEFAULT_EMBEDDING_MODEL, read_settings

WIDTH = 32


def tiny_bert(folder, layers=1):
    """A BERT with random weights, which serves as an embedder and as a reranker."""
    folder.mkdir()
    real = installed(DEFAULT_EMBEDDING_MODEL, read_settings(os.environ).model_cache)
    (folder / "tokenizer.json").write_bytes((real / "tokenizer.json").read_bytes())
    config = {
        "model_type": "bert",
        "num_hidden_layers": layers,
        "num_attention_heads": 2,
        "hidden_act": "gelu",
    }
    config |= {"max_position_embeddings": 512, "layer_norm_eps": 1e-12, "type_vocab_size": 2}
    (folder / "config.json").write_text(json.dumps(config))
    square, norms = ["pooler.dense"], ["embeddings.LayerNorm"]
    for layer in (f"encoder.layer.{number}" for number in range(layers)):
        square += [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        square += [f"{layer}.{part}.dense" for part in ("attention.output", "intermediate", "output")]
        norms += [f"{layer}.{part}.LayerNorm" for part in ("attention.output", "output")]
    shapes = {f"{name}.weight": (WIDTH, WIDTH) for name in square} | {
        f"{name}.weight": WIDTH for name in norms
    }
    shapes |= {f"{name}.bias": WIDTH for name in square + norms} | {
        "classifier.weight": (1, WIDTH),
        "classifier.bias": 1,
    }
    for name, rows in (("word", 30522), ("position", 512), ("token_type", 2)):
        shapes[f"embeddings.{name}_embeddings.weight"] = (rows, WIDTH)
    random = np.random.default_rng(0)
    weights = {name: random.standard_normal(shape, np.float32) / 4 for name, shape in shapes.items()}
    for name in square:
        # In int8, two large neighbours would overflow. Trained weights are seldom so.
        weights[f"{name}.weight"][:, ::2] = 0
    for name in norms:
        weights[f"{name}.weight"] += 1
    save_file(weights, folder / "model.safetensors")
    return folder
