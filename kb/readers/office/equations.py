"""Equations as one line of text, written as people type them: x = (−b ± √(b² − 4ac))/(2a)."""

import re
import unicodedata
from collections.abc import Callable

from lxml import etree
from selectolax.lexbor import LexborHTMLParser

from core.language.text import one_line
from kb.readers.html.maths import maths_text
from kb.readers.office.package import Element, attributes, local_name
from kb.readers.scripts import lowered, raised

_TERM = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d][^\W\da-zA-Z]*|\([^()]*\)|.")
# Bold and italic letters have codes of their own, which nobody types into a question.
_STYLED_LETTER = re.compile("[\U0001d400-\U0001d7ffℎ]")
_UNSEEN_OPERATOR = re.compile("[\u2061-\u2064]")
_ROOTS = {"": "√", "2": "√", "3": "∛", "4": "∜"}
_OFF = ("0", "false", "off")


def equation_text(equation: Element, run_text: Callable[[Element], str]) -> str:
    """For Office's markup (OMML). `run_text` gives a run's text, or nothing if it is to be left out."""

    def write(node: Element) -> str:
        kind = local_name(node)
        if kind == "r":
            return run_text(node)
        if kind.endswith("Pr"):
            return ""
        parts = [(local_name(child), write(child)) for child in node]
        settings = {local_name(s): attributes(s).get("val", "") for s in node.iterfind(f"{{*}}{kind}Pr/*")}
        return _structure(kind, parts, settings) if any(text for _, text in parts) else ""

    return _tidied(write(equation))


def _tidied(text: str) -> str:
    text = _STYLED_LETTER.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
    return re.sub(r"(?<=\() | (?=[),])", "", one_line(_UNSEEN_OPERATOR.sub("", text)))


def _fraction(above: str, below: str) -> str:
    # Without the spaces, 1½ would read as 11/2.
    return f" {_grouped(above)}/{_grouped(below)} "


def _root(degree: str, body: str) -> str:
    return f"{_ROOTS.get(degree.strip()) or raised(degree) + '√'}{_grouped(body)} "


def _scripted(base: str, below: str, above: str) -> str:
    base, below, above = base.strip(), _tidied(below), _tidied(above)
    if "/" in base and not base.endswith((")", "]")):
        base = f"({base})"
    scripts = lowered(below) + raised(above)
    # Without the space, v_max times t would read as v_maxt.
    return base + scripts + (" " if scripts[-1:].isalnum() and scripts[-1].isascii() else "")


def _grouped(text: str) -> str:
    text = _tidied(text)
    return text if not text or _TERM.fullmatch(text) else f"({text})"


def _structure(kind: str, parts: list[tuple[str, str]], settings: dict[str, str]) -> str:
    named = dict(parts)
    base, below, above = (named.get(name, "") for name in ("e", "sub", "sup"))
    entries = [text.strip() for name, text in parts if name in ("e", "mr", "oMath")]
    match kind:
        case "f" if settings.get("type") == "noBar":
            return f"{named.get('num', '')} choose {named.get('den', '')}"
        case "f":
            return _fraction(named.get("num", ""), named.get("den", ""))
        case "sSub" | "sSup" | "sSubSup":
            return _scripted(base, below, above)
        case "sPre":
            return _scripted("", below, above) + base
        case "rad":
            return _root(named.get("deg", ""), base)
        case "nary":
            return f" {_scripted(settings.get('chr') or '∫', below, above)} {base}"
        case "d":
            inside = settings.get("sepChr", "|").join(entries)
            return f"{settings.get('begChr', '(')}{inside}{settings.get('endChr', ')')}"
        case "func":
            return f" {named.get('fName', '').strip()}{'' if base.startswith('(') else ' '}{base}"
        case "limLow":
            return _scripted(base, named.get("lim", ""), "")
        case "limUpp":
            return _scripted(base, "", named.get("lim", ""))
        case "acc":
            return _grouped(base) + (settings.get("chr") or "\u0302")
        case "bar":
            return _grouped(base) + ("\u0305" if settings.get("pos") == "top" else "\u0332")
        case "m" | "eqArr" | "oMathPara":
            return "; ".join(entries).replace("&", " " if kind == "eqArr" else "&")
        case "mr":
            return ", ".join(entries)
        case "phant" if settings.get("show") in _OFF:
            return ""
    return "".join(text for _, text in parts)


def mathml_text(formula: Element) -> str:
    """For OpenDocument, which stores its equations as MathML."""
    for element in formula.iter():
        element.tag = local_name(element)
    page = LexborHTMLParser(etree.tostring(formula, method="html", encoding="unicode", with_tail=False))
    return _tidied("".join(map(maths_text, page.css("body > math"))))
