#pragma once

#include <cmath>
#include <numbers>

#include "core/simd.h"

namespace sparsesr {

using Block8 = Eigen::Matrix<float, 8, 8, Eigen::RowMajor>;

/// The orthonormal DCT-II basis, one frequency a row.
inline const Block8& dct_basis() {
    static const Block8 basis = Block8::NullaryExpr([](Eigen::Index u, Eigen::Index x) {
        return float(std::sqrt(u ? 0.25 : 0.125) * std::cos(double((2 * x + 1) * u) * std::numbers::pi / 16));
    });
    return basis;
}

/// basis · block · basisᵀ: the DCT, or with the transposed basis its inverse.
inline Block8 transform(const Block8& block, const Block8& basis) {
    const Block8 turned = basis.lazyProduct(block).eval().transpose();
    return basis.lazyProduct(turned).eval().transpose();
}

inline Block8 block_at(const float* corner, std::ptrdiff_t stride) {
    return Eigen::Map<const Block8, 0, Eigen::OuterStride<>>(corner, Eigen::OuterStride<>(stride));
}

}  // namespace sparsesr
