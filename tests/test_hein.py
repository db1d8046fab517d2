"""Hein's baseline on a sample of a long table, against the same on every row."""

import numpy as np
import pytest

import hyperlit as hl
from hyperlit.core.numerics import deal_folds
from hyperlit.intervals.hein import hein_path, hein_scores
from hyperlit.intervals.potential import Problem


@pytest.mark.parametrize("directed", [False, True])
def test_a_sample_gives_the_scores_of_the_whole_table(directed, monkeypatch):
    monkeypatch.setattr("hyperlit.intervals.hein.FINAL_ROWS", 2000)
    cells = np.random.default_rng(0).integers(6, size=(8000, 3))
    cells[[0, 100, 101], 2] = 6  # a rare value, which a plain sample would miss
    pins = np.eye(7)[cells].reshape(8000, 21)
    H = hl.Hypergraph.from_incidence(pins, pins[:, ::-1] if directed else None)
    codes = np.where(np.arange(8000) < 12, cells[:, 0] // 3, -1)
    found = hein_scores(H.tails, H.heads, H.weights, codes, deal_folds(codes))
    signs = np.where(codes == 0, 1.0, -1.0) * (codes >= 0)
    [(whole, _)] = hein_path(Problem(H.tails, H.heads, H.weights, signs), [found.mu])
    for rows in (slice(12, None), slice(100, 102)):
        error = np.linalg.norm(found.scores[rows, 0] - whole[rows])
        assert error < 0.1 * np.linalg.norm(whole[rows])
