"""Keeping private keys and credentials out of the index.

A file that is there to hold them is refused. In any other, they are blanked and the rest is indexed.
"""

import re
from collections import deque
from dataclasses import replace
from pathlib import PurePosixPath

from core.language.text import counted, words
from kb.readers.blocks import Reading
from kb.secret_shapes import credentials, is_for_everyone, private_keys

BLANK = "[secret left out]"
# Files of credentials are small. What a larger file holds further on is blanked.
_HEAD_BYTES = 64 * 1024

_SETTINGS = r"json[cl]?|ya?ml|toml|ini|cfg|conf|properties|xml|env|tfvars"
_SETTINGS_FILE = re.compile(rf".*\.(?:{_SETTINGS}|tf)|(?:.*[._-])?env(?:\.txt)?|dockerfile")
_SETTINGS_CODE = re.compile(
    r".*(?:settings|config|conf|env)\.(?:py|js|ts|php|rb)|.*\.(?:sh|bash|zsh|ps1|bat)"
)
_KEY_FILE = re.compile(r"id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|.*\.(?:p12|pfx|jks|keystore|ppk)")
_CREDENTIAL_FILE = re.compile(
    r"\.env(?:\..*)?|[._]netrc|\.(?:pgpass|git-credentials|htpasswd|pypirc)|kubeconfig"
    r"|.*\.(?:kdbx|tfstate)|client_secrets?(?:_.*)?\.json"
    rf"|\.?(?:secrets?|credentials|creds)(?:\.\w+)?\.(?:{_SETTINGS})"
)
# Such a name may also be that of a page about secrets, so the content decides.
_TELLING_NAME = re.compile(r"secret|credential|creds|passw(?:or)?d|token|(?:api|access)[ _-]?key|logins")
_SAMPLE_NAME = re.compile(r"(?:^|[._-])(?:example|sample|template|dist|schema)(?:[._-]|$)")
_PROSE_FILE = re.compile(r".*\.(?:md|mdx|markdown|rst|html?|pdf|docx?|odt|pptx?|epub|ipynb)")

_PASSWORD_COLUMN = re.compile(r"(?:login_)?password|secret access key")
_ACCOUNT_COLUMN = re.compile(r"(?:login_)?user ?(?:name)?|login(?: name)?|access key id")
_KUBERNETES_SECRET = re.compile(r"^kind: *Secret\s*$", re.MULTILINE)
_REGISTRY_LOGIN = re.compile(r'"auths"\s*:.{0,500}"auth"\s*:\s*"[\w+/=]{12}', re.DOTALL)
_ARMOUR = re.compile(r"-{4,5} ?BEGIN [^\n]{0,40}-{4}.{0,12000}?-{4} ?END [A-Z0-9 ]{0,40}-{4,5}", re.DOTALL)
# A label and one word with a digit or a sign in it, or such a word alone.
_LISTED_PASSWORD = re.compile(
    r"(?:[^:=]{1,40}[:=] ?(?:\S+ / )?)?(?!\w+://)(?=\S*[A-Za-z])(?=\S*[\d!#$%&*])\S{8,}"
)


def why_secret(name: str, content: bytes) -> str | None:
    """A sentence for the uploader, if this is a private key or a file of credentials."""
    file = PurePosixPath(name.lower()).name
    head = content[:_HEAD_BYTES]
    # All that is looked for is ASCII, which UTF-16 only pads with NULs.
    is_packed = head.startswith((b"PK\x03\x04", b"%PDF"))
    text = "" if is_packed else head.replace(b"\0", b"").decode("utf-8-sig", "ignore")
    if _KEY_FILE.fullmatch(file) or _is_key(file, text):
        return "It holds a private key, which anyone who asks could be shown, so it is not indexed."
    if (_CREDENTIAL_FILE.fullmatch(file) and not _SAMPLE_NAME.search(file)) or _is_credentials(file, text):
        return (
            "It is a file of passwords or keys, which anyone who asks could be shown, so it is not indexed;"
            " put what everyone may know in a document."
        )
    return None


def without_secrets(name: str, reading: Reading) -> Reading:
    """The reading with keys and tokens blanked, and a warning that counts them."""
    # As one text, because a key pasted into Word or printed to PDF is a block for each line.
    text = "\n".join(block.text for block in reading.blocks)
    found = deque(credentials(text, in_settings=_is_settings(PurePosixPath(name.lower()).name)))
    if not found:
        return reading
    warning = f"Left out: {counted(len(found), 'secret')}, such as a key, a token or a server's password."
    blocks, start = [], 0
    for block in reading.blocks:
        pieces, end = [], start + len(block.text)
        while found and found[0][0] < end:
            first, last = found[0]
            pieces += [text[start:first], BLANK] if first >= start else []
            start = last
            if last > end:
                break
            found.popleft()
        if (kept := "".join([*pieces, text[start:end]])).strip():
            blocks.append(replace(block, text=kept, anchor=block.anchor if kept == block.text else None))
        start = end + 1
    return replace(reading, blocks=blocks, warnings=(*reading.warnings, warning))


def _is_settings(file: str) -> bool:
    if _SAMPLE_NAME.search(file) or is_for_everyone(file) or _PROSE_FILE.fullmatch(file):
        return False
    return bool(
        _SETTINGS_FILE.fullmatch(file) or _SETTINGS_CODE.fullmatch(file) or _TELLING_NAME.search(file)
    )


def _is_key(file: str, text: str) -> bool:
    if not any(private_keys(text)):
        return False
    is_all_there_is = len(words(_ARMOUR.sub("", text))) < (1 if _PROSE_FILE.fullmatch(file) else 10)
    return is_all_there_is or text.startswith("PuTTY-User-Key-File") or bool(_SETTINGS_FILE.fullmatch(file))


def _is_credentials(file: str, text: str) -> bool:
    lines = [line for line in map(str.strip, text.splitlines()) if line.strip("{}[],-") and line[0] != "#"]
    if not lines or _SAMPLE_NAME.search(file) or is_for_everyone(file):
        return False
    if file.endswith((".csv", ".tsv")) and _lists_accounts(lines):
        return True
    if _SETTINGS_FILE.fullmatch(file) and (_KUBERNETES_SECRET.search(text) or _REGISTRY_LOGIN.search(text)):
        return True
    is_telling = bool(_TELLING_NAME.search(file))
    if is_telling and PurePosixPath(file).suffix in ("", ".txt", ".md"):
        listed = [line for line in lines if len(line) < 300 and _LISTED_PASSWORD.fullmatch(line)]
        if sum(not is_for_everyone(line) for line in listed) > len(lines) / 2:
            return True
    if _PROSE_FILE.fullmatch(file):
        return False
    found = credentials(text, in_settings=_is_settings(file))
    if found and is_telling and _SETTINGS_FILE.fullmatch(file):
        return True
    # Whatever it is called, there is little else in it.
    return len(found) >= len(lines) / 2 and sum(end - start for start, end in found) >= len(text) / 5


def _lists_accounts(lines: list[str]) -> bool:
    """As a password manager, a browser or AWS exports them."""
    columns = [column.strip('" ') for column in re.split("[,;\t]", lines[0].lower())]
    has_both = any(map(_PASSWORD_COLUMN.fullmatch, columns)) and any(map(_ACCOUNT_COLUMN.fullmatch, columns))
    return has_both and not all(map(is_for_everyone, lines[1:]))
