"""What counts as a question."""

import re

from core.errors import FootnoteError
from core.language.text import clean
from core.settings import Limits

_AT_THE_FILE = re.compile(
    r"\b(?:this|these|here|above|below|attach\w+|screenshot|image|picture|pic|photo)\b", re.IGNORECASE
)


def checked_question(text: str, limits: Limits) -> str:
    question = clean(text).strip()
    if not question:
        raise FootnoteError("The question is empty; type what you want to know.")
    if len(question) > limits.question_chars:
        raise FootnoteError(
            f"The question has {len(question):,} characters; shorten it to {limits.question_chars:,}."
        )
    return question


def points_at_files(text: str) -> bool:
    return bool(_AT_THE_FILE.search(text))
