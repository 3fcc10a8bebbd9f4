import pytest

from core.models.profiles.embedders import MULTILINGUAL_EMBEDDER
from core.models.profiles.rerankers import MULTILINGUAL_RERANKER
from core.models.shelf import Shelf
from core.settings import DEFAULT_EMBEDDING_MODEL, DEFAULT_RERANKER_MODEL
from core.store import documents, tables
from kb import chunk_writing, rebuilding
from kb.languages import Models, calls_for_multilingual
from tests.helpers import add_file, rows, search, shared
from tests.kb.watching import interrupt, watch_embedding
from tests.standins.openai import OpenAIStandIn

ENGLISH = Models(DEFAULT_EMBEDDING_MODEL, DEFAULT_RERANKER_MODEL)
MULTILINGUAL = Models(MULTILINGUAL_EMBEDDER.name, MULTILINGUAL_RERANKER.name)
REMOTE = "openai:text-embedding-3-small"

THAI = "ห้องสมุดเปิดทุกวันตั้งแต่แปดโมงเช้าถึงหกโมงเย็น"
PROSE = "The library opens every day from eight in the morning until six in the evening."
LONG = "".join(f"## Part {n}\n\nThe text of part {n}.\n\n" for n in range(6))


def models(app):
    return Models.of(app.knowledge_base("default"))


def vector_models(app):
    """The model of each stored vector."""
    return sorted(row.model for row in rows(app, tables.chunk_vectors))


@pytest.fixture
def server(env, monkeypatch):
    monkeypatch.setattr(rebuilding, "BATCH_CHUNKS", 4)
    monkeypatch.setattr(chunk_writing, "BATCH_CHUNKS", 4)
    with OpenAIStandIn() as server:
        env.update(server.env)
        yield server


@pytest.fixture
def mover(make_app, server):
    """A second process, whose settings name another embedding model."""
    return make_app(FOOTNOTE_EMBEDDING_MODEL=REMOTE)


@pytest.mark.parametrize(
    ("passages", "expected"),
    [
        ([THAI], True),
        (["名前: 佐藤太郎 | 住所: 東京"], True),
        ([THAI, PROSE], True),
        ([PROSE] * 2000 + [THAI] * 60, True),
        ([f"{PROSE} The comb jellies (Greek κτείς, comb) swim. {PROSE}"], False),
        (["α + β = γ"], False),
        (["Die schöne Frau hat einen Kaffee."], False),
        (["1 2 3"], False),
    ],
)
def test_only_a_real_share_of_another_script_calls_for_the_multilingual_models(passages, expected):
    assert calls_for_multilingual(passages) is expected


@pytest.mark.parametrize("name", ["aws-docs", "mtrag", "squad2", "xquad-en", "xquad-th", "iapp-th"])
def test_every_real_thai_document_calls_for_them_and_no_english_one(name):
    files = shared(f"eval/{name}/docs").glob("*.md")
    verdicts = {calls_for_multilingual(file.read_text("utf-8").split("\n\n")) for file in files}
    assert verdicts == {name.endswith("-th")}


def test_a_model_that_the_operator_chose_stays():
    assert Models(REMOTE, DEFAULT_RERANKER_MODEL).multilingual() == (REMOTE, MULTILINGUAL_RERANKER.name)
    assert Models(DEFAULT_EMBEDDING_MODEL, "/mine").multilingual() == (MULTILINGUAL_EMBEDDER.name, "/mine")


def test_a_thai_document_moves_the_knowledge_base_and_english_moves_it_back(app, monkeypatch):
    asked_for = set()
    download = Shelf.download
    monkeypatch.setattr(Shelf, "download", lambda *args: (asked_for.update(args[1:]), download(*args)))
    add_file(app, "exam.md", "The exam is in Room 1.")
    assert asked_for <= set(models(app)) == set(ENGLISH)

    add_file(app, "library.md", THAI)
    assert models(app) == MULTILINGUAL
    assert vector_models(app) == [MULTILINGUAL.embedding] * 2
    assert search(app, "When does the library open?")[0].filename == "library.md"
    assert search(app, "สอบที่ห้องไหน")[0].filename == "exam.md"
    kb_id = app.knowledge_base("default").id
    assert Models.of(app.ingester.reindex(kb_id)) == MULTILINGUAL

    app.ingester.set_language(kb_id, "english")
    add_file(app, "more.md", THAI)
    assert vector_models(app) == [ENGLISH.embedding] * 3
    assert len(search(app, "exam")) == 3


def test_without_the_multilingual_models_a_thai_document_fails_alone(app, monkeypatch):
    # The hub is a closed port here.
    monkeypatch.setattr("kb.languages.MULTILINGUAL_EMBEDDER.name", "footnote/not-downloaded")
    assert "could not be downloaded" in add_file(app, "library.md", THAI).error
    assert add_file(app, "exam.md", PROSE).status == "indexed"
    assert models(app) == ENGLISH


@pytest.mark.usefixtures("on_each_database")
def test_questions_uploads_and_removals_go_on_during_a_move(server, app, mover):
    kb_id = app.knowledge_base("default").id
    add_file(app, "long.md", LONG)
    add_file(app, "old.md", "Soon gone.")
    meanwhile = []

    def live_on(_share):
        if not meanwhile:
            add_file(app, "exam.md", "The exam is in Room 1.")
            with app.database.write() as connection:
                documents.remove(connection, kb_id, "old.md")
        meanwhile.append((models(app), search(app, "the exam room")[0].filename))

    mover.ingester.reindex(kb_id, live_on)
    assert set(meanwhile) == {(ENGLISH, "exam.md")}
    assert vector_models(app) == [REMOTE] * 7
    assert len(search(app, "the exam room")) == 7


def test_a_document_that_is_half_stored_at_the_switch_ends_with_the_new_vectors_only(server, app, mover):
    kb_id = app.knowledge_base("default").id
    app.ingester.add(kb_id, "long.md", LONG.encode(), lambda _share: mover.ingester.reindex(kb_id))
    assert vector_models(app) == [REMOTE] * 6
    assert len(server.embedded) == 6


def test_a_move_that_is_killed_changes_nothing_and_goes_on_where_it_stopped(server, app, mover, monkeypatch):
    kb_id = app.knowledge_base("default").id
    add_file(app, "long.md", LONG)
    with pytest.raises(KeyboardInterrupt):
        mover.ingester.set_language(kb_id, "english", interrupt)
    assert (models(app), app.knowledge_base("default").language) == (ENGLISH, "auto")
    assert len(search(app, "part")) == 6

    locally = watch_embedding(monkeypatch)
    assert mover.ingester.set_language(kb_id, "english").language == "english"
    assert (len(server.embedded), locally) == (6, [])
    assert vector_models(app) == [REMOTE] * 6


def test_an_index_that_was_asked_with_the_old_model_after_a_move_is_not_trusted_later(server, app, mover):
    add_file(app, "long.md", LONG)
    stale = app.knowledge_base("default")
    mover.ingester.reindex(stale.id)
    app.index.catch_up(stale)
    app.ingester.reindex(stale.id)
    assert len(search(app, "part")) == 6
