import numpy as np


def omp(signal, dictionary, sparsity):
    chosen, code = [], np.zeros(len(dictionary))
    for _ in range(sparsity):
        chosen.append(np.abs(dictionary @ (signal - code @ dictionary)).argmax())
        code[chosen] = np.linalg.lstsq(dictionary[chosen].T, signal, rcond=None)[0]
    return code


def lasso(signals, dictionary, alpha, sweeps=400):
    """By coordinate descent."""
    codes, residuals = np.zeros((len(signals), len(dictionary))), np.array(signals, np.float64)
    for _ in range(sweeps):
        for index, atom in enumerate(dictionary):
            residuals += np.outer(codes[:, index], atom)
            correlation = residuals @ atom
            codes[:, index] = (
                np.sign(correlation) * np.maximum(np.abs(correlation) - alpha, 0) / (atom @ atom)
            )
            residuals -= np.outer(codes[:, index], atom)
    return codes


def lasso_objective(signals, dictionary, codes, alpha):
    return np.sum((signals - codes @ dictionary) ** 2) / 2 + alpha * np.abs(codes).sum()
