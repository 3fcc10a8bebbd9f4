"""Telling questions from greetings and small talk, and a question from the text it is about."""

import re

from core.jobs import Question
from core.language.lexicon import GREETINGS
from core.language.text import clean, one_line

ABOUT_SELECTION = "What does this mean?"

_HELLO = rf"({GREETINGS}|สวัสดี\S*|หวัดดี\S*)"
_GREETING = re.compile(
    rf"{_HELLO}( there| all| everyone| bot| footnote)*( how are you( doing| today)?)?"
    r"|how are you|help( me)?( please)?|(who|what) are you|what can you do|how do (i use you|you work)"
)
_THANKS = re.compile(r"\b(thanks?|thx|ty|cheers)\b|ขอบคุณ|ขอบใจ")
# A message is small talk when it has no other words. Any one of them may also start a real question.
_SMALL_TALK = frozenset(
    """
    1 555 a agreed ah all alright amazing awesome be bot bye cheers cool do fair fine footnote good got
    great haha hahaha help helped helpful helps hmm i is it k kk lmao lol lot makes many much nice no nope
    noted now np oh ok okay perfect really relief right s same see sense should so sounds sure thank
    thanks that the then this thx ty understood very was what which will works wow yeah yep yes you
    โอเค ครับ ค่ะ
    """.split()  # noqa: SIM905
)
_LEAD_IN = r"((and|but|so|also|ok|okay|hey|hi|please|pls|thanks) )*"
_WH = r"(who|whats|what(?! an? )|when|where|which(?! is | was )|why|how)"
_BE, _HELPING = "(is|are|does)", "(was|were|do|did|can|could|should|will|would|must)"
_SUBJECT = r"(i|we|it|there|the|they|he|she|you|any\w*|my|our)"
_ASKING = re.compile(
    rf"^{_LEAD_IN}({_WH}|{_BE}"
    # Without a subject after it, such a verb starts a remark: "will do", "must have missed it".
    rf"|{_HELPING} {_SUBJECT}"
    r"|anyone know|any idea|explain|describe|define|list|show me|tell me|give (me|an?)|summari[sz]e"
    r"|shorter|simpler|more detail|elaborate|translate)\b"
    r"|ไหม|มั้ย|อะไร|เมื่อไ|ที่ไหน|อย่างไร|ยังไง|ทำไม|ใคร|เท่าไ|กี่|หรือเปล่า|หรือไม่"
)
# After a lead-in, the order of the words tells a question from a remark: "where is it", "where it is".
_VERB = f"({_BE}|{_HELPING})"
_INVERTED = re.compile(
    rf"\b((what|how) about \w|(when|where|why|how)( ?s| {_VERB}) \w"
    rf"|{_WH}( ?s| {_VERB}) ({_SUBJECT}|th(is|at))\b"
    rf"|whats {_SUBJECT}\b|{_WH}( \w+){{1,3}} {_VERB} (i|we|it)\b|(?!was|were){_HELPING} (i|we) \w+ \w)"
)
_PERHAPS_ASKING = re.compile(rf"\b({_WH} (?!{_SUBJECT}\b)|{_VERB} {_SUBJECT} )\w")
_LEAD_IN_WORDS = 4
# "Are you coming?" is for a person, while "can you explain?" may well be for the bot.
_PERSONAL = re.compile(
    r"\b(?<!can )(?<!could )(?<!would )(you|your|u|guys|anyone else|shall we|let s)\b(?! know)"
)
_BY_NAME = re.compile(r"^\w+, (can|could|would|will) you\b", re.IGNORECASE)
_CORRECTION = re.compile(
    r"^\W*(?:(?:no|sorry|oops|ok|okay|oh)\W+)*(?:i meant?|and)\W+(\w.*?)\W*$", re.IGNORECASE
)
_UPLOAD = re.compile(
    rf"^({_HELLO} )?{_LEAD_IN}((can|could|would) you (please )?|kb )?upload\b(?! (fail|error|is |does|did))"
    r"|\b(please|pls) upload( this| these| it| them)?$"
)

# Discord's fences may name a language. Slack's can't, so only what looks like such a name is dropped.
_FENCED = re.compile(r"```(?:[a-z\d+-]{0,12}\n)?(.*?)(?:```|\Z)", re.DOTALL)
_QUOTED = re.compile(r"^>>> ?([\s\S]*)|^> ?(.*)$", re.MULTILINE)
# A shorter paste passes as a question.
_PASTE_CHARS = 500
_PASTE_CODE_SHARE = 0.2
_CODE = re.compile(r"\w[._/\\:(\[]\w|[a-z][A-Z]|[=<>{}\[\]^]|\(\)|\):|\d,$")
# Lines; and since Discord's /ask joins those, also what ends at a question mark.
_PIECE_END = re.compile(r"(?<=\n)|(?<=\? )")
_SENTENCE_END = re.compile(r"(?<=[.!?？])\s+|\n+")
_INVITATION = re.compile(
    r"\b(?:(?:do you )?have )?(?:any )?(?:other |more )?(?:questions|concerns)\?", re.IGNORECASE
)
_OWN_PROBLEM = re.compile(r"\b(?:i|my|anyone|anybody)\b", re.IGNORECASE)
_ASKS_OUTRIGHT = re.compile(
    rf"{_LEAD_IN}(?:{_BE}|{_HELPING} (?:i|we|you|it|there|any\w*)|anyone know|any idea"
    rf"|(?:who|what|which) {_VERB}|whats)\b"
    r"|.*(?:ไหม|มั้ย|หรือเปล่า|หรือไม่|อะไร|ที่ไหน|เมื่อไหร่)(?:ครับ|คะ)?$"
)


def is_greeting(text: str) -> bool:
    return bool(_GREETING.fullmatch(_bare(text))) or not _bare(text)


def is_thanks(text: str) -> bool:
    return bool(_THANKS.search(_bare(text))) and is_small_talk(text)


def is_reset(text: str) -> bool:
    return _bare(text) in ("reset", "please reset", "reset please", "start over", "start afresh")


def is_small_talk(text: str) -> bool:
    words = _bare(text).split()
    # "What is this?" is made of such words too; "really?" is too short to be a question.
    if len(words) > 2 and looks_like_question(text) and not is_greeting(text):
        return False
    starts_with_thanks = bool(words and _THANKS.match(words[0]))
    return is_greeting(text) or starts_with_thanks or _SMALL_TALK.issuperset(words)


def looks_like_question(text: str) -> bool:
    return bool(
        re.search(r"[?？](?!\w+=)", text) or starts_like_question(text) or _follows_lead_in(_INVERTED, text)
    )


def may_be_question(text: str) -> bool:
    """Such as "wait is the final cumulative", which has the shape of "homework is the worst"."""
    return _follows_lead_in(_PERHAPS_ASKING, text) or bool(_INVERTED.search(_bare(text)))


def starts_like_question(text: str) -> bool:
    return bool(_ASKING.search(_bare(text)))


def is_personal(text: str) -> bool:
    return bool(_PERSONAL.search(_bare(text)) or _BY_NAME.match(text))


def is_remark(text: str) -> bool:
    words = r"\b(i|we|me|my|you|it|that|this|he|she|they|see|will|bye|is|be|was)\b"
    return bool(re.search(words, _bare(text)))


def as_question(text: str) -> str:
    """A correction such as "no, I meant homework 4" asks what "What about homework 4?" does."""
    correction = _CORRECTION.match(text)
    if correction and not looks_like_question(text) and not is_remark(correction[1]):
        return f"What about {correction[1]}?"
    return text


def says_for_everyone(text: str) -> bool:
    """Only as the upload's own last words: "upload this, everyone here needs it" shares nothing."""
    return bool(
        re.search(r"\bupload(?: this| these| it| them)? (?:for |to )?everyone(?: please)?$", _bare(text))
    )


def says_upload(text: str) -> bool:
    """Whether a message tells the bot to add its files. "Don't upload this" must not publish them."""
    bare = _bare(text)
    return bool(_UPLOAD.search(bare)) and not re.search(r"\b(not|don t|dont|never)\b", bare)


def question_from(text: str, about: str | None = None, *, unprompted: bool = False) -> Question:
    """Quotes and code blocks are what a question is about, so they don't count towards its length."""
    selected = [about or ""]

    def take(match: re.Match[str]) -> str:
        selected.append(next(group for group in match.groups() if group is not None))
        return "\n"

    typed = _QUOTED.sub(take, _FENCED.sub(take, clean(text)))
    if len(asked := one_line(typed)) > _PASTE_CHARS:
        asked, pasted = _apart_from_paste(typed)
        selected.append(pasted)
    selection = clean("\n".join(filter(None, map(str.strip, selected))))
    if not asked and selection:
        if looks_like_question(selection) and "```" not in text and len(selection) < 300:
            return question_from(selection, unprompted=unprompted)
        asked = ABOUT_SELECTION
    return Question(text=asked, selected_text=selection or None, unprompted=unprompted)


def without_address_mark(text: str) -> str:
    """What is left of "@bot: question" once the mention is gone. An emoji's colon stays."""
    return re.sub(r"^(,|:(?![\w+-]+:))\s*", "", text.strip())


def _follows_lead_in(shape: re.Pattern[str], text: str) -> bool:
    """A lead-in is any few words that say nothing about anyone, as "I know" or "that is" would."""
    bare = _bare(text)
    found = shape.search(bare)
    lead_in = bare[: found.start()] if found else ""
    return bool(found) and len(lead_in.split()) <= _LEAD_IN_WORDS and not is_remark(lead_in)


def _apart_from_paste(text: str) -> tuple[str, str]:
    """A person's own words, and the traceback or log that they stand around. Without one, all is theirs."""
    pieces = _PIECE_END.split(text.strip())
    start, end = 0, len(pieces)
    while start < end and _is_typed(pieces[start]):
        start += 1
    # An error's own last line may be plain words too, so there only a question counts.
    while start < end and (
        not (last := pieces[end - 1]).strip() or (_is_typed(last) and looks_like_question(last))
    ):
        end -= 1
    pasted = "".join(pieces[start:end])
    if _code_share(pasted) < _PASTE_CODE_SHARE:
        return one_line(text), ""
    return one_line(" ".join(pieces[:start] + pieces[end:])), pasted


def _is_typed(piece: str) -> bool:
    words = piece.split()
    if not words:
        return True
    is_plain = _code_share(piece) < _PASTE_CODE_SHARE or starts_like_question(piece)
    return (
        is_plain
        and len(piece) < _PASTE_CHARS
        and not (piece.startswith(("  ", "\t")) or _CODE.search(words[0]))
    )


def _code_share(text: str) -> float:
    words = text.split()
    return sum(bool(_CODE.search(word)) for word in words) / len(words) if words else 0


def _bare(text: str) -> str:
    """In lower case, without emoji and punctuation. Thai's vowel marks are kept."""
    return one_line(re.sub(r"<a?:\w+:\d+>|:[\w+-]+:|[^\w\u0e00-\u0e7f]", " ", text.casefold()))


def informs(text: str) -> bool:
    """Whether a message is worth answering from. An announcement may hold a question, and still be one."""
    prose = _QUOTED.sub(r"\1\2", _FENCED.sub(" code. ", text))
    sentences = [each for each in _SENTENCE_END.split(_INVITATION.sub("", prose)) if not is_small_talk(each)]
    asking = [each for each in sentences if _asks(each)]
    is_own_problem = asking and _OWN_PROBLEM.search(prose) and any(map(starts_like_question, asking))
    return bool(sentences) and not (_asks(sentences[-1]) or is_own_problem)


def _asks(sentence: str) -> bool:
    """ "When you submit, use PDF" only starts like a question."""
    if re.search(r"[?？]\W*$", sentence):
        return True
    is_open = not re.search(r"[.!:]\W*$|, ", sentence)
    return is_open and bool(_INVERTED.search(_bare(sentence)) or _ASKS_OUTRIGHT.match(_bare(sentence)))
