import json

import pytest

import finetti


def test_moves_in_json(run):
    found = json.loads(run("markov", "--levels", "3,3,3", "--model", "A*B + A*C + B*C", "--json").stdout)
    assert (len(found["moves"]), found["degrees"], found["df"]) == (81, {"4": 27, "6": 54}, 8)
    zeros = json.loads(
        run("markov", "--levels", "3x3", "--zero", "1,1", "--zero", "2,2", "--zero", "3,3", "--json").stdout
    )
    assert zeros["moves"] in ([[0, 1, -1, -1, 0, 1, 1, -1, 0]], [[0, -1, 1, 1, 0, -1, -1, 1, 0]])


def test_files_of_4ti2(run, tmp_path):
    finetti.write_matrix([[100003, 1, 0], [0, 100019, 1]], tmp_path / "a.mat")
    assert (tmp_path / "a.mat").read_text() == "2 3\n100003 1 0\n0 100019 1\n"
    assert run("markov", "--matrix", "a.mat", "--output", "a.mar").returncode == 0
    assert [*map(abs, *finetti.read_matrix(tmp_path / "a.mar"))] == [1, 100003, 10002200057]
    again = run("markov", "--matrix", "a.mat", "--output", "a.mat")
    assert (again.returncode, "exists" in again.stderr) == (2, True)
    assert finetti.read_matrix(tmp_path / "a.mat") == ((100003, 1, 0), (0, 100019, 1))


@pytest.mark.parametrize(
    "text", ["\ufeff2 3\r\n1 1 1\r\n0 1 −2\r\n", "2 3 1 1 1 0 1 -2", "# mine\n2\t3\n\n 1,1,1\n0.0, +1, -2 \n\n"]
)
def test_a_matrix_as_people_type_it(text, tmp_path):
    (tmp_path / "a.mat").write_text(text, encoding="utf-8")
    assert finetti.read_matrix(tmp_path / "a.mat") == ((1, 1, 1), (0, 1, -2))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2 3\n1 1 1 1\n0 1\n", "line 2: it has 4"),
        ("1 2\n1 x\n", "line 2: 'x'"),
        ("1 2\n1 0.5\n", "line 2"),
        ("1 1 1\n0 1 2\n", "begins with"),
        ("1 2\n1,000\n", "line 2"),
        ("", "must begin"),
    ],
)
def test_a_bad_matrix(text, message, tmp_path):
    (tmp_path / "a.mat").write_text(text)
    with pytest.raises(finetti.BadInput, match=message):
        finetti.read_matrix(tmp_path / "a.mat")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--levels", "3,3", "--model", "A*C"], 2, "'C' at character 3"),
        (["--levels", "3,x"], 2, "whole numbers"),
        (["--model", "A + B"], 2, "--levels"),
        (["--levels", "3,3", "--zero", "0,1"], 2, "count from 1"),
        (["--levels", ",".join("2" * 14), "--timeout", "0.5"], 3, "time limit"),
        (["--levels", "100,100", "--json"], 3, "too many"),
        (["--levels", "4,4,4", "--model", ".^2", "--timeout", "1"], 3, "time limit"),
    ],
)
def test_refusals(run, arguments, status, message):
    done = run("markov", *arguments)
    assert (done.returncode, message in done.stderr, "moves" in done.stdout.split(":")[0]) == (status, True, False)


def test_the_tables_compile(tmp_path, typeset):
    models = [
        finetti.loglinear(".^2", {"a_$": 3, "b%": 3, r"\input{x}": 5}),
        finetti.loglinear("quasi-independence", (4, 4)),
        [[1, 1, 1, 1], [1, 5, 10, 25]],
        finetti.loglinear("A*B", (2, 2)),
    ]
    body = "".join(f"\\[{finetti.latex(finetti.markov_basis(model))}\\]\n" for model in models)
    preamble = r"\documentclass{article}\usepackage{amsmath}\usepackage[paperheight=20in,margin=1in]{geometry}"
    (tmp_path / "moves.tex").write_text(f"{preamble}\\begin{{document}}{body}\\end{{document}}")
    text = typeset(tmp_path / "moves.tex")
    assert all(part in text for part in ("1080 moves of degree 10", "input{x}", "no moves"))
