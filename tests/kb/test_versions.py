"""Which file replaces which, what can be had back, and what is erased for good."""

import json
from datetime import timedelta
from io import BytesIO
from zipfile import ZipFile

import pytest
from sqlalchemy import func, update

from core import clock
from core.schemas import QueryRequest
from core.store import chunks, documents, knowledge_bases, publishing, replaced, tables
from core.store.arrivals import Provenance
from core.store.conversations import Asker
from core.store.retraction import ERASED
from kb import actions
from kb.readers.blocks import Block, Reading
from tests.helpers import add_file, ask, execute, rows, search
from tests.samples import make_pdf

CELLS = "# Cells\n\nMitochondria make most of a cell's energy. The nucleus holds its genes."
ROME = "# Rome\n\nAugustus became the first emperor in 27 BC, after the battle of Actium."
PAY = "# Pay\n\n## Bo\n\nBo's salary is 91,500 euros a year.\n\n## Payday\n\nSalaries are paid on the 25th."
SALARY, PAYDAY = "What is Bo's salary?", "When are salaries paid?"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def zipped(**members):
    with ZipFile(buffer := BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(f"{name}.md", text)
    return buffer.getvalue()


def names(footnote):
    return [json.loads(line)["filename"] for line in footnote("list", "--json").stdout.splitlines()]


def everything(app):
    kept_apart = (tables.replaced_versions,)
    return repr([rows(app, table) for table in tables.metadata.sorted_tables if table not in kept_apart])


def replies(app):
    stored = sorted(rows(app, tables.messages), key=lambda row: row.created_at)
    return [row.content for row in stored if row.role == "assistant"]


def test_each_file_keeps_its_own_place_and_a_path_is_the_same_file(footnote, tmp_path):
    alice, bob = write(tmp_path / "alice/notes.md", CELLS), write(tmp_path / "bob/notes.md", ROME)
    assert footnote("add", alice, bob).exit_code == 0
    assert names(footnote) == ["notes (bob).md", "notes.md"]
    write(bob, "Nothing of this is as it was.")
    assert "notes (bob).md: It replaces the version of" in footnote("add", bob).stderr
    assert "It replaces" in footnote("add", write(tmp_path / "mail/notes.md", CELLS + " Ribosomes.")).stderr
    assert names(footnote) == ["notes (bob).md", "notes.md"]

    [line] = [line for line in footnote("kb", "restore").stdout.splitlines() if "(bob)" in line]
    assert footnote("kb", "restore", line.split()[0]).exit_code == 0
    assert "Augustus" in footnote("ask", "Who was the first emperor?").stdout


def test_a_second_download_gets_an_offer_to_replace_the_first(footnote, tmp_path):
    footnote("add", write(tmp_path / "handbook.md", PAY), write(tmp_path / "handbook-2.md", ROME))
    added = footnote("add", write(tmp_path / "handbook (1).md", PAY.replace("25th", "28th")))
    assert "kept beside handbook.md" in added.stderr
    assert "footnote kb replace 'handbook (1).md'" in added.stderr
    assert footnote("kb", "replace", "handbook (1).md").exit_code == 0
    assert names(footnote) == ["handbook-2.md", "handbook.md"]
    response = json.loads(footnote("ask", PAYDAY, "--json").stdout)
    assert ("28th" in response["answer"], response["citations"][0]["source_document"]) == (
        True,
        "handbook.md",
    )


def test_two_people_s_uploads_that_wait_together_are_both_indexed(on_each_database, app):
    kb_id = app.knowledge_base("default").id
    waiting = [app.ingester.receive(kb_id, "notes.md", text.encode(), Provenance()) for text in (CELLS, ROME)]
    assert [app.ingester.ingest(each).document.filename for each in waiting] == ["notes.md", "notes (2).md"]
    [again] = app.ingester.add(
        kb_id, "notes.md", ROME.replace("27", "the year 27").encode(), origin=Provenance()
    )
    assert (again.document.filename, again.document.replaces) == ("notes (2).md", waiting[1].id)


def test_removing_an_unfinished_upload_leaves_the_earlier_version(footnote, app):
    live = add_file(app, "notes.md", CELLS)
    app.ingester.receive(live.kb_id, "notes.md", ROME.encode())
    assert "earlier version stays" in footnote("remove", "notes.md").stderr
    assert [row.id for row in rows(app, tables.documents)] == [live.id]


def test_only_a_new_version_of_a_zip_retires_members_and_it_says_which(app):
    kb_id = app.knowledge_base("default").id

    def upload(**members):
        result = app.ingester.ingest(app.ingester.receive(kb_id, "pack.zip", zipped(**members), Provenance()))
        return " ".join(result.warnings), sorted(row.filename for row in rows(app, tables.documents))

    upload(a=CELLS, b=ROME, c=PAY)
    said, left = upload(a=CELLS, b=ROME)
    assert ("no longer has c.md" in said, left) == (True, ["pack.zip/a.md", "pack.zip/b.md"])
    assert [row.content for row in rows(app, tables.replaced_versions)] == [PAY.encode()]
    said, left = upload(a="Someone else's file altogether.")
    assert "stayed: a.md, b.md" in said
    assert left == ["pack.zip/a (2).md", "pack.zip/a.md", "pack.zip/b.md"]


def test_a_zip_that_comes_again_is_told_from_another_of_its_name(on_each_database, app):
    kb_id = app.knowledge_base("default").id

    def upload(**members):
        result = app.ingester.ingest(app.ingester.receive(kb_id, "pack.zip", zipped(**members), Provenance()))
        return result, {row.filename.removeprefix("pack.zip/") for row in rows(app, tables.documents)}

    upload(cells=CELLS)
    theirs = {"rome": ROME, "pay": PAY, "bus": "The bus leaves at eight."}
    for _ in range(2):
        assert upload(**theirs)[1] == {"cells.md", "rome.md", "pay.md", "bus.md"}
    result, left = upload(**theirs | {"bus": "Walk, or take a bicycle."})
    assert left == {"cells.md", "rome.md", "pay.md", "bus.md"}
    assert "It replaces 1 file" in " ".join(result.news)
    assert "no longer" not in " ".join(result.warnings)
    assert upload(rome=ROME, pay=PAY)[1] == {"cells.md", "rome.md", "pay.md"}


@pytest.mark.parametrize("order", [1, -1])
def test_a_file_and_a_folders_namesake_in_one_command_are_both_kept(footnote, tmp_path, order):
    alice = write(tmp_path / "alice/notes.md", f"{CELLS} Alice counted nine.")
    bob = write(tmp_path / "bob/notes.md", f"{CELLS} Bob saw none.")
    footnote("add", *[alice, bob.parent][::order])
    assert len(names(footnote)) == 2


def test_a_version_is_kept_for_thirty_days(app):
    add_file(app, "pay.md", PAY)
    add_file(app, "pay.md", CELLS)
    for days, count in ((29, 1), (31, 0)):
        with app.database.write() as connection:
            replaced.delete_expired(connection, clock.now() + timedelta(days=days))
        assert len(rows(app, tables.replaced_versions)) == count


def test_a_redaction_erases_what_it_took_out_and_a_removal_the_rest(on_each_database, app):
    document = add_file(app, "pay.md", PAY)
    assert "91,500" in ask(app, SALARY).answer
    assert "25th" in ask(app, PAYDAY).answer
    ask(app, "Is that figure before tax?", selected_text="Bo's salary is 91,500 euros a year.")
    add_file(app, "pay.md", PAY.replace("91,500", "[redacted]"))
    assert "91,500" not in everything(app)
    assert replies(app)[0] == ERASED
    assert "25th" in replies(app)[1]

    with app.database.write() as connection:
        publishing.remove(connection, document.kb_id, "pay.md")
    assert "25th" not in everything(app)
    assert rows(app, tables.replaced_versions) == []
    if file := app.database.file:
        app.close()
        assert b"91,500" not in b"".join(each.read_bytes() for each in file.parent.glob("footnote.db*"))


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_removal_reaches_a_knowledge_base_that_is_no_longer_searched_with_it(app, is_deleted):
    add_file(app, "pay.md", PAY)
    wider, own = app.knowledge_base("default"), app.knowledge_base("staff", create=True)
    add_file(app, "pay.md", CELLS, kb="staff")
    with app.database.write() as connection:
        knowledge_bases.set_wider(connection, own.id, wider.id)
    assert "91,500" in ask(app, SALARY, kb="staff").answer
    ask(app, "What makes most of a cell's energy?", kb="staff")
    with app.database.write() as connection:
        knowledge_bases.set_wider(connection, own.id, None)
        if is_deleted:
            actions.delete_knowledge_base(connection, actions.Actor("terminal:operator"), wider)
        else:
            publishing.remove(connection, wider.id, "pay.md")
    assert "91,500" not in everything(app)
    assert "Mitochondria" in replies(app)[1]


def test_a_reworded_heading_takes_its_citations_along(app):
    add_file(app, "pay.md", PAY)
    answer = ask(app, PAYDAY).answer
    add_file(app, "pay.md", PAY.replace("## Payday", "## When you are paid"))
    assert replies(app) == [answer]
    assert rows(app, tables.citations)[0].section_heading == "When you are paid"


def test_an_answer_that_was_being_worked_out_keeps_no_removed_text(app):
    document = add_file(app, "pay.md", PAY)
    draft = app.pipeline.draft(QueryRequest(knowledge_base_id=document.kb_id, question=SALARY), Asker())
    with app.database.write() as connection:
        publishing.remove(connection, document.kb_id, "pay.md")
        app.pipeline.store(connection, draft)
    assert "91,500" not in everything(app)


def test_a_citation_moves_with_its_page_and_never_to_another_sections_words(app):
    lab, essay = "# Lab report\nIt is due on Friday at noon.", "# Essay\nIt has 2,000 words."
    add_file(app, "work.pdf", make_pdf([lab, essay]))
    assert ask(app, "When is the lab report due?").citations[0].page == 1
    add_file(app, "work.pdf", make_pdf([essay, lab]))
    assert {row.page for row in rows(app, tables.citations) if "Friday" in row.excerpt} == {2}
    add_file(
        app, "work.pdf", make_pdf(["# Essay\nIt is due on Friday at noon.", "# Lab report\nIt is optional."])
    )
    assert "Friday" not in repr(rows(app, tables.citations) + rows(app, tables.messages))


@pytest.fixture
def read_by_the_release(app, monkeypatch):
    """Adds a file as the first readers read it: with its struck-out words, and with no regard for secrets."""

    def add(name, text):
        with monkeypatch.context() as old:
            blocks = [Block("text", line.replace("~~", "")) for line in text.split("\n\n")]
            old.setattr("kb.contents.why_secret", lambda *_: None)
            old.setattr("kb.contents.without_secrets", lambda *_: Reading(blocks))
            document = add_file(app, name, text)
        execute(app, update(tables.documents).values(reader_version=0))
        return document

    return add


def test_older_documents_are_read_again_and_keep_their_ids(on_each_database, app, read_by_the_release):
    same = read_by_the_release("bus.md", "The bus leaves at eight.")
    struck = read_by_the_release("ferry.md", "The ferry leaves at ~~midnight~~ noon.")
    secret = read_by_the_release("credentials.json", '{"db_password": "tr0ub4dor-and-3"}')
    assert "midnight" in ask(app, "When does the ferry leave?").answer
    assert "eight" in ask(app, "When does the bus leave?").answer
    with app.database.read() as connection:
        untouched = chunks.ids_of(connection, same.id)

    app.ingester.reread_older()
    with app.database.read() as connection:
        assert chunks.ids_of(connection, same.id) == untouched
        assert documents.get(connection, struck.id).warnings == ["Left out: 1 struck-out passage."]
        assert documents.get(connection, secret.id).status == "error"
    assert search(app, "ferry")[0].passage.content == "The ferry leaves at noon."
    assert replies(app)[0] == ERASED
    assert "eight" in replies(app)[1]
    assert "tr0ub4dor" not in everything(app)


@pytest.mark.parametrize("more", ["", "\n\nIt costs ~~much~~ nothing."])
def test_reading_again_erases_no_answer_whose_words_are_only_written_anew(app, read_by_the_release, more):
    read_by_the_release("hall.md", f"The area of the hall is 40 m<sup>2</sup>.{more}")
    # With a page number, as the first readers left them in.
    as_read = func.replace(tables.chunks.c.content, "m<sup>2</sup>.", "m2.\n1")
    execute(app, update(tables.chunks).values(content=as_read))
    assert "40" in ask(app, "What is the area of the hall?").answer
    execute(app, update(tables.messages).filter_by(role="assistant").values(content="> It is 40 m2. [1]"))
    execute(app, update(tables.citations).values(excerpt="The area of the hall is 40 m2."))
    app.ingester.reread_older()
    assert replies(app) == ["> It is 40 m2. [1]"]
    assert rows(app, tables.citations)[0].chunk_id == search(app, "hall")[0].id


def test_removing_a_file_that_was_withheld_erases_its_kept_copy(footnote, app, read_by_the_release):
    read_by_the_release("credentials.json", '{"db_password": "tr0ub4dor-and-3"}')
    app.ingester.reread_older()
    assert footnote("remove", "credentials.json").exit_code == 0
    assert rows(app, tables.replaced_versions) == []


def test_an_upload_that_is_a_new_version_of_a_synced_file_takes_its_place(footnote, tmp_path):
    write(tmp_path / "course/week-1/notes.md", CELLS)
    footnote("add", tmp_path / "course")
    footnote("add", write(tmp_path / "mail/notes.md", CELLS.replace("most", "nearly all")))
    footnote("sync")
    assert names(footnote) == ["week-1/notes.md"]
    assert "nearly all" in footnote("ask", "What makes a cell's energy?").stdout
