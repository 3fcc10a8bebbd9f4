"""Where a text holds a working key, token or password, as opposed to an example of one."""

import re
from collections.abc import Iterator
from itertools import pairwise

Stretch = tuple[int, int]

_KEY_START = re.compile(
    r"-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
    r"(?:(?:\s|\\n)+(?:Proc-Type|DEK-Info|Version|Comment):"
    r"(?: (?![A-Za-z0-9+/]{40}|DEK-Info)[^\s\\]{1,60}){1,10})*"
    r"|Private-Lines: \d+"
)
# Lines of base64, however they were broken, quoted or escaped. A short piece is the last line.
_BETWEEN = r"""(?:\\[rn]|[\s>#"',])*+"""
_KEY_BODY = re.compile(
    rf"(?:{_BETWEEN}[A-Za-z0-9+/=]{{20,}}+)++(?:(?:{_BETWEEN}[A-Za-z0-9+/=]++){{1,2}}{_BETWEEN}(?=-{{4}}))?"
)
_SHORTEST_KEY_CHARS = 64  # Ed25519
_CUT_SHORT = re.compile(r"\s{0,4}[\[(<]?(?:\.\.\.|…)")

_TOKEN = re.compile(
    r"(?<![\w-])(?:"
    r"(?:AKIA|ASIA)[A-Z2-7]{16}\b"  # AWS
    r"|(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|dop_v1_|shpat_|pypi-AgE)[\w-]{20,}"
    r"|x(?:ox[abeprs]|app)-\d[\w-]{20,}"  # Slack
    r"|(?:sk-|[sr]k_(?:live|test)_|whsec_)[\w-]{20,}"  # OpenAI, Anthropic, Stripe
    r"|(?:AIza|GOCSPX-|ya29\.)[\w-]{28,}"  # Google
    r"|SG\.[\w-]{22}\.[\w-]{43}"  # SendGrid
    r"|[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}"  # Discord
    r"|AGE-SECRET-KEY-1[A-Z0-9]{58}"
    r"|(?:(?<=hooks\.slack\.com/services/)|(?<=discord\.com/api/webhooks/))[\w/-]{40,}"
    r")",
    re.ASCII,
)
_IN_ADDRESS = re.compile(r"://[^\s:/@]{0,64}:(?P<value>[^\s/@]{3,128})@(?P<host>[\w.-]+)")
_EXAMPLE_HOST = re.compile(r"localhost|127\.0\.0\.1|host(?:name)?|(?:.*\.)?example(?:\.\w+)?", re.IGNORECASE)
_ASSIGNED = re.compile(
    r"(?:(?P<password>pass(?:word|wd|phrase)|[_.-](?:pass|pwd)|secret)"
    r"|(?P<paging>(?:next|page|client|continuation|idempotency)[_-]?)?token"
    r"|(?:api|secret|access|private|account|signing|encryption|master)[ _-]?key(?:-data)?|client-key-data"
    r"|authorization[\"']?: [\"']?(?:bearer|basic)(?= ))"
    # The second form is a list of variables, as in Kubernetes; the third is XML.
    r"""(?:["'\]]{0,2}[ \t]{0,40}(?:=>|:=|[:=])[ \t]{0,40}"""
    r"""|\s{1,40}(?:\| )?value: |>|(?<=bearer) |(?<=basic) )"""
    r"""(?P<quote>["'`]?)(?P<value>[^\s"'`<]{4,}+)(?P<more> [^\W\d])?""",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"example|sample|your|change.?(?:me|this|it)|replace|placeholder|dummy|fake|redacted|insert|x{4}|\*{3}"
    r"|\.\.\.|…|1234567|abcdefg|0{8}|\$[{(]|\{\{|^[{<\[(]|^\w+://|^ENC\["
    r"|^(?:my|the|a)?[_-]?(?:pass(?:word|wd)?|pwd|secret|token|true|false|null|none|string|required)\W*$",
    re.IGNORECASE,
)
# A variable, a call or a path: it says where the secret is kept.
_REFERENCE = re.compile(
    r"[A-Z]+(?:_[A-Z]+)+|[$%!][A-Za-z_:]+%?|[A-Za-z_]+(?:\.[A-Za-z_]+)+|[A-Za-z_.]+[(\[].*|[~.]?/[a-z.]+/.*"
)
# Passwords that a group hands to all its members.
_FOR_EVERYONE = re.compile(r"wi-?fi|wlan|wireless|ssid|guest|zoom|meeting|door", re.IGNORECASE)
_OF_A_MACHINE = re.compile(
    r"(?<![a-z])(?:db|database|datasource|postgres|mysql|mongo|redis|smtp|ldap|admin|root|host)",
    re.IGNORECASE,
)
_CONTEXT_CHARS = 120


def private_keys(text: str) -> Iterator[Stretch]:
    for start in _KEY_START.finditer(text):
        body = _KEY_BODY.match(text, start.end())
        if body and len(body[0].strip()) >= _SHORTEST_KEY_CHARS and not _is_cut_short(text, body):
            yield body.end() - len(body[0].lstrip()), body.end()


def credentials(text: str, *, in_settings: bool) -> list[Stretch]:
    """In order, and not overlapping.

    In prose, only what a machine made counts: a password that someone wrote down there is meant to be
    read. In a program's settings, a password that a person chose counts too.
    """
    found = [
        *private_keys(text),
        *(token.span() for token in _TOKEN.finditer(text) if _is_generated(token[0])),
        *(m.span("value") for m in _IN_ADDRESS.finditer(text) if _opens_a_server(m, in_settings)),
        *(_value_of(m) for m in _ASSIGNED.finditer(text) if _is_credential(m, in_settings)),
    ]
    merged: list[Stretch] = []
    for start, end in sorted(found):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def is_for_everyone(label: str) -> bool:
    return bool(_FOR_EVERYONE.search(label))


def _is_cut_short(text: str, body: re.Match[str]) -> bool:
    return "EXAMPLE" in body[0] or bool(_CUT_SHORT.match(text, body.end()))


def _is_generated(value: str) -> bool:
    """Random letters and digits change between small, capital and digit far more often than words do."""
    kinds = [(c.isdigit(), c.isupper()) for c in value[:200] if c.isalnum()]
    changes = sum(one != other for one, other in pairwise(kinds))
    # Without a digit, it takes more changes than a name in camel case has.
    is_mixed = changes >= len(kinds) * (0.25 if re.search(r"\d", value) else 0.45) or value.startswith(
        ("AKIA", "ASIA", "AGE-")
    )
    return len(value) >= 20 and value.isascii() and is_mixed and not _PLACEHOLDER.search(value)


def _opens_a_server(address: re.Match[str], in_settings: bool) -> bool:
    value = address["value"]
    if _PLACEHOLDER.search(value) or _REFERENCE.fullmatch(value):
        return False
    return in_settings or not (_EXAMPLE_HOST.fullmatch(address["host"]) or value.isalpha())


def _is_credential(assignment: re.Match[str], in_settings: bool) -> bool:
    start, end = _value_of(assignment)
    text, value = assignment.string, assignment.string[start:end]
    if assignment["paging"] or _PLACEHOLDER.search(value) or _REFERENCE.fullmatch(value):
        return False
    label = text[max(0, start - _CONTEXT_CHARS) : start]
    # The nearest label decides, since one file may hold both kinds.
    of_a_machine, for_everyone = (
        max((found.end() for found in kind.finditer(label)), default=0)
        for kind in (_OF_A_MACHINE, _FOR_EVERYONE)
    )
    if assignment["password"] and for_everyone > of_a_machine:
        return False
    if _is_generated(value):
        return True
    if not in_settings or assignment["more"]:
        return False
    is_word = not re.search(r"[\d!@#$%^&*+]", value)
    if assignment["password"]:
        return not is_word or bool(of_a_machine)
    return not is_word and len(value) >= 12


def _value_of(assignment: re.Match[str]) -> Stretch:
    value = assignment["value"] if assignment["quote"] else assignment["value"].rstrip(",;.)}")
    return assignment.start("value"), assignment.start("value") + len(value)
