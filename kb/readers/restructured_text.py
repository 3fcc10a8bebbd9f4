"""reStructuredText, Sphinx's additions included. Nothing that a document names is ever opened."""

import re
from textwrap import dedent

from docutils import nodes
from docutils.core import publish_doctree, publish_from_doctree
from docutils.parsers.rst import Directive, directives
from docutils.statemachine import StringList
from docutils.transforms.misc import ClassAttribute
from selectolax.lexbor import LexborHTMLParser

from kb.readers.blocks import Reading
from kb.readers.html.blocks import node_blocks
from kb.readers.limits import MAX_TEXT_CHARS
from kb.readers.omissions import Omissions, is_remark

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
    *("important", "list-table", "note", "rubric", "sectnum", "sidebar", "table", "tip", "topic", "warning"),
}
_CODE = {"code", "code-block", "sourcecode", "doctest", "testcode", "ipython", "math", "parsed-literal"}
_UNSEEN = {"contents", "currentmodule", "default-role", "highlight", "index", "meta", "role", "toctree"}
_INCLUDING = {"include", "literalinclude"}
# Projects define roles and classes of their own for these, and their names say what they do.
_STRUCK = re.compile(r"s|del(?:eted)?|strik.*|struck.*|line-?through")
_HIDDEN = re.compile(r"hidden|hide|invisible")
_DEFINED_ROLE = re.compile(r"^ *\.\. +role:: +([\w-]+).*\n +:class: +([\w-]+)", re.MULTILINE)
_LABELS = {"seealso": "See also", "versionadded": "Added in", "versionchanged": "Changed in"}
_DIRECTIVE = re.compile(r"^( *\.\. +)([\w:-]+)::(?= |$)", re.MULTILINE)
_ROLE = re.compile(r":(?:[a-z]+:)?([a-z][\w-]*):`([^`]+)`")
_ROLE_MARKS = re.compile(r"^[~!]|\s<[^<>]+>$")
_OPTION = re.compile(r":(?!param|type|return|rtype|raise)[\w-]+:(?: |$)")
# Marks a renamed directive in the source, so that the mark can be taken out of code samples again.
_STAND_IN = "any-directive"
_OWN_ROLES = ".. role:: struck\n.. role:: hidden\n\n..\n\n"
_STYLE = "<style>.struck {text-decoration: line-through} .hidden {display: none}</style>"


class _AnyDirective(Directive):
    """docutils drops a directive that it does not know, along with all the text inside it."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        name, _, argument = self.content[0].partition(" ")
        body = self.content[1:]
        while body and _OPTION.match(body[0]):
            body = body[1:]
        omissions: Omissions = self.state.document.settings.omissions
        if name in _INCLUDING or (name == "raw" and not "".join(body).strip()):
            omissions.add("included file")
        elif name == "comment":
            omissions.add("comment", is_remark(" ".join([argument, *body])))
        elif name == "raw" and argument == "html":
            return [nodes.raw("", "\n".join(body), format="html")]
        if name in (*_UNSEEN, *_INCLUDING, "comment", "raw"):
            return []
        if name in ("class", "rst-class", "container"):
            return self._with_class(argument, body)
        if name in _CODE:
            code = dedent("\n".join(body)).strip("\n") or argument
            return [nodes.literal_block(code, code)]
        container = nodes.container()
        label = _LABELS.get(name, "Deprecated in" if name == "deprecated" else "")
        if title := f"{label} {argument}".strip():
            container += nodes.paragraph(title, title)
        self.state.nested_parse(body, self.content_offset, container)
        return [container]

    def _with_class(self, classes: str, body: StringList) -> list[nodes.Node]:
        looks = [look for name in classes.split() if (look := _look(name))]
        container = nodes.container(classes=looks)
        self.state.nested_parse(body, self.content_offset, container)
        if container.children:
            return [container]
        # With nothing inside, it is for the element that follows.
        pending = nodes.pending(ClassAttribute, {"class": looks, "directive": "class"})
        self.state.document.note_pending(pending)
        return [pending]


def _look(name: str) -> str | None:
    return "struck" if _STRUCK.fullmatch(name) else "hidden" if _HIDDEN.fullmatch(name) else None


def _known_role(role: re.Match[str], classes: dict[str, str]) -> str:
    """docutils drops a role that it does not know, so most become their bare text."""
    name, text = role.groups()
    if look := _look(classes.get(name, name)) or _look(name):
        return f":{look}:`{text}`"
    if name in ("sup", "superscript", "sub", "subscript"):
        return role[0]
    if name == "math":
        return "$" + re.sub(r"[\\*|_]", r"\\\g<0>", text.strip()) + "$"
    return _ROLE_MARKS.sub("", text)


directives.register_directive(_STAND_IN, _AnyDirective)


def read_rst(text: str) -> Reading:
    omissions, classes = Omissions(), dict(_DEFINED_ROLE.findall(text))
    text = _ROLE.sub(lambda role: _known_role(role, classes), text)
    text = _DIRECTIVE.sub(lambda m: m[0] if m[2] in _BUILT_IN else f"{m[1]}{_STAND_IN}:: {m[2]}", text)
    document = publish_doctree(
        _OWN_ROLES + text, settings_overrides={**_SETTINGS, "report_level": 2, "omissions": omissions}
    )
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
    body = LexborHTMLParser(re.sub(rf"{_STAND_IN}:: ([\w:-]+)", r"\1::", html) + _STYLE).body
    return Reading(node_blocks(body, omissions) if body else [], warnings=omissions.warnings())
