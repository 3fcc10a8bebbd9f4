"""The places that documents are read from: listing, adding, syncing and removing them."""

from collections.abc import Sequence
from uuid import UUID

from starlette.responses import Response

from bots.web.audit import actor_of
from bots.web.dashboard.paging import paged
from bots.web.dashboard.tasks import start
from bots.web.dashboard.visits import Visit, page
from bots.web.errors import explained, not_found
from core.errors import FootnoteError
from core.jobs import Task
from core.places import web_place
from core.store import browsing, sources, tasks
from core.store.knowledge_bases import OPERATOR
from core.store.sources import StoredSource
from kb import actions
from kb.sources.audience import NOT_CARRIED_OVER, who_can_ask
from kb.sources.locations import has_secret, is_address, shown
from kb.sources.secret_addresses import task_to_add

PAGE_SIZE = 50


def _list(visit: Visit, status: int = 200, error: str = "") -> Response:
    kb_id = visit.kb.id
    with visit.services.database.read() as connection:
        # First: if the work ends while the rest is read, the page asks once more.
        unfinished = tasks.unfinished(connection, kb_id, "add", "sync")
        report = tasks.last_report(connection, kb_id, "add", "sync")
        followed = sources.list_in(connection, kb_id)[::-1]
        counts = browsing.indexed_by_source(connection, kb_id)
    to_sync = {task.argument for task in unfinished if task.action == "sync"}
    reading = {source.id for source in followed if sources.is_being_read(source)}
    being_read = {source.location for source in followed if source.id in reading}
    return visit.show(
        "sources.html",
        status,
        pages=paged(visit, PAGE_SIZE, followed),
        counts=counts,
        reading=reading,
        waiting={source.id for source in followed if to_sync & {"", str(source.id)}},
        to_add=[
            task.argument
            for task in unfinished
            if task.action == "add" and _as_stored(visit, task) not in being_read
        ],
        is_pending=bool(unfinished or reading),
        failure=report.failure,
        remarks=_remarks(report.lines, followed),
        audience=who_can_ask(visit.services.database, visit.kb),
        error=error,
        typed=_without_secret(visit.field("address")),
    )


def _remarks(lines: Sequence[str], followed: Sequence[StoredSource]) -> list[str]:
    """Nothing, once the source that the report starts with has been removed."""
    if not (lines and lines[0].startswith(tuple(f"{shown(source.location)}: " for source in followed))):
        return []
    return [line for line in lines if line != NOT_CARRIED_OVER]


def _as_stored(visit: Visit, task: Task) -> str:
    from kb.sources.permission import located  # It loads every kind of source.

    found = located(task.argument, visit.services.settings)
    return found[1] if found else task.argument


def _without_secret(typed: str) -> str:
    """A mistyped address's password can't be told from the rest."""
    return "" if set("@?#") & set(typed) or has_secret(typed) else typed


def _add(visit: Visit) -> Response:
    from kb.sources.permission import permitted

    kb, settings, is_operator = visit.kb, visit.services.settings, visit.access.is_operator
    address = visit.field("address").strip().strip("<>")
    if "." in address.partition("/")[0].lstrip(".") and not is_address(address):
        address = f"https://{address}"
    added_in = OPERATOR if is_operator else web_place(kb.id, "").workspace
    try:
        _, location = permitted(address, settings, trusted=False, added_in=added_in)
        task = task_to_add(
            kb.id, address, settings, by_operator=is_operator, crawl=bool(visit.field("crawl"))
        )
    except FootnoteError as error:
        return _list(visit, *explained(visit.request, error))
    start(visit, task, f"added {shown(location)} to {kb.name}")
    return visit.go_to("/sources")


def _sync(visit: Visit, source_id: UUID | None = None) -> Response:
    kb = visit.kb
    task = Task(kb_id=kb.id, action="sync", argument=str(source_id or ""))
    what = f"{shown(_source(visit, source_id).location)} in {kb.name}" if source_id else kb.name
    start(visit, task, f"synced {what}")
    return visit.go_to("/sources", page=visit.count("page"))


def _ask_to_remove(visit: Visit, source_id: UUID) -> Response:
    source = _source(visit, source_id)
    with visit.services.database.read() as connection:
        count = browsing.indexed_by_source(connection, visit.kb.id)[source.id]
    return visit.show("remove_source.html", source=source, count=count)


def _remove(visit: Visit, source_id: UUID) -> Response:
    source = _source(visit, source_id)
    with visit.services.database.write() as connection:
        actions.remove_source(connection, actor_of(visit.access, visit.kb), visit.kb, source)
    return visit.go_to("/sources", removed=1)


def _source(visit: Visit, source_id: UUID) -> StoredSource:
    with visit.services.database.read() as connection:
        followed = sources.list_in(connection, visit.kb.id)
    if source := next((source for source in followed if source.id == source_id), None):
        return source
    raise not_found("source")


ROUTES = [
    page("GET", "/sources", _list),
    page("POST", "/sources", _add),
    page("POST", "/sources/sync", _sync),
    page("POST", "/sources/{source_id:uuid}/sync", _sync),
    page("GET", "/sources/{source_id:uuid}/remove", _ask_to_remove),
    page("POST", "/sources/{source_id:uuid}/remove", _remove),
]
