"""Generated tables of every column type get one treatment, however their cells arrive."""

import operator
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import hyperlit as hl
from hyperlit.app.cli import main
from hyperlit.tables import words
from hyperlit.tables.cells import TableOptions
from hyperlit.tables.encoding import Encoding, fit_encode
from hyperlit.tables.summary import summarise

pytestmark = pytest.mark.filterwarnings("ignore::hyperlit.InputWarning")

WORDS = "my card was lost or late and never came back"
CHINESE = "无法 登录 账户 退款 很慢 谢谢 密码 忘记 订单"
KINDS = {
    **dict.fromkeys(["float", "thousandths", "whole", "money", "clock"], "number"),
    **dict.fromkeys(["day", "moment"], "date"),
    **dict.fromkeys(["colour", "flag", "postcode", "code", "shop_id"], "category"),
    **{"authors": "list", "note": "text", "短文": "text", "vector": "vector"},
    **dict.fromkeys(["serial", "key", "blank"], "ignored"),
}


def generated(seed, rows):
    """A table with types, and the same table as someone might have typed it."""
    rng = np.random.default_rng(seed)
    signal = rng.integers(0, 3, rows)

    def some(items, fewest, most):
        sizes = rng.integers(fewest, most, rows)
        return [
            rng.choice(items[s:], n, replace=False).tolist()
            for s, n in zip(signal, sizes, strict=True)
        ]

    typed = pd.DataFrame(
        {
            "float": rng.normal(signal),
            "thousandths": rng.normal(signal).round(3),
            "whole": pd.array(rng.poisson(3 + signal)),
            "money": rng.uniform(-50, 5000, rows).round(2),
            "clock": pd.to_timedelta(rng.integers(0, 1440, rows), "min"),
            "day": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(0, 900, rows), "D"),
            "moment": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(0, 10**8, rows), "s"),
            "colour": np.array(["red", "NA", 'Zoë\'s, "blue"', "-5 kg"])[
                signal + rng.integers(0, 2, rows)
            ],
            "flag": pd.array(rng.random(rows) < 0.3),
            "postcode": rng.choice(["01067", "10115", "80331"], rows),
            "code": np.where(np.arange(rows) < rows * 0.7, rng.choice(["250", "401"], rows), "E11"),
            "shop_id": pd.array(rng.integers(100, 106, rows)),
            "authors": some(["Ann Lee", "Bo", "Cy Ray", "Di", "Ed", "Flo"], 1, 4),
            "note": map(" ".join, some(WORDS.split(), 3, 8)),
            "短文": map("".join, some(CHINESE.split(), 3, 7)),
            "vector": rng.normal(signal, size=(3, rows)).T.round(2).tolist(),
        }
    )
    typed = typed.mask(rng.random(typed.shape) < 0.05).assign(
        serial=range(rows), key=[f"k{i}" for i in range(rows)], blank=None
    )
    day = rng.choice(["%d.%m.%Y", "%m/%d/%y", "%d %B %Y", "%Y年%m月%d日"])
    money = rng.choice(["${:,.2f}", "{:.2f} €", "{:.2f}kg"])
    spellings = {
        "money": money.format,
        "day": lambda cell: cell.strftime(day),
        "clock": lambda cell: f"{pd.Timestamp(0) + cell:%I:%M %p}",
        "authors": rng.choice([";", " | ", ", "]).join,
    }
    text = {
        name: [
            spellings.get(name, str)(cell) if ok else ""
            for cell, ok in zip(cells.astype(object), cells.notna(), strict=True)
        ]
        for name, cells in typed.items()
    }
    labels = np.where(np.arange(rows) % 4 == 0, np.array(["a", "b", "c"])[signal], "")
    return typed.assign(label=labels), pd.DataFrame(text).assign(label=labels)


def assert_same(data, expected):
    assert (data.pins != expected.pins).nnz == 0 and data.texts == expected.texts
    np.testing.assert_array_equal(data.numbers, expected.numbers)
    np.testing.assert_equal(dict(data.vectors), dict(expected.vectors))


@pytest.mark.parametrize(("seed", "rows"), [*enumerate([80] * 5), (8, 500), (9, 4500)])
def test_types_text_chunks_and_new_rows_are_encoded_alike(seed, rows):
    (typed, text), options = generated(seed, rows), TableOptions(ignore=["label"])
    encoding, data = fit_encode(typed, options)
    assert encoding.columns["treatment"].drop("label").to_dict() == KINDS
    assert_same(encoding.encode(typed), data)

    rng = np.random.default_rng(seed)
    pieces = np.split(rng.permutation(rows), np.sort(rng.integers(0, rows + 1, 5)))
    coded = pd.ArrowDtype(pa.dictionary(pa.int32(), pa.string()))
    for table in typed, text, text.astype(pd.ArrowDtype(pa.string())).astype(coded):
        summaries = [summarise(table.iloc[piece], options) for piece in pieces]
        pieced = Encoding(reduce(operator.add, summaries[:3]) + reduce(operator.add, summaries[3:]))
        assert pieced.edges.equals(encoding.edges)
        assert_same(pieced.check(table), data)
        assert (pieced.encode(table.iloc[pieces[0]]).pins != data.pins[pieces[0]]).nnz == 0


def test_a_summary_of_distinct_texts_stays_bounded_and_ignores_the_chunks(monkeypatch):
    monkeypatch.setattr(words, "MAX_VALUES", 800)
    table, options = generated(0, 4000)[1][["note", "moment", "key"]], TableOptions()
    summary = reduce(operator.add, (summarise(table[i::9], options) for i in range(9)))
    assert all(0 < len(column.words) <= 100 for column in summary.columns.values())
    assert Encoding(summary).described == fit_encode(table, options)[0].described
    assert Encoding(summary).columns["treatment"].tolist() == ["text", "date", "ignored"]


def cells_of(path):
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pandas()
    if path.suffix == ".xlsx":
        return pd.read_excel(path, engine="openpyxl", dtype=str, keep_default_na=False)
    separator = "\t" if path.suffix == ".tsv" else ","
    return pd.read_csv(path, sep=separator, dtype=str, keep_default_na=False)


@pytest.mark.parametrize(
    ("seed", "suffix", "method"),
    [
        (0, ".csv", "auto"),
        (1, ".tsv", "interval"),
        (2, ".xlsx", "interval"),
        (3, ".parquet", "interval"),
    ],
)
def test_files_and_frames_get_the_same_answers_and_keep_their_cells(tmp_path, seed, suffix, method):
    typed, text = generated(seed, 120)
    result = hl.classify(typed, "label", method=method)
    expected, is_new = result.table, (typed["label"] == "").to_numpy()
    pd.testing.assert_frame_equal(hl.classify(text, "label", method=method).table, expected)
    predicted = result.predict(typed[is_new])
    assert (predicted["predicted"] == expected["predicted"][is_new]).mean() > 0.95

    text.to_csv(source := tmp_path / "in.csv", index=False)
    for chunks in [], ["--chunk-rows", str(13 + 20 * seed)]:
        options = ["--target", "label", "--method", method, "-o", str(tmp_path / f"out{suffix}")]
        assert main(["label", str(source), *options, *chunks]) == 0
        out = cells_of(tmp_path / f"out{suffix}")
        assert out[text.columns].to_numpy().tolist() == text.to_numpy().tolist()
        assert out["label_predicted"].tolist() == expected["predicted"].tolist()
        assert np.allclose(
            out["label_probability"].astype(float), expected["probability"], atol=1e-4
        )


def test_typed_parquet_comes_back_with_its_types(tmp_path):
    typed, (source, out) = generated(0, 120)[0], (tmp_path / f"{n}.parquet" for n in "io")
    typed.to_parquet(source)
    for chunks in [], ["--chunk-rows", "50"]:
        options = ["--target", "label", "--method", "interval", "-o", str(out)]
        assert main(["label", str(source), *options, *chunks]) == 0
        assert pq.read_table(out).select(list(typed)).equals(pq.read_table(source))
