"""Dramatiq's broker with settings fit for chat, and the little else that lives in Redis."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, cast

from dramatiq import Broker
from dramatiq.brokers.stub import StubBroker

from core.errors import FootnoteError, UnavailableError

if TYPE_CHECKING:
    from redis import Redis

NAMESPACE = "footnote"
# A job is sent before its event is acknowledged, which Slack wants within 3 s.
REDIS_TIMEOUT_SECONDS = 1
# Dramatiq's defaults leave a dead worker's messages in Redis for about 13 minutes; these, for seconds.
HEARTBEAT_TIMEOUT_MS = 10_000
MAINTENANCE_CHANCE_PER_MILLION = 100_000


def connect(redis_url: str) -> Redis:
    from redis import Redis
    from redis.backoff import NoBackoff
    from redis.retry import Retry

    try:
        return Redis.from_url(
            redis_url,
            socket_timeout=REDIS_TIMEOUT_SECONDS,
            socket_connect_timeout=REDIS_TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 1),  # once, for a connection that was closed while idle
        )
    except ValueError:
        raise FootnoteError("REDIS_URL must look like redis://:password@host:6379/0.") from None


def make_broker(redis: Redis | None) -> Broker:
    """No middleware: retries, age and time limits belong to the job's row, which outlives any message."""
    if redis is None:
        return StubBroker(middleware=[])

    from workers.waking import WakingBroker

    return WakingBroker(
        client=redis,
        middleware=[],
        namespace=NAMESPACE,
        heartbeat_timeout=HEARTBEAT_TIMEOUT_MS,
        maintenance_chance=MAINTENANCE_CHANCE_PER_MILLION,
    )


def check_redis(redis: Redis) -> None:
    from redis import RedisError

    try:
        redis.ping()
    except RedisError as error:
        raise UnavailableError(f"Redis did not answer ({error}); check REDIS_URL and the server.") from error


def take_turn(redis: Redis, name: str, seconds: int) -> bool:
    """True for one caller in that time."""
    from redis import RedisError

    with suppress(RedisError):
        return bool(redis.set(f"{NAMESPACE}-turn:{name}", 1, nx=True, ex=seconds))
    return False


class RedisTally:
    """All workers count in one hash, so that the web process can report for them."""

    _KEY = f"{NAMESPACE}-tally"

    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def add(self, amounts: Mapping[str, float]) -> None:
        from redis import RedisError

        with suppress(RedisError), self._redis.pipeline(transaction=False) as pipeline:
            for name, amount in amounts.items():
                pipeline.hincrbyfloat(self._KEY, name, amount)
            pipeline.execute()

    def totals(self) -> dict[str, float]:
        from redis import RedisError

        with suppress(RedisError):
            stored = cast(dict[bytes, bytes], self._redis.hgetall(self._KEY))
            return {name.decode(): float(amount) for name, amount in stored.items()}
        return {}
