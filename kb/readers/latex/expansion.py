"""The first pass: comments and false branches are dropped, and the file's own simple macros expanded."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from core.errors import UnreadableFileError
from kb.readers.latex.commands import ADDRESS, CODE, CODE_BLOCK, SECTIONS, STRUCK
from kb.readers.omissions import Omissions, is_remark

# Macros may make a file this many times longer, and a short file this many tokens long.
_MAX_GROWTH, _MIN_BUDGET = 20, 200_000

_TOKEN = re.compile(
    r"\\begin\{(?P<kind>[vV]erbatim\*?|lstlisting|minted|comment|filecontents\*?)\}"
    r"(?P<block>.*?)(?:\\end\{(?P=kind)\}|\Z)"
    r"|\\(?:verb\*?|lstinline(?:\[[^\]\n]{0,200}\])?)(?P<mark>[^\w\s{])(?P<code>[^\n]{0,1000}?)(?P=mark)"
    r"|\\lstinline\{(?P<braced>[^{}\n]*)\}"
    r"|\\(?P<link>url|href)\{(?P<address>(?:[^{}\s#\\]|#(?!\d\})|\\\W)*+)\}"
    r"|(?P<comment>(?:%[^\n]*+(?:\n[ \t]*+|\Z))++)"
    r"|\\(?:begin|end) ?\{[\w*]+\}|\\[a-zA-Z@]+|\\.|##?\d?|\s+|[{}\[\]]|[^\\%#{}\[\]\s][^\\%#{}\[\]\n]*|\\",
    re.DOTALL,
)
_OVERLAY = re.compile(r"<[\d+.][\d\s+.,|()a-z:@-]{0,40}>|<(?:-\d+|(?:alert|handout|beamer)[^<>]{0,40})>")
_DEFINING = {"newcommand", "renewcommand", "providecommand", "DeclareRobustCommand", "DeclareMathOperator"}
# A file restyles these, but they still mean what they did.
_KEPT = {*SECTIONS, *STRUCK, "paragraph", "item", "maketitle", "title", "footnote", "caption", "emph"}
_KEPT_ENVIRONMENTS = {"document", "itemize", "enumerate", "description", "abstract", "thebibliography"}
_PROGRAMMING = re.compile(r"\\(?:\w*@|expandafter|csname|futurelet)")
# With how many tokens each tests. A test that cannot be worked out counts as true.
_TESTS = {"ifx": 2, "ifdefined": 1, "ifnum": 1, "ifdim": 1, "ifodd": 1, "ifcase": 1, "if": 1}


class Expanded(NamedTuple):
    source: str
    literals: list[str]  # code and addresses, which the source refers to by position


class _Macro(NamedTuple):
    body: list[str]
    arity: int = 0
    default: list[str] | None = None  # of its first argument, which is then optional


def expand(text: str, omissions: Omissions) -> Expanded:
    literals: list[str] = []
    tokens = [token for match in _TOKEN.finditer(text) for token in _tokens(match, literals, omissions)]
    expander = _Expander(tokens[::-1], omissions, _MIN_BUDGET + _MAX_GROWTH * len(tokens))
    # The exam class prints its solutions only when told to.
    if (
        re.search(r"\\documentclass(?![^{]*\banswers)[^{]{0,200}\{exam\}", text)
        and "\\printanswers" not in tokens
    ):
        expander.excluded |= {"solution", "solutionorbox", "solutionorlines"}
    return Expanded("\n\n".join(map(_with_dollars_paired, expander.run().split("\n\n"))), literals)


def _with_dollars_paired(paragraph: str) -> str:
    """A price's bare $ would make a formula of the rest of the file. TeX gives up at the paragraph's end."""
    dollars = [match.start() for match in re.finditer(r"\\.|\$", paragraph) if match[0] == "$"]
    return f"{paragraph[: dollars[-1]]}\\{paragraph[dollars[-1] :]}" if len(dollars) % 2 else paragraph


def _tokens(match: re.Match[str], literals: list[str], omissions: Omissions) -> list[str]:
    def literal(command: str, text: str) -> list[str]:
        literals.append(text)
        return [f"\\{command}", "{", str(len(literals) - 1), "}"]

    if match["comment"] or match["kind"] == "comment":
        omissions.add("comment", _says_something(match["comment"] or match["block"]))
        # A comment takes its line's end with it, but an empty line after it still ends the paragraph.
        return ["\n\n"] if match.string.startswith("\n", match.end()) and match["comment"] else []
    if match["kind"]:
        code = re.sub(r"\A(?:\[[^\]]*\])?(?:\{\w+\})?", "", match["block"])
        return [] if match["kind"].startswith("filecontents") else literal(CODE_BLOCK, code)
    if match["mark"] or match["braced"]:
        return literal(CODE, match["code"] or match["braced"] or "")
    if match["link"]:
        address = literal(ADDRESS, match["address"].replace("\\", ""))
        return address if match["link"] == "url" else ["\\href", "{", *address, "}"]
    return [match[0].replace(" ", "") if match[0].startswith(("\\begin ", "\\end ")) else match[0]]


def _says_something(source: str) -> bool:
    """A setting that is commented out does not."""
    return is_remark(
        re.sub(r"\\(?:usepackage|set|documentclass|(?:re)?newcommand).*|\\[a-zA-Z]+|%", " ", source)
    )


@dataclass
class _Expander:
    stack: list[str]  # the next token is last
    omissions: Omissions
    budget: int
    written: list[str] = field(default_factory=list)
    macros: dict[str, _Macro] = field(default_factory=dict)
    flags: dict[str, bool] = field(default_factory=lambda: {"iftrue": True, "iffalse": False})
    excluded: set[str] = field(default_factory=lambda: {"comment"})

    def run(self) -> str:
        while self.stack:
            token = self.stack.pop()
            if token in self.macros:
                self._expand(self.macros[token])
            elif token == "\\end{document}":
                self.omissions.add("hidden passage", _says_something("".join(reversed(self.stack))))
                self.stack.clear()
                self.written.append(token)
            elif token.startswith("\\begin{") and token[7:-1] in self.excluded:
                self._skip_environment(token[7:-1])
            elif not (token[0] == "\\" and (self._define(token[1:]) or self._branch(token[1:]))):
                self._write(token)
        return "".join(self.written)

    def _write(self, token: str) -> None:
        last = self.written[-1] if self.written else ""
        if last[:1] == "\\" and (overlay := _OVERLAY.match(token)) and last[1:] not in ("left", "(", "["):
            token = token[overlay.end() :]
        # Or the letters would become a part of the command's name.
        if last[:1] == "\\" and last[-1].isalpha() and token[:1].isalpha():
            token = f" {token}"
        self.written.append(token)

    def _expand(self, macro: _Macro) -> None:
        given = [] if macro.default is None else [self._option() or macro.default]
        given += [self._argument() for _ in range(macro.arity - len(given))]
        values = {f"#{number}": value for number, value in enumerate(given, 1)}
        for name, value in values.items():
            if name not in macro.body and value is not macro.default:
                self.omissions.add("hidden passage", _says_something("".join(value)))
        self._push([part for token in macro.body for part in values.get(token, [token.replace("##", "#")])])

    def _push(self, tokens: list[str]) -> None:
        self.budget -= 1 + sum(1 + len(token) // 50 for token in tokens)
        if self.budget < 0:
            raise UnreadableFileError("The file's macros expand without end; add its PDF instead.")
        self.stack += reversed(tokens)

    def _define(self, command: str) -> bool:
        if command in _DEFINING:
            name = "".join(self._argument(starred=True)).strip()
            count, default = self._count(), self._option()
            body = self._argument()
            if command != "providecommand" or name not in self.macros:
                is_operator = command == "DeclareMathOperator"
                self._remember(name, _Macro([" ", *body, " "] if is_operator else body, count, default))
        elif command in ("def", "gdef", "edef", "xdef"):
            name, parameters = "".join(self._argument()), []
            while self.stack and self.stack[-1] != "{":
                parameters += self.stack.pop().split()
            body = self._argument()
            if all(parameter[0] == "#" for parameter in parameters):
                self._remember(name, _Macro(body, len(parameters)))
        elif command == "let":
            name, value = "".join(self._argument()), self._argument()
            self._let(name, "".join(self._argument() if value == ["="] else value))
        elif command in ("newenvironment", "renewenvironment"):
            name = "".join(self._argument(starred=True))
            count, default = self._count(), self._option()
            begin, end = self._argument(), self._argument()
            if "\\comment" in begin or "\\setbox" in begin:
                self.excluded.add(name)
            elif name not in _KEPT_ENVIRONMENTS and not _PROGRAMMING.search("".join(begin + end)):
                self._remember(f"\\begin{{{name}}}", _Macro(["\\par", " ", *begin], count, default))
                self._remember(f"\\end{{{name}}}", _Macro([*end, "\\par", " "]))
        elif command == "excludecomment":
            name = "".join(self._argument())
            self.excluded.add(name)
            self.macros.pop(f"\\begin{{{name}}}", None)
        else:
            return False
        return True

    def _let(self, name: str, value: str) -> None:
        if value[1:] in self.flags:
            self.flags[name[1:]] = self.flags[value[1:]]
        elif value in self.macros:
            self._remember(name, self.macros[value])

    def _remember(self, name: str, macro: _Macro) -> None:
        if name[1:] not in _KEPT and name not in macro.body and not _PROGRAMMING.search("".join(macro.body)):
            self.macros[name] = macro

    def _branch(self, command: str) -> bool:
        switch = re.fullmatch("(.+)(true|false)", command)
        if command == "newif":
            self.flags["".join(self._argument())[1:]] = False
        elif switch and f"if{switch[1]}" in self.flags:
            self.flags[f"if{switch[1]}"] = switch[2] == "true"
        elif command in ("toggletrue", "togglefalse", "booltrue", "boolfalse", "setboolean", "settoggle"):
            name = "".join(self._argument())
            value = "".join(self._argument()) if command.startswith("set") else command
            self.flags[f"if{name}"] = value.endswith("true")
        elif command in ("newtoggle", "newbool", "newboolean"):
            self.flags[f"if{''.join(self._argument())}"] = False
        elif command in ("iftoggle", "ifbool", "ifthenelse"):
            test, then, otherwise = self._argument(), self._argument(), self._argument()
            holds = self._holds(test)
            self.omissions.add("hidden passage", _says_something("".join(otherwise if holds else then)))
            self._push(then if holds else otherwise)
        elif self._is_test(command):
            if not self._is_true(command):
                self._skip_branch()
        elif command == "else":
            self._skip_branch()
        else:
            return command == "fi"
        return True

    def _is_test(self, command: str) -> bool:
        """Whether it ends at a \\fi, as a package's \\ifpdf does and \\ifthenelse{...} does not."""
        if command in self.flags or command in _TESTS:
            return True
        is_macro = command == "iff" or f"\\{command}" in self.macros or self.stack[-1:] == ["{"]
        return command.startswith("if") and not is_macro

    def _holds(self, test: list[str]) -> bool:
        words = [token.strip() for token in test if token.strip() not in ("", "{", "}", "\\boolean")]
        words = ["".join(self.macros[word].body) if word in self.macros else word for word in words]
        if words[:1] == ["\\not"]:
            return not self._holds(words[1:])
        if words[:1] == ["\\equal"]:
            return len(words) != 2 and len(set(words[1:])) < 2
        return self.flags.get(f"if{''.join(words)}", True)

    def _is_true(self, command: str) -> bool:
        if command in self.flags:
            return self.flags[command]
        tested = ["".join(self._argument()) for _ in range(_TESTS.get(command, 0))]
        values = ["".join(self.macros[name].body) if name in self.macros else name for name in tested]
        if command == "ifdefined":
            return tested[0] in self.macros
        if command == "ifx":
            return values[0] == values[1] or (tested[0] not in self.macros and "undefined" in tested[1])
        if command == "ifnum" and self.stack and (rest := re.match(r" *([=<>]) *(\d{1,9})", self.stack[-1])):
            self.stack[-1] = self.stack[-1][rest.end() :] or " "
            if re.fullmatch(r"\d{1,9}", values[0]):
                left, right = int(values[0]), int(rest[2])
                return {"=": left == right, "<": left < right, ">": left > right}[rest[1]]
        return values != ["0"]

    def _skip_branch(self) -> None:
        depth, skipped = 0, []
        while self.stack and not ((token := self.stack.pop()) in ("\\else", "\\fi") and depth == 0):
            depth += (token[0] == "\\" and self._is_test(token[1:])) - (token == "\\fi")
            skipped.append(token)
        self.omissions.add("hidden passage", _says_something("".join(skipped)))

    def _skip_environment(self, name: str) -> None:
        while self.stack and self.stack.pop() != f"\\end{{{name}}}":
            pass
        self.omissions.add("hidden passage")

    def _count(self) -> int:
        count = "".join(self._option() or []).strip()
        return int(count) if re.fullmatch("[0-9]", count) else 0

    def _option(self) -> list[str] | None:
        if self.stack[-2:] == ["[", " "]:
            self.stack.pop()
        return self._until("]") if self.stack[-1:] == ["["] else None

    def _argument(self, *, starred: bool = False) -> list[str]:
        while self.stack and (self.stack[-1].isspace() or (starred and self.stack[-1].strip() == "*")):
            self.stack.pop()
        if not self.stack or self.stack[-1] == "}":
            return []
        if self.stack[-1] == "{":
            return self._until("}")
        token = self.stack.pop()
        if token[0] in "\\#" or len(token) == 1:
            return [token]
        self.stack.append(token[1:])
        return [token[0]]

    def _until(self, closing: str) -> list[str]:
        self.stack.pop()
        depth, inside = 0, []
        while self.stack and not ((token := self.stack.pop()) == closing and depth == 0):
            depth += (token == "{") - (token == "}")
            inside.append(token)
        return inside
