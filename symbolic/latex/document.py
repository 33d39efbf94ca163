"""Reports as whole LaTeX documents. They need only packages that every TeX installation has."""

from collections.abc import Sequence

from finetti.symbolic.claims.result import CheckedDerivation
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.latex.display import Row, Typesetter
from finetti.symbolic.latex.escape import tex_text
from finetti.symbolic.latex.layout import Run, flat, lines, width
from finetti.symbolic.latex.outline import Drawn, Outline
from finetti.symbolic.proof.account import Proof

WIDTH = 36  # ems left for a formula inside an indented finding
_ROWS_PER_BLOCK = 16
_LONG_CELL = 60
_ROWS_KEPT_TOGETHER = 6  # a longer display may break across pages

_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[a4paper, textwidth=16cm, textheight=24cm]{geometry}
\usepackage{amsmath, amssymb, graphicx, booktabs, array}
\allowdisplaybreaks
\raggedbottom
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.7ex plus 0.3ex}
% What cannot be broken is shrunk, but only if it is too wide.
\newsavebox{\fitbox}
\newcommand{\fit}[2]{\sbox{\fitbox}{#2}%
  \ifdim\wd\fitbox>#1\resizebox{#1}{!}{\usebox{\fitbox}}\else\usebox{\fitbox}\fi}
\newenvironment{finding}{\leftskip=1.5em \small}{\par\medskip}
\postdisplaypenalty=10000
\widowpenalty=10000
\displaywidowpenalty=10000
\begin{document}
\raggedright
"""


class Document(Outline):
    def text(self, text: str) -> str:
        return tex_text(text)

    def bold(self, markup: str) -> str:
        return rf"\textbf{{{markup}}}"

    def math(self, run: Run) -> str:
        if width(run) <= 1500:
            return f"${flat(run)}$"
        parts = ((f"${flat(line)}$", width(line)) for line in lines(run, 1500, 1500))
        return r"\allowbreak{}".join(
            code if size < 3000 else rf"\fit{{0.9\linewidth}}{{{code}}}" for code, size in parts
        )

    def heading(self, markup: str) -> str:
        return rf"\section*{{\raggedright {markup}}}"

    def display(self, formula: Formula, number: int | None) -> str:
        rows = self.typesetter.rows(formula)
        star = "*" * (number is None)
        if len(rows) == 1:
            return f"\\begin{{equation{star}}}\n{rows[0].left}{_fitted(rows[0])}\n\\end{{equation{star}}}"
        body = (" \\notag \\\\" + "*" * (len(rows) <= _ROWS_KEPT_TOGETHER) + "\n").join(
            f"{row.left} &{_fitted(row)}".strip() for row in rows
        )
        return f"\\begin{{align{star}}}\n{body}\n\\end{{align{star}}}"

    def finding(self, paragraphs: Sequence[str]) -> str:
        return "\\begin{finding}%\n" + "\n\n\\nopagebreak\n".join(paragraphs) + "\n\\end{finding}"

    def picture(self, file: str) -> str:
        image = rf"\includegraphics[width=\linewidth, height=0.42\textheight, keepaspectratio]{{{file}}}"
        return f"\\nopagebreak\\medskip\n\\centerline{{{image}}}\\medskip"

    def grid(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
        long = [
            any(len(cell) > _LONG_CELL and "$" not in cell for cell in column)
            for column in zip(header, *rows, strict=True)
        ]
        columns = "".join(r">{\raggedright\arraybackslash}p{20em}" if wraps else "l" for wraps in long)
        blocks = []
        tall = any(long) or any("$" in cell for row in rows for cell in row)
        size = _ROWS_PER_BLOCK if tall else 2 * _ROWS_PER_BLOCK
        for start in range(0, max(len(rows), 1), size):  # a box cannot break across pages
            head, *body = (
                " & ".join(row) + r" \\" + r" \addlinespace" * any(r"\frac" in cell for cell in row)
                for row in (header, *rows[start : start + size])
            )
            table = "\n".join(
                (rf"\begin{{tabular}}{{{columns}}}", r"\toprule", head, r"\midrule", *body, r"\bottomrule")
            )
            blocks.append(f"\\centerline{{\\fit{{\\linewidth}}{{{table}\n\\end{{tabular}}}}}}\\medskip")
        return "\\nopagebreak\\medskip\n" + "\n".join(blocks)


class Fragment(Document):
    def math(self, run: Run) -> str:
        return f"${flat(run)}$"

    def display(self, formula: Formula, number: int | None) -> str:
        return f"\\[\n{self.typesetter.formula(formula)}\n\\]"


def _fitted(row: Row) -> str:
    return rf"\fit{{0.62\linewidth}}{{$\displaystyle {row.right}$}}" if row.too_wide else row.right


def proof_text(proof: Proof, typesetter: Typesetter) -> str:
    """For a document of the user's own, which needs only amsmath and amssymb."""
    return "\n\n".join(Fragment(typesetter).proof(proof))


def tex_document(
    derivations: Sequence[CheckedDerivation], typesetter: Typesetter, drawn: Drawn | None, proofs: bool
) -> str:
    outline = Document(typesetter, drawn, proofs)
    blocks = [block.strip() for derivation in derivations for block in outline.derivation(derivation) if block]
    return (
        _PREAMBLE
        + "\n"
        + "\n\n".join(blocks).replace("\n\n\\begin{finding}", "\n\\begin{finding}")
        + "\n\n\\end{document}\n"
    )
