"""An answer that a person gives, on its way to becoming a source."""

from typing import Literal
from uuid import UUID, uuid4

from pydantic import Field

from core.errors import FootnoteError
from core.language.text import clean, one_line, shorten
from core.questions import checked_question
from core.schemas import Schema
from core.settings import Limits

# The most that a field of a Slack dialog holds, so that every answer can be edited there.
ANSWER_CHARS = 3000
AUTHOR_CHARS = 80
URL_CHARS = 600
UNNAMED_AUTHOR = "an admin"
TAUGHT_CHAPTER = "taught-answers"


class HumanAnswer(Schema):
    id: UUID = Field(default_factory=uuid4)  # the taught answer's. With a known one, that answer is edited.
    question: str
    answer: str
    author: str = ""  # left blank in an edit, it stays as it was, and so does the link
    url: str | None = None
    cleared: tuple[Literal["author", "url"], ...] = ()  # those of the two that are blank on purpose
    gap_id: UUID | None = None  # the gap that it was written for, which closes however it is reworded
    interaction_id: UUID | None = None  # the question that a saved reply seemed to be for


def checked_answer(human_answer: HumanAnswer, limits: Limits) -> HumanAnswer:
    answer = clean(human_answer.answer).strip()
    if not answer:
        raise FootnoteError("The answer is empty; type what I should say.")
    if len(answer) > ANSWER_CHARS:
        raise FootnoteError(
            f"The answer has {len(answer):,} characters; shorten it to {ANSWER_CHARS:,}, or upload a file."
        )
    url = clean(human_answer.url or "").strip()
    if url and not (
        url.startswith(("https://", "http://")) and len(url) <= URL_CHARS and url.split() == [url]
    ):
        raise FootnoteError(f"The link must be a web address of at most {URL_CHARS} characters.")
    tidy = {
        "question": one_line(checked_question(human_answer.question, limits)),
        "answer": answer,
        "author": shorten(one_line(clean(human_answer.author)), AUTHOR_CHARS),
        "url": url or None,
    }
    return human_answer.model_copy(update=tidy)


def credit_as_typed(author: str | None = None, url: str | None = None) -> dict[str, object]:
    """The author and link, from a form in which an empty field clears its value. None is not in the form."""
    cleared = [
        name for name, text in (("author", author), ("url", url)) if text is not None and not text.strip()
    ]
    return {"author": author or "", "url": url or None, "cleared": tuple(cleared)}
