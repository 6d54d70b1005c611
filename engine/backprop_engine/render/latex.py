"""A document as LaTeX that compiles as it is, with pdflatex, xelatex or lualatex."""

import unicodedata
from collections.abc import Iterable

from backprop_engine.network.quantity import Quantity
from backprop_engine.render.blocks import Block, Cell, Heading, Paragraph, Table
from backprop_engine.render.mathematics import aligned_rows, inline
from backprop_engine.text import printable

_GREEK = dict(
    zip(
        "αβδεηθλμσ",
        ["alpha", "beta", "delta", "epsilon", "eta", "theta", "lambda", "mu", "sigma"],
        strict=True,
    )
)
_SIGNS = {"−": "-", "×": r"\times", "→": r"\to", "←": r"\gets", "≤": r"\le", "≥": r"\ge"}
_SIGNS |= {"Σ": r"\Sigma", "∂": r"\partial", "∞": r"\infty", "ŷ": r"\hat{y}", "′": "'"}
_SIGNS |= {"<": "<", ">": ">", "|": "|", **{sign: f"\\{name}" for sign, name in _GREEK.items()}}
_ESCAPES = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "#$%&_{}"},
        **{sign: f"\\ensuremath{{{latex}}}" for sign, latex in _SIGNS.items()},
        **{sign: f"{{{sign}}}" for sign in "[]*-`"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        '"': "''",
        "…": r"\dots{}",
    }
)
_PREAMBLE = r"""\documentclass[fleqn]{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,iftex,longtable}
\allowdisplaybreaks
\setlength{\parindent}{0pt}
\setlength{\mathindent}{0.5em}
\setlength{\parskip}{0.6em}
\renewcommand{\arraystretch}{1.6}
"""
_MOST_ROWS_UNBROKEN = 16
_SECTIONS = {1: "section", 2: "subsection", 3: "subsubsection"}
# Latin letters that pdflatex's default fonts lack.
_MISSING_LATIN = "«»ÐðÞþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ"


def escape(text: str) -> str:
    return unicodedata.normalize("NFC", printable(text)).translate(_ESCAPES)


def to_latex(blocks: Iterable[Block]) -> str:
    body = "\n\n".join(map(_block, blocks)).replace(
        "\n\\end{align*}\n\n\\begin{align*}\n", "\\\\[1ex]\n"
    )
    unknown = sorted({sign for sign in body if sign > "\u017f" or sign in _MISSING_LATIN})
    stand_ins = "".join(
        f"\\DeclareUnicodeCharacter{{{ord(s):04X}}}{{{_stand_in(s)}}}\n" for s in unknown
    )
    fallback = f"\\ifPDFTeX\n{stand_ins}\\fi\n" if unknown else ""
    return f"{_PREAMBLE}{fallback}\\begin{{document}}\n\n{body}\n\n\\end{{document}}\n"


def _stand_in(sign: str) -> str:
    """pdflatex stops at a character that it has no font for, unless it is told what to print."""
    known = {"–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''"}
    base = unicodedata.normalize("NFD", sign)[0]
    return known.get(sign) or (base if base.isascii() else f"[U+{ord(sign):04X}]")


def _block(block: Block) -> str:
    match block:
        case Heading(level, text):
            return f"\\{_SECTIONS[level]}*{{{escape(text)}}}"
        case Paragraph(text):
            return escape(text)
        case Table(header, rows):
            first, *others = (" & ".join(map(_cell, row)) + r" \\" for row in (header, *rows))
            columns = "l" * len(header)
            if len(rows) <= _MOST_ROWS_UNBROKEN:
                start, end = f"\\begin{{tabular}}{{{columns}}}", r"\end{tabular}"
                return "\n".join([start, first, r"\hline", *others, end])
            start = f"\\begin{{longtable}}[l]{{{columns}}}"
            return "\n".join([start, first, r"\hline\endhead", *others, r"\end{longtable}"])
        case _:
            return "\\begin{align*}\n" + " \\\\\n".join(aligned_rows(block)) + "\n\\end{align*}"


def _cell(cell: Cell) -> str:
    if isinstance(cell, Quantity):
        return f"\\texttt{{\\detokenize{{{cell}}}}}"
    return escape(cell) if isinstance(cell, str) else inline(cell)
