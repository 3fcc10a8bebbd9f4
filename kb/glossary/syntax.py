"""A glossary's text as YAML nodes, with the slips of copying and pasting put right."""

import re

import yaml

from core.language.decoding import decode
from kb.glossary.fields import malformed
from kb.readers.yaml_data import MalformedYamlError, compose_yaml, tidied


def source_text(data: bytes) -> str:
    return tidied(decode(data))


def compose(text: str) -> list[yaml.Node]:
    try:
        return compose_yaml(text)
    except MalformedYamlError as error:
        cause = error.__cause__
        if not isinstance(cause, yaml.MarkedYAMLError) or cause.problem_mark is None:
            raise
        line = cause.problem_mark.line + 1
        if re.match(r" *\t", "".join(text.split("\n", line)[line - 1 : line])):
            raise malformed(line, "it is indented with a tab, so use spaces as on the other lines") from error
        # An unclosed quote or bracket is noticed only further down.
        start = cause.context_mark.line + 1 if cause.context_mark else line
        within = f" in what starts at line {start}" if start != line else ""
        fix = "check the indentation, and put quotes around text that has signs in it"
        raise malformed(line, f"{cause.problem}{within}; {fix}") from error
