"""What was asked and answered: a page at a time, or all of it as CSV."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Any, get_args

from starlette.responses import Response, StreamingResponse

from bots.web.dashboard.export import as_csv
from bots.web.dashboard.originals import disposition
from bots.web.dashboard.visits import Visit, page
from core import clock
from core.errors import FootnoteError
from core.schemas import AnswerStatus, Origin
from core.store import history

PAGE_SIZE = 25


def _list(visit: Visit) -> Response:
    wanted = _filter(visit)
    with visit.services.database.read() as connection:
        found = history.list_interactions(connection, wanted, PAGE_SIZE, visit.offset(PAGE_SIZE))
    return visit.show(
        "interactions.html",
        found=found,
        pages=visit.pages(found.total, PAGE_SIZE),
        is_filtered=wanted != history.Filter(visit.kb.id),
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
        since=_midnight(visit.query("from")),
        until=_midnight(visit.query("to"), days_later=1),
    )


def _midnight(typed: str, days_later: int = 0) -> datetime | None:
    if not typed:
        return None
    try:
        return datetime.combine(date.fromisoformat(typed), time(), UTC) + timedelta(days=days_later)
    except (ValueError, OverflowError):
        raise FootnoteError(f"That is not a date; write it like {clock.now().date()}.") from None


ROUTES = [page("GET", "/interactions", _list), page("GET", "/interactions/export", _export)]
