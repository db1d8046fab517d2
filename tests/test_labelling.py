"""From no labels to a decision: the estimates, the audit, the sheets and the report."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import hyperlit as hl
from hyperlit.app.cli import main
from hyperlit.learning.audit import draw_audit


def test_a_constant_column_is_estimated_to_be_no_better_than_a_coin():
    table = pd.DataFrame({"same": "x", "class": ["a", "b"] * 20 + [None] * 160})
    result = hl.classify(table, "class")
    assert result.estimated_accuracy == pytest.approx(0.5, abs=0.05)
    assert result.accuracy_range[0] < 0.5 < result.accuracy_range[1]


def test_a_rare_class_is_reported_as_missed_and_its_labels_are_not_doubted():
    rng = np.random.default_rng(0)
    spam = rng.random(800) < 0.12
    table = pd.DataFrame({"weak": rng.normal(size=800) + 0.8 * spam, "noise": rng.random(800)})
    result = hl.classify(table, pd.Series(np.where(spam, "spam", "ham")[:200]))
    assert "spam (about" in result.quality.lines(result.model.classes)[-1]
    assert (result.doubtful_labels()["given"] == "spam").sum() < 0.15 * spam[:200].sum()


@pytest.mark.parametrize("quotas", [(30, 30), (30, 30, 30, 12)])
def test_the_ranges_of_the_shares_hold_when_labels_were_picked_by_class(quotas):
    rng = np.random.default_rng(0)
    truth = pd.Series(np.repeat(range(len(quotas)), [1200, 200, 100, 12][: len(quotas)]))
    table = pd.DataFrame(rng.normal(size=(len(truth), 4)) + 1.5 * np.eye(4)[truth])
    labels = truth[truth.groupby(truth).cumcount() < np.take(quotas, truth)]
    by_class, shares = hl.classify(table, labels).by_class, truth.value_counts(normalize=True)
    assert shares.sort_index().between(by_class["share_lower"], by_class["share_upper"]).all()
    assert by_class["share"][0] > 0.55


def test_a_cluster_without_a_label_is_suggested_beside_a_disputed_border():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(600, 3)))
    labels = (table[0] + rng.normal(0, 0.3, 600) > 0)[:60]
    table.loc[560:] += 8
    assert 0 < (hl.classify(table, labels).next_to_label(20) >= 560).sum() < 10


def test_an_audit_accepts_sure_answers_whose_probabilities_wrong_labels_have_lowered():
    probabilities = np.linspace(0.88, 0.84, 2000)
    table = pd.DataFrame({"predicted": "a", "probability": probabilities, "status": "inferred"})
    assert draw_audit(table).accept(table["predicted"]).all()


def test_an_audit_for_each_class_accepts_only_the_class_that_is_good():
    predicted = pd.Series(["good"] * 9700 + ["poor"] * 300)
    table = pd.DataFrame({"predicted": predicted, "probability": 0.99, "status": "inferred"})
    truth = predicted.mask((predicted == "poor") & (predicted.index % 4 == 0), "other")
    assert draw_audit(table).accept(truth)[predicted == "poor"].mean() > 0.9
    audit = draw_audit(table, per_class=True)
    accepted = audit.accept(truth[audit.rows].tolist()).drop(audit.rows)
    assert accepted.groupby(predicted).mean().to_dict() == {"good": 1, "poor": 0}


@pytest.fixture
def job(tmp_path, monkeypatch):
    """A table without labels, and a sheet of it on which each label is the row's parity."""
    monkeypatch.chdir(tmp_path)
    odd = np.arange(60) % 2
    table = pd.DataFrame({"size": odd * 10 + np.arange(60) / 100, "colour": ["red", "blue"] * 30})
    table = table.assign(code=[f"={n:03}" for n in range(60)], shop=list("abc") * 20)
    table.to_csv("table.csv", index=False)
    assert run("next table.csv -k 8 -o todo.csv") == 0
    sheet = pd.read_csv("todo.csv")
    return table, sheet.assign(topic=sheet["colour"].map({"red": "even", "blue": "odd"}))


def run(command):
    return main([*command.split(), "--target", "topic"])


def take_back(table, sheet):
    table.to_csv("table.csv", index=False)
    sheet.to_csv("todo.csv", index=False)
    return run("label table.csv --answers todo.csv -o out.csv --probabilities")


CHANGES = {
    "sorted": lambda table, sheet: (table[::-1], sheet.sort_values("size")),
    "a new column": lambda table, sheet: (table.assign(new=1), sheet.assign(remark="hm")),
    "table edited": lambda table, sheet: (table.assign(shop="z")[::-1], sheet),
    "sheet edited": lambda table, sheet: (table[::-1], sheet.assign(size=1, code="?")),
    "key deleted": lambda table, sheet: (table[::-1], sheet.iloc[:, 1:-1]),
    "cells deleted": lambda table, sheet: (table[::-1], sheet[["topic", "hyperlit_key"]]),
}


@pytest.mark.parametrize("change", CHANGES)
def test_answers_find_their_rows(job, change):
    assert take_back(*CHANGES[change](*job)) == 0
    out = pd.read_csv("out.csv")
    given = out.dropna(subset="topic")
    assert dict(given[["size", "topic"]].to_numpy()) == dict(job[1][["size", "topic"]].to_numpy())
    assert np.allclose(out["topic_probability_even"] + out["topic_probability_odd"], 1)


def test_a_label_that_has_no_row_or_clashes_stops_the_run(job, capsys, tmp_path):
    table, sheet = job
    assert take_back(table.drop(sheet["hyperlit_row"][2] - 1), sheet) == 1
    assert "rows 3 of todo.csv" in capsys.readouterr().err
    assert take_back(table.assign(topic="odd"), sheet) == 1
    assert "correct one of the two" in capsys.readouterr().err
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    "command",
    [
        "next table.csv -o todo.csv",
        "next table.csv --answers todo.csv -o todo.csv",
        "next table.csv -o table.csv",
        "label table.csv --answers todo.csv -o todo.csv",
    ],
)
def test_typed_labels_are_never_written_over(job, tmp_path, command):
    job[1].to_csv("todo.csv", index=False)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert run(command) == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_long_dropdown_is_on_a_hidden_sheet_and_a_typed_class_comes_back(job):
    classes = [f"=class,number,{n:02}" for n in range(30)]
    assert run(f"next table.csv -o todo.xlsx --classes {' '.join(classes)}") == 0
    book = openpyxl.load_workbook("todo.xlsx")
    assert [cell.value for cell in book["choices"]["A"]] == classes
    assert book.active.data_validations.dataValidation[0].formula1 == "choices!$A$1:$A$30"
    book.active["B2"], book.active["B3"] = "007", "new"
    book.save("todo.xlsx")
    assert run("label table.csv --answers todo.xlsx -o out.csv") == 0
    assert set(pd.read_csv("out.csv", dtype=str)["topic"].dropna()) == {"007", "new"}
