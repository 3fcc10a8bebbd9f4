import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from uuid import uuid4

import pytest
from sqlalchemy import update

from core.errors import FootnoteError, UnavailableError
from core.settings import read_settings
from core.store import tables
from kb.index import client
from kb.index.collection import Limits
from tests.helpers import execute
from tests.kb.index.library import DIMENSIONS, Library


@pytest.fixture
def one_point_a_request(monkeypatch):
    monkeypatch.setattr("kb.index.server.Limits", partial(Limits, batch=1))


@contextmanager
def stalled(qdrant, route, work, after=False):
    """Another process is at `work`, and its first request of that route is late until the block ends."""
    with ThreadPoolExecutor(1) as pool, qdrant.faults.hold(route, after) as hold:
        done = pool.submit(work)
        hold.wait_until_reached()
        yield done


def passages_sent(qdrant):
    return sum(bool(point["vector"]) for call in qdrant.calls("upsert") for point in call.body["points"])


def test_a_model_has_one_collection_as_designed_and_it_holds_no_text(library, qdrant, connect):
    index = connect()
    for name in ("default", "other"):
        library.add("salaries.md", "confidential", kb=name)
        assert library.found(index, "confidential", kb=name) == ["confidential"]
    [(name, made)] = qdrant.collections.items()
    assert (made.vectors["dense"].distance, made.vectors["dense"].size) == ("Cosine", DIMENSIONS)
    assert (made.hnsw_config.m, made.hnsw_config.ef_construct) == (16, 100)
    assert qdrant.payload_indexes[name]["kb"].is_tenant
    assert not [call for call in qdrant.requests if b"confidential" in call.raw or b"salaries" in call.raw]
    assert index.check() == f"version {qdrant.version}; 1 collection named {name[:22]}*"


def test_a_new_process_goes_on_from_the_position_in_qdrant(library, qdrant, connect):
    library.add("a.md", "apple", "pear")
    connect().catch_up(library.kb())
    library.add("b.md", "plum")
    qdrant.requests.clear()
    assert library.everything(connect()) == ["apple", "pear", "plum"]
    assert (passages_sent(qdrant), qdrant.calls("facet")) == (1, [])
    qdrant.requests.clear()
    library.everything(connect())
    assert [call.route for call in qdrant.requests] == ["retrieve", "count", "query"]


@pytest.mark.parametrize("route", ["create", "index", "upsert"])
def test_a_first_fill_that_is_cut_short_is_finished_by_another(
    library, qdrant, connect, one_point_a_request, route
):
    library.add("a.md", "apple", "pear")
    qdrant.faults.drop(route, after=True)
    with pytest.raises(UnavailableError):
        connect().catch_up(library.kb())
    assert library.everything(connect()) == ["apple", "pear"]


def test_two_processes_may_create_the_collection_at_once(library, qdrant, connect):
    library.add("a.md", "apple")
    with stalled(qdrant, "create", lambda: library.everything(connect())) as slow:
        assert library.everything(connect()) == ["apple"]
    assert slow.result() == ["apple"]


@pytest.mark.parametrize(("route", "is_killed"), [("upsert", False), ("upsert", True), ("delete", False)])
def test_a_slow_process_neither_hides_a_newer_version_nor_revives_an_older(
    library, qdrant, connect, route, is_killed
):
    fast = connect()
    library.add("a.md", "first")
    fast.catch_up(library.kb())
    library.add("a.md", "second")
    with stalled(qdrant, route, lambda: connect().catch_up(library.kb())) as slow:
        library.add("a.md", "third")
        assert library.everything(fast) == ["third"]
        if is_killed:
            qdrant.faults.drop("*")
    assert bool(slow.exception()) == is_killed
    assert library.everything(fast) == ["third"]


def test_a_comparison_with_sql_spares_a_document_that_arrives_meanwhile(library, qdrant, connect):
    library.add("a.md", "apple")
    connect().catch_up(library.kb())
    library.add("b.md", "pear", kb="other")
    with stalled(qdrant, "facet", connect().drop_deleted) as upkeep:
        library.add("c.md", "plum")
        library.add("d.md", "fig", kb="new")
        for name in ("default", "new"):
            connect().catch_up(library.kb(name))
    upkeep.result()
    assert qdrant.calls("delete") == []


def test_data_lost_under_a_process_that_is_catching_up_comes_back(
    library, qdrant, connect, one_point_a_request
):
    library.add("a.md", "apple", "pear")
    library.add("a.md", "plum", kb="other")
    with stalled(qdrant, "upsert", lambda: connect().catch_up(library.kb()), after=True) as slow:
        qdrant.lose_data()
        connect().catch_up(library.kb("other"))
    slow.result()
    assert library.everything(connect()) == ["apple", "pear"]


def test_three_processes_agree_with_sql_after_random_failures(library, qdrant, connect):
    def try_to_catch_up(index):
        with suppress(UnavailableError):
            index.catch_up(library.kb())

    indexes = [connect() for _ in range(3)]
    qdrant.faults.randomly(seed=6, rate=0.15)
    with ThreadPoolExecutor(3) as pool:
        attempts = []
        for step in range(12):
            library.add(f"{step % 3}.md", f"step {step}")
            attempts += [pool.submit(try_to_catch_up, index) for index in indexes]
            attempts[-1].result()
            if step == 6:
                qdrant.lose_data()
    assert qdrant.faults.injected
    assert not any(attempt.exception() for attempt in attempts)
    qdrant.faults.clear()
    assert library.everything(indexes[0]) == ["step 10", "step 11", "step 9"]


def test_upkeep_drops_only_this_databases_deleted_knowledge_bases_and_retired_models(
    library, qdrant, connect, make_app, tmp_path
):
    names = ("default", "deleted", "moved")
    for name in names:
        library.add("a.md", "apple", kb=name)
    library.move("retired-model", kb="moved")
    # The same ids, as after an export and import.
    shutil.copytree(library.app.settings.home, tmp_path / "imported")
    neighbour = Library(make_app(FOOTNOTE_HOME=str(tmp_path / "imported")))
    execute(neighbour.app, update(tables.installation).values(id=uuid4()))
    for each in (library, neighbour):
        for name in names:
            connect(each.database).catch_up(each.kb(name))
    kb_ids = [str(library.kb(name).id) for name in names]

    library.delete_kb("deleted")
    library.move("new-model", kb="moved")
    connect().drop_deleted()
    stored = [payload["kb"] for payload in qdrant.payloads()]
    assert [stored.count(kb_id) for kb_id in kb_ids] == [4, 2, 2]  # a passage and a bookmark for each copy
    assert len(qdrant.collections) == 3


@pytest.mark.parametrize(
    ("fault", "sentence"),
    [
        (lambda faults: faults.drop("list"), r"did not answer \(.+\); check QDRANT_URL"),
        (lambda faults: faults.fail("list", status=503), r"\(503: Service internal error.*QDRANT_URL"),
        (lambda faults: faults.fail("list", status=200), "QDRANT_URL is not Qdrant"),
        (lambda faults: faults.rate_limit("list", retry_after=1), "QDRANT_URL is limiting requests"),
        (lambda faults: faults.hold("list"), r"timed out\); check QDRANT_URL"),
    ],
)
def test_a_failure_is_a_sentence_that_names_the_variable(qdrant, connect, monkeypatch, fault, sentence):
    monkeypatch.setattr("kb.index.client.READ_SECONDS", 1)
    fault(qdrant.faults)
    with pytest.raises(UnavailableError, match=sentence):
        connect().check()


@pytest.mark.parametrize(
    ("key", "sentence"), [("", "set QDRANT_API_KEY"), ("secret", "refused QDRANT_API_KEY")]
)
def test_a_missing_or_wrong_key_is_named_but_not_shown(connect, key, sentence):
    with pytest.raises(UnavailableError, match=sentence) as raised:
        connect(QDRANT_API_KEY=key).check()
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("QDRANT_API_KEY", "secret\n“pasted”"),
        ("QDRANT_URL", "http://127.0.0.1:secret"),
        ("QDRANT_URL", "http://"),
    ],
)
def test_a_malformed_setting_is_refused_before_anything_is_sent(qdrant, variable, value):
    with pytest.raises(FootnoteError, match=variable) as raised:
        client.connect(read_settings(qdrant.env | {variable: value}).qdrant)
    assert "secret" not in str(raised.value)


def test_json_from_some_other_service_is_a_sentence_too(qdrant, connect, monkeypatch):
    monkeypatch.setattr(qdrant, "_list", lambda name, request: None)
    with pytest.raises(UnavailableError, match="QDRANT_URL is not Qdrant"):
        connect().check()


@pytest.mark.parametrize("ending", ["/", "/dashboard#/collections"])
def test_the_address_works_as_pasted(qdrant, connect, ending):
    assert "0 collections" in connect(QDRANT_URL=qdrant.url + ending).check()


@pytest.mark.parametrize(
    "limits",
    [
        {"max_query_limit": 2},
        {"search_allow_exact": False},
        {"max_query_limit": 2, "search_allow_exact": False, "upsert_max_batchsize": 1, "max_timeout": 10},
    ],
)
def test_it_keeps_within_strict_mode_even_if_that_is_set_later(library, qdrant, connect, limits):
    fruit = ["apple", "fig", "pear", "plum"]
    library.add("old.md", "cherry")
    (index := connect()).catch_up(library.kb())
    qdrant.strict_mode = qdrant.strict_mode.model_copy(update=limits)
    library.remove("old.md")
    for name in fruit:
        library.add(f"{name}.md", name, f"{name} tree")
        library.add("a.md", name, kb=name)
        index.catch_up(library.kb(name))
    for each in (index, connect()):
        assert [library.found(each, name)[0] for name in fruit] == fruit
        assert library.found(each, "cherry") == []

    library.delete_kb("fig")
    qdrant.requests.clear()
    connect().drop_deleted()
    assert (len(qdrant.payloads()), passages_sent(qdrant)) == (9 + 3 * 2, 0)  # with the bookmarks
    qdrant.requests.clear()
    library.found(index, "pear")
    assert {call.route for call in qdrant.requests} <= {"retrieve", "count", "query"}


@pytest.mark.parametrize(("version", "is_old"), [("1.9.7", True), ("1.18.2", True), ("1.19.0", False)])
def test_a_server_too_old_for_an_idf_of_each_knowledge_base_is_named(
    library, qdrant, connect, caplog, version, is_old
):
    qdrant.version = version
    library.add("a.md", "apple", "pear", "pear")
    library.add("a.md", *["apple"] * 20, kb="other")
    (index := connect()).catch_up(library.kb("other"))
    index.drop_deleted()
    assert library.found(index, "apple pear")[0] == ("pear" if is_old else "apple")
    assert caplog.text.count("to 1.19 or later") == is_old
    with (
        pytest.raises(FootnoteError, match=f"Qdrant {version} .* 1.19 or later") if is_old else nullcontext()
    ):
        index.check()
