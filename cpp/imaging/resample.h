#pragma once

#include <vector>

#include "core/plane.h"

namespace sparsesr {

/// An interpolation or blur kernel. When an image shrinks, the kernel widens with the ratio.
struct Kernel {
    enum Shape { bicubic, bilinear, lanczos, area, gaussian, nearest };
    Shape shape = bicubic;
    /// A Gaussian's standard deviation, in pixels of the larger image.
    float width = 0;
};

/// A banded matrix that acts along one axis: out[i] = Σₜ weights[i][t] · in[first[i] + t].
struct AxisMap {
    Span from, to;
    int taps = 0;
    /// Counted from from.begin.
    std::vector<int> first;
    std::vector<float> weights;

    AxisMap transposed() const;
    /// M·Mᵀ
    AxisMap gram() const;
    /// The largest sum of a row's magnitudes, which bounds the eigenvalues.
    float norm_bound() const;
};

/// A separable linear operator from one region to another.
struct PlaneMap {
    AxisMap y, x;

    Plane operator()(const Plane& plane) const;
    PlaneMap adjoint() const { return {y.transposed(), x.transposed()}; }
    PlaneMap gram() const { return {y.gram(), x.gram()}; }
    float norm_bound() const { return y.norm_bound() * x.norm_bound(); }
};

/// Resampling between two whole images. Pixel centres line up, and a kernel that the border cuts is
/// renormalised, both as in Pillow. Shrinking is the papers' D·H: blur, then decimate.
struct Resize {
    Rect from, to;
    Kernel kernel;

    /// The pixels that `target` depends on.
    Rect source_of(Rect target) const;
    /// The operator between two regions; the edge of `source` acts as the border.
    PlaneMap between(Rect source, Rect target) const;
    PlaneMap whole() const { return between(from, to); }
    Plane operator()(const Plane& plane, Rect target) const { return between(plane.rect(), target)(plane); }
};

/// The pixel, of `from` along an axis, under the centre of pixel `i` of `to`.
inline int nearest_source(int i, int from, int to) { return int((2LL * i + 1) * from / (2LL * to)); }

inline Plane gaussian_blur(const Plane& plane, float width) {
    const Rect whole = Rect::of_size(plane.rect().y.end, plane.rect().x.end);
    return Resize{whole, whole, {Kernel::gaussian, width}}(plane, plane.rect());
}

}  // namespace sparsesr
