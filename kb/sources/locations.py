"""Addresses, and how they are shown without their credentials."""

import re
from hashlib import sha256
from urllib.parse import urlsplit

from core.errors import FootnoteError
from core.language.text import clean

LOCATION_CHARS = 2000

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+)://", re.IGNORECASE)
_SCP_LIKE = re.compile(r"\w[\w.-]*@\w[\w.-]*:[\w~/.]")
# A repository's front page, or a folder in it, as a browser's address bar shows it.
FORGE_PAGE = re.compile(
    r"(?P<repository>https://(?:[^/]*@)?(?:github\.com|gitlab\.com|codeberg\.org|bitbucket\.org)/[^/]+/[^/?]+)"
    r"(?:(?:/-)?/tree/(?P<branch>[^/?]+)(?:/(?P<folder>[^?]+?))?)?/?"
)
# As Google, Canvas, Outlook and Blackboard (all ".ics"), Moodle and Nextcloud give them out.
_CALENDAR = re.compile(
    r"webcals?://|https?://[^?#]*(?:\.(?:ics|ical)/?(?:[?#]|$)|/calendar/export_execute\.php|/public-calendars/)"
    r"|https?://.*(?:[?&](?:format|type)=(?:ics|ical)\b|[?&]ical=|#calendar$)",
    re.IGNORECASE,
)
# No stored address has a fragment otherwise, so this marks one whose shape does not give it away.
_CALENDAR_MARK = "#calendar"
_USER = re.compile(r"(?<=://)[^/?#]*@")
_SECRET_PARAMETER = re.compile(
    r"(?:.*(?:token|secret|password|passwd|signature|credential)s?|(?:.*[-_]|api|access)?key"
    r"|sig|auth|pwd|jwt|x-amz-.*|x-goog-.*)=.*",
    re.IGNORECASE,
)


def is_address(text: str) -> bool:
    """As opposed to a path on this machine."""
    return bool(_SCHEME.match(text.strip()) or _SCP_LIKE.match(text.strip()))


def scheme_of(text: str) -> str:
    """In lower case. An address such as git@example.com:docs has "ssh", and a path has none."""
    match = _SCHEME.match(text.strip())
    return match[1].lower() if match else "ssh" if is_address(text) else ""


def web_address(text: str) -> str:
    """An http(s) address with its scheme and host in lower case, and without a fragment."""
    try:
        parts = urlsplit(text.strip())
        host = (parts.hostname or "").encode("idna")
        is_sound = parts.scheme in ("http", "https") and parts.port != 0 and re.fullmatch(rb"[\w.:-]+", host)
    except ValueError:
        is_sound = False
    # The address is not shown: with a mistake in it, its password can't be told from the rest.
    if not is_sound or len(text) > LOCATION_CHARS or clean(text) != text:
        raise FootnoteError("The address is not valid; it should look like https://example.com/page.")
    user, at, host_and_port = parts.netloc.rpartition("@")
    netloc = user + at + host_and_port.lower()
    return parts._replace(netloc=netloc, path=parts.path or "/", fragment="").geturl()


def is_repository(address: str) -> bool:
    return urlsplit(address).path.rstrip("/").endswith(".git")


def is_calendar(location: str) -> bool:
    return bool(_CALENDAR.match(location))


def as_calendar(address: str) -> str:
    return address.removesuffix(_CALENDAR_MARK) + _CALENDAR_MARK


def stored_forms(location: str) -> tuple[str, ...]:
    """An address may have turned out to be a calendar's."""
    return location, as_calendar(location)


def shown(location: str) -> str:
    """The location without a user name, a password or a token. This also is what identifies a source."""
    if not is_calendar(location):
        return without_credentials(location)
    # Any part of a calendar's path may be its secret, so a digest stands for all of it.
    scheme, _, rest = _USER.sub("", location.partition("#")[0]).partition("://")
    host = re.split("[/?]", rest)[0]
    digest = sha256(rest[len(host) :].encode()).hexdigest()[:8]
    return f"{'http' if scheme.lower() == 'http' else 'https'}://{host.lower()}/calendar-{digest}"


def has_secret(location: str) -> bool:
    """The user of ssh://git@example.com/docs is none, but that of an http address may be a token."""
    is_ssh_user = re.fullmatch(r"ssh://[^/:@]*@[^@?]*", location, re.IGNORECASE)
    return shown(location) != location and not is_ssh_user


def without_credentials(location: str) -> str:
    if not _SCHEME.match(location):
        return location
    base, _, query = _USER.sub("", location).partition("?")
    kept = "&".join(part for part in query.split("&") if not _SECRET_PARAMETER.fullmatch(part))
    return f"{base}?{kept}" if kept else base
