"""Files and containers as they come. A reading is right if it gives the counts that were written."""

import zipfile
from collections import Counter

import numpy as np
import openpyxl
import pandas as pd
import pytest

import finetti
from finetti.reading import sheets
from finetti.reading.abundances import Choices, from_python, from_sheet
from finetti.reading.numerals import count
from finetti.reading.sources import Source

COUNTS = {"Quercus alba": 1234, "Érable": 12, "Pinus": 5, "total": 2, "Ulmus": 1, "Tilia": 1}
SPECTRUM = ((1, 2), (2, 1), (5, 1), (12, 1), (1234, 1))
SEQUENCE = [name for turn in range(1234) for name, times in COUNTS.items() if turn < times]


def lines(form, items=COUNTS):
    return "".join(form.format(*item, i=i) + "\n" for i, item in enumerate(dict(items).items(), 1))


CLEAN = "species,count\n" + lines("{},{}")
PAIRS = lines("{},{}", SPECTRUM)


@pytest.fixture
def read(tmp_path):
    def reading(content, layout=None, column=None, label=(), **options):
        path = content
        if isinstance(content, str | bytes):
            path = tmp_path / "data.csv"
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return from_sheet(Source(path, **options).cells(), Choices(layout, column, label))

    return reading


READABLE = {
    "clean": (CLEAN, {}),
    "byte-order mark and CRLF": ("\ufeff" + CLEAN.replace("\n", "\r\n"), {}),
    "old Macintosh": (CLEAN.replace("\n", "\r"), {}),
    "Windows accents": (CLEAN.encode("cp1252"), {}),
    "UTF-16": (CLEAN.encode("utf-16"), {"encoding": "utf-16"}),
    "semicolons and decimal commas": ("Art;Anzahl\n" + lines("{};{},0"), {}),
    "Excel's hint": ("sep=;\n" + lines("{};{}"), {}),
    "tabs": (lines("{}\t{}.0"), {}),
    "spaces": ("species count\n" + lines("{}   {}"), {}),
    "uniq -c": (lines("   {1} {0}"), {}),
    "padding and blank rows": (CLEAN.replace(",", " , ").replace("\n", "\n\n,\n"), {}),
    "title and note": ("Trees of the plot, 2010\n\n" + CLEAN + "\nCounted in May\n", {}),
    "title over unknown headers": ("Census,\nBaum,Stück\n" + lines("{},{}"), {}),
    "comments": ("# made by hand, in 2010\n" + CLEAN, {}),
    "totals row": (CLEAN + "Total,1255\n", {}),
    "totals row first": ("species,count\nAll trees,1255\n" + lines("{},{}"), {}),
    "bare totals row": (CLEAN + ",1255\n", {}),
    "subtotal": (CLEAN.replace("Pinus", "Subtotal,1246\nPinus"), {}),
    "zero counts": (CLEAN + "Abies,0\n", {}),
    "repeated species": (CLEAN.replace("1234", "1000") + "Quercus\u00a0alba,234\n", {}),
    "by site": ("site,species,count\n" + lines("A,{},{}").replace("1234", "1000") + "B,Quercus alba,234\n", {}),
    "genus and species": (
        "genus,species,count\nA,alba,1234\nB,alba,12\nA,x,5\nB,x,2\nC,x,1\nC,y,1\n",
        {"label": ("genus", "species")},
    ),
    "numeric labels": ("species,count\n" + lines("10{i},{1}"), {}),
    "index column": (",species,count\n" + lines("{i},{},{}"), {}),
    "index without a header": (lines("{i},{},{}"), {}),
    "R's row names": ('"species" "count"\n' + lines('"{i}" "{}" {}'), {}),
    "a year as header": ("species,2019,2020\n" + lines("{},7,{}"), {"column": "2020"}),
    "column by place": (lines("{},7,{}"), {"column": 3}),
    "column but for case": ("species,Plots,Trees\n" + lines("{},7,{}"), {"column": "trees"}),
    "thousands commas": (CLEAN.replace("1234", '"1,234"'), {}),
    "thousands spaces": (CLEAN.replace("1234", "1\u202f234"), {}),
    "thousands points": (CLEAN.replace("1234", "1.234"), {"decimal": ","}),
    "three places": (lines("{};{},000").replace("1234,", "1.234,"), {}),
    "exponents": (CLEAN.replace("1234", "1.234e+03"), {}),
    "bare counts": (lines("{1}"), {"layout": "counts"}),
    "counts in a row": ("1234, 12, 5, 2, 1, 1", {"layout": "counts"}),
    "species across": ("a,b,c,d,e,f\n1234,12,5,2,1,1\n", {}),
    "spectrum": ("frequency,words\n" + PAIRS + "Total,6\n", {}),
    "spectrum reversed": ("species,frequency\n" + lines("{1},{0}", SPECTRUM), {}),
    "spectrum with remarks": ("r,species,remark\n" + lines("{},{},ok", SPECTRUM), {}),
    "spectrum with a zero row": ("r,m_r\n0,50\n" + PAIRS + "2000,0\n", {}),
    "histogram": (PAIRS.replace(",", " "), {"layout": "spectrum"}),
    "count then frequency": ("count,frequency\n" + PAIRS, {"layout": "spectrum"}),
    "sequence": ("species\n" + "\n".join(SEQUENCE), {}),
    "sequence without a header": ("\n".join(SEQUENCE), {}),
    "sequence under a title": ("Tree census\nspecies\n" + "\n".join(SEQUENCE), {}),
    "sequence of letters": ("".join("frmnjk"[[*COUNTS].index(x)] + "\n" for x in SEQUENCE), {}),
    "sequence by site": ("id,site,species\n" + "".join(f"{i},A,{x}\n" for i, x in enumerate(SEQUENCE)), {}),
    "names that end in numbers": ("".join(f"sp {[*COUNTS].index(x)}\n" for x in SEQUENCE), {}),
    "sequence of numbers": ("".join(f"{[*COUNTS].index(x)}\n" for x in SEQUENCE), {"layout": "sequence"}),
    "running text": (
        " ".join(x.replace(" ", "_") for x in SEQUENCE).replace("Pinus ", "Pinus\n"),
        {"delimiter": "space"},
    ),
    "one line of words": (" ".join(x.replace(" ", "_") for x in SEQUENCE), {}),
}

REFUSED = {
    "negative": (CLEAN.replace(",5", ",−5"), {}, "row 4, column 'count'.*negative"),
    "fractional": (CLEAN.replace(",5", ",5.5"), {}, "row 4.*fractional"),
    "fractional with a comma": (lines("{};{}").replace(";5", ";5,5"), {}, "row 3.*fractional"),
    "missing in the first row": (CLEAN.replace("1234", "NA"), {}, "row 2.*not a number"),
    "missing without a header": (lines("{},{}").replace("1234", "NA"), {}, "row 1.*not a number"),
    "missing in the last row": (CLEAN + "Abies,\n", {}, "row 8.*missing"),
    "no count at all": ("species,count\n" + lines("{},"), {}, "row 2.*missing"),
    "point or thousands": (CLEAN.replace("1234", "1.234"), {}, "row 2.*--decimal"),
    "one or a thousand": (CLEAN.replace("1234", "1.000"), {}, "row 2.*--decimal"),
    "unquoted thousands": (CLEAN.replace("1234", "1,234"), {}, "row 2 has 3 cells"),
    "huge": (CLEAN.replace("1234", "1e999999"), {}, "row 2.*limit"),
    "wrong total": (CLEAN + "Total,1300\n", {}, "row 8.*add up to 1255"),
    "unlabelled total": (lines("{1}") + "1255\n", {"layout": "counts"}, "row 7 is the sum"),
    "two counts": ("species,trees,plots\n" + lines("{},{},1"), {}, "'trees', 'plots'.*--column"),
    "unknown column": (CLEAN, {"column": "trees"}, "no column 'trees'"),
    "labels as the column": (CLEAN, {"column": "species"}, "holds labels"),
    "bare numbers": (lines("{1}"), {}, "--layout"),
    "bare pairs": (PAIRS, {}, "--layout"),
    "numeric labels alone": ("species\n3\n3\n4\n", {}, "--layout"),
    "an index alone": ("species,x\n" + lines("{0},{i}"), {}, "number the rows"),
    "measurements": ("species,height\nA,3\nB,4\nA,9\n", {}, "labels repeat.*--layout"),
    "epithets": ("genus,species,count\nA,alba,3\nB,alba,2\nA,x,1\n", {}, "--label"),
    "a frequency twice": ("frequency,words\n" + PAIRS + "2,7\n", {}, "row 7.*twice"),
    "a frequency missing": ("frequency,words\n" + PAIRS + ",3\n", {}, "row 7.*add up to 6"),
    "a header or a word": ("word,3\nof,2\nthe,10\n", {}, "row 1 may be a header"),
    "names or words": ("a b\nc a\nb b a\n", {}, "--delimiter"),
    "stray quote": ('a\n"b\nc\na\n', {}, "row 2 is not closed"),
    "UTF-16": (CLEAN.encode("utf-16"), {}, "--encoding"),
    "no such encoding": (CLEAN, {"encoding": "rot13"}, "not a text encoding"),
    "empty": ("\n\n", {}, "no data"),
    "header only": ("species,count\n", {}, "no data"),
}


@pytest.mark.parametrize("name", READABLE)
def test_a_file_gives_the_clean_counts(read, name):
    content, options = READABLE[name]
    assert read(content, **options).spectrum.pairs == SPECTRUM


@pytest.mark.parametrize("name", REFUSED)
def test_a_doubtful_file_is_refused_with_the_cause(read, name):
    content, options, message = REFUSED[name]
    with pytest.raises(finetti.BadInput, match=message):
        read(content, **options)


def test_what_is_left_out_is_told(read):
    assert read(CLEAN).notes == ()
    notes = read("Census\n" + CLEAN + "Total,1255\nSource: a notebook\n").notes
    assert notes == ("Left out as a title: row 1.", "Left out as a note: row 10.", "Left out as a total: row 9.")


@pytest.mark.parametrize("text", ["1,23", "1.2.3", "12 trees", "1_000", "inf", "0x10", "1e", "-", "²"])
def test_what_is_no_count(text):
    with pytest.raises(finetti.BadInput):
        count(text, ".")


def workbook(path, **pages):
    book = openpyxl.Workbook()
    for title, rows in pages.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
    book.save(path)
    return path


def test_workbooks(read, tmp_path):
    table = [["Census"], [], [None, "species", "count"], *([None, name, float(n)] for name, n in COUNTS.items())]
    path = tmp_path / "data.xlsx"
    assert read(workbook(path, About=[["Counted in May"]], Trees=table)).spectrum.pairs == SPECTRUM
    with pytest.raises(finetti.BadInput, match=r"'May', 'June'.*--sheet"):
        read(workbook(path, May=[["a", 1], ["b", 2]], June=table))
    assert read(path, sheet="June").spectrum.pairs == SPECTRUM
    with pytest.raises(finetti.BadInput, match=r"row 10.*fractional"):
        read(workbook(path, Trees=[*table, [None, "Abies", 1.234]]))
    path.write_text(CLEAN)
    with pytest.raises(finetti.BadInput, match="not an xlsx workbook"):
        read(path)


def test_input_past_a_limit_is_refused(read, tmp_path):
    with pytest.raises(finetti.BadInput, match="2,000,000 rows"):
        read("a\n" * (sheets.MAX_ROWS + 1))
    with pytest.raises(finetti.BadInput, match="50,000,000 bytes"):
        read(b"a" * (sheets.MAX_BYTES + 1))
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("xl/worksheets/sheet1.xml", b" " * (sheets.MAX_BYTES + 1))
    with pytest.raises(finetti.BadInput, match="bytes unpacked"):
        read(tmp_path / "packed.xlsx")
    with pytest.raises(finetti.BadInput, match=r"10\^12"):
        finetti.species({"a": 10**12, "b": 1})


NUMBERS = [[*COUNTS].index(name) for name in SEQUENCE]
CONTAINERS = {
    "dict": (COUNTS, None),
    "Counter of numbers": (Counter(NUMBERS), None),
    "dict of frequencies": (dict(SPECTRUM), "spectrum"),
    "dict of columns": ({"species": [*COUNTS], "count": np.array([*COUNTS.values()])}, None),
    "list of names": (SEQUENCE, None),
    "iterator": (iter(NUMBERS), "sequence"),
    "list of pairs": ([*COUNTS.items()], None),
    "array of counts": (np.array([*COUNTS.values(), 0], float), "counts"),
    "array of pairs": (np.array(SPECTRUM), "spectrum"),
    "Series of names": (pd.Series(SEQUENCE, dtype="category"), None),
    "Series of counts": (pd.Series(COUNTS), None),
    "value_counts": (pd.Series(SEQUENCE).value_counts(), None),
    "value_counts of numbers": (pd.Series(NUMBERS).value_counts(), None),
    "DataFrame": (pd.DataFrame({"species": [*COUNTS], "trees": [*COUNTS.values()]}).sort_values("trees"), None),
    "DataFrame of a spectrum": (pd.DataFrame(SPECTRUM, columns=["frequency", "words"]), None),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_container_gives_the_clean_counts(name):
    data, layout = CONTAINERS[name]
    assert from_python(data, Choices(layout)).spectrum.pairs == SPECTRUM


@pytest.mark.parametrize(
    ("data", "layout", "message"),
    [
        ([3, 1, 1], None, 'layout="counts"'),
        ({1: 998, 2: 1}, None, "layout="),
        ({"a": 2, "b": -1}, None, "key 'b'.*negative"),
        ([3, 1.5], "counts", "row 2.*fractional"),
        (np.array([3, np.nan]), "counts", "row 2 has no value"),
        ([3, float("inf")], "counts", "row 2.*limit"),
        (["a", None], None, "row 2 has no value"),
        (pd.Series([2, None], ["a", "b"], dtype="Int64", name="count"), None, "row 2.*missing"),
        ([True, False], "counts", "not a number"),
        ([0, 0], "counts", "every count is 0"),
        ([], None, "no data"),
        (7, None, "not data"),
    ],
)
def test_a_doubtful_container_is_refused(data, layout, message):
    with pytest.raises(finetti.BadInput, match=message):
        finetti.species(data, layout)


TREES = "species,count\noak,12\nash,5\nelm,2\nyew,1\nfir,1\n"


@pytest.mark.parametrize(
    ("content", "layout", "message"),
    [
        ("species,plot,count\noak,1,12\n,2,3\nash,1,5\n,2,1\nelm,1,2\n", None, "row 3, .* missing"),
        ("species,count\noak,12\n,3\n,4\n,6\nash,1\n", None, "row 3, .* missing"),
        ("year,oak,ash,elm,yew\n2020,12,5,2,1\n", None, "'year'"),
        ("name,species,count\nAnn,oak,12\nBob,ash,5\nCy,oak,2\n", None, "--label"),
        ("bird,seen,count\nrobin,dawn,12\nwren,noon,5\nrobin,dusk,2\n", None, "--label"),
        (TREES + "Total individuals,21\nTotal species,5\n", None, "row 8"),
        (TREES + "Total,21\nMean,4\nSpecies richness,5\n", None, "row 8"),
        (TREES + "\nNumber of species,5\n", None, "row 8"),
        ("species,count\noak,12\nash,5\nelm,2\nN,19\n", None, "row 5"),
        ('word\tcount\nthe\t30\n"Well\t4\nof\t2\nsir"\t1\nx\t1\n', None, "row 3"),
        ("nspecies,abundance\n60,1\n17,2\n9,3\n4,5\n", "spectrum", "--label"),
        ("species,individuals\n4,5\n9,3\n17,2\n60,1\n", None, "--layout"),
        ("f1,f2,f3,f4\n60,17,9,4\n", None, "frequencies"),
        ("f1,60\nf2,17\nf3,9\nf4,4\n", None, "frequencies"),
        ("species,trees\n", None, "no data"),
        ("oak:12\nash:5\nelm:2\n", None, "--delimiter"),
    ],
)
def test_what_looks_like_one_more_species_is_asked_about(read, content, layout, message):
    with pytest.raises(finetti.BadInput, match=message):
        read(content, layout)
