"""The tag recommender on made-up collections in which the right tags are known."""

import pickle
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

import hyperlit as hl
from hyperlit.io.archive import Archive, read_archive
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
    with pytest.warns(hl.InputWarning, match="popularity alone for these items: z;"):
        assert model.recommend(["b", "z"]).tag.tolist() == ["y", "x", "y"]
    assert model.recommend(["b", "z"], mark_popular=True).popular_only.tolist() == [0, 1, 1]
    assert model.explain("z", "x").route.tolist() == ["popular"]
    assert model.recommend([]).empty


def test_a_list_can_be_longer_than_the_shortlist():
    taggings = pd.DataFrame({"item": np.arange(500) // 5, "tag": np.arange(500)})
    assert len(hl.TagRecommender().fit(taggings).recommend(0, 1000, mark_popular=True)) == 495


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
        ({"places": pd.DataFrame({"item": ["p1"], "lat": [151], "lng": [-33]})}, "on the globe"),
        ({"places": pd.DataFrame({"item": ["p1"], "lat": [51], "lng": [None]})}, "on the globe"),
        ({"features": pd.DataFrame({"x": [1]}, [None])}, "a row has no item"),
        ({"txet": ["x"]}, "there is no column option 'txet'"),
        ({"features": pd.DataFrame({"x": [1, 2]}, ["p1", "p1"])}, "more than once"),
        ({"features": pd.DataFrame({"x": [1, 2]})}, "none of the items in features"),
        ({"taggings": pd.DataFrame({"item": ["p1"], "tag": [{"a": "b"}]})}, "must be one name"),
    ],
)
def test_bad_tables_are_refused(change, message):
    with pytest.raises(hl.InputError, match=message):
        hl.TagRecommender().fit(**example_tables() | change)


def test_a_cell_may_hold_a_list_of_tags():
    wide = pd.DataFrame({"item": [1, 2, 3], "tag": [["a", "b"], ["a"], []]})
    expected = hl.TagRecommender("ith").fit(wide.explode("tag")).recommend()
    for table in (wide, pa.table(wide)):
        assert_frame_equal(hl.TagRecommender("ith").fit(table).recommend(), expected)


def test_empty_text_is_no_tag():
    photos = pd.DataFrame({"item": list("abc"), "tag": ["x;y;", "x", ""]})
    model = hl.TagRecommender().fit(photos.assign(tag=photos.tag.str.split(";")).explode("tag"))
    assert model.recommend("c", mark_popular=True).tag.tolist() == ["x", "y"]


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


def test_equal_names_of_different_kinds_stay_apart():
    H = hl.TagRecommender("ith").fit(pd.DataFrame({"item": [7], "user": 7, "tag": 7})).hypergraph_
    assert H.nodes.tolist() == [("item", 7), ("user", 7), ("tag", 7)]
    assert H.edges.tolist() == [("tagging", 7, 7, 7)]


def test_a_tagging_without_a_user_is_the_owners():
    tables = example_tables()
    model = hl.TagRecommender("ith").fit(tables["taggings"][["item", "tag"]], tables["owners"])
    assert ("tagging", "p1", "ann", "night") in model.hypergraph_.edges


def column_of(kind, count=120):
    """A column of one kind that follows the topics of `planted`."""
    random, topic = np.random.default_rng(1), np.arange(count) % 6
    subjects = np.array(["violin", "harbour", "glacier", "pastry", "tennis", "algebra"])[topic]
    filler = ["some", "notes", "about", "the", "old", "new", "a", "short", "long", "good"]
    return {
        "text": [" ".join([*random.choice(filler, 7), subject]) for subject in subjects],
        "category": subjects,
        "list": [[subject, random.choice(filler)] for subject in subjects],
        "number with gaps": np.where(topic == 5, np.nan, topic + random.normal(0, 0.05, count)),
        "date": pd.to_datetime(1000 * topic + random.integers(30, size=count), unit="D"),
        "vector": list(np.eye(6, 40)[topic] + random.normal(0, 0.05, (count, 40))),
    }[kind]


@pytest.mark.parametrize("kind", ["text", "category", "list", "number with gaps", "date", "vector"])
def test_new_items_are_tagged_from_any_kind_of_column(kind):
    table = pd.DataFrame({"x": column_of(kind), "flag": np.arange(120) // 6 % 2 == 0})
    model = hl.TagRecommender().fit(planted("owners")["taggings"], features=table[18:])
    found = model.suggest(table[17::-1], k=3)
    assert found.item.unique().tolist() == list(range(17, -1, -1)) and on_topic(found) >= 0.9


def test_embeddings_link_texts_that_share_no_word():
    meaning = {"violin": 0, "harbour": 1, "glacier": 2, "pastry": 3, "tennis": 4, "algebra": 5}
    meaning |= {"cello": 0, "dock": 1, "ice": 2, "bun": 3, "squash": 4, "sums": 5}

    def embed(texts):
        return np.eye(6)[[meaning[text.split()[-1]] for text in texts]]

    table, new = pd.DataFrame({"x": column_of("text")}), pd.DataFrame({"x": list(meaning)[6:]})
    model = hl.TagRecommender(embed=embed).fit(planted("owners")["taggings"], features=table)
    with warnings.catch_warnings(action="ignore"):  # of words that the fit never saw
        assert on_topic(model.suggest(new, k=1)) == 1
    with pytest.raises(hl.InputError, match="holds no function"):
        model.save("never.hyperlit")


def test_a_new_item_gets_what_it_would_get_as_an_untagged_item_of_the_fit():
    tables = planted("places")
    model = hl.TagRecommender().fit(**tables)
    new = {name: tables[name][:18] for name in ("features", "owners", "places")}
    assert_frame_equal(model.suggest(**new, k=3), model.recommend(range(18), k=3), atol=0.01)
    tag = model.recommend(5).tag[0]
    assert_frame_equal(model.explain(5, tag, **new), model.explain(5, tag), atol=0.01)


@pytest.mark.parametrize("method", TAG_METHODS)
def test_the_tags_of_a_new_item_count_and_are_not_repeated(method):
    model = hl.TagRecommender(method).fit(planted("owners")["taggings"])
    given = pd.DataFrame({"item": [500, 500, 501], "tag": ["2a", "rare", "3b"]})
    with pytest.warns(hl.InputWarning, match="passed over: rare"):
        found = model.suggest(taggings=given, k=4)
    assert len(found) == 8 and on_topic(found) == 1 and found.merge(given).empty


def test_blank_features_give_popular_tags_and_say_so():
    table = pd.DataFrame({"x": column_of("text"), "y": column_of("number with gaps")})
    model = hl.TagRecommender().fit(planted("owners")["taggings"], features=table)
    new = pd.DataFrame({"x": [None, table.x[0]], "y": None}, ["blank", "violin"])
    assert model.suggest(new, k=1, mark_popular=True).popular_only.tolist() == [True, False]
    assert model.suggest(new[:0]).empty


def test_arrow_tables_and_a_column_of_items_will_do():
    tables = example_tables()
    others = tables | {"features": tables["features"].reset_index()}
    others = {name: pa.Table.from_pandas(it, preserve_index=False) for name, it in others.items()}
    assert_frame_equal(*(hl.TagRecommender().fit(**one).recommend() for one in (tables, others)))


@pytest.mark.parametrize("job", ["untagged", "quarter"])
def test_evaluate_sees_a_signal_and_sees_none_in_noise(job):
    tables = planted("features", count=300)
    taggings, features = tables["taggings"], tables["features"]
    shuffled = taggings.assign(tag=np.random.default_rng(0).permutation(taggings.tag))
    gains = []
    for given in (taggings, shuffled):
        scores = hl.TagRecommender().fit(given, features=features).evaluate(job, k=5)
        assert scores.k.tolist() == [1, 2, 3, 4, 5] * 2 and set(scores.job) == {job}
        recall = scores[scores.k == 5].set_index("method").recall
        gains.append(recall["auto"] - recall["most popular"])
    assert gains[0] > 0.6 and abs(gains[1]) < 0.15


@pytest.mark.parametrize("method", ["auto", "hwea"])
def test_a_saved_model_gives_the_same_answers(tmp_path, method):
    tables = planted("owners") | {"features": pd.DataFrame({"x": column_of("text"), "secret": 1})}
    model = hl.TagRecommender(method, seed=3).fit(**tables, ignore="secret", text=["x"])
    model.save(tmp_path / "model.hyperlit")
    archive = read_archive(tmp_path / "model.hyperlit")
    assert list(archive.tables["features"]) == ["x"]
    new = tables["features"][:3]
    assert_frame_equal(hl.TagRecommender.from_archive(archive).suggest(new), model.suggest(new))


def test_a_file_of_format_version_1_opens():
    archive = read_archive(Path(__file__).parent / "files" / "recommender-v1.hyperlit")
    for name, table in example_tables().items():
        assert archive.tables[name].to_numpy().tolist() == table.to_numpy().tolist()
    assert hl.TagRecommender.from_archive(archive).recommend("p5").tag[0] == "dome"


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda model: model.recommend(["P5"]), "there is no item 'P5'; did you mean 'p5'"),
        (lambda model: model.recommend(k=0), "k must be a whole number of at least 1"),
        (lambda model: model.explain("p5", "church"), "already has the tag"),
        (lambda model: model.suggest(), "describe the new items"),
        (lambda model: model.suggest(pd.DataFrame({"blue": [1]})), "no column 'light'"),
        (lambda model: model.suggest(friends=pd.DataFrame()), "not friends"),
        (lambda model: model.evaluate("new"), "there is no job 'new'"),
        (lambda model: model.fit(pd.DataFrame({"item": [1], "tag": 1})).evaluate(), "too few"),
        (lambda model: model.fit(example_tables()["taggings"][:0]), "no taggings"),
        (lambda model: model.fit(None), "no taggings"),
        (lambda model: model.from_archive(Archive("recommender", {}, {})), "no whole recommender"),
        (lambda _: hl.TagRecommender("hwae").fit(**example_tables()), "there is no method 'hwae'"),
        (lambda _: hl.TagRecommender().recommend(), "call fit first"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(hl.InputError, match=message):
        mistake(hl.TagRecommender("ith").fit(**example_tables()))


def test_a_split_may_withhold_the_only_tagged_item_with_coordinates():
    tags = np.random.default_rng(0).integers(12, size=180)
    taggings = pd.DataFrame({"item": np.repeat(np.arange(60), 3), "tag": tags})
    places = pd.DataFrame({"item": [0], "lat": [51.0], "lng": [13.0]})
    for seed in range(3):
        model = hl.TagRecommender(seed=seed).fit(taggings, places=places)
        assert len(model.recommend(0, k=3)) == 3
