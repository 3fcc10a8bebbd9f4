"""Making, listing and revoking keys. One for a single knowledge base knows only of that one's."""

from uuid import UUID

from starlette.responses import Response

from bots.web.audit import actor_of
from bots.web.dashboard.paging import paged
from bots.web.dashboard.visits import Visit, page
from bots.web.errors import not_found
from core.store import keys
from core.store.keys import StoredKey
from kb import actions

PAGE_SIZE = 50


def _list(visit: Visit, made: str = "") -> Response:
    pages = paged(visit, PAGE_SIZE, _within_reach(visit)[::-1])
    return visit.show("keys.html", pages=pages, made=made, id_chars=keys.ID_CHARS)


def _create(visit: Visit) -> Response:
    """The key is in this response alone: a redirect would have to store it, or put it in an address."""
    kb = None if visit.field("reach") == "all" else visit.kb
    if kb is None:
        visit.access.check_operator()
    actor, ask_only = actor_of(visit.access, kb), visit.field("rights") != "all"
    with visit.services.database.write() as connection:
        made = actions.create_key(connection, actor, kb, visit.field("name"), ask_only=ask_only)
    return _list(visit, made)


def _ask_to_revoke(visit: Visit, key_id: UUID) -> Response:
    return visit.show("revoke_key.html", key=_key(visit, key_id))


def _revoke(visit: Visit, key_id: UUID) -> Response:
    key = _key(visit, key_id)
    with visit.services.database.write() as connection:
        kb = visit.access.knowledge_base(connection, key.kb_id) if key.kb_id else None
        actions.revoke_key(connection, actor_of(visit.access, kb), key)
    return visit.go_to("/keys", revoked=1)


def _within_reach(visit: Visit) -> list[StoredKey]:
    with visit.services.database.read() as connection:
        return [key for key in keys.list_all(connection) if visit.access.kb_id in (None, key.kb_id)]


def _key(visit: Visit, key_id: UUID) -> StoredKey:
    if key := next((key for key in _within_reach(visit) if key.id == key_id), None):
        return key
    raise not_found("key")


ROUTES = [
    page("GET", "/keys", _list),
    page("POST", "/keys", _create),
    page("GET", "/keys/{key_id:uuid}/revoke", _ask_to_revoke),
    page("POST", "/keys/{key_id:uuid}/revoke", _revoke),
]
