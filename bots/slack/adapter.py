"""Slack's events in, jobs out."""

import logging
from datetime import UTC, datetime
from threading import Event
from typing import Any

from slack_bolt import App, BoltResponse
from slack_bolt.adapter.socket_mode import SocketModeHandler

from bots.slack.api import checking_token, web_client
from bots.slack.text import typed_text
from core.errors import FootnoteError
from core.jobs import Job, Place, Question
from core.protocols import JobQueue
from core.settings import SlackSettings
from core.text import clean

log = logging.getLogger(__name__)


class SlackAdapter:
    def __init__(self, settings: SlackSettings, queue: JobQueue) -> None:
        self._client = web_client(settings)
        if not settings.app_token:
            raise FootnoteError(
                "SLACK_APP_TOKEN is not set; create an app-level token with the scope connections:write."
            )
        self._app_token = settings.app_token
        self._queue = queue

    def run(self, stopping: Event) -> None:
        with checking_token("SLACK_BOT_TOKEN", "OAuth & Permissions"):
            identity = self._client.auth_test()
        self._team_id: str = identity["team_id"]
        self._bot_user_id: str = identity["user_id"]
        handler = SocketModeHandler(self._app(), self._app_token)
        try:
            with checking_token("SLACK_APP_TOKEN", "Basic Information"):
                handler.connect()  # type: ignore[no-untyped-call]
            log.info("Connected to Slack (%s).", identity.get("team", self._team_id))
            stopping.wait()
        finally:
            handler.close()  # type: ignore[no-untyped-call]

    def _app(self) -> App:
        app = App(
            client=self._client,
            # Bolt otherwise acknowledges first, and a question that then can't be recorded is lost.
            process_before_response=True,
            token_verification_enabled=False,
            request_verification_enabled=False,
            raise_error_for_unhandled_request=False,
        )
        app.event("app_mention")(self._on_mention)
        # An event without a listener is not acknowledged, and Slack would send it again and again.
        app.event("message")(lambda: None)
        app.error(_on_error)
        return app

    def _on_mention(self, body: dict[str, Any], event: dict[str, Any]) -> None:
        if event.get("bot_id"):
            return
        place = Place(
            platform="slack",
            workspace_id=self._team_id,
            channel_id=event["channel"],
            user_id=event["user"],
            message_id=event["ts"],
            thread_id=event.get("thread_ts") or event["ts"],
            home=True,
            shared=bool(body.get("is_ext_shared_channel")),
        )
        question = Question(text=clean(typed_text(event.get("text", ""), self._bot_user_id)))
        self._queue.submit(
            Job(place=place, asked_at=datetime.fromtimestamp(float(event["ts"]), UTC), request=question)
        )


def _on_error(error: Exception) -> BoltResponse:
    log.error(
        "An event was left for Slack to send again: %s", error, exc_info=not isinstance(error, FootnoteError)
    )
    return BoltResponse(status=500)
