"""The tag recommender on made-up collections in which the right tags are known."""

import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import hyperlit as hl
from hyperlit.tagging.relations import example_tables

TAG_METHODS = ["auto", "ith", "hwe", "hweg", "hwea"]


@cache
def planted(signal, count=120, seed=0):
    """Items on six topics, the first 18 untagged. Only the relation `signal` follows the topic."""
    random, items = np.random.default_rng(seed), np.arange(count)
    topic = items % 6

    def follows(name):
        return topic if name == signal else random.integers(6, size=count)

    alone = signal in ("friends", "groups")  # then each item has an owner of its own
    users = items if alone else follows("owners") + 6 * random.integers(3, size=count)
    circle = topic if signal == "friends" else random.integers(6, size=count)
    friends = [
        (one, other) for one in items for other in random.choice(items[circle == circle[one]], 3)
    ]
    spot = follows("places")
    tags = [
        (item, f"{topic[item]}{letter}")
        for item in items[18:]
        for letter in random.choice(list("abcde"), 3)
    ]
    return {
        "taggings": pd.DataFrame(tags, columns=["item", "tag"]),
        "owners": pd.DataFrame({"item": items, "user": users}),
        "friends": pd.DataFrame(friends, columns=["user", "friend"]),
        "groups": pd.DataFrame({"user": items, "group": follows("groups")}),
        "places": pd.DataFrame(
            {"item": items, "lat": spot + random.normal(0, 1e-4, count), "lng": 9}
        ),
        "features": pd.DataFrame(
            np.eye(6, 16)[follows("features")] + random.normal(0, 0.1, (count, 16))
        ),
    }


def on_topic(found):
    return (found.tag.str[0].astype(int) == found.item % 6).mean()


@pytest.mark.parametrize("signal", ["owners", "friends", "groups", "places", "features"])
def test_auto_finds_the_one_relation_that_matters(signal):
    model = hl.TagRecommender().fit(**planted(signal))
    assert on_topic(model.recommend(range(18), k=3)) >= 0.9
    assert on_topic(model.recommend(range(18, 120), k=2)) >= 0.95


@pytest.mark.parametrize(("signal", "via"), [("groups", "group"), ("friends", "user")])
def test_the_explanation_names_that_relation(signal, via):
    model = hl.TagRecommender().fit(**planted(signal))
    why = model.explain(0, model.recommend(0, k=1).tag[0])
    assert why.groupby(why.via.str.split().str[0]).share.sum().idxmax() == via


@pytest.mark.parametrize("method", TAG_METHODS)
def test_recommendations_are_ordered_new_and_explained(method):
    tables = planted("places")
    model = hl.TagRecommender(method).fit(tables["taggings"], places=tables["places"])
    found = model.recommend([40, 3, 40], k=2)
    assert list(found) == ["item", "rank", "tag", "score"]
    assert found.item.tolist() == [40, 40, 3, 3] and found["rank"].tolist() == [1, 2, 1, 2]
    assert found.groupby("item").score.is_monotonic_decreasing.all()
    assert found.merge(tables["taggings"]).empty and on_topic(found[found["rank"] == 1]) == 1
    why = model.explain(3, found.tag[2])
    assert why.share.sum() == pytest.approx(1)
    assert all(
        edge in model.hypergraph_.edges and edge[3] == found.tag[2] for edge in why.edges.sum()
    )


@pytest.mark.parametrize("method", ["auto", "ith"])
def test_row_order_repeats_and_pickling_change_nothing(method):
    tables = planted("owners")
    shuffled = {name: table.sample(frac=1, random_state=1) for name, table in tables.items()}
    shuffled["taggings"] = pd.concat([shuffled["taggings"]] * 2)
    other = pickle.loads(pickle.dumps(hl.TagRecommender(method).fit(**shuffled)))
    assert_frame_equal(other.recommend(), hl.TagRecommender(method).fit(**tables).recommend())


@pytest.mark.parametrize("method", TAG_METHODS)
@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([("a", "x")], []),
        ([("a", "x"), ("a", "y"), ("b", "x")], [("b", "y")]),
        ([(1, 1), (1, "1"), ("1", 1)], [("1", "1")]),
        ([((0, 1), "x"), ((0, 1), "y"), ((0, 2), "x"), (None, None)], [((0, 2), "y")]),
    ],
)
def test_the_smallest_collections(method, rows, expected):
    found = hl.TagRecommender(method).fit(pd.DataFrame(rows, columns=["item", "tag"])).recommend()
    assert list(zip(found.item, found.tag, strict=True)) == expected


def test_an_item_without_any_relation_gets_the_popular_tags():
    taggings = pd.DataFrame({"item": list("aabcz"), "tag": ["x", "y", "x", "x", None]})
    model = hl.TagRecommender().fit(taggings)
    assert model.recommend("z").tag.tolist() == ["x", "y"]
    assert model.recommend([]).empty


def test_a_list_can_be_longer_than_the_shortlist():
    taggings = pd.DataFrame({"item": np.arange(500) // 5, "tag": np.arange(500)})
    assert len(hl.TagRecommender().fit(taggings).recommend(0, k=1000)) == 495


def test_any_dtype_of_names_will_do():
    tables = example_tables()
    typed = tables | {
        "taggings": tables["taggings"].astype("category"),
        "owners": tables["owners"].astype(object),
    }
    assert_frame_equal(*(hl.TagRecommender().fit(**one).recommend() for one in (tables, typed)))


def test_fitting_again_forgets_the_old_hypergraph():
    model = hl.TagRecommender("ith").fit(**example_tables())
    assert len(model.hypergraph_.nodes) == 17
    assert len(model.fit(pd.DataFrame({"item": [1], "tag": [1]})).hypergraph_.nodes) == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {
                "friends": pd.DataFrame({"user": [7.0], "friend": [8.0]}),
                "taggings": pd.DataFrame({"item": ["p1"], "user": ["07"], "tag": ["x"]}),
            },
            "user 7.0 is a number in one column and text in another",
        ),
        ({"owners": [("p1", "ann")]}, "owners must be a DataFrame"),
        ({"friends": pd.DataFrame({"user": ["ann"]})}, "friends: there is no column 'friend'"),
        ({"places": pd.DataFrame({"item": ["p1"], "lat": [1]})}, "no column 'lng'"),
        ({"places": pd.DataFrame({"item": ["p1"], "lat": ["N"], "lng": [1]})}, "must be numbers"),
        ({"features": pd.DataFrame({"item": [1], "x": [1]})}, "items as its index"),
        ({"features": pd.DataFrame({"x": [1, 2]}, ["p1", "p1"])}, "more than once"),
        ({"features": pd.DataFrame({"x": [1, 2]})}, "none of the items in features"),
        ({"features": pd.DataFrame({"x": [np.inf]}, ["p1"])}, "missing or infinite"),
        ({"taggings": pd.DataFrame({"item": ["p1"], "tag": [["a", "b"]]})}, "must be one name"),
    ],
)
def test_bad_tables_are_refused(change, message):
    with pytest.raises(hl.InputError, match=message):
        hl.TagRecommender().fit(**example_tables() | change)


def test_empty_text_is_no_tag():
    photos = pd.DataFrame({"item": list("abc"), "tag": ["x;y;", "x", ""]})
    model = hl.TagRecommender().fit(photos.assign(tag=photos.tag.str.split(";")).explode("tag"))
    assert model.recommend("c").tag.tolist() == ["x", "y"]


def test_friends_of_nobody_known_are_mentioned():
    with pytest.warns(UserWarning, match="none of the users in friends"):
        tables = example_tables()
        hl.TagRecommender("ith").fit(tables["taggings"][["item", "tag"]], friends=tables["friends"])


@pytest.mark.parametrize("method", ["auto", "ith"])
def test_batches_on_threads_give_what_one_batch_gives(method):
    model = hl.TagRecommender(method).fit(**planted("features"))
    model.tagger_.batch_size = 120
    whole = model.recommend(k=3)
    model.tagger_.batch_size = 7
    assert_frame_equal(model.recommend(k=3), whole, rtol=1e-4)
