"""Changes an HTML tree until its text is what a visitor sees: nothing hidden, and nothing struck out."""

import re
from collections.abc import Iterable
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from kb.readers.html.colours import Colours
from kb.readers.html.css import Rule, Styles, parse_rules
from kb.readers.html.maths import maths_text
from kb.readers.omissions import Omissions, is_remark
from kb.readers.scripts import lowered, raised

TICKED, UNTICKED = "☑", "☐"
# What the styles came to, kept on the element for the steps that follow.
BOLD, LIST_STYLE, _LOOK = "data-footnote-bold", "data-footnote-list", "data-footnote-look"

_NO_TEXT = "script, style, template, noscript, svg, iframe, select, rp, rt"
_STYLED = "[style], [hidden], [class*=hidden], .d-none, font[color]"
_TARGET_ATTRIBUTES = ("aria-controls", "data-target", "data-bs-target", "data-tab", "onclick")
_FOLDING_NAME = re.compile(
    r"(?<![a-z])(?:tab(?!le|ular)|accordion|collaps|faq|fold|spoiler|toggle|expand|carousel|slides?\b|read-?more)"
)
# Messages and dialogs wait hidden on most sites, and nobody misses them.
_WAITING_NAME = re.compile(
    r"modal|dialog|pop-?(?:up|over)|tooltip|menu|dropdown|cookie|consent|search|overlay|toast|alert|banner|"
    r"load|spinner|error|success|mobile|print|sortkey|anchor|math"
)
# The frameworks that define these keep them in a style sheet that is not at hand.
_HIDING_CLASSES = frozenset({"hidden", "d-none", "is-hidden"})
_ON_SOME_SCREENS = re.compile(r":|\bd-\w+-|\bvisible-")
_BOXES = (
    "input[type=checkbox i], input[type=radio i], [role=checkbox], "
    ".checkbox-on, .checkbox-off, "  # Notion
    "ul.inline-task-list > li, li[data-inline-task-id], "  # Confluence
    "li[data-checked], li[data-list=checked], li[data-list=unchecked]"  # TipTap and Quill
)
_NOTE_MARKS = "a[role=doc-noteref], a.footnote-ref, a.noteref, a[epub\\:type~=noteref]"


def apply_styles(page: LexborHTMLParser, linked: Iterable[Rule] = ()) -> None:
    """Note on each element how it looks. A second call changes nothing."""
    if page.body is None:
        return
    sheets = [sheet for sheet in page.css("style") if not _is_within(sheet, ("noscript", "template"))]
    rules = [
        *linked,
        *(
            rule
            for sheet in sheets
            if sheet.attrs.get("media") != "print"
            for rule in parse_rules(sheet.text())
        ),
    ]
    styles, targets = Styles(rules), _targets(page)
    looks = [(node, styles.of(node)) for node in page.body.css("*" if rules else _STYLED)]
    outer = [(node, styles.of(node)) for node in page.css("html, body")]
    colours = Colours(page, {node.mem_id: style for node, style in (*outer, *looks)})
    unseen = {node.mem_id for node, style in looks if colours.hide(node, style)}
    for node, style in looks:
        look = _look(node, style)
        if node.mem_id in unseen and look != "absent":
            look = "blank"
        if look in ("absent", "blank") and _can_be_opened(node, targets):
            look = "folded"
        if _LOOK not in node.attrs and (look or "class" in node.attrs):
            node.attrs[_LOOK] = look or ""
        if style.get("font-weight") in ("bold", "bolder", "600", "700", "800", "900"):
            node.attrs[BOLD] = ""
        if "list-style-type" in style:
            node.attrs[LIST_STYLE] = style["list-style-type"]
        for name in ("style", "hidden", "color"):
            if name in node.attrs:
                del node.attrs[name]
    remove(page.css("style"))


def show_as_seen(root: LexborNode, omissions: Omissions) -> None:
    """The page's styles must have been applied."""
    remove(root.css(_NO_TEXT))
    remove([node for node in root.css(f"[{_LOOK}=folded]") if is_links(node)])
    for box in root.css(_BOXES):
        _write_box(box)
    for node in _outermost(root.css(f"[{_LOOK}=absent], [{_LOOK}=blank]")):
        if _would_be_missed(node):
            omissions.add("hidden passage")
        if node.attrs[_LOOK] == "absent":
            node.decompose()
        else:
            _empty(node)
    struck = [node for node in root.css(f"s, del, strike, [{_LOOK}=struck]") if not _is_done_task(node)]
    for node in _outermost(struck):
        if node.text(strip=True):
            omissions.add("struck-out passage")
        _empty(node)
    omissions.add("comment", sum(is_remark(node.comment_content or "") for node in comments(root)))
    for formula in reversed(root.css("math")):
        formula.replace_with(
            f" {maths_text(formula)} " if formula.attrs.get("display") == "block" else maths_text(formula)
        )
    _write_scripts(root)


def comments(root: LexborNode) -> list[LexborNode]:
    return [node for node in root.traverse(include_text=True) if node.is_comment_node]


def is_links(node: LexborNode) -> bool:
    return sum(map(text_length, node.css("a"))) > 0.6 * text_length(node)


def text_length(node: LexborNode) -> int:
    return len(node.text(strip=True))


def remove(nodes: list[LexborNode]) -> None:
    # Innermost first, and once each: a node is listed for every selector that it matches.
    for node in reversed({node.mem_id: node for node in nodes}.values()):
        if node.tag not in ("body", "main"):
            node.decompose()


def _look(node: LexborNode, style: dict[str, str]) -> str | None:
    has_attribute = "hidden" in node.attrs and node.attrs["hidden"] != "until-found"
    classes = node.attrs.get("class") or ""
    has_class = not _HIDING_CLASSES.isdisjoint(classes.split()) and not _ON_SOME_SCREENS.search(classes)
    if (
        style.get("display", "none" if has_attribute or has_class else "") == "none"
        or style.get("mso-hide") == "all"
    ):
        return "absent"
    # A list of inline blocks often has no font size of its own, to close the gaps between them.
    has_no_size = style.get("font-size") in ("0", "0px", "0pt") and next(node.iter(), None) is None
    if style.get("visibility") in ("hidden", "collapse") or has_no_size:
        return "blank"
    if "line-through" in style.get("text-decoration", ""):
        return "struck"
    if node.tag in ("span", "a", "small", "i", "em", "b") and style.get("vertical-align") in ("super", "sub"):
        return style["vertical-align"]
    return None


def _targets(page: LexborHTMLParser) -> set[str]:
    """The ids of the parts that something on the page opens."""
    targets: set[str] = set()
    for name in _TARGET_ATTRIBUTES:
        for node in page.css(f"[{name}]"):
            targets.update(re.findall(r"[\w:-]+", node.attrs[name] or ""))
    for link in page.css("a[href^='#'], a[href^='javascript:']"):
        targets.update(re.findall(r"[\w:-]+", link.attrs["href"] or ""))
    return targets


def _can_be_opened(node: LexborNode, targets: set[str]) -> bool:
    if node.tag in ("body", "main") or node.css_first("main") is not None or _is_whole_page(node):
        return True
    if node.attrs.get("role") == "tabpanel" or node.id in targets or _FOLDING_NAME.search(_label(node)):
        return True
    before = node.prev
    while before is not None and not before.is_element_node and not (before.text_content or "").strip():
        before = before.prev
    if before is None or not before.is_element_node:
        return False
    if before.tag == "button" or any(name in before.attrs for name in ("aria-expanded", "onclick")):
        return True
    # In an FAQ, only the wrapper or the question may be named for what it does.
    is_answer = before.tag not in ("p", "li", "td", "tr") and node.tag in ("div", "dd", "p")
    wrapper = node.parent if node.parent and len(list(islice(node.parent.iter(), 3))) == 2 else before
    return is_answer and bool(_FOLDING_NAME.search(f"{_label(before)} {_label(wrapper)}"))


def _is_whole_page(node: LexborNode) -> bool:
    """A page may hide itself until its scripts have loaded."""
    if node.parent is None or node.parent.tag != "body" or node.css_first("h1") is None:
        return False
    others = (other for other in node.parent.iter() if other.mem_id != node.mem_id and text_length(other))
    is_alone = all(
        other.tag in ("script", "style", "noscript") or _WAITING_NAME.search(_label(other))
        for other in others
    )
    return is_alone and node.parser.css_first("script") is not None


def _label(node: LexborNode) -> str:
    return f"{node.attrs.get('class') or ''} {node.id or ''} {node.attrs.get('role') or ''}".lower()


def _would_be_missed(node: LexborNode) -> bool:
    return (
        any(map(str.isalnum, node.text()))
        and not _WAITING_NAME.search(_label(node))
        and not is_links(node)
        and node.css_first("form, button, input[type=text], math") is None
        and not _is_within(node, ("form",))
    )


def _write_box(box: LexborNode) -> None:
    # Themes make their tabs and menus out of boxes that nobody sees.
    is_in_text = box.parent is not None and box.parent.tag in ("li", "label", "p", "td")
    if (
        box.tag == "input"
        and not is_in_text
        and _FOLDING_NAME.search(f"{_label(box)} {box.attrs.get('name') or ''}")
    ):
        return
    states = {box.attrs.get(name) for name in ("aria-checked", "data-checked", "data-list")}
    names = {*states, *(box.attrs.get("class") or "").split()}
    is_ticked = "checked" in box.attrs or bool(names & {"true", "checked", "checkbox-on"})
    mark = f" {TICKED if is_ticked else UNTICKED} "
    if not box.text(strip=True):
        box.replace_with(mark)
    elif box.css_first("input") is None and (first := _first_text(box)) is not None:
        first.insert_before(mark)
        for picture in box.css("img[alt=checked], img[alt=unchecked]"):
            picture.attrs["alt"] = ""


def _first_text(node: LexborNode) -> LexborNode | None:
    return next(
        (part for part in node.traverse(include_text=True) if (part.text_content or "").strip()), None
    )


def _is_done_task(node: LexborNode) -> bool:
    """To-do lists draw a line through what is ticked, which withdraws nothing."""
    item: LexborNode | None = node
    while item is not None and item.tag not in ("li", "label"):
        item = item.parent
    first = _first_text(item) if item is not None and node.attrs.get(_LOOK) == "struck" else None
    return first is not None and (first.text_content or "").strip().startswith(TICKED)


def _empty(node: LexborNode) -> None:
    """The element itself stays, since a cell keeps its column and an item its number."""
    remove([part for part in node.traverse(include_text=True) if part.is_text_node or part.tag == "img"])


def _outermost(nodes: list[LexborNode]) -> list[LexborNode]:
    listed = {node.mem_id: node for node in nodes}
    outermost = []
    for node in listed.values():
        ancestor = node.parent
        while ancestor is not None and ancestor.mem_id not in listed:
            ancestor = ancestor.parent
        if ancestor is None:
            outermost.append(node)
    return outermost


def _is_within(node: LexborNode, tags: tuple[str, ...]) -> bool:
    ancestor = node.parent
    while ancestor is not None and ancestor.tag not in tags:
        ancestor = ancestor.parent
    return ancestor is not None


def _write_scripts(root: LexborNode) -> None:
    found = root.css(f"sup, sub, [{_LOOK}=super], [{_LOOK}=sub], {_NOTE_MARKS}")
    for node in reversed({node.mem_id: node for node in found}.values()):
        # An unclosed <sup> takes in the rest of the page, and small print may hold links.
        if node.css_first("p, div, li, table, br, a[href^=http]") is None or text_length(node) < 6:
            is_low = node.tag == "sub" or node.attrs.get(_LOOK) == "sub"
            node.replace_with((lowered if is_low else raised)(node.text()))
