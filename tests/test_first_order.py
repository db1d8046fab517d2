"""The subgradient method, PDHG and Hein's baseline: against an oracle, and at their limits."""

import _thread
import threading

import clarabel
import numpy as np
import pytest
from scipy import sparse

import hyperlit as hl
from hyperlit.core.numerics import as_incidence, deal_folds
from hyperlit.experiments.shapes import windows
from hyperlit.experiments.solver_baselines import lift, solve_clarabel
from hyperlit.intervals.confidence import by_merging, by_raising
from hyperlit.intervals.hein import hein_path, hein_scores
from hyperlit.intervals.potential import Problem, essential, soften
from hyperlit.intervals.solve import problem_of

ITERATIVE = [
    ("pdhg", "adaptive"),
    ("pdhg", "constant"),
    ("subgradient", "gradual"),
    ("subgradient", "1/t"),
]
ENDS = {0: 1, 1: 1, 2: -1, 3: -1}
may_stop_short = pytest.mark.filterwarnings("ignore::hyperlit.core.errors.ConvergenceWarning")


def random_graph(seed, size=14, count=12):
    """Directed for odd seeds, with some empty sides and weights of 0."""
    generator = np.random.default_rng(seed)
    tails, heads = (generator.random((size, count)) < 2.5 / size for _ in range(2))
    weights = generator.uniform(0.2, 3, count) * (generator.random(count) < 0.9)
    return hl.Hypergraph.from_incidence(tails, heads if seed % 2 else None, weights)


def optimum(problem):
    return problem.potential(solve_clarabel(lift(problem, box=True), 1e-10))


def long_path(size=5001):
    return windows((size,)), {0: 1, size - 1: -1}


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("step", ["adaptive", "constant"])
@pytest.mark.parametrize("trust", [None, 2.0])
def test_pdhg_meets_the_oracle(seed, step, trust):
    graph = random_graph(seed)
    problem = problem_of(graph, ENDS)
    best = optimum(problem if trust is None else soften(problem, np.full(4, trust)))
    found = hl.solve(graph, ENDS, "pdhg", tol=1e-8, trust=trust, step=step)
    assert found.objective == pytest.approx(best, abs=1e-6)


@may_stop_short
@pytest.mark.parametrize("seed", range(8))
def test_the_subgradient_method_meets_the_oracle_and_its_gap_is_true(seed):
    graph = random_graph(seed)
    problem = problem_of(graph, ENDS)
    best, constant = optimum(problem), essential(problem)[1]
    found = hl.solve(graph, ENDS, "subgradient", tol=1e-3, max_iter=400_000)
    assert found.objective == pytest.approx(best, rel=2e-3, abs=1e-6)
    assert found.objective - best <= found.gap * (found.objective - constant) + 1e-7


@pytest.mark.parametrize("seed", range(20))
def test_the_markov_operator_is_a_subgradient_at_points_full_of_ties(seed):
    graph, generator = random_graph(seed), np.random.default_rng(seed)
    problem = problem_of(graph, ENDS)
    free = problem.labels == 0
    here = np.where(free, generator.integers(-2, 3, 14) / 2, problem.labels)
    slope = hl.markov(graph, here, ENDS).to_numpy()
    for reach in [1e-4, 1e-2, 2] * 10:
        there = np.clip(here + reach * generator.uniform(-1, 1, 14) * free, -1, 1)
        assert problem.potential(there) >= problem.potential(here) + slope @ (there - here) - 1e-12


@pytest.mark.parametrize("seed", range(40))
def test_the_papers_algorithms_give_the_same_intervals_from_any_minimiser(seed):
    graph = random_graph(seed, 30, 16)
    found = hl.solve(graph, ENDS)
    minimiser = (0.2 * found.lower + 0.8 * found.upper).to_numpy()
    for algorithm in [by_raising] if graph.is_directed else [by_raising, by_merging]:
        ends = algorithm(problem_of(graph, ENDS), minimiser)
        assert np.allclose(ends, [found.lower, found.upper], rtol=0, atol=1e-9)


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_adaptive_steps_ignore_the_scale_of_the_weights(scale):
    graph = random_graph(2)
    plain, scaled = (
        hl.solve(graph.with_weights(graph.weights * by), ENDS, "pdhg") for by in [1, scale]
    )
    assert scaled.history["iteration"].tolist() == plain.history["iteration"].tolist()
    assert np.allclose(scaled.midpoint, plain.midpoint)


@pytest.mark.parametrize(("method", "step"), ITERATIVE)
@pytest.mark.parametrize(
    ("graph", "lower", "upper"),
    [
        (hl.Hypergraph([], nodes=["a", "c", "x"]), -1, 1),
        (hl.Hypergraph([["a", "c"], ["x", "y"]]), -1, 1),
        (hl.Hypergraph([[], ["x"], ["a", "x"], ["c"]]), 1, 1),
        (hl.Hypergraph([["a", "x"], ["c"]], weights=0), -1, 1),
        (hl.Hypergraph([["a", "x"], ["x", "c"]], weights=[3, 1]), 1 / 2, 1 / 2),
        (hl.Hypergraph([["a", "x"], ["x", "c"]]), 0, 0),
        (hl.Hypergraph.directed([(["c"], ["x"]), (["x"], ["a"])]), -1, 1),
    ],
)
def test_small_cases(method, step, graph, lower, upper):
    found = hl.solve(graph, {"a": 1, "c": -1}, method, tol=1e-4, step=step)
    assert [found.lower["x"], found.upper["x"]] == pytest.approx([lower, upper], abs=0.02)


@pytest.mark.parametrize(("method", "step"), ITERATIVE)
@pytest.mark.parametrize("limit", [{"max_iter": 0}, {"max_iter": 25}, {"max_seconds": 0.02}])
def test_a_limit_gives_the_best_point_and_a_warning(method, step, limit):
    with pytest.warns(hl.ConvergenceWarning):
        found = hl.solve(*long_path(), method, step=step, **limit)
    history = found.history
    assert not found.converged and found.objective <= history["objective"].min() + 1e-9
    assert history["seconds"].is_monotonic_increasing
    if "max_iter" in limit:
        assert history["iteration"].iloc[-1] == limit["max_iter"]


@pytest.mark.parametrize("method", ["pdhg", "subgradient"])
def test_a_run_can_be_interrupted(method):
    graph, labels = long_path()
    with pytest.warns(hl.ConvergenceWarning):
        hl.solve(graph, labels, method, max_iter=20)
    timer = threading.Timer(0.2, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        hl.solve(graph, labels, method, tol=1e-15, max_seconds=60)


@pytest.mark.parametrize("seed", range(12))
def test_heins_minimiser_meets_the_oracle(seed):
    generator = np.random.default_rng(seed)
    tails, heads = (as_incidence(generator.random((60, 8)) < 0.2) for _ in range(2))
    blank = Problem(tails, heads if seed % 2 else tails, generator.uniform(0.2, 3, 8), np.zeros(60))
    labels, program = np.append([1.0, -1] * 3, np.zeros(54)), lift(blank)
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.tol_gap_abs, settings.tol_gap_rel = False, 1e-12, 1e-12
    mus = [5, 0.5, 0.02]
    path = hein_path(Problem(blank.tails, blank.heads, blank.weights, labels), mus, 1e-9)
    for mu, (values, done) in zip(mus, path, strict=True):
        loss = np.append(np.full(60, 2 * mu), np.zeros(16))
        cost = sparse.csc_matrix(program.cost + sparse.diags_array(loss))
        cones = [clarabel.NonnegativeConeT(len(program.limits))]
        linear = -loss * np.pad(labels, (0, 16))
        oracle = clarabel.DefaultSolver(cost, linear, program.rows, program.limits, cones, settings)
        assert done and values == pytest.approx(oracle.solve().x[:60], abs=1e-4)


@pytest.mark.parametrize("edges", [[], [[], [2], [0, 2], [1]]])
def test_heins_baseline_with_empty_or_no_edges(edges):
    graph, codes = hl.Hypergraph(edges, nodes=range(4)), np.array([0, 1, -1, -1])
    scores = hein_scores(graph.tails, graph.heads, graph.weights, codes, deal_folds(codes)).scores
    assert np.sign(scores[:, 0]).tolist() == [1, -1, 1 if edges else 0, 0]
