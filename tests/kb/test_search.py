import shutil

import pytest
from sqlalchemy import delete, update

from core.errors import UnavailableError
from core.models.embedding import LocalEmbedder
from core.store import publishing, tables
from kb.index import embedded
from kb.index.bm25 import query_vector
from kb.index.interface import Search
from tests.helpers import add_file, execute, search

PLANTS = "The office plants are watered on Fridays."


def remove(app, filename):
    kb_id = app.knowledge_base("default").id
    with app.database.write() as connection:
        publishing.remove(connection, kb_id, filename)


def indexed_ids(app, kb="default"):
    stored = app.knowledge_base(kb)
    dense = app.models.embedder(stored.embedding_model).embed_query("anything")
    return app.index.search(stored, Search(dense, query_vector("anything"), 100)).ids


def test_each_number_finds_its_own_homework_among_many_alike(app):
    sections = [f"## Homework {n}\n\nThis homework is due on {31 - n} March.\n\n" for n in range(1, 31)]
    add_file(app, "deadlines.md", "".join(sections))
    for number in (3, 4, 13, 28):
        assert search(app, f"homework {number}")[0].passage.section_heading == f"Homework {number}"


def test_a_number_in_the_file_name_counts(app):
    for number in (3, 4):
        add_file(app, f"hw{number}.txt", "Hand it in by Friday noon.")
    assert search(app, "When is homework 3 due?")[0].filename == "hw3.txt"


@pytest.mark.parametrize(
    ("query", "section"),
    [("ERR_QUOTA_17", "When something goes wrong"), ("penalty for missing a deadline", "Late work")],
)
def test_exact_words_and_paraphrases_both_find_their_passage(course, query, section):
    assert search(course, query)[0].passage.section_heading == section


def test_search_stays_inside_its_knowledge_base(course):
    add_file(course, "plants.md", PLANTS, kb="office")
    assert [chunk.filename for chunk in search(course, "merge sort", kb="office")] == ["plants.md"]
    assert "plants.md" not in [chunk.filename for chunk in search(course, PLANTS)]


def test_one_process_sees_what_another_adds_and_removes(on_each_database, make_app):
    serving, adding = make_app(), make_app()
    add_file(adding, "bus.md", "The bus leaves at eight.")
    assert search(serving, PLANTS)[0].filename == "bus.md"
    add_file(adding, "plants.md", PLANTS)
    assert search(serving, PLANTS)[0].filename == search(adding, PLANTS)[0].filename == "plants.md"
    remove(adding, "plants.md")
    assert len(indexed_ids(serving)) == 1


def test_a_hit_is_checked_against_sql_even_when_the_index_is_behind(course):
    before_removal = course.knowledge_base("default")
    assert search(course, "merge sort")[0].filename == "lecture-notes.pdf"
    remove(course, "lecture-notes.pdf")
    hits = course.retriever.search(before_removal, "merge sort").hits
    assert hits
    assert "lecture-notes.pdf" not in [hit.chunk.filename for hit in hits]


def test_a_restart_reuses_the_slot_without_reading_the_vectors_again(make_app):
    with make_app() as first:
        add_file(first, "plants.md", PLANTS)
        expected = indexed_ids(first)
        execute(first, delete(tables.chunk_vectors))
    assert indexed_ids(make_app()) == expected != []


@pytest.mark.parametrize("damage", ["deleted", "interrupted", "garbled"])
def test_a_damaged_index_is_rebuilt_from_sql(make_app, damage):
    with make_app() as first:
        add_file(first, "plants.md", PLANTS)
        expected = indexed_ids(first)
    folder = first.settings.home / "index"
    if damage == "deleted":
        shutil.rmtree(folder)
    elif damage == "interrupted":
        next(folder.rglob("position.json")).unlink()
    else:
        for file in folder.glob("*/*/shard/**/*.json"):
            file.write_text("garbage")
    assert indexed_ids(make_app()) == expected != []


def test_an_index_notices_that_the_database_was_restored_from_a_backup(make_app):
    with make_app() as first:
        add_file(first, "plants.md", PLANTS)
        indexed_ids(first)
        for table in (tables.documents, tables.document_changes):
            execute(first, delete(table))
        execute(first, update(tables.knowledge_bases).values(revision=0))
        add_file(first, "bus.md", "The bus leaves at eight.")
    assert [chunk.filename for chunk in search(make_app(), "bus")] == ["bus.md"]


def test_shards_that_were_closed_to_make_room_open_again(app, monkeypatch):
    monkeypatch.setattr(embedded, "OPEN_SHARDS", 1)
    for name in ("a", "b"):
        add_file(app, f"{name}.md", PLANTS, kb=name)
    assert [search(app, PLANTS, kb=name)[0].filename for name in "aba"] == ["a.md", "b.md", "a.md"]


@pytest.fixture
def crowded(app):
    """More passages than search reranks, so that the right one has to be found first."""
    sections = [
        f"## Error {n}\n\nERR_CONN_{n} came with v2.3.{n}. Ask CS{n + 60}.\n\n" for n in range(35, 50)
    ]
    add_file(app, "errors.md", "".join(sections) + "## Lab\n\nThe spectrometer is booked at the desk.")
    return app


def test_an_identifier_finds_its_own_passage_however_it_is_typed(crowded):
    for query, section in [("err_conn_42", "Error 42"), ("v2.3.47", "Error 47"), ("CS-101", "Error 41")]:
        assert search(crowded, query)[0].passage.section_heading == section


def test_a_typo_is_mended_but_a_real_word_is_left_alone(crowded):
    kb = crowded.knowledge_base("default")
    for typo in ("spectormeter", "spectrometr", "spectrommeter", "spectrameter"):
        found = crowded.retriever.search(kb, f"where is the {typo}?")
        assert (found.query, found.hits[0].chunk.passage.section_heading) == (
            "where is the spectrometer?",
            "Lab",
        )
    assert crowded.retriever.search(kb, "is it boomed or blocked").query == "is it boomed or blocked"


def test_search_goes_on_by_keywords_while_embeddings_are_down(course, monkeypatch):
    def down(*_):
        raise UnavailableError("The server is down.")

    monkeypatch.setattr(LocalEmbedder, "embed_query", down)
    found = course.retriever.search(course.knowledge_base("default"), "who invented merge sort")
    assert (found.hits[0].chunk.passage.section_heading, found.missed) == ("Merge sort", {"openai"})
