"""Telling questions from greetings and small talk, and a question from the text it is about."""

import re

from core.jobs import Question
from core.text import clean, one_line

ABOUT_SELECTION = "What does this mean?"

_GREETING = re.compile(
    r"(hi+|hello|hey+|yo|hiya|howdy|good (morning|afternoon|evening)|สวัสดี\S*|หวัดดี\S*)"
    r"( there| all| everyone| bot)?"
    r"|help( me)?( please)?|(who|what) are you|what can you do|how do (i use you|you work)"
)
_THANKS = re.compile(
    r"((ok|okay|great|perfect|cool|nice|awesome|got it|ah|oh) )*"
    r"(thanks?|thank you|thx|ty|cheers|many thanks|ขอบคุณ\S*|ขอบใจ\S*)( (a lot|so much|very much|bot|again))*"
)
_SMALL_TALK = re.compile(
    r"(thanks?|thank you|thx|ty|cheers|ok|okay|kk?|cool|nice|great|perfect|awesome|got it|i see|makes sense"
    r"|lol|lmao|haha\w*|wow|yes|yeah|yep|no|nope|same|agreed|right|really|sure|np|oh|ah|hmm+|good bot|1"
    r"|what a)\b|ขอบคุณ|ขอบใจ|โอเค|ครับ|ค่ะ|555"
)
_ASKING = re.compile(
    r"^((and|but|so|also|ok|okay|hey|hi|please|pls) )*"
    r"(who|what|whats|when|where|which|why|how|is|are|was|were|does|do|did|can|could|should|will|would|must"
    r"|anyone know|any idea|explain|describe|define|list|show me|tell me|give|summari[sz]e|shorter|simpler"
    r"|more detail|elaborate|translate)\b"
    r"|ไหม|มั้ย|อะไร|เมื่อไ|ที่ไหน|อย่างไร|ยังไง|ทำไม|ใคร|เท่าไ|กี่|หรือเปล่า|หรือไม่"
)
# "Are you coming?" is for a person, while "can you explain?" may well be for the bot.
_PERSONAL = re.compile(
    r"\b(?<!can )(?<!could )(?<!would )(you|your|u|guys|anyone else|shall we|let s)\b(?! know)"
)

_FENCED = re.compile(r"```(?:[\w+-]*\n)?(.*?)(?:```|\Z)", re.DOTALL)
_QUOTED = re.compile(r"^>>> ?([\s\S]*)|^> ?(.*)$", re.MULTILINE)


def is_greeting(text: str) -> bool:
    return bool(_GREETING.fullmatch(_bare(text))) or not _bare(text)


def is_thanks(text: str) -> bool:
    return bool(_THANKS.fullmatch(_bare(text)))


def is_reset(text: str) -> bool:
    return _bare(text) in ("reset", "please reset", "reset please", "start over", "start afresh")


def is_small_talk(text: str) -> bool:
    bare = _bare(text)
    # "Thanks, and when is it due?" is still a question; "really?" is not.
    asks_more = looks_like_question(text) and len(bare.split()) > 2
    return not bare or (bool(_SMALL_TALK.match(bare)) and not asks_more) or is_greeting(text)


def looks_like_question(text: str) -> bool:
    return bool(re.search(r"[?？](?!\w+=)", text) or _ASKING.search(_bare(text)))


def is_personal(text: str) -> bool:
    return bool(_PERSONAL.search(_bare(text)))


def is_remark(text: str) -> bool:
    return bool(re.search(r"\b(i|we|me|my|you|it|that|this|he|she|they|see|will|bye)\b", _bare(text)))


def says_upload(text: str) -> bool:
    """Whether a message with files asks for them to be added, and not, say, why an upload failed."""
    bare = _bare(text)
    return bool(re.search(r"\bupload\b", bare)) and not re.match("why|how|where|when|what", bare)


def question_from(text: str, about: str | None = None, *, unprompted: bool = False) -> Question:
    """Quotes and code blocks are what a question is about, so they don't count towards its length."""
    selected = [about or ""]

    def take(match: re.Match[str]) -> str:
        selected.append(next(group for group in match.groups() if group is not None))
        return "\n"

    asked = one_line(_QUOTED.sub(take, _FENCED.sub(take, clean(text))))
    selection = clean("\n".join(filter(None, map(str.strip, selected))))
    if not asked and selection:
        if looks_like_question(selection) and "```" not in text and len(selection) < 300:
            return question_from(selection, unprompted=unprompted)
        asked = ABOUT_SELECTION
    return Question(text=asked, selected_text=selection or None, unprompted=unprompted)


def _bare(text: str) -> str:
    """In lower case, without emoji and punctuation. Thai's vowel marks are kept."""
    return one_line(re.sub(r"<a?:\w+:\d+>|:[\w+-]+:|[^\w\u0e00-\u0e7f]", " ", text.casefold()))
