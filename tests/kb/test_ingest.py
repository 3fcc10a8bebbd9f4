import pytest

from core.store import documents, tables
from kb import chunk_writing
from tests.helpers import add_file, rows, search

pytestmark = pytest.mark.usefixtures("on_each_database")

LONG = "".join(f"## Part {n}\n\nThe text of part {n}.\n\n" for n in range(6)).encode()


def contents(app):
    return [chunk.passage.content for chunk in search(app, "the exam room")]


def statuses(app):
    return sorted(row.status for row in rows(app, tables.documents))


def test_a_document_goes_from_pending_through_processing_to_indexed(app, monkeypatch):
    monkeypatch.setattr(chunk_writing, "BATCH_CHUNKS", 3)
    document = app.ingester.receive(app.knowledge_base("default").id, "long.md", LONG)
    assert statuses(app) == ["pending"]
    seen = []
    result = app.ingester.ingest(document, lambda share: seen.append((share, statuses(app), contents(app))))
    assert seen == [(0.5, ["processing"], []), (1, ["processing"], [])]
    assert (result.document.status, result.document.chunks_count) == ("indexed", 6)
    assert [row.content for row in rows(app, tables.originals)] == [LONG]


def test_the_same_name_replaces_the_old_version_only_when_the_new_one_is_ready(app):
    add_file(app, "exam.md", "The exam is in Room 1.")
    new = app.ingester.receive(app.knowledge_base("default").id, "exam.md", b"The exam is in Room 2.")
    meanwhile = []
    app.ingester.ingest(new, lambda _share: meanwhile.extend(contents(app)))
    assert meanwhile == ["The exam is in Room 1."]
    assert contents(app) == ["The exam is in Room 2."]
    assert len(rows(app, tables.chunks)) == 1


def test_a_failed_replacement_keeps_the_old_version(app):
    add_file(app, "exam.md", "The exam is in Room 1.")
    failed = add_file(app, "exam.md", "")
    assert failed.status == "error"
    assert "empty" in failed.error
    assert contents(app) == ["The exam is in Room 1."]
    add_file(app, "exam.md", "The exam is in Room 3.")
    assert statuses(app) == ["indexed"]


def test_identical_content_changes_nothing(app):
    first = add_file(app, "exam.md", "The exam is in Room 1.")
    revision = app.knowledge_base("default").revision
    assert add_file(app, "exam.md", "The exam is in Room 1.") == first
    assert app.knowledge_base("default").revision == revision


def test_an_interrupted_document_is_finished_by_adding_it_again(app, monkeypatch):
    def interrupt(_share):
        raise KeyboardInterrupt

    monkeypatch.setattr(chunk_writing, "BATCH_CHUNKS", 4)
    document = app.ingester.receive(app.knowledge_base("default").id, "long.md", LONG)
    with pytest.raises(KeyboardInterrupt):
        app.ingester.ingest(document, interrupt)
    assert add_file(app, "long.md", LONG).status == "indexed"
    assert sorted(row.position for row in rows(app, tables.chunks)) == list(range(6))


def test_a_document_removed_while_it_is_indexed_stays_removed(app):
    kb_id = app.knowledge_base("default").id

    def remove(_share):
        with app.database.write() as connection:
            documents.remove(connection, kb_id, "long.md")

    result = app.ingester.ingest(app.ingester.receive(kb_id, "long.md", LONG), remove)
    assert "removed" in result.document.error
    assert rows(app, tables.chunks) == rows(app, tables.documents) == []


def test_nul_bytes_never_reach_the_database(app):
    add_file(
        app,
        "exam.txt",
        "The exam is in the big room on the ground floor.\x00 Bring a pen and a ruler with you.",
    )
    assert "ground floor. Bring a pen" in contents(app)[0]
