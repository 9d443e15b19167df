#pragma once

#include <algorithm>

#include "unrolled/convolution.h"

namespace sparsesr {

/// Feature maps in the convolution's layout. They read as zero beyond their edges.
/// With `kept` below the height, only that many rows exist at a time, in a ring.
class Maps {
public:
    Maps(int height, int width, int channels, int kept)
        : height_(height),
          width_(width),
          channels_(channels),
          kept_(std::min(kept, height)),
          // An odd count of cache lines keeps the rows of a block out of each other's cache sets.
          stride_((round_up((width + 2) * channels * kLanes, 32) + 80) / kLanes),
          data_(std::size_t(stride_) * (kept_ + 2)) {
        std::fill_n(slot(kept_) - channels, stride_, Vec(0.f));
        for (int y = 0; y < kept_; ++y) {
            std::fill_n(slot(y) - channels, channels, Vec(0.f));
            std::fill_n(slot(y) + width * channels, channels, Vec(0.f));
        }
    }

    int height() const { return height_; }
    int width() const { return width_; }
    int channels() const { return channels_; }

    void clear() const { std::fill_n(data_.data(), std::size_t(stride_) * kept_, Vec(0.f)); }

    Vec* row(int y) const { return slot(y % kept_); }
    /// Rows y − 1 … y + 4.
    InputRows around(int y) const {
        InputRows rows;
        for (int i = 0; i < kInputRows; ++i) rows[i] = has(y - 1 + i) ? row(y - 1 + i) : slot(kept_);
        return rows;
    }
    /// Rows y … y + 3, to be read.
    OutputRows block(int y) const { return block_or(y, slot(kept_)); }
    /// The same rows to be written; those beyond the edges go nowhere.
    OutputRows target(int y) const { return block_or(y, slot(kept_ + 1)); }
    /// Four rows of zeros.
    OutputRows zeros() const { return block(-kBlockRows); }

    /// For lanes that are consecutive strips of one row of `pixels` pixels: clears what lies past its
    /// end, and gives each strip its neighbours' outer columns.
    void join_strips(int y, int pixels) const {
        if (!has(y)) return;
        const int column = channels_ * kLanes;
        float *const first = floats(row(y)), *const before = first - column, *const after = first + width_ * column;
        for (int pixel = pixels; pixel < width_ * kLanes; ++pixel)
            for (int at = pixel / width_; at < column; at += kLanes) first[pixel % width_ * column + at] = 0;
        std::copy_n(after - column, column - 1, before + 1);
        std::copy_n(first + 1, column - 1, after);
        for (int at = 0; at < column; at += kLanes) before[at] = after[at + kLanes - 1] = 0;
    }

private:
    bool has(int y) const { return y >= 0 && y < height_; }
    Vec* slot(int index) const { return &data_[std::ptrdiff_t(index) * stride_ + channels_]; }
    OutputRows block_or(int y, Vec* outside) const {
        OutputRows rows;
        for (int i = 0; i < kBlockRows; ++i) rows[i] = has(y + i) ? row(y + i) : outside;
        return rows;
    }

    int height_, width_, channels_, kept_, stride_;
    Buffer<Vec> data_;
};

}  // namespace sparsesr
