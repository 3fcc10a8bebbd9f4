"""REST routes for the bot's account, its guilds and its commands."""

from tests.standins.discord.errors import refused, reject_problems
from tests.standins.discord.limits import SLASH_COMMAND, command_problems
from tests.standins.discord.routing import route


def _guild(world, guild_id):
    if guild_id not in world.guilds:
        raise refused(10004)
    return guild_id


@route("GET /users/@me")
def current_user(world, call):
    return world.users[world.server.bot_user]


@route("GET /users/{user_id}")
def get_user(world, call, user_id):
    if user_id not in world.users:
        raise refused(10013)
    return world.users[user_id]


@route("POST /users/@me/channels")
def open_dm(world, call):
    return world.dm(get_user(world, call, str(call.body.get("recipient_id")))["id"])


@route("GET /applications/@me")
@route("GET /oauth2/applications/@me")
def application(world, call):
    server = world.server
    return {
        "id": server.application_id,
        "name": "Footnote",
        "description": "",
        "icon": None,
        "bot_public": False,
        "bot_require_code_grant": False,
        "owner": world.users[server.owner],
        "verify_key": "0" * 64,
        "flags": server.application_flags,
        "approximate_guild_count": len(world.guilds),
    }


@route("GET /gateway")
def gateway(world, call):
    return {"url": world.server.gateway_url}


@route("GET /gateway/bot")
def gateway_for_bot(world, call):
    remaining = 1000 - len(world.gateway.identifies)
    limit = {"total": 1000, "remaining": remaining, "reset_after": 86_400_000, "max_concurrency": 1}
    return {"url": world.server.gateway_url, "shards": world.server.shards, "session_start_limit": limit}


@route("GET /users/@me/guilds")
def own_guilds(world, call):
    after = int(call.query.get("after", 0))
    guilds = [world.guild(guild_id) for guild_id in world.guilds if int(guild_id) > after]
    return guilds[: int(call.query.get("limit", 200))]


@route("GET /guilds/{guild_id}")
def get_guild(world, call, guild_id):
    return world.guild(_guild(world, guild_id))


@route("GET /guilds/{guild_id}/roles")
def guild_roles(world, call, guild_id):
    return world.guild(_guild(world, guild_id))["roles"]


@route("GET /guilds/{guild_id}/channels")
def guild_channels(world, call, guild_id):
    return world.guild_channels(_guild(world, guild_id))


@route("GET /guilds/{guild_id}/threads/active")
def active_threads(world, call, guild_id):
    return {"threads": world.active_threads(_guild(world, guild_id)), "members": []}


@route("GET /guilds/{guild_id}/members/{user_id}")
def get_member(world, call, guild_id, user_id):
    if user_id not in world.guilds[_guild(world, guild_id)]["members"]:
        raise refused(10007)
    return world.member(guild_id, user_id)


@route("GET /applications/{application_id}/commands")
@route("GET /applications/{application_id}/guilds/{guild_id}/commands")
def list_commands(world, call, application_id, guild_id=None):
    if application_id != world.server.application_id or guild_id not in (None, *world.guilds):
        raise refused(50001)
    return world.commands.get(guild_id, [])


@route("PUT /applications/{application_id}/commands")
@route("PUT /applications/{application_id}/guilds/{guild_id}/commands")
def overwrite_commands(world, call, application_id, guild_id=None):
    ids = {(c["type"], c["name"]): c["id"] for c in list_commands(world, call, application_id, guild_id)}
    reject_problems(command_problems(call.body))
    stored = []
    for command in call.body:
        command = {"type": SLASH_COMMAND, "description": "", **_normalised(command)}
        permissions = command.get("default_member_permissions")
        command |= {
            "id": ids.get((command["type"], command["name"])) or world.new_id(),
            "application_id": application_id,
            "version": world.new_id(),
            "default_member_permissions": None if permissions is None else str(permissions),
        }
        stored.append(command | ({"guild_id": guild_id} if guild_id else {}))
    world.commands[guild_id] = stored
    world.syncs.append(guild_id)
    return stored


def _normalised(option):
    """Discord doesn't echo a command as it was sent: it leaves out what is empty or the default."""
    kept = {
        key: value
        for key, value in option.items()
        if value not in (None, []) and not (key in ("required", "autocomplete") and value is False)
    }
    return kept | (
        {"options": [_normalised(child) for child in kept["options"]]} if "options" in kept else {}
    )
