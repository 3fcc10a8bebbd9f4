"""Linking a gap to the section that answers it, and /kb links."""

from dataclasses import replace

from bots.commands import gaps as gap_commands
from bots.commands.context import Caller, CommandServices, Screen, id_from, kb_to_change, number_from, said
from bots.replies.buttons import Button, Pager
from bots.replies.excerpts import excerpt_line
from bots.replies.gaps import ID_CHARS, QUESTION_CHARS, link_entry, period_of, place_of
from bots.replies.paragraphs import bold, line, note
from bots.replies.sources import heading
from core import clock
from core.errors import FootnoteError
from core.language.text import counted, one_line, shorten
from core.store import gap_reports, linking
from kb import actions

EXCERPT_CHARS = 400


def show_choices(services: CommandServices, caller: Caller, argument: str) -> Screen:
    """Every section that was suggested for a gap. The argument is its id, and the report's page."""
    gap_id, _, page = argument.partition(":")
    kb = kb_to_change(services, caller)
    with services.database.read() as connection:
        if not (gap := gap_reports.get(connection, kb.id, id_from(gap_id), caller.viewer)):
            raise FootnoteError(gap_commands.NOT_OPEN)
    title = "The closest sections to " if gap.suggestions else "No section was suggested for "
    shown, buttons = [line(title, bold(shorten(one_line(gap.question), QUESTION_CHARS)))], []
    for number, section in enumerate(gap.suggestions, 1):
        shown += [heading(f"[{number}] ", section), note(excerpt_line(section, EXCERPT_CHARS), attached=True)]
        buttons.append(Button(f"Link to {number}", f"link:{gap.id}:{section.chunk_id}"))
    return Screen(shown, [*buttons, Button("Back to the gaps", f"gaps:{number_from(page or '1')}", row=1)])


def link(services: CommandServices, caller: Caller, argument: str) -> Screen:
    """The argument is a gap's id, and the chunk that the admin was shown."""
    gap_id, _, chunk_id = argument.partition(":")
    kb, since = kb_to_change(services, caller), clock.now()
    with services.database.write() as connection:
        chosen = id_from(chunk_id) if chunk_id else None
        if not (made := actions.link_gap(connection, caller.actor, kb, id_from(gap_id), chosen)):
            raise FootnoteError(gap_commands.NOT_OPEN)
    told = line("Linked to ", bold(place_of(made)), ".")
    if caller.is_operator:
        return Screen([told, line(f"To undo it: {caller.prefix} links undo {str(made.id)[:ID_CHARS]}")])
    review = gap_commands.review_closed(services, caller, period_of(since, clock.now()))
    more = [Button("Undo", f"unlink:{made.id}", row=2), Button("Back to the gaps", "gaps:1", row=2)]
    return Screen([told, *review.paragraphs], [*review.buttons, *more])


def list_links(services: CommandServices, caller: Caller, page: str = "1") -> Screen:
    kb = kb_to_change(services, caller)
    with services.database.read() as connection:
        found = linking.list_in(connection, kb.id, caller.viewer)
    if not found:
        return said(bold(kb.name), f" has no links; {caller.prefix} gaps offers sections to link gaps to.")
    pager = Pager.at(number_from(page), len(found))
    shown, buttons = [line(bold(kb.name), f": {counted(len(found), 'link')}, the newest first")], []
    for number, each in enumerate(pager.of(found), pager.start + 1):
        shown += link_entry(str(each.id)[:ID_CHARS] if caller.is_operator else str(number), each)
        buttons.append(Button(f"Undo {number}", f"unlink:{each.id}:{pager.number}"))
    return Screen(shown + pager.footer(), buttons + pager.buttons("links", row=1))


def undo(services: CommandServices, caller: Caller, argument: str) -> Screen:
    link_id, _, page = argument.partition(":")
    kb = kb_to_change(services, caller)
    with services.database.write() as connection:
        if not (undone := actions.undo_link(connection, caller.actor, kb, id_from(link_id))):
            raise FootnoteError("That link is gone, or this channel no longer uses its knowledge base.")
    told = said("The link to ", bold(place_of(undone)), " is undone, and its gap is open again.")
    if not page:
        return told
    rest = list_links(services, caller, page)
    return replace(rest, paragraphs=[*told.paragraphs, *rest.paragraphs])
