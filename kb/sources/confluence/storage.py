"""A page in Confluence's storage format, as the plain HTML that its author sees.

The rendered page that the API also offers has other pages included in it. Those may lie outside what was
added, and they change while the page's version stays the same.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from datetime import date
from html import escape, unescape
from urllib.parse import quote

from lxml import etree
from lxml.etree import _Element as Element

from core.errors import UnreadableFileError
from core.language.text import clean, one_line
from kb.readers.html.appearance import TICKED, UNTICKED

NamesOf = Callable[[Collection[str]], Mapping[str, str]]

_ENTITY_OR_CDATA = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?:#?\w+;)?", re.DOTALL)
_UNSEEN = {"ac:parameter", "ac:placeholder", "ac:adf-attribute", "ac:adf-parameter", "script", "style"}
_BLOCKS = {"ac:layout-cell", "ac:rich-text-body", "ac:adf-content", "ac:adf-fallback", "ac:caption"}
_KEPT_ATTRIBUTES = ("href", "colspan", "rowspan", "start", "style", "alt")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
# The editor shows these by colour and icon. Its "warning" is stored as "note", and its "error" as "warning".
_PANELS = {"info": "Info", "tip": "Tip", "note": "Note", "warning": "Warning"}
_EMOTICONS = {"tick": "✅", "cross": "❌", "warning": "⚠️", "question": "❓", "plus": "+", "minus": "-"}


def page_html(title: str, storage: str, changed_at: str, names_of: NamesOf) -> str:
    root = _parsed(storage)
    mentioned = {_attribute(user, "ri:account-id") for user in root.iter("{ri}user")} - {""}
    body = _Writer(names_of(mentioned), has_h1=root.find(".//h1") is not None).inside(root)
    if not unescape(re.sub(r"<(?!img )[^<>]*>", "", body)).strip():
        body = f"<p>{escape(title)}</p>"  # many a page only holds others, and that is no failure
    return (
        f'<!doctype html><meta charset="utf-8"><title>{escape(title)}</title>'
        f'<meta property="article:modified_time" content="{escape(changed_at)}">'
        f"<main><h1>{escape(title)}</h1>{body}</main>"
    )


def _parsed(storage: str) -> Element:
    """It is XML, but with HTML's entities and without its namespaces declared."""
    text = _ENTITY_OR_CDATA.sub(lambda m: m[0] if m[0][0] == "<" else escape(unescape(m[0])), storage)
    wrapped = f'<page xmlns:ac="ac" xmlns:ri="ri" xmlns:at="at">{clean(text)}</page>'
    try:
        return etree.fromstring(wrapped.encode(), etree.XMLParser(remove_comments=True, remove_pis=True))
    except etree.XMLSyntaxError:
        raise UnreadableFileError(
            "Its markup can't be read; edit and publish it again in Confluence."
        ) from None


def _qualified(name: str) -> str:
    return "{" + name.replace(":", "}") if ":" in name else name


def _tag(node: Element) -> str:
    return str(node.tag).lstrip("{").replace("}", ":")


def _attribute(node: Element, name: str) -> str:
    return str(node.get(_qualified(name), ""))


def _text(node: Element | None) -> str:
    return "" if node is None else "".join(node.itertext())


def _child(node: Element, name: str) -> Element | None:
    return node.find(_qualified(name))


class _Writer:
    def __init__(self, names: Mapping[str, str], *, has_h1: bool) -> None:
        self._names = names
        self._has_h1 = has_h1
        self._anchors: Counter[str] = Counter()

    def inside(self, node: Element | None) -> str:
        if node is None:
            return ""
        parts = [escape(node.text or "")]
        for child in node:
            parts += [self._html(child), escape(child.tail or "")]
        return "".join(parts)

    def _html(self, node: Element) -> str:
        match tag := _tag(node):
            case "ac:structured-macro" | "ac:macro":
                return self._macro(node)
            case "ac:task-list":
                return f"<ul>{self.inside(node)}</ul>"
            case "ac:task":
                box = TICKED if _text(_child(node, "ac:task-status")).strip() == "complete" else UNTICKED
                return f"<li>{box} {self.inside(_child(node, 'ac:task-body'))}</li>"
            case "ac:link":
                return self._link(node)
            case "ac:image":
                alt = escape(_attribute(node, "ac:alt"))
                return f'<img alt="{alt}">' * bool(alt) + self.inside(_child(node, "ac:caption"))
            case "ac:emoticon":
                shown = _attribute(node, "ac:emoji-fallback")
                is_emoji = shown and not shown.isascii()
                return escape(shown if is_emoji else _EMOTICONS.get(_attribute(node, "ac:name"), shown))
            case "ac:adf-extension":
                # The fallback says the same again, for editors that don't know the node.
                return self.inside(_child(node, "ac:adf-node")).strip() or self.inside(node)
            case "ac:adf-node" if node.get("type") == "decision-item":
                return f"<p>Decision: {self.inside(_child(node, 'ac:adf-content'))}</p>"
            case "ac:adf-attribute" if node.get("key") == "title":
                return _title(_text(node))
            case "time":
                return escape(_day(node.get("datetime", ""))) or self.inside(node)
        return self._plain(node, tag)

    def _plain(self, node: Element, tag: str) -> str:
        if tag in _UNSEEN:
            return ""
        if tag in _HEADINGS:
            return self._heading(node, int(tag[1]))
        if tag in _BLOCKS:
            return f"<div>{self.inside(node)}</div>"
        if ":" in tag:
            return self.inside(node)
        kept = "".join(f' {name}="{escape(node.get(name))}"' for name in _KEPT_ATTRIBUTES if node.get(name))
        return f"<{tag}{kept}>" + (
            "" if tag in ("br", "hr", "img", "col") else f"{self.inside(node)}</{tag}>"
        )

    def _heading(self, node: Element, level: int) -> str:
        """Below the page's title, and with the anchor that Confluence gives it."""
        html, level = self.inside(node), min(level + self._has_h1, 6)
        anchor = quote(one_line(unescape(re.sub("<[^<>]*>", "", html))).replace(" ", "-"), safe="")
        repeats = self._anchors[anchor]
        self._anchors[anchor] += 1
        return f'<h{level} id="{anchor}{f".{repeats}" if repeats else ""}">{html}</h{level}>'

    def _link(self, node: Element) -> str:
        label = self.inside(_child(node, "ac:link-body")) or self.inside(
            _child(node, "ac:plain-text-link-body")
        )
        if label.strip():
            return label
        if (user := _child(node, "ri:user")) is not None:
            return escape(self._names.get(_attribute(user, "ri:account-id")) or "@someone")
        names = ("ri:content-title", "ri:filename", "ri:space-key", "ac:anchor")
        values = (_attribute(each, name) for name in names for each in node.iter())
        return escape(next(filter(None, values), ""))

    def _macro(self, node: Element) -> str:
        name = _attribute(node, "ac:name")
        parameters = {_attribute(each, "ac:name"): each for each in node.findall("{ac}parameter")}
        title = _text(parameters.get("title"))
        if name == "status":
            return f" {escape(title)} "
        if name == "jira":
            return escape(_text(parameters.get("key")))
        if name in ("include", "excerpt-include"):
            return f"<p>See {page}.</p>" if (page := self.inside(parameters.get(""))) else ""
        if name in ("view-file", "viewpdf", "viewdoc", "viewxls", "viewppt"):
            return f" {self._link(node)} "
        if name == "profile" and "user" in parameters:
            return self._link(parameters["user"])
        if _text(parameters.get("hidden")) == "true":
            return ""
        if (plain := _child(node, "ac:plain-text-body")) is not None:
            return f"{_title(title)}<pre>{escape(_text(plain))}</pre>"
        if not (body := self.inside(_child(node, "ac:rich-text-body"))):
            return ""  # such as a table of contents, which Confluence fills in
        if name in _PANELS and not title:
            # In the first paragraph, so that it is quoted with it.
            return f"<div>{_labelled(_PANELS[name], body)}</div>"
        return f"<div>{_title(title)}{body}</div>"


def _labelled(label: str, html: str) -> str:
    opening = re.match(r"\s*(?:<p\b[^<>]*>)?", html)
    end = opening.end() if opening else 0
    return f"{html[:end]}{label}: {html[end:]}"


def _title(text: str) -> str:
    return f"<p><strong>{escape(text)}</strong></p>" if text.strip() else ""


def _day(value: str) -> str:
    with suppress(ValueError):
        day = date.fromisoformat(value)
        return f"{day:%B} {day.day}, {day.year}"
    return value
