"""The question file."""

import random
from pathlib import Path

from pydantic import BaseModel, ConfigDict, PositiveInt, ValidationError

from core.errors import FootnoteError
from core.language.text import clean

_EXAMPLE = '{"question": "When is the exam?", "documents": ["syllabus.md"]}'


class Case(BaseModel):
    """A question, and what a good reply to it is."""

    model_config = ConfigDict(coerce_numbers_to_str=True, frozen=True)

    question: str
    history: list[str] = []
    answerable: bool = True
    documents: list[str] = []
    pages: list[PositiveInt] = []
    answers: list[str] = []
    evidence: list[str] | None = None
    all_of: list[str] = []
    kb: str = ""  # the folder under docs/ that it is asked of


def read_cases(file: Path) -> list[Case]:
    try:
        lines = file.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise FootnoteError(
            f"Can't read {file} ({error.strerror}); it must hold one question per line, such as {_EXAMPLE}."
        ) from error
    except UnicodeError as error:
        raise FootnoteError(f"{file} is not UTF-8 text; save it as UTF-8.") from error
    cases = [_case(line, f"Line {n} of {file}") for n, line in enumerate(lines, 1) if line.strip()]
    if not cases:
        raise FootnoteError(f"{file} has no questions; write one per line, such as {_EXAMPLE}.")
    return cases


def sample(cases: list[Case], limit: int | None) -> list[Case]:
    """The same random questions every time."""
    if limit is None:
        return cases
    shuffled = list(cases)
    random.Random(0).shuffle(shuffled)
    return shuffled[:limit]


def _case(line: str, place: str) -> Case:
    try:
        case = Case.model_validate_json(line)
    except ValidationError as error:
        problem = error.errors()[0]
        if not problem["loc"]:
            raise FootnoteError(f"{place} is not a JSON object such as {_EXAMPLE}.") from error
        raise FootnoteError(f'{place} has a bad "{problem["loc"][0]}": {problem["msg"].lower()}.') from error
    if not all(clean(text).strip() for text in (case.question, *case.history)):
        raise FootnoteError(f"{place} has an empty question; fill it in or remove the line.")
    if case.answerable and not case.documents:
        raise FootnoteError(
            f'{place} needs "documents", the files that answer it, or else "answerable": false.'
        )
    return case
