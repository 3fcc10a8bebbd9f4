"""Posting a job's reply in Slack, once, by the best route that is open."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime

from slack_sdk import WebClient

from bots.replies.buttons import Button
from bots.replies.hand_offs import call_for_help
from bots.replies.layout import buttons_under, echo, lay_out
from bots.replies.paragraphs import Paragraph, note
from bots.replies.splitting import split, with_buttons
from bots.slack import blocks, look_ups, repeats
from bots.slack.api import (
    BAD_TOKEN,
    SlackRefusalError,
    channel_info,
    explained,
    group_members,
    messages_in,
    permalink,
    respond,
)
from bots.slack.files import download, upload
from bots.slack.reading import SlackChannel
from bots.slack.working import clear_working
from core.errors import UnavailableError, UndeliverableError
from core.jobs import Attachment, HandOff, Job, Question, Repeat
from core.outcomes import HelpRequest, HelpThread, Notice, Reply
from core.places import Appointee, Place
from core.study import ThreadPost

log = logging.getLogger(__name__)

# Slack ignores metadata whose type has a dot in it.
METADATA_TYPE = "footnote_reply"
# Allows for the difference between our clock and Slack's.
CLOCK_MARGIN_SECONDS = 300
GROUP_MESSAGE_PEOPLE = 8
_ABSENT = ("not_in_channel", "channel_not_found")
NOT_A_MEMBER = "I can't post in that conversation, so only you see this. In a channel, /invite me first."


class SlackReplier:
    def __init__(self, client: WebClient) -> None:
        self._client = client

    def begin(self, job: Job, opening: Notice, since: datetime | None) -> Job:
        is_question = isinstance(job.request, Question)
        try:
            with _token_checked():
                ts = self._posted(job, since).get(job.part_key("opening")) or self._post(
                    job, "opening", blocks.message(echo(job) if is_question else lay_out(opening))
                )
        except SlackRefusalError:
            return job
        return job.moved(route="thread", thread_id=ts) if is_question else job.moved(status_id=ts)

    def deliver(self, job: Job, content: Reply | Notice, since: datetime | None) -> None:
        try:
            self._deliver(job, content, since)
        except SlackRefusalError as error:
            self._clear_sign(job)
            raise UndeliverableError(str(error)) from error
        self._clear_sign(job)

    def _clear_sign(self, job: Job) -> None:
        if isinstance(job.request, Question) and job.place.marked and not job.place.token:
            clear_working(self._client, job.place)

    def _deliver(self, job: Job, content: Reply | Notice, since: datetime | None) -> None:
        place, paragraphs, buttons = job.place, lay_out(content), buttons_under(content)
        if place.route == "aside":
            # Without the scope to open it, Slack takes the user's id for their direct message.
            job = job.moved(channel_id=place.user_id, route="direct")
            with suppress(SlackRefusalError), _token_checked():
                job = job.moved(channel_id=self._direct_message(place))
        if place.route == "private" or (place.route == "command" and isinstance(job.request, Question)):
            # A public question gets here if it was turned down, or its thread couldn't be started.
            is_moved = place.route == "command" and isinstance(content, Reply) and not content.response.error
            self._privately(job, echo(job) + paragraphs + [note(NOT_A_MEMBER)] * is_moved, buttons)
        elif isinstance(content, Notice) and content.is_interim:
            self._updated(job, paragraphs, buttons)
        elif not (place.status_id and self._updated(job, paragraphs, buttons)):
            self._publicly(job, paragraphs, buttons, since)

    def announce(self, job: Job, note: Notice) -> str:
        if job.place.route in ("private", "command"):
            self.deliver(job, note, None)
            return ""
        try:
            with _token_checked():
                posted = self._posted(job, job.asked_at)
                return posted.get(job.part_key("note")) or self._post(
                    job, "note", blocks.message(lay_out(note))
                )
        except SlackRefusalError as error:
            raise UndeliverableError(str(error)) from error

    def retract(self, job: Job) -> None:
        with suppress(SlackRefusalError), _token_checked():
            self._client.chat_delete(channel=job.place.channel_id, ts=job.place.note_id or "")

    def call_helpers(self, job: Job, call: HelpRequest, since: datetime | None) -> HelpThread:
        hand_off = job.request
        assert isinstance(hand_off, HandOff)
        message = blocks.message(call_for_help(call))
        for who in call.helpers:  # Notifications show `text`, which has them as bare ids.
            tag = f"<{'@' if who.kind == 'user' else '!subteam^'}{who.platform_id}>"
            message["text"] = message["text"].replace(who.platform_id, tag, 1)
        try:
            with _token_checked():
                channel_id = hand_off.channel_id or self._group_message(job.place.user_id, call)
                there = job.moved(channel_id=channel_id, thread_id=hand_off.thread_id)
                ts = self._posted(there, since).get(job.part_key("call")) or self._post(
                    there, "call", message
                )
        except SlackRefusalError as error:
            is_absent = error.code in _ABSENT and hand_off.channel_id
            raise UndeliverableError(
                "I'm not in this channel; /invite me." if is_absent else str(error)
            ) from error
        url = None
        with suppress(UnavailableError):
            url = permalink(self._client, channel_id, ts)
        return HelpThread(channel_id=channel_id, thread_id=hand_off.thread_id or ts, url=url)

    def is_shared(self, place: Place) -> bool:
        with _token_checked():
            return bool(channel_info(self._client, place.channel_id).get("is_ext_shared"))

    def is_private(self, place: Place) -> bool:
        with suppress(SlackRefusalError), _token_checked():
            return bool(channel_info(self._client, place.channel_id).get("is_private"))
        return True

    def has_changed(self, place: Place, message_id: str, since: datetime) -> bool:
        try:
            with _token_checked():
                return repeats.has_changed(
                    self._client, place.channel_id, place.thread_id or "", message_id, since
                )
        except SlackRefusalError as error:
            if error.code == "thread_not_found":
                return True
            raise UndeliverableError(str(error)) from error

    def unsay(self, place: Place, repeat: Repeat) -> None:
        with suppress(SlackRefusalError), _token_checked():
            repeats.unsay(self._client, repeat, METADATA_TYPE)

    def read_thread(self, place: Place) -> list[ThreadPost]:
        return look_ups.thread_posts(self._client, place)

    def open_channel(self, workspace_id: str, channel_id: str) -> SlackChannel:
        return SlackChannel(self._client, workspace_id, channel_id)

    def is_admin(self, place: Place, appointed: list[Appointee]) -> bool:
        return look_ups.is_admin_of(self._client, place, appointed)

    def send_file(self, job: Job, name: str, content: bytes, caption: str) -> str:
        """In a direct message, since Slack has no file that only one member of a channel sees."""
        try:
            with _token_checked():
                direct = self._direct_message(job.place)
                upload(self._client, direct, name, content, caption)
        except SlackRefusalError as error:
            mend = " An admin has to add it and reinstall the app." * (error.code == "missing_scope")
            raise UndeliverableError(f"{error}{mend}") from error
        return "" if direct == job.place.channel_id else f"I've sent you {name} in a direct message."

    def _direct_message(self, place: Place) -> str:
        return str(self._client.conversations_open(users=place.user_id)["channel"]["id"])

    def download(self, attachment: Attachment) -> tuple[str, bytes]:
        return download(self._client, attachment)

    def _group_message(self, asker_id: str, call: HelpRequest) -> str:
        people = [asker_id]
        for who in call.helpers:
            people += (
                [who.platform_id] if who.kind == "user" else group_members(self._client, who.platform_id)
            )
        if not (people := list(dict.fromkeys(people)))[1:]:
            raise UndeliverableError("There is no helper but you.")
        return str(self._client.conversations_open(users=people[:GROUP_MESSAGE_PEOPLE])["channel"]["id"])

    def _updated(self, job: Job, paragraphs: Sequence[Paragraph], buttons: Sequence[Button]) -> bool:
        """False if the status message is gone."""
        message = blocks.message(split(paragraphs, blocks.fits)[0], buttons)
        with suppress(SlackRefusalError), _token_checked():
            self._client.chat_update(
                channel=job.place.channel_id,
                ts=job.place.status_id or "",
                text=message["text"],
                blocks=message["blocks"],
            )
            return True
        return False

    def _publicly(
        self, job: Job, paragraphs: list[Paragraph], buttons: Sequence[Button], since: datetime | None
    ) -> None:
        try:
            with _token_checked():
                posted = self._posted(job, since)
                for number, part in enumerate(with_buttons(paragraphs, buttons, blocks.fits)):
                    if job.part_key(number) not in posted:
                        self._post(job, number, blocks.message(*part))
        except SlackRefusalError as error:
            if job.is_unprompted:
                raise
            absent = error.code in _ABSENT
            why = NOT_A_MEMBER if absent else f"I can't post there ({error.code}), so only you see this."
            self._privately(job, [*paragraphs, note(why)], buttons)

    def _privately(self, job: Job, paragraphs: Sequence[Paragraph], buttons: Sequence[Button]) -> None:
        """By the response URL, else as an ephemeral message, else in a DM."""
        place = job.place
        in_thread = {"thread_ts": place.thread_id} if place.thread_id else {}
        for part in with_buttons(paragraphs, buttons, blocks.fits):
            message = blocks.message(*part)
            if place.token:
                with suppress(SlackRefusalError):
                    respond(place.token, message | in_thread)
                    continue
            with suppress(SlackRefusalError), _token_checked():
                content = {"text": message["text"], "blocks": message["blocks"], **in_thread}
                self._client.chat_postEphemeral(channel=place.channel_id, user=place.user_id, **content)
                continue
            with _token_checked():
                self._client.chat_postMessage(channel=place.user_id, **message)

    def _post(self, job: Job, part: int | str, message: blocks.Json) -> str:
        response = self._client.chat_postMessage(
            channel=job.place.channel_id,
            thread_ts=job.place.reply_thread_id,
            metadata={"event_type": METADATA_TYPE, "event_payload": {"key": job.part_key(part)}},
            **message,
        )
        return str(response["ts"])

    def _posted(self, job: Job, since: datetime | None) -> dict[str, str]:
        """Slack has no idempotent post, so a repeat looks for the earlier attempt's marks: key → ts."""
        if since is None:
            return {}
        oldest = f"{since.timestamp() - CLOCK_MARGIN_SECONDS:.6f}"
        try:
            with _token_checked():
                found = messages_in(
                    self._client, job.place.channel_id, job.place.reply_thread_id, oldest=oldest
                )
        except SlackRefusalError as error:
            log.warning("Can't look for an earlier reply, so there may be two. %s", error)
            return {}
        marked = [
            message for message in found if message.get("metadata", {}).get("event_type") == METADATA_TYPE
        ]
        return {message["metadata"]["event_payload"]["key"]: message["ts"] for message in marked}


@contextmanager
def _token_checked() -> Iterator[None]:
    """A bad token is for the operator to mend, and the reply can wait for that."""
    try:
        with explained():
            yield
    except SlackRefusalError as error:
        if error.code in BAD_TOKEN:
            raise UnavailableError(f"Slack refused SLACK_BOT_TOKEN ({error.code}).") from error
        raise
