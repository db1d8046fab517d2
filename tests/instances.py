"""Seeded instances of (CP1), and oracles that share no code with the exact solver."""

import numpy as np
from scipy.optimize import linprog

import hyperlit as hl
from hyperlit.experiments.solver_baselines import lift, solve_clarabel, solve_piqp
from hyperlit.intervals.solve import problem_of


def random_instance(seed, largest=40):
    """A hypergraph with ties, repeats, overlapping and empty sides and zero weights, and labels."""
    rng = np.random.default_rng(seed)
    size = int(rng.integers(2, largest))
    count = int(rng.integers(1, rng.choice([size // 4, size, 3 * size]) + 2))
    widest = int(rng.choice([3, 4, 6, size + 1]))

    def side(least):
        return rng.integers(size, size=rng.integers(least * (rng.random() < 0.97), widest)).tolist()

    edges = [(side(1), side(1)) if seed % 2 else side(2) for _ in range(count)]
    edges += [edges[at] for at in rng.integers(count, size=count // 5)]
    choices = [[1], [0, 1, 1, 2, 3], rng.uniform(0.2, 5, 50)][seed % 3]
    build = hl.Hypergraph.directed if seed % 2 else hl.Hypergraph
    H = build(edges, weights=rng.choice(choices, len(edges)), nodes=range(size))
    labelled = rng.choice(size, rng.integers(2, max(3, size // 3)), replace=False)
    return H, {int(node): (-1) ** at for at, node in enumerate(labelled)}


def oracle_values(H, labels):
    """A minimiser, the better of Clarabel's and PIQP's: either can stall where the optimum is 0."""
    problem = problem_of(H, labels)
    program = lift(problem, box=True)
    return min(solve_clarabel(program, 1e-12), solve_piqp(program, 1e-12), key=problem.potential)


def pair_limits(H, values):
    """Nodes × nodes: how far the row's value may exceed the column's, with no edge widening."""
    limits = np.full((len(values), len(values)), 2.0)
    sides = zip(H.tails.toarray().T > 0, H.heads.toarray().T > 0, H.weights, strict=True)
    for tail, head, weight in sides:
        if weight > 0 and tail.any() and head.any():
            span, pairs = max(values[tail].max() - values[head].min(), 0), np.ix_(tail, head)
            limits[pairs] = np.minimum(limits[pairs], span)
    return limits


def intervals_by_programs(H, labels, values):
    """The intervals around the minimiser `values`, from two linear programs for each node."""
    limits, unit = pair_limits(H, values), np.eye(len(values))
    higher, lower = np.indices(limits.shape).reshape(2, -1)
    bounds = [(labels.get(node, -1), labels.get(node, 1)) for node in H.nodes]
    rows = unit[higher] - unit[lower]
    return [
        [sign * linprog(sign * cost, rows, limits.ravel(), bounds=bounds).fun for cost in unit]
        for sign in (1, -1)
    ]


def intervals_by_relaxation(H, labels, values):
    """The same intervals, by tightening every pair of nodes until nothing changes."""
    limits = pair_limits(H, values)
    lower, upper = (np.array([labels.get(node, end) for node in H.nodes]) for end in (-1.0, 1.0))
    for _ in H.nodes:
        upper = np.minimum(upper, (upper + limits).min(axis=1))
        lower = np.maximum(lower, (lower[:, None] - limits).max(axis=0))
    return lower, upper


def planted_instance(seed, decades=8):
    """A hypergraph whose weights span `decades` orders of magnitude, labels, and a minimiser.

    Values are drawn first. Currents are then sent downhill from the +1 to the -1 label, and each
    edge gets the weight at which its span drives its current: that is the condition for optimality.
    """
    rng = np.random.default_rng(seed)
    heights = np.concatenate([[-1], np.sort(rng.uniform(-1, 1, rng.integers(2, 12))), [1]])
    levels = np.concatenate([np.arange(len(heights)), rng.integers(len(heights), size=30)])
    labels = {
        int(node): int(heights[levels[node]]) for node in np.flatnonzero(abs(heights[levels]) == 1)
    }

    def between(low, high, count):
        return rng.choice(np.flatnonzero((low <= levels) & (levels <= high)), count).tolist()

    hops = {}
    for _ in range(rng.integers(2, 15)):
        current = 10 ** rng.uniform(-decades / 2, decades / 2)
        stops = [
            len(heights) - 1,
            *(at for at in range(len(heights) - 2, 0, -1) if rng.random() < 0.5),
            0,
        ]
        path = [between(stop, stop, 1)[0] for stop in stops]
        for top, bottom in zip(path, path[1:], strict=False):
            key = (levels[top], levels[bottom], rng.integers(2))
            hops.setdefault(key, []).append((top, bottom, current))
    edges, weights = [], []
    for (high, low, _), shared in hops.items():
        tops, bottoms, currents = zip(*shared, strict=True)
        tail = [*tops, *between(0 if seed % 2 else low, high, rng.integers(3))]
        head = [*bottoms, *between(low, len(heights) if seed % 2 else high, rng.integers(3))]
        edges.append((tail, head))
        weights.append(sum(currents) / (heights[high] - heights[low]))
    for level in rng.integers(len(heights), size=8):
        edges.append((between(0 if seed % 2 else level, level, 2), between(level, level, 1)))
        weights.append(10 ** rng.uniform(-decades / 2, decades / 2))
    if seed % 2:
        H = hl.Hypergraph.directed(edges, weights, range(len(levels)))
    else:
        H = hl.Hypergraph([tail + head for tail, head in edges], weights, range(len(levels)))
    return H, labels, heights[levels]
