from contextlib import suppress
from datetime import timedelta

import pytest

from core import clock
from core.errors import FootnoteError, UnavailableError
from core.health.circuits import REST
from core.store import tables
from tests.helpers import rows


@pytest.fixture
def pass_time(monkeypatch):
    now = [clock.now()]
    monkeypatch.setattr(clock, "now", lambda: now[0])
    return lambda duration: now.append(now.pop() + duration)


def call(breaker, error=None):
    """Return whether the call was let through."""
    reached = False
    with suppress(FootnoteError), breaker.guard():
        reached = True
        if error:
            raise error
    return reached


def trip(breaker):
    assert [call(breaker, UnavailableError("down")) for _ in range(4)] == [True, True, True, False]


def test_three_failures_in_a_row_open_the_circuit_and_one_trial_closes_it(app, pass_time):
    breaker = app.circuits.chat
    for error in (UnavailableError("down"), UnavailableError("down"), None):
        call(breaker, error)
    trip(breaker)
    [row] = rows(app, tables.service_health)
    assert (row.service_name, row.status, row.circuit_state, row.failure_count) == (
        "openai",
        "down",
        "open",
        3,
    )
    pass_time(REST)
    with breaker.guard():
        assert (breaker.circuit.state, call(breaker)) == ("half_open", False)
    [row] = rows(app, tables.service_health)
    assert (row.status, row.circuit_state, row.failure_count) == ("healthy", "closed", 0)


def test_a_failed_trial_opens_the_circuit_again(app, pass_time):
    trip(app.circuits.qdrant)
    pass_time(REST)
    assert [call(app.circuits.qdrant, UnavailableError("down")) for _ in range(2)] == [True, False]


@pytest.mark.parametrize("error", [FootnoteError("too long"), UnavailableError("400", is_rejection=True)])
def test_a_bad_request_does_not_trip_a_circuit(app, error):
    assert all(call(app.circuits.chat, error) for _ in range(5))


def test_workers_share_their_circuits(on_each_database, make_app, pass_time):
    first, second = make_app().circuits.chat, make_app().circuits.chat
    assert call(second)
    trip(first)
    pass_time(timedelta(seconds=2))
    assert not call(second)
    pass_time(REST)
    assert call(second)
    assert call(first)
