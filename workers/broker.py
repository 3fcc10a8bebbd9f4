"""Dramatiq's broker with settings fit for chat, and the little else that lives in Redis."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from ssl import SSLCertVerificationError
from time import monotonic, sleep
from typing import TYPE_CHECKING, cast

from dramatiq import Broker
from dramatiq.brokers.stub import StubBroker

from core.errors import FootnoteError, UnavailableError

if TYPE_CHECKING:
    from redis import Redis, RedisError

NAMESPACE = "footnote"
# A job is sent before its event is acknowledged, which Slack wants within 3 s.
REDIS_TIMEOUT_SECONDS = 1
# Redis may be starting beside this process, or failing over.
START_SECONDS = 10
RETRY_SECONDS = 0.5
# Dramatiq's defaults leave a dead worker's messages in Redis for about 13 minutes; these, for seconds.
HEARTBEAT_TIMEOUT_MS = 10_000
MAINTENANCE_CHANCE_PER_MILLION = 100_000


def connect(redis_url: str, *, verify: bool = True) -> Redis:
    from redis import Redis
    from redis.backoff import NoBackoff
    from redis.retry import Retry

    tls = {"ssl_cert_reqs": "none"} if redis_url.startswith("rediss:") and not verify else {}
    try:
        return Redis.from_url(
            redis_url,
            socket_timeout=REDIS_TIMEOUT_SECONDS,
            socket_connect_timeout=REDIS_TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 1),  # once, for a connection that was closed while idle
            **tls,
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


def check_redis(redis: Redis, patience: float = 0) -> None:
    """Raise the cause and the fix. A server that is only out of reach is waited for, this many seconds."""
    from redis import RedisError

    deadline = monotonic() + patience
    while True:
        try:
            redis.ping()
            return
        except TypeError as error:  # The client passes on whatever follows the address's "?".
            raise FootnoteError(f"REDIS_URL has an option that is not known ({error}); remove it.") from error
        except RedisError as error:
            problem = _explained(error)
            if not isinstance(problem, UnavailableError) or monotonic() >= deadline:
                raise problem from error
        sleep(RETRY_SECONDS)


def _explained(error: RedisError) -> FootnoteError:
    from redis import AuthenticationError, ResponseError

    cause = str(error).rstrip(". ") or type(error).__name__
    if isinstance(error, AuthenticationError):
        return FootnoteError(
            "Redis refused the password, or needs one; set REDIS_URL like redis://:password@host:6379/0,"
            " with characters such as @, / and # in the password percent-encoded."
        )
    if isinstance(refusal := error.__context__, SSLCertVerificationError):
        return FootnoteError(
            f"Redis's TLS certificate is not trusted ({refusal.verify_message.rstrip('.')}); add"
            " ?ssl_ca_certs=/path/to/ca.pem to REDIS_URL or, where the certificate is self-signed as on"
            " Heroku, set FOOTNOTE_REDIS_VERIFY=false."
        )
    if isinstance(error, ResponseError):
        return FootnoteError(
            f"Redis refused the request ({cause}); check REDIS_URL's user and database number."
        )
    return UnavailableError(
        f"Redis can't be reached ({cause}); check that it is running, and REDIS_URL's host and port,"
        " and that it begins with rediss:// if the server uses TLS and redis:// if not."
    )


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
