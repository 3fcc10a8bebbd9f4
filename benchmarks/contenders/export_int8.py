"""Footnote's two models as ONNX in int8, fused and quantised by ONNX Runtime's own tools.

    python benchmarks/contenders/export_int8.py FOLDER

It is a process of its own, so that PyTorch does not count towards the contender's memory.
"""

import sys
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from race import EMBEDDING_MODEL, RERANKER_MODEL
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

INPUTS = ["input_ids", "attention_mask", "token_type_ids"]


class FirstOutput(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, *inputs):
        return self.model(**dict(zip(INPUTS, inputs, strict=True)))[0]


def export(name, kind, folder):
    tokenizer, model = (
        AutoTokenizer.from_pretrained(name),
        kind.from_pretrained(name, attn_implementation="eager"),
    )
    tokenizer.save_pretrained(folder)
    model.config.save_pretrained(folder)
    example = tokenizer(["One text.", "And a longer one, for padding."], padding=True, return_tensors="pt")
    floats = folder / "floats.onnx"
    torch.onnx.export(
        FirstOutput(model).eval(),
        tuple(example[key] for key in INPUTS),
        floats,
        input_names=INPUTS,
        dynamic_axes={key: {0: "batch", 1: "tokens"} for key in INPUTS},
        dynamo=False,
    )
    sizes = model.config.num_attention_heads, model.config.hidden_size
    optimize_model(str(floats), "bert", *sizes, opt_level=0).save_model_to_file(str(floats))
    # Without `reduce_range`, sums overflow on processors that lack VNNI.
    options = {"DefaultTensorType": onnx.TensorProto.FLOAT}
    quantize_dynamic(
        floats, folder / "model.onnx", per_channel=True, reduce_range=True, extra_options=options
    )
    floats.unlink()


export(EMBEDDING_MODEL, AutoModel, Path(sys.argv[1], "embedder"))
export(RERANKER_MODEL, AutoModelForSequenceClassification, Path(sys.argv[1], "reranker"))
