import logging

from core.settings import read_settings
from footnote.logs import _Formatter


def test_secrets_are_taken_out_of_any_librarys_lines():
    formatter = _Formatter(read_settings({"SLACK_BOT_TOKEN": "xoxb-secret-1"}), for_server=False)
    line = "xoxb-secret-1 postgres://me:pw@db/x /webhooks/12/aW50.ZX-y/messages https://hooks.slack.com/commands/T/1/k"
    assert formatter.format(logging.makeLogRecord({"msg": line})) == (
        "[hidden] postgres://[hidden]@db/x /webhooks/[hidden]/messages https://hooks.slack.com/[hidden]"
    )


def test_so_are_the_sources_credentials_and_keys():
    variables = {"FOOTNOTE_WIKI_TOKEN": "wiki-token-1", "FOOTNOTE_SECRET_KEY": f"{'n' * 32},{'o' * 32}"}
    formatter = _Formatter(read_settings(variables), for_server=False)
    assert formatter.format(logging.makeLogRecord({"msg": f"wiki-token-1 {'o' * 32}"})) == "[hidden] [hidden]"
