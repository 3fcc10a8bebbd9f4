"""The status message of an upload."""

from collections.abc import Sequence

from bots.replies.paragraphs import Paragraph, Span, bold, line
from core.jobs import Audience, FileState
from core.language.text import counted, shorten

# The status is edited in place, so it has to fit one message on either platform.
STATUS_CHARS = 1200
NAME_CHARS = 80
REMARK_CHARS = 300
CHANNELS_SHOWN = 8
DISAGREEMENTS_SHOWN = 2

_MARKS = {"pending": "⏳", "processing": "⚙️", "indexed": "✅", "error": "⚠️"}


def upload_status(
    files: Sequence[FileState], audience: Audience | None, disagreements: Sequence[str] = ()
) -> list[Paragraph]:
    lines: list[Paragraph] = []
    warnings = _warnings(disagreements)
    # What went wrong comes first, since the end of a long list is only counted.
    ordered = sorted(files, key=lambda file: (file.status != "error", not file.remarks))
    for position, file in enumerate(ordered):
        described = line(
            f"{_MARKS[file.status]} ", bold(shorten(file.name, NAME_CHARS)), _detail(file), attached=True
        )
        if sum(len(shown.text) for shown in [*lines, described, *warnings]) > STATUS_CHARS:
            rest = [other.status for other in ordered[position:]]
            counts = ", ".join(f"{rest.count(status):,} {status}" for status in dict.fromkeys(rest))
            lines.append(line(f"…and {len(rest):,} more: {counts}. /kb list shows them all.", attached=True))
            break
        lines.append(described)
    if audience and any(file.status == "indexed" for file in files):
        lines.append(who_can_ask(audience))
    return lines + warnings


def _warnings(disagreements: Sequence[str]) -> list[Paragraph]:
    if not disagreements:
        return []
    shown = [line(f"⚠️ {text}") for text in disagreements[:DISAGREEMENTS_SHOWN]]
    more = len(disagreements) - len(shown)
    rest = f"…and {more:,} more, named in /kb log. " if more else ""
    return [*shown, line(f"{rest}To edit or remove a taught answer, use /kb answers.")]


def who_can_ask(audience: Audience) -> Paragraph:
    parts: list[str | Span] = ["In the knowledge base ", bold(audience.kb_name)]
    if audience.is_default:
        parts.append(", open to every channel here that has no other, and to members' direct messages")
    for position, channel_id in enumerate(audience.channel_ids[:CHANNELS_SHOWN]):
        lead = ", " if position else ", and to " if audience.is_default else ", open to everyone in "
        parts += [lead, Span(channel_id, names="channel")]
    if more := audience.channel_ids[CHANNELS_SHOWN:]:
        parts.append(f" and {counted(len(more), 'more channel')}")
    if not (audience.is_default or audience.channel_ids):
        parts.append(", which no channel here uses yet")
    return line(
        *parts, "; the operator's other workspaces can use it too." if audience.beyond_workspace else "."
    )


def _detail(file: FileState) -> str:
    remarks = shorten(" ".join(file.remarks), REMARK_CHARS)
    if file.status == "error":
        return f": error. {remarks}"
    if file.status != "indexed":
        return f": {file.status}…"
    size = counted(file.passages, "passage") + (f", {counted(file.pages, 'page')}" if file.pages else "")
    return f": {'already indexed, unchanged' if file.unchanged else 'indexed'} ({size}). {remarks}".rstrip()
