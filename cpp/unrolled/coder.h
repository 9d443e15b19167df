#pragma once

#include "core/plane.h"
#include "unrolled/maps.h"
#include "unrolled/weights.h"

namespace sparsesr {

/// The maps of one run. To enlarge, each is a short ring and the codes are updated in place; to train,
/// all are kept whole.
struct Activations {
    Activations(const CoderShape& shape, int height, int width, bool keep_all);

    Maps input, features, detail;
    std::vector<Maps> codes, residuals;

    const Maps& codes_after(int step) const { return codes[codes.size() == 1 ? 0 : step]; }
    /// What Aₜ reads.
    const Maps& residual_at(int step) const { return step ? residuals[step - 1] : features; }
};

/// Convolutional sparse coding by T steps of ISTA with learned filters (Gregor and LeCun, 2010):
///
///     f = F * y
///     a = max(0, A₀ * f − θ₀)
///     a = max(0, a + Aₜ * (f − Bₜ * a) − θₜ)      t = 1 … T − 1
///     detail = shuffle(Dₕ * a)
///
/// y repeats beyond the border; f, a and the residual are zero there. F weighs differences and θ ≥ 0,
/// so a flat input has no detail. The direct cost is 9K(c(2T − 1) + scale²) multiply-adds a pixel.
class Coder {
public:
    /// y is measured in a unit that grows with σ, so that the thresholds do too.
    /// `is_coarse` allows 16-bit products, for results that are rounded to 8 bits.
    Coder(const CoderShape& shape, RowVector weights, float sigma, bool is_coarse = false);
    static float unit(float sigma) { return 0.08f + 2 * sigma; }

    const CoderShape& shape() const { return shape_; }
    const RowVector& weights() const { return weights_; }
    float unit() const { return unit_; }

    /// Adds the detail of `low` to the region that `high` covers.
    void add_detail(const Plane& low, Plane& high) const;

    /// Layer 0 is F, the odd layers are the Aₜ, the even ones the Bₜ, and the last is Dₕ.
    int layers() const { return 2 * shape_.steps + 1; }
    struct Block {
        const Maps& maps;
        /// The largest magnitude in each lane, where the next layer needs it.
        Vec peak;
    };
    /// Computes rows y … y + 3 of a layer.
    Block run_layer(int layer, int y, const Activations& maps) const;

private:
    CoderShape shape_;
    RowVector weights_;
    float unit_;
    /// From layer 1.
    std::vector<Filters> filters_;
};

/// Whether some part is as harsh as a dither pattern. On those a coder amplifies the rounding of 16-bit
/// products.
bool is_harsh(const Plane& plane);

/// The eight neighbours minus the pixel.
SPARSESR_INLINE std::array<Vec, 8> differences(const Vec* above, const Vec* row, const Vec* below) {
    const Vec centre = row[0];
    return {above[-1] - centre, above[0] - centre,  above[1] - centre, row[-1] - centre,
            row[1] - centre,    below[-1] - centre, below[0] - centre, below[1] - centre};
}

}  // namespace sparsesr
