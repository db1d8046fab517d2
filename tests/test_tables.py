"""Tables of every column type, against edges worked out with pandas."""

import operator
from datetime import date, time
from decimal import Decimal
from functools import reduce

import numpy as np
import pandas as pd
import pytest

from hyperlit.core.errors import InputError
from hyperlit.core.hypergraph import Hypergraph
from hyperlit.tables import words
from hyperlit.tables.cells import TableOptions
from hyperlit.tables.encoding import Encoding, fit_encode
from hyperlit.tables.summary import summarise


def members(graph):
    columns = graph.tails.toarray().T > 0
    return {e: set(graph.nodes[held]) for e, held in zip(graph.edges, columns, strict=True)}


def mixed_table(rng, rows):
    table = pd.DataFrame(
        {
            "colour": rng.choice(["red", "green", "blue"], rows),
            "flag": rng.random(rows) < 0.3,
            "size": rng.normal(size=rows),
            "gain": rng.integers(1, 10**5, rows) * (rng.random(rows) < 0.08),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D"),
            "tags": [";".join(rng.choice(list("abcdef"), rng.integers(4))) for _ in range(rows)],
        }
    ).astype({"flag": "boolean"})
    table = table.mask(rng.random(table.shape) < 0.1)
    return table.assign(serial=np.arange(rows), key=[f"k{i}" for i in range(rows)])


@pytest.mark.parametrize("seed, rows", list(enumerate([1, 7, 40, 300, 6000])))
def test_edges_do_not_depend_on_the_order_or_split_of_rows(seed, rows):
    rng = np.random.default_rng(seed)
    table, options = mixed_table(rng, rows), TableOptions(lists={"tags": ";"})
    whole, data = fit_encode(table, options)
    pieces = np.split(rng.permutation(rows), np.sort(rng.integers(0, rows + 1, 5)))
    summaries = [summarise(table.iloc[piece], options) for piece in pieces]
    pieced = Encoding(reduce(operator.add, summaries[:3]) + reduce(operator.add, summaries[3:]))
    assert pieced.edges.equals(whole.edges) and pieced.columns.equals(whole.columns)
    for piece in pieces:
        assert (pieced.encode(table.iloc[piece]).pins != data.pins[piece]).nnz == 0


def test_categories_are_the_groups_of_pandas():
    table = mixed_table(np.random.default_rng(0), 200)[["colour", "flag"]].rename(index=str)
    expected = {
        f"{name} = {value}": set(rows.index)
        for name in table
        for value, rows in table.groupby(name)
    }
    assert members(Hypergraph.from_table(table)) == expected


def test_a_column_of_mostly_zeros_keeps_bins_for_the_rest():
    gain = np.append(np.zeros(9200), np.random.default_rng(0).lognormal(8, 1, 800))
    sizes = Hypergraph.from_table(pd.DataFrame({"gain": gain})).tails.sum(axis=0)
    assert sizes[0] == 9200 and len(sizes) == 10 and set(sizes[1:]) <= {88, 89}


def test_identifiers_change_nothing_and_measurements_stay():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "weight": rng.random(500),
            "price": rng.permutation(10**6)[:500],
            "day": pd.date_range("2020-01-01", periods=500),
        }
    )
    plain = Hypergraph.from_table(table)
    assert len(plain.edges) == 30
    with_ids = table.assign(
        row=np.arange(500),
        shuffled=rng.permutation(700)[:500] + 1000.0,
        customer_id=rng.permutation(10**6)[:500],
        code=[f"C{i}" for i in range(500)],
        stored=pd.Categorical([f"C{i}" for i in range(500)]),
    )
    assert members(Hypergraph.from_table(with_ids)) == members(plain)
    assert len(Hypergraph.from_table(with_ids, numeric=["row"]).edges) == 40


@pytest.mark.parametrize(
    "low, high, dtype",
    [
        (1, 2, "Int64"),
        (1, 2, "category"),
        (1, 2, "Sparse[float]"),
        (1, 2, "float16"),
        (1, 2, "int64[pyarrow]"),
        (-np.inf, np.inf, float),
        (10**30, 10**31, object),
        (1j, 2j, object),
        (False, True, object),
        ("a", "b", "string"),
        (b"a", b"\xff", object),
        (1, "b", object),
        ({"a": 1}, {"a": 2}, object),
        (["a"], ("b",), object),
        (Decimal("1.5"), Decimal("2.5"), object),
        (date(1500, 1, 1), date(9999, 12, 31), object),
        (time(1), time(2), object),
        ("2020-01-01", "2020-01-02", "datetime64[ns, Europe/Paris]"),
        ("2020-01", "2020-02", "period[M]"),
        ("1h", "2h", "timedelta64[ns]"),
        (pd.Interval(0, 1), pd.Interval(1, 2), "interval"),
    ],
)
def test_every_dtype_groups_equal_cells_and_skips_missing_ones(low, high, dtype):
    table = pd.DataFrame({"x": pd.Series([low, high, None, low, high], dtype=dtype)})
    assert sorted(map(sorted, members(Hypergraph.from_table(table)).values())) == [[0, 3], [1, 4]]


def test_column_options():
    table = pd.DataFrame(
        {
            "secret": ["a", "a", "b"],
            "postcode": [10115, np.nan, 10115],
            "authors": ["Ann; Bo", "Bo", None],
            "note": ["Late, very late", "not LATE", ""],
            "age": ["31", "?", "31.0"],
        }
    )
    options = {"ignore": ["secret"], "categorical": ["postcode"], "numeric": ["age"]}
    graph = Hypergraph.from_table(table, lists={"authors": ";"}, text=["note"], **options)
    assert members(graph) == {
        "postcode = 10115": {0, 2},
        "authors has Ann": {0},
        "authors has Bo": {0, 1},
        "note has late": {0, 1},
        "age = 31": {0, 2},
    }


def test_new_rows_may_store_the_same_values_in_other_types():
    table = pd.DataFrame({"code": [1.0, 2.0], "day": pd.to_datetime(["2020-01-01", "2021-01-01"])})
    encoding, data = fit_encode(table, TableOptions(categorical=["code"]))
    retyped = pd.DataFrame({"day": ["2020-01-01", "2021-01-01"], "code": ["1", "2"]})
    assert (encoding.encode(retyped).pins != data.pins).nnz == 0
    assert encoding.encode(pd.DataFrame({"day": [None], "code": [None]})).pins.nnz == 0


def test_too_many_values_are_left_out_or_refused(monkeypatch):
    monkeypatch.setattr(words, "MAX_VALUES", 50)
    table = pd.DataFrame({"user": [f"u{i // 2}" for i in range(200)]})
    summary = reduce(operator.add, [summarise(table[i::7], TableOptions()) for i in range(7)])
    assert Encoding(summary).columns.loc["user", "remark"] == "too many different values"
    with pytest.raises(InputError, match="'user' has more than the limit"):
        Hypergraph.from_table(table, categorical=["user"])


def test_tables_without_rows_or_columns():
    assert Hypergraph.from_table(pd.DataFrame({"a": []})).tails.shape == (0, 0)
    assert Hypergraph.from_table(pd.DataFrame(index=[1, 2])).tails.shape == (2, 0)


@pytest.mark.parametrize(
    "table, message",
    [
        (pd.DataFrame({"a": [1, 2]}, index=[0, 0]), "reset_index"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "column name 'a' occurs more than once"),
        ([[1, 2]], "DataFrame"),
    ],
)
def test_bad_tables_are_refused(table, message):
    with pytest.raises(InputError, match=message):
        Hypergraph.from_table(table)


@pytest.mark.parametrize("store", [list, str])
@pytest.mark.parametrize(("high", "width", "kind"), [(50, 2, "list"), (4, 10, "vector")])
def test_arrays_of_whole_numbers_are_ids_unless_they_often_repeat(store, high, width, kind):
    cells = np.random.default_rng(0).integers(high, size=(300, width)).tolist()
    encoding, _ = fit_encode(pd.DataFrame({"x": list(map(store, cells))}), TableOptions())
    assert encoding.columns.loc["x", "treatment"] == kind
