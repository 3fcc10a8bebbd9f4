"""Where a request came from. It waits in a job across upgrades, so a new field needs a default."""

from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from pydantic import Field

from core.schemas import Origin, Schema

Platform = Origin

Route = Literal[
    "thread",  # in `thread_id`, which in Discord may have yet to be opened
    "direct",  # in a direct message
    "command",  # for all to see, as the response to a command
    "private",  # for the asker's eyes only
    "aside",  # in a direct message to `user_id`, though it concerns the channel
]


@dataclass(frozen=True, slots=True)
class Appointee:
    kind: Literal["user", "group"]
    platform_id: str


class Place(Schema):
    """Where a request came from, which decides its knowledge base and where its reply goes."""

    platform: Platform
    workspace_id: str
    channel_id: str  # of a thread or forum post: the channel it is in
    user_id: str
    user_name: str = ""
    message_id: str  # of a command: the id of that use of it
    thread_id: str | None = None  # a thread takes the id of the message that it starts from
    threadless: bool = False  # Discord would open no thread, so the conversation is replies in the channel
    route: Route = "thread"
    token: str | None = Field(
        default=None, repr=False
    )  # Slack's response URL, or Discord's interaction token
    status_id: str | None = None  # a message of ours that the reply replaces
    marked: bool = True  # a question's message may bear our sign that a reply is coming
    note_id: str | None = None  # our note that the reply is delayed; "" if it needs no deleting
    home: bool = False  # the operator's own workspace
    shared: bool = False  # the channel is shared with another company
    direct: bool = False  # a direct or group message, whatever the route
    outsider: bool = False  # a guest or external user, away from the channels they were let into
    private_channel: bool = False  # not everyone in the workspace can read it
    private_thread: bool = False  # not everyone in its channel can
    as_in_channel: str | None = None  # of a direct message: the channel whose knowledge base it asks

    @classmethod
    def in_channel(cls, workspace: str, channel_id: str, **fields: object) -> "Place":
        """For what nobody has just asked for."""
        platform, _, workspace_id = workspace.partition(":")
        where = {"platform": platform, "workspace_id": workspace_id, "channel_id": channel_id}
        return cls.model_validate({"user_id": "", "message_id": ""} | where | fields)

    @property
    def workspace(self) -> str:
        return f"{self.platform}:{self.workspace_id}"

    @property
    def user(self) -> str:
        return f"{self.platform}:{self.user_id}"

    @property
    def job_id(self) -> str:
        return f"{self.workspace}:{self.channel_id}:{self.message_id}"

    @property
    def is_private(self) -> bool:
        return self.route in ("direct", "private")

    @property
    def reply_thread_id(self) -> str | None:
        """The thread that a public reply goes in: its own, or the one that its message starts."""
        return self.thread_id or (self.message_id if self.route == "thread" else None)

    @property
    def session_id(self) -> str:
        if self.route == "private":
            # Apart from the thread, so that a private question never shows through a public follow-up.
            return f"{self.platform}:{self.channel_id}:private:{self.user_id}"
        thread = self.thread_id or ("direct" if self.route == "direct" else self.message_id)
        return f"{self.platform}:{self.channel_id}:{thread}"


def web_place(kb_id: UUID, key: str) -> Place:
    """For a job that nobody waits for in a chat. Jobs with the same key are the same job."""
    return Place(
        platform="web", workspace_id="operator", channel_id=str(kb_id), user_id="", message_id=key, home=True
    )
