"""Gaps, and the links and taught answers that close them."""

from uuid import UUID, uuid4

from fastapi import Request, Response

from bots.web import changes
from bots.web.access import Access
from bots.web.errors import already_checked, not_found
from bots.web.routing import BODY_FAILURES, Caller, Kb, Wired, failures, keyed_router
from core.human_answers import HumanAnswer, credit_as_typed
from core.schemas import Gap, Link, ReplacedVersion, Schema, TaughtAnswer
from core.store import gap_reports, linking, taught
from kb.actions import Taught

router = keyed_router("gaps and taught answers", Access.check_manager)

_GAPS = "/knowledge-bases/{kb_id}/gaps"
_LINKS = "/knowledge-bases/{kb_id}/links"
_ANSWERS = "/knowledge-bases/{kb_id}/taught-answers"


class TeachRequest(Schema):
    question: str
    answer: str
    author: str | None = None
    url: str | None = None
    gap_id: UUID | None = None

    def human_answer(self, answer_id: UUID) -> HumanAnswer:
        fields = self.model_dump(include={"question", "answer", "gap_id"})
        return HumanAnswer.model_validate({"id": answer_id} | fields | credit_as_typed(self.author, self.url))


class SavedAnswer(TaughtAnswer):
    replaced: list[ReplacedVersion]  # what it has taken the place of

    @classmethod
    def of(cls, saved: Taught) -> "SavedAnswer":
        return cls(**saved.answer.model_dump(), replaced=list(saved.replaced))


class LinkRequest(Schema):
    gap_id: UUID
    chunk_id: UUID | None = None


@router.get(_GAPS)
async def list_gaps(kb: Kb, services: Wired, request: Request) -> list[Gap]:
    """Unknown and down-voted questions, grouped by meaning, the most asked first."""

    def grouped() -> list[Gap]:
        services.gaps.group(kb.id)
        with services.database.read() as connection:
            return gap_reports.open_in(connection, kb.id)

    with already_checked():
        return await services.with_models(grouped, request)


@router.delete(_GAPS + "/{gap_id}", status_code=204)
def dismiss_gap(kb: Kb, gap_id: UUID, services: Wired, access: Caller) -> None:
    """It comes back if someone asks again."""
    if not changes.dismiss_gap(services, access, kb, gap_id):
        raise not_found("open gap")


@router.post(_GAPS + "/{gap_id}/reopen", status_code=204)
def reopen_gap(kb: Kb, gap_id: UUID, services: Wired, access: Caller) -> None:
    """Undo its dismissal."""
    changes.reopen_gap(services, access, kb, gap_id)


@router.get(_LINKS)
def list_links(kb: Kb, services: Wired) -> list[Link]:
    with services.database.read() as connection:
        return linking.list_in(connection, kb.id)


@router.post(_LINKS, status_code=201, responses=BODY_FAILURES)
def link_gap(kb: Kb, body: LinkRequest, services: Wired, access: Caller, response: Response) -> Link:
    """The gap's wordings are answered from this chunk's section, or else from its first suggestion's."""
    link = changes.link_gap(services, access, kb, body.gap_id, body.chunk_id)
    response.headers["Location"] = f"/api/v1/knowledge-bases/{kb.id}/links/{link.id}"
    return link


@router.get(_LINKS + "/{link_id}")
def get_link(kb: Kb, link_id: UUID, services: Wired) -> Link:
    with services.database.read() as connection:
        if link := linking.get(connection, kb.id, link_id):
            return link
    raise not_found("link")


@router.delete(_LINKS + "/{link_id}", status_code=204)
def undo_link(kb: Kb, link_id: UUID, services: Wired, access: Caller) -> None:
    """The gap that it closed opens again."""
    changes.undo_link(services, access, kb, link_id)


@router.get(_ANSWERS)
def list_taught_answers(kb: Kb, services: Wired) -> list[TaughtAnswer]:
    with services.database.read() as connection:
        return taught.list_in(connection, kb.id)


@router.post(_ANSWERS, status_code=201, responses=BODY_FAILURES | failures(409))
async def teach_answer(
    kb: Kb, body: TeachRequest, services: Wired, access: Caller, response: Response
) -> SavedAnswer:
    """It replaces an earlier answer to the same question. `gap_id` closes that gap however it was worded."""
    answer = SavedAnswer.of(
        await changes.teach(services, access, kb, body.human_answer(uuid4()), is_edit=False)
    )
    response.headers["Location"] = f"/api/v1/knowledge-bases/{kb.id}/taught-answers/{answer.id}"
    return answer


@router.get(_ANSWERS + "/{answer_id}")
def get_taught_answer(kb: Kb, answer_id: UUID, services: Wired) -> TaughtAnswer:
    return changes.taught_answer(services, kb, answer_id)


@router.put(_ANSWERS + "/{answer_id}", responses=BODY_FAILURES | failures(409))
async def edit_taught_answer(
    kb: Kb, answer_id: UUID, body: TeachRequest, services: Wired, access: Caller
) -> SavedAnswer:
    """Without an `author`, the author and the link stay as they were. An empty string clears either."""
    return SavedAnswer.of(
        await changes.teach(services, access, kb, body.human_answer(answer_id), is_edit=True)
    )


@router.delete(_ANSWERS + "/{answer_id}", status_code=204)
def remove_taught_answer(kb: Kb, answer_id: UUID, services: Wired, access: Caller) -> None:
    """The gaps that it closed open again."""
    changes.remove_answer(services, access, kb, answer_id)
