"""The download path, against a loopback server that stands in for every publisher."""

import gzip
import tarfile
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pooch
import pytest

from hyperlit.core.errors import InputError
from hyperlit.io import datasets
from hyperlit.io.datasets import load_dblp, load_hypergraph, load_lastfm, load_table

MUSHROOM = "p," + ",".join("x" * 21) + ",?\n"


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The folder that the server publishes."""
    folder = tmp_path / "site"
    folder.mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    root = f"http://127.0.0.1:{server.server_port}"
    local = {key: f"{root}/{Path(url).name}" for key, url in datasets.PUBLISHERS.items()}
    monkeypatch.setattr(datasets, "PUBLISHERS", local)
    monkeypatch.setattr(pooch, "os_cache", lambda project: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("HYPERLIT_DATA", raising=False)
    yield folder
    server.shutdown()
    server.server_close()


def test_a_file_is_fetched_once(site):
    (site / "agaricus-lepiota.data").write_text(MUSHROOM)
    first = load_table("mushroom")
    (site / "agaricus-lepiota.data").unlink()
    assert first.equals(load_table("mushroom"))
    assert first["class"].tolist() == ["p"] and first["habitat"].isna().all()


@pytest.mark.parametrize("page", ["\n<!DOCTYPE html><title>Sign in</title>", "<html>Moved", ""])
def test_a_web_page_is_refused_and_not_cached(site, tmp_path, page):
    for name in "agaricus-lepiota.data", "hetrec2011-lastfm-2k.zip":
        (site / name).write_text(page)
    for load in partial(load_table, "mushroom"), load_lastfm:
        with pytest.raises(InputError, match="a web page or empty.*put it at"):
            load()
    assert not list((tmp_path / "cache").iterdir())
    (site / "agaricus-lepiota.data").write_text(MUSHROOM)
    assert len(load_table("mushroom")) == 1


def test_the_users_folder_comes_first(site, tmp_path, monkeypatch):
    (site / "agaricus-lepiota.data").write_text(MUSHROOM)
    (tmp_path / "mushroom").mkdir()
    (tmp_path / "mushroom/agaricus-lepiota.data").write_text(MUSHROOM * 3)
    monkeypatch.setenv("HYPERLIT_DATA", str(tmp_path))
    assert len(load_table("mushroom")) == 3


def test_covertype_is_cut_from_the_raw_rows(site):
    rows = [[kind] * 10 + [0, 1, 0, 0] + [0] * 39 + [1, kind] for kind in range(1, 8)]
    text = "\n".join(",".join(map(str, row)) for row in rows)
    (site / "covtype.data.gz").write_bytes(gzip.compress(text.encode()))
    assert load_table("covertype45")["elevation"].tolist() == [4, 5]
    assert load_table("covertype67").iloc[1, -3:].tolist() == ["area 2", "type 40", 7]


def test_cora_comes_from_a_tar_archive(site, tmp_path):
    (tmp_path / "cora").mkdir()
    (tmp_path / "cora/cora.content").write_text("7\t0\t1\tTheory\n9\t1\t1\tRules\n")
    (tmp_path / "cora/cora.cites").write_text("7\t9\n")
    with tarfile.open(site / "cora.tgz", "w:gz") as archive:
        archive.add(tmp_path / "cora", "cora")
    cora = load_hypergraph("cora")
    assert cora.labels.to_dict() == {7: "Theory", 9: "Rules"}
    assert cora.graph.tails.toarray().tolist() == [[0], [1]]


def test_lastfm_comes_from_a_zip_archive(site):
    with zipfile.ZipFile(site / "hetrec2011-lastfm-2k.zip", "w") as archive:
        archive.writestr("tags.dat", "tagID\ttagValue\n1\tespañol\n".encode("latin-1"))
        archive.writestr("user_taggedartists.dat", "userID\tartistID\ttagID\n2\t52\t1\n")
        archive.writestr("user_friends.dat", "userID\tfriendID\n2\t3\n")
    assert load_lastfm()["taggings"].to_numpy().tolist() == [[52, "español", 2]]


def test_dblp_is_cut_from_the_dump(site):
    paper = '<inproceedings key="conf/icml/A10"><author>A</author><year>2010</year></inproceedings>'
    (site / "dblp.xml.gz").write_bytes(gzip.compress(f"<dblp>{paper}</dblp>".encode()))
    assert load_dblp().loc["conf/icml/A10"].tolist() == [2010, "A", "ML"]


def test_with_neither_source_the_error_names_file_and_place(site, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="could not fetch .*FOLDER.mushroom.agaricus-lepiota.data"):
        load_table("mushroom")
    monkeypatch.setenv("HYPERLIT_DATA", str(tmp_path))
    with pytest.raises(InputError) as refusal:
        load_table("car")
    assert str(tmp_path / "uci" / "car" / "car.data") in str(refusal.value)
