"""Tables as R, pandas and spreadsheets save them. In a text, / stands for a line end."""

import itertools
import random
import zipfile
from collections import Counter

import openpyxl
import pandas as pd
import pytest

from finetti import BadInput
from finetti.reading import abundances, claim_counts, crosstabs, incidences, layouts, presences
from finetti.reading.sources import Source

TWO = dict(zip(itertools.product("ab", "xyz"), (12, 5, 3, 4, 2, 9), strict=True))
THREE = dict(zip(itertools.product("ab", "uv", "xyz"), (12, 5, 3, 4, 2, 9, 7, 1, 6, 8, 10, 11), strict=True))
TREES = {"oak": 12, "ash": 5, "elm": 2, "yew": 1, "fir": 1}
SPECTRUM = ((1, 2), (2, 1), (5, 1), (12, 1))
SEEN = [*Counter(TREES).elements()]
COUNTS = "/".join(f"{name},{count}" for name, count in TREES.items())
PLOTS = (3, ((1, 2), (2, 1), (3, 1)))


@pytest.fixture
def saved(tmp_path):
    def source(content, *merged):
        if isinstance(content, str):
            (path := tmp_path / "data.txt").write_text(content.replace("/", "\n") + "\n", encoding="utf-8")
            return Source(path)
        book = openpyxl.Workbook()
        for row in content:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        book.save(path := tmp_path / "data.xlsx")
        return Source(path)

    return source


def table(source, **choices):
    found = layouts.read_table(source, crosstabs.Choices(**choices))
    for refusal in found.gaps.values():
        raise BadInput(refusal)
    return found


def cells(source, **choices):
    found = table(source, **choices)
    return dict(zip(itertools.product(*found.labels), found.flat(), strict=True))


def species(source):
    return abundances.read_species(source, abundances.Choices()).spectrum.pairs


def features(source, **choices):
    found = incidences.read_features(source, presences.Choices(**choices))
    return found.n, found.spectrum.pairs


@pytest.mark.parametrize(
    "text",
    [
        "G,K,x,y,z/a,u,12,5,3/a,v,4,2,9/b,u,7,1,6/b,v,8,10,11",
        "G,K,x,y,z/a,u,12,5,3/,v,4,2,9/b,u,7,1,6/,v,8,10,11",
        "G,K,x,y,z,All/a,u,12,5,3,20/a,v,4,2,9,15/b,u,7,1,6,14/b,v,8,10,11,29/All,,31,18,29,78",
        "G,K,x,y,z/a,u,12,5,3/,v,4,2,9/a Total,,16,7,12/b,u,7,1,6/,v,8,10,11/b Total,,15,11,17/Grand Total,,31,18,29",
        ",u,,,v,,/G,x,y,z,x,y,z/a,12,5,3,4,2,9/b,7,1,6,8,10,11",
        ",u,,,,v,,,/G,x,y,z,Total,x,y,z,Total/a,12,5,3,20,4,2,9,15/b,7,1,6,14,8,10,11,29",
        "K,u,u,u,v,v,v,All/H,x,y,z,x,y,z,/G,,,,,,,/a,12,5,3,4,2,9,35/b,7,1,6,8,10,11,43/All,19,6,9,12,12,20,78",
        "    H  x  y  z/G K           /a u   12  5  3/  v    4  2  9/b u    7  1  6/  v    8 10 11",
        '    "K" "u"         "v"        /    "H" "x" "y" "z" "x" "y" "z"/"G"/'
        '"a"      12   5   3   4   2   9/"b"       7   1   6   8  10  11',
        "G,K,H,0/" + "/".join(f"{','.join(cell)},{count}" for cell, count in THREE.items()),
        '"G" "K" "H" "Freq"/'
        + "/".join(f'"{i}" "{g}" "{k}" "{h}" {THREE[g, k, h]}' for i, (g, k, h) in enumerate(THREE, 1)),
        "G K H Freq/" + "/".join(f"{i} {' '.join(cell)} {THREE[cell]}" for i, cell in enumerate(THREE, 1)),
    ],
    ids=lambda text: text[:24],
)
def test_three_variables(saved, text):
    assert cells(saved(text)) == THREE


@pytest.mark.parametrize(
    "text",
    [
        "G,x,y,z/,n,n,n/a,12,5,3/b,4,2,9",
        "G,x,y,z/,-,-,-/a,１２,5,3/b,4,2,9",
        "G,H,,,Total/,x,y,z,/a,12,5,3,20/b,4,2,9,15/Total,16,7,12,35",
        ",n,n,n/H,x,y,z/G,,,/a,12,5,3/b,4,2,9",
        "G,H,count/a,x,12/,y,5/,z,3/b,x,4/,y,2/,z,9",
        "G,H,count/-,-,persons/a,x,12/a,y,5/a,z,3/b,x,4/b,y,2/b,z,9",
        "G  H/a  x    12/   y     5/   z     3/b  x     4/   y     2/   z     9",
        "   H/G    x  y  z/  a 12  5  3/  b  4  2  9",
        ",x,y,z,合計/a,12,5,3,20/b,4,2,9,15/合計,16,7,12,35",
        "G,H/" + "/".join(map(",".join, Counter(TWO).elements())) + "/Total,35",
    ],
    ids=lambda text: text[:24],
)
def test_two_variables(saved, text):
    assert cells(saved(text)) == TWO


@pytest.mark.parametrize("margins", [False, True])
@pytest.mark.parametrize("levels", [{}, {"a": 1, "b": 2, "u": 0, "v": 1, "x": 2019, "y": 2020, "z": 2021}])
@pytest.mark.parametrize("down", [1, 2])
def test_a_crosstab_of_pandas_in_every_form(tmp_path, margins, levels, down):
    expected = {tuple(str(levels.get(name, name)) for name in cell): count for cell, count in THREE.items()}
    seen = pd.DataFrame([[levels.get(name, name) for name in cell] for cell in Counter(THREE).elements()])
    variables = [seen[place].rename(name) for place, name in enumerate("GKH")]
    frame = pd.crosstab(variables[:down], variables[down:], margins=margins)
    frame.to_csv(tmp_path / "t.csv")
    frame.to_excel(tmp_path / "t.xlsx")
    (tmp_path / "t.txt").write_text(frame.to_string())
    for data in (frame, *(tmp_path / f"t.{suffix}" for suffix in ("csv", "xlsx", "txt"))):
        assert cells(Source(data)) == expected
        assert table(Source(data)).variables[:2] == ("G", "K")


def test_an_empty_cell_of_a_wide_table_is_a_gap(saved):
    found = layouts.read_table(saved("G,K,x,y/a,u,1,2/a,v,3,/b,u,5,6/b,v,7,8"), crosstabs.Choices())
    assert [*found.gaps] == [(0, 1, 1)]
    assert "row 3, column 'y'" in found.gaps[0, 1, 1]


def test_no_beside_yes_is_a_level(saved):
    assert table(saved("G,yes,no/a,5,1/b,3,2")).flat() == (5, 1, 3, 2)


def test_a_square_table_from_r_repeats_its_first_label(saved):
    assert table(saved('"a" "b" "c"/"a" 1 2 3/"b" 4 5 6/"c" 7 8 10')).flat() == (1, 2, 3, 4, 5, 6, 7, 8, 10)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("G,K,x,y/a,u,1,2/a,v,3,4/b,u,5,6/b,v,7,8/All,,16,21", "row 6 seems to be a total"),
        ("G,K,x,y,Total/a,u,1,2,3/a,v,3,4,7/b,u,5,6,11/b,v,7,8,16", "'Total' seems to be a total"),
        ("G,K,y,n/a,u,1,2/a,v,3,4/b,u,1,6/b,v,7,8", "--layout grid"),
        ("G,K,x,y/1,0,1,2/1,1,3,4/2,0,5,6/2,1,7,9", "--row-labels"),
        ("a,1950,2040,2077/b,1500,1300,900/c,1,2,3", "--header"),
        ("G,Jahr,x,y/a,2019,1,2/b,2021,3,4", "years"),
        ("G,year,x,y/a,2019,1,2/b,2021,3,4", "years"),
        ("G,x,y/a,,/b,3,4/c,5,6", "row 2, column 'x'"),
        ("G,x,y/a,few,many/b,3,4/c,5,6", "row 2, column 'x'"),
        ("NA,1,2/1,6,3/2,2,7", "row 1, column 1"),
        ("Details,Values/G,H/" + "/".join(map(",".join, Counter(TWO).elements())), "second header"),
    ],
    ids=lambda text: text[:24],
)
def test_a_doubtful_table(saved, text, message):
    with pytest.raises(BadInput, match=message):
        table(saved(text))


def test_numbered_variables_are_read_as_the_user_says(saved):
    source = saved("G,K,x,y/1,0,1,2/1,1,3,4/2,0,5,6/2,1,7,9")
    assert (table(source, row_labels=True).shape, table(source, row_labels=False).shape) == ((2, 2, 2), (4, 4))


@pytest.mark.parametrize(
    "text",
    [
        "species,count/,-/" + COUNTS,
        "species,count/name,(individuals)/" + COUNTS,
        "Details,Values/species,trees/" + COUNTS,
        "species,0/" + COUNTS,
        "Year,2020//" + COUNTS,
        "Site:,North/Year:,2020//Baum,Stück/" + COUNTS,
        "species,count/" + COUNTS + "//Year,2020",
        "species,count/" + COUNTS.replace("/elm", "/species,count/elm"),
        "species,count/" + COUNTS.replace(",12", ",12,,by the gate") + "/-----,--/Total,21",
        "種,個体数/楢,１２/梣,５/楡,２/櫟,１/樅,１/合計,２１",
        "| species | count |/|---|---:|/" + "/".join(f"| {name} | {count} |" for name, count in TREES.items()),
        "species,count,%/oak,12,57.1/ash,5,23.8/elm,2,9.5/yew,1,4.8/fir,1,4.8/Total,21,100",
        "species,A,B,Total/oak,10,2,12/ash,1,4,5/elm,2,0,2/yew,0,1,1/fir,1,0,1",
        ",oak,ash,elm,yew,fir/0,12,5,2,1,1",
        "Trees/species,oak,ash,elm,yew,fir,Total/count,12,5,2,1,1,21",
        "frequency,1,2,5,12/species,2,1,1,1",
        "q/    ash     fir     oak     elm     yew /      5       1      12       2       1 ",
        '"species"/' + "/".join(f'"{i}" "{name}"' for i, name in enumerate(SEEN, 1)),
        '"","x"/' + "/".join(f'"{i}","{name}"' for i, name in enumerate(SEEN, 1)),
        ",species/" + "/".join(f"{i},{name}" for i, name in enumerate(SEEN)),
        '"x"/' + "/".join(f'"{name}"' for name in SEEN),
        "Survey/species/" + "/".join(SEEN) + "/Total: 21",
        "species/" + "/".join(SEEN).replace("oak", "ｏａｋ", 1) + "//Source: a notebook",
    ],
    ids=lambda text: text[:24],
)
def test_species(saved, text):
    assert species(saved(text)) == SPECTRUM


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("species,first seen/oak,2019/ash,2020/elm,1998", "years"),
        ("tree,2020/" + COUNTS, "a year or a count"),
        ("species,count/" + COUNTS + "/:", "row 7"),
        ("species,count/box,-/" + COUNTS, "row 2"),
        ("species,count/box,(many)/" + COUNTS, "row 2"),
        ("species,A,B,Total/oak,10,2,12/ash,1,4,6/elm,2,0,2", "--column"),
        ("species/oak/ash/species/oak", "row 4 repeats the header"),
    ],
    ids=lambda text: text[:24],
)
def test_doubtful_species(saved, text, message):
    with pytest.raises(BadInput, match=message):
        species(saved(text))


def test_words_that_look_like_more(saved):
    assert species(saved("word,count/year,2020/the,3000/of,5")) == ((5, 1), (2020, 1), (3000, 1))
    found = abundances.read_species(saved("species/oak/Oak./oak/ash"), abundances.Choices())
    assert found.spectrum.k == 3
    assert "'oak' and 'Oak.' are counted apart" in found.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "plot,Trees,,Bushes,/,oak,ash,elm,yew/p,1,0,0,1/q,3,1,0,0/r,1,1,1,0",
        "kind,tree,tree,bush,bush/species,oak,ash,elm,yew/plot,,,,/p,1,0,0,1/q,3,1,0,0/r,1,1,1,0",
        "species,Year,,/,2019,2020,2021/oak,1,3,1/ash,0,1,1/elm,0,0,1/yew,1,0,0",
        "species,p,q,r/year,2019,2020,2021/oak,1,3,1/ash,0,1,1/elm,0,0,1/yew,1,0,0",
        "Baum,2019,2020,2021/oak,1,3,1/ash,0,1,1/elm,0,0,1/yew,1,0,0",
        "plot,x,y,n,z/p,Y,N,N,Y/q,Y,Y,N,N/r,Y,Y,Y,N",
        '"oak" "ash" "elm" "yew"/"p" TRUE FALSE FALSE TRUE/"q" TRUE TRUE FALSE FALSE/"r" TRUE TRUE TRUE FALSE',
        "Plots of 2020//plot oak ash elm yew/p 1 - - 1/q 3 1 - -/r 1 1 1 -",
        "Survey/1,0,0,1/1,1,0,0/1,1,1,0",
        "Survey/plot,species/1,oak/1,yew/2,oak/2,ash/3,oak/3,ash/3,elm",
        "plot species Freq/1 p oak 1/2 p yew 1/3 q oak 3/4 q ash 1/5 r oak 1/6 r ash 1/7 r elm 1/8 q elm 0",
    ],
    ids=lambda text: text[:24],
)
def test_features(saved, text):
    assert features(saved(text)) == PLOTS


def test_a_plot_without_features_is_no_part_of_the_header(saved):
    assert features(saved(",Trees,,Bushes,/plot,oak,ash,elm,yew/o,,,,/p,x,,,x/q,x,x,,/r,x,x,x,")) == (4, PLOTS[1])


def test_a_feature_that_first_comes_late_is_no_label(saved):
    rows = "".join(f"/p{i},1," for i in range(1100))
    assert features(saved(f"plot,oak,yew{rows}/last,1,1")) == (1101, ((1, 1), (1101, 1)))


def test_numbers_that_may_label_features_or_individuals(saved):
    assert features(saved("frequency,species,remark/1,20,ok/2,7,ok/5,1,ok"), individuals=9)[1] == (
        (1, 20),
        (2, 7),
        (5, 1),
    )
    with pytest.raises(BadInput, match="--layout"):
        features(saved("species,frequency/8,1/7,2/1,5"), individuals=9)
    with pytest.raises(BadInput, match="--by"):
        features(source := saved("Fläche,oak,ash,elm,yew/11,2,0,0,5/12,3,4,0,0/13,1,1,7,0"))
    assert features(source, by=("Fläche",)) == PLOTS


def test_a_column_of_years_is_no_feature(saved):
    with pytest.raises(BadInput, match="'Jahr' seems to hold years"):
        features(saved("plot,Jahr,oak,ash/p,2019,1,0/q,2020,0,4/r,2020,3,1"))


def test_an_index_of_numbers_is_no_count():
    frame = pd.DataFrame({"People": [1, 2, 3, 5]}, pd.MultiIndex.from_product([[1, 2], [1, 2]], names=["G", "H"]))
    assert table(Source(frame)).flat() == (1, 2, 3, 5)


def test_merged_cells(saved):
    top = [["G * H Crosstabulation"], [None, None, "H", None, None, "Total"], [None, None, "x", "y", "z"]]
    rows = [["G", "a", 12, 5, 3, 20], [None, "b", 4, 2, 9, 15], ["Total", None, 16, 7, 12, 35]]
    assert cells(saved([*top, *rows], "C2:E2", "F2:F3", "A4:A5", "A6:B6")) == TWO
    pairs = [["plot", "species"], ["p", "oak"], [None, "yew"], ["q", "oak"], [None, "ash"], ["r", "oak"]]
    pairs += [[None, "ash"], [None, "elm"]]
    assert features(saved(pairs, "A2:A3", "A4:A5", "A6:A8")) == PLOTS
    with pytest.raises(BadInput, match=r"row 3.*missing"):
        features(saved(pairs))
    with pytest.raises(BadInput, match=r"row 3.*missing"):
        species(saved([["species", "count"], ["oak", 3], ["ash"], ["elm", 1]], "B2:B3"))


def with_value(source, value, is_computed):
    """As a program that stores the values of formulas would save it."""
    with zipfile.ZipFile(source.data) as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    with zipfile.ZipFile(source.data, "w") as book:
        for name, text in parts.items():
            text = text.replace("<v />", "<v></v>").replace("<v/>", "<v></v>").replace("<v></v>", f"<v>{value}</v>")
            book.writestr(name, text.replace('fullCalcOnLoad="1"', "") if is_computed else text)
    return source


def test_formulas(saved):
    rows = [["G", "x", "y", "z", "Total"], ["a", 12, 5, 3, "=SUM(B2:D2)"], ["b", 4, 2, 9, "=SUM(B3:D3)"]]
    assert cells(saved([*rows, ["Total", "=B2+B3", "=C2+C3", "=D2+D3", "=E2+E3"]])) == TWO
    rows = [["species", "count"], ["oak", "=1.2*10"], *map(list, [*TREES.items()][1:])]
    assert species(with_value(saved(rows), "12.000000000000002", True)) == SPECTRUM
    assert species(with_value(saved(rows), 0, True)) == SPECTRUM[:-1]
    for prepared in (lambda source: source, lambda source: with_value(source, 0, False)):
        with pytest.raises(BadInput, match="formula in cell B2"):
            species(prepared(saved(rows)))


def test_plain_grids_are_never_taken_for_anything_else(saved):
    rng = random.Random(0)
    for _ in range(200):
        size = rng.randint(2, 4)
        names = rng.sample(["low", "high", "A", "B", "yes", "none", "x", "old oak"], size)
        counts = [[rng.choice([0, 1, 1, 2, 3, 17]) for _ in names] for _ in names]
        rows = [
            [*rng.choice([[], [""], ["G"]]), *names],
            *([name, *row] for name, row in zip(names, counts, strict=True)),
        ]
        text = rng.choice(["", "Survey/", "Survey of trees//"]) + "/".join(";".join(map(str, row)) for row in rows)
        assert table(saved(text), totals=False).flat() == tuple(itertools.chain(*counts)), text


def test_a_remedy_is_an_argument_where_there_is_no_command(saved):
    with pytest.raises(BadInput, match="the decimal mark with decimal="):
        claim_counts.read_claims(saved("claims;policies/0;7.840/1;317"), claim_counts.ClaimChoices())
    with pytest.raises(BadInput, match=r"the data: .*'--x', '--y' all hold numbers; choose the counts with column="):
        species(Source({"species": ["a", "b"], "--x": [3, 5], "--y": [4, 9]}))
