"""reStructuredText, Sphinx's additions included. Nothing that a document names is ever opened."""

import re
from textwrap import dedent

from docutils import nodes
from docutils.core import publish_doctree, publish_from_doctree
from docutils.parsers.rst import Directive, directives
from selectolax.lexbor import LexborHTMLParser

from kb.readers.blocks import Reading
from kb.readers.html_blocks import node_blocks
from kb.readers.limits import MAX_TEXT_CHARS

_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "embed_stylesheet": False,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "initial_header_level": 1,
    "syntax_highlight": "none",
    "math_output": "latex",
    "line_length_limit": MAX_TEXT_CHARS,
    "report_level": 5,
    "halt_level": 5,
    "warning_stream": False,
    "traceback": True,
    "output_encoding": "unicode",
}
_BUILT_IN = {
    *("admonition", "attention", "caution", "csv-table", "danger", "error", "figure", "hint", "image"),
    *("important", "list-table", "note", "rubric", "sidebar", "table", "tip", "topic", "warning"),
}
_CODE = {"code", "code-block", "sourcecode", "doctest", "testcode", "ipython", "math", "parsed-literal"}
_UNSEEN = {
    *("class", "contents", "currentmodule", "default-role", "highlight", "include", "index"),
    *("literalinclude", "meta", "raw", "role", "sectnum", "toctree"),
}
_LABELS = {"seealso": "See also", "versionadded": "Added in", "versionchanged": "Changed in"}
_DIRECTIVE = re.compile(r"^( *\.\. +)([\w:-]+)::(?= |$)", re.MULTILINE)
_ROLE = re.compile(r":(?:[a-z]+:){1,2}`[~!]?([^`<]+?)(?:\s<[^`<>]+>)?`")
_OPTION = re.compile(r":(?!param|type|return|rtype|raise)[\w-]+:(?: |$)")
# Marks a renamed directive in the source, so that the mark can be taken out of code samples again.
_STAND_IN = "any-directive"


class _AnyDirective(Directive):
    """docutils drops a directive that it does not know, along with all the text inside it."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        name, _, argument = self.content[0].partition(" ")
        body = self.content[1:]
        while body and _OPTION.match(body[0]):
            body = body[1:]
        if name in _UNSEEN:
            return []
        if name in _CODE:
            code = dedent("\n".join(body)).strip("\n") or argument
            return [nodes.literal_block(code, code)]
        container = nodes.container()
        label = _LABELS.get(name, "Deprecated in" if name == "deprecated" else "")
        if title := f"{label} {argument}".strip():
            container += nodes.paragraph(title, title)
        self.state.nested_parse(body, self.content_offset, container)
        return [container]


directives.register_directive(_STAND_IN, _AnyDirective)


def read_rst(text: str) -> Reading:
    text = _DIRECTIVE.sub(lambda m: m[0] if m[2] in _BUILT_IN else f"{m[1]}{_STAND_IN}:: {m[2]}", text)
    document = publish_doctree(_ROLE.sub(r"\1", text), settings_overrides={**_SETTINGS, "report_level": 2})
    # Markup that docutils can't parse is dropped, but for a copy inside its complaint.
    for complaint in list(document.findall(nodes.system_message)):
        sources = [copy.astext() for copy in complaint.findall(nodes.literal_block)]
        complaint.parent.replace(complaint, [nodes.literal_block(source, source) for source in sources])
    # The writer would open an image to embed or measure it.
    for image in list(document.findall(nodes.image)):
        image.parent.replace(image, nodes.Text(image.get("alt", "")))
    # A reference that leads nowhere, such as a substitution that Sphinx defines, still reads as a word.
    for problem in list(document.findall(nodes.problematic)):
        problem.parent.replace(problem, nodes.Text(problem.astext().strip("|`_")))
    html = publish_from_doctree(document, writer="html5", settings_overrides=_SETTINGS)
    body = LexborHTMLParser(re.sub(rf"{_STAND_IN}:: ([\w:-]+)", r"\1::", html)).body
    return Reading(node_blocks(body) if body else [])
