from collections import Counter

import numpy as np
import pandas as pd
import pytest

from finetti import BadInput, empirical_bayes

TABLE = {0: 60, 1: 12, 2: 0, 3: 2}
EACH = [0] * 30 + [3, 1] * 2 + [1] * 10 + [0] * 30
FRAME = pd.DataFrame({"policy": range(1, 75), "age": [20 + i % 9 for i in range(74)], "claims": EACH})


@pytest.fixture
def saved(tmp_path):
    def write(text):
        (tmp_path / "claims.csv").write_text(text, encoding="utf-8")
        return tmp_path / "claims.csv"

    return write


@pytest.mark.parametrize(
    "data",
    [
        TABLE,
        {"3": 2, "0": 60, "1": 12},
        Counter(EACH),
        [60, 12, 0, 2],
        np.bincount(EACH),
        [(0, 60), (1, 12), (3, 2)],
        {"policies": [60, 12, 2], "claims": [0, 1, 3]},
        pd.DataFrame([TABLE]),
        pd.Series(TABLE),
        pd.Series({0: 60, 1: 12, 3: 2}),
        pd.Series(EACH).value_counts(),
        FRAME,
        FRAME.claims,
        FRAME.claims.value_counts(),
        FRAME.groupby("claims").size(),
    ],
    ids=lambda data: type(data).__name__,
)
def test_containers(data):
    assert empirical_bayes(data).counts == TABLE


def test_the_claims_of_each_policy():
    assert empirical_bayes(EACH, "policies").counts == TABLE
    assert empirical_bayes({f"P{i}": k for i, k in enumerate(EACH)}, "policies").counts == TABLE
    assert empirical_bayes(FRAME.rename(columns={"claims": "falls"}), "policies", claims="falls").counts == TABLE
    assert empirical_bayes([1, 0, 2], "table").counts == {0: 1, 1: 0, 2: 2}


@pytest.mark.parametrize(
    "text",
    [
        "claims,policies\n0,60\n1,12\n3,2\n",
        "Number of policyholders;Number of claims\n2;3\n12;1\n60;0\n",
        "0 60\n1 12\n2 0\n3 2\n",
        "goals,matches\n0,60\n1,12\n3,2\n",
        "Motor claims in one year\n\nk,count,share\n0,60,0.81\n1,12,0.16\n3,2,0.03\nTotal,74,1\n",
        "claims,policies\n0,60\n1,12\n3,2\n4+,0\n",
        "Claims\t0\t1\t2\t3\nCounts\t60\t12\t0\t2\nRobbins\t0.2\t0\t-\t0\n",
        "Claims,0,1,3,Total\nPolicies,60,12,2,74\n",
        "0,1,2,3\n60,12,0,2\n",
        "60,12,0,2\n",
        "policies\n60\n12\n0\n2\n",
        "id,claims\n" + "".join(f"{i},{k}\n" for i, k in enumerate(EACH)),
        "policy,claims\n" + "".join(f"P{i},{k}\n" for i, k in enumerate(EACH)) + "Total,18\n",
    ],
)
def test_files(saved, text):
    assert empirical_bayes(saved(text)).counts == TABLE


@pytest.mark.parametrize("label", ["3+", "+3", ">=3", "≥ 3", ">2", "3 or more", "More than 2", "3 and over"])
def test_an_open_class_needs_an_assumption(saved, label):
    for data in (saved(f"claims,policies\n0,60\n1,12\n{label},2\n"), {0: 60, 1: 12, label: 2}):
        for too_few in (None, 2):
            with pytest.raises(BadInput, match="open_class=3"):
                empirical_bayes(data, open_class=too_few)
        found = empirical_bayes(data, open_class=4)
        assert (found.counts[3], found.counts[4]) == (0, 2)
        assert "taken to have 4 claims" in found.notes[0]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (EACH, "two ways"),
        ([12, 7, 30, 3, 25], "two ways"),
        ([], "no data"),
        (pd.Series(EACH, name="count")[lambda claims: claims.index % 7 > 0], "two ways"),
        ("class,policies\nnone,600\none,12\ntwo or more,2\n", "not clear"),
        ("claims,policies\n0 claims,600\n1 claim,12\n2+ claims,2\n", "not a number"),
        ({0: 0, 1: 0}, "no policy"),
        ({0: 5, -1: 2}, "negative"),
        ({0: 0.8, 1: 0.2}, "fractional"),
        ({0: 5, "1-2": 2}, "pools"),
        ({0: 5, "1+": 2, 2: 1}, "overlaps"),
        ({0: 5, "many": 2}, "not a number"),
        ("claims,policies\n0,60\n1,\n2,3\n", "row 3.*missing"),
        ("claims,policies\n0,60\n1,12\n1,3\n", "twice"),
        ("claims,policies\n0,60\n1,12\nTotal,80\n", "add up to 72"),
        ("claims,men,women\n0,60,50\n1,12,9\n", "policies="),
        ("1,0\n2,3\n3,1\n", "not clear"),
        ("Claims,0,1,2+\nPolicies,60,12,2\n", "open class"),
        ("claims,amount\n0,0\n1,300\n0,0\n2,900\n", "policies="),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused(saved, data, message):
    with pytest.raises(BadInput, match=message):
        empirical_bayes(saved(data) if isinstance(data, str) else data)
