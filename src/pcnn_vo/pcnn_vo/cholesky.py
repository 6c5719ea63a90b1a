"""Small symmetric systems inside kernels, where a call to LAPACK would cost more than the work."""

import numpy as np

from ccn_vo_common.arrays import Array
from ccn_vo_common.jit import inner


@inner
def factor(matrix: Array) -> None:
    """Overwrite the lower triangle of A with L, where A = L·Lᵀ, but with the diagonal inverted.

    A matrix that is not positive definite gives NaN.
    """
    for i in range(len(matrix)):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = 1.0 / np.sqrt(rest) if i == j else rest * matrix[j, j]


@inner
def solve(factored: Array, vector: Array) -> None:
    """b ← A⁻¹·b"""
    for i in range(len(factored)):
        rest = vector[i]
        for k in range(i):
            rest -= factored[i, k] * vector[k]
        vector[i] = rest * factored[i, i]
    for i in range(len(factored) - 1, -1, -1):
        rest = vector[i]
        for k in range(i + 1, len(factored)):
            rest -= factored[k, i] * vector[k]
        vector[i] = rest * factored[i, i]
