"""Choosing among files that are known only by their paths: a repository's, or those a browser lists."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from kb.files import document_name, is_clutter, is_environment, is_wanted
from kb.readers.selection import HIDDEN
from kb.sources.ignoring import Ignored
from kb.sources.listing import ENVIRONMENT, IGNORED


def wanted_among(paths: Collection[str], ignore_files: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
    """The paths that are neither hidden, ignored nor installed; and why the others are skipped.

    `ignore_files` has the text of each .gitignore, by its path.
    """
    children: defaultdict[str, set[str]] = defaultdict(set)
    for path in paths:
        for folder, name in _steps(path):
            children[folder].add(name)
    environments = {f for f, names in children.items() if f and is_environment(f.split("/")[-2], names)}
    rules: dict[str, Ignored] = {}
    wanted, skipped = [], {}
    for path in paths:
        ignored = Ignored()
        for folder, name in _steps(path):
            if folder not in rules:
                rules[folder] = ignored.with_rules(
                    Path("/", folder), ignore_files.get(f"{folder}.gitignore", "")
                )
            ignored, is_folder = rules[folder], folder + name != path
            step = folder + name + "/" * is_folder
            if step in environments:
                skipped[document_name(step)] = ENVIRONMENT
            elif not is_wanted(name):
                skipped |= {} if is_clutter(name) else {document_name(step): HIDDEN}
            elif ignored.has(Path("/", step), is_folder=is_folder):
                skipped[document_name(step)] = IGNORED
            else:
                continue
            break
        else:
            wanted.append(path)
    return wanted, skipped


def _steps(path: str) -> Iterator[tuple[str, str]]:
    """For "a/b.md": ("", "a") and ("a/", "b.md")."""
    folder = ""
    for name in path.split("/"):
        yield folder, name
        folder += f"{name}/"
