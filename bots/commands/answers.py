"""/kb answers: the taught answers."""

from bots.commands import offers
from bots.commands.context import (
    CANCEL,
    Caller,
    CommandServices,
    Screen,
    current_kb,
    id_from,
    kb_to_change,
    may_change,
    number_from,
    said,
)
from bots.commands.forms import Form, Ticket, mark_of
from bots.replies.buttons import Button, Pager
from bots.replies.paragraphs import bold, line, note
from core.errors import FootnoteError
from core.language.text import counted, one_line, shorten
from core.schemas import TaughtAnswer
from core.store import taught
from kb import actions

SHOWN_CHARS = 110


def manage_answers(
    services: CommandServices, caller: Caller, action: str = "list", number: str = ""
) -> Screen | Form:
    if action == "list":
        return list_answers(services, caller, number or "1")
    if not number:
        raise FootnoteError(f"Give the answer's number, as in {caller.prefix} answers {action} 3.")
    return edit(services, caller, number) if action == "edit" else ask_to_remove(services, caller, number)


def list_answers(services: CommandServices, caller: Caller, page: str) -> Screen:
    kb = current_kb(services, caller)
    with services.database.read() as connection:
        answers = taught.list_in(connection, kb.id)
    is_admin = may_change(services, caller)
    offered = len(offers.waiting(services, caller)) if is_admin else 0
    review = [Button(f"Review {counted(offered, 'offer')} from helpers", "offers", row=3)] if offered else []
    if not answers:
        none = f" has no taught answers yet; an admin can add one with {caller.prefix} teach."
        return Screen([line(bold(kb.name), none)], review)
    pager = Pager.at(number_from(page), len(answers))
    shown = [line(bold(kb.name), f": {counted(len(answers), 'taught answer')}, the newest first")]
    for answer in pager.of(answers):
        by = f"{_brief(answer.answer)} · {answer.author}, {answer.updated_at:%Y-%m-%d}"
        shown += [line(f"[{answer.number}] ", bold(_brief(answer.question))), note(by, attached=True)]
    changeable = pager.of(answers) if is_admin else []
    buttons = [Button(f"Edit {answer.number}", f"edit:{answer.id}") for answer in changeable]
    buttons += [Button(f"Remove {answer.number}", f"drop:{answer.id}", row=1) for answer in changeable]
    return Screen(shown + pager.footer(), buttons + pager.buttons("answers", row=2) + review)


def edit(services: CommandServices, caller: Caller, which: str) -> Form:
    answer = _chosen(services, caller, which)
    credit = {"author": answer.author, "url": answer.url or ""}
    return Form(
        Ticket(mark_of(answer.kb_id), "edit", answer.id), answer.question, answer.answer, credit=credit
    )


def ask_to_remove(services: CommandServices, caller: Caller, which: str) -> Screen:
    answer = _chosen(services, caller, which)
    return Screen(
        [
            line("Remove the answer to this question? ", bold(_brief(answer.question))),
            note(f"{answer.source_document}. Any gap that it closed opens again.", attached=True),
        ],
        [Button("Remove", f"unteach:{answer.id}", confirms=True), CANCEL],
    )


def remove(services: CommandServices, caller: Caller, answer_id: str) -> Screen:
    kb = kb_to_change(services, caller)
    with services.database.write() as connection:
        if not (answer := actions.remove_answer(connection, caller.actor, kb, id_from(answer_id))):
            raise FootnoteError("That answer has been removed, or this channel no longer uses it.")
    return said("Removed ", bold(answer.source_document), ".")


def _chosen(services: CommandServices, caller: Caller, which: str) -> TaughtAnswer:
    """By its number, which is typed, or its id, which a button carries."""
    kb = kb_to_change(services, caller)
    with services.database.read() as connection:
        answers = taught.list_in(connection, kb.id)
    for answer in answers:
        if which.strip("[]()#") in (str(answer.number), str(answer.id)):
            return answer
    raise FootnoteError(f"{kb.name} has no such answer; {caller.prefix} answers lists them.")


def _brief(text: str) -> str:
    return shorten(one_line(text), SHOWN_CHARS)
