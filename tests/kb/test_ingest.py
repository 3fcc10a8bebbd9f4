import pytest

from core.store import publishing, tables
from kb import chunk_writing
from kb.glossary.parsing import read_glossary
from kb.readers.isolation import IsolatedReader
from tests.helpers import add_file, rows, search
from tests.kb.watching import indexed, interrupt, watch_embedding
from tests.samples import make_pdf, make_zip

on_each_database = pytest.mark.usefixtures("on_each_database")

LONG = "".join(f"## Part {n}\n\nThe text of part {n}.\n\n" for n in range(6)).encode()


def contents(app):
    return [chunk.passage.content for chunk in search(app, "the exam room")]


def add(app, filename, content):
    return app.ingester.add(app.knowledge_base("default").id, filename, content)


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


def test_identical_content_changes_nothing_and_says_so(app):
    pdf = make_pdf(["The exam is in Room 1.", "Bring a pen."])
    [first] = add(app, "exam.pdf", pdf)
    revision = app.knowledge_base("default").revision
    [again] = add(app, "exam.pdf", pdf)
    assert (first.unchanged, again.unchanged) == (False, True)
    assert (again.document, again.page_count) == (first.document, 2)
    assert app.knowledge_base("default").revision == revision


def test_a_replacement_embeds_only_the_passages_that_changed(app, monkeypatch):
    def vectors():
        texts = {row.id: row.content for row in rows(app, tables.chunks)}
        return {texts[row.chunk_id]: row.embedding for row in rows(app, tables.chunk_vectors)}

    add_file(app, "long.md", LONG)
    before = vectors()
    embedded = watch_embedding(monkeypatch)
    add_file(app, "long.md", b"## Preface\n\nNew.\n\n" + LONG.replace(b"of part 3", b"of the third"))
    assert [text.rpartition(": ")[2] for text in embedded] == ["New.", "The text of the third."]
    del before["The text of part 3."]
    assert before.items() < vectors().items()


def test_an_interrupted_document_goes_on_where_it_stopped(app, monkeypatch):
    monkeypatch.setattr(chunk_writing, "BATCH_CHUNKS", 4)
    document = app.ingester.receive(app.knowledge_base("default").id, "long.md", LONG)
    with pytest.raises(KeyboardInterrupt):
        app.ingester.ingest(document, interrupt)
    embedded = watch_embedding(monkeypatch)
    assert add_file(app, "long.md", LONG).status == "indexed"
    assert len(embedded) == 2
    assert sorted(row.position for row in rows(app, tables.chunks)) == list(range(6))


def test_a_document_removed_while_it_is_indexed_stays_removed(app):
    kb_id = app.knowledge_base("default").id

    def remove(_share):
        with app.database.write() as connection:
            publishing.remove(connection, kb_id, "long.md")

    result = app.ingester.ingest(app.ingester.receive(kb_id, "long.md", LONG), remove)
    assert "removed" in result.document.error
    assert rows(app, tables.chunks) == rows(app, tables.documents) == []


@on_each_database
def test_nul_bytes_never_reach_the_database(app):
    add_file(
        app,
        "exam.txt",
        "The exam is in the big room on the ground floor.\x00 Bring a pen and a ruler with you.",
    )
    assert "ground floor. Bring a pen" in contents(app)[0]


@on_each_database
def test_a_zip_is_its_members_and_a_bad_one_fails_alone(app):
    add(app, "PACK.zip", make_zip({"other.md": "Another zip's."}))
    members = {"notes/a.md": "Apples.", "b.md": "Bananas.", "c.md": "Cherries.", "logo.png": "\x89PNG"}
    *_, last = add(app, "pack.zip", make_zip(members))
    assert "pack.zip/logo.png" in last.of_zip[0]

    again = add(app, "pack.zip", make_zip({"b.md": "", "notes/a.md": "Apples.", "d.md": "Dates."}))
    assert [(result.document.status, result.unchanged) for result in again] == [
        ("error", False),
        ("indexed", True),
        ("indexed", False),
    ]
    [corrupt] = add(app, "pack.zip", make_zip(members)[:60])
    assert "corrupt" in corrupt.document.error
    assert indexed(app) == {
        "PACK.zip/other.md": "Another zip's.",
        "pack.zip/b.md": "Bananas.",
        "pack.zip/d.md": "Dates.",
        "pack.zip/notes/a.md": "Apples.",
    }

    with app.database.write() as connection:
        publishing.remove(connection, app.knowledge_base("default").id, "pack.zip")
    assert [row.filename for row in rows(app, tables.documents)] == ["PACK.zip/other.md"]


def test_a_zip_that_was_received_first_gives_way_to_its_members(app):
    outcome = add_file(app, "pack.zip", make_zip({"a.md": "Apples.", "b.md": "Bananas."}))
    assert (outcome.status, outcome.chunks_count) == ("indexed", 2)
    assert sorted(row.filename for row in rows(app, tables.documents)) == ["pack.zip/a.md", "pack.zip/b.md"]
    assert "no file of a supported type" in add_file(app, "songs.zip", make_zip({"a.mp3": "ID3"})).error


def test_a_file_past_the_size_limit_is_refused_without_being_stored(app, monkeypatch):
    monkeypatch.setattr("kb.readers.limits.MAX_FILE_BYTES", 10)
    [result] = add(app, "long.md", LONG)
    assert "larger than" in result.document.error
    assert (statuses(app), rows(app, tables.originals)) == (["error"], [])


def test_a_reader_that_dies_fails_one_document(app, monkeypatch):
    monkeypatch.setattr("kb.ingest.IsolatedReader", lambda: IsolatedReader(reader="builtins:divmod"))
    assert "crashed its reader" in add_file(app, "exam.md", "The exam is in Room 1.").error


def test_a_glossary_is_stored_entry_by_entry_and_leaves_the_models_alone(app):
    glossary = (
        'terms:\n  soc:\n    th: "สถานะการประจุของแบตเตอรี่"\n    related: [dod]\n  soh:\n    en: Health\n'
    )
    [result] = add(app, "terms.yaml", glossary.encode())
    stored = sorted(rows(app, tables.chunks), key=lambda row: row.position)
    expected = read_glossary("terms.yaml", glossary.encode()).passages
    assert [row.content for row in stored] == [passage.content for passage in expected]
    assert [row.kind for row in rows(app, tables.documents)] == ["glossary"]
    assert "dod" in result.warnings[0]
    assert app.knowledge_base("default").embedding_model == app.settings.embedding_model
