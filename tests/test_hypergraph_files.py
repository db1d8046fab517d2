"""Hypergraphs survive each format and each library, or are refused; damaged files fail cleanly."""

import json
import random

import networkx as nx
import numpy as np
import pytest
import xgi

import hyperlit as hl

pytestmark = pytest.mark.filterwarnings("ignore:.*(leaves out|is not used|incidence weights)")
NAMES = [
    "a",
    "007",
    "NA",
    "?",
    "two words",
    "x,y",
    "é",
    "=1",
    "# no",
    "q;r",
    '"',
    " pad",
    "7",
    7,
    -1,
]


def random_hypergraph(seed):
    rng = random.Random(seed)
    n = rng.randint(1, 5)
    nodes = rng.sample(NAMES if rng.random() < 0.5 else range(1, n + 1), n)
    plain = rng.random() < 0.5
    groups = [rng.sample(nodes, rng.randint(plain, n)) for _ in range(8)]
    weights = None if plain else rng.choices([0, 1, 3, rng.choice([2, 1 / 3, 1e-9])], k=4)
    if not plain and rng.random() < 0.5:
        pairs = zip(groups[:4], groups[4:], strict=True)
        return hl.Hypergraph.directed(dict(zip("wxyz", pairs, strict=True)), weights, nodes)
    return hl.Hypergraph(groups[:4], weights, nodes)


def content(graph, name=lambda node: node):
    """What the solver sees, whatever the order of nodes and edges."""
    nodes = [name(node) for node in graph.nodes.tolist()]
    tails, heads = (
        [frozenset(nodes[i] for i in np.flatnonzero(column)) for column in side.toarray().T]
        for side in (graph.tails, graph.heads)
    )
    edges = dict(
        zip(graph.edges.tolist(), zip(tails, heads, graph.weights, strict=True), strict=True)
    )
    return graph.is_directed, len(nodes), set(nodes), edges


@pytest.mark.parametrize("suffix", [".json", ".json.gz", ".hgr", ".txt", ".csv", ".parquet"])
def test_a_format_returns_the_hypergraph_or_refuses_it(tmp_path, suffix):
    written = 0
    for seed in range(60):
        graph, path = random_hypergraph(seed), tmp_path / f"{seed}{suffix}"
        try:
            hl.write(graph, path)
        except hl.InputError as error:
            assert "cannot hold" in str(error) and "json" not in suffix and not path.exists()
            continue
        name = repr if "json" in suffix else str
        assert content(hl.read(path), name) == content(graph, name), seed
        written += 1
    assert written >= 15


@pytest.mark.parametrize(
    ("text", "weights", "sizes"),
    [
        ("2 3\n1 2\n2 3\n", [1, 1], []),
        ("% note\r\n2 3 0\r\n1 2 \r\n\r\n2\t3", [1, 1], []),
        ("2 3 1\n4 1 2\n5 2 3\n", [4, 5], []),
        ("2 3 10\n1 2\n2 3\n7\n8\n9\n", [1, 1], [7, 8, 9]),
        ("2 3 11\n4 1 2\n5 2 3\n7\n8\n9\n\n", [4, 5], [7, 8, 9]),
    ],
)
def test_hmetis_weight_codes(tmp_path, text, weights, sizes):
    (path := tmp_path / "graph.hgr").write_text(text)
    for _ in ("as given", "as written back"):
        graph = hl.read(path)
        assert content(graph) == content(hl.Hypergraph([[1, 2], [2, 3]], weights))
        assert [node["weight"] for node in graph.attrs.get("nodes", {}).values()] == sizes
        hl.write(graph, path)


HIF = {
    "network-type": "directed",
    "metadata": {"name": "small", "deep": {"list": [1, None]}},
    "nodes": [{"node": "a", "weight": 2, "attrs": {"colour": "red"}}, {"node": 1}],
    "edges": [{"edge": 1, "weight": 3, "attrs": {"weight": 3, "year": 2024}}],
    "incidences": [
        {"edge": 1, "node": "a", "direction": "tail", "weight": -2, "attrs": {"role": "lead"}},
        {"edge": 1, "node": 1, "direction": "head"},
    ],
}


def test_hif_attributes_survive(tmp_path):
    (path := tmp_path / "graph.json").write_text(json.dumps(HIF))
    with pytest.warns(UserWarning, match="incidence weights"):
        hl.write(hl.read(path), path)
    assert json.loads(path.read_text()) == HIF


def test_an_isolated_node_is_undetermined_after_a_trip_through_hif(tmp_path):
    hl.write(hl.Hypergraph([["a", "x"], ["x", "c"]], nodes=list("axcz")), tmp_path / "graph.json")
    solution = hl.solve(hl.read(tmp_path / "graph.json"), {"a": 1, "c": -1})
    assert solution.lower.to_dict() == pytest.approx({"a": 1, "x": 0, "c": -1, "z": -1}, abs=1e-5)
    assert solution.upper.to_dict() == pytest.approx({"a": 1, "x": 0, "c": -1, "z": 1}, abs=1e-5)


def test_an_edge_with_an_empty_side_adds_nothing():
    assert hl.potential(hl.Hypergraph.directed([(["a"], []), ([], ["b"])]), {"a": 1, "b": -1}) == 0


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".json", json.dumps(HIF)),
        (".hgr", "% note\n3 4 11\n2 1 2\n1 2 3 4\n5\n1\n1\n2\n1\n"),
        (".txt", "1,2,3\n# note\n3,4\n"),
        (".csv", "node,edge,direction,weight\na,e,tail,2\nb,e,head,2\nz,,,\n"),
    ],
    ids=["hif", "hmetis", "edges", "memberships"],
)
def test_damage_raises_only_the_documented_error(tmp_path, damage, suffix, text):
    refused = 0
    for broken in damage(text.encode()):
        (path := tmp_path / f"graph{suffix}").write_bytes(broken)
        try:
            assert np.isfinite(hl.read(path).weights).all()
        except hl.InputError:
            refused += 1
    assert refused


@pytest.mark.parametrize("convert", [hl.to_xgi, hl.to_networkx])
def test_a_trip_through_another_library(convert):
    for seed in range(40):
        graph = random_hypergraph(seed)
        assert content(hl.as_hypergraph(convert(graph))) == content(graph), seed


def test_xgi_reads_our_hif_and_we_read_its_own(tmp_path):
    for seed in range(40):
        hl.write(graph := random_hypergraph(seed), path := tmp_path / "graph.json")
        assert content(hl.as_hypergraph(theirs := xgi.read_hif(path))) == content(graph), seed
        xgi.write_hif(theirs, path)
        assert content(hl.read(path)) == content(graph), seed


def test_xgi_agrees_on_which_side_is_the_tail(tmp_path):
    hl.write(hl.Hypergraph.directed([(["a"], ["x"])], weights=3), path := tmp_path / "graph.json")
    theirs = xgi.read_hif(path)
    assert (theirs.edges.tail(0), theirs.edges.head(0), theirs.edges[0]) == (
        {"a"},
        {"x"},
        {"weight": 3},
    )


def test_networkx_arcs_and_parallel_links():
    arcs = nx.MultiDiGraph([("a", "x", {"weight": 3}), ("a", "x", {})])
    assert content(hl.as_hypergraph(arcs)) == content(
        hl.Hypergraph.directed([(["a"], ["x"])] * 2, [3, 1])
    )
    women = nx.davis_southern_women_graph()
    assert hl.as_hypergraph(women).tails.shape == (18, 14)
    assert hl.as_hypergraph(women, bipartite=False).tails.shape == (32, 89)


def test_hyperedge_index():
    graph = hl.Hypergraph([[0, 1, 2], [1, 2, 3], []], [2, 3, 4], nodes=range(5))
    index = hl.to_hyperedge_index(graph)
    assert index.tolist() == [[0, 1, 2, 1, 2, 3], [0, 0, 0, 1, 1, 1]]
    assert content(hl.from_hyperedge_index(index, graph.weights, num_nodes=5)) == content(graph)
    for wrong in [index.T, index / 2, -index, index * 10**12]:
        with pytest.raises(hl.InputError):
            hl.as_hypergraph(wrong)
