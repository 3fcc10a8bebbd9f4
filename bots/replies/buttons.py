"""Buttons. Each carries all that its press needs, so it works after any restart."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import TypeVar
from uuid import UUID

from bots.replies.paragraphs import Paragraph, note
from core.schemas import QueryResponse

T = TypeVar("T")

ROW_LENGTH = 5  # Discord's
NEXT = "Next"


@dataclass(frozen=True, slots=True)
class Button:
    label: str
    action: str  # at most 100 characters; it comes back to `press`, and is trusted no more than typed text
    confirms: bool = False
    row: int = 0


@dataclass(frozen=True, slots=True)
class Pager:
    """One page of a list, and the buttons that turn it."""

    number: int
    count: int
    size: int

    @classmethod
    def at(cls, wanted: int, total: int, size: int = ROW_LENGTH) -> "Pager":
        count = max(1, ceil(total / size))
        return cls(min(max(wanted, 1), count), count, size)

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    def of(self, entries: Sequence[T]) -> Sequence[T]:
        return entries[self.start : self.start + self.size]

    def footer(self) -> list[Paragraph]:
        return [note(f"Page {self.number} of {self.count}")] if self.count > 1 else []

    def buttons(self, action: str, row: int = 0) -> list[Button]:
        turns = {"Previous": self.number - 1, NEXT: self.number + 1}
        return [
            Button(label, f"{action}:{to}", row=row) for label, to in turns.items() if 1 <= to <= self.count
        ]


def under_answer(response: QueryResponse, *, is_private: bool = False) -> list[Button]:
    if not (stored := response.interaction_id) or response.error:
        return []
    buttons = [Button("Helpful", f"helpful:{stored}"), Button("Not helpful", f"unhelpful:{stored}")]
    if response.citations or response.suggestions:
        buttons.append(Button("Show sources", f"sources:{stored}"))
    if response.citations:
        return buttons
    return [*buttons, ask_a_human(stored), *([tell_the_admins(stored)] if is_private else [])]


def tell_the_admins(interaction_id: UUID) -> Button:
    return Button("Show it to the admins", f"release:{interaction_id}")


def ask_a_human(interaction_id: UUID) -> Button:
    return Button("Ask a human", f"human:{interaction_id}")
