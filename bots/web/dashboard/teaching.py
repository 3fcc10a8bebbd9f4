"""Teaching an answer, and listing, editing and removing the taught ones."""

from functools import partial
from uuid import UUID, uuid4

from anyio import from_thread
from starlette.responses import Response

from bots.web import changes
from bots.web.dashboard.gaps import just_taught
from bots.web.dashboard.paging import paged
from bots.web.dashboard.visits import Visit, as_id, page
from bots.web.errors import explained, not_found
from core.errors import FootnoteError
from core.human_answers import HumanAnswer, credit_as_typed
from core.store import gaps, history, taught

PAGE_SIZE = 20


def _list(visit: Visit) -> Response:
    with visit.services.database.read() as connection:
        answers = taught.list_in(connection, visit.kb.id)
    return visit.show(
        "taught.html",
        pages=paged(visit, PAGE_SIZE, answers),
        just_taught=just_taught(visit),
    )


def _new(visit: Visit) -> Response:
    human_answer = HumanAnswer(question="", answer="")
    if interaction_id := as_id(visit.query("interaction")):
        with visit.services.database.read() as connection:
            asked = history.interaction(connection, visit.kb.id, interaction_id)
            if asked is None or asked.withheld:
                raise not_found("interaction")
            # There, a follow-up has been made to stand alone.
            miss = gaps.miss_of(connection, visit.kb.id, asked.id)
        human_answer = HumanAnswer(question=(miss or asked).question, answer="", interaction_id=asked.id)
    return visit.show("teach.html", human_answer=human_answer, is_edit=False, error="")


def _edit(visit: Visit, answer_id: UUID) -> Response:
    human_answer = HumanAnswer.model_validate(changes.taught_answer(visit.services, visit.kb, answer_id))
    return visit.show("teach.html", human_answer=human_answer, is_edit=True, error="")


def _save(visit: Visit, answer_id: UUID | None = None, gap_id: UUID | None = None) -> Response:
    human_answer = HumanAnswer(
        id=answer_id or uuid4(),
        question=visit.field("question"),
        answer=visit.field("answer"),
        gap_id=gap_id or as_id(visit.field("gap")),
        interaction_id=as_id(visit.field("interaction")),
    ).model_copy(update=credit_as_typed(visit.field("author"), visit.field("url")))
    teach = partial(changes.teach, is_edit=bool(answer_id))
    try:
        answer = from_thread.run(teach, visit.services, visit.access, visit.kb, human_answer).answer
    except FootnoteError as error:
        status, sentence = explained(visit.request, error)
        return visit.show(
            "teach.html", status, human_answer=human_answer, is_edit=bool(answer_id), error=sentence
        )
    return visit.go_to("/gaps" if human_answer.gap_id else "/taught", taught=answer.id)


def _ask_to_remove(visit: Visit, answer_id: UUID) -> Response:
    return visit.show("remove_answer.html", answer=changes.taught_answer(visit.services, visit.kb, answer_id))


def _remove(visit: Visit, answer_id: UUID) -> Response:
    changes.remove_answer(visit.services, visit.access, visit.kb, answer_id)
    return visit.go_to("/taught", removed=1)


ROUTES = [
    page("GET", "/taught", _list),
    page("GET", "/taught/new", _new),
    page("POST", "/taught/new", _save),
    # A path of its own, by which a browser tells whose text to put back in a form.
    page("POST", "/gaps/{gap_id:uuid}/teach", _save),
    page("GET", "/taught/{answer_id:uuid}", _edit),
    page("POST", "/taught/{answer_id:uuid}", _save),
    page("GET", "/taught/{answer_id:uuid}/remove", _ask_to_remove),
    page("POST", "/taught/{answer_id:uuid}/remove", _remove),
]
