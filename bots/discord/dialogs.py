"""Discord's dialogs, and the messages that they are opened on."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast

import discord

from bots import phrases
from bots.commands.context import Screen
from bots.commands.failures import failure_screen
from bots.commands.forms import CREDIT_FIELDS, Form, Ticket
from bots.commands.teaching import Picked
from bots.discord import definitions
from bots.discord.api import blocking
from bots.replies.buttons import Button
from bots.replies.paragraphs import note
from core.errors import FootnoteError
from core.human_answers import ANSWER_CHARS
from core.language.text import clean, shorten
from core.settings import Limits

Json = dict[str, Any]

ASK_ABOUT = "ask_about"
# Each is followed by a packed ticket.
HUMAN_ANSWER, AGAIN = "save:", "again:"
INPUT_CHARS = 4000
ID_CHARS = 100


def ask_about(data: Json, limits: Limits) -> discord.ui.Modal:
    if not (text := clean(target(data).get("content", "")).strip()):
        raise FootnoteError("That message has no text to ask about.")
    # The text travels in the dialog, because without the content intent it can't be fetched again.
    about = shorten(text, min(limits.selected_text_chars, INPUT_CHARS))
    question = _input("question", limits.question_chars, placeholder=phrases.ABOUT_SELECTION, required=False)
    return _dialog(
        definitions.ASK_ABOUT,
        ASK_ABOUT,
        discord.ui.Label(text="Your question", component=question),
        discord.ui.Label(text="About", component=_input("about", INPUT_CHARS, about, long=True)),
    )


def human_answer(form: Form, limits: Limits) -> discord.ui.Modal:
    question = _input("question", max(limits.question_chars, len(form.question)), form.question)
    answer = _input("answer", max(ANSWER_CHARS, len(form.answer)), form.answer, long=True)
    return _dialog(
        form.title,
        (HUMAN_ANSWER + form.ticket.packed())[:ID_CHARS],
        discord.ui.Label(text="Question", component=question),
        discord.ui.Label(text="Answer", description=form.hint, component=answer),
        *(
            discord.ui.Label(text=label, component=_input(name, most, form.credit[name], required=False))
            for name, (label, most) in CREDIT_FIELDS.items()
            if name in form.credit
        ),
    )


def entered(data: Json) -> dict[str, str]:
    return dict(_fields(data["components"]))


def submitted(data: Json) -> Form:
    typed = entered(data)
    ticket = Ticket.unpacked(data["custom_id"].removeprefix(HUMAN_ANSWER))
    credit = {name: typed[name] for name in CREDIT_FIELDS if name in typed}
    return Form(ticket, typed["question"], typed["answer"], credit=credit)


def turned_down(form: Form, error: Exception) -> tuple[Screen, list[discord.Embed]]:
    """A submitted dialog is gone for good, so the private reply keeps what was typed, to open it anew."""
    typed = {"Question": form.question, "Answer": form.answer}
    typed |= {CREDIT_FIELDS[name][0]: text for name, text in form.credit.items()}
    again = Button("Edit and try again", (AGAIN + form.ticket.packed())[:ID_CHARS])
    screen = Screen([*failure_screen(error).paragraphs, note("What you typed is kept below.")], [again])
    return screen, [
        discord.Embed(title=name, description=text.strip() or None) for name, text in typed.items()
    ]


def reopened(interaction: discord.Interaction, data: Json) -> Form:
    embeds = interaction.message.embeds if interaction.message else []
    typed = {embed.title: embed.description or "" for embed in embeds}
    ticket = Ticket.unpacked(data["custom_id"].removeprefix(AGAIN))
    credit = {name: typed[label] for name, (label, _) in CREDIT_FIELDS.items() if label in typed}
    return Form(ticket, typed.get("Question", ""), typed.get("Answer", ""), credit=credit)


def picked(interaction: discord.Interaction, data: Json) -> Picked:
    message, client = target(data), interaction.client
    assert client.user
    if isinstance(interaction.channel, discord.Thread):
        thread_id = str(interaction.channel.id)
    else:
        # Where no thread could be opened, a reply to a message does what one would.
        thread_id = message.get("message_reference", {}).get("message_id")
    return Picked(
        id=message["id"],
        at=discord.utils.snowflake_time(int(message["id"])),
        is_ours=message["author"]["id"] == str(client.user.id),
        is_callers=message["author"]["id"] == str(interaction.user.id),
        thread_id=thread_id,
        text=lambda: _with_names(interaction, message),
        author=lambda: blocking(client, _display_name(interaction, message["author"])),
        first_in_thread=lambda: (
            blocking(client, _first(interaction, thread_id))
            if thread_id and thread_id != message["id"]
            else ""
        ),
    )


def target(data: Json) -> Json:
    return cast(Json, data["resolved"]["messages"][data["target_id"]])


async def _display_name(interaction: discord.Interaction, user: Json) -> str:
    """The nickname in this server doesn't come with the message."""
    if interaction.guild:
        with suppress(discord.HTTPException):
            return (await interaction.guild.fetch_member(int(user["id"]))).display_name
    return str(user.get("global_name") or user["username"])


async def _first(interaction: discord.Interaction, message_id: str) -> str:
    """It lies in the channel, except in a forum. Without the content intent it is empty."""
    assert interaction.channel_id
    channel = interaction.channel
    parent = [channel.parent_id] if isinstance(channel, discord.Thread) else []
    for channel_id in (*parent, interaction.channel_id):
        with suppress(discord.HTTPException):
            first = cast(Json, await interaction.client.http.get_message(channel_id, message_id))
            return "" if first["author"].get("bot") else _with_names(interaction, first)
    return ""


def _with_names(interaction: discord.Interaction, message: Json) -> str:
    """An id would mean nothing in Slack, or in another server."""
    guild, bot = interaction.guild, interaction.client.user
    names = {u["id"]: f"@{u.get('global_name') or u['username']}" for u in message.get("mentions", [])}
    if guild:
        names |= {str(role.id): f"@{role.name}" for role in guild.roles}
        names |= {str(channel.id): f"#{channel.name}" for channel in (*guild.channels, *guild.threads)}
    names[str(bot and bot.id)] = ""
    text = re.sub(r"<(?:@[!&]?|#)(\d+)>", lambda match: names.get(match[1], "…"), message.get("content", ""))
    return clean(re.sub(r"<a?(:\w+:)\d+>", r"\1", text)).strip()


def _input(
    name: str, most: int, text: str = "", *, long: bool = False, **options: Any
) -> discord.ui.TextInput[Any]:
    style = discord.TextStyle.paragraph if long else discord.TextStyle.short
    return discord.ui.TextInput(
        custom_id=name, style=style, default=text or None, max_length=min(most, INPUT_CHARS), **options
    )


def _dialog(title: str, custom_id: str, *fields: discord.ui.Label[Any]) -> discord.ui.Modal:
    dialog = discord.ui.Modal(title=title, custom_id=custom_id)
    for field in fields:
        dialog.add_item(field)
    dialog.stop()
    return dialog


def _fields(components: list[Json]) -> Iterator[tuple[str, str]]:
    for holder in components:
        for field in holder.get("components") or [holder["component"]]:
            yield field["custom_id"], field.get("value") or ""
