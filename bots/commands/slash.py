"""The slash commands for studying, from which each platform's form of them is made."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from bots import phrases
from bots.commands import cards
from bots.commands.context import Caller, CommandServices, Errand, Screen
from core.errors import GuidanceError
from core.jobs import Question
from core.language.lexicon import NUMBERED_KINDS, UNNAMED_KINDS
from core.study import Wish
from kb.study.requests import MOST_ITEMS

# "lecture 3" is a topic, so a count stands apart: "lecture 3 10", "recursion, 5", "5 questions on recursion".
_COUNTED = re.compile(
    r"(?P<count>\d+)(?: (?:questions?|cards?))?"
    r"|(?P<before>\d+) (?:questions?|cards?) (?:on|about|from) (?P<rest>.+)"
    r"|(?P<topic>.+?)(?:,? (?P<named>\d+) (?:questions?|cards?)|, ?(?P<after>\d+)|(?<=\d) (?P<second>\d+))",
    re.IGNORECASE,
)
_LAST_NUMBER = re.compile(r"(.*?(\S+)) (\d{1,2})")
_NUMBERED = {*" ".join([*NUMBERED_KINDS, UNNAMED_KINDS]).split(), "lab", "exercise"}


@dataclass(frozen=True, slots=True)
class Slash:
    name: str
    summary: str
    option: str
    description: str
    run: Callable[[CommandServices, Caller, str, int | None], Question | Screen | Errand]
    is_public: bool = False  # it is asked as /ask asks, in a thread
    required: bool = False
    takes_count: bool = False

    @property
    def may_be_private(self) -> bool:
        """A quiz is for everyone."""
        return self.is_public and not self.takes_count


def topic_and_count(text: str) -> tuple[str, int | None]:
    """From Slack, whose commands have no options."""
    if found := _COUNTED.fullmatch(text):
        count = next(filter(None, found.group("count", "before", "named", "after", "second")))
        return found["rest"] or found["topic"] or "", int(count[:6])
    last = _LAST_NUMBER.fullmatch(text)
    is_count = (
        last and int(last[3]) <= MOST_ITEMS and not (last[2].casefold() in _NUMBERED or last[2].isupper())
    )
    return (last[1], int(last[3])) if last and is_count else (text, None)


def checked_count(count: int | None) -> int | None:
    if count is not None and not 1 <= count <= MOST_ITEMS:
        raise GuidanceError(f"Ask for 1 to {MOST_ITEMS} at a time.")
    return count


def _summary(_services: CommandServices, _caller: Caller, text: str, _count: int | None) -> Question:
    if not text:
        raise GuidanceError("Say what to sum up, as in /summary lecture 3.")
    return phrases.question_from(f"Summarise {text}")


def _due(_services: CommandServices, _caller: Caller, text: str, _count: int | None) -> Question:
    when = text.strip(" ?.!")
    return Question(text=f"What's due {when}".strip() + "?", wish=Wish(kind="due", topic=when))


def _quiz(_services: CommandServices, _caller: Caller, text: str, count: int | None) -> Question:
    wish = Wish(kind="quiz", topic=text, count=checked_count(count))
    return Question(text=f"Quiz on {text}" if text else "Quiz", wish=wish)


def _search(_services: CommandServices, _caller: Caller, text: str, _count: int | None) -> Question:
    if not text:
        raise GuidanceError("Say what to look for after the command, such as “late work”.")
    return Question(text=text, wish=Wish(kind="search", topic=text))


def _cards(
    services: CommandServices, caller: Caller, text: str, count: int | None
) -> Question | Screen | Errand:
    if text.casefold() == "export":
        return cards.export(services, caller)
    if text.casefold() in ("", "review", "due", "help") and count is None:
        return cards.next_card(services, caller)
    wish = Wish(kind="cards", topic=text, count=checked_count(count))
    return Question(text=f"Flashcards on {text}" if text else "Flashcards", wish=wish)


_ALL = (
    Slash("summary", "Sum up a document or a section", "of", "Such as lecture 3", _summary, True, True),
    Slash(
        "quiz",
        "Start a quiz for everyone here",
        "topic",
        "A subject or a document",
        _quiz,
        True,
        takes_count=True,
    ),
    Slash(
        "cards",
        "Review your flashcards",
        "topic",
        "A subject to add cards on, or “export”",
        _cards,
        takes_count=True,
    ),
    Slash("due", "List what is due", "when", "Such as next week", _due, is_public=True),
    Slash("search", "List the best sections", "words", "What to look for", _search, required=True),
)
SLASHES = {slash.name: slash for slash in _ALL}
