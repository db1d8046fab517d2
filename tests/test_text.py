"""Free text: its features, pretrained embeddings and their cache. Nothing is downloaded."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from hyperlit.core.errors import InputError, InputWarning
from hyperlit.experiments.tickets import made_up_tickets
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
