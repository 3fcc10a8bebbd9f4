"""The public JSON shapes. Fields may be added; none is ever renamed or removed."""

from datetime import datetime
from typing import Annotated, Generic, Literal, Self, TypeVar
from uuid import UUID

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from typing_extensions import TypedDict  # Before Python 3.12, pydantic can use only this one.

UNKNOWN_ANSWER = "I don't have that information in the provided knowledge base."
EXCERPT_CHARS = 500
MOST_SUGGESTIONS = 3
MESSAGE_CHARS = 10_000
DESCRIPTION_CHARS = 1000

Score = Annotated[float, Field(ge=0, le=1)]
AnswerStatus = Literal["answered", "unknown", "error"]
DocumentStatus = Literal["pending", "processing", "indexed", "error"]
ServiceName = Literal["openai", "qdrant", "database"]
ServiceStatus = Literal["healthy", "degraded", "down"]
CircuitState = Literal["closed", "open", "half_open"]
ConversationStatus = Literal["active", "expired", "archived"]
Origin = Literal["slack", "discord", "terminal", "web"]
Item = TypeVar("Item")


class Schema(BaseModel):
    model_config = ConfigDict(frozen=True, from_attributes=True)


class ServiceHealth(Schema):
    service_name: ServiceName
    status: ServiceStatus
    last_check: datetime
    failure_count: int
    circuit_state: CircuitState


class ServiceReport(TypedDict, total=False):
    """A service that is not configured is left out."""

    database: ServiceStatus
    openai: ServiceStatus
    qdrant: ServiceStatus
    circuits: dict[ServiceName, CircuitState]
    queue_depth: int


class Citation(Schema):
    source_document: str
    page: Annotated[int, Field(ge=1)] | None
    chunk_id: UUID
    relevance_score: Score
    chapter_id: str
    section_heading: str | None
    excerpt: Annotated[str, Field(max_length=EXCERPT_CHARS)]
    url: str | None = None


class QueryRequest(Schema):
    knowledge_base_id: UUID
    question: str
    session_id: str | None = None
    conversation_id: UUID | None = None
    selected_text: str | None = None


class QueryResponse(Schema):
    status: AnswerStatus
    answer: Annotated[str, Field(max_length=MESSAGE_CHARS)] | None = None
    citations: list[Citation] = []
    suggestions: Annotated[list[Citation], Field(max_length=MOST_SUGGESTIONS)] = []
    interaction_id: UUID | None = None
    error: str | None = None
    conversation_id: UUID | None = None
    confidence_score: Score = 0
    response_time_ms: int = 0
    cached: bool = False
    degraded_mode: bool = False
    service_status: ServiceReport = Field(default_factory=ServiceReport)

    @model_validator(mode="after")
    def _fields_fit_the_status(self) -> Self:
        if self.status == "answered" and not (self.answer and self.citations):
            raise ValueError("an answered response needs an answer and at least one citation")
        if self.status == "unknown" and (self.citations or self.answer != UNKNOWN_ANSWER):
            raise ValueError("an unknown response has the exact unknown message and no citations")
        if self.suggestions and self.status != "unknown":
            raise ValueError("only an unknown response has suggestions")
        if (self.status == "error") != bool(self.error):
            raise ValueError("error is set when the status is error, and only then")
        return self


class CreateKnowledgeBaseRequest(Schema):
    name: str
    description: Annotated[str, Field(max_length=DESCRIPTION_CHARS)] | None = None


class KnowledgeBase(Schema):
    id: UUID
    name: str
    description: str | None
    created_at: datetime
    owner: str  # "operator", or a workspace such as "slack:T0123"; names are unique for each owner


class Document(Schema):
    id: UUID
    kb_id: UUID
    filename: str
    status: DocumentStatus
    chunks_count: int
    uploaded_at: datetime
    error: str | None = None
    warnings: Annotated[list[str], BeforeValidator(lambda stored: stored or [])] = []  # what was left out
    replaces: UUID | None = None  # the version that it takes the place of, which can be restored
    resembles: str | None = None  # a document that it was kept beside, and may be meant to replace


class Interaction(Schema):
    id: UUID
    kb_id: UUID
    question: str
    answer: str | None
    status: AnswerStatus
    citations: list[Citation]
    suggestions: list[Citation]
    created_at: datetime
    conversation_id: UUID
    confidence_score: Score
    response_time_ms: int
    cached: bool
    degraded_mode: bool
    helpful_count: int
    not_helpful_count: int
    origin: Origin
    withheld: bool  # it is private and its asker has not let admins read it, so it has no text and no sources
    private: bool  # if so, the next three are null
    asker: str | None
    channel_id: str | None
    session_id: str | None


class Conversation(Schema):
    id: UUID
    kb_id: UUID
    status: ConversationStatus
    message_count: int
    origin: Origin
    private: bool
    session_id: str | None  # null if private
    created_at: datetime
    updated_at: datetime


class Message(Schema):
    id: UUID
    interaction_id: UUID
    role: Literal["user", "assistant"]
    content: str
    selected_text: str | None
    citations: list[Citation]
    suggestions: list[Citation]
    confidence_score: Score | None
    response_time_ms: int | None
    cached: bool
    degraded_mode: bool
    created_at: datetime


class Transcript(Conversation):
    messages: list[Message]


class Page(Schema, Generic[Item]):
    items: list[Item]
    total: int  # on all pages
    limit: int
    offset: int


class Gap(Schema):
    """Unknown and down-voted questions that mean the same. It never says who asked."""

    id: UUID
    kb_id: UUID
    question: str  # the most common wording
    other_wordings: list[str]  # the most common few
    asked_count: int
    unknown_count: int
    downvoted_count: int
    last_asked_at: datetime
    suggestions: list[Citation] = []  # the closest sections, the likeliest first
    probably_documented: bool = False  # one of them more likely than not holds the answer
    link_id: UUID | None = None  # the link whose answer was voted down
    taught_answer_id: UUID | None = None  # the taught answer that was voted down, which teaching replaces


class Link(Schema):
    """A section that an admin has said answers the wordings of a gap."""

    id: UUID
    kb_id: UUID
    questions: list[str]  # the first few of those that are still stored
    wording_count: int
    source_document: str
    section_heading: str | None
    excerpt: str  # as it was when it was linked
    created_at: datetime


class TaughtAnswer(Schema):
    id: UUID
    kb_id: UUID
    number: int
    question: str
    answer: str
    author: str
    url: str | None
    source_document: str  # the name that it is cited by
    created_at: datetime
    updated_at: datetime


class ReplacedVersion(Schema):
    """What a document or a taught answer was before something newer took its place."""

    id: UUID
    kb_id: UUID
    filename: str
    uploaded_at: datetime
    replaced_at: datetime
    taught_answer: TaughtAnswer | None = None


class DashboardStats(Schema):
    total_interactions: int
    answered_count: int
    unknown_count: int
    knowledge_base_count: int
    document_count: int


class QuizItem(Schema):
    question: str
    options: list[str]
    answer: str  # the one of the options that the citation bears out
    citation: Citation


class Flashcard(Schema):
    id: UUID
    question: str
    answer: str
    citation: Citation
    due_at: datetime
    reviews: int
