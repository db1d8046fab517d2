"""Related tables, and Polars and Arrow tables in place of pandas."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal
from sklearn.model_selection import cross_val_score

import hyperlit as hl
from hyperlit.tables.cells import TableOptions
from hyperlit.tables.related import joined, relate

pytestmark = pytest.mark.filterwarnings("error::hyperlit.InputWarning")
COUNT = 160
rng = np.random.default_rng(0)
TRUTH = np.arange(COUNT) % 2
CUSTOMERS = pd.DataFrame({"customer": [f"c{n}" for n in range(COUNT)], "age": rng.random(COUNT)})
CUSTOMERS["churn"] = pd.Series(TRUTH[:40], dtype="Int64")
OWNERS = rng.permutation(np.arange(COUNT).repeat(8))
SIDE, SIZE = TRUTH[OWNERS], len(OWNERS)
SIGNALS = {
    "product": [f"p{n}" for n in 30 * SIDE + rng.integers(30, size=SIZE)],
    "code": SIDE + 2 * rng.integers(30, size=SIZE),
    "amount": SIDE + rng.normal(0, 0.7, SIZE),
    "state": np.where(rng.random(SIZE) < 0.15 + 0.7 * SIDE, "returned", "kept"),
    "day": pd.Timestamp("2024") + pd.to_timedelta(rng.integers(90, size=SIZE) + 90 * SIDE, "D"),
    "note": [f"parcel {n} came {['early', 'broken'][s]} this week" for n, s in enumerate(SIDE)],
    "photo": list(SIDE[:, None] + rng.normal(size=(SIZE, 3))),
    "extras": [f"{['bag', 'box'][s]};x{n % 9}" for n, s in enumerate(SIDE)],
}
ORDERS = pd.DataFrame({"customer": CUSTOMERS["customer"].to_numpy()[OWNERS], **SIGNALS})


def summary(parents, *link, **options):
    relations, _ = relate(parents, {"orders": link}, TableOptions(**options), "churn")
    return joined(parents, relations).drop(columns=parents.columns)


@pytest.mark.parametrize("column", SIGNALS)
def test_each_kind_of_column_informs_the_parent(column):
    related = {"orders": (ORDERS[["customer", column]], "customer")}
    result = hl.classify(CUSTOMERS, "churn", related=related)
    assert (result.table["predicted"] == TRUTH)[40:].mean() > 0.9
    assert f"orders.{column}" in result.explain(101).edges.index[0]


def test_the_statistics_are_those_of_pandas():
    found, groups = summary(CUSTOMERS, ORDERS, "customer"), ORDERS.groupby(OWNERS)
    for how in ("mean", "min", "max", "sum"):
        assert np.allclose(found[f"orders.amount ({how})"], groups["amount"].agg(how), atol=1e-6)
    assert found["orders.day (max)"].tolist() == groups["day"].max().tolist()
    assert list(map(set, found["orders.product"])) == groups["product"].agg(set).tolist()
    returned = (ORDERS["state"] == "returned").groupby(OWNERS).mean()
    assert np.allclose(found["orders.state (share of returned)"], returned)


def test_the_order_of_the_children_does_not_matter():
    one, other = (
        hl.classify(CUSTOMERS, "churn", related={"orders": (orders, "customer")})
        for orders in (ORDERS, ORDERS[::-1])
    )
    assert_frame_equal(one.probabilities, other.probabilities)


@pytest.mark.parametrize(
    ("parents", "children", "counts"),
    [
        ([7, 8, 9], [7.0, 7.0, None, 9.0], [2, 0, 1]),
        ([7, 8], ["7", " 8", "8.0", "08"], [1, 2]),
        ([2**60, 2**60 + 1], [2**60 + 1], [0, 1]),
        (["ann", "bob"], ["ANN", "Ann ", "cy"], [2, 0]),
        (["aB", "Ab"], ["aB", "aB", "ab"], [2, 0]),
        (["ann", "ann", None], ["ann", None, ""], [1, 1, 0]),
    ],
)
def test_keys_match_as_they_are_meant(parents, children, counts):
    parents, children = pd.DataFrame({"id": parents}), pd.DataFrame({"buyer": children})
    for table in (parents, parents.set_index("id")):
        assert summary(table, children, "buyer", "id")["orders (count)"].tolist() == counts


def test_options_name_the_columns_of_a_child():
    orders = ORDERS[["customer", "code", "amount"]]
    found = summary(CUSTOMERS, orders, ignore=["orders.amount"], categorical=["orders.code"])
    assert list(found) == ["orders (count)", "orders.code"]


def test_a_copy_of_the_labels_is_left_out():
    with pytest.warns(hl.InputWarning, match="orders.churn"):
        found = summary(CUSTOMERS, ORDERS[["customer"]].assign(churn=SIDE), "customer")
    assert list(found) == ["orders (count)"]
    assert "orders.churn" in summary(CUSTOMERS, ORDERS.assign(churn=ORDERS["state"]), "customer")


def test_new_rows_bring_their_children():
    orders = ORDERS[["customer", "product", "amount"]]
    old, new, theirs = CUSTOMERS[:120], CUSTOMERS[120:], orders[OWNERS >= 120]
    result = hl.classify(old, "churn", related={"orders": (orders[OWNERS < 120], "customer")})
    answers = result.predict(new, related={"orders": (theirs, "customer")})
    assert (answers["predicted"] == TRUTH[120:]).all()
    assert_frame_equal(result.predict(new[:1], related={"orders": theirs}), answers[:1])
    with pytest.warns(hl.InputWarning, match=r"orders \(count\)"):
        result.predict(new, related={"orders": theirs[:0]})
    with pytest.warns(hl.InputWarning, match="'orders.amount'.*out of range"):
        result.predict(new, related={"orders": theirs.assign(amount=100 * theirs["amount"])})
    with pytest.warns(hl.InputWarning, match="as it was at the fit"):
        assert_frame_equal(result.predict(old[40:]), result.table[40:])
    with pytest.raises(hl.InputError, match="nothing on these rows"):
        result.predict(new)
    with pytest.raises(hl.InputError, match="no related table 'order'"):
        result.predict(new, related={"order": theirs})


def test_the_estimator_takes_related_tables():
    model = hl.HypergraphClassifier(
        "spreading", related={"orders": ORDERS[["customer", "product"]]}
    )
    assert cross_val_score(model, CUSTOMERS[["customer"]], TRUTH, cv=2).min() > 0.9


@pytest.mark.parametrize(
    ("related", "message"),
    [
        ([ORDERS], "tables by name"),
        ({"orders": ("customer", ORDERS)}, "a table and its key"),
        ({"orders": (ORDERS, "costumer")}, "in 'orders'.*did you mean 'customer'"),
        ({"orders": (ORDERS, "product")}, "in the table, there is no column 'product'"),
        ({"orders": (ORDERS, "product", "customer")}, "no row of 'orders' belongs"),
        ({"orders": (ORDERS[:0], "customer")}, "no row of 'orders' belongs"),
        ({"orders": ORDERS.assign(age=1)}, "the tables share: customer, age"),
    ],
)
def test_a_wrong_link_is_refused(related, message):
    with pytest.raises(hl.InputError, match=message):
        hl.classify(CUSTOMERS, "churn", related=related)


@pytest.mark.parametrize("library", ["polars", "arrow"])
def test_other_tables_give_the_answers_of_pandas(library, tmp_path):
    def converted(table):
        table = pa.Table.from_pandas(table, preserve_index=False).replace_schema_metadata()
        return table if library == "arrow" else pytest.importorskip("polars").from_arrow(table)

    def answers(convert):
        related = {"orders": (convert(ORDERS.drop(columns="note")), "customer")}
        features = convert(CUSTOMERS[["age"]])
        hl.classify(convert(CUSTOMERS), "churn", features, related=related).save(tmp_path / "m")
        return hl.load(tmp_path / "m").predict(convert(CUSTOMERS), features, related)

    assert_frame_equal(answers(converted), answers(pd.DataFrame))
