import psycopg
import pytest
import redis

from tests.servers import Postgres, Redis


def test_postgres_has_pgvector_and_keeps_its_data_over_a_restart():
    with Postgres() as postgres:
        url = postgres.create_database()
        with psycopg.connect(url) as connection:
            connection.execute("CREATE EXTENSION vector; CREATE TABLE notes AS SELECT 'แบต' AS text")
        postgres.stop()
        with pytest.raises(psycopg.OperationalError):
            psycopg.connect(url)
        postgres.start()
        with psycopg.connect(url) as connection:
            assert connection.execute("SELECT length(text) FROM notes").fetchone() == (3,)
        assert postgres.create_database() != url
    with pytest.raises(psycopg.OperationalError):
        psycopg.connect(url)


def test_redis_keeps_its_data_over_a_restart_until_flushed():
    with Redis() as server:
        with redis.Redis.from_url(server.url) as client:
            client.set("key", "value")
        server.stop()
        server.start()
        with redis.Redis.from_url(server.url) as client:
            assert client.get("key") == b"value"
            server.flush()
            assert client.get("key") is None


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip.Exception), ("true", pytest.fail.Exception)])
def test_a_missing_program_skips_except_in_ci(monkeypatch, tmp_path, ci, outcome):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CI", ci)
    # Both are caught, since a skip that got through would not fail this test.
    with (
        pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match="not on PATH") as raised,
        Redis(),
    ):
        pass
    assert raised.type is outcome
