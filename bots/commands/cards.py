"""/cards: one person's flashcards, a screen at a time."""

from datetime import timedelta
from typing import cast, get_args

from bots.commands.context import (
    STALE_BUTTON,
    Caller,
    CommandServices,
    Errand,
    Screen,
    current_kb,
    id_from,
    number_from,
    said,
)
from bots.replies.buttons import Button
from bots.replies.paragraphs import bold, line, note
from bots.replies.study import opening_button, quoted_source
from core import clock
from core.errors import FootnoteError, GuidanceError
from core.jobs import Job, SendFile
from core.language.text import counted
from core.schemas import EXCERPT_CHARS
from kb.flashcards import NO_CARDS, Deck, Grade

_HOW = f"{NO_CARDS} What you miss in a /quiz joins them, and /cards TOPIC adds some."


def next_card(services: CommandServices, caller: Caller, _argument: str = "") -> Screen:
    deck = _deck(services, caller)
    with services.database.read() as connection:
        card, due, count = deck.first(connection)
    if card is None:
        return said(_HOW)
    if card.due_at > clock.now():
        wait = _span(card.due_at - clock.now())
        return said(f"Nothing is due among your {counted(count, 'card')}. The next one is due in {wait}.")
    return Screen(
        [line(bold(card.question)), note(f"{due:,} due, of {counted(count, 'card')}")],
        [Button("Show the answer", f"flip:{card.id}")],
    )


def flip(services: CommandServices, caller: Caller, card_id: str) -> Screen:
    deck = _deck(services, caller)
    with services.database.read() as connection:
        card = deck.card(connection, id_from(card_id))
    if card is None:  # Its source has changed meanwhile.
        return next_card(services, caller)
    grades = [Button(grade.title(), f"grade:{card.id}:{card.reviews}:{grade}") for grade in get_args(Grade)]
    return Screen(
        [
            line(card.question),
            line(bold(card.answer)),
            *quoted_source("", card.citation, EXCERPT_CHARS),
            note("How well did you know it?"),
        ],
        [
            *grades,
            opening_button("Open the source", card.citation, 1),
            Button("Drop this card", f"discard:{card.id}", row=1),
        ],
    )


def grade(services: CommandServices, caller: Caller, argument: str) -> Screen:
    """The count of its reviews so far makes a second press of the same button do nothing."""
    card_id, _, rest = argument.partition(":")
    reviews, _, given = rest.partition(":")
    if given not in get_args(Grade):
        raise FootnoteError(STALE_BUTTON)
    deck = _deck(services, caller)
    with services.database.write() as connection:
        deck.review(connection, id_from(card_id), cast(Grade, given), number_from(reviews))
    return next_card(services, caller)


def discard(services: CommandServices, caller: Caller, card_id: str) -> Screen:
    deck = _deck(services, caller)
    with services.database.write() as connection:
        deck.drop(connection, id_from(card_id))
    return next_card(services, caller)


def export(services: CommandServices, caller: Caller) -> Errand:
    deck = _deck(services, caller)
    with services.database.read() as connection:
        if deck.first(connection)[0] is None:
            raise GuidanceError(_HOW)
    job = Job(place=caller.place, asked_at=clock.now(), request=SendFile(what="deck"))
    return Errand([job], said("I'm putting your deck together."))


def _deck(services: CommandServices, caller: Caller) -> Deck:
    return Deck(current_kb(services, caller), caller.place.user)


def _span(time: timedelta) -> str:
    for unit, name in ((timedelta(days=1), "day"), (timedelta(hours=1), "hour")):
        if time >= unit:
            return counted(round(time / unit), name)
    return counted(max(1, round(time / timedelta(minutes=1))), "minute")
