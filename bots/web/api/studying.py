"""Quizzes, flashcards and search, for every key. Summaries and what is due are asked as questions."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from fastapi import Query, Request, Response
from pydantic import Field

from bots.web.access import Access
from bots.web.asking import ID_CHARS, own_prefix
from bots.web.errors import already_checked, not_found
from bots.web.routing import BODY_FAILURES, Caller, Kb, Wired, keyed_router
from bots.web.uploads import FILE_BODY, one_file
from core.language.text import clean
from core.questions import checked_question
from core.schemas import Citation, Flashcard, QuizItem, Schema
from core.store.knowledge_bases import StoredKb
from core.study import USUAL_CARDS
from kb.attachments import check_sizes, read_attached
from kb.finding import best_sections
from kb.flashcards import Deck, Grade
from kb.study.requests import DEFAULT_COUNT, MOST_ITEMS

router = keyed_router("studying", is_counted=True)

_KB = "/knowledge-bases/{kb_id}"
_CARDS = _KB + "/cards"

Topic = Annotated[str, Field(max_length=500)]
Count = Annotated[int, Field(ge=1, le=MOST_ITEMS)]
# Whatever names a person on the caller's side. Each key has its own.
UserId = Annotated[str, Query(max_length=ID_CHARS)]


class QuizRequest(Schema):
    topic: Topic = ""
    count: Count = DEFAULT_COUNT


class CardsRequest(Schema):
    topic: Topic = ""
    count: Count = USUAL_CARDS


class SearchRequest(Schema):
    query: str


class AttachedText(Schema):
    text: str
    is_partial: bool  # it is the part of the file that is closest to the form's `question`


class ReviewRequest(Schema):
    grade: Grade


class Review(Schema):
    due_at: datetime


@router.post("/attachments", responses=BODY_FAILURES, openapi_extra=FILE_BODY)
async def read_attachment(services: Wired, request: Request) -> AttachedText:
    """A screenshot or a file as text, to send as a question's `selected_text`. Nothing is stored."""
    async with one_file(request) as (file, form):
        check_sizes([file.size or 0])
        files, question = [(file.filename or "", await file.read())], str(form.get("question", ""))
    most_chars = services.settings.limits.selected_text_chars
    attached = await services.with_models(lambda: read_attached(files, clean(question), most_chars), request)
    return AttachedText(text=attached.text[:most_chars], is_partial=attached.is_partial)


@router.post(_KB + "/search", responses=BODY_FAILURES)
async def search(kb: Kb, body: SearchRequest, services: Wired, request: Request) -> list[Citation]:
    """The best sections, with no answer made of them."""
    query = checked_question(body.query, services.settings.limits)
    with already_checked():
        return await services.with_models(lambda: best_sections(services.retriever, kb, query), request)


@router.post(_KB + "/quiz", responses=BODY_FAILURES)
async def make_quiz(kb: Kb, body: QuizRequest, services: Wired, request: Request) -> list[QuizItem]:
    """Fewer than `count` if the material gives no more. Nothing is stored."""
    with already_checked():
        return await services.with_models(
            lambda: services.quiz_maker.make(kb, body.topic, body.count), request
        )


@router.get(_CARDS)
def list_cards(kb: Kb, services: Wired, access: Caller, user_id: UserId = "") -> list[Flashcard]:
    """The first to fall due comes first."""
    with services.database.read() as connection:
        return _deck(kb, access, user_id).cards(connection)


@router.post(_CARDS, responses=BODY_FAILURES)
async def add_cards(
    kb: Kb, body: CardsRequest, services: Wired, access: Caller, request: Request, user_id: UserId = ""
) -> list[Flashcard]:
    """Returns the whole deck."""
    deck = _deck(kb, access, user_id)

    def add() -> list[Flashcard]:
        items = deck.new_items(services.database, services.quiz_maker, body.topic, body.count)
        with services.database.write() as connection:
            deck.add_new(connection, items)
            return deck.cards(connection)

    with already_checked():
        return await services.with_models(add, request)


@router.get(_CARDS + "/export", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def export_cards(kb: Kb, services: Wired, access: Caller, user_id: UserId = "") -> Response:
    """As a text file that Anki imports."""
    with services.database.read() as connection:
        return Response(_deck(kb, access, user_id).for_anki(connection), media_type="text/plain")


@router.post(_CARDS + "/{card_id}/review", responses=BODY_FAILURES)
def review_card(
    kb: Kb, card_id: UUID, body: ReviewRequest, services: Wired, access: Caller, user_id: UserId = ""
) -> Review:
    with services.database.write() as connection:
        if due_at := _deck(kb, access, user_id).review(connection, card_id, body.grade):
            return Review(due_at=due_at)
    raise not_found("card")


@router.delete(_CARDS + "/{card_id}", status_code=204)
def drop_card(kb: Kb, card_id: UUID, services: Wired, access: Caller, user_id: UserId = "") -> None:
    with services.database.write() as connection:
        if not _deck(kb, access, user_id).drop(connection, card_id):
            raise not_found("card")


def _deck(kb: StoredKb, access: Access, user_id: str) -> Deck:
    return Deck(kb, own_prefix(access) + clean(user_id))
