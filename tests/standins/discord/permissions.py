"""Discord's permission bits, under discord.py's names, and how roles and overwrites combine."""

BITS = {
    "administrator": 3,
    "manage_channels": 4,
    "manage_guild": 5,
    "add_reactions": 6,
    "view_channel": 10,
    "send_messages": 11,
    "manage_messages": 13,
    "embed_links": 14,
    "attach_files": 15,
    "read_message_history": 16,
    "mention_everyone": 17,
    "use_application_commands": 31,
    "manage_threads": 34,
    "create_public_threads": 35,
    "send_messages_in_threads": 38,
}
ALL = (1 << 53) - 1
ROLE_OVERWRITE, MEMBER_OVERWRITE = 0, 1


def bits(*names):
    return sum(1 << BITS[name] for name in set(names))


ORDINARY = bits(*(name for name in BITS if name != "administrator" and not name.startswith("manage_")))


def in_channel(guild, channel, user):
    held = [guild["id"], *guild["members"][user]]
    granted = 0
    for role in held:
        granted |= int(guild["roles"][role]["permissions"])
    if user == guild["owner_id"] or granted & bits("administrator"):
        return ALL
    for overwrite in channel["permission_overwrites"]:
        if overwrite["id"] in (*held, user):
            granted = granted & ~int(overwrite["deny"]) | int(overwrite["allow"])
    return granted if granted & bits("view_channel") else 0
