#pragma once

#include "sparse/dictionary.h"

namespace sparsesr {

/// Orthogonal matching pursuit (Rubinstein, Zibulevsky and Elad, 2008), for atoms of unit length:
///
///     minimise ‖x − sD‖²  subject to  ‖s‖₀ ≤ sparsity
///
/// It stops early once ‖x − sD‖² ≤ error. After one product, a signal costs O(atoms · sparsity²).
Codes omp(const Dictionary& dictionary, ConstRows signals, int sparsity, float error = 0);

/// The lasso, by the active-set method of Goldfarb and Idnani (1983) on its dual:
///
///     minimise ½‖x − sD‖² + α‖s‖₁
///
/// The atom that correlates most with the residual enters, and one whose code would change sign leaves,
/// until no correlation exceeds α(1 + tolerance). With n atoms in use, a signal costs O(atoms · n²).
Codes lasso(const Dictionary& dictionary, ConstRows signals, float alpha, float tolerance);

/// This tolerance leaves the objective within about 0.01% of its minimum.
inline constexpr float kLassoTolerance = 0.02f;

}  // namespace sparsesr
