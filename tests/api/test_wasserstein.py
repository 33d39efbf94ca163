import json


def test_a_model_that_fails_the_second_equation(run):
    done = run(
        "compatibility",
        "--density",
        "theta*x^(theta - 1)",
        "--parameter",
        "theta",
        "--given",
        "theta > 0",
        "--given",
        "0 < x < 1",
        "--at",
        "theta=1",
        "--json",
    )
    data = json.loads(done.stdout)
    assert (done.returncode, data["mean"], data["residuals"][0]) == (1, "theta/(theta + 1)", "0")
    assert data["verdicts"][1] == "refuted"
    assert (data["values"]["residual"], data["fisher_information"]) == ("-0.0370370370370370", "1/theta**2")


def test_a_model_that_passes_and_one_that_is_refused(run):
    done = run("compatibility", "--quantile", "t*u", "--given", "t > 0")
    assert done.returncode == 0
    assert "distance squared: (t - tau)**2/3" in done.stdout
    done = run("compatibility", "--density", "2/t", "--given", "0 < x < t")
    assert done.returncode == 2
    assert "does not integrate to one" in done.stderr
