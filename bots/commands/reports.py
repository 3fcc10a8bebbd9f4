"""/kb stats and /kb status."""

from bots.commands.context import Caller, CommandServices, Screen, current_kb
from bots.replies.paragraphs import bold, item, line
from bots.replies.uploads import who_can_ask
from core.language.text import counted
from core.scope import audience_of
from core.store import channels, documents, jobs, stats


def show_stats(services: CommandServices, caller: Caller) -> Screen:
    kb = current_kb(services, caller)
    with services.database.read() as connection:
        counts = stats.of_kb(connection, kb.id)
    share = f" ({counts.answered / counts.questions:.0%})" if counts.questions else ""
    return Screen(
        [
            line(bold(kb.name)),
            item(f"{counted(counts.documents, 'document')}, {counted(counts.passages, 'passage')}"),
            item(
                f"{counted(counts.questions, 'question')}: "
                f"{counts.answered:,} answered{share}, {counts.unknown:,} unknown"
            ),
        ]
    )


def show_status(services: CommandServices, caller: Caller) -> Screen:
    kb, place = current_kb(services, caller), caller.place
    with services.database.read() as connection:
        statuses = [document.status for document in documents.list_in(connection, kb.id)]
        waiting = jobs.open_count(connection, None if caller.is_operator else place.workspace)
        is_auto = channels.is_auto(connection, place.workspace, place.channel_id)
    counts = ", ".join(f"{statuses.count(status):,} {status}" for status in sorted(set(statuses)))
    chat_model = services.settings.openai.chat_model
    lines = [
        line(bold(kb.name)),
        item(f"Documents: {counts or 'none'}"),
        item(f"Answers: {f'written by {chat_model}' if chat_model else 'quoted from the sources'}"),
        item(f"Refusal: {kb.refusal}"),
        item(f"Language: {kb.language}, searched with {kb.embedding_model.rpartition('/')[2]}"),
        item(f"Services: {services.circuits.summary()}"),
        item(f"Queue: {counted(waiting, 'job')}"),
    ]
    if place.channel_id:
        lines.append(item(f"Unprompted answers in this channel: {'on' if is_auto else 'off'}"))
        lines.append(who_can_ask(audience_of(services.database, kb, place, services.settings)))
    return Screen(lines)
