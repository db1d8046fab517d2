"""`hyperlit tag`, as users run it."""

import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hyperlit as hl
from hyperlit.app.cli import main
from hyperlit.tagging.relations import example_tables

WIDE = """photo,user,lat,lng,tags
007,ann,51.055,13.7394,bridge;river;night
7,ann,51.0551,13.7395,bridge;river
3,bob,51.0519,13.7415,church;dome;null;night
4,bob,51.052,13.7416,church;dome
5,ann,51.055,13.7394,
"""
WIDE_OPTIONS = ["photos.csv", "--item", "photo", "--split", ";", "--method", "ith"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("photos.csv").write_text(WIDE)
    for name, table in example_tables().items():
        table.to_csv(f"{name}.csv", index=name == "features")


@pytest.fixture
def tag(capfd):
    def run(*options):
        assert main(["tag", *options]) == 0
        text = io.StringIO(capfd.readouterr().out)
        return pd.read_csv(text, dtype={"item": str}, keep_default_na=False)

    return run


@pytest.mark.parametrize("method", ["auto", "hwea"])
def test_all_six_tables_give_what_the_library_gives(tag, method):
    tables = example_tables()
    others = [f"--{name}={name}.csv" for name in tables if name != "taggings"]
    found = tag("taggings.csv", *others, "-k", "3", "--method", method)
    expected = hl.TagRecommender(method).fit(**tables).recommend(k=3)
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-3)


def test_a_wide_table_keeps_its_order_and_its_names(tag):
    found = tag(*WIDE_OPTIONS)
    assert found.item.unique().tolist() == ["007", "7", "3", "4", "5"]
    assert "null" in found[found.item == "4"].tag.tolist()
    assert set(tag(*WIDE_OPTIONS, "--untagged").item) == {"5"}
    assert set(tag(*WIDE_OPTIONS, "--only", "7").item) == {"7"}


@pytest.mark.parametrize(
    "text",
    [
        WIDE.replace(",", "\t").replace(".", ","),
        "My photos\n\n" + WIDE.replace("\n3,", "\n,,,,\n3,"),
        WIDE.replace("photo,user,lat,lng,tags", "PHOTO,Owner,Latitude,Longitude,Tags"),
        WIDE.replace("4,bob", "4,Bob").replace("3,bob", "3,bob ") + "3,bob,,,\n",
        WIDE.replace("bridge;river\n", " bridge ; river;\n").replace("dome\n", "dome;Dome\n"),
        WIDE.replace(",\n", ",NA\n").replace("photo,user", "photo,userID"),
    ],
)
def test_other_forms_of_a_file_give_the_same(tag, text):
    clean = tag(*WIDE_OPTIONS)
    Path("photos.csv").write_text(text)
    assert tag(*WIDE_OPTIONS).equals(clean)


@pytest.mark.parametrize("save", [list, np.array, json.dumps, "parquet"])
def test_a_column_of_lists_needs_no_separator(tag, save):
    Path("photos.csv").write_text(WIDE.replace("night", "night's 🌙"), "utf-8")
    clean = tag(*WIDE_OPTIONS)
    photos = pd.read_csv("photos.csv", dtype=str, keep_default_na=False)
    lists = [cell.split(";") if cell else [] for cell in photos.tags]
    if save == "parquet":
        photos.assign(tags=lists).to_parquet(path := "lists.parquet")
    else:
        photos.assign(tags=[str(save(one)) for one in lists]).to_csv(path := "lists.csv")
    assert tag(path, "--item", "photo", "--method", "ith").equals(clean)


def test_a_whole_number_is_one_name_however_it_was_saved(tag):
    Path("long.csv").write_text("item,tag\n1.0,5\n1.0,6\n100000.0,5.0\n")
    Path("owners.csv").write_text("item,user\n1,7\n1e+05,7.0\n")
    found = tag("long.csv", "--owners", "owners.csv", "--method", "ith")
    assert found[["item", "tag"]].to_numpy().tolist() == [["100000.0", 6]]
    assert tag("long.csv", "--only", "100000", "--method", "ith").tag.tolist() == [6]


def test_it_reads_standard_input_and_reports_on_standard_error():
    command = [sys.executable, "-m", "hyperlit", "tag", "-", *WIDE_OPTIONS[1:], "--explain", "4"]
    done = subprocess.run(command, input=WIDE, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("item,rank,tag,score\n")
    assert (
        "items: 5" in done.stderr
        and "4: null\n" in done.stderr
        and "close user: user 'bob'" in done.stderr
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["photos.csv"], "no column 'item', only photo, user, lat, lng, tags; name it with --item"),
        (["photos.csv", "--item", "photo"], "give --split ';'"),
        (["photos.csv", "--item", "photo", "--split", "|"], "give --split ';'"),
        (["taggings.csv", "--user", "usr"], "did you mean 'user'"),
        (["taggings.csv", "--place", "town"], "'town', which none of the files has"),
        (["taggings.csv", "--tag", "item"], "the column 'item' cannot be both"),
        (["taggings.csv", "--friends", "groups.csv"], "groups.csv has no column 'friend'"),
        (["taggings.csv", "--features", "owners.csv"], "'ann' in column 'user' is no number"),
        (["taggings.csv", "--only", "p9"], "there is no item 'p9'"),
        (["taggings.csv", "--explain", "p9"], "there is no item 'p9'"),
        (["taggings.csv", "-k", "0"], "k must be a whole number of at least 1"),
        (["taggings.csv", "--places", "out.csv"], "would lose its data"),
        (["absent.csv"], "absent.csv"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_the_output_alone(capfd, options, message):
    Path("out.csv").write_text("earlier")
    assert main(["tag", *options, "--method", "ith", "-o", "out.csv"]) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert message in line and Path("out.csv").read_text() == "earlier"
