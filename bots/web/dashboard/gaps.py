"""The questions that lack a good answer, and what follows when a source closes them."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from anyio import from_thread
from sqlalchemy import Connection
from starlette.responses import Response

from bots.replies.gaps import probable_first, withheld_news
from bots.web import changes
from bots.web.audit import actor_of
from bots.web.dashboard.paging import paged
from bots.web.dashboard.visits import Visit, as_id, page
from bots.web.errors import already_checked, explained
from core import late_answers
from core.errors import FootnoteError
from core.language.text import counted
from core.schemas import Gap, Link
from core.store import gap_reports, linking, taught
from kb import actions
from kb.actions import Taught

PAGE_SIZE = 20


@dataclass(frozen=True, slots=True)
class Closed:
    gaps: list[Gap]
    thread_count: int  # of the recent public ones that asked, and have yet to be told


def group_gaps(visit: Visit) -> str:
    """Returns a sentence if the newest questions could not be grouped, and so are left out."""
    services = visit.services
    try:
        with already_checked():
            from_thread.run(services.with_models, lambda: services.gaps.group(visit.kb.id), visit.request)
    except FootnoteError as error:
        return f"The newest questions are left out. {explained(visit.request, error)[1]}"
    return ""


def closed_since(
    connection: Connection, kb_id: UUID, since: datetime, filenames: Collection[str] | None = None
) -> Closed:
    closed = gap_reports.closed_by(connection, kb_id, filenames, since)
    return Closed(closed, len(late_answers.unposted(connection, kb_id, [gap.id for gap in closed])))


def just_taught(visit: Visit) -> tuple[Taught, Closed] | None:
    """The answer that the address says was saved a moment ago, and the gaps that it closed."""
    if not (answer_id := as_id(visit.query("taught"))):
        return None
    with visit.services.database.read() as connection:
        if answer := taught.get(connection, visit.kb.id, answer_id):
            closed = closed_since(connection, visit.kb.id, answer.updated_at, [answer.source_document])
            return actions.as_taught(connection, answer), closed
    return None


def _just_linked(visit: Visit) -> tuple[Link, Closed] | None:
    if not (link_id := as_id(visit.query("linked"))):
        return None
    with visit.services.database.read() as connection:
        if link := linking.get(connection, visit.kb.id, link_id):
            return link, closed_since(connection, visit.kb.id, link.created_at, [link.source_document])
    return None


def _list(visit: Visit) -> Response:
    problem = group_gaps(visit)
    with visit.services.database.read() as connection:
        found = gap_reports.open_in(connection, visit.kb.id)
        withheld = gap_reports.withheld_count(connection, visit.kb.id)
    return visit.show(
        "gaps.html",
        withheld=withheld and withheld_news(withheld),
        dismissed=as_id(visit.query("dismissed")),
        counts=Counter(gap.probably_documented for gap in found),
        pages=paged(visit, PAGE_SIZE, probable_first(found)),
        problem=problem,
        just_taught=just_taught(visit),
        just_linked=_just_linked(visit),
    )


def _dismiss(visit: Visit, gap_id: UUID) -> Response:
    dismissed = changes.dismiss_gap(visit.services, visit.access, visit.kb, gap_id)
    return visit.go_to("/gaps", dismissed=dismissed and gap_id, page=visit.count("page"))


def _reopen(visit: Visit, gap_id: UUID) -> Response:
    changes.reopen_gap(visit.services, visit.access, visit.kb, gap_id)
    return visit.go_to("/gaps", page=visit.count("page"))


def _link(visit: Visit, gap_id: UUID) -> Response:
    link = changes.link_gap(visit.services, visit.access, visit.kb, gap_id, as_id(visit.field("chunk")))
    return visit.go_to("/gaps", linked=link.id)


def _list_links(visit: Visit) -> Response:
    with visit.services.database.read() as connection:
        found = linking.list_in(connection, visit.kb.id)
    return visit.show("links.html", pages=paged(visit, PAGE_SIZE, found))


def _undo_link(visit: Visit, link_id: UUID) -> Response:
    changes.undo_link(visit.services, visit.access, visit.kb, link_id)
    return visit.go_to("/gaps", unlinked=1)


def _post_in_threads(visit: Visit) -> Response:
    gap_ids = [gap_id for given in visit.form.getlist("gap") if (gap_id := as_id(str(given)))]
    posted = late_answers.post(visit.services.database, visit.services.queue, visit.kb.id, gap_ids)
    if posted:
        with visit.services.database.write() as connection:
            action = f"had new answers posted in {counted(posted, 'thread')}"
            actions.audit(connection, actor_of(visit.access, visit.kb), visit.kb, action)
    return visit.go_to("/gaps", posted=posted)


ROUTES = [
    page("GET", "/gaps", _list),
    page("POST", "/gaps/post", _post_in_threads),
    page("POST", "/gaps/{gap_id:uuid}/dismiss", _dismiss),
    page("POST", "/gaps/{gap_id:uuid}/reopen", _reopen),
    page("POST", "/gaps/{gap_id:uuid}/link", _link),
    page("GET", "/links", _list_links),
    page("POST", "/links/{link_id:uuid}/undo", _undo_link),
]
