#pragma once

#include <cmath>
#include <numbers>

#include "core/simd.h"

namespace sparsesr {

using Block8 = Eigen::Matrix<float, 8, 8, Eigen::RowMajor>;

/// The orthonormal DCT-II of a block, and its inverse.
class Dct {
public:
    static const Dct& get() {
        static const Dct dct;
        return dct;
    }
    Block8 forward(const Block8& block) const {
        return basis_.lazyProduct(block).eval().lazyProduct(transposed_);
    }
    Block8 inverse(const Block8& block) const {
        return transposed_.lazyProduct(block).eval().lazyProduct(basis_);
    }
    auto wave(int frequency) const { return basis_.row(frequency); }

private:
    /// One frequency a row.
    Block8 basis_ = Block8::NullaryExpr([](Eigen::Index u, Eigen::Index x) {
        return float(std::sqrt(u ? 0.25 : 0.125) * std::cos(double((2 * x + 1) * u) * std::numbers::pi / 16));
    });
    Block8 transposed_ = basis_.transpose();
};

}  // namespace sparsesr
