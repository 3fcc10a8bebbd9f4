import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from slack_bolt import App, BoltRequest
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk import WebClient, WebhookClient
from slack_sdk.errors import SlackApiError

from tests.standins.slack import SlackStandIn, pings, previews, text_of

FILE_MODAL = {
    "type": "modal",
    "callback_id": "upload",
    "title": {"type": "plain_text", "text": "Upload"},
    "submit": {"type": "plain_text", "text": "Add"},
    "blocks": [
        {
            "type": "input",
            "block_id": "files",
            "label": {"type": "plain_text", "text": "Files"},
            "element": {"type": "file_input", "action_id": "chosen"},
        }
    ],
}


def section(text, **options):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text, **options}}


def actions(value="yes"):
    button = {
        "type": "button",
        "action_id": "go",
        "value": value,
        "text": {"type": "plain_text", "text": "Go"},
    }
    return {"type": "actions", "elements": [button]}


def error_of(method, **arguments):
    with pytest.raises(SlackApiError) as raised:
        method(**arguments)
    return raised.value.response["error"]


def build_app(slack):
    client = WebClient(slack.bot_token, base_url=slack.api_url)
    app = App(client=client, signing_secret=slack.signing_secret, process_before_response=True)
    app.event("app_mention")(lambda event, say: say("Friday", thread_ts=event["ts"]))
    app.event("message")(lambda: None)
    app.command("/quiet")(lambda ack: ack())
    app.command("/confirm")(lambda ack: ack(text="Sure?", blocks=[actions()]))

    @app.action("go")
    def confirm(ack, respond, action):
        respond(f"Done: {action['value']}")
        ack()

    @app.shortcut("add")
    def open_modal(ack, client, body):
        client.views_open(trigger_id=body["trigger_id"], view=FILE_MODAL)
        ack()

    @app.view("upload")
    def check_files(ack, view):
        [file] = view["state"]["values"]["files"]["chosen"]["files"]
        ack() if file["filetype"] == "pdf" else ack(response_action="errors", errors={"files": "PDF only"})

    return app


@pytest.fixture
def slack():
    with SlackStandIn() as slack:
        yield slack


@pytest.fixture
def client(slack):
    return WebClient(slack.bot_token, base_url=slack.api_url)


@pytest.fixture
def over_http(slack):
    app = build_app(slack)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            response = app.dispatch(BoltRequest(body=body, headers=dict(self.headers)))
            self.send_response(response.status)
            self.send_header("Content-Type", response.first_headers()["content-type"])
            self.end_headers()
            self.wfile.write(response.body.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        slack.deliver_over_http(f"http://127.0.0.1:{server.server_port}/slack/events")
        yield
        server.shutdown()


def test_socket_mode_delivers_a_mention_twice_and_again_after_reconnecting(slack):
    handler = SocketModeHandler(build_app(slack), slack.app_token, ping_interval=0.5)
    question = slack.ask("Is 1 < 2?")
    handler.connect()
    try:
        assert [text_of(reply) for reply in slack.wait_for_replies(question)] == ["Friday"]
        events = [delivery.payload["event"] for delivery in slack.wait_for_acks(question)]
        assert [event["type"] for event in events] == ["app_mention", "message"]
        assert events[0]["text"] == f"{slack.mention} Is 1 &lt; 2?"
        slack.disconnect()
        assert [delivery.attempt for delivery in slack.redeliver(question)] == [1, 1]
        assert len(slack.wait_for_replies(question, 2)) == 2
        assert slack.command("/confirm").ack["text"] == "Sure?"
        slack.wait_for_acks()
    finally:
        handler.close()
    assert slack.violations == []


def test_a_button_replaces_its_ephemeral_message_where_the_bot_is_absent(slack, over_http):
    slack.command("/confirm", channel=slack.without_bot)
    delivery = slack.click(slack.ephemerals()[0], "Go")
    assert "message" not in delivery.payload
    assert [text_of(message) for message in slack.ephemerals()] == ["Done: yes"]
    assert slack.ephemerals(slack.admin) == []


def test_a_modal_stays_open_until_its_submission_is_accepted(slack, over_http):
    slack.shortcut("add", slack.say("notes"))
    modal = slack.wait_for_modal()
    assert slack.submit(modal, files=[("a.exe", b"")])["errors"] == {"files": "PDF only"}
    assert slack.submit(modal, files=[("a.pdf", b"%PDF")]) == {}
    assert slack.modals() == []


def test_a_late_ack_is_a_violation(slack, over_http):
    slack.limits.ack = 0
    delivery = slack.command("/quiet", wait=False)
    assert slack.wait_until(lambda: slack.violations)[0].error == "operation_timeout"
    assert slack.unacked() == [delivery]


def test_triggers_and_response_urls_run_out(slack, client, over_http):
    first, second = (slack.command("/quiet").payload for _ in range(2))
    client.views_open(trigger_id=first["trigger_id"], view=FILE_MODAL)
    slack.limits.trigger = 0
    for payload in (first, second):
        error_of(client.views_open, trigger_id=payload["trigger_id"], view=FILE_MODAL)
    statuses = [WebhookClient(first["response_url"]).send(text="Hello").status_code for _ in range(6)]
    assert statuses == [200] * 5 + [404]
    assert [v.error for v in slack.violations] == ["exchanged_trigger_id", "expired_trigger_id", "used_url"]


@pytest.mark.parametrize(
    "blocks",
    [
        [section("x" * 3001)],
        [section("")],
        [section("x")] * 51,
        [actions("x" * 2001)],
        [{"type": "markdown", "text": "x" * 6001}] * 2,
        [{"type": "context", "elements": [{"type": "mrkdwn", "text": "x"}] * 11}],
        [{"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [{"type": "text"}]}]}],
        FILE_MODAL["blocks"],
    ],
)
def test_blocks_past_a_limit_are_rejected(slack, client, blocks):
    assert (
        error_of(client.chat_postMessage, channel=slack.general, text="x", blocks=blocks) == "invalid_blocks"
    )
    assert len(slack.violations) == 1
    assert slack.messages() == []


def test_an_update_holds_less_text_than_a_post(slack, client):
    posted = client.chat_postMessage(channel=slack.general, text="x" * 4001)
    assert (
        error_of(client.chat_update, channel=slack.general, ts=posted["ts"], text="y" * 4001)
        == "msg_too_long"
    )
    client.chat_delete(channel=slack.general, ts=posted["ts"])
    assert slack.messages() == []


def test_refusals_that_a_correct_client_can_meet_are_not_violations(slack, client):
    hidden = slack.add_channel("hidden", private=True, bot=False)
    assert error_of(WebClient("xoxb-wrong", base_url=slack.api_url).auth_test) == "invalid_auth"
    assert error_of(client.chat_postMessage, channel=slack.without_bot, text="x") == "not_in_channel"
    assert error_of(client.chat_postMessage, channel=hidden, text="x") == "channel_not_found"
    assert client.users_info(user=slack.guest)["user"]["is_restricted"]
    assert client.conversations_info(channel=slack.shared)["channel"]["is_ext_shared"]
    slack.scopes.remove("users:read")
    assert error_of(client.users_info, user=slack.admin) == "missing_scope"
    assert "users:read" not in client.auth_test().headers["x-oauth-scopes"]
    assert slack.violations == []


def test_replies_come_in_pages_with_metadata_on_request(slack, client):
    question = slack.say("Hello")
    place = {"channel": slack.general, "ts": question["ts"]}
    metadata = {"event_type": "answer", "event_payload": {"job": "1"}}
    client.reactions_add(channel=slack.general, timestamp=question["ts"], name="eyes")
    assert slack.reactions(question) == ["eyes"]
    client.chat_postMessage(channel=slack.general, thread_ts=question["ts"], text="Hi", metadata=metadata)
    pages = [
        page["messages"] for page in client.conversations_replies(**place, limit=1, include_all_metadata=True)
    ]
    assert [[message.get("metadata") for message in page] for page in pages] == [[None], [metadata]]
    assert client.conversations_replies(**place)["messages"][1]["metadata"] == {"event_type": "answer"}
    assert len(client.conversations_history(channel=slack.general)["messages"]) == 1


def test_a_method_takes_only_so_many_calls_in_a_minute(slack, client):
    slack.limits.metered = True
    group = slack.add_usergroup([slack.member])
    for _ in range(20):
        client.usergroups_users_list(usergroup=group)
    assert error_of(client.usergroups_users_list, usergroup=group) == "ratelimited"
    assert client.users_info(user=slack.member)["ok"]


def test_a_download_without_the_token_or_scope_gets_the_login_page(slack, client):
    [stub] = slack.say("", channel=slack.shared, files=[("my notes.pdf", b"%PDF")])["files"]
    url = client.files_info(file=stub["id"])["file"]["url_private_download"]

    def download(token):
        with urllib.request.urlopen(
            urllib.request.Request(url, headers={"Authorization": f"Bearer {token}"})
        ) as r:
            return r.read()

    assert stub["file_access"] == "check_file_info"
    assert download(slack.bot_token) == b"%PDF"
    assert b"Sign in" in download("")
    slack.scopes.remove("files:read")
    assert b"Sign in" in download(slack.bot_token)


@pytest.mark.parametrize(
    ("message", "pinged"),
    [
        ({"text": "<!channel> <@U1> &lt;@U2&gt; @here"}, {"channel", "U1"}),
        ({"text": "x", "blocks": [section("@here")]}, {"here"}),
        ({"text": "x", "blocks": [section("@here", verbatim=True)]}, set()),
        (
            {"text": "<!subteam^S1>", "blocks": [{"type": "markdown", "text": "@everyone"}]},
            {"S1", "everyone"},
        ),
    ],
)
def test_pings_follow_slacks_parsing(slack, client, message, pinged):
    client.chat_postMessage(channel=slack.general, **message)
    assert pings(slack.messages()[0]) == pinged


def test_links_unfurl_unless_both_switches_are_off(slack, client):
    for switches in ({"unfurl_links": False}, {"unfurl_links": False, "unfurl_media": False}):
        client.chat_postMessage(channel=slack.general, text="<https://example.com|a>", **switches)
    assert [previews(message) for message in slack.messages()] == [["https://example.com"], []]
