"""Rewrites what Docusaurus, MDX and MkDocs add to Markdown as the plain Markdown that a visitor sees."""

import re
from collections.abc import Iterator
from itertools import groupby

from kb.readers.omissions import Omissions, is_remark

_FENCE = re.compile(r"[ \t>]*(?:[-*+] +|\d+\. +)?(`{3,}(?=[^`]*$)|~{3,})(.*)")
_ADMONITION = re.compile(r"^([ \t]*):{3,} ?(?:\{?(\w+)\}?(?:\[(.*)\]| +(.*))?.*)?$", re.MULTILINE)
# mdit-py-plugins would take "!!! IMPORTANT read this" for one too and lose a word, and it knows no tabs.
_INDENTED_ADMONITION = re.compile(r'(?:!!!|\?\?\?\+?) +([\w-]+)(?: +"(.*)")? *|=== +"(.*)" *')
_IMPORT = re.compile(r"""^import\s[^'"]{0,2000}?['"][^'"\n]+['"];?[ \t]*$""", re.MULTILINE)
_EXPORT = re.compile(r"^export (?:const|default|function|let|\{).*(?:\n.+)*", re.MULTILINE)
_BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
# Inline code comes first among the alternatives, so that what it quotes is passed over.
_CODE_OR_JSX = re.compile(
    r"(?P<code>`[^`\n]+`)"
    r"|\{/\* *(?P<id>#[\w-]+) *\*/\}"
    r"""|\{(?P<quote>['"])(?P<string>[^'"\n]*)(?P=quote)\}"""
    rf"""|</?(?P<name>[A-Za-z][\w.]*+)(?P<props>(?:\s(?:[^<>"'{{]|"[^"]*+"|'[^']*+'|{_BRACED})*+)?)/?>"""
)
# CommonMark itself sees to an HTML comment that starts a line or ends within its paragraph.
_COMMENT_START = re.compile(
    r"`[^`\n]+`|(?P<start>(?<=\S) *<!--|\{%-? *comment *-?%\}|\{/\*(?! *#[\w-]+ *\*/))"
)
_COMMENT_ENDS = {
    "--": re.compile("-->"),
    "%}": re.compile(r"\{%-? *endcomment *-?%\}"),
    "/*": re.compile(r"\*/ *\}"),
}
# A line of it that starts with a minus would start a list.
_FORMULA_LINES = re.compile(
    r"^[ \t]*(?:\$\$|\\\[)[ \t]*\n(?:[ \t]*+.++\n){1,50}?[ \t]*(?:\$\$|\\\])[ \t]*$", re.MULTILINE
)
_JSX_STYLE = re.compile(r"\sstyle=\{\{([^{}]*)\}\}")
_SHOWN_PROP = re.compile(r"""\b(?:label|title|description|summary|text)=(?:(["'])(.+?)\1|\{(<[^{}]+>)\})""")


def without_site_syntax(text: str, omissions: Omissions, *, mdx: bool) -> str:
    # Docusaurus treats .md files as MDX too; importing a component gives them away.
    mdx = mdx or bool(re.search(r"""^import .+ from ['"]@(?:theme|site|docusaurus)/""", text, re.MULTILINE))
    parts = []
    for in_code, run in groupby(
        _mark_code(_unindent_admonitions(text.split("\n"))), key=lambda pair: pair[0]
    ):
        part = "\n".join(line for _, line in run)
        if not in_code:
            part = _ADMONITION.sub(_admonition_title, _without_comments(part, omissions, mdx=mdx))
            part = _FORMULA_LINES.sub(lambda formula: formula[0].replace("\n", " "), part)
            if mdx:
                part = _CODE_OR_JSX.sub(_shown_text, _EXPORT.sub("", _IMPORT.sub("", part)))
        parts.append(part)
    return "\n".join(parts)


def _without_comments(text: str, omissions: Omissions, *, mdx: bool) -> str:
    kept, position = [], 0
    ends = {kind: end for kind, end in _COMMENT_ENDS.items() if mdx or kind != "/*"}
    for start in _COMMENT_START.finditer(text):
        if start.start() < position or not start["start"] or (kind := start[0][-2:]) not in ends:
            continue
        if (end := ends[kind].search(text, start.end())) is None:
            del ends[kind]
        elif kind != "--" or "\n\n" in text[start.end() : end.start()]:
            omissions.add("comment", is_remark(text[start.end() : end.start()]))
            kept.append(text[position : start.start()])
            position = end.end()
    return "".join(kept) + text[position:]


def _mark_code(lines: Iterator[str]) -> Iterator[tuple[bool, str]]:
    opening, is_wrapper = "", False
    for line in lines:
        fence = _FENCE.match(line)
        if fence and not opening:
            # Docusaurus renders what this fence holds.
            opening, is_wrapper = fence[1], fence[2].strip() == "mdx-code-block"
        elif fence and fence[1].startswith(opening) and not fence[2].strip():
            opening = ""
        else:
            yield bool(opening) and not is_wrapper, line
            continue
        yield not is_wrapper, "" if is_wrapper else line


def _unindent_admonitions(lines: list[str]) -> Iterator[str]:
    """MkDocs indents the body of a note, which plain Markdown would take for code."""
    inside = False
    for line in lines:
        if opening := _INDENTED_ADMONITION.fullmatch(line):
            inside = True
            yield from ("", opening[3] or opening[2] or f"{(opening[1] or '').capitalize()}:", "")
            continue
        inside = inside and (not line.strip() or line.startswith("    "))
        yield line[4:] if inside else line


def _admonition_title(match: re.Match[str]) -> str:
    indent, kind, title = match[1], match[2], match[3] or match[4] or ""
    return f"\n{indent}{kind.capitalize()}: {title}\n" if kind else ""


def _shown_text(match: re.Match[str]) -> str:
    if match["code"]:
        return match[0]
    if match["id"]:
        return f"{{{match['id']}}}"
    if not match["name"]:
        return match["string"] or ""
    if match["name"][0].islower():
        return re.sub(rf"\s[\w-]+={_BRACED}", "", _JSX_STYLE.sub(_css_style, match[0]))
    shown = [re.sub("<[^<>]*>", "", prop[2] or prop[3]) for prop in _SHOWN_PROP.finditer(match["props"])]
    line_start = match.string.rfind("\n", 0, match.start()) + 1
    if not match.string[line_start : match.start()].strip() and not match[0].endswith("/>"):
        return "".join(f"{text}\n" for text in shown)
    # What <Links.Redux /> renders is defined elsewhere, but within a sentence its name keeps the sense.
    stands_for_word = match[0].endswith("/>") and ("." in match["name"] or match.start() > line_start)
    return " ".join(shown) or (match["name"].rpartition(".")[2] if stands_for_word else "")


def _css_style(style: re.Match[str]) -> str:
    css = re.sub("(?<=[a-z])(?=[A-Z])", "-", re.sub("['\"`]", "", style[1])).replace(",", ";")
    return f' style="{css}"'
