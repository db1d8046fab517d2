"""The exact solver against oracles. HYPERLIT_FULL=1 runs 5000 instances of each kind."""

import _thread
import importlib

import numpy as np
import pytest
from instances import (
    intervals_by_programs,
    intervals_by_relaxation,
    oracle_values,
    planted_instance,
    random_instance,
)
from numpy.testing import assert_allclose

import hyperlit as hl
from hyperlit.experiments.protocol import FULL
from hyperlit.experiments.shapes import communities, directed_band, neighbourhoods, windows
from hyperlit.intervals.solve import problem_of
from hyperlit.solver.certificate import Run
from hyperlit.solver.exact import exact, exact_intervals, newton_step
from hyperlit.solver.paths import confidence

BATCHES = np.arange(5000 if FULL else 300).reshape(-1, 50).tolist()


def ends(solution):
    return np.array([solution.lower, solution.upper])


def grid(side):
    """An image with an edge for each 2 × 2 patch, and a few labels."""
    labelled = np.random.default_rng(0).choice(side * side, 10, replace=False)
    return windows((side, side)), {int(node): (-1) ** at for at, node in enumerate(labelled)}


@pytest.fixture(params=["as small", "as large"])
def either_size(request, monkeypatch):
    """Also treat a small instance as a large one, which is swept first."""
    if request.param == "as large":
        monkeypatch.setattr("hyperlit.solver.exact.rising_scales", lambda _: [0.7, 3, 20])


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize("seeds", BATCHES)
def test_objective_and_intervals_equal_the_oracle(seeds):
    for seed in seeds:
        H, labels = random_instance(seed)
        solution, best = hl.solve(H, labels), oracle_values(H, labels)
        assert solution.converged, seed
        assert solution.objective == pytest.approx(hl.potential(H, best), rel=1e-8, abs=1e-8), seed
        expected = intervals_by_relaxation(H, labels, best)
        # The oracle fixes a span only to the square root of its own gap.
        assert_allclose(ends(solution), expected, atol=1e-4, err_msg=f"seed {seed}")


@pytest.mark.parametrize("seed", range(24))
def test_intervals_equal_a_linear_program_per_node(seed):
    H, labels = random_instance(seed, largest=14)
    expected = intervals_by_programs(H, labels, oracle_values(H, labels))
    assert_allclose(ends(hl.solve(H, labels)), expected, atol=1e-5)


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize("decades", [8, 16])
@pytest.mark.parametrize("seeds", BATCHES)
def test_intervals_are_exact_with_widely_spread_weights(seeds, decades):
    for seed in seeds:
        H, labels, best = planted_instance(seed, decades)
        solution = hl.solve(H, labels)
        assert solution.converged, seed
        expected = intervals_by_relaxation(H, labels, best)
        assert_allclose(ends(solution), expected, atol=1e-6, err_msg=f"seed {seed}")


def test_a_closed_gap_does_not_hide_the_light_edges():
    H = hl.Hypergraph([[0, 2], [2, 1], [1, 3, 4], [0, 4], [0, 3]], [1, 1, *[1e-16] * 3])
    assert hl.solve(H, {0: 1, 1: -1}).lower[3] == pytest.approx(1 / 3)
    with pytest.warns(hl.ConvergenceWarning, match="some spans may be off"):
        assert not hl.solve(H, {0: 1, 1: -1}, max_iter=0).converged


def test_a_long_path_of_spread_weights_is_certified():
    weights = 10 ** np.random.default_rng(0).uniform(-4, 4, 5000)
    H = hl.Hypergraph([[at, at + 1] for at in range(5000)], weights)
    solution = hl.solve(H, {0: 1, 5000: -1})
    assert solution.converged
    assert_allclose(
        solution.midpoint[1:], 1 - 2 * np.cumsum(1 / weights) / np.sum(1 / weights), atol=1e-9
    )


@pytest.mark.parametrize("seeds", BATCHES[:2])
def test_order_names_and_scale_change_nothing(seeds):
    for seed in seeds:
        H, labels = random_instance(seed)
        rng = np.random.default_rng(seed)
        rows, columns = rng.permutation(len(H.nodes)), rng.permutation(len(H.edges))
        other = hl.Hypergraph.from_incidence(
            H.tails[rows][:, columns],
            H.heads[rows][:, columns] if H.is_directed else None,
            H.weights[columns] * 10.0 ** rng.integers(-100, 100),
            nodes=[f"n{row}" for row in rows],
        )
        first = hl.solve(H, labels)
        second = hl.solve(other, {f"n{node}": label for node, label in labels.items()})
        assert_allclose(ends(second), ends(first)[:, rows], atol=1e-10, err_msg=f"seed {seed}")
        assert second.predict().tolist() == first.predict()[rows].tolist(), seed


@pytest.mark.parametrize("seeds", BATCHES[:2])
def test_swapping_classes_and_reversing_edges_mirrors_the_intervals(seeds):
    for seed in seeds:
        H, labels = random_instance(seed)
        reverse = hl.Hypergraph.from_incidence(H.heads, H.tails, H.weights)
        mirrored = hl.solve(reverse, {node: -label for node, label in labels.items()})
        assert_allclose(ends(mirrored), -ends(hl.solve(H, labels))[::-1], atol=1e-10)


@pytest.mark.parametrize("seed", range(12))
def test_soft_labels_equal_the_augmented_hypergraph(seed):
    H, labels = random_instance(2 * seed)
    trust = dict(zip(labels, np.random.default_rng(seed).uniform(0.1, 9, len(labels)), strict=True))
    edges = [np.flatnonzero(column).tolist() for column in H.tails.toarray().T]
    anchors = {f"label of {node}": label for node, label in labels.items()}
    ties = list(zip(labels, anchors, strict=True))
    augmented = hl.Hypergraph(edges + ties, [*H.weights, *trust.values()], [*H.nodes, *anchors])
    expected = hl.potential(augmented, oracle_values(augmented, anchors))
    assert hl.solve(H, labels, trust=trust).objective == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("directed", [False, True])
def test_eliminating_a_tables_rows_changes_nothing(directed, monkeypatch):
    rng = np.random.default_rng(1)
    tails, heads = (
        np.hstack([np.eye(9)[rng.binomial(8, 0.3, 900)] for _ in range(3)]) for _ in "th"
    )
    H = hl.Hypergraph.from_incidence(tails, heads if directed else None, rng.uniform(1, 3, 27))
    labels = {0: 1, 1: -1, 2: 1, 3: -1}
    eliminated = hl.solve(H, labels)
    assert eliminated.objective == pytest.approx(hl.potential(H, oracle_values(H, labels)))
    monkeypatch.setattr("hyperlit.solver.network.cooccurrences", lambda *_: None)
    assert_allclose(ends(eliminated), ends(hl.solve(H, labels)), atol=1e-10)


@pytest.mark.parametrize("limit", [{"max_seconds": 0}, {"max_iter": 3}])
def test_a_limit_returns_a_feasible_point_and_its_true_gap(limit):
    H, labels = grid(40)
    best = hl.solve(H, labels).objective
    with pytest.warns(hl.ConvergenceWarning, match="stopped at a gap"):
        early = hl.solve(H, labels, **limit)
    assert not early.converged and (early.lower <= early.upper).all()
    assert early.objective == hl.potential(H, early.midpoint)
    assert 0 < 1 - best / early.objective <= early.gap


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize("seeds", BATCHES[:4])
def test_no_bound_on_the_way_exceeds_the_optimum(seeds):
    for seed in seeds:
        H, labels, best = planted_instance(seed, decades=seed % 9)
        for limit in range(4):
            exact(problem_of(H, labels), run := Run(max_iter=limit))
            assert run.bound + run.constant <= hl.potential(H, best) * (1 + 1e-12), seed


@pytest.mark.parametrize("directed", [False, True])
def test_a_long_band_is_not_undone_one_link_at_a_time(directed):
    H, rng = directed_band(7500) if directed else windows((7500,), 3), np.random.default_rng(0)
    labels = {int(node): (-1) ** at for at, node in enumerate(rng.choice(7500, 30, replace=False))}
    solution = hl.solve(H, labels, trust=1)
    assert solution.converged and len(solution.history) < 50


def test_spread_weights_do_not_make_the_steps_creep(monkeypatch):
    H, labels = grid(70)
    H, steps = H.with_weights(10 ** np.random.default_rng(0).uniform(-4, 4, len(H.edges))), []
    monkeypatch.setattr(
        "hyperlit.solver.exact.newton_step", lambda *given: steps.append(1) or newton_step(*given)
    )
    assert hl.solve(H, labels).converged
    mended = len(steps)
    monkeypatch.setattr("hyperlit.solver.exact.SHORT", np.nan)
    assert hl.solve(H, labels).converged and mended < len(steps) - mended


def test_many_offers_down_one_idle_chain_give_the_lowest():
    size = 3000
    chain = [([at + 1], [at]) for at in range(size - 1)]
    H = hl.Hypergraph.directed(chain + [([at], ["sink"]) for at in range(size)])
    spans = np.append(np.zeros(size - 1), np.linspace(0.1, 1.9, size))
    upper = confidence(problem_of(H, {"sink": -1}), spans).upper
    assert_allclose(upper[H.nodes != "sink"], -0.9)


def test_small_errors_do_not_add_up_along_a_band():
    H, chosen = windows((50_000,), 3), np.random.default_rng(0).choice(50_000, 10, replace=False)
    labels = {int(node): 1 if node < 25_000 else -1 for node in chosen}
    assert_allclose(ends(hl.solve(H, labels)), ends(hl.solve(H, labels, tol=1e-12)), atol=1e-5)


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize("seeds", BATCHES[:2])
def test_a_start_never_changes_the_result(seeds):
    for seed in seeds:
        H, labels = random_instance(seed)
        trust = seed % 3 or None
        expected = hl.solve(H, labels, trust=trust)
        earlier = hl.solve(H, dict(list(labels.items())[1:]), trust=trust)
        for start in (earlier, expected, np.random.default_rng(seed).normal(size=len(H.nodes))):
            found = hl.solve(H, labels, trust=trust, start=start)
            assert_allclose(ends(found), ends(expected), atol=1e-9, err_msg=f"seed {seed}")


def test_starting_at_the_optimum_leaves_little_to_do():
    H, labels = grid(40)
    fresh = hl.solve(H, labels)
    assert len(hl.solve(H, labels, start=fresh).history) <= 3 < len(fresh.history)


def large_instance(shape):
    """About 20,000 pins, with every twentieth node labelled."""
    if shape == "communities":
        H, classes = communities(20_000)
    else:
        points = np.random.default_rng(0).normal(size=(3000, 4))
        H, classes = neighbourhoods(points), points[:, 0] > 1
    return H, {node: 2 * int(classes[node] % 2) - 1 for node in range(0, len(classes), 20)}


@pytest.mark.parametrize("shape", ["communities", "neighbourhoods"])
@pytest.mark.parametrize("tol", [1e-1, 1e-2, 1e-3])
def test_a_rough_answer_keeps_its_gap(shape, tol):
    H, labels = large_instance(shape)
    best, rough = hl.solve(H, labels), hl.solve(H, labels, tol=tol)
    assert -1e-12 <= 1 - best.objective / rough.objective <= rough.gap <= tol
    assert np.abs(ends(rough) - ends(best)).mean() < tol**0.5
    [same] = exact_intervals(H.tails, H.heads, H.weights, [problem_of(H, labels).labels], tol=tol)
    assert_allclose([same.lower, same.upper], ends(rough))


@pytest.mark.parametrize("shape", ["communities", "neighbourhoods"])
def test_sweeps_save_iterations(shape, monkeypatch):
    H, labels = large_instance(shape)
    swept = hl.solve(H, labels)
    monkeypatch.setattr("hyperlit.solver.exact.rising_scales", lambda _: [])
    plain = hl.solve(H, labels)
    assert len(swept.history) < len(plain.history)
    assert_allclose(ends(swept), ends(plain), atol=1e-8)


def test_a_solve_reports_progress_up_to_the_end():
    shares = []
    exact(problem_of(*grid(40)), Run(progress=shares.append))
    assert len(shares) > 5 and shares == sorted(shares) and shares[-1] == 1


def test_threads_give_the_single_solves():
    H, labels = grid(75)
    signs = problem_of(H, labels).labels
    first, second = exact_intervals(H.tails, H.heads, H.weights, [signs, -signs])
    assert_allclose([first.lower, first.upper], ends(hl.solve(H, labels)), atol=1e-9)
    assert_allclose(first.lower, -second.upper, atol=1e-7)


def test_ctrl_c_stops_all_the_threads(monkeypatch):
    H, labels = grid(75)
    started = []
    module = importlib.import_module("hyperlit.solver.exact")
    monkeypatch.setattr(module, "exact", lambda *given: started.append(1) or exact(*given))
    labelings = [problem_of(H, labels).labels] * 1000
    with pytest.raises(KeyboardInterrupt):
        exact_intervals(H.tails, H.heads, H.weights, labelings, lambda _: _thread.interrupt_main())
    assert len(started) < 1000


def test_ctrl_c_stops_a_solve_within_an_iteration():
    run = Run(progress=lambda _: _thread.interrupt_main())
    with pytest.raises(KeyboardInterrupt):
        exact(problem_of(*grid(40)), run)
    assert len(run.history) <= 1
