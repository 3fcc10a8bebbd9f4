"""Deciding whether a message is for the bot, and what it asks. Written once for both platforms."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from bots import phrases
from bots.commands.context import Caller, CommandServices
from bots.commands.documents import upload_request
from bots.wishes import with_wish
from core.errors import FootnoteError, UnavailableError
from core.jobs import Attachment, Job, Question, Request, Say, Withdrawal
from core.places import Place
from core.questions import points_at_files
from core.scope import check_welcome
from core.store import activity, channels, exchanges, quizzes, withdrawals

HELP = (
    "Mention me with a question, or use /ask, and I'll answer from this channel's documents, with sources.\n"
    "To study: /summary, /quiz, /cards, /due and /search (/kb-search in Slack).\n"
    "Follow up in the thread; “reset” starts afresh. /kb help shows how to manage the documents."
)
RESET = "Starting afresh."
WELCOME = "You're welcome."
NOTED = "👍"
NO_FILES = "There is no file in that message; attach one and say “upload”, or use /kb upload."
# A bare mention in a channel refers to the message above it only while that is fresh.
RECENT = timedelta(minutes=10)


@dataclass(frozen=True, slots=True)
class Earlier:
    """A person's message that a bare mention stands under."""

    id: str
    text: str
    at: datetime
    starts_thread: bool
    attachments: tuple[Attachment, ...] = ()


@dataclass(frozen=True, slots=True)
class IncomingMessage:
    caller: Caller
    at: datetime
    text: str  # as typed, without the mention of the bot
    addressed: bool  # it mentions the bot, or is a direct message
    to_someone_else: bool = False  # it mentions or replies to another person
    in_thread: bool = False
    forum_title: str | None = None  # of the post that this message opens
    replied_to: str | None = None  # the text of a person's message that this one replies to
    replied_to_id: str | None = None
    attachments: tuple[Attachment, ...] = ()
    # The messages above it, nearest first, as far back as the bot's own last. Fetched only when needed.
    earlier: Callable[[], list[Earlier]] = list


def request_in(services: CommandServices, incoming: IncomingMessage) -> Request | None:
    """None when the bot should stay out of it."""
    if incoming.addressed:
        try:
            return _addressed(services, incoming)
        except UnavailableError:
            raise
        except FootnoteError as error:
            return Say(text=str(error))
    if incoming.to_someone_else:
        return None
    if incoming.in_thread and incoming.forum_title is None:
        return None if phrases.is_small_talk(incoming.text) else _follow_up(services, incoming)
    return _unprompted(services, incoming)


def withdrawal(
    services: CommandServices,
    place: Place,
    text: str,
    at: datetime,
    *,
    is_thread: bool = False,
    forum_title: str = "",
) -> Job | None:
    """For a message that now has this text, or none. None unless it was a question."""
    with services.database.read() as connection:
        session_id = withdrawals.session_of(connection, place, is_thread=is_thread)
    if session_id is None:
        return None
    request = _forum_question(forum_title, text, unprompted=False) if forum_title else typed_request(text)
    is_question = (
        isinstance(request, Question) and len(request.text) <= services.settings.limits.question_chars
    )
    change = Withdrawal(
        message_id=place.message_id,
        session_id=session_id,
        now_asks=request if isinstance(request, Question) and is_question else None,
        is_thread=is_thread,
    )
    own_id = {"message_id": f"{place.message_id}:changed:{at.timestamp()}"}
    return Job(place=place.model_copy(update=own_id), asked_at=at, request=change)


def typed_request(text: str, about: str | None = None) -> Question | Say:
    """What words that are certainly meant for the bot ask of it."""
    if phrases.is_reset(text):
        return Say(text=RESET, reset=True)
    if phrases.is_greeting(text):
        return phrases.question_from("", about) if about else Say(text=HELP)
    if phrases.is_small_talk(text):
        return Say(text=WELCOME if phrases.is_thanks(text) else NOTED)
    return with_wish(phrases.question_from(phrases.as_question(text), about))


def with_files(text: str, about: str | None, files: tuple[Attachment, ...]) -> Question | Say:
    """With files, even a bare mention asks something."""
    request = typed_request(text, about)
    if not files or (isinstance(request, Say) and not phrases.is_greeting(text)):
        return request
    question = request if isinstance(request, Question) else Question(text=phrases.ABOUT_SELECTION)
    return question.model_copy(update={"attachments": files})


def from_message(text: str, files: tuple[Attachment, ...]) -> Question:
    """Another's message as a question, in its own words if it has any."""
    return phrases.question_from(text or phrases.ABOUT_SELECTION).model_copy(update={"attachments": files})


def _addressed(services: CommandServices, incoming: IncomingMessage) -> Request:
    check_welcome(incoming.caller.place, services.settings)
    if incoming.attachments and phrases.says_upload(incoming.text):
        for_everyone = phrases.says_for_everyone(incoming.text)
        return upload_request(services, incoming.caller, incoming.attachments, for_everyone=for_everyone)
    if incoming.text.strip(" .!").casefold() == "upload":
        return Say(text=NO_FILES)
    if incoming.forum_title:
        question = _forum_question(incoming.forum_title, incoming.text, unprompted=False)
        return question.model_copy(update={"attachments": incoming.attachments})
    if not (incoming.text.strip(" ?^") or incoming.replied_to or incoming.attachments) and (
        above := _message_above(incoming)
    ):
        return from_message(above.text, above.attachments).model_copy(update={"source_id": above.id})
    request = with_files(incoming.text, incoming.replied_to, incoming.attachments or _files_above(incoming))
    return (
        request.model_copy(update={"source_id": incoming.replied_to_id})
        if isinstance(request, Question)
        else request
    )


def _message_above(incoming: IncomingMessage) -> Earlier | None:
    earlier = incoming.earlier()
    if not incoming.in_thread:
        earlier = [message for message in earlier[:1] if incoming.at - message.at <= RECENT]
    return next(
        (
            m
            for m in earlier
            if (m.attachments and not m.text)
            or (m.text and (m.starts_thread or phrases.looks_like_question(m.text)))
        ),
        None,
    )


def _files_above(incoming: IncomingMessage) -> tuple[Attachment, ...]:
    """What "this" means in a thread under someone's screenshot. Slack has no other way to reply to one."""
    if incoming.replied_to or not (incoming.in_thread and points_at_files(incoming.text)):
        return ()
    return next((message.attachments for message in incoming.earlier() if message.attachments), ())


def _follow_up(services: CommandServices, incoming: IncomingMessage) -> Request | None:
    place = incoming.caller.place
    with services.database.read() as connection:
        thread = activity.in_thread(connection, place.session_id)
        # Once helpers are called, what is said in the thread is between people.
        if thread is None or exchanges.is_with_helpers(connection, place.session_id):
            return None
        is_playing = quizzes.any_open_in(connection, place.session_id)
    is_asker = thread.first_asker == place.user
    if not is_asker and incoming.at - thread.last_asked_at >= services.settings.limits.conversation_idle:
        return None
    if phrases.is_reset(incoming.text):
        return typed_request(incoming.text)
    question = phrases.question_from(phrases.as_question(incoming.text))
    question = question.model_copy(update={"attachments": incoming.attachments})
    if (wished := with_wish(question)) != question:
        return wished
    # Players talk to each other, and an answer to "is it osmosis?" would give the question away.
    if is_playing:
        return None
    if phrases.looks_like_question(question.text):
        # After a quiz they go on talking, until someone turns to the bot again.
        is_for_others = phrases.is_personal(question.text) or thread.last_kind == "quiz"
        return question.model_copy(update={"unprompted": is_for_others})
    # "late policy" may be a question or a remark, so it is answered only with confidence.
    is_keywords = is_asker and len(question.text.split()) <= 6 and not phrases.is_remark(question.text)
    in_doubt = is_keywords or phrases.may_be_question(question.text)
    return question.model_copy(update={"unprompted": True}) if in_doubt else None


def _unprompted(services: CommandServices, incoming: IncomingMessage) -> Question | None:
    if incoming.forum_title:
        question = _forum_question(incoming.forum_title, incoming.text, unprompted=True)
    elif phrases.looks_like_question(incoming.text) and not phrases.is_small_talk(incoming.text):
        question = phrases.question_from(incoming.text, unprompted=True)
    else:
        return None
    place = incoming.caller.place
    question = question.model_copy(update={"attachments": incoming.attachments})
    with services.database.read() as connection:
        return question if channels.is_auto(connection, place.workspace, place.channel_id) else None


def _forum_question(title: str, text: str, *, unprompted: bool) -> Question:
    """A post's question may be in its title, its body or both."""
    body = phrases.question_from(text, unprompted=unprompted)
    if (
        phrases.looks_like_question(body.text)
        and body.text != phrases.ABOUT_SELECTION
        and len(body.text) < 300
    ):
        return body.model_copy(update={"selected_text": f"{title}\n{body.selected_text or ''}".strip()})
    return Question(text=title, selected_text=text or None, unprompted=unprompted)
