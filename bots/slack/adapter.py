"""Connecting to Slack, by Socket Mode or HTTP."""

import logging
import os
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from slack_bolt import App, BoltContext, BoltResponse
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_bolt.error import BoltError
from slack_sdk.socket_mode.client import BaseSocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest

from bots.commands.context import CommandServices
from bots.following import Watcher
from bots.slack.api import checking_token, explained, signed_in, web_client
from bots.slack.callers import Body, SlackServices
from bots.slack.checks import check_connection
from bots.slack.dialogs import Dialogs
from bots.slack.directory import Directory
from bots.slack.events import Events
from bots.slack.interactions import Interactions
from bots.slack.watching import Watching
from core.errors import FootnoteError, UnavailableError
from core.protocols import JobQueue

log = logging.getLogger(__name__)
# Bolt warns at each start that it has both a client and SLACK_BOT_TOKEN, which is as it should be.
_bolt_log = logging.getLogger("slack_bolt")
_bolt_log.setLevel(logging.ERROR)

LANES = 16
# Slack wants its acknowledgement within 3 s, and the listeners' calls come before it.
LISTENER_TIMEOUT_SECONDS = 2


class SlackAdapter:
    def __init__(self, services: CommandServices, queue: JobQueue) -> None:
        self._services = services
        self._queue = queue
        self._settings = services.settings.slack
        self._client = web_client(self._settings)
        self.http_app: App | None = None  # set once the token is known to work
        if not (self._settings.app_token or self._settings.signing_secret):
            raise FootnoteError("SLACK_APP_TOKEN is not set; `footnote setup slack` shows how to make one.")

    def run(self, stopping: Event) -> None:
        identity = signed_in(self._settings)
        quick = web_client(self._settings, LISTENER_TIMEOUT_SECONDS)
        directory = Directory(quick, identity["team_id"], identity["user_id"])
        slack = SlackServices(quick, directory, self._services, self._queue)
        watching = Watching(Watcher(self._services, self._queue), identity["team_id"], identity["user_id"])
        try:
            with explained():
                app = self._app(slack, watching)
        except BoltError as error:  # Bolt checks the token again, which has only just worked.
            raise UnavailableError("Slack is busy or failing.") from error
        if not self._settings.app_token:
            self.http_app = app
            log.info("Ready for Slack's requests over HTTP.")
            watching.catch_up(stopping)
            stopping.wait()
            return
        # First by itself, because the Socket Mode client would log a refusal at length.
        check_connection(self._settings)
        handler = _OrderedHandler(app, self._settings.app_token, directory)
        try:
            with checking_token("SLACK_APP_TOKEN", "Basic Information"):
                handler.connect()  # type: ignore[no-untyped-call]
            log.info("Connected to Slack (%s).", identity.get("team", identity["team_id"]))
            watching.catch_up(stopping)
            stopping.wait()
        finally:
            handler.finish()

    def _app(self, slack: SlackServices, watching: Watching) -> App:
        # With these, which are of no use to Footnote, Bolt drops the token for OAuth. No option prevents it.
        for variable in ("SLACK_CLIENT_ID", "SLACK_CLIENT_SECRET"):
            os.environ.pop(variable, None)
        app = App(
            client=self._client,
            signing_secret=self._settings.signing_secret,
            # Bolt otherwise acknowledges first, and a question that then can't be recorded is lost.
            process_before_response=True,
            # With no secret there is nothing to check; Socket Mode needs no signatures.
            request_verification_enabled=bool(self._settings.signing_secret),
            logger=_bolt_log,
        )
        events = Events(slack, watching)
        app.use(_only_ours(slack.directory))
        for name in ("app_mention", "message"):
            app.event(name)(events.on_message)
        watching.register(app)
        # Slack sends an event again and again unless a listener has taken it.
        app.event(re.compile(""))(lambda: None)
        Interactions(slack).register(app)
        Dialogs(slack).register(app)
        app.error(_on_error)
        return app


class _OrderedHandler(SocketModeHandler):
    """Handles one thread's messages in the order they came, and different threads side by side."""

    def __init__(self, app: App, app_token: str, directory: Directory) -> None:
        self._directory = directory
        self._lanes = [ThreadPoolExecutor(1, "slack") for _ in range(LANES)]
        super().__init__(app, app_token, concurrency=1)

    def handle(self, client: BaseSocketModeClient, req: SocketModeRequest) -> None:
        # Before the lanes, or a command could overtake the news that its channel has been shared.
        self._directory.notice(req.payload)
        event = req.payload.get("event", {})
        # A direct message's whole channel is one conversation.
        direct = event.get("channel") if str(event.get("channel")).startswith("D") else None
        thread = event.get("thread_ts") or direct or event.get("ts") or req.envelope_id
        self._lanes[hash(thread) % LANES].submit(super().handle, client, req)  # type: ignore[arg-type]

    def finish(self) -> None:
        self.close()  # type: ignore[no-untyped-call]
        for lane in self._lanes:
            lane.shutdown()


def _only_ours(directory: Directory) -> Callable[..., BoltResponse | None]:
    """The same app may be installed in other workspaces, whose events then come here as well."""

    def check(context: BoltContext, body: Body, next: Callable[[], BoltResponse]) -> BoltResponse | None:
        if context.team_id == directory.team_id:
            directory.notice(body)
            return next()
        log.warning(
            "Ignored a request from the workspace %s, to which the token doesn't belong.", context.team_id
        )
        return BoltResponse(status=200, body="")

    return check


def _on_error(error: Exception) -> BoltResponse:
    unexpected = None if isinstance(error, FootnoteError) else error
    log.error("An event was left for Slack to send again: %s", error, exc_info=unexpected)
    return BoltResponse(status=500)
