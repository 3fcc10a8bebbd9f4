"""The first page: counts, charts, the most asked gaps and the services' health."""

from zoneinfo import ZoneInfo

from starlette.responses import Response

from bots.web.dashboard import charts
from bots.web.dashboard.gaps import group_gaps
from bots.web.dashboard.visits import Visit, page
from core.calendar.wording import zone_label
from core.calendar.zones import zone_set_for
from core.store import daily, gap_reports, stats

PERIODS = (7, 14, 30, 90)
USUAL_PERIOD = 14
GAPS_SHOWN = 4


def _overview(visit: Visit) -> Response:
    period = visit.count("days") if visit.count("days") in PERIODS else USUAL_PERIOD
    zone = zone_set_for(visit.kb) or ZoneInfo("UTC")
    with visit.services.database.read() as connection:
        counts = stats.of_kb(connection, visit.kb.id)
        days = daily.last_days(connection, visit.kb.id, period, zone)
        most_asked = gap_reports.most_asked(connection, visit.kb.id, GAPS_SHOWN)
    gaps_problem = ""
    if not most_asked.is_current:
        gaps_problem = group_gaps(visit)
        with visit.services.database.read() as connection:
            most_asked = gap_reports.most_asked(connection, visit.kb.id, GAPS_SHOWN)
    circuits = visit.services.circuits
    return visit.show(
        "overview.html",
        counts=counts,
        period=period,
        zone=zone_label(zone.key),
        periods=PERIODS,
        any_asked=any(day.total for day in days),
        outcomes=charts.outcomes(days),
        response_times=charts.response_times(days),
        most_asked=most_asked,
        gaps_problem=gaps_problem,
        circuits=circuits.in_use(),
        # It counts the jobs of every knowledge base.
        queue_depth=circuits.queue_depth() if visit.access.is_operator else None,
    )


ROUTES = [page("GET", "", _overview)]
