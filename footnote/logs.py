"""Log lines, as text or as JSON. Secrets are taken out, whichever library would print them."""

import json
import logging
import re
from datetime import UTC, datetime

from core.settings import Settings

_OWN_PACKAGES = ("footnote", "bots", "workers", "kb", "core")
# A password in an address, an interaction's token, and a response URL.
_SECRET_PARTS = re.compile(
    r"(?<=://)[^/\s@]*:[^/\s@]+(?=@)|(?:(?<=/webhooks/)|(?<=/interactions/))\d+/[\w.-]+|(?<=hooks\.slack\.com/)\S+"
)
# Each kind of source has its own variables.
_SECRET_NAMES = ("_TOKEN", "_SECRET", "_PASSWORD")
# Shorter ones are placeholders, such as "none" for a local server, and would blot out ordinary words.
_SHORTEST_SECRET = 8


def set_up_logging(settings: Settings, *, for_server: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(settings, for_server=for_server))
    logging.basicConfig(handlers=[handler])
    for package in _OWN_PACKAGES:
        logging.getLogger(package).setLevel(settings.log_level.upper())


class _Formatter(logging.Formatter):
    def __init__(self, settings: Settings, *, for_server: bool) -> None:
        super().__init__()
        self._as_json = settings.log_format == "json"
        self._for_server = for_server
        slack = settings.slack
        secrets = [slack.bot_token, slack.app_token, slack.signing_secret, settings.discord.token]
        secrets += [settings.openai.api_key, settings.qdrant.api_key, settings.api_key, *settings.secret_keys]
        secrets += [
            value for name, value in settings.sources.variables.items() if name.endswith(_SECRET_NAMES)
        ]
        self._secrets = [secret for secret in secrets if secret and len(secret) >= _SHORTEST_SECRET]

    def format(self, record: logging.LogRecord) -> str:
        message = _SECRET_PARTS.sub("[hidden]", super().format(record))
        for secret in self._secrets:
            message = message.replace(secret, "[hidden]")
        fields = getattr(record, "fields", {})
        time = (
            datetime.fromtimestamp(record.created, UTC)
            .isoformat(timespec="milliseconds")
            .replace("+00:00", "Z")
        )
        if self._as_json:
            entry = {
                "time": time,
                "level": record.levelname.lower(),
                "logger": record.name,
                "message": message,
            }
            return json.dumps(entry | fields, default=str, ensure_ascii=False)
        if not self._for_server:
            return message
        return " ".join(
            [time, record.levelname, message, *(f"{name}={value}" for name, value in fields.items())]
        )
