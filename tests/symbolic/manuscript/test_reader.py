import random
import re
from contextlib import suppress

import pytest

import finetti
from finetti.symbolic.formula.parse import parse_conditions, parse_statement
from finetti.symbolic.manuscript.definitions import defined
from finetti.symbolic.manuscript.grammar import parsed
from finetti.symbolic.manuscript.reader import Reader
from finetti.symbolic.manuscript.tokens import tokens

# What an author types, and what it means.
READ = r"""
(x)_n (x)_{(k)} [x]_{m+1}                               ::  rf(x, n)*rf(x, k)*rf(x, m + 1)
(x)_{n\uparrow} + (x)_{n-1\downarrow}                   ::  rf(x, n) + ff(x, n - 1)
(\theta+\alpha)_{k-1\uparrow\alpha}                     ::  Product((theta + alpha) + i*alpha, (i, 0, (k - 1) - 1))
x^{\overline{n}} x^{\underline{k}}                      ::  rf(x, n)*ff(x, k)
[x]_n^2                                                 ::  rf(x, n)**2
\alpha(1-\alpha)                                        ::  alpha*(1 - alpha)
\Gamma(a)\Gamma(a,x)\gamma(a,x)                         ::  gamma(a)*uppergamma(a, x)*lowergamma(a, x)
\Gamma^2(x) + \Gamma\left(z\right)^{-1}                 ::  gamma(x)**2 + gamma(z)**(-1)
B(a,b) + \mathrm{B}\left(a,b\right)                     ::  beta(a, b) + beta(a, b)
\psi(x) - \psi'(x) + \psi^{(2)}(x)                      ::  digamma(x) - trigamma(x) + polygamma(2, x)
\zeta'(s)                                               ::  Derivative(zeta(s), s)
\Gamma''(1)                                             ::  Subs(Derivative(gamma(t), (t, 2)), t, 1)
\ln\Gamma(x) + H_n^{(2)}                                ::  loggamma(x) + harmonic(n, 2)
F\left(a,b;c;x\right)                                   ::  hyper([a, b], [c], x)
{}_3F_2(a,b,c;u,v;1)                                    ::  hyper([a, b, c], [u, v], 1)
{{}_{2}F_{1}}\left({a,b\atop c};z\right)                ::  hyper([a, b], [c], z)
F\left({a,b\atop c};z\right)                            ::  hyper([a, b], [c], z)
\,_2F_1\left(\begin{matrix}a,b\\c\end{matrix};z\right)  ::  hyper([a, b], [c], z)
{}_2F_1\left[\begin{array}{cc}a&b\\c\end{array}\middle|z\right]  ::  hyper([a, b], [c], z)
{}_1F_1\Big(\genfrac{}{}{0pt}{}{a}{b}\Big| -z\Big)      ::  hyper([a], [b], -z)
\prescript{}{1}{F}_1(a;b;z)                             ::  hyper([a], [b], z)
{_2}F_1(a,b;c;z) + {}_0F_1(;c;z)                        ::  hyper([a, b], [c], z) + hyper([], [c], z)
\binom nk + {n \choose k} + \tbinom{n}{2}               ::  binomial(n, k) + binomial(n, k) + binomial(n, 2)
{n \brack k} {n \brace k}                               ::  stirling1(n, k)*stirling2(n, k)
\frac{n!}{k!\,(n-k)!}                                   ::  factorial(n)/(factorial(k)*factorial(n - k))
{a+b \over 2}                                           ::  (a + b)/2
||x|-1| + \left|y\right|                                ::  Abs(Abs(x) - 1) + Abs(y)
\lfloor n/2 \rfloor + \lceil x \rceil                   ::  floor(n/2) + ceiling(x)
e^x + \mathrm{e}^{-x} + {\rm e}^2                       ::  exp(x) + exp(-x) + exp(2)
\exp\left\{-\frac{x^2}{2}\right\}                       ::  exp(-(x**2/2))
{\rm erf}(x+1)                                          ::  erf(x + 1)
\sqrt[3]{x} \sqrt2                                      ::  x**(1/3)*sqrt(2)
\frac12 x^23                                            ::  (1/2)*x**2*3
2\cdot -x                                               ::  2*(-x)
a + -b                                                  ::  a - b
1\,000\,000 x.                                          ::  1000000*x
\sin\pi x \cos n\theta                                  ::  sin(pi*x)*cos(n*theta)
\log 2\pi + \log\log n + \log n!                        ::  log(2*pi) + log(log(n)) + log(factorial(n))
\sin^2 x + \tan^{-1} x + \log_2 n                       ::  sin(x)**2 + atan(x) + log(n, 2)
\log|x|^2                                               ::  log(Abs(x)**2)
(-1)^{(n-1)} x^{(1-\alpha)}                             ::  (-1)**(n - 1)*x**(1 - alpha)
(x-a)_+ + x^+                                           ::  Max(x - a, 0) + Max(x, 0)
(s \wedge t) - (a \vee b \vee 1)                        ::  Min(s, t) - Max(a, b, 1)
\sum_{j=0}^{n\wedge m} j                                ::  Sum(j, (j, 0, Min(n, m)))
\min\{a, b\} \max(a, 1)                                 ::  Min(a, b)*Max(a, 1)
\theta_1 x_{\max} x_{\rm min} \theta_{\text{true}} \bar x  ::  theta1*x_max*x_min*theta_true*xbar
\rho \varrho                                            ::  rho*varrho
n_1 + \sum_{i=2}^k n_i                                  ::  n[1] + Sum(n[i], (i, 2, k))
\sum_{j \ge 0} x^j                                      ::  Sum(x**j, (j, 0, oo))
\sum\limits_{1 \le j < n} j                             ::  Sum(j, (j, 1, n - 1))
\sum_{j=1,\dots,n} j                                    ::  Sum(j, (j, 1, n))
\sum_{1\le i<j\le n} ij                                 ::  Sum(i*j, (i, 1, j - 1), (j, 1, n))
\sum_{1\le i,j\le n} ij                                 ::  Sum(i*j, (j, 1, n), (i, 1, n))
\sum_{\substack{0\le i\le n\\ 0\le j\le i}} ij          ::  Sum(i*j, (j, 0, i), (i, 0, n))
\sum_{j=1}^n j \sum_{j=1}^m j^2                         ::  Sum(j, (j, 1, n))*Sum(j**2, (j, 1, m))
\sum_{j=1}^n j / \sum_{k=1}^m k                         ::  Sum(j, (j, 1, n))/Sum(k, (k, 1, m))
\prod_{j=1}^{n} \sin j\pi x                             ::  Product(sin(j*pi*x), (j, 1, n))
\prod_{j=1}^{k-1}(\theta+j\alpha)                       ::  Product(theta + j*alpha, (j, 1, k - 1))
\int_0^1 x\,\mathrm{d}x + \int_0^1 y \dd y              ::  Integral(x, (x, 0, 1)) + Integral(y, (y, 0, 1))
\int_0^\infty dt\, e^{-t}                               ::  Integral(exp(-t), (t, 0, oo))
\int_0^1 \frac{x\,dx}{1+x}                              ::  Integral(x/(1 + x), (x, 0, 1))
\int_0^1 x + 1 \, dx                                    ::  Integral(x + 1, (x, 0, 1))
\int_{\mathbb{R}} e^{-x^2} \mathrm{dx}                  ::  Integral(exp(-x**2), (x, -oo, oo))
\int_0^1 \int_0^x y \, dy\, dx                          ::  Integral(y, (y, 0, x), (x, 0, 1))
\int_0^1 x\,dx \int_0^2 x\,dx                           ::  Integral(x, (x, 0, 1))*Integral(x, (x, 0, 2))
\iint_{[0,1]^2} xy\,dx\,dy                              ::  Integral(x*y, (x, 0, 1), (y, 0, 1))
\iint_{[0,1]\times[0,2]} xy\,dx\,dy                     ::  Integral(x*y, (x, 0, 1), (y, 0, 2))
\frac{d}{dx} x^n                                        ::  Derivative(x**n, x)
\frac{{\mathrm{d}}^{n}}{{\mathrm{d}z}^{n}}\left(z^a\right)  ::  Derivative(z**a, (z, n))
\left.\frac{\partial}{\partial t} t^a\right|_{t=1}      ::  Subs(Derivative(t**a, t), t, 1)
\left. x + x^2 \right|_{x=a}                            ::  a + a**2
\Big[x^2\Big]_a^b                                       ::  b**2 - a**2
\left[ x^a \right]_{x=0}^1                              ::  1**a - 0**a
\left[-e^{-x}\right]_0^\infty                           ::  Limit(-exp(-x), x, oo) - (-exp(-0))
\lim_{n \to +\infty} 1/n                                ::  Limit(1/n, n, oo)
\lim_{x\to 0+} x + \lim_{y\uparrow 1} y                 ::  Limit(x, x, 0) + Limit(y, y, 1, '-')
\begin{cases} 1, & x > 0, \\ 0 & \text{otherwise.} \end{cases}  ::  Piecewise((1, x > 0), (0, True))
\mathbb{1}_{(0,1]}(x)                                   ::  Piecewise((1, 0 < x <= 1), (0, True))
\mathbf{1}_{\{0 < a \text{ and } b < 1\}}               ::  Piecewise((1, And(0 < a, b < 1)), (0, True))
1\{x>0\} + 1_{\{x>1\}}  ::  Piecewise((1, x > 0), (0, True)) + Piecewise((1, x > 1), (0, True))
\sum_{n/3 \le k < n/2} k                                ::  Sum(k, (k, ceiling(n/3), ceiling(n/2) - 1))
\sum_{k>n/2}^n k                                        ::  Sum(k, (k, floor(n/2) + 1, n))
1 + O(1/n)                                              ::  1 + O(1/n)
x(x+1)\cdots(x+n-1)                                     ::  Product(x + j - 1, (j, 1, n))
n(n-1)\cdots(n-k+1)                                     ::  Product(n - j + 1, (j, 1, k))
(\theta+1)\cdots(\theta+n-1)                            ::  Product(theta + j - 1, (j, 2, n))
1\cdot3\cdot\ldots\cdot(2n-1)                           ::  Product(2*j - 1, (j, 1, n))
(n+1)(n+2)\cdots(2n)                                    ::  Product(n + 1 + j, (j, 0, 2*n - (n + 1)))
1+\frac12+\dots+\frac1n                                 ::  Sum(1/j, (j, 1, n))
1+2+\dots+(n-1)+n                                       ::  Sum(j - 1, (j, 2, n + 1))
1+2+4+\dots+2^n                                         ::  Sum(2**j, (j, 0, n))
1+x+\cdots+x^n+\cdots                                   ::  Sum(x**j, (j, 0, oo))
1-\frac12+\dots+\frac{(-1)^{n-1}}{n}                    ::  Sum((-1)**(j - 1)/j, (j, 1, n))
\binom n0+\binom n1+\dots+\binom nn                     ::  Sum(binomial(n, j), (j, 0, n))
x_1+\dots+x_n                                           ::  Sum(x[j], (j, 1, n))
"""

REFUSED = r"""
\Pr(X > 1                       ::  probability notation
\mathbb{P}(X \in \cdot \mid Y)  ::  probability notation
f(x) + \mathbb{E}[X]            ::  probability notation
\mu(\,\cdot\,)                  ::  probability notation
p(x \mid \theta)                ::  conditional law
\Phi(x)                         ::  function Phi is not defined
F^{-1}(1-u)                     ::  function F is not defined
\Gamma^{-1}(x+1)                ::  function Gamma is not defined
f^{2}(x)                        ::  function f is not defined
f'(x+1) + \pi                   ::  is not defined
p_{n}(x)                        ::  function p is not defined
a_{ij}                          ::  array a
x_{max}                         ::  without a backslash
\frac{sin(x+1)}{2}              ::  without a backslash
X_{(1)}                         ::  order statistic
x^{(n-1)}                       ::  superscript in brackets
\frac{n!!}{2}                   ::  double factorial
2\frac12                        ::  mixed number
1/2\pi                          ::  may mean
\log(x)^2                       ::  may mean
\sin\pi(x+1)                    ::  may mean
\sin\theta/2                    ::  may mean
\cos x\,e^x                     ::  may mean
\log t\, t^a                    ::  may mean
s \wedge t - st                 ::  may mean
2a \wedge b                     ::  add brackets
\prod_{j=1}^n j x               ::  may mean
\frac{d}{dx}(1-x)x^2            ::  may mean
\int_0^1 x\,dx \int_0^x y\,dy   ::  may mean
\sum_{j=1}^n a + j              ::  later term
x + x^2\big|_{x=1}              ::  earlier terms
\Big[x^a\Big]_0^1               ::  which variable
\sum_j j                        ::  not written out
\sum_{i+j=n} i                  ::  upper limit
\sum_{\substack{j=1\\j\ne i}}^n j  ::  range
\int x\,dx                      ::  no limits
\int_0^1 x\,dF(x)               ::  measure
\iint_A x\,dx\,dy               ::  no rectangle
\frac{d^3}{dx\,dy} xy           ::  orders
{}_2F_1(a;b;x)                  ::  2 upper parameters
\mathbf{1}_A                    ::  condition
\begin{pmatrix}a\\b\end{pmatrix}  ::  matrix
\frac{a+}{b}                    ::  out of place
1+x+x^2+\dots                   ::  dots
1+2+\dots+2^n                   ::  not certain
1+3+\dots+n                     ::  not certain
1+\dots+n^2                     ::  not certain
1-\frac12+\dots-\frac1{2n}      ::  not certain
e^{itx}                         ::  imaginary unit
\frac{dy}{dx}                   ::  how it depends on x
K_\nu(x+1)                      ::  function K is not defined
\Phi(x-a)                       ::  function Phi is not defined
\pi g(2x)                       ::  function g is not defined
\sum_{k=0}^{[n/2]} k            ::  integer part
\{x\}                           ::  fractional part
(a,b)_n                         ::  list
a \pm b                         ::  not read
"""


def rows(table):
    return [tuple(part.strip() for part in line.split("::")) for line in table.strip().splitlines()]


@pytest.mark.parametrize(("code", "meant"), rows(READ))
def test_notation_is_read_as_it_is_meant(code, meant):
    assert finetti.read_latex(code) == parse_statement(meant)


@pytest.mark.parametrize(("code", "reason"), rows(REFUSED))
def test_the_rest_is_refused_with_its_reason(code, reason):
    with pytest.raises(finetti.BadInput, match=reason):
        finetti.read_latex(code)


def test_primes_differentiate_a_defined_function():
    head, body = (parsed(tokens(code)) for code in ("f(x)", "a x^3"))
    reader = Reader([defined(head, body, ())])
    for code, meant in (
        ("f'(x)", "Derivative(a*x**3, x)"),
        ("f''(a)", "Subs(Derivative(a*a1**3, (a1, 2)), a1, a)"),
        ("f^{(n)}(0)", "Subs(Derivative(a*t**3, (t, n)), t, 0)"),
    ):
        assert reader.value(parsed(tokens(code))) == parse_statement(meant)


def test_a_numbered_entry_belongs_to_its_family():
    assert finetti.claim(r"n_{1} \ge 1", "n[i] in Naturals").lhs == finetti.formula("n[1]")


LATEX = [code for code, _ in rows(READ + REFUSED.lstrip())]
PLAIN = [meant for _, meant in rows(READ)] + ["x > 0; n in Naturals", "Not(x = 1) or 0 < y <= 2.5e-3"]


def fuzzed(examples, seed, count):
    """Examples with a few tokens changed, and runs of their tokens in any order."""
    draw = random.Random(seed)
    split = [re.findall(r"\\[A-Za-z]+ ?|\\.|[A-Za-z]+|.", example) for example in examples]
    words = sorted({word for example in split for word in example} | {*"#$&~'\"!.%é²\0", "9^{9^{9^9}}"})
    for _ in range(count):
        found = list(draw.choice(split)) if draw.random() < 0.85 else draw.choices(words, k=draw.randint(1, 7))
        for _ in range(draw.randint(1, 2)):
            i, new = draw.randint(0, len(found)), draw.choice([[], [draw.choice(words)], draw.choice(split)])
            found[i : i + draw.choice([0, 1, 1, 2])] = new
        yield "".join(found)


@pytest.mark.parametrize(
    ("read", "examples"),
    [(finetti.read_latex, LATEX), (parse_conditions, LATEX + PLAIN), (parse_statement, PLAIN)],
)
def test_fuzzing_gives_a_formula_or_a_refusal(read, examples):
    understood = 0
    for written in fuzzed(examples, seed=0, count=1500):
        with suppress(finetti.BadInput):
            understood += read(written) is not None
    assert understood


@pytest.mark.parametrize(
    "written",
    [
        r"\sqrt{" * 70 + "x" + "}" * 70,
        r"\left(" * 70 + "x" + r"\right)" * 70,
        r"\sin" * 900 + " x",
        r"\sum_{j=0}^n" * 900 + " x",
        r"\pi" + "/x" * 900,
        r"\pi" + "!^2" * 900,
        r"\prod_{j=0}^n \Gamma(" * 60 + "j" + ")" * 60,
        "O(x" + "/x" * 2000 + ")",
        "Derivative(x" + ", x" * 2000 + ")",
    ],
    ids=range(9),
)
def test_deep_nesting_is_refused(written):
    with pytest.raises(finetti.BadInput, match="nested more than 64"):
        parse_statement(written)


def test_substitutions_cannot_blow_a_formula_up():
    for written in ("Subs(" * 25 + "x" + ", x, x*x*x*x)" * 25, "x" + r"\big|_{x=xxxx}" * 25):
        with pytest.raises(finetti.BadInput, match="parts"):
            parse_statement(written)
