#pragma once

#include <array>
#include <vector>

#include "core/matrix.h"
#include "imaging/noise.h"

namespace sparsesr {

/// The sizes of an unrolled coder, and where each array lies in its flat row of weights.
struct CoderShape {
    /// c, K and T; the first two are multiples of 4.
    int features, codes, steps;
    int scale;

    int outputs() const { return scale * scale; }
    int filter_size() const { return codes * features * 9; }
    /// F, as [c][8] weights of the differences to the neighbours, starts the row. Then come:
    /// Aₜ, [K][c][3][3]
    int analysis(int step) const { return features * 8 + step * filter_size(); }
    /// Bₜ from t = 1, [c][K][3][3]
    int synthesis(int step) const { return analysis(steps + step - 1); }
    /// θₜ, [K]
    int thresholds(int step) const { return synthesis(steps) + step * codes; }
    /// Dₕ, [scale²][K][3][3]
    int high() const { return thresholds(steps); }
    int size() const { return high() + outputs() * codes * 9; }
    /// How many input pixels away an output pixel looks.
    int reach() const { return 2 * steps + 1; }
};

/// The noise levels at which a model keeps a set of weights. Set 0 is for clean input; the sets of
/// each kind follow in order, by rising σ.
struct NoiseLevels {
    std::array<std::vector<float>, kNoiseKinds> sigmas;

    /// Two neighbouring sets, and the share of the upper one.
    struct Blend {
        int lower, upper;
        float share;

        RowVector of(ConstRows sets) const { return (1 - share) * sets.row(lower) + share * sets.row(upper); }
    };
    /// A kind without levels is treated as white.
    Blend blend(Noise noise) const;
    std::vector<Noise> sets() const;
};

}  // namespace sparsesr
