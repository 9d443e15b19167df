#pragma once

#include <cstdint>

#include "sparse/dictionary.h"

namespace sparsesr {

struct Learned {
    /// Atoms of unit length.
    Matrix dictionary;
    /// One for each iteration.
    std::vector<float> errors;
};

/// K-SVD (Aharon, Elad and Bruckstein, 2006):
///
///     minimise ‖X − SD‖²  subject to  ‖s‖₀ ≤ sparsity for each signal
///
/// An iteration codes all signals by OMP, then refits each atom and its codes by one step of the power
/// method (Rubinstein, Zibulevsky and Elad, 2008). With many signals, the starting atoms come
/// from a few such iterations on quarters of them. The errors are root mean squares per element.
Learned ksvd(ConstRows signals, int atoms, int sparsity, int iterations, std::uint64_t seed);

/// Online dictionary learning (Mairal, Bach, Ponce and Sapiro, 2009):
///
///     minimise ½‖X − SD‖² + α‖S‖₁  subject to  ‖d‖ = 1 for each atom
///
/// An iteration is one pass over the signals in small batches. The errors are mean objectives per signal.
Learned learn_dictionary(ConstRows signals, int atoms, float alpha, int iterations, std::uint64_t seed);

/// The sums SᵀS and SᵀX, for codes S and targets X that arrive in batches.
template <class Sums>
void add_moments(const Codes& codes, ConstRows targets, Sums& code_moments, Sums& cross_moments) {
    using Scalar = typename Sums::Scalar;
    for (int signal = 0; signal < codes.size(); ++signal) {
        for (const auto [atom, value] : codes[signal]) {
            for (const auto [other, other_value] : codes[signal])
                code_moments(atom, other) += value * other_value;
            cross_moments.row(atom) += (value * targets.row(signal)).template cast<Scalar>();
        }
    }
}

}  // namespace sparsesr
