"""REST routes for answering an interaction: the callback, then its webhook."""

import time

from tests.standins.discord import messages
from tests.standins.discord.errors import invalid_form, refused, reject_problems
from tests.standins.discord.interactions import AUTOCOMPLETE, COMMAND, COMPONENT, MODAL_SUBMIT
from tests.standins.discord.limits import choice_problems, modal_problems
from tests.standins.discord.rendering import EPHEMERAL, LOADING, is_ephemeral
from tests.standins.discord.routing import route

MESSAGE, DEFERRED_MESSAGE, DEFERRED_UPDATE, UPDATE, CHOICES, MODAL = 4, 5, 6, 7, 8, 9
CALLBACKS = {
    COMMAND: (MESSAGE, DEFERRED_MESSAGE, MODAL),
    COMPONENT: (MESSAGE, DEFERRED_MESSAGE, DEFERRED_UPDATE, UPDATE, MODAL),
    AUTOCOMPLETE: (CHOICES,),
    MODAL_SUBMIT: (MESSAGE, DEFERRED_MESSAGE, DEFERRED_UPDATE, UPDATE),
}
COMMAND_REPLY = 20


def _send(world, interaction, body):
    if interaction.channel not in world.channels:
        raise refused(10003)
    application_id = world.server.application_id
    metadata = {"id": interaction.id, "type": interaction.type, "user": world.users[interaction.user]}
    message = messages.draft(world, world.channels[interaction.channel], world.server.bot_user, body) | {
        "type": COMMAND_REPLY if interaction.type == COMMAND and not interaction.sent else 0,
        "webhook_id": application_id,
        "application_id": application_id,
        "interaction_metadata": metadata | {"authorizing_integration_owners": {}},
        "recipient": interaction.user,
    }
    messages.check(message, body)
    interaction.sent.append(messages.key_of(message))
    return messages.publish(world, message, messages.allowed_in(body, messages.USER_MENTIONS))


def _existing(world, key):
    if key not in world.messages:
        raise refused(10008)
    return world.messages[key]


def _apply_callback(world, interaction, kind, data):
    """Return the message that the callback made or concerns, if any."""
    if kind == MESSAGE:
        return _send(world, interaction, data)
    if kind == DEFERRED_MESSAGE:
        return _send(world, interaction, {"flags": (data.get("flags") or 0) & EPHEMERAL | LOADING})
    if kind == UPDATE:
        return messages.edit(world, _existing(world, interaction.source), data, messages.USER_MENTIONS)
    if kind == CHOICES:
        reject_problems(choice_problems(data.get("choices") or []))
        interaction.choices = data.get("choices") or []
    elif kind == MODAL:
        reject_problems(modal_problems(data))
        interaction.modal = data
    return world.messages.get(interaction.source) if kind == DEFERRED_UPDATE else None


@route("POST /interactions/{interaction_id}/{interaction_token}/callback")
def callback(world, call, interaction_id, interaction_token):
    interaction, kind = world.interactions.get(interaction_token), call.body.get("type")
    if not interaction or interaction.id != interaction_id:
        raise refused(10062, "no such interaction")
    if interaction.callback:
        raise refused(40060, "the interaction was already answered")
    if (age := time.monotonic() - interaction.created_at) > world.server.limits.response:
        raise refused(10062, f"the first response came after {age:.1f} s")
    if kind not in CALLBACKS[interaction.type] or (kind == UPDATE and not interaction.source):
        raise invalid_form(f"callback type {kind} doesn't fit interaction type {interaction.type}", "type")
    message = _apply_callback(world, interaction, kind, call.body.get("data") or {})
    interaction.original = message and messages.key_of(message)
    interaction.callback = call.body
    if call.query.get("with_response", "").lower() not in ("1", "true"):
        return None
    result = {"interaction": {"id": interaction.id, "type": interaction.type}, "resource": {"type": kind}}
    if message:
        result["interaction"] |= {
            "response_message_id": message["id"],
            "response_message_loading": kind == DEFERRED_MESSAGE,
            "response_message_ephemeral": is_ephemeral(message),
        }
    if kind in (MESSAGE, UPDATE):
        result["resource"]["message"] = messages.payload(world, message, has_intent=True)
    return result


def _interaction(world, webhook_id, token):
    interaction = world.interactions.get(token)
    if webhook_id != world.server.application_id or not interaction:
        raise refused(50027, "no such interaction token")
    if not interaction.callback:
        raise refused(10015, "the webhook was used before the interaction's first response")
    if time.monotonic() - interaction.created_at > world.server.limits.token:
        raise refused(50027, "the interaction token has expired")
    return interaction


@route("POST /webhooks/{webhook_id}/{webhook_token}")
def follow_up(world, call, webhook_id, webhook_token):
    interaction = _interaction(world, webhook_id, webhook_token)
    original = world.messages.get(interaction.original)
    if original and original["flags"] & LOADING:
        # The first follow-up takes the placeholder's place, and so keeps its audience.
        message = messages.edit(world, original, call.body, messages.USER_MENTIONS)
    else:
        message = _send(world, interaction, call.body)
    return messages.payload(world, message, has_intent=True)


@route("GET /webhooks/{webhook_id}/{webhook_token}/messages/@original")
@route("PATCH /webhooks/{webhook_id}/{webhook_token}/messages/@original")
@route("DELETE /webhooks/{webhook_id}/{webhook_token}/messages/@original")
@route("GET /webhooks/{webhook_id}/{webhook_token}/messages/{message_id}")
@route("PATCH /webhooks/{webhook_id}/{webhook_token}/messages/{message_id}")
@route("DELETE /webhooks/{webhook_id}/{webhook_token}/messages/{message_id}")
def webhook_message(world, call, webhook_id, webhook_token, message_id=None):
    interaction = _interaction(world, webhook_id, webhook_token)
    key = (interaction.channel, message_id) if message_id else interaction.original
    message = _existing(world, key if key in (interaction.original, *interaction.sent) else None)
    if call.method == "DELETE":
        return messages.delete(world, message)
    if call.method == "PATCH":
        messages.edit(world, message, call.body, messages.USER_MENTIONS)
    return messages.payload(world, message, has_intent=True)
