"""Users' text stays text in plots, in Jupyter and in the report."""

import io
import subprocess
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure

import hyperlit as hl
from hyperlit.app.cli import main

NAMES = ["<i>a</i> & b", "$5 to $9", r"$\oops^$", "_other", r"\$"]
EDGES = {name: [name, after] for name, after in zip(NAMES, NAMES[1:], strict=False)}
GRAPH = hl.Hypergraph(EDGES)
SIGNS, CLASSES = {NAMES[0]: 1, NAMES[-1]: -1}, {NAMES[0]: NAMES[2], NAMES[-1]: NAMES[3]}
TRIALS = pd.DataFrame({"method": NAMES, "labels": 1, "error": 1, "k": 1})
TRIALS = TRIALS.assign(precision=1, recall=1)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.links = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data.strip())


def texts(svg):
    return {node.text for node in ElementTree.fromstring(svg).findall(".//{*}text")}


def solved():
    return hl.solve(GRAPH, SIGNS)


def classified():
    return hl.classify(GRAPH, CLASSES, method="interval")


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (lambda ax: hl.plot_hypergraph(GRAPH, solved(), ax=ax), NAMES),
        (lambda ax: hl.plot_intervals(solved(), ax=ax), NAMES),
        (lambda ax: hl.plot_intervals(classified(), ax=ax), NAMES[1:-1]),
        (lambda ax: hl.plot_explanation(classified().explain(NAMES[1]), ax=ax), NAMES[:2]),
        (lambda ax: hl.plot_weights(hl.learn_weights(GRAPH, NAMES[0]), ax=ax), NAMES[:-1]),
        (lambda ax: hl.plot_convergence(dict.fromkeys(NAMES, solved()), ax=ax), NAMES),
        (lambda ax: hl.plot_learning_curves(TRIALS, ax=ax), NAMES),
        (lambda ax: hl.plot_precision_recall(TRIALS, ax=ax), NAMES),
    ],
)
def test_a_plot_returns_its_axes_and_draws_names_as_typed(draw, expected):
    ax, svg = Figure().subplots(), io.BytesIO()
    assert draw(ax) is ax
    with rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(svg, format="svg")
    assert set(expected) <= texts(svg.getvalue())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("edges", [[], [[]], [["a"]], [["a", "b"], ["c"], []]])
def test_hypergraphs_with_little_in_them_are_shown(edges):
    graph = hl.Hypergraph(edges)
    assert len(hl.plot_hypergraph(graph, ax=Figure().subplots()).patches) == len(edges)
    assert f"{len(edges)} edges" in graph._repr_html_()


@pytest.mark.parametrize(
    "make",
    [
        lambda: GRAPH,
        lambda: hl.Hypergraph.directed({name: ([a], [b]) for name, (a, b) in EDGES.items()}),
        solved,
        classified,
        lambda: hl.learn_weights(GRAPH, NAMES[0]),
    ],
)
def test_jupyter_shows_names_as_typed(make):
    page = Page(make()._repr_html_())
    assert set(NAMES[:-1]) <= set(page.texts) and "i" not in page.tags


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kinds = np.resize(["<i>a</i> & b", "$5 to $9", "東京"], 60)
    table = pd.DataFrame({"<i>kind": kinds, "code": "007", "class": kinds})
    table.loc[30:, "class"], table.loc[0, "class"] = None, kinds[1]
    table.to_csv("table.csv", index=False)
    return tmp_path


def label(arguments):
    return main(["label", *arguments.split()])


def test_the_report_is_one_page_with_every_section(folder, capsys):
    assert label("table.csv --target class -o out.csv --report out.html --explain 32") == 0
    html, said = (folder / "out.html").read_text("utf-8"), capsys.readouterr().err
    page = Page(html)
    assert "warning" not in said and set(said.partition("\n\n")[0].splitlines()) <= set(page.texts)
    assert not page.tags & {"i", "script", "link"} and "url(" not in html
    assert {"<i>kind", "007", "Explanation of 32"} <= set(page.texts)
    assert len(page.links) == 2 and all(link.startswith("data:") for link in page.links)
    assert {"<i>a</i> & b", "$5 to $9", "東京", "Columns that matter", "Novel rows"} <= set(
        page.texts
    )
    doubtful, _, following = html.partition("Doubtful labels")[2].partition("What to label next")
    assert "<th>1</th>" in doubtful and following.count("</small> 007") == 10

    assert label("table.csv --target class -o plain.csv --explain 32") == 0
    assert (folder / "plain.csv").read_bytes() == (folder / "out.csv").read_bytes()
    assert label("out.csv --target class -o out.csv --report again.html --explain 32") == 0
    assert (folder / "again.html").read_text("utf-8").replace("out.csv", "table.csv") == html


def test_a_report_on_a_hypergraph_with_nothing_to_infer(folder):
    (folder / "graph.txt").write_text("a b\nc d\n")
    (folder / "labels.csv").write_text("node,side\na,left\nb,right\n")
    assert label("graph.txt --labels labels.csv -o out.csv --report out.html") == 0
    page = Page((folder / "out.html").read_text("utf-8"))
    assert {"Labels: 2 given, 2 undetermined", "c"} <= set(page.texts) and not page.links


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--target class --report table.csv", "name of an .html file"),
        ("--target class --report out.html -o out.html", "would lose"),
        ("--target class --report nowhere/out.html -o out.csv", "cannot write nowhere"),
        ("--target class --report out.html --chunk-rows 10", "for a table in memory"),
        ("--target other --report out.html", "no column"),
    ],
)
def test_a_mistake_leaves_every_file_as_it_was(folder, capsys, arguments, cause):
    (folder / "out.html").write_text("earlier")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert label(f"table.csv {arguments}") == 1 and cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_matplotlib_is_imported_only_for_a_report(folder):
    script = (
        "import sys; from hyperlit.app.cli import main;"
        "main('label table.csv --target class -o out.csv'.split());"
        "sys.exit('matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("classes", [[("a", 1), ("b", 2)], [1, "x"], [True, False]])
def test_a_report_takes_classes_of_any_kind(classes):
    graph = hl.Hypergraph([[(step, "n"), (step + 1, "n")] for step in range(3)] + [["alone"]])
    result = hl.classify(graph, {(0, "n"): classes[0], (3, "n"): classes[1]}, method="interval")
    shown = Page(hl.report(result).partition("Classes")[2].partition("<h2>")[0]).texts
    assert set(map(str, classes)) <= set(shown)
