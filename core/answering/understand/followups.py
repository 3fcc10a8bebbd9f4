"""Making a follow-up stand alone, without a chat model: "How much is it worth?" → "…homework 3 worth?"."""

import re
from collections.abc import Sequence

from core.language.keywords import keyword, keywords
from core.language.labels import labels
from core.language.lexicon import AUXILIARIES, QUESTION_WORDS
from core.language.question_shape import trimmed
from core.language.text import one_line, shorten, words
from core.store.conversations import Turn

_PERSON = re.compile(r"\b(he|she|him|her|his|hers)\b", re.IGNORECASE)
_PRONOUN = re.compile(
    r"\b(?:(?P<owner>its|their|his|her(?= \w))|(?-i:[Ii]t)|they|them|he|she|him|her"
    r"|(?:this|that|these|those)(?: ones?)?(?=\s*(?:[?.!,]|$)| (?:is|are|was|were|due|mean|work|cost)\b))\b",
    re.IGNORECASE,
)
_CONTINUATION = re.compile(
    r"^\W*(?:(?:\w+,? ){0,3}?(?:what|how) about|(?:\w+, )?and)\s+(.+?)\W*$", re.IGNORECASE
)
_NAME = re.compile(
    r"(?:(?:Dr|Prof|Mr|Ms|Mrs)\.? )?[A-Z][\w'’-]+(?: [A-Z][\w'’-]+)+|(?:Dr|Prof|M[rs]s?)\.? [A-Z]\w+"
)
_IS_CLAUSE = re.compile(rf"(?:{QUESTION_WORDS}|{AUXILIARIES})\b", re.IGNORECASE)
_ARTICLE = re.compile(r"^(?:the|an?) ", re.IGNORECASE)
_THING = re.compile(r"\b(?:the|of) (\w+)", re.IGNORECASE)
_WORD = re.compile(r"\w+(?:[-.'’]\w+)*")

# A question with no more keywords than this, such as "And the deadline?", may lean on the one before.
FEW_KEYWORDS = 2
SELECTION_CHARS = 300
TOPIC_TURNS = 2
TOPIC_WORDS = 10


def on_subject(history: Sequence[Turn]) -> Sequence[Turn]:
    """The turns from the last refused question that named a subject. A later "it" means that one."""
    starts = (
        n for n, turn in enumerate(history) if not turn.answer and not _leans_back(trimmed(turn.question))
    )
    return history[max(starts, default=0) :]


def rewrites(question: str, history: Sequence[Turn]) -> list[str]:
    """The question with what it points back at filled in, the likeliest first; or nothing."""
    earlier = None
    for turn in history:
        asked = trimmed(turn.question)
        filled = [*_filled_in(asked, earlier), asked][0]
        earlier = Turn(
            with_selection(asked, turn.selected_text) if turn.selected_text else filled, None, turn.answer
        )
    return _filled_in(question, earlier)


def standing_alone(question: str, selected_text: str, history: Sequence[Turn]) -> str | None:
    """For a report, in which "How much is it worth?" says nothing. None if it will do as it is."""
    asked = trimmed(question)
    if len(keywords(asked)) > FEW_KEYWORDS:
        return None
    if selected_text:
        return with_selection(asked, f"“{one_line(selected_text)}”")
    return next(iter(rewrites(asked, history)), None) if _leans_back(asked) else None


def with_selection(question: str, selected_text: str) -> str:
    return f"{question} {shorten(selected_text, SELECTION_CHARS)}"


def topic(question: str, history: Sequence[Turn]) -> tuple[str, ...]:
    """The keywords of the last questions that this one lacks, which works in any language."""
    seen = set(keywords(question))
    own_number = bool(labels(question))
    borrowed = []
    for turn in reversed(history[-TOPIC_TURNS:]):
        for word in words(trimmed(turn.question)):
            stem = keyword(word)
            if stem and stem not in seen and not (own_number and re.search(r"\d", word)):
                seen.add(stem)
                borrowed.append(word)
    return tuple(borrowed[:TOPIC_WORDS])


def new_words(question: str, history: Sequence[Turn]) -> frozenset[str]:
    """Of a question that repeats words of the last one or of its answer, the other keywords.

    After "When is homework 3 due?", the "due" of "When is the essay due?" fits the homework all too well.
    """
    if not history:
        return frozenset()
    own = frozenset(keywords(question))
    asked, answered = (
        own.intersection(keywords(text or "")) for text in (history[-1].question, history[-1].answer)
    )
    new = own - asked - answered
    # A true follow-up takes up the answer's words too, so there it takes a thing of its own: "the quiz".
    is_of_another = len(new) <= FEW_KEYWORDS and not new.isdisjoint(map(keyword, _THING.findall(question)))
    return new if asked or (answered and is_of_another) else frozenset()


def is_fragment(question: str) -> bool:
    """Whether it means too little to be searched for alone, as "How much is it worth?" does."""
    return bool(_PRONOUN.search(question)) and len(keywords(question)) <= FEW_KEYWORDS


def points_back(question: str) -> bool:
    """Whether it may lean on what was said before it, however many words of its own it has."""
    return bool(_PRONOUN.search(question) or _CONTINUATION.match(question))


def continues_a_refusal(question: str, history: Sequence[Turn]) -> bool:
    """Whether it is an "and the price?" of something that the documents lack. Another's price won't do."""
    is_short = len(keywords(question)) <= FEW_KEYWORDS and _CONTINUATION.match(question)
    return bool(is_short and history and not history[-1].answer and question.casefold().startswith("and"))


def _leans_back(question: str) -> bool:
    return is_fragment(question) or bool(_CONTINUATION.match(question))


def _filled_in(question: str, earlier: Turn | None) -> list[str]:
    if earlier is None or not (subject := _subject(earlier.question)):
        return []
    if continuation := _CONTINUATION.match(question):
        rest = continuation[1]
        if _replaces(rest, subject):
            new_subject = re.sub(r"[\d.]+$", lambda _: rest, subject) if rest[0].isdigit() else rest
            return [earlier.question.replace(subject, new_subject, 1)]
        if len(keywords(rest)) <= FEW_KEYWORDS and not _IS_CLAUSE.match(rest):
            # After "When is the exam?", "And the demo?" is a new subject, but "And the room?" is not.
            other = earlier.question.replace(subject, _ARTICLE.sub("", rest), 1)
            return [other, f"{rest} of {subject}?"]
    if pronoun := _PRONOUN.search(question):
        people = _NAME.findall(earlier.answer or "") if _PERSON.search(question) else []
        subjects = [*[name for name in people if name not in earlier.question][:1], subject]
        mark = "'s" if pronoun["owner"] else ""
        return [f"{question[: pronoun.start()]}{name}{mark}{question[pronoun.end() :]}" for name in subjects]
    if len(words(question)) <= FEW_KEYWORDS and not labels(question):
        joint = "is" if _IS_CLAUSE.match(question) else "of"
        return [f"{question.rstrip('?. ')} {joint} {subject}?"]
    return []


def _subject(question: str) -> str | None:
    """What a question is about: a numbered thing, else a name, else its longest run of keywords."""
    runs: list[list[re.Match[str]]] = [[]]
    for word in _WORD.finditer(question):
        if keyword(word[0]):
            runs[-1].append(word)
        else:
            runs.append([])
    spans = [question[run[0].start() : run[-1].end()] for run in runs if run]
    for span in spans:
        for numbered in re.finditer(r"[^\W\d]+[ #-]{0,2}\d[\d.]*(?<!\.)", span):
            if labels(numbered[0]):
                return numbered[0]
    for span in spans:
        name = re.search(r"\b[A-Z][\w.-]*(?: [A-Z][\w.-]*)*", span)
        if name and not question.startswith(name[0]):
            return name[0]
    return max(spans, key=lambda span: span.count(" "), default=None)


def _replaces(rest: str, subject: str) -> bool:
    """Whether "what about …" names another of the same kind, as "homework 4" does after "homework 3"."""
    if rest.replace(".", "").isdecimal():
        return bool(labels(subject))
    return bool(labels(rest) and labels(subject)) or bool(set(keywords(rest)) & set(keywords(subject)))
