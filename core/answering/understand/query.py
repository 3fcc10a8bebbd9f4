"""What a question asks. The later steps read this, and never the question itself."""

from dataclasses import dataclass
from typing import Literal
from uuid import UUID

# A fact is answered in a few words, and several things by a whole list. A rework is the last answer in
# another form: "shorter, please".
Intent = Literal["fact", "several", "other", "rework"]


@dataclass(frozen=True, slots=True)
class Query:
    text: str  # without greetings, file names and a traceback's frames
    intent: Intent = "other"
    asks_when: bool = False
    rewordings: tuple[str, ...] = ()  # the same question in other words
    documents: tuple[UUID, ...] = ()  # those that it names, which alone may answer it
    absent_file: str | None = None  # it asks about this file, which is no document
    # How it may be read in its context.
    selection: str | None = None  # followed by the text that it is about
    rewrites: tuple[str, ...] = ()  # with what it points back at filled in, the likeliest first
    topic: tuple[str, ...] = ()  # the keywords of the questions before it
    new_words: frozenset[str] = frozenset()  # a passage that is found with the topic must have these
    is_fragment: bool = False  # it means too little alone: "How much is it worth?"
    standalone: tuple[str, ...] = ()  # its wordings that need no context, the likeliest first
    parts: tuple["Query", ...] = ()  # of a question that asks several things
