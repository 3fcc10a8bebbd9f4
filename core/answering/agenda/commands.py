"""What follows /due, as a question."""

from core import clock
from core.answering.agenda.request import request_in
from core.errors import GuidanceError
from core.language.text import shorten

# For "friday", "CS101 next week" and "2 weeks".
_WORDINGS = ("What's due {}?", "What's due for {}?", "What's due in the next {}?")
_EVERYTHING = ("all", "everything")


def is_about_days(question: str) -> bool:
    return request_in(question, clock.now().date()) is not None


def names_days(question: str) -> bool:
    """And nothing else that might have been mistyped."""
    request = request_in(question, clock.now().date())
    return bool(request and not (request.scope or request.subject))


def due_question(typed: str) -> str:
    """Words that name no days may name a thing, as "hw3" does."""
    when = "this term" if typed.casefold() in _EVERYTHING else typed
    for number, wording in enumerate(_WORDINGS):
        question = wording.format(when).replace(" ?", "?")
        if (request := request_in(question, clock.now().date())) and (request.span or not number):
            return question
    of_a_kind = f"What {typed} is due?"
    return of_a_kind if is_about_days(of_a_kind) else f"When is {typed} due?"


def no_such_days(typed: str) -> GuidanceError:
    return GuidanceError(
        f"I found no days or deadline for “{shorten(typed, 60)}”; try /due next week or /due friday."
    )
