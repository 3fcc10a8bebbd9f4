"""The tools' arguments and results. An assistant reads the descriptions. No field is renamed or removed."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field

from core.schemas import Citation, Schema

MOST_DOCUMENTS = 100
# Far past any real count, and within the databases' integers.
_FARTHEST = 1_000_000

KbName = Annotated[
    str, Field(description="A knowledge base's name or id. Leave it out unless the user means another one.")
]


class Arguments(BaseModel):
    # Or a misspelt `knowledge_base` would get an answer from the wrong one.
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class AskArguments(Arguments):
    question: str = Field(description="One whole question. Earlier calls are not remembered.")
    knowledge_base: KbName = ""


class SearchArguments(Arguments):
    query: str = Field(description="A topic, a phrase or a few keywords.")
    knowledge_base: KbName = ""


class ListArguments(Arguments):
    knowledge_base: KbName = ""
    name_contains: str = Field("", max_length=255, description="Only documents with this in their name.")
    limit: int = Field(50, ge=1, le=MOST_DOCUMENTS)
    offset: int = Field(0, ge=0, le=_FARTHEST, description="The `next_offset` of the page before.")


class ReadArguments(Arguments):
    chunk_id: str = Field(description="From a result of ask, search, list_documents or read_section.")
    part: int = Field(0, ge=-_FARTHEST, le=_FARTHEST, description="As given in `next` or `previous`.")
    knowledge_base: str = Field("", description="Not needed: the id says which it is.")


class Answer(Schema):
    status: Literal["answered", "unknown"]
    answer: str
    citations: list[Citation] = Field(description="[1] in the answer is the first. None if unknown.")
    suggestions: list[Citation] = Field(description="If unknown: places to look, which may not answer it.")
    note: str | None
    knowledge_base: str
    interaction_id: UUID | None


class Matches(Schema):
    results: list[Citation] = Field(description="The best first.")
    note: str | None
    knowledge_base: str


class ListedDocument(Schema):
    source_document: str
    chunk_id: UUID = Field(description="Its start, for read_section.")
    url: str | None
    pages: int | None
    passages: int
    uploaded_at: datetime


class ListedKb(Schema):
    knowledge_base: str = Field(description="What to pass to the tools.")
    name: str
    description: str | None


class Listing(Schema):
    documents: list[ListedDocument]
    total: int
    next_offset: int | None = Field(description="Null on the last page.")
    knowledge_base: str
    other_knowledge_bases: list[ListedKb]


class Position(Schema):
    chunk_id: UUID
    part: int = 0


class Section(Schema):
    source_document: str
    headings: list[str] = Field(description="The outermost first.")
    page: int | None = Field(description="Where the text starts. Later pages are marked in it as [page 4].")
    url: str | None
    text: str
    is_whole: bool = Field(description="False if the section goes on in `next` or `previous`.")
    previous: Position | None = Field(description="The arguments that read what comes before.")
    next: Position | None = Field(description="The arguments that read what comes after.")
