"""The commands as Discord wants them declared, and keeping Discord's copy up to date."""

import asyncio
import logging
from typing import Any

import discord

from bots.commands.registry import COMMANDS, Parameter
from bots.commands.slash import SLASHES, Slash
from bots.discord.api import explained
from core.errors import UnavailableError

log = logging.getLogger(__name__)

Json = dict[str, Any]

ASK_ABOUT = "Ask about this"
ADD_FILES = "Add to knowledge base"
SAVE_ANSWER = "Save as answer"
UPLOAD_FILES = 5
RETRY_SECONDS = 30

SUBCOMMAND, TEXT, NUMBER, SWITCH, PERSON_OR_ROLE, FILE = 1, 3, 4, 5, 9, 11
_SLASH, _ON_MESSAGE = 1, 3
_IN_SERVERS = [0]
_COMPARED = (
    "type",
    "name",
    "description",
    "required",
    "autocomplete",
    "choices",
    "value",
    "options",
    "contexts",
)


def definitions() -> list[Json]:
    ask = [
        _option(TEXT, "question", "What you want to know", required=True),
        _option(SWITCH, "private", "Show the answer to you alone"),
        _option(FILE, "file", "A screenshot or a file that the question is about"),
    ]
    define = [_option(TEXT, "term", "A term or an acronym", required=True, autocomplete=True)]
    kb = [
        _option(
            SUBCOMMAND,
            c.name,
            c.summary,
            options=[*(_files() if c.name == "upload" else []), *map(_of, c.parameters)],
        )
        for c in COMMANDS.values()
    ]
    # No default_member_permissions: it can't be set for each subcommand, so the commands check in code.
    commands = [
        _option(_SLASH, "ask", "Ask the documents a question", options=ask),
        _option(_SLASH, "define", "Look a term up in the glossary", options=define),
        _option(_SLASH, "kb", "Manage the knowledge base", options=kb),
        *(_option(_SLASH, s.name, s.summary, options=_of_slash(s)) for s in SLASHES.values()),
        {"type": _ON_MESSAGE, "name": ASK_ABOUT},
        {"type": _ON_MESSAGE, "name": ADD_FILES},
        {"type": _ON_MESSAGE, "name": SAVE_ANSWER},
    ]
    return [command | {"contexts": _IN_SERVERS} for command in commands]


async def register(client: discord.Client) -> None:
    """Mentions work without the commands, so no failure here ends the adapter."""
    while True:
        try:
            with explained():
                return await _sync(client)
        except UnavailableError as error:
            log.warning("The commands are not registered yet: %s", error)
            await asyncio.sleep(max(error.retry_after, RETRY_SECONDS))
        except discord.HTTPException as error:
            log.error("Discord refused to register the commands, so only mentions may work: %s", error)
            return None


async def _sync(client: discord.Client) -> None:
    """Only on a change, because Discord limits how often commands may be created."""
    assert client.application_id
    wanted = definitions()
    current = await client.http.get_global_commands(client.application_id)
    if _essence(sorted(current, key=lambda c: c["name"])) != _essence(
        sorted(wanted, key=lambda c: c["name"])
    ):
        await client.http.bulk_upsert_global_commands(client.application_id, wanted)
        log.info("Registered the commands with Discord.")


def _essence(value: Any) -> Any:
    """Without the ids and defaults that Discord adds."""
    if isinstance(value, list):
        return [_essence(member) for member in value]
    if isinstance(value, dict):
        return {key: _essence(value[key]) for key in _COMPARED if value.get(key)}
    return value


def _option(kind: int, name: str, description: str, **more: Any) -> Json:
    return {"type": kind, "name": name, "description": description} | {k: v for k, v in more.items() if v}


def _of(parameter: Parameter) -> Json:
    return _option(
        PERSON_OR_ROLE if parameter.is_person else TEXT,
        parameter.name,
        parameter.description,
        required=parameter.required,
        autocomplete=bool(parameter.suggest),
        choices=[{"name": choice, "value": choice} for choice in parameter.choices],
    )


def _of_slash(slash: Slash) -> list[Json]:
    options = [_option(TEXT, slash.option, slash.description, required=slash.required)]
    if slash.takes_count:
        options.append(_option(NUMBER, "count", "How many"))
    if slash.may_be_private:
        options.append(_option(SWITCH, "private", "Show it to you alone"))
    return options


def _files() -> list[Json]:
    more = [_option(FILE, f"file{number}", "Another file") for number in range(2, UPLOAD_FILES + 1)]
    return [_option(FILE, "file", "A document, or a zip of documents", required=True), *more]
