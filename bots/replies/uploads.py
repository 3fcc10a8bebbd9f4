"""The status message of an upload."""

from collections.abc import Sequence
from uuid import UUID

from bots.replies.buttons import Button
from bots.replies.paragraphs import Paragraph, TextRun, bold, line
from core.jobs import FileState
from core.language.text import counted, shorten
from core.outcomes import Audience

# The status is edited in place, so it has to fit one message on either platform.
STATUS_CHARS = 1200
NAME_CHARS = 80
REMARK_CHARS = 500
CHANNELS_SHOWN = 8
DISAGREEMENTS_SHOWN = 2
ROWS_OF_BUTTONS = 4
LABEL_NAME_CHARS = 28

_MARKS = {"pending": "⏳", "processing": "⚙️", "indexed": "✅", "error": "⚠️"}


def upload_status(
    files: Sequence[FileState], audience: Audience | None, disagreements: Sequence[str] = ()
) -> list[Paragraph]:
    lines: list[Paragraph] = []
    warnings = _warnings(disagreements)
    # What went wrong comes first, since the end of a long list is only counted.
    ordered = sorted(files, key=lambda file: (file.status != "error", not (file.remarks or file.news)))
    for position, file in enumerate(ordered):
        mark = "⚠️" if file.remarks else _MARKS[file.status]
        described = line(f"{mark} ", bold(shorten(file.name, NAME_CHARS)), _detail(file), attached=True)
        if sum(len(shown.text) for shown in [*lines, described, *warnings]) > STATUS_CHARS:
            rest = [other.status for other in ordered[position:]]
            counts = ", ".join(
                f"{rest.count(status):,} {status.replace('error', 'failed')}"
                for status in dict.fromkeys(rest)
            )
            lines.append(line(f"…and {len(rest):,} more: {counts}. /kb list shows them all.", attached=True))
            break
        lines.append(described)
    if audience and (not files or any(file.status == "indexed" for file in files)):
        lines.append(who_can_ask(audience))
    return lines + warnings


def upload_buttons(files: Sequence[FileState]) -> list[Button]:
    """A row for each of the first files that leave something to decide or to undo."""
    asking = [file for file in files if file.resembles and file.document_id]
    buttons = []
    for row, file in enumerate([*asking, *(file for file in files if file.replaces)][:ROWS_OF_BUTTONS], 1):
        if file.resembles and file.document_id:
            buttons += question_buttons(file.document_id, file.name, file.resembles, row)
        else:
            buttons.append(
                Button(f"Restore the earlier {_ending(file.name)}", f"undo:{file.replaces}", row=row)
            )
    return buttons


def question_buttons(document_id: UUID, name: str, resembles: str, row: int) -> list[Button]:
    return [
        Button(f"Replace {_ending(resembles)} with {_ending(name)}", f"replace:{document_id}", row=row),
        Button("Keep both", f"both:{document_id}", row=row),
    ]


def _ending(name: str) -> str:
    return name if len(name) <= LABEL_NAME_CHARS else f"…{name[-LABEL_NAME_CHARS:]}"


def _warnings(disagreements: Sequence[str]) -> list[Paragraph]:
    if not disagreements:
        return []
    shown = [line(f"⚠️ {text}") for text in disagreements[:DISAGREEMENTS_SHOWN]]
    more = len(disagreements) - len(shown)
    rest = f"…and {more:,} more, named in /kb log. " if more else ""
    return [*shown, line(f"{rest}To edit or remove a taught answer, use /kb answers.")]


def who_can_ask(audience: Audience) -> Paragraph:
    parts: list[str | TextRun] = ["In the knowledge base ", bold(audience.kb_name)]
    if audience.wider_name:
        parts += [", which is searched together with ", bold(audience.wider_name)]
    parts.append(". ")
    if audience.is_default:
        here = {"slack": "in this workspace", "discord": "in this server"}.get(
            audience.platform or "", "here"
        )
        parts.append(f"Anyone {here} can ask about it, except in channels that use another one.")
    if audience.channel_ids:
        named = _channels(audience.channel_ids)
        is_also = audience.is_default
        parts += (
            [" So can anyone in ", *named, "."] if is_also else ["Anyone in ", *named, " can ask about it."]
        )
    elif not audience.is_default:
        parts.append("No channel here uses it yet; an admin can choose it with /kb use.")
    if audience.elsewhere:
        others = _other_workspaces(audience)
        parts.append(
            f" It is also {'shared with' if audience.is_default else 'available to admins in'} {others}."
        )
    return line(*parts)


def _channels(ids: Sequence[str]) -> list[str | TextRun]:
    names: list[str | TextRun] = [TextRun(each, names="channel") for each in ids[:CHANNELS_SHOWN]]
    if more := ids[CHANNELS_SHOWN:]:
        names.append(counted(len(more), "more channel"))
    listed = [part for name in names for part in (", ", name)][1:]
    if len(names) > 1:
        listed[-2] = " or "
    return listed


def _other_workspaces(audience: Audience) -> str:
    places = ["this bot's Slack workspace"] * ("slack" in audience.elsewhere)
    if servers := audience.elsewhere.count("discord"):
        places.append(counted(servers, f"{'other ' * (audience.platform == 'discord')}Discord server"))
    return " and ".join(places)


def _detail(file: FileState) -> str:
    remarks = shorten(" ".join([*file.news, *file.remarks]), REMARK_CHARS)
    if file.status == "error":
        return f": error. {remarks}"
    if file.status != "indexed":
        return f": {file.status}…"
    size = counted(file.passages, "passage") + (f", {counted(file.pages, 'page')}" if file.pages else "")
    return f": {'already indexed, unchanged' if file.unchanged else 'indexed'} ({size}). {remarks}".rstrip()
