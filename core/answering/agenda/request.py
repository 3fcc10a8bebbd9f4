"""Whether a question asks what is due or what is on, and for which days."""

import re
from dataclasses import dataclass, replace
from datetime import date

from core.answering.agenda.spans import DateRange, span_in
from core.calendar.mentions import mentions
from core.language.lexicon import WEEKDAYS
from core.language.question_shape import trimmed

# A request for a list is short. A longer question has more on its mind.
LONGEST_CHARS = 140

_KINDS = (
    r"(?:assignment|homework|hw|problem set|pset|quiz(?:ze)?|exam|test|midterm|project|essay|paper"
    r"|reading|lab|lecture|class(?:e)?|meeting|session|seminar|tutorial|workshop|holiday|presentation|task)s?"
)
_ANYTHING = r"anything|something|everything|stuff|things|work|events?|dates|items"
_DUE = r"due dates?|due|deadlines?|(?:hand|turn) in|submit"
_ON = (
    r"coming up|upcoming|coming|happening|going on|scheduled|planned|(?:on )?(?:the |my |our )?"
    r"(?:schedule|calendar|agenda|timetable)|on|up|ahead"
)
_FILLER = re.compile(
    r"\b(?:what|which|is|are|was|were|will|be|there|do|does|did|i|we|have|has|got|get|need|to|must|any|all|the|a|an"
    r"|my|our|me|us|show|list|give|tell|for|in|at|during|over|of|from|between|still|else|that|soon|next|now|and"
    r"|so|ok|okay|about|important|left|please|pls|guys|can|you)\b"
)
_OPENING = re.compile(
    r"(?:(?:and|so|ok|okay) )?(?:what|which|any|anything|show|list|give|is there|are there|are any"
    r"|is (?:any|some)thing|(?:do|did) (?:i|we) have|have (?:i|we) got|upcoming|coming up|due|deadlines"
    rf"|events|(?:{_KINDS}|stuff|things) due|(?:my|our|the) (?:upcoming|deadlines)"
    r"|schedule|agenda|calendar)\b"
)
_NEXT = re.compile(
    r"(?:(?:and|so) )?(?:(?:when|what day|what date|what time|what|which) (?:is|will be|are) "
    r"|how (?:long|many days) (?:until|till|to) |when (?:do (?:i|we) have |will )?)?"
    r"(?:the |our |my )?(?:next|upcoming) (?P<subject>[\w'&/-]+(?: [\w'&/-]+){0,3}?)"
    r"(?P<due> due(?: date)?)?(?: (?:be|is|on|happening|scheduled|coming up))?"
)
_SCOPE = re.compile(r"\b(?:(?:for|in) )+(?:my |our |the )?(?P<scope>[\w-]+(?: [\w-]+){0,2})\s*$")


@dataclass(frozen=True, slots=True)
class Request:
    span: DateRange | None = None
    deadlines_only: bool = False
    subject: str = ""  # "quiz"
    scope: str = ""  # "CS101"
    next_only: bool = False
    # The words may also ask what a document answers without a date: "When is the next stand-up?"
    is_certain: bool = True


def request_in(question: str, today: date, earlier: str = "") -> Request | None:
    """`earlier` is the question before it, which "and next week?" goes on from."""
    if len(question) > LONGEST_CHARS:
        return None
    text = _plain(question)
    span, rest = span_in(text, today, looks_back=bool(re.search(r"\b(?:was|were|did)\b", text)))
    rest = " ".join(rest.split())
    if span and re.fullmatch(r"(?:(?:and|what about|how about|in|on|for|the)\b ?)*", rest):
        before = request_in(earlier, today) if earlier else None
        return before and Request(span, before.deadlines_only, before.subject, before.scope)
    if not span and (asked := _NEXT.fullmatch(rest)) and not re.search(r"\b(?:deadlines|due dates)\b", rest):
        subject = " ".join(re.sub(rf"\b(?:{_DUE}|{_ANYTHING}|thing)\b", "", asked["subject"]).split())
        is_due = bool(asked["due"] or re.search(_DUE, asked["subject"]))
        asks_when = re.search(r"\b(?:when|how|what (?:day|date|time))\b", rest)
        if re.fullmatch(_KINDS, subject) and re.search(r"(?<!s)s$", subject):
            return Request(None, is_due, subject, is_certain=False)
        if re.fullmatch(rf"(?:{_KINDS})?", subject):
            return Request(None, is_due, subject, next_only=True, is_certain=not subject)
        if asks_when:
            return Request(None, is_due, subject, next_only=True, is_certain=False)
    # "Is there class on 18 April?" is a fact that search finds, in a sentence as well as in a table.
    if mentions(text) and re.match(rf"(?:is there|are there|do (?:i|we) have) (?:an? )?{_KINDS}\b", rest):
        return None
    request = _list_request(span, rest) if _OPENING.match(rest) else None
    # "Timesheets are due every Friday" answers it too.
    return replace(request, is_certain=False) if request and re.search(WEEKDAYS, text) else request


def _list_request(span: DateRange | None, rest: str) -> Request | None:
    is_due, is_on = (bool(re.search(rf"\b(?:{words})\b", rest)) for words in (_DUE, _ON))
    is_ahead = bool(re.search(r"\b(?:coming up|upcoming|soon|next)\b", rest))
    kinds = re.findall(rf"\b(?:{_KINDS})\b", rest)
    scope = ""
    if (span or is_ahead) and _left_of(rest) and (scoped := _SCOPE.search(rest)):
        scope, rest = scoped["scope"], rest[: scoped.start()]
        kinds = re.findall(rf"\b(?:{_KINDS})\b", rest)
    if _left_of(rest):
        return None
    if span:
        has = re.search(rf"\b(?:{_ANYTHING}|have|got)\b", rest)
        if not (is_due or is_on or has or kinds):
            return None
    elif rest == "what is on":
        return Request(is_certain=False)
    elif is_ahead:
        if not (is_due or re.search("coming", rest)):
            return None
    # "What is the deadline?" is about whatever was just spoken of, and "What do I submit?" about no day.
    elif not re.search(r"\b(?:due(?! date\b)|deadlines)\b", rest) or re.search(
        rf"\b(?:for|of|the) {_KINDS}\b", rest
    ):
        return None
    is_next = not span and bool(re.search(r"\bdue next$", rest))
    is_certain = (
        not scope
        and (is_due or is_ahead or not kinds)
        and bool(span or is_ahead or re.search(r"\bdue$", rest))
    )
    # A schedule names a class by its topic, and "no class" is an answer too.
    kinds = [] if span and any(kind.startswith(("class", "lecture")) for kind in kinds) else kinds
    return Request(span, is_due, " or ".join(kinds), scope, is_next, is_certain)


def _left_of(text: str) -> str:
    return _FILLER.sub("", re.sub(rf"\b(?:{_DUE}|{_ON}|{_ANYTHING}|{_KINDS})\b", "", text)).strip()


def _plain(question: str) -> str:
    text = trimmed(question).casefold().replace("'s ", " ")
    text = re.sub(r"^(?:remind me(?: of| about)?|(?:does )?any(?:one|body) know) ", "", text)
    text = re.sub(r"\b(?:wat|wats|wht|whts)\b", "what", text)
    return " ".join(re.sub(r"[?!,]|\.+(?=\s*$)", " ", text).split())
