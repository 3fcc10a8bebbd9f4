"""What is worked out from a knowledge base's documents, kept until they change."""

from collections import OrderedDict
from collections.abc import Callable
from threading import Lock
from typing import Generic, TypeVar
from uuid import UUID

T = TypeVar("T")

KNOWLEDGE_BASES = 32


class Remembered(Generic[T]):
    """One value for each knowledge base. A cache keyed by the revision would fill up with old ones."""

    def __init__(self) -> None:
        self._held: OrderedDict[UUID, tuple[object, T]] = OrderedDict()  # the most recently used last
        self._lock = Lock()

    def get(self, kb_id: UUID, version: object, load: Callable[[], T]) -> T:
        held = self._held.get(kb_id)
        if held is None or held[0] != version:
            held = version, load()
        with self._lock:
            self._held[kb_id] = held
            self._held.move_to_end(kb_id)
            if len(self._held) > KNOWLEDGE_BASES:
                self._held.popitem(last=False)
        return held[1]
