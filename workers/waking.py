"""Dramatiq's Redis broker, with a bell. Without one, a question waits for a worker's next poll."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from threading import Event, Lock, Thread
from typing import Any

from dramatiq import Consumer, Message, MessageProxy
from dramatiq.brokers.redis import RedisBroker
from redis import RedisError

from core.store.jobs import THIS_PROCESS

LISTEN_SECONDS = 0.5


class WakingBroker(RedisBroker):
    """A ring that is missed costs only time: the polling goes on."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)  # type: ignore[no-untyped-call]
        # Channels are shared between a server's databases, but a needless ring does no harm.
        self._channel = f"{self.namespace}-bell"
        self._bells: dict[str, Event] = defaultdict(Event)
        self._closing = Event()
        self._listening = Lock()

    def enqueue(self, message: Message[Any], *, delay: int | None = None) -> Message[Any]:
        sent = super().enqueue(message, delay=delay)
        with suppress(RedisError):
            self.client.publish(self._channel, sent.queue_name)
        return sent

    def consume(self, queue_name: str, prefetch: int = 1, timeout: int = 5000) -> Consumer:
        if self._listening.acquire(blocking=False):
            Thread(target=self._listen, name="bell", daemon=True).start()
        # With no time-out of its own, Dramatiq's consumer leaves the waiting to ours.
        return _Woken(super().consume(queue_name, prefetch, 0), self._bells[queue_name], timeout / 1000)

    def has_lost(self, process: int) -> bool:
        """A worker that listens for the bell also listens on a channel of its own, where nothing is said."""
        with suppress(RedisError):
            [(_, listeners)] = self.client.pubsub_numsub(self._channel_of(process))
            return not listeners
        return False

    def close(self) -> None:
        self._closing.set()
        super().close()

    def _channel_of(self, process: int) -> str:
        return f"{self.namespace}-worker:{process}"

    def _listen(self) -> None:
        while not self._closing.is_set():
            # Closing the client under a waiting read may raise any of these.
            with suppress(RedisError, OSError, ValueError, AttributeError), self.client.pubsub() as rings:
                rings.subscribe(self._channel, self._channel_of(THIS_PROCESS))
                while not self._closing.is_set():
                    if ring := rings.get_message(ignore_subscribe_messages=True, timeout=LISTEN_SECONDS):
                        self._bells[ring["data"].decode()].set()
            self._closing.wait(LISTEN_SECONDS)


class _Woken(Consumer):
    def __init__(self, consumer: Consumer, bell: Event, poll_seconds: float) -> None:
        self._consumer = consumer
        self._bell = bell
        self._poll_seconds = poll_seconds

    def __next__(self) -> MessageProxy | None:
        self._bell.clear()
        message = next(self._consumer)
        if message is None:
            self._bell.wait(self._poll_seconds)
        return message

    def ack(self, message: MessageProxy) -> None:
        self._consumer.ack(message)

    def nack(self, message: MessageProxy) -> None:
        self._consumer.nack(message)

    def requeue(self, messages: Iterable[MessageProxy]) -> None:
        self._consumer.requeue(messages)

    def close(self) -> None:
        self._consumer.close()
