"""The /kb commands, from the terminal. The operator is an admin everywhere."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import cast
from uuid import UUID

import click

from bots.commands import documents, gaps, links, registry, teaching, versions
from bots.commands.context import Caller, CommandServices, Result, Screen, current_kb, number_from
from bots.commands.forms import Form
from bots.replies.buttons import NEXT
from bots.replies.plain import plain_text
from core import clock
from core.errors import FootnoteError
from core.jobs import Task, Teach
from core.language.text import counted
from core.places import Place
from core.schemas import Gap
from core.scope import is_home
from core.store import gap_reports, linking, replaced
from core.store import gaps as stored_gaps
from core.store.knowledge_bases import OPERATOR, Language, StoredKb
from footnote.terminal.output import document_line
from footnote.wiring import App
from kb import actions
from kb.actions import OPERATOR_ID

_ON_A_GAP: dict[str, Callable[[CommandServices, Caller, str], Result]] = {
    "teach": gaps.teach,
    "dismiss": gaps.dismiss,
    "sections": links.show_choices,
    "link": links.link,
}


def run_kb_command(
    app: App, words: Sequence[str], kb_name: str | None, channel: str | None, *, confirmed: bool
) -> bool:
    """Return whether it succeeded."""
    caller = Caller(
        _place(app, channel),
        is_platform_admin=lambda: True,
        is_operator=True,
        chosen_kb=app.knowledge_base(kb_name) if kb_name else None,
        display_name=lambda: "the operator",
    )
    words = [*map(str.lower, words[:1]), *words[1:]]
    if words and words[0] in ("upload", "add"):
        return _add(app, caller, words[1:])
    # What chat has buttons and dialogs for is given as further words.
    result: Result | Teach
    match words:
        case ["gaps", "link", *more]:
            result, typed = _on_gaps(app, caller, ["link", *more]), list[str]()
        case ["restore" | "erase" as action, start]:
            result, typed = _on_version(app, caller, action, start), []
        case ["replace", *name] if name:
            document = documents.named(app.services, caller, " ".join(name))
            result, typed = versions.replace_resembled(app.services, caller, str(document.id)), []
        case ["links", "undo", *more]:
            result, typed = _undo_link(app, caller, more), []
        case ["gaps", *more]:
            result, typed = _on_gaps(app, caller, more[:2]), more[2:]
        case ["teach", *typed]:
            result = registry.run_words(app.services, caller, ["teach"])
        case ["answers", "edit", number, *typed]:
            result = registry.run_words(app.services, caller, ["answers", "edit", number])
        case _:
            result, typed = registry.run_words(app.services, caller, words), []
    if isinstance(result, Form):
        result = teaching.submit(app.services, caller, _filled(result, typed), lambda _message_id: None)
    if isinstance(result, Teach):
        return _teach(app, caller, result)
    if isinstance(result, Task):
        return _run_task(app, caller, result)
    screen: Screen | None = cast(Screen, result)
    while screen:
        click.echo(plain_text(screen.paragraphs))
        screen = _next_screen(app, caller, screen, confirmed)
    return True


def _place(app: App, channel: str | None) -> Place:
    match = re.fullmatch(r"(slack|discord):(\w+):(\w+)", channel or "")
    if channel and not match:
        raise FootnoteError("--channel takes ids, as in slack:T0123:C0456 or discord:SERVER_ID:CHANNEL_ID.")
    platform, workspace_id, channel_id = match.groups() if match else ("terminal", OPERATOR, "")
    return Place.model_validate(
        {
            "platform": platform,
            "workspace_id": workspace_id,
            "channel_id": channel_id,
            "user_id": OPERATOR_ID,
            "message_id": "",
            "home": is_home(platform, workspace_id, app.settings),
        }
    )


def _next_screen(app: App, caller: Caller, screen: Screen, confirmed: bool) -> Screen | None:
    """A terminal has no buttons: it asks before a confirming one, and turns every page."""
    for button in screen.buttons:
        if button.confirms and not confirmed:
            if not sys.stdin.isatty():
                raise FootnoteError("Nothing was changed; add --yes to confirm.")
            click.confirm(f"{button.label}?", abort=True, err=True)
        if button.confirms or button.label == NEXT:
            return cast(Screen, registry.press(app.services, caller, button.action))
    return None


def _on_gaps(app: App, caller: Caller, words: Sequence[str]) -> Result:
    kb = current_kb(app.services, caller)
    match words:
        case []:
            app.gaps.group(kb.id)
            return gaps.show_page(app.services, caller, "1")
        case ["teach" | "dismiss" | "sections" | "link" as action, start]:
            return _ON_A_GAP[action](app.services, caller, str(_gap(app, caller, start).id))
        case ["undo", start]:
            with app.database.read() as connection:
                dismissed = stored_gaps.dismissed_ids(connection, kb.id, caller.viewer)
            return gaps.reopen(app.services, caller, str(_only(dismissed, start, "dismissed gap")))
        case ["link", start, number]:
            gap = _gap(app, caller, start)
            if not 1 <= (chosen := number_from(number)) <= len(gap.suggestions):
                raise FootnoteError(f"It has no section {chosen}; footnote kb gaps sections ID shows them.")
            return links.link(app.services, caller, f"{gap.id}:{gap.suggestions[chosen - 1].chunk_id}")
    raise FootnoteError(
        "Type it like this: footnote kb gaps"
        " [teach ID [QUESTION] ANSWER | sections ID | link ID [NUMBER] | dismiss ID | undo ID]"
    )


def _gap(app: App, caller: Caller, start: str) -> Gap:
    kb = current_kb(app.services, caller)
    with app.database.read() as connection:
        listed = gap_reports.open_in(connection, kb.id, caller.viewer)
    by_id = {gap.id: gap for gap in listed}
    return by_id[_only(by_id, start, "open gap; footnote kb gaps shows them")]


def _undo_link(app: App, caller: Caller, words: Sequence[str]) -> Screen:
    if len(words) != 1:
        raise FootnoteError("Type it like this: footnote kb links undo ID")
    kb = current_kb(app.services, caller)
    with app.database.read() as connection:
        listed = linking.list_in(connection, kb.id)
    return links.undo(
        app.services,
        caller,
        str(_only([link.id for link in listed], words[0], "link; footnote kb links shows them")),
    )


def _on_version(app: App, caller: Caller, action: str, start: str) -> Screen | Teach | Task:
    with app.database.read() as connection:
        listed = [version.id for version in replaced.list_in(connection, current_kb(app.services, caller).id)]
    version_id = str(_only(listed, start, "earlier version; footnote kb restore shows them"))
    if action == "erase":
        return versions.ask_to_erase(app.services, caller, version_id)
    return versions.restoring(app.services, caller, version_id)


def _only(ids: Iterable[UUID], start: str, what: str) -> UUID:
    found = [each for each in ids if str(each).startswith(start.strip("[]"))]
    if len(found) != 1 or not start.strip("[]"):
        raise FootnoteError(f"“{start}” is not the id of one {what}.")
    return found[0]


def _filled(form: Form, typed: Sequence[str]) -> Form:
    match typed:
        case [question, answer]:
            return replace(form, question=question, answer=answer)
        case [question, answer, author, url] if form.credit:
            return replace(form, question=question, answer=answer, credit={"author": author, "url": url})
        case [answer] if form.question:
            return replace(form, answer=answer)
        case [] if sys.stdin.isatty():
            question = click.prompt("Question", default=form.question or None, err=True)
            answer = click.prompt("Answer", default=form.answer or None, err=True)
            return replace(form, question=question, answer=answer)
    raise FootnoteError(
        'End the command with the question and the answer, each in quotes: "When?" "At noon."'
    )


def _teach(app: App, caller: Caller, request: Teach) -> bool:
    kb, started = current_kb(app.services, caller), clock.now()
    saved = actions.teach(
        app.database, app.teacher, caller.actor, kb, request.human_answer, is_edit=request.is_edit
    )
    name = saved.answer.source_document
    with app.database.read() as connection:
        closed = gap_reports.closed_by(connection, kb.id, [name], started, caller.viewer)
    news = [f"That closes {counted(len(closed), 'gap')}."] * bool(closed)
    click.echo(" ".join([f"Saved in {kb.name} as “{name}”.", *saved.news, *news]))
    return True


def _add(app: App, caller: Caller, locations: Sequence[str]) -> bool:
    from footnote.terminal.adding import add_paths

    if not locations:
        raise FootnoteError("Name what to add, as in: footnote kb upload notes.pdf")
    return add_paths(app, locations, current_kb(app.services, caller).id, as_json=False, actor=caller.actor)


def _run_task(app: App, caller: Caller, task: Task) -> bool:
    from footnote.terminal.adding import progress_bar, sync_sources

    kb = current_kb(app.services, caller)
    if task.action == "restore":
        with app.database.read() as connection:
            version = actions.version_to_restore(connection, kb, UUID(task.argument))
            content = replaced.content(connection, version)
        [result] = app.ingester.add(kb.id, version.filename, content)
        click.echo(" ".join([f"{document_line(result.document).rstrip('.')}.", *result.news]))
        if not result.document.error:
            _log(app, caller, kb, f"restored an earlier {version.filename} in {kb.name}")
        return not result.document.error
    if task.action == "sync":
        return sync_sources(app, kb, caller.actor)
    with progress_bar() as progress:
        kb = app.ingester.set_language(kb.id, cast(Language, task.argument), progress)
    _log(app, caller, kb, f"set the language of {kb.name} to {kb.language}")
    click.echo(f"{kb.name} is now searched with {kb.embedding_model}.")
    return True


def _log(app: App, caller: Caller, kb: StoredKb, action: str) -> None:
    with app.database.write() as connection:
        actions.audit(connection, caller.actor, kb, action)
