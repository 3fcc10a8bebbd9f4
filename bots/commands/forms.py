"""The dialog in which a question and its answer are written."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, cast, get_args
from uuid import UUID

from core.errors import FootnoteError
from core.human_answers import AUTHOR_CHARS, URL_CHARS

# What the answer is written for: nothing in particular, a gap, a stored question, an answer to edit,
# or a helper's offer.
Purpose = Literal["new", "gap", "ask", "edit", "offer"]
CREDIT_FIELDS = {"author": ("Author", AUTHOR_CHARS), "url": ("Link", URL_CHARS)}


@dataclass(frozen=True, slots=True)
class Ticket:
    """What travels with the dialog. Packed, it fits Discord's 100 characters. It is checked on return."""

    kb: str  # the start of the knowledge base's id, enough to notice that the channel has changed to another
    purpose: Purpose = "new"
    subject: UUID | None = None
    message_id: str = ""  # of the reply that is being saved
    author: str = ""

    def packed(self) -> str:
        subject = urlsafe_b64encode(self.subject.bytes).decode().rstrip("=") if self.subject else ""
        return ":".join([self.kb, self.purpose, subject, self.message_id, self.author])

    @classmethod
    def unpacked(cls, packed: str) -> "Ticket":
        try:
            kb, purpose, subject, message_id, author = packed.split(":", 4)
            subject_id = UUID(bytes=urlsafe_b64decode(f"{subject}==")) if subject else None
        except ValueError:
            purpose = ""
        if purpose not in get_args(Purpose):
            raise FootnoteError("That dialog no longer works; open it again.")
        return cls(kb, cast(Purpose, purpose), subject_id, message_id, author)


@dataclass(frozen=True, slots=True)
class Form:
    ticket: Ticket
    question: str = ""
    answer: str = ""
    was_cut: bool = False
    credit: Mapping[str, str] = field(default_factory=dict)  # of an edit: its author and its link
    is_offer: bool = False  # a helper's, which an admin has yet to accept
    corrects: int | None = None  # the number of the voted-down answer that it replaces

    @property
    def title(self) -> str:
        if self.ticket.purpose == "edit":
            return "Edit the answer"
        if self.is_offer or self.ticket.purpose == "offer":
            return "Offer as answer" if self.is_offer else "Accept the answer"
        return "Save as answer" if self.ticket.message_id else "Teach an answer"

    @property
    def hint(self) -> str:
        if self.corrects:
            return f"It replaces the voted-down answer {self.corrects}. Whoever asks will see both fields."
        cut = "Too long, so its end is cut. " * self.was_cut
        return f"{cut}Whoever asks will see both fields, so leave out anything private."


def mark_of(kb_id: UUID) -> str:
    return kb_id.hex[:6]
