"""What every service's sync has: waiting, going on after a failure, and downloading only what changed."""

from types import SimpleNamespace

import pytest

from core.store import tables
from kb.sources import service_client
from tests.helpers import rows


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(service_client, "time", SimpleNamespace(sleep=waited.append))
    return waited


def names(app):
    return sorted(row.filename[0] for row in rows(app, tables.documents) if row.status == "indexed")


def limited(site, path, times, seconds):
    page, left = site.pages[path], [times]

    def answer(request):
        left[0] -= 1
        if left[0] >= 0:
            request.answer(429, Retry_After=seconds)
        else:
            request.answer(200, page.encode())

    site.pages[path] = answer


def test_only_what_has_a_new_version_or_lost_its_document_is_downloaded(app, follower, shelf, footnote):
    shelf.put("a", "b", "c")
    follower.add(shelf.address)
    assert shelf.downloads() == ["a", "b", "c"]
    assert (follower.sync().unchanged, shelf.downloads()) == (3, [])

    shelf.put("b", version="2")
    shelf.versions["c"] = "touched"
    footnote("remove", "a.md")
    report = follower.sync()
    assert (report.added, report.updated, report.unchanged, shelf.downloads()) == (1, 1, 1, ["a", "b", "c"])
    assert (follower.sync().unchanged, shelf.downloads()) == (3, [])


def test_retry_after_is_waited_for_or_left_to_the_next_sync(app, follower, shelf, site, waits):
    shelf.put("a", "b", "c")
    limited(site, "/items/a", 2, 7)
    limited(site, "/items/b", 1, 900)
    assert "limits our requests" in follower.add(shelf.address).failures[0]
    assert (waits, site.paths[1:]) == ([7, 7], ["/items/a"] * 3 + ["/items/b"])
    shelf.downloads()
    assert (follower.sync().added, shelf.downloads()) == (2, ["b", "c"])


def test_an_outage_halfway_loses_nothing_and_ends_the_requests(app, follower, shelf, site, waits, wait):
    shelf.put("a", "b", "c", "d")
    follower.add(shelf.address)
    shelf.put("a", "b", "c", "d", version="2")
    working = dict(site.pages)

    def go_down(request):
        site.pages.update(dict.fromkeys(working, 503))
        request.answer(503)

    site.pages["/items/b"] = go_down
    shelf.downloads()
    report = follower.sync()
    assert (report.updated, report.removed, len(report.failures)) == (1, 0, 3)
    assert (set(shelf.downloads()), waits) == ({"a", "b"}, [1, 2, 4, 8])
    wait(48)
    assert "HTTP 503" in follower.sync().error
    assert names(app) == ["a", "b", "c", "d"]

    site.pages.update(working)
    assert (follower.sync().updated, shelf.downloads()) == (3, ["b", "c", "d"])


@pytest.mark.parametrize("status", [500, 504])
def test_items_that_always_fail_do_not_hold_up_the_others(app, follower, shelf, site, waits, status):
    shelf.put(*"abcdefg")
    site.pages |= {f"/items/{name}": status for name in "abcdef"}
    assert len(follower.add(shelf.address).failures) == 6
    assert (names(app), waits) == (["g"], [1, 2, 4, 8])


def test_a_sync_that_is_killed_goes_on_where_it_stopped(app, follower, shelf):
    shelf.put("a", "b", "c")

    def kill(result):
        if result.document.filename == "b.md":
            raise SystemExit

    with pytest.raises(SystemExit):
        follower.sources.add(follower.kb_id, shelf.address, trusted=True, on_document=kill)
    shelf.downloads()
    assert (follower.sync().ok, shelf.downloads(), names(app)) == (True, ["c"], ["a", "b", "c"])


@pytest.mark.parametrize(("left", "is_complete"), [({}, True), ({}, False), ({"a": "1"}, False)])
def test_an_empty_or_incomplete_listing_removes_nothing(app, follower, shelf, wait, left, is_complete):
    shelf.put("a", "b")
    follower.add(shelf.address)
    shelf.versions, shelf.is_complete = left, is_complete
    for _ in range(2):
        follower.sync()
        wait(48)
    assert names(app) == ["a", "b"]
    shelf.versions, shelf.is_complete = {"a": "1"}, True
    assert (follower.sync().removed, names(app)) == (1, ["a"])
