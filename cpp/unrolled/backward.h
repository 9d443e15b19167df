#pragma once

#include "unrolled/coder.h"

namespace sparsesr {

/// The loss of a coder on kLanes crops, one a lane, and its gradient by back-propagation:
///
///     loss = mean over crops of e + caution · max(0, e − e₀),   e = √(MSE + 1e-5)
///
/// e₀ is the error without any detail. The outermost input pixels count for little, because a crop has far
/// more border than an image.
class Backward {
public:
    Backward(const CoderShape& shape, int side, float caution);

    /// Places a crop: `low` is side × side, and `detail` is what should be added to its enlargement.
    void set_crop(int lane, const Plane& low, const Plane& detail);
    /// Returns the loss, and writes the gradient in the layout of the weights.
    float run(const Coder& coder, float* gradient);

private:
    float differentiate_loss(float unit);

    int side_, scale_;
    float caution_;
    Activations maps_;
    Maps target_, codes_gradient_, residual_gradient_, features_gradient_;
};

}  // namespace sparsesr
