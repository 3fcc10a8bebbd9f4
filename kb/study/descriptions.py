"""Something that the material says of a term, and whether it says enough to ask for the term by."""

import re
from dataclasses import dataclass, replace

from core.language.lexicon import LIGHT_WORDS
from core.schemas import EXCERPT_CHARS
from kb.study import lexicon
from kb.study.drafts import BLANK, echo
from kb.study.statements import Statement, any_of, standing_alone, stems
from kb.study.terms import CODE, MOST_WORDS, WORD, Term

# Of keywords that are not vague. With fewer, other terms fit too.
DEFINING_KEYWORDS = 3
TELLING_KEYWORDS = 4

NAME = rf"[\"“]?(?P<name>{CODE}|{WORD}(?: {WORD}){{0,{MOST_WORDS - 1}}}?)[\"”]?"
ARTICLE = r"(?P<article>(?i:an?|the) )?"
FRAME = r"(?P<frame>(?:In|With) (?!that|contrast|turn)[\w -]{2,30}, |[Bb]y default,? )?"

_VAGUE = stems(f"{lexicon.VAGUE_WORDS} {LIGHT_WORDS}")
_SUPPOSES = any_of(lexicon.SUPPOSITIONS)
_EXAMPLE = re.compile(r"\(e\.g[^()]*\)")
_FORMULA = re.compile(r"[\w(][\w ().]*[/*+^][\w ()./*+^-]+")
_DENIES = any_of(lexicon.DENIALS)


@dataclass(frozen=True, slots=True)
class Description:
    term: Term
    text: str  # a sentence with a blank for the term, or else the term's meaning
    statement: Statement
    start: int  # of its excerpt, which may begin a sentence earlier
    is_definition: bool
    plural: bool | None = None  # where the sentence's grammar tells

    @property
    def excerpt(self) -> str:
        return self.statement.chunk.passage.content[self.start : self.statement.end]


def blanked(lead: str, rest: str) -> str:
    """With "a(n)", which fits every option."""
    return re.sub(r"\b([Aa])n? $", r"\1(n) ", lead) + BLANK + rest


def telling(text: str) -> frozenset[str]:
    return stems(_EXAMPLE.sub("", text)) - _VAGUE


def is_certain(text: str) -> bool:
    """What a term is not, or might be, holds for most other terms too."""
    return not (_DENIES.search(text) or _SUPPOSES.search(_EXAMPLE.sub("", text)))


def _clause_with_blank(text: str) -> str:
    clause = next(clause for clause in text.split("; ") if BLANK in clause)
    first = re.split(r", (?:and it|so|which) ", clause)[0]
    return first if BLANK in first else clause


def made_clear(description: Description) -> Description | None:
    """With as much of its text as stands alone. None if that says too little."""
    text = description.text
    if BLANK in text and echo(description.term.name, text):
        text = _clause_with_blank(text)
    # "Recall: how many of the positives were found?" is a definition too.
    asks = (
        "?"
        if BLANK not in text and description.start == description.statement.start and text[-1:] == "?"
        else ""
    )
    text = standing_alone(text.removesuffix(asks)) or ""
    if not text or (BLANK in description.text) != (BLANK in text):
        return None
    if len(description.excerpt) > EXCERPT_CHARS or not (description.is_definition or is_certain(text)):
        return None
    least = DEFINING_KEYWORDS if description.is_definition else TELLING_KEYWORDS
    least -= bool(_FORMULA.fullmatch(text) and not re.search("[a-z]{3} [a-z]{2}", text))
    return (
        replace(description, text=text + asks)
        if len(telling(text) - stems(description.term.name)) >= least
        else None
    )
