"""Posting a job's reply in Slack, once."""

import logging

from bots.replies.layout import lay_out
from bots.replies.splitting import split
from bots.slack import blocks
from bots.slack.api import BAD_TOKEN, SlackRefusalError, explained, web_client
from core.errors import UnavailableError, UndeliverableError
from core.jobs import Job, Reply
from core.settings import SlackSettings

log = logging.getLogger(__name__)

# Slack ignores metadata whose type has a dot in it.
METADATA_TYPE = "footnote_reply"


class SlackReplier:
    def __init__(self, settings: SlackSettings) -> None:
        self._client = web_client(settings)

    def deliver(self, job: Job, reply: Reply, *, repeated: bool) -> None:
        try:
            posted = self._posted_keys(job) if repeated else set()
            for number, part in enumerate(split(lay_out(reply), blocks.fits)):
                if job.part_key(number) not in posted:
                    with explained():
                        self._client.chat_postMessage(
                            channel=job.place.channel_id,
                            thread_ts=job.place.thread_id,
                            metadata={
                                "event_type": METADATA_TYPE,
                                "event_payload": {"key": job.part_key(number)},
                            },
                            **blocks.message(part),
                        )
        except SlackRefusalError as error:
            if error.code in BAD_TOKEN:
                raise UnavailableError(f"Slack refused SLACK_BOT_TOKEN ({error.code}).") from error
            raise UndeliverableError(str(error)) from error

    def _posted_keys(self, job: Job) -> set[str]:
        """Slack has no idempotent post, so a repeat looks for the marks of the earlier attempt."""
        try:
            with explained():
                pages = self._client.conversations_replies(
                    channel=job.place.channel_id,
                    ts=job.place.thread_id,
                    oldest=job.place.message_id,
                    include_all_metadata=True,
                )
                found = [message.get("metadata", {}) for page in pages for message in page["messages"]]
        except SlackRefusalError as error:
            log.warning("Can't check the thread for an earlier reply, so it may get two. %s", error)
            return set()
        return {data["event_payload"]["key"] for data in found if data.get("event_type") == METADATA_TYPE}
