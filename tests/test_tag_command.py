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
from hyperlit.io.archive import read_archive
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
    Path("long.csv").write_text("item,tag\n1.0,5\n1,6\n100000.0,5.0\n")
    Path("owners.csv").write_text("item,user\n1,7\n1e+05,7.0\n")
    found = tag("long.csv", "--owners", "owners.csv", "--method", "ith")
    assert found[["item", "tag"]].to_numpy().tolist() == [["100000.0", 6]]
    assert tag("long.csv", "--only", "100000", "--method", "ith").tag.tolist() == [6]


def films(count=90):
    """Films whose titles give their genres away. The last six have none."""
    random, genre = np.random.default_rng(0), np.arange(count) % 3
    words = np.array(["starship", "wedding", "sheriff"])[genre]
    filler = ["the", "last", "first", "of", "a", "great", "lost", "night", "story"]
    titles = [" ".join([*random.choice(filler, 6), word]) for word in words]
    genres = np.array(["Action;Sci-Fi", "Comedy;Romance", "Action;Western"], object)[genre]
    genres[-6:] = None
    years = random.integers(1990, 2000, count)
    return pd.DataFrame(
        {"item": 10 * np.arange(count), "title": titles, "year": years, "tags": genres}
    )


def test_a_wide_tables_other_columns_are_used_and_named(capfd):
    films().to_csv("films.csv", index=False)
    options = "--split ; --untagged -k 2 --evaluate --explain 840 --save films.hyperlit"
    assert main(["tag", "films.csv", *options.split()]) == 0
    out, said = capfd.readouterr()
    tags = (
        pd.read_csv(io.StringIO(out)).groupby("item").tag.agg(lambda tags: ";".join(sorted(tags)))
    )
    assert tags.tolist() == films().tags[:6].tolist()
    assert "Used as text: title" in said and "Used as number: year" in said
    assert "first  2: precision 100.0%" in said and "word 'starship'" in said
    model = hl.TagRecommender.from_archive(read_archive("films.hyperlit"))
    assert set(model.suggest(films()[1:2], k=2).tag) == {"Comedy", "Romance"}


def test_without_columns_to_go_by_it_says_that_it_guessed(capfd):
    films().assign(kind="film", reels=1.5).to_csv("films.csv", index=False)
    command = "tag films.csv --split ; --ignore title year --untagged -k 1"
    assert main(command.split()) == 0
    said = capfd.readouterr().err
    assert "popularity alone for these items: 840, 850" in said
    assert "year (left out), kind (one value throughout), reels" in said
    assert main([*command.split(), "--mark-popular"]) == 0
    assert pd.read_csv(io.StringIO(capfd.readouterr().out)).popular_only.all()


def test_a_long_table_a_side_file_and_row_numbers_give_the_same(tag):
    table, options = films(), ["--untagged", "-k", "2", "--method", "ith"]
    table.to_csv("wide.csv", index=False)
    clean = tag("wide.csv", "--split", ";", *options)
    long = table.assign(tags=table.tags.str.split(";")).explode("tags")
    long.assign(when=range(len(long))).to_csv("long.csv", index=False)
    assert tag("long.csv", *options).equals(clean)
    table.drop(columns="year").to_csv("wide.csv", index=False)
    table[["item", "year"]].astype(float)[::-1].to_csv("years.csv", index=False)
    assert tag("wide.csv", "--split", ";", "--features", "years.csv", *options).equals(clean)
    table.drop(columns="item").to_csv("wide.csv", index=False)
    assert tag("wide.csv", "--split", ";", *options).item.tolist()[::2] == list(
        map(str, range(85, 91))
    )


def test_ids_keep_their_type_and_their_spelling(tag):
    pd.DataFrame({"item": [2**62 + 1, 2], "tags": [[5, 6], [5]]}).to_parquet("typed.parquet")
    assert (
        main(["tag", "typed.parquet", "--only", "2", "--method", "ith", "-o", "out.parquet"]) == 0
    )
    assert pd.read_parquet("out.parquet")[["item", "tag"]].to_numpy().tolist() == [[2, 6]]
    Path("ids.csv").write_text("item,tags\n1,a;b\n1.0,a\nNA,a\nna,a\n?,a\n")
    assert tag("ids.csv", "--split", ";", "--method", "ith").item.tolist() == [
        "1.0",
        "NA",
        "na",
        "?",
    ]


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
        (["taggings.csv", "--features", "taggings.csv"], "'p1' occurs more than once"),
        (["taggings.csv", "--features", "features.csv", "--text", "blu"], "did you mean 'blue'"),
        (["taggings.csv", "--save", "taggings.csv"], "would lose"),
        (["photos.csv", "--item", "foto", "--split", ";"], "no column 'foto'"),
        (["taggings.csv", "--only", "p9"], "there is no item 'p9'"),
        (["taggings.csv", "--explain", "p9"], "there is no item 'p9'"),
        (["taggings.csv", "-k", "0"], "k must be a whole number of at least 1"),
        (["taggings.csv", "--places", "out.csv"], "would lose"),
        (["absent.csv"], "absent.csv"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_the_output_alone(capfd, options, message):
    Path("out.csv").write_text("earlier")
    assert main(["tag", *options, "--method", "ith", "-o", "out.csv"]) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert message in line and Path("out.csv").read_text() == "earlier"
