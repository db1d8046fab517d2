"""`hyperlit label --save --related`, and `hyperlit predict`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import hyperlit as hl
from hyperlit.app.cli import main

rng = np.random.default_rng(0)
SIDE = np.arange(120) % 2
TRUTH = np.array(["stays", "leaves"])[SIDE]
ROWS = pd.DataFrame(
    {
        "customer": [f"{n:04}" for n in range(120)],
        "plan": np.where(rng.random(120) < 0.2 + 0.6 * SIDE, "Basic", "Gold Plus"),
        "spend": (20 + 10 * SIDE + rng.normal(0, 3, 120)).round(2),
        "joined": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(900, size=120), "D"),
    }
)
OLD, NEW = ROWS[:80].assign(churn=pd.Series(TRUTH[:24])), ROWS[80:]
ORDERS = pd.DataFrame(
    {
        "buyer": ROWS["customer"].to_numpy().repeat(3),
        "product": [f"p{n}" for n in 5 * SIDE.repeat(3) + rng.integers(5, size=360)],
        "amount": rng.gamma(3, 4, 360).round(2),
    }
)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    OLD.to_csv(folder / "old.csv", index=False)
    files = [folder / "old.csv", "--save", folder / "m.hyperlit", "-o", folder / "out.csv"]
    assert main(["label", *map(str, files), "--target", "churn", "--method", "interval"]) == 0
    return folder / "m.hyperlit"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder with the tables, and returns what it said."""
    monkeypatch.chdir(tmp_path)
    tables = {"old": OLD, "new": NEW, "orders": ORDERS[:240], "february": ORDERS[240:]}
    for name, table in tables.items():
        table.to_csv(f"{name}.csv", index=False)

    def command(line, status=0):
        assert main(line.split()) == status
        return capsys.readouterr().err

    return command


def answers(path="out.csv"):
    return pd.read_csv(path, sep=None, engine="python", decimal=".").filter(like="churn_")


def test_the_command_gives_the_answers_of_the_library(run, model):
    said = run(
        f"predict {model} new.csv -o out.csv --novelty --probabilities --explain 33 --chunk-rows 7"
    )
    expected, found = hl.load(model).apply(NEW), answers()
    assert found["churn_predicted"].tolist() == expected.table["predicted"].tolist()
    assert np.allclose(found["churn_novelty"], expected.novelty, atol=1e-6)
    assert np.allclose(found["churn_probability_stays"], expected.probabilities["stays"], atol=1e-6)
    assert said.startswith("Labels: 40 inferred\n\n33 is ")
    lines = zip(*(Path(n).read_text().splitlines() for n in ("new.csv", "out.csv")), strict=True)
    assert all(after.startswith(before + ",") for before, after in lines)
    run(f"predict {model} out.csv -o again.csv --novelty --probabilities")
    assert Path("again.csv").read_text() == Path("out.csv").read_text()


@pytest.mark.parametrize(
    ("rows", "saved"),
    [
        (NEW.iloc[:, ::-1].rename(columns=str.upper), {}),
        (NEW.assign(plan=NEW["plan"].str.upper().str.replace(" ", "  "), churn="stays"), {}),
        (NEW, {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y"}),
        (NEW, {"date_format": "%m/%d/%Y"}),
    ],
)
def test_another_export_gives_the_same_answers(run, model, rows, saved):
    rows.to_csv("other.csv", index=False, **saved)
    run(f"predict {model} new.csv -o out.csv")
    assert run(f"predict {model} other.csv -o same.csv") == "Labels: 40 inferred\n"
    assert_frame_equal(answers("same.csv"), answers())


def test_a_row_of_totals_gets_no_answer(run, model):
    with Path("new.csv").open("a") as file:
        file.write(f"Total,,{NEW['spend'].sum():.2f},\n")
    assert "Labels: 40 inferred" in run(f"predict {model} new.csv -o out.csv")


def test_each_changed_column_is_warned_of_once(run, model):
    NEW.assign(plan="Silver", spend=100 * NEW["spend"], joined=None).to_csv("new.csv", index=False)
    lines = run(f"predict {model} new.csv -o out.csv --chunk-rows 10").splitlines()
    problems = {"plan": "unseen", "spend": "far out of range", "joined": "missing"}
    assert len(lines) == 4
    for line, (column, problem) in zip(lines, problems.items(), strict=False):
        assert f"column {column!r}: 40 of 40 new cells are {problem}" in line


def test_related_files_at_once_in_chunks_and_next_month(run):
    label = (
        "label old.csv --target churn --related orders.csv buyer customer --ignore orders.amount"
    )
    said = run(f"{label} --save whole.hyperlit -o whole.csv")
    assert "orders.product" in said and "orders.amount" not in said and "holds 80 rows" in said
    run(f"{label} --save streamed.hyperlit -o streamed.csv --chunk-rows 30")
    assert_frame_equal(answers("streamed.csv"), answers("whole.csv"), atol=1e-5)
    said = run("predict streamed.hyperlit new.csv --related february.csv -o out.csv --explain 1")
    assert answers()["churn_predicted"].tolist() == list(TRUTH[80:]) and "orders.product" in said
    assert "nothing on these rows" in run("predict whole.hyperlit new.csv", status=1)


def test_next_chooses_rows_by_their_related_files(run):
    for rows in (OLD, OLD.assign(churn=None)):  # with a model, and without
        rows[["customer", "churn"]].to_csv("old.csv", index=False)
        run("next old.csv --target churn --related orders.csv buyer customer -k 6 -o todo.csv")
        assert set(SIDE[pd.read_csv("todo.csv")["hyperlit_row"] - 1]) == {0, 1}


def test_a_sheet_that_is_still_empty_is_mentioned(run):
    run("next new.csv --target churn -o todo.csv")
    said = run("label new.csv --target churn --answers todo.csv -o out.csv", status=1)
    assert "no label is filled in on todo.csv" in said


def test_a_cluster_gives_the_same_answers(run, model):
    from distributed import LocalCluster

    predict = f"predict {model} new.csv --novelty --explain 33 --chunk-rows 15"
    said = run(f"{predict} -o here.csv")
    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with LocalCluster(n_workers=1, processes=False, **local) as cluster:
        assert said in run(f"{predict} -o there.csv --scheduler {cluster.scheduler_address}")
    assert Path("there.csv").read_text() == Path("here.csv").read_text()


def test_a_model_from_python_is_applied(run):
    table = OLD.assign(churn=OLD["churn"].map({"stays": 0, "leaves": 1}).astype("Int64"))
    hl.classify(table.drop(columns="customer"), "churn", method="spreading").save("m")
    run("predict m new.csv -o out.parquet")
    found = pd.read_parquet("out.parquet")["churn_predicted"]
    assert found.dtype.kind == "i" and (found == SIDE[80:]).mean() > 0.8


def test_a_recommender_tags_new_items(run):
    ROWS[:80].assign(tags=TRUTH[:80]).drop(columns="joined").to_csv("tagged.csv", index=False)
    run("tag tagged.csv --item customer --tag tags --split ; --save m -o out.csv")
    run("predict m new.csv --item customer -k 1 -o out.csv")
    found = pd.read_csv("out.csv", dtype=str)
    assert found["item"].tolist() == NEW["customer"].tolist()
    assert (found["tag"] == TRUTH[80:]).mean() > 0.8


def test_directed_links_come_from_two_columns(run):
    Path("links.csv").write_text("citing,cited\na,x\nx,b\n")
    Path("labels.csv").write_text("node,field\na,maths\nb,music\n")
    run("label links.csv --source citing --dest cited --labels labels.csv --save m -o out.csv")
    H = hl.load("m").hypergraph
    assert H.is_directed and list(H.nodes[H.tails.indices]) == ["a", "x"]
    assert "that is for a table" in run("predict m new.csv", status=1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("predict new.csv old.csv", "not a model saved by hyperlit"),
        ("predict {model} orders.csv", "there is no column 'plan'"),
        ("predict {model} new.csv -o {model}", "would lose"),
        ("predict {model} new.csv --explain 41", "from 1 to 40"),
        ("predict {model} new.csv --related orders.csv", "in order: none"),
        ("label old.csv --target churn --save old.csv", "would lose"),
        ("label old.csv --target churn --save nowhere/m", "no such folder"),
        ("label old.csv --target churn --related orders.csv", "name the column that links it"),
        ("label old.csv --target churn --related orders.csv buyer -o orders.csv", "would lose"),
    ],
)
def test_a_mistake_is_named(run, model, line, message):
    assert message in run(line.format(model=model), status=1)
