"""What a command is given, and what it gives back."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import Connection

from bots.commands.forms import Form
from bots.replies.buttons import Button
from bots.replies.paragraphs import Paragraph, TextRun, line
from bots.replies.splitting import Fits
from core import scope
from core.errors import FootnoteError, UnavailableError
from core.health.circuits import Circuits
from core.jobs import Follow, Job, Question, ReportGaps, Task
from core.language.text import shorten
from core.places import Appointee, Place
from core.protocols import JobQueue
from core.questions import checked_question
from core.settings import Settings
from core.store import admins
from core.store.database import Database
from core.store.knowledge_bases import StoredKb
from core.store.privacy import Viewer
from kb.actions import Actor, audit
from kb.glossary.glossaries import Glossaries

_WHO_MAY = {"slack": "a workspace admin", "discord": "someone with Manage Server", "terminal": "the operator"}


@dataclass(frozen=True, slots=True)
class CommandServices:
    """What a command may use. It holds no model, so that an adapter stays small."""

    database: Database
    settings: Settings
    glossaries: Glossaries
    circuits: Circuits


@dataclass(frozen=True, slots=True)
class Caller:
    """Made anew for each command, press and submission. The functions ask the platform, only when needed."""

    place: Place
    is_platform_admin: Callable[[], bool]
    is_in_group: Callable[[str], bool] = lambda _group_id: False
    is_operator: bool = False
    chosen_kb: StoredKb | None = None  # the operator's --kb, in place of the channel's
    display_name: Callable[[], str] = str
    as_if_in: Callable[[str, str], "Caller"] | None = None  # given a workspace's id and a channel's
    fits: Fits = lambda _paragraphs: True  # in one of the platform's messages
    is_guest: Callable[[], bool] = lambda: False
    may_read: Callable[[str], bool] = lambda _channel_id: False  # another channel of the workspace

    @property
    def actor(self) -> Actor:
        return Actor.at(self.place)

    @property
    def viewer(self) -> Viewer:
        return self.actor.viewer

    def is_among(self, appointed: Sequence[Appointee]) -> bool:
        return any(
            who.platform_id == self.place.user_id if who.kind == "user" else self.is_in_group(who.platform_id)
            for who in appointed
        )

    @property
    def prefix(self) -> str:
        return "footnote kb" if self.is_operator else "/kb"


@dataclass(frozen=True, slots=True)
class Screen:
    """A reply that only the caller sees."""

    paragraphs: Sequence[Paragraph]
    buttons: Sequence[Button] = ()


@dataclass(frozen=True, slots=True)
class AskForFiles:
    kb: StoredKb | None  # None: the channel's own, which is yet to be made
    for_everyone: bool


@dataclass(frozen=True, slots=True)
class Errand:
    """Jobs that a press starts, and what the presser is told meanwhile."""

    jobs: Sequence[Job]
    screen: Screen

    def start(self, queue: JobQueue, show: Callable[[Screen], object]) -> None:
        """The screen follows the recording of the jobs, and precedes whatever their worker says."""
        shown: list[object] = []
        for job in self.jobs[:-1]:
            queue.submit(job)
        queue.submit(self.jobs[-1], lambda: shown.append(show(self.screen)))
        if not shown:
            show(self.screen)


Result = Screen | Task | Follow | ReportGaps | AskForFiles | Form
Pressed = Screen | Form | Errand

CANCEL = Button("Cancel", "cancel")
STALE_BUTTON = "That button no longer works; run the command again."


def said(*parts: str | TextRun) -> Screen:
    return Screen([line(*parts)])


def current_kb(services: CommandServices, caller: Caller) -> StoredKb:
    return caller.chosen_kb or scope.knowledge_base_for(services.database, caller.place, services.settings)


def kb_to_change(services: CommandServices, caller: Caller) -> StoredKb:
    require_admin(services, caller)
    kb = current_kb(services, caller)
    if not caller.is_operator:
        scope.check_writable(kb, caller.place, services.settings)
    return kb


def may_change(services: CommandServices, caller: Caller) -> bool:
    try:
        kb_to_change(services, caller)
    except UnavailableError:
        raise
    except FootnoteError:
        return False
    return True


def is_admin(services: CommandServices, caller: Caller) -> bool:
    if caller.is_platform_admin():
        return True
    with services.database.read() as connection:
        appointed = admins.appointed(connection, caller.place.workspace)
    return caller.is_among(appointed)


def require_admin(services: CommandServices, caller: Caller) -> None:
    if not is_admin(services, caller):
        who = _WHO_MAY[caller.place.platform]
        raise FootnoteError(
            f"Only an admin can do that; ask {who}, who can also appoint you with /kb admins."
        )


def require_channel(caller: Caller) -> None:
    if not caller.place.channel_id:
        raise FootnoteError("Name the channel too, such as --channel slack:T0123:C0456.")


def log_change(connection: Connection, caller: Caller, action: str) -> None:
    audit(connection, caller.actor, None, action)


def id_from(text: str) -> UUID:
    try:
        return UUID(text)
    except ValueError:
        raise FootnoteError(STALE_BUTTON) from None


def number_from(text: str, digits: int = 8) -> int:
    if not (text.isdecimal() and len(text) <= digits):
        raise FootnoteError(f"“{shorten(text, 40)}” should be a whole number, such as 2.")
    return int(text)


def check_askable(services: CommandServices, caller: Caller, question: Question) -> None:
    """Refuse a public command while that can still be done in private. An outage is left to the job."""
    checked_question(question.text, services.settings.limits)
    with suppress(UnavailableError):
        current_kb(services, caller)
