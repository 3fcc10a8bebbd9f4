"""Helpers' replies that wait for an admin."""

from bots.commands.context import (
    Caller,
    CommandServices,
    Screen,
    current_kb,
    id_from,
    kb_to_change,
    log_change,
    said,
)
from bots.commands.forms import Form, Ticket, mark_of
from bots.replies.buttons import ROW_LENGTH, Button
from bots.replies.paragraphs import bold, line, note
from core.errors import FootnoteError
from core.human_answers import HumanAnswer
from core.language.text import counted, one_line, shorten
from core.store import helpers, offers

SHOWN_CHARS = 150


def is_helper(services: CommandServices, caller: Caller) -> bool:
    kb, place = current_kb(services, caller), caller.place
    with services.database.read() as connection:
        appointed = [who for layer in kb.layers for who in helpers.of(connection, layer.id, place.workspace)]
    return caller.is_among(appointed)


def offer(services: CommandServices, caller: Caller, human_answer: HumanAnswer) -> Screen:
    kb = current_kb(services, caller)
    with services.database.write() as connection:
        offers.add(connection, kb.id, caller.place, human_answer)
    return said("Offered, thank you. I'll answer with it once an admin accepts it in /kb answers.")


def waiting(services: CommandServices, caller: Caller) -> list[HumanAnswer]:
    kb = current_kb(services, caller)
    with services.database.read() as connection:
        return offers.list_in(connection, kb, caller.place.workspace, caller.place.channel_id)


def list_offers(services: CommandServices, caller: Caller, _argument: str = "") -> Screen:
    kb_to_change(services, caller)
    if not (found := waiting(services, caller)):
        return said("No helper's reply is waiting.")
    shown, buttons = [line(f"Helpers have offered {counted(len(found), 'answer')}, the oldest first:")], []
    for number, human_answer in enumerate(found[:ROW_LENGTH], 1):
        shown.append(line(f"[{number}] ", bold(shorten(human_answer.question, SHOWN_CHARS))))
        shown.append(
            note(
                f"{shorten(one_line(human_answer.answer), SHOWN_CHARS)} · {human_answer.author}",
                attached=True,
            )
        )
        buttons += [
            Button(f"Review {number}", f"accept:{human_answer.id}"),
            Button(f"Decline {number}", f"decline:{human_answer.id}", row=1),
        ]
    return Screen(shown, buttons)


def offered(services: CommandServices, caller: Caller, offer_id: object) -> HumanAnswer:
    if human_answer := next(
        (human_answer for human_answer in waiting(services, caller) if human_answer.id == offer_id), None
    ):
        return human_answer
    raise FootnoteError("That offer has been accepted or declined already.")


def review(services: CommandServices, caller: Caller, offer_id: str) -> Form:
    kb, human_answer = kb_to_change(services, caller), offered(services, caller, id_from(offer_id))
    return Form(Ticket(mark_of(kb.id), "offer", human_answer.id), human_answer.question, human_answer.answer)


def decline(services: CommandServices, caller: Caller, offer_id: str) -> Screen:
    kb, human_answer = kb_to_change(services, caller), offered(services, caller, id_from(offer_id))
    with services.database.write() as connection:
        offers.remove(connection, human_answer.id)
        log_change(connection, caller, f"declined an answer by {human_answer.author} in {kb.name}")
    return list_offers(services, caller)
