"""Helpers' replies that wait for an admin."""

from bots.commands.context import Caller, Desk, Screen, current_kb, id_from, kb_to_change, log_change, said
from bots.commands.forms import Form, Ticket, mark_of
from bots.replies.buttons import ROW_LENGTH, Button
from bots.replies.paragraphs import bold, line, note
from core.errors import FootnoteError
from core.language.text import counted, one_line, shorten
from core.lessons import Lesson
from core.store import helpers, offers

SHOWN_CHARS = 150


def is_helper(desk: Desk, caller: Caller) -> bool:
    kb, place = current_kb(desk, caller), caller.place
    with desk.database.read() as connection:
        appointed = [who for layer in kb.layers for who in helpers.of(connection, layer.id, place.workspace)]
    return caller.is_among(appointed)


def offer(desk: Desk, caller: Caller, lesson: Lesson) -> Screen:
    kb = current_kb(desk, caller)
    with desk.database.write() as connection:
        offers.add(connection, kb.id, caller.place, lesson)
    return said("Offered, thank you. I'll answer with it once an admin accepts it in /kb answers.")


def waiting(desk: Desk, caller: Caller) -> list[Lesson]:
    kb = current_kb(desk, caller)
    with desk.database.read() as connection:
        return offers.list_in(connection, kb, caller.place.workspace, caller.place.channel_id)


def list_offers(desk: Desk, caller: Caller, _argument: str = "") -> Screen:
    kb_to_change(desk, caller)
    if not (found := waiting(desk, caller)):
        return said("No helper's reply is waiting.")
    shown, buttons = [line(f"Helpers have offered {counted(len(found), 'answer')}, the oldest first:")], []
    for number, lesson in enumerate(found[:ROW_LENGTH], 1):
        shown.append(line(f"[{number}] ", bold(shorten(lesson.question, SHOWN_CHARS))))
        shown.append(
            note(f"{shorten(one_line(lesson.answer), SHOWN_CHARS)} · {lesson.author}", attached=True)
        )
        buttons += [
            Button(f"Review {number}", f"accept:{lesson.id}"),
            Button(f"Decline {number}", f"decline:{lesson.id}", row=1),
        ]
    return Screen(shown, buttons)


def offered(desk: Desk, caller: Caller, offer_id: object) -> Lesson:
    if lesson := next((lesson for lesson in waiting(desk, caller) if lesson.id == offer_id), None):
        return lesson
    raise FootnoteError("That offer has been accepted or declined already.")


def review(desk: Desk, caller: Caller, offer_id: str) -> Form:
    kb, lesson = kb_to_change(desk, caller), offered(desk, caller, id_from(offer_id))
    return Form(Ticket(mark_of(kb.id), "offer", lesson.id), lesson.question, lesson.answer)


def decline(desk: Desk, caller: Caller, offer_id: str) -> Screen:
    kb, lesson = kb_to_change(desk, caller), offered(desk, caller, id_from(offer_id))
    with desk.database.write() as connection:
        offers.remove(connection, lesson.id)
        log_change(connection, caller, f"declined an answer by {lesson.author} in {kb.name}")
    return list_offers(desk, caller)
