import pytest

import finetti

CLOSED_FORMS = [
    ("Limit((1+3/n)^n,n,oo)", "exp(3)"),
    ("Limit(sin(x)/x,x,0)", "1"),
    ("Limit(n*((1+1/(2*n))/(3+1/(2*n))-1/3),n,oo)", "1/9"),
    ("Limit(n*(1-(n+4/5)/(n+9/5)),n,oo)", "1"),
    ("Limit((1/(3+x)-1/3)/x,x,0)", "-1/9"),
    ("Limit(n^2*(1/(7*n+1)-1/(7*n+2)),n,-oo)", "1/49"),
    ("Limit(harmonic(n)-log(n),n,oo)", "EulerGamma"),
    ("Limit(Sum(1/j,(j,1,n))-log(n),n,oo)", "EulerGamma"),
    ("Limit(gamma(n+1/100)/gamma(n)/n^(1/100)+n^(-1/100),n,oo)", "1"),
    ("Limit(harmonic(n)/log(n),n,oo)", "1"),
    ("Limit(factorial(n)*exp(n)/n^(n+1/2),n,oo)", "sqrt(2*pi)"),
    ("Limit(1+n/(n+10^1000),n,oo)", "2"),
    ("Limit((1-1000/n)^n+1/n,n,oo)", "exp(-1000)"),
    ("Limit(x^x,x,0)", "1"),
    ("Limit(Abs(x)/x,x,0,'-')", "-1"),
    ("Limit(gfc(5,2,a)/a^2,a,0)", "50"),
    ("Limit(gamma(x)-1/x,x,0)", "-EulerGamma"),
    ("Limit((1-x)^(1/2)*hyper([1,1],[3/2],x),x,1,'-')", "pi/2"),
    ("Subs(Derivative(gamma(x),x),x,1)", "-EulerGamma"),
    ("Subs(Derivative(exp(2*x),(x,12)),x,1/3)", "2^12*exp(2/3)"),
    ("Subs(Derivative(Integral(t^x,(t,0,1)),x),x,1/2)", "-4/9"),
    ("Subs(Derivative(Sum(x^j/j,(j,1,oo)),x),x,1/2)", "2"),
    ("Subs(Derivative(uppergamma(a,1),a),a,1)", "uppergamma(0,1)"),
    ("Subs(Derivative(hyper([a,2],[2],1/2),a,2),a,1)", "2*log(2)^2"),
    ("Limit(1+exp(-10^6/log(n)),n,oo)", "2"),
    ("Limit(Min(log(n),10^6),n,oo)", "10^6"),
]
WITHOUT_VALUE = [
    ("Limit(Sum(n*2^-j*exp(-n*2^-j),(j,0,oo)),n,oo)", finetti.OutOfReach),
    ("Limit(cos(2*pi*log(n)/log(2)),n,oo)", finetti.OutOfReach),
    ("Limit(cos(14*pi*n),n,oo)", finetti.OutOfReach),
    ("Subs(Derivative(x+Abs(x)^1.1,x),x,0)", finetti.OutOfReach),
    ("Limit(asin(1/n),n,oo)", finetti.NearZero),
    ("Limit(log(n),n,oo)", finetti.Divergent),
    ("Limit(1/x,x,0)", finetti.Divergent),
    ("Limit((-1)^n,n,oo)", finetti.OutOfReach),
    ("Limit(sin(n),n,oo)", finetti.OutOfReach),
    ("Subs(Derivative(Abs(x),x),x,0)", finetti.Undefined),
    ("Subs(Derivative(Abs(x)^3,x),x,0)", finetti.NearZero),
]


@pytest.mark.parametrize(("written", "closed_form"), CLOSED_FORMS, ids=[row[0] for row in CLOSED_FORMS])
def test_closed_forms(written, closed_form, backend, agrees):
    assert agrees(finetti.evaluator(written, digits=30, backend=backend, timeout=300)(), closed_form, 30)


@pytest.mark.parametrize(("written", "error"), WITHOUT_VALUE, ids=[row[0] for row in WITHOUT_VALUE])
def test_no_value_is_invented(written, error, backend):
    with pytest.raises(error):
        finetti.evaluator(written, digits=20, backend=backend, timeout=300)()
