from datetime import timedelta

import pytest
from sqlalchemy import delete, update

from core import clock
from core.store import publishing, tables
from tests.helpers import EXAMPLES, add_file, ask, execute, rows

pytestmark = pytest.mark.usefixtures("on_each_database")


@pytest.fixture
def course(app):
    """The syllabus alone: reading the whole pack for each test would take most of their time."""
    add_file(app, "syllabus.md", (EXAMPLES / "syllabus.md").read_bytes())
    return app


def idle_for(app, minutes):
    execute(app, update(tables.conversations).values(updated_at=clock.now() - timedelta(minutes=minutes)))


def test_a_session_keeps_its_messages_and_citations(course):
    first = ask(course, "When is homework 3 due?", "thread")
    second = ask(course, "Who won the 2018 World Cup?", "thread")
    assert first.conversation_id == second.conversation_id
    assert ask(course, "When is homework 4 due?", "other").conversation_id != first.conversation_id

    stored = [m for m in rows(course, tables.messages) if m.conversation_id == first.conversation_id]
    stored.sort(key=lambda message: message.created_at)
    assert [(m.role, m.content) for m in stored] == [
        ("user", "When is homework 3 due?"),
        ("assistant", first.answer),
        ("user", "Who won the 2018 World Cup?"),
        ("assistant", second.answer),
    ]
    [citation] = [c for c in rows(course, tables.citations) if c.message_id == stored[1].id]
    assert (citation.source_document, citation.excerpt) == ("syllabus.md", first.citations[0].excerpt)


def test_thirty_idle_minutes_expire_a_conversation_and_its_context(course):
    first = ask(course, "When is homework 3 due?", "thread")
    idle_for(course, 29)
    assert ask(course, "How much is it worth?", "thread").conversation_id == first.conversation_id
    idle_for(course, 30)
    late = ask(course, "When is it due?", "thread")
    assert late.conversation_id != first.conversation_id
    assert late.answer == ask(course, "When is it due?").answer
    statuses = {row.id: row.status for row in rows(course, tables.conversations)}
    assert (statuses[first.conversation_id], statuses[late.conversation_id]) == ("expired", "active")


def test_a_hundred_messages_archive_a_conversation_and_a_new_one_goes_on(course):
    first = ask(course, "When is homework 4 due?", "thread")
    execute(course, update(tables.conversations).values(message_count=98))
    assert ask(course, "When is homework 3 due?", "thread").conversation_id == first.conversation_id
    following = ask(course, "How much is it worth?", "thread")
    assert "8%" in following.answer
    assert {row.id: (row.status, row.message_count) for row in rows(course, tables.conversations)} == {
        first.conversation_id: ("archived", 100),
        following.conversation_id: ("active", 2),
    }


def test_a_conversation_id_works_only_in_its_own_knowledge_base(course):
    add_file(course, "other.md", "The office plants are watered on Fridays.", kb="other")
    first = ask(course, "When is homework 3 due?")
    assert "8%" in ask(course, "How much is it worth?", conversation_id=first.conversation_id).answer
    assert (
        ask(course, "How much is it worth?", kb="other", conversation_id=first.conversation_id).status
        == "error"
    )


def test_removing_a_document_blanks_its_excerpts_in_that_knowledge_base_only(app):
    for kb in ("default", "other"):
        add_file(app, "plants.md", "The office plants are watered on Fridays.", kb=kb)
        ask(app, "When are the plants watered?", kb=kb)
    kb_id = app.knowledge_base("default").id
    with app.database.write() as connection:
        publishing.remove(connection, kb_id, "plants.md")
    assert sorted(c.excerpt for c in rows(app, tables.citations)) == [
        "",
        "The office plants are watered on Fridays.",
    ]


def test_deleting_a_knowledge_base_leaves_nothing_behind(course):
    ask(course, "When is homework 4 due?")
    execute(course, delete(tables.knowledge_bases))
    assert [table.name for table in tables.metadata.sorted_tables if rows(course, table)] == ["installation"]
