"""Recognising a chat model's own way of saying that the passages don't hold the answer."""

import re
from collections.abc import Sequence

from core.answering.verify.languages import language_of
from core.answering.verify.names import links, names
from core.answering.verify.quantities import quantities
from core.answering.verify.verifier import CheckedClaim
from core.language.keywords import fold, keywords
from core.passages import Hit

_SOURCES = (
    r"(?:passages?|documents?|documentation|context|sources?|texts?|materials?|excerpts?|knowledge base)"
)
_TELLS = (
    r"(?:say|said|state|mention|specif|contain|cover|includ|provid|address|indicat|answer|discuss|give|list"
    r"|explain|describ|tell|have|hold|offer|appear|found|name)"
)
_NOT = r"(?:\bnot|n't|\bcannot|\bnever|\bunable to|\bfails? to)"
_DECLINES = re.compile(
    "|".join(
        (
            rf"\bi(?:'m| am| was)?\b[^.]{{0,20}}{_NOT} (?:\w+ ){{0,2}}"
            r"(?:know|have|find|see|answer|help|tell|say|determine|provide|locate|sure|certain|able|aware)",
            r"^\W*(?:(?:i'm |i am )?(?:sorry|afraid)|i apologi[sz]e|unknown\W*$|n/a\W*$|no idea)",
            rf"\b{_SOURCES}\b(?: \w+){{0,3}} ?{_NOT} (?:\w+ ){{0,2}}{_TELLS}",
            rf"\b{_SOURCES}(?: \w+){{0,2}} (?:lacks?|silent|nothing|no (?!\w+ than)|only {_TELLS})",
            rf"(?:{_NOT}|\bnothing|\bnowhere|\bno)\b[^.,]{{0,50}}\b(?:in|from|by|on)"
            rf" (?:the|these|this|your|my) (?:\w+ )?{_SOURCES}\b",
            rf"\b(?:none|neither) of the (?:\w+ )?{_SOURCES}",
            r"\b(?:no|not enough|insufficient|n't enough) (?:\w+ )?"
            r"(?:information|mention|details|indication)\b",
            rf"{_NOT} (?:be )?(?:\w+ly )?(?:mentioned|specified|stated|determined|answered)\b",
            r"ไม่(?:มี|พบ)ข้อมูล|ไม่ได้(?:ระบุ|กล่าว|บอก)|ไม่ทราบ|ไม่สามารถ(?:ตอบ|หา|ระบุ)|ขออภัย",
            r"\bno (?:tengo|hay|encuentro) (?:\w+ )?información|\blo siento|\bno (?:lo )?sé\b|\bno menciona",
            r"\bje ne (?:sais|trouve|peux) pas|\bje n'ai pas|\bdésolé|\bne (?:mentionne|précise)(?:nt)? pas",
            r"\bkeine (?:informationen?|angaben?)|\bweiss (?:ich |es )?nicht|\btut mir leid",
            r"\bnão (?:tenho|sei|encontrei)\b|\bnon (?:lo so|ho)\b|\bgeen informatie",
            r"情報[はが](?:ありません|見つかりません)|[わ分]かりません",
            r"没有(?:相关|这个|该)?信息|不知道|无法回答|нет информации",
        )
    )
)


def declines(text: str) -> bool:
    return bool(_DECLINES.search(fold(text)))


def attempts_an_answer(checked: CheckedClaim, hits: Sequence[Hit], question: str) -> bool:
    """Of a reply that cites nothing. One that also states nothing is a refusal, however it is worded."""
    text = checked.claim.text
    sources = "\n".join(hit.chunk.passage.content for hit in hits)
    stated = quantities(text, language_of(text)).stated - quantities(question, language_of(question)).stated
    new_words = set(keywords(text)) - set(keywords(question))
    named = new_words.intersection(keywords(" ".join(names(text))))
    return bool(
        not checked.fault or stated or named or links(text) or len(new_words & set(keywords(sources))) > 1
    )
