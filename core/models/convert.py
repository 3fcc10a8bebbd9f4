"""Turning a Hugging Face BERT, RoBERTa or XLM-R folder into an int8 CTranslate2 model, with numpy alone."""

import json
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from core.errors import FootnoteError

Weights = Mapping[str, NDArray[np.float32]]

REQUIRED_FILES = ("config.json", "tokenizer.json", "model.safetensors")
FILES = [
    *REQUIRED_FILES,
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "1_Pooling/config.json",
]

_ACTIVATIONS = {"gelu": "GELU", "gelu_new": "GELUTanh", "relu": "RELU"}
# The layers on top of the encoder. They are small, so they stay in numpy at full precision.
_HEADS = ("pooler.", "classifier.", "qa_outputs.")


def convert(name: str, source: Path, target: Path) -> None:
    for required in REQUIRED_FILES:
        if not (source / required).is_file():
            raise FootnoteError(f"The model {name} has no {required}; Footnote needs its safetensors form.")
    try:
        config = _json(source / "config.json")
        if config.get("model_type") not in ("bert", "roberta", "xlm-roberta"):
            raise FootnoteError(
                f"The model {name} is not a BERT, RoBERTa or XLM-R model; choose one that is."
            )
        weights = {
            key.removeprefix("bert.").removeprefix("roberta."): value.astype(np.float32, copy=False)
            for key, value in load_file(source / "model.safetensors").items()
        }
        description = _describe(name, source, config)
        layers = config["num_hidden_layers"]
        if layers > 1 and "SequenceClassification" in str(config.get("architectures")):
            layers -= 1
            description["last_layer"] = _save_last_layer(config, weights, target)
        _encoder_spec(config, weights, layers).save(str(target))
        # CTranslate2 insists on a vocabulary, but it is only ever given ids. A real one would take 25 MB.
        (target / "vocabulary.json").write_text('["<unk>"]')
        description["tokenizer"] = _save_tokenizer(source, target)
    except (SafetensorError, KeyError, ValueError, TypeError) as error:
        raise FootnoteError(f"The model {name} is damaged or of an unusual kind ({error!r}).") from error
    heads: dict[str, Any] = {key: value for key, value in weights.items() if key.startswith(_HEADS)}
    np.savez(target / "heads.npz", **heads)
    (target / "footnote.json").write_text(json.dumps(description))


def _save_last_layer(config: Mapping[str, Any], weights: Weights, target: Path) -> dict[str, Any]:
    """For core/models/last_layer.py. The result is what that needs to know besides."""
    prefix = f"encoder.layer.{config['num_hidden_layers'] - 1}."
    own: dict[str, Any] = {
        key.removeprefix(prefix): weights[key] for key in weights if key.startswith(prefix)
    }
    np.savez(target / "last_layer.npz", **own)
    return {
        "heads": config["num_attention_heads"],
        "activation": config["hidden_act"],
        "epsilon": config["layer_norm_eps"],
    }


def _save_tokenizer(source: Path, target: Path) -> str:
    """Its digest. Without the two settings that each call overrides, related models have the same one."""
    settings = _json(source / "tokenizer.json") | {"truncation": None, "padding": None}
    tokenizer = json.dumps(settings, sort_keys=True).encode()
    (target / "tokenizer.json").write_bytes(tokenizer)
    return sha256(tokenizer).hexdigest()


def _describe(name: str, source: Path, config: Mapping[str, Any]) -> dict[str, Any]:
    """How the model's makers meant it to be used."""
    positions = config["max_position_embeddings"] - _position_offset(config)
    prompts = _json(source / "config_sentence_transformers.json").get("prompts") or {}
    if "e5-" in name.lower():
        # E5 models were trained with these prefixes, but their files don't say so.
        prompts = {"query": "query: ", "passage": "passage: "}
    return {
        "max_tokens": min(positions, _json(source / "sentence_bert_config.json").get("max_seq_length", 512)),
        "pool_first_token": _json(source / "1_Pooling/config.json").get("pooling_mode_cls_token", False),
        "query_prefix": prompts.get("query", ""),
        "passage_prefix": prompts.get("passage", prompts.get("document", "")),
        "uses_token_types": config.get("type_vocab_size", 1) > 1,
    }


def _encoder_spec(config: Mapping[str, Any], weights: Weights, layers: int) -> Any:
    def fill(layer: Any, *names: str) -> None:
        layer.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        layer.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def fill_norm(layer: Any, name: str) -> None:
        layer.gamma, layer.beta = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]

    encoder = specs.TransformerEncoderSpec(
        layers,
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation[_ACTIVATIONS[config["hidden_act"]]],
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=specs.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    tokens, token_types = encoder.embeddings
    tokens.weight = weights["embeddings.word_embeddings.weight"]
    token_types.weight = weights["embeddings.token_type_embeddings.weight"]
    positions = weights["embeddings.position_embeddings.weight"]
    encoder.position_encodings.encodings = positions[_position_offset(config) :]
    fill_norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{number}"
        projections, output = layer.self_attention.linear
        fill(projections, *(f"{at}.attention.self.{part}" for part in ("query", "key", "value")))
        fill(output, f"{at}.attention.output.dense")
        fill_norm(layer.self_attention.layer_norm, f"{at}.attention.output")
        fill(layer.ffn.linear_0, f"{at}.intermediate.dense")
        fill(layer.ffn.linear_1, f"{at}.output.dense")
        fill_norm(layer.ffn.layer_norm, f"{at}.output")

    spec = specs.TransformerEncoderModelSpec(encoder)
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.register_vocabulary(["<unk>", *map(str, range(1, len(tokens.weight)))])
    spec.validate()
    spec.optimize("int8")
    return spec


def _position_offset(config: Mapping[str, Any]) -> int:
    """RoBERTa and XLM-R count positions from after their padding token."""
    return 0 if config["model_type"] == "bert" else int(config["pad_token_id"]) + 1


def _json(file: Path) -> dict[str, Any]:
    return json.loads(file.read_bytes()) if file.is_file() else {}
