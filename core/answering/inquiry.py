"""A question as it reaches the answer path."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from core.passages import GlossaryMatches
from core.schemas import ServiceStatus
from core.store.conversations import Turn
from core.store.knowledge_bases import StoredKb


@dataclass(slots=True)
class Meter:
    """What one question cost at the chat server, and how that server did. A refusal costs tokens too."""

    prompt_tokens: int = 0
    completion_tokens: int = 0
    status: ServiceStatus | None = None  # None: it was not called


@dataclass(frozen=True, slots=True)
class Inquiry:
    kb: StoredKb
    question: str
    selected_text: str | None = None
    history: Sequence[Turn] = ()
    glossary: GlossaryMatches = field(default_factory=GlossaryMatches)
    quote_only: bool = False  # the chat model may not be called
    by_search: bool = False  # it has been tried against the timetable already
    meter: Meter = field(default_factory=Meter)
