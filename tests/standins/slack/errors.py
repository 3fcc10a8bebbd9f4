"""Slack's error shape: status 200 with `ok: false`."""

from tests.standins.server import RejectionError, json_response


def refused(error, **extra):
    return RejectionError(error, json_response({"ok": False, "error": error, **extra}))


def malformed(error, detail, status=200):
    body = {"ok": False, "error": error, "response_metadata": {"messages": [f"[ERROR] {detail}"]}}
    return RejectionError(error, json_response(body, status), violation=detail)
