"""Links from a gap to a section: what they answer, what they follow, and what erases them."""

from datetime import timedelta

import pytest

from core import clock
from core.errors import FootnoteError
from core.human_answers import HumanAnswer
from core.store import (
    gap_reports,
    history,
    linking,
    links,
    publishing,
    retention,
    tables,
    votes,
)
from core.store.conversations import Asker
from core.store.privacy import Viewer
from tests.helpers import add_file, ask, rows, unknown_with

LEAVE = "# Handbook\n\n## Leave\n\nStaff have 25 days of annual leave.\n\n## Desks\n\nDesks are shared."
PTO = "How much pto do we get?"


def open_gaps(app, workspace=None):
    kb_id = app.knowledge_base("default").id
    app.gaps.close(kb_id)
    with app.database.read() as connection:
        return gap_reports.open_in(connection, kb_id, Viewer(workspace))


def link(app, workspace=None):
    gap = open_gaps(app, workspace)[0]
    with app.database.write() as connection:
        return linking.link_gap(connection, gap.kb_id, gap.id, None, Viewer(workspace))


def linked_text(app, question=PTO, kb="default"):
    kb_id = app.knowledge_base(kb, create=True).id
    with app.database.read() as connection:
        chunk = links.chunk_for(connection, kb_id, question)
    return chunk and chunk.passage.content


def listed(app, workspace=None):
    with app.database.read() as connection:
        return linking.list_in(connection, app.knowledge_base("default").id, Viewer(workspace))


@pytest.fixture
def handbook(app):
    add_file(app, "handbook.md", LEAVE)
    return app


def test_a_link_follows_its_section_until_that_is_gone(on_each_database, handbook):
    app = handbook
    unknown_with(app, PTO, "25 days")
    ask(app, "Are desks shared?")
    assert rows(app, tables.response_cache)
    link(app)
    assert rows(app, tables.response_cache) == []
    assert open_gaps(app) == []
    assert "25 days" in linked_text(app, "hi, how much PTO do we get")
    assert linked_text(app, "How much pto do interns get?") is linked_text(app, kb="other") is None
    assert ask(app, "Are desks shared?").status == "answered"

    add_file(app, "handbook.md", "# Handbook\n\n## Pay\n\nMonthly.\n\n## Leave\n\nTake six weeks off.")
    assert linked_text(app) == "Take six weeks off."
    assert open_gaps(app) == []
    assert listed(app)[0].excerpt == "Take six weeks off."
    add_file(app, "handbook.md", LEAVE)
    add_file(app, "handbook.md", LEAVE.replace("Handbook", "Handbook 2027").replace("25", "28"))
    assert "28 days" in linked_text(app)

    add_file(app, "handbook.md", "# Handbook\n\n## Desks\n\nDesks are shared.")
    assert linked_text(app) is None
    assert [gap.question for gap in open_gaps(app)] == [PTO]
    assert listed(app) == []
    with pytest.raises(FootnoteError, match="No section was suggested"):
        link(app)


def test_a_link_into_a_sheet_finds_its_row_again_and_takes_no_other(app):
    def upload(numbers):
        add_file(app, "rooms.csv", "Room,Seats\n" + "".join(f"Hall{n},{20 + n % 3}\n" for n in numbers))

    upload(range(100, 200))
    unknown_with(app, PTO, "Room: Hall150")
    link(app)
    upload(range(60, 200))
    assert "Hall150" in linked_text(app)
    upload(n for n in range(100, 200) if n not in (150, 151))
    assert linked_text(app) is None


def test_only_likely_suggestions_count_and_a_removal_erases_them_with_their_links(handbook):
    app, kb_id = handbook, handbook.knowledge_base("default").id
    unknown_with(app, "Can I have a standing desk?", "Desks are", confidence=0.49)
    asked = unknown_with(app, PTO, "25 days", "Desks are", confidence=0.5)
    assert [(gap.probably_documented, len(gap.suggestions)) for gap in open_gaps(app)] == [
        (True, 2),
        (False, 1),
    ]
    link(app)
    with app.database.write() as connection:
        stored = history.interaction(connection, kb_id, asked.interaction_id)
        assert (stored.citations, stored.suggestions) == ([], asked.suggestions)
        publishing.remove(connection, kb_id, "handbook.md")
    assert [gap.suggestions for gap in open_gaps(app)] == [[], []]
    assert {row.excerpt for row in rows(app, tables.citations)} == {""}
    assert rows(app, tables.links) == rows(app, tables.linked_wordings) == []


def test_a_link_keeps_no_text_outlasts_retention_and_goes_with_its_last_asker(on_each_database, handbook):
    app = handbook
    for user in ("slack:U1", "slack:U2"):
        unknown_with(app, PTO, "25 days", asker=Asker(user, "slack:T1", private=user == "slack:U2"))
    link(app, "slack:T1")
    assert "pto" not in repr(rows(app, tables.links) + rows(app, tables.linked_wordings))
    assert [listed(app, team)[0].questions for team in ("slack:T1", "slack:T2")] == [[PTO], []]
    for user, remains in (("slack:U1", True), ("slack:U2", False)):
        with app.database.write() as connection:
            retention.forget(connection, user)
        assert bool(linked_text(app)) == bool(listed(app)) == remains

    unknown_with(app, PTO, "25 days")
    link(app)
    with app.database.write() as connection:
        retention.delete_before(connection, clock.now() + timedelta(days=1))
    assert rows(app, tables.citations) == []
    assert linked_text(app)
    assert [(each.questions, each.wording_count) for each in listed(app)] == [([], 1)]


def test_a_linked_answer_that_is_voted_down_is_a_gap_that_teaching_takes_over(handbook):
    app, question = handbook, "How many days of annual leave do staff have?"
    unknown_with(app, question, "25 days")
    made = link(app)
    answered = ask(app, question)
    with app.database.write() as connection:
        votes.cast(connection, made.kb_id, answered.interaction_id, "slack:U1", helpful=False)
    [gap] = open_gaps(app)
    assert (gap.downvoted_count, gap.link_id) == (1, made.id)
    app.teacher.teach(made.kb_id, HumanAnswer(question="Leave?", answer="Thirty days.", gap_id=gap.id))
    assert linked_text(app, question) is None
    assert open_gaps(app) == []
