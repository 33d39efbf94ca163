import pytest

import finetti

CLOSED_FORMS = [
    ("Integral(sin(10^6*x)/sqrt(x),(x,0,oo))", "sqrt(pi/2)/1000"),
    ("Integral(exp(-(256+y^2-16*y)),(y,-oo,oo))", "sqrt(pi)*exp(-192)"),
    ("Integral(floor(x^2),(x,0,2))", "5-sqrt(2)-sqrt(3)"),
    ("Integral(s^(-999999/1000000),(s,0,1))", "1000000"),
    ("Integral((1-s)^(-999/1000)*s^(-1/3),(s,0,1))", "beta(1/1000,2/3)"),
    ("Integral(log(1-s)*(1-s)^(-99/100),(s,0,1))", "-10000"),
    ("Integral(log(s)^2*s^(-0.99),(s,0,1))", "2000000"),
    ("Integral(1/sqrt(cos(x)),(x,0,pi/2))", "beta(1/4,1/2)/2"),
    ("Integral(1/sqrt(1-x^2),(x,-1,1))", "pi"),
    ("Integral(1/sqrt(2-x^2),(x,0,sqrt(2)))", "pi/2"),
    ("Integral(1/sqrt(Abs(x^2-2)),(x,0,2))", "pi/2+acosh(sqrt(2))"),
    ("Integral(log(Abs(x-1/3)),(x,0,1))", "log(1/3)/3+2*log(2/3)/3-1"),
    ("Integral(Abs(x-1/3),(x,0,1))", "5/18"),
    ("Integral(Abs(sin(x)),(x,0,10))", "7+cos(10)"),
    ("Integral(Max(x,cos(0)-x^2),(x,0,1))", "(sqrt(5)-1)/2-((sqrt(5)-1)/2)^3/3+1/2-((sqrt(5)-1)/2)^2/2"),
    ("Integral(Piecewise((1,x<1/pi),(2,True)),(x,0,1))", "2-1/pi"),
    ("Integral(Piecewise((10^9,(x>1/3)&(x<1/3+10^-9)),(1,True)),(x,0,1))", "2-10^-9"),
    ("Integral(floor(x),(x,0,7/2))", "9/2"),
    ("Integral(sin(x)/x,(x,-1,1))", "2*Si(1)"),
    ("Integral(1+exp(-10^12*(x-3/10)^2),(x,0,1))", "1+sqrt(pi)/10^6"),
    ("Integral(exp(-x)+exp(-10^6*(x-1000)^2),(x,0,oo))", "1+sqrt(pi)/1000"),
    ("Integral(exp(-(x-10^6)^2),(x,-oo,oo))", "sqrt(pi)"),
    ("Integral(exp(-x^2+2*10^4*x-10^8),(x,-oo,oo))", "sqrt(pi)"),
    ("Integral(1/(10^-40+(x-1/7)^2),(x,0,1))", "10^20*(atan(6/7*10^20)+atan(10^20/7))"),
    ("Integral(1/(x+10^-100),(x,0,1))", "log(1+10^100)"),
    ("Integral(exp(-10^8*x),(x,0,oo))", "10^-8"),
    ("Integral(exp(-x/10^30),(x,0,oo))", "10^30"),
    ("Integral(exp(-x^2),(x,100,oo))", "sqrt(pi)/2*erfc(100)"),
    ("Integral(x^(-1.001),(x,1,oo))", "1000"),
    ("Integral(log(x)*x^(-1.01),(x,1,oo))", "10000"),
    ("Integral(1/(x*log(x)^2),(x,2,oo))", "1/log(2)"),
    ("Integral(x^(-1/2)/(1+x),(x,0,oo))", "pi"),
    ("Integral(x^3/(exp(x)-1),(x,0,oo))", "pi^4/15"),
    ("Integral(exp(x)/(1+exp(x))^2,(x,-oo,oo))", "1"),
    ("Integral(exp(x-exp(x)),(x,-oo,oo))", "1"),
    ("Integral(exp(-s)*s^(-3/2)*exp(-1/(4*s)),(s,0,oo))", "2*sqrt(pi)*exp(-1)"),
    ("Integral((1-exp(-s))*s^(-1.99),(s,0,oo))", "gamma(0.01)/0.99"),
    ("Integral(sin(x)/x,(x,0,oo))", "pi/2"),
    ("Integral(sin(x)^2/x^2,(x,-oo,oo))", "pi"),
    ("Integral(sin(x)^3/x,(x,0,oo))", "pi/4"),
    ("Integral(cos(3*x)/(1+x^2),(x,-oo,oo))", "pi*exp(-3)"),
    ("Integral(sin(x^2),(x,0,oo))", "sqrt(pi/8)"),
    ("Integral(sin(x)*x^(-1/10),(x,0,oo))", "gamma(0.9)*sin(0.45*pi)"),
    ("Integral(sin(2*x)*sin(2*x)/x^2,(x,0,oo))", "pi"),
    ("Integral(exp(-x^2)*cos(20*x),(x,0,oo))", "sqrt(pi)/2*exp(-100)"),
    ("Integral(sin(1/x)/x,(x,0,oo))", "pi/2"),
    ("Integral(exp(-x)*Abs(sin(x)),(x,0,oo))", "coth(pi/2)/2"),
    ("Integral(log(sin(x)),(x,0,pi))", "-pi*log(2)"),
    ("Integral(x*y,(y,0,x),(x,0,1))", "1/8"),
    ("Integral(exp(-x*y),(y,0,1),(x,0,1))", "hyper([1,1],[2,2],-1)"),
    ("Integral(uppergamma(3/2,x),(x,0,oo))", "gamma(5/2)"),
    ("Integral(hyper([1/2,1/2],[1],x),(x,0,1))", "4/pi"),
    ("Integral(loggamma(x),(x,0,1))", "log(2*pi)/2"),
    ("Integral(x,(x,1,0))", "-1/2"),
    ("Integral(Derivative(x^2*erf(x),x),(x,0,1))", "erf(1)"),
    ("Integral(x^(-0.999)*(1-exp(-1000*x^0.001)),(x,0,1))", "999+exp(-1000)"),
    ("Integral(x^(-0.999)*(1-(1-x^0.001)^100),(x,0,1))", "100000/101"),
    ("Integral(x^(-0.99)*Min(1,100*x^0.01),(x,0,1))", "99.5"),
    ("Integral(x^(-0.999)*Max(x^0.001,1/2),(x,0,1))", "625"),
    ("Integral(exp(-x)+exp(-(log(x)+300)^2)/x,(x,0,oo))", "1+sqrt(pi)"),
    ("Integral((1-exp(-10^6*x^0.01))/x,(x,0,1))", "100*(log(10^6)+EulerGamma)"),
    ("Integral(Sum(binomial(100,j)*x^j*(1-x)^(100-j)*j,(j,0,100))/sqrt(x),(x,0,1))", "200/3"),
]
WITHOUT_VALUE = [
    ("Integral(1+exp(-100*(1-x))/x,(x,0,1))", finetti.Divergent),
    ("Integral(1+10^-60/x,(x,0,1))", finetti.Divergent),
    ("Integral(exp(-x)*(1+10^-20/x),(x,0,oo))", finetti.Divergent),
    ("Integral(1/x,(x,0,1))", finetti.Divergent),
    ("Integral(1/x^2,(x,-1,1))", finetti.Divergent),
    ("Integral(1/x,(x,-1,2))", finetti.Divergent),
    ("Integral(1/(1+x),(x,0,oo))", finetti.Divergent),
    ("Integral(s^(-5/4)*exp(-s),(s,0,oo))", finetti.Divergent),
    ("Integral(sin(x),(x,0,oo))", finetti.Divergent),
    ("Integral((1-cos(x))/sqrt(x),(x,0,oo))", finetti.Divergent),
    ("Integral(exp(x),(x,0,oo))", finetti.Divergent),
    ("Integral(1/(x*log(x)),(x,2,oo))", finetti.Divergent),
    ("Integral(tan(x),(x,0,2))", finetti.OutOfReach),
    ("Integral(sqrt(x-1/2),(x,0,1))", finetti.NotReal),
]


@pytest.mark.parametrize(("written", "closed_form"), CLOSED_FORMS, ids=[row[0] for row in CLOSED_FORMS])
def test_closed_forms(written, closed_form, backend, agrees):
    assert agrees(finetti.evaluator(written, digits=30, backend=backend, timeout=300)(), closed_form, 30)


@pytest.mark.parametrize("digits", [2, 12])
def test_a_layer_thinner_than_the_precision_is_seen(digits, backend, agrees):
    value = finetti.evaluator("Integral(exp(200*exp(-10^60*x)),(x,0,1))", digits=digits, backend=backend)()
    assert agrees(value, "1 + (Ei(200) - log(200) - EulerGamma)/10^60", digits)


@pytest.mark.parametrize(("written", "error"), WITHOUT_VALUE, ids=[row[0] for row in WITHOUT_VALUE])
def test_no_value_is_invented(written, error, backend):
    with pytest.raises(error):
        finetti.evaluator(written, digits=20, backend=backend, timeout=300)()


@pytest.mark.parametrize(
    ("written", "closed_form"),
    [
        ("Integral(x^(-1/2)*y^(-1/2)*(1-x-y)^(-1/2),(y,0,1-x),(x,0,1))", "2*pi"),
        ("Integral(exp(-x-y)*x,(y,x,oo),(x,0,oo))", "1/4"),
        ("Integral(exp(-x)*Piecewise((1,x-floor(x)<1/100),(0,True)),(x,0,oo))", "(1-exp(-1/100))/(1-exp(-1))"),
        ("Integral(Abs(x-y),(y,0,1),(x,0,1))", "1/3"),
        ("Integral(Sum(x^j/factorial(j),(j,0,oo)),(x,0,1))", "E-1"),
        ("Integral(exp(-x)*cos(50*x),(x,0,oo))", "1/2501"),
        ("Integral(s^(3*10^11+1/2)*(1-s)^(7*10^11),(s,0,1))/beta(3*10^11+3/2,7*10^11+1)", "1"),
    ],
)
def test_costly_integrals(written, closed_form, agrees):
    assert agrees(finetti.evaluator(written, digits=15, timeout=300)(), closed_form, 15)


@pytest.mark.parametrize(
    ("written", "closed_form"),
    [
        ("Integral(sqrt(x),(x,1,4))", "14/3"),  # the classic way to get a wrong ball out of Arb
        ("Integral(Abs(x-sqrt(2)),(x,0,2))", "4-2*sqrt(2)"),
        ("Integral(atan(x),(x,-1,3))", "3*atan(3)-pi/4-log(5)/2"),
        ("Integral(exp(-x),(x,5000,5001))", "exp(-5000)-exp(-5001)"),
    ],
)
def test_certified_integrals_respect_branch_cuts_and_tiny_values(written, closed_form, agrees):
    found = finetti.evaluate(written, digits=40)
    assert found.certified
    assert agrees(found.value, closed_form, 40)
    assert not finetti.evaluate(written, backend="mpmath").certified


@pytest.mark.parametrize(
    "integrand",
    [
        "x^3*exp(-x) + 10^-100*x^2",
        "x^3*(exp(-x) + 10^-100/(1 + x))",
        "x^5*exp(-x^2) + 10^-200",
        "mittag_leffler(1 - 10^-30, -x)",
    ],
)
def test_a_tiny_tail_that_diverges(integrand):
    with pytest.raises(finetti.Divergent):
        finetti.evaluate(f"Integral({integrand}, (x, 0, oo))", digits=10)
