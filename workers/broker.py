"""Dramatiq's broker, with settings fit for chat."""

from dramatiq import Broker
from dramatiq.brokers.stub import StubBroker

from core.errors import FootnoteError, UnavailableError

NAMESPACE = "footnote"
REDIS_TIMEOUT_SECONDS = 2
# Dramatiq's defaults leave a dead worker's messages in Redis for about 13 minutes; these, for seconds.
HEARTBEAT_TIMEOUT_MS = 10_000
MAINTENANCE_CHANCE_PER_MILLION = 10_000


def make_broker(redis_url: str | None) -> Broker:
    """No middleware: retries, age and time limits belong to the job's row, which outlives any message."""
    if not redis_url:
        return StubBroker(middleware=[])

    import redis
    from dramatiq.brokers.redis import RedisBroker

    try:
        client = redis.Redis.from_url(
            redis_url, socket_timeout=REDIS_TIMEOUT_SECONDS, socket_connect_timeout=REDIS_TIMEOUT_SECONDS
        )
    except ValueError:
        raise FootnoteError("REDIS_URL must look like redis://:password@host:6379/0.") from None
    return RedisBroker(  # type: ignore[no-untyped-call]
        client=client,
        middleware=[],
        namespace=NAMESPACE,
        heartbeat_timeout=HEARTBEAT_TIMEOUT_MS,
        maintenance_chance=MAINTENANCE_CHANCE_PER_MILLION,
    )


def check_redis(broker: Broker) -> None:
    from dramatiq.brokers.redis import RedisBroker
    from redis import RedisError

    assert isinstance(broker, RedisBroker)
    try:
        broker.client.ping()
    except RedisError as error:
        raise UnavailableError(f"Redis did not answer ({error}); check REDIS_URL and the server.") from error
