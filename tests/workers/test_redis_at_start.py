import pytest

from core.store.jobs import THIS_PROCESS
from tests.servers import Redis, TlsRedis, free_port
from tests.standins.waiting import wait_until
from workers import broker

UNVERIFIED = {"FOOTNOTE_REDIS_VERIFY": "false"}


@pytest.fixture(scope="module")
def tls():
    with TlsRedis() as server:
        yield server


@pytest.fixture
def refusal(footnote, monkeypatch, tmp_path):
    monkeypatch.setattr(broker, "START_SECONDS", 0)

    def start(command, url, **variables):
        result = footnote(command, REDIS_URL=url, DATABASE_URL=f"sqlite:///{tmp_path}/x.db", **variables)
        assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
        assert "sesame" not in result.stderr
        return result.stderr

    return start


@pytest.mark.parametrize("command", ["serve", "slack", "discord", "web", "worker"])
def test_every_process_refuses_a_self_signed_certificate_and_names_the_remedy(refusal, tls, command):
    said = refusal(command, tls.url)
    assert "not trusted (self-signed certificate)" in said
    assert "FOOTNOTE_REDIS_VERIFY=false" in said


def test_each_other_mistake_has_its_own_fix(refusal, tls, redis_server):
    for url, fix in [
        (tls.url.replace("open-", "shut-"), "refused the password"),
        (tls.url.replace(f":{tls.password}@", ""), "or needs one"),
        (tls.url.replace("rediss", "redis"), "rediss:// if the server uses TLS"),
        (redis_server.url.replace("redis", "rediss"), "redis:// if not"),
        (f"redis://127.0.0.1:{free_port()}", "Connection refused"),
        (f"{redis_server.url}99", "database number"),
        (f"{redis_server.url}?colour=red", "colour"),
    ]:
        assert fix in refusal("worker", url, **UNVERIFIED)


def test_both_remedies_carry_a_job(make_app, tls):
    trusting = make_app(REDIS_URL=f"{tls.url}?ssl_ca_certs={tls.certificate}")
    unverified = make_app(REDIS_URL=tls.url, **UNVERIFIED)
    consumer = unverified.broker.consume("answer", timeout=100)
    assert trusting.queue.send("question", "a job")
    assert wait_until(lambda: next(consumer), 30, "the job").args[1] == "a job"
    # The bell has a connection of its own, which would be left open if it were still being made.
    wait_until(lambda: not unverified.broker.has_lost(THIS_PROCESS), 30, "the bell")


def test_a_server_that_is_still_starting_is_waited_for(monkeypatch):
    with Redis() as server, broker.connect(server.url) as client:
        server.stop()
        monkeypatch.setattr(broker, "sleep", lambda _seconds: server.start())
        broker.check_redis(client, broker.START_SECONDS)
        assert client.ping()
