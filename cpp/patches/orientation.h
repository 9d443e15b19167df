#pragma once

#include "core/plane.h"

/// Each classifier labels a row of squares at once: those with their corners at (y, x), for x in `xs`.
namespace sparsesr {

using Labels = Buffer<float>;

/// Which of `count` equal sectors of a half turn holds the dominant gradient of a square: the leading
/// eigenvector of Σ ∇·∇ᵀ. Sector 0 is centred on the x axis, and the angle grows towards +y.
/// `plane` must reach one pixel beyond the squares.
Labels direction_classes(const Plane& plane, int y, Span xs, int side, int count);

inline constexpr int kNoDirection = 4, kEdgeReach = 2;

/// 1 where Sobel's gradient exceeds `threshold` a pixel and peaks along its stronger axis, else 0.
Plane edge_map(const Plane& plane, Rect region, float threshold);

/// The direction of the ellipse that has the second moments of a square's edge pixels (Haris and Nobuhara,
/// 2016): 0 to 3 for 0°, 45°, 90° and 135°, anticlockwise on the screen. With under three edge pixels, or
/// an ellipse near a circle, it is kNoDirection.
Labels edge_classes(const Plane& edges, int y, Span xs, int side);

}  // namespace sparsesr
