"""The first page: counts, charts, the most asked gaps and the services' health."""

from starlette.responses import Response

from bots.web.dashboard import charts
from bots.web.dashboard.gaps import open_gaps
from bots.web.dashboard.visits import Visit, page
from core.store import daily, stats

PERIODS = (7, 14, 30, 90)
USUAL_PERIOD = 14


def _overview(visit: Visit) -> Response:
    period = visit.count("days") if visit.count("days") in PERIODS else USUAL_PERIOD
    with visit.services.database.read() as connection:
        counts = stats.of_kb(connection, visit.kb.id)
        days = daily.last_days(connection, visit.kb.id, period)
    gaps, gaps_problem = open_gaps(visit)
    circuits = visit.services.circuits
    return visit.show(
        "overview.html",
        counts=counts,
        period=period,
        periods=PERIODS,
        any_asked=any(day.total for day in days),
        outcomes=charts.outcomes(days),
        response_times=charts.response_times(days),
        gaps=gaps,
        gaps_problem=gaps_problem,
        circuits=circuits.in_use(),
        # It counts the jobs of every knowledge base.
        queue_depth=circuits.queue_depth() if visit.access.is_operator else None,
    )


ROUTES = [page("GET", "", _overview)]
