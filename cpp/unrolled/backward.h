#pragma once

#include "unrolled/coder.h"

namespace sparsesr {

/// The loss of a coder on kLanes crops, one a lane, and its gradient by back-propagation:
///
///     loss = mean over crops of √(MSE + 1e-5)
///
/// The outermost input pixels count for little, because a crop has far more border than an image.
class Backward {
public:
    Backward(const CoderShape& shape, int side);

    /// Places a crop: `low` is side × side, and `detail` is what should be added to its enlargement.
    void set_crop(int lane, const Plane& low, const Plane& detail);
    /// Returns the loss, and writes the gradient in the layout of the weights.
    float run(const Coder& coder, float* gradient);

private:
    float differentiate_loss(float unit);

    int side_, scale_;
    Activations maps_;
    Maps target_, codes_gradient_, residual_gradient_, features_gradient_;
};

}  // namespace sparsesr
