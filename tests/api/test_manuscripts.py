"""Small manuscripts as authors write them. A true formula is never refuted, and its false twin is."""

import json
import re
from pathlib import Path

import pytest

import finetti

EXAMPLE = Path(__file__).parents[2] / "examples" / "manuscript.tex"
ALWAYS = "% finetti: always x > 0; y > 0; theta > 0; n in Naturals\n"
HOLDS, REFUTED, UNDECIDED, SKIPPED = "holds", "refuted", "undecided", "skipped"


def outcome(link):
    return HOLDS if link.verdict in ("proved", "verified") else str(link.verdict)


@pytest.fixture
def check(tmp_path):
    def checked(text, name="paper.tex", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return finetti.check_manuscript(tmp_path / name, **{"jobs": 1, "digits": 20, **options})

    return checked


def places(found):
    return [(link.id, link.line, outcome(link)) for link in found.links]


def test_the_example_has_one_slip():
    found = finetti.check_manuscript(EXAMPLE, jobs=2)
    assert places(found) == [
        ("eq:binomial", 11, HOLDS),
        ("eq:tables.1", 17, HOLDS),
        ("eq:tables.2", 18, HOLDS),
        ("21", 21, SKIPPED),
        ("eq:backwards", 23, HOLDS),
        ("eq:moment", 27, REFUTED),
        ("eq:growth", 31, SKIPPED),
    ]
    assert str(found) == str(finetti.check_manuscript(EXAMPLE, jobs=1))


LAYOUTS = {
    "equations in one align": (
        r"""\begin{align}
(x+1)^2 &= x^2 + 2x + 1, \label{one} \\
(x-1)^2 &= x^2 - 2x - 1, \\
x(x+1) &= x^2 + x.
\end{align}""",
        [("one", 3, HOLDS), ("4", 4, REFUTED), ("5", 5, HOLDS)],
    ),
    "rows without commas": (
        r"""\begin{align*}
(x+1)^2 &= x^2 + 2x + 1 \\
-(x-1)^2 &= 2x - x^2 - 1
\end{align*}""",
        [("3", 3, HOLDS), ("4", 4, HOLDS)],
    ),
    "columns": (
        r"""\begin{align}
(x+1)^2 &= x^2 + 2x + 1 & (y+1)^2 &= y^2 + 2y + 2 \label{pair}
\end{align}""",
        [("pair.1", 3, HOLDS), ("pair.2", 3, REFUTED)],
    ),
    "remarks": (
        r"""\begin{align}
\Gamma(x+2) &= (x+1)\Gamma(x+1) && \text{by the recursion} \label{first} \\
 &= (x+1)x\Gamma(x+1) && \text{(by \eqref{first})} \label{second}
\end{align}""",
        [("first", 3, HOLDS), ("second", 4, REFUTED)],
    ),
    "a named theorem": (
        r"""\begin{align}
\sum_{j=0}^n \binom{n}{j} x^j &= (1+x)^{n+1} && \text{(binomial theorem)}
\end{align}""",
        [("2", 2, REFUTED)],
    ),
    "eqnarray": (
        r"""\begin{eqnarray}
(x+y)^2 & = & x^2 + 2xy \nonumber \\
 & & {} + y^2 \nonumber \\
 & = & x(x+2y) + y \label{e}
\end{eqnarray}""",
        [("e.1", 3, HOLDS), ("e.2", 5, REFUTED)],
    ),
    "multline": (
        r"""\begin{multline}\label{m}
(x+y)^3 = x^3 + 3x^2y \\
- 2 + 3xy^2 + \\
+ y^3 + 2
\end{multline}""",
        [("m", 2, HOLDS)],
    ),
    "multline with a minus first": (
        r"\begin{multline} (x-1)^2 = x^2 + 1 \\ -2x = (1-x)^2 \end{multline}",
        [("2.1", 2, HOLDS), ("2.2", 2, HOLDS)],
    ),
    "an array": (
        "\\[ \\begin{array}{rcl} (x+1)^2 &=& x^2 + 2x + 1 \\\\\n &=& x^2 + 2x. \\end{array} \\]",
        [("2.1", 2, HOLDS), ("2.2", 3, REFUTED)],
    ),
    "two inequalities": (
        r"\[ x^2 \ge x, \quad x \ge 1, \qquad x^2 \le x, \quad x \le 2 \]",
        [("2.1", 2, HOLDS), ("2.2", 2, REFUTED)],
    ),
    "split": (
        r"""\begin{equation}
\begin{split}
(x+y)^2 &= (x+y) \\
 &\quad \times (x+y) \\
 &\ge 4xy
\end{split}\label{s}
\end{equation}""",
        [("s.1", 4, HOLDS), ("s.2", 6, HOLDS)],
    ),
    "equations under one number": (
        r"""\begin{equation}\label{both}
\begin{aligned}
(x+1)^2 &= x^2 + 2x + 1, \\
(x-1)^2 &= x^2 - 2x + 1.
\end{aligned}
\end{equation}""",
        [("both.1", 4, HOLDS), ("both.2", 5, HOLDS)],
    ),
    "gather": (
        r"""\begin{gather}
\Gamma(n+1) = n! \\
\Gamma(n+2) = n! \label{g}
\end{gather}""",
        [("3", 3, HOLDS), ("g", 4, REFUTED)],
    ),
    "an unlabelled chain": (
        "\\[\n (x+1)^2 = (x+1)(x+1)\n = x^2 + 2x + 1 \\]",
        [("2.1", 3, HOLDS), ("2.2", 4, HOLDS)],
    ),
    "a condition for each row": (
        r"""\begin{align}
|x-1| &= x-1, && x \ge 1, \\
|x-1| &= 1-x, && x < 1, \\
|x-2| &= x-2, && x > 1.
\end{align}""",
        [("3", 3, HOLDS), ("4", 4, HOLDS), ("5", 5, REFUTED)],
    ),
    "a member that is not read": (
        r"\[ \sum_{j=0}^n \binom{n}{j} = \#\{A \subseteq [n]\} = 2^{n-1} \]",
        [("2.1", 2, SKIPPED), ("2.2", 2, REFUTED)],
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_ids_and_lines(name, check):
    text, expected = LAYOUTS[name]
    assert places(check(ALWAYS + text)) == expected


# The verdict on the last link. In <right|wrong>, the second choice must be refuted.
TWINS = [
    r"\[ \Delta f(t) := 2t + 1 \] \[ \sum_{j=0}^{n-1} \Delta f(j) = n^<2|3> \]",
    r"\[ \frac{1}{n+x} + O(1/n^3) = \frac{<1|2>}{n} + o(1/n) \]",
    r"\[ \forall x \ge <1|0>, \quad x^2 \ge x \]",
    r"As $x \to <\infty|0>$, \[ \sqrt{x^2+x} = O(x) \]",
    r"\[ \sum_{j\ge0} x^j = \frac{1}{1-x}, \quad 0 < x < <1|2> \]",
    r"\[ |x-2| = 2-x \qquad (x \le <2|3>) \]",
    r"\[ n^2 \ge 3n \quad \text{for all } n \ge <3|2> \]",
    r"\[ n^2 \ge 3n \quad \text{for $n = <3|2>, \dots, 9$.} \]",
    r"\[ n^2 \ge 3n, \quad \forall n \ge <3|2> \]",
    r"\[ x^2 - q = <x^2 + x - 1|x^2 - x - 1>, \quad \text{where } q = 1 - x \]",
    r"\[ |x-1| = \begin{cases} x-1 & \text{if } x > <1|2>, \\ 1-x & \text{otherwise}. \end{cases} \]",
    r"\[ f(t) := \begin{cases} t, & t \le 1 \\ 1, & t > 1 \end{cases} \] \[ f(x) + f(x+1) \le <2|3/2> + 0x \]",
    r"\[ a_0 := 1, \quad a_n := 2^n, \quad n \ge 1 \] \[ \sum_{j=0}^n a_j = 2^{n+1} - <1|2> \]",
    r"Put $g(t) := t^2$. Then \[ g(x+1) - g(x) = 2x + <1|2> \]",
    r"\[ f(t) := t \] and now \[ f(t) := t^2 \] \[ f(2x) = <4|2> f(x) \]",
    r"\[ L := \log x \] \[ \int_1^y L \, dx = y \log y - y + <1|2> \]",
    "% finetti: let p_k := 1/k\n" + r"\[ \prod_{j=2}^{n} (1 - p_j) = \frac{<1|2>}{n} \]",
    "% finetti: given -1 < theta < 0\n" + r"\[ |\theta| + \theta^2 = \theta^2 <-|+> \theta \]",
    "% finetti: given x < 1\n" + r"\[ x^<2|{1/2}> \le x \]",
    "% finetti: given x < y\n" + r"\[ x^2 <\le|\ge> y^2 \]",
    r"\[ 1 - e^{-2} = 0.86<4665|4685>\ldots \]",
    r"\[ \pi^2/6 = 1.6<45|55> \]",
    r"\[ \sin^2 x + \cos^2 x = <1|2> \]",
    r"\[ \log(1+x) = x - \frac{x^2}{<2|3>} + O(x^3), \quad x \to 0 \]",
    r"\[ \frac{n}{n+1} = 1 - \frac{1}{n} + \frac{<1|2>}{n^2} + \dots \]",
    r"\[ e^x = 1 + x + \frac{x^2}{<2|3>} + \cdots \]",
    r"\[ \frac{2n+1}{n+x} \to <2|1>, \quad n \to \infty \]",
    r"\[ \frac{|t|}{t} \to <1|-1> \quad \text{as } t \downarrow 0 \]",
    r"\[ \lim_{x \to 0} \frac{|x|}{x} = <1|-1> \]",
]


def twin(text, wrong):
    return re.sub(r"<([^<>| ][^<>|]*)\|([^<>|]+)>", lambda choice: choice[1 + wrong], text)


@pytest.mark.parametrize("text", TWINS)
def test_a_formula_holds_and_its_twin_is_refuted(text, check):
    assert [outcome(check(ALWAYS + twin(text, wrong)).links[-1]) for wrong in (False, True)] == [HOLDS, REFUTED]


NO_ALARMS = [
    (r"\[ |a + \alpha| + |\alpha| = a + 2\alpha, \quad a > -\alpha \]", HOLDS, ""),
    (r"For large $n$, \[ 2^n \ge n^3. \]", UNDECIDED, "'large'"),
    (r"\[ 2^n \ge n^3 \] for all sufficiently large $n$.", UNDECIDED, "'sufficiently'"),
    (r"\[ \sum_{j \ge 1} x^j = x/(1-x) \] whenever the series converges.", UNDECIDED, "'converges'"),
    (r"\begin{align} 2x &= x + x, \\ \intertext{and for $x > 1$,} |x-1| &= x-1 \end{align}", UNDECIDED, "x > 1"),
    (r"\[ \frac{\partial}{\partial \theta} (n \log\theta - \theta x) = 0 \]", UNDECIDED, "equation to solve"),
    (r"\[ \sum_{j=0}^{n-1} \frac{\theta}{\theta+j} = 5 \]", UNDECIDED, "equation to solve"),
    (r"\[ n = n + 1 \]", UNDECIDED, "equation to solve"),
    (r"\[ \sqrt{x^2+x} = O(x) \]", UNDECIDED, "limit is guessed"),
    (r"\[ e^{i\theta} = \cos\theta + i\sin\theta \]", SKIPPED, "imaginary"),
    (r"The estimate solves \[ \theta^2 = \theta + 1. \]", UNDECIDED, "equation to solve"),
    ("Let $x$ be the root of\n\\begin{equation}\n e^{-x} = x^2 \\end{equation}", UNDECIDED, "equation to solve"),
    (r"Assume that \[ \sum_{j=1}^n x^j \le n. \]", UNDECIDED, "a condition"),
    (r"\[ x e^x = 1 \]", UNDECIDED, "equation to solve"),
    (r"\[ x = 1 - e^{-2x} \]", UNDECIDED, "equation to solve"),
    (r"\[ \psi(\theta + n) - \psi(\theta) = y/\theta \]", UNDECIDED, "equation to solve"),
    (r"\[ x + y = 1 \]", SKIPPED, "condition"),
    (r"\[ xy < 1 \]", UNDECIDED, "a condition"),
    (r"\[ \theta = x + y \]", SKIPPED, "defines theta"),
    (r"\[ \log(n + x) \le C n, \quad C > 0 \]", SKIPPED, "constant C"),
    (r"\[ \log(n + 1) \ge c \log n, \quad c > 0 \]", UNDECIDED, "some constant"),
    (r"\[ \frac{x}{3} = 0.333 x \]", UNDECIDED, "rounded"),
    (r"\[ 10! = 3.6 \times 10^6 \]", UNDECIDED, "rounded"),
    (r"\[ (1 + 1/100)^{100} \approx 2.718 \]", UNDECIDED, "approximation"),
    (r"\[ (-1)^n + n = n + 1, \quad n \text{ even} \]", UNDECIDED, "even"),
    (r"\[ (-1)^n + n = n + 1 \quad (\text{even } n) \]", UNDECIDED, "even"),
    (r"For $n \ge 3$ we have \[ n^2 \ge 3n. \]", UNDECIDED, "holds with n >= 3"),
    (r"For $\theta = 1$ this is \[ (\theta)_n = n! \]", UNDECIDED, "holds with theta = 1"),
    (r"\[ n \ge 3, \qquad n(n-1) = n^2 - n + |n-3| - (n-3) \]", UNDECIDED, "holds with n >= 3"),
    (r"\[ \theta = x + y \] \[ x/\theta + y/\theta = 1 \]", UNDECIDED, "holds with theta = x + y"),
    (r"\[ p^2 + 2pq + q^2 = 1, \] where $q = 1 - p$.", HOLDS, "with q = 1 - p"),
    (r"\[ f(t) := t \] Now take $f(t) = t^2$. \[ f(2x) = 4 f(x) \]", UNDECIDED, "another meaning"),
    (r"\[ f(t) = t^2 \] \[ f(2x) = 4 f(x) \]", HOLDS, "line 2 to define f"),
    (r"\[ f(t) = t^2 \] \[ f(t) = t^3 \]", UNDECIDED, "finetti: let f(t) := t^2"),
    (r"\[ f(t) = t^2 \] \[ f(t) = a t^3 \]", SKIPPED, "defines f"),
    (r"\[ a_0 := 1, \quad a_n := n a_{n-1} \] \[ a_n = n! \]", SKIPPED, "itself"),
    (r"\[ h(x + y) = h(x) h(y) \]", SKIPPED, "function h"),
    (r"\[ \frac{n+1}{n} \to 1 \]", HOLDS, "n tends to oo"),
    (r"\[ n^2 + n \sim n \]", UNDECIDED, "limit is guessed"),
    (r"\[ X \sim N(0, n) \]", SKIPPED, "law"),
    (r"\[ 2 = 1 + \frac12 + \frac14 + \dots \]", SKIPPED, "dots"),
    (r"\[ (1+x)^y = 1 + yx + \dots \]", HOLDS, ""),
    ("% finetti: skip\n" + r"\[ x + 1 = x \]", SKIPPED, "comment"),
    ("% finetti: skip\n" + r"\[ f(t) := t^2 \] \[ f(2x) = 4 f(x) \]", HOLDS, ""),
]


@pytest.mark.parametrize(("text", "expected", "reason"), NO_ALARMS)
def test_what_may_be_right_is_not_refuted(text, expected, reason, check):
    link = check(ALWAYS + text).links[-1]
    assert outcome(link) == expected, link
    assert reason in link.reason, link


def test_a_conclusion_after_an_assumption_is_a_claim(check):
    found = check(ALWAYS + r"Suppose that $x$ is real. Assuming little, we have \[ (x+1)^2 = x^2 + 1. \]")
    assert places(found) == [("2", 2, REFUTED)]


@pytest.mark.parametrize(("name", "display"), [("paper.tex", r"\[ %s \]"), ("paper.md", "$$%s$$")])
def test_the_suggested_comment_settles_a_failure_on_a_guess(name, display, check):
    slip = display % r"\sum_{j=0}^{n} \alpha^j = \frac{1 - \alpha^n}{1 - \alpha}"
    (link,) = check(slip, name).links
    assert link.verdict == "undecided" and link.result.counterexample
    assert places(check(f"{link.reason.rpartition('settles it: ')[2]}\n{slip}", name)) == [("2", 2, REFUTED)]


def test_markdown_with_prices_and_code(check):
    text = "<!-- finetti: always x > 0 -->\nFor $5 we get\n$$\n(x+1)^2 = x^2 + 1\n$$ {#eq-a}\n\n```\n$$ x =\n```\n"
    found = check(text + "For $x > 1$:\n$$|x-1| = x-1$$\n", "paper.md")
    assert places(found) == [("eq-a", 3, REFUTED), ("11", 11, UNDECIDED)]


def test_given_is_for_one_display_and_always_adds_up(check):
    text = "% finetti: always x > 0\n% finetti: given x > 1\n\\[ x^2 > x \\]\n\\[ x^2 > x \\]\n"
    found = check(text + "% finetti: always x > 2\n\\[ x^2 > 2x \\]")
    assert places(found) == [("3", 3, HOLDS), ("4", 4, REFUTED), ("6", 6, HOLDS)]


def test_an_input_file_keeps_its_own_lines(check, tmp_path):
    (tmp_path / "part.tex").write_text("The root of\n\\[ \\sq{x} = x + 1 \\]\nAlso\n\\[ \\sq{2x} = 2x^2 \\]")
    found = check(ALWAYS + "\\newcommand{\\sq}[1]{(#1)^2}\n\\input{part}\n\\[ \\sq{x} = x^2 \\]")
    assert [(Path(link.file).name, link.line, outcome(link)) for link in found.links] == [
        ("part.tex", 2, UNDECIDED),
        ("part.tex", 4, REFUTED),
        ("paper.tex", 4, HOLDS),
    ]
    assert [link.id for link in found.links] == ["part.tex:2", "part.tex:4", "4"]


# Formulas of Camerlenghi and Favaro (2021), Dolera and Favaro (2021), Gnedin and Derbazi (2022) and Zabell (2022).
PUBLISHED = [
    (
        ["given 0 < sigma < 1; c > 0; n in Naturals"],
        r"\frac{\Gamma(1+c)}{\Gamma(1-\sigma)\Gamma(c+\sigma)} \int_0^1 s^{-\sigma} (1-s)^{n+c+\sigma<-1|+0>} ds"
        r"= \frac{(c + \sigma)_n}{(c + 1)_n}",
    ),
    (
        ["given 0 < alpha < 1; i in Naturals; n in Naturals"],
        r"\frac{(-i\alpha)_{(n)}}{(-\alpha)_{(n)}} = <-|+>\frac{\Gamma(n-i\alpha)}{\Gamma(n-\alpha)}"
        r"\frac{\sin i\pi\alpha}{\pi} \Gamma(i\alpha+1) \Gamma(-\alpha)",
    ),
    (
        [r"let P_k(x) := k^{-1} F(k,k;k+1;x)", r"let L := -\log(1-x)", "given 0 < x < 1"],
        r"P_2(x) = \frac{<1|2>(x - L + xL)}{(1 - x)x^2}",
    ),
    (
        ["let b := N - a", "given a > 0"],
        r"\frac{a+1}{N+2} = \frac{a}{N} + \frac{b-a}{N^2} - \frac{2(b-a)}{<1|2>N^3} + \dots",
    ),
]


@pytest.mark.parametrize(("comments", "formula"), PUBLISHED)
def test_a_published_formula_fails_as_transcribed_and_holds_when_mended(comments, formula, check):
    text = "".join(f"<!-- finetti: {comment} -->\n" for comment in comments) + f"$${formula}$$"
    verdicts = [outcome(check(twin(text, wrong), "paper.md", timeout=8).links[0]) for wrong in (False, True)]
    assert verdicts == [HOLDS, REFUTED]


def test_json_and_report(run, tmp_path, typeset):
    done = run("check", EXAMPLE, "--json", "--report", "report.tex")
    results = {each["id"]: each for each in json.loads(done.stdout)["results"]}
    assert done.returncode == 1
    assert (results["eq:moment"]["verdict"], results["eq:moment"]["line"]) == ("refuted", 27)
    assert results["eq:moment"]["counterexample"]["point"].keys() == {"n", "sigma"}
    assert (results["eq:growth"]["verdict"], results["eq:growth"]["claim"]) == ("skipped", None)
    report = typeset(tmp_path / "report.tex")
    assert "1 refuted" in report and "eq:growth" in report


@pytest.mark.parametrize(
    ("text", "status", "printed"),
    [
        (r"\[ 2x = x + x \] \[ P(A) = 1 \]", 0, "paper.tex:1: 1.1: proved"),
        (r"\[ 3x = x + x \]", 3, "% finetti: given 0 < x < 1"),
        ("% finetti: gvien x > 0", 2, "paper.tex:1: a finetti comment says"),
    ],
)
def test_exit_status(text, status, printed, run, tmp_path):
    (tmp_path / "paper.tex").write_text(text)
    done = run("check", "paper.tex")
    assert (done.returncode, printed in done.stdout + done.stderr) == (status, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n\\[ x = " + "(" * 500 + "x" + ")" * 500 + " \\]", r"paper.tex:2: .*nested more than"),
        ("\n\\[ " + "\\frac{1}{" * 500 + "x" + "}" * 500 + " = x \\]", r"paper.tex:2: .*nested"),
        ("\\def\\loop{1 + \\loop}\n\\[ x = \\loop \\]", r"paper.tex:2: .*loop"),
        ("\n\\input{absent}", r"paper.tex:2: .*absent"),
        ("\n% finetti: given x >", r"paper.tex:2: "),
        ("\n% finetti: let x > 1", r"paper.tex:2: let takes a definition"),
    ],
    ids=["brackets", "fractions", "macro", "input", "given", "let"],
)
def test_bad_input_names_its_line(text, message, check):
    with pytest.raises(finetti.BadInput, match=message):
        check(text)


def test_stirling_numbers_are_a_guess_until_a_comment_confirms_them(tmp_path):
    true, slip = (rf"\[ \sum_{{k=0}}^n S(n, k) x^{{\underline{{k}}}} = x^{{{power}}} \]" for power in ("n", "n+1"))
    lines = ["% finetti: always n in Naturals; x > 0", true, slip, "% finetti: notation stirling2=S(#1, #2)", slip]
    (tmp_path / "a.tex").write_text("\n\n".join(lines))
    verdicts = [link.verdict for link in finetti.check_manuscript(tmp_path / "a.tex").links]
    assert verdicts == ["proved", "undecided", "refuted"]


def test_and_parts_two_conditions(tmp_path):
    (tmp_path / "a.tex").write_text(r"\[ |a| + |b - 1| = a + 1 - b, \quad 0 < a \text{ and } b < 1 \]")
    (link,) = finetti.check_manuscript(tmp_path / "a.tex").links
    assert [*map(str, link.result.claim.domain.facts())] == ["0 < a", "b < 1"]
