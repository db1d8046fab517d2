"""Hypergraphs survive each format and each library, or are refused; damaged files fail cleanly."""

import json
import random
import warnings
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xgi

import hyperlit as hl

pytestmark = pytest.mark.filterwarnings("ignore::hyperlit.core.errors.InputWarning")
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


def read_text(folder, text, name="graph.txt", **options):
    """The hypergraph in a file with this `text`, and what the reader warned of."""
    (folder / name).write_text(text, "utf-8")
    with warnings.catch_warnings(record=True, action="always", category=hl.InputWarning) as said:
        graph = hl.read(folder / name, **options)
    return graph, " ".join(str(warning.message) for warning in said)


@pytest.mark.parametrize("separator", [" ", "   ", "\t", ",", ", ", ";", "|", " | ", "::"])
@pytest.mark.parametrize("names", ["abcxy", [1, 2, 3, 4, 5]], ids=["words", "numbers"])
@pytest.mark.parametrize("weights", [None, [0.5, 1, 1e-05]], ids=["plain", "weighted"])
def test_an_edge_list_has_the_same_nodes_however_it_is_saved(tmp_path, separator, names, weights):
    groups = [names[:2], names[1:3], names[2:]]
    rows = [[*group, *(weights[i : i + 1] if weights else [])] for i, group in enumerate(groups)]
    body = "".join(separator.join(map(str, row)) + "\n" for row in rows)
    header = separator.join(["Source", "Target", "Weight"][: 3 if weights else 2]) + "\n"
    for text in [
        body,
        f"% made on 3 May, 2024\n%\n{body}# the end\n",
        header + body,
        f"My links, 2024\n\n{header}{body}{header}",
    ]:
        graph, said = read_text(tmp_path, text)
        assert content(graph) == content(hl.Hypergraph(map(list, groups), weights)), text
        assert ("header" in said) == (header in text) and "read as a node" not in said
        assert bool(said) == (header in text or bool(weights))


@pytest.mark.parametrize(
    ("text", "options", "groups", "weights"),
    [
        ("a b 2\nb c 1\n", {}, ["ab", "bc"], [2, 1]),
        ("a;b;0,5\nb;c;1\n", {}, ["ab", "bc"], [0.5, 1]),
        ("1.0 2.0 0.5\n2.0 3.0 1.0\n", {}, [["1.0", "2.0"], ["2.0", "3.0"]], [0.5, 1]),
        ("a b 0,5\nb c 1\n", {}, ["ab", "bc"], [0.5, 1]),
        ("a b 2\nb c 1\n", {"weighted": False}, ["ab2", "bc1"], None),
        ("1 2 7\n2 3 4\n", {"weighted": True}, [[1, 2], [2, 3]], [7, 4]),
        ("u v weight\n1 2 7\n2 3 4\n", {}, [[1, 2], [2, 3]], [7, 4]),
        ("%%sym unweighted\n1 2\n#a note\n2 3 # another\n", {}, [[1, 2], [2, 3]], None),
        ("a/b\nb/c\n", {"form": hl.Form(separator="/")}, ["ab", "bc"], None),
        ("p q\na b\n", {"form": hl.Form(header=True)}, ["ab"], None),
        ("p q\n1 2\n2 3\n", {"form": hl.Form(header=False)}, ["pq", "12", "23"], None),
        ("node1 node2\nnode2 x\n", {}, [["node1", "node2"], ["node2", "x"]], None),
        ("#ai #ml\n#ml ##s\n", {}, [["#ai", "#ml"], ["#ml", "##s"]], None),
    ],
)
def test_how_an_edge_list_is_read(tmp_path, text, options, groups, weights):
    graph, _ = read_text(tmp_path, text, **options)
    assert content(graph) == content(hl.Hypergraph(map(list, groups), weights))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("author coauthor\na b\nb c\nc a\n", "line 1 is read as an edge"),
        ("a b\n%note\nb c\n", "line 2 is read as an edge"),
        ("a/b\nb/c\n", "'a/b' is read as one name"),
        ("a - b\nb - c\n", "'-' is read as one name"),
        ("a b 0.5\nb c\n", "'0.5' is read as a node"),
        ("0.5 a b\n2 b c\n", "'0.5' is read as a node"),
        ("1 2 1\n2 3 4\n", "--weighted"),
        ("Ada b\nb ADA\n", "'Ada' and 'ADA' are two nodes"),
        ("7 8\n8 7.0\n", "'7' and '7.0' are two nodes"),
    ],
)
def test_a_doubtful_edge_list_keeps_every_word_and_says_so(tmp_path, text, message):
    graph, said = read_text(tmp_path, text)
    assert message in said and set(map(str, graph.nodes)) == set(text.split())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2 {'weight': 3}\n2 3 {}", "brackets"),
        ("[1, 2]\n[2, 3]", "brackets"),
        ("a -> b\nb -> c", "arrows"),
        ("first: a b\nsecond: b c", "name of an edge"),
        ("from to weight\na b 1\nb c\n", "line 3 ends in 'c', which is no weight"),
        ("1 2 0.5\n" * 5 + "2 3\n", "line 6 has no weight"),
        ("a b 2\n" * 5 + "b c n/a\n", "line 6 has no weight"),
        ("a b -0.5\nb c 1\n", "negative"),
    ],
)
def test_an_edge_list_with_more_than_nodes_and_weights_is_refused(tmp_path, text, message):
    with pytest.raises(hl.InputError, match=message):
        read_text(tmp_path, text)


MEMBERSHIPS = {
    "node": ["a", "x", "x", "007", "alone"],
    "edge": ["e", "e", "f", "f", ""],
    "Weight": [2.5, None, 3, 3, None],
    "direction": ["tail", "Head", "tail", None, None],
}


@pytest.mark.parametrize("kind", [pd.DataFrame, pa.table])
def test_memberships_in_memory_and_in_a_file_agree(tmp_path, kind):
    edges = {"e": (["a"], ["x"]), "f": (["x", "007"], ["007"])}
    expected = content(hl.Hypergraph.directed(edges, [2.5, 3], ["a", "x", "007", "alone"]))
    assert content(hl.Hypergraph.from_memberships(kind(MEMBERSHIPS))) == expected
    graph, said = read_text(tmp_path, pd.DataFrame(MEMBERSHIPS).to_csv(index=False), "graph.csv")
    assert content(graph) == expected and not said


@pytest.mark.parametrize(
    ("column", "cells"),
    [("Weight", [1, 2, 3, 3, 1]), ("Weight", ["heavy"] * 5), ("direction", ["north"] * 5)],
)
def test_a_membership_column_that_cannot_be_used_is_named(tmp_path, column, cells):
    table = pd.DataFrame(MEMBERSHIPS | {column: cells})
    with pytest.raises(hl.InputError, match=column):
        hl.Hypergraph.from_memberships(table)
    with pytest.raises(hl.InputError, match=f"(?i){column}"):
        read_text(tmp_path, table.to_csv(index=False), "graph.csv")


@pytest.mark.parametrize("names", [[2**60 + 1, 2**60 + 2, None], [(0, 1), (0, 2), None]])
def test_members_keep_their_identity(names):
    table = {"node": names, "edge": ["e", "e", "f"]}
    tables = [pd.DataFrame(table, dtype=object)] + [pa.table(table)] * isinstance(names[0], int)
    for one in tables:
        assert hl.Hypergraph.from_memberships(one).nodes.tolist() == names[:2]


def test_links_are_directed_edges_from_source_to_destination(tmp_path):
    text = "Cited;year;Citing;weight\n007;2020;7;0,5\n7;2021;NA;\n;;alone;\n"
    graph, said = read_text(tmp_path, text, "links.csv", source="citing", dest="cited")
    edges = [(["7"], ["007"]), (["NA"], ["7"])]
    expected = hl.Hypergraph.directed(edges, [0.5, 1], ["7", "007", "NA", "alone"])
    assert content(graph) == content(expected) and "'year'" in said
    for options, message in [
        ({}, "--source and --dest"),
        ({"source": "citing"}, "both --source and --dest"),
        ({"source": "citing", "dest": "Citing"}, "two different columns"),
    ]:
        with pytest.raises(hl.InputError, match=message):
            hl.read(tmp_path / "links.csv", **options)


STORED = ["007", "NA", "two words", "x,y", "é", "=1", "@alice", "-5 kg", "+44 20"]
STORED += ["#tag", "%a", "q;r", "a|b", '"']


@pytest.mark.parametrize(
    "file",
    sorted(Path(__file__).parent.glob("files/hypergraphs-0.1/*")),
    ids=lambda file: file.name,
)
def test_a_file_of_version_0_1_opens_whole(file):
    edges = {"e": (STORED[:5], STORED[4:9]), "=f": (STORED[9:], ["007"]), "none": ([], [])}
    expected = {
        "directed": hl.Hypergraph.directed(edges, [0.5, 3, 1], [*STORED, "alone"]),
        "groups": hl.Hypergraph([STORED[9:12], STORED[:9], STORED[10:13]]),
        "numbered": hl.Hypergraph([[1, 2], [], [2, 3, 4]], [2, 1, 5], range(1, 6)),
    }
    assert content(hl.read(file)) == content(expected[file.stem])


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


@pytest.mark.parametrize("above", ["```\n", "```csv\n", "Here it is:\n\n```\n"])
@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("node,edge\na,e\nb,e\nb,f\n", {}),
        ("from,to\na,b\nb,c\nc,a\n", {"source": "from", "dest": "to"}),
        ("a b\nb c\n", {"format": "edges"}),
    ],
)
def test_a_code_fence_around_a_file_is_refused(tmp_path, above, text, options):
    (path := tmp_path / "graph.csv").write_text(f"{above}{text}```\n")
    with pytest.raises(hl.InputError, match="code fence"):
        hl.read(path, **options)


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table])
def test_the_columns_of_an_incidence_table_name_the_edges(table):
    tails, heads = table({"e": [1, 0], "f": [False, True]}), table({"f": [1, 0], "e": [0, 1]})
    H = hl.Hypergraph.from_incidence(tails, heads)
    assert list(H.edges) == ["e", "f"] and list(H.nodes) == [0, 1]
    assert H.tails.toarray().tolist() == [[1, 0], [0, 1]]
    assert H.heads.toarray().tolist() == [[0, 1], [1, 0]]
