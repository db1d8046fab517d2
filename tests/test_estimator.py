"""scikit-learn's estimator checks, and the estimator on tables as users have them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_classifiers_classes, parametrize_with_checks

import hyperlit as hl

CANNOT_APPLY = {"check_classifiers_classes": "-1 means unlabelled"}


@parametrize_with_checks([hl.HypergraphClassifier()], expected_failed_checks=lambda _: CANNOT_APPLY)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_the_exempt_check_passes_as_it_is_run_for_semi_supervised_estimators():
    check_classifiers_classes("LabelSpreading", hl.HypergraphClassifier())


@pytest.fixture
def pets():
    rng = np.random.default_rng(0)
    kind = rng.choice(["cat", "hen"], 60)
    table = pd.DataFrame({"coat": np.where(kind == "cat", "fur", "down"), "age": rng.random(60)})
    return table, kind, np.where(np.arange(60) < 10, kind.astype(object), -1)


def test_it_agrees_with_classify(pets):
    table, kind, y = pets
    model = hl.HypergraphClassifier().fit(table, y)
    result = hl.classify(table, dict(enumerate(kind[:10])))
    assert np.array_equal(model.label_distributions_, result.probabilities)
    assert model.transduction_.tolist() == kind.tolist()
    assert np.allclose(model.predict_proba(table[10:]), result.probabilities[10:])


def test_a_repeated_index_and_mixed_arrays_are_read_by_position(pets):
    table, kind, y = pets
    for X in table.set_axis([0] * 60), table.to_numpy(), table.to_numpy().tolist():
        assert hl.HypergraphClassifier().fit(X, y).predict(X).tolist() == kind.tolist()


def test_whole_numbers_in_an_array_are_not_taken_for_identifiers():
    X = np.arange(200)[:, None]
    model = hl.HypergraphClassifier().fit(X, np.where(X[:, 0] % 20, -1, X[:, 0] >= 100))
    assert model.predict([[15], [170]]).tolist() == [0, 1]


def test_undetermined_rows_are_never_silent():
    table = pd.DataFrame({"coat": ["fur", "fur", "down", "scales"]})
    model = hl.HypergraphClassifier().fit(table, [1, 1, 0, -1])
    assert model.transduction_.tolist() == [1, 1, 0, -1]
    unseen = pd.DataFrame({"coat": ["shell"]})
    assert np.allclose(model.predict_proba(unseen), [[1 / 3, 2 / 3]])
    with pytest.warns(UserWarning, match="commonest class"):
        assert model.predict(unseen).tolist() == [1]


def test_minus_one_and_plus_one_are_refused(pets):
    with pytest.raises(hl.InputError, match="0 and 1"):
        hl.HypergraphClassifier().fit(pets[0], [1, -1] * 30)
