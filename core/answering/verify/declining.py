"""Recognising a chat model's own way of saying that the passages don't hold the answer."""

import re

from core.answering.verify.grounds import Grounds
from core.answering.verify.meaning import is_surely_entailed
from core.language.keywords import fold, keywords

SOURCE_NOUNS = (
    "passages?|documents?|documentation|context|sources?|texts?|materials?|excerpts?|knowledge base"
)
TELLING_STEMS = (
    "say|said|state|mention|specif|contain|cover|includ|provid|address|indicat|answer|give|explain"
)
KNOWING_WORDS = "know|have|find|see|answer|help|tell|say|determine|provide|sure|able"
INFORMATION_NOUNS = "information|mention|details"
# What may follow "no information" or "in the documents" in a refusal. Other words make it a statement.
REFUSAL_TAILS = "about|on|regarding|of|in|to|for|provided|given|available|found|above|you|i"
SILENCE_WORDS = "silent|lacks?|nothing"
UNSTATED_WORDS = "mentioned|specified|stated|determined|answered"
APOLOGIES = "sorry|afraid|i apologi[sz]e"
OTHER_LANGUAGES = (
    r"ไม่(?:มี|พบ)ข้อมูล|ไม่ได้(?:ระบุ|กล่าว|บอก)|ไม่ทราบ|ไม่สามารถ(?:ตอบ|หา|ระบุ)|ขออภัย",
    r"\bno (?:tengo|hay|encuentro) (?:\w+ )?información|\blo siento|\bno (?:lo )?sé\b|\bno menciona",
    r"\bje ne (?:sais|trouve|peux) pas|\bje n'ai pas|\bdésolé|\bne (?:mentionne|précise)(?:nt)? pas",
    r"\bkeine (?:informationen?|angaben?)|\bweiss (?:ich |es )?nicht|\btut mir leid",
    r"\bnão (?:tenho|sei|encontrei)\b|\bnon (?:lo so|ho)\b|\bgeen informatie",
    r"情報[はが](?:ありません|見つかりません)|[わ分]かりません",
    r"没有(?:相关|这个|该)?信息|不知道|无法回答|нет информации",
)

_NOT = r"(?:\bnot|n't|\bcannot|\bunable to)"
_TAIL = rf"\b(?! (?!(?:is |are |was )?(?:{REFUSAL_TAILS})\b)\w)"
_REFUSAL = re.compile(
    "|".join(
        (
            rf"\bi\b[^.]{{0,20}}{_NOT} (?:\w+ ){{0,2}}(?:{KNOWING_WORDS})",
            rf"^\W*(?:i'm |i am )?(?:{APOLOGIES})",
            rf"\b(?:{SOURCE_NOUNS})(?: \w+){{0,2}} (?:do|does|did) ?{_NOT} (?:\w+ )?(?:{TELLING_STEMS})",
            rf"(?:{_NOT}|\bnothing|\bnone|\bno)\b[^.,]{{0,50}}\b(?:in|from|by|of)"
            rf" (?:the|these|this) (?:\w+ )?(?:{SOURCE_NOUNS}){_TAIL}",
            rf"\b(?:none|neither) of the (?:\w+ )?(?:{SOURCE_NOUNS})",
            rf"(?:\bno|{_NOT} enough|\binsufficient) (?:\w+ )?(?:{INFORMATION_NOUNS}){_TAIL}",
            rf"{_NOT} (?:be )?(?:\w+ly )?(?:{UNSTATED_WORDS})\b",
            r"(?:\bun|\bnot )(?:clear|known) (?:whether|if|from)\b",
            rf"\b(?:{SOURCE_NOUNS})(?: \w+)? (?:{SILENCE_WORDS})\b",
            *OTHER_LANGUAGES,
        )
    )
)


def sounds_like_a_refusal(text: str) -> bool:
    return bool(_REFUSAL.search(fold(text)))


def is_the_models_own_refusal(grounds: Grounds) -> bool:
    """A source may itself say "the room is not specified" or "we keep no information about you"."""
    refusal = _REFUSAL.search(fold(grounds.claim))
    if not refusal or sounds_like_a_refusal(grounds.words):
        return False
    if not grounds.inference:
        return not set(keywords(refusal[0])) <= set(keywords(grounds.words)) or not keywords(refusal[0])
    # A refusal shares its subject with the passages, so the usual bar would be too low.
    return not is_surely_entailed(grounds)
