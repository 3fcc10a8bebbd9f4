import pytest
from sqlalchemy import update

from core.language.detection import is_foreign, languages_of
from core.models.pool import ModelPool
from core.models.profiles.embedders import MULTILINGUAL_EMBEDDER, EmbedderProfile
from core.models.profiles.rerankers import MULTILINGUAL_RERANKER
from core.settings import DEFAULT_EMBEDDING_MODEL, DEFAULT_RERANKER_MODEL
from core.store import publishing, tables
from kb import chunk_writing, rebuilding
from kb.chunking import chunk_reading
from kb.languages import ModelPair
from kb.readers import read_document
from tests.helpers import add_file, rows, search
from tests.kb.watching import interrupt, watch_embedding
from tests.needs import shared
from tests.standins.openai import OpenAIStandIn

ENGLISH = ModelPair(DEFAULT_EMBEDDING_MODEL, DEFAULT_RERANKER_MODEL)
MULTILINGUAL = ModelPair(MULTILINGUAL_EMBEDDER.name, MULTILINGUAL_RERANKER.name)
REMOTE = "openai:text-embedding-3-small"

THAI = "ห้องสมุดเปิดทุกวันตั้งแต่แปดโมงเช้าถึงหกโมงเย็น"
PROSE = "The library opens every day from eight in the morning until six in the evening."
GERMAN = "# Fahrräder\n\nFahrräder dürfen nur im Hof hinter dem Haus abgestellt werden, aber nicht im Flur."
LONG = "".join(f"## Part {n}\n\nThe text of part {n}.\n\n" for n in range(6))


def models(app):
    return ModelPair.of(app.knowledge_base("default"))


def vector_models(app):
    """The model of each stored vector."""
    return sorted(row.model for row in rows(app, tables.chunk_vectors))


def best(app, query):
    """The first document found, and the reranker that scored it."""
    results = app.retriever.search(app.knowledge_base("default"), query)
    return results.hits[0].chunk.filename, results.reranker


def notes(app, filename, text):
    [result] = app.ingester.add(app.knowledge_base("default").id, filename, text.encode())
    return " ".join(result.warnings)


def add_english(app):
    add_file(app, "long.md", LONG + "## Lunch\n\nThe canteen serves soup at noon.\n\n## Tea\n\nTea is free.")
    add_file(app, "exam.md", "The exam is in Room 1, and you should bring a pencil.")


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
        ([THAI], ["th"]),
        (["名前: 佐藤太郎 | 住所: 東京"], ["ja"]),
        ([GERMAN], ["de"]),
        (["Thư viện mở cửa từ tám giờ sáng đến sáu giờ chiều."], ["vi"]),
        ([PROSE] * 2000 + [THAI] * 80, ["en", "th"]),
        ([PROSE] * 2000 + [GERMAN] * 80, ["en", "de"]),
        ([f"{PROSE} The comb jellies (Greek κτείς, comb) swim. {PROSE}"], ["en"]),
        ([PROSE, f"```\n{GERMAN}\n```"], ["en"]),
        (["Name: José García de la Peña | City: Köln", "Name: Nguyễn Văn An | City: Huế"] * 30, ["und"]),
        (["ls cd mkdir rmdir sudo apt grep awk sed chmod chown tar gzip"], ["und"]),
        (["α + β = γ"], ["und"]),
        (["1 2 3 \ufdd0\U000e0001"], ["und"]),
    ],
)
def test_a_document_is_in_the_languages_that_a_real_part_of_its_prose_is_in(passages, expected):
    assert languages_of(passages) == expected


@pytest.mark.parametrize("name", ["course-site", "handbook", "squad2", "xquad-en", "xquad-th", "iapp-th"])
def test_every_real_thai_document_is_foreign_and_no_english_one(name):
    for file in shared(f"eval/{name}/docs").iterdir():
        passages = chunk_reading(read_document(file.name, file.read_bytes()), file.name)
        found = languages_of(passage.content for passage in passages)
        assert any(map(is_foreign, found)) == name.endswith("-th"), file.name


def test_a_model_that_the_operator_chose_stays():
    assert ModelPair(REMOTE, DEFAULT_RERANKER_MODEL).multilingual() == (REMOTE, MULTILINGUAL_RERANKER.name)
    assert ModelPair(DEFAULT_EMBEDDING_MODEL, "/mine").multilingual() == (MULTILINGUAL_EMBEDDER.name, "/mine")


def test_a_thai_document_moves_the_knowledge_base_and_english_moves_it_back(app, monkeypatch):
    asked_for = set()
    download = ModelPool.download
    monkeypatch.setattr(ModelPool, "download", lambda *args: (asked_for.update(args[1:]), download(*args)))
    add_file(app, "exam.md", "The exam is in Room 1.")
    assert asked_for <= set(models(app)) == set(ENGLISH)

    assert "in Thai, so the knowledge base moved" in notes(app, "library.md", THAI)
    assert models(app) == MULTILINGUAL
    assert vector_models(app) == [MULTILINGUAL.embedding] * 2
    assert search(app, "When does the library open?")[0].filename == "library.md"
    assert search(app, "สอบที่ห้องไหน")[0].filename == "exam.md"
    kb_id = app.knowledge_base("default").id
    assert ModelPair.of(app.ingester.reindex(kb_id)) == MULTILINGUAL

    app.ingester.set_language(kb_id, "english")
    assert "set to english" in notes(app, "more.md", THAI)
    assert vector_models(app) == [ENGLISH.embedding] * 3
    assert len(search(app, "exam")) == 3


@pytest.mark.usefixtures("on_each_database")
def test_a_few_foreign_pages_are_found_and_leave_the_english_documents_as_they_were(app):
    add_english(app)
    kb = app.knowledge_base("default")
    before = [(hit.chunk.id, hit.score) for hit in app.retriever.search(kb, "Where is the exam?").hits[:3]]
    assert "in Thai, so the multilingual models are used for it" in notes(app, "a.md", THAI)
    assert "in German" in notes(app, "b.md", GERMAN)
    kb = app.ingester.reindex(kb.id)

    assert vector_models(app) == [ENGLISH.embedding] * 11 + [MULTILINGUAL.embedding] * 2
    after = app.retriever.search(kb, "Where is the exam?").hits[:3]
    assert [(hit.chunk.id, pytest.approx(hit.score, abs=0.2)) for hit in after] == before
    assert best(app, "Who won the World Cup?")[1] == ENGLISH.reranker
    assert best(app, "ห้องสมุดปิดกี่โมง") == ("a.md", MULTILINGUAL.reranker)
    assert best(app, "Wo kann ich mein Rad parken?") == ("b.md", MULTILINGUAL.reranker)
    assert best(app, "When does the library open?") == ("a.md", MULTILINGUAL.reranker)
    [exam] = [row.id for row in rows(app, tables.documents) if row.filename == "exam.md"]
    assert not app.retriever.search(kb, "ห้องสมุดปิดกี่โมง", [exam]).hits


def test_a_foreign_page_that_came_first_does_not_decide_for_the_english_documents(app):
    add_file(app, "bikes.md", GERMAN)
    add_file(app, "exam.md", "The exam is in Room 1, and you should bring a pencil.")
    assert models(app) == MULTILINGUAL
    assert best(app, "Where is the exam?") == ("exam.md", ENGLISH.reranker)
    assert best(app, "Wo kann ich mein Rad parken?") == ("bikes.md", MULTILINGUAL.reranker)

    assert "moved to the English models" in notes(app, "long.md", LONG)
    assert vector_models(app) == [ENGLISH.embedding] * 8 + [MULTILINGUAL.embedding]
    assert best(app, "Wo kann ich mein Rad parken?") == ("bikes.md", MULTILINGUAL.reranker)


def test_a_reranker_that_the_operator_chose_scores_every_search(make_app):
    app = make_app(FOOTNOTE_RERANKER_MODEL=MULTILINGUAL.reranker)
    add_file(app, "bikes.md", GERMAN)
    add_file(app, "exam.md", "The exam is in Room 1, and you should bring a pencil.")
    assert best(app, "Where is the exam?") == ("exam.md", MULTILINGUAL.reranker)


def test_upkeep_gives_older_documents_their_date_their_language_and_their_models(app):
    kb_id = app.knowledge_base("default").id
    app.ingester.set_language(kb_id, "english")
    dated = '<meta property="article:published_time" content="2024-05-06">'
    add_file(app, "bikes.html", f"<html><head>{dated}</head><p>{GERMAN}</p></html>")
    with app.database.write() as connection:
        connection.execute(update(tables.documents).values(written_on=None, language=None))
        connection.execute(update(tables.knowledge_bases).values(language="auto"))

    app.ingester.review_models()
    [chunk] = search(app, "Wo kann ich mein Rad parken?")
    assert (chunk.written_on, chunk.language, models(app)) == ("2024-05-06", "de", MULTILINGUAL)


def test_without_the_multilingual_models_a_thai_document_fails_alone(app, monkeypatch):
    # The hub is a closed port here.
    monkeypatch.setattr("kb.languages.MULTILINGUAL_EMBEDDER", EmbedderProfile("footnote/not-downloaded"))
    assert "could not be downloaded" in add_file(app, "library.md", THAI).error
    assert add_file(app, "exam.md", PROSE).status == "indexed"
    assert "could not be downloaded" in notes(app, "bikes.md", GERMAN)
    assert models(app) == ENGLISH
    app.download_models()
    assert search(app, "Wo werden Fahrräder abgestellt?")[0].filename == "bikes.md"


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
                publishing.remove(connection, kb_id, "old.md")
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
