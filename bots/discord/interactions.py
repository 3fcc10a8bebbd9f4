"""Discord's slash commands, context menus, dialogs and buttons."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, cast

import discord

from bots import phrases
from bots.commands import defining, registry
from bots.commands.calls import Button, Caller, Desk, Screen, check_askable
from bots.commands.documents import upload_request
from bots.commands.failures import failure_screen
from bots.discord import content, definitions
from bots.discord.api import ORIGINAL, blocking
from bots.discord.places import attachments_of, caller_for
from bots.listening import typed_request
from bots.replies.splitting import split
from core.errors import FootnoteError
from core.jobs import Job, Question, Request, Say, Task
from core.protocols import JobQueue
from core.text import clean, shorten

Json = dict[str, Any]

ASK_DIALOG = "ask_about"
DEFER_AFTER_SECONDS = 1.0
MOST_CHOICES = 25
CHOICE_CHARS = 100
INPUT_CHARS = 4000


class _Deferral:
    """Made once, by whichever comes first: the job being recorded, or time running short."""

    def __init__(self, interaction: discord.Interaction, *, public: bool) -> None:
        self.interaction = interaction
        self.public = public
        self._lock = asyncio.Lock()

    async def make(self) -> None:
        is_press = self.interaction.type is discord.InteractionType.component
        async with self._lock:
            if not self.interaction.response.is_done():
                await self.interaction.response.defer(ephemeral=not self.public, thinking=not is_press)


class Interactions:
    def __init__(self, desk: Desk, queue: JobQueue) -> None:
        self._desk = desk
        self._queue = queue

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        data = cast(Json, interaction.data)
        if interaction.type is discord.InteractionType.autocomplete:
            await self._suggest(interaction, data)
            return
        try:
            if data.get("name") == definitions.ASK_ABOUT:
                await self._open_ask_about(interaction, data)
                return
            deferral = _Deferral(interaction, public=_is_public(interaction, data))
            # The commands use SQL, which must hold up neither the gateway's loop nor the first response.
            handling = asyncio.create_task(asyncio.to_thread(self._handle, interaction, data, deferral))
            await asyncio.wait([handling], timeout=DEFER_AFTER_SECONDS)
            if not handling.done():
                await deferral.make()
            if screen := await handling:
                await _show(interaction, screen)
        except Exception as error:
            await _show(interaction, failure_screen(error))

    def _handle(self, interaction: discord.Interaction, data: Json, deferral: _Deferral) -> Screen | None:
        """Returns what to show, unless a job will reply."""
        caller = self._caller(interaction)
        if interaction.type is discord.InteractionType.component:
            return registry.press(self._desk, caller, data["custom_id"])
        if interaction.type is discord.InteractionType.modal_submit:
            entered = dict(_entered(data["components"]))
            question = phrases.question_from(entered.get("question", ""), entered.get("about"))
            return self._submit(deferral, question)
        subcommand, options = _options(data)
        match data["name"]:
            case "ask":
                return self._submit(deferral, typed_request(clean(options["question"])))
            case "define":
                return defining.define(self._desk, caller, options["term"])
            case definitions.ADD_FILES:
                files = attachments_of(_target(data).get("attachments", []))
                return self._submit(deferral, upload_request(self._desk, caller, files))
            case "kb" if subcommand == "upload":
                files = attachments_of(data["resolved"]["attachments"][id_] for id_ in options.values())
                return self._submit(deferral, upload_request(self._desk, caller, files))
        result = registry.run(self._desk, caller, subcommand, options)
        return self._submit(deferral, result) if isinstance(result, Task) else cast(Screen, result)

    def _submit(self, deferral: _Deferral, request: Request) -> Screen | None:
        interaction = deferral.interaction
        caller = self._caller(interaction, route="command" if deferral.public else "private")
        if isinstance(request, Question):
            check_askable(self._desk, caller, request)
        job = Job(place=caller.place, asked_at=interaction.created_at, request=request)
        self._queue.submit(job, lambda: blocking(interaction.client, deferral.make()))
        return None

    def _caller(self, interaction: discord.Interaction, route: str = "private") -> Caller:
        assert interaction.channel
        return caller_for(
            self._desk.settings.discord,
            interaction.guild_id,
            interaction.channel,
            interaction.user,
            may_manage=interaction.permissions.manage_guild or interaction.permissions.administrator,
            message_id=str(interaction.id),
            token=interaction.token,
            status_id=ORIGINAL,
            route=route,
        )

    async def _open_ask_about(self, interaction: discord.Interaction, data: Json) -> None:
        limits = self._desk.settings.limits
        if not (text := clean(_target(data).get("content", "")).strip()):
            raise FootnoteError("That message has no text to ask about.")
        # The text travels in the dialog, because without the content intent it can't be fetched again.
        inputs: dict[str, discord.ui.TextInput[Any]] = {
            "Your question": discord.ui.TextInput(
                custom_id="question",
                placeholder=phrases.ABOUT_SELECTION,
                required=False,
                max_length=min(limits.question_chars, INPUT_CHARS),
            ),
            "About": discord.ui.TextInput(
                custom_id="about",
                style=discord.TextStyle.paragraph,
                default=shorten(text, min(limits.selected_text_chars, INPUT_CHARS)),
            ),
        }
        dialog = discord.ui.Modal(title=definitions.ASK_ABOUT, custom_id=ASK_DIALOG)
        for label, field in inputs.items():
            dialog.add_item(discord.ui.Label(text=label, component=field))
        dialog.stop()
        await interaction.response.send_modal(dialog)

    async def _suggest(self, interaction: discord.Interaction, data: Json) -> None:
        subcommand, options = _options(data)
        command = registry.COMMANDS.get(subcommand)
        suggest = command.parameters[0].suggest if command else defining.suggest_terms
        found: dict[str, str] = {}
        with suppress(FootnoteError):
            if suggest:
                typed = clean(str(next(iter(options.values()), "")))
                found = await asyncio.to_thread(suggest, self._desk, self._caller(interaction), typed)
        choices = [
            discord.app_commands.Choice(name=label[-CHOICE_CHARS:], value=value[:CHOICE_CHARS])
            for label, value in found.items()
        ]
        await interaction.response.autocomplete(choices[:MOST_CHOICES])


def _is_public(interaction: discord.Interaction, data: Json) -> bool:
    """A deferral fixes who sees the reply, so this has to be known from the request alone."""
    subcommand, options = _options(data)
    if data.get("name") != "ask":
        return data.get("name") == definitions.ADD_FILES or subcommand == "upload"
    request = typed_request(clean(options["question"]))
    # Nobody else needs to see the help, but a thread's conversation is everyone's to reset.
    resets_thread = (
        isinstance(request, Say) and request.reset and isinstance(interaction.channel, discord.Thread)
    )
    return not options.get("private") and (isinstance(request, Question) or resets_thread)


async def _show(interaction: discord.Interaction, screen: Screen) -> None:
    first, *rest = [content.content(part) for part in split(screen.paragraphs, content.fits)]
    view = _view(screen.buttons)
    if interaction.response.is_done():
        await interaction.edit_original_response(content=first, view=view)
    elif interaction.type is discord.InteractionType.component:
        await interaction.response.edit_message(content=first, view=view)
    else:
        await interaction.response.send_message(first, view=view, ephemeral=True, suppress_embeds=True)
    for text in rest:
        await interaction.followup.send(text, ephemeral=True, suppress_embeds=True)


def _view(buttons: Sequence[Button]) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for button in buttons:
        style = discord.ButtonStyle.danger if button.confirms else discord.ButtonStyle.secondary
        view.add_item(discord.ui.Button(label=button.label, custom_id=button.action, style=style))
    # A stopped view isn't kept in memory. Presses come to on_interaction, so they outlive a restart.
    view.stop()
    return view


def _options(data: Json) -> tuple[str, Json]:
    """The subcommand, if any, and the options by name. A person or role is given as its mention."""
    subcommand, options = "", data.get("options", [])
    if options and options[0]["type"] == definitions.SUBCOMMAND:
        subcommand, options = options[0]["name"], options[0].get("options", [])
    values = {option["name"]: option["value"] for option in options}
    for option in options:
        if option["type"] == definitions.PERSON_OR_ROLE:
            is_role = option["value"] in data.get("resolved", {}).get("roles", {})
            values[option["name"]] = f"<@{'&' * is_role}{option['value']}>"
    return subcommand, values


def _target(data: Json) -> Json:
    return cast(Json, data["resolved"]["messages"][data["target_id"]])


def _entered(components: list[Json]) -> Iterator[tuple[str, str]]:
    for holder in components:
        for field in holder.get("components") or [holder["component"]]:
            yield field["custom_id"], field.get("value") or ""
