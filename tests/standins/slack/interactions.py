"""The deliveries for commands, shortcuts, clicks and modal submissions, and what their acks do."""

import copy

from tests.standins.server import RejectionError
from tests.standins.slack.delivery import Delivery
from tests.standins.slack.endpoints import show_response
from tests.standins.slack.rendering import buttons
from tests.standins.slack.web_api import checked_view
from tests.standins.slack.workspace import APP_ID, on_the_wire


def command(workspace, name, text, user, channel):
    def show_ack(ack):
        if ack.get("text") or ack.get("blocks"):
            show_response(workspace, user, channel, ack)

    payload = {
        "command": name,
        "text": text,
        "team_id": workspace.server.team_id,
        "team_domain": "workspace",
        "channel_id": channel,
        "channel_name": _channel(workspace, channel)["name"],
        "user_id": user,
        "user_name": workspace.users[user]["name"],
        "api_app_id": APP_ID,
        "is_enterprise_install": "false",
        "response_url": workspace.new_response_url(user, channel),
        "trigger_id": workspace.new_trigger(user),
    }
    return Delivery("slash_commands", payload, _recording_violations(workspace, show_ack))


def shortcut(workspace, callback_id, message, user):
    payload = _interaction(workspace, "message_action", user) | {
        "callback_id": callback_id,
        "action_ts": workspace.new_ts(),
        "channel": _channel(workspace, message["channel"]),
        "message": on_the_wire(message),
        "message_ts": message["ts"],
        "response_url": workspace.new_response_url(user, message["channel"]),
    }
    return Delivery("interactive", payload)


def click(workspace, holder, which, user):
    offered = buttons(holder)
    button = next((b for b in offered if which in (b["label"], b["action_id"], b.get("value"))), None)
    assert button, f"No button {which!r} among {[(b['label'], b['action_id']) for b in offered]}"
    action = {key: button[key] for key in ("type", "action_id", "block_id", "text", "value") if key in button}
    payload = _interaction(workspace, "block_actions", user)
    payload["actions"] = [{**action, "action_ts": workspace.new_ts()}]
    if holder["type"] == "modal":
        container = {"type": "view", "view_id": holder["id"]}
        return Delivery("interactive", payload | {"container": container, "view": copy.deepcopy(holder)})
    channel, is_ephemeral = holder["channel"], holder.get("is_ephemeral", False)
    container = {
        "type": "message",
        "message_ts": holder["ts"],
        "channel_id": channel,
        "is_ephemeral": is_ephemeral,
    }
    if "thread_ts" in holder:
        container["thread_ts"] = holder["thread_ts"]
    payload |= {
        "container": container,
        "channel": _channel(workspace, channel),
        "response_url": workspace.new_response_url(user, channel, holder),
    }
    # Slack doesn't keep ephemeral messages, so it can't send one back.
    return Delivery("interactive", payload if is_ephemeral else payload | {"message": on_the_wire(holder)})


def submission(workspace, view_id, values, files):
    assert view_id in workspace.views, "That modal is not open"
    user, view = workspace.views[view_id]

    def apply_ack(ack):
        match ack.get("response_action"):
            case "errors":
                if unknown := set(ack["errors"]) - set(state):
                    workspace.server.record_violation("ack", "invalid_errors", f"no input blocks {unknown}")
            case "update":
                workspace.show_view(checked_view(workspace, ack.get("view")), user, view_id)
            case "push":
                workspace.show_view(checked_view(workspace, ack.get("view")), user)
            case "clear":
                workspace.views = {key: shown for key, shown in workspace.views.items() if shown[0] != user}
            case _:
                workspace.views.pop(view_id, None)

    state = _state(view, values, [workspace.add_file(file, user) for file in files])
    payload = _interaction(workspace, "view_submission", user)
    payload |= {"view": copy.deepcopy(view) | {"state": {"values": state}}, "response_urls": []}
    return Delivery("interactive", payload, _recording_violations(workspace, apply_ack))


def _state(view, values, files):
    state, unused = {}, set(values)
    for block in view["blocks"]:
        if block["type"] != "input":
            continue
        element = block["element"]
        names = (block["block_id"], element["action_id"])
        unused -= set(names)
        value = (
            files
            if element["type"] == "file_input"
            else next((values[n] for n in names if n in values), None)
        )
        entered = _entered(element, value)
        assert block.get("optional") or any(entered.values()), f"The required input {names} was left empty"
        state[block["block_id"]] = {element["action_id"]: {"type": element["type"], **entered}}
    assert not unused, f"The modal has no inputs named {unused}"
    return state


def _entered(element, value):
    options = {option["value"]: option for option in element.get("options", [])}
    match element["type"]:
        case "file_input":
            assert len(value) <= element.get("max_files", 10), "Slack wouldn't let the user add so many files"
            return {"files": value}
        case "static_select" | "radio_buttons":
            return {"selected_option": options[value] if value else element.get("initial_option")}
        case "multi_static_select" | "checkboxes":
            chosen = element.get("initial_options", []) if value is None else [options[v] for v in value]
            return {"selected_options": chosen}
        case kind if kind.endswith("_select"):
            noun = kind.removeprefix("multi_").removesuffix("s_select")
            return (
                {f"selected_{noun}s": value or []}
                if kind.startswith("multi_")
                else {f"selected_{noun}": value}
            )
    return {"value": element.get("initial_value") if value is None else value}


def _interaction(workspace, kind, user):
    profile = workspace.users[user]
    return {
        "type": kind,
        "api_app_id": APP_ID,
        "team": {"id": workspace.server.team_id, "domain": "workspace"},
        "user": {
            "id": user,
            "username": profile["name"],
            "name": profile["name"],
            "team_id": profile["team_id"],
        },
        "enterprise": None,
        "is_enterprise_install": False,
        "trigger_id": workspace.new_trigger(user),
    }


def _channel(workspace, channel):
    return {"id": channel, "name": workspace.channels[channel].get("name", "directmessage")}


def _recording_violations(workspace, apply_ack):
    """An ack gets no reply that could carry an error."""

    def on_ack(ack):
        try:
            apply_ack(ack)
        except RejectionError as rejection:
            workspace.server.record_violation("ack", rejection.error, rejection.violation or "")

    return on_ack
