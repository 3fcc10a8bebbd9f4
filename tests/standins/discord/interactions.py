"""The interactions that users start: commands, autocomplete, context menus, clicks and modals."""

import copy
import time
import uuid
from dataclasses import dataclass, field

from tests.standins.discord import messages
from tests.standins.discord.limits import MESSAGE_COMMAND, SLASH_COMMAND
from tests.standins.discord.rendering import (
    ACTION_ROW,
    BUTTON,
    FILE_UPLOAD,
    LABEL,
    TEXT_INPUT,
    buttons,
    components_of,
)

COMMAND, COMPONENT, AUTOCOMPLETE, MODAL_SUBMIT = 2, 3, 4, 5
SUBCOMMAND, GROUP, USER, CHANNEL, ROLE, MENTIONABLE, ATTACHMENT = 1, 2, 6, 7, 8, 9, 11
ATTACHMENT_SIZE_LIMIT = 10 * 2**20


@dataclass(eq=False)
class Interaction:
    id: str
    type: int
    user: str
    channel: str
    source: tuple | None = None
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    created_at: float = field(default_factory=time.monotonic)
    callback: dict | None = None
    modal: dict | None = None
    choices: list | None = None
    original: tuple | None = None
    sent: list = field(default_factory=list)


def command(world, path, values, user, channel, is_autocomplete=False):
    name, *subcommands = path.removeprefix("/").split()
    root = definition = _registered(world, channel, name, SLASH_COMMAND)
    data = holder = {"id": root["id"], "name": name, "type": SLASH_COMMAND, "resolved": {}}
    for word in subcommands:
        definition = _option_named(definition, word)
        holder["options"] = [{"name": word, "type": definition["type"]}]
        holder = holder["options"][0]
    declared = definition.get("options", [])
    assert not any(option["type"] in (SUBCOMMAND, GROUP) for option in declared), (
        f"/{path} needs a subcommand"
    )
    holder["options"] = [
        _option(world, channel, user, _option_named(definition, key), value, data["resolved"])
        for key, value in values.items()
    ]
    if is_autocomplete:
        assert _option_named(definition, list(values)[-1]).get("autocomplete"), (
            "That option has no autocomplete"
        )
        holder["options"][-1]["focused"] = True
    else:
        missing = [
            option["name"] for option in declared if option.get("required") and option["name"] not in values
        ]
        assert not missing, f"/{path} requires {missing}"
    return _start(world, AUTOCOMPLETE if is_autocomplete else COMMAND, data | _scope(root), user, channel)


def context_menu(world, name, message, user):
    channel = world.channels[message["channel_id"]]
    registered = _registered(world, channel, name, MESSAGE_COMMAND)
    data = {"id": registered["id"], "name": name, "type": MESSAGE_COMMAND, "target_id": message["id"]}
    data["resolved"] = {"messages": {message["id"]: messages.payload(world, message, has_intent=True)}}
    return _start(world, COMMAND, data | _scope(registered), user, channel)


def click(world, message, which, user):
    offered = [
        button for button in buttons(message) if button.get("custom_id") and not button.get("disabled")
    ]
    button = next((b for b in offered if which in (b.get("label"), b["custom_id"], _emoji(b))), None)
    assert button, f"No button {which!r} among {[(b.get('label'), b['custom_id']) for b in offered]}"
    data = {"component_type": BUTTON, "custom_id": button["custom_id"]}
    return _start(world, COMPONENT, data, user, world.channels[message["channel_id"]], message)


def submission(world, opener, values):
    def filled(part):
        if part["type"] == ACTION_ROW:
            return {"type": ACTION_ROW, "components": [filled(child) for child in part["components"]]}
        if part["type"] == LABEL:
            return {"type": LABEL, "component": filled(part["component"])}
        if "custom_id" not in part:
            return {"type": part["type"]}
        value = values.get(part["custom_id"], part.get("value"))
        assert value or not part.get("required", True), (
            f"The required input {part['custom_id']} was left empty"
        )
        if part["type"] == FILE_UPLOAD:
            value = [_attach(world, file, resolved) for file in value or []]
        entered = {"value": value or ""} if part["type"] == TEXT_INPUT else {"values": value or []}
        return {"type": part["type"], "custom_id": part["custom_id"], **entered}

    assert opener.modal, "That interaction opened no modal"
    known = {part.get("custom_id") for part in components_of(opener.modal)} - {None}
    assert known >= set(values), f"The modal's inputs are {known}"
    resolved = {}
    components = [filled(part) for part in opener.modal["components"]]
    data = {"custom_id": opener.modal["custom_id"], "components": components, "resolved": resolved}
    source = world.messages.get(opener.source)
    return _start(world, MODAL_SUBMIT, data, opener.user, world.channels[opener.channel], source)


def _emoji(button):
    return (button.get("emoji") or {}).get("name")


def _scope(registered):
    return {"guild_id": registered["guild_id"]} if "guild_id" in registered else {}


def _registered(world, channel, name, kind):
    available = [*world.commands.get(channel.get("guild_id"), []), *world.commands.get(None, [])]
    found = next((c for c in available if (c["name"], c["type"]) == (name, kind)), None)
    assert found, f"{name!r} is not among the commands synced here: {[c['name'] for c in available]}"
    return found


def _option_named(definition, name):
    options = {option["name"]: option for option in definition.get("options", [])}
    assert name in options, f"{definition['name']} has no {name!r}, only {list(options)}"
    return options[name]


def _attach(world, file, resolved):
    attachment_id = world.attachments.add(file)
    resolved.setdefault("attachments", {})[attachment_id] = world.attachments.payload(attachment_id)
    return attachment_id


def _option(world, channel, user, declared, value, resolved):
    kind, guild = declared["type"], world.guilds.get(channel.get("guild_id"))
    if kind == ATTACHMENT:
        value = _attach(world, value, resolved)
    elif kind == CHANNEL:
        granted = str(world.permissions_of(user, world.channels[value]))
        resolved.setdefault("channels", {})[value] = world.channels[value] | {"permissions": granted}
    elif kind in (USER, MENTIONABLE) and value in world.users:
        resolved.setdefault("users", {})[value] = world.users[value]
        if guild and value in guild["members"]:
            resolved.setdefault("members", {})[value] = _member(world, channel, value)
    elif kind in (ROLE, MENTIONABLE):
        resolved.setdefault("roles", {})[value] = guild["roles"][value]
    elif isinstance(value, str):
        choices = [choice["value"] for choice in declared.get("choices", [])]
        assert value in (choices or [value]), f"Discord would offer only {choices}"
        assert len(value) <= declared.get("max_length", 6000), "Discord wouldn't let the user type so much"
    return {"name": declared["name"], "type": kind, "value": value}


def _member(world, channel, user):
    return world.member(channel["guild_id"], user) | {"permissions": str(world.permissions_of(user, channel))}


def _start(world, kind, data, user, channel, source=None):
    server, guild_id = world.server, channel.get("guild_id")
    interaction = Interaction(world.new_id(), kind, user, channel["id"], source and messages.key_of(source))
    world.interactions[interaction.token] = interaction
    payload = {
        "id": interaction.id,
        "application_id": server.application_id,
        "type": kind,
        "token": interaction.token,
        "version": 1,
        "data": data,
        "channel_id": channel["id"],
        "channel": channel,
        "app_permissions": str(world.permissions_of(server.bot_user, channel)),
        "locale": "en-US",
        "entitlements": [],
        "authorizing_integration_owners": {"0": guild_id or "0"},
        "context": 0 if guild_id else 1,
        "attachment_size_limit": ATTACHMENT_SIZE_LIMIT,
    }
    if guild_id:
        guild = {"id": guild_id, "locale": "en-US", "features": []}
        payload |= {"guild_id": guild_id, "guild": guild, "member": _member(world, channel, user)}
    else:
        payload["user"] = world.users[user]
    if source:
        payload["message"] = messages.payload(world, source, has_intent=True)
    world.gateway.dispatch("INTERACTION_CREATE", guild_id, 0, lambda session: copy.deepcopy(payload))
    return interaction
