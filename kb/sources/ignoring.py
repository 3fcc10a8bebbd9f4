"""What git ignores in a folder. It works without git, and outside a repository."""

import os
import subprocess
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from core.language.decoding import decode

_CONFIG_SECONDS = 10
# No rule names this file, so one that matches it matches everything beside it.
_ANY_FILE = "\x01"
# pathspec also matches all that lies below a match, so "!docs/" would let in every file there.
# With this after both the pattern and the path, a rule speaks of the path alone, as in git.
_END = "/\x02"


@dataclass(frozen=True, slots=True)
class _Rule:
    folder: str  # the one it was written for, with a closing slash
    line: str
    pattern: GitIgnoreSpecPattern

    def matches(self, path: str, *, is_folder: bool) -> bool:
        applies = is_folder or not self.line.endswith("/")
        return applies and bool(self.pattern.match_file(path.removeprefix(self.folder) + _END))


def _rule(folder: str, line: str) -> _Rule:
    sign = "!" if line.startswith("!") else ""
    glob = line.removeprefix(sign).removesuffix("/")
    glob = glob if "/" in glob else f"**/{glob}"
    glob += "/*" if glob.endswith("/**") else ""
    return _Rule(folder, line, GitIgnoreSpecPattern(sign + glob + _END))


@dataclass(frozen=True, slots=True)
class Ignored:
    """The rules that hold in one folder. One that can't be read raises OSError."""

    rules: tuple[_Rule, ...] = ()
    ignores_case: bool = False

    @classmethod
    def above(cls, folder: Path) -> Self:
        """The rules that reach the folder from the repository around it.

        Whoever adds an ignored folder, such as a site's build, wants it read. So the rules that shut
        out all of it are dropped, and those that pick files still hold.
        """
        top = next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), folder)
        ignored, is_shut_out = cls(), False
        for part in folder.relative_to(top).parts:
            ignored = ignored.inside(top)
            top /= part
            is_shut_out |= ignored.has(top, is_folder=True)
        anything = ignored._spelled(str(folder / _ANY_FILE))
        kept = (
            rule
            for rule in ignored.rules
            if not (rule.matches(anything, is_folder=False) and (is_shut_out or rule.line.strip("/* ")))
        )
        return replace(ignored, rules=tuple(kept))

    def inside(self, folder: Path) -> Self:
        ignored, files = self, [folder / ".gitignore"]
        if (folder / ".git").exists():
            ignored = replace(self, ignores_case=_setting(folder, "bool", "core.ignoreCase") == "true")
            files = [_own_list(folder), _git_folder(folder) / "info/exclude", *files]
        contents = (file.read_bytes() for file in files if file.is_file())
        return ignored.with_rules(folder, "\n".join(decode(content) for content in contents if content))

    def with_rules(self, folder: Path, text: str) -> Self:
        return replace(self, rules=(*self.rules, *self._read(text, folder)))

    def has(self, path: Path, *, is_folder: bool) -> bool:
        """Given that the folder above it is not ignored."""
        spelled = self._spelled(str(path))
        matching = (rule for rule in reversed(self.rules) if rule.matches(spelled, is_folder=is_folder))
        return next((not rule.line.startswith("!") for rule in matching), False)

    def _read(self, text: str, folder: Path) -> Iterator[_Rule]:
        for written in self._spelled(text).splitlines():
            line = written if written.endswith("\\ ") else written.rstrip(" ")
            if line.strip("!/") and not line.startswith("#"):
                with suppress(ValueError):  # git passes over a malformed line too
                    if (rule := _rule(self._spelled(f"{folder}/".replace("//", "/")), line)).pattern.regex:
                        yield rule

    def _spelled(self, text: str) -> str:
        return unicodedata.normalize("NFC", text.lower() if self.ignores_case else text)


def _git_folder(top: Path) -> Path:
    """In a worktree or a submodule, ".git" is a file that points to it."""
    folder = top / ".git"
    if folder.is_file():
        folder = top / os.fsdecode(folder.read_bytes()).removeprefix("gitdir:").strip()
    if (common := folder / "commondir").is_file():
        folder /= os.fsdecode(common.read_bytes()).strip()
    return folder


def _own_list(top: Path) -> Path:
    """What this user has git ignore in every repository."""
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git/ignore")  # noqa: PTH111
    return top / (_setting(top, "path", "core.excludesFile") or usual)


def _setting(top: Path, kind: str, name: str) -> str:
    command = ["git", "config", f"--type={kind}", "--get", name]
    try:
        done = subprocess.run(command, cwd=top, capture_output=True, timeout=_CONFIG_SECONDS, check=False)
    except (FileNotFoundError, subprocess.TimeoutExpired):
        return ""
    return os.fsdecode(done.stdout).strip()
