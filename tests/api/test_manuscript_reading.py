import random
from pathlib import Path

import pytest

from finetti.reading.manuscripts import passages
from finetti.reading.tex_files import MAX_BYTES
from finetti.symbolic.errors import BadInput
from finetti.symbolic.manuscript.passages import Directive, Display, Row


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def read(text, name="p.tex"):
    return passages(write(name, text))


def codes(text, name="p.tex"):
    """Rows are joined by |."""
    found = [passage for passage in read(text, name) if isinstance(passage, Display)]
    assert not any(display.trouble for display in found)
    return ["|".join(" ".join(row.code.split()) for row in display.rows) for display in found]


@pytest.mark.parametrize("name", ["p.tex", "p.md"])
@pytest.mark.parametrize("star", ["", "*"])
@pytest.mark.parametrize(
    "opening",
    [
        *["equation}", "align}", "alignat}{2}", "flalign}", "gather}", "multline}", "eqnarray}", "displaymath}"],
        *["IEEEeqnarray}[c]{rCl}", "dmath}[compact]"],
    ],
)
def test_environments(opening, star, name):
    opening = opening.replace("}", star + "}", 1)
    text = f"\\begin{{proof}}\n\\begin{{{opening}\na &= b \\\\\n&= c\n\\end{{{opening.split('}')[0]}}}\n\\end{{proof}}"
    assert read(text, name) == [Display(name, 2, (Row("a &= b", 3), Row("&= c", 4)))]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"a \\[2pt] b \\* c \\*[-.5\baselineskip] d \\", "a|b|c|d"),
        (r"a \\ [x]_n \\[2]_n", "a|[x]_n|[2]_n"),
        (r"A = \begin{aligned}[t] &b \\ &+ c \end{aligned}.", "A = &b|&+ c ."),
        (r"\begin{aligned} [x]_n &= b \end{aligned}", "[x]_n &= b"),
        (r"\begin{alignedat}{2} a \\ \begin{split} b \\ c \end{split} \end{alignedat}", "a|b|c"),
        (r"a = \begin{cases} 1 \\ 2 \end{cases} \\ \sum_{\substack{i \\ j}}", None),
        (r"2 \left( \begin{aligned} a \\ + b \end{aligned} \right)", None),
        (r"f = \left\{ \begin{aligned} a \\ b \end{aligned} \right.", None),
        (r"\left\{ \begin{aligned} a=1 \\ b=2 \end{aligned} \right.", "a=1|b=2"),
        (
            r"\left. \begin{aligned} a&=1 \\ &=2 \\ b&=3 \end{aligned} \right\} \quad x>0",
            r"a&=1|&=2 \quad x>0|b&=3 \quad x>0",
        ),
        (r"a \nonumber \\ \intertext{so $b$} c \notag\allowbreak \displaybreak[3] \\ d \qedhere", "a|c|d"),
        (r"\lefteqn{a+b} \\ = c", "a+b|= c"),
        (r"a \text{ if $b$}", None),
        ("\\alpha% remark\nx \\% y", r"\alpha x \% y"),
    ],
)
def test_rows(body, expected):
    assert codes(f"\\[ {body} \\]") == [expected or body.replace(r"} \\ \sum", r"}|\sum")]


def test_labels_and_tags_stay_on_their_rows():
    first, second, third = read(
        r"""\begin{align}\label{a_1} a \\ b \tag*{B} \\ c \label{c} \end{align}
        \[ \begin{aligned} a \\ b \\ \end{aligned} \tag{4} \] $$ a \eqno(3) $$"""
    )
    assert [(row.label, row.tag) for row in first.rows] == [("a_1", ""), ("", "B"), ("c", "")]
    assert [row.tag for row in second.rows] == ["", "4"]
    assert third.rows == (Row("a", 2, tag="3"),)


@pytest.mark.parametrize("name", ["p.tex", "p.md"])
def test_only_inline_definitions_are_passed_on(name):
    text = "\\newcommand{\\df}{\\coloneqq}\n$a=b$$c:=d$, \\(e \\df f\\), $g =: h$ and $i \\triangleq j$"
    assert codes(text, name) == ["c:=d", r"e \coloneqq f", "g =: h", r"i \triangleq j"]
    assert all(display.inline for display in read(text, name))


@pytest.mark.parametrize(
    "hidden",
    [
        r"% \[ x \]",
        "\\begin{verbatim}\\[ x { % finetti: skip\n\\end{verbatim}",
        r"\begin{lstlisting}[language=TeX] $$ % \end{lstlisting}",
        r"\begin{minted}{tex} \[ x \] \end{minted}",
        r"\begin{comment} \input{gone} \[ x \] \end{comment}",
        r"\verb|\[ x { %| \verb*+$$+ \lstinline{$$} \url{a%20b}",
        r"\iffalse \[ x \iff y \] \ifx\a\b \else \fi \[ x \] \fi",
        r"\iffalse \ifanonymous \fi \ifthenelse{a}{b}{c} \[ x \] \fi",
        r"\iftrue \else \[ x \] \fi",
        r"\newif\iflong \iflong \[ x \] \fi \longtrue \iflong \else \[ x \] \fi",
        r"\newcommand{\hide}[1]{} \hide{\[ x \]}",
        r"\newcommand{\unused}{\[ x \]}",
        r"\newenvironment{code}{\begin{verbatim}}{\end{verbatim}} \begin{code} $$ \end{code}",
        r"costs \$5, a line\\[2pt] \begin{tabular}{>{$}c<{$}} \end{tabular}",
        r"\def\again{a\again\again} \again $\again$",
        r"\def\grow#1{\grow{#1#1}} \grow x",
        r"\input glyphtounicode \input{epsf} \IfFileExists{gone}{\input{gone}}{}",
    ],
)
def test_what_tex_does_not_typeset_gives_nothing(hidden):
    *before, last = read(f"\\begin{{document}}{hidden}\n\\[ y \\]\\end{{document}} \\[ z")
    assert (before, last.rows[0].code) == ([], "y")


@pytest.mark.parametrize(
    "hidden",
    [
        "```python\n$$ x $$\n```",
        "````\n```\n$$ x\n```\n````",
        "- item\n\n  ~~~{r}\n  $$\n  ~~~",
        "`$$ x $$` and ``a ` $$``",
        "<!-- $$ x $$\n\n$$ -->",
        "<pre>$$</pre>",
        r"\$\$ and $5 := or $6",
        r"\[1\] Pitman, and \[ x \] in a line",
    ],
)
def test_what_markdown_does_not_typeset_gives_nothing(hidden):
    assert codes(f"{hidden}\n\n$$ y $$", "p.md") == ["y"]


@pytest.mark.parametrize("name", ["p.md", "p.markdown", "p.qmd", "p.Rmd"])
def test_markdown_displays(name):
    text = "```math\na\n```\n\\[\nb\n\\]\n> $$\n> c\n> > d\n> $$\n\n$$\\begin{align}e\\\\f\\end{align}$$ {#eq-f}"
    assert read(text, name) == [
        Display(name, 1, (Row("a", 2),)),
        Display(name, 4, (Row("b", 5),)),
        Display(name, 7, (Row("c\n> d", 8),)),
        Display(name, 12, (Row("e", 12), Row("f", 12, "eq-f"))),
    ]


def test_definitions_last_in_markdown():
    assert codes("$$\\def\\a{1}$$ $\\newcommand{\\b}{2}$\n\\def\\c{3}\n\n$$\\a+\\b+\\c$$", "p.md") == ["1+2+3"]


def test_directives():
    found = read("\\def\\a{\\alpha}%finetti: always \\a > 0\n\\[ x %% finetti: skip\n\\] % not finetti: this")
    assert found[:2] == [Directive("p.tex", 1, r"always \alpha > 0"), Directive("p.tex", 2, "skip")]
    assert found[2:] == [Display("p.tex", 2, (Row("x", 2),))]
    found = read("<!-- finetti: given a > 0;\n b > 0 -->\n% finetti: skip\n$$x <!-- finetti: skip -->$$", "p.md")
    assert found[:3] == [Directive("p.md", *at) for at in [(1, "given a > 0; b > 0"), (3, "skip"), (4, "skip")]]
    assert found[3].rows == (Row("x", 4),)


@pytest.mark.parametrize(
    ("definitions", "use", "expected"),
    [
        (r"\newcommand\s{a+b}", r"2\s^2", "2a+b^2"),
        (r"\newcommand\s{a+b}", r"\frac\s\s\s", r"\frac{a+b}{a+b}a+b"),
        (r"\newcommand*{\r}[2][n]{(#2)_{#1}}", r"\r x \r[{k]}]{y}", "(x)_{n} (y)_{k]}"),
        (r"\newcommand\a{1}\renewcommand\a{2}\providecommand\a{3}", r"\a", "2"),
        (r"\DeclareRobustCommand{\t}[1]{\theta#1}", r"\t x", r"\theta x"),
        (r"\def\f#1#2{#2#1}\def\g{\f a}", r"\g b", "ba"),
        (r"\def\a{1}\let\b=\a\edef\c{\a}\def\a{2}", r"\a\b\c", "211"),
        (r"\let\t\phi\let\phi\varphi\let\varphi\t", r"\phi\varphi", r"\varphi\phi"),
        (r"\def\make#1{\def#1##1{##1!}}\make\f", r"\f n", "n!"),
        (r"\DeclareMathOperator*{\Li}{Li}", r"\Li_2", r"\operatorname{Li}_2"),
        (r"\DeclarePairedDelimiter\abs||", r"\abs*{x}\abs[\big]{y}", r"\left|x\right|\left|y\right|"),
        (r"\newcommand\R{\ensuremath{x+y}\xspace}", r"\R", "x+y"),
        (r"\def\a{\ifmmode x\else $x$\fi}", r"\a", "x"),
        (r"\makeatletter\def\a@b{1}\def\a{\a@b}\makeatother", r"\a", "1"),
        (r"\def\a{1}{\def\a{2}\gdef\b{3}}\begin{proof}\def\a{4}\end{proof}", r"\a\b", "13"),
        (r"\documentclass{x}\AtBeginDocument{\def\a{1}}\begin{document}", r"\a", "1"),
        (r"\def\a{1}{\global\expandafter\relax\global\let\b\a}", r"\b", "1"),
        (r"\def\a{1}\expandafter\def\csname a\endcsname{2}", r"\a", "2"),
        (r"\NewDocumentCommand\f{m m}{#2#1}", r"\f ab", "ba"),
    ],
)
def test_macros(definitions, use, expected):
    assert codes(f"{definitions} \\[{use}\\]") == [expected]


def test_a_macro_holds_from_where_it_is_defined():
    assert codes(r"\[\a\] \def\a{1} \[\a\] \def\a{2} \[\a\]") == [r"\a", "1", "2"]


@pytest.mark.parametrize(
    "text",
    [
        r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be x \ee",
        r"\def\be{$$}\let\ee\be \be x \ee",
        r"\newcommand\eq[1]{\begin{align}#1\end{align}} \eq{x}",
        r"\newenvironment{eq}[1]{\begin{equation}\label{#1}}{\end{equation}} \begin{eq}{a} x \end{eq}",
        r"\newenvironment{eq}{\align}{\endalign} \begin{eq} x \end{eq}",
        r"\def\beq#1\eeq{\begin{equation}#1\end{equation}} \beq x \eeq",
    ],
)
def test_macros_that_open_a_display(text):
    assert codes(text) == ["x"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"\def\f(#1){#1} \[ \f(x) \]", "delimited"),
        (r"\def\f#1{#1} \[ {\f} \]", "lacks an argument"),
        (r"\ifx\b\c \def\a{1} \else \def\a{2} \fi \[ \a \]", "only TeX"),
        (r"\documentclass{x}\ifthenelse{\b}{\def\a{1}}{\def\a{2}} \[ \a \]", "only TeX"),
        (r"\newif\ifa \ifx\b\c \atrue \fi \ifa \def\x{1} \else \def\x{2} \fi \[ \x \]", "only TeX"),
        (r"\[ \ifnum1>2 a \else b \fi \]", "only TeX"),
        (b"\\[ 2\xb2 \\]", "UTF-8"),
        (b"\\def\\a{\xb5} \\[ \\a \\]", "UTF-8"),
    ],
)
def test_trouble_stays_with_one_display(text, cause):
    troubled, sound = read(text + (rb" \[ y \]" if isinstance(text, bytes) else r" \[ y \]"))
    assert cause in troubled.trouble
    assert not sound.trouble


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_lines(end):
    text = b"\xef\xbb\xbf\\def\\f#1#2{#1\n+\n#2}\nCaf\xe9\n\\[ \\f{a}\n{b} % c\n= d \\\\\n\ne \\]".replace(b"\n", end)
    (display,) = read(text)
    assert display.line == 5
    assert [(row.code.replace(" ", ""), row.line) for row in display.rows] == [("a+\nb\n=d", 5), ("e", 9)]


def test_files_are_followed():
    write("paper/mine.sty", "\\RequirePackage{mine}\\def\\a{\\a@b}\\def\\a@b{1}\\endinput\\def\\a{2}")
    write("paper/amsmath.sty", "\\def\\a{0}")
    write("paper/parts/one.tex", "\n\\[\\a\\]\\input parts/two")
    write("paper/parts/two.tex", "\\[2\\]")
    write("paper/sub.tex", "\\documentclass[p]{subfiles}\\begin{document}\\[3\\]\\end{document}\\[0\\]")
    text = r"\usepackage[x]{url, mine, amsmath}\def\d{parts}\begin{document}\include{\d/one}\subfile{sub.tex}\[4\]"
    assert [(Path(d.file).as_posix(), d.line, d.rows[0].code) for d in read(text, "paper/p.tex")] == [
        ("paper/parts/one.tex", 2, "1"),
        ("paper/parts/two.tex", 1, "2"),
        ("paper/sub.tex", 1, "3"),
        ("paper/p.tex", 1, "4"),
    ]


def test_no_file_outside_the_folder_is_read():
    outside = Path(write("outside.tex", r"\[x\]")).resolve()
    Path("paper").mkdir()
    Path("paper/link.tex").symlink_to(outside)
    for name in ("../outside", outside, "link"):
        with pytest.raises(BadInput, match=r"p\.tex:1: .* leaves the manuscript's folder"):
            read(f"\\input{{{name}}}", "paper/p.tex")


DOUBLING = "".join(
    f"\\def\\{a}{{\\{b}\\{b}}}" for a, b in zip("ABCDEFGHIJKLMNOPQRST", "BCDEFGHIJKLMNOPQRSTU", strict=True)
)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("p.tex", r"\input{gone}", "names no file"),
        ("p.tex", r"\input p", "circular"),
        ("p.tex", r"\def\a{\b}\def\b{x\a} \[\a\]", "recursive"),
        ("p.tex", r"\def\a#1{\a{#1#1}} \[\a x\]", "expands to over"),
        ("p.tex", DOUBLING + r"\[\A\]", "expands to over"),
        ("p.tex", "\\begin{equation} x\n\\begin{equation} y \\end{equation}", r"missing \\end\{equation\}"),
        ("p.tex", "$$ x\n\nThen $$ y $$", r"missing \$\$"),
        ("p.tex", "\\[ \\frac{a}{b\n\\]", "missing }"),
        ("p.tex", "\\[ a} \\]", "closes nothing"),
        ("p.tex", "\\def\\a{x\n\\[ y \\]", "missing }"),
        ("p.tex", "\\section{One\n\\[ y \\]", "missing }"),
        ("p.tex", "\\def\\a" + "{" * 300 + "}" * 300, "nested over 200"),
        ("p.tex", "\\iffalse\n", r"missing \\fi"),
        ("p.tex", "\\begin{verbatim}\n", "never closed"),
        ("p.md", "$$ x\n\nThen\n\n$$ y $$", r"missing \$\$"),
        ("p.md", "$$ {x $$", "missing }"),
        ("p.md", "\\begin{align}\nx", "never closed"),
        ("p.md", "\\[\nx", "never closed"),
        ("p.md", "<!-- x\n$$ y $$", "never closed"),
    ],
)
def test_bad_input_names_its_line(name, text, cause):
    with pytest.raises(BadInput, match=f"^{name}:2: .*{cause}"):
        read("\n" + text, name)


def test_files_that_are_no_manuscript():
    for name, cause in [
        (write("big.tex", " " * (MAX_BYTES + 1)), "5 MB"),
        (write("wide.tex", r"\[x\]".encode("utf-16")), "UTF-8"),
        (write("p.pdf", ""), "LaTeX or Markdown"),
        ("gone.tex", "cannot be read"),
    ]:
        with pytest.raises(BadInput, match=f"^{name}:1: .*{cause}"):
            passages(name)


PIECES = r"""$ $$ \[ \] \( \) { } { } [ ] \\ \ % # #1 x := \a \b \def \let \newcommand \newenvironment \begin \end \fi
\begin{align} \end{align} \begin{aligned} \end{aligned} \left \right . \{ \label \tag \eqno \iffalse \ifx \else \verb
\frac \global \edef \input \ensuremath \begin{verbatim} ` ``` <!-- --> %finetti: \quad \DeclarePairedDelimiter"""


@pytest.mark.parametrize("name", ["p.tex", "p.md"])
def test_any_text_is_split_or_refused_with_its_place(name):
    generator = random.Random(1)
    for _ in range(1000):
        text = "".join(generator.choices([*PIECES.split(), " ", "\n", "\n\n"], k=generator.randint(1, 12)))
        text = generator.choice(["{}", "$${}$$", "\\def\\a{}"]).replace("{}", text)
        try:
            places = [f"{passage.file}:{passage.line}" for passage in read(text, name)]
        except BadInput as error:
            places = [str(error).split(": ")[0]]
        assert set(places) <= {f"{name}:{line + 1}" for line in range(text.count("\n") + 1)}, text
