"""Conversions to and from the real HyperNetX, which needs an environment with pandas 2."""

from types import SimpleNamespace

import pytest

import hyperlit as hl

hnx = pytest.importorskip("hypernetx")
GRAPH = hl.Hypergraph({"e": ["a", "x"], "f": ["c", "x"]}, weights=[3, 0.5], nodes=["a", "c", "x"])


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """HyperNetX downloads the HIF schema on every call; serve it one that allows anything."""
    monkeypatch.setattr("requests.get", lambda url: SimpleNamespace(text="{}"))


def same(graph, other):
    order = other.nodes.get_indexer(graph.nodes)
    pins = other.tails.toarray()[order] == graph.tails.toarray()
    return pins.all() and other.edges.equals(graph.edges) and (other.weights == graph.weights).all()


def test_there_and_back():
    theirs = hl.to_hypernetx(GRAPH)
    assert set(theirs.edges["e"]) == {"a", "x"} and theirs.edges["e"].weight == 3
    assert same(GRAPH, hl.as_hypergraph(theirs))


def test_properties_come_along():
    theirs = hnx.Hypergraph({"e": ["a", "x"]}, node_properties={"a": {"colour": "red"}})
    ours = hl.as_hypergraph(theirs)
    assert ours.attrs["nodes"] == {"a": {"attrs": {"colour": "red"}}}
    assert hl.to_hypernetx(ours).nodes["a"].colour == "red"


def test_each_reads_the_hif_of_the_other(tmp_path):
    hl.write(GRAPH, path := tmp_path / "graph.json")
    theirs = hnx.from_hif(filename=path)
    assert theirs.edges["f"].weight == 0.5
    hnx.to_hif(theirs, filename=tmp_path / "theirs.json")
    assert same(GRAPH, hl.read(tmp_path / "theirs.json"))


def test_directions_from_its_hif_reader_are_kept(tmp_path):
    hl.write(hl.Hypergraph.directed([(["a"], ["x"])]), path := tmp_path / "graph.json")
    ours = hl.as_hypergraph(hnx.from_hif(filename=path))
    assert list(ours.nodes[ours.tails.indices]) == ["a"] and list(
        ours.nodes[ours.heads.indices]
    ) == ["x"]


def test_nothing_is_dropped_silently():
    with pytest.warns(UserWarning, match="isolated nodes"):
        theirs = hl.to_hypernetx(hl.Hypergraph([["a", "x"]], nodes=["a", "x", "z"]))
    assert set(theirs.nodes) == {"a", "x"}
    with pytest.raises(hl.InputError, match="directions"):
        hl.to_hypernetx(hl.Hypergraph.directed([(["a"], ["x"])]))
