"""Ranking and weight estimation against dense formulas, on random hypergraphs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import hyperlit as hl
from hyperlit.ranking.laplacian import Laplacian
from hyperlit.ranking.weights import weight_gradient, weight_objective


def random_hypergraph(seed, nodes=30, edges=25):
    """With an isolated node, an empty edge, an edge of weight 0 and widely spread weights."""
    random = np.random.default_rng(seed)
    pins = random.random((nodes, edges)) < 0.12
    pins[-1], pins[:, 0], pins[:2, 2] = False, False, True
    weights = 10 ** random.uniform(-3, 3, edges)
    weights[1] = 0
    return hl.Hypergraph.from_incidence(pins, weights=weights)


def dense_ranking(H, theta):
    pins = H.tails.toarray()
    degrees = pins @ H.weights
    scaled = pins / np.sqrt(np.where(degrees > 0, degrees, np.inf))[:, None]
    adjacency = scaled * H.weights / np.maximum(pins.sum(axis=0), 1) @ scaled.T
    return theta / (1 + theta) * np.linalg.inv(np.eye(len(pins)) - adjacency / (1 + theta))


@pytest.mark.parametrize("theta", [1e-3, 1 / 9, 10])
@pytest.mark.parametrize("seed", range(4))
def test_rank_equals_the_dense_formula(seed, theta):
    H = random_hypergraph(seed)
    queries = np.random.default_rng(seed).normal(size=(30, 40))
    queries[:, 3] = 0
    expected = dense_ranking(H, theta) @ queries
    assert_allclose(hl.rank(H, queries, theta), expected, atol=1e-8)
    assert_allclose(hl.rank(H, queries[:, 0], theta), expected[:, 0], atol=1e-8)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_rank_is_linear_at_any_scale(scale):
    H = random_hypergraph(0)
    assert_allclose(hl.rank(H, {0: scale}) / scale, hl.rank(H, {0: 1}), atol=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_gradient_equals_finite_differences(seed):
    pins, random = random_hypergraph(seed).tails, np.random.default_rng(seed)
    weights, ranking = random.uniform(0.5, 1.5, 25) / 25, random.normal(size=30)
    ahead, behind = (
        np.array([weight_objective(Laplacian(pins, weights + h), ranking, 3.0) for h in nudges])
        for nudges in (1e-7 * np.eye(25), -1e-7 * np.eye(25))
    )
    gradient = weight_gradient(Laplacian(pins, weights), ranking, 3.0)
    assert_allclose(gradient, (ahead - behind) / 2e-7, atol=1e-5)


@pytest.mark.filterwarnings("ignore::hyperlit.core.errors.ConvergenceWarning")
@pytest.mark.parametrize("kappa", [1e-6, 0.1, 1, None, 1e9])
@pytest.mark.parametrize("start", ["uniform", "random"])
@pytest.mark.parametrize("step", ["armijo", "fixed", "closed"])
def test_weights_stay_on_the_simplex_and_armijo_never_rises(step, start, kappa):
    H = random_hypergraph(1)
    fit = hl.learn_weights(H, {0: 1}, kappa=kappa, step=step, start=start, max_iter=25)
    assert (fit.weights >= 0).all()
    assert_allclose(fit.weights.sum(), 1)
    expected = dense_ranking(H.with_weights(fit.weights), 1 / 9)[:, 0]
    assert_allclose(fit.ranking, expected, atol=1e-7)
    assert step != "armijo" or fit.history.objective.is_monotonic_decreasing


@pytest.mark.parametrize("start", ["uniform", "random"])
@pytest.mark.parametrize("step", ["armijo", "fixed", "closed"])
@pytest.mark.parametrize("edges", [25, 400])
def test_the_default_kappa_converges_and_cuts_no_edge(edges, step, start):
    fit = hl.learn_weights(random_hypergraph(2, edges, edges), {0: 1}, step=step, start=start)
    assert fit.converged and fit.weights.min() > 0.5 / edges


def steepest_descent(H, query, fit):
    """By the dense formula, how fast the objective can fall as weight moves to one edge."""

    def cost(weights):
        ranking = dense_ranking(H.with_weights(weights), 1 / 9) @ query
        return query @ (query - ranking) / 9 + fit.kappa * weights @ weights

    weights = fit.weights.to_numpy()
    nudged = [cost(weights + 1e-8 * (corner - weights)) for corner in np.eye(len(weights))]
    return (cost(weights) - min(nudged)) / 1e-8


@pytest.mark.parametrize("step", ["armijo", "closed"])
@pytest.mark.parametrize("kappa", [0.01, 0.1])
@pytest.mark.parametrize("asked", [1, 3])
@pytest.mark.parametrize("seed", range(4))
def test_converged_means_stationary_and_anything_else_warns(seed, asked, kappa, step, recwarn):
    H, query = random_hypergraph(seed), 1.0 * (np.arange(30) < asked)
    fit = hl.learn_weights(H, query, kappa=kappa, step=step, max_iter=60)
    assert [warning.category for warning in recwarn] == [hl.ConvergenceWarning] * (
        not fit.converged
    )
    assert not fit.converged or steepest_descent(H, query, fit) < 1e-3 * kappa


@pytest.mark.parametrize("seed", range(3))
def test_the_line_search_gets_past_weights_of_zero(seed):
    fit = hl.learn_weights(random_hypergraph(seed), {0: 1}, kappa=0.01)
    assert fit.converged and (fit.weights == 0).any()


def test_a_failed_line_search_is_not_convergence():
    with pytest.warns(hl.ConvergenceWarning, match="the line search failed"):
        fit = hl.learn_weights(random_hypergraph(0), {0, 1, 2}, kappa=1, tol=1e-300)
    assert not fit.converged


def test_a_weight_returns_from_zero():
    H = hl.Hypergraph([["a", "x"], ["b", "x"], ["a", "b"]])
    assert hl.learn_weights(H, "a", start=[1, 1, 0]).weights.min() > 0.2


def test_stopping_early_warns():
    with pytest.warns(hl.ConvergenceWarning, match="after 1 steps"):
        assert not hl.learn_weights(
            random_hypergraph(0), {0: 1}, step="fixed", max_iter=1
        ).converged


@pytest.mark.parametrize(
    ("edges", "query", "message"),
    [([], {"a": 1}, "needs an edge"), ([["a"]], {}, "query is 0"), ([["a"]], {"b": 1}, "no node")],
)
def test_hopeless_problems_are_refused(edges, query, message):
    with pytest.raises(hl.InputError, match=message):
        hl.learn_weights(hl.Hypergraph(edges, nodes=["a"]), query)


@pytest.mark.parametrize("function", [hl.rank, hl.learn_weights])
@pytest.mark.parametrize("option", [{"theta": None}, {"theta": 0}, {"tol": -1}, {"tol": "1e-3"}])
def test_a_bad_option_is_named(function, option):
    with pytest.raises(hl.InputError, match=f"{next(iter(option))} must be a positive number"):
        function(H=random_hypergraph(0), query={0: 1}, **option)


@pytest.mark.parametrize("option", [{"seed": -1}, {"max_iter": None}, {"kappa": "auto"}])
def test_a_bad_option_of_learning_is_named(option):
    with pytest.raises(hl.InputError, match=f"{next(iter(option))} must be"):
        hl.learn_weights(random_hypergraph(0), {0: 1}, **option)
