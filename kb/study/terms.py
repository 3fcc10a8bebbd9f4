"""The terms of some material: what it names, and of what type each is."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal
from uuid import UUID

from core.language.keywords import keyword
from core.passages import Chunk
from kb.study import lexicon
from kb.study.drafts import OPTION_CHARS, shown
from kb.study.statements import Statement, is_course_business

Type = Literal["concept", "name", "acronym", "role", "class", "function", "parameter", "package", "code"]
MOST_WORDS = 4

WORD = r"[^\W\d_]\w*(?:[-/][^\W_]+)*"
CODE = r"`\.?[A-Za-z_][\w.-]*(?:\([\w, ]*\)|=[\w.'\"-]*)?`"
ROLE = rf"\b(?:(?!The |Your |Our |Each |An? )[A-Z][a-z]+ ){{1,2}}(?:{lexicon.ROLES})s?\b(?! [A-Z])"
_TOKEN = re.compile(rf"`[^`]*`|{WORD}|\S")
_IDENTIFIER = re.compile(r"\w*[^\W_]_[^\W_]\w*")


@dataclass(eq=False)
class Term:
    name: str  # as the material first has it; code is in backticks
    key: tuple[str, ...]
    type: Type = "concept"
    is_defined: bool = False
    has_heading: bool = False
    is_countable: bool = False  # as "a list" is, and "overfitting" is not
    mentions: list[Statement] = field(default_factory=list)
    forms: list[str] = field(default_factory=list)  # as each mention has it

    @property
    def is_established(self) -> bool:
        return self.is_defined or self.has_heading

    @property
    def is_activity(self) -> bool:
        return self.key[-1].endswith(("ing", "ion", "ment", "sis", "search", "sort"))

    @property
    def takes_no_article(self) -> bool:
        return not self.is_countable and self.key[-1].endswith(("ing", "data", "ion", "ness", "ity", "cy"))

    @property
    def is_code(self) -> bool:
        return self.type not in ("concept", "name", "acronym", "role")

    @cached_property
    def documents(self) -> set[UUID | None]:
        return {each.chunk.document_id for each in self.mentions}

    def option(self, *, plural: bool | None) -> str | None:
        """In that number, if the material ever has it so."""
        if self.is_code:
            return _identifier(self.name)
        forms = [form for form in (self.name, *self.forms) if plural in (None, is_plural(form))]
        if not forms or self.type != "concept":
            return next(
                (form for form in forms if form.istitle() or (self.type != "role" and not form.islower())),
                None,
            )
        # A capital that only a heading gave it would set it apart from the other options.
        return shown(min(forms, key=lambda form: sum(map(str.isupper, form[1:]))))


class Vocabulary:
    def __init__(self, chunks: Sequence[Chunk], statements: Sequence[Statement]) -> None:
        self.terms: dict[tuple[str, ...], Term] = {}
        self.tokens = {each: _TOKEN.findall(each.text) for each in statements}
        self.nouns: set[str] = set()  # words that the material has after "the" or "of"
        self._places: dict[str, list[tuple[Statement, int]]] = defaultdict(list)
        for statement, tokens in self.tokens.items():
            for position, token in enumerate(tokens):
                self._places[singular(token)].append((statement, position))
                if position and tokens[position - 1].lower() in ("the", "of", "your", "our", "these"):
                    self.nouns.add(token)
        text = "\n".join(chunk.passage.content for chunk in chunks)
        self._called = set(re.findall(r"\b(\w+)\(", text))
        self._passed = set(re.findall(r"[(,`]\s*(\w+)=", text))
        self._imported = set(re.findall(r"(?m)^(?:import|from) (\w+)", text))
        for statement in statements:
            for name in re.findall(f"{CODE}|{ROLE}", statement.text):
                self.add(name)
        for heading in dict.fromkeys(heading for chunk in chunks for heading in chunk.passage.headings):
            for term in filter(None, map(self.add, _names_in(heading))):
                term.has_heading |= any(len(each.text.split()) > len(term.key) + 3 for each in term.mentions)

    def add(self, name: str, *, is_listed: bool = False) -> Term | None:
        """None if these words can't be a term's name. Those that a glossary lists can."""
        if not (key := _key(name)) or len(name) > OPTION_CHARS:
            return None
        if not (term := self.find(name)):
            if not (is_listed or _is_name(name)):
                return None
            term = self.terms[key] = self._new(name, key)
        if is_listed:
            term.type, term.is_countable = "concept", True
        return term

    def find(self, name: str) -> Term | None:
        """A class's name is the same term with its backticks left off."""
        as_code = self.terms.get((f"{name}`",)) if re.search("[a-z][A-Z]", name) else None
        return as_code or self.terms.get(_key(name))

    def is_noun(self, plural: str) -> bool:
        """Also if a sentence or a clause ends with it, which few do with a verb in -s."""
        following = (
            self.tokens[each][at + 1 : at + 2] for each, at in self._places.get(singular(plural), ())
        )
        return plural in self.nouns or any(not after or after[0] in ".,:)" for after in following)

    def _new(self, name: str, key: tuple[str, ...]) -> Term:
        term, inside = Term(name, key, is_countable=is_plural(name)), []
        for statement, position in self._places.get(key[0], ()):
            tokens = self.tokens[statement]
            found = tokens[position : position + len(key)]
            # "Supports" is no plural of "Support" unless it is a noun somewhere.
            may_be_verb = position and found == [f"{name.lower()}s"] and found[0] not in self.nouns
            if tuple(map(singular, found)) == key and not may_be_verb:
                term.mentions.append(statement)
                term.forms.append(" ".join(found))
                after = tokens[position + len(key) : position + len(key) + 1] or ["."]
                ends = not after[0].isalpha() or after[0] in lexicon.FUNCTION_WORDS or after[0].endswith("s")
                has_article = position > 0 and tokens[position - 1].lower() in ("a", "an")
                term.is_countable |= (has_article and ends) or is_plural(term.forms[-1])
                if position and len(tokens) > len(key) + 5:
                    inside.append(term.forms[-1])
        is_proper = sum(form[0].isupper() for form in inside) > 0.75 * len(inside)
        if key[0].endswith("`"):
            term.type = self._type_of_code(name)
        elif re.fullmatch(ROLE, name):
            term.type = "role"
        elif len(key) == 1 and (is_proper or re.search("[a-z][A-Z]", name)):
            term.type = "acronym" if name.removesuffix("s").isupper() else "name"
        return term

    def _type_of_code(self, name: str) -> Type:
        last = _identifier(name)
        if re.fullmatch(r"[A-Z]\w*[a-z]\w*", last) and last not in ("True", "False", "None"):
            return "class" if last in self._called else "code"
        if last in self._passed and not (last in self._called or (len(last) == 1 and last.islower())):
            return "parameter"
        if last in self._called or name.endswith(")`"):
            return "function"
        return "package" if last in self._imported or "-" in last else "code"


def is_plural(name: str) -> bool:
    head = name.partition(" of ")[0]
    return bool(re.search(r"(?<![sui'])s$", head)) and not head.endswith(("ics", "bias", "series", "Bayes"))


@lru_cache(maxsize=20_000)
def singular(token: str) -> str:
    """The form in which words are compared. "Training" and "train" stay different."""
    if token.startswith("`") or _IDENTIFIER.fullmatch(token):
        return _identifier(token) + "`"
    word = token.casefold().replace("-", "")
    return word[:-3] + "y" if word.endswith("ies") else re.sub(r"(?<=ch|sh|ss)es$|(?<!s)s$", "", word)


def _key(name: str) -> tuple[str, ...]:
    return tuple(map(singular, _TOKEN.findall(name)))


def _identifier(code: str) -> str:
    return re.split("[=(]", code.strip("`"))[0].rpartition(".")[2]


def _is_name(name: str) -> bool:
    if re.fullmatch(CODE, name):
        return bool(_identifier(name))
    words = name.lower().split()
    if not (re.fullmatch(rf"{WORD}(?: {WORD})*", name) and len(words) <= MOST_WORDS and len(name) > 1):
        return False
    inner = [word for word in words[1:-1] if word != "of"]
    last = words[-1].removesuffix("s")
    return not (
        any(word in lexicon.FUNCTION_WORDS or not keyword(word) for word in (words[0], *inner, words[-1]))
        or (last in lexicon.REMARKS and not (words[1:] and last in ("rule", "method", "time")))
        or last in lexicon.CASE_NOUNS
        or words[0] in ("example", "note")
        or is_course_business(name)
    )


def _names_in(heading: str) -> Iterator[str]:
    heading = re.sub(r" ?\([^()]*\)|^[\d.]+ |\"", "", heading)
    for part in re.split(r": | and | vs\.? | versus |, | & ", heading):
        yield re.sub(r"(?i)^(?:(?:intro(?:duction)? to|what (?:is|are)|the|an?) )+|\?$", "", part.strip())
