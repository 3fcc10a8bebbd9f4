"""MathML as a line of text. Its elements' text alone would make 106 of ten to the sixth."""

import re

from selectolax.lexbor import LexborNode

from kb.readers.scripts import lowered, raised


def maths_text(node: LexborNode) -> str:
    if node.tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    parts = [maths_text(child) for child in node.iter() if child.is_element_node]
    match node.tag, parts:
        case _, []:
            return node.text() if node.tag == "mtext" else node.text().strip().strip("\u2061\u2062\u2063")
        case "msup", [base, power]:
            return base + raised(power)
        case "msub" | "munder", [base, index]:
            return base + lowered(index)
        case "msubsup" | "munderover", [base, index, power]:
            return f"{base}{lowered(index)}{raised(power)} "
        case "mfrac", [above, below]:
            return f" {grouped(above)}/{grouped(below)} "
        case "msqrt", _:
            return f"√({''.join(parts)})"
        case "mroot", [base, degree]:
            return f" {raised(degree)}√({base})"
    return {"mtable": "; ", "mtr": ", "}.get(node.tag or "", "").join(parts)


def grouped(term: str) -> str:
    """In brackets, unless it is one number or one symbol."""
    term = term.strip()
    return term if re.fullmatch(r"[\d.]+|[^\W\d]\w?", term) else f"({term})"
