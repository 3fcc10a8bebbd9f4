"""Commands on knowledge bases and the channels that use them."""

from typing import cast

from sqlalchemy import Connection

from bots.commands.context import (
    CANCEL,
    Caller,
    CommandServices,
    Screen,
    kb_to_change,
    log_change,
    require_admin,
    require_channel,
    said,
)
from bots.commands.destinations import claim
from bots.replies.buttons import Button
from bots.replies.paragraphs import TextRun, bold, line, note
from core import scope
from core.errors import FootnoteError
from core.jobs import Task
from core.language.text import counted, shorten
from core.store import channels, followed_chats, knowledge_bases, stats
from core.store.knowledge_bases import DEFAULT_NAME, OPERATOR, Refusal, StoredKb, normal_name
from kb import actions

MOST_PER_WORKSPACE = 200
UNBOUND = "none"
_FOR_ALL_ITS_CHANNELS = "So do the other channels that use it."
_REFUSALS = {
    "loose": "answers more often, and is wrong more often",
    "normal": "weighs a wrong answer and a needless refusal alike",
    "strict": "answers only when it is very sure",
}


def create(services: CommandServices, caller: Caller, name: str) -> Screen:
    require_admin(services, caller)
    name = normal_name(name)
    if name == UNBOUND:
        raise FootnoteError(f"“{UNBOUND}” is what unbinds a channel; choose another name.")
    usable = _usable(services, caller)
    if any(kb.name == name for kb in usable):
        raise FootnoteError(f"“{name}” exists already; {caller.prefix} use {name} makes a channel use it.")
    if len(usable) >= MOST_PER_WORKSPACE and not caller.is_operator:
        raise FootnoteError(f"There can be {MOST_PER_WORKSPACE} knowledge bases here; delete one first.")
    with services.database.write() as connection:
        owner = OPERATOR if caller.is_operator else caller.place.workspace
        actions.create_knowledge_base(connection, caller.actor, name, services.settings, owner=owner)
    return said("Created ", bold(name), f". To make a channel use it: {caller.prefix} use {name}")


def use(services: CommandServices, caller: Caller, name: str = "") -> Screen:
    require_admin(services, caller)
    if not name:
        return said(
            "Choose one of: ",
            _names(_usable(services, caller)),
            f". For example: {caller.prefix} use default",
        )
    require_channel(caller)
    place = caller.place
    if caller.is_guest():
        raise FootnoteError(
            "A guest can't choose a channel's knowledge base; ask a full member who is an admin."
        )
    own_name, plus, wider_name = name.rpartition(" + ")
    if not plus or any(kb.name == normal_name(name) for kb in _usable(services, caller)):
        own_name, wider_name = name, ""
    kb = None if normal_name(own_name) == UNBOUND else _bindable(services, caller, own_name)
    if kb and wider_name:
        kb = _with_wider(services, caller, kb, wider_name)
    elif kb:
        _check_named_in_full(services, caller, kb)
    # The operator can't tell from a terminal whether a channel is shared, and is taken to know.
    for_outsiders = place.shared or caller.is_operator
    with services.database.write() as connection:
        if before := channels.bound_kb(connection, place.workspace, place.channel_id, shared=False):
            claim(connection, before, place)
        if kb is None or (kb.name == DEFAULT_NAME and not for_outsiders):
            # A binding would outlast the workspace's right to the default.
            channels.unbind(connection, place.workspace, place.channel_id)
        else:
            channels.bind(connection, place.workspace, place.channel_id, kb.id, for_outsiders=for_outsiders)
            followed_chats.check_not_exposing(connection, kb.id)
            claim(connection, kb, place)
        is_for_others = bool(kb and wider_name and _other_channels(connection, caller, kb))
        names = " + ".join(layer.name for layer in kb.layers) if kb else ""
        change = f"bound the channel {place.channel_id} to {names}"
        log_change(connection, caller, change if kb else f"unbound the channel {place.channel_id}")
    channel = TextRun(place.channel_id, names="channel")
    if kb is None:
        now = "has no knowledge base" if place.shared else "uses the default knowledge base"
        return said(channel, f" now {now}.")
    done = line(channel, " and its threads now answer from ", bold(names), ".")
    warning = note(
        f"People from other companies can now ask about it here; {caller.prefix} use none ends that."
    )
    return Screen([done, *[warning] * place.shared, *[note(_FOR_ALL_ITS_CHANNELS)] * is_for_others])


def _bindable(services: CommandServices, caller: Caller, name: str) -> StoredKb:
    kb = _named(services, caller, name)
    for layer in kb.layers:
        _check_member(services, caller, layer)
    return kb


def _check_named_in_full(services: CommandServices, caller: Caller, kb: StoredKb) -> None:
    """Other companies get only what the admin has named, or what they have here already."""
    place = caller.place
    if not (place.shared and kb.wider):
        return
    with services.database.read() as connection:
        present = channels.bound_kb(connection, place.workspace, place.channel_id, shared=True)
    if not (present and kb.id in (layer.id for layer in present.layers)):
        raise FootnoteError(
            f"“{kb.name}” is searched together with “{kb.wider.name}”, which other companies would see too;"
            f" {caller.prefix} use {kb.name} + none parts them."
        )


def _other_channels(connection: Connection, caller: Caller, kb: StoredKb) -> set[str]:
    users = knowledge_bases.with_narrower(connection, kb.id)
    found = {each for id_ in users for each in channels.bound_to(connection, caller.place.workspace, id_)}
    return found - {caller.place.channel_id}


def _with_wider(services: CommandServices, caller: Caller, kb: StoredKb, name: str) -> StoredKb:
    wider = None if normal_name(name) == UNBOUND else _bindable(services, caller, name)
    if kb.name == DEFAULT_NAME or (wider and kb.id in (layer.id for layer in wider.layers)):
        raise FootnoteError(f"Name the narrower one first, as in {caller.prefix} use staff + default.")
    if wider:
        _check_named_in_full(services, caller, wider)
    with services.database.write() as connection:
        if wider and not caller.is_operator and channels.serves_outsiders(connection, kb.id):
            raise FootnoteError(f"Other companies can ask “{kb.name}”, and would see “{wider.name}” too.")
        if wider and wider != kb.wider:
            claim(connection, wider, caller.place)
            _check_stays_private(connection, caller, kb, knowledge_bases.lock(connection, wider.id))
        knowledge_bases.set_wider(connection, kb.id, wider.id if wider else None)
        followed_chats.check_not_exposing(connection, kb.id)
        return knowledge_bases.lock(connection, kb.id)


def _check_stays_private(connection: Connection, caller: Caller, kb: StoredKb, wider: StoredKb) -> None:
    """The pair holds for every channel that uses the first, which "handbook + staff" hardly means."""
    others = _other_channels(connection, caller, kb)
    for layer in wider.layers:
        if layer.private_channel and others - _other_channels(connection, caller, layer):
            raise FootnoteError(
                f"Other channels use “{kb.name}”, and would see “{layer.name}” too."
                f" Name the narrower one first: {caller.prefix} use {wider.name} + {kb.name}"
            )


def _check_member(services: CommandServices, caller: Caller, kb: StoredKb) -> None:
    """One who can't ask it anywhere must not be able to give themselves a place to."""
    if caller.is_operator or kb.name == DEFAULT_NAME:
        return
    with services.database.read() as connection:
        users = knowledge_bases.with_narrower(connection, kb.id)
        readers = [
            each for id_ in users for each in channels.bound_to(connection, caller.place.workspace, id_)
        ]
    readers += [kb.private_channel] if kb.private_channel else []
    if readers and caller.place.channel_id not in readers and not any(map(caller.may_read, readers)):
        raise FootnoteError(f"“{kb.name}” belongs to a private channel, so only its members can do that.")


def ask_to_delete(services: CommandServices, caller: Caller, name: str) -> Screen:
    require_admin(services, caller)
    kb = _deletable(services, caller, _named(services, caller, name))
    with services.database.read() as connection:
        size = counted(stats.of_kb(connection, kb.id).documents, "document")
    question = line(
        "Delete ", bold(kb.name), f", with its {size} and all its conversations? This can't be undone."
    )
    return Screen(
        [question, note("Channels that use it go back to the default knowledge base.")],
        [Button("Delete", f"delete:{kb.id}", confirms=True), CANCEL],
    )


def delete(services: CommandServices, caller: Caller, kb_id: str) -> Screen:
    require_admin(services, caller)
    kb = next((kb for kb in _usable(services, caller) if str(kb.id) == kb_id), None)
    if kb is None:
        raise FootnoteError("That knowledge base no longer exists.")
    kb = _deletable(services, caller, kb)
    with services.database.write() as connection:
        actions.delete_knowledge_base(connection, caller.actor, kb)
    return said("Deleted ", bold(kb.name), ".")


def auto(services: CommandServices, caller: Caller, setting: str) -> Screen:
    require_admin(services, caller)
    require_channel(caller)
    place = caller.place
    with services.database.write() as connection:
        actions.switch_auto(connection, caller.actor, place.channel_id, on=setting == "on")
    channel = TextRun(place.channel_id, names="channel")
    if setting == "off":
        return said("In ", channel, " I'll answer only when asked.")
    needs = {"discord": "It needs the Message Content intent.", "slack": "I must be a member of the channel."}
    done = line(
        "In ", channel, " I'll answer new questions unprompted when I'm confident, and else stay silent."
    )
    return Screen([done, note(needs[place.platform])])


def refusal(services: CommandServices, caller: Caller, level: str) -> Screen:
    kb = kb_to_change(services, caller)
    with services.database.write() as connection:
        actions.set_refusal(connection, caller.actor, kb, cast(Refusal, level))
    return said(bold(kb.name), f" now {_REFUSALS[level]}.")


def language(services: CommandServices, caller: Caller, setting: str) -> Task:
    return Task(kb_id=kb_to_change(services, caller).id, action="language", argument=setting)


def suggest_bases(services: CommandServices, caller: Caller, typed: str) -> dict[str, str]:
    require_admin(services, caller)
    return {kb.name: kb.name for kb in _usable(services, caller) if typed.lower() in kb.name}


def _usable(services: CommandServices, caller: Caller) -> list[StoredKb]:
    """The workspace's default and its own. The operator can also hand out any of the operator's."""
    found = [scope.default_for(services.database, caller.place, services.settings)]
    with services.database.read() as connection:
        found += knowledge_bases.list_all(connection, caller.place.workspace)
        if caller.is_operator:
            found += knowledge_bases.list_all(connection, OPERATOR)
    return list({kb.id: kb for kb in found}.values())


def _named(services: CommandServices, caller: Caller, name: str) -> StoredKb:
    usable = _usable(services, caller)
    if kb := next((kb for kb in usable if kb.name == normal_name(name)), None):
        return kb
    raise FootnoteError(
        f"There is no knowledge base named “{normal_name(name)}” here, only: {_names(usable)}."
    )


def _deletable(services: CommandServices, caller: Caller, kb: StoredKb) -> StoredKb:
    if kb.owner == OPERATOR and not caller.is_operator:
        raise FootnoteError(f"“{kb.name}” belongs to this bot's owner, who alone can delete it.")
    _check_member(services, caller, kb)
    return kb


def _names(usable: list[StoredKb]) -> str:
    return shorten(", ".join(kb.name for kb in usable), 800)
