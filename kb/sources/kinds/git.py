"""A git repository as a source.

The clone is bare and files are read from its objects. With nothing checked out, no name in the
repository becomes a path on disk, no link is followed and no filter runs.
"""

import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from urllib.parse import quote, unquote

from core.errors import FootnoteError
from core.language.text import clean, one_line, shorten
from core.settings import Settings
from kb.child_processes import kill_group
from kb.files import document_name
from kb.readers.limits import MEGABYTE, check_byte_count
from kb.readers.selection import LINK, UNSUPPORTED, is_supported
from kb.sources.backoff import wait_after
from kb.sources.connector import Sync
from kb.sources.listing import Listing, SourceEntry
from kb.sources.locations import (
    FORGE_PAGE,
    is_repository,
    scheme_of,
    shown,
    web_address,
)
from kb.sources.notes import Notes
from kb.sources.trees import wanted_among

GIT_SECONDS = 600
MAX_CLONE_BYTES = 2048 * MEGABYTE
_CHECK_SECONDS = 0.5

_SCHEMES = ("ssh", "git", "file", "git+ssh", "git+http", "git+https")
_FILE_PAGES = {
    "github.com": "blob",
    "gitlab.com": "-/blob",
    "codeberg.org": "src/branch",
    "bitbucket.org": "src",
}
_HOST_AND_PATH = re.compile(r"(?:\w+://|[^@/]+@)([\w.-]+)(?::\d+/|:/?|/)(.+?)(?:\.git)?/?")
_THROTTLED = re.compile(r"(?:returned error:|HTTP) 429\b")
_ORDINARY_FILES = ("100644", "100755")  # not links, and not submodules
_SAFEGUARDS = {
    "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file",  # ext:: would run a command
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
    "LC_ALL": "C",
}


def locate(text: str, settings: Settings, *, trusted: bool) -> str | None:
    scheme = scheme_of(text)
    if not trusted or scheme not in ("http", "https", *_SCHEMES):
        return None
    address = text.strip().removeprefix("git+").rstrip("/")
    if scheme in _SCHEMES:
        return web_address(address) if address.startswith("http") else address
    address = web_address(address)
    return address if is_repository(address) or FORGE_PAGE.fullmatch(address) else None


def listed(sync: Sync) -> AbstractContextManager[Listing]:
    return list_repository(sync.source.location, Notes(sync.database, sync.source.id))


@contextmanager
def list_repository(location: str, notes: Notes) -> Iterator[Listing]:
    page = FORGE_PAGE.fullmatch(location)
    remote = page["repository"] if page else location
    branch = unquote(page["branch"]) if page and page["branch"] else None
    folder = f"{unquote(page['folder'])}/" if page and page["folder"] else ""
    with TemporaryDirectory(prefix="footnote-git-") as scratch:
        clone = Path(scratch)

        @cache
        def failure_to_clone() -> FootnoteError | None:
            """It is cloned only once something is needed from it, and tried only once."""
            options = [
                "--quiet",
                "--bare",
                "--depth=1",
                "--template=",
                *([f"--branch={branch}"] if branch else []),
            ]
            try:
                _ask(clone, remote, ["clone", *options], ["."])
            except FootnoteError as error:
                return error
            return None

        def cloned() -> Path:
            if error := failure_to_clone():
                raise error
            return clone

        # Asked first, so that a push during the clone counts as a change next time.
        refs = [f"refs/heads/{branch}", f"refs/tags/{branch}"] if branch else ["HEAD"]
        head = _ask(clone, remote, ["ls-remote", "--symref"], refs).decode(errors="replace")
        tree = notes.get("tree")
        if not (head and tree and tree["head"] == head):
            current = _git(cloned(), "branch", "--show-current").decode(errors="replace").strip()
            inside = {
                path.removeprefix(folder): rest for path, *rest in _files(clone) if path.startswith(folder)
            }
            notes.put("tree", tree := {"head": head, "branch": branch or current or "HEAD", "files": inside})
        files = tree["files"]
        # What is committed is meant to be shared, whatever .gitignore says.
        wanted, skipped = wanted_among(files, {})
        listing = Listing(skipped=skipped)
        for path in wanted:
            name, (mode, blob, size) = document_name(path), files[path]
            if mode in _ORDINARY_FILES and is_supported(name):
                read = partial(_read, cloned, name, blob, int(size))
                listing.entries.append(
                    SourceEntry(name, file_url(remote, tree["branch"], folder + path), read, blob)
                )
            else:
                listing.skipped[name] = UNSUPPORTED if mode in _ORDINARY_FILES else LINK
        yield listing


def file_url(remote: str, branch: str, path: str) -> str | None:
    """The file's page, if the repository is on a forge whose addresses are known."""
    match = _HOST_AND_PATH.fullmatch(shown(remote))
    if not match or (host := match[1].lower()) not in _FILE_PAGES:
        return None
    return f"https://{host}/{match[2]}/{_FILE_PAGES[host]}/{quote(branch)}/{quote(path)}"


def _ask(clone: Path, remote: str, command: list[str], after: list[str]) -> bytes:
    """Runs a command that reaches the remote. git does not pass a Retry-After on, so the pauses are ours."""
    public = shown(remote)
    # Credentials go by the environment, because a command line is visible to the machine's other users.
    credentials = {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.{remote}.insteadOf",
        "GIT_CONFIG_VALUE_0": public,
    }
    run = partial(
        _git, clone, *command, "--", public, *after, variables=credentials if public != remote else None
    )
    tries = 0
    while True:
        try:
            return run()
        except FootnoteError as error:
            if not (_THROTTLED.search(str(error)) and (wait := wait_after(tries := tries + 1))):
                raise
        time.sleep(wait)


def _files(clone: Path) -> Iterator[tuple[str, str, str, str]]:
    """The path, mode, object id and size of each. A repository with no commit has none."""
    if not _git(clone, "rev-list", "--all", "--max-count=1"):
        return
    for line in _git(clone, "ls-tree", "-r", "-l", "-z", "HEAD").decode(errors="replace").split("\0")[:-1]:
        details, _, path = line.partition("\t")
        mode, _, blob, size = details.split()
        yield path, mode, blob, size


def _read(cloned: Callable[[], Path], name: str, blob: str, size: int) -> tuple[str, bytes]:
    check_byte_count(size)
    content = _git(cloned(), "cat-file", "blob", blob) if size else b""
    if content.startswith(b"version https://git-lfs."):
        raise FootnoteError("The file is kept in Git LFS; clone the repository and add that folder.")
    return name, content


def _git(clone: Path, *arguments: str, variables: Mapping[str, str] | None = None) -> bytes:
    # Inside a git hook, variables such as GIT_DIR point at another repository.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(("GIT_SSH", "GIT_SSL", "GIT_CONFIG", "GIT_EXEC"))
    }
    place = [] if arguments[0] == "clone" else ["--git-dir=."]
    with TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                ["git", *place, *arguments],
                cwd=clone,
                env={**inherited, **_SAFEGUARDS, **(variables or {})},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                start_new_session=True,  # with no terminal, ssh can't ask anything either
            )
        except FileNotFoundError:
            raise FootnoteError("git is not installed; install it to add a repository.") from None
        with process:
            try:
                output = _output_within_limits(process, clone)
            except BaseException:
                kill_group(process)  # with ssh and git's helpers
                raise
        if process.returncode:
            errors.seek(0)
            raise FootnoteError(
                f"git could not read it ({_cause(errors.read(4096))}); check the address and access."
            )
    return output


def _output_within_limits(process: subprocess.Popen[bytes], clone: Path) -> bytes:
    deadline = time.monotonic() + GIT_SECONDS
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=_CHECK_SECONDS)[0]
        # git renames its files as it goes.
        with suppress(FileNotFoundError):
            if sum(file.stat().st_size for file in clone.rglob("*")) > MAX_CLONE_BYTES:
                raise FootnoteError(
                    f"The repository is larger than {MAX_CLONE_BYTES // MEGABYTE} MB; clone it and add"
                    " the folder of its documents."
                )
    raise FootnoteError(f"git took more than {GIT_SECONDS:g} seconds; clone it and add that folder.")


def _cause(errors: bytes) -> str:
    lines = clean(errors.decode(errors="replace")).splitlines()
    line = next(
        (line for line in lines if line.strip() and not line.lower().startswith("warning:")), "it failed"
    )
    line = re.sub(r"\w+://[^\s']+", lambda address: shown(address[0]), line.removeprefix("fatal: "))
    return shorten(one_line(line), 200).rstrip(".")
