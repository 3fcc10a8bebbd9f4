"""A chat model's reply as claims, whether it kept to the JSON format or wrote prose with markers."""

import re
from dataclasses import dataclass, replace
from typing import Any

from core.answering.verify.replies import whole_objects, without_thinking
from core.language.markdown import map_prose, split_code
from core.language.text import clean, sentences

MOST_CLAIMS = 12

_STARTS_AS_JSON = re.compile(r"\s*(?:```(?:json)?\s*)?(?:\[\s*)?(?:\{|\]\s*\Z)")
# Prose may name a field "claims" or "quote" too, but hardly with a list of objects or beside another of ours.
_OUR_LIST = re.compile(r"""(?:["']|\{\s*)claims["']?\s*:\s*(?:\[\s*)?(?:[{\]]|null|\Z)""")
_OUR_FIELD = re.compile(r"""[{,]\s*["']?(passage|quote|text)["']?\s*:""")
_NO_CLAIMS = re.compile(r'\bclaims["\']?\s*:\s*(?:\[\s*\]|null)|\A\s*\[\s*\]\s*\Z')
_MARKER = r"[\[【]\^?(?:(?:passage|source) )?\d{1,3}(?: ?[,;–-] ?\d{1,3})*[\]】](?!\()"
_MARKERS = re.compile(rf"[ \t]*((?:{_MARKER}(?:,? ?(?=[\[【]))?)+)([.!?。]*)", re.IGNORECASE)
_INDEXED = re.compile(r"[A-Za-z_][\w.]*(?:\[\d+\])+")
_LIST_ITEM = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)])\s+")
_YES_OR_NO = re.compile(r"\W*(?:yes|no)\W*", re.IGNORECASE)
# Stands in for code while prose is cut up. `clean` has taken any real one out of the reply.
_CODE = "\x01"


@dataclass(frozen=True, slots=True)
class Claim:
    text: str  # Markdown without markers
    passages: tuple[int, ...] = ()
    quote: str | None = None
    lead: str = " "  # what parts it from the claim before: a space, a line break, a list item's dash


@dataclass(frozen=True, slots=True)
class ModelReply:
    claims: list[Claim]
    declined: bool = False  # well-formed, and empty on purpose


def read_reply(reply: str, sources: str, *, cut_off: bool) -> ModelReply:
    """`sources` is the passages' text, which tells a source's "items[1]" from a marker."""
    reply = without_thinking(clean(reply))
    if not _is_json(reply):
        claims = _from_prose(reply, sources)
        # What follows the last marker of a reply that was cut off may be half a sentence.
        while cut_off and claims and not claims[-1].passages:
            claims.pop()
        return ModelReply(claims[:MOST_CLAIMS])
    claims = [claim for fields in whole_objects(reply) for claim in _from_fields(fields, sources)]
    return ModelReply(claims[:MOST_CLAIMS], declined=not claims and bool(_NO_CLAIMS.search(reply)))


def _is_json(reply: str) -> bool:
    fields = set(_OUR_FIELD.findall("".join(reply.partition("{")[1:])))
    return len(fields) > 1 or bool(_STARTS_AS_JSON.match(reply) or _OUR_LIST.search(reply))


def _from_fields(fields: dict[str, Any], sources: str) -> list[Claim]:
    text = fields.get("text") or fields.get("claim") or fields.get("answer")
    if not isinstance(text, str):
        return []
    passages = tuple(map(int, re.findall(r"\d{1,3}", str(fields.get("passage", "")))))
    quote = fields.get("quote")
    quote = " … ".join(map(str, quote)) if isinstance(quote, list) else str(quote or "")
    pieces = _from_prose(clean(text).strip(), sources)
    return [replace(piece, passages=passages or piece.passages, quote=quote or None) for piece in pieces]


def _from_prose(text: str, sources: str) -> list[Claim]:
    """A claim for each sentence, and for each part of one that has a marker of its own."""

    def as_code(match: re.Match[str]) -> str:
        return f"`{match[0]}`" if match[0] in sources else match[0]

    pieces = list(split_code(map_prose(text, lambda prose: _INDEXED.sub(as_code, prose))))
    code = [_closed(piece) for piece, is_code in pieces if is_code]
    # A stray backtick could pair up with a later claim's, and swallow the marker between them.
    masked = "".join(_CODE if is_code else re.sub(r"\\?`", "'", piece) for piece, is_code in pieces)
    claims: list[Claim] = []
    for claim in _cut_up(masked):
        restored = re.sub(_CODE, lambda _: code.pop(0), claim.text)
        if claims and restored.startswith("```"):
            # Code belongs to the sentence that introduces it.
            before = claims.pop()
            claim = Claim("", claim.passages or before.passages, lead=before.lead)
            restored = f"{before.text}\n{restored}"
        elif claims and _YES_OR_NO.fullmatch(claims[-1].text):
            before = claims.pop()
            claim, restored = replace(claim, lead=before.lead), f"{before.text} {restored}"
        claims.append(replace(claim, text=restored))
    return claims


def _cut_up(text: str) -> list[Claim]:
    claims: list[Claim] = []
    lead = " "
    for line in text.split("\n"):
        line = re.sub(r"^\s*(?:#+|>) ", "", line)
        if item := _LIST_ITEM.match(line):
            lead, line = "\n" + item[0].strip().replace("•", "-") + " ", line[item.end() :]
        parts = [*_MARKERS.split(line), "", ""]
        for words, markers, stop in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            for sentence in sentences(words.strip()):
                if _CODE in sentence or any(map(str.isalnum, sentence)):
                    claims.append(Claim(sentence.strip(), lead="" if sentence[0] in ",;" else lead))
                    lead = " "
            if markers and claims:
                last = claims.pop()
                cited = (*last.passages, *map(int, re.findall(r"\d+", markers)))
                stop = "" if last.text.endswith((".", "!", "?", "。")) else stop
                claims.append(replace(last, text=last.text + stop, passages=cited))
        lead = "\n" if line.strip() else "\n\n"
    return claims


def _closed(code: str) -> str:
    code = code.strip(" \t>\n")
    fence = re.match("`{3,}(?=[^`\n]*(?:\n|$))", code)
    return f"{code}\n{fence[0]}" if fence and not re.search(rf"\n[ \t>]*{fence[0]}`*$", code) else code
