"""These run as processes, because the hub's library reads its address and folders once."""

import json
import os

import numpy as np
import pytest
from safetensors.numpy import save_file

from core.models.install import installed
from core.settings import DEFAULT_EMBEDDING_MODEL, read_settings
from tests.running import Process
from tests.standins.hub import HubStandIn

WIDTH = 32


@pytest.fixture
def tiny_model(tmp_path):
    """A one-layer BERT with random weights, which serves as an embedder and as a reranker."""
    folder = tmp_path / "tiny"
    folder.mkdir()
    real = installed(DEFAULT_EMBEDDING_MODEL, read_settings(os.environ).model_cache)
    (folder / "tokenizer.json").write_bytes((real / "tokenizer.json").read_bytes())
    config = {"model_type": "bert", "num_hidden_layers": 1, "num_attention_heads": 2, "hidden_act": "gelu"}
    config |= {"max_position_embeddings": 512, "layer_norm_eps": 1e-12, "type_vocab_size": 2}
    (folder / "config.json").write_text(json.dumps(config))
    layer = "encoder.layer.0"
    square = ["pooler.dense", *(f"{layer}.attention.self.{part}" for part in ("query", "key", "value"))]
    square += [f"{layer}.{part}.dense" for part in ("attention.output", "intermediate", "output")]
    norms = [f"{part}.LayerNorm" for part in ("embeddings", f"{layer}.attention.output", f"{layer}.output")]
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
    save_file(
        {k: random.standard_normal(shape, np.float32) for k, shape in shapes.items()},
        folder / "model.safetensors",
    )
    return folder


@pytest.fixture
def run(env, tmp_path):
    (tmp_path / "notes.md").write_text("The bus leaves at eight.")
    env |= {"FOOTNOTE_MODEL_CACHE": str(tmp_path / "models"), "HF_HOME": str(tmp_path / "hub")}

    def run(model, *arguments, **variables):
        models = dict.fromkeys(["FOOTNOTE_EMBEDDING_MODEL", "FOOTNOTE_RERANKER_MODEL"], str(model))
        with Process(env | models | variables, *arguments) as process:
            return process.popen.wait(100), process.log

    return run


def test_after_the_first_download_nothing_touches_the_network(run, tiny_model, tmp_path):
    with HubStandIn({"org/tiny": tiny_model}) as hub:
        assert run("org/tiny", "models", **hub.env)[0] == 0
        requests = len(hub.requests)
        assert run("org/tiny", "add", tmp_path / "notes.md", **hub.env)[0] == 0
        code, log = run("org/tiny", "search", "bus", **hub.env)
        assert (code, "notes.md" in log, len(hub.requests)) == (0, True, requests)

        # Even where the model is missing, a question doesn't start a download.
        code, log = run("org/tiny", "ask", "When?", **hub.env, FOOTNOTE_MODEL_CACHE=str(tmp_path / "other"))
        assert (code, "run `footnote models`" in log, len(hub.requests)) == (1, True, requests)
        assert "no public model named org/typo" in run("org/typo", "models", **hub.env)[1]


def test_a_model_loads_from_a_folder(run, tiny_model, tmp_path):
    assert run(tiny_model, "add", tmp_path / "notes.md")[0] == 0


def test_without_a_network_the_first_download_gets_one_sentence(run, tmp_path, footnote):
    code, log = run("org/tiny", "add", tmp_path / "notes.md")
    announcement, sentence = log.splitlines()
    assert (code, "Downloading" in announcement) == (1, True)
    assert "connect to the network" in sentence
    assert footnote("list").stdout == ""
