"""Small inputs whose answers are known by hand. The labels are a = +1 and c = -1."""

import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

import hyperlit as hl

LABELS = {"a": 1, "c": -1}
FREE = (-1, 1)


def path(*nodes):
    return hl.Hypergraph.directed([([u], [v]) for u, v in zip(nodes, nodes[1:], strict=False)])


CASES = {
    "unlabelled component": (hl.Hypergraph([{"a", "c"}, {"x", "y"}]), {"x": FREE, "y": FREE}, 2),
    "isolated node": (
        hl.Hypergraph([{"a", "x"}, {"x", "c"}], nodes=list("axcz")),
        {"x": 0, "z": FREE},
        1,
    ),
    "weights": (hl.Hypergraph([{"a", "x"}, {"x", "c"}], [3, 1]), {"x": 1 / 2}, 3 / 2),
    "repeated edge": (hl.Hypergraph([["a", "x"], ["x", "a"], ["x", "c"]]), {"x": 1 / 3}, 4 / 3),
    "empty and one-node edges": (hl.Hypergraph([[], ["x"], ["a", "x"], ["c"]]), {"x": 1}, 0),
    "downhill": (path("a", "x", "c"), {"x": 0}, 1),
    "uphill": (path("c", "x", "a"), {"x": FREE}, 0),
    "zero weight": (hl.Hypergraph([{"a", "x"}], 0, nodes=list("axc")), {"x": FREE}, 0),
    "no edges": (hl.Hypergraph([], nodes=list("axc")), {"x": FREE}, 0),
    "all labelled": (hl.Hypergraph([{"a", "c"}]), {"a": 1, "c": -1}, 2),
    "names that look alike": (hl.Hypergraph({1: ["a", 1, 2], "1": ["1", "c"]}), {1: 1, "1": -1}, 0),
}


@pytest.mark.parametrize(("H", "expected", "objective"), CASES.values(), ids=CASES)
def test_case(H, expected, objective):
    solution = hl.solve(H, LABELS)
    assert solution.converged and solution.objective == pytest.approx(objective, abs=1e-12)
    for node, interval in expected.items():
        assert_allclose([solution.lower.loc[node], solution.upper.loc[node]], interval, atol=1e-12)


def test_a_path_of_1001_nodes():
    solution = hl.solve(hl.Hypergraph([[at, at + 1] for at in range(1000)]), {0: 1, 1000: -1})
    assert_allclose([solution.lower, solution.upper], [1 - np.arange(1001) / 500] * 2, atol=1e-12)


def test_one_edge_of_200000_nodes():
    H = hl.Hypergraph([range(200_000), ["a", 0], [1, "c"]])
    solution = hl.solve(H, LABELS)
    assert_allclose([solution.lower.loc[7], solution.upper.loc[7]], [-1 / 3, 1 / 3])


def test_one_class_only():
    solution = hl.solve(hl.Hypergraph([{"c", "x"}]), {"c": -1})
    assert solution.upper["x"] == -1 and solution.predict()["x"] == -1 and solution.gap == 0


@pytest.mark.parametrize(
    ("labels", "message"), [({}, "no node is labelled"), ({"q": 1}, "no node 'q'")]
)
def test_bad_labels(labels, message):
    with pytest.raises(hl.InputError, match=message):
        hl.solve(hl.Hypergraph([{"a", "x"}]), labels)


def test_node_order_does_not_depend_on_the_hash_seed():
    script = (
        "import hyperlit as hl; print(hl.Hypergraph({frozenset('dcba'), frozenset('zyd')}).nodes)"
    )
    printed = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(printed) == 1
