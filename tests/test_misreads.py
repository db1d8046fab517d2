"""Inputs that are easy to misread or to damage, each with the right result or a clear message.

Unless a test says otherwise, a table has 200 rows, 40 labels, a column of noise, and a column `x`
that alone separates the two classes.
"""

import datetime
import sys
import warnings
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import hyperlit as hl
from hyperlit.app.cli import main
from hyperlit.core.runtime import progress_bar
from hyperlit.io import sources
from hyperlit.tables.cells import TableOptions
from hyperlit.tables.target import table_labels

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

rng = np.random.default_rng(0)
HIGH = rng.permutation(200) < 100
TRUTH = np.where(HIGH, "yes", "no")
AMOUNTS = (rng.uniform(0, 900, 200) + 1000 * HIGH).round(2)
DAYS = pd.Timestamp("2020-01-01") + pd.to_timedelta((AMOUNTS * 86400).round(), "s")
NOISE = rng.normal(size=200).round(2)


@pytest.fixture
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(x=AMOUNTS, truth=TRUTH):
    labels = pd.Series(truth).where(np.arange(200) < 40)
    return pd.DataFrame({"noise": NOISE, "x": x, "churn": labels})


def accuracy(predicted):
    return np.mean(np.asarray(predicted, object) == TRUTH)


@pytest.fixture
def label(capsys):
    """Run the command, and return its output as text. `label.said` is its standard error."""

    def label(source, *options, status=0):
        if isinstance(source, pd.DataFrame):
            source.to_csv("in.csv", index=False)
            source = "in.csv"
        code = main(["label", source, "--target", "churn", "-o", "out.csv", *options])
        label.said = capsys.readouterr().err
        assert code == status, label.said
        if Path("out.csv").exists():
            return pd.read_csv("out.csv", dtype=str, keep_default_na=False)
        return None

    return label


def classify(frame, **options):
    """The result, and the text of its warnings."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        result = hl.classify(frame, "churn", **options)
    return result, "\n".join(str(warning.message) for warning in caught)


# The user's own cells


@pytest.mark.parametrize("options", [[], ["--chunk-rows", "70"]])
def test_a_column_named_like_an_answer_is_kept_and_learned_from(label, options):
    own = table(AMOUNTS / 2000).rename(columns={"x": "churn_probability"})
    out = label(own, *options)
    assert np.allclose(out["churn_probability"].astype(float), own["churn_probability"])
    assert accuracy(out["churn_predicted"]) > 0.9 and "churn_probability (2)" in out
    assert label(out, *options).equals(out)


def test_only_what_could_run_as_a_formula_is_guarded(label):
    cells = np.resize(["@alice", "-5 kg", "+44 20 7946-0958", "=1+1"], 200)
    out = label(table(truth=np.where(HIGH, "+ve", "-ve")).assign(note=cells))
    assert out["note"].tolist() == [cell.replace("=", "'=") for cell in cells]
    assert set(out["churn_predicted"]) == {"+ve", "-ve"} and "apostrophe: 50" in label.said
    assert label(out).equals(out)


@pytest.mark.parametrize("options", [[], ["--chunk-rows", "70"]])
@pytest.mark.parametrize("index", [pd.Index([f"c{i}" for i in range(200)]), range(500, 700)])
def test_parquet_keeps_its_index_and_types(label, index, options):
    types = {"size": "Int8", "plan": "category", "flag": "boolean", "seen": "datetime64[ms, UTC]"}
    extra = {"size": [1, None] * 100, "plan": ["a", "b"] * 100, "flag": True, "seen": "2020"}
    saved = table().assign(**extra).astype(types).set_axis(pd.Index(index, name="customer"))
    saved.to_parquet("in.parquet")
    label("in.parquet", *options, "-o", "out.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet")[saved.columns], saved)
    assert label("in.parquet", *options)["customer"].tolist() == list(map(str, index))


def test_times_of_96_bits_are_unchanged(label):
    ends = pa.array([datetime.datetime(9999, 12, 31), datetime.datetime(2020, 1, 1)] * 100)
    saved = pa.table(table()).append_column("end", ends).replace_schema_metadata()
    pq.write_table(saved, "in.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    label("in.parquet", "-o", "out.parquet")
    assert pq.read_table("out.parquet")["end"].to_pylist() == ends.to_pylist()


@pytest.mark.parametrize("separator", ",\t")
def test_quotes_inside_a_cell_are_not_dropped(label, separator):
    text = table().assign(note="NOTE").to_csv(index=False, sep=separator)
    Path("in.txt").write_text(text.replace("NOTE", '"Heat" was great'))
    label("in.txt", status=1)
    assert "line 2" in label.said and "--no-quotes" in label.said
    assert set(label("in.txt", "--no-quotes")["note"]) == {'"Heat" was great'}


def test_a_workbook_gets_a_cell_whole_or_not_at_all():
    with pytest.raises(hl.InputError, match="row 2, column 1 is too long"):
        hl.write_table(pd.DataFrame({"a": ["😀" * 20_000]}), "out.xlsx")
    long = [Decimal("1234567890.123456789"), Decimal("1.5")]
    hl.write_table(pd.DataFrame({"a": long}), "out.xlsx")
    assert list(openpyxl.load_workbook("out.xlsx").active.values)[1:] == [(str(long[0]),), (1.5,)]


def test_a_company_called_total_is_data(label):
    companies = table([*AMOUNTS[:-1], 5000])
    companies.insert(0, "company", [*np.resize(["Shell", "BP"], 199), "Total"])
    assert label(companies)["churn_status"].iloc[-1] == "inferred"


def test_output_of_the_first_release_is_recognised(label):
    old = Path(__file__).parent / "files" / "labelled-0.1.csv"
    out, saved = label(str(old)), pd.read_csv(old, dtype=str, keep_default_na=False)
    assert list(out) == list(saved)[:-2] and out.iloc[:, :3].equals(saved.iloc[:, :3])
    assert "Classes: +ve, -ve" in label.said and "Replacing earlier answers" in label.said
    used = classify(pd.read_csv(old))[0].columns.query("treatment != 'ignored'")
    assert list(used.index) == ["size", "owner"]


# Columns


def test_codes_that_start_like_numbers_do_not_depend_on_the_chunks(label, monkeypatch):
    late = np.arange(200) >= 150
    codes = np.where(HIGH, np.where(late, "E11", "250"), np.where(late, "I10", "401"))
    whole = label(table(codes), "--method", "interval")
    monkeypatch.setattr(sources, "BLOCK_SIZE", 500)
    monkeypatch.setattr(sources, "CHUNK_BYTES", 500)
    assert label(table(codes), "--method", "interval", "--chunk-rows", "20").equals(whole)
    assert "Used as category: x" in label.said


def test_dates_that_read_both_ways_are_a_question(label):
    months = table([f"{month:02}/01/2024" for month in rng.integers(1, 7, 200) + 6 * HIGH])
    label(months, status=1)
    assert "'x'" in label.said and "--date-format" in label.said
    with pytest.raises(hl.InputError, match="'x' .* date_format"):
        classify(months)
    edges = classify(months, date_format="%m/%d/%Y")[0].hypergraph.edges
    assert any("2024-12-01" in edge for edge in edges)


SPELLINGS = {
    "zone": ("date", DAYS.strftime("%Y-%m-%d %H:%M:%S UTC")),
    "Japanese": ("date", DAYS.strftime("%Y年%m月%d日")),
    "some times": ("date", [f"{d:%d/%m/%Y}" + f" {d:%H:%M}" * (d.hour > 9) for d in DAYS]),
    "kilograms": ("number", [f"{amount:.2f}kg" for amount in AMOUNTS]),
    "reais": ("number", [f"R$ {amount:.2f}" for amount in AMOUNTS]),
    "yen": ("number", [f"{amount:,.0f}円" for amount in AMOUNTS]),
    "clock": ("number", pd.to_datetime(40 * AMOUNTS, unit="s").strftime("%I:%M %p")),
    "a space": ("number", [*AMOUNTS[:-1], " "]),
    "a question mark": ("number", [*AMOUNTS[:-1], "?"]),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_an_unusual_spelling_does_not_cost_the_column(label, spelling):
    kind, cells = SPELLINGS[spelling]
    result, _ = classify(table(cells))
    assert result.columns.loc["x", "treatment"] == kind
    assert accuracy(result.table["predicted"]) > 0.9
    assert (
        label(table(cells))["churn_predicted"][:-1].tolist() == list(result.table["predicted"])[:-1]
    )


def test_a_stray_cell_and_an_identifier_are_told():
    _, said = classify(table([*AMOUNTS[:-1], "about 5"]).assign(serial=range(200)))
    assert "column 'x': 'about 5' cannot be read" in said and "column 'serial': not used" in said


def test_years_are_numbers():
    years = pd.DataFrame({"year": range(1961, 2021), "churn": ["yes", "no", None] * 20})
    assert classify(years)[0].columns.loc["year", "treatment"] == "number"


@pytest.mark.parametrize("name", ["in.parquet", "in.csv"])
def test_the_saved_index_of_a_sample_is_not_learned_from(label, name):
    sample = table(NOISE).set_axis(rng.choice(50_000, 200, replace=False) + 50_000 * HIGH)
    getattr(sample, f"to_{name[3:]}")(name)
    assert accuracy(label(name)["churn_predicted"]) < 0.75 and "Not used" in label.said


@pytest.mark.parametrize(
    ("fitted", "new"),
    [
        (AMOUNTS, ["1,500", "200"]),
        (DAYS, ["03/25/2024", "03/25/2020"]),
        (HIGH, [1, 0]),
        (np.where(HIGH, "New York", "Oslo"), ["NEW  YORK", " oslo"]),
    ],
)
def test_new_rows_are_read_as_in_the_fit(fitted, new):
    with warnings.catch_warnings(action="error", category=hl.InputWarning):
        answers = hl.classify(table(fitted), "churn").predict(pd.DataFrame({"noise": 0, "x": new}))
    assert answers["predicted"].tolist() == ["yes", "no"]


@pytest.mark.parametrize(
    ("fitted", "new", "problem"),
    [
        (DAYS, ["03/04/2024"], "unreadable"),
        (HIGH.astype(int), [True], "unreadable"),
        (AMOUNTS, 100 * AMOUNTS, "far out of range"),
        (AMOUNTS, [None] * 20, "missing"),
        (TRUTH, ["ja", "nein"], "unseen"),
    ],
)
def test_new_rows_that_cannot_be_are_told(fitted, new, problem):
    result = hl.classify(table(fitted), "churn", method="interval")
    with pytest.warns(hl.InputWarning, match=f"column 'x': .* {problem}"):
        result.predict(pd.DataFrame({"noise": 0, "x": new}))


@pytest.mark.parametrize(("encoding", "word"), [("gbk", "北京"), ("cp1251", "Москва")])
def test_an_assumed_encoding_is_named(label, encoding, word):
    table().assign(city=word).to_csv("in.txt", index=False, encoding=encoding)
    label("in.txt")
    assert "Windows-1252" in label.said and "--encoding" in label.said
    assert set(label("in.txt", "--encoding", encoding)["city"]) == {word}


# Labels


def test_blank_text_is_no_label():
    result, _ = classify(table().fillna({"churn": ""}))
    assert list(result.probabilities) == ["no", "yes"]


@pytest.mark.parametrize(
    ("classes", "options"),
    [(["AA", "Aa", "aa", "BB"], []), (["250.0", "250.00"], ["--match-case"])],
)
def test_classes_that_differ_stay_apart(label, classes, options):
    truth = np.array(classes)[(AMOUNTS / 2000 * len(classes)).astype(int)]
    assert set(label(table(truth=truth), *options)["churn_predicted"]) == set(classes)


def test_a_slip_in_a_class_is_pointed_out(label):
    slip = table(truth=["card_arival", *np.where(HIGH, "card_arrival", "refund")[1:]])
    label(slip)
    for said in label.said, classify(slip)[1]:
        assert "'card_arival' resembles 'card_arrival'" in said


@pytest.mark.parametrize("convert", [pa.table, pl.from_pandas])
def test_polars_and_arrow_tables_keep_whole_classes(convert):
    frame = table(truth=HIGH + 2**60).assign(churn=pd.array([*HIGH[:40] + 2**60, *[None] * 160]))
    result, expected = classify(convert(frame))[0], classify(frame)[0]
    assert list(result.probabilities) == [2**60, 2**60 + 1]
    assert np.allclose(result.probabilities, expected.probabilities)


# Ordinary input


def test_rows_may_omit_their_empty_last_cell(label):
    Path("in.txt").write_text(table().to_csv(index=False).replace(",\n", "\n"))
    assert label("in.txt").equals(label(table()))


def test_a_separator_of_two_characters(label):
    Path("in.txt").write_text(table().to_csv(index=False).replace(",", "::"))
    assert label("in.txt", "--separator", "::").equals(label(table()))


def test_a_folder_of_partitioned_parquet(label):
    parts = table().assign(year=2000 + np.arange(200) // 100, row=range(200))
    Path("parts").mkdir()
    for year, part in parts.groupby("year"):  # in the second file, no label gives the column a type
        Path(f"parts/year={year}").mkdir()
        cells = part.drop(columns="year").astype({"churn": object}).replace({np.nan: None})
        cells.to_parquet(f"parts/year={year}/0.parquet", index=False)
    out = label("parts")
    assert out["year"].astype(int).equals(parts["year"]) and accuracy(out["churn_predicted"]) > 0.9


def test_a_formatted_blank_cell_and_a_hidden_sheet(label):
    table()[:60].to_excel("in.xlsx", index=False, engine="openpyxl")
    book = openpyxl.load_workbook("in.xlsx")
    book.active["Z1048576"].number_format = "0.00"
    choices = book.create_sheet("Choices", 0)
    for row in [["churn", "plan"], ["yes", "basic"], ["no", "plus"]]:
        choices.append(row)
    choices.sheet_state, book.active = "hidden", 1
    book.save("in.xlsx")
    assert len(label("in.xlsx")) == 60


@pytest.mark.parametrize(
    "cells",
    [
        pd.arrays.ArrowExtensionArray(pa.array([*TRUTH[:-1], None], pa.string_view())),
        [b"\xff" if high else b"\x00a" for high in HIGH],
        pd.Series(["\ud800" if high else "a" for high in HIGH], dtype=object),
    ],
)
def test_odd_kinds_of_text_are_read(cells):
    frame = table().assign(x=cells)
    assert accuracy(classify(frame)[0].table["predicted"]) > 0.95


def test_views_and_bytes_in_parquet_come_back(label):
    cells = {"x": pa.array([*TRUTH[:-1], None], pa.string_view()), "raw": [b"\xff", b"a"] * 100}
    pq.write_table(pa.table(cells | {"churn": table()["churn"]}), "in.parquet")
    label("in.parquet", "-o", "out.parquet")
    assert pq.read_table("out.parquet").select([0, 1]).to_pydict() == pa.table(cells).to_pydict()
    assert accuracy(label("in.parquet")["churn_predicted"]) > 0.95


@pytest.mark.parametrize("shift", range(2))
def test_a_long_utf16_file_with_emoji(shift):
    text = "note\tkind" + " " * shift + "\n" + ("😊" * 50 + "\ta\n") * 50_000
    Path("in.txt").write_text(text, "utf-16")
    values = hl.read_table("in.txt", target="kind")
    assert len(values) == 50_000 and list(values["note"].cat.categories) == ["😊" * 50]


def test_an_accent_late_in_a_long_file():
    Path("in.txt").write_text("note,kind\n" + ("a" * 200 + ",b\n") * 50_000 + "Zoë,c\n", "cp1252")
    with pytest.warns(hl.InputWarning, match="Windows-1252"):
        assert hl.read_table("in.txt", target="kind")["note"].iloc[-1] == "Zoë"


@pytest.mark.parametrize("report", ["nowhere/report.html", "folder.html"])
def test_a_report_that_cannot_be_written_is_named(label, report):
    Path("folder.html").mkdir()
    assert label(table(), "--report", report, status=1) is None
    assert f"cannot write {report}" in label.said


def test_no_progress_bar_goes_into_a_file(monkeypatch):
    monkeypatch.delenv("TQDM_DISABLE")
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    with Path("log").open("w") as log, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", log)
        patch.setattr("hyperlit.core.runtime.tqdm", lambda **_: pytest.fail("a bar was drawn"))
        with progress_bar("Working", delay=0) as progress:
            progress(0.5)
    assert Path("log").read_text() == ""


def test_a_column_that_only_shares_its_name_with_the_labels_is_left_out_with_a_warning():
    rows, options = table(), TableOptions()
    with pytest.warns(hl.InputWarning, match="column 'x': not used.*rename the Series"):
        assert "x" in table_labels(rows, rows["churn"].rename("x"), options)[2].ignore
    with warnings.catch_warnings(action="error"):
        assert "x" not in table_labels(rows, rows["churn"].rename("y"), options)[2].ignore
        table_labels(rows, rows["churn"].rename("x"), TableOptions(ignore=["x"]))
        table_labels(rows, pd.Series(TRUTH, name="churn"), options)  # more labels than the column
        whole = rows.assign(churn=HIGH.astype(float))
        table_labels(whole, whole["churn"][:40].astype(int), options)
