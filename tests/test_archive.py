"""The archive of a saved model: every column type comes back, and every bad file is refused."""

import io
import json
import pickle
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

import hyperlit as hl
from hyperlit.io import archive
from hyperlit.io.archive import Archive, read_archive, write_archive

DAYS = pd.to_datetime(["2024-03-01", None, "1999-12-31"])
COLUMNS = {
    "floats": pd.Series([0.1, np.nan, np.inf], dtype="float32"),
    "bytes": pd.Series([1, 2, 255], dtype="uint8"),
    "booleans": pd.Series([True, False, True]),
    "gappy booleans": pd.Series([True, None, False], dtype="boolean"),
    "gappy integers": pd.Series([2**62 + 1, None, 3], dtype="Int64"),
    "text": pd.Series(["=1+1", None, "🌙"]),
    "string": pd.Series(["a", None, ""], dtype="string"),
    "objects": pd.Series(["a", None, "b"], dtype=object),
    "surrogate": pd.Series(["\ud800", "a", "b"], dtype=object),
    "huge": pd.Series([10**30, 1, None], dtype=object),
    "nothing": pd.Series([None] * 3, dtype=object),
    "mixed": pd.Series([1, "1", (1, 2.5)]),
    "rare types": pd.Series([UUID(int=7), Decimal("1.50"), {1: frozenset([b"a"])}]),
    "clock": pd.Series([time(9, 30), timedelta(days=1), datetime(2024, 3, 1, 9)]),
    "dates": pd.Series([date(9999, 12, 31), None, date(2024, 3, 1)]),
    "seconds": pd.Series(DAYS.as_unit("s")),
    "zoned": pd.Series(DAYS.as_unit("s").tz_localize("Europe/Berlin")),
    "durations": pd.Series(DAYS - DAYS[0]),
    "months": pd.Series(DAYS.to_period("M")),
    "bins": pd.Series(pd.cut([1, 5, 9], [0, 4, 8])),
    "category": pd.Series(pd.Categorical([2, None, 1], [3, 2, 1], ordered=True)),
    "lists": pd.Series([["a", "b"], [], None]),
    "mixed lists": pd.Series([["a", 1], [], None]),
    "lists of objects": pd.Series([[{}], [{"a": 1}], [(1, 2)]]),
    "vectors": pd.Series([np.ones(2, "float32"), None, np.zeros(2, "float32")]),
    "sparse": pd.Series(pd.arrays.SparseArray([0, 0, 1])),
    "arrow": pd.Series([[1], None, [2, 3]], dtype=pd.ArrowDtype(pa.list_(pa.int64()))),
}


@pytest.fixture
def path(tmp_path):
    write_archive(path := tmp_path / "model.hyperlit", Archive("test", {}, {"t": table_of("text")}))
    return path


def table_of(name):
    return COLUMNS[name].to_frame(name)


def saved_and_read(path, table):
    write_archive(path, Archive("test", {}, {"rows": table}))
    return read_archive(path).tables["rows"]


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as old:
        members = {member: old.read(member) for member in old.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for member, data in (members | {name: change(members.get(name))}).items():
            new.writestr(member, data)


@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_comes_back_with_its_type(path, name):
    assert_frame_equal(saved_and_read(path, table_of(name)), table_of(name), check_exact=True)


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame([[1, 2, 3]], ["a"], [0, "0", 0]),
        pd.DataFrame({"id": [1, 2]}, pd.Index([(1, "a"), 7], name="id", tupleize_cols=False)),
        pd.DataFrame(
            {"x": [1, 2]}, pd.MultiIndex.from_tuples([(1, "a"), (1, "b")], names=[None, 0])
        ),
        pd.DataFrame({"x": [1, 2]}, pd.Index(["a", "a"], dtype=object)),
        pd.DataFrame({"x": [1.5]})[:0],
        pd.DataFrame(index=[5, 3], columns=pd.Index([], dtype=object)),
    ],
)
def test_the_index_and_the_column_names_come_back(path, table):
    assert_frame_equal(saved_and_read(path, table), table)


def test_the_same_model_gives_the_same_bytes(path):
    before = path.read_bytes()
    write_archive(path, read_archive(path))
    assert path.read_bytes() == before


def test_a_failed_save_leaves_the_earlier_file(path):
    before = path.read_bytes()
    with pytest.raises(hl.InputError, match="holds no object"):
        saved_and_read(path, pd.DataFrame({"x": [object()]}))
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def test_a_file_that_is_cut_or_changed_anywhere_is_refused_or_read_right(path):
    whole = path.read_bytes()
    for at in range(0, len(whole), 7):
        path.write_bytes(whole[:at])
        with pytest.raises(hl.InputError, match="cut short|not a model"):
            read_archive(path)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 255]) + whole[at + 1 :])
        try:
            table = read_archive(path).tables["t"]
        except hl.InputError:
            continue
        assert_frame_equal(table, table_of("text"))


def test_foreign_files_are_refused(path):
    pd.DataFrame({"x": [1]}).to_excel(workbook := io.BytesIO())
    for data in (b"", b"a,b\n1,2\n", pickle.dumps({}), workbook.getvalue()):
        path.write_bytes(data)
        with pytest.raises(hl.InputError, match="not a model saved by hyperlit"):
            read_archive(path)
    with pytest.raises(hl.InputError, match="cannot read .*absent"):
        read_archive(path.with_name("absent"))


def test_a_newer_format_asks_for_an_upgrade(path):
    newer = {"format_version": 2, "settings": {"$new": 1}}
    rewrite(path, "manifest.json", lambda text: json.dumps(json.loads(text) | newer))
    with pytest.raises(hl.InputError, match="format version 2.*upgrade hyperlit"):
        read_archive(path)


def test_the_size_limit_holds_for_saving_and_for_loading(path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 100_000)
    with pytest.raises(hl.InputError, match="holds at most 100,000"):
        saved_and_read(path, pd.DataFrame({"x": np.zeros(20_000)}))
    rewrite(path, "padding", lambda _: bytes(200_000))
    with pytest.raises(hl.InputError, match="holds at most 100,000"):
        read_archive(path)


def test_a_table_that_would_unpack_a_second_time_is_refused(path):
    rewrite(path, "tables/0.parquet", lambda _: table_of("text").to_parquet(index=True))
    with pytest.raises(hl.InputError, match="not stored plainly"):
        read_archive(path)
