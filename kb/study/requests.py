"""Messages that ask for a quiz. Adapters use this too, so it imports no model."""

import re

from core.language.lexicon import AUXILIARIES, CARDINALS, QUESTION_WORDS, WEEKDAYS
from core.language.question_shape import trimmed
from core.language.text import one_line

DEFAULT_COUNT = 5
MOST_ITEMS = 20
_LONGEST_CHARS = 300

_NUMBER = rf"\d{{1,4}}|{'|'.join(CARDINALS)}"
_SORT = r"(?:quick|short|little|small|new|more|other|practice|pop|review|revision|quiz|test|mcq?|hard|easy|"
_SORT += r"random|multiple[- ]choice)"
_QUESTIONS = r"(?:questions?|qs|mcqs?)"
_WANT = (
    r"(?:(?:make|create|generate|write|start|run|do|build|prepare|give|ask|send)(?: (?:for )?(?:me|us))?"
    r"|(?:i|we)(?: want| need|'d like| would like)|(?:can|could|may) (?:i|we) (?:have|get|do)"
    r"|let'?s (?:have|do|play)|time for|gimme)"
)
_REQUEST = re.compile(
    r"(?:(?:ok|okay|now|so|please|pls|just|(?:can|could|would|will) (?:you|u)"
    r"|(?:i|we)(?: want|'d like| would like) you to),? )*"
    r"(?:(?:quiz|test|drill|grill) (?:me|us|everyone|(?:my|our) (?:knowledge|understanding))(?: again)?"
    rf"|(?:{_WANT} )?(?:an?|another) (?:(?:{_NUMBER})[- ]question )?(?:{_SORT} )*quiz"
    rf"|{_WANT} (?:an? )?(?:quiz|practice test)|(?:pop|quick) quiz(?= (?:on|about) |$)|quiz time$"
    rf"|{_WANT} (?:(?:{_NUMBER}|some|a few|a couple of|another) )?(?:{_SORT} )*{_QUESTIONS}"
    rf"|(?:ask|give) (?:me|us) an? (?:{_SORT} )*question"
    rf"|(?:{_NUMBER}) (?:{_SORT} )+{_QUESTIONS})"
    r"(?: for (?:me|us))?(?P<rest>(?:\W.*)?)",
    re.IGNORECASE,
)
_COUNT = re.compile(
    rf"[,(]? ?(?:\b(?:with|of|in) )?\b({_NUMBER})[- ](?:{_SORT} )*{_QUESTIONS}\b\)?", re.IGNORECASE
)
_TOPIC = re.compile(
    r"(?:,? (?:based on|on|about|over|from|of|for|in|covering|regarding)|:) (?P<topic>.+)", re.IGNORECASE
)
_EVERYTHING = re.compile(
    r"everything|anything|all(?: of it)?|(?:(?:the|this|our|all(?: the)?) )(?:whole |entire )?"
    r"(?:course|materials?|documents|docs|knowledge base)",
    re.IGNORECASE,
)
# "A quiz on Friday, is it graded?" and "I need two questions about hw3 answered" ask for no quiz.
_GOES_ON = re.compile(
    rf"[.?!:,;] +(?:{AUXILIARIES}|{QUESTION_WORDS})\b|\b(?:on|for) {WEEKDAYS}\b(?!'s)"
    r"|\b(?:answered|(?:re)?graded|marked|instead)$",
    re.IGNORECASE,
)
_OF_ONES_OWN = re.compile(r"(?i)(?:can|could|may) (?:i|we) do |an? |ask (?!me|us)|send (?!me|us)")


def quiz_request(text: str) -> tuple[str, int | None] | None:
    """The topic, which is empty for the whole knowledge base, and the count if one was named."""
    if len(text) > _LONGEST_CHARS:
        return None
    text = trimmed(one_line(text)).rstrip(" .?!")
    request = _REQUEST.fullmatch(text)
    if not request or _GOES_ON.search(request["rest"]):
        return None
    if _OF_ONES_OWN.match(text) and not re.fullmatch(r"(?i).*\bquiz(?: (?:on|about) .*)?", text):
        return None
    rest = _COUNT.sub("", request["rest"]).rstrip()
    about = _TOPIC.fullmatch(rest)
    if rest and not about:
        return None
    topic = about["topic"].strip(" \"'“”") if about else ""
    return "" if _EVERYTHING.fullmatch(topic) else topic, _count(text)


def _count(text: str) -> int | None:
    if not (found := _COUNT.search(text)):
        return None
    number = found[1].lower()
    return int(number) if number.isdecimal() else CARDINALS.index(number) + 1
