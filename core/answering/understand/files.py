"""The files that a question names: "What is the textbook in syllabus-history.md?"."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple
from uuid import UUID

from core.language.keywords import fold, keyword
from core.language.text import one_line

_SOURCE = r"\b(?:in|from|per|according to) (?:the |my |our )?(?:file |doc |document )?[\"“`']?"
_BEFORE_NAME = re.compile(_SOURCE + "$")
_FILE = re.compile(
    r"(?<![\w./-])(?P<name>[\w/-]+(?:\.[\w-]+)*\.[a-z]{2,5})(?![\w/-])[\"”`']?(?P<says> says?\b)?"
)
_BEFORE_WORD = re.compile(_SOURCE + r"(?P<word>\w+) $")
_USUAL_SUFFIXES = (".pdf", ".docx", ".md", ".txt", ".pptx", ".xlsx", ".csv")
_PHRASE = re.compile(_SOURCE + r"(?=\w)")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_LONGEST_NAME_WORDS = 8


class Named(NamedTuple):
    rest: str  # the question without the name
    documents: tuple[UUID, ...] = ()
    absent: str | None = None  # a file that it asks about, and that is not there


class FileNames:
    """Of one knowledge base."""

    def __init__(self, names: Mapping[UUID, str]) -> None:
        self._paths = {document_id: fold(name) for document_id, name in names.items()}
        # "From paypal.com" and "in Next.js" name no file.
        self._suffixes = {*_USUAL_SUFFIXES, *(PurePosixPath(path).suffix for path in self._paths.values())}
        self._by_words: dict[tuple[str, ...], list[UUID]] = defaultdict(list)
        stems = {document_id: _words(PurePosixPath(path).stem) for document_id, path in self._paths.items()}
        uses = Counter(word for stem in set(stems.values()) for word in set(stem) if keyword(word))
        for document_id, stem in stems.items():
            # With no other "… policy" to tell it from, "the travel policy" is only a subject.
            if any(uses[word] > 1 for word in stem):
                self._by_words[stem].append(document_id)

    def named_in(self, question: str) -> Named:
        folded = question.lower() if len(question.lower()) == len(question) else question
        places: list[tuple[int, int]] = []
        documents: list[UUID] = []
        absent = None
        for file in _FILE.finditer(folded):
            start, found = self._ending_at(folded, *file.span("name"))
            lead = _BEFORE_NAME.search(folded, 0, start)
            if (
                found
                and not lead
                and (longer := _BEFORE_WORD.search(folded, 0, start))
                and keyword(longer["word"])
            ):
                absent = f"{longer['word']} {file['name']}"  # "in travel policy.md" is not policy.md
            elif found:
                documents += found
                places.append(
                    (lead.start() if lead else start, file.start("says") if file["says"] else file.end())
                )
            elif (lead or file["says"]) and PurePosixPath(file["name"]).suffix in self._suffixes:
                absent = file["name"]
        if not documents:
            return self._by_title(question, folded)._replace(absent=absent)
        rest = question
        for start, end in reversed(places):
            rest = rest[:start].rstrip() + rest[end:]
        return Named(one_line(rest).lstrip(",: "), tuple(documents))

    def _ending_at(self, text: str, start: int, end: int) -> tuple[int, list[UUID]]:
        """The longest name or path that ends there, since a name may have spaces in it."""
        for begin in (word.start() for word in re.finditer(r"(?<![\w./-])\w", text[: start + 1])):
            typed = "/" + fold(text[begin:end])
            if found := [id_ for id_, path in self._paths.items() if f"/{path}".endswith(typed)]:
                return begin, found
        return start, []

    def _by_title(self, question: str, folded: str) -> Named:
        """The words "in the travel policy" name travel-policy.md. One word alone is a subject, not a name."""
        for lead in _PHRASE.finditer(folded):
            following = list(_WORD.finditer(folded, lead.end()))[:_LONGEST_NAME_WORDS]
            for last in reversed(following[1:]):
                if found := self._by_words.get(_words(fold(folded[lead.end() : last.end()]))):
                    rest = question[: lead.start()].rstrip() + question[last.end() :]
                    return Named(rest.lstrip(",: "), tuple(found))
        return Named(question)


def _words(name: str) -> tuple[str, ...]:
    return tuple(sorted(_WORD.findall(name)))
