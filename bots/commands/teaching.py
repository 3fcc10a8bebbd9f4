"""/kb teach and "Save as answer": opening the dialog, and taking what was written in it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from bots.commands import offers
from bots.commands.context import Caller, CommandServices, Screen, current_kb, is_admin, kb_to_change
from bots.commands.destinations import kb_for_additions, made
from bots.commands.forms import Form, Ticket, mark_of
from core.errors import FootnoteError
from core.human_answers import ANSWER_CHARS, HumanAnswer, checked_answer, credit_as_typed
from core.jobs import Teach
from core.language.text import one_line, shorten
from core.store import exchanges, gap_reports, taught
from core.store.exchanges import Exchange
from core.store.offers import is_private
from core.store.privacy import Viewer
from kb.feedback.objections import check_teachable


@dataclass(frozen=True, slots=True)
class Picked:
    """A message that is to be saved. The functions ask the platform, so only once the caller is let in."""

    id: str
    at: datetime
    is_ours: bool
    is_callers: bool
    thread_id: str | None
    text: Callable[[], str]  # as Markdown
    author: Callable[[], str]
    first_in_thread: Callable[[], str]  # empty unless it is another message, and a person's


def open_new(services: CommandServices, caller: Caller, question: str = "") -> Form:
    kb_for_additions(services, caller)
    ticket = Ticket(mark_of(current_kb(services, caller).id))
    return Form(ticket, shorten(one_line(question), services.settings.limits.question_chars))


def open_for_message(services: CommandServices, caller: Caller, picked: Picked) -> Form:
    is_offer = picked.is_callers and _only_helps(services, caller)
    if not is_offer:
        kb_for_additions(services, caller)
    kb, place = current_kb(services, caller), caller.place
    if picked.is_ours:
        raise FootnoteError("That message is my own; pick a person's reply.")
    if not (text := picked.text().strip()):
        raise FootnoteError("That message has no text to save.")
    where = (kb.id, place.workspace, place.channel_id)
    with services.database.read() as connection:
        asked = exchanges.in_thread(connection, *where, picked.thread_id) if picked.thread_id else []
        wanting = [exchange for exchange in asked if exchange.fell_short]
        # In a group message, people reply without a thread.
        if picked.thread_id or caller.place.direct:
            wanting += exchanges.passed_on_to(connection, *where, picked.thread_id)
    exchange = _replied_to(wanting, picked.at)
    question = (
        exchange.question if exchange else picked.first_in_thread() or (asked[0].question if asked else "")
    )
    return Form(
        Ticket(mark_of(kb.id), "ask", exchange.id if exchange else None, picked.id, picked.author()),
        shorten(one_line(question), services.settings.limits.question_chars),
        shorten(text, ANSWER_CHARS),
        was_cut=len(text) > ANSWER_CHARS,
        is_offer=is_offer,
    )


def submit(
    services: CommandServices, caller: Caller, form: Form, link_to: Callable[[str], str | None]
) -> Teach | Screen:
    """Rights and the channel's knowledge base may have changed while the dialog was open."""
    ticket = form.ticket
    is_offer = ticket.purpose == "ask" and _only_helps(services, caller)
    accepted = offers.offered(services, caller, ticket.subject) if ticket.purpose == "offer" else None
    with services.database.read() as connection:
        is_private_offer = accepted and is_private(connection, accepted.id)
    # An answer to edit is in a knowledge base already, and so is a gap that others have asked too.
    is_addition = (
        ticket.purpose in ("new", "ask") or is_private_offer or _is_private_gap(services, caller, ticket)
    )
    destination = (
        None
        if is_offer
        else kb_for_additions(services, caller)
        if is_addition
        else kb_to_change(services, caller)
    )
    kb = current_kb(services, caller)
    if mark_of(kb.id) != ticket.kb:
        raise FootnoteError("This channel now uses another knowledge base, so nothing was saved.")
    details: dict[str, object] = {
        **_subject(services, caller, kb.id, ticket),
        **credit_as_typed(**form.credit),
    }
    if accepted:
        details |= accepted.model_dump(include={"id", "author", "url", "interaction_id"})
    elif ticket.purpose != "edit":
        details["author"] = (not is_offer and ticket.author) or caller.display_name()
        details["url"] = link_to(ticket.message_id) if ticket.message_id else None
    typed = HumanAnswer.model_validate({"question": form.question, "answer": form.answer} | details)
    human_answer = checked_answer(typed, services.settings.limits)
    with services.database.read() as connection:
        check_teachable(connection, kb.id, human_answer)
    if is_offer:
        return offers.offer(services, caller, human_answer)
    return Teach(
        kb_id=made(services, caller, destination).id,
        human_answer=human_answer,
        is_edit=ticket.purpose == "edit",
    )


def _is_private_gap(services: CommandServices, caller: Caller, ticket: Ticket) -> bool:
    """Its question can be read only in this channel, or is gone, so its answer stays here too."""
    if not (ticket.purpose == "gap" and ticket.subject and caller.place.private_channel):
        return False
    kb = kb_to_change(services, caller)
    with services.database.read() as connection:
        return not gap_reports.get(connection, kb.id, ticket.subject, Viewer(caller.place.workspace))


def _only_helps(services: CommandServices, caller: Caller) -> bool:
    return not is_admin(services, caller) and offers.is_helper(services, caller)


def _replied_to(wanting: list[Exchange], at: datetime) -> Exchange | None:
    """The last to have been raised before the reply."""

    def raised(exchange: Exchange) -> tuple[bool, datetime]:
        when = exchange.handed_off_at or exchange.asked_at
        return exchange.asked_at <= at, when if when <= at else exchange.asked_at

    return max(wanting, key=raised, default=None)


def _subject(services: CommandServices, caller: Caller, kb_id: UUID, ticket: Ticket) -> dict[str, UUID]:
    """A gap or a question that has gone, or is not this workspace's, is left out. The answer still counts."""
    subject = ticket.subject
    with services.database.read() as connection:
        if ticket.purpose == "edit":
            if not (subject and taught.get(connection, kb_id, subject)):
                raise FootnoteError("That answer has been removed meanwhile; /kb teach makes a new one.")
            return {"id": subject}
        if subject is None or ticket.purpose == "offer":
            return {}
        if ticket.purpose == "gap":
            return {"gap_id": subject} if gap_reports.get(connection, kb_id, subject, caller.viewer) else {}
        asked = exchanges.get(connection, subject)
    is_ours = asked and (asked.kb_id, asked.workspace) == (kb_id, caller.place.workspace)
    return {"interaction_id": subject} if is_ours else {}
