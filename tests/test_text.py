"""Free text: its features, pretrained embeddings and their cache. Nothing is downloaded."""

import pickle
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import hyperlit as hl
from hyperlit.app.cli import main
from hyperlit.core.errors import InputError, InputWarning
from hyperlit.experiments.tickets import made_up_tickets
from hyperlit.learning.text import Landmarks, SelfTrainer
from hyperlit.tables import embedding, text
from hyperlit.tables.embedding import Embedder
from hyperlit.tables.text import TextFeatures

TICKETS = made_up_tickets(300)


def letters(texts):
    """A stand-in for a sentence model."""
    return [[line.count(letter) for letter in "abcdefghiklmnoprstuvwy "] for line in texts]


@pytest.fixture
def asked():
    """The texts that a model has been asked to embed."""
    return []


@pytest.fixture
def model(tmp_path, monkeypatch, asked):
    """A model's folder, whose weights are run by `letters`, and an empty cache."""
    folder = tmp_path / "model"
    folder.mkdir()
    (folder / "tokenizer.json").write_text("{}")
    (folder / "model.onnx").write_text("weights")
    monkeypatch.setenv("HYPERLIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(
        embedding, "onnx_model", lambda *_: lambda texts: asked.extend(texts) or letters(texts)
    )
    return folder


@pytest.mark.parametrize("embed", [None, letters])
@pytest.mark.parametrize(
    "texts",
    [
        [],
        [None, "", " \n"],
        ["same", "same"],
        pd.Series(["a b", np.nan, "c"]),
        pa.array(["skipped", "a b", None])[1:],
        pa.chunked_array([["a"], [None, "b"]]),
    ],
)
def test_blank_texts_are_zeros_and_others_have_length_one(texts, embed):
    features, vectors = TextFeatures.fit_transform(texts, embed)
    lengths = [bool(line.strip()) for line in text.as_strings(texts).to_pylist()]
    assert np.allclose(np.linalg.norm(vectors.dense, axis=1), lengths)
    assert np.allclose(np.linalg.norm(vectors.terms.toarray(), axis=1), lengths)
    assert features.transform([]).dense.shape == (0, vectors.dense.shape[1])


@pytest.mark.parametrize("embed", [None, letters])
def test_a_text_has_one_vector_wherever_it_comes(monkeypatch, embed):
    monkeypatch.setattr(text, "SAMPLE_TEXTS", 100)
    features, vectors = TextFeatures.fit_transform(TICKETS["message"], embed)
    for same in (pickle.loads(pickle.dumps(features)), TextFeatures.fit(TICKETS["message"], embed)):
        alone = same.transform(TICKETS["message"][7:9])
        assert np.allclose(alone.dense, vectors.dense[7:9], atol=1e-3)
        assert np.allclose(alone.terms.toarray(), vectors.terms[7:9].toarray())


def test_a_full_vocabulary_keeps_the_commonest_words(monkeypatch):
    monkeypatch.setattr(text, "MAX_TERMS", 2)
    assert TextFeatures.fit(["a zoo bee", "zoo bee", "c zoo"]).words == ["zoo", "bee"]


def test_vectors_are_kept_until_the_model_changes(model, asked):
    first = Embedder(model)(["secret", "two", "secret"])
    assert (Embedder(str(model))(["two", "secret", "three"])[:2] == first[1:]).all()
    assert asked == ["secret", "two", "three"]
    (file,) = embedding.cache_folder().iterdir()
    assert b"secret" not in file.read_bytes()

    (model / "model.onnx").write_text("other weights")
    Embedder(model)(["two"])
    assert asked[3:] == ["two"]


def test_an_interrupted_run_keeps_its_vectors(model, asked):
    def interrupt(done):
        raise KeyboardInterrupt

    texts, shown = [f"text {number}" for number in range(600)], []
    with pytest.raises(KeyboardInterrupt):
        Embedder(model)(texts, interrupt)
    Embedder(model)(texts, shown.append)
    assert asked == texts and shown == sorted(shown) and shown[0] < shown[-1] == 1


def test_runs_can_share_the_cache(model):
    texts = TICKETS["message"].tolist()
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: Embedder(model)(texts), range(4)))
    assert all(result.tolist() == letters(texts) for result in results)


@pytest.mark.parametrize("fault", ["damaged", "unwritable"])
def test_a_useless_cache_is_told_once_and_done_without(model, monkeypatch, fault):
    Embedder(model)(["one"])
    (file,) = embedding.cache_folder().iterdir()
    file.write_bytes(b"not a database" * 100)
    if fault == "unwritable":
        monkeypatch.setenv("HYPERLIT_CACHE", str(file))
    texts = TICKETS["message"].tolist()
    with pytest.warns(InputWarning, match="vectors are not kept") as told:
        assert Embedder(model)(texts).tolist() == letters(texts)
    assert len(told) == 1


@pytest.mark.parametrize(
    "embed, cause",
    [
        (3, "name or folder, or a function"),
        (lambda texts: [[1.0]], "not an array of shape"),
        (lambda texts: [[1.0], [1.0, 2.0]], "a row of finite numbers"),
        (lambda texts: [[1.0], [np.nan]], "missing or infinite"),
        (lambda texts: texts, "a row of finite numbers"),
    ],
)
def test_a_wrong_embed_is_refused(embed, cause):
    with pytest.raises(InputError, match=cause):
        TextFeatures.fit(["one", "two"], embed)


def test_a_missing_extra_or_model_says_what_to_do(tmp_path, monkeypatch):
    def offline(*_, **__):
        raise ConnectionError("no network")

    monkeypatch.setattr("huggingface_hub.snapshot_download", offline)
    monkeypatch.setattr("huggingface_hub.list_repo_files", offline)
    with pytest.raises(InputError, match=r"\(no network\).*the folder of a saved model"):
        Embedder(True)(["one"])
    with pytest.raises(InputError, match="holds no sentence model"):
        Embedder(tmp_path)(["one"])
    monkeypatch.setattr(embedding, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install 'hyperlit\[text\]'"):
        Embedder(True)(["one"])


def test_a_damaged_model_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("HYPERLIT_CACHE", str(tmp_path))
    (tmp_path / "tokenizer.json").write_text("{")
    (tmp_path / "model.onnx").write_text("no weights")
    with pytest.raises(InputError, match="cannot load the model in"):
        Embedder(tmp_path)(["one"])


def partly(table, labels=24):
    """`table` with only its first topics."""
    return table.assign(topic=table["topic"][:labels])


def share_right(predicted, table=TICKETS):
    return (np.asarray(predicted) == table["topic"].to_numpy()).mean()


@pytest.mark.parametrize("first", ["一", "ก", "ぁ"])
def test_scripts_without_spaces_are_labelled(first):
    """Each word becomes two or three characters of another script."""
    rng, size = np.random.default_rng(0), 2000 if first == "一" else 45
    spelling = defaultdict(
        lambda: "".join(chr(ord(first) + at) for at in rng.integers(size, size=rng.integers(2, 4)))
    )
    messages = ["".join(spelling[word] for word in line.split()) for line in TICKETS["message"]]
    result = hl.classify(partly(TICKETS.assign(message=messages), 40), "topic")
    assert result.columns.loc["message", "treatment"] == "text"
    assert share_right(result.table["predicted"]) > 0.85


@pytest.mark.parametrize("embed", [None, letters])
def test_old_rows_get_the_same_answers_from_predict_and_the_estimator(embed):
    table = partly(TICKETS)
    result = hl.classify(table, "topic", embed=embed)
    again = pickle.loads(pickle.dumps(result)).predict(table[["message"]][24:])
    assert np.allclose(again["probability"], result.table["probability"][24:], atol=1e-4)

    estimator = hl.HypergraphClassifier(embed=embed).fit(table[["message"]], table["topic"])
    new = made_up_tickets(100, seed=1)
    assert list(estimator.predict(new[["message"]])) == result.predict(new)["predicted"].tolist()
    assert share_right(estimator.predict(new[["message"]]), new) > 0.9


def test_classify_embeds_each_text_once(asked):
    table = partly(pd.concat([TICKETS, TICKETS[:50]], ignore_index=True))
    hl.classify(table, "topic", embed=lambda texts: asked.extend(texts) or letters(texts))
    assert sorted(asked) == sorted(set(table["message"]))


def test_text_and_a_column_each_tell_half_of_the_class():
    table = TICKETS.assign(price=np.random.default_rng(0).permutation(np.linspace(1, 99, 300)))
    table["topic"] = table["topic"] + np.where(table["price"] > 50, ", dear", ", cheap")
    assert share_right(hl.classify(partly(table, 80), "topic").table["predicted"], table) > 0.75


def test_rows_without_text_are_labelled_by_their_other_columns():
    table = TICKETS.assign(desk=TICKETS["topic"].str[:3].where(TICKETS.index % 3 == 0))
    table["message"] = table["message"].where(table["desk"].isna())
    assert share_right(hl.classify(partly(table, 60), "topic").table["predicted"]) > 0.9


def test_equally_many_labels_do_not_make_a_rare_class_common(monkeypatch):
    table = made_up_tickets(1200)
    table = table[(table["topic"] == "delivery") | (table.index < 160)]
    texts = Landmarks.of(TextFeatures.fit_transform(table["message"])[1], 10_000)[1]
    targets = np.tile(np.eye(4, dtype=np.float32), (8, 1))

    def deliveries():
        return (SelfTrainer.on(texts).fit(np.arange(32), targets)(texts).argmax(axis=1) == 0).mean()

    found = deliveries()
    monkeypatch.setattr("hyperlit.learning.text.randomness", lambda *_: 1.0)
    assert deliveries() < 0.4 < 0.5 < found


def test_three_words_of_one_labelled_row_are_not_three_pieces_of_evidence():
    features, vectors = TextFeatures.fit_transform(["zebra quokka jaguar", *TICKETS["message"]])
    landmarks, texts = Landmarks.of(vectors, 10_000)
    targets = np.eye(4, dtype=np.float32)[np.arange(25) % 4]
    bayes = SelfTrainer.on(texts).fit(np.arange(25), targets).models[0]
    evidence = bayes(landmarks(features.transform(["quokka", "zebra quokka jaguar"])))
    one, three = evidence[:, 0] - evidence[:, 1:].max(axis=1)
    assert 0 < three < 1.2 * one


def test_an_explanation_names_words_and_similar_rows():
    result = hl.classify(partly(TICKETS), "topic")
    row = TICKETS.index[TICKETS["message"].str.contains("was charged twice")][-1]
    why = result.explain(row)
    assert why.edges.index[0].split()[-1] in TICKETS["message"][row].lower()
    assert len(why.similar) == 3 and "billing" in why.similar["label"].tolist()


def test_a_table_in_chunks_gets_the_answers_of_the_whole(tmp_path):
    partly(TICKETS).to_csv(source := tmp_path / "tickets.csv", index=False)
    target = tmp_path / "labelled.csv"
    main(["label", str(source), "--target", "topic", "--chunk-rows", "70", "-o", str(target)])
    whole = hl.classify(partly(TICKETS), "topic").table
    assert np.allclose(pd.read_csv(target)["topic_probability"], whole["probability"], atol=1e-3)


def test_the_command_embeds_with_a_folder(model, asked, tmp_path):
    partly(TICKETS).to_csv(source := tmp_path / "tickets.csv", index=False)
    target = tmp_path / "labelled.csv"
    main(["label", str(source), "--target", "topic", "--embed", str(model), "-o", str(target)])
    assert sorted(asked) == sorted(set(TICKETS["message"]))
    assert share_right(pd.read_csv(target)["topic_predicted"]) > 0.9
