"""Discord's slash commands, context menus, dialogs and buttons."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import Any, cast

import discord

from bots import phrases
from bots.commands import defining, following, registry, teaching
from bots.commands.context import Caller, CommandServices, Errand, Pressed, Screen, check_askable
from bots.commands.destinations import EVERYONE
from bots.commands.documents import upload_request
from bots.commands.failures import failure_screen
from bots.commands.forms import Form
from bots.commands.slash import SLASHES
from bots.discord import definitions, dialogs, direct
from bots.discord.api import ORIGINAL, blocking, message_link
from bots.discord.messages import Messages
from bots.discord.places import attachments_of, caller_for
from bots.discord.reading import informs
from bots.discord.responding import Response
from bots.listening import from_message, typed_request, with_files
from core.errors import FootnoteError
from core.jobs import Follow, Job, Question, ReportGaps, Request, Say, Task
from core.language.text import clean, one_line
from core.protocols import JobQueue
from kb.study.requests import MOST_ITEMS

Json = dict[str, Any]

DEFER_AFTER_SECONDS = 1.0
MOST_CHOICES = 25
CHOICE_CHARS = 100


class Interactions:
    def __init__(self, services: CommandServices, queue: JobQueue, messages: Messages) -> None:
        self._messages = messages
        self._services = services
        self._queue = queue

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        data = cast(Json, interaction.data)
        if interaction.type is discord.InteractionType.autocomplete:
            await self._suggest(interaction, data)
            return
        response = Response(
            interaction, public=_is_public(interaction, data), replaces=_replaces(interaction, data)
        )
        limits = self._services.settings.limits
        try:
            if data.get("name") == definitions.ASK_ABOUT and not dialogs.target(data).get("attachments"):
                await interaction.response.send_modal(dialogs.ask_about(data, limits))
                return
            # The commands use SQL, which must hold up neither the gateway's loop nor the first response.
            handling = asyncio.create_task(asyncio.to_thread(self._handle, response, data))
            await asyncio.wait([handling], timeout=DEFER_AFTER_SECONDS)
            if not (handling.done() or _opens_dialog(data)):
                await response.defer()
            match await handling:
                case Form() as form:
                    await interaction.response.send_modal(dialogs.human_answer(form, limits))
                case Screen() as screen:
                    await response.show(screen)
        except Exception as error:
            await response.show(failure_screen(error))

    def _handle(self, response: Response, data: Json) -> Screen | Form | None:
        """Returns what to show, unless a job will reply."""
        interaction = response.interaction
        caller = self._caller(interaction)
        if interaction.type is discord.InteractionType.component:
            return self._press(response, caller, data)
        if interaction.type is discord.InteractionType.modal_submit:
            return self._take_dialog(response, caller, data)
        subcommand, options = _options(data)
        match data["name"]:
            case "ask":
                files = attachments_of(data.get("resolved", {}).get("attachments", {}).values())
                return self._submit(response, with_files(clean(options["question"]), None, files))
            case name if slash := SLASHES.get(name):
                typed = one_line(clean(options.get(slash.option, "")))
                asked = slash.run(self._services, caller, typed, options.get("count"))
                return (
                    self._submit(response, asked)
                    if isinstance(asked, Question)
                    else self._carried_out(response, asked)
                )
            case "define":
                return defining.define(self._services, caller, options["term"])
            case definitions.ASK_ABOUT:  # Of a message with files, which a dialog could not carry.
                message = dialogs.target(data)
                files = attachments_of(message["attachments"])
                return self._submit(response, from_message(message.get("content", ""), files))
            case definitions.SAVE_ANSWER:
                return teaching.open_for_message(self._services, caller, dialogs.picked(interaction, data))
            case definitions.ADD_FILES:
                return self._add(response, caller, dialogs.target(data))
            case "kb" if subcommand == "upload":
                for_everyone = options.pop("audience", None) == EVERYONE
                files = attachments_of(data["resolved"]["attachments"][id_] for id_ in options.values())
                request = upload_request(self._services, caller, files, for_everyone=for_everyone)
                return self._submit(response, request)
        result = registry.run(self._services, caller, subcommand, options)
        if isinstance(result, Task | Follow | ReportGaps):
            return self._submit(response, result)
        return cast(Screen | Form, result)

    def _add(self, response: Response, caller: Caller, message: Json) -> Screen | None:
        if files := attachments_of(message.get("attachments", [])):
            return self._submit(response, upload_request(self._services, caller, files))
        bot = response.interaction.client.user
        result = following.add_message(
            self._services,
            caller,
            message["id"],
            caller.place.thread_id or "",
            has_thread="thread" in message,
            informs=informs(message, bot and bot.id),
        )
        return result if isinstance(result, Screen) else self._submit(response, result)

    def _press(self, response: Response, caller: Caller, data: Json) -> Screen | Form | None:
        if data["custom_id"].startswith(dialogs.AGAIN):
            return dialogs.reopened(response.interaction, data)
        if data["custom_id"].startswith(direct.ACTION):
            interaction, argument = response.interaction, data["custom_id"].removeprefix(direct.ACTION)
            return blocking(interaction.client, self._messages.choose_server(interaction, argument))
        return self._carried_out(response, registry.press(self._services, caller, data["custom_id"]))

    def _carried_out(self, response: Response, result: Pressed) -> Screen | Form | None:
        if not isinstance(result, Errand):
            return result
        result.start(self._queue, lambda screen: blocking(response.interaction.client, response.show(screen)))
        return None

    def _take_dialog(self, response: Response, caller: Caller, data: Json) -> Screen | None:
        interaction = response.interaction
        if data["custom_id"] == dialogs.ASK_ABOUT:
            typed = dialogs.entered(data)
            return self._submit(
                response, phrases.question_from(typed.get("question", ""), typed.get("about"))
            )
        form = dialogs.submitted(data)
        link_to = partial(message_link, interaction.guild_id, interaction.channel_id)
        try:
            result = teaching.submit(self._services, caller, form, link_to)
            return result if isinstance(result, Screen) else self._submit(response, result)
        except Exception as error:
            blocking(interaction.client, response.show(*dialogs.turned_down(form, error)))
            return None

    def _submit(self, response: Response, request: Request) -> Screen | None:
        interaction = response.interaction
        caller = self._caller(interaction, route="command" if response.public else "private")
        if isinstance(request, Question):
            check_askable(self._services, caller, request)
        job = Job(place=caller.place, asked_at=interaction.created_at, request=request)
        self._queue.submit(job, lambda: blocking(interaction.client, response.defer()))
        return None

    def _caller(self, interaction: discord.Interaction, route: str = "private") -> Caller:
        assert interaction.channel
        servers = self._messages.servers
        chosen = (
            None
            if interaction.guild_id
            else blocking(interaction.client, servers.chosen(interaction.user.id))
        )
        return caller_for(
            self._services.settings.discord,
            interaction.guild_id,
            interaction.channel,
            interaction.user,
            as_in=chosen,
            may_manage=interaction.permissions.manage_guild or interaction.permissions.administrator,
            message_id=str(interaction.id),
            token=interaction.token,
            status_id=ORIGINAL,
            route=route,
        )

    async def _suggest(self, interaction: discord.Interaction, data: Json) -> None:
        subcommand, options = _options(data)
        command = registry.COMMANDS.get(subcommand)
        suggest = command.parameters[0].suggest if command else defining.suggest_terms
        found: dict[str, str] = {}
        with suppress(FootnoteError):
            if suggest:
                typed = clean(str(next(iter(options.values()), "")))
                found = await asyncio.to_thread(suggest, self._services, self._caller(interaction), typed)
        choices = [
            discord.app_commands.Choice(name=label[-CHOICE_CHARS:], value=value[:CHOICE_CHARS])
            for label, value in found.items()
        ]
        await interaction.response.autocomplete(choices[:MOST_CHOICES])


def _is_public(interaction: discord.Interaction, data: Json) -> bool:
    """A deferral fixes who sees the reply, so this has to be known from the request alone."""
    subcommand, options = _options(data)
    if slash := SLASHES.get(data.get("name", "")):
        is_countable = 1 <= options.get("count", 1) <= MOST_ITEMS
        return slash.is_public and is_countable and not options.get("private")
    if data.get("name") == definitions.ADD_FILES:
        message = dialogs.target(data)
        is_in_thread = "thread" in message or isinstance(interaction.channel, discord.Thread)
        return bool(message.get("attachments")) or not is_in_thread
    if data.get("name") != "ask":
        return subcommand == "upload" or (subcommand == "follow" and "what" in options)
    request = typed_request(clean(options["question"]))
    # Nobody else needs to see the help, but a thread's conversation is everyone's to reset.
    resets_thread = (
        isinstance(request, Say) and request.reset and isinstance(interaction.channel, discord.Thread)
    )
    return not options.get("private") and (isinstance(request, Question) or resets_thread)


def _replaces(interaction: discord.Interaction, data: Json) -> bool:
    """Only a private screen makes way, and a dialog's reply is always a message of its own."""
    is_press = interaction.type is discord.InteractionType.component
    is_private = bool(interaction.message and interaction.message.flags.ephemeral)
    return is_press and is_private and registry.replaces_its_screen(data["custom_id"])


def _opens_dialog(data: Json) -> bool:
    """A dialog has to be the first response, so these are never deferred."""
    subcommand, options = _options(data)
    is_edit = subcommand == "answers" and options.get("action") == "edit"
    is_command = is_edit or subcommand == "teach" or data.get("name") == definitions.SAVE_ANSWER
    return is_command or registry.opens_form(data.get("custom_id", ""))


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
