"""What was asked and answered: a page at a time, or all of it as CSV."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Any, get_args
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from starlette.responses import Response, StreamingResponse

from bots.web.dashboard.export import as_csv
from bots.web.dashboard.originals import disposition
from bots.web.dashboard.paging import fetched
from bots.web.dashboard.visits import Visit, as_id, page
from core import clock
from core.errors import FootnoteError
from core.schemas import AnswerStatus, Interaction, Origin
from core.store import history

PAGE_SIZE = 25


def _list(visit: Visit) -> Response:
    wanted = _filter(visit)

    def fetch(offset: int) -> tuple[list[Interaction], int]:
        with visit.services.database.read() as connection:
            found = history.list_interactions(connection, wanted, PAGE_SIZE, offset)
        return found.items, found.total

    return visit.show(
        "interactions.html",
        pages=fetched(visit, PAGE_SIZE, fetch),
        is_filtered=wanted != history.Filter(visit.kb.id),
        conversation_id=wanted.conversation_id,
        zone=_zone(visit).key,
    )


def _export(visit: Visit) -> Response:
    name = f"{visit.kb.name} interactions {clock.now().date()}.csv"
    return StreamingResponse(
        as_csv(visit.services.database, _filter(visit)),
        headers={"Content-Disposition": disposition("attachment", name)},
        media_type="text/csv",
    )


def _filter(visit: Visit) -> history.Filter:
    def choice(name: str, choices: Any) -> Any:
        return visit.query(name) if visit.query(name) in get_args(choices) else None

    return history.Filter(
        kb_id=visit.kb.id,
        status=choice("status", AnswerStatus),
        origin=choice("origin", Origin),
        vote=choice("vote", history.Vote),
        search=visit.query("search") or None,
        conversation_id=as_id(visit.query("conversation")),
        since=_midnight(visit.query("from"), _zone(visit)),
        until=_midnight(visit.query("to"), _zone(visit), days_later=1),
    )


def _zone(visit: Visit) -> ZoneInfo:
    """The one in which the page shows its times: the browser's, or UTC without the script."""
    try:
        return ZoneInfo(visit.query("zone"))
    except (ValueError, OSError, ZoneInfoNotFoundError):
        return ZoneInfo("UTC")


def _midnight(typed: str, zone: ZoneInfo, days_later: int = 0) -> datetime | None:
    if not typed:
        return None
    try:
        day = date.fromisoformat(typed) + timedelta(days=days_later)
        return datetime.combine(day, time(), zone).astimezone(UTC)
    except (ValueError, OverflowError):
        raise FootnoteError(f"That is not a date; write it like {clock.now().date()}.") from None


ROUTES = [page("GET", "/interactions", _list), page("GET", "/interactions/export", _export)]
