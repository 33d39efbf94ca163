import json
import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import finetti

DATA = Path(__file__).parents[2] / "examples" / "data"
COUNTS = (12, 5, 3, 4, 2, 9)
LONG = "a,x,12\na,y,5\na,z,3\nb,x,4\nb,y,2\nb,z,9\n"
CELLS = [line.split(",") for line in LONG.split()]
SEEN = [(first, second) for first, second, count in CELLS for _ in range(int(count))]
OBSERVATIONS = "".join(f"{first},{second}\n" for first, second in SEEN)


@pytest.fixture
def read(tmp_path):
    def from_text(text, *model, **options):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8", newline="")
        return finetti.table(tmp_path / "t.csv", *model, **options)

    return from_text


@pytest.mark.parametrize(
    "text",
    [
        "group,x,y,z\na,12,5,3\nb,4,2,9\n",
        "\ufeffTrial 7\r\n\r\n;x;y;z\r\n é ;12,0;5;3\r\n\r\nb;4;2;9\r\n\r\nSource: us\r\n",
        "Year:,2024\ngroup,x,y,z\na,12,5,3\nb,4,2,9\n",
        ",Outcome,,\ngroup,x,y,z\na,12,5,3\nb,4,2,9\n",
        "12 5 3\n4 2 9\n",
        ",x,y,z\n1,12,5,3\n2,4,2,9\n",
        "a,12,5,3\nb,4,2,9\n",
        "after x y z\nbefore\na 12 5 3\nb 4 2 9\n",
        '"x" "y" "z"\n"a" 12 5 3\n"b" 4 2 9\n',
        "| | x | y | z |\n|---|---|---|---|\n| a | 12 | 5 | 3 |\n| b | 4 | 2 | 9 |\n",
        ",1,2,3\n1,12,5,3\n2,4,2,9\n",
        "dose,10,20,30\n1,12,5,3\n2,4,2,9\n",
        "dose\\grade,x,y,z\n1,12,5,3\n2,4,2,9\n",
        "site,2019,2020,2021\na,12,5,3\nb,4,2,9\n",
        "site,before,2020,2021\na,12,5,3\nb,4,2,9\n",
        ",10,20,30\n5,12,5,3\n8,4,2,9\n",
        "kids,0,1,2+\na,12,5,3\nb,4,2,9\n",
        "kids,x,y,z\n0,12,5,3\n1+,4,2,9\n",
        ",Y,N,U\na,12,5,3\nb,4,2,9\n",
        "x,y,z,group\n12,5,3,a\n4,2,9,b\n",
        "g,x,y,z,Total\na,12,5,3,20\nb,4,2,9,15\nTotal,16,7,12,35\n",
        "g,All,x,y,z\nAll,35,16,7,12\na,20,12,5,3\nb,15,4,2,9\n",
        "g,x,y,z,Σ\na,12,5,3,20\nb,4,2,9,15\n,16,7,12,35\n",
        "g,x,y,total loss,notes\na,12,5,3,checked\nb,4,2,9,\n",
        "G,H,count\n" + LONG,
        "Frequency,x,y,z\nnever,12,5,3\noften,4,2,9\n",
        "G,H,People\n" + LONG,
        LONG,
        "G H Freq\n" + LONG.replace(",", " "),
        "G,H,n\n" + LONG.translate(str.maketrans("abxyz", "12123")),
        "G,H,count\n" + LONG + "Total,,35\n",
        "G,H,count\n" + LONG + "a,Sum,20\nb,Sum,15\nSum,x,16\nSum,Sum,35\n",
        "G,H,count\n" + LONG.replace("a,x,12", "a,x,10\na,x,2"),
        ",G,H,Freq,percent\n" + "".join(f"{k},{line},{k}.5\n" for k, line in enumerate(LONG.split(), 1)),
        "Group,Outcome\n" + OBSERVATIONS,
        "My trial\nGroup,Outcome\n" + OBSERVATIONS,
        OBSERVATIONS,
        "id,G,H\n" + "".join(f"{k},{line}\n" for k, line in enumerate(OBSERVATIONS.split(), 101)),
    ],
)
def test_a_file_as_people_write_it(read, text):
    found = read(text)
    assert (found.counts, found.model.levels) == (COUNTS, (2, 3))


@pytest.mark.parametrize(
    ("text", "question", "answer"),
    [
        ("dose,x,y,z\n1,12,5,3\n2,4,2,9\n", "--row-labels", {"row_labels": True}),
        ("x,y,z\n12,5,3\n4,2,9\n", "--no-row-labels", {"row_labels": False}),
        ("group,1,2,3\na,12,5,3\nb,4,2,9\n", "--header", {"header": True}),
        ("12,5,3,20\n4,2,9,15\n16,7,12,35\n", "--totals", {"totals": True}),
        ("G,H,v\n" + LONG.translate(str.maketrans("abxyz", "12123")), "--layout", {"column": "v"}),
        ("G,H\n" + OBSERVATIONS.translate(str.maketrans("abxyz", "12123")), "--layout", {"layout": "columns"}),
        ("G,H\n" + OBSERVATIONS.translate(str.maketrans("xyz", "123")), "--layout", {"layout": "columns"}),
        (
            "who,G,H\n" + "".join(f"p{k},{a},{b}\n" for k, (a, b) in enumerate(SEEN)),
            "--variable",
            {"variables": ["G", "H"]},
        ),
    ],
)
def test_what_is_ambiguous_is_asked(read, text, question, answer):
    with pytest.raises(finetti.BadInput, match=question):
        read(text)
    assert read(text, **answer).counts == COUNTS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("g,x,y\na,1,-2\nb,3,4\n", "row 2, column 'y': '-2' is negative"),
        ("g,x,y\na,1,2\nb,3.5,4\n", "row 3, column 'x': '3.5' is fractional"),
        ("g,x,y\na,1,2\nb,3\nc,5,6\n", "row 3, column 'y': the count is missing, or the row is too short"),
        ("g,x,y\na,1,2\nb,3,4,5\nc,5,6\n", "row 3 has 4 cells"),
        ("1,2\n3,4,5\n6,7,9\n", "row 1"),
        ("g,x,y\na,NA,NA\nb,3,4\nc,5,6\nd,1,1\n", "row 2, column 'x'"),
        ("g,x,y\na,1,2\nb,3,4\nTotal,4,7\n", "row 4 seems to be a total"),
        ("g,cases,n\na,1,20\nb,3,40\n", "column 'n' may be the size"),
        ("g,x,y\na,10%,90%\nb,30%,70%\n", "no column holds plain counts"),
        ("A,B\n0,1\n1,1\n0,0\n1,0\n1,1\n", "two ways"),
        ("dose,dead\n10,3\n20,5\n30,9\n", "column 'dose' may be labels"),
        ("g,x,x\na,1,2\nb,3,4\n", "comes twice"),
        ("g,x,y\na,0,0\nb,0,0\n", "no sample"),
        ("G,H,count\n" + LONG.replace("12", "n/a"), "row 2, column 'count'"),
        (LONG.replace("12", "n/a"), "first row is data"),
        ("G,H,count\n" + LONG + "Total,,36\n", "row 8 seems to be a total"),
        ("G,H,count\n" + LONG.replace("a,y", ",y"), "row 3, column 'G': the level is missing"),
        ("G,H\nmale,x\nMale.,y\nmale,y\nfemale,x\n", "both 'male' and 'Male.'"),
        ("A,B,C,D\n" + "".join(f"a{k},b{k},c{k},d{k}\n" for k in range(1000)) * 2, "the limit is 1,000,000 cells"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_the_place(read, text, message):
    with pytest.raises(finetti.BadInput, match=message):
        read(text)


def test_containers_and_workbooks(tmp_path):
    grid, seen = np.reshape(COUNTS, (2, 3)), pd.DataFrame(SEEN, columns=["G", "H"])
    book = openpyxl.Workbook()
    for row in [["A title"], [], [None, None, 1, 2, 3], [None, "a", 12, 5, 3], [None, "b", 4, 2, 9]]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    coded = pd.crosstab(seen.G.map({"a": 1, "b": 2}), seen.H.map(ord))
    for data in [
        *(grid, grid.tolist(), grid.astype(float), pd.DataFrame(grid), pd.DataFrame(grid, ["a", "b"], [7, 8, 9])),
        *(seen, coded, pd.crosstab(seen.G, seen.H, margins=True), seen.groupby(["G", "H"]).size(), Counter(SEEN)),
        *(SEEN, seen.to_dict("list"), [["G", "H", "count"], *CELLS], tmp_path / "t.xlsx"),
    ]:
        assert finetti.table(data).counts == COUNTS
    assert finetti.table(coded, "G + H").model.variables == ("G", "H")
    assert finetti.table([[1, 1, 2], [1, 1, 2], [2, 2, 4]]).df == 4  # a program adds no totals unannounced


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([[1, 2], [3]], {}, "row 2 has 1 entries"),
        ([[1, 2], [3, -4]], {}, "row 2, column 2: -4 is negative"),
        ([[[1, 2], [3, 4]], [[1, 2], [0.5, 4]]], {}, r"\[1\]\[1\]\[0\]: 0.5 is fractional"),
        ([[1, 2], [3, float("nan")]], {}, "row 2, column 2: the count is missing"),
        ([1, 2, 3], {}, "two variables"),
        (np.broadcast_to(1, (10**6, 10**6)), {}, "the limit"),
        ([[1, 2], [3, 4]], {"model": "A + Z"}, "'Z' at character"),
        ([[1, 2], [3, 4]], {"model": finetti.loglinear("A + B", (2, 3))}, "2 x 2 cells, and the model 2 x 3"),
        ([[1, 2], [3, 4]], {"statistic": "chi"}, "pearson, deviance or probability"),
        ([[1, 2], [3, 4]], {"zeros": [("3", "1")]}, "no level '3'"),
        ([[1, 2], [3, 4]], {"samples": 0}, "samples is a whole number"),
        (None, {}, "not data"),
    ],
)
def test_bad_arguments(data, options, message):
    with pytest.raises(finetti.BadInput, match=message):
        finetti.table(data, **options)


@pytest.mark.parametrize("model", ["symmetry", "quasi-symmetry", "quasi-independence"])
def test_square_models_match_by_label(read, model):
    expected = finetti.table([[9, 4, 1], [0, 7, 6], [5, 2, 8]], model)
    assert read(",c,A,b\na,1,9,4\nb,6,0,7\nc,8,5,2\n", model).p_value == expected.p_value
    assert finetti.table([[1, 9, 4], [6, 0, 7], [8, 5, 2]], model).p_value != expected.p_value
    with pytest.raises(finetti.BadInput, match="matches levels by label"):
        read(",a,b,d\na,1,9,4\nb,6,0,7\nc,8,5,2\n", model)


def test_cells_outside_the_model_are_held_fixed_and_may_be_empty(read):
    full = read(",a,b,c\na,9,4,1\nb,0,7,6\nc,5,2,8\n", "quasi-independence")
    assert "The 3 cells outside the model, with 24 observations, are held fixed." in full.notes
    assert read(",a,b,c\na,-,4,1\nb,0,,6\nc,5,2,\n", zeros="diagonal").p_value == full.p_value


def test_the_result_is_immutable_pickles_and_keeps_labels_as_text(read):
    found = read("<b>$x^$,p,q\na,3,1\nb,1,3\n")
    assert pickle.loads(pickle.dumps(found)) == found
    assert "&lt;b&gt;" in found._repr_markdown_()
    with pytest.raises(AttributeError):
        found.df = 2
    figure = finetti.plot_null_law(found, "$x^$")
    figure.draw_without_rendering()
    heights = [segment[1, 1] for lines in figure.axes[0].collections for segment in lines.get_segments()]
    assert heights == pytest.approx([36 / 70, 32 / 70, 2 / 70])


def test_the_command(run, tmp_path):
    file = DATA / "berkeley-admissions.csv"
    flags = "--model", "Admit*Dept + Gender*Dept", "--method", "monte-carlo", "--seed", "5", "--zero", "*,*,A"
    found = json.loads(run("table", file, *flags, "--plot", "law.png", "--json").stdout)
    same = finetti.table(file, flags[1], method="monte-carlo", seed=5, zeros=[("*", "*", "A")])
    assert (found["df"], found["method"], found["p_value"]) == (5, "monte-carlo", str(same.p_value))
    assert abs(same.p_value - same.asymptotic_p_value) < 0.02
    assert (tmp_path / "law.png").read_bytes().startswith(b"\x89PNG")
    refused = run("table", file, "--model", "Admit*Sex")
    assert (refused.returncode, "'Sex' at character" in refused.stderr) == (2, True)


def test_the_command_takes_a_matrix(run, tmp_path):
    (tmp_path / "m.mat").write_text("3 4\n1 1 0 0\n0 0 1 1\n1 0 1 0\n")
    (tmp_path / "t.csv").write_text("3,1\n1,3\n")
    assert "0.4857142857, exact" in run("table", "t.csv", "--matrix", "m.mat").stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",yes,no,%/A,3,7,30/B,8,2,80", "percentages"),
        (",yes,yes %,no,no %/A,3,30,7,70/B,8,80,2,20", "percentages"),
        (",yes,no/A,3,7/B,8,2/%,55,45", "percentages"),
        ("sex,smoker,n,percent/M,y,3,15/M,n,7,35/F,y,8,40/F,n,2,10", "percentages"),
        ("group,n,yes,no/A,10,3,7/B,10,8,2", "sum of the others"),
        (",yes,no/N,11,9/A,3,7/B,8,2", "sum of the others"),
        ("group,n,events/A,10,3/B,10,8", "size of each group"),
        ("2019,2020/3,7/8,2", "--header"),
        ("0,1/3,7/8,2", "--header"),
        (",15,22/13,19,11/24,14,12", "--header"),
        (",1,2/3,,4/5,7,", "--header"),
        ("a,b,c/1990,15,7/2005,31,9", "--row-labels"),
        ("Jahr,krank/2019,15/2020,31", "--row-labels"),
        ("sex,arm,year,cases/m,a,2019,12/m,b,2020,5/f,a,2020,3/f,b,2019,9", "years"),
        ("n,sex,smoker/1,M,y/2,F,y/3,M,n/4,F,n/5,M,y/6,M,y", "number the rows"),
        ("trt,out/1,1/1,2/2,3/2,4/3,1/3,5/1,2/3,3", "--layout"),
        ("group,code,yes,no/A,1,3,7/B,2,8,2/C,3,4,4", "number the rows"),
        ("A,3,<5/B,8,12/C,9,10", "--header"),
    ],
)
def test_numbers_that_may_be_no_counts_are_asked_about(read, text, message):
    with pytest.raises(finetti.BadInput, match=message):
        read(text.replace("/", "\n"))


@pytest.mark.parametrize(
    "text",
    [
        "group,low frequency,high/A,3,7/B,8,2",
        ",Overall,drug,placebo/A,10,3,7/B,10,8,2",
        "a,b,count/x,u,3/x,v,7/y,u,8/y,v,2/Overall,Overall,20",
        ",5%,10%/A,3,7/B,8,2",
    ],
)
def test_headers_that_look_like_something_else(read, text):
    assert read(text.replace("/", "\n")).p_value == finetti.table([[3, 7], [8, 2]]).p_value


def test_counts_that_look_like_years_or_stand_before_numbered_columns(read):
    assert read("alive,dead\n1990,15\n2005,31\n").counts == (1990, 15, 2005, 31)
    assert read("Jahr,ja,nein\n2019,1,5\n2020,3,1\n2021,2,2\n").counts == (1, 5, 3, 1, 2, 2)
    for options in ({}, {"layout": "grid"}, {"row_labels": True}):
        assert read(",control,10,20\na,12,5,3\nb,4,2,9\n", **options).counts == COUNTS
    by_age = read("sex,age,2019,2020\nm,1,5,1\nm,2,2,4\nf,1,3,3\nf,2,1,5\n")
    assert (by_age.model.levels, by_age.counts) == ((2, 2, 2), (5, 1, 2, 4, 3, 3, 1, 5))


def test_a_readers_option_leaves_an_array_alone():
    cube = [[[3, 1], [1, 3]], [[2, 5], [4, 1]]]
    assert finetti.table(cube, totals=False).p_value == finetti.table(cube).p_value
