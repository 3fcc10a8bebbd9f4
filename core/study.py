"""What a study request asks for, and the replies that are no answer to a question."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field

from core.schemas import Citation, Gap, Schema

USUAL_CARDS = 10
ADMINS_ONLY = "That file holds more than I answer from, such as hidden text, so only an admin can get it."


class Wish(Schema):
    """What a question wants in place of an answer."""

    kind: Literal["quiz", "cards", "search", "due"]
    topic: str = ""
    count: int | None = None


class QuizOpening(Schema):
    kind: Literal["opening"] = "opening"
    quiz_id: UUID
    topic: str
    count: int
    wanted: int  # more than `count` if the material gave no more
    minutes: int  # without an answer, after which it ends


class QuizQuestion(Schema):
    kind: Literal["question"] = "question"
    quiz_id: UUID
    number: int
    count: int
    question: str
    options: tuple[str, ...]


class Missed(Schema):
    number: int
    right: int
    answered: int
    citation: Citation


class QuizScores(Schema):
    kind: Literal["scores"] = "scores"
    count: int
    people: int
    honours: tuple[tuple[str, int], ...]  # the name and the score of those who did well, the best first
    to_reread: tuple[Missed, ...]
    # Counts of answers are 0, here and in `to_reread`, where they would show how one person did.
    right: int = 0
    answered: int = 0
    middle: int | None = None  # the median score, in their place


class Findings(Schema):
    kind: Literal["findings"] = "findings"
    sections: tuple[Citation, ...]


class ThreadPost(Schema):
    author: str
    text: str
    url: str | None = None


class ThreadSummary(Schema):
    kind: Literal["thread"] = "thread"
    points: tuple[ThreadPost, ...]


class FileSummary(Schema):
    """Of the files attached to a question."""

    kind: Literal["files"] = "files"
    points: tuple[tuple[str, str], ...]  # where in them, and what is said there


class Digest(Schema):
    """A knowledge base's week, for one of its admins."""

    kind: Literal["digest"] = "digest"
    kb_name: str
    channel_id: str
    since: datetime
    answered: int
    unknown: int
    gaps: tuple[Gap, ...]
    withheld_count: int
    top_questions: tuple[tuple[str, int], ...]
    unused: tuple[str, ...]  # the names of documents
    offer_count: int


class Choices(Schema):
    """Each is a button's label and its action."""

    kind: Literal["choices"] = "choices"
    choices: tuple[tuple[str, str], ...]


Study = Annotated[
    QuizOpening | QuizQuestion | QuizScores | Findings | ThreadSummary | FileSummary | Digest | Choices,
    Field(discriminator="kind"),
]
