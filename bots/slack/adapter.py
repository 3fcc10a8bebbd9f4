"""Connecting to Slack, by Socket Mode or HTTP."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from slack_bolt import App, BoltContext, BoltResponse
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_bolt.error import BoltError
from slack_sdk.socket_mode.client import BaseSocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest

from bots.commands.context import Desk
from bots.following import Watcher
from bots.slack.api import checking_token, explained, web_client
from bots.slack.callers import Office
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
    def __init__(self, desk: Desk, queue: JobQueue) -> None:
        self._desk = desk
        self._queue = queue
        self._settings = desk.settings.slack
        self._client = web_client(self._settings)
        self.http_app: App | None = None  # set once the token is known to work
        if not (self._settings.app_token or self._settings.signing_secret):
            raise FootnoteError("SLACK_APP_TOKEN is not set; `footnote setup slack` shows how to make one.")

    def run(self, stopping: Event) -> None:
        with checking_token("SLACK_BOT_TOKEN", "OAuth & Permissions"):
            identity = self._client.auth_test()
        watching = Watching(Watcher(self._desk, self._queue), identity["team_id"], identity["user_id"])
        try:
            with explained():
                app = self._app(identity["team_id"], identity["user_id"], watching)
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
        handler = _OrderedHandler(app, self._settings.app_token)
        try:
            with checking_token("SLACK_APP_TOKEN", "Basic Information"):
                handler.connect()  # type: ignore[no-untyped-call]
            log.info("Connected to Slack (%s).", identity.get("team", identity["team_id"]))
            watching.catch_up(stopping)
            stopping.wait()
        finally:
            handler.finish()

    def _app(self, team_id: str, bot_user_id: str, watching: Watching) -> App:
        app = App(
            client=self._client,
            signing_secret=self._settings.signing_secret,
            # Bolt otherwise acknowledges first, and a question that then can't be recorded is lost.
            process_before_response=True,
            # With no secret there is nothing to check; Socket Mode needs no signatures.
            request_verification_enabled=bool(self._settings.signing_secret),
            logger=_bolt_log,
        )
        quick = web_client(self._settings, LISTENER_TIMEOUT_SECONDS)
        directory = Directory(quick, team_id, bot_user_id)
        events = Events(quick, directory, self._desk, self._queue, watching)
        app.use(_only_from(team_id))
        for name in ("app_mention", "message"):
            app.event(name)(events.on_message)
        watching.register(app)
        office = Office(quick, directory, self._desk, self._queue)
        Interactions(office).register(app)
        Dialogs(office).register(app)
        app.error(_on_error)
        return app


class _OrderedHandler(SocketModeHandler):
    """Handles one thread's messages in the order they came, and different threads side by side."""

    def __init__(self, app: App, app_token: str) -> None:
        self._lanes = [ThreadPoolExecutor(1, "slack") for _ in range(LANES)]
        super().__init__(app, app_token, concurrency=1)

    def handle(self, client: BaseSocketModeClient, req: SocketModeRequest) -> None:
        event = req.payload.get("event", {})
        # A direct message's whole channel is one conversation.
        direct = event.get("channel") if str(event.get("channel")).startswith("D") else None
        thread = event.get("thread_ts") or direct or event.get("ts") or req.envelope_id
        self._lanes[hash(thread) % LANES].submit(super().handle, client, req)  # type: ignore[arg-type]

    def finish(self) -> None:
        self.close()  # type: ignore[no-untyped-call]
        for lane in self._lanes:
            lane.shutdown()


def _only_from(team_id: str) -> Callable[..., BoltResponse | None]:
    """The same app may be installed in other workspaces, whose events then come here as well."""

    def check(context: BoltContext, next: Callable[[], BoltResponse]) -> BoltResponse | None:
        if context.team_id == team_id:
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
