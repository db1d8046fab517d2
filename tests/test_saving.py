"""Saved models: the same answers in another process, and files of earlier releases."""

import json
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal
from scipy import sparse

import hyperlit as hl
from hyperlit.io.archive import Archive, read_archive, write_archive
from hyperlit.learning.task import METHODS

pytestmark = pytest.mark.filterwarnings("error::hyperlit.InputWarning")
VERSION_1 = Path(__file__).parent / "files" / "version-1.hyperlit"


def shops(count=80, seed=0):
    """A table with every kind of column, and its true classes."""
    rng, busy = np.random.default_rng(seed), np.arange(count) % 2
    noisy = busy + rng.normal(0, 0.25, (4, count))
    words = np.array([["quiet", "empty", "calm", "sleepy"], ["loud", "full", "hectic", "packed"]])
    table = {
        "size": noisy[0].round(3),
        "rent": [f"{1500 + 400 * x:.2f} €".replace(".", ",") for x in noisy[1]],
        "opened": pd.Timestamp("2020-01-01") + pd.to_timedelta((300 * noisy[2]).round(), "D"),
        "street": pd.Categorical(np.where(noisy[3] > 0.5, "main", "side")),
        "parking": pd.array(np.where(rng.random(count) < 0.1, None, busy == 0), "boolean"),
        "goods": [";".join(rng.choice(6, 2, replace=False).astype(str)) + f";g{b}" for b in busy],
        "days": [["mon", "sat"][: 1 + b] for b in busy],
        "review": [f"it was {' and '.join(rng.choice(words[b], 4))} today" for b in busy],
        "position": list(busy[:, None] + rng.normal(0, 0.5, (count, 3))),
    }
    names = pd.Index([f"shop {seed}-{at}" for at in range(count)], name="shop")
    truth = pd.Series(np.array(["slow", "busy"])[busy], names, name="trade")
    return pd.DataFrame(table, names), truth


def sales(table, truth):
    """Three sales for each shop."""
    rng, busy = np.random.default_rng(0), (truth == "busy").to_numpy().repeat(3)
    items = [f"item {at}" for at in 4 * busy + rng.integers(5, size=len(busy))]
    amounts = (5 + 3 * busy + rng.normal(size=len(busy))).round(2)
    return pd.DataFrame({"shop": table.index.repeat(3), "item": items, "amount": amounts})


def letters(texts):
    return [[text.count(letter) for letter in "aeilouy"] for text in texts]


def reloaded(result, folder, **options):
    result.save(folder / "model.hyperlit")
    return hl.load(folder / "model.hyperlit", **options)


FRESH = """
import pickle, sys, hyperlit as hl
jobs, found = pickle.load(sys.stdin.buffer), []
for path, new in jobs:
    model = hl.load(path)
    found.append(model.apply(*new) if new else model)
tables = [(it.table, it.probabilities, it.novelty, str(it.explain(it.names[-1]))) for it in found]
pickle.dump(tables, sys.stdout.buffer)
"""


def test_a_fresh_process_gives_the_same_answers(tmp_path):
    (table, truth), (new, new_truth) = shops(), shops(12, seed=1)
    labels, rng = truth[:20], np.random.default_rng(0)
    dense = np.asfortranarray(rng.normal(size=(80, 40)))
    counts = sparse.csr_array(dense * (dense > 1.2))
    few, few_new = table[["size", "street"]], new[["size", "street"]]
    groups = [list(table.index[at : at + 6 : 2]) for at in range(76)]
    H = hl.Hypergraph(groups, rng.random(76) + 0.5)
    directed = hl.Hypergraph.directed([(group[:1], group[1:]) for group in groups])
    related = {"sales": (sales(table, truth), "shop")}
    cases = [
        *((hl.classify(table, labels, method=m), [new]) for m in METHODS),
        (hl.classify(few, labels, dense, seed=3), [few_new, dense[:12]]),
        (hl.classify(few, labels, counts), [few_new, counts[:12]]),
        (
            hl.classify(few, labels, related=related),
            [few_new, None, {"sales": sales(new, new_truth)}],
        ),
        (hl.classify(H, labels, pd.DataFrame(dense, table.index)), None),
        (hl.classify(directed, labels, method="interval"), None),
    ]
    jobs = [(tmp_path / f"{at}.hyperlit", new) for at, (_, new) in enumerate(cases)]
    for (result, _), (path, _) in zip(cases, jobs, strict=True):
        result.save(path)
    run = subprocess.run(
        [sys.executable, "-c", FRESH], input=pickle.dumps(jobs), capture_output=True
    )
    assert run.returncode == 0, run.stderr.decode()
    for (result, new), found in zip(cases, pickle.loads(run.stdout), strict=True):
        expected = result.apply(*new) if new else result
        assert_frame_equal(found[0], expected.table, atol=1e-9)
        assert_frame_equal(found[1], expected.probabilities, atol=1e-9)
        assert_series_equal(found[2], expected.novelty, atol=1e-9)
        assert found[3] == str(expected.explain(expected.names[-1]))


def test_the_file_of_version_1_opens():
    model, (new, truth) = hl.load(VERSION_1), shops(12, seed=1)
    features = sparse.csr_array(np.eye(2)[np.arange(12) % 2])
    answers = model.predict(new, features, {"sales": sales(new, truth)})
    assert answers["predicted"].tolist() == truth.tolist()
    assert model.table["status"].value_counts().to_dict() == {"inferred": 24, "given": 16}
    kinds = "number number date category category list list text vector"
    assert model.columns["treatment"].tolist()[:9] == kinds.split()
    assert {"street = main", "goods has g1", "sales.item has item 0"} <= {*model.hypergraph.edges}
    rents = model.nodes.numbers[:, model.model.encoding.number_columns.index("rent")]
    assert 1300 < rents.mean() < 2100  # they have a decimal comma


def test_the_hypergraph_of_version_1_opens():
    model = hl.load(VERSION_1.with_stem("version-1-hypergraph"))
    H = model.hypergraph
    assert (list(H.nodes), list(H.edges), list(H.weights)) == ([*"axb"], ["in", "out"], [2, 1])
    assert H.tails.indices.tolist() == [0, 1] and H.heads.indices.tolist() == [1, 2]
    assert model.table["predicted"].tolist() == ["high", "high", "low"]
    assert model.inputs.features.tolist() == [[1], [0.9], [0]]


def test_new_rows_in_capitals_get_the_same_answers():
    model, (new, truth) = hl.load(VERSION_1), shops(12, seed=1)
    extras = np.eye(2)[np.arange(12) % 2], {"sales": sales(new, truth)}
    loud = {name: " " + new[name].str.upper() for name in ("street", "goods", "review")}
    assert_frame_equal(model.predict(new.assign(**loud), *extras), model.predict(new, *extras))


def test_todays_file_has_the_keys_of_version_1(tmp_path):
    hl.load(VERSION_1).save(tmp_path / "again.hyperlit")
    old, new = read_archive(VERSION_1), read_archive(tmp_path / "again.hyperlit")
    assert new.settings | {"release": ""} == old.settings | {"release": ""}
    assert new.tables.keys() == old.tables.keys()


@pytest.mark.parametrize("method", ["auto", "interval"])
def test_a_long_table_is_saved_as_its_sample(tmp_path, method):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(40, size=(15_000, 3)).astype(str), columns=[*"abc"])
    table["class"] = (table["a"].astype(int) > 20).astype("Int64")[:60]
    result = hl.classify(table, "class", method=method)
    loaded = reloaded(result, tmp_path)
    assert len(loaded.table) < 10_100 and loaded.estimated_accuracy == result.estimated_accuracy
    assert_frame_equal(loaded.predict(table[-200:]), result.table[-200:])
    assert_frame_equal(loaded.table, result.table.loc[loaded.names])
    assert loaded.names.is_unique and loaded.explain(loaded.names[-1]).status == "inferred"


def test_the_order_of_the_columns_does_not_matter():
    table, truth = shops()
    table = table.assign(twin=table["parking"].array[::-1], reply=table["review"].array[::-1])
    forwards, backwards = (hl.classify(rows, truth[:12]) for rows in (table, table.iloc[:, ::-1]))
    assert_frame_equal(forwards.probabilities, backwards.probabilities, atol=1e-6)


def test_a_sample_whose_index_repeats_keeps_its_rows(tmp_path):
    import dask.dataframe as dd

    table = pd.DataFrame({"size": np.random.default_rng(0).normal(size=10_100)})
    table["kind"] = np.sign(table["size"][:20])
    halves = [half.reset_index(drop=True) for half in (table[:5050], table[5050:])]
    hl.classify(dd.from_map(pd.DataFrame, halves), "kind", method="interval").save(tmp_path / "m")
    assert len(hl.load(tmp_path / "m").table) == 10_020


def test_a_dask_result_is_saved(tmp_path):
    dd = pytest.importorskip("dask.dataframe")
    table, truth = shops()
    table = table[["size", "rent", "street"]].assign(trade=truth[:20]).reset_index(drop=True)
    frame = dd.from_pandas(table, npartitions=3)
    result = hl.classify(frame, "trade", method="interval")
    loaded = reloaded(result, tmp_path)
    assert_frame_equal(loaded.predict(table), result.predict(table))
    assert_frame_equal(loaded.predict(frame).compute(), result.predict(frame).compute())
    assert loaded.inputs.name == "trade"


def test_named_features_may_come_in_another_order(tmp_path):
    table, truth = shops(40)
    features = pd.DataFrame({"lively": truth == "busy", "noise": np.arange(40) % 7})
    model = reloaded(hl.classify(table[["size"]], truth[:12], features), tmp_path)
    assert_frame_equal(model.predict(table, features.iloc[:, ::-1])[12:], model.table[12:])
    with pytest.raises(hl.InputError, match="no feature 'noise'"):
        model.predict(table, features[["lively"]])
    with pytest.raises(hl.InputError, match="the fit had 2 features"):
        model.predict(table)


def test_a_function_that_embeds_is_given_again(tmp_path):
    (table, truth), (new, _) = shops(), shops(12, seed=1)
    result = hl.classify(table[["review"]], truth[:20], embed=letters)
    with pytest.raises(hl.InputError, match="embed=function"):
        reloaded(result, tmp_path)
    assert_frame_equal(reloaded(result, tmp_path, embed=letters).predict(new), result.predict(new))


@pytest.mark.parametrize("classes", [(True, False), (7, "7"), (("a", 1), ("a", 2)), (0.5, 1.5)])
def test_names_and_classes_keep_their_types(tmp_path, classes):
    table = shops(20)[0][["size", "street"]].set_axis([pd.Timestamp("2024-01-01"), 3], axis=1)
    table.index = pd.MultiIndex.from_product([["north", "south"], range(10)])
    result = hl.classify(table, [*classes * 4, *[None] * 12], method="spreading")
    loaded = reloaded(result, tmp_path)
    assert_frame_equal(loaded.table, result.table)
    assert_frame_equal(loaded.columns, result.columns)


def test_ignored_columns_stay_out_of_the_file(tmp_path):
    table, truth = shops()
    table = table[["size"]].assign(owner="a secret")
    hl.classify(table, truth[:20], method="interval", ignore=["owner"]).save(tmp_path / "m")
    with zipfile.ZipFile(tmp_path / "m") as archive:
        assert not any(b"secret" in archive.read(name) for name in archive.namelist())
        assert json.loads(archive.read("manifest.json"))["kind"] == "classifier"


def test_a_recommender_loads(tmp_path):
    taggings = pd.DataFrame({"item": [*"aabbccd"], "tag": [*"xyxzyzx"], "user": [*"uuvvuvu"]})
    model = hl.TagRecommender("ith").fit(taggings)
    assert_frame_equal(reloaded(model, tmp_path).recommend(), model.recommend())


def test_a_file_that_is_no_whole_model_is_refused(tmp_path):
    good, path = read_archive(VERSION_1), tmp_path / "model.hyperlit"
    labels = {"labels": good.tables["labels"] + 5}
    wrong = {
        "upgrade hyperlit": Archive("regressor", good.settings, good.tables),
        "damaged.*rows": Archive("classifier", good.settings | {"widths": {}}, {}),
        "damaged.*labels": Archive("classifier", good.settings, good.tables | labels),
    }
    for message, archive in wrong.items():
        write_archive(path, archive)
        with pytest.raises(hl.InputError, match=message):
            hl.load(path)
    files = {"cut short": VERSION_1.read_bytes()[:-100], "not a model": pickle.dumps({})}
    for message, content in files.items():
        path.write_bytes(content)
        with pytest.raises(hl.InputError, match=message):
            hl.load(path)
