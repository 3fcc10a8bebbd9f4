"""The tools that need the models: ask and search."""

from anyio import to_thread

from bots.mcp.callers import Caller
from bots.mcp.shapes import Answer, AskArguments, Matches, SearchArguments
from bots.replies.layout import DEGRADED
from core.errors import FootnoteError
from core.language.text import clean
from core.outcomes import Hint
from core.questions import checked_question
from core.schemas import QueryRequest
from core.store import documents
from core.store.knowledge_bases import StoredKb
from kb.study.requests import quiz_request

_UNKNOWN = "The documents don't answer this. Tell the user so, and don't present a guess as theirs."
_NO_MATCH = "Nothing in the documents matches."
_HINTS: dict[Hint, str] = {
    "language": "This knowledge base is searched in English, so try the question in English.",
    "undated": "A calendar would tell, if an admin added one.",
}


async def ask(caller: Caller, given: AskArguments) -> Answer:
    question = checked_question(given.question, caller.limits)
    if quiz_request(question):
        raise FootnoteError("This tool makes no quizzes; find the material with `search` and write your own.")
    kb = await to_thread.run_sync(_chosen, caller, given.knowledge_base)
    reply = await caller.ask(QueryRequest(knowledge_base_id=kb.id, question=question))
    response = reply.response
    notes = [_HINTS[hint] for hint in reply.hints if hint in _HINTS] + [DEGRADED] * response.degraded_mode
    if response.status == "unknown":
        notes.insert(0, await to_thread.run_sync(_why_nothing, caller, kb, _UNKNOWN))
    return Answer.model_validate(
        dict(response, note=" ".join(notes) or None, knowledge_base=caller.scope.handle(kb))
    )


async def search(caller: Caller, given: SearchArguments) -> Matches:
    if not clean(given.query).strip():
        raise FootnoteError("The query is empty; give the words to look for.")
    query = checked_question(given.query, caller.limits)
    kb = await to_thread.run_sync(_chosen, caller, given.knowledge_base)
    found = await caller.search(kb, query)
    note = None if found else await to_thread.run_sync(_why_nothing, caller, kb, _NO_MATCH)
    return Matches(results=found, note=note, knowledge_base=caller.scope.handle(kb))


def _chosen(caller: Caller, name_or_id: str) -> StoredKb:
    with caller.database.read() as connection:
        return caller.scope.choose(connection, name_or_id)


def _why_nothing(caller: Caller, kb: StoredKb, usual: str) -> str:
    with caller.database.read() as connection:
        if any(documents.any_in(connection, layer.id, "indexed") for layer in kb.layers):
            return usual
        others = caller.scope.choices(connection, but=kb.id)
    advice = f"try `knowledge_base` {others}" if others else "`footnote add` or the dashboard adds some"
    return f"This knowledge base has no documents yet; {advice}."
