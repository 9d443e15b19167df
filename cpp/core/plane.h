#pragma once

#include "core/buffer.h"
#include "core/geometry.h"
#include "core/matrix.h"
#include "core/simd.h"

namespace sparsesr {

/// The floats of one region of one band. Rows are aligned and followed by at least one spare vector,
/// so a loop may run in whole vectors. What the spare part holds never reaches a result.
class Plane {
public:
    using Pixels = Eigen::Map<Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>, 0,
                              Eigen::OuterStride<>>;

    Plane() = default;
    explicit Plane(Rect rect)
        : rect_(rect),
          stride_(round_up(rect.width() + kLanes, 16)),
          data_(std::size_t(stride_) * rect.height()) {}
    static Plane zeros(Rect rect);
    /// At the origin; over a `border` around it, the nearest pixel repeats.
    static Plane from(ConstRows pixels, int border = 0);

    const Rect& rect() const { return rect_; }
    int height() const { return rect_.height(); }
    int width() const { return rect_.width(); }
    std::ptrdiff_t stride() const { return stride_; }
    bool empty() const { return !data_.data(); }

    /// A row counted from the top of the region.
    float* row(int index) const { return data_.data() + index * stride_; }
    /// A pixel in the coordinates of the whole image.
    float* at(int y, int x) const { return row(y - rect_.y.begin) + (x - rect_.x.begin); }
    Pixels pixels(Rect part) const {
        return {at(part.y.begin, part.x.begin), part.height(), part.width(), Eigen::OuterStride<>(stride_)};
    }
    Pixels pixels() const { return pixels(rect_); }

    /// A copy of any region; beyond the plane, its nearest pixel repeats.
    Plane window(Rect rect) const;
    /// The same, with the plane mirrored about its outermost pixels.
    Plane mirrored(Rect rect) const;
    Plane copy() const { return window(rect_); }
    /// Cuts the plane down to a part of it.
    void crop(Rect rect) {
        if (rect != rect_) *this = window(rect);
    }
    void move_to_origin() { rect_ = Rect::of_size(height(), width()); }

private:
    Rect rect_;
    std::ptrdiff_t stride_ = 0;
    Buffer<float> data_;
};

}  // namespace sparsesr
