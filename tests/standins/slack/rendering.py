"""What a message does in a Slack client: its text, buttons, pings and link previews.

Where Slack's behaviour is undocumented (mentions in `markdown` blocks or in code), the worst is assumed.
"""

import html
import re

MENTION = re.compile(
    r"<(?:@|!subteam\^)([A-Z0-9]+)(?:\|[^>]*)?>|<!(channel|here|everyone|group)(?:\|[^>]*)?>"
)
BARE_BROADCAST = re.compile(r"(?<![\w/])@(channel|here|everyone)\b")
LINK = re.compile(r"https?://[^\s<>|)]+")


def text_of(message):
    """Everything readable in a message or view, markup included; the fallback text only without blocks."""
    if not message.get("blocks"):
        return html.unescape(message.get("text", ""))
    return "\n".join(filter(None, map(_readable, message["blocks"])))


def buttons(message):
    """[{"label", "action_id", "value", "block_id", "type", ...}] for a message or view."""
    found = []
    for block in message.get("blocks", []):
        for node in _nodes(block):
            if node.get("type") == "button":
                faces = [node]
            elif node.get("type") == "feedback_buttons":
                faces = [node["positive_button"], node["negative_button"]]
            else:
                continue
            shared = {
                "type": node["type"],
                "action_id": node.get("action_id"),
                "block_id": block.get("block_id"),
            }
            found += [{**face, **shared, "label": face["text"]["text"]} for face in faces]
    return found


def pings(message):
    """Who is notified: user and group ids, "channel", "here" and "everyone"."""
    links_names = message.get("link_names") or message.get("parse") == "full"
    found = _mentions(message.get("text", ""), links_names)
    for attachment in message.get("attachments", []):
        found |= _mentions(f"{attachment.get('pretext', '')} {attachment.get('text', '')}", links_names)
    for node in _nodes([message.get("blocks"), message.get("attachments")]):
        match node.get("type"):
            case "mrkdwn" | "markdown":
                found |= _mentions(node["text"], not node.get("verbatim"))
            case "broadcast" | "user" | "usergroup":
                found.add(node.get("range") or node.get("user_id") or node["usergroup_id"])
    return found


def previews(message):
    """The links that could unfurl. Any of them might be media, so both switches must be off."""
    switched_off = message.get("unfurl_links") is False and message.get("unfurl_media") is False
    if switched_off or message.get("is_ephemeral"):
        return []
    links = LINK.findall(message.get("text", ""))
    for node in _nodes(message.get("blocks")):
        if node.get("type") in ("mrkdwn", "markdown"):
            links += LINK.findall(node["text"])
        elif node.get("type") == "link":
            links.append(node["url"])
    return list(dict.fromkeys(links))


def _mentions(text, links_names):
    found = {identifier or broadcast for identifier, broadcast in MENTION.findall(text)}
    return found | set(BARE_BROADCAST.findall(text) if links_names else ())


def _nodes(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _nodes(item)


def _readable(node):
    match node.get("type"):
        case "mrkdwn":
            return html.unescape(node["text"])
        case "plain_text" | "markdown" | "text":
            return node["text"]
        case "link":
            return node.get("text") or node["url"]
        case "channel" | "user" | "usergroup" as kind:
            return ("#" if kind == "channel" else "@") + node[f"{kind}_id"]
        case "rich_text_section" | "rich_text_quote" | "rich_text_preformatted":
            return "".join(map(_readable, node["elements"]))
        case "actions" | "context_actions":
            return ""
    parts = [node.get("label"), node.get("text"), *node.get("fields", []), *node.get("elements", [])]
    return "\n".join(_readable(part) for part in parts if isinstance(part, dict))
