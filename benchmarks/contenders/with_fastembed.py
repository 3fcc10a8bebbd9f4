"""The tuned peer: FastEmbed on ONNX Runtime in int8, with vectors in numpy and BM25 by bm25s.

INT8_MODELS names the folder that export_int8.py has filled.
"""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import bm25s
import numpy as np
import Stemmer
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from fastembed.rerank.cross_encoder import TextCrossEncoder
from race import DEPTH, EMBEDDING_MODEL, RERANKED, RERANKER_MODEL, race

# The size of Footnote's longest passages.
PASSAGE_CHARS = 1000
RRF_K = 10
# One text at a time on each core needs no padding, and is about as fast as FastEmbed's own batches.
CORES = len(os.sched_getaffinity(0))


def load(kind, folder, name, **description):
    kind.add_custom_model(folder, sources=ModelSource(hf=name), model_file="model.onnx", **description)
    return kind(folder, specific_model_path=f"{os.environ['INT8_MODELS']}/{folder}", threads=1)


embedder = load(
    TextEmbedding, "embedder", EMBEDDING_MODEL, pooling=PoolingType.MEAN, normalization=True, dim=384
)
embedder.model.tokenizer.enable_truncation(256)  # as the model's makers do
reranker = load(TextCrossEncoder, "reranker", RERANKER_MODEL)
words = partial(bm25s.tokenize, stemmer=Stemmer.Stemmer("english"), show_progress=False)
keywords, threads = bm25s.BM25(), ThreadPoolExecutor(CORES)
files, texts, vectors = [], [], None


def passages(text):
    """Whole lines, up to the size."""
    passage = ""
    for line in filter(str.strip, text.splitlines(keepends=True)):
        for start in range(0, len(line), PASSAGE_CHARS):
            piece = line[start : start + PASSAGE_CHARS]
            if len(passage) + len(piece) > PASSAGE_CHARS:
                yield passage
                passage = ""
            passage += piece
    yield passage


def embed(text):
    return next(iter(embedder.embed(text)))


def index(folder):
    global vectors
    for file in sorted(folder.iterdir()):
        for passage in passages(file.read_text()):
            files.append(file.name)
            texts.append(passage)
    vectors = np.array(list(threads.map(embed, texts)), np.float32)
    keywords.index(words(texts), show_progress=False)
    return len(texts)


def search(question):
    by_vector = np.argsort(-np.einsum("ij,j->i", vectors, embed(question).astype(np.float32)))[:DEPTH]
    [by_words], _ = keywords.retrieve(words(question), k=DEPTH, show_progress=False)
    fused = Counter()
    for ranking in (by_vector, by_words):
        fused.update({int(number): 1 / (RRF_K + rank) for rank, number in enumerate(ranking)})
    candidates = [number for number, _ in fused.most_common(RERANKED)]
    scores = threads.map(lambda number: next(iter(reranker.rerank(question, [texts[number]]))), candidates)
    return files[max(zip(scores, candidates, strict=True))[1]]


race(index, search)
