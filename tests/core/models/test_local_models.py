import json
from operator import itemgetter

import numpy as np
import pytest

from core.errors import FootnoteError
from core.models.convert import convert
from core.models.encoder import Encoder
from core.models.install import installed
from core.models.profiles.rerankers import MULTILINGUAL_RERANKER, SPAN_READER_MODEL
from core.settings import DEFAULT_RERANKER_MODEL
from kb.languages import ModelPair
from tests.core.models.tiny import tiny_bert


def test_the_embedder_gives_the_similarities_that_its_makers_publish(app):
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    embeddings = app.models.embedder(app.settings.embedding_model).embed_passages(texts)
    vectors = np.array([embedding.vector for embedding in embeddings])
    assert (vectors @ vectors[0]).tolist() == pytest.approx([1, 0.666, 0.105], abs=0.02)


def test_the_reranker_gives_the_scores_that_its_makers_publish(app):
    passages = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ]
    scores = app.models.reranker(app.settings.reranker_model).score(
        "How many people live in Berlin?", passages
    )
    assert scores == pytest.approx([8.61, -4.32], abs=0.2)


def test_texts_of_any_length_come_back_in_their_order(app):
    embedder = app.models.embedder(app.settings.embedding_model)
    texts = ["cats " * 2000, "", "a short one", "dogs " * 150]
    for text, embedding in zip(texts, embedder.embed_passages(texts), strict=True):
        assert np.dot(embedding.vector, embedder.embed_query(text)) > 0.995


def test_an_embedding_model_is_refused_as_a_reranker(app):
    with pytest.raises(FootnoteError, match="not a cross-encoder"):
        app.models.reranker(app.settings.embedding_model)


def test_the_span_reader_finds_the_words_that_answer_and_doubts_a_near_miss(app):
    text = "The café opened in 1998. Zoë Müller has run it since 2004."
    span = app.models.span_reader().read("Who runs the café?", text)
    assert (span.text, span.margin > 0) == ("Zoë Müller", True)
    assert app.models.span_reader().read("Who runs the library?", text).margin < 0


@pytest.mark.parametrize(
    ("name", "companions"), [(DEFAULT_RERANKER_MODEL, [SPAN_READER_MODEL]), (MULTILINGUAL_RERANKER.name, [])]
)
def test_the_span_reader_is_downloaded_with_the_english_reranker_only(app, monkeypatch, name, companions):
    fetched = []
    monkeypatch.setattr("core.models.pool.install", lambda model, _: fetched.append(model))
    app.models.download(name)
    assert fetched == [name, *companions]


def test_a_classifiers_last_layer_gives_what_the_whole_model_gives(tmp_path):
    source = tiny_bert(tmp_path / "source", layers=2)
    config = json.loads((source / "config.json").read_text())
    found = []
    for architecture in ("BertModel", "BertForSequenceClassification"):
        (source / "config.json").write_text(json.dumps(config | {"architectures": [architecture]}))
        (tmp_path / architecture).mkdir()
        convert("tiny", source, tmp_path / architecture)
        encoder = Encoder(tmp_path / architecture)
        pairs = [("Who?", "The porter has the key."), ("When?", "Soon."), ("Where is the bus?", "")] * 3
        found.append(
            [tokens for _, tokens in sorted(encoder.run(encoder.tokenize(pairs)), key=itemgetter(0))]
        )
    for whole, short in zip(*found, strict=True):
        assert len(whole) > len(short) == 1
        assert short[0] == pytest.approx(whole[0], abs=0.1)


def test_the_two_multilingual_models_share_one_tokenizer(app):
    folders = [
        installed(name, app.settings.model_cache) for name in ModelPair.of(app.settings).multilingual()
    ]
    assert len({json.loads((folder / "footnote.json").read_text())["tokenizer"] for folder in folders}) == 1
