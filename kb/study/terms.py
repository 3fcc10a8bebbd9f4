"""The terms of some material: what it names, of what type each is, and which are names for one thing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from core.language.keywords import keyword
from core.passages import Chunk
from kb.study import lexicon
from kb.study.drafts import OPTION_CHARS, shown
from kb.study.statements import Statement, is_course_business, stems

Type = Literal["concept", "role", "class", "function", "parameter", "package", "code"]
MOST_WORDS = 4

WORD = r"[^\W\d_][\w]*(?:[-/][^\W_]+)*"
CODE = r"`\.?[A-Za-z_][\w.-]*(?:\(\))?`"
ROLE = rf"(?:(?!The |Your |Our |Each |An? )[A-Z][a-z]+ ){{1,2}}(?:{lexicon.ROLES})s?\b(?! [A-Z])"
_TOKEN = re.compile(rf"`[^`]*`|{WORD}|\S")
_IDENTIFIER = re.compile(r"\w*(?:[a-z][A-Z][a-z]|[^\W_]_[^\W_])\w*")
_KIND_OF = r" (?:is|are) (?:an? )?(?:\w+ ){0,3}|,? (?:such as|like) "
_ALIASES = re.compile(
    r" = | \((?=[\w -]{2,40}\))|,? or |/"
    r"|,? (?:is |are )?(?:also|sometimes|often) (?:called|known as|referred to as) "
    r"|,? (?:aka|a\.k\.a\.|i\.e\.,?|stands for|is short for|is the same as|is another name for) "
)


@dataclass(eq=False)
class Term:
    name: str  # as the material first has it; code is in backticks
    type: Type
    key: tuple[str, ...]
    is_established: bool = False  # the material defines it or gives it a heading
    is_described: bool = False  # something is said of it that is said of no other
    mentions: list[Statement] = field(default_factory=list)
    forms: list[str] = field(default_factory=list)  # as each mention has it

    @property
    def is_code(self) -> bool:
        return self.type not in ("concept", "role")

    def option(self, *, plural: bool | None) -> str | None:
        """In that number, if the material ever has it so."""
        if self.is_code:
            return self.name.strip("`").removesuffix("()").lstrip(".")
        forms = [form for form in (self.name, *self.forms) if plural in (None, is_plural(form))]
        # A capital that only a heading gave it would set it apart from the other options.
        return shown(min(forms, key=lambda form: sum(map(str.isupper, form[1:])))) if forms else None


class Vocabulary:
    def __init__(self, chunks: Sequence[Chunk], statements: Sequence[Statement]) -> None:
        self.terms: dict[tuple[str, ...], Term] = {}
        self._tokens = {each: _TOKEN.findall(each.text) for each in statements}
        self._places: dict[str, list[tuple[Statement, int]]] = defaultdict(list)
        for statement, tokens in self._tokens.items():
            for position, token in enumerate(tokens):
                self._places[_stem(token)].append((statement, position))
        text = "\n".join(chunk.passage.content for chunk in chunks)
        self._called = set(re.findall(r"(\w+)\(", text))
        self._passed = set(re.findall(r"[(,`]\s*(\w+)=", text))
        self._imported = set(re.findall(r"(?m)^(?:import|from) (\w+)", text))
        for statement in statements:
            for name in re.findall(f"{CODE}|{ROLE}", statement.text):
                self.add(name)
        for heading in dict.fromkeys(heading for chunk in chunks for heading in chunk.passage.headings):
            for name in _names_in(heading):
                if (term := self.add(name)) and any(_is_in_prose(each, term) for each in term.mentions):
                    term.is_established = True

    def add(self, name: str, *, is_listed: bool = False) -> Term | None:
        """None if these words can't be a term's name. Those that a glossary lists can."""
        key = tuple(map(_stem, _TOKEN.findall(name)))
        if key not in self.terms:
            if not (0 < len(name) <= OPTION_CHARS if is_listed else _is_name(name)):
                return None
            term = self.terms[key] = Term(name, self._type(name), key)
            for statement, position in self._places.get(key[0], ()):
                found = self._tokens[statement][position : position + len(key)]
                if tuple(map(_stem, found)) == key:
                    term.mentions.append(statement)
                    term.forms.append(" ".join(found))
        return self.terms[key]

    def find(self, name: str) -> Term | None:
        return self.terms.get(tuple(map(_stem, _TOKEN.findall(name))))

    def _type(self, name: str) -> Type:
        if not (name.startswith("`") or _IDENTIFIER.fullmatch(name)):
            return "role" if re.fullmatch(ROLE, name) else "concept"
        last = name.strip("`").removesuffix("()").rpartition(".")[2]
        if re.fullmatch(r"[A-Z]\w*[a-z]\w*", last) and last not in ("True", "False", "None"):
            return "class"
        if last in self._passed:
            return "parameter"
        if last in self._called or name.endswith("()`"):
            return "function"
        return "package" if last in self._imported or "-" in last else "code"


def is_plural(name: str) -> bool:
    head = name.partition(" of ")[0]
    return bool(re.search(r"(?<![sui'])s$", head)) and not head.endswith(("ics", "bias", "series", "Bayes"))


def may_be_one(first: Term, second: Term) -> bool:
    """Whether they may be two names for one thing, or one a kind of the other."""
    ours, theirs = stems(first.name), stems(second.name)
    if (
        ours <= theirs
        or theirs <= ours
        or _initials(first.name) == second.name
        or _initials(second.name) == first.name
    ):
        return True
    for statement in set(first.mentions) & set(second.mentions):
        if statement.text.count(" = ") > 1:
            return True
        one, other = (re.escape(term.forms[term.mentions.index(statement)]) for term in (first, second))
        joint = rf"\"?(?:{_ALIASES.pattern}|{_KIND_OF})(?:the |an? )?\"?"
        if re.search(f"{one}{joint}{other}|{other}{joint}{one}", statement.text):
            return True
    return False


def are_paired(first: Term, second: Term) -> bool:
    """Whether the material says something of both at once."""
    for statement in set(first.mentions) & set(second.mentions):
        one, other = (re.escape(term.forms[term.mentions.index(statement)]) for term in (first, second))
        if re.search(f"{one},? (?:and )?{other}|{other},? (?:and )?{one}", statement.text):
            return True
    return False


def _stem(token: str) -> str:
    """Only a plural's ending goes: "training" and "train" are different terms."""
    if token.startswith("`"):
        return token.strip("`").removesuffix("()").rpartition(".")[2] + "`"
    if _IDENTIFIER.fullmatch(token):
        return token + "`"
    word = token.casefold().replace("-", "")
    return (
        re.sub(r"ies$", "y", word) if word.endswith("ies") else re.sub(r"(?<=ch|sh|ss)es$|(?<!s)s$", "", word)
    )


def _is_name(name: str) -> bool:
    if re.fullmatch(CODE, name):
        return len(name) <= OPTION_CHARS
    words = name.lower().split()
    if not (re.fullmatch(rf"{WORD}(?: {WORD})*", name) and len(words) <= MOST_WORDS and len(name) > 1):
        return False
    inner = [word for word in words[1:-1] if word != "of"]
    return not (
        any(word in lexicon.FUNCTION_WORDS or not keyword(word) for word in (words[0], *inner, words[-1]))
        or words[-1].removesuffix("s")
        in lexicon.REMARKS - ({"rule", "method", "time"} if words[1:] else set())
        or words[0] in ("example", "note")
        or len(name) > OPTION_CHARS
        or is_course_business(name)
    )


def _names_in(heading: str) -> Iterator[str]:
    heading = re.sub(r" ?\([^()]*\)|^[\d.]+ |\"", "", heading)
    for part in re.split(r": | and | vs\.? | versus |, | & ", heading):
        yield re.sub(r"(?i)^(?:(?:intro(?:duction)? to|what (?:is|are)|the|an?) )+|\?$", "", part.strip())


def _is_in_prose(statement: Statement, term: Term) -> bool:
    return len(statement.text.split()) > len(term.key) + 3


def _initials(name: str) -> str:
    return "".join(word[0] for word in re.split(r"[ -]+", name) if word).upper()
