"""The Slack app's manifest, which is also the list of what `footnote doctor` checks."""

import json
from typing import Any
from urllib.parse import quote

from bots.commands.slash import SLASHES, Slash
from bots.slack.dialogs import ADD_SHORTCUT, ASK_SHORTCUT, SAVE_SHORTCUT

# Each scope, and what stops working without it.
SCOPES = {
    "app_mentions:read": "mentions",
    "chat:write": "replies",
    "commands": "slash commands and shortcuts",
    "files:read": "uploads",
    "users:read": "checking who is an admin or a guest",
    "usergroups:read": "user groups as admins and helpers",
    "channels:history": "follow-ups in public channels",
    "groups:history": "follow-ups in private channels",
    "im:history": "direct messages",
    "channels:read": "telling a shared channel from others",
    "groups:read": "telling a shared private channel from others",
    "im:read": "commands in direct messages",
    "mpim:read": "commands in group messages",
    "mpim:history": "not posting twice in a group message",
    "mpim:write": "passing a direct message's question on to the helpers",
    "im:write": "sending someone a file or a digest",
    "pins:read": "following a channel's pins",
    "canvases:read": "following a channel's canvases",
    "files:write": "sending someone a cited file, its page or their flashcards",
    "reactions:write": "showing that a reply is coming",
}
EVENTS = (
    "app_mention",
    "message.channels",
    "message.groups",
    "message.im",
    "pin_added",
    "pin_removed",
    "channel_deleted",
    "group_deleted",
    "channel_shared",
    "channel_unshared",
    "subteam_members_changed",
)


def manifest(request_url: str | None = None) -> dict[str, Any]:
    """With a URL, Slack sends its requests there; without, over Socket Mode."""
    to_url = {"request_url": request_url} if request_url else {}
    commands = (
        ("/ask", "Ask the documents a question", "[private] question"),
        ("/kb", "Manage the knowledge base", "upload | list | gaps | teach | use | help"),
        ("/define", "Look a term up in the glossary", "term"),
        *((_name_of(s), s.summary, _hint_for(s)) for s in SLASHES.values()),
    )
    shortcuts = (
        (ASK_SHORTCUT, "Ask about this", "Ask the documents about this message"),
        (ADD_SHORTCUT, "Add to knowledge base", "Index this message, its thread or its files"),
        (SAVE_SHORTCUT, "Save as answer", "Answer with this reply from now on"),
    )
    return {
        "display_information": {
            "name": "Footnote",
            "description": "Answers from your documents, with sources",
        },
        "features": {
            "bot_user": {"display_name": "Footnote", "always_online": True},
            "app_home": {"messages_tab_enabled": True, "messages_tab_read_only_enabled": False},
            "slash_commands": [
                {"command": name, "description": what, "usage_hint": hint, "should_escape": True}
                | ({"url": request_url} if request_url else {})
                for name, what, hint in commands
            ],
            "shortcuts": [
                {"type": "message", "callback_id": callback_id, "name": name, "description": what}
                for callback_id, name, what in shortcuts
            ],
        },
        "oauth_config": {"scopes": {"bot": list(SCOPES)}},
        "settings": {
            "event_subscriptions": {"bot_events": list(EVENTS), **to_url},
            "interactivity": {"is_enabled": True, **to_url},
            "socket_mode_enabled": not request_url,
        },
    }


def _name_of(slash: Slash) -> str:
    """Slack has a /search of its own, and refuses a whole manifest that claims the name."""
    return "/kb-search" if slash.name == "search" else f"/{slash.name}"


def _hint_for(slash: Slash) -> str:
    return "[private] " * slash.may_be_private + f"[{slash.option}]" + " [count]" * slash.takes_count


def create_link(app_manifest: dict[str, Any]) -> str:
    packed = quote(json.dumps(app_manifest, separators=(",", ":")), safe="")
    return f"https://api.slack.com/apps?new_app=1&manifest_json={packed}"
