"""The little of CSS that decides whether text is seen, struck out, raised or bold."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import tinycss2
from selectolax.lexbor import LexborNode

_PROPERTIES = {
    **{name: name for name in ("display", "visibility", "vertical-align", "font-weight", "font-size")},
    **{name: name for name in ("text-decoration", "list-style-type", "mso-hide")},
    **{name: name for name in ("color", "opacity", "position", "text-shadow", "background-image")},
    **dict.fromkeys(("background", "background-color"), "background"),
    **dict.fromkeys(("animation", "animation-name", "transition"), "animation"),
    "text-decoration-line": "text-decoration",
    "list-style": "list-style-type",
}
VARIES = "varies"
_HIDING = {("display", "none"), ("visibility", "hidden"), ("visibility", "collapse"), ("opacity", "0")}
_NAME = re.compile(r"[.#]?[\w-]+")
_CONDITION = re.compile(r":[\w-]+(?:\([^()]*\))?|\[[^\[\]]*\]")
_DECORATION = re.compile(r"::|:before|:after|:first-l")


@dataclass(frozen=True, slots=True)
class Rule:
    """One property for one selector. Each step of the selector is a set of tag, .class and #id names."""

    steps: tuple[frozenset[str], ...]
    name: str
    value: str
    rank: tuple[bool, int, int]  # important, ids, classes
    # It holds only on some screens, under the pointer, and the like.
    is_conditional: bool = False


def parse_rules(sheet: str) -> list[Rule]:
    return list(_rules(tinycss2.parse_stylesheet(sheet, skip_comments=True), is_conditional=False))


class Styles:
    def __init__(self, rules: Iterable[Rule]) -> None:
        # By a name of the element, then by one of an element around it, so that few are tried on each.
        self._by_name: dict[str, dict[str, list[tuple[int, Rule]]]] = defaultdict(lambda: defaultdict(list))
        self._showing: dict[str, list[Rule]] = defaultdict(list)
        for order, rule in enumerate(rules):
            # Classes and ids sort before tags, and pick out fewer elements.
            outer = min((name for step in rule.steps[:-1] for name in step), default="")
            self._by_name[min(rule.steps[-1])][outer].append((order, rule))
            if rule.name in ("display", "visibility", "opacity") and (rule.name, rule.value) not in _HIDING:
                for name in frozenset().union(*rule.steps):
                    self._showing[name].append(rule)
        self._inline: dict[str, list[tuple[str, str, bool]]] = {}

    def of(self, node: LexborNode) -> dict[str, str]:
        """The element's own properties. It doesn't count as hidden if another rule can show it again."""
        names = _names(node)
        candidates = [self._by_name[name] for name in names if name in self._by_name]
        ancestors = list(_ancestors(node)) if any(each.keys() != {""} for each in candidates) else []
        around = {""}.union(*ancestors)
        matching = sorted(
            (rule.rank, order, rule)
            for by_outer in candidates
            for outer in around
            for order, rule in by_outer.get(outer, ())
            if rule.steps[-1] <= names and _is_inside(ancestors, rule.steps[:-1])
            if not rule.is_conditional or _may_show(rule)
        )
        winners = {rule.name: rule for _, _, rule in matching}
        style = {name: rule.value for name, rule in winners.items() if not self._can_be_undone(rule)}
        style |= {n: VARIES for n in ("color", "background") if n in winners and winners[n].is_conditional}
        if inline := node.attrs.get("style"):
            if inline not in self._inline:
                self._inline[inline] = list(_declarations(inline))
            for name, value, important in self._inline[inline]:
                if important or name not in winners or not winners[name].rank[0]:
                    style[name] = value
        return style

    def _can_be_undone(self, hiding: Rule) -> bool:
        """As `.tab` is by `.tab.active`, and `.faq p` by `.faq.open p`."""
        if (hiding.name, hiding.value) not in _HIDING:
            return False
        names = frozenset().union(*hiding.steps)
        return any(
            rule.name == hiding.name
            and rule.rank > hiding.rank
            and names <= frozenset().union(*rule.steps)
            and not rule.steps[-1].isdisjoint(hiding.steps[-1])
            for rule in self._showing.get(min(names), ())
        )


def _may_show(rule: Rule) -> bool:
    """Such a rule counts even if it holds only at times."""
    is_telling = rule.name in ("display", "opacity", "color", "background", "background-image", "animation")
    return is_telling and (rule.name, rule.value) not in _HIDING


def _rules(parsed: list[Any], *, is_conditional: bool) -> Iterator[Rule]:
    for rule in parsed:
        if rule.type == "qualified-rule" and (declarations := list(_declarations(rule.content))):
            for selector in tinycss2.serialize(rule.prelude).split(","):
                yield from _selector_rules(selector, declarations, is_conditional=is_conditional)
        elif rule.type == "at-rule" and rule.content and rule.lower_at_keyword in ("media", "layer"):
            media = (
                tinycss2.serialize(rule.prelude).strip().lower()
                if rule.lower_at_keyword == "media"
                else "all"
            )
            if media != "print":
                inner = tinycss2.parse_rule_list(rule.content, skip_comments=True)
                yield from _rules(inner, is_conditional=is_conditional or media not in ("all", "screen"))


def _selector_rules(
    selector: str, declarations: list[tuple[str, str, bool]], *, is_conditional: bool
) -> Iterator[Rule]:
    plain, conditions = _CONDITION.subn("", selector)
    steps = tuple(frozenset(_NAME.findall(step)) for step in re.split(r"[\s>+~]+", plain.strip()))
    if _DECORATION.search(selector) or not steps[-1]:
        return
    is_conditional = is_conditional or bool(conditions or re.search(r"[+~\\()]", plain))
    for name, value, important in declarations:
        rank = (important, plain.count("#"), plain.count(".") + conditions)
        yield Rule(steps, name, value, rank, is_conditional)


def _declarations(source: str | list[Any]) -> Iterator[tuple[str, str, bool]]:
    for item in tinycss2.parse_blocks_contents(source, skip_comments=True):
        if item.type == "declaration" and item.lower_name in _PROPERTIES:
            yield _PROPERTIES[item.lower_name], tinycss2.serialize(item.value).strip().lower(), item.important


def _names(node: LexborNode) -> set[str]:
    classes = (node.attrs.get("class") or "").split()
    return {node.tag or "", f"#{node.id or ''}", *(f".{name}" for name in classes)}


def _ancestors(node: LexborNode) -> Iterator[set[str]]:
    while (parent := node.parent) is not None and parent.is_element_node:
        yield _names(node := parent)


def _is_inside(ancestors: list[set[str]], steps: tuple[frozenset[str], ...]) -> bool:
    left = len(steps)
    for names in ancestors:
        left -= left > 0 and steps[left - 1] <= names
    return not left
