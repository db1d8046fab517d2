"""`classify` on small hard cases, on awkward labels, and under changes that must not matter."""

import pickle
import threading
import tracemalloc

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.metrics import roc_auc_score

import hyperlit as hl
from hyperlit.core import runtime
from hyperlit.core.runtime import checkpoint
from hyperlit.learning import learners

METHODS = ["auto", "interval", "hein", "spreading"]
AC = {"a": "p", "c": "q"}
ENDS = ["score_lower", "score_upper"]


def blobs(rows, classes, spread=1.0, columns=4):
    points, truth = make_blobs(rows, columns, centers=classes, cluster_std=spread, random_state=1)
    return pd.DataFrame(points), pd.Series(truth)


def accuracy(result, truth):
    unlabelled = result.table["status"] != "given"
    return (result.table["predicted"] == truth)[unlabelled].fillna(False).mean()


def random_table(rng, rows=40):
    table = pd.DataFrame(rng.choice(["u", "v", "w", None], (rows, 3)), columns=list("abc"))
    table["size"] = rng.integers(0, 4, rows) / 2
    return table, pd.Series(rng.permutation(list("ppqqqrrr") + [None] * (rows - 8)))


def random_hypergraph(rng, directed):
    tails, heads = rng.random((2, 25, 18)) < 0.13
    weights = rng.choice([0, 1, 1, 2.5], 18)
    graph = hl.Hypergraph.from_incidence(tails, heads if directed else None, weights)
    return graph, pd.Series(list("ppqqrr"), rng.choice(25, 6, replace=False))


@pytest.mark.parametrize("method", METHODS)
def test_nodes_cut_off_from_the_labels_are_undetermined(method):
    edges = [{"a", "c"}, {"x", "y"}, {"a", "w"}]
    graph = hl.Hypergraph(edges, weights=[1, 1, 0], nodes=list("acwxyz"))
    result = hl.classify(graph, AC, method=method)
    rest = result.table.loc[list("wxyz")]
    assert (rest["status"] == "undetermined").all() and rest["predicted"].isna().all()
    assert (rest[ENDS] == [-1, 1]).all(axis=None) and (result.probabilities[2:] == 0.5).all(
        axis=None
    )
    assert "undetermined" in str(result.explain("z"))


@pytest.mark.parametrize("method", ["auto", "interval", "spreading"])
@pytest.mark.parametrize(
    "edges, weights, value",
    [
        ([{"a", "x"}, {"x", "c"}], [3, 1], 1 / 2),
        ([["a", "x"], ["x", "a"], ["x", "c"]], 1, 1 / 3),
        ([[], ["x"], ["a", "x"], ["c"]], 1, 1),
    ],
)
def test_weights_repeats_and_empty_edges(method, edges, weights, value):
    x = hl.classify(hl.Hypergraph(edges, weights), AC, method=method).table.loc["x"]
    assert x["predicted"] == "p" and np.allclose(x[ENDS].tolist(), value, atol=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_a_tie_does_not_depend_on_names_of_classes_or_order(method):
    winners = set()
    for nodes, names in [("axcz", "pq"), ("zcxa", "pq"), ("axcz", "qp")]:
        graph = hl.Hypergraph([{"a", "x"}, {"x", "c"}], nodes=list(nodes))
        table = hl.classify(graph, dict(zip("ac", names, strict=True)), method=method).table
        assert np.allclose(table.loc["x", [*ENDS, "probability"]].tolist(), [0, 0, 0.5], atol=1e-3)
        assert not table.drop(columns="predicted").isna().any(axis=None)
        winners.add("ac"[names.index(table.loc["x", "predicted"])])
    assert len(winners) == 1


def test_direction_takes_a_solve_for_each_class():
    graph = hl.Hypergraph.directed([({"a"}, {"x"}), ({"x"}, {"c"}), ({"a"}, {"y"})])
    for labels in AC, {"a": "q", "c": "p"}:
        table = hl.classify(graph, labels, method="interval").table
        assert table.loc["y", "predicted"] == labels["a"] and table.loc["y", "score_lower"] > 0.9999
        signs = {
            node: 1 if name == table.loc["x", "predicted"] else -1 for node, name in labels.items()
        }
        solution = hl.solve(graph, signs)
        assert np.allclose(
            table.loc["x", ENDS].tolist(), [solution.lower["x"], solution.upper["x"]], atol=1e-5
        )


@pytest.mark.parametrize("method", ["auto", "interval"])
def test_labels_reach_along_a_long_path(method):
    path = hl.Hypergraph([[i, i + 1] for i in range(1000)])
    table = hl.classify(path, {0: "p", 1000: "q"}, method=method).table
    assert (table["predicted"][:500] == "p").all() and (table["predicted"][501:] == "q").all()
    assert np.allclose(table["score_lower"], abs(1 - np.arange(1001) / 500), atol=1e-5)


def test_one_huge_edge():
    graph = hl.Hypergraph.from_incidence(np.ones((200_000, 1)))
    table = hl.classify(graph, {0: "p", 1: "q", 2: "q"}).table[3:]
    assert (table["predicted"] == "q").all() and (table[ENDS] == [-1, 1]).all(axis=None)


@pytest.mark.parametrize("method", METHODS)
def test_no_edges(method):
    table = hl.classify(hl.Hypergraph([], nodes=list("acx")), AC, method=method).table
    assert table["status"].tolist() == ["given", "given", "undetermined"]


@pytest.mark.parametrize(
    "classes", [("p", "q"), (3, 7), (-1, 1), (True, False), (0.5, 2.5), (1, "1"), ((1, 2), (3,))]
)
def test_classes_come_back_as_given(classes):
    graph = hl.Hypergraph({1: [1, 2], 2: ["1", 3]}, nodes=[1, 2, "1", 3, 4])
    result = hl.classify(graph, [classes[0], None, classes[1], np.nan, pd.NA])
    predicted = result.table["predicted"].tolist()
    expected = [classes[0], classes[0], classes[1], classes[1]]
    assert predicted[:4] == expected and list(map(type, predicted[:4])) == list(map(type, expected))
    assert pd.isna(predicted[4]) and set(result.probabilities.columns) == set(classes)
    assert result.explain(3).predicted == classes[1]


@pytest.mark.parametrize("method", METHODS)
def test_new_rows(method):
    table, labels = random_table(np.random.default_rng(0))
    result = pickle.loads(pickle.dumps(hl.classify(table, labels, method=method)))
    pd.testing.assert_frame_equal(result.predict(table[labels.isna()]), result.table[labels.isna()])
    unseen = pd.DataFrame({"a": ["new"], "b": ["new"], "c": [None], "size": [np.nan]})
    assert result.predict(unseen).loc[0, ["status", "probability"]].tolist() == [
        "undetermined",
        3 / 8,
    ]
    assert result.predict(table[:0]).columns.equals(result.table.columns)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(3))
def test_row_order_and_names_do_not_matter(method, seed):
    rng = np.random.default_rng(seed)
    table, labels = random_table(rng)
    order, names = rng.permutation(len(table)), {"p": 9, "q": 2, "r": 5}
    first = hl.classify(table, labels, method=method).table.iloc[order].reset_index(drop=True)
    moved = table.iloc[order].reset_index(drop=True)
    second = hl.classify(moved, [names.get(label) for label in labels[order]], method=method).table
    first["predicted"] = first["predicted"].map(names).astype("Int64")
    pd.testing.assert_frame_equal(first, second, check_exact=True)


@pytest.mark.parametrize("method", ["auto", "interval", "spreading"])
@pytest.mark.parametrize("directed", [False, True])
def test_node_order_and_the_scale_of_weights_do_not_matter(method, directed):
    rng = np.random.default_rng(1)
    graph, labels = random_hypergraph(rng, directed)
    order = rng.permutation(25)
    heads = graph.heads[order] if directed else None
    moved = hl.Hypergraph.from_incidence(graph.tails[order], heads, 1000 * graph.weights, order)
    first, second = (hl.classify(one, labels, method=method).table for one in (graph, moved))
    pd.testing.assert_frame_equal(first, second.loc[first.index], atol=1e-3, check_index_type=False)


@pytest.mark.parametrize("seed", range(6))
def test_intervals_and_chains_are_those_of_solve(seed):
    graph, labels = random_hypergraph(np.random.default_rng(seed), directed=seed % 2)
    result = hl.classify(graph, labels, method=["auto", "interval"][seed // 3])
    solutions = {name: hl.solve(graph, (labels == name) * 2 - 1) for name in "pqr"}
    for node, row in result.table.query("status == 'inferred'").iterrows():
        solution, why = solutions[row["predicted"]], result.explain(node)
        assert np.allclose(
            row[ENDS].tolist(), [solution.lower[node], solution.upper[node]], atol=1e-4
        )
        assert np.isclose(why.baseline + why.edges["weight"].sum(), row["probability"])
        assert why.predicted == row["predicted"]
        for steps, end, same in (
            (why.lower_chain, -why.score_lower, True),
            (why.upper_chain, why.score_upper, False),
        ):
            if end < 1 - 1e-4:
                assert (labels[steps[-1][1]] == why.predicted) == same


@pytest.mark.parametrize("seed", range(4))
def test_two_classes_follow_algorithm_1(seed):
    table, labels = random_table(np.random.default_rng(seed))
    signs = labels.map({"p": 1, "q": -1})
    solution = hl.solve(hl.Hypergraph.from_table(table), signs)
    result = hl.classify(table, signs, method="interval")
    clear = (solution.midpoint - solution.midpoint[signs.isna()].mean()).abs() > 1e-4
    clear &= result.table["status"] != "undetermined"
    assert clear.sum() > 20 and (result.table["predicted"] == solution.predict())[clear].all()


def test_the_same_seed_gives_the_same_result():
    table, truth = blobs(200, 3, spread=4)
    first, again, other = (hl.classify(table, truth[:30], seed=seed) for seed in (1, 1, 2))
    assert first.table.equals(again.table) and not first.table.equals(other.table)


def test_the_label_column_is_never_learned_from():
    table, truth = blobs(100, 2, spread=8)
    expected = hl.classify(table, truth[:20]).table
    full, partial = table.assign(kind=truth), table.assign(kind=truth[:20])
    for data, labels in [
        (full, full["kind"][:20]),
        (partial, "kind"),
        (partial, partial["kind"].to_numpy()),
    ]:
        assert np.array_equal(
            hl.classify(data, labels).table["probability"], expected["probability"]
        )


def test_one_label_a_class():
    table, truth = blobs(300, 5)
    result = hl.classify(table, truth.drop_duplicates())
    assert accuracy(result, truth) > 0.95 and result.accuracy_range == (0, 1)
    assert result.doubtful_labels().empty


def test_a_class_that_is_missing_from_a_fold():
    table, truth = blobs(300, 4)
    labels = pd.concat([truth[truth > 0][:45], truth[truth == 0][:1]])
    result = hl.classify(table, labels)
    assert (result.table["predicted"][truth == 0] == 0).mean() > 0.9


def test_a_hundred_classes():
    table, truth = blobs(600, 100, columns=6)
    assert accuracy(hl.classify(table, truth.groupby(truth).head(2)), truth) > 0.9


def test_heavy_imbalance():
    points, truth = make_blobs([980, 20], centers=[[0, 0], [6, 0]], random_state=0)
    result = hl.classify(pd.DataFrame(points), dict(enumerate(truth[:200])))
    found = result.table["predicted"][200:].to_numpy(int)
    assert found[truth[200:] == 1].mean() > 0.8 and found[truth[200:] == 0].mean() < 0.01


def test_wrong_labels_are_survived_and_listed():
    table, truth = blobs(400, 3)
    labels = truth[:90].mask(lambda given: given.index % 6 == 0, (truth + 1) % 3)
    result = hl.classify(table, labels)
    assert accuracy(result, truth) > 0.97
    doubtful = result.doubtful_labels()
    assert len(doubtful) >= 11 and (doubtful.index % 6 == 0).all()
    assert (doubtful["suggested"] == truth[doubtful.index]).all()


def test_every_one_of_many_labels_is_checked():
    table, truth = blobs(1700, 2, columns=2)
    wrong = np.arange(0, 1700, 50)
    result = hl.classify(table.round(), truth.mask(truth.index.isin(wrong), 1 - truth))
    assert sorted(result.doubtful_labels().index) == wrong.tolist() and result.next_to_label().empty


def test_numbers_keep_their_order():
    table = pd.DataFrame({"age": np.linspace(0.5, 90, 200)})
    predicted = hl.classify(table, {30: "young", 170: "old"}).table["predicted"]
    assert (predicted[:90] == "young").all() and (predicted[110:] == "old").all()


def test_features_dense_sparse_or_by_name():
    rng = np.random.default_rng(0)
    truth = pd.Series(np.arange(120) % 2)
    words = rng.random((120, 60)) < np.where(
        np.arange(60) % 2 == truth.to_numpy()[:, None], 0.25, 0.02
    )
    graph = hl.Hypergraph([[i, i + 2] for i in range(100)], nodes=range(120))
    forms = words, sparse.coo_matrix(words), pd.DataFrame(words)[::-1]
    first, *others = (hl.classify(graph, truth[:10], features) for features in forms)
    assert accuracy(first, truth) > 0.97 and all(first.table.equals(one.table) for one in others)
    assert first.explain(119).edges.index.tolist() == ["its features"]
    table = pd.DataFrame({"noise": rng.choice(list("uv"), 120)})
    assert accuracy(hl.classify(table, truth[:30], words), truth) > 0.9


def test_suggestions_go_to_the_clusters_without_a_label():
    table, truth = blobs(300, 5)
    result = hl.classify(table, truth[truth < 2][:8])
    assert set(truth[result.next_to_label(3)]) == {2, 3, 4}
    assert result.next_to_label(1000).is_unique and len(result.next_to_label(1000)) == 292


def test_a_broad_column_does_not_drown_a_column_of_links():
    rng = np.random.default_rng(0)
    truth = pd.Series(np.arange(2100) % 2)
    authors = 2 * rng.integers(500, size=(2100, 2)) + truth.to_numpy()[:, None]
    table = pd.DataFrame({"authors": authors.tolist(), "decade": rng.choice(list("uvw"), 2100)})
    assert accuracy(hl.classify(table, truth[:60]), truth) > 0.95


def clusters():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=300)
    table = pd.DataFrame(rng.normal(size=(300, 4)) + truth[:, None]).add_prefix("x")
    return table.assign(kind=pd.Series(truth)[:40]), pd.Series(truth + rng.random(300) / 2)


@pytest.mark.parametrize("strays", [0, 3])
@pytest.mark.parametrize("filler", [np.nan, -1, "todo"])
def test_a_column_filled_in_with_the_labels_is_not_learned_from(strays, filler):
    table, score = clusters()
    score = score.round().astype(str) if filler == "todo" else score
    scored = table.assign(score=score.where(score.index < 40 + strays, filler))
    result = hl.classify(scored, "kind")
    pd.testing.assert_frame_equal(result.table, hl.classify(table, "kind").table)
    assert result.columns.loc["score", "remark"] == "filled in with the labels"
    assert not result.explain(50).edges.index.str.contains("score").any()
    assert hl.classify(dd.from_pandas(scored, 3), "kind").columns.equals(result.columns)


@pytest.mark.parametrize("prefix", ["", "kind_"])
def test_earlier_answers_are_not_learned_from(prefix):
    table, _ = clusters()
    first = hl.classify(table, "kind").table
    again = table.join(first.add_prefix(prefix))
    pd.testing.assert_frame_equal(hl.classify(again, "kind").table, first)
    pd.testing.assert_frame_equal(
        hl.classify(dd.from_pandas(again, 3), "kind").table.compute(), first
    )


def test_a_node_without_features_or_a_chain_is_undetermined():
    H = hl.Hypergraph([{"a", "x"}, {"c", "x"}], nodes=["a", "c", "x", "described", "bare"])
    features = pd.DataFrame({"size": {"a": 1, "c": 9, "described": 8}})
    table = hl.classify(H, {"a": "small", "c": "large"}, features).table
    assert table["status"].tolist()[2:] == ["inferred", "inferred", "undetermined"]
    assert table.loc["described", "predicted"] == "large"


def test_that_a_number_is_missing_counts_as_evidence():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=400)
    table = pd.DataFrame(rng.normal(size=(400, 5)))
    table[0] = table[0].mask(truth == 1)
    result = hl.classify(table, pd.Series(truth[:20]))
    assert (result.table["predicted"] == truth).mean() > 0.97


def test_a_constant_column_gives_an_estimate_near_chance():
    result = hl.classify(pd.DataFrame({"same": ["x"] * 200}), dict(enumerate("pq" * 20)))
    assert 0.4 < result.estimated_accuracy < 0.6
    assert np.allclose(result.probabilities[40:], 0.5, atol=0.05)


def test_the_rows_of_a_class_without_labels_stand_out():
    table, truth = blobs(600, 4, spread=1.5)
    result = hl.classify(table, truth[truth < 3][:60])
    unlabelled = result.table["status"] != "given"
    assert roc_auc_score(truth[unlabelled] == 3, result.novelty[unlabelled]) > 0.95
    new = result.apply(table[unlabelled])
    pd.testing.assert_series_equal(new.novelty, result.novelty[unlabelled])


def test_columns_that_repeat_one_piece_of_evidence_count_once():
    rng = np.random.default_rng(0)
    truth = pd.Series(rng.integers(2, size=1500))
    clue = pd.Series(np.where(rng.random(1500) < 0.75, truth, 1 - truth)).map({0: "u", 1: "v"})
    table = pd.DataFrame({f"copy {n}": clue for n in range(12)}).assign(noise=rng.random(1500))
    result = hl.classify(table, truth[:100])
    assert abs(result.table["probability"][100:].mean() - accuracy(result, truth)) < 0.08


def test_equally_many_labels_do_not_make_the_classes_equally_common():
    points, truth = make_blobs([1800, 200], centers=[[0, 0], [2, 0]], random_state=0)
    truth = pd.Series(truth)
    result = hl.classify(pd.DataFrame(points), truth.groupby(truth).head(30))
    assert abs(result.probabilities[1].mean() - 0.1) < 0.07 and accuracy(result, truth) > 0.88


def test_sure_answers_have_intervals_that_support_them():
    table, truth = blobs(1000, 10, spread=2)
    answers = hl.classify(table, truth[:100]).table[100:]
    assert (answers["score_upper"] < 0)[answers["probability"] > 0.9].mean() < 0.02
    assert roc_auc_score(answers["predicted"] == truth[100:], answers["score_lower"]) > 0.7


def test_explaining_a_row_takes_no_more_memory_in_a_long_table():
    peaks = []
    for rows in 11_000, 110_000:
        table, truth = blobs(rows, 2, spread=3, columns=3)
        result = hl.classify(table, truth[:40])
        tracemalloc.start()
        assert len(result.explain(rows - 1).similar) == 3
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 2e6


def test_leaving_a_fit_stops_its_learners(monkeypatch):
    begun, ended = threading.Event(), threading.Event()

    def interrupted(task):
        begun.wait(5)
        raise KeyboardInterrupt

    def endless(task):
        begun.set()
        try:
            while True:
                checkpoint()
        finally:
            ended.set()

    monkeypatch.setattr(runtime, "cores", lambda: 2)
    monkeypatch.setattr(learners, "gaussian_process", interrupted)
    monkeypatch.setattr(learners, "neighbour_spreading", endless)
    table, truth = blobs(100, 2)
    with pytest.raises(KeyboardInterrupt):
        hl.classify(table, truth[:20])
    assert ended.wait(30)
