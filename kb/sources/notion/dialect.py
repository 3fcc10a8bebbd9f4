"""Notion's Markdown as HTML.

A Markdown parser would misread it: each line is a block, a tab means "inside the block above" rather than
code, tags hold Markdown, and a mark such as ~~ counts even with a space on its inner side.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape, unescape
from itertools import takewhile

from kb.sources.notion.addresses import ids_in
from kb.sources.notion.properties import period

_ATTRIBUTES = r'(?:\s+[\w-]+="[^"]*")*\s*'
_ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')
_BLOCK_OPTIONS = re.compile(r'(?<!\\)\{(?:[\w-]+="[^"{]*" ?)+\}$')
_TARGET = r"\((?P<target>(?:[^\s()]|\([^\s()]*\))*)\)"
_INLINE = re.compile(
    r"\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|\$`(?P<formula>[^`]+)`\$"
    r"|(?<!`)(?P<ticks>`{1,5})(?P<code>[^`].*?)(?P=ticks)"
    r"|\[\^[^\[\]\s]+\]"
    rf"|(?P<picture>!?)\[(?P<label>(?:\\.|[^\[\]\\])*)\]{_TARGET}"
    rf"|<(?P<named>mention-[\w-]+|page|database)(?P<about>{_ATTRIBUTES})"
    r"(?:/>|>(?P<title>(?:\\.|[^<\\]|<(?!/?(?:mention-|page|database)))*)</(?P=named)>)"
    rf"|</?(?P<tag>[a-z][\w-]*){_ATTRIBUTES}/?>"
    r"|(?P<mark>\*\*|\*|~~)"
)
_MARKS = {"**": "b", "*": "i", "~~": "s"}
_FENCE = re.compile(r"(`{3,})[^`]*|(\$\$)")
_HEADING = re.compile(r"(#{1,6}) (.*)")
_ITEM = re.compile(r"(?:[-*](?: \[(?P<box>[ xX])\])?|(?P<number>\d{1,9})\.)(?: (?P<text>.*))?")
_ROW = re.compile(r"<tr\b[^<>]*>")
_CELL = re.compile(r"<t[dh]\b[^<>]*>((?:\\.|[^\\<]|<(?!/?t[dh]\b))*)")
_RULE_ROW = re.compile(r"[\s|:-]+")
# Whoever has such an address can fetch the file, and it is another at each reading.
_SIGNED = re.compile(
    r"https?://(?:(?:file\.notion\.(?:so|com)|[\w.-]*notionusercontent\.com|prod-files-secure[\w.-]*)/"
    r'|[^\s<>"?]{1,2000}\?[^\s<>"]{0,4000}?X-Amz-)[^\s<>"]*',
    re.IGNORECASE,
)
_CHILD = re.compile(r'<span data-(page|database)="([0-9a-f]{32})">')


@dataclass(frozen=True, slots=True)
class Context:
    """What a page's text points to, but doesn't say."""

    name_of: Callable[[str, str], str | None]  # by its kind and id
    may_show_synced: Callable[[str], bool]  # by the address of the original


def page_html(title: str, values: list[str], body: str) -> str:
    lines = [f"<p>{escape(value).replace(chr(10), '<br>')}</p>" for value in values]
    # A page may have nothing but its title, and a heading alone is no document.
    has_text = bool(lines or re.sub(r"<h\d>.*|<[^<>]*>", "", body).strip())
    parts = [f"<h1>{escape(title)}</h1>", *([] if has_text else [f"<p>{escape(title)}</p>"]), *lines, body]
    return _SIGNED.sub("", "\n".join(parts))


def children_in(html: str) -> list[tuple[str, str]]:
    """The kind and id of each page and database that a page shows as its own."""
    return _CHILD.findall(html)


def to_html(markdown: str, context: Context) -> str:
    return "\n".join(_blocks(markdown.replace("\r\n", "\n").split("\n"), context))


def _blocks(all_lines: list[str], context: Context) -> Iterator[str]:
    lines = iter(all_lines)
    numbers: dict[int, int] = {}  # of the last item at each depth
    piped: list[str] = []
    hidden = 0
    for line in lines:
        depth, text = len(line) - len(line.lstrip("\t")), line.strip()
        if fence := _FENCE.fullmatch(text):
            code = _code(lines, fence[1] or fence[2], depth)
        if text.startswith("<synced_block_reference") and not text.endswith("/>"):
            hidden += bool(hidden) or not context.may_show_synced(_attributes(text).get("url", ""))
        if hidden:
            hidden -= text.endswith("</synced_block_reference>") and not text.endswith("\\>")
            continue
        if text.startswith("|") and text.endswith("|"):
            piped.append(text)
            continue
        if piped:
            yield _piped_table(piped, context)
            piped = []
        if not text:
            continue
        previous = numbers.get(depth)
        numbers = {level: number for level, number in numbers.items() if level < depth}
        text = _BLOCK_OPTIONS.sub("", text).rstrip().lstrip("▶▼").lstrip()
        if fence:
            yield f"<pre>{escape(code)}</pre>" if fence[1] else f"<p>$${escape(code)}$$</p>"
        elif re.match(r"<table[\s>]", text):
            rest = [] if "</table>" in text else takewhile(lambda each: "</table>" not in each, lines)
            yield _tagged_table(" ".join([text, *rest]), context)
        elif heading := _HEADING.fullmatch(text):
            level = min(len(heading[1]) + 1, 6)  # under the page's title
            yield f"<h{level}>{_inline(heading[2], context)}</h{level}>"
        elif item := _ITEM.fullmatch(text):
            content = _inline(item["text"] or "", context)
            if item["number"]:
                numbers[depth] = int(item["number"]) if previous is None else previous + 1
                yield f'<ol start="{numbers[depth]}"><li>{content}</li></ol>'
            else:
                box = f'<input type="checkbox"{" checked" * (item["box"] != " ")}> ' if item["box"] else ""
                yield f"<ul><li>{box}{content}</li></ul>"
        elif text != "---" and (content := _inline(text.removeprefix(">"), context).strip()):
            yield f"<p>{content}</p>"
    if piped:
        yield _piped_table(piped, context)


def _code(lines: Iterator[str], fence: str, depth: int) -> str:
    inside = list(takewhile(lambda line: line.strip() != fence, lines))
    indent = "\t" * depth
    is_indented = all(line.startswith(indent) for line in inside if line.strip())
    return "\n".join(line.removeprefix(indent) if is_indented else line for line in inside)


def _tagged_table(text: str, context: Context) -> str:
    opening, *rows = _ROW.split(text)
    options = _attributes(opening)
    has_header, has_labels = (options.get(name) == "true" for name in ("header-row", "header-column"))
    return _table([_CELL.findall(row) for row in rows], context, has_header=has_header, has_labels=has_labels)


def _piped_table(lines: list[str], context: Context) -> str:
    rows = [re.split(r"(?<!\\)\|", line)[1:-1] for line in lines if not _RULE_ROW.fullmatch(line)]
    return _table(rows, context, has_header=len(rows) < len(lines), has_labels=False)


def _table(rows: list[list[str]], context: Context, *, has_header: bool, has_labels: bool) -> str:
    def cell(row: int, column: int, text: str) -> str:
        tag = "th" if (has_header and row == 0) or (has_labels and column == 0) else "td"
        return f"<{tag}>{_inline(text.strip(), context)}</{tag}>"

    cells = ("".join(cell(y, x, text) for x, text in enumerate(row)) for y, row in enumerate(rows))
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


def _inline(text: str, context: Context) -> str:
    matches = list(_INLINE.finditer(text))
    left = Counter(match["mark"] for match in matches)
    opened: set[str] = set()
    parts, position = [], 0
    for match in matches:
        parts.append(escape(text[position : match.start()]))
        position = match.end()
        if not (mark := match["mark"]):
            parts.append(_piece(match, context))
            continue
        left[mark] -= 1
        if mark in opened or left[mark]:
            parts.append(f"<{'/' * (mark in opened)}{_MARKS[mark]}>")
            opened ^= {mark}
        else:
            parts.append(mark)
    return "".join(parts) + escape(text[position:])


def _piece(match: re.Match[str], context: Context) -> str:
    if match["escaped"]:
        return escape(match["escaped"])
    if match["formula"]:
        return f"${escape(match['formula'].strip())}$"
    if match["code"]:
        return f"<code>{escape(match['code'])}</code>"
    if match["target"] is not None:
        label, target = _inline(match["label"], context), match["target"]
        is_link = not match["picture"] and target.startswith("http") and not _SIGNED.match(target)
        return f'<a href="{escape(target)}">{label}</a>' if is_link else label
    if match["named"]:
        return _named(
            match["named"], _attributes(match["about"]), _inline(match["title"] or "", context), context
        )
    # Any other tag only holds or colours text. A file's address goes with its tag, and its caption stays.
    if match["tag"] in ("video", "embed", "bookmark") and (source := _attributes(match[0]).get("src", "")):
        return f"{escape(source)} " if source.startswith("http") else ""
    return "<br>" if match["tag"] == "br" else ""


def _named(tag: str, options: dict[str, str], title: str, context: Context) -> str:
    kind = tag.removeprefix("mention-")
    if kind == "date" and "start" in options:
        start, end = (
            "T".join(filter(None, (options.get(e), options.get(f"{e}Time")))) for e in ("start", "end")
        )
        return escape(period(start, end, options.get("timeZone")))
    item_id = next(reversed(ids_in(options.get("url", "").partition("?")[0].partition("#")[0])), None)
    if not title and item_id and kind in ("user", "page", "database"):
        title = escape(context.name_of(kind, item_id) or "")
    if kind == tag:
        return f'<span data-{kind}="{item_id}">{title}</span>' if item_id else title
    return title or ("someone" if kind == "user" else f"another {kind.replace('-', ' ')}")


def _attributes(tag: str) -> dict[str, str]:
    return {name: unescape(value) for name, value in _ATTRIBUTE.findall(tag)}
