"""/kb restore, and the question whether an upload replaces the document that it resembles."""

from bots.commands.context import (
    CANCEL,
    Caller,
    CommandServices,
    Errand,
    Screen,
    id_from,
    kb_to_change,
    number_from,
    said,
)
from bots.commands.destinations import kbs_to_change
from bots.replies.buttons import Button, Pager
from bots.replies.gaps import ID_CHARS
from bots.replies.paragraphs import bold, line, note
from core import clock
from core.jobs import Job, Task, Teach
from core.language.text import counted, one_line, shorten
from core.schemas import ReplacedVersion
from core.store import documents, replaced
from core.store.knowledge_bases import StoredKb
from kb import actions

SHOWN_CHARS = 110


def list_versions(services: CommandServices, caller: Caller, page: str = "1") -> Screen:
    kb = kb_to_change(services, caller)
    with services.database.read() as connection:
        found = replaced.list_in(connection, kb.id)
    if not found:
        return said(
            f"Nothing has been replaced in the last {replaced.KEPT.days} days in ", bold(kb.name), "."
        )
    pager = Pager.at(number_from(page), len(found))
    shown = [line(bold(kb.name), f": {counted(len(found), 'earlier version')}, the last replaced first")]
    buttons = []
    for number, version in enumerate(pager.of(found), pager.start + 1):
        mark = str(version.id)[:ID_CHARS] if caller.is_operator else number
        shown += [line(f"[{mark}] ", bold(_name(version))), note(_details(version), attached=True)]
        buttons.append(Button(f"Restore {number}", f"restore:{version.id}"))
        buttons.append(Button(f"Erase {number}", f"shred:{version.id}", row=1))
    return Screen(shown + pager.footer(), buttons + pager.buttons("versions", row=2))


def restoring(services: CommandServices, caller: Caller, version_id: str) -> Teach | Task:
    kb = _holder(services, caller, version_id)
    with services.database.read() as connection:
        version = actions.version_to_restore(connection, kb, id_from(version_id))
    if version.taught_answer:
        return Teach(kb_id=kb.id, human_answer=actions.answer_that_restores(version.taught_answer))
    return Task(kb_id=kb.id, action="restore", argument=str(version.id))


def restore(services: CommandServices, caller: Caller, version_id: str) -> Errand:
    job = Job(place=caller.place, asked_at=clock.now(), request=restoring(services, caller, version_id))
    return Errand([job], said("I'm restoring it."))


def ask_to_erase(services: CommandServices, caller: Caller, version_id: str) -> Screen:
    kb = kb_to_change(services, caller)
    with services.database.read() as connection:
        version = actions.version_to_restore(connection, kb, id_from(version_id))
    return Screen(
        [line("Erase this earlier version of ", bold(_name(version)), " for good?"), note(_details(version))],
        [Button("Erase", f"erase:{version.id}", confirms=True), CANCEL],
    )


def erase(services: CommandServices, caller: Caller, version_id: str) -> Screen:
    kb = kb_to_change(services, caller)
    with services.database.write() as connection:
        version = actions.erase_version(connection, caller.actor, kb, id_from(version_id))
    return said("Erased that version of ", bold(_name(version)), ".")


def replace_resembled(services: CommandServices, caller: Caller, document_id: str) -> Screen:
    kb = _holder(services, caller, document_id)
    with services.database.write() as connection:
        name, earlier = actions.replace_resembled(connection, caller.actor, kb, id_from(document_id))
    return said(
        "It has replaced ",
        bold(earlier),
        ", and is called ",
        bold(name),
        f". {caller.prefix} restore can undo that for {replaced.KEPT.days} days.",
    )


def keep_both(services: CommandServices, caller: Caller, document_id: str) -> Screen:
    kb = _holder(services, caller, document_id)
    with services.database.write() as connection:
        document = actions.keep_both(connection, kb, id_from(document_id))
    return said("I'll keep both ", bold(document.resembles or ""), " and ", bold(document.filename), ".")


def _holder(services: CommandServices, caller: Caller, typed_id: str) -> StoredKb:
    """The knowledge base of a document or an earlier version, which a private channel may have shared."""
    changeable, wanted = kbs_to_change(services, caller), id_from(typed_id)
    with services.database.read() as connection:
        document = documents.get(connection, wanted)
        holders = (
            kb
            for kb in changeable
            if (document and document.kb_id == kb.id) or replaced.get(connection, kb.id, wanted)
        )
        return next(holders, changeable[0])


def _name(version: ReplacedVersion) -> str:
    answer = version.taught_answer
    return shorten(one_line(answer.question), SHOWN_CHARS) if answer else version.filename[-SHOWN_CHARS:]


def _details(version: ReplacedVersion) -> str:
    times = f"From {version.uploaded_at:%Y-%m-%d %H:%M} to {version.replaced_at:%Y-%m-%d %H:%M} UTC"
    answer = version.taught_answer
    return f"{shorten(one_line(answer.answer), SHOWN_CHARS)} · {answer.author} · {times}" if answer else times
