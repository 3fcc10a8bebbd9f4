"""Messages that ask for a quiz or for flashcards in words, where a slash command can't be typed or isn't."""

import re

from core.jobs import Question, Say
from core.study import Wish
from kb.study.requests import quiz_request

_CARDS = r"flash ?-?cards?"
_OWN_DECK = re.compile(
    rf"(?:(?:show|review|study|open|do) (?:me )?)?(?:(?:my )?{_CARDS}|my cards|/cards)(?: please)?[.!?]*",
    re.IGNORECASE,
)


def with_wish(question: Question) -> Question | Say:
    text = question.text
    if _OWN_DECK.fullmatch(text):
        return Say(text="Only you see your flashcards.", choices=(("Review my cards", "card"),))
    # Cards are asked for in the same words as a quiz's questions are.
    in_their_place, for_cards = re.subn(_CARDS, "questions", text, count=1, flags=re.IGNORECASE)
    if asked := quiz_request(text):
        wish = Wish(kind="quiz", topic=asked[0], count=asked[1])
    elif for_cards and (asked := quiz_request(in_their_place)):
        wish = Wish(kind="cards", topic=asked[0], count=asked[1])
    else:
        return question
    return question.model_copy(update={"wish": wish})
