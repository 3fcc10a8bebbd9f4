"""Knowledge bases."""

from fastapi import Response

from bots.web import changes
from bots.web.access import Access
from bots.web.audit import actor_of
from bots.web.routing import BODY_FAILURES, Caller, Kb, Wired, failures, keyed_router
from core.schemas import CreateKnowledgeBaseRequest, KnowledgeBase
from kb import actions

# Any key may read these, since asking takes a knowledge base's id.
reading = keyed_router("knowledge bases")
changing = keyed_router("knowledge bases", Access.check_operator)


@reading.get("/knowledge-bases")
def list_knowledge_bases(services: Wired, access: Caller) -> list[KnowledgeBase]:
    with services.database.read() as connection:
        return [KnowledgeBase.model_validate(kb) for kb in access.knowledge_bases(connection)]


@reading.get("/knowledge-bases/{kb_id}")
def get_knowledge_base(kb: Kb) -> KnowledgeBase:
    return KnowledgeBase.model_validate(kb)


@changing.post("/knowledge-bases", status_code=201, responses=BODY_FAILURES | failures(409))
def create_knowledge_base(
    body: CreateKnowledgeBaseRequest, services: Wired, access: Caller, response: Response
) -> KnowledgeBase:
    """The name is stored in lower case."""
    kb = changes.create_knowledge_base(services, access, body.name, body.description or "")
    response.headers["Location"] = f"/api/v1/knowledge-bases/{kb.id}"
    return KnowledgeBase.model_validate(kb)


@changing.delete("/knowledge-bases/{kb_id}", status_code=204)
def delete_knowledge_base(kb: Kb, services: Wired, access: Caller) -> None:
    """With its documents, conversations, taught answers and keys."""
    with services.database.write() as connection:
        actions.delete_knowledge_base(connection, actor_of(access, kb), kb)
