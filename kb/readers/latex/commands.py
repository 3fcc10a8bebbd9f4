"""The commands that take arguments, and the tree that pylatexenc parses with them."""

from typing import Any

from pylatexenc import latexwalker, macrospec

Node = Any

SECTIONS = ("part", "chapter", "section", "subsection", "subsubsection")
STRUCK = ("sout", "st", "xout", "cancel", "bcancel", "xcancel", "deleted")
INCLUDING = ("input", "include", "subfile", "includepdf", "lstinputlisting", "verbatiminput", "bibliography")
CITING = ("cite", "citep", "citet", "parencite", "textcite", "autocite")
REFERRING = ("ref", "eqref", "autoref", "cref", "Cref")
FRACTIONS = ("frac", "dfrac", "tfrac", "cfrac", "nicefrac", "sfrac")
# What stands in the place of code and addresses, whose characters mean nothing to TeX.
CODE_BLOCK, CODE, ADDRESS = "verbatimblock", "verbatimwords", "verbatimaddress"


def _by_name(signatures: dict[str, str]) -> dict[str, str]:
    return {name: signature for signature, names in signatures.items() for name in names.split()}


# A character for each argument: * a star, [ an option, - one that is not shown as it is, + one that is.
MACROS = _by_name(
    {
        "+": "text textrm textsf texttt textit textsl textsc textup textnormal emph underline uline hl "
        "mbox fbox mathrm mathbf mathit mathsf mathtt mathcal mathscr mathfrak boldsymbol bm "
        "ensuremath num alert only uncover visible onslide centerline enquote textbf textsuperscript "
        "textsubscript mathbb overline pmod",
        "*+": "operatorname",
        "*[": "\\ tabularnewline",
        "[": "item question toprule midrule bottomrule linebreak pagebreak addlinespace footnotemark",
        "-": "label pagestyle thispagestyle pagenumbering bibliographystyle hypersetup geometry lstset "
        "tikzset graphicspath usetikzlibrary cline hhline nocite index pageref phantom hphantom "
        "vphantom linespread noalign setstretch urlstyle thanks framesubtitle tag invisible "
        "selectlanguage addbibresource "
        f"{CODE_BLOCK} {CODE} {ADDRESS} {' '.join(REFERRING)}",
        "*-": "vspace hspace enlargethispage",
        "[-": "bibitem documentclass usepackage usetheme usecolortheme color rowcolor cellcolor cmidrule "
        "setlist captionsetup title subtitle author institute date frametitle footnote footnotetext "
        "note todo sqrt "
        f"lhead chead rhead lfoot cfoot rfoot fancyhead fancyfoot {' '.join(INCLUDING + STRUCK)}",
        "*[-": f"includegraphics caption paragraph subparagraph {' '.join(SECTIONS)}",
        "*[[-": " ".join(CITING),
        "--": "setlength addtolength setcounter addtocounter fontsize numberwithin setbeamercolor href binom "
        f"setbeamerfont setbeamertemplate markboth import subimport {' '.join(FRACTIONS)}",
        "[--": "rule replaced inputminted SI qty",
        "---": "addcontentsline definecolor",
        "*-[-[": "newtheorem",
        "-[-": "newcolumntype",
        "+-": "texorpdfstring alt",
        "-+": "scalebox raisebox foreignlanguage hyperlink hypertarget",
        "[+": "hyperref added shortstack makecell thead marginpar si unit",
        "[-+": "textcolor colorbox parbox rotatebox",
        "[[+": "makebox framebox",
        "--+": "multicolumn resizebox fcolorbox",
        "[-[-[+": "multirow",
    }
)
TABLES = _by_name(
    {"[-": "tabular longtable supertabular tabu tblr", "-[-": "tabular* tabularx tabulary xltabular"}
)
ENVIRONMENTS = TABLES | _by_name(
    {
        "[[[-": "minipage",
        "[-": "array column subfigure subtable",
        "-": "multicols multicols* spacing thebibliography alignat alignat* otherlanguage adjustbox",
        "[-[-": "wrapfigure wraptable",
        "[+": "block alertblock exampleblock",
        "": "document center equation equation* align align* gather gather* cases matrix pmatrix bmatrix "
        "split",
    }
)
ACCENTS = {
    **dict(zip("'`\"^~=.", "\u0301\u0300\u0308\u0302\u0303\u0304\u0307", strict=True)),
    **dict(zip("cHkruvd", "\u0327\u030b\u0328\u030a\u0306\u030c\u0323", strict=True)),
    "hat": "\u0302",
    "tilde": "\u0303",
    "bar": "\u0304",
    "dot": "\u0307",
    "ddot": "\u0308",
    "vec": "\u20d7",
    "widehat": "\u0302",
    "widetilde": "\u0303",
    "not": "\u0338",
    "overline": "\u0305",
}


def parse(source: str) -> list[Node]:
    def parser(signature: str, name: str = "") -> Any:
        arguments = signature.replace("-", "{").replace("+", "{")
        return macrospec.MacroStandardArgsParser(arguments, optional_arg_no_space=name == "\\")

    macros = dict.fromkeys(ACCENTS, "+") | MACROS
    context = macrospec.LatexContextDb()
    context.add_context_category(
        "known",
        macros=[macrospec.MacroSpec(name, parser(signature, name)) for name, signature in macros.items()],
        environments=[macrospec.EnvironmentSpec(name, parser(each)) for name, each in ENVIRONMENTS.items()],
        specials=[macrospec.SpecialsSpec("&")],
    )
    context.set_unknown_macro_spec(macrospec.MacroSpec(""))
    context.set_unknown_environment_spec(macrospec.EnvironmentSpec("", parser("[")))
    # The parser fails on a command that is the very last thing in a file.
    return list(latexwalker.LatexWalker(f"{source}\n{{}}", context).get_latex_nodes()[0])


def name_of(node: Node) -> str:
    """Of a command or of the & between cells. Empty for anything else."""
    return str(getattr(node, "macroname", None) or getattr(node, "specials_chars", ""))


def arguments(node: Node) -> list[Node]:
    """One for each character of its signature; None for one that is missing."""
    is_macro = isinstance(node, latexwalker.LatexMacroNode)
    signature = MACROS.get(node.macroname, "+") if is_macro else ENVIRONMENTS.get(node.environmentname, "[")
    given = list(node.nodeargd.argnlist) if node.nodeargd else []
    return given + [None] * (len(signature) - len(given))


def shown_arguments(node: Node) -> list[Node]:
    signature = MACROS.get(node.macroname, "")
    return [argument for kind, argument in zip(signature, arguments(node), strict=False) if kind == "+"]


def source_of(argument: Node) -> str:
    """As it is written, without its brackets."""
    if argument is None:
        return ""
    written = str(argument.latex_verbatim())
    return (written[1:-1] if isinstance(argument, latexwalker.LatexGroupNode) else written).strip()


def split(nodes: list[Node], *separators: str) -> list[list[Node]]:
    parts: list[list[Node]] = [[]]
    for node in nodes:
        if name_of(node) in separators:
            parts.append([])
        else:
            parts[-1].append(node)
    return parts
