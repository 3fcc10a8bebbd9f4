"""Discord's errors: an HTTP status, and a JSON body with a numeric code."""

import math

from tests.standins.server import RejectionError, json_response

ERRORS = {
    0: (404, "404: Not Found"),
    10003: (404, "Unknown Channel"),
    10004: (404, "Unknown Guild"),
    10007: (404, "Unknown Member"),
    10008: (404, "Unknown Message"),
    10013: (404, "Unknown User"),
    10015: (404, "Unknown Webhook"),
    10062: (404, "Unknown interaction"),
    40058: (400, "Cannot send messages in a forum channel"),
    40060: (400, "Interaction has already been acknowledged."),
    50001: (403, "Missing Access"),
    50005: (403, "Cannot edit a message authored by another user"),
    50006: (400, "Cannot send an empty message"),
    50013: (403, "Missing Permissions"),
    50024: (400, "Cannot execute action on this channel type"),
    50027: (401, "Invalid Webhook Token"),
    50035: (400, "Invalid Form Body"),
    50083: (400, "Thread is archived"),
    50109: (400, "The request body contains invalid JSON."),
    160002: (400, "Cannot reply without permission to read message history"),
    160004: (400, "A thread has already been created for this message"),
    160005: (403, "Thread is locked"),
}


def refused(code, violation=None):
    status, message = ERRORS[code]
    return RejectionError(code, json_response({"code": code, "message": message}, status), violation)


def invalid_form(detail, field="body", is_violation=True):
    errors = {field: {"_errors": [{"code": "INVALID", "message": detail}]}}
    body = {"code": 50035, "message": "Invalid Form Body", "errors": errors}
    return RejectionError(50035, json_response(body, 400), detail if is_violation else None)


def reject_problems(problems):
    if problems := list(problems):
        raise invalid_form("; ".join(problems))


def unauthorized():
    return RejectionError(401, json_response({"code": 0, "message": "401: Unauthorized"}, 401))


def rate_limited(seconds):
    body = {"message": "You are being rate limited.", "retry_after": seconds, "global": False}
    # Without Via, discord.py takes a 429 for a Cloudflare ban and doesn't retry.
    return json_response(body, 429, {"Retry-After": str(math.ceil(seconds)), "Via": "1.1 google"})
