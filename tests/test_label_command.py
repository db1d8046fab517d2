"""`hyperlit label` and `hyperlit demo`, as users run them."""

import csv
import gzip
import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import hyperlit as hl
from hyperlit.app.cli import COMMANDS, main
from hyperlit.core.runtime import NOTICE

ADDED = [
    f"class_{name}" for name in ["predicted", "probability", "score_lower", "score_upper", "status"]
]
rng = np.random.default_rng(0)
TRUTH = pd.Series(rng.choice(["keep", "sell"], 60))
TABLE = pd.DataFrame(
    {
        "code": [f"{i:03}" for i in range(60)],
        "region": TRUTH.map({"keep": "NA", "sell": "Zürich"}),
        "price": [f"{price:.2f}" for price in rng.normal(size=60) + 3 * (TRUTH == "keep")],
        "note": rng.choice(["None", "'=1+1", "a, b", " padded ", "-"], 60),
        "class": TRUTH.where(TRUTH.index < 20, ""),
    }
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("table.csv", index=False)
    return tmp_path


def cells(text):
    return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)


@pytest.fixture
def label(capsys):
    def label(arguments):
        assert main(["label", *arguments.split()]) == 0, capsys.readouterr().err
        out, label.summary = capsys.readouterr()
        return out and cells(out)

    return label


def test_every_cell_comes_back_as_typed_beside_the_answers(label):
    out = label("table.csv --target class")
    assert list(out) == [*TABLE, *ADDED] and out[list(TABLE)].equals(
        TABLE.astype(out["code"].dtype)
    )
    assert out["class_predicted"].tolist() == TRUTH.tolist()
    assert "20 given, 40 inferred" in label.summary and "code (an identifier" in label.summary


def test_the_command_agrees_with_the_library(label):
    out = label("table.csv --target class --method interval --bins 4 --ignore region")
    table = TABLE.replace({"class": {"": None}, "note": {"'=1+1": "=1+1"}}).astype({"price": float})
    ours = hl.classify(table, "class", method="interval", bins=4, ignore=["region"]).table
    for name in ["probability", "score_lower", "score_upper"]:
        assert np.allclose(out[f"class_{name}"].astype(float), ours[name], atol=1e-6)


def test_a_european_export_gives_the_answers_of_the_clean_file(label, folder):
    export = TABLE.assign(price=TABLE["price"].str.replace(".", ",")).rename(columns=str.upper)
    export["CLASS"] = export["CLASS"].replace("", "NA")
    export.loc[0, "CLASS"] = export.loc[0, "CLASS"].title()
    text = "Stock list\r\n\r\n" + export.to_csv(sep=";", index=False) + ";;;;\r\n"
    (folder / "export.csv").write_bytes(text.encode("cp1252"))
    clean, out = label("table.csv --target class"), label("export.csv --target class")
    assert out.iloc[:, 5:].to_numpy().tolist() == clean[ADDED].to_numpy().tolist()
    assert "taken as unlabelled: NA" in label.summary and "taken as one class" in label.summary


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("options", ["", "--chunk-rows 25"])
def test_units_and_totals_change_no_answer_and_come_back_in_place(label, suffix, options):
    table = TABLE.assign(note="x", rooms=[str(1 + i % 4) for i in range(60)])
    units = ["", "", "EUR", "", "text", "count"]
    totals = ["Total", "", f"{TABLE['price'].astype(float).sum():.2f}", "", "", "150"]
    export = pd.DataFrame([units, *table.to_numpy().tolist(), totals], columns=list(table))
    hl.write_table(table, "clean.csv")
    hl.write_table(export, f"export{suffix}")
    clean = label(f"clean.csv --target class {options}")
    label(f"export{suffix} --target class {options} -o out{suffix}")
    assert "units under its header" in label.summary and "totals at its end" in label.summary
    out = label(f"out{suffix} --target class {options}")
    assert out[1:-1].to_numpy().tolist() == clean.to_numpy().tolist()
    assert out.iloc[[0, -1]].to_numpy().tolist() == [units + [""] * 5, totals + [""] * 5]
    assert label(f"export{suffix} --target class --all-rows")["class_status"].str.len().all()


def test_earlier_answers_do_not_sway_the_decimal_mark(label):
    export = TABLE.assign(price=TABLE["price"].str.replace(".", ","))
    export["stock"] = [f"1.{i:03}" if kept else 900 + i for i, kept in enumerate(TRUTH == "keep")]
    export.to_csv("export.csv", sep=";", index=False)
    label("export.csv --target class -o out.csv")
    assert label("out.csv --target class").equals(label("export.csv --target class"))


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet"])
@pytest.mark.parametrize("options", ["", "--chunk-rows 7"])
def test_a_doubtful_decimal_mark_is_not_settled_by_writing_the_file(label, capsys, suffix, options):
    stock = ["1.234" if kept else "950" for kept in TRUTH == "keep"]
    TABLE[["class"]].assign(stock=stock).to_csv("export.csv", sep=";", index=False)
    label(f"export.csv --target class --decimal , {options} -o out{suffix}")
    assert main(["label", f"out{suffix}", "--target", "class"]) == 1
    assert "--decimal" in capsys.readouterr().err
    label(f"out{suffix} --target class --decimal , -o again.parquet")
    assert pd.read_parquet("again.parquet")["stock"].tolist() == stock
    assert "corrections count only in the column class" in label.summary


def test_merged_cells_and_durations_of_a_workbook_come_back(label):
    waits = pd.to_timedelta(range(60), unit="h")
    hl.write_table(TABLE.assign(wait=waits), "waits.xlsx")
    label("waits.xlsx --target class -o out.xlsx")
    assert pd.read_excel("out.xlsx", engine="openpyxl")["wait"].tolist() == waits.tolist()
    grouped = TABLE.sort_values("region").set_index(["region", "code"])
    grouped.to_excel("merged.xlsx", startrow=2, startcol=1, merge_cells=True)
    out = label("merged.xlsx --target class")
    assert out["region"].tolist() == sorted(TABLE["region"])


def test_a_table_without_a_header(label):
    TABLE.to_csv("bare.csv", index=False, header=False)
    assert label("bare.csv --target 5")["5_predicted"].tolist() == TRUTH.tolist()


@pytest.mark.parametrize("suffix", [".csv", ".tsv.gz", ".xlsx", ".parquet"])
def test_output_that_is_fed_back_gives_the_same_answers(label, suffix):
    label(f"table.csv --target class --next 3 --doubtful -o out{suffix}")
    assert label(f"out{suffix} --target class").equals(label("table.csv --target class"))


def test_column_options(label):
    TABLE.assign(zip=range(60), serial=range(60), tags="a|b").to_csv("wide.csv", index=False)
    label(
        "wide.csv --target class --ignore Region --categorical zip --numeric serial "
        "--text note --lists tags=|"
    )
    for line in [
        "region (left out)",
        "category: zip",
        "number: price, serial",
        "text: note",
        "list: tags",
    ]:
        assert line in label.summary


def test_more_answers(label):
    wrong = TABLE.copy()
    wrong.loc[4, "class"] = {"keep": "sell", "sell": "keep"}[TRUTH[4]]
    wrong.to_csv("wrong.csv", index=False)
    out = label("wrong.csv --target class --next 3 --doubtful --explain 30")
    assert sorted(out.loc[20:, "class_label_next"])[-4:] == ["", "1", "2", "3"]
    assert out["class_doubtful"].tolist() == [TRUTH[4] if i == 4 else "" for i in range(60)]
    assert f"30 is {TRUTH[29]}" in label.summary and "region = " in label.summary


@pytest.mark.parametrize("name", ["graph.json", "graph.hgr", "graph.csv"])
def test_a_hypergraph_file(label, folder, name):
    hl.write(hl.Hypergraph([[1, 2], [2, 3]], weights=[3, 1], nodes=[1, 2, 3, 4]), name)
    (folder / "labels.csv").write_text("1,plus\n3,minus\n")
    out = label(f"{name} --labels labels.csv --method interval --explain 2").set_index("node")
    assert out.loc["2", ["label_predicted", "label_score_lower"]].tolist() == ["plus", "0.5"]
    assert out.loc["4", ["label_predicted", "label_status"]].tolist() == ["", "undetermined"]
    out.to_csv("again.csv", quoting=csv.QUOTE_ALL)
    assert label(f"{name} --labels again.csv --method interval").set_index("node").equals(out)


@pytest.mark.parametrize(
    ("arguments", "content", "cause"),
    [
        ("table.csv --target clas", "", "did you mean 'class'"),
        ("table.csv --target class --ignore regoin", "", "did you mean 'region'"),
        ("table.csv --target price", "", "continuous"),
        ("table.csv --target class --explain 0", "", "from 1 to 60"),
        ("table.csv", "", "--target"),
        ("nowhere.csv --target class", "", "No such file"),
        ("bad.csv --target c", "x,c\n1,a\n2,b,3\n4,\n", "line 3"),
        ("bad.csv --target c", "x,c\n1,\n2,\n", "no labels"),
        ("bad.csv --target c", "x,c\n1,a\n2,\n", "one class"),
        ("bad.csv --labels table.csv --format hif", "{}", "incidences"),
        ("bad.csv --labels table.csv --format edges", "a b\n", "no node '000'"),
    ],
)
def test_a_mistake_gets_one_line_and_loses_nothing(folder, capsys, arguments, content, cause):
    (folder / "bad.csv").write_text(content)
    (folder / "out.csv").write_text("earlier work")
    assert main(["label", *arguments.split(), "-o", "out.csv"]) == 1
    out, error = capsys.readouterr()
    *warnings, error = error.splitlines()
    assert not out and cause in error and all("warning" in line for line in warnings)
    assert (folder / "out.csv").read_text() == "earlier work" and len(list(folder.iterdir())) == 3


@pytest.mark.parametrize("output", ["./table.xlsx", "~/table.xlsx"])
def test_a_workbook_is_not_written_over(folder, monkeypatch, capsys, output):
    monkeypatch.setenv("HOME", str(folder))
    TABLE.to_excel("table.xlsx", index=False)
    assert main(["label", "table.xlsx", "--target", "class", "-o", output]) == 1
    assert "would lose" in capsys.readouterr().err


def test_a_title_is_not_lost_by_writing_over_the_input(folder, capsys):
    (folder / "table.csv").write_text(text := "Stock list\n" + TABLE.to_csv(index=False))
    assert main(["label", "table.csv", "--target", "class", "-o", "table.csv"]) == 1
    assert "would lose" in capsys.readouterr().err and (folder / "table.csv").read_text() == text


def test_the_options_for_reading_reach_a_membership_table(label, folder):
    with pd.ExcelWriter("groups.xlsx") as book:
        for sheet, nodes in {"old": "ab", "new": "abx"}.items():
            pd.DataFrame({"node": list(nodes), "edge": "e"}).to_excel(book, sheet_name=sheet)
    (folder / "labels.csv").write_text("a,plus\nb,minus\n")
    assert list(label("groups.xlsx --labels labels.csv --sheet new")["node"]) == list("abx")


@pytest.mark.parametrize("command", [name for name in COMMANDS if name != "demo"])
def test_help_imports_nothing_heavy(command):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "hyperlit", command, "--help"],
        capture_output=True,
        text=True,
    )
    assert "--output" in run.stdout and "hyperlit.app.cli" in run.stderr
    assert "numpy" not in run.stderr and "pandas" not in run.stderr


def test_zipped_standard_input_and_a_closed_pipe():
    text = pd.concat([TABLE[:20], *[TABLE[20:]] * 100]).to_csv(index=False)
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = ["label", "-", "--target", "class"]
    with subprocess.Popen([sys.executable, "-u", "-m", "hyperlit", *command], **pipes) as process:
        process.stdin.write(gzip.compress(text.encode()))
        process.stdin.close()
        assert b"class_predicted" in process.stdout.readline()
        process.stdout.close()
        said = process.stderr.read().decode().splitlines()
        assert all(line == NOTICE or "warning" in line for line in said) and process.wait() == 141


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's cap on address space")
def test_limits_are_refusals_under_a_cap_of_two_gigabytes(folder):
    (folder / "huge.hgr").write_text("1 9000000000\n1 2\n")
    (folder / "long.hgr").write_text("9000000000 2\n1 2\n")
    (folder / "deep.json").write_text('{"incidences": [], "metadata": {"a": ' + "[" * 1_000_000)
    (folder / "many.csv").write_text("x,c\n" + "".join(f"{i},k{i}\n" for i in range(100_000)))
    script = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
from hyperlit.core.runtime import NOTICE
from hyperlit.app.cli import main
for name in ["huge.hgr", "long.hgr", "deep.json"]:
    assert main(["label", name, "--labels", "table.csv"]) == 1
assert main(["label", "many.csv", "--target", "c"]) == 1
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    causes = ["the limit is", "promises 9,000,000,000", "nested", "limit of 1,000"]
    assert all(cause in line for cause, line in zip(causes, run.stderr.splitlines(), strict=True))


def test_the_demo_writes_its_table(capsys):
    assert main(["demo", "-o", "digits.csv"]) == 0
    assert "score_lower" in capsys.readouterr().out
    assert pd.read_csv("digits.csv")["digit_status"].value_counts().to_dict() == {
        "inferred": 1697,
        "given": 100,
    }


def test_a_saved_model_does_not_replace_a_sheet_of_answers(tmp_path, capsys):
    (sheet := tmp_path / "sheet.csv").write_text("typed by hand")
    options = ["--target", "class", "--answers", str(sheet), "--save", str(sheet)]
    assert main(["label", str(tmp_path / "table.csv"), *options]) == 1
    assert "would lose" in capsys.readouterr().err
    assert sheet.read_text() == "typed by hand"
