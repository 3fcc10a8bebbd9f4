"""Encrypting what has to be stored and is secret, with keys that are never in the database."""

import os
import secrets
from base64 import urlsafe_b64encode
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from core.errors import FootnoteError
from core.settings import SECRET_KEY_CHARS, Settings

# The library is imported on first use: it is large, and most processes never meet a secret address.
if TYPE_CHECKING:
    from cryptography.fernet import Fernet


class LostKeyError(FootnoteError):
    def __init__(self) -> None:
        super().__init__(
            "The address is encrypted with a key that this process does not have. Set FOOTNOTE_SECRET_KEY,"
            " in every process, to the key that it was added with (its value then, or the text of secret.key"
            " in that FOOTNOTE_HOME); or add the whole address again."
        )


def key_file(settings: Settings) -> Path:
    return settings.home / "secret.key"


def seal(text: str, settings: Settings) -> str:
    """A copy for each key, so that any one of them opens it."""
    keys = settings.secret_keys[:1] or _default_keys(settings)
    return " ".join(_cipher(key).encrypt(text.encode()).decode() for key in keys)


def unseal(sealed: str, settings: Settings) -> str:
    from cryptography.fernet import InvalidToken, MultiFernet

    if keys := [*settings.secret_keys, *_stored_key(settings), *_tokens(settings)]:
        ciphers = MultiFernet(map(_cipher, keys))
        for copy in sealed.split():
            with suppress(InvalidToken):
                return ciphers.decrypt(copy).decode()
    raise LostKeyError


def is_under_chosen_key(sealed: str, settings: Settings) -> bool:
    """Whether the first key of FOOTNOTE_SECRET_KEY opens it."""
    from cryptography.fernet import InvalidToken

    with suppress(InvalidToken):
        return bool(_cipher(settings.secret_keys[0]).decrypt(sealed.split()[0]))
    return False


def _default_keys(settings: Settings) -> list[str]:
    """Processes whose disks are separate, or don't last, still share the bot's tokens."""
    try:
        return [*(_stored_key(settings) or _new_key(settings)), *_tokens(settings)]
    except OSError as error:
        if tokens := _tokens(settings):
            return tokens
        raise FootnoteError(
            f"Can't write {key_file(settings)} ({error.strerror}), so the address can't be encrypted;"
            f" set FOOTNOTE_SECRET_KEY to {SECRET_KEY_CHARS} or more random characters."
        ) from error


def _tokens(settings: Settings) -> list[str]:
    """A short one could be guessed from what it encrypts."""
    tokens = (settings.slack.bot_token, settings.discord.token, settings.api_key)
    return [token for token in tokens if token and len(token) >= SECRET_KEY_CHARS]


def _stored_key(settings: Settings) -> list[str]:
    with suppress(OSError):
        return key_file(settings).read_text(encoding="utf-8-sig", errors="replace").split()[:1]
    return []


def _new_key(settings: Settings) -> list[str]:
    from filelock import FileLock

    file = key_file(settings)
    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    # Opened to append, so that a key which is there is never written over.
    with (
        FileLock(f"{file}.lock"),
        os.fdopen(os.open(file, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600), "w") as out,
    ):
        if not _stored_key(settings):
            out.write(f"{secrets.token_hex(32)}\n")
            out.flush()
            os.fsync(out.fileno())
        return _stored_key(settings)


def _cipher(key: str) -> "Fernet":
    from cryptography.fernet import Fernet
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.kdf.hkdf import HKDF

    derived = HKDF(SHA256(), 32, None, b"footnote sealing").derive(key.encode(errors="surrogatepass"))
    return Fernet(urlsafe_b64encode(derived))
