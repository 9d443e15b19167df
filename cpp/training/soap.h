#pragma once

#include <functional>

#include "core/matrix.h"

namespace sparsesr {

using StateVisitor = std::function<void(float* values, Eigen::Index count)>;

/// The preconditioner of SOAP (Vyas et al., 2024) for one matrix of weights: Adam's scaling, in the
/// eigenbases of the running means of G·Gᵀ and Gᵀ·G. Momentum is left to the caller.
class Soap {
public:
    Soap(int rows, int columns);

    /// The direction to descend along, with entries of about unit size.
    Matrix direction(const Matrix& gradient);
    /// Shows all that a checkpoint must hold.
    void visit_state(const StateVisitor& visit);

private:
    void refresh_bases();

    Matrix left_moment_, right_moment_, left_basis_, right_basis_, variance_;
    float steps_ = 0;
};

/// The share of the peak learning rate: a short rise, then a straight line down to zero.
inline float schedule(int step, int steps) {
    const float progress = (float(step) + 0.5f) / float(steps);
    return std::min(progress / 0.02f, (1 - progress) / 0.98f);
}

}  // namespace sparsesr
