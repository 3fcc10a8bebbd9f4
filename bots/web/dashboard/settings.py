"""Creating a knowledge base, changing its settings and deleting it."""

from typing import Any, get_args

from starlette.responses import RedirectResponse, Response

from bots.web import changes
from bots.web.audit import actor_of
from bots.web.dashboard.tasks import start
from bots.web.dashboard.visits import Visit, as_id, page
from bots.web.errors import explained
from core.calendar.wording import zone_label
from core.calendar.zones import zone_named
from core.errors import FootnoteError
from core.jobs import Task
from core.store import knowledge_bases, stats, tasks
from core.store.knowledge_bases import Language, Refusal
from kb import actions


def _show(visit: Visit, status: int = 200, error: str = "") -> Response:
    with visit.services.database.read() as connection:
        # Before the knowledge base: if the work ends in between, the page asks once more.
        moves = tasks.unfinished(connection, visit.kb.id, "language")
        kb = visit.access.knowledge_base(connection, visit.kb.id)
        failure = tasks.last_report(connection, kb.id, "language").failure
        others = visit.access.knowledge_bases(connection)
    saved = {
        "description": kb.description or "",
        "refusal": kb.refusal,
        "language": moves[-1].argument if moves else kb.language,
        "time_zone": zone_label(kb.time_zone or ""),
        "wider": str(kb.wider.id) if kb.wider else "",
    }
    return visit.show(
        "settings.html",
        status,
        values={name: visit.field(name) for name in saved} if error else saved,
        wider_choices={str(o.id): o.name for o in others if o == kb.wider or actions.may_be_wider(kb, o)},
        model=kb.embedding_model,
        is_moving=bool(moves),
        failure=failure,
        error=error,
    )


def _save(visit: Visit) -> Response:
    kb, actor = visit.kb, actor_of(visit.access, visit.kb)
    try:
        refusal, language = _chosen(visit, "refusal", Refusal), _chosen(visit, "language", Language)
        zone = zone_named(typed) if (typed := visit.field("time_zone").strip()) else None
        description = changes.checked_description(visit.field("description"))
        with visit.services.database.write() as connection:
            if description != kb.description:
                actions.set_description(connection, actor, kb, description)
            if refusal != kb.refusal:
                actions.set_refusal(connection, actor, kb, refusal)
            if zone != kb.time_zone:
                actions.set_time_zone(connection, actor, kb, zone)
            wider_id = as_id(visit.field("wider"))
            if "wider" in visit.form and wider_id != (kb.wider.id if kb.wider else None):
                visit.access.check_operator()
                wider = visit.access.knowledge_base(connection, wider_id) if wider_id else None
                actions.set_wider(connection, actor, knowledge_bases.lock(connection, kb.id), wider)
            moves = tasks.unfinished(connection, kb.id, "language")
    except FootnoteError as error:
        return _show(visit, *explained(visit.request, error))
    if language != (moves[-1].argument if moves else kb.language):
        task = Task(kb_id=kb.id, action="language", argument=language)
        start(visit, task, f"set the language of {kb.name} to {language}")
    return visit.go_to("/settings", saved=1)


def _chosen(visit: Visit, name: str, choices: Any) -> Any:
    if visit.field(name) not in get_args(choices):
        raise FootnoteError(f"The {name} must be one of {', '.join(get_args(choices))}.")
    return visit.field(name)


def _new(visit: Visit, status: int = 200, error: str = "") -> Response:
    visit.access.check_operator()
    return visit.show("new_knowledge_base.html", status, error=error)


def _create(visit: Visit) -> Response:
    visit.access.check_operator()
    name, description = visit.field("name"), visit.field("description")
    try:
        kb = changes.create_knowledge_base(visit.services, visit.access, name, description)
    except FootnoteError as error:
        return _new(visit, *explained(visit.request, error))
    return RedirectResponse(f"/dashboard/{kb.id}/settings?created=1", 303)


def _ask_to_delete(visit: Visit) -> Response:
    visit.access.check_operator()
    with visit.services.database.read() as connection:
        counts = stats.of_kb(connection, visit.kb.id)
    return visit.show("delete_knowledge_base.html", counts=counts)


def _delete(visit: Visit) -> Response:
    visit.access.check_operator()
    with visit.services.database.write() as connection:
        actions.delete_knowledge_base(connection, actor_of(visit.access, visit.kb), visit.kb)
    return RedirectResponse("/dashboard", 303)


ROUTES = [
    page("GET", "/settings", _show),
    page("POST", "/settings", _save),
    page("GET", "/new", _new),
    page("POST", "/new", _create),
    page("GET", "/delete", _ask_to_delete),
    page("POST", "/delete", _delete),
]
