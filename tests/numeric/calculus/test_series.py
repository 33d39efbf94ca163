import pytest

import finetti

CLOSED_FORMS = [
    ("Sum((-1)^j/(j+10^6),(j,0,oo))", "1/(2*10^6)+1/(4*10^12)-1/(8*10^24)+1/(4*10^36)"),
    ("Sum((-1)^j*j,(j,1,10^9))", "5*10^8"),
    ("Sum(1/j^2,(j,1,oo))", "pi^2/6"),
    ("Sum(j^(-1.0001),(j,1,oo))", "zeta(1.0001)"),
    ("Sum(harmonic(j)/j^2,(j,1,oo))", "2*zeta(3)"),
    ("Sum(Sum(1/m,(m,1,j))/j^2,(j,1,oo))", "2*zeta(3)"),
    ("Sum(Sum(1/m,(m,1,j))*0.99^j,(j,1,oo))", "100*log(100)"),
    ("Sum((-1)^j/(j+1),(j,0,oo))", "log(2)"),
    ("Sum((-1)^j/sqrt(j),(j,1,oo))", "(sqrt(2)-1)*zeta(1/2)"),
    ("Sum((-1)^j*log(j)/j,(j,1,oo))", "EulerGamma*log(2)-log(2)^2/2"),
    ("Sum((1+(-1)^j)/j^2,(j,1,oo))", "pi^2/12"),
    ("Sum(binomial(1/2,j),(j,0,oo))", "sqrt(2)"),
    ("Sum(binomial(1/2,j)^2,(j,0,oo))", "4/pi"),
    ("Sum((-1)^j*binomial(1/3,j)/(j+1),(j,0,oo))", "3/4"),
    ("Sum(binomial(7,j),(j,0,oo))", "128"),
    ("Sum(sin(j)/j,(j,1,oo))", "(pi-1)/2"),
    ("Sum(cos(j/10)/j^2,(j,1,oo))", "pi^2/6-pi/20+1/400"),
    ("Sum(sin(j)^2/j^2,(j,1,oo))", "(pi-1)/2"),
    ("Sum(cos(pi*j)/j,(j,1,oo))", "-log(2)"),
    ("Sum((-1)^j*sin(j)/j,(j,1,oo))", "-1/2"),
    ("Sum((-400)^j/factorial(j),(j,0,oo))", "exp(-400)"),
    ("Sum(exp(-10^9)*(10^9)^j/factorial(j),(j,0,oo))", "1"),
    ("Sum(2^-j+exp(-5000)*5000^j/factorial(j),(j,0,oo))", "3"),
    ("Sum(1/(j+1)^2+exp(-5000)*5000^j/factorial(j),(j,0,oo))", "1+pi^2/6"),
    ("Sum(2^-j+Piecewise((1,j==100001),(0,True)),(j,0,oo))", "3"),
    ("Sum(Min(j,1000)/j^3,(j,1,oo))", "harmonic(1000, 2) + 1000*(zeta(3) - harmonic(1000, 3))"),
    ("Sum(1/(j^2+10^12),(j,-oo,oo))", "pi*coth(pi*10^6)/10^6"),
    ("Sum((1-10^-12)^j/j,(j,1,oo))", "12*log(10)"),
    ("Sum(exp(-j^2/100),(j,-oo,oo))", "10*sqrt(pi)"),
    ("Sum(j^(j-1)*exp(-j)/factorial(j),(j,1,oo))", "1"),
    ("Sum(1/j,(j,1,10^12))", "log(10^12) + EulerGamma + 1/(2*10^12) - 1/(12*10^24)"),
    ("Sum(binomial(10^6,j)*0.3^j*0.7^(10^6-j)*j,(j,0,10^6))", "300000"),
    ("Sum(j,(j,1,10^7))", "10^7*(10^7+1)/2"),
    ("Sum(stirling2(j,3)/factorial(j),(j,0,oo))", "(exp(1)-1)^3/6"),
    ("Sum(gfc(j,2,1/2)/factorial(j)/2^j,(j,0,oo))", "(1-sqrt(1/2))^2/2"),
    ("Sum(Sum(1/(2^i*3^j),(i,0,oo)),(j,0,oo))", "3"),
    ("Sum(floor(j/2)/2^j,(j,0,oo))", "2/3"),
    ("Product(1-1/(4*j^2),(j,1,oo))", "2/pi"),
    ("Product(1-6.25/j^2,(j,1,oo))", "sin(2.5*pi)/(2.5*pi)"),
    ("Product(cos(1/2^j),(j,1,oo))", "sin(1)"),
    ("Product(1+1/j,(j,1,10^9))", "10^9+1"),
    ("Sum(Piecewise((0.99^j,j/3 in Integers),(0,True)),(j,0,oo))", "1/(1-0.99^3)"),
    ("Sum(Piecewise((1,j/3 in Integers),(0,True)),(j,1,60000))", "20000"),
    ("Sum(Piecewise((exp(-1000)*1000^j/factorial(j),j/2 in Integers),(0,True)),(j,0,oo))", "1/2"),
    ("Sum(Piecewise((1,6000/j in Integers),(0,True)),(j,1,6000))", "40"),
    ("Product(1-2*Piecewise((1,j/1000 in Integers),(0,True)),(j,1,61000))", "-1"),
    ("Sum(Sum(Piecewise((1,i*1000==j),(0,True)),(i,1,40)),(j,1,10^5))", "40"),
    ("Sum(cos(2*pi*j)/j^2,(j,1,oo))", "pi^2/6"),
]
WITHOUT_VALUE = [
    ("Sum((floor(j/100)-floor((j-1)/100))/j^2,(j,1,oo))", finetti.OutOfReach),
    ("Sum(cos((2*pi+10^-40)*j)/j^1.01,(j,1,oo))", finetti.OutOfReach),
    ("Sum((-1)^binomial(j,2)/(2*j+1),(j,0,oo))", finetti.OutOfReach),
    ("Sum((-1)^j/j+10^-60/j,(j,1,oo))", finetti.Divergent),
    ("Sum(1/j,(j,1,oo))", finetti.Divergent),
    ("Sum(1/sqrt(j+1/3),(j,1,oo))", finetti.Divergent),
    ("Sum(harmonic(j)/j,(j,1,oo))", finetti.Divergent),
    ("Sum((-1)^j,(j,0,oo))", finetti.Divergent),
    ("Sum(2^j,(j,0,oo))", finetti.Divergent),
    ("Sum((-2)^j,(j,0,oo))", finetti.Divergent),
    ("Sum(factorial(j)/10^(30*j),(j,0,oo))", finetti.Divergent),
    ("Sum(1/j^2+10^-60/j,(j,1,oo))", finetti.Divergent),
    ("Sum(2^-j/(j-1001)^2,(j,1,oo))", finetti.Divergent),
    ("Sum(sin(j),(j,1,oo))", finetti.Divergent),
    ("Sum(rf(1/2,j)^2/factorial(j)^2,(j,0,oo))", finetti.Divergent),
    ("Product(1+1/j,(j,1,oo))", finetti.Divergent),
]


@pytest.mark.parametrize(("written", "closed_form"), CLOSED_FORMS, ids=[row[0] for row in CLOSED_FORMS])
def test_closed_forms(written, closed_form, backend, agrees):
    assert agrees(finetti.evaluator(written, digits=30, backend=backend, timeout=300)(), closed_form, 30)


@pytest.mark.parametrize(("written", "error"), WITHOUT_VALUE, ids=[row[0] for row in WITHOUT_VALUE])
def test_no_value_is_invented(written, error, backend):
    with pytest.raises(error):
        finetti.evaluator(written, digits=20, backend=backend, timeout=300)()
