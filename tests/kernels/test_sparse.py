import numpy as np
import pytest

from pictures import worst
from reference import sparse
from sparsesr import ops


def unit_rows(count, length, seed=0, likeness=0):
    rows = np.random.default_rng(seed).standard_normal((count, length)) + likeness
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def planted(count=1500, seed=0):
    rng, atoms = np.random.default_rng(seed), unit_rows(50, 20, seed)
    codes = rng.permuted(np.pad(rng.standard_normal((count, 3)), ((0, 0), (0, 47))), axis=1)
    return atoms, codes @ atoms + 0.01 * rng.standard_normal((count, 20))


def recovered(atoms, dictionary):
    return np.mean(np.abs(atoms @ dictionary.T).max(axis=1) > 0.99)


@pytest.mark.parametrize(("atoms", "length", "sparsity"), [(100, 20, 3), (7, 9, 7), (300, 30, 13)])
def test_omp_follows_its_equation(atoms, length, sparsity):
    dictionary, signals = unit_rows(atoms, length), unit_rows(110, length, 1)
    expected = [sparse.omp(signal, dictionary, sparsity) for signal in signals]
    assert worst(ops.omp(signals, dictionary, sparsity).toarray(), expected) < 1e-4


def test_omp_tells_apart_atoms_that_tie_in_16_bits():
    dictionary = unit_rows(40, 24).repeat(8, axis=0) + 3e-4 * unit_rows(320, 24, 2)
    dictionary /= np.linalg.norm(dictionary, axis=1, keepdims=True)
    signals = unit_rows(60, 24, 1)
    sizes = np.sort(np.abs(signals @ dictionary.T))
    is_clear = sizes[:, -1] - sizes[:, -2] > 2e-6
    assert is_clear.mean() > 0.8
    chosen = ops.omp(signals, dictionary, 1).indices
    assert np.array_equal(chosen[is_clear], np.abs(signals @ dictionary.T).argmax(axis=1)[is_clear])


@pytest.mark.parametrize("gain", [1e-9, 1, 1e9])
def test_omp_follows_its_equation_where_codes_far_outgrow_the_signal(gain):
    # With this seed, each chosen atom leads the next by far more than float32's rounding.
    dictionary, signals = unit_rows(60, 12, likeness=12), unit_rows(40, 12, 2)
    expected = np.array([sparse.omp(signal, dictionary, 4) for signal in signals])
    assert np.abs(expected).max() > 4
    assert worst(ops.omp(gain * signals, dictionary, 4).toarray() / gain, expected) < 0.01


def test_faint_parts_of_a_signal_are_coded():
    assert ops.omp([[1, 2e-4, 1e-4]], np.eye(3), 3).toarray()[0] == pytest.approx([1, 2e-4, 1e-4])
    assert ops.lasso([[1, 1]], np.diag([1e7, 1]), 0.1).toarray()[0] == pytest.approx([1e-7, 0.9], 1e-4)


@pytest.mark.parametrize("alpha", [0, 1e-5, 1e-4])
@pytest.mark.parametrize("likeness", [10, 33])
def test_lasso_with_a_tiny_alpha_fits_by_nearly_dependent_atoms(alpha, likeness):
    dictionary, signals = unit_rows(300, 64, likeness=likeness), 8 * unit_rows(20, 64, 1)
    residuals = signals - ops.lasso(signals, dictionary, alpha).toarray() @ dictionary
    assert np.abs(residuals @ dictionary.T).max() < 1e-3


def test_ksvd_on_many_signals_starts_close_to_a_planted_dictionary():
    atoms, signals = planted(6000)
    assert recovered(atoms, ops.ksvd(signals, 50, 3, 2).dictionary) > 0.5
    assert recovered(atoms, ops.ksvd(signals, 50, 3, 40).dictionary) >= 0.9


def test_omp_stops_at_the_error_and_no_sooner():
    dictionary, signals = unit_rows(80, 20), unit_rows(30, 20, 1)
    for signal, code in zip(signals, ops.omp(signals, 3 * dictionary, error=0.1).toarray(), strict=True):
        shorter = sparse.omp(signal, dictionary, np.count_nonzero(code) - 1)
        assert (
            np.sum((signal - 3 * code @ dictionary) ** 2)
            <= 0.1
            < np.sum((signal - shorter @ dictionary) ** 2)
        )


@pytest.mark.parametrize(
    ("atoms", "length", "alpha", "likeness"),
    [(90, 25, 0.15, 0), (70, 6, 0.01, 0), (60, 30, 0.02, 2), (5, 12, 0, 0)],
)
def test_lasso_reaches_the_minimum(atoms, length, alpha, likeness):
    dictionary = unit_rows(atoms, length, likeness=likeness) * np.linspace(0.5, 2, atoms)[:, None]
    signals = unit_rows(40, length, 1)
    ours, best = (
        sparse.lasso_objective(signals, dictionary, codes, alpha)
        for codes in (
            ops.lasso(signals, dictionary, alpha).toarray(),
            sparse.lasso(signals, dictionary, alpha),
        )
    )
    assert ours <= best * (1 + 1e-4)


@pytest.mark.parametrize("code", [lambda x, d: ops.omp(x, d, 4), lambda x, d: ops.lasso(x, d, 1e-3)])
def test_repeated_and_zero_atoms_do_no_harm(code):
    dictionary = np.vstack([np.eye(3), np.eye(3), np.zeros((2, 3))])
    signals = np.array([[1, -2, 3], [0, 0, 0]])
    assert worst(code(signals, dictionary).toarray() @ dictionary, signals) < 2e-3
    assert code(np.empty((0, 3)), dictionary).toarray().shape == (0, 8)


@pytest.mark.parametrize("seed", range(3))
def test_ksvd_recovers_a_planted_dictionary(seed):
    atoms, signals = planted(seed=seed)
    dictionary, errors = ops.ksvd(signals, 50, 3, 60, seed=seed)
    assert recovered(atoms, dictionary) >= 0.9
    assert len(errors) == 60
    residual = signals - ops.omp(signals, dictionary, 3).toarray() @ dictionary
    assert errors[-1] == pytest.approx(np.sqrt(np.mean(residual**2)), 0.1)


def test_l1_learning_recovers_a_planted_dictionary():
    atoms, signals = planted(6000)
    dictionary, errors = ops.learn_dictionary(signals, 50, 0.15, 15)
    assert recovered(atoms, dictionary) >= 0.85
    codes = ops.lasso(signals, dictionary, 0.15).toarray()
    assert errors[-1] == pytest.approx(sparse.lasso_objective(signals, dictionary, codes, 0.15) / 6000, 0.02)


def test_coupled_dictionaries_predict_one_half_from_the_other():
    _, low = planted(4000)
    high = low @ unit_rows(20, 45, 5)
    features, details = ops.learn_coupled_dictionaries(low, high, 60, 0.1, 8)
    assert np.linalg.norm(ops.lasso(low, features, 0.01).toarray() @ details - high) < 0.1 * np.linalg.norm(
        high
    )


@pytest.mark.parametrize("learn", [ops.ksvd, ops.learn_dictionary])
def test_learning_does_not_depend_on_threads_and_survives_few_signals(learn):
    signals = planted(700)[1]
    assert np.array_equal(
        *(learn(signals, 30, iterations=3, threads=threads).dictionary for threads in (1, 3))
    )
    assert np.allclose(np.linalg.norm(learn(signals[:4], 30, iterations=3).dictionary, axis=1), 1)
